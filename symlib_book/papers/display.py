"""Tables and figures for the chapters on the two papers."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import HTML
from matplotlib.axes import Axes
from pandas.io.formats.style import Styler
from sklearn.metrics import adjusted_rand_score

from symlib._types import Floats
from symlib.datasets import Dataset
from symlib.report.plots import COLOURS
from symlib_book import style, tables
from symlib_book.papers import kumar, rates
from symlib_book.papers.mirrors import first_axis, reflect

_RULE = "1px solid #999"
_PAIRS = {"selector": "tbody tr:nth-child(odd)", "props": f"border-top: {_RULE}"}
_TIGHT = {"selector": "td, th", "props": "padding: 0.1em 0.35em; white-space: nowrap"}


def _marked(text: pd.DataFrame, **marks: pd.DataFrame) -> Styler:
    """Shade the cells marked ``right``, and underline the ``same``."""
    classes = pd.DataFrame("", text.index, text.columns)
    for name, where in marks.items():
        classes += np.where(where, f" {name}", "")
    looks = {
        "td, th": "text-align: center",
        "tbody tr": "background: none !important",
        "th.row_heading": "text-align: left; white-space: nowrap; vertical-align: top",
        "td.right": tables.GREEN.format(0.35),
        "td.same": "font-weight: 800; text-decoration: underline",
    }
    rules = [{"selector": selector, "props": props} for selector, props in looks.items()]
    return text.style.set_td_classes(classes).set_table_styles(rules)


def _paired(ours: pd.DataFrame, paper: pd.DataFrame) -> pd.DataFrame:
    """Each row of the paper's table, with ours under it."""
    both = pd.concat({"paper": paper, "ours": ours}).swaplevel()
    both = both.loc[[(row, side) for row in ours.index for side in ("paper", "ours")]]
    return both.rename_axis([None, None])


def _choice_table(
    ours: pd.DataFrame, paper: pd.DataFrame, actual: pd.Series, name: str, group: int = 0
) -> HTML:
    """Chosen K under the printed, with success counts, and a rule every ``group`` columns."""
    right = [table.eq(actual, axis=0) for table in (ours, paper)]
    total = f"Right, of {len(ours)}"
    titles = {title: f"{title} ({k})" for title, k in actual.items()}

    def with_total(pair: Sequence[pd.DataFrame], totals: Sequence[object]) -> pd.DataFrame:
        extended = [table.rename(index=titles) for table in pair]
        for table, value in zip(extended, totals, strict=True):
            table.loc[total] = value
        return _paired(*extended)

    same = ours == paper
    styler = _marked(
        with_total([ours, paper], [hits.sum() for hits in right]),
        right=with_total(right, [False, False]),
        same=with_total([same, same & False], [False, False]),
    )
    rules = [_PAIRS]
    if group:
        rules += [
            {"selector": f"td:nth-of-type({group}n+1)", "props": f"border-left: {_RULE}"},
            {"selector": "td, th", "props": "padding: 0.1em 0.25em; font-size: 0.78rem"},
            {"selector": "td", "props": "min-width: 2em"},
        ]
    return tables.show(styler.set_table_styles(rules, overwrite=False), name)


def kumar_table(cells: pd.DataFrame, algorithm: str, name: str) -> HTML:
    """One of Kumar's Tables 2-4, from ``rates.beside_published``."""
    cells = cells[cells["algorithm"] == algorithm]
    cells = cells.assign(version=cells["version"].str[0].str.upper())
    ours, paper = (
        cells.pivot_table(side, "dataset", ["index", "version"], "first", sort=False).rename_axis(
            columns=[None, None]
        )
        for side in ("k", "printed")
    )
    return _choice_table(
        ours, paper, cells.groupby("dataset", sort=False)["actual"].first(), name, 3
    )


def yeh_table_1(ours: pd.DataFrame, paper: pd.DataFrame, name: str) -> HTML:
    """Yeh's Table 1 for the sets in ``ours``; ``paper`` is the printed table, by data set."""
    paper = paper.loc[ours.index]
    pair = (table[ours.columns].rename(columns={"CDV": "CDV*"}) for table in (ours, paper))
    return _choice_table(next(pair), next(pair), paper["actual"], name)


def values_beside(ours: pd.DataFrame, paper: pd.DataFrame, name: str) -> HTML:
    """Printed values with ours on their right, both as text; ours are marked where equal."""
    paper = paper.loc[ours.index]
    same = ours == paper
    text, marks = (
        _paired(a.T, b.T)
        .T.rename(columns={"CDV": "CDV*"})
        .rename_axis(index=None, columns=[None, "K"])
        for a, b in [(ours, paper), (same, same & False)]
    )
    styler = _marked(text, same=marks)
    rules = [{"selector": "td:nth-of-type(2n+1)", "props": f"border-left: {_RULE}"}, _TIGHT]
    return tables.show(styler.set_table_styles(rules, overwrite=False), name)


def plain(text: pd.DataFrame, name: str) -> HTML:
    """A compact table whose cells do not wrap."""
    return tables.show(_marked(text).set_table_styles([_TIGHT], overwrite=False), name)


def underlined(text: pd.DataFrame, where: pd.DataFrame, name: str) -> HTML:
    """A table of text with some cells underlined."""
    return tables.show(_marked(text, same=where), name)


def means_beside(ours: pd.DataFrame, paper: pd.DataFrame, name: str) -> HTML:
    """Kumar's Table 5, from ``mean`` and ``sd`` by data set and algorithm."""
    pair = [
        (table["mean"].map("{:.4f}".format) + table["sd"].map(" ± {:.4f}".format))
        .unstack(sort=False)
        .rename_axis(columns=None)
        for table in (ours, paper)
    ]
    return tables.show(_marked(_paired(*pair)).set_table_styles([_PAIRS], overwrite=False), name)


def pairs_beside(
    ours: pd.DataFrame, paper: pd.DataFrame, anova: tuple[float, float], name: str
) -> HTML:
    """One of Kumar's Tables 6-11, from ``clusterers.pairwise`` and ``published_pairs``."""

    def signed(values: pd.Series) -> pd.Series:
        text = values.map(lambda value: f"{value:+.4f}".replace("-", "−"), na_action="ignore")
        return text.astype("string")

    def chance(p: float) -> str:
        return "&lt; 0.001" if p < 0.001 else f"{p:.3f}"

    columns = {
        ("paper", "difference"): signed(paper["mean_difference"]),
        ("paper", "±"): paper["plus_minus"].map("{:.4f}".format),
        ("paper", "p"): paper["p"].map(lambda p: f"{p:.2f}" if p == round(p, 2) else str(p)),
        ("ours", "difference"): signed(ours["difference"]),
        ("ours", "95% interval"): signed(ours["low"]) + " to " + signed(ours["high"]),
        **{("ours", p): ours[p].map(chance, na_action="ignore") for p in ("p", "Tukey", "Holm")},
    }
    text = (
        pd.DataFrame(columns, dtype=object).fillna("no test").set_axis(ours.index.map(" − ".join))
    )
    rule = {"selector": "td:nth-of-type(4)", "props": f"border-left: {_RULE}"}
    styler = _marked(text).set_table_styles([rule, _TIGHT], overwrite=False)
    caption = f"Our ANOVA: F = {anova[0]:.2f}, p = {chance(anova[1])}".replace("= &lt;", "&lt;")
    if np.isnan(anova[1]):
        caption = "No ANOVA: each algorithm gave one score in every run"
    return tables.show(styler.set_caption(caption), name)


def counts_table(counts: pd.DataFrame, most: int, name: str) -> HTML:
    """Counts out of ``most``, each shaded in proportion."""
    counts = counts.rename_axis(index=None, columns=None).rename(
        index={"cdv": "cdv (reconstruction)"}
    )
    styler = _marked(counts).map(lambda count: tables.GREEN.format(0.6 * count / most))
    return tables.show(styler, name)


def partitions(data: Dataset, panels: Sequence[tuple[str, int]]) -> list[float]:
    """Draw the best run of each algorithm and K, and return their agreement with the truth."""
    columns = 4 if len(panels) == 4 else 3
    wide = np.ptp(data.X[:, 0]) > 2 * np.ptp(data.X[:, 1])
    columns, size = (2, (3.9, 1.7)) if wide else (columns, (7.8 / columns, 2.3))
    projection = {"projection": "3d"} if data.X.shape[1] == 3 else {}
    _, axes = style.grid(len(panels) // columns, columns, size, subplot_kw=projection)
    agreements = []
    for ax, letter, (algorithm, k) in zip(axes, "ABCDEF", panels, strict=False):
        labels = kumar.best_run(data.X, algorithm, k)
        agreements.append(round(adjusted_rand_score(data.labels, labels), 2))
        title = f"({letter}) {algorithm}, K = {k}\nARI {agreements[-1]:.2f}"
        style.scatter(ax, data.X, labels, title, s=4)
    plt.show()
    return agreements


def success_bars(cells: pd.DataFrame) -> None:
    """Draw the published and the measured successes of each version, a panel per algorithm."""
    counts = rates.totals(cells, ["algorithm", "version"])
    _, axes = style.grid(1, 3, (2.6, 2.6), sharey=True)
    for ax, algorithm in zip(axes, kumar.ALGORITHMS, strict=True):
        part = counts.loc[algorithm]
        for shift, side, colour in [(-0.2, "paper", "#b0b0b0"), (0.2, "ours", COLOURS[0])]:
            ax.bar_label(ax.bar(np.arange(3) + shift, part[side], 0.4, color=colour, label=side))
        ax.set(title=algorithm, xticks=range(3), xticklabels=part.index)
    most = counts["of"].iloc[0]
    axes[0].set(ylabel=f"right K, of {most}", ylim=(0, most))
    axes[-1].legend()
    plt.show()


def mirrored(ax: Axes, clusters: Sequence[Floats], title: str) -> None:
    """Draw clusters in the plane, each with its first principal axis and its mirror image."""
    labels = np.repeat(np.arange(len(clusters)), [len(rows) for rows in clusters])
    style.scatter(ax, np.vstack(clusters), labels, title, s=8)
    for rows in clusters:
        centre, axis = rows.mean(axis=0), first_axis(rows)
        ax.axline(tuple(centre), tuple(centre + axis), color="grey", lw=1)
        x, y = (centre + reflect(rows - centre, axis)).T
        ax.scatter(x, y, s=8, c="#555555", marker="x", linewidths=0.5)
