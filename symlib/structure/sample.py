"""Pick the rows to search: in an order of their own, with their weights, and not too many."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from symlib._kernels.neighbours import nearest
from symlib._kernels.threads import in_parallel, slices
from symlib._types import Floats, Ints
from symlib.structure.inputs import Matrix
from symlib.structure.partitions import joined, members
from symlib.structure.ties import MOST_PILES

MOST_ROWS = 10_000
MOST_CELLS = 20_000_000
FEW_KINDS = 20
FEWEST_ON_AN_ISLAND = 10


@dataclass(frozen=True)
class Sample:
    """The rows that stand for the data."""

    rows: Ints  # a row is there once for each copy that rounding explains
    repeats: Ints  # places in ``rows``, one for each further copy
    partial: bool
    # A few rows, each repeated, with whole combinations of their values absent: these are exact.
    piles: bool

    @property
    def all_rows(self) -> Ints:
        """The row behind each point of the geometry."""
        return np.concatenate([self.rows, self.rows[self.repeats]])


def draw_sample(X: Matrix, weights: Floats | None, rng: np.random.Generator) -> Sample:
    """Weights and repeated rows become the same counts here, and no later stage sees either."""
    rows, counts = _distinct_rows(X, weights)
    order = rng.permutation(len(rows))  # so that the first rows of any group are a random draw
    rows, counts = rows[order], counts[order] * max(1.0, len(rows) / counts.sum())
    fill = 0.0 if sparse.issparse(X) else _share_of_grid(X[rows[:2_000]].astype(float))
    few = len(rows) <= FEW_KINDS
    # Off a grid, equal rows are one observation seen again, and only an unusual weight is news.
    wanted = np.maximum(np.minimum(counts, 1), counts / (2 * np.median(counts)))
    rounded = np.minimum(counts, 1)
    heaviest = np.argsort(-counts, kind="stable")[:MOST_PILES]
    rounded[heaviest] = wanted[heaviest]  # these may be piles, which the columns deal with
    if few or fill > 0.15:
        wanted = rounded = counts
    most = MOST_ROWS if sparse.issparse(X) else min(MOST_ROWS, MOST_CELLS // X.shape[1])
    share = min(1.0, most / wanted.sum())
    drawn = (wanted * share + rng.random(len(rows))).astype(np.int64)
    if share < 1 and not sparse.issparse(X):
        found = _islands(X, rows)
        drawn[found] = np.maximum(drawn[found], 1)
    kept = np.minimum(drawn, np.ceil(rounded).astype(np.int64))
    kinds = rng.permutation(np.repeat(np.arange(len(rows)), kept))
    repeats = np.repeat(np.arange(len(kinds)), (drawn - kept)[kinds])
    return Sample(rows[kinds], repeats, share < 1, few and _are_piles(X[rows], counts))


def _are_piles(distinct: Matrix, counts: Floats) -> bool:
    """Whether no row is rare, and yet a good part of their values' combinations never occurs."""
    if counts.min() < 5 or sparse.issparse(distinct):
        return False
    combinations = np.log([len(np.unique(column)) for column in distinct.T]).sum()
    return bool(np.log(len(distinct) / 0.8) < combinations)


def _distinct_rows(X: Matrix, weights: Floats | None) -> tuple[Ints, Floats]:
    """One row of each kind that has data and weight, and the kind's weight.

    They are ordered by a blend of the columns, which no shuffle, shift or change of unit alters.
    """
    n, d = X.shape
    weights, rng = np.ones(n) if weights is None else weights, np.random.default_rng(0)
    blend, odd = rng.uniform(1, 2, d), 2 * rng.integers(2**63, size=d, dtype=np.uint64) + 1
    if sparse.issparse(X):
        keys = identities = X @ blend
        has_data = np.diff(X.indptr) > 0
    else:
        weighed = X if weights.all() else X[weights > 0]
        low, high = np.fmin.reduce(weighed).astype(float), np.fmax.reduce(weighed).astype(float)
        blend /= np.where(high > low, high - low, 1)
        keys, has_data = np.empty(n), np.empty(n, bool)

        def read(part: slice) -> None:
            known = ~np.isnan(X[part])
            keys[part] = ((X[part] - low) * blend).sum(axis=1, where=known)
            has_data[part] = known.any(axis=1)

        in_parallel(read, slices(n, step := 1 + 100_000 // d))
        # Equal rows have equal keys, so only those with equal keys need a closer look.
        identities = keys.view(np.uint64).copy()
        tied = np.flatnonzero(pd.Index(keys).duplicated(keep=False))
        for part in slices(len(tied), step):
            cells = X[tied[part]].astype(float) + 0.0  # −0 becomes 0
            hashes = pd.util.hash_array(np.where(np.isnan(cells), np.inf, cells).ravel())
            identities[tied[part]] = hashes.reshape(-1, d) @ odd
    used = np.flatnonzero((weights > 0) & has_data)
    if len(used) == 0:
        raise ValueError("No row of X has both data and weight.")
    _, firsts, kinds = np.unique(identities[used], return_index=True, return_inverse=True)
    order = np.argsort(keys[used[firsts]], kind="stable")
    return used[firsts[order]], np.bincount(kinds, weights[used])[order].astype(float)


def _share_of_grid(distinct: Floats) -> float:
    """How much of the grid of their columns' common values the distinct rows fill."""
    log_share = np.log(len(distinct))
    for column in distinct.T:
        values, counts = np.unique(column, return_counts=True)
        log_share += np.log(counts @ counts / len(column) ** 2)
        if log_share < -5:
            return 0.0
    if distinct.shape[1] == 1 and len(gaps := np.diff(values[~np.isnan(values)])) > FEW_KINDS:
        return float(np.mean(gaps < 1.01 * gaps.min()))  # any one column fills its own grid
    return float(np.exp(log_share))


def _islands(X: Floats, rows: Ints) -> Ints:
    """Places in ``rows`` of each small, isolated group, which a random draw would thin or miss."""
    if len(rows) < 1_000:
        return np.arange(len(rows))
    probes = np.nan_to_num(X[rows[:300]].astype(float))
    centre, unit = np.median(probes, axis=0), probes.std(axis=0)

    def scaled(places: Ints | slice) -> Floats:
        Z = X[rows[places]] - centre
        Z /= np.where(unit > 0, unit, np.inf)
        Z[np.isnan(Z)] = 0
        return Z.clip(-1e3, 1e3, out=Z)

    known, parts = scaled(slice(300)), slices(len(rows), 1 + 500_000 // X.shape[1])
    thirds = in_parallel(lambda part: nearest(known, 3, scaled(part))[0][:, -1], parts)
    remoteness = np.concatenate(thirds)
    count = min(3_000, len(rows) // 4)
    remote = np.sort(np.argpartition(-remoteness, count)[:count])
    # An island's rows are much nearer to each other than to the rest, in the draw or out of it.
    Z = scaled(remote)
    mainland = scaled(np.setdiff1d(np.arange(min(len(rows), 4_000)), remote))
    distances, neighbours = nearest(Z, FEWEST_ON_AN_ISLAND - 2)
    contrast = max(1.3, 1 + 4 / X.shape[1])
    starts, places = np.nonzero(distances <= contrast * distances[neighbours, -1])
    groups = joined(count, starts, neighbours[starts, places])
    found = [np.empty(0, np.int64)]
    for group in members(groups):
        if len(group) >= FEWEST_ON_AN_ISLAND:
            shore = np.vstack([Z[groups != groups[group[0]]], mainland])
            gap = np.median(nearest(shore, 1, Z[group[:50]])[0])
            reach = max(np.median(distances[group, -1]), np.sqrt(Z[group].var(axis=0).sum()))
            if gap > contrast * reach:
                found.append(remote[group[:50]])
    return np.concatenate(found)
