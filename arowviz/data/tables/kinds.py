"""What each column of a table holds, and which one is the label."""

import re
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from arowviz.data.tables import cells
from arowviz.data.tables.table import LABEL_NAMES, TEXT_NAMES, Table
from arowviz.errors import DataError, Unclear
from arowviz.words import fold, listing, shorten

MOST_NUMERIC_CLASSES = 30
SAMPLE = 2000
_ID_NAME = re.compile(r"(?i:(.*[\W_])?(id|uuid|guid)|index|idx|row|key|no\.?|#|unnamed: \d+)|.*[a-z]I[dD]")


class Facts:
    """What is known of one column, worked out when it is asked for."""

    def __init__(self, table: Table, name: str, column: Any, plain: np.ndarray) -> None:
        """`plain` has the cells that are plainly written numbers, and NaN for the others."""
        self.table, self.name, self.column, self.plain = table, name, column, plain
        self.decimal: str | None = None

    @cached_property
    def blank(self) -> np.ndarray:
        """Where a number would count as missing."""
        if cells.is_text(self.column) and np.isnan(self.plain).any():
            return cells.among(self.column, cells.MISSING_NUMBERS)
        return np.isnan(self.plain) & (not pa.types.is_temporal(self.column.type))

    @cached_property
    def sample(self) -> Any:
        rows = np.flatnonzero(~self.blank)
        return self.column.take(rows[:: 1 + len(rows) // SAMPLE])

    @cached_property
    def marks(self) -> set[str]:
        """The decimal marks with which most cells read as numbers, if they are not all plain numbers."""
        if not cells.is_text(self.column) or (self.blank | ~np.isnan(self.plain)).all():
            return set()
        read = {mark: np.isfinite(cells.typed_numbers(self.sample, mark)).mean() for mark in ".,"}
        return {mark for mark in read if read[mark] == max(read.values()) >= 0.5}

    @cached_property
    def numbers(self) -> np.ndarray:
        """NaN where a cell is missing or is no number."""
        if not (self.marks or (self.decimal == "," and cells.is_text(self.column))):
            return self.plain
        by_mark = {mark: cells.typed_numbers(self.column, mark) for mark in ".,"}
        if self.decimal is None and (differ := np.flatnonzero(abs(by_mark["."] - by_mark[","]) > 0)).size:
            cause = f'{self._cell(differ[0])} can be read two ways; give decimal="." or decimal=","'
            raise self.table.refuse(cause, differ[0])
        usual, other = by_mark[self.decimal or "."], by_mark["." if self.decimal == "," else ","]
        return np.where(np.isnan(usual), other, usual)

    @cached_property
    def strays(self) -> np.ndarray:
        return np.flatnonzero(~np.isfinite(self.numbers) & ~self.blank)

    @cached_property
    def n_distinct(self) -> int:
        return pc.count_distinct(self.column.filter(~self.blank)).as_py()

    @cached_property
    def kind(self) -> str:
        """One of KINDS, or why it is ignored: "an id", "dates" or "empty"."""
        present = int((~self.blank).sum())
        if self._is_id(present):
            return "an id"
        if declared := self.table.declared.get(self.name):
            return declared
        if not present:
            return "empty"
        if pa.types.is_temporal(self.column.type):
            return "dates"
        if not len(self.strays):
            return "number"
        # A few words among numbers are slips, which `checked_numbers` reports. "1, 2, 3+" are categories.
        lone = len(self.strays) == 1 and present > 2
        if not cells.is_text(self.column) or lone or (5 * len(self.strays) <= present and self.n_distinct > 10):
            return "number"
        if cells.flags(pc.match_substring_regex(self.sample, f"^(?:{cells.DATE})$")).mean() > 0.9:
            return "dates"
        words = pc.mean(pc.list_value_length(pc.utf8_split_whitespace(self.sample))).as_py()
        varied = self.n_distinct > min(present / 2, 200)
        if fold(self.name) in TEXT_NAMES or words >= 8 or (varied and words >= 2 + (len(self.table.columns) > 2)):
            return "text"
        return "an id" if self.n_distinct == present >= 20 and len(self.table.columns) > 2 else "category"

    def _is_id(self, present: int) -> bool:
        if len(self.table.columns) <= 2 and self.table.sparse is None:
            return False
        if fold(self.name) == "id" or (_ID_NAME.fullmatch(self.name) and self.n_distinct == present > 1):
            return not (self.plain % 1 > 0).any()
        unnamed_first = (
            self.table.names is not None and not self.table.names[0] and self.column is self.table.columns[0]
        )
        return unnamed_first or (
            present >= 10 and self.plain[1] - self.plain[0] == 1 and (np.diff(self.plain) == 1).all()
        )

    def checked_numbers(self) -> np.ndarray:
        if len(self.strays):
            cause = f"{self._cell(self.strays[0])} is not a finite number; correct it, or make the column a category"
            raise self.table.refuse(cause, self.strays[0])
        return self.numbers

    def _cell(self, row: int) -> str:
        return f"{shorten(self.column[row].as_py())!r} in the column {shorten(self.name)!r}"

    @cached_property
    def could_be_label(self) -> bool:
        if self.kind not in ("number", "category"):
            return False
        if self.kind == "category":
            return self.n_distinct >= 2 and not self.unlabelled.any()
        values = self.numbers
        if self.blank.any() or len(self.strays) or (values % 1).any() or self.n_distinct < 2:
            return False
        return self.n_distinct <= min(MOST_NUMERIC_CLASSES, len(values) // 2) or abs(values).max() <= 1

    @cached_property
    def unlabelled(self) -> np.ndarray:
        words = cells.is_text(self.column) and self.kind != "number"
        return cells.among(self.column, cells.MISSING) if words else self.blank


def settle_decimal(facts: list[Facts]) -> str | None:
    """The file's decimal mark, if any column shows it."""
    for mark in ",.":
        if any(column.marks == {mark} for column in facts):
            return mark
    return "." if any((column.plain > np.floor(column.plain)).any() for column in facts if not column.marks) else None


def named(facts: list[Facts], wanted: str | int) -> Facts:
    """The column with that name or, for a whole number, at that place from 0."""
    if isinstance(wanted, int) and -len(facts) <= wanted < len(facts):
        return facts[wanted]
    for matches in ([c for c in facts if c.name == wanted], [c for c in facts if fold(c.name) == fold(str(wanted))]):
        if matches:
            return matches[0]
    cause = f"there is no column {shorten(wanted)!r}; the columns are {listing((c.name for c in facts), 30)}"
    raise DataError(cause, facts[0].table.file)


def choose_label(facts: list[Facts]) -> tuple[Facts, str]:
    """The label column, and the reason for thinking so."""
    table = facts[0].table
    for names in LABEL_NAMES:
        titled = [column for column in facts if fold(column.name) in names]
        if len(titled) > 1:  # y is as likely to be a coordinate
            titled = [column for column in titled if fold(column.name) != "y"]
        if len(titled) == 1 and (titled[0].could_be_label or names is LABEL_NAMES[0]):
            coordinate = fold(titled[0].name) == "y" and not titled[0].could_be_label
            rivals = [c for c in (facts[0], facts[-1]) if c is not titled[0] and c.could_be_label]
            if not ((coordinate or (names is LABEL_NAMES[1] and titled[0] not in (facts[0], facts[-1]))) and rivals):
                return titled[0], "its name says so"
    if table.format == "arff" and facts[-1].kind != "text":
        return facts[-1], "it is the last attribute"
    usable = [column for column in facts if column.kind in ("number", "category", "text")]
    ends = [column for column in dict.fromkeys(usable[:1] + usable[-1:]) if column.could_be_label]
    if len(ends) == 1:
        return ends[0], f"it is {'last' if ends[0] is usable[-1] else 'first'} and holds a few classes"
    if (
        len(ends) == 2
        and table.names is None
        and all(column.kind == "number" for column in usable[:-1])
        and ends[1].kind == "category"
    ):
        return ends[1], "it is last and the only one with words"
    candidates = [column for column in usable if column.could_be_label]
    if len(candidates) == 1:
        return candidates[0], "no other column holds a few classes"
    choices = [column.name for column in dict.fromkeys(ends + candidates or usable or facts)]
    error = Unclear(f"it is not clear which column is the label; name one of {listing(choices, 20)}", table.file)
    error.columns = list(dict.fromkeys(choices + [column.name for column in facts]))
    raise error
