"""Decide which columns of a table are clustered, and read them."""

from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa

from symlib._wording import counted, listed, quoted
from symlib.io import roles
from symlib.io.grid import Role, is_text, matches, trimmed
from symlib.io.layout import Table
from symlib.io.options import Options, Precedent
from symlib.io.spelling import Numbers, read_numbers
from symlib.io.totals import find_totals
from symlib.io.values import check_for_missing_code, check_unit, read_categories, settle
lazy from symlib._kernels.threads import in_parallel

# Past this many values, text names the rows and does not group them.
_MOST_LEVELS = 100
# A column such as "2, 3, 4, 5 or more" has words among its numbers, but few values.
_MOST_MIXED_LEVELS = 12
_WORTH_PROFILING = {Role.TEXT, Role.CLASSES, Role.MOSTLY_EMPTY, Role.EXCLUDED, Role.NOT_CHOSEN}


class Columns:
    """The columns of a table, each by its position.

    Attributes
    ----------
    numbers : list of Numbers
        Every column, read as numbers.
    left_out : dict
        The role of each column that is not clustered.
    categorical : set of int
        The clustered columns that hold categories.
    marks : dict
        The decimal mark of each column of numbers that has been ``read``.
    earlier : dict
        Under a precedent, the name that each clustered column had then, in that order.
    """

    def __init__(self, table: Table, options: Options, reserved: dict[int, Role]) -> None:
        self.table, self.options = table, options
        self.notes: list[str] = []
        self.marks: dict[int, str] = {}
        self.marks_read: set[str] = set()
        self.numbers = self._read_all()
        self.n_levels = cache(self._count_levels)
        self.numeric = {place for place, n in enumerate(self.numbers) if self._is_numeric(n)}
        self.marks_shown = {
            mark
            for readings in (self.numbers[place].readings for place in self.numeric)
            for mark in readings
            if mark and len(readings) == 1
        }
        self.categorical: set[int] = set()
        self.earlier: dict[int, str] = {}
        if options.precedent:
            self._follow(options.precedent, reserved)
        if not self.earlier:
            self._decide(reserved)

    def _follow(self, precedent: Precedent, reserved: dict[int, Role]) -> None:
        """Give each column the role that it had, however it looks in these few rows."""
        table, places = self.table, range(len(self.table.names))
        if not self.marks_shown and (mark := precedent.marks.get(table.grid.separator)):
            self.marks_shown = {mark}
        if lost := [quoted(name) for name in precedent.columns if table.place_of(name) is None]:
            raise ValueError(
                f"The clusters were found with {listed(lost)}, which this file lacks. "
                f"Its columns are {listed(table.names)}."
            )
        if table.header and not precedent.columns:
            self.notes.append(
                "The clusters were found with no column names, so these go by position."
            )
        names = precedent.columns or table.names * (len(places) == precedent.n_columns)
        self.earlier = {p: name for name in names if (p := table.place_of(name)) is not None}
        self.categorical = {p for p, name in self.earlier.items() if name in precedent.categories}
        self.left_out = {p: Role.NOT_IN_MODEL for p in places if p not in self.earlier} | reserved
        if self.earlier:
            self._set_totals_aside()

    def _set_totals_aside(self) -> None:
        if self.options.metric != "precomputed":
            summed = [self.numbers[p].values for p in sorted(self.numeric - self.left_out.keys())]
            self.table.set_aside(find_totals(self.table, summed), "totals")

    def _decide(self, reserved: dict[int, Role]) -> None:
        table, options = self.table, self.options
        places, only = range(len(table.names)), set(table.find(options.columns))
        wanted = only | set(table.find(options.include))
        self.left_out = {p: Role.NOT_CHOSEN for p in places if only and p not in wanted}
        self.left_out |= dict.fromkeys(table.find(options.exclude), Role.EXCLUDED) | reserved
        self._set_totals_aside()
        for place in places:
            if place not in wanted and place not in self.left_out and (role := self._role(place)):
                self.left_out[place] = role

        if not options.complete and options.metric == "euclidean":
            self.categorical = {p for p in wanted - self.left_out.keys() if self._is_text(p)}
            self._use_categories_if_most()
        if len(self.left_out) == len(places):  # rows that are all alike are one cluster
            self.left_out = {p: r for p, r in self.left_out.items() if r is not Role.CONSTANT}
        if len(self.left_out) == len(places):
            reasons = [f"{quoted(name)} ({why})" for name, why in self.reasons().items()]
            raise ValueError(
                f"No column of measurements was found: {listed(reasons)}. "
                "Name the columns with --columns; if they ran together, give --separator."
            )

    def reasons(self) -> dict[str, str]:
        """Why each column that is not clustered was left out, by name."""
        reasons = {}
        for place, role in sorted(self.left_out.items()):
            some = int(np.isfinite(self.numbers[place].values[self.table.is_case]).sum())
            is_mixed = role is Role.TEXT and some and place not in self.numeric
            detail = f", with {counted(some, 'number')}" if is_mixed else ""
            reasons[self.table.names[place]] = role.value + detail
        return reasons

    def read(self, place: int) -> np.ndarray | pd.Categorical:
        """A column that is to be used, over all the rows. Raises if a cell stands in the way."""
        table, before = self.table, self.options.precedent or Precedent()
        name = self.earlier.get(place, "")
        if place not in self.categorical:
            check_unit(table, place, self.numbers[place], before.units.get(name))
            mark = settle(table, place, self.numbers[place], self.marks_shown, can_drop=not name)
            self.marks_read |= {mark} - {""}
            values, self.marks[place] = self.numbers[place].readings[mark], mark or "."
            if "none" not in self.options.missing:
                check_for_missing_code(table, place, values)
            return values
        if not name and 2 * self.n_levels(place) > max(table.is_case.sum(), 20):
            raise ValueError(
                f"Column {quoted(table.names[place])} has {self.n_levels(place):,} different "
                f"values in {counted(table.is_case.sum(), 'row')}, so it holds neither numbers "
                "nor categories. Leave it out."
            )
        known = before.categories.get(name, ())
        cells, merged = read_categories(table.columns[place], self.options.missing, known)
        if merged:
            self.notes.append(f"In {table.names[place]}, read {listed(merged)}.")
        return cells

    def read_for_profiles(self, place: int) -> np.ndarray | pd.Categorical | None:
        """A column that is left out, if it could describe the clusters."""
        if self.left_out[place] not in _WORTH_PROFILING:
            return None
        role, numbers = self._role(place), self.numbers[place]
        is_clear = len(numbers.units) < 2 and len(numbers.readings) == 1
        if role in (None, Role.MOSTLY_EMPTY) and is_clear:
            return np.where(np.isfinite(numbers.values), numbers.values, np.nan)
        if role in (Role.TEXT, Role.CLASSES) and self._groups_rows(place):
            return read_categories(self.table.columns[place], self.options.missing)[0]
        return None

    def _read_all(self) -> list[Numbers]:
        table, options = self.table, self.options

        def read(place: int) -> Numbers:
            column, marks = table.columns[place], options.decimal or ".,"
            if table.places[place] in table.grid.typed and is_text(column):
                # Beside a sheet's own 2.5, the text 1,234 is in doubt, but 1,234.5 settles it.
                marks = "." * int(matches(column, r".*\d,\d{3}[.,]\d.*").any())
            return read_numbers(column, options.missing, marks)

        places = range(len(table.columns))
        if len(table.rows) < 100_000:
            return [read(place) for place in places]
        return in_parallel(read, places, "columns")

    def _is_numeric(self, numbers: Numbers) -> bool:
        rows = self.table.is_case
        return (~np.isnan(numbers.values) & rows).sum() >= max(1, (numbers.stray & rows).sum())

    def _stated_role(self, place: int) -> Role | None:
        return self.table.grid.roles.get(self.table.places[place])

    def _is_text(self, place: int) -> bool:
        return place not in self.numeric or self._stated_role(place) is Role.TEXT

    def _count_levels(self, place: int) -> int:
        is_filled = self.table.is_case & ~self.numbers[place].missing
        return len(trimmed(self.table.columns[place]).filter(pa.array(is_filled)).unique())

    def _groups_rows(self, place: int) -> bool:
        filled = (self.table.is_case & ~self.numbers[place].missing).sum()
        return 1 < self.n_levels(place) <= min(_MOST_LEVELS, filled / 2)

    def _role(self, place: int) -> Role | None:
        """What the column is, if its contents show it to be no measurement."""
        table, numbers = self.table, self.numbers[place]
        column, rows = table.columns[place], table.is_case
        name = table.header[place] if table.header else ""
        values = numbers.values[rows & np.isfinite(numbers.values)]
        if stated := self._stated_role(place):
            return stated
        if numbers.missing[rows].all():
            return Role.EMPTY
        if place not in self.numeric:
            return roles.kind_of_text(column)
        if 2 * numbers.missing[rows].sum() > rows.sum():
            return Role.MOSTLY_EMPTY
        if not len(values):
            return None
        is_index = place == 0 and table.header is not None and not name.strip(' "')
        if is_index and (values % 1 == 0).all():
            return Role.ROW_NUMBERS
        if self.options.metric == "precomputed" and (place or len(self.numeric) <= rows.sum()):
            return None  # whole distances may look like codes, but the matrix needs them all
        is_constant = values.min() == values.max() and not numbers.stray[rows].any()
        role = roles.other_role(name, column, values, self._stands_out_at_edge(place))
        return role or (Role.CONSTANT if is_constant else None)

    def _stands_out_at_edge(self, place: int) -> bool:
        """Whether it is where classes go. Among ratings or pixels a last column is just one more,
        and a first column of 0 and 1 is as often a measurement."""
        is_first_flag = place == 0 and np.nanmax(self.numbers[0].values) == 1
        if place not in (0, len(self.numbers) - 1) or is_first_flag:
            return False
        others = [self.numbers[p].values for p in sorted(self.numeric - {place})[:10]]
        n_varied = sum(len(pd.unique(values)) > 12 or (values % 1 > 0).any() for values in others)
        return 2 * n_varied > len(others)

    def _use_categories_if_most(self) -> None:
        """Beside measurements, a ``species`` column must not steer the answer. A survey differs."""
        names, rows = self.table.names, self.table.is_case
        used = set(range(len(names))) - self.left_out.keys() - self.categorical
        text = {place for place, role in self.left_out.items() if role is Role.TEXT}
        if len(text) <= len(used) / 2:
            return
        mixed = {place for place in used if self.numbers[place].stray[rows].any()}
        mixed = {place for place in mixed if self.n_levels(place) <= _MOST_MIXED_LEVELS}
        found = set(filter(self._groups_rows, text | mixed))
        answers = {place for place in found - mixed if roles.names_an_answer(names[place])}
        found, measured = found - answers, used - found
        if len(found) > (max(2, len(measured)) if measured else 0):
            self.left_out = {p: role for p, role in self.left_out.items() if p not in found}
            self.left_out |= dict.fromkeys(answers, Role.CLASSES)
            self.categorical |= found
            self.notes.append(
                "The table is mostly categories, so they are used: "
                f"{listed([names[place] for place in sorted(found)])}. --exclude drops any of them."
            )
