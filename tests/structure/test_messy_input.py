"""choose_k on data as people bring it: piles, gaps, categories, weights and other metrics."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits, make_blobs, make_moons
from sklearn.metrics import adjusted_rand_score as ari

import symlib
from symlib import AutoCluster, choose_k

BLOBS, TRUTH = make_blobs(450, centers=[[0, 0, 0], [9, 0, 4], [0, 9, 8]], random_state=0)


def with_one_stray_cell(r):
    X = np.c_[r.normal(size=500), r.integers(1, 6, 500)]
    X[0, 1] = 2.5
    return X


def with_cells(r, value, share, shape=(1000, 3)):
    return np.where(r.random(shape) < share, value, r.normal(size=shape))


def heaped_ages(r):
    ages = r.normal(45, 12, 2000).round()
    return np.c_[np.where(r.random(2000) < 0.4, ages.round(-1), ages), r.normal(size=2000)]


ONE_CLOUD = {
    "a rating with one stray cell": with_one_stray_cell,
    "many zeros": lambda r: r.lognormal(size=(2000, 4)) * (r.random((2000, 4)) < 0.6),
    "many zeros in two columns": lambda r: r.lognormal(size=(900, 2)) * (r.random((900, 2)) < 0.6),
    "zero or about a hundred": lambda r: r.normal(100, 15, 800) * (r.random(800) < 0.6),
    "a cap": lambda r: r.normal(size=(1500, 3)).clip(max=0.8),
    "both ends of a scale": lambda r: np.c_[
        r.normal(3.5, 5, 1500).round().clip(0, 7), r.random(1500)
    ],
    "an unpopular rating": lambda r: np.c_[
        r.choice(5, 1500, p=[0.1, 0.35, 0.08, 0.35, 0.12]), r.normal(size=1500)
    ],
    "round numbers": heaped_ages,
    "filled-in means": lambda r: with_cells(r, 0.0, 0.2),
    "a code for missing": lambda r: with_cells(r, -999, 0.03),
    "a code in few rows": lambda r: with_cells(r, -999, 0.03, (150, 3)),
    "a code in many columns": lambda r: with_cells(r, -999, 0.03, (400, 60)),
    "gaps": lambda r: with_cells(r, np.nan, 0.25),
    "one column of levels": lambda r: pd.DataFrame(
        {"x": r.normal(size=600), "y": r.normal(size=600), "shop": r.choice(list("abcd"), 600)}
    ),
    "a flag among many columns": lambda r: np.c_[
        r.normal(size=(600, 60)), 4 * r.integers(2, size=600)
    ],
    "many ratings of one trait": lambda r: (
        (3 + r.normal(0, 1.2, (500, 1)) + r.normal(0, 0.7, (500, 40))).round().clip(1, 5)
    ),
    "a thin strip": lambda r: r.random((500, 1)) + r.normal(0, 0.01, (500, 3)),
    "unrelated answers": lambda r: pd.DataFrame(r.choice(list("abc"), (800, 6))),
}


@pytest.mark.parametrize("kind", ONE_CLOUD)
def test_piles_levels_and_gaps_make_no_clusters(kind):
    assert choose_k(ONE_CLOUD[kind](np.random.default_rng(0))).k == 1


@pytest.mark.parametrize(
    ("values", "k"),
    [
        ([2, 3, 4, 31, 33, 34, 80, 82, 85], 3),
        (np.repeat([11, 12, 40, 41, 70, 72, 90, 92], [150, 140, 70, 65, 14, 12, 5, 5]), 4),
        (np.repeat([10, 11, 90, 91], 100), 2),
    ],
)
def test_a_short_list_of_values(values, k):
    assert choose_k(values).k == k


@pytest.mark.parametrize("metric", ["cosine", "precomputed"])
@pytest.mark.parametrize(("levels", "columns"), [(2, 6), (5, 3), (5, 2)])
def test_rounding_makes_no_clusters_under_other_metrics(metric, levels, columns):
    noises = np.random.default_rng(0).integers(1, levels + 1, (5, 600, columns))
    groups = noises[0] + 3 * levels * np.eye(columns)[np.arange(600) % 2]
    given = [cdist(X, X) if metric == "precomputed" else X for X in (groups, *noises)]
    found, *others = (choose_k(X, metric=metric).k for X in given)
    assert found == 2
    assert others.count(1) >= 4  # an even square is cut about once in fifteen


@pytest.mark.parametrize("unit", [0.1, 0.25, 3, 6, 11, 40, 1000])
def test_shapes_are_found_when_one_column_has_another_unit(unit):
    X, y = make_moons(500, noise=0.06, random_state=0)
    assert ari(y, choose_k(X * [unit, 1]).labels) > 0.98


@pytest.mark.parametrize("k", [5, 15])
def test_round_clusters_in_a_row_keep_their_unit(k):
    X, y = make_blobs(600, centers=[[7 * place, 0] for place in range(k)], random_state=0)
    found = choose_k(X)
    assert found.scaling == "columns as given"
    assert ari(y, found.labels) > 0.98


def test_kinds_are_found_under_a_common_size():
    r = np.random.default_rng(0)
    y = np.arange(400) % 2
    found = choose_k(r.normal(np.outer(y, [3, -3, 3, -3, 0])) + r.normal(0, 8, (400, 1)))
    assert ari(y, found.labels) > 0.95
    assert found.scaling == "columns as given, with the longest axis shortened"
    assert "was shrunk" in found.methods()
    assert "projected" not in found.methods()


def test_pixels_keep_their_unit():
    digits = load_digits()
    found = choose_k(digits.data)
    assert found.scaling.startswith("columns as given")
    assert ari(digits.target, found.labels) > 0.8


def test_a_few_rows_beyond_a_wide_gap_are_a_cluster():
    y = np.repeat(np.arange(4), [20, 5, 18, 6])
    X = np.random.default_rng(0).normal(np.outer(y, [7, 7]))
    assert ari(y, choose_k(X).labels) == 1


def test_zeros_are_a_cluster_when_other_columns_agree():
    r = np.random.default_rng(0)
    buys = r.random(900) < 0.6
    X = np.c_[r.lognormal(size=(900, 3)) * buys[:, None], r.normal(size=900)]
    assert ari(buys, choose_k(X).labels) > 0.95


def test_money_with_many_zeros_gets_one_answer():
    r = np.random.default_rng(0)
    X = (r.lognormal(4, 1.2, (3000, 5)) * (r.random((3000, 5)) < [0.3, 0.5, 0.6, 0.7, 0.9])).round(
        2
    )
    assert {choose_k(X, random_state=seed).k for seed in range(3)} == {1}


@pytest.mark.parametrize("noise", ["normal", "uniform"])
def test_noise_columns_are_set_aside_and_the_others_named(noise):
    X, y = make_moons(600, noise=0.06, random_state=0)
    extra = getattr(np.random.default_rng(0), noise)(size=(600, 2))
    found = choose_k(pd.DataFrame(np.c_[X, extra], columns=list("abcd")))
    assert ari(y, found.labels) > 0.98
    assert found.columns == ["a", "b"]
    assert "The structure is in a and b." in found.summary()


def test_groups_of_clusters_are_offered_and_nested():
    corners = np.array([[0, 0], [1, 0], [0.5, 0.87]])
    X, y = make_blobs(
        900, centers=(40 * corners[:, None] + 8 * corners).reshape(9, 2), random_state=0
    )
    found = choose_k(X)
    fine, coarse = sorted([found, found.runners_up[0]], key=lambda reading: -reading.k)
    assert ari(y, fine.labels) > 0.98
    assert ari(y // 3, coarse.labels) == 1
    assert len(set(zip(fine.labels, coarse.labels, strict=True))) == 9


def test_a_long_tail_is_not_outliers():
    found = choose_k(np.random.default_rng(0).lognormal(sigma=1.5, size=(3000, 6)))
    assert found.k == 1
    assert found.outliers.mean() < 0.02


def test_filled_gaps_are_not_counted_as_a_bell():
    r, group = np.random.default_rng(0), np.arange(300) % 3
    table = pd.DataFrame(8 * np.eye(3, 2)[group] + r.normal(size=(300, 2)), columns=["x", "y"])
    table["colour"] = np.array(["red", "green", "blue"])[group]
    assert [choose_k(table.mask(r.random(table.shape) < 0.05)).k for _ in range(5)] == [3] * 5


def test_fewer_rows_give_less_confidence(iris):
    assert choose_k(BLOBS[:30]).confidence < choose_k(BLOBS[:120]).confidence
    some = np.random.default_rng(0).permutation(150)[:80]
    assert choose_k(iris.X[some]).confidence < min(0.8, choose_k(iris.X).confidence)


def test_no_clusters_is_told_from_cannot_tell():
    X = np.random.default_rng(0).normal(size=(1000, 3))
    many, few = choose_k(X), choose_k(X[:12])
    assert (many.k, many.undecided, few.k, few.undecided) == (1, False, 1, True)
    assert many.summary().startswith("No clusters")
    assert few.summary().startswith("Cannot tell")
    assert few.confidence < 0.5 < many.confidence


@pytest.fixture(scope="module")
def survey():
    r = np.random.default_rng(0)
    y = r.integers(3, size=600)
    said = np.where(r.random((7, 600)) < 0.85, y, r.integers(3, size=(7, 600)))
    table = pd.DataFrame(
        {f"q{j}": r.permutation(["no", "yes", "maybe"])[said[j]] for j in range(6)}
    )
    table["member"], table["q0"] = said[6] == 0, table["q0"].astype("category")
    table["spend"] = r.normal(2 * y).round(1)
    return table.mask(r.random(table.shape) < 0.05), y


def test_categories_alone_and_beside_numbers(survey):
    table, y = survey
    assert ari(y, choose_k(table).labels) > 0.8
    assert ari(y, AutoCluster().fit_predict(table.drop(columns="spend"))) > 0.8


def test_new_rows_are_matched_by_name(survey):
    table, _ = survey
    found = choose_k(table)
    turned = table.iloc[:50, ::-1].assign(unused=1)
    assert (found.predict(turned) == found.labels[:50]).all()
    np.testing.assert_allclose(found.transform(turned), found.transform(table)[:50])
    with pytest.raises(ValueError, match="lacks 'q3'"):
        found.predict(table.drop(columns="q3"))
    with pytest.raises(ValueError, match="'q2' has the category 'never'"):
        found.predict(table.assign(q2="never"))


def test_every_row_with_gaps_is_labelled():
    X = np.where(np.random.default_rng(0).random(BLOBS.shape) < 0.15, np.nan, BLOBS)
    found = choose_k(X)
    assert found.k == 3
    assert ari(TRUTH, found.labels) > 0.9


def test_a_row_with_no_data_asks_the_first_donors():
    found = choose_k(BLOBS)
    columns = found._model.space.columns
    np.testing.assert_allclose(
        columns.features(np.full((1, 3), np.nan))[0], columns.donors[:20].mean(0)
    )


def test_cosine_ignores_length():
    r = np.random.default_rng(0)
    X = (r.normal(size=(3, 20))[TRUTH] + r.normal(0, 0.4, (450, 20))) * r.lognormal(0, 2, (450, 1))
    found = choose_k(X, metric="cosine")
    assert ari(TRUTH, found.labels) == 1
    assert (found.predict(7 * X) == found.labels).all()


def test_haversine_joins_the_two_sides_of_the_date_line():
    places = np.array([[10, 180], [40, 0], [-30, 60]])[TRUTH] + 3 * (BLOBS[:, :2] % 1) - 1.5
    places[:, 1] = (places[:, 1] + 180) % 360 - 180
    assert ari(TRUTH, choose_k(np.radians(places), metric="haversine").labels) == 1
    with pytest.raises(ValueError, match="radians"):
        choose_k(places, metric="haversine")


@pytest.mark.parametrize("measure", ["euclidean", "cityblock"])
def test_distances_are_used_as_distances(measure):
    X, y = make_moons(500, noise=0.05, random_state=0)
    D = cdist(X, X, measure)
    model = AutoCluster(metric="precomputed").fit(D[:400, :400])
    assert ari(y, model.predict(D[:, :400])) == 1
    with pytest.raises(ValueError, match='metric="precomputed"'):
        choose_k(D)


def test_word_counts_stay_sparse(monkeypatch):
    r = np.random.default_rng(0)
    y, lengths = r.integers(5, size=1500), r.integers(20, 200, 1500)
    rows = np.repeat(np.arange(1500), lengths)
    ranks = r.zipf(1.3, len(rows)) % 5_000
    words = ranks + 5_000 * (1 + y[rows]) * (r.random(len(rows)) < 0.3)
    counts = sparse.csr_array((np.ones(len(rows)), (rows, words)), (1500, 30_000))
    monkeypatch.setattr(sparse.csr_array, "toarray", None)
    found = choose_k(counts)
    assert ari(y, found.labels) > 0.97
    assert (found.predict(counts[:40]) == found.labels[:40]).all()


@pytest.mark.parametrize("X", [BLOBS, BLOBS.round()], ids=["measured", "rounded"])
def test_a_weight_is_so_many_copies(X):
    weights = np.random.default_rng(0).choice([0, 1, 1, 3, 9], len(X))
    weighted, copied = choose_k(X, sample_weight=weights), choose_k(X.repeat(weights, axis=0))
    assert (weighted.labels.repeat(weights) == copied.labels).all()
    assert weighted.confidence == copied.confidence
    assert weighted.clusters["size"].tolist() == copied.clusters["size"].tolist()


def test_weights_can_hold_all_the_structure():
    grid = np.arange(60.0)
    counts = (80 * np.exp(-((grid[:, None] - [15, 42]) ** 2) / 30).sum(axis=1)).round()
    assert choose_k(grid, sample_weight=counts).k == 2
    assert choose_k(grid).k == 1


def test_large_uneven_weights_make_no_clusters():
    r = np.random.default_rng(0)
    assert choose_k(r.normal(size=(600, 2)), sample_weight=r.lognormal(10, 0.7, 600)).k == 1


@pytest.mark.parametrize(
    ("X", "options", "message"),
    [
        ("table.csv", {}, "read_table"),
        (pd.DataFrame({"a": [*map(str, range(20)), "n/a"]}), {}, "'n/a' at row 20, column 'a'"),
        (pd.DataFrame({"day": pd.date_range("2020", periods=9)}), {}, "'day' holds dates"),
        (pd.DataFrame({"a": list("xyz")}), {"metric": "cosine"}, "'a' holds categories"),
        (np.full((9, 2), np.nan), {}, "missing"),
        (BLOBS, {"metric": "manhattan"}, "precomputed"),
        (BLOBS, {"metric": "precomputed"}, "square"),
        (np.corrcoef(BLOBS[:9]), {"metric": "precomputed"}, "similarities"),
        (BLOBS, {"sample_weight": -TRUTH}, "negative"),
        (BLOBS, {"sample_weight": [1, 2]}, "450 rows"),
    ],
)
def test_bad_input_is_named(X, options, message):
    with pytest.raises(ValueError, match=message):
        symlib.choose_k(X, **options)
