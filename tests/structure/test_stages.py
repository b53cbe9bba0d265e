"""Each fast stage against a naive twin or another library."""

import gc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numba import njit
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist, pdist
from scipy.stats import chi2, chi2_contingency, kurtosis, multivariate_t, norm, skew, yeojohnson
from sklearn.metrics import adjusted_rand_score

from symlib._kernels.jit import announce_compiling
from symlib._kernels.neighbours import nearest
from symlib.structure import (
    candidates,
    decision,
    mixture,
    partitions,
    relevance,
    scaling,
    ties,
    valleys,
)
from symlib.structure.evidence import Examiner
from symlib.structure.families import communities, kmeans, tree
from symlib.structure.flatness import flatness
from symlib.structure.geometry import build_geometry
from symlib.structure.recipe import Recipe
from symlib.structure.runs import Runs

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
    # Two pairs at once: the second must not be touched by the first.
    rows, runs = np.r_[np.arange(30)[::-1], np.arange(7), np.arange(30)], Runs([20, 17, 12, 18])
    places = valleys.fisher_places(X, rows, np.ones(67), runs)
    np.testing.assert_allclose(places[37:], expected, atol=1e-6)


@given(SEEDS)
def test_runs_match_a_loop_over_them(seed):
    rng = np.random.default_rng(seed)
    groups = [rng.normal(size=size).round(1) for size in rng.integers(1, 9, rng.integers(1, 300))]
    runs, values = Runs(list(map(len, groups))), np.concatenate(groups)
    ordered = runs.sort(values)
    assert ordered.tolist() == [x for each in groups for x in sorted(each)]
    thirds = [np.quantile(each, 0.3) for each in groups]
    np.testing.assert_allclose(runs.at(ordered, 0.3 * (runs.sizes - 1)), thirds, atol=1e-12)
    np.testing.assert_allclose(runs.means(values), list(map(np.mean, groups)), atol=1e-12)


def test_the_windows_of_a_valley_hold_what_the_density_says():
    bell = norm.ppf((np.arange(20_000) + 0.5) / 20_000)
    places = np.concatenate([bell, bell + 6, bell, np.arange(2e4)])
    found = valleys.valleys(places, Runs([20_000] * 2 + [10_000] * 4))
    assert found.dip[0] > 50
    assert found.width[0] == pytest.approx(6 / 1.15, rel=0.01)  # the spread is taken a bin wider
    assert found.peaks[0] == pytest.approx(20_000 * (2 * norm.cdf(1.2) - 1), abs=3)
    assert found.middle[0] == pytest.approx(40_000 * (norm.cdf(4.2) - norm.cdf(1.8)), abs=3)
    assert found.dip[1:].tolist() == [0, 0]  # the halves of a bell, and of an even spread


@given(SEEDS)
def test_the_totals_of_a_forest_are_the_sizes_in_single_linkage(seed):
    X = np.random.default_rng(seed).normal(size=(15, 2))
    starts, ends = np.array(np.triu_indices(15, 1))[:, pdist(X).argsort()]
    forest, expected = partitions.spanning_forest(15, starts, ends), linkage(X)
    assert np.sort(forest.branches).tolist() == expected[:, :2].tolist()
    assert forest.totals(np.arange(29)[:, None] < 15)[15:, 0].tolist() == expected[:, 3].tolist()


@pytest.mark.parametrize(("tail", "d"), [(4, 1), (4, 12), (40, 3), (40, 12)])
def test_a_mixture_has_the_densities_of_students_t(tail, d):
    X = np.random.default_rng(0).normal(size=(90, d)) + np.arange(90)[:, None] % 3
    rows, differences = mixture.Rows(X, tail), []
    for k in (2, 3):
        components = mixture.maximise(rows.start(np.arange(90) % k))
        found = rows.expect(components)
        own = np.array(
            [n * multivariate_t(at, S, tail).pdf(X) for n, at, S in zip(*components, strict=True)]
        )
        np.testing.assert_allclose(found.densities / found.densities.sum(0), own / own.sum(0))
        differences.append(found.log_likelihood - np.log(own.sum(0)).sum())
    assert differences[0] == pytest.approx(differences[1])


def test_every_level_of_the_descent_with_few_clusters_is_a_fixed_point_of_k_means():
    X = np.random.default_rng(0).normal(size=(200, 3)) + 1e6 + 4 * np.eye(4, 3)[np.arange(200) % 4]
    levels = {labels.max() + 1: labels for labels in kmeans.descend(X, np.random.default_rng(0))}
    assert set(range(2, 11)) <= set(levels)
    for labels in (levels[2], levels[4]):
        assert (cdist(X, partitions.centroids(X, labels)).argmin(axis=1) == labels).all()


def test_the_tree_is_a_minimum_spanning_tree_of_mutual_reachability():
    X = np.random.default_rng(0).normal(size=(33, 2))  # every row is a neighbour of every other
    D, geometry = cdist(X, X), geometry_of(X)
    core = np.sort(D)[:, 4]
    expected = minimum_spanning_tree(np.maximum(D, np.maximum.outer(core, core)) * (D > 0))
    levels = tree.spanning_tree(geometry, geometry.log_radii[:, 1])[3]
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
    votes, modularity = np.array([[1.0], [0.9]]), np.array([0.7, 0.6])
    pool = candidates.Candidates(labels, votes, np.eye(2), modularity, np.ones(2))
    best = decision.rank(pool, Examiner(geometry, Recipe()), ask_bells=False).contenders[0]
    assert len(best.links) == pool.ks[best.candidate] - 1
    assert best.strengths.max() < 3
