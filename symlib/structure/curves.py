"""Is the cloud one curve? Its bends show valleys on any straight line, so it must be unrolled."""

from itertools import chain, pairwise

import numpy as np

from symlib._types import Floats, Ints
from symlib.structure.evidence import Border
from symlib.structure.geometry import Geometry
from symlib.structure.partitions import centroids, joined, members
from symlib.structure.runs import Runs
from symlib.structure.valleys import pooled, valleys

# Fewer pieces in a row prove nothing: six wedges of two rings also touch only two others each.
FEWEST_PIECES = 9
# Two pieces touch if they have this share of the links that neighbouring pieces usually have.
TOUCH = 0.05
# A gap has under this share of the rows, or of the links, that an even curve would have there.
GAP = 0.25
# Clusters lie side by side, not end to end, if this share of the steps along the curve changes one.
SIDE_BY_SIDE = 0.2
# An even curve shows valleys of so many standard errors in under one case of twenty.
CHANCE_VALLEY = 3.0


def has_gap(labels: Ints, borders: list[Border], geometry: Geometry) -> bool:
    """Whether some clusters are parted by more than a bend or chance could explain.

    With m neighbours each, about m²/4 links cross any cut through a thin, even curve.
    """
    if any(border.middle + 1 < GAP * (border.peaks + 1) for border in borders):
        return True
    linked = _links(labels, geometry) >= GAP * _reach(geometry) ** 2 / 4
    return bool(joined(len(linked), *np.nonzero(linked)).any())


def unroll(partitions: Ints, geometry: Geometry) -> Floats | None:
    """Each row's distance along the curve, or None if the rows do not lie on one."""
    points = geometry.points
    if points.shape[1] == 1 or (pieces := finest_chain(partitions, geometry)) is None:
        return None
    centres = centroids(points, pieces)
    along = np.append(0, np.linalg.norm(np.diff(centres, axis=0), axis=1).cumsum())
    tangents = np.gradient(centres, axis=0)
    tangents /= np.linalg.norm(tangents, axis=1, keepdims=True) + 1e-300
    return along[pieces] + ((points - centres[pieces]) * tangents[pieces]).sum(axis=1)


def are_stretches(places: Floats, labels: Ints) -> bool:
    """Whether the clusters follow each other along the curve."""
    return bool(np.mean(np.diff(labels[places.argsort()]) != 0) <= SIDE_BY_SIDE)


def valley_along(places: Floats, labels: Ints) -> float:
    """In standard errors, the deepest valley between two stretches, or all of them pooled."""
    stretches = sorted((np.sort(places[rows]) for rows in members(labels)), key=np.median)
    sides = list(chain(*pairwise(stretches)))
    found = valleys(np.concatenate(sides), Runs(list(map(len, sides))))
    return max(float(found.dip.max()), pooled(found.peaks.sum(), found.middle.sum()))


def finest_chain(partitions: Ints, geometry: Geometry) -> Ints | None:
    """The most pieces that lie in a row or a ring, numbered in order; None if too few do.

    Only the first partition with each number of pieces is tried.
    """
    finest, longest = None, FEWEST_PIECES
    for k, each in zip(*np.unique(partitions.max(axis=1) + 1, return_index=True), strict=True):
        # Pieces that lie abreast do so at all much finer levels too.
        is_worth_trying = FEWEST_PIECES <= k <= 1.5 * longest
        if is_worth_trying and (order := _order(_links(partitions[each], geometry))) is not None:
            finest, longest = np.argsort(order)[partitions[each]], k
    return finest


def _order(links: Ints) -> list[int] | None:
    """The pieces from one end to the other, if each touches at most two and none is apart."""
    touch = links > TOUCH * np.median(links.max(axis=1))
    if touch.sum(axis=1).max() > 2:
        return None
    order = [int(touch.sum(axis=1).argmin())]  # an end, or anywhere on a ring
    while len(order) < len(links):
        touch[:, order[-1]] = False
        if not touch[order[-1]].any():
            return None
        order.append(int(touch[order[-1]].argmax()))
    return order


def _links(labels: Ints, geometry: Geometry) -> Ints:
    """How often a row of one cluster has a neighbour in another."""
    k = labels.max() + 1
    pairs = labels[:, None] * k + labels[geometry.neighbours[:, : _reach(geometry)]]
    links = np.bincount(pairs.ravel(), minlength=k * k).reshape(k, k)
    np.fill_diagonal(links, 0)
    return links + links.T


def _reach(geometry: Geometry) -> int:
    """So many neighbours do not leap over a piece."""
    return min(geometry.neighbours.shape[1], len(geometry.points) // 10)
