"""What the tests of a border must know of each side: is it hollow, thin, or sparse?"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from symlib._types import Floats, Ints
from symlib.structure.geometry import Geometry
from symlib.structure.runs import Runs

# A cluster is hollow if its centre is this much emptier than its rows' surroundings, in logs.
HOLLOW = 0.15
FEWEST_FOR_A_HOLLOW = 16  # among fewer rows the centre is often empty by chance
ROWS_COMPARED = 100  # enough to tell a shape
ROWS_FOR_A_MEDIAN = 31


class Side(NamedTuple):
    """A cluster, as one side of a border."""

    rows: Ints
    pulls: Floats  # small for a stray row
    is_convex: bool
    sparseness: float


def describe_sides(clusters: list[Ints], geometry: Geometry) -> list[Side]:
    """A side for each of these sets of rows."""
    points, rows = geometry.points, np.concatenate(clusters)
    runs, own = Runs([len(each) for each in clusters]), points.take(rows, axis=0)

    def squares_from(centres: Floats) -> Floats:
        offsets = runs.spread(centres)
        offsets -= own
        return np.einsum("ij,ij->i", offsets, offsets) + 1e-18

    squares = squares_from(_rough_medians(own, runs))
    weights = np.minimum(1, runs.spread(3 * runs.at(runs.sort(squares), runs.sizes // 2)) / squares)
    blend = csr_array((weights, rows, runs.bounds), (len(clusters), len(points)))
    means = blend @ points / (runs.means(weights) * runs.sizes)[:, None]
    m = (runs.sizes // 3).clip(1, 8) - 1
    at_centre = np.log(runs.at(runs.sort(squares_from(means)), m)) / 2
    hollowness = at_centre - runs.means(geometry.log_distances[rows, runs.spread(m)])
    pulls, sparseness = np.split(np.sqrt(weights), runs.starts[1:]), geometry.sparseness[rows]
    is_convex = (hollowness < HOLLOW) | (runs.sizes < FEWEST_FOR_A_HOLLOW)
    return list(map(Side, clusters, pulls, is_convex, runs.means(sparseness), strict=True))


def _rough_medians(points: Floats, runs: Runs) -> Floats:
    """From the first few rows of each run, which are a random draw."""
    few, places = np.minimum(runs.sizes, ROWS_FOR_A_MEDIAN), np.arange(ROWS_FOR_A_MEDIAN)
    some = points.take(runs.starts[:, None] + places, axis=0, mode="clip")
    some[places >= few[:, None]] = np.inf
    return np.sort(some, axis=1)[np.arange(len(few)), few // 2]


def elongation(points: Floats, *sides: Ints) -> float:
    """The share of its variance that each side has on one axis, at least: near 1 for strings."""
    some = [points[rows[:ROWS_COMPARED]] for rows in sides]
    variances = [np.linalg.svd(each - each.mean(axis=0), compute_uv=False) ** 2 for each in some]
    return float(min(each[0] / (each.sum() or 1.0) for each in variances))
