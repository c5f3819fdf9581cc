"""Tables as text, separated by commas, tabs, semicolons, bars or spaces."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow import csv as arrow_csv

from arowviz.data.readers.source import as_utf8, whole_bytes
from arowviz.data.tables.table import HEAD_ROWS, Table, find_start, text_column, tidy, title_notes
from arowviz.errors import DataError, Progress, Unclear
from arowviz.words import count

SEPARATORS = "\t;,| "
HEAD_BYTES = 4 << 20
MAX_COLUMNS = 100_000


class NoColumns(Unclear):
    """The text is not a table."""


def read_delimited(
    path: Path, format: str, header: bool | None, known: Sequence[str], progress: Progress | None
) -> Table:
    text = as_utf8(whole_bytes(path, progress), path.name)
    if b"\0" in text:
        raise DataError("this is neither text nor a format that arowviz reads", path.name)
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if not text or text.isspace():
        raise DataError("the file has no rows", path.name)
    csv.field_size_limit(2**31 - 1)
    separator = _separator(text[: text.find(b"\n", HEAD_BYTES) + 1 or None], format, path.name)
    if separator == " ":
        text = _single_spaces(text)
    text, quoted = _settle_quotes(text, separator, path.name)

    head = list(islice(_records(text, separator, quoted), HEAD_ROWS))
    rows = [row for _, row in head]
    start, titled = find_start(rows, header, known)
    body = [(line, row) for line, row in head[start + titled :] if any(row)]
    if not body:
        raise DataError("the file has no rows", path.name)
    widths, names = Counter(len(row) for _, row in body), rows[start] if titled else None
    width = len(names) if names and len(names) in widths else widths.most_common(1)[0][0]
    if names and len(names) == width - 1 and any(row[-1] for _, row in body):
        names = ["", *names]  # R leaves its row names untitled
    first_line = body[0][0]

    def body_records() -> Iterator[tuple[int, list[str]]]:
        return (record for record in _records(text, separator, quoted) if record[0] >= first_line and record[1])

    def ragged(line: int, cells: int, expected: int) -> DataError:
        hint = "; put quotes around a cell that holds the separator" * (cells > expected)
        return DataError(f"the row has {count(cells, 'cell')}, but the table has {expected}{hint}", path.name, line)

    if names and any(names[width:]):
        raise ragged(first_line, width, len(names))
    if width > MAX_COLUMNS:
        raise DataError(f"there are more columns than the limit of {MAX_COLUMNS:,}", path.name)
    try:
        columns = _parse(
            pa.py_buffer(text)[sum(map(len, islice(io.BytesIO(text), first_line - 1))) :], separator, quoted, width
        )
    except pa.ArrowInvalid:  # rows differ in length, which is fine if only empty cells make the difference
        cells = []
        for line, row in body_records():
            if any(row[width:]) or (len(row) < width and any(row)):
                raise ragged(line, len(row), width) from None
            cells.append(row[:width] + [""] * (width - len(row)))
        columns = [text_column(column) for column in zip(*cells, strict=True)]
    table = Table(path.name, {"\t": "tsv", " ": "table"}.get(separator, "csv"), names, columns)
    table.line_of, table.notes = lambda row: next(islice(body_records(), row, None))[0], title_notes(rows[:start])
    blanks = [blank for blank in b" \t\v\f" if blank != ord(separator)]
    return tidy(table, padded=quoted or not text.isascii() or any(blank in text for blank in blanks))


def _records(text: bytes, separator: str, quoted: bool) -> Iterator[tuple[int, list[str]]]:
    """Each row's first line and trimmed cells."""
    lines = io.TextIOWrapper(io.BytesIO(text), "utf-8", newline="\n")
    reader, line = csv.reader(lines, delimiter=separator, quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE), 1
    for row in reader:
        yield line, [cell.strip() for cell in row]
        line = reader.line_num + 1


def _separator(head: bytes, format: str, file: str) -> str:
    """The one that cuts most rows into the same number of cells. Of equals, the rarer in prose wins."""
    agreement = {}
    for separator in SEPARATORS:
        agreement[separator] = 0.0
        for quoted in (True, False) if separator.encode() in head else ():
            text = _single_spaces(head[: HEAD_BYTES // 8]) if separator == " " else head
            rows = islice(_records(text.decode(errors="ignore").encode(), separator, quoted), HEAD_ROWS)
            widths = Counter(len(row) for _, row in rows if any(row))
            agreeing = max((n for width, n in widths.items() if width > 1), default=0)
            agreement[separator] = max(agreement[separator], agreeing / max(widths.total(), 1))
        if agreement[separator] == 1:
            return separator
    # Titles are prose, so spaces must do clearly better than a real separator.
    best = max(SEPARATORS, key=lambda s: agreement[s] - 0.3 * (s == " ") - 0.05 * SEPARATORS.index(s))
    if agreement[best] < (0.01 if format != "table" else 0.8 if best == " " else 0.6):
        cause = (
            "no columns or sparse rows were found. For plain text, give one file for each class, "
            "or a confusion set such as their/there"
        )
        raise NoColumns(cause, file)
    return best


def _single_spaces(text: bytes) -> bytes:
    text = text.replace(b"\t", b" ")
    while b"  " in text:
        text = text.replace(b"  ", b" ")
    return text.replace(b" \n", b"\n").replace(b"\n ", b"\n").strip(b" ")


def _settle_quotes(text: bytes, separator: str, file: str) -> tuple[bytes, bool]:
    """The text without spaces around quoted cells, and whether its quotes are quoting.

    Tab-separated files are often written without any, so there a quote that does not fit is text.
    """
    if b'"' not in text:
        return text, False
    edge, inside = re.escape(separator).encode() + rb"\n", rb'(?:[^"]++|"")*+'
    if separator not in " \t" and (f'{separator} "'.encode() in text or f'" {separator}'.encode() in text):
        text = re.sub(rb'(?<![^%b]) *+("%b") *+(?![^%b])' % (edge, inside, edge), rb"\1", text)
    for cell in re.finditer(rb'"(?<![^%b]")(%b)("(?![^%b]))?' % (edge, inside, edge), text):
        if separator == "\t" and (not cell[2] or (b"\n" in cell[1] and b"\t" in cell[1])):
            return text, False
        if not cell[2]:
            cause = 'a cell opens with a quote but does not end with one; inside quotes, write " as ""'
            raise DataError(cause, file, text.count(b"\n", 0, cell.start()) + 1)
    return text, True


def _parse(text: Any, separator: str, quoted: bool, width: int) -> list[Any]:
    names = list(map(str, range(width)))
    return arrow_csv.read_csv(
        pa.BufferReader(text),
        arrow_csv.ReadOptions(column_names=names, block_size=16 << 20),
        arrow_csv.ParseOptions(delimiter=separator, quote_char='"' if quoted else False, newlines_in_values=quoted),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
    ).columns
