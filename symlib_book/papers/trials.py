"""Trials on generated data: does an index find the true K, or know the true partition?"""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from symlib import INDICES
from symlib._types import Floats, Ints
from symlib.cluster.kmeans import lloyd, starting_centres
from symlib_book.papers import kumar, repair
from symlib_book.papers.shapes import Maker, draw


def good_k_means(X: Floats, k: int) -> Ints:
    """The best of five k-means++ runs, so that a poor start is not held against an index."""
    rng = np.random.default_rng(k)
    steps = [lloyd(X, starting_centres(X, k, "k-means++", rng))[0] for _ in range(5)]
    return pd.factorize(min(steps, key=lambda step: step.error).labels)[0]


def merits(X: Floats, labels: Ints, names: Sequence[str], repaired: bool = False) -> pd.Series:
    """symlib's named indices, and the repaired ones if asked, signed so that greater is better."""
    signs = {name: INDICES[name].sign for name in names}
    values = kumar.score_partition(X, labels, names)
    if repaired:
        signs |= repair.SIGNS
        values += repair.repaired_indices(X, labels).tolist()
    return pd.Series(signs) * values


def trial(X: Floats, truth: Ints, names: Sequence[str], repaired: bool = False) -> pd.DataFrame:
    """Score k-means at each K, and the truth. A row per question and a column per index."""
    k = truth.max() + 1
    rivals = np.array([merits(X, good_k_means(X, each), names, repaired) for each in kumar.KS])
    true = merits(X, truth, names, repaired)
    # k-means may have found the truth itself, which is then no rival.
    unbeaten = (true.to_numpy() > rivals) | np.isclose(true, rivals, rtol=kumar.TIED, atol=0)
    answers = {
        "right K": kumar.best_k(rivals, np.array(1)) == k,
        "truth at its K": unbeaten[kumar.KS.index(int(k))],
        "truth overall": unbeaten.all(axis=0),
    }
    return pd.DataFrame(answers, true.index).T


def successes(
    makers: Mapping[str, Maker], names: Sequence[str], n_draws: int, repaired: bool = False
) -> pd.DataFrame:
    """In how many draws each index succeeds, by question and kind of data."""
    trials = {
        (name, seed): trial(*draw(make, seed), names, repaired)
        for name, make in makers.items()
        for seed in range(n_draws)
    }
    table = pd.concat(trials, names=["data", "draw", "question"])
    return table.groupby(["question", "data"], sort=False).sum()
