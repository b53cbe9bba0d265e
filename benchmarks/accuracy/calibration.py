"""Fit the two logistic models of ``symlib/structure/confidence.py``, and print their weights.

``python -m benchmarks.accuracy.calibration DATA`` uses generated cases from the tuning seeds, and
the sets of DATA/suite and DATA/real that are not held out.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from sklearn.linear_model import LogisticRegression

from benchmarks.accuracy.cases import Case, is_held_out, real, suite
from symlib.structure.confidence import handicaps
from symlib.structure.pipeline import prepare, search
from symlib.structure.recipe import Recipe
from symlib_book.generated import FAMILIES

COUNTS = {
    "shapes": 120,
    "hard shapes": 100,
    "stretched shapes": 30,
    "tables": 120,
    "sized tables": 20,
    "surveys": 40,
    "faint": 60,
    "few rows": 60,
    "no clusters": 600,
    "messy, no clusters": 540,
}
# An answer of "clusters" may be given to this share of the tuning cases that have none.
FALSE_ALARMS = 0.015
# Real sets are few, and are what users have. Each comes again as parts, which fail in other ways.
REAL_WEIGHT, PARTS = 4, 6


def observe(case: Case) -> dict[str, Any] | None:
    """The signs of the best candidate, and how good it is on the sample."""
    rng = np.random.default_rng(0)
    prepared = prepare(case.X, "euclidean", None, rng, Recipe())
    if (verdict := search(prepared, rng, Recipe())) is None:
        return None
    references = tuple(y[prepared.sample.all_rows] for y in case.references)
    return {
        "presence": verdict.signs_of_presence,
        "handicaps": handicaps(verdict.ranking),
        "quality": verdict.signs_of_quality,
        "has_clusters": references[0].max() > 0,
        "ari": max(0.0, Case(case.name, None, references).mark(verdict.best)[0]),
    }


def parts(case: Case) -> Iterator[Case]:
    """Random draws of the rows; every other one from half of the classes, if there are many."""
    rng, classes = np.random.default_rng(0), case.references[0]
    for turn in range(PARTS):
        kept = rng.permutation(classes.max() + 1)
        kept = kept[: max(3, len(kept) // 2)] if turn % 2 else kept
        rows = rng.permutation(np.flatnonzero(np.isin(classes, kept)))
        rows = rows[: np.clip(int(0.8 * len(rows)), 100, 2_000)]
        references = tuple(np.unique(y[rows], return_inverse=True)[1] for y in case.references)
        yield Case(case.name, case.X.take(rows, axis=0), references)


def main(folder: Path) -> None:
    """Print both lines of weights."""
    published = [
        c for c in (*suite(folder / "suite"), *real(folder / "real")) if not is_held_out(c)
    ]
    published += [part for case in published if "/" not in case.name for part in parts(case)]
    cases = [FAMILIES[name](seed) for name, count in COUNTS.items() for seed in range(count)]
    weights = [1] * len(cases) + [1 if "/" in case.name else REAL_WEIGHT for case in published]
    seen = Parallel(-1)(delayed(observe)(case) for case in cases + published)
    weight = np.array([w for w, each in zip(weights, seen, strict=True) if each])
    found = [each for each in seen if each]
    quality, real_ones, ari = (
        np.array([each[key] for each in found]) for key in ("quality", "has_clusters", "ari")
    )

    # A poor candidate in data with clusters says nothing of what clusters look like.
    used = ~real_ones | (ari > 0.4)
    # The first fit is on each case's winner, the second on the contender that the first favours.
    presence = np.array([each["presence"][0] for each in found])
    for _ in range(2):
        model = LogisticRegression(C=100, fit_intercept=False, max_iter=1000)
        model.fit(presence[used], real_ones[used])
        own = [each["presence"] @ model.coef_[0] - each["handicaps"] for each in found]
        presence = np.array(
            [each["presence"][z.argmax()] for each, z in zip(found, own, strict=True)]
        )
    odds = np.array([z.max() for z in own])[~real_ones]
    print("PRESENCE_WEIGHTS", model.coef_[0].round(2).tolist())
    print("PRESENT", round(1 / (1 + np.exp(-np.quantile(odds, 1 - FALSE_ALARMS))), 2))

    # A share as the target: each case is a success with weight ARI, and a failure with the rest.
    signs, ari, weight = quality[real_ones], ari[real_ones], weight[real_ones]
    model = LogisticRegression(C=100, fit_intercept=False, max_iter=1000).fit(
        np.vstack([signs, signs]),
        np.repeat([1, 0], len(ari)),
        np.r_[ari * weight, (1 - ari) * weight],
    )
    print("QUALITY_WEIGHTS", model.coef_[0].round(2).tolist())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
