"""Evidence: do the rows thin out between neighbouring clusters, whoever proposed them?"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import chain, compress
from typing import NamedTuple

import numpy as np

from symlib._kernels.threads import in_parallel, slices
from symlib._types import Floats, Ints
from symlib.structure.convexity import Side, describe_sides, elongation
from symlib.structure.geometry import Geometry
from symlib.structure.moats import moat_evidence
from symlib.structure.partitions import members, spanning_forest
from symlib.structure.recipe import Recipe
from symlib.structure.runs import Runs
from symlib.structure.saddles import find_crossings, saddles_between
from symlib.structure.scaling import MOST_COORDINATES
from symlib.structure.valleys import Valleys, fisher_places, pooled, valleys

BORDERS_EACH = 3
# The cost of a dip test grows with the square of the dimension, so it gets rows by this budget.
MOST_CELLS = 25_000
FEWEST_ROWS = 3
# Sparse rows around a dense cluster are outliers, unless they are this share of all rows.
SPARSE_SHARE = 0.25
# No border counts for more than this, and one that no link crosses counts for as much.
CERTAIN_BORDER = 8.0
# A gap of so many spreads is plain to the eye, even between a few rows.
WIDE = 5.5
STRING = 0.9  # the share of a string's variance that lies on one axis
# Clusters and borders are examined in batches of about so many rows.
BATCH = 30_000


class Border(NamedTuple):
    """What is known of the border between two clusters. The tests are in standard errors."""

    first: int
    second: int
    dip: float  # a valley along the line that best parts them
    width: float  # the distance between them on that line, in spreads
    peaks: float  # the rows on that line in a window at either's median
    middle: float  # and in such a window half-way between
    parted: bool  # a cut across that line leaves nine tenths of each whole
    step: float  # a valley between their densities, as for a dense cluster inside a sparse one
    moat: float  # they lie side by side for a long way, and hardly touch
    saddle: float  # both are denser than the best path between them
    strength: float


class Contact(NamedTuple):
    """Two clusters that touch, with their links and their saddle at each smoothing."""

    clusters: tuple[int, int]
    rows: tuple[Ints, Ints]
    keys: tuple[int, int]  # the same for the same rows, in any partition
    counts: Floats
    levels: Floats


@dataclass
class Examiner:
    """Tests borders on one sample. Candidates share many clusters, so it remembers them."""

    geometry: Geometry
    recipe: Recipe
    _sides: dict[int, Side] = field(default_factory=dict)
    _tests: dict[tuple[int, int], tuple] = field(default_factory=dict)

    def borders(self, labels: Ints) -> list[Border]:
        """Each cluster's most linked borders."""
        return self.examine([self.contacts(labels)])[0]

    def contacts(self, labels: Ints) -> list[Contact]:
        """Each cluster's most linked neighbours, the pair likeliest to be one cluster first."""
        (links, counts, levels), groups = find_crossings(labels, self.geometry), members(labels)
        links = links + links.T
        near = np.zeros(links.shape, bool)
        np.put_along_axis(near, np.argsort(-links, kind="stable")[:, :BORDERS_EACH], True, axis=1)
        pairs = np.argwhere(np.triu((near | near.T) & (links > 0)))
        crowding = links[*pairs.T] / np.bincount(labels)[pairs].min(axis=1)
        pairs = pairs[np.argsort(-crowding, kind="stable")]
        keys = list(map(_key, groups))
        return [
            Contact((i, j), (groups[i], groups[j]), (keys[i], keys[j]), *own)
            for (i, j), *own in zip(pairs.tolist(), counts[*pairs.T], levels[*pairs.T], strict=True)
        ]

    def examine(self, contacts: list[list[Contact]]) -> list[list[Border]]:
        """Test the contacts of several partitions together, which is much faster than in turn."""
        pairs = {each.keys: each for own in contacts for each in own}
        rows = {k: r for each in pairs.values() for k, r in zip(each.keys, each.rows, strict=True)}
        self._describe(rows)
        _add_missing(self._tests, pairs, self._test, lambda each: sum(map(len, each.rows)))
        return [
            [Border(*each.clusters, *self._tests[each.keys]) for each in own] for own in contacts
        ]

    def are_convex(self, labels: Ints) -> bool:
        """Whether no cluster is hollow."""
        self._describe(clusters := {_key(rows): rows for rows in members(labels)})
        return all(self._sides[key].is_convex for key in clusters)

    def confirmed(self, labels: Ints, borders: list[Border]) -> Floats:
        """The strengths of all k − 1 links, judged so strictly that one cloud seldom has any.

        There is no credit for the dimension, since a flat sheet dips as often in 300 columns as in
        two. And a saddle is taken on trust only in a place. In a string it may be a chance gap,
        and in a table rows that vary less at the ends of a scale, so there the line must show it.
        """
        points, groups, strengths = self.geometry.points, members(labels), []
        recipe = self.recipe
        for border in borders:
            saddle = recipe.saddle * border.saddle
            if border.width > 0 and (
                points.shape[1] > MOST_COORDINATES
                or elongation(points, groups[border.first], groups[border.second]) > STRING
            ):
                saddle = min(saddle, max(pooled_dip([border]), 0))
            direct = max(
                recipe.dip * border.dip, recipe.step * border.step, recipe.moat * border.moat
            )
            strengths.append(min(direct + saddle, CERTAIN_BORDER))
        return np.array(strengths + [CERTAIN_BORDER] * (len(groups) - 1 - len(strengths)))

    def _describe(self, clusters: dict[int, Ints]) -> None:
        _add_missing(self._sides, clusters, lambda some: describe_sides(some, self.geometry), len)

    def _test(self, contacts: list[Contact]) -> list[tuple]:
        geometry, recipe = self.geometry, self.recipe
        pairs = [[self._sides[key] for key in each.keys] for each in contacts]
        along, step = self._along_a_line(pairs), self._between_densities(pairs)
        rows = [rows for each in contacts for rows in each.rows]
        runs, levels = Runs(list(map(len, rows))), np.array([each.levels for each in contacts])
        saddle = saddles_between(np.concatenate(rows), runs, levels, geometry)
        if geometry.points.shape[1] == 1:  # on a line chance gaps are common
            saddle /= 2
        # A flat cloud dips by chance. In many dimensions its shadow is a bell, which hardly does.
        dip = recipe.dip * along.dip * (geometry.dimension / 2) ** 0.5
        moat = moat_evidence(np.array([each.counts for each in contacts]), geometry.smoothings)
        strength = np.max([dip, recipe.step * step, recipe.moat * moat], 0) + recipe.saddle * saddle
        found = (*along, step, moat, saddle, strength)
        return list(zip(*(each.tolist() for each in found), strict=True))

    def _along_a_line(self, pairs: list[list[Side]]) -> Valleys:
        """Only between convex clusters: half a ring has a valley in every shadow."""
        fit = [all(s.is_convex and len(s.rows) >= FEWEST_ROWS for s in pair) for pair in pairs]
        found = np.zeros((len(Valleys._fields), len(pairs)))
        if any(fit):
            rows, pulls, runs = self._rows_tested(list(compress(pairs, fit)))
            places = fisher_places(self.geometry.points, rows, pulls, runs)
            found[:, fit] = valleys(runs.sort(places), runs)
        return Valleys(*found)

    def _between_densities(self, pairs: list[list[Side]]) -> Floats:
        pairs = [sorted(pair, key=lambda side: side.sparseness) for pair in pairs]
        many = SPARSE_SHARE * len(self.geometry.points)
        fit = [
            len(dense.rows) >= FEWEST_ROWS and len(sparse.rows) >= many for dense, sparse in pairs
        ]
        found = np.zeros(len(pairs))
        if any(fit):
            rows, _, runs = self._rows_tested(list(compress(pairs, fit)))
            found[fit] = valleys(runs.sort(self.geometry.sparseness[rows]), runs).dip
        return found

    def _rows_tested(self, pairs: list[list[Side]]) -> tuple[Ints, Floats, Runs]:
        """The same share of both sides of each pair, with their pulls."""
        sides = [side for pair in pairs for side in pair]
        sizes = np.reshape([len(side.rows) for side in sides], (-1, 2))
        most = MOST_CELLS / self.geometry.dimension
        shares = np.maximum(most / sizes.sum(axis=1), 100 / sizes.min(axis=1)).clip(max=1)
        counts = (shares[:, None] * sizes).astype(np.int64).ravel().tolist()
        rows = np.concatenate([side.rows[:n] for side, n in zip(sides, counts, strict=True)])
        pulls = np.concatenate([side.pulls[:n] for side, n in zip(sides, counts, strict=True)])
        return rows, pulls, Runs(counts)


def _key(rows: Ints) -> int:
    return hash(rows.tobytes())


def _add_missing[Key, Result, Job](
    known: dict[Key, Result],
    jobs: dict[Key, Job],
    work: Callable[[list[Job]], Sequence[Result]],
    size: Callable[[Job], int],
) -> None:
    """Do the jobs whose results are not known yet, dealt out into batches of like size."""
    if sizes := {key: size(jobs[key]) for key in jobs if key not in known}:
        new = sorted(sizes, key=sizes.__getitem__)
        count = min(len(new), len(slices(sum(sizes.values()), BATCH)))
        hands = [new[first::count] for first in range(count)]
        results = in_parallel(lambda hand: work([jobs[key] for key in hand]), hands)
        known.update(zip(chain(*hands), chain(*results), strict=True))


def pooled_dip(borders: list[Border]) -> float:
    """The valleys along all these borders' lines, taken together."""
    return pooled(sum(each.peaks for each in borders), sum(each.middle for each in borders))


def wide_gaps(links: list[Border], k: int) -> Floats:
    """From 0 to 1, whether each of the k − 1 weakest links is wide. One with no border is."""
    widths = np.array([border.width for border in links] + [np.inf] * (k - 1 - len(links)))
    return 1 - 1 / (1 + (widths / WIDE) ** 10)


def weakest_links(borders: list[Border], k: int) -> list[Border]:
    """The borders that would be undone, in order, if clusters were joined a pair at a time."""
    order = sorted(borders, key=lambda border: border.strength)
    sides = np.array([border[:2] for border in order], np.int64).reshape(-1, 2)
    return [order[place] for place in spanning_forest(k, *sides.T).joins]
