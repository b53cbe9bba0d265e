"""Write the user's table back, every cell as it went in, with new columns beside it."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike
lazy from pyarrow import parquet

from symlib._progress import progress
from symlib.io import xlsx
from symlib.io.grid import Role, as_text, flags, floats, is_text, joined, matches, trimmed
from symlib.io.layout import Table
from symlib.io.reading import Source
from symlib.io.spelling import MISSING, is_missing

_BLOCK_CELLS = 500_000
# What a spreadsheet would run on opening a CSV, and the exceptions: signed numbers, and dashes.
_FORMULA, _HARMLESS = r"(?s)\s*[=+@-].+", r"\s*[+-](?:[\d.,]+(?:e[+-]?\d+)?|inf|-+)\s*"
_CODES = (Role.TEXT, Role.IDS, Role.DATES)  # in which 1.5 need not be a number


def check_fits(source: Source, path: Path) -> None:
    """Raise if the format cannot hold the table."""
    table = source.table
    too_large = len(table.rows) >= xlsx.MAX_ROWS or len(table.names) > xlsx.MAX_COLUMNS - 3
    if path.suffix.lower() == ".xlsx" and too_large:
        raise ValueError(
            f"A sheet holds {xlsx.MAX_ROWS:,} rows and {xlsx.MAX_COLUMNS:,} columns, too few for "
            "this table. Let --output end in .csv or .parquet."
        )


def write_table(
    source: Source, results: Mapping[str, ArrayLike], path: str | os.PathLike[str]
) -> list[str]:
    """Write every row, with the results where it was used. Returns the new columns' names."""
    path, added = Path(path), {}
    check_fits(source, path)
    for name, values in results.items():
        padded = np.zeros(len(source.used), np.asarray(values).dtype)
        padded[source.used] = values
        added[_unused(name, source.table.names)] = pa.array(padded, mask=~source.used)
    writer = {".xlsx": _write_workbook, ".parquet": _write_parquet}
    writer.get(path.suffix.lower(), _write_text)(source, added, path)
    return list(added)


def _unused(name: str, names: list[str]) -> str:
    taken = {name.casefold() for name in names}
    candidates = [name, *(f"{name}_{count}" for count in range(2, len(names) + 3))]
    return next(candidate for candidate in candidates if candidate not in taken)


def _blocks(table: Table) -> Iterator[slice]:
    size = max(200, _BLOCK_CELLS // len(table.columns))
    starts = range(0, len(table.rows), size)
    return progress((slice(start, start + size) for start in starts), len(starts), "writing")


def _write_text(source: Source, added: dict[str, pa.Array], path: Path) -> None:
    table, grid = source.table, source.table.grid
    usual = grid.separator if grid.separator in (";", "|") else ","
    separator = {".csv": usual, ".tsv": "\t"}.get(path.suffix.lower(), grid.separator or "\t")
    special = f'["\r\n{re.escape(separator)}]' + "|^$" * (separator == " ")

    def cells(column: pa.Array) -> pa.Array:
        text = as_text(column)
        # Text that came from a CSV goes back as it was; other text must not turn into a formula.
        if not grid.separator and not pa.types.is_floating(column.type):
            is_formula = matches(text, _FORMULA) & ~matches(text, _HARMLESS)
            text = pc.if_else(is_formula, joined("'", text), text)
        needs_quotes = flags(pc.match_substring_regex(text, special))
        if not needs_quotes.any():
            return text
        return pc.if_else(
            needs_quotes, joined('"', pc.replace_substring(text, '"', '""'), '"'), text
        )

    columns = [*table.columns, *added.values()]
    if separator == ";":  # where decimals are commas, a spreadsheet takes 0.95 for text
        columns[len(table.columns) :] = [
            pc.replace_substring(as_text(column), ".", ",") for column in added.values()
        ]
    names = cells(pa.array([*(table.header or table.names), *added])).to_pylist()
    with path.open("w", encoding=grid.encoding, newline="") as file:
        file.write(separator.join(names) + "\n")
        for block in _blocks(table):
            lines = pc.binary_join_element_wise(*(cells(c[block]) for c in columns), separator)
            file.write("\n".join(lines.to_pylist()) + "\n")


class _Digits(NamedTuple):
    """The cells of a text column that a number can stand for, spelled plainly; null elsewhere."""

    plain: pa.Array
    is_grouped: np.ndarray

    @property
    def decimals(self) -> np.ndarray:
        point = np.asarray(pc.find_substring(self.plain, ".").fill_null(-1))
        length = np.asarray(pc.binary_length(self.plain).fill_null(0))
        return np.where((point < 0) | self.has("e") | self.has("E"), 0, length - point - 1)

    def has(self, letter: str) -> np.ndarray:
        return flags(pc.match_substring(self.plain, letter))


def _digits(source: Source, place: int, block: slice = slice(None)) -> _Digits:
    """A sign, a space, a leading zero, a unit or a 16th whole digit would be lost in a number."""
    table, role = source.table, source.left_out.get(place)
    text, mark = trimmed(table.columns[place][block]), source.marks.get(place)
    whole = r"0|[1-9]\d{0,14}"
    if mark is None:  # not clustered, so nothing says that 1.10 is a quantity
        fraction = r"(?:\.(?:0|\d{0,22}[1-9])(?:e[+-]?\d+)?)?"
        has_points = table.grid.separator != ";" and role not in _CODES
        is_number = matches(text, rf"-?(?:{whole})" + fraction * has_points)
        is_number &= (is_number | is_missing(text, MISSING)).all()
        return _Digits(pc.if_else(is_number, text, None), np.zeros(len(text), bool))
    other = "," if mark == "." else "."
    grouped = rf"[1-9]\d{{0,2}}(?:[{other}]\d{{3}}){{1,4}}"
    fraction = rf"(?:[{mark}]\d{{1,{xlsx.MAX_DECIMALS}}})?(?:e[+-]?\d+)?"
    text = pc.if_else(matches(text, rf"-?(?:{whole}|{grouped}){fraction}"), text, None)
    is_grouped = flags(pc.match_substring(text, other))
    text = pc.replace_substring(text, other, "") if is_grouped.any() else text
    return _Digits(text if mark == "." else pc.replace_substring(text, ",", "."), is_grouped)


def _write_parquet(source: Source, added: dict[str, pa.Array], path: Path) -> None:
    table, written = source.table, source.table.grid.parquet
    if written is None:
        columns = [_typed(source, place) for place in range(len(table.columns))]
        written = pa.table(columns, table.names)
    for name, column in added.items():
        written = written.append_column(name, column)
    parquet.write_table(written, path)


def _typed(source: Source, place: int) -> pa.Array:
    """A column has one type in Parquet, so one that would lose a cell stays text."""
    table, column = source.table, source.table.columns[place]
    if table.grid.names is not None:
        return column
    if table.grid.stored is not None:
        values = [None if cell == "" else cell for cell in _stored(table, place)]
        kinds = {type(value) for value in values} - {type(None)}
        if len(kinds) == 1 and not kinds & {float, int, str, xlsx.CellError}:
            return pa.array(values)
    digits = _digits(source, place)
    is_number = flags(digits.plain.is_valid())
    if (
        not is_number.any()
        or not is_missing(trimmed(column.filter(digits.plain.is_null())), MISSING).all()
    ):
        return column
    decimals = digits.decimals[is_number]
    if (flags(pc.ends_with(digits.plain, "0"))[is_number] & (decimals > 1)).any():  # as in 1.10
        is_fixed = decimals.min() == decimals.max()
        return digits.plain.cast(pa.decimal128(38, int(decimals.max()))) if is_fixed else column
    is_whole = not any(digits.has(letter).any() for letter in ".eE")
    return digits.plain.cast(pa.int64() if is_whole else pa.float64())


def _stored(table: Table, place: int, block: slice = slice(None)) -> list[object]:
    rows, at = table.grid.stored or [], table.places[place]
    return [rows[row - 1][at] for row in table.rows[block].tolist()]


def _write_workbook(source: Source, added: dict[str, pa.Array], path: Path) -> None:
    table = source.table
    names = [*(table.header or table.names), *added]
    read_whole = {p: _digits(source, p) for p in source.left_out if table.grid.separator}

    def cells(place: int, block: slice) -> pa.Array:
        column = table.columns[place][block]
        if table.grid.stored is not None:
            return xlsx.value_cells(_stored(table, place, block))
        if table.grid.names is not None:
            return _typed_cells(column)
        if place in read_whole:  # one cell decides for the whole of such a column
            digits = _Digits(*(part[block] for part in read_whole[place]))
        else:
            digits = _digits(source, place, block)
        # A sheet's usual format would show 1.10 as 1.1, and 1,000 as 1000.
        decimals = digits.decimals
        is_padded = flags(pc.ends_with(digits.plain, "0")) & (decimals > 0)
        styles = (is_padded | digits.is_grouped) * xlsx.style_showing(decimals, digits.is_grouped)
        numbers = xlsx.number_cells(digits.plain, styles)
        return pc.coalesce(numbers, xlsx.text_cells(column)) if numbers.null_count else numbers

    def blocks() -> Iterator[list[pa.Array]]:
        yield [xlsx.value_cells([name]) for name in names]
        for block in _blocks(table):
            own = [cells(place, block) for place in range(len(table.columns))]
            yield own + [_typed_cells(column[block]) for column in added.values()]

    shape = (len(table.rows) + 1, len(names))
    most_bytes = 70 * shape[0] * shape[1] + 7 * sum(column.nbytes for column in table.columns)
    xlsx.write_sheet(path, blocks(), shape, is_huge=most_bytes > 2e9)


def _typed_cells(column: pa.Array) -> pa.Array:
    if is_text(column):
        return xlsx.text_cells(as_text(column))
    if pa.types.is_floating(column.type) or pa.types.is_integer(column.type):
        sizes = np.abs(floats(column))
        if not (sizes >= 1e15).any():  # as text, so that a float32 of 0.1 is not 0.100000001
            digits = pc.if_else(np.isnan(sizes), None, column.cast(pa.string()))
            return xlsx.number_cells(digits).fill_null("<c/>")
    return xlsx.value_cells(column.to_pylist())
