"""choose_k: run the pipeline on a sample, and label every row."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from symlib._kernels.jit import announce_compiling
from symlib._types import Floats, Ints
from symlib._validation import check_count, check_k, check_seed
from symlib._wording import listed
from symlib.structure import confidence
from symlib.structure.assignment import Anchors, Model, outlier_radii
from symlib.structure.inputs import Metric
from symlib.structure.levels import Level, levels, runners_up, within
from symlib.structure.partitions import adjusted_rand
from symlib.structure.pipeline import Prepared, Verdict, one_blas_thread, prepare, search
from symlib.structure.recipe import Recipe
from symlib.structure.result import Choice, Given, Reading


def choose_k(
    X: Any,
    *,
    k_min: int = 1,
    k_max: int | None = None,
    metric: Metric = "euclidean",
    sample_weight: ArrayLike | None = None,
    random_state: Any = 0,
    progress: bool = True,
) -> Choice:
    """Find how many clusters the rows form, whatever their shape, or that they form none.

    Clusters are groups that several methods find, and between which the rows thin out. The
    columns need no scaling, and there is nothing to tune.

    Parameters
    ----------
    X : array-like, DataFrame or sparse matrix of shape (n_rows, n_columns)
        Numbers, and in a DataFrame also text, booleans and categories. Cells may be missing. At
        most 10,000,000 rows and 20,000 columns, or 2,000,000 sparse ones. A wide sparse matrix
        that is never negative is read as counts, so that a long text is like a short one.
    k_min, k_max : int, optional
        Bounds on k; by default there are none. The result says when a bound changed the answer.
    metric : {"euclidean", "cosine", "haversine", "precomputed"}, default "euclidean"
        For "haversine", X is latitude and longitude in radians. For "precomputed", it is the
        square matrix of distances, and ``predict`` takes the distances to these rows.
    sample_weight : array-like of shape (n_rows,), optional
        A weight of 3 means three such rows. A row of weight 0 is labelled, and shapes nothing.
    random_state : int, Generator or None, default 0
        Seeds the sample and the starts. A number gives the same answer on any number of threads.
    progress : bool, default True
        Show a bar on stderr if the work is long, and a line while the first call compiles.

    Returns
    -------
    Choice

    Examples
    --------
    >>> import symlib
    >>> symlib.choose_k(symlib.datasets.load("wine").X).k
    3
    """
    return choose_by(Recipe(), X, k_min, k_max, metric, sample_weight, random_state, progress)


def choose_by(
    recipe: Recipe,
    X: Any,
    k_min: int = 1,
    k_max: int | None = None,
    metric: Metric = "euclidean",
    sample_weight: ArrayLike | None = None,
    random_state: Any = 0,
    progress: bool = False,
) -> Choice:
    """``choose_k``, with parts of the method left out or varied."""
    rng = check_seed(random_state)
    check_count(k_min, "k_min")
    most = np.iinfo(int).max if k_max is None else check_count(k_max, "k_max", least=k_min)
    with one_blas_thread(), announce_compiling(progress):
        prepared = prepare(X, metric, sample_weight, rng, recipe)
        check_k(k_min, prepared.values.shape[0], "k_min")
        verdict = search(prepared, rng, recipe)
        anchors = Anchors(prepared.true_points, prepared.points)
        offered = levels(verdict, anchors)
        answer = within(offered, anchors.points, k_min, most, rng)
        kept = anchors.enough_for(prepared.values.shape[0], answer.labels)
        model = Model(prepared.space, anchors.points[kept], answer.labels[kept])
        placed = model.place(prepared.values, progress)

    number = _numbers_by_size(model.labels, placed.anchor, prepared.weights)
    limits = outlier_radii(placed, model.anchors.shape[1])
    readings = []
    for level in runners_up(offered, answer.k, k_min, most):
        own = np.unique(level.labels[kept], return_inverse=True)[1]
        labels = _numbers_by_size(own, placed.anchor, prepared.weights)[own[placed.anchor]]
        readings.append(Reading(int(own.max()) + 1, labels, level.support, level.source))
    sureness, undecided = _sureness(prepared, verdict, answer, offered[0])
    schema = prepared.space.schema
    return Choice(
        k=answer.k,
        labels=number[placed.labels],
        confidence=sureness,
        undecided=undecided,
        runners_up=readings,
        firmness=placed.firmness,
        outliers=placed.radii > limits[placed.labels],
        scaling=prepared.space.description,
        columns=[schema.names[c] if schema.names else int(c) for c in prepared.space.sources()],
        evidence=pd.DataFrame(
            [(level.k, level.support, level.source) for level in offered],
            columns=["k", "support", "proposed_by"],
        ).sort_values("support", ascending=False, kind="stable", ignore_index=True),
        notes=_notes(prepared, verdict, answer, offered[0]),
        _model=replace(model, labels=number[model.labels]),
        _outlier_radii=limits[np.argsort(number)],
        _given=Given.copy_of(X, metric, prepared.weights, random_state),
    )


def _numbers_by_size(anchor_labels: Ints, anchor: Ints, weights: Floats | None) -> Ints:
    """Each cluster's new number, by falling size. The anchors' order breaks ties."""
    firsts = np.unique(anchor_labels, return_index=True)[1]
    return np.argsort(
        np.lexsort((firsts, -np.bincount(anchor_labels[anchor], weights, len(firsts))))
    )


def _sureness(
    prepared: Prepared, verdict: Verdict | None, answer: Level, unbounded: Level
) -> tuple[float, bool]:
    """The confidence, and whether k is 1 only because the rows cannot settle the question."""
    presence, quality = (verdict.presence, verdict.quality) if verdict else (0.0, 0.0)
    n = len(prepared.points)
    if answer.k > 1:
        kept = adjusted_rand(np.array([answer.labels, unbounded.labels]))[0, 1]  # by the bounds
        value = quality * max(presence * kept, answer.support)
        return float(value * confidence.for_rows(n)), False
    undecided = unbounded.k == 1 and (presence > confidence.ABSENT or n < confidence.FEWEST_TO_DENY)
    value = (1 - presence) * confidence.for_rows(n)
    return min(value, 0.49) if undecided else value, undecided


def _notes(
    prepared: Prepared, verdict: Verdict | None, answer: Level, unbounded: Level
) -> tuple[str, ...]:
    notes, space = [], prepared.space
    if prepared.sample.partial:
        notes.append(f"The search used {len(prepared.points):,} of the rows; all are labelled.")
    if answer.k != unbounded.k:
        notes.append(f"Without the bounds on k, the answer would be {unbounded.k}.")
    if unbounded.k == 1 and verdict is not None and verdict.odds_on_a_curve is not None:
        notes.append("The rows lie along one line or curve, with no clear gap in it.")
    names = space.schema.names or [f"column {c}" for c in range(space.schema.n_columns)]
    if runs := [f"{names[min(run)]} to {names[max(run)]}" for run in space.schema.one_hot]:
        what = "one category" if len(runs) == 1 else "categories"
        notes.append(f"One-hot flags, read as {what}: {listed(runs, 3)}.")
    if derived := [names[column] for column in space.schema.with_flags(prepared.derived)]:
        notes.append(f"Left out, as worked out from other columns: {listed(derived)}.")
    if space.columns is not None:
        for code in np.unique(space.columns.codes[~np.isnan(space.columns.codes)])[:3]:
            notes.append(f"The value {code:g} lies far from all others, and was taken as missing.")
    return tuple(notes)
