"""Valley (dip) tests: do the rows thin out between two groups, along some line?

These kernels avoid ``min``, ``max`` and ``**``, each of which is slow to compile.
"""

import numpy as np

from symlib._kernels.jit import REORDERED, kernel
from symlib._types import Floats, Ints

# A dip of a tenth is a ripple, however many rows make it significant.
FLAT = 0.9
BINS = 40  # from the median of one group to that of the other
WINDOW = BINS // 5  # to either side of a median, or of the middle


@kernel(REORDERED)
def fisher_places(points: Floats, rows: Ints, pulls: Floats, split: int) -> Floats:
    """Places along Fisher's direction between ``rows[:split]`` and ``rows[split:]``.

    Each row is placed on the direction found without it; otherwise enough columns would open a
    gap between any two groups. The direction is a ridge regression of the side on the points,
    solved by Gram–Schmidt, whose leverages give all the leave-one-out fits at once.
    """
    n, d = len(rows), points.shape[1]
    # A constant, the coordinates, the side, and room for the leverages; then rows for the ridge.
    basis, sums, within = np.zeros((d + 3, n + d)), np.zeros((2, d + 1)), 0.0
    for i in range(n):
        side, pull = np.int64(i >= split), pulls[i]
        basis[0, i], basis[d + 1, i] = pull, pull * side
        sums[side, d] += pull * pull
        for c in range(d):
            offset = (points[rows[i], c] - points[rows[0], c]) * pull
            basis[c + 1, i] = offset
            sums[side, c] += offset * pull
            within += offset * offset * (1 + 1e-9)
    for c in range(d):
        within -= sums[0, c] * sums[0, c] / sums[0, d] + sums[1, c] * sums[1, c] / sums[1, d]
    total, places = sums[0, d] + sums[1, d], basis[d + 2]
    for c in range(d + 1):
        if c:
            basis[c, n + c - 1] = np.sqrt(within / total + 1e-18)
        norm = 0.0
        for i in range(n + d):
            norm += basis[c, i] * basis[c, i]
        for i in range(n if c else 0):
            places[i] += basis[c, i] * basis[c, i] / norm
        for later in range(c + 1, d + 2):
            overlap = 0.0
            for i in range(n + d):
                overlap += basis[c, i] * basis[later, i]
            overlap /= norm
            for i in range(n + d):
                basis[later, i] -= overlap * basis[c, i]
    for i in range(n):
        places[i] = (i >= split) - sums[1, d] / total - basis[d + 1, i] / (1 - places[i]) / pulls[i]
    return places[:n]


@kernel(brief=True)
def valley(places: Floats, split: int) -> tuple[float, float, float, float]:
    """Compare ``places[:split]`` with the rest, which must lie higher. Each side is reordered.

    Return the evidence for a valley; the distance between the medians, in spreads; the rows in a
    window at the medians (the geometric mean of the two); and those in a window half-way between.
    The best stretch is sought for the evidence, but the windows are fixed, and so have no bias.
    """
    left, left_spread = _middle_and_spread(places[:split])
    right, right_spread = _middle_and_spread(places[split:])
    width = (right - left) / BINS
    if width <= 1e-12:
        return 0.0, 0.0, 0.0, 0.0
    upto = np.zeros((1, 3 * BINS + 1))[0]
    for i in range(len(places)):
        place = (places[i] - left) / width + BINS + 1
        if place < len(upto):
            upto[np.int64(np.maximum(place, 0.0))] += 1
    for edge in range(1, len(upto)):
        upto[edge] += upto[edge - 1]
    reach_a = np.int64(np.minimum(BINS, 1 + left_spread / width))
    reach_b = np.int64(np.minimum(BINS, 1 + right_spread / width))
    best, step = 0.0, BINS // 10
    for start in range(BINS + step, 2 * BINS, step):
        for stop in range(start + step, 2 * BINS, step):
            low, span, evidence = upto[stop] - upto[start] + 1e-9, FLAT * (stop - start), np.inf
            for begin, end in (
                (BINS - reach_a, np.minimum(BINS + reach_a, start)),
                (np.maximum(2 * BINS - reach_b, stop), 2 * BINS + reach_b),
            ):
                high = upto[end] - upto[begin] + 1e-9
                density, pooled = high / (end - begin), (high + low) / (end - begin + span)
                deviance = high * np.log(density / pooled) + low * np.log(low / span / pooled)
                evidence = np.minimum(evidence, 2 * deviance if density > pooled else 0.0)
            best = np.maximum(best, evidence)
    first = upto[BINS + WINDOW] - upto[BINS - WINDOW]
    middle = upto[3 * BINS // 2 + WINDOW] - upto[3 * BINS // 2 - WINDOW]
    second = upto[2 * BINS + WINDOW] - upto[2 * BINS - WINDOW]
    spread = np.sqrt((left_spread * left_spread + right_spread * right_spread) / 2)
    return np.sqrt(best), (right - left) / (spread + width), np.sqrt(first * second), middle


@kernel()
def _middle_and_spread(values: Floats) -> tuple[float, float]:
    """The median, and the standard deviation of a bell with the same quartiles."""
    half, last = len(values) // 2, len(values) - 1
    high = ranked(values, half)
    lower, upper = values[: half + 1], values[half:]
    middle = (high + ranked(lower, last - half)) / 2
    return middle, (ranked(upper, last - last // 4 - half) - ranked(lower, last // 4)) / 1.35


@kernel()
def ranked(values: Floats, rank: int) -> float:
    """Put the value of this rank in its place, with the smaller ones before it (quickselect)."""
    low, high = 0, len(values)
    while low <= rank:
        pivot, edge = values[(low + high) // 2], low
        for i in range(low, high):  # always swapping is faster than guessing wrongly
            value = values[i]
            values[i], values[edge] = values[edge], value
            edge += value < pivot
        if rank < edge:
            high = edge
            continue
        for i in range(edge, high):  # the pivot's equals come next
            value = values[i]
            values[i], values[edge] = values[edge], value
            edge += not value > pivot
        low = edge
    return values[rank]
