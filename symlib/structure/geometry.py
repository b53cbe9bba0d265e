"""Geometry: the sample's coordinates, and the one neighbour graph that later stages share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from symlib._kernels.neighbours import nearest
from symlib._types import Floats, Ints

# Density is measured over each of these numbers of neighbours.
SMOOTHINGS = np.array([2, 4, 8, 16, 32])
SHARED_NEIGHBOURS = 15


@dataclass(frozen=True)
class Geometry:
    """At least two points in random order, each with its neighbours, the nearest first."""

    points: Floats
    neighbours: Ints
    log_distances: Floats

    @property
    def dimension(self) -> int:
        """The number of coordinates. A line counts as a plane: it is no easier."""
        return max(2, self.points.shape[1])

    @cached_property
    def smoothings(self) -> Ints:
        """Those that are small beside the number of points."""
        return SMOOTHINGS[: max(1, SMOOTHINGS.searchsorted(len(self.points) / 4, "right"))].clip(
            max=self.neighbours.shape[1]
        )

    @cached_property
    def log_radii(self) -> Floats:
        """Per point and smoothing m, the log distance to the m-th neighbour: low where dense."""
        return np.ascontiguousarray(self.log_distances[:, self.smoothings - 1])

    @cached_property
    def sparseness(self) -> Floats:
        """Per point, the mean log distance to its eight nearest."""
        return self.log_distances[:, :8].mean(axis=1)

    @cached_property
    def inverse_dimensions(self) -> Floats:
        """Per point, at each smoothing and last at the widest reach (Levina and Bickel)."""
        reaches = [*np.maximum(self.smoothings, 8), max(2, len(self.points) // 4)]
        logs = [self.log_distances[:, :reach] for reach in reaches]
        sums = [(each[:, -1:] - each).sum(axis=1) / max(1, each.shape[1] - 1) for each in logs]
        return np.column_stack(sums) + 1e-9

    @property
    def graph_neighbours(self) -> int:
        """How many neighbours of each point the graph links."""
        return min(SHARED_NEIGHBOURS, max(2, len(self.points) // 5), len(self.points) - 1)

    @cached_property
    def graph(self) -> csr_array:
        """Links between neighbours, weighted by the Jaccard overlap of their neighbourhoods."""
        n, size = len(self.points), 1 + self.graph_neighbours
        around = np.column_stack([np.arange(n), self.neighbours[:, : size - 1]])
        near = csr_array((np.ones(n * size), around.ravel(), np.arange(n + 1) * size), (n, n))
        links = csr_array((near @ near.T).multiply((near + near.T) > 0))
        links.data /= 2 * size - links.data
        links.setdiag(0)
        return links


def build_geometry(points: Floats, repeats: Ints, rng: np.random.Generator) -> Geometry:
    """Add the repeats, each spread over a neighbourhood so that it is no cluster, and link all."""
    if len(repeats):
        radii = nearest(points, min(8, len(points) - 1))[0][:, -1]
        reach = np.minimum(radii[repeats], np.median(radii)) / np.sqrt(points.shape[1])
        moves = reach[:, None] * rng.normal(size=(len(repeats), points.shape[1]))
        points = np.vstack([points, points[repeats] + moves])
    distances, neighbours = nearest(points, min(SMOOTHINGS[-1], len(points) - 1))
    floor = 1e-6 * (np.median(distances[:, -1]) or np.ptp(points) or 1)  # for identical points
    return Geometry(np.ascontiguousarray(points), neighbours, np.log(distances.clip(floor)))
