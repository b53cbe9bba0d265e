"""The result of a sweep: every value, and what each index makes of them."""

from html import escape
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
lazy from matplotlib.figure import Figure

from symlib._types import Floats
from symlib.metrics.indices import Index
from symlib.selection.ranking import Guarded, rank
lazy from symlib.report.plots import draw_curve, panels


class Fit(NamedTuple):
    """One partition and its scores."""

    k: int
    run: int
    labels: np.ndarray | None
    values: Floats
    facts: dict[str, Any]

    @classmethod
    def crashed(cls, k: int, run: int, n_indices: int) -> Fit:
        """The entry of a fit that killed its worker."""
        none = np.empty(0, np.int64)
        facts = Guarded(none, none, none, noise_share=np.nan, eligible=False).facts()
        return cls(k, run, None, np.full(n_indices, np.nan), facts)


class Sweep:
    """The result of ``sweep``.

    Each run votes for the k that an index likes best. The most votes win, and on a tie the
    better value.

    Attributes
    ----------
    table : pandas.DataFrame
        A row per k, run and index: its ``value``, and the partition's ``n_clusters``,
        ``smallest`` cluster, share of ``noise`` and whether it is ``eligible`` to win.
    best : pandas.DataFrame
        A row per index: the best ``k``, the share of runs in ``agreement``, and whether that k
        is ``at_edge`` of the range tried.
    best_k : pandas.Series
        The ``k`` column of ``best``; missing where no partition is eligible.
    curves : pandas.DataFrame
        Each index (columns) at each k (rows), as the mean over runs.
    partitions : dict
        The labels of each ``(k, run)``.
    indices : dict
        Each ``Index`` that was computed, by name.
    left_out : list of str
        Default indices that were too slow for the data.
    estimated : list of str
        Default indices whose values come from a sample of the rows. ``sym_fs`` and ``lsym_fs``
        subtract an exact sum from an estimated one, so near zero their relative error is large.
    """

    def __init__(
        self, fits: list[Fit], indices: list[Index], left_out: list[str], estimated: list[str]
    ) -> None:
        self.indices = {index.name: index for index in indices}
        self.left_out, self.estimated = left_out, estimated
        self.partitions = {(fit.k, fit.run): fit.labels for fit in fits if fit.labels is not None}
        self._crashed = [f"k = {fit.k} (run {fit.run})" for fit in fits if fit.labels is None]
        self._ks = sorted({fit.k for fit in fits})
        values = np.array([fit.values for fit in fits])
        about = [{"k": fit.k, "run": fit.run, **fit.facts} for fit in fits]
        columns = {key: np.repeat([row[key] for row in about], len(indices)) for key in about[0]}
        self.table = pd.DataFrame(
            {"k": columns.pop("k"), "run": columns.pop("run")}
            | {"index": list(self.indices) * len(fits), "value": values.ravel()}
            | columns
        )
        self._values = values.reshape(len(self._ks), -1, len(indices))
        eligible = np.array([row["eligible"] for row in about]).reshape(len(self._ks), -1)

        self._winners: dict[str, tuple[int, int]] = {}
        agreements = [
            self._elect(index, self._values[:, :, i], eligible) for i, index in enumerate(indices)
        ]
        chosen = [self._winners.get(name, (None,))[0] for name in self.indices]
        self.best = pd.DataFrame(
            {
                "k": pd.array(chosen, dtype="Int64"),
                "agreement": agreements,
                "at_edge": [k in (max(2, self._ks[0]), self._ks[-1]) for k in chosen],
            },
            pd.Index(list(self.indices), name="index"),
        )

    def _elect(self, index: Index, values: Floats, eligible: np.ndarray) -> float:
        """Record the winning k and run of a k × run table; return the share of runs that agree."""
        ranks = rank(values.ravel(), eligible.ravel(), index).reshape(values.shape)
        voting = (eligible & ~np.isnan(values)).any(axis=0)
        if not voting.any():
            return np.nan
        votes = np.bincount(ranks.argmin(axis=0)[voting], minlength=len(values))
        place = np.lexsort((ranks.min(axis=1), -votes))[0]
        self._winners[index.name] = self._ks[place], int(ranks[place].argmin())
        return votes[place] / values.shape[1]

    @property
    def best_k(self) -> pd.Series:
        return self.best["k"]

    @property
    def curves(self) -> pd.DataFrame:
        counts = (~np.isnan(self._values)).sum(axis=1)
        means = np.nansum(self._values, axis=1) / np.where(counts, counts, np.nan)
        return pd.DataFrame(means, pd.Index(self._ks, name="k"), self.best.index)

    def labels(self, index: str) -> np.ndarray:
        """The partition that an index prefers: its best run at its best k."""
        if self._computed(index) not in self._winners:
            raise ValueError(f"No partition is eligible under {index!r}; see the table for why.")
        return self.partitions[self._winners[index]]

    def _computed(self, name: str) -> str:
        if name not in self.indices:
            raise ValueError(f"This sweep has no {name!r}; it has: {', '.join(self.indices)}.")
        return name

    @property
    def notes(self) -> list[str]:
        """Cautions in plain words: best k at an end of the range; values missing or estimated."""
        lowest, highest = max(2, self._ks[0]), self._ks[-1]
        above = "try larger values, though some indices never turn"
        below = "no index can judge k = 1" if lowest == 2 else "try smaller values"
        at = {
            k: [n for n, (won, _) in self._winners.items() if won == k] for k in (lowest, highest)
        }
        groups = {
            f"Best at the upper end of the range, k = {highest} ({above})": at[highest],
            f"Best at the lower end of the range, k = {lowest} ({below})": at[lowest],
            "No eligible partition": [name for name in self.indices if name not in self._winners],
            "Left out as slow on this much data": self.left_out,
            "Estimated from a sample that keeps small clusters whole (name an index for its exact "
            "value)": self.estimated,
            "Undefined, because the fit killed its worker (out of memory?)": self._crashed,
        }
        return [f"{what}: {', '.join(names)}." for what, names in groups.items() if names]

    def plot(self, indices: str | list[str] | None = None) -> Figure:
        """Draw each index against k, with the range over runs and the best k marked."""
        names = [indices] if isinstance(indices, str) else list(indices or self.indices)
        places = [list(self.indices).index(self._computed(name)) for name in names]
        figure, axes = panels(len(names))
        for ax, name, place in zip(axes, names, places, strict=True):
            best_k = self._winners.get(name, (None,))[0]
            draw_curve(ax, self._ks, self._values[:, :, place], self.indices[name], best_k)
        return figure

    def _heading(self) -> str:
        runs = self._values.shape[1]
        return f"Best k from {self._ks[0]} to {self._ks[-1]}, over {runs} run{'s' * (runs > 1)}"

    def __repr__(self) -> str:
        return "\n".join([self._heading(), self.best.round(2).to_string(), *self.notes])

    def _repr_html_(self) -> str:
        notes = "".join(f"<p>{escape(note)}</p>" for note in self.notes)
        return f"<p>{self._heading()}</p>{self.best.round(2).to_html(border=0)}{notes}"
