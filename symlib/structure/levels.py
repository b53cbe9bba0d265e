"""The levels on offer: the best partition for each k, and one that keeps the user's bounds."""

from typing import NamedTuple

import numpy as np

from symlib._types import Floats, Ints
from symlib.cluster.kmeans import lloyd, lloyd_step, starting_centres
from symlib.structure import confidence
from symlib.structure.assignment import Anchors
from symlib.structure.decision import coarser_level
from symlib.structure.pipeline import Verdict

LEAST_SUPPORT = 0.05
MOST_RUNNERS_UP = 3


class Level(NamedTuple):
    """A partition of the anchors, and its share of the merit of the best at each k."""

    labels: Ints
    support: float
    source: str

    @property
    def k(self) -> int:
        """The number of clusters."""
        return int(self.labels.max()) + 1


def levels(verdict: Verdict | None, anchors: Anchors) -> list[Level]:
    """One for each k: the answer, then the groups that its clusters form, then by support."""
    presence = verdict.presence if verdict else 0.0
    whole = Level(np.zeros(len(anchors.points), np.int64), 1 - presence, "one cloud")
    if verdict is None:
        return [whole]
    candidates, merit = verdict.candidates, verdict.ranking.merit
    # Only each k's best counts: its near copies are in its merit already.
    total = sum(merit[candidates.ks == k].max() for k in np.unique(candidates.ks))
    found: dict[int, Level] = {1: whole}
    proposed: dict[int, int] = {}  # a cluster may be lost with the dither
    for each in [verdict.ranking.best, *np.argsort(-merit, kind="stable")]:
        if merit[each] > 0 and (k := candidates.ks[each]) not in proposed:
            support = presence * merit[each] / total
            labels = anchors.labelled(candidates.labels[each])
            level = Level(labels, support, "; ".join(candidates.proposers(each)))
            first = found.get(level.k, level._replace(support=0.0))
            found[level.k], proposed[k] = first._replace(support=first.support + support), level.k
    ranked = [found.pop(next(iter(proposed.values())) if presence >= confidence.PRESENT else 1)]
    if (groups := coarser_level(anchors.points, ranked[0].labels)) is not None:
        support = found.pop(int(groups.max()) + 1, whole._replace(support=0.0)).support
        ranked.append(Level(groups, max(support, LEAST_SUPPORT), "groups of the clusters"))
    ranked += sorted(found.values(), key=lambda level: -level.support)
    total = sum(level.support for level in ranked)
    return [level._replace(support=float(level.support / total)) for level in ranked]


def within(
    offered: list[Level], points: Floats, k_min: int, k_max: int, rng: np.random.Generator
) -> Level:
    """The allowed k nearest to the answer's: from the levels if one has it, or else by k-means."""
    wanted = min(max(offered[0].k, k_min), k_max)
    for level in offered:
        if level.k == wanted:
            return level
    if wanted > len(points):
        raise ValueError(f"k_min={k_min} is more than the {len(points):,} distinct rows searched.")
    seeds = starting_centres(points, wanted, "k-means++", rng)
    labels = lloyd(points, seeds)[0].labels
    if len(np.unique(labels)) < wanted:  # a centre lost all its rows; as a seed it has one
        labels = lloyd_step(points, seeds).labels
    return Level(np.unique(labels, return_inverse=True)[1], 0.0, "k-means")


def runners_up(offered: list[Level], k: int, k_min: int, k_max: int) -> list[Level]:
    """The other levels that are worth a look."""
    allowed = [level for level in offered if level.k != k and k_min <= level.k <= k_max]
    return [level for level in allowed if level.support > 0.9 * LEAST_SUPPORT][:MOST_RUNNERS_UP]
