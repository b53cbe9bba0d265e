"""Self-contained web pages that explain an answer.

``templates/page.html`` is the frame: the answer, the picture, a card for each cluster, and folded
details. A kind of answer extends it with its own evidence, as ``choice.html`` does, and is drawn
by ``render``.
"""

import warnings
from collections.abc import Callable
from typing import Any

import jinja2
import numpy as np
import pandas as pd

import symlib
from symlib._types import Floats, Ints
from symlib._wording import counted, listed
from symlib.report import pictures, sentences
from symlib.report.pictures import View
from symlib.report.plots import MOST_NUMBERED, colours_apart, rows_to_draw
from symlib.report.profiles import Contrasts
from symlib.structure.scaling import principal_axes
lazy from symlib.io.account import Account
lazy from symlib.structure.result import Choice

_MOST_COLUMNS, _MOST_READINGS = 15, 3
# Fewer than a plot thins to, so that the cards and the picture show the same rows and colours.
_ROWS_SHOWN = 15_000


def choice_page(
    choice: Choice,
    contrasts: Contrasts,
    account: Account | None = None,
    command: str | None = None,
) -> str:
    """The page for an answer of ``choose_k``. Every name in it is escaped, and it loads nothing.

    ``account`` says what became of the file that the data came from, and ``command`` read it.
    """
    labels, data, seed = choice.labels, choice._given.data, choice._given.seed
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # k-means finding fewer distinct rows than k, and the like
        view, space = lay_out(data, labels, choice._given.metric, choice._model.transform)
        # With one cluster, no picture may suggest more.
        readings = choice.runners_up[:_MOST_READINGS] if choice.k > 1 else []
        curves = pictures.index_curves(space, labels[view.rows], seed or 0) if choice.k > 1 else []
        rows = data.index if isinstance(data, pd.DataFrame) else None
        outliers = np.flatnonzero(choice.outliers)
        return render(
            "choice.html",
            view,
            labels,
            contrasts,
            headline=sentences.headline(choice),
            answer=sentences.plain_answer(choice),
            account=account,
            command=command,
            seed=seed,
            choice=choice,
            readings=[
                (
                    reading,
                    np.bincount(reading.labels).tolist(),
                    pictures.scatter(view, reading.labels, small=True),
                )
                for reading in readings
            ],
            curves=curves,
            curve_rows=pictures.CURVE_ROWS,
            outliers=(outliers + bool(account) if rows is None else rows[outliers]).tolist(),
        )


def lay_out(
    data: Any, codes: Ints, metric: str, transform: Callable[[Any], Floats]
) -> tuple[View, Floats]:
    """The rows to draw, and their coordinates in the space that was clustered."""
    rows = np.flatnonzero(rows_to_draw(codes, _ROWS_SHOWN))
    if hasattr(data, "tocsr"):
        some = data.tocsr()[rows]
    else:
        some = data.iloc[rows] if hasattr(data, "iloc") else np.asarray(data)[rows]
    space = np.asarray(transform(some), float)
    if not hasattr(some, "tocsr") and (frame := pd.DataFrame(some)).shape[1] <= 2:
        if metric == "haversine":
            return View(
                rows, np.degrees(frame.to_numpy(float))[:, ::-1], ["longitude", "latitude"]
            ), space
        if all(kind.kind in "iuf" for kind in frame.dtypes) and frame.notna().all(axis=None):
            return View(rows, frame.to_numpy(float), [*map(sentences.column_name, frame)]), space
    points = space @ principal_axes(space, 2) if min(space.shape) > 1 else space[:, :1]
    return View(rows, points, None), space


def render(
    template: str,
    view: View,
    labels: np.ndarray,
    contrasts: Contrasts,
    *,
    headline: str,
    answer: tuple[str, str],
    account: Account | None = None,
    command: str | None = None,
    seed: int | None = None,
    **evidence: Any,
) -> str:
    """Fill a template that extends ``page.html``. ``answer`` is what was found, and how surely."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"counted": counted, "listed": listed}
    environment.filters |= {"number": sentences.number, "percent": sentences.percent}
    deciding = contrasts.deciding_column()
    clusters = _cards(view, labels, contrasts)
    return environment.get_template(template).render(
        headline=headline + (f" in {account.file}" if account else ""),
        answer=answer,
        deciding=None if deciding is None else sentences.one_column_decides(deciding),
        n=len(labels),
        k=len(contrasts.clusters),
        view=view,
        picture=pictures.scatter(view, labels),
        clusters=clusters,
        no_trait=sentences.NO_TRAIT,
        typical=_typical_values(contrasts, clusters),
        n_described=len(contrasts.columns),
        account=account,
        command=command,
        seed=seed,
        version=symlib.__version__,
        **evidence,
    )


def _cards(view: View, labels: np.ndarray, contrasts: Contrasts) -> list[dict[str, Any]]:
    """The largest clusters, in the order of their labels."""
    traits, shown = sentences.traits(contrasts.profiles()), labels[view.rows]
    sizes = pd.Series(labels).value_counts().reindex(contrasts.clusters).to_numpy()
    colours, cards = colours_apart(view.points, shown), []
    for code in sorted(np.argsort(-sizes, kind="stable")[:MOST_NUMBERED].tolist()):
        label = contrasts.clusters[code]
        colour = colours[(is_own := shown == label).argmax()]
        cards.append(
            {"code": code, "label": label, "size": int(sizes[code]), "colour": colour}
            | {"traits": traits.get(label, []), "picture": pictures.thumbnail(view, is_own, colour)}
        )
    return cards


def _typical_values(contrasts: Contrasts, clusters: list[dict[str, Any]]) -> list[tuple[str, list]]:
    """For the columns that differ most, a cell per cluster: which way it leans, and two lines."""
    order = np.argsort(-np.abs(contrasts.effects).max(axis=0), kind="stable")
    leans = np.sign(contrasts.effects).astype(int) * contrasts.are_telling()
    table = []
    for place in sorted(order[:_MOST_COLUMNS].tolist()):
        rows = contrasts.describe(place, [cluster["code"] for cluster in clusters])
        ends = [row[end] for row in rows.values() for end in ("low", "high") if pd.notna(row[end])]
        cells = []
        for code, row in rows.items():
            if pd.isna(row["inside"]):
                cells.append((0, "–", "no values"))
            elif pd.isna(row["low"]):
                cells.append(
                    (leans[code, place], row["category"], sentences.percent(row["inside"]))
                )
            else:
                low, middle, high = (
                    sentences.number(row[part], np.ptp(ends)) for part in ("low", "median", "high")
                )
                cells.append((leans[code, place], middle, f"{low} to {high}"))
        table.append((sentences.column_name(contrasts.columns[place]), cells))
    return table
