"""choose_k finds what is there, and nothing else, however the data are presented."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.datasets import make_circles, make_moons
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks
from threadpoolctl import threadpool_limits

import symlib
from symlib import AutoCluster, choose_k
from symlib.structure import inputs, sample
from symlib_book import generated


def blobs(k, size, columns=2, apart=10, seed=0):
    """Unit normal clusters on a square grid."""
    side = int(np.ceil(np.sqrt(k)))
    y = np.repeat(np.arange(k), size)
    X = np.random.default_rng(seed).normal(size=(len(y), columns))
    X[:, :2] += apart * np.column_stack(np.divmod(y, side))
    return X, y


THREE, THREE_LABELS = blobs(3, 60)
RNG = np.random.default_rng(0)


@pytest.fixture(scope="module")
def choice():
    return choose_k(THREE)


@pytest.mark.parametrize(
    ("X", "y"),
    [
        pytest.param(*make_moons(400, noise=0.06, random_state=0), id="moons"),
        pytest.param(*make_circles(500, noise=0.05, factor=0.5, random_state=0), id="circles"),
        pytest.param(*blobs(50, 20), id="fifty of twenty rows"),
        pytest.param(*blobs(2, 10), id="twenty rows in two"),
        pytest.param(*blobs(4, 5, apart=15), id="twenty rows in four"),
        pytest.param(*blobs(4, 40, columns=2_000, apart=40), id="wide"),
        pytest.param(THREE.round(), THREE_LABELS, id="integers"),
        pytest.param(THREE * [1e-3, 1e4], THREE_LABELS, id="unlike units"),
        pytest.param(THREE @ RNG.normal(size=(2, 8)), THREE_LABELS, id="collinear columns"),
        pytest.param(np.c_[THREE, np.ones(180)], THREE_LABELS, id="constant column"),
        pytest.param(THREE.repeat(4, axis=0), THREE_LABELS.repeat(4), id="every row four times"),
        pytest.param(THREE[:120, 1], THREE_LABELS[:120], id="one column"),
        pytest.param(np.repeat([[0, 0], [9, 0], [0, 9]], 60, 0), THREE_LABELS, id="three piles"),
    ],
)
def test_clear_clusters_are_found(X, y):
    found = choose_k(X)
    assert found.k == len(set(y))
    assert adjusted_rand_score(y, found.labels) > 0.97


def test_raw_wine_has_three_and_says_that_it_was_scaled():
    wine = symlib.datasets.load("wine")
    found = choose_k(wine.X)
    assert found.k == 3
    assert found.scaling.startswith("standardised columns")
    assert adjusted_rand_score(wine.labels, found.labels) > 0.8


def test_many_shallow_valleys_count_together():
    nine = symlib.datasets.load("mixed_9_2")
    found = choose_k(nine.X)
    assert adjusted_rand_score(nine.labels, found.labels) > 0.65
    assert 9 in [reading.k for reading in (found, *found.runners_up)]


def test_four_bells_three_deviations_apart_are_mostly_counted():
    ks = [choose_k(blobs(4, 400, apart=3, seed=seed)[0]).k for seed in range(10)]
    assert ks.count(4) >= 6


def test_bells_part_the_two_irises_that_touch():
    iris = symlib.datasets.load("iris")
    assert adjusted_rand_score(iris.labels, choose_k(iris.X).labels) > 0.85


def test_even_squares_are_seldom_cut():
    ks = [choose_k(np.random.default_rng(seed).random((300, 2))).k for seed in range(40)]
    assert ks.count(1) >= 35


def test_bells_do_not_tile_even_slabs():
    rng = np.random.default_rng(0)
    slabs = rng.random((600, 2)) * [4, 1] + [[0, 0], [0, 2]] * 300
    assert choose_k(slabs).k == 2


def test_one_arc_is_one_cluster():
    moons = [make_moons(1000, noise=0.08, random_state=seed) for seed in range(3)]
    assert [choose_k(X[y == 0]).k for X, y in moons] == [1, 1, 1]


@pytest.mark.parametrize("kind", generated.NO_CLUSTERS)
def test_one_cloud_is_one_cluster(kind):
    for n, d in [(100, 20), (300, 1), (500, 2)]:
        assert choose_k(generated.NO_CLUSTERS[kind](np.random.default_rng(1), n, d)).k == 1


@pytest.mark.parametrize("decimals", [1, 12])
def test_resampled_rows_are_not_clusters(decimals):
    rng = np.random.default_rng(0)
    assert choose_k(rng.normal(size=(100, 3)).round(decimals)[rng.integers(100, size=600)]).k == 1


def test_outliers_are_flagged_and_labelled_and_change_nothing():
    found = choose_k(np.vstack([THREE, [[1e20, -1e20], [-200, 50], [40, -300]]]))
    assert found.k == 3
    assert adjusted_rand_score(THREE_LABELS, found.labels[:180]) == 1
    assert found.outliers[180:].all()
    assert found.outliers[:180].sum() <= 2


def test_background_noise_makes_no_cluster():
    X, y = blobs(4, 150)
    found = choose_k(np.vstack([X, np.random.default_rng(1).uniform(-8, 18, (150, 2))]))
    assert found.k == 4
    assert adjusted_rand_score(y, found.labels[:600]) > 0.98
    assert found.outliers[600:].mean() > 10 * found.outliers[:600].mean()


@pytest.mark.parametrize("columns", [2, 24])
def test_sampling_keeps_a_small_isolated_cluster(columns, monkeypatch):
    monkeypatch.setattr(sample, "MOST_ROWS", 1_500)
    X, y = blobs(3, 20_000, columns)
    X[:25, -1] += 40
    y[:25] = 3
    found = choose_k(X)
    assert found.clusters["size"].tolist()[3:] == [25]
    assert adjusted_rand_score(y, found.labels) > 0.99
    assert "The search used" in found.summary()


@pytest.mark.parametrize("name", ["iris", "wine", "data_2"])
def test_order_shift_unit_and_threads_do_not_matter(name):
    X = symlib.datasets.load(name).X
    order = np.random.default_rng(0).permutation(len(X))
    with threadpool_limits(1):
        expected = choose_k(X).labels
    with threadpool_limits(2):
        assert (choose_k(X[order]).labels == expected[order]).all()
    assert (choose_k((X + 1e5) * 1e-9).labels == expected).all()


@settings(max_examples=60)
@given(
    arrays(
        float,
        st.tuples(st.integers(1, 40), st.integers(1, 5)),
        elements=st.integers(-3, 3) | st.floats(-1e6, 1e6, width=32),
    )
)
@pytest.mark.filterwarnings("error")
def test_any_small_table_gets_a_coherent_answer(X):
    found = choose_k(X)
    sizes = np.bincount(found.labels)
    assert sizes.tolist() == sorted(sizes, reverse=True) == found.clusters["size"].tolist()
    assert len(sizes) == found.k
    assert sizes.min() > 0
    assert 0 <= found.confidence <= 1
    assert ((found.firmness >= 0) & (found.firmness <= 1)).all()
    assert (found.predict(X) == found.labels).all()


@pytest.mark.parametrize(("bounds", "k"), [({"k_max": 2}, 2), ({"k_max": 1}, 1), ({"k_min": 7}, 7)])
def test_a_bound_is_kept_and_reported(bounds, k, choice):
    found = choose_k(THREE, **bounds)
    assert found.k == len(set(found.labels)) == k
    assert "the answer would be 3" in found.summary()
    assert found.confidence < choice.confidence


@pytest.mark.parametrize(
    ("X", "options", "message"),
    [
        ([[1.0, np.inf], [2, 3]], {}, "row 0, column 1"),
        (THREE, {"k_min": 0}, "k_min"),
        (THREE, {"k_min": 4, "k_max": 3}, "k_max"),
        (np.ones((9, 2)), {"k_min": 2}, "distinct rows"),
        (np.zeros((2, inputs.MAX_COLUMNS + 1)), {}, "at most"),
        (np.broadcast_to(0.0, (inputs.MAX_ROWS + 1, 1)), {}, "at most"),
    ],
)
def test_bad_input_is_named(X, options, message):
    with pytest.raises(ValueError, match=message):
        choose_k(X, **options)


def test_nested_clusters_offer_the_other_reading():
    X, _ = blobs(2, 200, apart=60)
    X[::2, 0] += 4.5
    found = choose_k(X)
    assert {found.k, found.runners_up[0].k} == {2, 4}
    assert len(set(found.runners_up[0].labels)) == found.runners_up[0].k
    assert found.evidence["support"].sum() == pytest.approx(1)


def test_the_table_tells_an_arc_from_a_disc_and_near_from_far():
    X, _ = make_moons(600, noise=0.04, random_state=0)
    disc = np.random.default_rng(0).normal(6, 0.2, (200, 2))
    table = choose_k(np.vstack([X, disc])).clusters
    assert table["size"].tolist() == [300, 300, 200]
    assert table["point_symmetry"][0] < 0.3 < 0.6 < table["point_symmetry"][2]
    assert table["separation"][2] > 5 * table["separation"][0]


def test_rows_near_a_border_are_less_firm():
    X, _ = blobs(2, 300, apart=4.5)
    firmness, from_border = choose_k(X).firmness, np.abs(X[:, 1] - 2.25)
    assert firmness[from_border < 0.2].mean() < 0.8 < 0.99 < firmness[from_border > 2].mean()


def test_views_of_the_result():
    found = choose_k(pd.DataFrame(THREE, columns=["width", "height"]))
    assert found.summary().startswith("3 clusters of 60 rows each.")
    assert repr(found).startswith("Choice(k=3, ")
    assert "separation" in found._repr_html_()
    assert found.plot().get_xlabel() == "width"
    with pytest.raises(ValueError, match="3 columns"):
        found.transform(np.ones((2, 3)))


def test_a_pipeline_predicts_new_rows():
    model = make_pipeline(StandardScaler(), AutoCluster()).fit(THREE)
    X, y = blobs(3, 60, seed=1)
    assert model[-1].n_clusters_ == 3
    assert (model.predict(X) == model[-1].labels_[60 * y]).all()


@parametrize_with_checks([AutoCluster()])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("columns", [2, 3, 20])
@pytest.mark.parametrize("size", [6, 10])
def test_many_clusters_smaller_than_a_neighbourhood(size, columns):
    truth = np.arange(49 * size) % 49
    turns = np.pi * np.arange(columns) / columns
    plane = np.array([np.cos(turns), np.sin(turns)]) * np.sqrt(2 / columns)
    centres = 14 * np.column_stack(np.divmod(truth, 7)) @ plane
    found = choose_k(np.random.default_rng(0).normal(centres))
    assert adjusted_rand_score(truth, found.labels) > 0.95


def test_a_far_cluster_of_one_row_in_four_hundred():
    truth = np.arange(20_000) < 50
    X = np.random.default_rng(0).normal(5 * truth[:, None], 1, (20_000, 10))
    assert adjusted_rand_score(truth, choose_k(X).labels) == 1
