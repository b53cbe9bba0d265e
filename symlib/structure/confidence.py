"""Are there clusters at all, and how sure is the answer? Two small logistic models say."""

import numpy as np

from symlib._types import Floats
from symlib.structure.candidates import Candidates
from symlib.structure.decision import Ranking, stability
from symlib.structure.evidence import pooled_dip, wide_gaps
from symlib.structure.recipe import Recipe

# Both are fitted by benchmarks/accuracy/calibration.py.
PRESENCE_WEIGHTS = np.array([-13.37, 1.57, 0.83, 1.06, 5.84, 3.45, 1.55])
QUALITY_WEIGHTS = np.array([-1.89, 0.97, 1.42, 0.62])
# From this chance the answer is "clusters", and below the second it is "none".
PRESENT, ABSENT = 0.29, 0.15
# Too few rows to rule clusters out.
FEWEST_TO_DENY = 30


def signs_of_presence(
    candidates: Candidates, ranking: Ranking, flatness: float, recipe: Recipe
) -> Floats:
    """What tells clusters from the pieces of one cloud, after a constant."""
    best, k = ranking.best, candidates.ks[ranking.best]
    shares = np.bincount(candidates.labels[best]) / candidates.labels.shape[1]
    return np.array(
        [
            1,
            ranking.strengths.mean(),
            recipe.dip * np.clip(pooled_dip(ranking.borders), 0, 6),
            recipe.flatness * np.clip(flatness, 0, 5),
            candidates.modularity[best] / (1 - shares @ shares),  # as a share of its largest value
            np.log(stability(ranking.backing)[best]),
            wide_gaps(ranking.borders, k).max(),
        ]
    )


def signs_of_quality(candidates: Candidates, ranking: Ranking) -> Floats:
    """A constant, the best one's backing, and its agreement with rivals and the most modular."""
    best = ranking.best
    rivals = ranking.merit @ candidates.agreement[best] / ranking.merit.sum()
    finest = candidates.agreement[best, candidates.modularity.argmax()]  # low if more could be said
    return np.array([1, np.log(ranking.backing[best]), rivals, finest])


def chance(weights: Floats, signs: Floats) -> float:
    """The logistic function of the weighted signs."""
    return float(1 / (1 + np.exp(-weights @ signs)))


def for_rows(n: int) -> float:
    """The share of its confidence that an answer from n rows keeps: more might show more."""
    return n / (n + 20)
