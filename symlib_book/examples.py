"""Small made-up data sets whose clusters nobody would dispute, and partitions to choose from.

RandomState and rounding keep every number the same on every machine.
"""

import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import RandomState
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment

from symlib import datasets
from symlib._types import Floats, Ints
from symlib.cluster.kmeans import lloyd, starting_centres

KS = range(2, 11)


class Example(NamedTuple):
    """Rows, and the partition that they were made from."""

    X: Floats
    labels: Ints

    def scaled(self, factor: float) -> Example:
        """The same data in other units."""
        return Example(factor * self.X, self.labels)


def joined(clusters: list[Floats]) -> Example:
    """One data set from its clusters."""
    sizes = [len(cluster) for cluster in clusters]
    return Example(np.vstack(clusters).round(6), np.repeat(np.arange(len(sizes)), sizes))


def blobs(
    centres: ArrayLike, sizes: ArrayLike = 60, spreads: ArrayLike = 1.0, seed: int = 0
) -> Example:
    """Normal clusters. ``spreads`` is a number, or a row of standard deviations per cluster."""
    rng, middles = RandomState(seed), np.asarray(centres, float)
    counts, scales = np.broadcast_to(sizes, len(middles)), np.broadcast_to(spreads, middles.shape)
    shapes = zip(middles, scales, counts, strict=True)
    return joined([rng.normal(middle, scale, (n, len(middle))) for middle, scale, n in shapes])


def arc(rng: RandomState, n: int, radius: float, turn: float, width: float) -> Floats:
    """Points along ``turn`` of a circle about the origin, balanced about the upward direction."""
    angles = 2 * np.pi * turn * rng.uniform(-0.5, 0.5, n)
    radii = radius + width * rng.uniform(-0.5, 0.5, n)
    return np.column_stack([radii * np.sin(angles), radii * np.cos(angles)])


def four_blobs(seed: int = 0, sizes: ArrayLike = (80, 70, 60, 50)) -> Example:
    """The running example: four round clusters."""
    return blobs([(0, 0), (8, 1), (2, 8), (10, 9)], sizes, seed=seed)


def bridged(seed: int = 0) -> Example:
    """The running example, with a thin line of rows from one cluster to another."""
    X, labels = four_blobs(seed)
    bridge = np.linspace((1.6, 0.2), (6.4, 0.8), 12)
    return Example(np.vstack([X, bridge]), np.append(labels, np.repeat([0, 1], 6)))


def in_a_row(seed: int = 0) -> Example:
    """Four like clusters in a row."""
    return blobs([(0, 0), (8, 0), (16, 0), (24, 0)], seed=seed)


def haloes(seed: int = 0) -> Example:
    """Three tight clusters, each with a tenth of its rows far out."""
    rng, centres = RandomState(seed), np.array([(0, 0), (0, 9), (30, 4.5)])
    return joined(
        [c + np.vstack([rng.normal(0, 0.5, (90, 2)), arc(rng, 10, 3.5, 1, 1)]) for c in centres]
    )


def near_and_far(seed: int = 0) -> Example:
    """Two clusters near each other, and a third far off."""
    return blobs([(0, 0), (0, 8), (30, 4)], seed=seed)


def stripes(seed: int = 0) -> Example:
    """Three long clusters side by side."""
    rng = RandomState(seed)
    return joined([rng.uniform((0, y), (20, y + 1), (100, 2)) for y in (0, 4, 8)])


def ring_and_core(seed: int = 0) -> Example:
    """A ring around a round cluster."""
    rng = RandomState(seed)
    return joined([arc(rng, 200, 7, 1, 1), rng.normal(0, 0.8, (100, 2))])


def large_and_small(seed: int = 0) -> Example:
    """One large cluster and two small ones."""
    return blobs([(0, 0), (11, 3), (11, -3)], [400, 15, 15], [[2.0], [0.5], [0.5]], seed)


def no_clusters(seed: int = 0) -> Example:
    """Points spread evenly over a square."""
    return joined([RandomState(seed).uniform(0, 10, (300, 2))])


def kmeans(X: Floats, k: int, starts: int = 10) -> Ints:
    """The best of several runs of k-means, with clusters numbered by their first row."""
    X, rng = np.ascontiguousarray(X, float), np.random.default_rng(k)
    runs = (lloyd(X, starting_centres(X, k, "k-means++", rng))[0] for _ in range(starts))
    labels = min(runs, key=lambda run: run.error).labels
    _, first_rows, codes = np.unique(labels, return_index=True, return_inverse=True)
    return first_rows.argsort().argsort()[codes]


def candidates(X: Floats, truth: Ints | None = None, ks: range = KS) -> dict[int, Ints]:
    """A k-means partition for each k. Given ``truth``, it takes the place of the one with its k."""
    partitions = {k: kmeans(X, k) for k in ks}
    if truth is not None:
        partitions[int(truth.max()) + 1] = truth
    return partitions


def renumbered(labels: Ints, like: Ints) -> Ints:
    """The same partition, numbered so that as many rows as possible keep their colour."""
    shared = np.zeros((labels.max() + 1, max(labels.max(), like.max()) + 1), int)
    np.add.at(shared, (labels, like), 1)
    return linear_sum_assignment(shared, maximize=True)[1][labels]


def wine_csv() -> Path:
    """The Wine data as a file in a temporary folder, with a name and a variety for each wine."""
    wine, path = datasets.load("wine"), Path(tempfile.mkdtemp()) / "wines.csv"
    table = wine.frame.assign(variety=np.array(["A", "B", "C"])[wine.labels])
    table.rename(index=lambda row: f"W{row + 1:03}").to_csv(path, index_label="sample")
    return path
