"""Candidates: every partition that some family proposes, and how well the others back it."""

import pkgutil
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from operator import call

import numpy as np

from symlib._kernels.threads import in_parallel
from symlib._types import Floats, Ints
from symlib.structure import families
from symlib.structure.geometry import Geometry
from symlib.structure.partitions import adjusted_rand, renumber
from symlib.structure.recipe import Recipe

FAMILIES = [
    import_module(f"{families.__name__}.{module.name}")
    for module in pkgutil.iter_modules(families.__path__)
]
ROWS_COMPARED = 2_000
FEW_ROWS = 500  # up to here, threads would mostly wait for each other


@dataclass(frozen=True)
class Candidates:
    """A row of each array for each distinct partition of two or more clusters."""

    labels: Ints
    votes: Floats  # a column for each family
    agreement: Floats  # the adjusted Rand index of each two
    modularity: Floats
    most_modularity: Floats

    @cached_property
    def ks(self) -> Ints:
        """The numbers of clusters."""
        return self.labels.max(axis=1) + 1

    @cached_property
    def relative_modularity(self) -> Floats:
        """Near 1 if few links are cut that need not be, whatever the clusters' sizes."""
        return np.minimum(self.modularity / self.most_modularity, 1)

    def proposers(self, candidate: int) -> list[str]:
        """The names of the families that proposed a candidate."""
        return [FAMILIES[family].NAME for family in np.flatnonzero(self.votes[candidate])]


def gather(geometry: Geometry, rng: np.random.Generator, recipe: Recipe) -> Candidates:
    """Ask every family. Each has its own generator, so threads cannot change the answer."""
    seeds, n = rng.integers(2**63, size=len(FAMILIES)), len(geometry.points)

    def ask(family: int) -> list[tuple[Ints, float]]:
        if recipe.without_family == FAMILIES[family].NAME:
            return []
        proposals = FAMILIES[family].propose(geometry, np.random.default_rng(seeds[family]))
        return [(renumber(labels), votes) for labels, votes in proposals]

    turns = sorted(range(len(FAMILIES)), key=lambda family: -FAMILIES[family].COST)
    answers = dict(zip(turns, in_parallel(ask, turns, worthwhile=n > FEW_ROWS), strict=True))
    pool: dict[bytes, tuple[Ints, Floats]] = {}
    for family in range(len(FAMILIES)):
        for labels, votes in answers[family]:
            if labels.any():
                entry = pool.setdefault(labels.tobytes(), (labels, np.zeros(len(FAMILIES))))
                entry[1][family] += votes
    partitions = np.array([labels for labels, _ in pool.values()], np.int64).reshape(-1, n)
    measures = [
        lambda: adjusted_rand(partitions[:, :ROWS_COMPARED]) if pool else np.empty((0, 0)),
        lambda: modularity(geometry, partitions),
        lambda: np.array([most_modularity(geometry, labels) for labels in partitions]),
    ]
    return Candidates(
        partitions,
        np.array([votes for _, votes in pool.values()]).reshape(-1, len(FAMILIES)),
        *in_parallel(call, measures, worthwhile=n > FEW_ROWS),
    )


def modularity(geometry: Geometry, partitions: Ints) -> Floats:
    """The share of the graph's weight that lies inside clusters, less the share due to chance."""
    graph = geometry.graph
    degrees, lengths = graph.sum(axis=1), np.diff(graph.indptr)
    total, values = max(degrees.sum(), 1e-12), []
    for labels in partitions.astype(np.int16):
        inside = graph.data @ (labels.repeat(lengths) == labels.take(graph.indices))
        values.append(inside / total - ((np.bincount(labels, degrees) / total) ** 2).sum())
    return np.array(values)


def most_modularity(geometry: Geometry, labels: Ints) -> float:
    """About the most that clusters of these sizes can have. A small one cannot hold its links."""
    sizes = np.bincount(labels)
    shares, room = sizes / len(labels), np.minimum(sizes / (1 + geometry.graph_neighbours), 1)
    return float((1 - shares @ shares) * (shares @ room))
