"""Results in plain words, for the terminal and the page alike."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from symlib._wording import counted
lazy from symlib.structure.result import Choice


def number(value: float, spread: float = 0.0) -> str:
    """Three digits, or as many more as it takes to show a spread (a latitude, say)."""
    if value == 0 or not np.isfinite(value):
        return "0" if value == 0 else "–"
    scale = min(abs(value), spread if spread > 0 else np.inf)
    if not 1e-5 < abs(value) < 1e12:
        return f"{value:.{min(15, 3 + int(np.log10(abs(value) / scale)))}g}"
    text = f"{value:,.{int(np.clip(2 - np.floor(np.log10(scale)), 0, 12))}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def percent(share: float) -> str:
    """Such as "12%". It is "0%" or "100%" only if it is exactly that."""
    if not np.isfinite(share):
        return "–"
    return (
        "under 1%"
        if 0 < share < 0.005
        else "over 99%"
        if 0.995 <= share < 1 - 1e-9
        else f"{share:.0%}"
    )


def column_name(column: Hashable) -> str:
    """A column's name; one that has only a position is named by that."""
    return f"column {column}" if isinstance(column, int | np.integer) else str(column)


def trait(row: Mapping[Any, Any]) -> tuple[str, str]:
    """A row of the profiles, as what marks the cluster and the figures behind that."""
    name, inside, outside = column_name(row["column"]), row["inside"], row["outside"]
    if pd.notna(row["low"]):
        spread = 10 * abs(inside - outside)
        what = f"{'high' if row['effect'] > 0 else 'low'} {name}"
        figures = f"{row['measure']} {number(inside, spread)} against {number(outside, spread)}"
    else:
        what = f"{name} is {'less often ' * int(row['effect'] < 0)}{row['category']}"
        figures = f"{percent(inside)} against {percent(outside)}"
    return what, figures + ("" if row["clustered"] else "; not used to cluster")


def traits(profiles: pd.DataFrame) -> dict[Any, list[tuple[str, str]]]:
    """The traits of each cluster that has any."""
    found: dict[Any, list[tuple[str, str]]] = {}
    for row in profiles.to_dict("records"):
        found.setdefault(row["cluster"], []).append(trait(row))
    return found


NO_TRAIT = "neither high nor low in any one column"


def one_column_decides(column: Hashable) -> str:
    """For the result of ``deciding_column``."""
    return (
        f"One column alone makes the split: {column_name(column)}. "
        "The clusters hardly differ in the others."
    )


def headline(choice: Choice) -> str:
    """The answer in two or three words."""
    if choice.k > 1:
        return counted(choice.k, "cluster")
    return "No clear answer" if choice.undecided else "No separate clusters"


def plain_answer(choice: Choice) -> tuple[str, str]:
    """What was found and how sure that is, for a reader who knows no statistics."""
    rows = counted(len(choice.labels), "row")
    if choice.undecided:
        return (
            f"It is not possible to tell whether the {rows} fall into separate groups.",
            "That is not the same as there being none. More rows, or other columns, may settle it.",
        )
    if choice.k == 1:
        found = (
            f"The {rows} form one group. They differ from each other by degrees, and any line "
            "drawn between them would be a matter of choice."
        )
    else:
        found = f"The {rows} fall into {choice.k:,} separate groups, called clusters."
    odds = f"confidence {choice.confidence:.2f}, on a scale of 0 to 1"
    if choice.confidence >= 0.8:
        return found, f"The evidence for this is strong ({odds})."
    if choice.confidence >= 0.5:
        return found, f"This is likely, but not certain ({odds})."
    return found, f"Take this as a guess: the evidence is weak ({odds})."
