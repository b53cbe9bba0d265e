"""The saddle test: are both groups denser than the best path between them? For any shape."""

import numpy as np

from symlib._kernels.jit import kernel
from symlib._types import Floats, Ints

FEWEST_ROWS = 8


@kernel()
def saddle_evidence(first: Floats, second: Floats, level: float, m: int, n: int) -> float:
    """The evidence for a saddle at log radius ``level``, with density from m of n neighbours.

    Each group is given by sums over its rows that are denser than the saddle: their number, their
    log radii, and their inverse dimensions near by and at the widest reach.
    """
    weak, strong = np.inf, 0.0
    for sums in (first, second):
        size, evidence = sums[0], 0.0
        if (size >= FEWEST_ROWS and size >= m // 2) or (size >= 3 and size >= n // 16 and m < 8):
            # The log of the ratio of densities, and its Poisson likelihood ratio.
            contrast = np.minimum(np.maximum((size * level - sums[1]) / sums[2], 0.0), 50.0)
            ratio = (size + m) * np.log((size + m * np.exp(contrast)) / (size + m)) - m * contrast
            # One chance gap breaks a string of rows; a sheet needs a whole line of them.
            dimension = np.minimum(np.maximum(size / sums[3], 1.0), 2.5)
            evidence = np.maximum(ratio, 0.0) * dimension * dimension
        weak, strong = np.minimum(weak, evidence), np.maximum(strong, evidence)
    # A small group has had more places in which to arise by chance.
    chances = np.log(n) * (1 + np.log(n / np.maximum(np.minimum(first[0], second[0]), 1.0)))
    # Wider smoothing blurs a gap, so the same evidence counts for more.
    return np.sqrt(weak * np.minimum(strong, 16 * weak)) * np.power(m, 0.75) / chances


@kernel()
def find_saddles(
    labels: Ints, neighbours: Ints, logs: Floats, radii: Floats, links: Floats, levels: Floats
) -> None:
    """For each two clusters, add up their links, and find the densest of them at each smoothing."""
    for row in range(len(labels)):
        for place in range(neighbours.shape[1]):
            other = neighbours[row, place]
            a, b = labels[row], labels[other]
            if a != b:
                links[a, b] += 1 / (1 + place)
                for s in range(radii.shape[1]):
                    level = np.maximum(logs[row, place], np.maximum(radii[row, s], radii[other, s]))
                    if level < levels[a, b, s]:
                        levels[a, b, s] = levels[b, a, s] = level


@kernel(brief=True)
def saddle_between(
    rows: Ints, split: int, radii: Floats, inverse: Floats, levels: Floats, smoothings: Ints
) -> float:
    """The root of the evidence between ``rows[:split]`` and the rest, averaged in logs."""
    count, total = len(levels), 0.0
    sums = np.zeros((2 * count, 4))
    for i in range(len(rows)):
        row, side = rows[i], count * (i >= split)
        for s in range(count):
            is_denser = radii[row, s] < levels[s]
            sums[side + s, 0] += is_denser
            sums[side + s, 1] += is_denser * radii[row, s]
            sums[side + s, 2] += is_denser * inverse[row, s]
            sums[side + s, 3] += is_denser * inverse[row, count]
    for s in range(count):
        total += np.log1p(
            saddle_evidence(sums[s], sums[count + s], levels[s], smoothings[s], len(radii))
        )
    return np.sqrt(np.expm1(total / count))
