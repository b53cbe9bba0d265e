"""Are there clusters at all, and how sure is the answer? Two small logistic models say."""

import numpy as np

from symlib._types import Floats
from symlib.structure import curves
from symlib.structure.candidates import Candidates
from symlib.structure.decision import Ranking, stability
from symlib.structure.evidence import pooled_dip
from symlib.structure.geometry import Geometry
from symlib.structure.recipe import Recipe

# Both are fitted by benchmarks/accuracy/calibration.py.
PRESENCE_WEIGHTS = np.array([-11.68, 1.54, 0.72, 4.17, 4.41, 1.47, 0.92])
QUALITY_WEIGHTS = np.array([-1.94, 0.9, 2.08, 1.01, -0.45])
# From this chance the answer is "clusters", and below the second it is "none".
PRESENT, ABSENT = 0.22, 0.1
# Too few rows to rule clusters out.
FEWEST_TO_DENY = 30


def signs_of_presence(
    candidates: Candidates, ranking: Ranking, flatness: float, recipe: Recipe
) -> Floats:
    """What tells clusters from the pieces of one cloud, after a constant: a row per contender."""
    signs, bells = [], ranking.bells
    for each, links, strengths in ranking.contenders:
        dip, as_bells = recipe.dip * min(max(pooled_dip(links), 0), 6), 0.0
        if bells is not None and bells.gain > 0:
            # A skewed cloud is also likelier as several bells, but those have no dip between them.
            likeness = float(candidates.agreement[each, bells.candidate]) ** 4
            as_bells = likeness * min(np.log1p(bells.gain / 5), 3) * min(dip, 2)
        modularity = candidates.relative_modularity[each]
        steadiness = np.log(stability(ranking.backing[each]))
        flat = recipe.flatness * np.clip(flatness, 0, 5)
        signs.append([1, strengths.mean(), dip, modularity, steadiness, as_bells, flat])
    return np.array(signs)


def handicaps(ranking: Ranking) -> Floats:
    """What each contender loses in log odds of presence, for having less merit than the best."""
    merit = ranking.merit[[each.candidate for each in ranking.contenders]]
    return np.log(merit[0] / merit)


def odds_on_a_curve(candidates: Candidates, ranking: Ranking, geometry: Geometry) -> float | None:
    """If the best's clusters are stretches of one curve, the log odds that it has a valley."""
    cuts = candidates.labels[[each.candidate for each in ranking.contenders]]
    if curves.has_gap(cuts[0], ranking.contenders[0].links, geometry):
        return None
    cleanest_first = np.argsort(-candidates.modularity, kind="stable")
    places = curves.unroll(candidates.labels[cleanest_first], geometry)
    if places is None or not curves.are_stretches(places, cuts[0]):
        return None
    depths = np.array([curves.valley_along(places, labels) for labels in cuts])
    return float(max(2 * (depths - curves.CHANCE_VALLEY - 1) - handicaps(ranking)))


def signs_of_quality(candidates: Candidates, ranking: Ranking, geometry: Geometry) -> Floats:
    """A constant, the best's backing, its agreement with others, and the rows' own dimension."""
    best, agreement = ranking.best, candidates.agreement[ranking.best]
    rivals = ranking.merit @ agreement / ranking.merit.sum()
    # The second opinion is the likeliest mixture, or failing that the most modular candidate.
    second = ranking.bells.candidate if ranking.bells else candidates.modularity.argmax()
    seconded = 0.0 if second is None else agreement[second]
    dimension = np.clip(1 / np.median(geometry.inverse_dimensions[:, -1]), 1, 32)
    backing = ranking.backing[[best, ranking.leader]].max()  # bells only refine the leader
    return np.array([1, np.log(backing), rivals, seconded, np.log(dimension)])


def for_rows(n: int) -> float:
    """The share of its confidence that an answer from n rows keeps: more might show more."""
    return n / (n + 20)
