"""What validate returns."""

import os
from dataclasses import dataclass
from functools import cached_property
from html import escape
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
lazy from matplotlib.axes import Axes
lazy from sklearn.base import clone

from symlib._types import Floats, Ints
from symlib._wording import counted, listed
from symlib.report import sentences
from symlib.report.profiles import Contrasts
from symlib.structure.borders import FEW_ROWS
from symlib.structure.partitions import joined
from symlib.structure.result import Given
from symlib.structure.significance import LEVEL, TAILS
from symlib.structure.space import Space
from symlib.structure.stability import refitted_stability, regrown_stability
lazy from symlib.io.account import Account
lazy from symlib.io.destinations import drafts
lazy from symlib.report.page import lay_out, render
lazy from symlib.report.pictures import View
lazy from symlib.report.plots import draw_clusters

_MOST_NAMED = 6


@dataclass(frozen=True)
class Examined:
    """The sample's points in a space, and their clusters, numbered by their place in ``tested``."""

    space: Space
    points: Floats
    labels: Ints
    tested: Ints


@dataclass(frozen=True, eq=False, repr=False)
class Validation:
    """Whether given clusters are separate, which of them are, and what marks each.

    Attributes
    ----------
    p_value : float
        The chance that one cloud without clusters, cut into pieces, shows borders as clear as
        these. It is read from a table simulated on an evenly filled square, cut by k-means,
        mixtures, graph communities or a density tree. It is conservative for clouds that thin
        out towards their edge, and in many columns. It is too small for labels that were picked
        from many for their clear borders. It runs from 0.001 to 0.3, and is 1 beyond that. A small
        value says that some borders are real; ``pairs`` says which. A large one judges these
        labels only, which may cut across clusters that ``choose_k`` would find.
    pairs : DataFrame
        A row per pair of neighbouring clusters, ``first`` and ``second``, the weakest border first.
        ``strength`` is the evidence that the rows thin out between them, roughly in standard errors
        and at most 8, directly or by the easiest way through other clusters. ``p_value`` is what
        the two would get as the only clusters, with no allowance for the number of pairs, and
        ``distinct`` says whether that is under 0.05.
    clusters : DataFrame
        A row per cluster. ``size`` counts its rows, or adds their weights. ``stability`` is its
        mean Jaccard overlap with the most similar cluster found on each of 20 resamples (Hennig
        2007). They are found by the ``clusterer``, if one was given. Otherwise each cluster is
        regrown from its densest row, by k-means and by flooding along links between neighbours,
        and gets the better of the two means. A slice of one cloud can be stable too.
    profiles : DataFrame
        For each cluster, the columns and categories that set it apart; see ``Choice.profile``.
    """

    p_value: float
    pairs: pd.DataFrame
    _labels: pd.Categorical  # noise is missing
    _given: Given
    _examined: Examined
    _clusterer: Any
    _seed: int

    @cached_property
    def _codes(self) -> Ints:
        return self._labels.codes.astype(np.int64)

    @cached_property
    def clusters(self) -> pd.DataFrame:
        given, examined, rng = self._given, self._examined, np.random.default_rng(self._seed)
        sizes = np.bincount(self._codes + 1, given.weights)[1:]
        stability = np.full(len(sizes), np.nan)
        if self._clusterer is not None:
            by_distance = given.metric == "precomputed"
            stability = refitted_stability(
                given.data, self._codes, self._fit, given.weights, by_distance, rng
            )
        elif len(examined.tested):
            stability[examined.tested] = regrown_stability(examined.points, examined.labels, rng)
        return pd.DataFrame(
            {
                "size": sizes if (sizes % 1).any() else sizes.astype(np.int64),
                "stability": stability,
            },
            self._labels.categories.rename("cluster"),
        )

    def _fit(self, rows: Any) -> Any:
        if not hasattr(self._clusterer, "fit_predict"):
            return self._clusterer(rows)
        model = clone(self._clusterer, safe=False)
        settings = model.get_params() if hasattr(model, "get_params") else {}
        for name, value in settings.items():
            if name.endswith("random_state") and value is None:
                model.set_params(**{name: self._seed})
        return model.fit_predict(rows)

    @cached_property
    def _contrasts(self) -> Contrasts:
        return self._given.contrasts(self._labels)

    @cached_property
    def profiles(self) -> pd.DataFrame:
        return self._contrasts.profiles()

    def _verdict(self) -> tuple[str, str, str]:
        """A headline, what was found, and what to do about it."""
        k, weak = len(self._examined.tested), self.pairs[~self.pairs["distinct"]]
        names = self._labels.categories[self._examined.tested]
        if self.pairs.empty:
            why = (
                "there is only one cluster"
                if len(self._labels.categories) == 1
                else "it takes two clusters with enough distinct rows"
            )
            return "No border to test", f"There is no border to test: {why}.", ""
        odds = f"p {'≤' if self.p_value <= TAILS[-1] else '='} {self.p_value:.2g}"
        if self.p_value >= LEVEL:
            advice = "They may still be useful segments, and other labels may do better."
            if clear := len(self.pairs) - len(weak):
                advice = (
                    f"{clear:,} of the {len(self.pairs):,} borders would pass alone, which among "
                    "so many may be chance; try fewer clusters."
                )
            return (
                "No sign of separate clusters",
                f"The {k:,} clusters are not shown to be separate: one cloud, cut into pieces, can "
                f"have borders as clear as theirs ({odds}).",
                advice,
            )
        found = (
            f"The borders between the {k:,} clusters are clearer than those of one cloud cut into "
            f"pieces ({odds})."
        )
        if weak.empty:
            return (
                f"{k:,} separate clusters",
                found,
                "Each cluster is distinct from its neighbours.",
            )
        if len(weak) == len(self.pairs):
            return "Faint clusters", found, "That holds for them together, and for no one pair."
        named = listed([f"{a} with {b}" for a, b, *_ in weak.itertuples(False)], _MOST_NAMED)
        left = joined(k, *(names.get_indexer(weak[side]) for side in ("first", "second"))).max() + 1
        return (
            "Some clusters are separate",
            found,
            f"But {len(weak):,} of {counted(len(self.pairs), 'pair')} of neighbours "
            f"{'is' if len(weak) == 1 else 'are'} not distinct: merge {named}, "
            f"which leaves {left:,}.",
        )

    def _notes(self) -> list[str]:
        names, examined, notes = self._labels.categories, self._examined, []
        if len(untested := names.delete(examined.tested)):
            notes.append(f"Too few rows to test: cluster {listed(list(untested), _MOST_NAMED)}.")
        if not self.pairs["distinct"].all() and np.bincount(examined.labels).min() < FEW_ROWS:
            notes.append(
                f"Under {FEW_ROWS} rows in a cluster seldom show a border, even a real one."
            )
        if noise := int((self._codes < 0).sum()):
            notes.append(f"Noise ({counted(noise, 'row')}) counted for the nearest cluster.")
        return notes

    def summary(self) -> str:
        """The verdict in plain words."""
        lines = [*self._verdict()[1:], *self._notes()]
        if (deciding := self._contrasts.deciding_column()) is not None:
            lines.append(sentences.one_column_decides(deciding))
        return " ".join(filter(None, lines))

    def _lay_out(self) -> tuple[View, np.ndarray]:
        """The rows to draw, and every row's label."""
        space, names = self._examined.space, self._labels.categories
        view, _ = lay_out(
            self._given.data,
            self._codes + 1,
            self._given.metric,
            lambda X: space.coordinates(space.schema.read(X)),
        )
        return view, np.array([*names, -1], int if names.dtype.kind == "i" else object)[self._codes]

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the rows, with a dashed line between each two clusters that are not distinct."""
        view, labels = self._lay_out()
        names = view.axes or ["first principal axis", "second principal axis"]
        ax = draw_clusters(view.points, shown := labels[view.rows], ax, names, numbered=True)
        middles = pd.DataFrame(view.points).groupby(shown, sort=False).median()
        middles = middles.reindex(columns=[0, 1], fill_value=ax.get_ylim()[1] / 2)
        for first, second, *_ in self.pairs.query("~distinct").itertuples(False):
            ax.plot(*middles.reindex([first, second]).to_numpy().T, "o--", color="black", ms=4)
        ax.set_title(self._verdict()[0])
        return ax

    def _page(
        self,
        others: pd.DataFrame | None = None,
        account: Account | None = None,
        command: str | None = None,
    ) -> str:
        headline, found, advice = self._verdict()
        return render(
            "validation.html",
            *self._lay_out(),
            self._contrasts if others is None else self._given.contrasts(self._labels, others),
            headline=headline,
            answer=(found, advice),
            account=account,
            command=command,
            seed=self._given.seed,
            validation=self,
            notes=self._notes(),
            least_p=TAILS[-1],
            is_refitted=self._clusterer is not None,
            scaling=self._examined.space.description,
        )

    def to_html(self, path: str | os.PathLike[str] | None = None) -> str:
        """The verdict as one self-contained page, written to ``path`` if given."""
        page = self._page()
        if path is not None:
            with drafts([Path(path)]) as draft:
                draft[Path(path)].write_text(page, encoding="utf-8", errors="replace")
        return page

    def __repr__(self) -> str:
        return (
            f"Validation(p_value={self.p_value:.2g}, k={len(self._labels.categories)}, "
            f"distinct_pairs={self.pairs['distinct'].sum()} of {len(self.pairs)})"
        )

    def _repr_html_(self) -> str:
        table = self.pairs.to_html(float_format="{:.3g}".format, max_rows=20, border=0, index=False)
        return f"<div><p>{escape(self.summary())}</p>{table}</div>"
