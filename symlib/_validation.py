"""Check input once, at the boundary, and say what is wrong and where."""

from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from symlib._types import Floats, Ints

# The symmetry indices raise lengths to the fourth power, which must fit in a float64.
LARGEST_MAGNITUDE = 1e60
SMALLEST_MAGNITUDE = 1e-60


def check_data(X: Any, name: str = "X") -> Floats:
    """Return a read-only, C-contiguous float64 matrix of finite values."""
    values = as_matrix(X, name)
    flat = values.reshape(-1)
    with np.errstate(all="ignore"):
        squares = flat @ flat  # one pass finds NaN, infinity and extreme values alike
    if not SMALLEST_MAGNITUDE**2 * flat.size < squares < LARGEST_MAGNITUDE**2:
        check_values(X, values, name)
    return values


def as_matrix(X: Any, name: str = "X", *, keep_float32: bool = False) -> Floats:
    """Convert as ``check_data`` does, but leave the values unread. A vector is one column."""
    if hasattr(X, "toarray"):
        raise ValueError(f"{name} is a sparse matrix; pass {name}.toarray().")
    try:
        cells = np.asarray(X)
    except ValueError:
        raise ValueError(_describe_ragged(X, name)) from None
    if cells.ndim == 1:
        cells = cells[:, None]
    if cells.ndim != 2 or cells.size == 0:
        raise ValueError(
            f"{name} must be a table with at least one row and one column; "
            f"its shape is {np.shape(X)}."
        )
    if cells.dtype.kind in "cMm":
        raise ValueError(f"{name} holds {cells.dtype} values; convert them to real numbers.")
    kind = np.float32 if keep_float32 and cells.dtype == np.float32 else np.float64
    try:
        values: Floats = np.ascontiguousarray(cells, dtype=kind)
    except ValueError, TypeError:
        raise _first_non_number(X, cells, name) from None
    if np.ma.is_masked(X):
        values = np.where(np.ma.getmaskarray(X).reshape(values.shape), np.nan, values)
    values = values.view()
    values.flags.writeable = False
    return values


def check_values(X: Any, values: Floats, name: str = "X", *, gaps_allowed: bool = False) -> None:
    """Raise for the first value of ``values = as_matrix(X)`` that no index could use."""
    if SMALLEST_MAGNITUDE <= float(max(values.max(), -values.min())) <= LARGEST_MAGNITUDE:
        return
    magnitudes = np.abs(values, dtype=np.float64)
    if gaps_allowed:
        magnitudes[np.isnan(magnitudes)] = 0
    usable = magnitudes <= LARGEST_MAGNITUDE
    if not usable.all():
        row, column = divmod(int(usable.argmin()), values.shape[1])
        value, place = values[row, column], _place(X, row, column)
        if np.isfinite(value):
            raise ValueError(
                f"{name} has {value:g} at {place}, beyond the limit of {LARGEST_MAGNITUDE:g}; "
                "rescale the data, or drop the row if this marks a missing value."
            )
        what = "a missing value (NaN)" if np.isnan(value) else "an infinity"
        raise ValueError(f"{name} has {what} at {place}; drop that row or fill the value in.")
    if 0 < magnitudes.max() < SMALLEST_MAGNITUDE:
        raise ValueError(f"Every value of {name} is under {SMALLEST_MAGNITUDE:g}; rescale it.")


def looks_like_distances(X: Any) -> bool:
    """Whether ``X`` is a dense square matrix of distances between its rows, to within rounding."""
    if hasattr(X, "toarray"):
        return False
    try:
        shape = np.shape(X)
        if len(shape) != 2 or shape[0] != shape[1] or shape[0] < 3:
            return False
        values = np.asarray(X, dtype=np.float64)
    except ValueError, TypeError:  # ragged, or not numbers
        return False
    # A network's table of links is symmetric with an empty diagonal too, but mostly zero.
    return is_symmetric_and_hollow(values) and 2 * int(np.count_nonzero(values)) > values.size


def is_symmetric_and_hollow(values: Floats) -> bool:
    """Whether a square matrix is symmetric and not negative, with a zero diagonal, or nearly."""
    slack = 1e-5 * values.max()
    return bool(
        slack < np.inf
        and max(np.abs(values.diagonal()).max(), -values.min()) <= slack
        # Row by row, so that no second matrix is held.
        and all(np.abs(row - values[:, i]).max() <= slack for i, row in enumerate(values))
    )


def check_coordinates(X: Any, clusterer: Any = None) -> None:
    """Refuse distances where coordinates are needed: every index would be silently wrong."""
    settings = clusterer.get_params() if hasattr(clusterer, "get_params") else {}
    precomputed = [
        f"{name}={settings[name]!r}"
        for name in ("metric", "affinity", "kernel")
        if str(settings.get(name)).startswith("precomputed")
    ]
    if precomputed:
        cause = f"With {precomputed[0]}, X is a matrix that compares rows with rows"
    elif looks_like_distances(X):
        cause = "X is a square matrix of distances"
    else:
        return
    raise ValueError(
        f"{cause}, but the indices need coordinates. Use the table that the matrix came from, or "
        "make coordinates with sklearn.manifold.MDS, and a clusterer that takes coordinates. "
        "choose_k(X, metric='precomputed') finds clusters in distances as they are."
    )


def _place(X: Any, row: int, column: int) -> str:
    label = repr(list(X.columns)[column]) if hasattr(X, "columns") else column
    return f"row {row}, column {label}"


def _describe_ragged(X: Any, name: str) -> str:
    lengths = [len(row) if hasattr(row, "__len__") else 1 for row in X]
    for row, length in enumerate(lengths):
        if length != lengths[0]:
            return (
                f"Row {row} of {name} has {length} values and row 0 has {lengths[0]}; "
                "give every row the same number."
            )
    return f"{name} has cells that hold several values; give it one number in each cell."


def _first_non_number(X: Any, cells: np.ndarray, name: str) -> Exception:
    for (row, column), cell in np.ndenumerate(cells):
        try:
            float(cell)
        except (ValueError, TypeError) as error:
            place = _place(X, row, column)
            if isinstance(cell, dict | list | set | tuple):
                return TypeError(f"{name} has a collection at {place}: {error}.")
            if pd.isna(cell):
                return ValueError(
                    f"{name} has a missing value at {place}; drop that row or fill the value in."
                )
            return ValueError(
                f"{name} has {str(cell)!r} at {place}, which is not a number; "
                "correct the value or leave the column out."
            )
    return ValueError(f"{name} cannot be read as numbers.")


def check_labels(
    labels: Any, n_rows: int | None = None, noise: Any = None, name: str = "labels"
) -> tuple[Ints, Ints]:
    """Return codes from 0 to k − 1, with −1 for noise, and the size of each cluster."""
    # NumPy would turn a list's NaN into the text "nan" if it stood among strings.
    values = np.asarray(labels, dtype=object if isinstance(labels, list | tuple) else None)
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim != 1 or len(values) == 0:
        raise ValueError(f"{name} must hold one label per row; its shape is {values.shape}.")
    if n_rows is not None and len(values) != n_rows:
        raise ValueError(
            f"There are {n_rows} rows but {len(values)} {name}; give one label per row."
        )
    if values.dtype.kind in "iu" and noise in (None, -1):
        codes = np.ascontiguousarray(values, dtype=np.int64)
        if (last := int(codes.view(np.uint64).max())) < len(codes):  # negative codes read as huge
            sizes = _counts(codes, last + 1)
            if sizes.all():
                return codes, sizes
    codes, names = pd.factorize(values)
    if codes.min() < 0:
        raise ValueError(
            f"{name} has a missing value at row {codes.argmin()}; label the row or drop it."
        )
    if noise is not None:
        kept = np.array([not (label == noise or str(label) == str(noise)) for label in names])
        if not kept.all():
            codes = np.where(kept, kept.cumsum() - 1, -1)[codes]
            return codes, np.bincount(codes + 1)[1:]
    return codes, np.bincount(codes)


def _counts(codes: Ints, k: int) -> Ints:
    """``np.bincount``, which for few clusters would take a quarter of a quick index's time."""
    if k > 24:
        return np.bincount(codes)
    small = codes.astype(np.uint8)
    return np.array([np.count_nonzero(small == code) for code in range(k)], np.int64)


def check_cluster_count(k: int, n_rows: int) -> None:
    """Raise unless a partition of this size has a validity index."""
    if k == 0:
        raise ValueError("Every row is labelled as noise, so there is nothing to score.")
    if k == 1:
        raise ValueError(
            "The labels make 1 cluster, and an index needs at least 2 to compare. "
            "choose_k can tell whether the data have clusters at all."
        )
    if k == n_rows:
        raise ValueError(
            f"Each of the {n_rows} rows is a cluster of its own; use at most {n_rows - 1} clusters."
        )


def check_count(value: Any, name: str, least: int = 1) -> int:
    """Return a whole number of at least ``least``."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}.")
    return int(value)


def check_k(k: Any, n_rows: int, name: str = "k") -> int:
    """Return a number of clusters that the rows can fill."""
    if check_count(k, name) > n_rows:
        raise ValueError(
            f"{name}={k} is more than the number of rows (n_samples={n_rows}); "
            "ask for fewer clusters."
        )
    return int(k)


def check_fuzzifier(m: Any, *, crisp_allowed: bool = False) -> float:
    """Return the exponent on fuzzy memberships."""
    if not isinstance(m, Real) or not (1 < float(m) < np.inf or (crisp_allowed and m == 1)):
        raise ValueError(f"The fuzzifier m must be a number above 1 (2 is usual), not {m!r}.")
    return float(m)


def check_memberships(memberships: Any, n_rows: int) -> Floats:
    """Return an n × k matrix whose rows are shares."""
    shares = as_matrix(memberships, "memberships")
    check_values(memberships, shares, "memberships")
    if len(shares) != n_rows:
        remedy = "transpose it" if shares.shape[1] == n_rows else "give it one row per row of X"
        raise ValueError(f"memberships has shape {shares.shape} for {n_rows} rows; {remedy}.")
    # The slack admits shares that were saved with two decimals.
    wrong = (shares.min(axis=1) < 0) | (np.abs(shares.sum(axis=1) - 1) > 0.03)
    if wrong.any():
        raise ValueError(
            f"Row {wrong.argmax()} of memberships is {shares[wrong.argmax()]}; "
            "each row must be non-negative and add up to 1."
        )
    if not shares.any(axis=0).all():
        empty = shares.any(axis=0).argmin()
        raise ValueError(f"Column {empty} of memberships is all zero; drop that empty cluster.")
    return shares


def check_seed(random_state: Any) -> np.random.Generator:
    """Return a generator without touching NumPy's global one."""
    if isinstance(random_state, np.random.RandomState):
        random_state = random_state.randint(2**31 - 1)
    try:
        return np.random.default_rng(random_state)
    except TypeError, ValueError:
        raise ValueError(
            "random_state must be None, a whole number of at least 0, or a NumPy generator, "
            f"not {random_state!r}."
        ) from None
