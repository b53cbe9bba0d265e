"""The density tree: cuts of the mutual-reachability spanning tree, for clusters of any shape."""

from collections.abc import Iterator

import numpy as np

from symlib._types import Floats, Ints
from symlib.structure.geometry import SMOOTHINGS, Geometry
from symlib.structure.partitions import Forest, joined, spanning_forest
from symlib.structure.saddles import saddle_evidence

NAME = "density tree"
COST = 0.15
# Each smoothing is cut at each bar. The last two hear only saddles that are beyond all doubt.
BARS = np.array([*np.geomspace(1, 4, 8), 60, 60])
VOTES = 15  # in all: about as many as the other families have levels
# Level cuts lie so many spreads above the median log radius, where nearly every row has joined.
HEIGHTS = np.linspace(1.5, 4, 11)
MOST_CLUSTERS = 1_000  # the borders' tables grow with the square of k


def propose(geometry: Geometry, rng: np.random.Generator) -> Iterator[tuple[Ints, float]]:
    """Cut the tree at its saddles, for every smoothing and bar, and the finest one at heights."""
    n, inverse = len(geometry.points), geometry.inverse_dimensions
    for s, m in enumerate(geometry.smoothings):
        radii = geometry.log_radii[:, s]
        forest, starts, ends, levels = spanning_tree(geometry, radii)
        own = np.column_stack([np.ones(n), radii, inverse[:, s], inverse[:, -1]])
        sums = forest.totals(np.pad(own, [(0, len(levels)), (0, 0)]))
        large = np.minimum(*sums[forest.branches.T, 0]) > 2  # most joins add one row
        scores = np.zeros(len(levels))
        scores[large] = saddle_evidence(sums[forest.branches[large]].T, levels[large], m, n)
        cuts = [
            (cut, VOTES * share / len(geometry.smoothings))
            for cut, share in _saddle_cuts(forest, scores, n)
        ]
        if s == 0:
            cuts += _level_cuts(np.where(large, levels, -np.inf), radii)
        for cut, votes in cuts:
            yield joined(n, starts[~cut], ends[~cut]), votes


def _saddle_cuts(forest: Forest, scores: Floats, n: int) -> Iterator[tuple[np.ndarray, float]]:
    """The joins to undo, and the share of the bars at which it is just those."""
    cleared = (scores > BARS[:, None]).sum(axis=1)
    _, distinct, counts = np.unique(-cleared, return_index=True, return_counts=True)
    is_saddle = scores[:, None] > BARS[distinct]
    # A branch with no saddle in it joins whatever it meets. Two with saddles stay apart.
    is_forked = forest.totals(np.pad(is_saddle, [(n, 0), (0, 0)])) > 0
    cuts = is_saddle | np.logical_and(*is_forked[forest.branches.T])
    return zip(cuts.T, counts / len(BARS), strict=True)


def _level_cuts(levels: Floats, radii: Floats) -> Iterator[tuple[np.ndarray, float]]:
    """Cuts into clusters smaller than a neighbourhood, with a vote for each height.

    No saddle between two such clusters is significant. But if all rows lie in them, the same cut
    comes back over a range of heights.
    """
    n, (lower, median, upper) = len(radii), np.quantile(radii, [0.25, 0.5, 0.75])
    for height in median + HEIGHTS * (upper - lower) / 1.35:
        cut = levels > height
        if n / SMOOTHINGS[-1] <= n - np.count_nonzero(~cut) <= MOST_CLUSTERS:
            yield cut, 1.0


def spanning_tree(geometry: Geometry, radii: Floats) -> tuple[Forest, Ints, Ints, Floats]:
    """The tree that joins the rows as the density falls, and its edges with their log radii."""
    logs, neighbours = geometry.log_distances, geometry.neighbours
    levels = np.maximum(np.maximum(radii[:, None], radii[neighbours]), logs).ravel()
    # Many edges share a level. The shortest goes first, so a row joins the cluster beside it.
    order = np.argsort(levels + 1e-6 * logs.ravel())
    starts, ends = order // logs.shape[1], neighbours.ravel()[order]
    forest = spanning_forest(len(logs), starts, ends)
    return forest, starts[forest.joins], ends[forest.joins], levels[order[forest.joins]]
