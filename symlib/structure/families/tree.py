"""The density tree: cuts of the mutual-reachability spanning tree, for clusters of any shape."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from symlib._kernels.jit import kernel
from symlib._types import Floats, Ints
from symlib.structure.geometry import Geometry
from symlib.structure.partitions import root, spanning_forest
from symlib.structure.saddles import saddle_evidence

NAME = "density tree"
COST = 0.15
# Each smoothing is cut at each bar. The last two hear only saddles that are beyond all doubt.
BARS = np.array([*np.geomspace(1, 4, 8), 60, 60])
VOTES = 15  # in all: about as many as the other families have levels


def propose(geometry: Geometry, rng: np.random.Generator) -> Iterator[tuple[Ints, float]]:
    """Cut the tree at its saddles, for every smoothing and bar."""
    n, inverse = len(geometry.points), geometry.inverse_dimensions
    for s, m in enumerate(geometry.smoothings):
        radii = geometry.log_radii[:, s]
        starts, ends, levels = spanning_tree(geometry, radii)
        sums = np.column_stack([np.ones(n), radii, inverse[:, s], inverse[:, -1]])
        scores = np.zeros(len(levels))
        _score_joins(starts, ends, levels, sums, m, np.arange(n), scores)
        # Bars that the same joins clear give the same partition.
        ranked = np.sort(np.append(scores, 0))
        for cleared, count in Counter((scores > BARS[:, None]).sum(axis=1).tolist()).items():
            labels, is_saddle = np.full(n, -1), scores > ranked[-1 - cleared]
            _cut(starts, ends, is_saddle, np.arange(n), np.arange(n), np.zeros(n), labels)
            yield labels, VOTES * count / (len(BARS) * len(geometry.smoothings))


def spanning_tree(geometry: Geometry, radii: Floats) -> tuple[Ints, Ints, Floats]:
    """The edges that join the rows as the density falls, each with its log radius."""
    logs, neighbours = geometry.log_distances, geometry.neighbours
    levels = np.maximum(np.maximum(radii[:, None], radii[neighbours]), logs).ravel()
    # Many edges share a level. The shortest goes first, so a row joins the cluster beside it.
    order = np.argsort(levels + 1e-6 * logs.ravel())
    starts, ends = order // logs.shape[1], neighbours.ravel()[order]
    joins = spanning_forest(len(logs), starts, ends)[0]
    return starts[joins], ends[joins], levels[order[joins]]


@kernel()
def _score_joins(
    starts: Ints, ends: Ints, levels: Floats, sums: Floats, m: int, parents: Ints, scores: Floats
) -> None:
    for edge in range(len(levels)):
        i, j = root(parents, starts[edge]), root(parents, ends[edge])
        scores[edge] = saddle_evidence(sums[i], sums[j], levels[edge], m, len(sums))
        parents[j] = i
        for column in range(4):
            sums[i, column] += sums[j, column]


@kernel()
def _cut(
    starts: Ints,
    ends: Ints,
    is_saddle: np.ndarray,
    parents: Ints,
    homes: Ints,
    forked: Floats,
    labels: Ints,
) -> None:
    """Label the branches that end at a saddle, and let the other rows join them.

    ``parents`` follows the whole tree; ``homes`` never joins two labelled parts.
    """
    k = 0
    for edge in range(len(is_saddle)):
        i, j = root(parents, starts[edge]), root(parents, ends[edge])
        if is_saddle[edge]:
            for branch in (i, j):
                if not forked[branch]:
                    labels[root(homes, branch)] = k
                    k += 1
            forked[i] = 1
        parents[j], forked[i] = i, np.maximum(forked[i], forked[j])
        a, b = root(homes, starts[edge]), root(homes, ends[edge])
        if labels[a] < 0 or labels[b] < 0:
            homes[b], labels[a] = a, np.maximum(labels[a], labels[b])
    for row in range(len(labels)):  # a part that no edge leaves is a cluster too
        if parents[row] == row and not forked[row]:
            labels[root(homes, row)] = k
            k += 1
    for row in range(len(labels)):
        labels[row] = labels[root(homes, row)]
