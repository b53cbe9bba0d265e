"""k-means at every scale: start from many cells, and join them by Ward's rule."""

from collections.abc import Iterator

import numpy as np

from symlib._types import Floats, Ints
from symlib.cluster.kmeans import lloyd, starting_centres
from symlib.structure.geometry import Geometry
from symlib.structure.partitions import renumber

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
    n = len(points)
    k = int(max(min(n / 6, 1.5 * np.sqrt(n)), min(n // 2, 8), 1))
    centres = starting_centres(points, k, "k-means++", rng)
    while True:
        step = lloyd(points, centres, 3 if len(centres) > 2 * SHRINK else 10)[0]
        yield renumber(step.labels)
        sizes = np.bincount(step.labels, minlength=len(centres))
        if (k := int(np.count_nonzero(sizes))) <= 2:
            return
        centres = ward(step.means[sizes > 0], sizes[sizes > 0].astype(float), max(1, k // SHRINK))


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
