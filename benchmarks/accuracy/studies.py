"""Each study, as the rows of its stored table. Each takes the folder of published sets."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import symlib
from benchmarks.accuracy import outside, peers
from benchmarks.accuracy.ablation import VARIANTS
from benchmarks.accuracy.cases import is_held_out, real, suite
from symlib.structure.choose import choose_by
from symlib_book.generated import FAMILIES, FIRST_FRESH_SEED, Case

Row = dict[str, Any]
COUNTS = {
    "shapes": 100,
    "hard shapes": 50,
    "stretched shapes": 40,
    "sparse curves": 30,
    "small clusters": 30,
    "tables": 60,
    "sized tables": 30,
    "surveys": 30,
    "faint": 40,
    "few rows": 40,
    "no clusters": 240,
    "messy, no clusters": 180,
    "one curve, no clusters": 100,
    "restated, no clusters": 40,
}
ABLATION_COUNTS = {
    "shapes": 20,
    "hard shapes": 15,
    "stretched shapes": 10,
    "sparse curves": 10,
    "small clusters": 6,
    "tables": 15,
    "sized tables": 10,
    "surveys": 10,
    "faint": 10,
    "few rows": 30,
    "no clusters": 12,
    "messy, no clusters": 18,
    "one curve, no clusters": 10,
    "restated, no clusters": 5,
}
# The ablation guides the design, so it must not spend the fresh seeds.
FIRST_ABLATION_SEED = FIRST_FRESH_SEED - 100
ABLATION_ROWS = 2_000  # of each real set, whose rows are shuffled
# The method was tuned with the default seed, so that seed may be a lucky one.
OTHER_SEEDS = range(1, 6)
SHAPE_PEER = ("HDBSCAN, size n/50", peers.scaled_hdbscan)
TABLE_PEER = ("standardised k-means + silhouette", peers.standardised_kmeans)
GENERATED_PEERS: dict[str, tuple[str, Callable[[Any], np.ndarray]]] = {
    **dict.fromkeys(["shapes", "hard shapes", "stretched shapes", "sparse curves"], SHAPE_PEER),
    "small clusters": ("HDBSCAN, default", peers.hdbscan),
    **dict.fromkeys(["tables", "sized tables", "surveys", "faint", "few rows"], TABLE_PEER),
}


def marked(case: Case, method: str, labels: np.ndarray) -> Row:
    """One method's result on one case."""
    ari, right = case.mark(labels)
    k = len(np.unique(labels))
    return {"data": case.name, "method": method, "k": k, "ari": round(ari, 3), "right_k": right}


def ours(case: Case) -> Row:
    """choose_k's result and confidence, beside the case's size and every accepted k."""
    choice = symlib.choose_k(case.X, progress=False)
    true_ks = sorted({len(np.unique(y[y >= 0])) for y in case.references})
    return marked(case, "choose_k", choice.labels) | {
        "confidence": round(choice.confidence, 2),
        "undecided": choice.undecided,
        "true_k": " or ".join(map(str, true_ks)),
        "rows": case.X.shape[0],
        "columns": case.X.shape[1],
    }


def generated(counts: dict[str, int], first: int = FIRST_FRESH_SEED) -> Iterator[tuple[str, Case]]:
    """So many cases of each family, by default from seeds that played no part in tuning."""
    for family, count in counts.items():
        for seed in range(first, first + count):
            yield family, FAMILIES[family](seed)


def on_real(folder: Path) -> Iterator[Row]:
    """choose_k on the real sets, whose names start with their kind."""
    for case in real(folder / "real"):
        others = [symlib.choose_k(case.X, random_state=s, progress=False) for s in OTHER_SEEDS]
        yield ours(case) | {
            "kind": case.name.partition("-")[0],
            "held_out": is_held_out(case),
            "ari_other_seeds": round(np.mean([case.mark(each.labels)[0] for each in others]), 3),
            "k_other_seeds": " ".join(str(each.k) for each in others),
        }


def on_suite(folder: Path) -> Iterator[Row]:
    """choose_k on the suite."""
    return map(ours, suite(folder / "suite"))


def on_generated(_: Path) -> Iterator[Row]:
    """choose_k on every generated family."""
    for family, case in generated(COUNTS):
        yield {"family": family} | ours(case)


def ablation(folder: Path) -> Iterator[Row]:
    """Each variant on generated cases, the real sets that are not held out, and the suite's UCI."""
    tuning = [("real", case) for case in real(folder / "real") if not is_held_out(case)]
    tuning += [("UCI", case) for case in suite(folder / "suite") if case.name.startswith("uci/")]
    everything = (*tuning, *generated(ABLATION_COUNTS, FIRST_ABLATION_SEED))
    for rows in Parallel(-1, return_as="generator")(delayed(_varied)(*each) for each in everything):
        yield from rows


def _varied(family: str, whole: Case) -> list[Row]:
    some = slice(ABLATION_ROWS if family == "real" else None)
    case = Case(whole.name, whole.X[some], tuple(y[some] for y in whole.references))
    return [
        {"family": family} | marked(case, method, choose_by(recipe, case.X).labels)
        for method, recipe in VARIANTS.items()
    ]


def peers_on_real(folder: Path) -> Iterator[Row]:
    """The peers on the real sets, in the environment that `make peers` sets up."""
    everything = list(real(folder / "real"))
    vectors = [case for case in everything if not isinstance(case.X, pd.DataFrame)]
    for peer in outside.PEERS:
        cases = vectors if peer in outside.FOR_VECTORS_ONLY else everything
        answers = peers.from_outside(peer, [case.X for case in cases])
        for case, labels in zip(cases, answers, strict=True):
            yield marked(case, peer, labels)


def peers_on_suite(folder: Path) -> Iterator[Row]:
    """The peers, and k-means with each index, on the suite."""
    for case in suite(folder / "suite"):
        for method, labels in peers.all_peers(case.X):
            yield marked(case, method, labels)


def peers_on_generated(_: Path) -> Iterator[Row]:
    """The usual tool for each generated family that has clusters."""
    for family, case in generated({family: COUNTS[family] for family in GENERATED_PEERS}):
        method, peer = GENERATED_PEERS[family]
        yield {"family": family} | marked(case, method, peer(case.X))


# These change with choose_k, and run by default.
OURS = {"real": on_real, "suite": on_suite, "generated": on_generated, "ablation": ablation}
STUDIES: dict[str, Callable[[Path], Iterator[Row]]] = OURS | {
    "real-peers": peers_on_real,
    "suite-peers": peers_on_suite,
    "generated-peers": peers_on_generated,
}
