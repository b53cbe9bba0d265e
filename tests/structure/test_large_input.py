"""What makes large input quick and lean must not change the answer."""

import numpy as np
import pytest

import symlib
from benchmarks.speed import data
from symlib.structure import assignment, sample


@pytest.fixture(autouse=True)
def small_counts_as_large(monkeypatch):
    monkeypatch.setattr(sample, "MOST_ROWS", 600)
    monkeypatch.setattr(assignment, "ROWS_PER_BLOCK", 700)


def everything(X, **options):
    choice = symlib.choose_k(X, **options)
    return choice.labels, choice.confidence, choice.transform(X), choice.assign(X / 2).outliers


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize(("kind", "columns"), [("integer", 2), ("touching", 9), ("touching", 200)])
def test_float32_gives_what_the_same_values_give_as_float64(kind, columns, metric):
    X = (data.make(data.Case(kind, columns, 4), 3_000)[0] * 0.1 + 7).astype(np.float32)
    X[5, 0], X[9, 1] = np.nan, 3e38
    single, double = (everything(X.astype(each), metric=metric) for each in ("f4", "f8"))
    np.testing.assert_equal(single, double)


def test_an_infinity_in_float32_is_named():
    X = np.arange(40, dtype=np.float32).reshape(20, 2)
    X[3, 1] = np.inf
    with pytest.raises(ValueError, match="an infinity at row 3, column 1"):
        symlib.choose_k(X)


def test_blocks_give_the_same_on_any_number_of_threads(monkeypatch):
    X, results = data.embeddings(4_000)[0], []
    for threads in ("1", "3"):
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        results.append(everything(X))
    np.testing.assert_equal(*results)


def test_the_anchors_that_are_dropped_lie_on_borders(monkeypatch):
    monkeypatch.setattr(assignment, "MOST_PAIRS", 600 * 500)
    labels = np.arange(600) % 2
    points = np.random.default_rng(0).normal(0.5 * labels[:, None], 1, (600, 40))
    kept = assignment.Anchors(points, points)
    labels = kept.labelled(labels)
    depth = (2 * labels - 1) * (kept.points.mean(axis=1) - 0.25)
    is_kept = np.isin(np.arange(600), kept.enough_for(1_000, labels))
    assert np.bincount(labels[is_kept]).tolist() == [150, 150]
    assert depth[is_kept].mean() > 1.5 * depth[~is_kept].mean()
