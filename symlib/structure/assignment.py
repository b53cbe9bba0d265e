"""Assignment: carry a partition of the sample to every row, old or new."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from symlib._kernels.neighbours import WIDEST_FOR_A_TREE, nearest
from symlib._kernels.threads import in_parallel, slices
from symlib._types import Floats, Ints
from symlib.structure.inputs import Matrix
from symlib.structure.partitions import members
from symlib.structure.space import Space

NEIGHBOURS = 10
# An outlier's surroundings are this many times sparser than is usual in its cluster, and it lies
# this many spreads out among the cluster's radii, so that a long tail is not all outliers.
SPARSER, SPREADS = 25, 4.0
# In many dimensions each row is compared with every anchor; past so many pairs, some are dropped.
MOST_PAIRS = 4e8
LEAST_SHARE, FEWEST_ANCHORS_EACH = 0.1, 50
ROWS_PER_BLOCK = 10_000


@dataclass(frozen=True)
class Placement:
    """Per row: its nearest anchor, its cluster, and how firmly it belongs."""

    anchor: Ints
    labels: Ints
    firmness: Floats
    radii: Floats  # the mean distance to the nearest anchors


@dataclass(frozen=True)
class Model:
    """Labelled anchor rows in a space. A row joins the cluster of its nearest anchor."""

    space: Space
    anchors: Floats
    labels: Ints

    def transform(self, X: Any) -> Floats:
        """The coordinates of a user's rows."""
        return self.space.coordinates(self.space.schema.read(X))

    def place(self, X: Matrix, show_progress: bool = False) -> Placement:
        """Find the nearest anchors of rows that the schema has read, and the rest from them."""
        n, count = X.shape[0], min(NEIGHBOURS, len(self.anchors))
        anchor, firmness, radii = np.empty(n, np.int64), np.empty(n), np.empty(n)
        sizes = np.bincount(self.labels)

        def fill(part: slice) -> None:
            distances, near = nearest(self.anchors, count, self.space.coordinates(X[part]))
            anchor[part], own = near[:, 0], self.labels[near[:, :1]]
            # A small cluster cannot fill the neighbourhood, and is not asked to.
            asked = np.arange(count) < sizes[own]
            firmness[part] = (self.labels[near] == own).mean(axis=1, where=asked)
            radii[part] = distances.mean(axis=1, where=asked)

        in_parallel(fill, slices(n, ROWS_PER_BLOCK), "labelling rows" if show_progress else None)
        return Placement(anchor, self.labels[anchor], firmness, radii)


class Anchors:
    """The sample's distinct rows where they truly lie, and the dithered points around each."""

    def __init__(self, true: Floats, dithered: Floats) -> None:
        firsts = np.sort(np.unique(true @ np.exp(np.linspace(0, 1, true.shape[1])), True)[1])
        self.points = true[firsts]
        if np.allclose(true, dithered[: len(true)], atol=1e-3):
            self._near, self._weights = firsts[:, None], np.ones((len(firsts), 1))
        else:
            distances, self._near = nearest(dithered, min(NEIGHBOURS, len(dithered)), self.points)
            self._weights = 1 / (distances**2 + 1e-18)

    def labelled(self, partition: Ints) -> Ints:
        """Each anchor's cluster, by a vote in which nearer points count for more.

        That undoes the dither, and where there was little, the anchor's own point decides.
        """
        winners = (votes := partition[self._near])[:, 0].copy()
        split = np.flatnonzero((votes != votes[:, :1]).any(axis=1))
        agree = votes[split, :, None] == votes[split, None]
        winners[split] = votes[split, (agree * self._weights[split, None]).sum(axis=2).argmax(1)]
        return np.unique(winners, return_inverse=True)[1]

    def enough_for(self, n_rows: int, labels: Ints) -> Ints:
        """Which anchors to keep: if there are very many rows to place, the firmest of each cluster.

        Those on a border are the likeliest to be mislabelled, so the rest place rows as well.
        """
        share = max(LEAST_SHARE, MOST_PAIRS / (n_rows * len(labels)))
        if self.points.shape[1] <= WIDEST_FOR_A_TREE or share >= 1:
            return np.arange(len(labels))
        near = nearest(self.points, min(NEIGHBOURS, len(labels) - 1))[1]
        strangers = (labels[near] != labels[:, None]).sum(axis=1)
        ranked = [rows[np.argsort(strangers[rows], kind="stable")] for rows in members(labels)]
        kept = [rows[: max(FEWEST_ANCHORS_EACH, int(share * len(rows)))] for rows in ranked]
        return np.sort(np.concatenate(kept))


def outlier_radii(placed: Placement, dimension: int) -> Floats:
    """For each cluster, the radius beyond which a row is an outlier."""
    limits = []
    for rows in members(placed.labels):
        low, usual = np.quantile(placed.radii[rows], [0.1, 0.5], method="lower")
        spread = np.log(usual / low) / 1.28 if low > 0 else 0.0
        factor = max(2, SPARSER ** (1 / dimension), np.exp(min(SPREADS * spread, 10)))
        limits.append(factor * usual or np.inf)
    return np.array(limits)
