"""Saving a clustering, loading it, and placing new rows in it."""

import io
import json
import zipfile
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from scipy.spatial.distance import cdist

import symlib
from symlib.structure.reuse import _shift_p_value


def blobs(n=240, d=2, seed=0):
    group = np.arange(n) % 3
    centres = 9 * np.eye(3, d) if d < 10 else np.random.default_rng(9).normal(size=(3, d)) * 2
    return centres[group] + np.random.default_rng(seed).normal(size=(n, d)), group


def customers(seed=0):
    (X, group), rng = blobs(seed=seed), np.random.default_rng(seed + 50)
    frame = pd.DataFrame({"spend": np.exp(X[:, 0] / 4), "visits": X[:, 1].round()})
    frame["plan"] = np.array(["basic", "plus", "pro"])[group]
    frame["name"] = [f"customer {seed}-{row}" for row in range(len(X))]
    frame["shop"], frame["noise"] = 7.0, rng.normal(size=len(X))
    frame.loc[::17, "visits"] = np.nan
    return frame


def plans(seed=0):
    X, group = blobs(seed=seed)
    return pd.DataFrame({"x": X[:, 0], "y": X[:, 1], "plan": np.array(list("abc"))[group]})


def words(seed=0):
    topics = np.kron(np.eye(3), np.ones(100))[np.arange(150) % 3] * 0.3
    counts = np.random.default_rng(seed).poisson(np.c_[topics, np.zeros((150, 20))])
    return sparse.csr_array(counts)


KINDS = {
    "array": lambda seed: (blobs(seed=seed)[0], "euclidean"),
    "table": lambda seed: (customers(seed), "euclidean"),
    "one-hot": lambda seed: (pd.get_dummies(plans(seed)), "euclidean"),
    "wide": lambda seed: (blobs(d=60, seed=seed)[0], "euclidean"),
    "one cloud": lambda seed: (np.random.default_rng(seed).normal(size=200), "euclidean"),
    "sparse": lambda seed: (words(seed), "euclidean"),
    "sparse cosine": lambda seed: (words(seed), "cosine"),
    "cosine": lambda seed: (blobs(d=60, seed=seed)[0], "cosine"),
    "haversine": lambda seed: (np.radians(blobs(seed=seed)[0]), "haversine"),
    "distances": lambda seed: (cdist(blobs(seed=seed)[0], blobs()[0]), "precomputed"),
}


@cache
def chosen(kind):
    X, metric = KINDS[kind](0)
    return symlib.choose_k(X, metric=metric)


def assert_same(first, second):
    if is_dataclass(first):
        for field in fields(first):
            assert_same(getattr(first, field.name), getattr(second, field.name))
    else:
        np.testing.assert_equal(first, second)


@pytest.mark.parametrize("kind", KINDS)
def test_a_loaded_clustering_is_the_one_saved(kind, tmp_path):
    choice, old, new = chosen(kind), KINDS[kind](0)[0], KINDS[kind](1)[0]
    choice.save(tmp_path / "model")
    loaded = symlib.load(tmp_path / "model")
    assert_same(loaded, choice._clustering)  # fails for a new field that the file lacks
    again = loaded.assign(old)
    np.testing.assert_array_equal(again.labels, choice.labels)
    np.testing.assert_array_equal(again.firmness, choice.firmness)
    np.testing.assert_array_equal(again.outliers, choice.outliers)
    assert again.shift_p_value == 1
    assert_same(later := loaded.assign(new).labels, choice.predict(new))
    assert loaded.k == choice.k == (1 if kind == "one cloud" else 3)
    assert np.mean(later == choice.labels) > 0.95  # row i is drawn from the same group each time
    assert loaded.assign(new).outliers.mean() < 0.03
    loaded.save(tmp_path / "copy")
    assert (tmp_path / "copy").read_bytes() == (tmp_path / "model").read_bytes()


def test_columns_that_shaped_nothing_are_not_needed_or_kept(tmp_path):
    choice, new = chosen("table"), customers(1).dropna()
    assert not {"name", "shop", "noise"} & set(choice.columns)
    changed = new.drop(columns="name").assign(shop=-5, noise=1e9).iloc[:, ::-1]
    np.testing.assert_array_equal(choice.predict(changed), choice.predict(new))
    np.testing.assert_array_equal(choice.assign(changed).outliers, choice.assign(new).outliers)
    choice.save(tmp_path / "model")
    assert b"customer" not in (tmp_path / "model").read_bytes()


def test_a_missing_column_or_a_new_category_is_named():
    with pytest.raises(ValueError, match="lacks 'spend'"):
        chosen("table").assign(customers(1).drop(columns="spend"))
    with pytest.raises(ValueError, match="'plan' has the category 'gold'"):
        chosen("table").assign(customers(1).replace("pro", "gold"))


def test_rows_unlike_any_seen_are_flagged():
    def flags(kind, rows):
        return chosen(kind).assign(rows).outliers.tolist()

    assert flags("array", [[9, 0], [12, 12], [1e40, 0], [np.nan] * 2]) == [False, True, True, True]
    assert flags("table", customers(1)[1:3].assign(spend=[1.0, 1e12])) == [False, True]
    wide = blobs(d=60, seed=1)[0][:2]
    wide[1, 5] = 300
    assert flags("wide", wide) == [False, True]
    unknown_words = sparse.csr_array(np.eye(320)[-1:])
    assert flags("sparse", sparse.vstack([words(1)[[0]], unknown_words])) == [False, True]
    assert flags("distances", np.full((1, 240), 500.0)) == [True]
    repeated = symlib.choose_k(np.repeat([[0.0, 0], [10, 0], [0, 10]], 50, axis=0))
    assert repeated.assign([[10, 0], [6, 6]]).outliers.tolist() == [False, True]


def test_a_shift_in_the_shares_is_found():
    choice, (new, group) = chosen("array"), blobs(seed=1)
    assert not choice.assign(new).shifted
    for result in (choice.assign(new[group > 0]), choice.assign(new, sample_weight=group > 0)):
        assert result.shifted
        assert f"cluster {choice.labels[0]} went from 33% to 0%" in result.summary()


def test_the_shift_test_agrees_with_scipy():
    before, now = np.array([500, 300, 200]), np.array([180, 140, 80])
    expected = stats.chi2_contingency([before, now]).pvalue
    assert _shift_p_value(before, now) == pytest.approx(expected, abs=0.015)
    few = np.array([[99, 1], [1, 1]])
    assert _shift_p_value(*few) == pytest.approx(stats.fisher_exact(few).pvalue, abs=0.007)


@pytest.fixture
def saved(tmp_path):
    chosen("table").save(tmp_path / "model")
    return tmp_path / "model"


def rewrite(path, name, change):
    with zipfile.ZipFile(path) as archive:
        parts = {part: archive.read(part) for part in archive.namelist()}
    if name.endswith(".json"):
        parts[name] = json.dumps(json.loads(parts[name]) | change)
    else:
        np.save(buffer := io.BytesIO(), change(np.load(io.BytesIO(parts[name]))))
        parts[name] = buffer.getvalue()
    with zipfile.ZipFile(path, "w") as archive:
        for part, content in parts.items():
            archive.writestr(part, content)


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("symlib.json", {"format_version": 99}, "format 99.*Upgrade symlib"),
        ("symlib.json", {"format": "other"}, "not a saved clustering"),
        ("symlib.json", {"n_columns": 2}, "damaged"),
        ("symlib.json", {"categories": {"9": ["a"]}}, "damaged.*categories"),
        ("symlib.json", {"one_hot": [{"0": 0.5, "99": 0.5}]}, "damaged.*one_hot"),
        ("symlib.json", {"file": None}, "damaged"),
        ("anchor_labels.npy", lambda labels: labels + 1, "damaged.*anchor_labels"),
        ("feature_columns.npy", lambda columns: columns - 1, "damaged.*feature_columns"),
        ("anchors.npy", lambda anchors: anchors[:, 1:], "damaged.*anchors"),
        ("anchors.npy", lambda anchors: anchors * np.nan, "damaged.*anchors"),
        ("donors.npy", lambda donors: donors.astype(object), "damaged"),
    ],
)
def test_a_file_that_does_not_hold_together_is_refused(saved, name, change, message):
    rewrite(saved, name, change)
    with pytest.raises(ValueError, match=message):
        symlib.load(saved)


def test_damage_anywhere_is_refused_or_harmless(saved):
    whole, original, refused = saved.read_bytes(), symlib.load(saved), 0
    places = np.random.default_rng(0).integers(len(whole), size=100)
    for at in [*places, *range(len(whole) - 1200, len(whole), 7)]:
        saved.write_bytes(whole[:at] + bytes([whole[at] ^ 0x11]) + whole[at + 1 :])
        try:
            assert_same(symlib.load(saved), original)
        except ValueError:
            refused += 1
    assert refused > 100
    for content, message in ((whole[:-300], "cut short"), (b"a,b\n1,2\n", "not a saved")):
        saved.write_bytes(content)
        with pytest.raises(ValueError, match=message):
            symlib.load(saved)


def test_a_failed_save_leaves_the_old_file(saved, monkeypatch):
    before = saved.read_bytes()
    monkeypatch.setattr(np, "save", lambda *_, **__: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        chosen("array").save(saved)
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


@pytest.mark.parametrize("name", ["table", "counts", "distances", "one-hot"])
def test_files_of_earlier_releases_keep_their_meaning(name, tmp_path):
    """Made-up rows, in format 1 but for the last. Users have such files: never rewrite these."""
    folder = Path(__file__).with_name("saved")
    expected = json.loads((folder / "expected.json").read_text("utf-8"))[name]
    kept, rows = symlib.load(folder / f"{name}.symlib"), expected.pop("rows")
    if name == "table":
        (tmp_path / "new.csv").write_text(rows, "utf-8")
        rows = kept.read_table(tmp_path / "new.csv")
    elif name == "counts":
        rows = sparse.csr_array(np.array(rows))
    found = vars(kept.assign(rows)) | {"coordinates": kept.transform(rows)[:, :4]}
    for key, values in expected.items():
        np.testing.assert_allclose(found[key].astype(float), values, atol=1e-5, err_msg=key)
