"""Fit a mixture of Student's t by EM.

A quadratic form is linear in the products of a row's coordinates, so with those products at hand
each step is two matrix multiplications.
"""

from typing import NamedTuple

import numpy as np

from symlib._kernels.jit import REORDERED, kernel
from symlib._types import Floats, Ints

MOST_AXES, MOST_ROWS = 12, 3_000


class Sums(NamedTuple):
    """Each component's number of rows, and its weighted sums of their products, with a 1 last."""

    sizes: Floats
    moments: Floats


class Components(NamedTuple):
    """Each one's number of rows, centre and covariance."""

    sizes: Floats
    centres: Floats
    shapes: Floats


class Expectation(NamedTuple):
    """The first two have an entry for each component and row."""

    densities: Floats  # up to a common factor
    pulls: Floats  # the row's share in the component, and less if it lies far out
    sizes: Floats
    log_likelihood: float  # less a constant that depends on the tail


class Rows:
    """Points about their origin, ready for components with ``tail`` degrees of freedom."""

    def __init__(self, points: Floats, tail: int) -> None:
        extended = np.vstack([points.T, np.ones(len(points))])
        upper = np.triu_indices(len(extended))
        self.tail, self.products = tail, extended[upper[0]] * extended[upper[1]]
        self.places = np.empty((len(extended),) * 2, np.int64)  # of each pair among the products
        self.places[upper] = self.places[upper[::-1]] = np.arange(len(self.products))

    def start(self, labels: Ints) -> Sums:
        """A component for each cluster."""
        shares = (labels == np.unique(labels)[:, None]) * 1.0
        return Sums(shares.sum(axis=1), (shares @ self.products.T).take(self.places, axis=1))

    def improve(self, sums: Sums, steps: int) -> Sums:
        """Steps of EM. A component left with less than one row is dropped."""
        for _ in range(steps):
            _, pulls, sizes, _ = self.expect(maximise(sums))
            alive = sizes >= min(1, sizes.max())
            sums = Sums(sizes[alive], (pulls @ self.products.T)[alive].take(self.places, axis=1))
        return sums

    def expect(self, components: Components) -> Expectation:
        """Share the rows among the components."""
        sizes, centres, shapes = components
        (k, d), n = centres.shape, self.products.shape[1]
        offsets = np.empty((k, d, d + 1))
        offsets[:, :, :d], offsets[:, :, d] = np.eye(d), -centres
        weights = np.empty((k, len(self.products)))
        forms = offsets.transpose(0, 2, 1) @ np.linalg.solve(shapes, offsets)
        weights[:, self.places] = forms * (2 - np.eye(d + 1))
        heights = np.log(sizes) - np.linalg.slogdet(shapes)[1] / 2
        top, pulls = heights.max(), weights @ self.products
        densities, totals, sizes = np.empty((k, n)), np.zeros(n), np.empty(k)
        _share(pulls, np.exp(heights - top), self.tail, self.tail + d, densities, totals, sizes)
        return Expectation(densities, pulls, sizes, np.log(totals).sum() + n * top)


def maximise(sums: Sums) -> Components:
    """Few rows cannot fix a shape: shrink each towards the common one, and that towards a ball."""
    sizes, moments = sums
    d, n = moments.shape[1] - 1, sizes.sum()
    pulls = moments[:, d, d, None]
    centres = moments[:, d, :d] / pulls
    scatters = moments[:, :d, :d] - (pulls * centres)[:, :, None] * centres[:, None]
    common = scatters.sum(axis=0)
    ball = np.eye(d) * (max(common.trace() / (n * d), 0) + 1e-12 * moments.max() / n)
    common = (common + 2 * d * ball) / (n + 2 * d)
    volumes = ((scatters * np.linalg.inv(common)).sum(axis=(1, 2)) / d + 3) / (sizes + 3)
    shapes = (scatters + d * d * volumes[:, None, None] * common) / (sizes + d * d)[:, None, None]
    return Components(sizes, centres, shapes)


@kernel(REORDERED)
def _share(
    pulls: Floats,
    heights: Floats,
    tail: int,
    power: int,
    densities: Floats,
    totals: Floats,
    sizes: Floats,
) -> None:
    """``pulls`` comes in holding the squared Mahalanobis distances. The power is below 64."""
    for c in range(len(pulls)):
        density_at, pull_of, height = densities[c], pulls[c], heights[c]
        for row in range(len(totals)):
            pull_of[row] = power / (tail + np.abs(pull_of[row]))
            density, factor = height, np.sqrt(pull_of[row])
            for bit in range(6):  # to the power, by squaring: ``**`` would not be vectorised
                density *= factor if power >> bit & 1 else 1.0
                factor *= factor
            density_at[row] = density + 1e-300  # a row far from every component is shared
            totals[row] += density_at[row]
    for c in range(len(pulls)):
        density_at, pull_of, size = densities[c], pulls[c], 0.0
        for row in range(len(totals)):
            share = density_at[row] / totals[row]
            pull_of[row] *= share
            size += share
        sizes[c] = size
