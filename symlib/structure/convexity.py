"""What the tests of a border must know of each side: is it hollow, thin, or sparse?"""

from typing import NamedTuple

import numpy as np

from symlib._kernels.jit import REORDERED, kernel
from symlib._types import Floats, Ints
from symlib.structure.geometry import Geometry
from symlib.structure.valleys import ranked

# A cluster is hollow if its centre is this much emptier than its rows' surroundings, in logs.
HOLLOW = 0.15
ROWS_COMPARED = 100  # enough to tell a shape


class Side(NamedTuple):
    """A cluster, as one side of a border."""

    rows: Ints
    pulls: Floats  # small for a stray row
    is_convex: bool
    sparseness: float

    @classmethod
    def of(cls, rows: Ints, geometry: Geometry) -> "Side":
        """Describe these rows of the sample."""
        pulls, hollowness, sparseness = _summarise(
            geometry.points, geometry.log_distances, geometry.sparseness, rows
        )
        return cls(rows, pulls, hollowness < HOLLOW, sparseness)


def elongation(points: Floats, *sides: Ints) -> float:
    """The share of its variance that each side has on one axis, at least: near 1 for strings."""
    some = [points[rows[:ROWS_COMPARED]] for rows in sides]
    variances = [np.linalg.svd(each - each.mean(axis=0), compute_uv=False) ** 2 for each in some]
    return float(min(each[0] / (each.sum() or 1.0) for each in variances))


@kernel(REORDERED, brief=True)
def _summarise(
    points: Floats, logs: Floats, sparseness: Floats, rows: Ints
) -> tuple[Floats, float, float]:
    """Each row's pull, the cluster's hollowness, and its rows' mean sparseness."""
    n, d = len(rows), points.shape[1]
    by_column, by_row = np.zeros((2, d)), np.zeros((2, n))
    centre, mean, squares, scratch = by_column[0], by_column[1], by_row[0], by_row[1]
    few, m = np.minimum(n, 31), np.maximum(0, np.minimum(8, n // 3) - 1)
    for c in range(d):
        for i in range(few):
            scratch[i] = points[rows[i], c]
        centre[c] = ranked(scratch[:few], few // 2)
    for i in range(n):
        squares[i] = scratch[i] = _squared_distance(points[rows[i]], centre)
    reach, pulls, total = 3 * ranked(scratch, n // 2), squares, 0.0
    for i in range(n):
        weight = np.minimum(1.0, reach / squares[i])
        pulls[i], total = np.sqrt(weight), total + weight
        for c in range(d):
            mean[c] += (points[rows[i], c] - mean[c]) * (weight / total)
    usual, sparse = 0.0, 0.0
    for i in range(n):
        scratch[i] = _squared_distance(points[rows[i]], mean)
        usual, sparse = usual + logs[rows[i], m], sparse + sparseness[rows[i]]
    return pulls, np.log(ranked(scratch, m)) / 2 - usual / n, sparse / n


@kernel(REORDERED)
def _squared_distance(first: Floats, second: Floats) -> float:
    total = 1e-18
    for c in range(len(first)):
        total += (first[c] - second[c]) * (first[c] - second[c])
    return total
