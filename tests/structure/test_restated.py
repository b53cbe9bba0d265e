"""One thing said in several columns is still one witness, and makes no clusters."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from sklearn.metrics import adjusted_rand_score as ari

import symlib
from symlib import choose_k
from symlib_book import generated


def people(seed=0, n=400):
    r = np.random.default_rng(seed)
    age, height = r.normal(45, 13, n).round(), r.normal(170, 9, n)
    return pd.DataFrame({"age": age, "height": height, "region": r.choice(list("nsew"), n)})


def voters(seed=0, n=400, questions=6, answers=4):
    r = np.random.default_rng(seed)
    party = np.arange(n) % 2
    loyal = r.random((n, questions)) < 0.9
    cells = 2 * r.integers(answers // 2, size=loyal.shape) + (party[:, None] ^ loyal)
    return pd.DataFrame(cells).map("a{:02}".format).add_prefix("q"), party


@pytest.mark.parametrize("seed", range(10))
def test_generated_restatements_make_no_clusters(seed):
    assert choose_k(generated.restated(seed).X).k == 1


@pytest.mark.parametrize("drop_first", [False, True])
@pytest.mark.parametrize("form", [pd.DataFrame, np.array, stats.zscore, sparse.csr_array])
def test_one_hot_flags_are_one_category(form, drop_first):
    found = choose_k(form(pd.get_dummies(people(), drop_first=drop_first).astype(float)))
    assert found.k == 1
    assert "One-hot flags, read as one category: " in found.summary()


@pytest.mark.parametrize(("questions", "answers"), [(6, 4), (8, 10)])
def test_one_hot_categories_that_agree_are_clusters(questions, answers):
    table, party = voters(questions=questions, answers=answers)
    coded = pd.get_dummies(table)
    found = choose_k(coded)
    assert found.k == 2
    assert ari(party, found.labels) > 0.9
    assert found.columns == list(coded)
    assert "Missing values" not in found.methods()
    new, party = voters(1, questions=questions, answers=answers)
    assert ari(party, found.predict(pd.get_dummies(new))) > 0.9
    assert symlib.validate(coded, found.labels).p_value < 0.05


def test_independent_one_hot_categories_are_not():
    r = np.random.default_rng(0)
    assert choose_k(pd.get_dummies(pd.DataFrame(r.choice(list("abc"), (900, 2))))).k == 1


def test_rare_flags_that_never_meet_by_chance_stay_apart():
    X = np.c_[people()[["age", "height"]], np.arange(400) < 5, np.arange(400) > 394]
    assert not choose_k(X).notes


@pytest.mark.parametrize(("k", "columns"), [(2, 100), (3, 30), (5, 30)])
def test_traits_of_different_clusters_are_not_one_category(k, columns):
    r = np.random.default_rng(0)
    truth, owner = r.integers(k, size=500), r.permutation(columns) % k
    found = choose_k((owner == truth[:, None]) & (r.random((500, columns)) < 0.7))
    assert not found.notes
    assert ari(truth, found.labels) > 0.9


def test_folding_leaves_the_users_array_as_it_was():
    X = pd.get_dummies(people()).to_numpy(float)
    before = X.copy()
    choose_k(X).predict(X)
    np.testing.assert_array_equal(X, before)


@pytest.mark.parametrize(
    "derive",
    [
        lambda t: pd.cut(t["age"], [0, 30, 45, 60, 200]),
        lambda t: pd.cut(t["age"], [0, 30, 45, 60, 200]).where(t["height"] > 160),
        lambda t: (t["age"] // 4).astype(str),
        lambda t: t["age"] >= 50,
        lambda t: pd.qcut(t["height"], 5, labels=False),
        lambda t: (t["visits"] * t["height"]).round(2),
        lambda t: t["height"] / t["visits"],
        lambda t: t["height"] + 30 * t["visits"],
    ],
)
def test_a_derived_column_is_left_out_and_named(derive):
    table = people().assign(visits=1 + np.random.default_rng(1).integers(5, size=400))
    found = choose_k(table.assign(extra=derive))
    assert found.k == 1
    assert found.notes == ("Left out, as worked out from other columns: extra.",)


@pytest.mark.parametrize("apart", [15, 1_000])
def test_a_flag_beside_a_true_gap_is_no_restatement(apart):
    table, side = people(), np.arange(400) % 2
    found = choose_k(table.assign(height=table["height"] + 9 * apart * side, side=side))
    assert ari(side, found.labels) == 1
    assert not found.notes
