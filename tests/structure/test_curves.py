"""One curve is one cluster. Curves with gaps in them, or side by side, are several."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score as ari

import symlib
from symlib import choose_k
from symlib.structure import curves
from symlib.structure.evidence import Examiner
from symlib.structure.geometry import build_geometry
from symlib.structure.recipe import Recipe
from symlib_book import generated


def polar(radius, angle, blur=0.0, seed=0):
    X = np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])
    return np.random.default_rng(seed).normal(X, blur)


def geometry_of(points):
    return build_geometry(points, np.empty(0, int), np.random.default_rng(0))


def test_a_lone_curve_is_seldom_cut():
    found = [choose_k(generated.one_curve(seed).X) for seed in range(20)]
    assert sum(each.k == 1 for each in found) >= 17
    assert sum("one line or curve" in each.summary() for each in found) >= 15


def test_validate_seldom_approves_the_pieces_of_a_curve():
    rows = [generated.one_curve(seed).X for seed in range(20)]
    ps = [symlib.validate(X, KMeans(3, random_state=0).fit_predict(X)).p_value for X in rows]
    assert sum(p < 0.05 for p in ps) <= 2


def test_unrolling_gives_the_length_along_an_arc():
    angle = np.random.default_rng(0).uniform(0, 5, 600)
    pieces = np.random.default_rng(1).permutation(10)[(2 * angle).astype(int)]
    places = curves.unroll(pieces[None], geometry_of(polar(2, angle, 0.01)))
    slope, offset = np.polyfit(angle, places, 1)
    assert abs(slope) == pytest.approx(2, abs=0.05)  # chords are a little shorter than arcs
    assert np.abs(places - slope * angle - offset).max() < 0.06


def test_a_square_cannot_be_unrolled():
    X = np.random.default_rng(0).random((600, 2))
    assert curves.unroll((X * 3).astype(int).dot([3, 1])[None], geometry_of(X)) is None


@pytest.mark.parametrize("draw", ["normal", "uniform"])
def test_beads_and_dashes_on_a_ring_are_clusters(draw):
    r, bead = np.random.default_rng(0), np.arange(900) % 6
    along = r.normal(0, 0.19, 900) if draw == "normal" else r.uniform(-0.4, 0.4, 900)
    assert ari(bead, choose_k(polar(1, bead * np.pi / 3 + along, 0.04)).labels) > 0.95


@pytest.mark.parametrize("arms", [2, 3])
def test_spirals_of_a_hundred_rows_are_found(arms):
    arm, turn = np.divmod(np.arange(100 * arms), 100)
    X = polar(2 + turn / 10, turn / 10 + 2 * np.pi * arm / arms)
    assert ari(arm, choose_k(X).labels) == 1
    assert symlib.validate(X, arm).p_value < 0.01


def test_sparse_curves_side_by_side_are_mostly_found():
    cases = map(generated.sparse_curves, range(18))
    assert np.mean([case.mark(choose_k(case.X).labels)[0] for case in cases]) > 0.85


@settings(max_examples=10)
@given(st.integers(0, 1_000))
def test_the_moat_matches_a_naive_count(seed):
    ring = np.arange(200) % 2
    X = polar(1 + ring, np.random.default_rng(seed).uniform(0, 2 * np.pi, 200), 0.05)
    crosses = ring[np.argsort(cdist(X, X), axis=1)[:, 1:]] != ring[:, None]
    missing = [(crosses[:, : 4 * m].sum() / 16 - crosses[:, :m].sum()) / m for m in (2, 4, 8)]
    (border,) = Examiner(geometry_of(X), Recipe()).borders(ring)
    assert border.moat == pytest.approx(max(missing) - 2)
    assert border.moat > 3


def test_a_cut_through_one_cloud_has_no_moat():
    X = np.random.default_rng(0).random((400, 2))
    (border,) = Examiner(geometry_of(X), Recipe()).borders((X[:, 0] > 0.5).astype(int))
    assert border.moat == 0
