"""Decision: which candidate is best, which other levels hold, or is there none?"""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from symlib._kernels.threads import in_parallel
from symlib._types import Floats, Ints
from symlib.structure.bells import Bells, count_bells
from symlib.structure.candidates import FEW_ROWS, Candidates
from symlib.structure.evidence import Border, Examiner, weakest_links, wide_gaps
from symlib.structure.partitions import centroids, joined, spanning_forest

# One candidate backs another by their adjusted Rand index to this power: only near copies count.
SHARPNESS = 16
# So many votes give a stability of one half. Past a few, more say little.
ENOUGH_VOTES = 2.0
# A border of this strength is as likely real as not.
EVEN_ODDS = 3.0
# Weaker borders than this are all alike, so none is a reason to prefer another candidate.
HOPELESS = 0.3
# Candidates with less than this share of the best merit are of no interest.
NEGLIGIBLE = 0.03
# With this share, the likeliest mixture of bells may overrule the leader.
FAIR_RIVAL = 0.08
# These two only save time; see _examined.
LEADERS, FIRST_BORDERS = 10, 2
# Clusters form groups when the groups are this many times farther apart than their members.
GROUPED = 2.0


class Contender(NamedTuple):
    """One of the best candidates, and its weakest links."""

    candidate: int
    links: list[Border]
    strengths: Floats  # of all k − 1, confirmed


@dataclass(frozen=True)
class Ranking:
    """The factors of each candidate's merit, the second opinion, and the best few."""

    backing: Floats  # the votes of its near copies
    consensus: Floats
    merit: Floats  # 0 where it is negligible
    leader: int  # by merit alone
    bells: Bells | None
    contenders: list[Contender]  # the best first

    @property
    def best(self) -> int:
        """The candidate that wins."""
        return self.contenders[0].candidate


def rank(candidates: Candidates, examiner: Examiner, ask_bells: bool) -> Ranking:
    """Merit is stability × consensus × modularity × detail × clarity, each to a fixed power."""
    recipe, agreement = examiner.recipe, candidates.agreement.clip(0.01)
    # Does it come back as the smoothing, the resolution or the family changes?
    backing = agreement**SHARPNESS @ candidates.votes.sum(axis=1)
    # Does each family find something like it? In a plane most are blind to the same shapes, and
    # are wrong together; the more dimensions, the less shape can show and the more this counts.
    families = [votes > 0 for votes in candidates.votes.T if votes.any()]
    consensus = np.mean([agreement[:, own].max(axis=1) for own in families], axis=0)
    blindness = np.log(examiner.geometry.dimension / 2)
    # A small cluster beside a large one has little modularity, however clean the cut.
    modularity = np.maximum(candidates.modularity, recipe.lopsided * candidates.relative_modularity)
    promise = (
        stability(backing) ** recipe.stability
        * consensus ** (recipe.consensus * blindness)
        * modularity.clip(0.01) ** (recipe.modularity * 1.5 * (1 + blindness))
        * candidates.ks**recipe.detail
    )
    merit, borders = _examined(candidates, examiner, promise)
    ks, n = candidates.ks, candidates.labels.shape[1]
    links = {each: weakest_links(borders[each], ks[each]) for each in borders}
    # Few rows make clusters smaller than a neighbourhood. No vote sees those, but a gap shows them.
    for each, own in links.items():
        merit[each] *= (1 + wide_gaps(own, ks[each]).sum()) ** (recipe.gaps / n)
    order = np.argsort(-(merit / merit.max()).round(9), kind="stable")[: len(links)].tolist()
    leader = order[0]
    bells = count_bells(candidates, examiner.geometry.points, leader) if ask_bells else None
    if (favourite := _overruling(bells, leader, merit, candidates, examiner)) is not None:
        merit[favourite] = merit[leader]
        order.sort(key=lambda each: each != favourite)
    contenders = [
        Contender(each, links[each], examiner.confirmed(candidates.labels[each], links[each]))
        for each in order[: recipe.contenders]
    ]
    return Ranking(backing, consensus, merit, leader, bells, contenders)


def _overruling(
    bells: Bells | None, leader: int, merit: Floats, candidates: Candidates, examiner: Examiner
) -> int | None:
    """The likeliest mixture, if it is a fair rival that says at least as much as the leader.

    Enough bells can tile any shape, so they have no say against a hollow cluster.
    """
    if bells is None or (rival := bells.candidate) is None or bells.gain == 0:
        return None
    if merit[rival] < FAIR_RIVAL * merit[leader] or candidates.ks[rival] < candidates.ks[leader]:
        return None
    return rival if examiner.are_convex(candidates.labels[leader]) else None


def _examined(
    candidates: Candidates, examiner: Examiner, promise: Floats
) -> tuple[Floats, dict[int, list[Border]]]:
    """Promise times clarity, and the borders of each candidate for which that is not negligible.

    Clarity is at most 1, and each further border can only lower it. So the most promising are
    examined first, and then a few borders of the others, which rules most of those out.
    """
    power, large = examiner.recipe.clarity, candidates.labels.shape[1] > FEW_ROWS
    ceiling, borders = promise.copy(), dict[int, list[Border]]()
    contacts = cache(lambda each: examiner.contacts(candidates.labels[each]))

    def examine(some: Ints, most: int | None = None) -> None:
        own = in_parallel(contacts, some.tolist(), worthwhile=large)
        for each, found in zip(some, examiner.examine([c[:most] for c in own]), strict=True):
            weakest = min((border.strength for border in found), default=np.inf)
            ceiling[each], borders[each] = promise[each] * clarity(weakest) ** power, found

    examine(leaders := np.argsort(-promise, kind="stable")[:LEADERS])
    others = np.setdiff1d(np.arange(len(promise)), leaders)
    for most in (FIRST_BORDERS, None):
        examine(others[ceiling[others] >= NEGLIGIBLE * ceiling[leaders].max()], most)
    merit = np.where(ceiling < NEGLIGIBLE * ceiling.max(), 0, ceiling)
    return merit, {each: own for each, own in borders.items() if merit[each]}


def stability(backing: Floats) -> Floats:
    """From 0 to 1: whether a candidate comes back when the settings change."""
    return backing / (backing + ENOUGH_VOTES)


def clarity(strength: float) -> float:
    """From 0 to 1: roughly the chance that a border of this strength is real."""
    return 1 / (1 + (EVEN_ODDS / max(strength, HOPELESS)) ** 4)


def coarser_level(points: Floats, labels: Ints) -> Ints | None:
    """Groups of clusters, if single linkage between their centres has a clear jump."""
    centres = centroids(points, labels)
    starts, ends = np.triu_indices(len(centres), 1)
    lengths = np.linalg.norm(centres[starts] - centres[ends], axis=1)
    order = np.argsort(lengths, kind="stable")
    tree = order[spanning_forest(len(centres), starts[order], ends[order]).joins]
    jumps = lengths[tree[1:]] / np.maximum(lengths[tree[:-1]], 1e-12)
    if jumps.max(initial=0) < GROUPED:
        return None
    short = tree[: jumps.argmax() + 1]
    return joined(len(centres), starts[short], ends[short])[labels]
