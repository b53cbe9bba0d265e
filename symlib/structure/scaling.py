"""Give each feature a unit, shorten long tails, and find principal axes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.linalg import eigh
lazy from sklearn.utils.extmath import randomized_svd

from symlib._kernels.neighbours import nearest
from symlib._kernels.threads import by_columns, in_parallel, slices
from symlib._types import Floats
from symlib.structure.inputs import WIDEST_TABLE
from symlib.structure.recipe import Recipe

# A value more spreads away than this would leave few digits for the others in a sum of squares.
FARTHEST = 1e4
MOST_COORDINATES = 3  # of a place, in which clusters may have any shape
# Spreads within the first factor share a unit. So do those within the second in a table, where a
# wrong guess bends no shape. Within the third they may, and the rows must show whether they do.
SAME_UNIT, SAME_UNIT_IN_A_TABLE, MAYBE_SAME_UNIT = 2.0, 5.0, 12.0
CHANCE_STRETCH, PLAIN_SQUEEZE = 0.04, -0.1  # see stretch; past the third factor it takes the second
POWERS = np.array([1.0, 0.5, 1.5, 0.0, 2.0, -0.5, 2.5, -1.0, 3.0])
SKEWED_SHARE = 0.3  # of the features, before any is bent
MOST_ROWS = 2_000


@dataclass(frozen=True)
class Scaling:
    """``bend((x − centre) / unit, power) × weight``, for each feature."""

    centre: Floats
    unit: Floats
    power: Floats
    weight: Floats

    @classmethod
    def none(cls, n_features: int) -> Scaling:
        """The scaling that changes nothing."""
        return cls(np.zeros(n_features), *np.ones((3, n_features)))

    def apply(self, F: Floats) -> Floats:
        """The scaled features."""
        Z = F - self.centre
        Z /= self.unit
        Z.clip(-FARTHEST, FARTHEST, out=Z)
        if (bent := self.power != 1).any():
            Z[:, bent] = bend(Z[:, bent], self.power[bent])
            Z *= self.weight
        return Z

    @property
    def description(self) -> str:
        """The scaling in a few words."""
        if (self.power != 1).any():
            return "standardised columns, with long tails shortened"
        return "standardised columns" if np.ptp(self.unit) > 0 else "columns as given"


def fit_scaling(F: Floats, is_measured: np.ndarray, recipe: Recipe) -> Scaling:
    """Keep the proportions of features that share a unit, and standardise the others."""
    F, ones = F[:MOST_ROWS], np.ones(F.shape[1])
    centre, unit = middles_and_spreads(F)
    varies, unit = unit > 0, np.where(unit > 0, unit, unit.max() or 1.0)
    within = ones
    if recipe.within_groups:
        within = by_columns(_share_within_groups, (F[:500] - centre) / unit)
    shared = recipe.keep_shared_unit and bool(is_measured.all())
    shared = shared and _share_a_unit(F, centre, unit, within, varies)
    power = ones
    if recipe.unskew and not (shared and len(unit) > WIDEST_TABLE):
        Z = np.nan_to_num((F[: 1 + 50_000 // len(unit)] - centre) / unit)
        # In places or like measurements a skew may be the clusters themselves.
        power = np.where(
            is_measured, _powers(Z, only_true_tails=shared or len(unit) <= MOST_COORDINATES), 1
        )
    if (power == 1).all():
        return Scaling(centre, ones * unit.max() if shared else unit * within, ones, ones)
    spread = middles_and_spreads(Scaling(centre, unit, power, ones).apply(F))[1]
    return Scaling(centre, unit, power, 1 / (np.where(spread > 0, spread, 1) * within))


def middles_and_spreads(F: Floats) -> tuple[Floats, Floats]:
    """Each feature's median, and its standard deviation with the outer hundredths pulled in."""
    return tuple(by_columns(_middles_and_spreads, F))


def _middles_and_spreads(F: Floats) -> Floats:
    ordered, each = F.T.copy(), np.arange(F.shape[1])
    ordered.sort()
    known = len(F) - (gaps := np.isnan(ordered)).sum(axis=1)
    trim = np.where(known > 3, np.maximum(1, known // 100), 0)
    low, middle, high = (ordered[each, rank] for rank in (trim, known // 2, known - 1 - trim))
    middle = np.nan_to_num((middle + ordered[each, (known - 1) // 2]) / 2)
    ends = np.where(high > low, [low, high], [[-np.inf], [np.inf]])
    pulled, count = ordered.clip(*ends[:, :, None], out=ordered), np.maximum(known, 1)
    pulled -= middle[:, None]
    pulled[gaps] = 0
    variance = np.einsum("ij,ij->i", pulled, pulled) / count - (pulled.sum(axis=1) / count) ** 2
    return np.array([middle, np.sqrt(variance.clip(0))])


def _share_within_groups(Z: Floats) -> Floats:
    """Below 1 for a feature that falls into two groups, whose spread is mostly between them.

    Standardising would shrink the very features that hold the clusters. The best cut of a uniform
    feature leaves a quarter of its variance, so only a smaller share counts.
    """
    Z = np.nan_to_num(Z).clip(-FARTHEST, FARTHEST)
    n, least = len(Z), max(5, len(Z) // 20)
    if n < 4 * least:
        return np.ones(Z.shape[1])
    ordered, below = np.sort(Z - Z.mean(axis=0), axis=0), np.arange(1, n)[:, None]
    between = ordered.cumsum(axis=0)[:-1] ** 2 * n / (below * (n - below))
    left = 1 - between[least:-least].max(axis=0) / ((ordered**2).sum(axis=0) + 1e-30)
    return np.sqrt(np.clip(4 * left, 0.1, 1))


def _share_a_unit(
    F: Floats, centre: Floats, unit: Floats, within: Floats, varies: np.ndarray
) -> bool:
    offsets, spreads = np.abs(centre - np.median(centre)) / unit * varies, unit * within
    is_table, is_wide = len(unit) > MOST_COORDINATES, len(unit) > WIDEST_TABLE
    # Some of an image's pixels, or of an embedding's entries, hardly vary.
    ratio = spreads.max() / (np.median(spreads) if is_wide else spreads.min())
    if ratio <= (SAME_UNIT_IN_A_TABLE if is_table else SAME_UNIT):
        return True
    if ratio > MAYBE_SAME_UNIT:
        # Only neighbourhoods about the size of a cluster are squeezed.
        return not is_table and any(
            stretch(F - centre, spreads, m) < PLAIN_SQUEEZE for m in (12, 60)
        )
    if is_table and np.mean(offsets <= 1) > 0.9 and offsets[unit.argmax()] <= 2:
        return True  # one origin, as principal components have
    return not is_wide and stretch(F - centre, spreads) < CHANCE_STRETCH


def stretch(F: Floats, spreads: Floats, reach: int = 30) -> float:
    """Do the wider features owe their width to their unit (above 0), or to the clusters' layout?

    Standardise half-way. A unit still stretches every neighbourhood along the wider features,
    whereas round clusters in a row are now squeezed along them.
    """
    Z, logs = np.nan_to_num(F) / np.sqrt(spreads), np.log(spreads) / 2
    neighbours = nearest(Z, min(len(Z) - 1, int(np.clip(len(Z) // 6, 5, reach))), Z[:500])[1]
    reaches = np.abs(Z[neighbours] - Z[:500, None]).mean(axis=(0, 1))
    logs -= logs.mean()
    return float(np.log(reaches + 1e-12 * reaches.max() + 1e-300) @ logs / (logs @ logs))


def _powers(Z: Floats, only_true_tails: bool) -> Floats:
    """Half-way to the power that removes the skew: the tail may hold a cluster."""
    ordered = np.sort(Z.clip(-FARTHEST, FARTHEST), axis=0)
    ordered = ordered.clip(ordered[len(Z) // 200], ordered[-1 - len(Z) // 200])
    bent = bend(ordered[:: 1 + len(Z) // 500], POWERS[:, None, None])
    bent -= bent.mean(axis=1, keepdims=True)
    skews = np.abs((bent * bent * bent).mean(axis=1)) / (bent.std(axis=1) ** 3 + 1e-30)
    powers = POWERS[skews.round(6).argmin(axis=0)]
    if only_true_tails:  # which outgrow the other side more and more, the farther out one looks
        ranks = (len(Z) * np.array([0.25, 0.1, 0.01])).astype(np.int64)
        lower, upper = (np.abs(ordered[side]) + 1e-9 for side in (ranks, -1 - ranks))
        lead = np.log(upper / lower) * np.sign(1 - powers)
        tails = (np.diff(lead, axis=0, prepend=0) > 0).all(axis=0) & (lead[-1] > np.log(2))
        powers = np.where(tails & (tails.mean() > 0.5), powers, 1)
    # Skew in a few features is more likely a small cluster than the way in which all were measured.
    return (1 + powers) / 2 if np.mean(np.abs(powers - 1) >= 1) >= SKEWED_SHARE else powers**0


def bend(Z: Floats, power: Floats) -> Floats:
    """Yeo and Johnson's transformation: a power below 1 shortens the upper tail."""
    power = np.where(Z < 0, 2 - power, power) + 1e-9  # the limit at 0 is the logarithm
    return np.sign(Z) * np.expm1(power * np.log1p(np.abs(Z))) / power


def principal_axes(Z: Any, count: int) -> Floats:
    """The leading axes, as columns. Far rows are pulled in, so that none of them claims one."""
    if isinstance(Z, np.ndarray):
        Z = Z - np.median(Z[:200], axis=0)
        squares = np.einsum("ij,ij->i", Z, Z)
        Z /= np.sqrt(np.maximum(1, squares / (2 * np.median(squares) or 1.0)))[:, None]
        Z -= Z.mean(axis=0)
        if (d := Z.shape[1]) <= 400:
            parts = in_parallel(lambda part: Z[part].T @ Z[part], slices(len(Z), 200_000 // d))
            axes = eigh(sum(parts), subset_by_index=(max(0, d - count), d - 1))[1][:, ::-1]
            return axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])
    return randomized_svd(Z, min(count, *Z.shape), n_iter=4, random_state=0)[2].T
