"""Keep the clusters that were found, and give new rows a place in them."""

import os
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from symlib._kernels.neighbours import nearest
from symlib._types import Floats, Ints
from symlib._wording import counted
from symlib.io.options import Precedent
from symlib.report.sentences import percent
from symlib.structure.assignment import Model
from symlib.structure.inputs import Matrix, check_weights
lazy from symlib.io.reading import read_table
lazy from symlib.io.saved import save
lazy from symlib.structure.result import Choice

SHIFT_LEVEL, SHUFFLES = 0.01, 9_999
_MOST_CASES = 1e8  # NumPy draws from no more than a billion


@dataclass(frozen=True, eq=False)
class Assignment:
    """New rows, placed in clusters that were found before.

    Attributes
    ----------
    labels, firmness : ndarray of shape (n_rows,)
        As in ``Choice``.
    outliers : ndarray of bool, shape (n_rows,)
        Rows unlike any that were seen, whose label is only the nearest of poor matches: those
        that ``Choice.outliers`` would mark, those with a value more than its column's whole range
        beyond that range, and those with nothing in any column that is used.
    outlier_share_before : float
        The share of the old rows that were outliers. New rows from the same source may have about
        twice that, since an old row counted itself among its neighbours.
    shares : DataFrame
        Each cluster's share of the rows, or of their weight, ``before`` and ``now``.
    shift_p_value : float
        The chance of shares this unlike if old and new rows came from one source: Pearson's
        statistic, against 9,999 shuffles of the rows between old and new.
    shifted : bool
        Whether that chance is under 0.01.
    """

    labels: Ints = field(repr=False)
    firmness: Floats = field(repr=False)
    outliers: np.ndarray = field(repr=False)
    outlier_share_before: float
    shares: pd.DataFrame = field(repr=False)
    shift_p_value: float

    @property
    def shifted(self) -> bool:
        return self.shift_p_value < SHIFT_LEVEL

    def summary(self) -> str:
        """The result in plain words."""
        count, k = int(self.outliers.sum()), len(self.shares)
        lines = [f"Placed {counted(len(self.labels), 'row')} in {counted(k, 'known cluster')}."]
        if count:
            lines.append(
                f"{counted(count, 'row')} ({percent(self.outliers.mean())}) "
                f"{'is' if count == 1 else 'are'} unlike the old rows, of which "
                f"{percent(self.outlier_share_before)} were outliers themselves."
            )
        else:
            lines.append("None is unlike the old rows.")
        chance = f"p = {self.shift_p_value:.2g}" if self.shift_p_value >= 0.001 else "p < 0.001"
        if self.shifted:
            most = (self.shares["now"] - self.shares["before"]).abs().idxmax()
            before, now = map(percent, self.shares.loc[most])
            lines.append(f"The clusters' shares have shifted ({chance}):")
            lines.append(f"cluster {most} went from {before} to {now}.")
        elif k > 1:
            lines.append(f"There is no clear shift in the clusters' shares ({chance}).")
        return " ".join(lines)


@dataclass(frozen=True, eq=False, repr=False)
class Clustering:
    """What ``load`` returns: all of a ``Choice`` that it takes to place new rows.

    Attributes
    ----------
    k : int
    sizes : ndarray of shape (k,)
        The number of rows, or their weight, that each cluster had.
    columns : list of str or None
        The names that a DataFrame's columns are matched to; None if they go by position.
    metric : str
    """

    sizes: np.ndarray
    _model: Model
    _outlier_radii: Floats
    _bounds: Floats  # the lowest and highest familiar value of each column; empty if any will do
    _n_cases: float
    _outlier_share: float
    _precedent: Precedent = field(default_factory=Precedent)

    @classmethod
    def _of(cls, choice: Choice) -> Clustering:
        model, radii, given = choice._model, choice._outlier_radii, choice._given
        if np.isinf(radii).any() and len(model.anchors) > 1:  # a cluster of one repeated row
            apart = np.zeros(len(radii))
            np.maximum.at(apart, model.labels, nearest(model.anchors, 1)[0][:, 0])
            radii = np.where(np.isinf(radii), apart / 4, radii)
        bounds, n_cases = _bounds(model, given.data), _n_cases(len(choice.labels), given.weights)
        share = float(choice.outliers.mean())
        return cls(choice.sizes, _without_names(model), radii, bounds, n_cases, share)

    @property
    def k(self) -> int:
        return len(self.sizes)

    @property
    def columns(self) -> list[str] | None:
        return self._model.space.schema.names

    @property
    def metric(self) -> str:
        return self._model.space.schema.metric

    def predict(self, X: Any) -> Ints:
        """Give new rows a cluster, by the rule that labelled the old ones."""
        return self._model.place(self._read(X)).labels

    def transform(self, X: Any) -> Floats:
        """Put rows into the space that was clustered."""
        return self._model.space.coordinates(self._read(X))

    def assign(self, X: Any, sample_weight: ArrayLike | None = None) -> Assignment:
        """As ``predict``, but also say which rows fit, and whether the shares have shifted."""
        values = self._read(X)
        weights = check_weights(sample_weight, values.shape[0])
        placed = self._model.place(values)
        outliers = (placed.radii > self._outlier_radii[placed.labels]) | self._are_strange(values)
        sizes = pd.DataFrame(
            {"before": self.sizes, "now": np.bincount(placed.labels, weights, self.k)}
        )
        shares = (sizes / sizes.sum()).rename_axis("cluster")
        counts = shares.to_numpy() * [self._n_cases, _n_cases(len(outliers), weights)]
        p_value = _shift_p_value(*counts.round().astype(np.int64).T)
        return Assignment(
            placed.labels, placed.firmness, outliers, self._outlier_share, shares, p_value
        )

    def read_table(self, path: str | os.PathLike[str], **options: Any) -> Any:
        """As ``symlib.read_table``, but each column keeps the role that it had before."""
        return read_table(path, **options, precedent=self._file_rules())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file for ``symlib.load``. It holds some of the rows, scaled."""
        save(self, path)

    def _file_rules(self) -> Precedent:
        schema, idle = self._model.space.schema, _idle(self._model)
        names = [name for c, name in enumerate(schema.names or ()) if c not in idle]
        levels = {
            name: schema.levels[c]
            for c, name in enumerate(schema.names or ())
            if c in schema.levels
        }
        return replace(
            self._precedent,
            columns=names or self._precedent.columns,
            n_columns=schema.n_columns,
            categories=levels,
            metric=schema.metric,
        )

    def _read(self, X: Any) -> Matrix:
        """A column with no bearing on the clusters is no reason to refuse a row."""
        space, names = self._model.space, self.columns
        X = X.to_pandas() if hasattr(X, "to_pandas") else X
        if names and isinstance(X, pd.DataFrame) and (X := X.rename(columns=str)).columns.is_unique:
            if idle := [names[column] for column in _idle(self._model)]:
                X = X.drop(columns=idle, errors="ignore")
                X = X.reindex(columns=[*X.columns, *idle])
            for column in space.schema.levels.keys() - set(space.sources()):
                if (name := names[column]) in X:
                    text, known = X[name].astype(str), space.schema.levels[column]
                    is_known = text.isin(known) | text.str.removesuffix(".0").isin(known)
                    X[name] = X[name].astype(object).where(is_known)
        return space.schema.read(X)

    def _are_strange(self, X: Matrix) -> np.ndarray:
        """What the coordinates hide: they shorten tails, drop minor axes and fill gaps."""
        space = self._model.space
        used = space.sources()
        if sparse.issparse(X) and not self._bounds.size:
            return np.diff(X[:, used].indptr) == 0
        strange = np.zeros(X.shape[0], bool)
        for start in range(0, X.shape[0], step := 1 + 1_000_000 // X.shape[1]):
            block = _known(self._model, X[start : start + step])[:, used]
            low, high = self._bounds[:, used] if self._bounds.size else (-np.inf, np.inf)
            is_far = ((block < low) | (block > high)).any(axis=1)
            strange[start : start + step] = is_far | np.isnan(block).all(axis=1)
        return strange

    def __repr__(self) -> str:
        n_columns = self._model.space.schema.n_columns
        return f"Clustering(k={self.k}, metric={self.metric!r}, n_columns={n_columns})"


def _idle(model: Model) -> set[int]:
    """The columns that gave no feature: constants, derived ones, and text that names each row."""
    if (columns := model.space.columns) is None:
        return set()
    return set(range(len(columns.codes))) - set(model.space.schema.with_flags(columns.sources))


def _without_names(model: Model) -> Model:
    """The values of such text are of no use, and may be private."""
    space = model.space
    if space.columns is None or not (idle := _idle(model) & space.schema.categories.keys()):
        return model
    idle -= {min(run) for run in space.schema.one_hot}
    schema = replace(space.schema, levels=space.schema.levels | {column: [] for column in idle})
    places = space.columns.places | dict.fromkeys(idle, np.empty(0))
    columns = replace(space.columns, places=places)
    return replace(model, space=replace(space, schema=schema, columns=columns))


def _known(model: Model, X: Matrix) -> Floats:
    """The values, with NaN in place of each code for "missing"."""
    X = X.toarray() if sparse.issparse(X) else X.astype(float, copy=False)
    columns = model.space.columns
    return X if columns is None else np.where(columns.codes == X, np.nan, X)


def _bounds(model: Model, X: Any) -> Floats:
    schema = model.space.schema
    if model.space.columns is None and schema.metric != "precomputed":
        return np.empty((2, 0))
    values = _known(model, schema.read(X))
    low, high = np.nan_to_num([np.fmin.reduce(values), np.fmax.reduce(values)])
    # Some of an image's pixels, or of an embedding's entries, hardly vary.
    margin = np.maximum(high - low, (high - low).max() * schema.is_wide)
    return np.array([low - margin, high + margin])


def _n_cases(n_rows: int, weights: Floats | None) -> float:
    """Whole weights count cases. Others, as in a survey, are worth Kish's effective number."""
    if weights is None:
        return float(n_rows)
    total = float(weights.sum())
    return min(total if (weights % 1 == 0).all() else total**2 / (weights**2).sum(), _MOST_CASES)


def _shift_p_value(before: Ints, now: Ints) -> float:
    """Shuffling holds for clusters of a few rows too, where the chi-squared law does not."""
    both = before + now
    if now.sum() == 0:
        return 1.0
    drawn = np.random.default_rng(0).multivariate_hypergeometric(both, int(now.sum()), SHUFFLES)
    expected = both * (now.sum() / both.sum())
    misfits = ((np.vstack([now, drawn]) - expected) ** 2 / both.clip(1)).sum(axis=1)
    return float(np.mean(misfits >= misfits[0] * (1 - 1e-9)))
