"""Valley (dip) tests: do the rows thin out between two groups, along some line?

Each function serves many pairs of groups at once: runs 0 and 1 are the first pair, and so on.
"""

from typing import NamedTuple

import numpy as np

from symlib._kernels.jit import REORDERED, kernel
from symlib._types import Floats, Ints
from symlib.structure.runs import Runs

# A dip of a tenth is a ripple, however many rows make it significant.
FLAT = 0.9
BINS = 40  # from the median of one group to that of the other
WINDOW = BINS // 5  # to either side of a median, or of the middle
# The stretches that may be a valley's floor start and stop at tenths of the way.
STARTS, STOPS = (BINS + BINS // 10 * (1 + tenths) for tenths in np.triu_indices(9, 1))


class Valleys(NamedTuple):
    """An entry for each pair of groups."""

    dip: Floats  # the evidence for a valley, in standard errors
    width: Floats  # the distance between the medians, in spreads
    peaks: Floats  # the rows in a window at a median: the geometric mean of the two
    middle: Floats  # and in such a window half-way between
    parted: np.ndarray  # whether a cut leaves nine tenths of each group whole


def valleys(ordered: Floats, runs: Runs) -> Valleys:
    """Compare each first group with the second, which must lie higher. Each run must be sorted.

    The best stretch is sought for the evidence, but the windows are fixed, and so have no bias.
    """
    last = runs.sizes - 1
    ranks = np.array([last / 2, last // 4, last - last // 4, 0.1 * last, 0.9 * last])
    medians, lower, upper, lowest, highest = runs.at(ordered, ranks).reshape(5, -1, 2)
    spreads = (upper - lower) / 1.35  # the standard deviation of a bell with these quartiles
    apart = medians[:, 1] - medians[:, 0]
    bin_width = np.where(in_order := apart > 1e-12 * BINS, apart / BINS, np.inf)

    pairs, edges = Runs(runs.sizes[::2] + runs.sizes[1::2]), 3 * BINS + 2
    bins = (ordered - pairs.spread(medians[:, 0])) / pairs.spread(bin_width) + (BINS + 1)
    cells = bins.clip(0, edges - 1).astype(np.int64) + pairs.owners * edges
    upto = np.bincount(cells, minlength=len(apart) * edges).reshape(-1, edges).cumsum(axis=1)
    centres = BINS + BINS // 2 * np.arange(3)
    first, middle, second = (upto[:, centres + WINDOW] - upto[:, centres - WINDOW]).T
    reaches = np.minimum(BINS, 1 + spreads / bin_width[:, None]).astype(np.int64)
    return Valleys(
        _deepest(upto, reaches) * in_order,
        apart * in_order / (np.sqrt((spreads**2).mean(axis=1)) + bin_width),
        np.sqrt(first * second) * in_order,
        middle * in_order,
        highest[:, 0] < lowest[:, 1],
    )


def pooled(peaks: float, middle: float) -> float:
    """Many valleys, each too shallow to count by itself, in standard errors."""
    return float((peaks - middle) / np.sqrt(peaks + middle + 1))


def _deepest(upto: Ints, reaches: Ints) -> Floats:
    """Poisson's likelihood ratio between a floor and the weaker bank, for the best floor."""
    pair, (left, right) = np.arange(len(upto))[:, None], reaches.T[:, :, None]
    low, span = upto[:, STOPS] - upto[:, STARTS] + 1e-9, FLAT * (STOPS - STARTS)
    banks = [
        (BINS - left, np.minimum(BINS + left, STARTS)),
        (np.maximum(2 * BINS - right, STOPS), 2 * BINS + right),
    ]
    deviances = []
    for begin, end in banks:
        high = upto[pair, end] - upto[pair, begin] + 1e-9
        density, pooled = high / (end - begin), (high + low) / (end - begin + span)
        deviance = high * np.log(density / pooled) + low * np.log(low / span / pooled)
        deviances.append(2 * deviance * (density > pooled))
    return np.sqrt(np.minimum(*deviances).max(axis=1, initial=0))


def fisher_places(points: Floats, rows: Ints, pulls: Floats, runs: Runs) -> Floats:
    """The rows' places along Fisher's direction between the two groups of their pair.

    Each row is placed on the direction found without it; otherwise enough columns would open a
    gap between any two groups. The direction is a ridge regression of the side on the points,
    whose leverages give all the leave-one-out fits at once.
    """
    d, sizes = points.shape[1], runs.sizes[::2] + runs.sizes[1::2]
    sides, residuals, leverages = runs.owners % 2, np.empty(len(rows)), np.zeros(len(rows))
    basis, sums = np.empty((d + 2, sizes.max() + d)), np.zeros((len(runs.sizes), d + 1))
    _regress(points, rows, pulls, sides, runs.bounds[::2].copy(), basis, sums, residuals, leverages)
    means = Runs(sizes).spread(sums[1::2, d] / (sums[::2, d] + sums[1::2, d]))
    return sides - means - residuals / (1 - leverages) / pulls


@kernel(REORDERED)
def _regress(
    points: Floats,
    rows: Ints,
    pulls: Floats,
    sides: Ints,
    bounds: Ints,
    basis: Floats,
    sums: Floats,
    residuals: Floats,
    leverages: Floats,
) -> None:
    """Gram–Schmidt on a constant, the coordinates and the side, with rows added for the ridge."""
    d = points.shape[1]
    for pair in range(len(bounds) - 1):
        start, within = bounds[pair], 0.0
        n, a, b = bounds[pair + 1] - start, sums[2 * pair], sums[2 * pair + 1]
        for i in range(n):
            pull, own = pulls[start + i], sums[2 * pair + sides[start + i]]
            point, origin = points[rows[start + i]], points[rows[start]]
            basis[0, i], basis[d + 1, i] = pull, pull * sides[start + i]
            own[d] += pull * pull
            for c in range(d):
                offset = (point[c] - origin[c]) * pull
                basis[c + 1, i] = offset
                own[c] += offset * pull
                within += offset * offset * (1 + 1e-9)
        for c in range(d):
            within -= a[c] * a[c] / a[d] + b[c] * b[c] / b[d]
            for column in range(d + 2):
                basis[column, n + c] = 0.0
        leverage = leverages[start:]
        for c in range(d + 1):
            if c:
                basis[c, n + c - 1] = np.sqrt(within / (a[d] + b[d]) + 1e-18)
            norm = 0.0
            for i in range(n + d):
                norm += basis[c, i] * basis[c, i]
            for i in range(n if c else 0):
                leverage[i] += basis[c, i] * basis[c, i] / norm
            for later in range(c + 1, d + 2):
                overlap = 0.0
                for i in range(n + d):
                    overlap += basis[c, i] * basis[later, i]
                overlap /= norm
                for i in range(n + d):
                    basis[later, i] -= overlap * basis[c, i]
        for i in range(n):
            residuals[start + i] = basis[d + 1, i]
