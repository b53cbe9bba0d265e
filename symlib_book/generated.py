"""Seeded generators of shapes, tables and data without clusters."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from sklearn.metrics import adjusted_rand_score

Parts = list[np.ndarray]
Rng = np.random.Generator


@dataclass(frozen=True)
class Case:
    """Rows to cluster, and one or more reference partitions with -1 for noise."""

    name: str
    X: Any
    references: tuple[np.ndarray, ...]

    def mark(self, labels: np.ndarray) -> tuple[float, bool]:
        """Return the best ARI on non-noise rows, and whether k is that of any reference."""
        ari = max(adjusted_rand_score(y[y >= 0], labels[y >= 0]) for y in self.references)
        ks = {len(np.unique(y[y >= 0])) for y in self.references}
        return float(ari), len(np.unique(labels)) in ks


def _case(
    name: str, parts: Parts, rng: Rng, noise: float = 0.0, unlabelled: np.ndarray | None = None
) -> Case:
    X = np.vstack(parts)
    y = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
    clutter = rng.uniform(X.min(0), X.max(0), (int(noise * len(X)), X.shape[1]))
    clutter = clutter if unlabelled is None else unlabelled
    X, y = np.vstack([X, clutter]), np.append(y, np.full(len(clutter), -1))
    order = rng.permutation(len(X))
    return Case(name, X[order], (y[order],))


def _one_of[Value](rng: Rng, *values: Value) -> Value:
    return values[rng.choice(len(values))]


def _rotation(rng: Rng, d: int) -> np.ndarray:
    return np.linalg.qr(rng.normal(size=(d, d)))[0]


def _curve(rng: Rng, radius: np.ndarray | float, angle: np.ndarray, blur: float) -> np.ndarray:
    points = np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])
    return points + rng.normal(0, blur, points.shape)


def _moons(rng: Rng, n: int) -> Parts:
    blur = rng.uniform(0.04, 0.11)
    upper, lower = (_curve(rng, 1, rng.uniform(0, np.pi, m), blur) for m in (n, n * 2 // 3))
    return [upper, np.array([1, 0.5]) - lower]


def _rings(rng: Rng, n: int) -> Parts:
    blur = rng.uniform(0.04, 0.12)
    radii = range(1, rng.integers(3, 5))
    return [_curve(rng, r, rng.uniform(0, 2 * np.pi, n + 60 * r), blur) for r in radii]


def _spirals(rng: Rng, n: int) -> Parts:
    arms = rng.integers(2, 4)
    turns = [np.sqrt(rng.uniform(4, 80, n + 100)) for _ in range(arms)]
    return [_curve(rng, t, t + 2 * np.pi * arm / arms, 0.15) for arm, t in enumerate(turns)]


def _bars(rng: Rng, n: int) -> Parts:
    length, turn = rng.uniform(4, 15), _rotation(rng, 2)
    bars = [
        rng.normal([0, 6 * row], [length, 1], (n, 2)) for row in range(rng.integers(2, 6))
    ]  # fmt: skip
    return [bar @ turn for bar in bars]


def _blobs(rng: Rng, n: int) -> Parts:
    """Round clusters of unlike size and spread, packed so that neighbours overlap a little."""
    k, d, apart = _one_of(rng, 2, 3, 5, 8, 15, 30), _one_of(rng, 2, 2, 3), rng.uniform(1.9, 3.2)
    spreads, centres = rng.uniform(0.6, 1.4, k), np.zeros((1, d))
    while len(centres) < k:
        reach = apart * (spreads[: len(centres)] + spreads[len(centres)])
        host, step = rng.integers(len(centres)), _rotation(rng, d)[0] * _one_of(rng, -1, 1)
        centre = centres[host] + step * reach[host] * rng.uniform(1, 1.3)
        if (np.linalg.norm(centres - centre, axis=1) >= reach).all():
            centres = np.vstack([centres, centre])
    sizes = (rng.uniform(0.25, 1, k) * min(n, 4000 // k)).astype(int)
    return [rng.normal(c, s, (m, d)) for c, s, m in zip(centres, spreads, sizes, strict=True)]


def _figure(rng: Rng, n: int) -> np.ndarray:
    kind = rng.integers(5)
    if kind == 0:
        return rng.normal(0, rng.uniform(0.15, 0.6, 2), (n, 2))
    if kind == 1:
        return rng.uniform(-1, 1, (n, 2)) * rng.uniform(0.3, 1.5, 2)
    if kind == 2:
        return _curve(rng, np.sqrt(rng.uniform(0, 1, n)), rng.uniform(0, 2 * np.pi, n), 0)
    if kind == 3:
        angle = rng.uniform(0, rng.uniform(3, 6.3), n)
        return _curve(rng, rng.uniform(1.3, 1.7, n), angle, 0)
    t = rng.uniform(-2, 2, n)
    return np.column_stack([t, 0.5 * np.sin(2 * t)]) + rng.normal(0, 0.08, (n, 2))


def _collage(rng: Rng, n: int) -> Parts:
    """Ellipses, boxes, discs, arcs and waves, laid close together without touching."""
    k, gap = rng.integers(3, 9), rng.uniform(0.3, 0.6)
    parts = [_figure(rng, n)]
    while len(parts) < k:
        part = _figure(rng, int(n * rng.uniform(0.4, 1.2))) @ _rotation(rng, 2)
        step, laid = rng.normal(0, 0.1, 2), KDTree(np.vstack(parts))
        while laid.query(part)[0].min() < gap:
            part = part + step
        parts.append(part)
    return parts


def _links(rng: Rng, n: int) -> Parts:
    """Interlocked rings in three dimensions."""
    parts = []
    for link in range(rng.integers(2, 5)):
        flat = _curve(rng, 1, rng.uniform(0, 2 * np.pi, n + 100), 0) + np.array([1.35 * link, 0])
        ring = np.insert(flat, 1 + link % 2, 0, axis=1)
        parts.append(ring + rng.normal(0, 0.07, ring.shape))
    return parts


def _unequal(rng: Rng, n: int) -> Parts:
    """One large cluster with small, tight satellites."""
    k = rng.integers(2, 6)
    places = _curve(rng, rng.uniform(4.5, 7, k), np.arange(k) * 2 * np.pi / k, 0)
    satellites = [rng.normal(p, rng.uniform(0.15, 0.5), (15 + n // 10, 2)) for p in places]
    return [rng.normal(size=(2 * n, 2)), *satellites]


SHAPES: dict[str, Callable[[Rng, int], Parts]] = {
    "moons": _moons,
    "rings": _rings,
    "spirals": _spirals,
    "bars": _bars,
    "blobs": _blobs,
    "collage": _collage,
    "links": _links,
    "unequal": _unequal,
}


def shapes(seed: int) -> Case:
    """Return clusters in two or three columns; one case in three has background noise."""
    rng = np.random.default_rng([1, seed])
    kinds = [*SHAPES, "blobs", "collage"]
    kind = kinds[seed % len(kinds)]
    parts = SHAPES[kind](rng, _one_of(rng, 100, 200, 500))
    return _case(f"{kind}-{seed}", parts, rng, noise=_one_of(rng, 0, 0, 0.1))


def stretched_shapes(seed: int) -> Case:
    """Return shapes whose first column is in another unit, 3 to 10 times as large."""
    case, rng = shapes(seed), np.random.default_rng([9, seed])
    units = np.r_[rng.uniform(3, 10), np.ones(case.X.shape[1] - 1)]
    return Case(f"stretched {case.name}", case.X * units, case.references)


def _bridge(rng: Rng, n: int) -> Case:
    """Two to four discs or bells in a row, each tied to the next by a thin string of rows."""
    k, apart, round_ = rng.integers(2, 5), rng.uniform(6.5, 10), rng.random() < 0.5
    parts, strings = [], []
    for place in range(k):
        disc = _curve(rng, 2.2 * np.sqrt(rng.random(n)), rng.uniform(0, 2 * np.pi, n), 0)
        parts.append((disc if round_ else rng.normal(size=(n, 2))) + np.array([apart * place, 0]))
        along = apart * place + rng.uniform(2, apart - 2, int(n * rng.uniform(0.05, 0.2)))
        strings.append(np.c_[along, rng.normal(0, 0.08, len(along))])
    return _case("bridge", parts, rng, unlabelled=np.vstack(strings[:-1]))


def _sizes(rng: Rng, n: int) -> Case:
    """One large bell, and up to three as wide that have a fifth to a twentieth of its rows."""
    corners = np.array([[0, 1], [1, 0], [1, 1]])[: rng.integers(1, 4)] * rng.uniform(5, 7)
    size = max(20, int(4 * n / rng.uniform(5, 20)))
    small = [rng.normal(corner, 1, (size, 2)) for corner in corners]
    return _case("sizes", [rng.normal(size=(4 * n, 2)), *small], rng)


def _background(rng: Rng, n: int) -> Case:
    """Dense bells among uniform clutter, which is up to half of the rows."""
    places = rng.permutation(9)[: rng.integers(2, 7)]
    centres = np.column_stack(np.divmod(places, 3)) * 12 + rng.uniform(-2, 2, (len(places), 2))
    parts = [rng.normal(centre, rng.uniform(0.6, 1.2), (n, 2)) for centre in centres]
    clutter = rng.uniform(-7, 31, (int(len(parts) * n * rng.uniform(0.2, 1)), 2))
    return _case("background", parts, rng, unlabelled=clutter)


def _inside(rng: Rng, n: int) -> Case:
    """One or two dense bells inside a sparse one."""
    centres = np.array([[-0.6, 0], [0.6, 0]])[: rng.integers(1, 3)] * rng.uniform(0.7, 1.3)
    dense = [rng.normal(centre, rng.uniform(0.05, 0.12), (n, 2)) for centre in centres]
    return _case("inside", [rng.normal(size=(int(n * rng.uniform(1, 2)), 2)), *dense], rng)


def _close(rng: Rng, n: int) -> Case:
    """Four round bells on a square, or two long ones side by side, three deviations apart."""
    if rng.random() < 0.5:
        corners = np.array([[0, 0], [0, 3], [3, 0], [3, 3]])
        return _case("close", [rng.normal(corner, 1, (n + 100, 2)) for corner in corners], rng)
    length, turn = rng.uniform(2, 6), _rotation(rng, 2)
    bars = [rng.normal([0, side], [length, 1], (2 * n + 100, 2)) @ turn for side in (0, 3)]
    return _case("close", bars, rng)


def hard_shapes(seed: int) -> Case:
    """Return clusters with no empty gap between them."""
    rng = np.random.default_rng([5, seed])
    case = (_bridge, _sizes, _background, _inside, _close)[seed % 5](
        rng, _one_of(rng, 100, 200, 400)
    )
    return replace(case, name=f"{case.name}-{seed}")


def survey(seed: int) -> Case:
    """Return two to five kinds of respondent, who answer with categories, ratings and gaps."""
    rng = np.random.default_rng([6, seed])
    k, n = rng.integers(2, 6), _one_of(rng, 300, 1000, 2000)
    y = rng.choice(k, n, p=rng.dirichlet(np.full(k, 5.0)))
    rated, answers = _one_of(rng, 0, 0.5, 1), {}
    for question in range(_one_of(rng, 8, 12, 20)):
        if rng.random() < rated:
            answer = rng.normal(rng.uniform(1.2, 4.8, k)[y], 0.8).round().clip(1, 5)
        else:
            odds = rng.dirichlet(np.full(rng.integers(2, 6), 0.4), k).cumsum(axis=1)
            answer = np.array(list("abcde"))[(odds[y] > rng.random((n, 1))).argmax(axis=1)]
        answers[f"q{question}"] = answer
    table = pd.DataFrame(answers)
    return Case(f"survey-{seed}", table.mask(rng.random(table.shape) < _one_of(rng, 0, 0.1)), (y,))


def table(seed: int) -> Case:
    """Return a mixture of 2 to 12 clusters of unequal size in 4 to 100 columns.

    Half have heavy tails, half have columns in unlike units, half have correlated columns, and
    in a third some columns carry no signal.
    """
    rng = np.random.default_rng([2, seed])
    d, k = _one_of(rng, 4, 6, 10, 20, 50, 100), rng.integers(2, 13)
    heavy, units, correlated = rng.random(3) < 0.5
    sizes = 12 + rng.multinomial(_one_of(rng, 200, 600, 2000), rng.dirichlet(np.full(k, 2.0)))
    centres = rng.normal(size=(k, d))
    if rng.random() < 1 / 3:
        centres[:, max(3, d // 2) :] = 0
    nearest = KDTree(centres).query(centres, 2)[0][:, 1]
    centres *= rng.uniform(3.5, 9) * (d / 4) ** 0.1 / np.median(nearest)
    parts = []
    for centre, size in zip(centres, sizes, strict=True):
        cloud = rng.normal(size=(size, d)) * rng.uniform(0.7, 1.3)
        if correlated:
            cloud = cloud * rng.uniform(0.3, 1.6, d) @ _rotation(rng, d)
        if heavy:
            cloud /= np.sqrt(rng.chisquare(4, (size, 1)) / 4)
        parts.append(centre + cloud)
    unit = 10 ** rng.uniform(-2, 3, d) if units else 1
    return _case(f"table-{seed}", [part * unit for part in parts], rng)


def sized_table(seed: int) -> Case:
    """Return two to four kinds of thing that differ in shape, and vary far more in size."""
    rng = np.random.default_rng([10, seed])
    k, d, n = rng.integers(2, 5), _one_of(rng, 4, 6, 10), _one_of(rng, 100, 200)
    shapes = np.linalg.qr(np.c_[np.ones(d), rng.normal(size=(d, k))])[0].T[1:]
    centres = np.r_[[np.zeros(d)], shapes[: k - 1]] * rng.uniform(5, 8)
    spread = rng.uniform(3, 10)
    parts = [rng.normal(centre, 1, (n, d)) + rng.normal(0, spread, (n, 1)) for centre in centres]
    return _case(f"sized-{seed}", parts, rng)


def _correlated(rng: Rng, n: int, d: int) -> np.ndarray:
    X = rng.normal(size=(n, d)) @ rng.normal(size=(d, d))
    return X / X.std(0)


NO_CLUSTERS: dict[str, Callable[[Rng, int, int], np.ndarray]] = {
    "normal": lambda rng, n, d: rng.normal(size=(n, d)),
    "correlated normal": _correlated,
    "uniform": lambda rng, n, d: rng.random((n, d)),
    "uniform, unlike units": lambda rng, n, d: rng.random((n, d)) * 10 ** rng.uniform(0, 2, d),
    "exponential": lambda rng, n, d: rng.exponential(size=(n, d)),
    "lognormal": lambda rng, n, d: rng.lognormal(size=(n, d)),
    "correlated lognormal": lambda rng, n, d: np.exp(0.7 * _correlated(rng, n, d)),
    "heavy-tailed": lambda rng, n, d: rng.standard_t(_one_of(rng, 2, 3), (n, d)),
    "heavy-tailed rows": lambda rng, n, d: rng.normal(size=(n, d)) / rng.gamma(2, 1, (n, 1)) ** 0.5,
    "rounded normal": lambda rng, n, d: rng.normal(0, _one_of(rng, 1, 2, 5), (n, d)).round(),
    "rounded uniform": lambda rng, n, d: rng.integers(_one_of(rng, 3, 5, 10), size=(n, d)) * 1.0,
    "counts": lambda rng, n, d: rng.poisson(_one_of(rng, 1, 4), (n, d)) * 1.0,
}


def no_clusters(seed: int) -> Case:
    """Return one cloud of 100 to 5,000 rows in 1 to 20 columns."""
    rng = np.random.default_rng([3, seed])
    kind = list(NO_CLUSTERS)[seed % len(NO_CLUSTERS)]
    n, d = _one_of(rng, 100, 200, 500, 1000, 2000, 5000), _one_of(rng, 1, 2, 3, 5, 10, 20)
    return _case(f"{kind}-{seed}", [NO_CLUSTERS[kind](rng, n, d)], rng)


def _one_factor(rng: Rng, n: int, d: int) -> np.ndarray:
    return rng.normal(size=(n, 1)) * rng.uniform(0.3, 0.9) + rng.normal(0, 0.8, (n, d))


def _long_scale(rng: Rng, n: int, d: int) -> np.ndarray:
    trait = rng.normal(size=(n, 1)) * rng.uniform(0.8, 1.6)
    return (3 + trait + rng.normal(0, 0.7, (n, 20 + 2 * d))).round().clip(1, 5)


def _strip(rng: Rng, n: int, d: int) -> np.ndarray:
    along = rng.random((n, 1)) if rng.random() < 0.5 else rng.normal(0, 0.3, (n, 1))
    return along + rng.normal(0, rng.uniform(0.003, 0.03), (n, 1 + d))


def _bent(rng: Rng, n: int, d: int) -> np.ndarray:
    X = rng.normal(size=(n, d + 1))
    return X + np.append(0, rng.normal(0, 0.4, d)) * X[:, :1] ** 2


def _floored(rng: Rng, n: int, d: int) -> np.ndarray:
    traits = rng.normal(size=(n, 2)) @ rng.normal(size=(2, d + 1)) + rng.normal(size=d + 1)
    return np.logaddexp(0, traits) + rng.normal(0, 0.3, traits.shape)


def _fan(rng: Rng, n: int, d: int) -> np.ndarray:
    trait = rng.normal(size=(n, 1))
    return trait * rng.normal(size=d + 1) + np.exp(0.4 * trait) * rng.normal(size=(n, d + 1))


def _with_cells(value: float, share: float) -> Callable[[Rng, int, int], np.ndarray]:
    return lambda rng, n, d: np.where(rng.random((n, d)) < share, value, _correlated(rng, n, d))


MESSY_NO_CLUSTERS: dict[str, Callable[[Rng, int, int], Any]] = {
    "ratings of one trait": lambda rng, n, d: (3 + _one_factor(rng, n, d)).round().clip(1, 5),
    "many ratings of a strong trait": _long_scale,
    "thin strip": _strip,
    "many zeros": lambda rng, n, d: rng.lognormal(size=(n, d)) * (rng.random((n, d)) < 0.6),
    "capped": lambda rng, n, d: rng.normal(size=(n, d)).clip(max=1),
    "filled-in means": _with_cells(0.0, 0.15),
    "missing codes": _with_cells(-999.0, 0.03),
    "gaps": _with_cells(np.nan, 0.2),
    "categories": lambda rng, n, d: pd.DataFrame(
        {j: rng.choice(list("abcde"), n, p=rng.dirichlet(np.ones(5))) for j in range(d)}
    ),
    "numbers and a flag": lambda rng, n, d: np.c_[rng.normal(size=(n, d)), rng.random(n) < 0.4],
    "tilted box": lambda rng, n, d: rng.random((n, d)) * rng.uniform(1, 3, d) @ _rotation(rng, d),
    "few rows": lambda rng, n, d: rng.normal(size=(rng.integers(8, 50), d)),
    "few even rows": lambda rng, n, d: rng.random((rng.integers(8, 50), d)),
    "many columns": lambda rng, n, d: rng.normal(size=(n // 2, 20 * d)) * rng.uniform(1, 2, 20 * d),
    "resampled": lambda rng, n, d: rng.normal(size=(n, d + 1))[rng.integers(n, size=n)],
    "bent cloud": _bent,
    "traits with a floor": _floored,
    "fan": _fan,
}


def messy_no_clusters(seed: int) -> Case:
    """Return one cloud as people bring it: with piles, gaps, categories, or few rows."""
    rng = np.random.default_rng([7, seed])
    kind = list(MESSY_NO_CLUSTERS)[seed % len(MESSY_NO_CLUSTERS)]
    n, d = _one_of(rng, 100, 200, 500, 1000, 2000), _one_of(rng, 1, 2, 3, 5, 10, 20)
    return Case(f"{kind}-{seed}", X := MESSY_NO_CLUSTERS[kind](rng, n, d), (np.zeros(len(X), int),))


CURVES: dict[str, Callable[[Rng, np.ndarray], np.ndarray]] = {
    "arc": lambda rng, t: _curve(rng, 1, rng.uniform(2, 5) * t, 0),
    "ring": lambda rng, t: _curve(rng, 1, 2 * np.pi * t, 0),
    "wave": lambda rng, t: np.column_stack([3 * t, np.sin(rng.uniform(4, 10) * t)]),
    "coil": lambda rng, t: _curve(rng, (angle := 2 + rng.uniform(4, 8) * t) / 3, angle, 0),
    "path": lambda rng, t: np.sin(
        np.outer(t, rng.uniform(1, 5, d := _one_of(rng, 3, 5, 10, 30))) + rng.uniform(0, 6, d)
    ),
}


def one_curve(seed: int) -> Case:
    """Return 150 to 2,500 rows spread evenly along one blurred curve, in 2 to 30 columns."""
    rng = np.random.default_rng([13, seed])
    kind = list(CURVES)[seed % len(CURVES)]
    line = CURVES[kind](rng, np.linspace(0, 1, 500))
    lengths = np.append(0, np.linalg.norm(np.diff(line, axis=0), axis=1).cumsum())
    places = rng.uniform(0, lengths[-1], _one_of(rng, 150, 400, 1000, 2500))
    X = np.column_stack([np.interp(places, lengths, column) for column in line.T])
    return _case(f"{kind}-{seed}", [rng.normal(X, rng.uniform(0.03, 0.15))], rng)


def restated(seed: int) -> Case:
    """Return one cloud with levels that are one-hot coded, cut from a column, or in a total."""
    rng = np.random.default_rng([14, seed])
    n, d, n_levels = _one_of(rng, 150, 500, 2000), _one_of(rng, 2, 3, 6), rng.integers(2, 7)
    table = pd.DataFrame(rng.normal(40, 12, (n, d)).round(rng.integers(2))).add_prefix("x")
    kind = ("one-hot", "standardised one-hot", "band", "one-hot band", "total")[seed % 5]
    levels = pd.qcut(table["x0"], n_levels) if "band" in kind else rng.integers(n_levels, size=n)
    table["level"] = pd.Series(levels).astype(str)
    if kind == "total":
        table = table.assign(level=1 + levels, total=(1 + levels) * table["x0"])
    if "one-hot" in kind:
        table = pd.get_dummies(table, drop_first=rng.random() < 0.3)
    if "standardised" in kind:
        table = (table - table.mean()) / table.std()
    return Case(f"{kind}-{seed}", table, (np.zeros(n, int),))


def sparse_curves(seed: int) -> Case:
    """Return two or three rings, spirals or waves that lie side by side, with few rows on each."""
    rng = np.random.default_rng([12, seed])
    kind, k = ("rings", "spirals", "waves")[seed % 3], rng.integers(2, 4)
    n, blur, parts = _one_of(rng, 80, 120, 200), rng.uniform(0, 0.06), []
    for place in range(k):
        t = np.arange(n) / n if seed % 2 else rng.random(n)
        shapes = {
            "rings": _curve(rng, 1 + place, 2 * np.pi * t, 0),
            "spirals": _curve(rng, (2 + 7 * t) / 2, 7 * t + 2 * np.pi * place / k, 0),
            "waves": np.column_stack([9 * t, 0.7 * np.sin(9 * t) + 1.3 * place]),
        }
        parts.append(rng.normal(shapes[kind], blur))
    return _case(f"sparse {kind}-{seed}", parts, rng)


def small_clusters(seed: int) -> Case:
    """Return 20 to 80 well-parted clusters of 4 to 20 rows each, in 2 to 50 columns."""
    rng = np.random.default_rng([11, seed])
    k, size, d = _one_of(rng, 20, 40, 80), _one_of(rng, 6, 10, 16), _one_of(rng, 2, 3, 5, 10, 50)
    places = rng.random((8 * k, d))
    centres = places[:1]
    while len(centres) < k:  # each as far as can be from those before
        distances = KDTree(centres).query(places)[0]
        centres = np.vstack([centres, places[distances.argmax()]])
    centres *= rng.uniform(8, 14) * (d / 2) ** 0.15 / distances.max()
    sizes = rng.integers(size * 3 // 4, size * 5 // 4 + 1, k)
    parts = [rng.normal(centre, 1, (n, d)) for centre, n in zip(centres, sizes, strict=True)]
    return _case(f"small-{seed}", parts, rng)


def few_rows(seed: int) -> Case:
    """Return two to four clear clusters of 4 to 25 rows each."""
    rng = np.random.default_rng([8, seed])
    k, d = rng.integers(2, 5), _one_of(rng, 1, 2, 3, 5, 10)
    centres = np.outer(np.arange(k), _rotation(rng, d)[0]) * rng.uniform(6, 15)
    parts = [rng.normal(centre, 1, (rng.integers(4, 26), d)) for centre in centres]
    return _case(f"few-{seed}", parts, rng)


def faint(seed: int) -> Case:
    """Return two to nine round clusters that overlap so much that they may well be missed."""
    rng = np.random.default_rng([4, seed])
    k, size = rng.integers(2, 10), _one_of(rng, 30, 100)
    centres = np.column_stack(np.divmod(np.arange(k), 3)) * rng.uniform(2.5, 4.5)
    return _case(f"faint-{seed}", [rng.normal(centre, 1, (size, 2)) for centre in centres], rng)


FAMILIES: dict[str, Callable[[int], Case]] = {
    "shapes": shapes,
    "hard shapes": hard_shapes,
    "stretched shapes": stretched_shapes,
    "sparse curves": sparse_curves,
    "small clusters": small_clusters,
    "tables": table,
    "sized tables": sized_table,
    "surveys": survey,
    "faint": faint,
    "few rows": few_rows,
    "no clusters": no_clusters,
    "messy, no clusters": messy_no_clusters,
    "one curve, no clusters": one_curve,
    "restated, no clusters": restated,
}
# The method and its confidence were tuned on seeds below this; stored results start here.
FIRST_FRESH_SEED = 1_200
