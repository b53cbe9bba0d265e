"""Shapes and drawings for the chapter on symmetry."""

from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from numpy.random import RandomState

import symlib
from symlib._types import Floats
from symlib.metrics.symmetry import principal_axis
from symlib.report.plots import COLOURS
from symlib_book import style
from symlib_book.examples import arc

Kind = Literal["point", "line"]


def shapes() -> dict[str, Floats]:
    """Clusters with both symmetries, with one, with the other, and with the wrong mirror line."""
    rng, n = RandomState(0), 400
    along = rng.uniform(0, 1, n // 2)
    barb = np.column_stack([4 - 8 * along, 2.6 * along])
    hook = arc(rng, n // 2, 2, 0.5, 0.6) - (2, 0)
    made = {
        "oval": arc(rng, n, 4, 1, 0.8) * (1, 0.55),
        "arrowhead": np.vstack([barb, barb * (1, -1)]) + rng.normal(0, 0.15, (n, 2)),
        "letter S": np.vstack([hook, -hook]) + rng.normal(0, 0.05, (n, 2)),
        "arch": arc(rng, n, 4, 0.5, 0.6),
    }
    return {name: rows.round(6) for name, rows in made.items()}


def draw_overlay(ax: Axes, C: Floats, kind: Kind, title: str, size: float = 4) -> None:
    """Draw a cluster over its mirror image."""
    both = np.vstack([2 * _feet(C, kind) - C, C])
    style.scatter(ax, both, np.repeat([1, 0], len(C)), title, s=size)
    _draw_mirror(ax, C, kind)


def draw_reflection(ax: Axes, C: Floats, row: int, kind: Kind) -> float:
    """Draw one row, its image and the image's two nearest rows; return their mean distance."""
    x, foot = C[row], _feet(C, kind)[row]
    image = 2 * foot - x
    distances = np.linalg.norm(C - image, axis=1)
    nearest = distances.argsort()[:2]
    miss = float(distances[nearest].mean())
    whole = symlib.symmetry_distance(C, np.zeros(len(C), int), kind)[row]
    assert np.isclose(miss * np.linalg.norm(x - C.mean(axis=0)), whole)

    style.scatter(ax, C, np.zeros(len(C), int), f"{kind} symmetry: s = {miss:.2f}", s=12, alpha=0.5)
    ax.set_aspect("equal", adjustable="box")
    _draw_mirror(ax, C, kind)
    ax.plot(*np.transpose([x, foot, image]), ".:", color="black")
    ax.plot(*image, "*", color=COLOURS[1], markersize=11, label="mirror image")
    for neighbour in C[nearest]:
        ax.plot(*np.transpose([image, neighbour]), color=COLOURS[5], linewidth=1)
    ax.plot(*C[nearest].T, "o", color=COLOURS[5], fillstyle="none", label="its two nearest rows")
    names = {"$x$": x, "$x^*$": image, "$v$": C.mean(axis=0)}
    for name, place in (names | ({"$p$": foot} if kind == "line" else {})).items():
        ax.annotate(name, place, (5, 7), textcoords="offset points", fontsize=13)
    return miss


def _axis(C: Floats) -> Floats:
    return principal_axis(C - C.mean(axis=0), np.ones(len(C)))


def _feet(C: Floats, kind: Kind) -> Floats:
    """The point of the mirror that is nearest to each row."""
    centre = C.mean(axis=0)
    axis = _axis(C) if kind == "line" else np.zeros(C.shape[1])
    return centre + np.outer((C - centre) @ axis, axis)


def _draw_mirror(ax: Axes, C: Floats, kind: Kind) -> None:
    centre = C.mean(axis=0)
    ax.plot(*centre, "+", color="black", markersize=9)
    if kind == "line":
        ax.axline(tuple(centre), tuple(centre + _axis(C)), color="black", linewidth=0.8)
