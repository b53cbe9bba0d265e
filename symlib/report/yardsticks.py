"""A clustering's indices beside two yardsticks: k-means, and the same labels shuffled."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
lazy from sklearn.cluster import KMeans

import symlib
from symlib._wording import counted, listed, quoted
from symlib.metrics.indices import IndexChoice, find_indices

_YARDSTICK_ROWS = 20_000
# The usual rule of thumb, after Kaufman and Rousseeuw's "Finding Groups in Data" (1990).
_SILHOUETTE_BANDS = (
    (0.7, "the groups are very compact"),
    (0.5, "the groups are fairly compact"),
    (0.25, "the groups are loose, or are not round"),
    (-np.inf, "the groups overlap, or are far from round"),
)


def beside_yardsticks(
    data: pd.DataFrame,
    labels: pd.Series,
    indices: IndexChoice = None,
    *,
    standardise: bool = False,
    seed: int = 0,
) -> tuple[pd.DataFrame, list[str]]:
    """A row per index, with the columns better, scores, k_means and shuffled, and some cautions.

    The scores are exact. Past 20,000 rows the yardsticks come from a sample, and a further column,
    sample, scores the labels on the same rows.
    """
    notes: list[str] = []
    codes, names = pd.factorize(labels)
    if not 1 < len(names) < len(labels):
        raise ValueError(
            f"Column {quoted(labels.name)} has {counted(len(names), 'label')} in "
            f"{counted(len(labels), 'row')}. An index needs at least 2 clusters, and fewer than "
            "one for each row."
        )
    if alone := int((np.bincount(codes) == 1).sum()):
        notes.append(
            f"{counted(alone, 'label')} with a single row. That flatters several indices, "
            "and may be a slip of typing."
        )
    X = _scaled(data, standardise, notes)
    rng = np.random.default_rng(seed)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # what is too slow goes into the notes
        values: dict[str, Any] = {"scores": symlib.scores(X, codes, indices)}
        if len(X) > _YARDSTICK_ROWS:
            one_of_each = np.unique(codes, return_index=True)[1]
            rows = np.union1d(rng.choice(len(X), _YARDSTICK_ROWS, replace=False), one_of_each)
            X, codes = X[rows], codes[rows]
            values["sample"] = symlib.scores(X, codes, indices)
            notes.append(
                "Many indices change with the number of rows, so compare k-means and shuffled "
                f"with sample: your labels on the same {len(rows):,} random rows."
            )
        k_means = KMeans(n_init=int(np.clip(200 // len(names), 1, 10)))
        sweep = symlib.sweep(X, [len(names)], clusterer=k_means, indices=indices, random_state=seed)
        values["k_means"] = sweep.curves.iloc[0]
        values["shuffled"] = symlib.scores(X, rng.permutation(codes), indices)
    if slow := values["scores"].attrs.get("left_out"):
        notes.append(f"Too slow on all the rows: {listed(slow, 27)}. --indices can ask for them.")
    wanted = find_indices(indices)
    frame = pd.DataFrame(values).reindex([index.name for index in wanted])
    frame.insert(0, "better", [index.direction for index in wanted])
    return frame, notes


def _scaled(data: pd.DataFrame, standardise: bool, notes: list[str]) -> np.ndarray:
    X = data.to_numpy(float)
    variances = X.var(axis=0)
    if standardise:
        return (X - X.mean(axis=0)) / np.sqrt(np.where(variances > 0, variances, 1))
    if X.shape[1] > 1 and variances.max() > 0.9 * variances.sum():
        notes.append(
            f"{data.columns[variances.argmax()]} holds over 90% of the variance, so the "
            "other columns hardly count. If the units differ, add --standardise."
        )
    return X


def verdict(values: pd.DataFrame, labels: pd.Series) -> str:
    """The table of ``beside_yardsticks`` in a few sentences."""
    signs = np.where(values["better"] == "high", 1, -1)
    own = values.get("sample", values["scores"])
    ties = np.isclose(own, values["k_means"], rtol=1e-9, atol=0)
    wins = ((signs * own > signs * values["k_means"]) & ~ties).sum()
    words = (
        f"{labels.name} divides {len(labels):,} rows into {labels.nunique():,} groups. Of "
        f"{len(values)} ind{'ices' if len(values) > 1 else 'ex'}, it beats k-means with the same k "
        f"on {wins}{f' (level on {ties.sum()})' if ties.any() else ''}."
    )
    if "silhouette" in values.index:
        silhouette = values["scores"].fillna(own)["silhouette"]
        meaning = next(words for least, words in _SILHOUETTE_BANDS if silhouette > least)
        words += f" A silhouette of {silhouette:.2f}, on a scale of -1 to 1, says that {meaning}."
    return words
