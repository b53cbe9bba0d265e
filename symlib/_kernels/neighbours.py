"""The nearest rows to each query.

``kdtree.py`` stays beside this search because the symmetry indices need distances that
round alike on every processor, which these do not.
"""

import numpy as np
lazy from scipy.spatial import KDTree

from symlib._kernels.jit import REORDERED, kernel
from symlib._kernels.threads import in_parallel, slices
from symlib._types import Floats, Ints

WIDEST_FOR_A_TREE = 6
FEWEST_PAIRS_FOR_A_TREE = 250_000
PAIRS_PER_BLOCK = 500_000  # products that stay in the cache


def nearest(points: Floats, count: int, queries: Floats | None = None) -> tuple[Floats, Ints]:
    """Distances to, and numbers of, the ``count`` points nearest to each query, nearest first.

    Without queries, each point is one, and is not its own neighbour.
    """
    if queries is None:
        distances, rows = nearest(points, count + 1, points)
        # Among copies of a point, the point itself need not come first, or at all.
        own = rows == np.arange(len(points))[:, None]
        own[~own.any(axis=1), -1] = True
        shape = len(points), count
        return distances[~own].reshape(shape), rows[~own].reshape(shape)

    (n, d), shape = points.shape, (len(queries), count)
    distances, rows = np.full(shape, np.inf), np.zeros(shape, np.int64)
    if d <= WIDEST_FOR_A_TREE and n * len(queries) > FEWEST_PAIRS_FOR_A_TREE:
        tree, step = KDTree(points), 500

        def search(part: slice) -> None:
            distances[part], rows[part] = tree.query(queries[part], np.arange(1, count + 1))
    else:
        points, step = np.ascontiguousarray(points), max(128, PAIRS_PER_BLOCK // (n + 4 * d))
        origin = np.median(points[:: 1 + n // 100], axis=0)  # keeps the products small
        unit = np.abs(points - origin).max() + 1e-100
        columns = np.ascontiguousarray(_rough(points, origin, -unit).T)  # negated, for the keys
        columns[d] = np.einsum("ij,ij->j", columns[:d], columns[:d]) / 2

        def search(part: slice) -> None:
            block = np.ascontiguousarray(queries[part])
            pairs = _shortlist(_rough(block, origin, unit), columns, count)
            _keep_nearest(pairs, block, points, distances[part], rows[part])
            np.sqrt(distances[part], out=distances[part])

    in_parallel(search, slices(len(queries), step))
    return distances, rows


def _rough(rows: Floats, origin: Floats, unit: float) -> np.ndarray:
    """The rows in single precision, which multiplies twice as fast, and a column of ones."""
    rough, centred = np.ones((len(rows), len(origin) + 1), np.float32), rows - origin
    centred *= 1 / unit
    rough[:, :-1] = centred.clip(-1e15, 1e15, out=centred)
    return rough


def _shortlist(queries: np.ndarray, columns: np.ndarray, count: int) -> Ints:
    """The pairs that may be among the nearest, as places in a table of queries by points.

    In a tight group very far from the origin that is every pair, which is slower and still right.
    """
    (d, n), keys = columns.shape, queries @ columns  # |point|²/2 − point·query
    # If ``count`` groups of points each have a key within a limit, the nearest points do too.
    groups = min(n, max(4 * count, 4 * int(n**0.5)))
    least = keys[:, : n - n % groups].reshape(len(keys), -1, groups).min(axis=1)
    limits = np.partition(least, count - 1)[:, count - 1]
    squares = np.einsum("ij,ij->i", queries[:, :-1], queries[:, :-1])
    limits += 10 * (d + 4) * 2.0**-24 * (squares + np.abs(limits)) + 1e-30  # covers any rounding
    return np.flatnonzero(keys <= limits[:, None])


@kernel(REORDERED)
def _keep_nearest(
    pairs: Ints, queries: Floats, points: Floats, squares: Floats, rows: Ints
) -> None:
    """Measure the pairs exactly, and keep each query's least squared distances in order."""
    for pair in range(len(pairs)):
        i, j = pairs[pair] // len(points), pairs[pair] % len(points)
        square, place = 0.0, rows.shape[1] - 1
        for d in range(points.shape[1]):
            step = points[j, d] - queries[i, d]
            square += step * step
        if square < squares[i, place]:
            while place > 0 and squares[i, place - 1] > square:
                squares[i, place], rows[i, place] = squares[i, place - 1], rows[i, place - 1]
                place -= 1
            squares[i, place], rows[i, place] = square, j
