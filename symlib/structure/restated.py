"""Columns that say one thing twice. They agree perfectly, and yet they are only one witness."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from symlib._types import Floats, Ints
from symlib.structure.inputs import OneHot, Schema
from symlib.structure.ties import MOST_RATINGS

# Flags exclude each other by design if chance would have raised two at once in so many rows.
CLASHES_BY_CHANCE = 8
FIRST_ROWS, MOST_ROWS = 20, 1_000


def find_one_hot(X: Floats, schema: Schema) -> list[OneHot]:
    """Runs of flags that each stand for one category. With no other column, they are only piles."""
    first = np.sort(X[:FIRST_ROWS], axis=0)
    may_be_flag = (np.diff(first, axis=0) != 0).sum(axis=0) <= 1  # spares most tables a full scan
    found = []
    for run, counts in _exclusive_runs(X, _flags(X, may_be_flag, schema)):
        clashes = (counts.sum() ** 2 - counts @ counts) / 2 / len(X)
        if 1 < len(run) < X.shape[1] and (counts.sum() == len(X) or clashes >= CLASHES_BY_CHANCE):
            found.append(run)
    return found


def _flags(X: Floats, may_be_flag: np.ndarray, schema: Schema) -> Iterator[tuple[int, float]]:
    """Columns of 0 and 1, or of their standard scores, each with the middle of its two values."""
    for column in np.flatnonzero(may_be_flag).tolist():
        if schema.levels.get(column, ["False", "True"]) == ["False", "True"]:
            cells = X[:, column].astype(float)
            low, high = cells.min(), cells.max()
            is_coded = (low, high) == (0, 1) or abs(low * high + 1) < 0.05
            if is_coded and ((cells == low) | (cells == high)).all():
                yield column, float(low + high) / 2


def _exclusive_runs(
    X: Floats, flags: Iterator[tuple[int, float]]
) -> Iterator[tuple[OneHot, Floats]]:
    """Flags in a row of which at most one is raised at a time, and how often each is."""
    run: OneHot = {}
    counts: list[int] = []
    taken = np.zeros(len(X), bool)
    for column, middle in flags:
        raised = X[:, column] > middle
        if (raised & taken).any():
            yield run, np.array(counts, float)
            run, counts, taken = {}, [], np.zeros(len(X), bool)
        run[column] = middle
        counts.append(int(raised.sum()))
        taken |= raised
    yield run, np.array(counts, float)


def find_bands(X: Floats, sampled: Ints, schema: Schema) -> dict[int, int]:
    """Each column whose few levels are stretches of a finer one, as age groups are of age.

    If the finer column has its widest gap between two levels, they are more than that, and stay.
    """
    if schema.is_wide:
        return {}
    rows = X[sampled[:MOST_ROWS]]
    n_levels = 1 + (np.diff(np.sort(rows, axis=0), axis=0) > 0).sum(axis=0)
    is_category = np.isin(np.arange(len(n_levels)), list(schema.categories))
    coarse = np.flatnonzero((n_levels > 1) & (is_category | (n_levels <= MOST_RATINGS)))
    if len(coarse) == 0:
        return {}
    bands: dict[int, int] = {}
    for fine in np.flatnonzero((n_levels > MOST_RATINGS) & ~is_category).tolist():
        order = np.argsort(rows[:, fine], kind="stable")[: np.isfinite(rows[:, fine]).sum()]
        steps, levels = np.diff(rows[order, fine]), pd.DataFrame(rows[np.ix_(order, coarse)])
        cuts = np.abs(np.diff(levels.ffill(), axis=0)) > 0  # a gap is no change of level
        is_band = (cuts.sum(axis=0) == n_levels[coarse] - 1) & ~cuts[steps == steps.max()].all(0)
        is_band &= 2 * n_levels[coarse] < n_levels[fine]
        bands |= dict.fromkeys(coarse[is_band].tolist(), fine)
    return bands
