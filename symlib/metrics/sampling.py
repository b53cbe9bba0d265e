"""Estimate the indices that compare pairs of rows, in time that grows only with the rows.

Centres and sizes stay exact. Every cluster gets a share of each sample, and small ones stay whole.
"""

import numpy as np

from symlib._types import Floats, Ints
from symlib.metrics import dunn
from symlib.metrics.partition import Partition, once
from symlib.metrics.silhouette import silhouette_widths
from symlib.metrics.symmetry import Queries, Shape

SAMPLE_ROWS = 20_000  # compared with one another
QUERY_ROWS = 4_000  # each compared with the whole of its cluster
_FEWEST = 10


class SampledPartition(Partition):
    """A partition that looks at a sample wherever a ``Partition`` would look at every pair.

    With one ``seed``, partitions of the same rows share as much of their samples as they can, so
    that the differences between them are surer than their values.
    """

    def __init__(self, X: Floats, labels: Ints, sizes: Ints, seed: int) -> None:
        super().__init__(X, labels, sizes)
        self._draws = np.random.default_rng(seed).random(len(X))

    def _quotas(self, total: int | None = None) -> Ints:
        """Half of the sample is shared out by size, and half equally."""
        shares = (self.sizes / self.n + 1 / self.k) / 2
        quotas = np.ceil(shares * (total or SAMPLE_ROWS)).astype(np.int64)
        return np.minimum(self.sizes, np.maximum(quotas, _FEWEST))

    def _lowest(self, keys: Floats) -> list[Ints]:
        """Each cluster's quota of the rows with the lowest keys."""
        clusters = zip(map(self.members, range(self.k)), self._quotas(), strict=True)
        return [rows[keys[rows].argpartition(quota - 1)[:quota]] for rows, quota in clusters]

    def mean_silhouette(self) -> float:
        """From random rows, with each cluster weighted by its true size."""
        quotas = self._quotas()
        rows = np.concatenate(self._lowest(self._draws))
        widths = silhouette_widths(self.X[rows], np.append(0, quotas.cumsum()))
        return np.average(widths, weights=np.repeat(self.sizes / quotas, quotas))

    def separation(self) -> float:
        """Among the rows nearest to a plane midway between two centres; never too small."""
        margins = np.empty(self.n)
        for i in range(self.k):
            steps = np.delete(self.centres - self.centres[i], i, axis=0)
            lengths = np.maximum(np.linalg.norm(steps, axis=1), np.finfo(float).tiny)
            rows = self.members(i)
            along = self.centred(self.X[rows], i) @ steps.T / lengths
            margins[rows] = np.abs(lengths / 2 - along).min(axis=1)
        rows = np.concatenate(self._lowest(margins))
        return dunn.least_separation(self.X[rows], self.labels[rows])

    @once
    def queries(self) -> list[Queries]:
        """Only the queries are sampled, since in a thinned cluster every image would miss more."""
        clusters = zip(self.shapes(), self._quotas(QUERY_ROWS), strict=True)
        return [_by_importance(shape, quota, self._draws[0]) for shape, quota in clusters]


def _by_importance(shape: Shape, quota: int, start: float) -> Queries:
    """A systematic sample that favours outer points, with weights that keep sums unbiased."""
    if quota >= len(shape.radii):
        return shape.every_point()
    # A symmetry distance is a length squared, and some indices square it again.
    powers = (shape.radii / shape.radii.max()) ** np.array([[0], [2], [6]])
    importance = shape.copies * (1 / (powers @ shape.copies) @ powers)
    running = importance.cumsum()
    step = running[-1] / quota
    ticks = (start + np.arange(quota)) * step
    places, hits = np.unique(running[:-1].searchsorted(ticks), return_counts=True)
    weights = shape.copies[places] * hits * step / importance[places]
    return Queries(shape.tree.points[places], shape.radii[places], weights)
