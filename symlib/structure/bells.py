"""A second opinion: in a mixture of bells, likelihood can count them before valleys do."""

from typing import NamedTuple

import numpy as np

from symlib._types import Floats, Ints
from symlib.structure.candidates import FAMILIES, Candidates
from symlib.structure.families import mixtures
from symlib.structure.mixture import Expectation, Rows, maximise

TAIL = 40  # degrees of freedom: a bell, but one far row does not rule it out
STEPS, MOST_ROWS = 3, 2_000
LEAST_REACH = 40  # levels are tried up to this k, or to twice the leader's
FLAT = -2.0  # the kurtosis of pieces without tails, in standard errors


class Bells(NamedTuple):
    """The mixtures' level that is likeliest for its number of parameters."""

    candidate: int | None  # None if that is one cloud
    gain: float  # in log likelihood over one cloud, after the penalty; 0 if its pieces are flat


def count_bells(candidates: Candidates, points: Floats, leader: int) -> Bells | None:
    """By Hannan and Quinn's criterion. None if the mixtures proposed nothing."""
    (n, d), ks = points[:MOST_ROWS].shape, candidates.ks
    proposed = candidates.votes[:, FAMILIES.index(mixtures)] > 0
    levels = np.flatnonzero(proposed & (ks <= max(LEAST_REACH, 2 * ks[leader])))
    if len(levels) == 0:
        return None
    rows = Rows(points[:n], TAIL)

    def fit(labels: Ints) -> Expectation:
        return rows.expect(maximise(rows.improve(rows.start(labels), STEPS)))

    starts = [np.zeros(n, np.int64), *candidates.labels[levels, :n]]
    fits = [fit(labels) for labels in starts]
    likelihoods = np.array([each.log_likelihood for each in fits])
    parameters = np.append(1, ks[levels]) * (d + 1) * (d + 2) / 2
    scores = (likelihoods - parameters * np.log(np.log(n))).round(6)
    scores[0] += max(0, _lead_of_a_box(points[:n]))
    if (best := int(scores.argmax())) == 0:
        return Bells(None, 0.0)
    has_tails = _kurtosis(fits[best], d) > FLAT
    return Bells(int(levels[best - 1]), float(scores[best] - scores[0]) * has_tails)


def _lead_of_a_box(points: Floats) -> float:
    """One cloud may be even: the log likelihood of a box, upright or tilted, over a bell."""
    variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(points.T)))
    bell = (np.log(2 * np.pi * variances.clip(1e-300)) + 1).sum() / 2
    box = min(np.log(np.ptp(each, axis=0).clip(1e-150)).sum() for each in (points, points @ axes))
    return float(len(points) * (bell - box)) if variances[0] > 1e-12 * variances[-1] else 0.0


def _kurtosis(fitted: Expectation, d: int) -> float:
    """Mardia's, within the components, in standard errors: low if they tile an even slab."""
    shares = fitted.densities / fitted.densities.sum(axis=0)
    n, counted = shares.shape[1], shares > 1e-6
    shares, pulls = shares[counted], fitted.pulls[counted]
    squares = ((TAIL + d) * shares / pulls - TAIL).clip(1e-12, 10 * d + 20)
    ratio = n * (shares @ squares**2) / (shares @ squares) ** 2 * d / (d + 2)
    return float((ratio - 1) * np.sqrt(n * d * (d + 2) / 8))
