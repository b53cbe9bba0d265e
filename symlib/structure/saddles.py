"""The saddle test: are both groups denser than the best path between them? For any shape."""

from typing import NamedTuple

import numpy as np

from symlib._kernels.jit import kernel
from symlib._types import Floats, Ints
from symlib.structure.geometry import Geometry
from symlib.structure.runs import Runs

FEWEST_ROWS = 8


def saddle_evidence(sums: Floats, level: Floats, m: Ints | int, n: int) -> Floats:
    """The evidence for saddles at log radius ``level``, with density from m of n neighbours.

    ``sums[:, side]`` are four sums over a group's rows that are denser than the saddle: their
    number, their log radii, and their inverse dimensions near by and at the widest reach.
    """
    size, radii, near, wide = sums
    counts = (size >= np.maximum(FEWEST_ROWS, m // 2)) | (size >= max(3, n // 16)) & (m < 8)
    # The log of the ratio of densities, and its Poisson likelihood ratio.
    contrast = ((size * np.minimum(level, 1e9) - radii) / np.where(counts, near, 1)).clip(0, 50)
    ratio = (size + m) * np.log((size + m * np.exp(contrast)) / (size + m)) - m * contrast
    # One chance gap breaks a string of rows; a sheet needs a whole line of them.
    dimension = (size / np.where(counts, wide, 1)).clip(1, 2.5)
    evidence = counts * ratio.clip(0) * dimension**2 * np.minimum(dimension / 2, 1)
    weak, strong = np.minimum(*evidence), np.maximum(*evidence)
    # A small group has had more places in which to arise by chance.
    chances = np.log(n) * (1 + np.log(n / np.minimum(*size).clip(1)))
    # Wider smoothing blurs a gap, so the same evidence counts for more.
    return np.sqrt(weak * np.minimum(strong, 16 * weak)) * m**0.75 / chances


class Crossings(NamedTuple):
    """The links between each two clusters, in the upper triangle."""

    weights: Floats  # a link to the j-th neighbour weighs 1/j
    counts: Floats  # at each smoothing m, of the links to one of the m nearest
    levels: Floats  # at each smoothing, the log radius of the densest link: the saddle


def find_crossings(labels: Ints, geometry: Geometry) -> Crossings:
    """Scan every row's neighbours for those of another cluster."""
    shape = (labels.max() + 1,) * 2 + geometry.smoothings.shape
    found = Crossings(np.zeros(shape[:2]), np.zeros(shape), np.full(shape, np.inf))
    logs, radii = geometry.log_distances, geometry.log_radii
    _scan_links(labels, geometry.neighbours, logs, radii, geometry.smoothings, *found)
    return found


def saddles_between(rows: Ints, runs: Runs, levels: Floats, geometry: Geometry) -> Floats:
    """For each pair of runs, the root of the evidence, averaged in logs over the smoothings."""
    radii, sums = geometry.log_radii, np.zeros((len(runs.sizes), levels.shape[1], 4))
    _add_denser_rows(rows, runs.owners, radii, geometry.inverse_dimensions, levels, sums)
    by_side = sums.reshape(len(levels), 2, -1, 4).transpose(3, 1, 0, 2)
    evidence = saddle_evidence(by_side, levels, geometry.smoothings, len(radii))
    return np.sqrt(np.expm1(np.log1p(evidence).mean(axis=1)))


@kernel()
def _scan_links(
    labels: Ints,
    neighbours: Ints,
    logs: Floats,
    radii: Floats,
    smoothings: Ints,
    weights: Floats,
    counts: Floats,
    levels: Floats,
) -> None:
    for row in range(len(labels)):
        for place in range(neighbours.shape[1]):
            other = neighbours[row, place]
            a, b = labels[row], labels[other]
            if a != b:
                a, b = np.minimum(a, b), np.maximum(a, b)
                weights[a, b] += 1 / (1 + place)
                for s in range(radii.shape[1]):
                    counts[a, b, s] += place < smoothings[s]
                    level = np.maximum(logs[row, place], np.maximum(radii[row, s], radii[other, s]))
                    if level < levels[a, b, s]:
                        levels[a, b, s] = level


@kernel()
def _add_denser_rows(
    rows: Ints, owners: Ints, radii: Floats, inverse: Floats, levels: Floats, sums: Floats
) -> None:
    count = levels.shape[1]
    for i in range(len(rows)):
        row, run = rows[i], owners[i]
        for s in range(count):
            is_denser = radii[row, s] < levels[run >> 1, s]
            sums[run, s, 0] += is_denser
            sums[run, s, 1] += is_denser * radii[row, s]
            sums[run, s, 2] += is_denser * inverse[row, s]
            sums[run, s, 3] += is_denser * inverse[row, count]
