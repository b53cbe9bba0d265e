"""Is the cloud one curve? Its bends show valleys on any straight line, so it must be unrolled."""

from itertools import chain, pairwise

import numpy as np

from symlib._types import Floats, Ints
from symlib.structure.geometry import Geometry
from symlib.structure.partitions import centroids, members
from symlib.structure.runs import Runs
from symlib.structure.valleys import pooled, valleys

# Fewer pieces in a row prove nothing: six wedges of a disc also touch only two others each.
FEWEST_PIECES = 9
# Two pieces touch if they have this share of the links that neighbouring pieces usually have.
TOUCH = 0.05
# Clusters lie side by side, not end to end, if this share of the steps along the curve changes one.
SIDE_BY_SIDE = 0.2
# An even curve shows valleys of so many standard errors in under one case of twenty.
CHANCE_VALLEY = 3.0


def valley_on_curve(partitions: Ints, labels: Ints, geometry: Geometry) -> float | None:
    """If the clusters are stretches of one curve, the valleys along it, in standard errors."""
    if geometry.points.shape[1] == 1 or (pieces := finest_chain(partitions, geometry)) is None:
        return None
    places = unroll(geometry.points, pieces)
    if np.mean(np.diff(labels[places.argsort()]) != 0) > SIDE_BY_SIDE:
        return None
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
        if is_worth_trying and (pieces := _in_a_row(partitions[each], geometry)) is not None:
            finest, longest = pieces, k
    return finest


def _in_a_row(labels: Ints, geometry: Geometry) -> Ints | None:
    k = labels.max() + 1
    pairs = labels[:, None] * k + labels[geometry.neighbours[:, : len(labels) // 10]]
    links = np.bincount(pairs.ravel(), minlength=k * k).reshape(k, k) * (1 - np.eye(k))
    links += links.T
    touch = links > TOUCH * np.median(links.max(axis=1))
    if touch.sum(axis=1).max() > 2:
        return None
    order = [touch.sum(axis=1).argmin()]  # an end, or anywhere on a ring
    while len(order) < k:
        touch[:, order[-1]] = False
        if not touch[order[-1]].any():
            return None
        order.append(touch[order[-1]].argmax())
    return np.argsort(order)[labels]


def unroll(points: Floats, pieces: Ints) -> Floats:
    """Each row's distance along the line through the centres of a chain's pieces."""
    centres = centroids(points, pieces)
    along = np.append(0, np.linalg.norm(np.diff(centres, axis=0), axis=1).cumsum())
    tangents = np.gradient(centres, axis=0)
    tangents /= np.linalg.norm(tangents, axis=1, keepdims=True) + 1e-300
    return along[pieces] + ((points - centres[pieces]) * tangents[pieces]).sum(axis=1)
