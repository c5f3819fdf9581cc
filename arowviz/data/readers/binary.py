"""Tables in binary files: spreadsheets and Parquet."""

import io
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CalamineError, CalamineWorkbook

from arowviz.data.readers.source import MAX_WHOLE_BYTES, check_size, whole_bytes
from arowviz.data.tables.cells import is_text
from arowviz.data.tables.table import HEAD_ROWS, Table, find_start, text_column, tidy, title_notes
from arowviz.errors import DataError, Progress
from arowviz.words import listing, shorten


def read_sheet(
    path: Path, sheet: str | None, header: bool | None, known: Sequence[str], progress: Progress | None
) -> Table:
    """The sheet named, or the one with the most cells."""
    raw = whole_bytes(path, progress)
    try:
        if raw.startswith(b"PK"):
            expanded = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(raw)).infolist())
            check_size(expanded, len(raw), MAX_WHOLE_BYTES, path.name)
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        if sheet is not None and sheet not in book.sheet_names:
            raise DataError(f"there is no sheet {sheet!r}; the sheets are {listing(book.sheet_names)}", path.name)
        sheets = [book.get_sheet_by_name(name) for name in ([sheet] if sheet else book.sheet_names)]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise DataError(f"cannot be read as a spreadsheet: {error}", path.name) from None
    sheets = [found for found in sheets if found.height]
    if not sheets:
        raise DataError("the file has no rows", path.name)
    chosen = max(sheets, key=lambda found: found.height * found.width)
    rows = [[_as_text(cell) for cell in row] for row in chosen.to_python()]
    start, titled = find_start(rows[:HEAD_ROWS], header, known)
    columns = [text_column(column) for column in zip(*rows[start + titled :], strict=True)]
    table = Table(path.name, "xlsx", rows[start] if titled else None, columns, notes=title_notes(rows[:start]))
    first_line = (chosen.start or (0, 0))[0] + start + titled + 1
    table.line_of = lambda row: first_line + row
    table.notes += [f"The sheet is {shorten(chosen.name)!r}: it has the most cells."] * (len(sheets) > 1)
    return tidy(table)


def _as_text(cell: Any) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell).strip()


def read_parquet(path: Path, progress: Progress | None) -> Table:
    from pyarrow import parquet

    raw = whole_bytes(path, progress)
    try:
        file = parquet.ParquetFile(pa.BufferReader(raw))
        cells = file.metadata.num_rows * file.metadata.num_columns
        check_size(cells, cells, MAX_WHOLE_BYTES, path.name)
        found = file.read()
    except (pa.ArrowException, OSError) as error:
        raise DataError(f"cannot be read as Parquet: {error}", path.name) from None
    table = Table(path.name, "parquet", [], [])
    assert table.names is not None
    for name, column in zip(found.column_names, found.columns, strict=True):
        if name.startswith("__index_level_"):  # pandas' row labels
            continue
        if pa.types.is_nested(column.type) or pa.types.is_binary(column.type):
            raise DataError(f"the column {shorten(name)!r} holds {column.type}, not one value a row", path.name)
        if pa.types.is_boolean(column.type):  # as a CSV of the same table has them
            column = pc.if_else(column, "True", "False")
        if pa.types.is_dictionary(column.type):
            table.declared[name] = "category"
        if name in table.declared or is_text(column):
            column = pc.utf8_trim_whitespace(column.cast(pa.large_string()).fill_null(""))
        table.names.append(name)
        table.columns.append(column)
    return table
