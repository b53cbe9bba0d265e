"""The density tree: cuts of the mutual-reachability spanning tree, for clusters of any shape."""

from collections.abc import Iterator

import numpy as np

from symlib._types import Floats, Ints
from symlib.structure.geometry import Geometry
from symlib.structure.partitions import Forest, joined, spanning_forest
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
        forest, starts, ends, levels = spanning_tree(geometry, radii)
        own = np.column_stack([np.ones(n), radii, inverse[:, s], inverse[:, -1]])
        sums = forest.totals(np.pad(own, [(0, len(levels)), (0, 0)]))
        scores = np.zeros(len(levels))
        large = np.flatnonzero(np.minimum(*sums[forest.branches.T, 0]) > 2)  # most add one row
        scores[large] = saddle_evidence(sums[forest.branches[large]].T, levels[large], m, n)
        # Bars that the same joins clear give the same partition.
        cleared = (scores[large] > BARS[:, None]).sum(axis=1)
        _, distinct, counts = np.unique(-cleared, return_index=True, return_counts=True)
        is_saddle = scores[:, None] > BARS[distinct]
        # A branch with no saddle in it joins whatever it meets. Two with saddles stay apart.
        is_forked = forest.totals(np.pad(is_saddle, [(n, 0), (0, 0)])) > 0
        cuts = is_saddle | np.logical_and(*is_forked[forest.branches.T])
        for cut, count in zip(cuts.T, counts, strict=True):
            votes = VOTES * count / (len(BARS) * len(geometry.smoothings))
            yield joined(n, starts[~cut], ends[~cut]), votes


def spanning_tree(geometry: Geometry, radii: Floats) -> tuple[Forest, Ints, Ints, Floats]:
    """The tree that joins the rows as the density falls, and its edges with their log radii."""
    logs, neighbours = geometry.log_distances, geometry.neighbours
    levels = np.maximum(np.maximum(radii[:, None], radii[neighbours]), logs).ravel()
    # Many edges share a level. The shortest goes first, so a row joins the cluster beside it.
    order = np.argsort(levels + 1e-6 * logs.ravel())
    starts, ends = order // logs.shape[1], neighbours.ravel()[order]
    forest = spanning_forest(len(logs), starts, ends)
    return forest, starts[forest.joins], ends[forest.joins], levels[order[forest.joins]]
