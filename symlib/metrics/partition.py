"""A partition computes each quantity that indices share once, on demand."""

from collections.abc import Callable, Iterator
from functools import wraps
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import numpy as np

from symlib._kernels.threads import add_over_rows, blocks, in_parallel
from symlib._types import Floats, Ints
from symlib.metrics import centroids, dunn, symmetry
from symlib.metrics.silhouette import silhouette_widths

Distance = Literal["euclidean", "point", "line", "chou"]
Value = float | Floats  # an array only for a stack of scatters

# Centres closer than this, relative to the numbers that they were computed from, are one centre.
_ROUNDING = 64 * np.finfo(np.float64).eps


def once[Result](method: Callable[..., Result]) -> Callable[..., Result]:
    """Remember a method's results. (In Python 3.11 cached_property locks out other threads.)"""

    @wraps(method)
    def remembered(self: Any, *args: Any) -> Result:
        key = (method.__name__, *args)
        if key not in self._known:
            self._known[key] = method(self, *args)
        return self._known[key]

    return remembered


class Scatter(NamedTuple):
    """Per cluster, the sum of one kind of distance, and of its square."""

    sums: Floats
    squares: Floats


class Centres:
    """What crisp and fuzzy partitions share: centres, their sizes and the gaps between them.

    Centres are measured from a row of the data, so nothing cancels far from the origin.
    """

    def __init__(
        self, X: Floats, centres: Floats, mean: Floats, sizes: Any, extent: Floats
    ) -> None:
        self.X = X
        self.n, self.n_columns = X.shape
        self.k = len(centres)
        self.centres, self.mean, self.sizes = centres, mean, sizes
        self._rounding = _ROUNDING * (extent + np.abs(centres).max(axis=1))
        self._known: dict[tuple[Any, ...], Any] = {}

    def sum_of_squares(self, distance: Distance) -> Value:
        """Σd² over all rows."""
        raise NotImplementedError

    def gap_blocks(self) -> Iterator[tuple[slice, Floats]]:
        """The distances between centres, a few rows at a time, with NaN on the diagonal."""
        for start, stop in blocks(self.k, 4 * self.k * self.n_columns):
            rows = slice(start, stop)
            steps = self.centres[rows, None] - self.centres
            gaps = np.sqrt(np.einsum("ijd,ijd->ij", steps, steps))
            gaps[gaps <= self._rounding[rows, None] + self._rounding] = 0.0
            np.fill_diagonal(gaps[:, start:], np.nan)
            yield rows, gaps

    @once
    def gap_range(self) -> tuple[float, float]:
        """The least and the greatest distance between two centres."""
        least, greatest = np.inf, 0.0
        for _, gaps in self.gap_blocks():
            least = min(least, np.fmin.reduce(gaps, axis=None))
            greatest = max(greatest, np.fmax.reduce(gaps, axis=None))
        return float(least), float(greatest)

    @once
    def squared_offsets(self) -> Floats:
        """Each centre's squared distance from the mean of the data."""
        return ((self.centres - self.mean) ** 2).sum(axis=1)


class Partition(Centres):
    """Rows ``X`` with ``labels`` from 0 to k − 1 and cluster ``sizes``.

    ``n_noise`` counts the rows that were left out of ``X`` as noise.
    """

    def __init__(self, X: Floats, labels: Ints, sizes: Ints, n_noise: int = 0) -> None:
        self.n_noise = n_noise
        self.labels = labels = labels.view()
        labels.flags.writeable = False  # one compiled signature, whatever the caller holds
        k = len(sizes)
        self._steps = X.shape[1] + 8
        # Measured from one of its own rows, a cluster of identical rows has exactly no scatter.
        self._anchors = X[centroids.first_rows(labels, np.full(k, -1))]
        totals = add_over_rows(
            centroids.add_rows, self._anchors.shape, self._steps, X, labels, self._anchors
        )
        self._offsets = totals / sizes[:, None]
        self._origin = self._anchors[sizes.argmax()]
        with np.errstate(invalid="ignore", over="ignore"):  # the caller reports bad values
            centres = self._anchors - self._origin + self._offsets
            mean = sizes @ centres / len(X)
            super().__init__(X, centres, mean, sizes, np.abs(self._offsets).max(axis=1))

    def magnitude(self) -> float:
        """Roughly the largest coordinate of a centre; NaN or infinite if any value is."""
        return float(np.abs(self._origin).max() + np.abs(self.centres).max())

    @once
    def scatter(self, distance: Distance) -> Scatter:
        """Each cluster's total distance of the given kind."""
        if distance == "euclidean":
            return self._scatter_about(self._offsets)
        totals = np.empty((2, self.k))
        queries = self.queries()
        for i, values in enumerate(symmetry.symmetry_distances(self.shapes(), queries, distance)):
            weighted = values * queries[i].weights
            totals[:, i] = weighted.sum(), (weighted * values).sum()
        return Scatter(*totals)

    @once
    def mean_distances(self, distance: Distance) -> Floats:
        """S_i: each cluster's mean distance of the given kind."""
        return self.scatter(distance).sums / self.sizes

    @once
    def sum_of_squares(self, distance: Distance) -> Value:
        return self.scatter(distance).squares.sum(axis=-1)

    def total_distance_to_mean(self) -> float:
        """Σ‖x − v̄‖: the scatter that the data would have as one cluster."""
        return float(self._scatter_about(self.mean - (self._anchors - self._origin)).sums.sum())

    def _scatter_about(self, offsets: Floats) -> Scatter:
        arrays = self.X, self.labels, self._anchors, offsets
        return Scatter(*add_over_rows(centroids.add_distances, (self.k, 2), self._steps, *arrays).T)

    @once
    def grouping(self) -> tuple[Ints, Ints]:
        """The row numbers sorted by cluster, and the k + 1 bounds between clusters."""
        bounds = np.zeros(self.k + 1, np.int64)
        np.cumsum(self.sizes, out=bounds[1:])
        narrow = self.labels.astype(np.min_scalar_type(self.k))  # NumPy radix-sorts short integers
        return narrow.argsort(kind="stable"), bounds

    def members(self, cluster: int) -> Ints:
        """A cluster's row numbers, in order."""
        order, bounds = self.grouping()
        return order[bounds[cluster] : bounds[cluster + 1]]

    def centred(self, rows: Floats, cluster: int) -> Floats:
        """``rows`` measured from a cluster's centre."""
        return rows - self._anchors[cluster] - self._offsets[cluster]

    def map_clusters[Result](self, function: Callable[[int], Result]) -> list[Result]:
        """``function(cluster)`` for each cluster, on threads if the clusters are large."""
        self.grouping()
        return in_parallel(function, range(self.k), worthwhile=self.X.size > 5_000 * self.k)

    @once
    def shapes(self) -> list[symmetry.Shape]:
        """Each cluster prepared for the symmetry searches."""
        return self.map_clusters(
            lambda i: symmetry.shape_of(self.X.take(self.members(i), axis=0), self._offsets[i])
        )

    def queries(self) -> list[symmetry.Queries]:
        """The points of each cluster whose symmetry is measured."""
        return [shape.every_point() for shape in self.shapes()]

    def row_distances(self, distance: symmetry.Symmetry) -> Floats:
        """Each row's symmetry distance."""
        result = np.empty(self.n)
        distances = symmetry.symmetry_distances(self.shapes(), self.queries(), distance)
        for i, values in enumerate(distances):
            shape, unsorted = self.shapes()[i], np.empty_like(values)
            unsorted[shape.tree.order] = values
            result[self.members(i)] = unsorted[shape.point_of_row]
        return result

    @once
    def diameter(self) -> float:
        """The greatest distance between two rows of one cluster."""
        clusters = (self.centred(self.X.take(self.members(i), axis=0), i) for i in range(self.k))
        return dunn.greatest_diameter(clusters, self._quotas())

    def _quotas(self) -> Ints:
        """How many rows of each cluster may be compared in pairs."""
        return self.sizes

    def separation(self) -> float:
        """The least distance between two rows of different clusters."""
        return dunn.least_separation(self.X, self.labels)

    def radial_separation(self) -> float:
        """The least difference between a member's and an outsider's distance from a centre."""
        rows = self.X, self.labels, self._anchors, self._offsets
        order, bounds = self.grouping()
        radii = centroids.radii(*rows)[order]
        for start, stop in pairwise(bounds):
            radii[start:stop].sort()
        rough = self.X - self._origin, self.centres, self._rounding.max() * self.n_columns

        def search(block: tuple[int, int]) -> float:
            return centroids.least_radial_difference(*rows, *rough, radii, bounds, *block)

        return min(in_parallel(search, blocks(self.n, self.k * self.n_columns / 8), "adi"))

    def mean_silhouette(self) -> float:
        """The mean of the rows' silhouette widths."""
        order, bounds = self.grouping()
        return silhouette_widths(self.X.take(order, axis=0), bounds).mean()


def without_noise(X: Floats, codes: Ints, sizes: Ints) -> Partition:
    """The partition of the rows whose code is not −1."""
    clustered = codes >= 0
    rows = X[clustered]
    rows.flags.writeable = False
    return Partition(rows, codes[clustered], sizes, len(X) - len(rows))


class FuzzyPartition(Centres):
    """Rows ``X`` that belong to every cluster with weight ``memberships ** m``."""

    def __init__(self, X: Floats, memberships: Floats, m: float) -> None:
        shifted = X - X[0]
        peaks = memberships.max(axis=0)
        # Relative to each column's peak, the weights cannot all underflow when m is large.
        weights = (memberships / np.where(peaks > 0, peaks, 1.0)).T ** m
        totals = np.maximum(weights.sum(axis=1), 1.0)
        centres = weights @ shifted / totals[:, None]
        self.variances = np.empty(len(centres))
        for i, centre in enumerate(centres):
            steps = shifted - centre
            self.variances[i] = weights[i] @ np.einsum("nd,nd->n", steps, steps) / totals[i]
        super().__init__(
            X, centres, shifted.mean(axis=0), totals * peaks**m, np.sqrt(self.variances)
        )

    def sum_of_squares(self, distance: Distance) -> Value:
        return float(self.sizes @ self.variances)
