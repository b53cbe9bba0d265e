"""What choose_k returns."""

import os
from dataclasses import dataclass, field
from functools import cached_property
from html import escape
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
lazy from matplotlib.axes import Axes

from symlib._kernels.threads import in_parallel, slices
from symlib._types import Floats, Ints
from symlib._wording import counted, in_prose
from symlib.report import sentences
from symlib.report.methods import methods
from symlib.report.profiles import Contrasts
from symlib.structure.assignment import Model
from symlib.structure.inputs import Metric
from symlib.structure.reuse import Assignment, Clustering
lazy from symlib.io.destinations import drafts
lazy from symlib.report.page import choice_page, lay_out
lazy from symlib.report.plots import draw_clusters
lazy from symlib.structure.describe import cluster_table

_MOST_COLUMNS_NAMED = 6


@dataclass(frozen=True, eq=False)
class Reading:
    """Another way to read the data.

    Attributes
    ----------
    k : int
    labels : ndarray of shape (n_rows,)
    support : float
        Its share of the merit, among the best candidates at each k.
    source : str
        The families of methods that gave it.
    """

    k: int
    labels: Ints = field(repr=False)
    support: float
    source: str

    def __repr__(self) -> str:
        return f"Reading(k={self.k}, support={self.support:.2f}, source={self.source!r})"


@dataclass(frozen=True)
class Given:
    """What the user passed, kept so that the clusters can be described in the user's terms."""

    data: Any
    metric: Metric
    weights: Floats | None
    seed: int | None

    @classmethod
    def copy_of(cls, X: Any, metric: Metric, weights: Floats | None, random_state: Any) -> Given:
        """A copy, so that a later change to X cannot change a description."""
        if hasattr(X, "to_pandas"):
            X = X.to_pandas()
        if isinstance(X, pd.Series | pd.DataFrame):
            X = pd.DataFrame(X).copy()
        elif hasattr(X, "tocsr"):
            X = X.tocsr(copy=True)
        elif metric == "precomputed":  # distances are too many to copy, and describe nothing
            X = np.asarray(X, float)
        else:
            X = _copied(np.ma.asarray(X).reshape(len(X), -1))
        return cls(
            X, metric, weights, int(random_state) if isinstance(random_state, Integral) else None
        )

    def contrasts(self, labels: Any, others: pd.DataFrame | None = None) -> Contrasts:
        """Each cluster against the other rows, column by column."""
        described = np.empty((len(labels), 0)) if self.metric == "precomputed" else self.data
        return Contrasts(described, labels, others, self.weights)


def _copied(X: np.ma.MaskedArray) -> Floats:
    """Fresh memory is slow to touch, so every core copies a share."""
    copy: Floats = np.empty(X.shape, np.float32 if X.dtype == np.float32 else np.float64)

    def fill(part: slice) -> None:
        copy[part] = np.ma.filled(X[part].astype(copy.dtype), np.nan)

    in_parallel(fill, slices(len(X), 1 + 1_000_000 // X.shape[1]))
    return copy


@dataclass(frozen=True, eq=False, repr=False)
class Choice:
    """The number of clusters, the partition and the reasons.

    Attributes
    ----------
    k : int
        1 means that no clusters were found.
    labels : ndarray of shape (n_rows,)
        From 0 to k − 1, by falling size. Outliers and rows with gaps have a label too.
    confidence : float
        From 0 to 1: roughly the adjusted Rand index that answers with the same signs reached
        against known classes. For k = 1, roughly how often there were none.
    undecided : bool
        True if k is 1 because the rows cannot settle the question, not because they are one cloud.
    runners_up : list of Reading
        Up to three other values of k with some support. If the clusters form groups, those come
        first.
    clusters : DataFrame
        A row per cluster. ``size`` counts its rows, or adds their weights. ``stability`` is its
        mean Jaccard overlap with what is regrown on resamples of the rows; see ``validate``.
        ``separation`` is the distance from its nearest tenth to another cluster, in units of the
        spacing of its own rows. ``point_symmetry`` and ``line_symmetry`` are the shares of its
        rows whose mirror image lands within two spacings of it; with more than a few columns both
        are near 1.
    profiles : DataFrame
        For each cluster, the columns and categories that set it apart; see ``profile``.
    firmness : ndarray of shape (n_rows,)
        The share of each row's ten nearest rows that are in its cluster.
    outliers : ndarray of bool, shape (n_rows,)
        Rows whose surroundings are 25 times sparser than is usual in their cluster, and far
        sparser than the cluster's own variety explains.
    scaling : str
        The space in which the clusters were found.
    columns : list
        The names, or positions, of the columns that were used. Constant ones are not, nor those
        that are mere noise beside others with structure.
    evidence : DataFrame
        A row per value of k that had any merit: its support, and the families that gave it.
    notes : tuple of str
        What else shaped the answer, such as sampling or a bound on k.
    """

    k: int
    labels: Ints
    confidence: float
    undecided: bool
    runners_up: list[Reading]
    firmness: Floats
    outliers: np.ndarray
    scaling: str
    columns: list[str | int]
    evidence: pd.DataFrame
    notes: tuple[str, ...]
    _model: Model
    _outlier_radii: Floats
    _given: Given

    @property
    def sizes(self) -> np.ndarray:
        """The number of rows, or their weight, in each cluster."""
        sizes = np.bincount(self.labels, self._given.weights, self.k)
        return sizes.astype(np.int64) if (sizes % 1 == 0).all() else sizes

    @cached_property
    def clusters(self) -> pd.DataFrame:
        return cluster_table(self._model.anchors, self._model.labels, self.sizes)

    @cached_property
    def _contrasts(self) -> Contrasts:
        return self._given.contrasts(self.labels)

    @cached_property
    def profiles(self) -> pd.DataFrame:
        return self._contrasts.profiles()

    def profile(self, others: pd.DataFrame, most: int | None = 4) -> pd.DataFrame:
        """The ``profiles``, with further columns of the same rows that were not clustered.

        There is a row per ``cluster`` and ``column``, the strongest first: at most ``most`` of the
        ``clustered`` columns and of the others. ``effect`` is Cliff's delta, from −1 to 1: the
        chance that a row of the cluster is above a row outside it, less the chance that it is
        below. It is given from ±1/3 (±0.1 for sparse data), unless chance would explain it.
        ``inside`` and ``outside`` are the ``measure``, in the column's own units: the "share" of a
        ``category``, the "median" of a number or, where the medians tie, its "mean". ``low``,
        ``median`` and ``high`` are the cluster's quartiles.
        """
        return self._given.contrasts(self.labels, others).profiles(most)

    def transform(self, X: Any) -> Floats:
        """Put rows into the space that was clustered. A DataFrame's columns match by name."""
        return self._clustering.transform(X)

    def predict(self, X: Any) -> Ints:
        """Give new rows a cluster, by the rule that labelled the old ones."""
        return self._clustering.predict(X)

    def assign(self, X: Any, sample_weight: ArrayLike | None = None) -> Assignment:
        """As ``predict``, but also say which rows fit, and whether the shares have shifted."""
        return self._clustering.assign(X, sample_weight)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file for ``symlib.load`` or ``symlib assign``. It holds some rows, scaled."""
        self._clustering.save(path)

    @cached_property
    def _clustering(self) -> Clustering:
        return Clustering._of(self)

    def summary(self) -> str:
        """The answer in plain words."""
        return self._summary(self._contrasts if self.k > 1 else None)

    def methods(self) -> str:
        """A paragraph for a paper, on what was done to these data, and the works that it cites."""
        return methods(self)

    def _summary(self, contrasts: Contrasts | None) -> str:
        sizes, rows = [round(size) for size in self.sizes], counted(len(self.labels), "row")
        if self._given.weights is not None and sum(sizes) < len(self.labels):  # shares, not counts
            sizes = np.bincount(self.labels).tolist()
        if self.undecided:
            found = f"Cannot tell whether there are clusters in the {rows}"
        elif self.k == 1:
            found = f"No clusters: nothing divides the {rows}"
        elif min(sizes) == max(sizes):
            found = f"{self.k} clusters of {counted(sizes[0], 'row')} each"
        elif self.k <= 6:
            found = f"{self.k} clusters, of {in_prose([f'{size:,}' for size in sizes])} rows"
        else:
            found = f"{self.k} clusters, of {min(sizes):,} to {max(sizes):,} rows"
        level = "high" if self.confidence >= 0.8 else "fair" if self.confidence >= 0.5 else "low"
        lines = [f"{found}.", f"Confidence is {level} ({self.confidence:.2f})."]
        if self.runners_up:
            ks = in_prose([str(reading.k) for reading in self.runners_up], last="or")
            lines.append(f"The data can also be read as k = {ks}.")
        lines.append(f"Scaling: {self.scaling}.")
        if contrasts is not None:
            lines += self._about_columns(contrasts)
        if count := int(self.outliers.sum()):
            lines.append(f"{count:,} {'row is an outlier' if count == 1 else 'rows are outliers'}.")
        return " ".join([*lines, *self.notes])

    def _about_columns(self, contrasts: Contrasts) -> list[str]:
        if (deciding := contrasts.deciding_column()) is not None:
            return [sentences.one_column_decides(deciding)]
        used, schema = self._model.space.sources(), self._model.space.schema
        if schema.metric != "euclidean" or schema.is_wide or len(used) == schema.n_columns:
            return []
        if len(used) > _MOST_COLUMNS_NAMED:
            return [f"{len(used)} of the {schema.n_columns} columns carry the structure."]
        names = [sentences.column_name(contrasts.columns[column]) for column in used]
        return [f"The structure is in {in_prose(names)}."]

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the rows, projected if there are more than two columns."""
        view, _ = lay_out(self._given.data, self.labels, self._given.metric, self._model.transform)
        names = view.axes or ["first principal axis", "second principal axis"]
        ax = draw_clusters(view.points, self.labels[view.rows], ax, names)
        ax.set_title(f"{sentences.headline(self)}, confidence {self.confidence:.2f}")
        return ax

    def to_html(self, path: str | os.PathLike[str] | None = None) -> str:
        """The command's report as one self-contained page, written to ``path`` if given."""
        page = choice_page(self, self._contrasts)
        if path is not None:
            with drafts([Path(path)]) as draft:
                draft[Path(path)].write_text(page, encoding="utf-8", errors="replace")
        return page

    def __repr__(self) -> str:
        others = [reading.k for reading in self.runners_up]
        return (
            f"Choice(k={self.k}, confidence={self.confidence:.2f}, runners_up={others}, "
            f"scaling={self.scaling!r})"
        )

    def _repr_html_(self) -> str:
        table = self.clusters.to_html(
            float_format="{:.2f}".format, na_rep="–", max_rows=20, border=0
        )
        return f"<div><p>{escape(self.summary())}</p>{table}</div>"
