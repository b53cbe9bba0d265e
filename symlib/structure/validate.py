"""validate: the stages of choose_k for one candidate, the user's."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from symlib._types import Ints
from symlib._validation import check_labels, check_seed
from symlib.structure.borders import clusters_to_test, measure_borders
from symlib.structure.evidence import Examiner
from symlib.structure.inputs import Metric
from symlib.structure.pipeline import one_blas_thread, prepare
from symlib.structure.recipe import Recipe
from symlib.structure.result import Given
from symlib.structure.significance import LEVEL, p_values, pooled_strength
from symlib.structure.validation import Examined, Validation

MAX_CLUSTERS = 1_000


def validate(
    X: Any,
    labels: ArrayLike,
    clusterer: Any = None,
    *,
    metric: Metric = "euclidean",
    sample_weight: ArrayLike | None = None,
    random_state: Any = 0,
) -> Validation:
    """Test whether clusters from any tool are separate groups, or pieces of one cloud.

    Clusters are separate if the rows thin out between them by more than they do when a clustering
    method cuts up data that has none. The labels may have been fitted to these same rows.

    Parameters
    ----------
    X : array-like, DataFrame or sparse matrix of shape (n_rows, n_columns)
        Whatever ``choose_k`` takes, and read and scaled in the same way. Pass every row that was
        clustered: leaving out the noise, or the doubtful rows, digs valleys that were not there.
    labels : array-like of shape (n_rows,)
        Numbers, text or categories, for at most 1,000 clusters. −1 is noise; in the test such a row
        counts for the cluster nearest to it. So does a cluster of under ten rows, if another is
        over ten times its size.
    clusterer : estimator or callable, optional
        The method that gave the labels: an object with ``fit_predict``, or a function from rows to
        labels. It is rerun on 20 resamples when ``clusters`` is first read, and bears on nothing
        but their stability.
    metric, sample_weight, random_state
        As for ``choose_k``.

    Returns
    -------
    Validation

    Examples
    --------
    >>> import symlib
    >>> wine = symlib.datasets.load("wine")
    >>> symlib.validate(wine.X, wine.labels).p_value < 0.05
    True
    >>> symlib.validate(wine.X[wine.labels == 1], wine.X[wine.labels == 1, 0] > 12.3).p_value < 0.05
    False
    """
    if not (clusterer is None or hasattr(clusterer, "fit_predict") or callable(clusterer)):
        raise ValueError("clusterer must have fit_predict, or be a function from rows to labels.")
    if isinstance(clusterer, type):
        raise ValueError(f"clusterer is a class; pass {clusterer.__name__}() with your settings.")
    rng, recipe = check_seed(random_state), Recipe()
    codes, names = _read_labels(labels)
    with one_blas_thread():
        prepared = prepare(X, metric, sample_weight, rng, recipe)
        check_labels(codes, prepared.values.shape[0])
        points, geometry = prepared.points, prepared.geometry
        tested, own = clusters_to_test(points, codes[prepared.sample.all_rows[: len(points)]])
        pairs, strengths = np.empty((0, 2), np.int64), np.empty(0)
        if geometry is not None and len(tested) > 1:
            pairs, strengths = measure_borders(Examiner(geometry, recipe), own)

    first, second = (names[side] for side in tested[pairs.T])
    table = pd.DataFrame({"first": first, "second": second, "strength": strengths})
    table["p_value"] = p_values(strengths, len(points))
    return Validation(
        p_value=float(p_values(pooled_strength(pairs, strengths), len(points))),
        pairs=table.assign(distinct=table["p_value"] < LEVEL),
        _labels=pd.Categorical.from_codes(codes, names),
        _given=Given.copy_of(X, metric, prepared.weights, random_state),
        _examined=Examined(prepared.space, points, own, tested),
        _clusterer=clusterer,
        _seed=int(rng.integers(2**31)),
    )


def _read_labels(labels: Any) -> tuple[Ints, pd.Index]:
    """Each row's place among the sorted labels, or −1 for noise, and those labels."""
    codes, sizes = check_labels(labels, noise=-1)
    if len(sizes) == 0:
        raise ValueError("Every label is -1, which means noise, so there is no cluster to test.")
    if len(sizes) > MAX_CLUSTERS:
        raise ValueError(
            f"The labels name {len(sizes):,} clusters; at most {MAX_CLUSTERS:,} can be tested."
        )
    one_row_each = np.zeros(len(sizes) + 1, np.int64)
    one_row_each[codes] = np.arange(len(codes))
    values = np.asarray(labels, object if isinstance(labels, list | tuple) else None).ravel()
    places, names = pd.factorize(values[one_row_each[:-1]], sort=True)
    return np.append(places, -1)[codes], pd.Index(names.tolist())
