"""Level on clouds without clusters, and power on the suite."""

from collections.abc import Callable
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cluster import HDBSCAN, AgglomerativeClustering, KMeans, SpectralClustering
from sklearn.mixture import GaussianMixture

import symlib
from benchmarks.accuracy.cases import suite
from benchmarks.validation import peers
from symlib.structure.significance import LEVEL
from symlib_book.generated import MESSY_NO_CLUSTERS, NO_CLUSTERS

CLOUDS = {
    **NO_CLUSTERS,
    "tilted box": MESSY_NO_CLUSTERS["tilted box"],
    "thin strip": lambda rng, n, d: rng.random((n, 1)) + rng.uniform(0, 0.03, (n, d)),
    "ratings of one trait": lambda rng, n, d: (
        rng.normal(rng.normal(3, 1, (n, 1)), 0.7, (n, d)).round().clip(1, 5)
    ),
}
SIZES = [(200, 1), (30, 2), (200, 2), (2_000, 2), (200, 5), (200, 20), (200, 300), (40, 300)]
REPEATS, REPEATS_FOR_PEERS = 25, 5
# To tell whether p is under 0.05, 99 clouds do, and four that are cut as well settle it.
DECIDING = {"draws": 99, "enough": 4}
MOST_ROWS_FOR_PEERS = 3_000
CUTTERS: dict[str, Callable[[np.ndarray, int], np.ndarray]] = {
    "k-means": lambda X, k: KMeans(k, n_init=1, random_state=0).fit_predict(X),
    "Ward": lambda X, k: AgglomerativeClustering(k).fit_predict(X),
    "Gaussian mixture": lambda X, k: GaussianMixture(k, random_state=0).fit_predict(X),
    "spectral": lambda X, k: SpectralClustering(
        k, affinity="nearest_neighbors", random_state=0
    ).fit_predict(X),
    "HDBSCAN": lambda X, k: HDBSCAN(copy=True).fit_predict(X),
    "choose_k, forced to cut": lambda X, k: symlib.choose_k(X, k_min=2, progress=False).labels,
}


def _peers(X: np.ndarray, k: int, rng: np.random.Generator) -> dict[str, float]:
    X = X[rng.permutation(len(X))[:MOST_ROWS_FOR_PEERS]]
    return {
        "SigClust": peers.sigclust(X, rng, **DECIDING),
        "gap statistic": peers.gap(X, k, rng, **DECIDING),
    }


def _tally(found: list[tuple], names: list[str]) -> pd.DataFrame:
    table = pd.DataFrame(found, columns=[*names, "p"]).eval(f"rejected = p < {LEVEL}")
    counts = table.groupby(names, sort=False)["rejected"].agg(sets="size", rejected="sum")
    return counts.reset_index()


def level() -> pd.DataFrame:
    """How often each test sees clusters in k-means labels of one cloud."""
    found = []
    for seed, (kind, (n, d), repeat) in enumerate(product(CLOUDS, SIZES, range(REPEATS))):
        rng = np.random.default_rng([11, seed])
        X, k = CLOUDS[kind](rng, n, d), int(rng.choice([2, 3, 5, 8]))
        ps = {"validate": symlib.validate(X, CUTTERS["k-means"](X, k)).p_value}
        ps |= _peers(X, k, rng) if repeat < REPEATS_FOR_PEERS else {}
        found += [(kind, n, d, test, p) for test, p in ps.items()]
    return _tally(found, ["cloud", "rows", "columns", "test"])


def cutters() -> pd.DataFrame:
    """The level on fresh squares, the hardest cloud, when other tools cut them."""
    found = []
    for seed, (n, _) in enumerate(product((30, 150, 600), range(100))):
        rng = np.random.default_rng([12, seed])
        X, k = rng.random((n, 2)), int(rng.choice([2, 3, 5, 8]))
        for name, cut in CUTTERS.items():
            labels = cut(X, k)
            found.append((name, n, symlib.validate(X, labels).p_value if labels.max() > 0 else 1))
    return _tally(found, ["method", "rows"])


def power(folder: Path) -> pd.DataFrame:
    """The p-values for each set's first reference labels. The peers fit their own."""
    found = []
    for case in suite(folder):
        labels = case.references[0]
        ps = _peers(case.X, labels.max() + 1, np.random.default_rng(0))
        is_table = case.name.startswith(("uci/", "other/iris"))
        about = {"set": case.name, "kind": "table" if is_table else "shapes"}
        found.append(about | {"validate": symlib.validate(case.X, labels).p_value} | ps)
    return pd.DataFrame(found).round(4)
