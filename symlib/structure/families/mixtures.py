"""Mixtures of Student's t: elliptical clusters of unlike size, fitted by EM, from many to two.

A quadratic form is linear in the products of a row's coordinates, so with those products at hand
each step of EM is two matrix multiplications.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from symlib._types import Floats, Ints
from symlib.structure.families.kmeans import SHRINK, descend
from symlib.structure.geometry import Geometry
from symlib.structure.scaling import principal_axes

NAME = "mixtures"
COST = 0.5
TAIL = 4.0  # degrees of freedom: a stray row pulls on no centre
STEPS = 60  # of EM at each level, divided by the components or the dimensions, if they are more
MOST_AXES, MOST_ROWS = 12, 3_000


class Components(NamedTuple):
    """Each one's number of rows, centre and covariance."""

    sizes: Floats
    centres: Floats
    shapes: Floats


def propose(geometry: Geometry, rng: np.random.Generator) -> Iterator[tuple[Ints, float]]:
    """Descend from small cells, and from a few sphered ones, which can lie along long clusters."""
    points = geometry.points @ principal_axes(geometry.points, MOST_AXES)
    some = points[:MOST_ROWS]
    sphered = np.ascontiguousarray(some[:, :3] / (some[:, :3].std(axis=0) + 1e-9))
    fine = next(descend(some, rng))
    few = next(labels for labels in descend(sphered, rng) if labels.max() < 6)
    extended = np.vstack([points.T, np.ones(len(points))])
    upper = np.triu_indices(len(extended))
    products = extended[upper[0]] * extended[upper[1]]
    places = np.empty((len(extended), len(extended)), np.int64)  # of each pair among the products
    places[upper] = places[upper[::-1]] = np.arange(len(products))
    for start in (fine, few):
        for labels in _descend(products, places, start):
            yield labels, 1.0


def _descend(products: Floats, places: Ints, labels: Ints) -> Iterator[Ints]:
    fitted = np.ascontiguousarray(products[:, :MOST_ROWS])
    shares = (labels == np.arange(labels.max() + 1)[:, None]) * 1.0
    sizes, moments = shares.sum(axis=1), (shares @ fitted.T).take(places, axis=1)
    while True:
        for _ in range(min(max(STEPS // len(sizes), 2), STEPS // len(places))):
            shares, pulls = _expect(fitted, places, _maximise(sizes, moments))
            shares -= shares.max(axis=0)
            np.exp(np.maximum(shares, -50, out=shares), out=shares)
            shares /= shares.sum(axis=0)
            sizes = shares.sum(axis=1, dtype=float)
            alive = sizes >= min(1, sizes.max())
            pulls *= shares
            sizes, moments = sizes[alive], (pulls @ fitted.T)[alive].take(places, axis=1)
        components = _maximise(sizes, moments)
        yield _expect(products, places, components)[0].argmax(axis=0)
        if len(sizes) <= 2:
            return
        kept = np.ones(len(sizes), bool)
        for i, j in _cheapest_joins(components):
            sizes[i], moments[i], kept[j] = sizes[i] + sizes[j], moments[i] + moments[j], False
        sizes, moments = sizes[kept], moments[kept]


def _maximise(sizes: Floats, moments: Floats) -> Components:
    """Few rows cannot fix a shape: shrink each towards the common one, and that towards a ball."""
    d, n = moments.shape[1] - 1, sizes.sum()
    pulls = moments[:, d, d, None]
    centres = moments[:, d, :d] / pulls
    scatters = moments[:, :d, :d] - (pulls * centres)[:, :, None] * centres[:, None]
    common = scatters.sum(axis=0)
    ball = np.eye(d) * (max(common.trace() / (n * d), 0) + 1e-12 * moments.max() / n)
    common = (common + 2 * d * ball) / (n + 2 * d)
    volumes = ((scatters * np.linalg.inv(common)).sum(axis=(1, 2)) / d + 3) / (sizes + 3)
    shapes = (scatters + d * d * volumes[:, None, None] * common) / (sizes + d * d)[:, None, None]
    return Components(sizes, centres, shapes)


def _expect(
    products: Floats, places: Ints, components: Components
) -> tuple[np.ndarray, np.ndarray]:
    """For each component and row, the log density, and the row's pull on the component."""
    sizes, centres, shapes = components
    k, d = centres.shape
    offsets = np.empty((k, d, d + 1))
    offsets[:, :, :d], offsets[:, :, d] = np.eye(d), -centres
    weights = np.empty((k, len(products)))
    forms = offsets.transpose(0, 2, 1) @ np.linalg.solve(shapes, offsets)
    weights[:, places] = forms * (2 - np.eye(d + 1))
    heights = np.log(sizes) - np.linalg.slogdet(shapes)[1] / 2
    pulls = (weights @ products).clip(0, 1e30).astype(np.float32)
    pulls += TAIL
    np.divide(TAIL + d, pulls, out=pulls)
    logs = np.log(pulls)
    logs *= (TAIL + d) / 2
    logs += heights.astype(np.float32)[:, None]
    return logs, pulls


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
