"""Small operations on labels from 0 to k − 1."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from symlib._kernels.jit import kernel
from symlib._types import Floats, Ints


def members(labels: Ints) -> list[Ints]:
    """The rows of each cluster."""
    ends = np.bincount(labels).cumsum().tolist()
    order = labels.astype(np.min_scalar_type(len(ends))).argsort(kind="stable")  # sorts by radix
    return [order[start:end] for start, end in pairwise([0, *ends])]


def renumber(labels: Ints) -> Ints:
    """Number the clusters in order of their first rows, so that equal partitions are equal."""
    first = np.full(labels.max() + 1, len(labels))
    np.minimum.at(first, labels, np.arange(len(labels)))
    return np.argsort(np.argsort(first, kind="stable"))[labels]


def cluster_sums(points: Floats, labels: Ints, k: int) -> Floats:
    """The sum of each cluster's rows."""
    sums = np.zeros((k, points.shape[1]))
    _add_rows(sums, labels, np.ascontiguousarray(points), np.arange(len(labels)))
    return sums


def centroids(points: Floats, labels: Ints) -> Floats:
    """The mean of each cluster."""
    return cluster_sums(points, labels, int(labels.max()) + 1) / np.bincount(labels)[:, None]


def contingency(a: Ints, b: Ints) -> Ints:
    """How many rows each cluster of ``a`` shares with each of ``b``."""
    ka, kb = int(a.max()) + 1, int(b.max()) + 1
    return np.bincount(a * kb + b, minlength=ka * kb).reshape(ka, kb)


def adjusted_rand(partitions: Ints) -> Floats:
    """The adjusted Rand index between each two rows: 1 if they are equal, near 0 if unrelated."""
    count, n = partitions.shape
    together, widest = np.zeros((count, count)), int(partitions.max()) + 1
    _pairs_together(
        np.ascontiguousarray(partitions), np.zeros((widest, widest), np.int32), together
    )
    own = together.diagonal()
    expected = np.outer(own, own) / max(1, n * (n - 1) / 2)
    room = (own[:, None] + own) / 2 - expected
    return np.divide(together - expected, room, out=np.ones_like(room), where=room > 0)


@kernel()
def _pairs_together(partitions: Ints, table: np.ndarray, together: Floats) -> None:
    for i in range(len(partitions)):
        for j in range(i + 1):
            first, second, pairs = partitions[i], partitions[j], 0
            for row in range(len(first)):
                a, b = np.uint64(first[row]), np.uint64(second[row])
                pairs += table[a, b]
                table[a, b] += 1
            for row in range(len(first)):
                table[np.uint64(first[row]), np.uint64(second[row])] = 0
            together[i, j] = together[j, i] = pairs


class Forest(NamedTuple):
    """What Kruskal's method finds. Each join is a new node, numbered from n, as in SciPy."""

    joins: Ints  # the edges that join two parts
    branches: Ints  # the two nodes under each join
    roots: Ints  # for each of the n first nodes, the top of its tree

    def totals(self, values: Floats) -> Floats:
        """Each node's row of values, plus those of all the nodes under it."""
        totals, joins = values.astype(float, order="C"), np.arange(len(self.roots), len(values))
        _add_rows(totals, joins.repeat(2), totals, self.branches.ravel())
        return totals


def spanning_forest(n: int, starts: Ints, ends: Ints) -> Forest:
    """Kruskal's method, on edges that are in order."""
    parents, joins, branches = np.arange(2 * n), np.empty(n, np.int64), np.empty((n, 2), np.int64)
    starts, ends = np.ascontiguousarray(starts, np.int64), np.ascontiguousarray(ends, np.int64)
    count = _kruskal(starts, ends, parents, joins, branches)
    return Forest(joins[:count], branches[:count], parents[:n])


def joined(n: int, starts: Ints, ends: Ints) -> Ints:
    """The connected components of a graph."""
    return renumber(spanning_forest(n, starts, ends).roots)


@kernel()
def _kruskal(starts: Ints, ends: Ints, parents: Ints, joins: Ints, branches: Ints) -> int:
    n, count = len(joins), 0
    for edge in range(len(starts)):
        i, j = _root(parents, starts[edge]), _root(parents, ends[edge])
        if i != j:
            parents[i] = parents[j] = n + count
            joins[count], branches[count, 0], branches[count, 1] = edge, i, j
            count += 1
    for node in range(n):
        parents[node] = _root(parents, node)
    return count


@kernel()
def _root(parents: Ints, node: int) -> int:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


@kernel()
def _add_rows(totals: Floats, targets: Ints, values: Floats, sources: Ints) -> None:
    for i in range(len(targets)):
        total, value = totals[targets[i]], values[sources[i]]
        for column in range(len(total)):
            total[column] += value[column]
