"""Each fast stage against a naive twin or another library."""

import gc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numba import njit
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist
from scipy.stats import chi2, chi2_contingency, kurtosis, norm, skew, yeojohnson
from sklearn.metrics import adjusted_rand_score

from symlib._kernels.jit import announce_compiling
from symlib._kernels.neighbours import nearest
from symlib.structure import candidates, decision, partitions, relevance, scaling, ties, valleys
from symlib.structure.evidence import Examiner
from symlib.structure.families import communities, kmeans, tree
from symlib.structure.flatness import flatness
from symlib.structure.geometry import build_geometry
from symlib.structure.recipe import Recipe

SEEDS = st.integers(0, 1_000)


def geometry_of(points):
    return build_geometry(points, np.empty(0, int), np.random.default_rng(0))


@pytest.mark.parametrize(("n", "d"), [(40, 2), (700, 2), (700, 12)])
def test_neighbours_match_all_the_distances(n, d):
    X = np.random.default_rng(0).normal(1e6, 1, (n, d))
    D = cdist(X, X) + np.diag(np.full(n, np.inf))
    distances, rows = nearest(X, 5)
    assert (rows == D.argsort()[:, :5]).all()
    np.testing.assert_allclose(distances, np.sort(D)[:, :5], rtol=1e-6)


@given(SEEDS, st.sampled_from([1e-50, 1.0, 1e50]), st.sampled_from([0, 1e3, 1e7, 1e25]))
def test_neighbours_are_exact_where_single_precision_cannot_tell(seed, unit, apart):
    rng = np.random.default_rng(seed)
    X = unit * (rng.normal(size=(340, 9)) + apart * (rng.random((340, 1)) < 0.2))
    X[-1] += 1e9 * X.max()
    D = cdist(X[300:], X[:300])
    distances, rows = nearest(X[:300], 4, X[300:])
    np.testing.assert_allclose(distances, np.sort(D)[:, :4], rtol=1e-12)
    np.testing.assert_allclose(distances, np.take_along_axis(D, rows, 1), rtol=1e-12)


@given(SEEDS)
def test_adjusted_rand_matches_scikit_learn(seed):
    labels = np.random.default_rng(seed).integers([[2], [3], [9]], size=(3, 50))
    expected = [[adjusted_rand_score(a, b) for a in labels] for b in labels]
    np.testing.assert_allclose(partitions.adjusted_rand(labels), expected, atol=1e-12)


@given(SEEDS)
def test_each_row_is_placed_by_a_regression_that_did_not_see_it(seed):
    X, side = np.random.default_rng(seed).normal(size=(30, 8)), np.arange(30) >= 12
    centred, target = X - X.mean(axis=0), side - side.mean()
    ridge = (X[side].var(axis=0).sum() * 18 + X[~side].var(axis=0).sum() * 12) / 30 * np.eye(8)
    expected = []
    for row in range(30):
        A, y = np.delete(centred, row, axis=0), np.delete(target, row)
        expected.append(centred[row] @ np.linalg.solve(A.T @ A + ridge, A.T @ y))
    places = valleys.fisher_places(X, np.arange(30), np.ones(30), 12)
    np.testing.assert_allclose(places, expected, atol=1e-6)


@given(SEEDS)
def test_selection_matches_sorting(seed):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=rng.integers(1, 60)).round(rng.integers(3))
    rank, ordered = rng.integers(len(values)), np.sort(values)
    assert valleys.ranked(values, rank) == values[rank] == ordered[rank]
    assert np.sort(values[:rank]).tolist() == ordered[:rank].tolist()
    assert np.sort(values).tolist() == ordered.tolist()


def test_the_windows_of_a_valley_hold_what_the_density_says():
    bell = norm.ppf((np.arange(20_000) + 0.5) / 20_000)
    both = np.concatenate([np.random.default_rng(0).permutation(bell) + at for at in (0, 6)])
    evidence, width, peaks, middle = valleys.valley(both, len(bell))
    assert evidence > 50
    assert width == pytest.approx(6 / 1.15, rel=0.01)  # the spread is taken a bin wider
    assert peaks == pytest.approx(20_000 * (2 * norm.cdf(1.2) - 1), abs=3)
    assert middle == pytest.approx(40_000 * (norm.cdf(4.2) - norm.cdf(1.8)), abs=3)
    assert valleys.valley(bell, 10_000)[0] == valleys.valley(np.arange(2e4), 10_000)[0] == 0


def test_the_tree_is_a_minimum_spanning_tree_of_mutual_reachability():
    X = np.random.default_rng(0).normal(size=(33, 2))  # every row is a neighbour of every other
    D, geometry = cdist(X, X), geometry_of(X)
    core = np.sort(D)[:, 4]
    expected = minimum_spanning_tree(np.maximum(D, np.maximum.outer(core, core)) * (D > 0))
    levels = tree.spanning_tree(geometry, geometry.log_radii[:, 1])[2]
    np.testing.assert_allclose(np.sort(np.exp(levels)), np.sort(expected.data))


@given(SEEDS)
def test_ward_matches_scipy(seed):
    X = np.random.default_rng(seed).normal(size=(20, 3))
    labels = fcluster(linkage(X, "ward"), 5, "maxclust") - 1
    found = kmeans.ward(X.copy(), np.ones(20), 15)
    np.testing.assert_allclose(np.sort(found, 0), np.sort(partitions.centroids(X, labels), 0))


def test_modularity_follows_its_definition_and_no_union_raises_that_of_louvain():
    geometry = geometry_of(np.random.default_rng(0).normal(size=(150, 3)))
    A = geometry.graph.toarray()
    gains = (A - np.outer(A.sum(0), A.sum(0)) / A.sum()) / A.sum()
    labels = communities.louvain(geometry.graph, np.arange(150), 1.0)
    inside = np.eye(labels.max() + 1)[labels]
    between = inside.T @ gains @ inside
    assert candidates.modularity(geometry, labels[None])[0] == pytest.approx(between.trace())
    assert between.trace() > 0.5
    assert np.triu(between, 1).max() <= 1e-9


@pytest.mark.parametrize("power", [-1, 0, 0.5, 2, 3])
def test_bend_is_yeo_johnson(power):
    Z = np.linspace(-4, 4, 17)
    np.testing.assert_allclose(scaling.bend(Z, np.array(power)), yeojohnson(Z, power), atol=1e-6)


def test_dependence_is_the_chi_squared_test():
    X = np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.2], [0.2, 1]], 600)
    bins = X.argsort(0).argsort(0) // 100
    statistic = chi2_contingency(np.histogram2d(*bins.T, 6)[0]).statistic
    assert relevance._dependence(X)[0, 1] == pytest.approx(
        norm.isf(chi2.sf(statistic, 25)), abs=0.05
    )


def test_flatness_is_kurtosis_less_squared_skew():
    x = np.random.default_rng(0).beta(0.5, 0.9, 240)
    expected = (skew(x) ** 2 - kurtosis(x)) * np.sqrt(10)
    assert flatness(x[:, None], by_rank=False) == pytest.approx(expected)


def test_rounding_cells_look_past_a_stray_value_and_keep_a_true_gap():
    cells = ties.rounding_cells(np.repeat([1, 2, 2.5, 3, 40, 41], [50, 50, 1, 50, 50, 50]))
    assert cells.low.tolist() == [0.5, 1.5, 2.5, 2.5, 39, 40.5]
    assert cells.high.tolist() == [1.5, 2.5, 2.5, 4, 40.5, 41.5]


def test_compiling_is_announced_once_and_only_when_it_happens(monkeypatch, capsys):
    monkeypatch.delenv("TQDM_DISABLE", raising=False)
    first, second = njit(lambda x: x + 1), njit(lambda x: x + 2)
    for lines in (1, 0):
        with announce_compiling(True):
            assert second(first(0)) == 3
        assert capsys.readouterr().err.count("compiling") == lines
        assert gc.isenabled()


def test_a_winner_among_hopeless_candidates_has_every_border_examined():
    X = np.random.default_rng(0).normal(size=(200, 2))
    geometry = geometry_of(X)
    slices = [np.argsort(np.argsort(X[:, 0])) * k // 200 for k in (5, 8)]
    labels = np.array([np.where(np.arange(200) == 0, each.max() + 1, each) for each in slices])
    pool = candidates.Candidates(labels, np.array([[1.0], [0.9]]), np.eye(2), np.array([0.7, 0.6]))
    ranking = decision.rank(pool, Examiner(geometry, Recipe()))
    assert len(ranking.borders) == pool.ks[ranking.best] - 1
    assert ranking.strengths.max() < 3
