"""Check what the user passed, and make it one matrix of numbers, with NaN for gaps."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd
from scipy import sparse

from symlib import _validation
from symlib._types import Floats
from symlib._wording import listed

Metric = Literal["euclidean", "cosine", "haversine", "precomputed"]
# An array or a CSR array. Float32 arrays are kept, for memory; convert each piece that you take.
Matrix = Any
# The flags that code one category: each column, and the value above which its flag is raised.
OneHot = dict[int, float]

MAX_ROWS = 10_000_000
MAX_COLUMNS = 20_000
MAX_SPARSE_COLUMNS = 2_000_000
# Up to this many columns are read one by one, as a table. More are read together, as a vector.
WIDEST_TABLE = 48


@dataclass(frozen=True)
class Schema:
    """What the columns were, so that new rows are read in the same way."""

    metric: Metric
    n_columns: int
    names: list[str] | None
    levels: dict[int, list[str]]  # for each column of categories; a cell is its place in the list
    one_hot: list[OneHot] = field(default_factory=list)

    @property
    def categories(self) -> dict[int, int]:
        """The number of levels in each column of categories, once the flags are folded."""
        flags = {column for run in self.one_hot for column in run}
        plain = {column: len(own) for column, own in self.levels.items() if column not in flags}
        return plain | {min(run): 1 + len(run) for run in self.one_hot}

    @property
    def is_wide(self) -> bool:
        """Whether the columns are too many to be read one by one."""
        return self.n_columns - sum(len(run) - 1 for run in self.one_hot) > WIDEST_TABLE

    def with_flags(self, columns: Iterable[int]) -> list[int]:
        """These columns, and the flags that were folded into them."""
        runs = {min(run): run for run in self.one_hot}
        return sorted({each for column in columns for each in runs.get(column, [column])})

    def read(self, X: Any) -> Matrix:
        """The rows as the later stages take them."""
        return self.folded(self.numbers(X))

    def folded(self, values: Matrix) -> Matrix:
        """Each run's first column says which flag is raised, 0 for none. The others become gaps."""
        values = values.copy() if self.one_hot else values
        for run in self.one_hot:
            flags = values[:, list(run)]
            raised = flags > list(run.values())
            none = np.where(np.isnan(flags).any(axis=1), np.nan, 0)
            values[:, list(run)] = np.nan
            values[:, min(run)] = np.where(raised.any(axis=1), 1 + raised.argmax(axis=1), none)
        return values

    def numbers(self, X: Any) -> Matrix:
        """The rows as numbers. The columns of a DataFrame are matched by name."""
        X = _as_frame(X)
        if isinstance(X, pd.DataFrame) and self.names is not None:
            X = self._matched(X)
        elif self.levels:
            X = pd.DataFrame(X)
        if (shape := _shape(X))[1] != self.n_columns:
            raise ValueError(
                f"X has {shape[1]} columns, but the clusters were found in {self.n_columns}."
            )
        if (
            sparse.issparse(X)
            and self.is_wide
            and not (self.one_hot or self.metric == "precomputed")
        ):
            return _checked_sparse(X)
        if isinstance(X, pd.DataFrame):
            X = self._coded(X)
        cells = X.toarray() if sparse.issparse(X) else X
        is_table = self.metric in ("euclidean", "cosine")
        values = _validation.as_matrix(cells, keep_float32=is_table)
        _validation.check_values(X, values, gaps_allowed=is_table)
        _check_domain(values, self.metric)
        return values

    def _matched(self, X: pd.DataFrame) -> pd.DataFrame:
        given, wanted = [str(name) for name in X.columns], self.names or []
        if given == wanted:
            return X
        counts = pd.Series(given).value_counts()
        if missing := [repr(name) for name in wanted if name not in counts]:
            raise ValueError(f"X lacks {listed(missing)}, in which the clusters were found.")
        if twice := [name for name in wanted if counts[name] > 1]:
            raise ValueError(f"X has several columns named {twice[0]!r}; give each its own name.")
        return X.iloc[:, [given.index(name) for name in wanted]]

    def _coded(self, X: pd.DataFrame) -> pd.DataFrame:
        X = X.copy(deep=False)
        for place, (name, kind) in enumerate(X.dtypes.items()):
            if place in self.levels:
                codes, found = _factorized(X.iloc[:, place])
                places = pd.Index(self.levels[place]).get_indexer(found)
                if places.min(initial=0) < 0:
                    raise ValueError(
                        f"Column {name!r} has the category {found[places.argmin()]!r}, which was "
                        "not there when the clusters were found; correct it, or leave it empty."
                    )
                X.isetitem(place, np.append(places, np.nan)[codes])
            elif kind.kind in "Mm":
                raise ValueError(
                    f"Column {name!r} holds dates or durations; make them numbers, such as days, "
                    "or leave the column out."
                )
            elif not isinstance(kind, np.dtype) or kind.kind == "O":
                X.isetitem(place, X.iloc[:, place].to_numpy(object, na_value=np.nan))
        return X


def describe(X: Any, metric: Metric) -> Schema:
    """Find which columns are categories, and refuse what is too large or of the wrong kind."""
    if metric not in get_args(Metric):
        known = listed([repr(name) for name in get_args(Metric)])
        raise ValueError(f"The metrics are {known}; for {metric!r}, pass precomputed distances.")
    X = _as_frame(X)
    n, d = _shape(X)
    most = MAX_SPARSE_COLUMNS if sparse.issparse(X) else MAX_COLUMNS
    if n > MAX_ROWS or (d > most and metric != "precomputed"):
        raise ValueError(
            f"X has {n:,} rows and {d:,} columns; at most {MAX_ROWS:,} rows and {most:,} columns "
            "can be clustered. Pass a random sample of the rows, or fewer columns."
        )
    if metric == "precomputed":
        _check_distances(X)
        return Schema(metric, d, None, {})
    if _validation.looks_like_distances(X):
        raise ValueError('X looks like a matrix of distances; pass metric="precomputed".')
    if not isinstance(X, pd.DataFrame):
        return Schema(metric, d, None, {})
    levels = {
        place: sorted(set(_factorized(X.iloc[:, place])[1]))
        for place, kind in enumerate(X.dtypes)
        if kind.kind not in "iufcMm" and _holds_categories(X.iloc[:, place])
    }
    if levels and metric != "euclidean":
        name = X.columns[min(levels)]
        raise ValueError(f"Column {name!r} holds categories, and metric={metric!r} needs numbers.")
    return Schema(metric, d, [str(name) for name in X.columns], levels)


def check_weights(sample_weight: Any, n_rows: int) -> Floats | None:
    """Return a weight for each row."""
    if sample_weight is None:
        return None
    weights = _validation.check_data(sample_weight, "sample_weight")
    if weights.shape != (n_rows, 1):
        raise ValueError(f"sample_weight has shape {np.shape(sample_weight)}; X has {n_rows} rows.")
    if weights.min() < 0:
        raise ValueError(f"sample_weight is negative at row {weights.argmin()}.")
    if weights.max() == 0:
        raise ValueError("sample_weight is zero for every row; at least one weight must be more.")
    return weights[:, 0].copy()


def _as_frame(X: Any) -> Any:
    if isinstance(X, str | os.PathLike):
        raise ValueError(f"X is a path; read the file first, with symlib.read_table({str(X)!r}).")
    if hasattr(X, "to_pandas"):  # Arrow and Polars
        X = X.to_pandas()
    return X.to_frame() if isinstance(X, pd.Series) else X


def _shape(X: Any) -> tuple[int, ...]:
    shape = getattr(X, "shape", ())
    return shape if len(shape) == 2 and min(shape) else _validation.as_matrix(X).shape


def _factorized(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    codes, found = pd.factorize(column)
    # Whole numbers become floats when a gap joins them, and must still match.
    whole = (int(each) if isinstance(each, float) and each.is_integer() else each for each in found)
    return codes, [str(each) for each in whole]


def _holds_categories(column: pd.Series) -> bool:
    """Text that is mostly numbers is a measurement with a slip in it, which reading will name."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return True
    kind = pd.api.types.infer_dtype(column)
    if kind in ("date", "datetime", "time", "timedelta", "period"):
        return False
    distinct = pd.Series(column.dropna().astype(str).unique())
    numbers = pd.to_numeric(distinct, errors="coerce").notna()
    return kind == "boolean" or not (numbers.all() or (numbers.sum() > 9 and numbers.mean() > 0.8))


def _checked_sparse(X: Any) -> Matrix:
    rows = sparse.csr_array(X, dtype=np.float64, copy=True)
    rows.sum_duplicates()
    rows.eliminate_zeros()
    if not (usable := np.abs(rows.data) <= _validation.LARGEST_MAGNITUDE).all():
        cell = usable.argmin()
        raise ValueError(
            f"X has {rows.data[cell]} at row {rows.indptr.searchsorted(cell, 'right') - 1}, column "
            f"{rows.indices[cell]}; a sparse matrix must hold finite numbers."
        )
    return rows


def _check_distances(X: Any) -> None:
    if sparse.issparse(X):
        raise ValueError('metric="precomputed" needs every distance, so X cannot be sparse.')
    values = _validation.check_data(X)
    if values.shape[0] != values.shape[1]:
        raise ValueError(f"Precomputed distances must be square; X has shape {values.shape}.")
    if not _validation.is_symmetric_and_hollow(values):
        raise ValueError(
            "Precomputed distances must be symmetric and not negative, with zeros on the diagonal. "
            "If X holds similarities, pass X.max() - X."
        )


def _check_domain(values: Floats, metric: Metric) -> None:
    if metric == "haversine" and (
        values.shape[1] != 2 or (np.abs(values) > [np.pi / 2 + 1e-6, 2 * np.pi + 1e-6]).any()
    ):
        raise ValueError(
            'metric="haversine" needs two columns, latitude then longitude, in radians; '
            "convert degrees with np.radians."
        )
    if np.isnan(values[:, 0]).any() and np.isnan(values).all():
        raise ValueError("Every cell of X is missing.")
