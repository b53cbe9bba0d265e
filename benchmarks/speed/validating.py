"""validate beside SigClust and the gap statistic, at the same resolution of p."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn.datasets import make_blobs

import symlib
from benchmarks.speed.timing import best_time
from benchmarks.validation import peers
from symlib.structure.significance import TAILS

SIZES = [(200, 2), (1_000, 10), (100, 300), (5_000, 2), (5_000, 20)]


def measure(tiny: bool) -> Iterator[dict[str, Any]]:
    """Processor seconds for a p-value. The peers draw clouds enough to reach validate's least."""
    draws, rng = round(1 / TAILS[-1]) - 1, np.random.default_rng(0)
    for n, d in SIZES[:1] if tiny else SIZES:
        X, labels = make_blobs(n, d, centers=3, random_state=0)
        symlib.validate(X, labels), peers.gap(X, 3, rng, 1)  # compiles
        works: dict[str, Callable[[], Any]] = {
            "validate": partial(symlib.validate, X, labels),
            "SigClust": partial(peers.sigclust, X, rng, draws),
            "gap statistic": partial(peers.gap, X, 3, rng, draws),
        }
        times = {name: best_time(work, budget=0.1)[0] for name, work in works.items()}
        yield {"rows": n, "columns": d} | times
