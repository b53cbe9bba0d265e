"""Stability: each cluster's mean Jaccard overlap with its best match on resamples (Hennig 2007)."""

from collections.abc import Callable
from typing import Any

import numpy as np

from symlib._kernels.neighbours import nearest
from symlib._types import Floats, Ints
from symlib._validation import check_labels
from symlib.cluster.kmeans import lloyd
from symlib.structure.partitions import contingency, joined, members, spanning_forest

RESAMPLES = 20
MOST_POINTS, FEWEST_EACH = 2_000, 50
LINKS, SMOOTHING = 12, 3


def refitted_stability(
    data: Any,
    labels: Ints,
    fit: Callable[[Any], Any],
    weights: Floats | None,
    is_distances: bool,
    rng: np.random.Generator,
) -> Floats:
    """Rerun the user's method on bootstrap samples of the user's rows. The label −1 is noise."""
    n, overlaps = len(labels), []
    for _ in range(RESAMPLES):
        rows = rng.choice(n, n, p=None if weights is None else weights / weights.sum())
        some = data.iloc[rows] if hasattr(data, "iloc") else data[rows]
        if is_distances:
            some = np.asarray(some)[:, rows]
        found = check_labels(fit(some), n, noise=-1, name="labels from the clusterer")[0]
        distinct, firsts = np.unique(rows, return_index=True)
        overlaps.append(best_overlaps(labels[distinct], found[firsts], int(labels.max()) + 1))
    return _mean(overlaps)


def regrown_stability(points: Floats, labels: Ints, rng: np.random.Generator) -> Floats:
    """With no method to rerun, regrow each cluster from its densest point in each resample.

    k-means regrows round clusters even if they overlap, and flooding regrows any shape that a
    valley surrounds. A cluster is credited with the way that suits it.
    """
    if (k := int(labels.max()) + 1) == 1:
        return np.ones(1)
    share = MOST_POINTS / len(points)
    kept = np.concatenate([at[: max(FEWEST_EACH, int(share * len(at)))] for at in members(labels)])
    points, labels, n = points[kept], labels[kept], len(kept)
    distances, neighbours = nearest(points, min(LINKS, n - 1))
    overlaps = []
    for _ in range(RESAMPLES):
        is_drawn = np.bincount(rng.integers(n, size=n), minlength=n) > 0
        drawn, is_link = np.flatnonzero(is_drawn), is_drawn[neighbours]
        reach = (is_link.cumsum(axis=1)[:, :-1] < SMOOTHING).sum(axis=1)
        radii = distances[np.arange(n), reach]
        by_density = drawn[np.argsort(radii[drawn], kind="stable")]
        seeds = by_density[np.unique(labels[by_density], return_index=True)[1]]
        starts, places = np.nonzero(is_link & is_drawn[:, None])
        ends = neighbours[starts, places]
        order = np.argsort(distances[starts, places] + radii[starts] + radii[ends], kind="stable")
        flooded = _flood(n, seeds, starts[order], ends[order])[drawn]
        rounded = lloyd(points[drawn], points[seeds], 10)[0].labels
        overlaps.append([best_overlaps(labels[drawn], found, k) for found in (flooded, rounded)])
    return _mean(overlaps).max(axis=0)


def _flood(n: int, seeds: Ints, starts: Ints, ends: Ints) -> Ints:
    """Join points along the links in order, but never two seeds: they count as joined already."""
    taken = spanning_forest(n, np.r_[seeds[:-1], starts], np.r_[seeds[1:], ends]).joins
    taken = taken[len(seeds) - 1 :] - (len(seeds) - 1)
    return joined(n, starts[taken], ends[taken])


def best_overlaps(own: Ints, found: Ints, k: int) -> Floats:
    """Each of k clusters' greatest Jaccard overlap with one of ``found``; NaN if it has no row."""
    shared = contingency(own + 1, np.unique(np.r_[-1, found], return_inverse=True)[1][1:])
    sizes = shared.sum(axis=1)
    jaccard = shared / np.maximum(sizes[:, None] + shared.sum(axis=0) - shared, 1)
    best = np.where(sizes > 0, jaccard[:, 1:].max(axis=1, initial=0), np.nan)[1:]
    return np.r_[best, np.full(k - len(best), np.nan)]


def _mean(overlaps: list[Any]) -> Floats:
    return np.ma.masked_invalid(overlaps).mean(axis=0).filled(np.nan)
