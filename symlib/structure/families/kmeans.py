"""k-means at every scale: start from many cells, and join them by Ward's rule."""

from collections.abc import Iterator

import numpy as np

from symlib._types import Floats, Ints
from symlib.structure.geometry import Geometry
from symlib.structure.partitions import cluster_sums, renumber

NAME = "k-means"
COST = 0.1
# Each level has a sixth fewer clusters than the last, so every k up to 12 is visited.
SHRINK = 6


def propose(geometry: Geometry, rng: np.random.Generator) -> Iterator[tuple[Ints, float]]:
    """One vote for each level of the descent."""
    for labels in descend(geometry.points, rng):
        yield labels, 1.0


def descend(points: Floats, rng: np.random.Generator) -> Iterator[Ints]:
    """Ever coarser partitions. Each starts from the last, which avoids most local optima."""
    n, points = len(points), points - np.median(points[:100], axis=0)
    points /= np.sqrt(np.median(np.einsum("ij,ij->i", points, points))) or np.abs(points).max()
    extended = np.c_[points, np.ones(n)]
    centres = _seeds(extended, int(max(min(n / 6, 1.5 * np.sqrt(n)), min(n // 2, 8), 1)), rng)
    while True:
        for _ in range(3 if len(centres) > 2 * SHRINK else 10):
            labels = (extended @ _weights(centres).T).argmin(axis=1)
            sums = cluster_sums(extended, labels, len(centres))
            sums, before = sums[sums[:, -1] > 0], centres
            centres, sizes = sums[:, :-1] / sums[:, -1:], sums[:, -1]
            if np.array_equal(centres, before):
                break
        yield renumber(labels)
        if len(centres) <= 2:
            return
        centres = ward(centres, sizes, max(1, len(centres) // SHRINK))


def _weights(centres: Floats) -> Floats:
    """Times a row and a 1, these give its squared distance to each centre, less its own square.

    A product is rougher than the distances in ``symlib.cluster``, but has nothing to compile.
    """
    squares = (centres**2).sum(axis=1) + 1e-12 * np.arange(len(centres))  # the first wins a tie
    return np.concatenate([-2 * centres, squares[:, None]], axis=1)


def _seeds(extended: Floats, k: int, rng: np.random.Generator) -> Floats:
    """Rows drawn in proportion to their squared distance from those drawn before, in rounds."""
    points, least = extended[:, :-1], np.full(len(extended), np.inf)
    squares = np.einsum("ij,ij->i", points, points)
    seeds = new = rng.integers(len(points), size=1)
    while len(seeds) < k:
        least = np.minimum(least, (_weights(points[new]) @ extended.T).min(axis=0) + squares)
        running, count = least.clip(0).cumsum(), min(k - len(seeds), 1 + len(seeds) // SHRINK)
        new = running[:-1].searchsorted(rng.random(count) * running[-1], side="right")
        seeds = np.append(seeds, new)
    return points[seeds]


def ward(centres: Floats, sizes: Floats, joins: int) -> Floats:
    """Join, so many times, the two centres whose union adds least to the sum of squares."""
    costs = ((centres[:, None] - centres) ** 2).sum(axis=2) / (1 / sizes[:, None] + 1 / sizes)
    np.fill_diagonal(costs, np.inf)
    kept = np.ones(len(centres), bool)
    for _ in range(joins):
        i, j = divmod(int(costs.argmin()), len(costs))
        sizes[i] += sizes[j]
        centres[i] += (centres[j] - centres[i]) * sizes[j] / sizes[i]
        kept[j] = False
        row = ((centres - centres[i]) ** 2).sum(axis=1) / (1 / sizes + 1 / sizes[i])
        row[~kept] = row[i] = np.inf
        costs[i] = costs[:, i] = row
        costs[j] = costs[:, j] = np.inf
    return centres[kept]
