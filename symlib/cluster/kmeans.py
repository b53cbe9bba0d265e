"""The steps of k-means, with exact distances, for the clusterers to build on.

Ties go to the first centre on every processor, which matters on integer data.
"""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from symlib._kernels.distances import WIDTH, lesser, load_packet, squared_distances
from symlib._kernels.jit import kernel
from symlib._kernels.threads import add_over_rows
from symlib._types import Floats, Ints
from symlib._validation import check_data

Init = Literal["k-means++", "random"] | ArrayLike


class Step(NamedTuple):
    """The outcome of giving each row to its nearest centre."""

    labels: Ints
    means: Floats  # a centre that wins no row stays where it was
    error_before: float  # the sum of squared distances to the given centres
    error: float  # and to the means


def lloyd_step(X: Floats, centres: Floats) -> Step:
    """Assign rows to centres and move each centre to its rows' mean, in one pass."""
    k, n_columns = centres.shape
    labels = np.empty(len(X), np.int64)
    steps = (k + 4) * (n_columns + 2)
    totals = add_over_rows(_assign, (k, n_columns + 2), steps, X, centres, labels)
    means = centres.copy()
    return Step(labels, means, *_move_to_means(totals, means))


def lloyd(X: Floats, centres: Floats, max_iter: int = 300) -> tuple[Step, list[float]]:
    """Run k-means until no row moves. Return the last step, and the error after each one."""
    step = lloyd_step(X, centres)
    history = [step.error]
    while len(history) < max_iter:
        previous, step = step, lloyd_step(X, step.means)
        history.append(step.error)
        if (step.labels == previous.labels).all():
            break
    return step, history


def starting_centres(X: Floats, k: int, init: Init, rng: np.random.Generator) -> Floats:
    """Take the centres given, or pick k rows: uniformly, or spread out by greedy k-means++."""
    if not isinstance(init, str):
        given = check_data(init, "init")
        if given.shape != (k, X.shape[1]):
            raise ValueError(f"init has shape {given.shape}; it must be {(k, X.shape[1])}.")
        return given.copy()
    if init == "random":
        return X[rng.choice(len(X), k, replace=False)]
    if init != "k-means++":
        raise ValueError(f"init must be 'k-means++', 'random' or centres, not {init!r}.")
    return X[_spread_out(X, rng.random((k, 2 + int(np.log(k)))))]


def _spread_out(X: Floats, draws: Floats) -> list[int]:
    """For each centre, draw rows in proportion to squared distance and keep the most useful."""
    n, trials = len(X), draws.shape[1]
    least, after = np.full(n, np.inf), np.empty((trials, n))
    rows, picked = (draws[0, :1] * n).astype(np.int64), []
    for turn, shares in enumerate(draws):
        if turn:
            running = least.cumsum(out=after[0])
            rows = running[:-1].searchsorted(shares * running[-1], side="right")
        steps = (trials + 4) * (X.shape[1] + 2)
        best = add_over_rows(_try_centres, (len(rows), 1), steps, X, rows, least, after).argmin()
        least[:] = after[best]
        picked.append(rows[best])
    return picked


@kernel()
def _assign(
    X: Floats, start: int, stop: int, totals: Floats, centres: Floats, labels: Ints
) -> None:
    """Label rows; add to their centre's ``totals`` their offsets, count and squared distance."""
    n_columns = X.shape[1]
    packet, squared, least = np.empty((n_columns, WIDTH)), np.empty(WIDTH), np.empty(WIDTH)
    nearest = np.empty(WIDTH)
    for first in range(start, stop, WIDTH):
        count = np.minimum(WIDTH, stop - first)
        load_packet(X, first, count, packet)
        for j in range(count):
            least[j], nearest[j] = np.inf, 0
        for i in range(len(centres)):
            squared_distances(centres, i, packet, count, squared)
            for j in range(count):
                nearest[j] += i - nearest[j] if squared[j] < least[j] else 0.0
                least[j] = lesser(least[j], squared[j])
        for j in range(count):
            row, own = np.uint64(first + j), np.uint64(nearest[j])
            labels[row] = own
            totals[own, n_columns + 1] += least[j]
            totals[own, n_columns] += 1.0
            for d in range(n_columns):
                totals[own, d] += X[row, d] - centres[own, d]


@kernel()
def _move_to_means(totals: Floats, centres: Floats) -> tuple[float, float]:
    """Move the centres in place, and return the sum of squares before and after."""
    error, gain, n_columns = 0.0, 0.0, centres.shape[1]
    for i in range(len(centres)):
        error += totals[i, n_columns + 1]
        if totals[i, n_columns] > 0:
            for d in range(n_columns):
                shift = totals[i, d] / totals[i, n_columns]
                centres[i, d] += shift
                gain += shift * totals[i, d]
    return error, np.maximum(error - gain, 0.0)


@kernel()
def _try_centres(
    X: Floats, start: int, stop: int, errors: Floats, rows: Ints, least: Floats, after: Floats
) -> None:
    """For each of ``rows`` as a new centre, write the least squared distances, and their sum."""
    packet, squared = np.empty((X.shape[1], WIDTH)), np.empty(WIDTH)
    for first in range(start, stop, WIDTH):
        count = np.minimum(WIDTH, stop - first)
        load_packet(X, first, count, packet)
        for trial in range(len(rows)):
            squared_distances(X, rows[trial], packet, count, squared)
            error = 0.0
            for j in range(count):
                row = np.uint64(first + j)
                after[trial, row] = lesser(least[row], squared[j])
                error += after[trial, row]
            errors[trial, 0] += error
