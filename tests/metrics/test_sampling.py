"""Estimates from a sample against the exact values."""

import numpy as np
import pytest

import symlib
from benchmarks.speed import data
from symlib._validation import as_matrix
from symlib.metrics import sampling


def estimates(X, labels, names, seed=0):
    partition = sampling.SampledPartition(as_matrix(X), labels, np.bincount(labels), seed)
    return [symlib.INDICES[name].formula(partition) for name in names]


@pytest.fixture(autouse=True)
def small_samples(monkeypatch):
    monkeypatch.setattr(sampling, "SAMPLE_ROWS", 1_500)
    monkeypatch.setattr(sampling, "QUERY_ROWS", 1_000)


@pytest.mark.parametrize("kind", ["touching", "unbalanced"])
def test_estimates_are_close(kind):
    X, labels = data.make(data.Case(kind, 8, 4), 8_000)
    exact = symlib.scores(X, labels)
    np.testing.assert_allclose(estimates(X, labels, exact.index), exact, rtol=0.05)


def test_squared_distances_are_close_although_few_rows_hold_most_of_them():
    X, labels = data.make(data.Case("touching", 3, 2), 8_000)
    names = ["sym_xb", "lsym_xb"]
    found = np.array([estimates(X, labels, names, seed) for seed in range(10)])
    assert np.abs(found / symlib.scores(X, labels, names).to_numpy() - 1).max() < 0.03


def test_a_tiny_cluster_and_a_far_row_still_count():
    X, labels = data.make(data.Case("clean", 8, 2), 8_000)
    X[:5], labels[:5] = X[:5] + 100, 2
    X[5] += 40
    names = ["silhouette", "dunn", "lsym_db", "sym_xb"]
    np.testing.assert_allclose(estimates(X, labels, names), symlib.scores(X, labels, names), 0.05)
