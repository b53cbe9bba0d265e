"""Pictures of partitions and of index curves."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike
lazy import matplotlib.pyplot as plt
lazy from sklearn.decomposition import PCA

from symlib._types import Floats, Ints
from symlib._validation import check_data, check_labels
lazy from symlib.metrics.indices import Index

NOISE_COLOUR = "#b0b0b0"
# No two of the first eight are shades of one hue, and the first four suit colour-blind readers.
COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#33302e", "#d7301f", "#8a2be2", "#9ccb19"),
    *("#8c564b", "#17becf", "#882255", "#e8d21d", "#332288", "#116622", "#ff9d8a", "#f032c8"),
)
_DISTINCT_COLOURS = 8
_MOST_POINTS = 20_000
MOST_NUMBERED = 60


def cluster_colours(labels: ArrayLike) -> np.ndarray:
    """A colour per row. Whole-number labels keep theirs from plot to plot; −1 is grey."""
    codes = np.asarray(labels)
    if codes.dtype.kind not in "iu":
        codes, _ = check_labels(codes, noise=-1)
    return np.where(codes < 0, NOISE_COLOUR, np.array(COLOURS)[codes % len(COLOURS)])


def colours_apart(points: Floats, labels: ArrayLike) -> np.ndarray:
    """As ``cluster_colours``, but past eight clusters the colours are dealt so that neighbours in
    the picture differ most."""
    colours = cluster_colours(labels)
    codes, sizes = check_labels(labels, noise=-1)
    if not _DISTINCT_COLOURS < len(sizes) <= MOST_NUMBERED:
        return colours
    places = in_unit_square(points)
    centres = np.array([np.median(places[codes == code], axis=0) for code in range(len(sizes))])
    # Weights that make distances between colours roughly what the eye sees.
    seen = to_rgba_array(COLOURS)[:, :3] * np.sqrt([3, 4, 2])
    likeness = np.exp(-np.square(seen[:, None] - seen).sum(axis=2) / 0.8)
    nearness = 1 / (np.square(centres[:, None] - centres).sum(axis=2) + 1e-4) ** 2
    np.fill_diagonal(nearness, 0)
    dealt = np.arange(len(sizes)) % len(COLOURS)
    least = np.inf
    for pair in 3 * [[a, b] for a in range(len(sizes)) for b in range(a + 1)]:
        swapped = dealt.copy()
        swapped[pair] = dealt[pair[::-1]]
        if (clash := (likeness[np.ix_(swapped, swapped)] * nearness).sum()) < least:
            dealt, least = swapped, clash
    return np.where(codes < 0, NOISE_COLOUR, np.array(COLOURS)[dealt[codes]])


def in_unit_square(points: Floats) -> Floats:
    """Each coordinate stretched to run from 0 to 1."""
    spans = np.ptp(points, axis=0)
    return (points - points.min(axis=0)) / np.where(spans > 0, spans, 1)


def project(X: Floats) -> Floats:
    """The rows on their first two principal axes, each pointing the way of its main column."""
    with np.errstate(invalid="ignore"):  # identical rows have no share of variance to report
        return PCA(2, random_state=0).fit_transform(X - X[0])


def rows_to_draw(codes: Ints, most: int = _MOST_POINTS) -> np.ndarray:
    """Which rows to show: large clusters are thinned, and small ones keep all their rows."""
    sizes = np.bincount(codes)
    share = np.maximum(most / len(codes), most / len(sizes) / 10 / np.maximum(sizes, 1))
    return np.random.default_rng(0).random(len(codes)) < share[codes]


def name_clusters(ax: Axes, points: Floats, labels: ArrayLike, colours: np.ndarray) -> None:
    """Put each cluster's label beside it, on a line to one of its rows, where no other label is."""
    labels, places = np.asarray(labels), in_unit_square(points)
    codes, sizes = check_labels(labels, noise=-1)
    anchors = []
    for code in np.argsort(-sizes, kind="stable")[:MOST_NUMBERED]:
        rows = np.flatnonzero(codes == code)  # the mean of a ring lies outside it; a row never does
        offsets = places[rows] - np.median(places[rows], axis=0)
        anchors.append(rows[np.linalg.norm(offsets, axis=1).argmin()])
    ax.margins(0.08)
    ax.autoscale_view()
    places = ax.transLimits.transform(points[anchors])
    names = [str(labels[row])[:12] for row in anchors]
    inches = np.divide(ax.bbox.size, ax.figure.dpi)
    box = np.array([0.14 + 0.1 * max(map(len, names), default=0), 0.26]) / inches
    steps = np.mgrid[-16:17, -16:17].reshape(2, -1).T / 2
    steps = steps[np.argsort(np.linalg.norm(steps - 0.01, axis=1), kind="stable")]
    taken = np.empty((0, 2))
    for row, name, place in zip(anchors, names, places, strict=True):
        spots = place + steps * box

        def overlap(others: Floats, reach: float, spots: Floats = spots) -> np.ndarray:
            return (np.abs(spots[:, None] - others) < reach * box).all(axis=2).any(axis=1)

        is_outside = (np.abs(spots - 0.5) > 0.5 - box / 2).any(axis=1)
        # On top of a small, tight cluster, a label would hide it.
        spot = spots[(4 * overlap(taken, 0.99) + 2 * is_outside + overlap(places, 0.75)).argmin()]
        taken = np.vstack([taken, spot])
        ax.annotate(
            name,
            tuple(points[row]),
            tuple(spot),
            textcoords="axes fraction",
            ha="center",
            va="center",
            size=11,
            parse_math=False,
            bbox={"boxstyle": "round,pad=0.15", "fc": "white", "ec": colours[row], "lw": 1.5},
            arrowprops={
                "arrowstyle": "-",
                "color": "#333333",
                "lw": 0.7,
                "shrinkA": 0,
                "shrinkB": 0,
            },
        )


def draw_clusters(
    X: ArrayLike,
    labels: ArrayLike,
    ax: Axes | None = None,
    names: Sequence[str] | None = None,
    numbered: bool | None = None,
    **style: Any,
) -> Axes:
    """Draw rows in their cluster's colour: a histogram, a scatter plot or a projection.

    Past 20,000 rows the large clusters are thinned; small ones keep all their rows. Clusters are
    ``numbered`` by default once their colours repeat.
    """
    data = check_data(X)
    codes, sizes = check_labels(labels, len(data))
    if ax is None:
        ax = plt.subplots(figsize=(5, 4), layout="constrained")[1]
    titles = [str(name) for name in names] if names is not None else ["", ""]
    if data.shape[1] == 1:
        colours = colours_apart(data, labels)
        groups = [codes == code for code in range(len(sizes))]
        values = [data[group, 0] for group in groups]
        ax.hist(values, bins=50, stacked=True, color=[colours[group.argmax()] for group in groups])
        titles = [titles[0], "rows"]
    else:
        shown = rows_to_draw(codes)
        points, labels = data[shown], np.asarray(labels)[shown]
        if data.shape[1] > 2:
            points, titles = project(points), ["first principal axis", "second principal axis"]
        size = float(np.clip(4_000 / len(points), 2, 18))
        colours = colours_apart(points, labels)
        ax.scatter(*points.T, **{"c": colours, "s": size, "linewidths": 0, **style})
        if len(sizes) > len(COLOURS) if numbered is None else numbered:
            name_clusters(ax, points, labels, colours)
    # A user's column name may hold dollar signs, which Matplotlib would read as mathematics.
    ax.set_xlabel(titles[0], parse_math=False)
    ax.set_ylabel(titles[1], parse_math=False)
    return ax


def panels(count: int, per_row: int = 4) -> tuple[Figure, list[Axes]]:
    """A figure with ``count`` small axes."""
    columns = min(count, per_row)
    rows = -(-count // columns)
    width, height = (2.5, 2.0) if count > 1 else (4.5, 3.0)
    figure = plt.figure(figsize=(width * columns, height * rows), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def draw_curve(
    ax: Axes, ks: Sequence[int], values: Floats, index: Index, best_k: int | None
) -> None:
    """Draw an index's mean and range over runs, from a k × run table, and mark the best k."""
    finite = np.ma.masked_invalid(values)
    ax.fill_between(ks, finite.min(axis=1), finite.max(axis=1), color=COLOURS[0], alpha=0.2, lw=0)
    ax.plot(ks, finite.mean(axis=1), marker="o", markersize=3, color=COLOURS[0])
    if best_k is not None:
        ax.axvline(best_k, color=COLOURS[5], linestyle="--", linewidth=1)
    name = "cdv, reconstructed" if index.name == "cdv" else index.name
    ax.set_title(f"{name}\n{index.direction} is better", fontsize="medium", parse_math=False)
    ax.set_xlabel("k")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, nbins=6))
