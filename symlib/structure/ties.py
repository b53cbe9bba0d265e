"""What equal values in a column mean: rounding, a pile on one value, or a code for "missing"."""

from typing import NamedTuple

import numpy as np

from symlib._types import Floats, Ints
from symlib.structure.recipe import Recipe

# A spike is a value with this many times the rows of the values beside it.
SPIKE = 3.0
MOST_RATINGS = 12
MOST_COARSE_LEVELS = 7
MOST_PILES = 3


class Cells(NamedTuple):
    """A column's distinct values, and the stretch that was rounded to each."""

    values: Floats
    low: Floats
    high: Floats
    is_pile: np.ndarray

    def dithered(self, column: Floats, rng: np.random.Generator) -> Floats:
        """Each value moved to a random place in its stretch. A gap stays one."""
        known = ~np.isnan(column)
        cell, moved = self.values.searchsorted(column[known]), column.copy()
        moved[known] = self.low[cell] + rng.random(len(cell)) * (self.high - self.low)[cell]
        return moved


def rounding_cells(column: Floats, small_pile: float = Recipe.small_pile) -> Cells:
    """A repeated value stands for the stretch half-way to the values on either side."""
    values, counts = np.unique(column[~np.isnan(column)], return_counts=True)
    if len(values) < 2 or counts.max() == 1:
        return Cells(values, values, values, np.zeros(len(values), bool))
    # Look past a tenth as many rows as the value has, so that a stray cell changes nothing.
    upto, strays = counts.cumsum(), counts / 10
    above = upto.searchsorted(upto + strays) + 1
    below = upto.searchsorted(upto - counts - strays, "right") + (upto - counts >= strays)
    padded, beside = np.r_[-np.inf, values, np.inf], np.r_[0, counts, 0]
    down, up = values - padded[below], padded[above] - values
    if (alone := np.isinf(down) & np.isinf(up)).any():
        down[alone] = up[alone] = np.abs(values[~alone] - values[alone]).min()
    # A step much longer than the one on the other side is a true gap.
    down, up = (
        np.where(np.isinf(own), other, np.minimum(own, 2 * other)) * (counts > 1)
        for own, other in ((down, up), (up, down))
    )
    spikes = counts > SPIKE * np.maximum(beside[below], beside[above]) + 2 * np.sqrt(counts)
    spikes &= len(values) > MOST_RATINGS
    if spikes.sum() > MOST_PILES:  # heaps on round numbers: some rows were rounded more coarsely
        down[spikes] = up[spikes] = np.median(np.diff(values[spikes]))
        spikes[:] = False
    low, high = values - down / 2, values + up / 2
    # A small pile is not worth a feature: it is spread as far as twice its rows reach either way.
    for small in np.flatnonzero(spikes & (counts < small_pile * upto[-1])):
        ends = upto.searchsorted(upto[small] + np.array([-3, 2]) * counts[small])
        low[small], high[small] = values[ends.clip(max=len(values) - 1)]
        spikes[small] = False
    scale = np.flatnonzero(counts > max(1, upto[-1] / 200))
    if 2 < len(scale) <= len(values) <= MOST_RATINGS and np.allclose(
        (high[scale[:-1]] - low[scale[1:]]) / (values[-1] - values[0]), 0, atol=1e-3
    ):  # a rating: an unbroken run of a few levels
        start, span = low[scale[0]], high[scale[-1]] - low[scale[0]]
        widths = level_widths(counts[scale])
        edges = start + span * np.r_[0, widths.cumsum()] / widths.sum()
        low[scale], high[scale] = edges[:-1], edges[1:]
    return Cells(values, low, high, spikes)


def level_widths(counts: np.ndarray) -> Floats:
    """A rare level between common ones is narrow, so that one column alone has no valley."""
    rim = np.minimum(np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1])
    return counts / rim


def count_levels(X: Floats) -> Ints:
    """The number of distinct values in each column, gaps aside, and at least 1."""
    return 1 + (np.diff(np.sort(X, axis=0), axis=0) > 0).sum(axis=0)


def coarsest_columns(X: Floats, count: int) -> Ints:
    """Up to so many columns with a few common values, the fewest first: flags, then ratings."""
    ordered = np.sort(X[:200], axis=0)
    levels = count_levels(ordered)
    is_spread = ordered[len(ordered) // 10] != ordered[-1 - len(ordered) // 10]
    coarse = np.flatnonzero((levels <= MOST_COARSE_LEVELS) & is_spread)
    return coarse[np.argsort(levels[coarse], kind="stable")[:count]]


def lattice_step(distances: Floats) -> float:
    """The distance at which many rows have their nearest neighbour, or 0 if there is none."""
    nearest = np.sort(np.where(distances > 0, distances, np.inf).min(axis=1))
    step, other = nearest[0], nearest[min(max(2, len(nearest) // 10), len(nearest) - 1)]
    return float(step) if np.isfinite(step) and np.isclose(step, other, atol=0) else 0.0


def missing_codes(X: Floats) -> Floats:
    """For each column a code such as −999, or NaN: one repeated value, far beyond all others."""
    codes = np.full(X.shape[1], np.nan)
    low, high = np.fmin.reduce(X), np.fmax.reduce(X)
    inner = (low < X) & (high > X)
    for end, other, pick in ((low, high, np.fmin), (high, low, np.fmax)):
        following = pick.reduce(X, where=inner, initial=np.nan)
        count = (end == X).sum(axis=0)
        far = np.abs(following - end) > 3 * np.abs(other - following)
        codes = np.where(far & (count > 1) & (count < inner.sum(axis=0)), end, codes)
    return codes
