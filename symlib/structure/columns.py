"""Columns: make measurements, ratings and categories into features that vary smoothly.

Any value that many rows share has empty space beside it, which later stages would take for a
border. So the sample is dithered: each such row moves to a random place in the stretch that its
value stands for. One column's levels then run together, and stay apart only if others agree.
"""

from dataclasses import dataclass, replace

import numpy as np

from symlib._kernels.threads import by_columns
from symlib._types import Floats, Ints
from symlib.structure import ties
from symlib.structure.inputs import WIDEST_TABLE, Schema
from symlib.structure.recipe import Recipe
from symlib.structure.scaling import Scaling, fit_scaling, principal_axes

FEWEST_IN_A_LEVEL = 4
MOST_DONORS, DONORS_ASKED = 1_000, 20


@dataclass(frozen=True)
class Columns:
    """A feature is a column's value, its category's place, or whether it is on a pile."""

    sources: Ints  # the column of each feature
    piles: Floats  # the value that the feature flags, or NaN
    codes: Floats  # per column, a value that means "missing", or NaN
    places: dict[int, Floats]  # per column of categories, where each level lies on a line
    scaling: Scaling
    donors: Floats  # scaled rows that lend their values to gaps

    def features(self, X: Floats) -> Floats:
        """The rows' features, scaled and without gaps."""
        return self.filled(self.scaling.apply(self.unscaled(X)))

    def unscaled(self, X: Floats) -> Floats:
        """A value on a pile says nothing of the amount, so it is a gap with a flag beside it."""
        F = X.take(self.sources, axis=1)
        for feature in np.flatnonzero(~np.isnan(self.codes[self.sources])):
            F[F[:, feature] == self.codes[self.sources[feature]], feature] = np.nan
        for column, places in self.places.items():
            levels = np.nan_to_num(X[:, column], nan=-1).astype(np.int64)
            F[:, self.sources == column] = np.append(places, np.nan)[levels, None]
        for flag in np.flatnonzero(~np.isnan(self.piles)):
            on_pile = F[:, flag] == self.piles[flag]
            F[on_pile, np.argmax(self.sources == self.sources[flag])] = np.nan
            F[:, flag] = np.where(np.isnan(F[:, flag]), np.nan, on_pile)
        return F

    def filled(self, Z: Floats, rng: np.random.Generator | None = None) -> Floats:
        """Fill each gap from the most similar donors: with their mean, or a draw from them.

        The sample gets draws (hot-deck imputation), since means would pile its rows up.
        """
        rows = np.flatnonzero(np.isnan(Z.sum(axis=1)))
        if len(rows) == 0:
            return Z
        Z, has, values = Z.copy(), ~np.isnan(self.donors), np.nan_to_num(self.donors)
        lent = values * np.isnan(self.piles)  # a donor that shares a flag has the same gap
        # A donor's own gap costs what a value drawn at random would.
        squares = np.where(has, lent**2, (lent**2).sum(axis=0) / np.maximum(has.sum(axis=0), 1))
        asked = int(np.clip(len(lent) // 10, 1, DONORS_ASKED))
        blur = _spacings(self.donors) if rng is not None else values
        for part in np.array_split(rows, 1 + len(rows) // 250):
            gaps = np.isnan(Z[part])
            if rng is not None:  # a real draw, or the few donors without gaps would serve everyone
                ranks = (rng.random(lent.shape) * has.sum(axis=0)).astype(np.int64)
                drawn = np.take_along_axis(np.sort(self.donors, axis=0), ranks, axis=0)
                lent = np.nan_to_num(np.where(has, values, drawn)) * np.isnan(self.piles)
                squares = lent**2
            costs = ~gaps @ squares.T - 2 * np.nan_to_num(Z[part]) @ lent.T
            if rng is not None:  # or rows with nothing to match on would all ask the same donors
                costs += 1e-6 * rng.random(costs.shape, np.float32)
            else:  # a tie would fall differently on each processor
                costs += 1e-10 * np.arange(len(lent))
            row, feature = np.nonzero(gaps)
            cells = np.argpartition(costs, asked - 1)[row, :asked], feature[:, None]
            weights, offers = has[cells] * 1.0, values[cells]
            if rng is not None:
                draws = weights * rng.random(weights.shape)
                weights *= draws == draws.max(axis=1, keepdims=True)
                offers += blur[cells] * rng.normal(size=(len(row), 1))  # or copies would clump
            total = (weights * offers).sum(axis=1)
            Z[part[row], feature] = total / np.maximum(weights.sum(axis=1), 1)
        return Z


def _spacings(Z: Floats) -> Floats:
    """For each cell, half the way between the third values above and below it in its column."""
    order, ordered = np.argsort(Z, axis=0), np.sort(Z, axis=0)
    ranks, last = np.argsort(order, axis=0), (~np.isnan(Z)).sum(axis=0) - 1
    above, below = (np.take_along_axis(ordered, (ranks + by).clip(0, last), 0) for by in (3, -3))
    return np.nan_to_num(above - below) / 2


def fit_columns(
    X: Floats, schema: Schema, exact: bool, rng: np.random.Generator, recipe: Recipe
) -> tuple[Columns, Floats]:
    """Read the sample's columns. Return how, and its dithered features."""
    codes, levels = by_columns(ties.missing_codes, X), schema.categories
    codes[list(levels)] = np.nan
    X = X if np.isnan(codes).all() else np.where(codes == X, np.nan, X)
    places, widths = _lay_out_levels(X, levels)
    varying = [
        column
        for column in np.flatnonzero(np.fmax.reduce(X) > np.fmin.reduce(X)).tolist()
        if column not in places or np.count_nonzero(widths[column]) > 1
    ] or [0]
    dithered = set(varying if recipe.dither and not exact else ())
    if is_wide := schema.is_wide:  # its axes blend columns, which wipes out small steps
        dithered &= set(ties.coarsest_columns(X, WIDEST_TABLE).tolist())
    numbers = sorted(dithered - {*places})
    cells = {c: ties.rounding_cells(X[:, c], 0 if is_wide else recipe.small_pile) for c in numbers}
    read = {} if is_wide else cells  # a pixel that is often dark is no pile, and no rating
    flags = [(c, value) for c, each in read.items() for value in each.values[each.is_pile]]
    sources = np.array([*varying, *(column for column, _ in flags)])
    piles = np.array([np.nan] * len(varying) + [value for _, value in flags])
    columns = Columns(sources, piles, codes, places, Scaling.none(len(sources)), np.empty(0))

    F = columns.unscaled(X)
    for feature in np.flatnonzero(np.isin(sources, list(dithered))):
        column, known = sources[feature], ~np.isnan(F[:, feature])
        if feature >= len(varying):
            F[known, feature] += rng.random(known.sum()) - 0.5
        elif column in places:
            own = widths[column][X[known, column].astype(np.int64)]
            F[known, feature] += (rng.random(len(own)) - 0.5) * own
        else:
            F[:, feature] = cells[column].dithered(F[:, feature], rng)
    ratings = [column for column, each in read.items() if len(each.values) <= ties.MOST_RATINGS]
    is_measured = np.isnan(piles) & ~np.isin(sources, [*places, *ratings])
    scaling = fit_scaling(F, is_measured, recipe)
    Z = scaling.apply(F)
    donors = Z[: min(MOST_DONORS, 200_000 // Z.shape[1] + DONORS_ASKED)]
    columns = replace(columns, scaling=scaling, donors=donors)
    return columns, columns.filled(Z, rng)


def _lay_out_levels(
    X: Floats, levels: dict[int, int]
) -> tuple[dict[int, Floats], dict[int, Floats]]:
    """Put each column's levels side by side on a line: the middle and the width of each.

    Their order is that of the first axis of correspondence analysis, so levels that go with the
    same answers elsewhere are neighbours. A level too rare to place, such as a name, is a gap.
    """
    if not levels:
        return {}, {}
    blocks = []
    for column, cells in enumerate(X[:MOST_DONORS].T):
        if column in levels:
            found, counts = np.unique(cells[~np.isnan(cells)], return_counts=True)
            common = np.argsort(-counts, kind="stable")[: min(100, (counts > 1).sum())]
            block = cells[:, None] == found[common]
            blocks.append((block - block.mean(axis=0)) / np.sqrt(block.mean(axis=0)))
        elif (known := cells[~np.isnan(cells)]).size and known.std() > 0:
            blocks.append(np.nan_to_num((cells - known.mean()) / known.std())[:, None])
    profile = np.hstack([np.zeros((min(len(X), MOST_DONORS), 1)), *blocks])
    scores = np.zeros(len(X))
    scores[:MOST_DONORS] = profile @ principal_axes(profile, 1)[:, 0]
    places, widths = {}, {}
    for column, n_levels in levels.items():
        known = ~np.isnan(X[:, column])
        level = X[known, column].astype(np.int64)
        counts = np.bincount(level, minlength=n_levels)
        usable = np.flatnonzero(counts >= min(FEWEST_IN_A_LEVEL, max(2, len(X) // 20)))
        means = np.bincount(level, scores[known], n_levels)[usable] / counts[usable]
        order = usable[np.argsort(means, kind="stable")]
        places[column], widths[column] = np.full(n_levels, np.nan), np.zeros(n_levels)
        widths[column][order] = own = ties.level_widths(counts[order])
        places[column][order] = own.cumsum() - own / 2
    return places, widths
