"""Decision: which candidate is best, which other levels hold, or is there none?"""

from dataclasses import dataclass

import numpy as np

from symlib._kernels.threads import in_parallel
from symlib._types import Floats, Ints
from symlib.structure.candidates import Candidates
from symlib.structure.evidence import CERTAIN_BORDER, Border, Examiner, weakest_links, wide_gaps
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
# With fewer coordinates than this in all, threads would mostly wait for each other.
FEW_CELLS = 20_000
# Clusters form groups when the groups are this many times farther apart than their members.
GROUPED = 2.0


@dataclass(frozen=True)
class Ranking:
    """The factors of each candidate's merit, and the borders of the best."""

    backing: Floats  # the votes of its near copies
    consensus: Floats
    merit: Floats  # 0 where it is negligible
    best: int
    borders: list[Border]  # the weakest links
    strengths: Floats  # of all k − 1, confirmed


def rank(candidates: Candidates, examiner: Examiner) -> Ranking:
    """Merit is stability × consensus × modularity × detail × clarity, each to a fixed power."""
    recipe, agreement = examiner.recipe, candidates.agreement.clip(0.01)
    # Does it come back as the smoothing, the resolution or the family changes?
    backing = agreement**SHARPNESS @ candidates.votes.sum(axis=1)
    # Does each family find something like it? In a plane most are blind to the same shapes, and
    # are wrong together; the more dimensions, the less shape can show and the more this counts.
    families = [votes > 0 for votes in candidates.votes.T if votes.any()]
    consensus = np.mean([agreement[:, own].max(axis=1) for own in families], axis=0)
    blindness = np.log(examiner.geometry.dimension / 2)
    promise = (
        stability(backing) ** recipe.stability
        * consensus ** (recipe.consensus * blindness)
        * candidates.modularity.clip(0.01) ** (recipe.modularity * 1.5 * (1 + blindness))
        * candidates.ks**recipe.detail
    )
    merit, borders = _examined(candidates, examiner, promise)
    ks, n = candidates.ks, candidates.labels.shape[1]
    links = {each: weakest_links(borders[each], ks[each]) for each in borders}
    # Few rows make clusters smaller than a neighbourhood. No vote sees those, but a gap shows them.
    for each, own in links.items():
        merit[each] *= (1 + wide_gaps(own, ks[each]).sum()) ** (recipe.gaps / n)
    best = int((merit / merit.max()).round(9).argmax())
    strengths = np.full(ks[best] - 1, CERTAIN_BORDER)
    strengths[: len(links[best])] = examiner.confirmed(candidates.labels[best], links[best])
    return Ranking(backing, consensus, merit, best, links[best], strengths)


def _examined(
    candidates: Candidates, examiner: Examiner, promise: Floats
) -> tuple[Floats, dict[int, list[Border]]]:
    """Promise times clarity, and the borders of each candidate for which that is not negligible.

    Clarity is at most 1, so a candidate is examined only for as long as it could matter. Threads
    change how soon one is given up, but not which are.
    """
    merit, power = np.zeros(len(promise)), examiner.recipe.clarity

    def examine(each: int) -> list[Border]:
        if (needed := NEGLIGIBLE * merit.max() / promise[each]) >= 1:
            return []
        too_weak = EVEN_ODDS * needed ** (1 / (4 * power)) if power else 0.0
        borders = examiner.borders(candidates.labels[each], too_weak * (too_weak > HOPELESS))
        weakest = min((border.strength for border in borders), default=np.inf)
        merit[each] = promise[each] * clarity(weakest) ** power
        return borders

    order = np.argsort(-promise, kind="stable").tolist()
    found = in_parallel(examine, order, worthwhile=examiner.geometry.points.size > FEW_CELLS)
    merit[merit < NEGLIGIBLE * merit.max()] = 0
    return merit, {each: own for each, own in zip(order, found, strict=True) if merit[each]}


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
    tree = order[spanning_forest(len(centres), starts[order], ends[order])[0]]
    jumps = lengths[tree[1:]] / np.maximum(lengths[tree[:-1]], 1e-12)
    if jumps.max(initial=0) < GROUPED:
        return None
    short = tree[: jumps.argmax() + 1]
    return joined(len(centres), starts[short], ends[short])[labels]
