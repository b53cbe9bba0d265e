"""Which features and axes carry structure? Noise in the others would blur every neighbourhood."""

import numpy as np

from symlib._types import Floats
from symlib.structure.runs import Runs
from symlib.structure.scaling import middles_and_spreads, principal_axes
from symlib.structure.valleys import valleys

# In standard errors: one feature must pass the first bar, and then all that pass the second stay.
DEPENDENT, VALLEY = (4.5, 3.0), (4.0, 2.0)
FEWEST_ROWS, MOST_ROWS = 50, 3_000
# An axis so many times as long as the next may drown the few that follow. It does if its own valley
# is under the first bar, and one of theirs is over the second.
DOMINANT, SHAPE_AXES, HIDING = 1.8, 3, (2.5, 3.0)


def carries_structure(Z: Floats) -> np.ndarray:
    """A feature does if it depends on another or has a valley. If none clearly does, all stay."""
    n, d = Z.shape
    if d < 3 or n < FEWEST_ROWS:
        return np.ones(d, bool)
    dependence = _dependence(Z[:MOST_ROWS])
    strongest, pooled = dependence.max(axis=1), dependence.sum(axis=1) / np.sqrt(d)
    dips = _best_valleys(Z)
    if not ((strongest > DEPENDENT[0]) | (dips > VALLEY[0])).any():
        return np.ones(d, bool)
    return (np.maximum(strongest, pooled) > DEPENDENT[1]) | (dips > VALLEY[1])


def without_size(points: Floats) -> Floats:
    """A matrix that shortens the longest axis, if it has no valley and hides one on another.

    Such an axis is often size, which raises all of a thing's measurements whatever its kind.
    """
    n, d = points.shape
    if d < 2 or n < FEWEST_ROWS:
        return np.eye(d)
    axes = principal_axes(points[:MOST_ROWS], SHAPE_AXES + 1)
    places = points[:MOST_ROWS] @ axes
    first, second = middles_and_spreads(places[:, :2])[1]
    if first > DOMINANT * second > 0:
        dips = _best_valleys(places)
        if dips[0] < HIDING[0] and dips[1:].max() > HIDING[1]:
            return np.eye(d) - (1 - second / first) * np.outer(axes[:, 0], axes[:, 0])
    return np.eye(d)


def _dependence(Z: Floats) -> Floats:
    """Pearson's χ² between each two features' quantile bins, as a normal score."""
    n, d = Z.shape
    count = int(np.clip(np.sqrt(n / 10), 3, 6))
    bins = np.argsort(np.argsort(Z, axis=0, kind="stable"), axis=0) * count // n
    inside = (bins[:, :, None] == np.arange(count)).reshape(n, -1).astype(np.float32)
    expected = np.outer(inside.sum(axis=0), inside.sum(axis=0)) / n
    terms = (inside.T @ inside - expected) ** 2 / expected
    freedom = (count - 1) ** 2
    ratios, variance = terms.reshape(d, count, d, count).sum(axis=(1, 3)) / freedom, 2 / 9 / freedom
    scores = (np.cbrt(ratios) - 1 + variance) / np.sqrt(variance)  # Wilson and Hilferty
    np.fill_diagonal(scores, 0)
    return scores


def _best_valleys(Z: Floats) -> Floats:
    """For each column, the deepest valley at a few cuts, one of them its widest gap."""
    n, ordered = len(Z), np.sort(Z.T)
    widest_gaps = 5 + np.diff(ordered[:, 4:-4]).argmax(axis=1)
    cuts = np.c_[
        np.tile([n // 8, n // 4, n // 2, n - n // 4, n - n // 8], (len(ordered), 1)), widest_gaps
    ]
    runs = Runs(np.dstack([cuts, n - cuts]).ravel())
    return (
        valleys(ordered.repeat(cuts.shape[1], axis=0).ravel(), runs)
        .dip.reshape(cuts.shape)
        .max(axis=1)
    )
