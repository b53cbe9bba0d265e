"""Graph communities: Louvain's method on shared neighbours, from fine to coarse."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from symlib._kernels.jit import kernel
from symlib._types import Floats, Ints
from symlib.structure.geometry import Geometry
from symlib.structure.partitions import renumber

NAME = "graph communities"
COST = 0.25
RESOLUTIONS = np.geomspace(8, 0.02, 14)
MOST_SWEEPS = 4


def propose(geometry: Geometry, rng: np.random.Generator) -> Iterator[tuple[Ints, float]]:
    """Each resolution starts from the communities of the one before."""
    labels = np.arange(len(geometry.points))
    for resolution in RESOLUTIONS:
        labels = louvain(geometry.graph, labels, resolution)
        yield labels, 1.0


def louvain(graph: csr_array, labels: Ints, resolution: float) -> Ints:
    """Move rows, then whole communities, for as long as that raises the modularity."""
    links = graph.indptr.astype(np.int64), graph.indices.astype(np.int64), graph.data
    degrees = graph.sum(axis=1)
    price = resolution / max(degrees.sum(), 1e-12)
    while True:
        labels = _moved(*links, degrees, price, labels.copy())
        k = labels.max() + 1
        pairs = np.repeat(labels * k, np.diff(links[0])) + labels[links[1]]
        between = np.bincount(pairs, graph.data, k * k).astype(float)
        filled = np.flatnonzero(between)
        coarse = filled.searchsorted(np.arange(k + 1) * k), filled % k, between[filled]
        merged = _moved(*coarse, np.bincount(labels, degrees).astype(float), price, np.arange(k))
        if merged.max() + 1 == k:
            return labels
        labels = merged[labels]


def _moved(
    starts: Ints, ends: Ints, weights: Floats, degrees: Floats, price: float, labels: Ints
) -> Ints:
    totals = np.bincount(labels, degrees, len(labels)).astype(float)
    _move_nodes(starts, ends, weights, degrees, price, totals, np.zeros(len(labels)), labels)
    return renumber(labels)


@kernel()
def _move_nodes(
    starts: Ints,
    ends: Ints,
    weights: Floats,
    degrees: Floats,
    price: float,
    totals: Floats,
    links: Floats,
    labels: Ints,
) -> None:
    """Give each node to the community whose links to it most exceed what chance would give."""
    for _ in range(MOST_SWEEPS):
        moves = 0
        for node in range(len(labels)):
            own = best = labels[node]
            totals[own] -= degrees[node]
            for edge in range(starts[node], starts[node + 1]):
                if ends[edge] != node:
                    links[labels[ends[edge]]] += weights[edge]
            most = links[own] - price * degrees[node] * totals[own] + 1e-9
            for edge in range(starts[node], starts[node + 1]):
                other = labels[ends[edge]]
                gain = links[other] - price * degrees[node] * totals[other]
                if gain > most:
                    best, most = other, gain + 1e-9
                links[other] = 0.0
            labels[node] = best
            totals[best] += degrees[node]
            moves += best != own
        if moves * 200 <= len(labels):
            break
