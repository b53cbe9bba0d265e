"""Evidence: do the rows thin out between neighbouring clusters, whoever proposed them?"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from symlib._types import Floats, Ints
from symlib.structure.convexity import Side, elongation
from symlib.structure.geometry import Geometry
from symlib.structure.partitions import members, spanning_forest
from symlib.structure.recipe import Recipe
from symlib.structure.saddles import find_saddles, saddle_between
from symlib.structure.scaling import MOST_COORDINATES
from symlib.structure.valleys import fisher_places, valley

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


class Border(NamedTuple):
    """What is known of the border between two clusters. The tests are in standard errors."""

    first: int
    second: int
    dip: float  # a valley along the line that best parts them
    width: float  # the distance between them on that line, in spreads
    peaks: float  # the rows on that line in a window at either's median
    middle: float  # and in such a window half-way between
    step: float  # a valley between their densities, as for a dense cluster inside a sparse one
    saddle: float  # both are denser than the best path between them
    strength: float


@dataclass
class Examiner:
    """Tests borders on one sample. Candidates share many clusters, so it remembers them."""

    geometry: Geometry
    recipe: Recipe
    _sides: dict[int, Side] = field(default_factory=dict)
    _tests: dict[tuple[int, int], tuple[float, ...]] = field(default_factory=dict)

    def borders(self, labels: Ints, give_up_below: float = 0.0) -> list[Border]:
        """Each cluster's most linked borders, likeliest to fail first, until one is too weak."""
        geometry, k = self.geometry, labels.max() + 1
        links, levels = np.zeros((k, k)), np.full((k, k, len(geometry.smoothings)), np.inf)
        find_saddles(
            labels, geometry.neighbours, geometry.log_distances, geometry.log_radii, links, levels
        )
        links += links.T
        near = np.zeros((k, k), bool)
        np.put_along_axis(near, np.argsort(-links, kind="stable")[:, :BORDERS_EACH], True, axis=1)
        pairs, groups = np.argwhere(np.triu((near | near.T) & (links > 0))), members(labels)
        keys = [hash(rows.tobytes()) for rows in groups]
        crowding = links[*pairs.T] / np.bincount(labels)[pairs].min(axis=1)
        found = []
        for i, j in pairs[np.argsort(-crowding, kind="stable")].tolist():
            if (key := (keys[i], keys[j])) not in self._tests:
                for side in (i, j):
                    if keys[side] not in self._sides:
                        self._sides[keys[side]] = Side.of(groups[side], geometry)
                first, second = self._sides[keys[i]], self._sides[keys[j]]
                self._tests[key] = self._test(first, second, levels[i, j])
            found.append(Border(i, j, *self._tests[key]))
            if found[-1].strength < give_up_below:
                break
        return found

    def confirmed(self, labels: Ints, borders: list[Border]) -> Floats:
        """The borders' strengths, judged so strictly that one cloud seldom has a strong one.

        There is no credit for the dimension, since a flat sheet dips as often in 300 columns as in
        two. And a saddle is taken on trust only in a place. In a string it may be a chance gap,
        and in a table rows that vary less at the ends of a scale, so there the line must show it.
        """
        points, groups, strengths = self.geometry.points, members(labels), []
        for border in borders:
            saddle = self.recipe.saddle * border.saddle
            if border.width > 0 and (
                points.shape[1] > MOST_COORDINATES
                or elongation(points, groups[border.first], groups[border.second]) > STRING
            ):
                saddle = min(saddle, max(pooled_dip([border]), 0))
            along_a_line = max(self.recipe.dip * border.dip, self.recipe.step * border.step)
            strengths.append(min(along_a_line + saddle, CERTAIN_BORDER))
        return np.array(strengths)

    def line(self, a: Side, b: Side) -> tuple[Floats, int] | None:
        """The rows' places on the line that best parts two clusters, and the first's count."""
        # Half a ring has a valley in every shadow.
        if not (a.is_convex and b.is_convex) or min(len(a.rows), len(b.rows)) < FEWEST_ROWS:
            return None
        split, rest = self._rows_tested(a, b)
        rows = np.concatenate([a.rows[:split], b.rows[:rest]])
        pulls = np.concatenate([a.pulls[:split], b.pulls[:rest]])
        return fisher_places(self.geometry.points, rows, pulls, split), split

    def _rows_tested(self, a: Side, b: Side) -> tuple[int, int]:
        sizes, most = (len(a.rows), len(b.rows)), MOST_CELLS / self.geometry.dimension
        share = min(1, max(most / sum(sizes), 100 / min(sizes)))
        return int(share * sizes[0]), int(share * sizes[1])

    def _test(self, a: Side, b: Side, levels: Floats) -> tuple[float, ...]:
        geometry, recipe, n = self.geometry, self.recipe, len(self.geometry.points)
        along = valley(*line) if (line := self.line(a, b)) is not None else (0.0,) * 4
        step, (dense, sparse) = 0.0, sorted((a, b), key=lambda cluster: cluster.sparseness)
        if len(sparse.rows) >= SPARSE_SHARE * n and len(dense.rows) >= FEWEST_ROWS:
            split, rest = self._rows_tested(dense, sparse)
            rows = np.concatenate([dense.rows[:split], sparse.rows[:rest]])
            step = valley(geometry.sparseness[rows], split)[0]
        saddle = saddle_between(
            np.concatenate([a.rows, b.rows]),
            len(a.rows),
            geometry.log_radii,
            geometry.inverse_dimensions,
            levels,
            geometry.smoothings,
        )
        if geometry.points.shape[1] == 1:  # on a line chance gaps are common
            saddle /= 2
        # A flat cloud dips by chance. In many dimensions its shadow is a bell, which hardly does.
        dip = recipe.dip * along[0] * (geometry.dimension / 2) ** 0.5
        return *along, step, saddle, max(dip, recipe.step * step) + recipe.saddle * saddle


def pooled_dip(borders: list[Border]) -> float:
    """Many valleys, each too shallow to count by itself, in standard errors."""
    peaks, middle = sum(each.peaks for each in borders), sum(each.middle for each in borders)
    return float((peaks - middle) / np.sqrt(peaks + middle + 1))


def wide_gaps(links: list[Border], k: int) -> Floats:
    """From 0 to 1, whether each of the k − 1 weakest links is wide. One with no border is."""
    widths = np.array([border.width for border in links] + [np.inf] * (k - 1 - len(links)))
    return 1 - 1 / (1 + (widths / WIDE) ** 10)


def weakest_links(borders: list[Border], k: int) -> list[Border]:
    """The borders that would be undone, in order, if clusters were joined a pair at a time."""
    order = sorted(borders, key=lambda border: border.strength)
    sides = np.array([border[:2] for border in order], np.int64).reshape(-1, 2)
    return [order[place] for place in np.flatnonzero(spanning_forest(k, *sides.T)[0])]
