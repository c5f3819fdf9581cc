"""A table as read, and where its header is."""

import os
import re
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from arowviz.data.dataset import Dataset
from arowviz.data.tables.cells import DATE, MISSING_NUMBERS
from arowviz.errors import DataError
from arowviz.words import count, fold

HEAD_ROWS = 200
LABEL_NAMES = (
    {"label", "labels", "class", "target", "y"},
    {"category", "outcome", "sentiment", "diagnosis", "species"},
)
TEXT_NAMES = {"text", "review", "sentence", "message", "body", "content", "comment", "document", "tweet"}
_FIGURE = re.compile(r"[(+\-−]?[$€£]? ?[+\-−]?[.,]?\d[\d.,'\s]*([eE][+-]?\d+)? ?[%$€£)-]?")
_TOTALS = {"total", "totals", "sum", "grand total", "total:"}


@dataclass
class Table:
    file: str
    format: str
    names: list[str] | None  # None without a header
    columns: list[Any]  # Arrow arrays of trimmed text, or of numbers
    line_of: Callable[[int], int | None] = lambda row: None
    declared: dict[str, str] = field(default_factory=dict)  # kinds that the file itself states
    sparse: Dataset | None = None  # more features, taken as written
    notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def refuse(self, cause: str, row: int) -> DataError:
        line = self.line_of(row)
        return DataError(cause if line else f"row {row}: {cause}", self.file, line)


def find_start(rows: Sequence[Sequence[str]], header: bool | None, known: Sequence[str] = ()) -> tuple[int, bool]:
    """The first of `rows` that is not a title, and whether it is a header. `known` are likely column names."""
    filled = [sum(map(bool, row)) for row in rows]
    if not any(filled):
        return len(rows), False
    width = max(Counter(len(row) for row, n in zip(rows, filled, strict=True) if n).items(), key=lambda c: c[::-1])[0]
    widest = max(n for row, n in zip(rows, filled, strict=True) if len(row) == width)
    full = next(i for i, row in enumerate(rows) if filled[i] and filled[i] + (not row[0]) >= widest)
    rowlike = (
        len(row) >= width - 1 and (n > 1 or (len(row) == width and any(map(_is_figure, row))))
        for row, n in zip(rows, filled, strict=True)
    )
    first = next((i for i, like in enumerate(rowlike) if like and i < full), full)
    if header is False:
        return first, False
    for start in (full, first):
        if _is_header(rows[start], [row for row in rows[start + 1 :] if any(row)], set(map(fold, known))):
            return start, True
    return (full, True) if header else (first, False)


def _is_figure(cell: str) -> bool:
    return bool(_FIGURE.fullmatch(cell) or re.fullmatch(DATE, cell))


def _is_header(first: Sequence[str], body: Sequence[Sequence[str]], known: set[str]) -> bool:
    names = [fold(cell) for cell in first]
    if len(first) > 3 and any(list(first[i : i + 4]) == ["0", "1", "2", "3"] for i in (0, 1)):
        return all(int(cell) == i for i, cell in enumerate(filter(str.isdigit, first)))  # pandas' default names
    if not body:
        return not any(map(_is_figure, first))
    # Each column votes. Figures vote only once, since a header may have years among its names.
    votes, figures, body = 0, False, [row for row in body if row != first] or body
    for place, name in enumerate(names):
        cells = [fold(row[place]) for row in body if place < len(row) and fold(row[place]) not in MISSING_NUMBERS]
        if not cells or name in MISSING_NUMBERS:
            continue
        if 5 * sum(map(_is_figure, cells)) >= 4 * len(cells):
            figures, votes = figures or _is_figure(name), votes + 2 * (not _is_figure(name))
        elif name in cells:
            votes -= 1
        elif name in known.union(*LABEL_NAMES, TEXT_NAMES):
            votes += 2
        else:
            votes += 1 if 2 * len(set(cells)) <= len(cells) else -(name.count(" ") >= 2)
    return votes > figures


def in_parallel(work: Callable[[Any], Any], columns: Sequence[Any]) -> list[Any]:
    """Arrow and NumPy release the GIL."""
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(work, columns))


def tidy(table: Table, padded: bool = True) -> Table:
    """Without empty rows and columns, repeated headers or a closing total.

    Cells are trimmed if they may be `padded`.
    """
    columns = in_parallel(pc.utf8_trim_whitespace, table.columns) if padded else table.columns
    names = table.names and (table.names + [""] * len(columns))[: len(columns)]
    filled = np.zeros(len(table), bool)
    repeats = np.full(len(table), bool(names))
    for place, column in enumerate(columns):
        if not filled.all():
            filled |= pc.not_equal(column, "").to_numpy(zero_copy_only=False)
        if names and repeats.any():
            repeats &= pc.equal(column, names[place]).to_numpy(zero_copy_only=False)
    kept = np.flatnonzero(filled & ~repeats)
    if not len(kept):
        raise DataError("the file has no rows", table.file)
    if empty := int((~filled).sum()):
        table.notes.append(f"Left out {count(empty, 'row')} of empty cells.")
    for column in columns[:2]:
        last = column[kept[-1]].as_py()
        if fold(last) in _TOTALS and pc.index(column, last).as_py() == kept[-1] and len(kept) > 1:
            kept = kept[:-1]
            table.notes.append("The last row is a total, so it is left out.")
    if len(kept) < len(table):
        columns = [column.take(kept) for column in columns]
    used = [i for i, column in enumerate(columns) if (names and names[i]) or pc.any(pc.not_equal(column, "")).as_py()]
    line_of = table.line_of
    table.names, table.columns = names and [names[i] for i in used], [columns[i] for i in used]
    table.line_of = lambda row: line_of(int(kept[row]))
    return table


def title_notes(skipped: Sequence[Sequence[str]]) -> list[str]:
    titles = sum(map(any, skipped))
    return [f"Skipped {count(titles, 'line')} above the table."] * bool(titles)


def text_column(cells: Sequence[str]) -> Any:
    return pa.array(cells, pa.large_string())


def stacked(tables: Sequence[Table], name: str) -> Table:
    """The rows of several files with the same columns."""
    first = tables[0]
    if len(tables) == 1:
        return first
    for table in tables:
        if table.sparse is not None:
            raise DataError("sparse ARFF files are read one at a time", table.file)
        named_alike = not (table.names and first.names) or list(map(fold, table.names)) == list(map(fold, first.names))
        if not named_alike or [c.type for c in table.columns] != [c.type for c in first.columns]:
            raise DataError(f"its columns differ from those of {first.file}", table.file)
    columns = [pa.chunked_array(parts) for parts in zip(*(table.columns for table in tables), strict=True)]
    return Table(name, first.format, first.names, columns, declared=first.declared, notes=first.notes)
