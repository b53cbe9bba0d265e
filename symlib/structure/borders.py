"""How clear each border of a given partition is, on the scale that the p-value is read from."""

import numpy as np

from symlib._kernels.neighbours import nearest
from symlib._types import Floats, Ints
from symlib.structure import curves
from symlib.structure.convexity import ROWS_COMPARED, elongation
from symlib.structure.evidence import CERTAIN_BORDER, Examiner
from symlib.structure.families import communities
from symlib.structure.partitions import joined, members, spanning_forest
from symlib.structure.significance import CHANCE_BORDER

# A cluster with fewer rows than this, and under this share of the largest one's, is a speck.
FEW_ROWS, SPECK = 10, 0.1
# A saddle may multiply the dip along a line by the first, or by the second between two strings:
# clusters with the third's share of their variance on one axis.
MOST_GAIN, MOST_GAIN_IF_THIN, THIN = 2.0, 1.25, 0.85
STEP = 0.7  # the step test's weight: neighbours share a density, so it clumps by chance


def clusters_to_test(points: Floats, labels: Ints) -> tuple[Ints, Ints]:
    """Which clusters can be tested, and each point's place among them.

    Noise (−1) and specks count for the nearest of them. Left out, they would dig a valley, and a
    speck that cannot be told from either of two clusters would link those.
    """
    sizes = np.bincount(labels + 1)[1:]
    tested = np.flatnonzero(sizes >= np.clip(SPECK * sizes.max(initial=0), 1, FEW_ROWS))
    places, is_own = tested.searchsorted(labels), np.isin(labels, tested)
    if is_own.any() and not is_own.all():
        places[~is_own] = places[is_own][nearest(points[is_own], 1, points[~is_own])[1][:, 0]]
    return tested, places


def measure_borders(examiner: Examiner, labels: Ints) -> tuple[Ints, Floats]:
    """Pairs of neighbouring clusters, which link them all, and their strengths, weakest first."""
    pairs, strengths = _examine(examiner, labels)
    parts = joined(int(labels.max()) + 1, *pairs.T)
    if parts.any():  # groups of clusters with few links between them, or none
        linked, theirs = _examine(examiner, parts[labels])
        between = np.full((parts.max() + 1,) * 2, CERTAIN_BORDER)
        between[*linked.T] = between[*linked.T[::-1]] = theirs
        bridges = _bridges(examiner.geometry.points, labels, parts)
        pairs, strengths = np.r_[pairs, bridges], np.r_[strengths, between[*parts[bridges].T]]
    if strengths.max(initial=0) > CHANCE_BORDER and _is_even_curve(examiner, labels):
        strengths = strengths.clip(max=CHANCE_BORDER)
    bounded = _by_easiest_way(pairs, strengths)
    order = np.lexsort((strengths, bounded))
    return pairs[order], bounded[order]


def _is_even_curve(examiner: Examiner, labels: Ints) -> bool:
    """Whether the clusters are stretches of one curve, which shows no valley once unrolled."""
    geometry = examiner.geometry
    if curves.has_gap(labels, examiner.borders(labels), geometry):
        return False
    levels = [pieces for pieces, _ in communities.propose(geometry, np.random.default_rng(0))]
    if (places := curves.unroll(np.array(levels), geometry)) is None:
        return False
    is_even = curves.valley_along(places, labels) < curves.CHANCE_VALLEY
    return is_even and curves.are_stretches(places, labels)


def _by_easiest_way(pairs: Ints, strengths: Floats) -> Floats:
    """Two clusters are no more distinct than the easiest way round, through others.

    Two slices of a cake that meet at a corner have a valley between them, but only because the
    rows of the other slices are not counted.
    """
    parts, bounded = np.arange(pairs.max(initial=0) + 1), np.full(len(pairs), np.inf)
    for place in np.argsort(strengths):
        first, second = parts[pairs[place]]
        parts[parts == second] = first
        bounded[np.equal(*parts[pairs.T]) & np.isinf(bounded)] = strengths[place]
    return bounded


def _examine(examiner: Examiner, labels: Ints) -> tuple[Ints, Floats]:
    """No credit for the dimension: a flat sheet dips as often in 300 columns as in two."""
    found, points, groups = examiner.borders(labels), examiner.geometry.points, members(labels)
    strengths = []
    for border in found:
        strength = max(border.dip, STEP * border.step) + examiner.recipe.saddle * border.saddle
        # If a straight cut parts two clusters, a true valley shows along the line. A saddle without
        # one is rows packed against the ends of a rating scale, or a chance gap in a string.
        sides = groups[border.first], groups[border.second]
        if strength > border.dip and border.parted:
            thin = points.shape[1] > 1 and elongation(points, *sides) > THIN
            gain = MOST_GAIN_IF_THIN if thin else MOST_GAIN
            strength = min(strength, max(gain * border.dip, border.step))
        strengths.append(min(max(strength, border.moat), CERTAIN_BORDER))
    return np.array([border[:2] for border in found], np.int64).reshape(-1, 2), np.array(strengths)


def _bridges(points: Floats, labels: Ints, parts: Ints) -> Ints:
    """The nearest pairs of clusters that join the parts into one."""
    groups = [rows[:ROWS_COMPARED] for rows in members(labels)]
    some, starts = points[np.concatenate(groups)], np.cumsum([0, *map(len, groups[:-1])])
    gaps = np.array(
        [np.minimum.reduceat(nearest(points[rows], 1, some)[0][:, 0], starts) for rows in groups]
    )
    pairs = np.column_stack(np.triu_indices(len(groups), 1))
    pairs = pairs[np.argsort(gaps[*pairs.T], kind="stable")]
    return pairs[spanning_forest(int(parts.max()) + 1, *parts[pairs].T).joins]
