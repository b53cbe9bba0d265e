"""What sets each cluster apart, in the user's own columns and units.

The effect size is Cliff's delta, from −1 to 1: the chance that a row of the cluster is above a row
outside it, less the chance that it is below. It has no unit, and outliers do not move it. For a
category, it comes to the category's share inside the cluster less its share outside.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from symlib._types import Floats, Ints

# The cluster's row is the higher, or the lower, in two comparisons of three.
TELLING = 1 / 3
# A word can mark a topic although most texts on that topic lack it.
_TELLING_IF_SPARSE = 0.1
_MOST_ROWS, _MOST_CELLS, _BLOCK_CELLS, _MOST_LEVELS = 200_000, 10_000_000, 500_000, 200
_FIELDS = ["cluster", "column", "category", "effect", "measure", "inside", "outside"]
_FIELDS += ["low", "median", "high"]


class _Cells(NamedTuple):
    """The filled cells of some columns of numbers, sorted by column and then by value."""

    column: Ints
    value: Floats
    cluster: Ints
    weight: Floats

    def take(self, places: np.ndarray) -> _Cells:
        return _Cells._make(part[places] for part in self)


class Contrasts:
    """Every cluster compared with the other rows in every column.

    Gaps, and rows with no label, are passed over. ``others`` are columns of the same rows that were
    not clustered, and ``names`` are for the columns of a sparse matrix. Past 200,000 rows, or
    10,000,000 dense cells, large clusters are sampled.

    Attributes
    ----------
    clusters, columns : list
        The labels in order, and the names of the columns of ``data`` and then of ``others``.
    effects : ndarray of shape (n_clusters, n_columns)
        For a column of categories, the effect of the category that tells most.
    """

    def __init__(
        self,
        data: Any,
        labels: ArrayLike,
        others: pd.DataFrame | None = None,
        sample_weight: ArrayLike | None = None,
        names: Sequence[Hashable] | None = None,
    ) -> None:
        self._is_sparse = hasattr(data, "tocsr")
        data = data.tocsr() if self._is_sparse else pd.DataFrame(data, copy=False)
        self.n_clustered = data.shape[1]
        self.columns = list(getattr(data, "columns", names or range(self.n_clustered)))
        codes, clusters = pd.factorize(pd.Series(labels), sort=True)
        weights = np.ones(len(codes)) if sample_weight is None else np.asarray(sample_weight, float)
        for what, given in (("labels", codes), ("weights", weights), ("others", others)):
            if given is not None and len(given) != data.shape[0]:
                raise ValueError(f"There are {data.shape[0]} rows, but {len(given)} {what}.")
        self.clusters = clusters.tolist()
        budget = _MOST_ROWS if self._is_sparse else _MOST_CELLS // max(self.n_clustered, 1)
        rows, self._weights = _sample(codes, weights, min(budget, _MOST_ROWS))
        self._codes = codes[rows]

        self._sparse = data[rows].tocsc() if self._is_sparse else None
        frames = [] if self._is_sparse else [data]
        if others is not None:
            frames.append(others)
            self.columns += list(others.columns)
        self._numbers: dict[int, Floats] = {}
        self._tallies: dict[int, pd.DataFrame] = {}
        each = (column for frame in frames for _, column in frame.iloc[rows].items())
        for place, column in enumerate(each, self.n_clustered * self._is_sparse):
            if (column := column.infer_objects()).dtype.kind in "iuf":
                self._numbers[place] = column.to_numpy(float, na_value=np.nan)
            else:
                self._tallies[place] = self._tally(column)

        self.effects = np.zeros((len(self.clusters), len(self.columns)))
        self._counts = np.bincount(self._codes, minlength=len(self.clusters))[:, None]
        self._counts = self._counts.repeat(len(self.columns), axis=1)
        for places in self._blocks():
            self.effects[:, places] = _cliffs_delta(
                self._cells(places), *self.effects[:, places].shape
            )
        for place, values in self._numbers.items():
            self._counts[:, place] = np.bincount(
                self._codes, np.isfinite(values), len(self.clusters)
            )
        for place in self._tallies:
            _, inside, outside = self._telling_categories(place)
            self.effects[:, place] = np.nan_to_num(inside - outside)

    def profiles(self, most: int | None = 4) -> pd.DataFrame:
        """The table that ``Choice.profile`` describes."""
        strength = np.where(self.are_telling(), np.abs(self.effects), 0)
        chosen = np.zeros(strength.shape, bool)
        for part in (slice(self.n_clustered), slice(self.n_clustered, None)):
            best = np.argsort(-strength[:, part], axis=1, kind="stable")[:, :most]
            np.put_along_axis(chosen[:, part], best, True, axis=1)
        chosen &= strength > 0
        found = {
            (code, place >= self.n_clustered, -strength[code, place], place): record
            for place in np.flatnonzero(chosen.any(axis=0)).tolist()
            for code, record in self.describe(place, np.flatnonzero(chosen[:, place])).items()
        }
        table = pd.DataFrame([found[key] for key in sorted(found)], columns=_FIELDS)
        table["category"] = pd.Series(
            [found[key]["category"] for key in sorted(found)], dtype=object
        )
        return table.assign(clustered=np.array([not key[1] for key in sorted(found)], bool))

    def are_telling(self) -> np.ndarray:
        """Which effects are large, and more than chance gives to any of so many columns."""
        inside, total = self._counts, self._counts.sum(axis=0)
        error = np.sqrt((total + 1) / np.maximum(3 * inside * (total - inside), 1))
        least = np.full(len(self.columns), TELLING)
        if self._sparse is not None:  # the zeros tie, which narrows the error of a rank sum
            zeros = 1 - np.diff(self._sparse.indptr) / len(self._codes)
            error[:, : self.n_clustered] *= np.sqrt(1 - zeros**3)
            least[: self.n_clustered] = _TELLING_IF_SPARSE
        chance = error * np.sqrt(2 * np.log(10 * max(len(self.columns), 1)))
        return np.abs(self.effects) >= np.clip(chance, least, 0.999)

    def describe(self, place: int, codes: Sequence[int] | Ints) -> dict[int, dict[str, Any]]:
        """A row of the table for each of these clusters, in one column, telling or not."""
        if place in self._tallies:
            categories, inside, outside = self._telling_categories(place)
            rows = [(categories[c], "share", inside[c], outside[c], *[np.nan] * 3) for c in codes]
        else:
            cells = self._cells([place])
            below = cells.weight.cumsum()
            rows = [(None, *_typical(cells, below, code)) for code in codes]
        described = {}
        for code, (category, *rest) in zip(codes, rows, strict=True):
            row = (self.clusters[code], self.columns[place], category, self.effects[code, place])
            described[int(code)] = dict(zip(_FIELDS, (*row, *rest), strict=True))
        return described

    def deciding_column(self) -> Hashable | None:
        """The column that alone makes the split: it parts every cluster, and no other differs."""
        if self.n_clustered < 2 or len(self.clusters) < 2:
            return None
        sizes = np.bincount(self._codes, self._weights, len(self.clusters))
        telling = np.abs(self.effects * self.are_telling())[:, : self.n_clustered]
        # Among many clusters, a small one may differ somewhere by chance.
        strength = np.average(telling, axis=0, weights=sizes)
        second, place = np.argsort(strength)[-2:]
        if strength[second] > TELLING / 2:
            return None
        if place in self._tallies:
            tally = self._tallies[place].to_numpy()
            is_parted = ((tally * (tally == tally.max(axis=0))).sum(axis=1) >= 0.9 * sizes).all()
        else:
            cells = self._cells([place])
            owns = (cells.cluster == code for code in np.argsort(self.effects[:, place]))
            ends = [_quantiles(cells.value[own], cells.weight[own], 0.05, 0.95) for own in owns]
            is_parted = (np.diff(np.ravel(ends))[1::2] > 0).all()
        return self.columns[place] if is_parted and strength[place] else None

    def _blocks(self) -> Iterator[list[int]]:
        n_stored = self._sparse.nnz / self.n_clustered if self._sparse is not None else 0
        for places, length in (
            (list(range(self.n_clustered * self._is_sparse)), n_stored + len(self.clusters)),
            (list(self._numbers), len(self._codes)),
        ):
            width = 1 + int(_BLOCK_CELLS / max(length, 1))
            yield from (places[start : start + width] for start in range(0, len(places), width))

    def _cells(self, places: list[int]) -> _Cells:
        if self._sparse is None or places[0] in self._numbers:
            values = np.stack([self._numbers[place] for place in places])
            order = np.argsort(values, axis=1)
            values, rows = np.take_along_axis(values, order, axis=1).ravel(), order.ravel()
            column = np.arange(len(places)).repeat(len(self._codes))
            cells = _Cells(column, values, self._codes[rows], self._weights[rows])
        else:
            block = self._sparse[:, places[0] : places[-1] + 1].tocoo()
            k, codes, weights = len(self.clusters), self._codes[block.row], self._weights[block.row]
            # A cluster's zeros in a column count as one heavy cell.
            stored = np.bincount(block.col * np.int64(k) + codes, weights, len(places) * k)
            zeros = np.tile(np.bincount(self._codes, self._weights, k), len(places)) - stored
            column, cluster = np.divmod(np.arange(len(zeros)), k)
            parts = (block.col, column), (block.data, 0 * zeros), (codes, cluster), (weights, zeros)
            cells = _Cells(*map(np.concatenate, parts))
            order = np.lexsort((cells.value, cells.column))
            cells = cells.take(order)
        filled = np.isfinite(cells.value) & (cells.weight > 1e-12 * self._weights.sum())
        return cells if filled.all() else cells.take(filled)

    def _tally(self, column: pd.Series) -> pd.DataFrame:
        """The weight of each category, across, in each cluster; the rarest share a last column."""
        try:
            codes, levels = pd.factorize(column)
        except TypeError:  # lists and the like
            codes, levels = pd.factorize(column.astype(str))
        common = np.argsort(-np.bincount(codes + 1)[1:], kind="stable")[:_MOST_LEVELS]
        places, filled, width = np.full(len(levels), len(common)), codes >= 0, len(common) + 1
        places[common] = np.arange(len(common))
        cells = self._codes[filled] * width + places[codes[filled]]
        tally = np.bincount(cells, self._weights[filled], len(self.clusters) * width)
        names = pd.Index([*levels[common].tolist(), None], dtype=object, tupleize_cols=False)
        return pd.DataFrame(tally.reshape(-1, width), columns=names)

    def _telling_categories(self, place: int) -> tuple[pd.Index, Floats, Floats]:
        """For each cluster: a category that it has more of or, failing that, much less of."""
        tally = self._tallies[place].to_numpy()
        with np.errstate(invalid="ignore"):
            inside, outside = (t / t.sum(1, keepdims=True) for t in (tally, tally.sum(0) - tally))
        effects = np.nan_to_num(inside - outside)
        merit = np.where(effects > -TELLING, effects, -effects) + (effects >= TELLING)
        merit = np.nan_to_num(inside) if len(tally) == 1 else merit
        best = (np.arange(len(tally)), merit[:, : max(merit.shape[1] - 1, 1)].argmax(axis=1))
        return self._tallies[place].columns[best[1]], inside[best], outside[best]


def _sample(codes: Ints, weights: Floats, budget: int) -> tuple[Ints, Floats]:
    """The labelled rows, with large clusters thinned and weighted up to match."""
    sizes = np.bincount(codes + 1)
    share = np.ones(len(sizes))
    if len(codes) > budget:
        share = np.minimum(1, max(budget / max(len(sizes) - 1, 1), 500) / np.maximum(sizes, 1))
    share[0] = 0
    is_drawn = np.random.default_rng(0).random(len(codes)) < share[codes + 1]
    rows = np.flatnonzero(is_drawn & (weights > 0))
    return rows, weights[rows] / share[codes[rows] + 1]


def _cliffs_delta(cells: _Cells, k: int, n_columns: int) -> Floats:
    """From the rank sums: each cell's weight of lower cells, less its weight of higher ones."""
    if not len(cells.value):
        return np.zeros((k, n_columns))
    is_new = np.r_[True, (cells.value[1:] != cells.value[:-1]) | (np.diff(cells.column) != 0)]
    starts = np.flatnonzero(is_new)
    tied = np.add.reduceat(cells.weight, starts)
    totals = np.bincount(cells.column, cells.weight, n_columns)
    lead = 2 * tied.cumsum() - tied - (2 * totals.cumsum() - totals)[cells.column[starts]]
    pairs = cells.cluster * n_columns + cells.column
    inside, leads = (
        np.bincount(pairs, values, k * n_columns).reshape(k, n_columns)
        for values in (cells.weight, cells.weight * lead[is_new.cumsum() - 1])
    )
    compared = inside * (totals - inside)
    is_compared = compared > 1e-9 * inside * totals
    return np.divide(leads, compared, np.zeros(leads.shape), where=is_compared).clip(-1, 1)


def _quantiles(values: Floats, weights: Floats, *shares: float) -> Floats:
    """Of sorted values. Where a share falls between two of them, it gives their mean."""
    if not len(values):
        return np.full(len(shares), np.nan)
    below = weights.cumsum()
    sides = (below.searchsorted(np.multiply(shares, below[-1]), side) for side in ("left", "right"))
    return np.mean([values[side] for side in sides], axis=0)


def _typical(cells: _Cells, below: Floats, code: int) -> tuple[Any, ...]:
    """The measure, its value inside and outside a cluster, and the cluster's quartiles."""
    own = np.flatnonzero(cells.cluster == code)
    values, weights = cells.value[own], cells.weight[own]
    low, inside, high = _quantiles(values, weights, 0.25, 0.5, 0.75)
    if len(own) in (0, len(below)):
        return "median", inside, np.nan, low, inside, high
    own_below = np.r_[0, weights.cumsum()]
    rest = below[-1] - own_below[-1]

    def others_below(place: int) -> float:  # searched, not listed: there may be many clusters
        return below[place] - own_below[own.searchsorted(place, "right")]

    places = range(len(below) - 1)
    middle = [side(places, rest / 2, key=others_below) for side in (bisect_left, bisect_right)]
    if (outside := cells.value[middle].mean()) != inside:
        return "median", inside, outside, low, inside, high
    total = values @ weights
    return (
        "mean",
        total / own_below[-1],
        (cells.value @ cells.weight - total) / rest,
        low,
        inside,
        high,
    )
