"""Mixtures of Student's t: elliptical clusters of unlike size, from many to two."""

from collections.abc import Iterator

import numpy as np

from symlib._types import Ints
from symlib.structure.families.kmeans import SHRINK, descend
from symlib.structure.geometry import Geometry
from symlib.structure.mixture import MOST_AXES, MOST_ROWS, Components, Rows, Sums, maximise
from symlib.structure.scaling import principal_axes

NAME = "mixtures"
COST = 0.5
TAIL = 4  # degrees of freedom: a stray row pulls on no centre
STEPS = 60  # of EM at each level, divided by the components or the dimensions, if they are more


def propose(geometry: Geometry, rng: np.random.Generator) -> Iterator[tuple[Ints, float]]:
    """Descend from small cells, and from a few sphered ones, which can lie along long clusters."""
    points = geometry.points @ principal_axes(geometry.points, MOST_AXES)
    some = points[:MOST_ROWS]
    fine = next(descend(some, rng))
    sphered = some[:, :3] / (some[:, :3].std(axis=0) + 1e-9)
    few = next(labels for labels in descend(sphered, rng) if labels.max() < 6)
    fitted = Rows(some, TAIL)
    every = fitted if len(points) <= MOST_ROWS else Rows(points, TAIL)
    for start in (fine, few):
        for components in _descend(fitted, start):
            yield every.expect(components).densities.argmax(axis=0), 1.0


def _descend(rows: Rows, labels: Ints) -> Iterator[Components]:
    sums = rows.start(labels)
    while True:
        steps = min(max(STEPS // len(sums.sizes), 2), STEPS // len(rows.places))
        sizes, moments = sums = rows.improve(sums, steps)
        yield (components := maximise(sums))
        if len(sizes) <= 2:
            return
        kept = np.ones(len(sizes), bool)
        for i, j in _cheapest_joins(components):
            sizes[i], moments[i], kept[j] = sizes[i] + sizes[j], moments[i] + moments[j], False
        sums = Sums(sizes[kept], moments[kept])


def _cheapest_joins(components: Components) -> list[tuple[int, int]]:
    """Disjoint pairs of nearby components whose union loses the least likelihood."""
    sizes, centres, shapes = components
    k, apart = len(sizes), ((centres[:, None] - centres) ** 2).sum(axis=2)
    np.fill_diagonal(apart, np.inf)
    j = np.argsort(apart, axis=1, kind="stable")[:, : min(4, k - 1)].ravel()
    i = np.arange(len(j)) * k // len(j)
    both, step = sizes[i] + sizes[j], centres[i] - centres[j]
    share = (sizes[i] / both)[:, None, None]
    unions = share * shapes[i] + (1 - share) * (
        shapes[j] + share * step[:, :, None] * step[:, None]
    )
    own = sizes * (np.linalg.slogdet(shapes)[1] - 2 * np.log(sizes))
    costs = both * (np.linalg.slogdet(unions)[1] - 2 * np.log(both)) - own[i] - own[j]
    pairs: list[tuple[int, int]] = []
    taken: set[int] = set()
    order = np.argsort(costs, kind="stable")
    for pair in zip(i[order].tolist(), j[order].tolist(), strict=True):
        if taken.isdisjoint(pair):
            pairs.append(pair)
            taken.update(pair)
    return pairs[: max(1, k // SHRINK)]
