"""Columns that say one thing twice. They agree perfectly, and yet they are only one witness."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from symlib._types import Floats, Ints
from symlib.structure.inputs import OneHot, Schema
from symlib.structure.ties import MOST_RATINGS, count_levels

# Flags exclude each other by design if chance would have raised two at once in so many rows.
CLASHES_BY_CHANCE = 8
SHUNNING, NEAR_FLAGS = 0.2, 25  # see _shunning; it looks at so many flags to either side
EXACT = 1e-3  # the share of a count's variance that rounding may leave
FIRST_ROWS, MOST_ROWS = 20, 1_000


def find_one_hot(X: Floats, schema: Schema) -> list[OneHot]:
    """Runs of flags that each stand for one category. With no other column, they are only piles."""
    columns, middles, raised = _flags(X, schema)
    found = []
    for run in _exclusive_runs(raised):
        counts = np.count_nonzero(raised[run], axis=1).astype(float)
        clashes = (counts.sum() ** 2 - counts @ counts) / 2 / len(X)
        if 1 < len(counts) < X.shape[1] and (
            counts.sum() == len(X)
            or (clashes >= CLASHES_BY_CHANCE and _shunning(raised, run) < SHUNNING)
        ):
            found.append(dict(zip(columns[run].tolist(), middles[run].tolist(), strict=True)))
    return found


def _flags(X: Floats, schema: Schema) -> tuple[Ints, Floats, np.ndarray]:
    """Columns of 0 and 1 or their standard scores, their middles, and where each is raised."""
    may_be_flag = count_levels(X[:FIRST_ROWS]) <= 2  # spares most tables a full scan
    may_be_flag[[c for c, levels in schema.levels.items() if levels != ["False", "True"]]] = False
    cells = X.compress(may_be_flag, axis=1)
    low, high = cells.min(axis=0).astype(float), cells.max(axis=0).astype(float)
    is_coded = ((low == 0) & (high == 1)) | (np.abs(low * high + 1) < 0.05)
    is_flag = is_coded & ((raised := cells == high) | (cells == low)).all(axis=0)
    return np.flatnonzero(may_be_flag)[is_flag], (low + high)[is_flag] / 2, raised.T[is_flag]


def _exclusive_runs(raised: np.ndarray) -> Iterator[slice]:
    """Flags in a row, of which at most one is raised at a time."""
    start, taken = 0, np.zeros(raised.shape[1], bool)
    for flag, own in enumerate(raised):
        if (own & taken).any():
            yield slice(start, flag)
            start, taken[:] = flag, False
        taken |= own
    yield slice(start, len(raised))


def _shunning(raised: np.ndarray, run: slice) -> float:
    """The share of the run's meetings with other flags that is lost in pairs which never meet.

    Traits of different clusters exclude each other too, but they also exclude many others.
    """
    some = raised[:, :: 1 + raised.shape[1] // (5 * MOST_ROWS)]
    others = np.vstack([some[: run.start][-NEAR_FLAGS:], some[run.stop :][:NEAR_FLAGS]]) * 1.0
    expected = np.outer(some[run].sum(axis=1), others.mean(axis=1))
    beyond_chance = (some[run] @ others.T == 0) - np.exp(-expected)
    return float((expected * beyond_chance).sum() / max(expected.sum(), 1))


def find_derived(X: Floats, sampled: Ints, schema: Schema) -> list[int]:
    """Columns that were worked out from others, and would undo the dither of coarse ones."""
    if schema.is_wide:
        return []
    rows = X[sampled[:MOST_ROWS]].astype(float)
    n_levels = count_levels(rows)
    is_number = ~np.isin(np.arange(len(n_levels)), list(schema.categories))
    fine = np.flatnonzero(is_number & (n_levels > MOST_RATINGS))
    counts = np.flatnonzero(is_number & (n_levels > 1) & (n_levels <= MOST_RATINGS))
    logs = np.log(np.where(rows > 0, rows, np.nan))  # a product is a sum of these
    found = _totals(rows, counts, fine) | _totals(logs, counts, fine)
    for column in fine:
        coarser = np.flatnonzero((n_levels > 1) & (2 * n_levels < n_levels[column]))
        if column not in found and len(coarser):
            are_bands = _are_bands(rows[:, coarser], n_levels[coarser], rows[:, column])
            found.update(coarser[are_bands].tolist())
    return sorted(found)


def _are_bands(coarse: Floats, n_levels: Ints, fine: Floats) -> np.ndarray:
    """Whether each coarse column's levels are stretches of the fine one, as age groups are of age.

    If it has wider gaps between the levels than within any, they are more than that.
    """
    order = np.argsort(fine, kind="stable")[: np.isfinite(fine).sum()]
    steps, levels = np.diff(fine[order])[:, None], pd.DataFrame(coarse[order]).ffill().to_numpy()
    cuts = np.abs(np.diff(levels, axis=0)) > 0
    between, within = np.where(cuts, steps, np.inf).min(axis=0), (steps * ~cuts).max(axis=0)
    return (cuts.sum(axis=0) == n_levels - 1) & (between <= within)


def _totals(rows: Floats, counts: Ints, fine: Ints) -> set[int]:
    """For each count that is exactly a weighted sum of fine columns, the last of those."""
    fine = fine[np.isnan(rows[:, fine]).mean(axis=0) < 0.3]
    found: set[int] = set()
    for count in counts:
        whole = rows[~np.isnan(rows[:, [count, *fine]]).any(axis=1)]
        y, terms = whole[:, count], whole[:, fine]
        if (
            len(y) > 3 * len(fine) > 3
            and np.ptp(y) > 0
            and (left := _unexplained(y, terms)) < EXACT
        ):
            without = [_unexplained(y, np.delete(terms, each, 1)) for each in range(len(fine))]
            needed = fine[np.greater(without, 10 * left + 1e-9)].tolist()
            found.update(needed[1:][-1:])  # a column that gives it alone has true gaps
    return found


def _unexplained(y: Floats, terms: Floats) -> float:
    """The share of the variance that a regression leaves."""
    y, terms = y - y.mean(), terms - terms.mean(axis=0)
    return float(np.var(y - terms @ np.linalg.lstsq(terms, y, rcond=None)[0]) / np.var(y))
