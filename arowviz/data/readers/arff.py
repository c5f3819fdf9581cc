"""Weka's ARFF, dense and sparse. SciPy's reader has no strings or sparse rows, and rejects stray spaces."""

import io
import re
from array import array
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse

from arowviz.data.dataset import Dataset
from arowviz.data.readers.source import whole_text
from arowviz.data.tables.table import LABEL_NAMES, Table, text_column
from arowviz.data.vocabulary import Vocabulary
from arowviz.errors import DataError, Progress
from arowviz.words import count, fold, shorten

_QUOTED = r"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s++({_QUOTED}|[^\s{{]++)\s*+(.+)", re.IGNORECASE)
_CELL = re.compile(rf"\s*+((?:\d++\s++)?(?:{_QUOTED})|(?![\"'])[^,%]*+)\s*+(,|%.*|$)")
_KINDS = {"numeric": "number", "real": "number", "integer": "number", "string": "text", "date": "dates"}


class _Attribute(NamedTuple):
    name: str
    kind: str
    omitted: str  # what a sparse row means by leaving it out


def read_arff(path: Path, label: str | int | None, progress: Progress | None) -> Table:
    numbered = enumerate(map(str.strip, io.StringIO(whole_text(path, progress), newline=None)), 1)
    lines = ((number, line) for number, line in numbered if line and not line.startswith("%"))
    try:
        attributes = _header(lines)
        return _body(list(lines), attributes, label, path.name)
    except DataError as error:
        raise DataError(error.cause, path.name, error.line) from None


def _header(lines: Iterator[tuple[int, str]]) -> list[_Attribute]:
    attributes: list[_Attribute] = []
    for number, line in lines:
        if line.lower().startswith("@data") and attributes:
            return attributes
        if line.lower().startswith("@relation"):
            continue
        match = _ATTRIBUTE.match(line)
        if match and match[2].startswith("{") and "}" in match[2]:
            first = _cells(match[2][1 : match[2].rindex("}")], number)[0]
            attributes.append(_Attribute(_unquoted(match[1]), "category", _unquoted(first)))
        elif match and (kind := _KINDS.get(match[2].split()[0].lower())):
            attributes.append(_Attribute(_unquoted(match[1]), kind, "0" * (kind == "number")))
        else:
            raise DataError(
                f"expected a numeric, nominal, string or date attribute, found {shorten(line)!r}", line=number
            )
    raise DataError("there is no @data section")


def _cells(line: str, number: int) -> list[str]:
    if not ("'" in line or '"' in line or "%" in line):
        return [cell.strip() for cell in line.split(",")]
    cells, at = [], 0
    while match := _CELL.match(line, at):
        cells.append(match[1].strip())
        if match[2] != ",":
            return cells
        at = match.end()
    raise DataError(f"a quote is not closed properly in {shorten(line[at:])!r}", line=number)


def _unquoted(cell: str) -> str:
    if cell[:1] not in ("'", '"'):
        return cell
    return re.sub(r"\\(.)", lambda match: {"n": "\n", "t": "\t", "r": "\r"}.get(match[1], match[1]), cell[1:-1]).strip()


def _body(lines: list[tuple[int, str]], attributes: list[_Attribute], label: str | int | None, file: str) -> Table:
    """In a sparse file, the numbers that cannot be the label never become columns of cells."""
    width, is_sparse = len(attributes), any(line.startswith("{") for _, line in lines)
    wanted = {fold(str(label)), *LABEL_NAMES[0]}
    bypass = [
        is_sparse and a.kind == "number" and fold(a.name) not in wanted and not isinstance(label, int)
        for a in attributes[:-1]
    ]
    dense = {place: list[str]() for place, passed in enumerate([*bypass, False]) if not passed}
    starts, places, values = [0], array("i"), array("d")
    for number, line in lines:
        row = _sparse_row(line, number, width) if line.startswith("{") else _dense_row(line, number, width)
        for place, column in dense.items():
            column.append(_unquoted(row.pop(place)) if place in row else attributes[place].omitted)
        for place, cell in row.items():
            places.append(place)
            values.append(_number(cell, number))
        starts.append(len(values))
    kept = [attributes[place] for place in dense]
    table = Table(
        file, "arff", [a.name for a in kept], list(map(text_column, dense.values())), lambda row: lines[row][0]
    )
    table.declared = {attribute.name: attribute.kind for attribute in kept}
    if any(bypass):
        X = sparse.csr_matrix((values, places, starts), (len(lines), width))[:, np.flatnonzero(bypass)].sorted_indices()
        X.eliminate_zeros()
        names = [attributes[place].name for place in np.flatnonzero(bypass)]
        table.sparse = Dataset.unlabelled(X, Vocabulary(names), "named")
    return table


def _dense_row(line: str, number: int, width: int) -> dict[int, str]:
    cells = _cells(line, number)
    if len(cells) < width or any(cells[width:]):
        raise DataError(f"the row has {count(len(cells), 'value')}, but there are {width} attributes", line=number)
    return dict(enumerate(cells[:width]))


def _sparse_row(line: str, number: int, width: int) -> dict[int, str]:
    if not line.endswith("}") or re.search(r"\}\s*,\s*\{[^{]*$", line):
        raise DataError("a sparse row is one {index value, ...} list; row weights are not supported", line=number)
    row: dict[int, str] = {}
    for cell in filter(None, _cells(line[1:-1], number)):
        match = re.fullmatch(r"([0-9]{1,9})\s+(.+)", cell)
        if not match or int(match[1]) >= width or int(match[1]) in row:
            raise DataError(f"expected a new index below {width} and a value, found {shorten(cell)!r}", line=number)
        row[int(match[1])] = match[2]
    return row


def _number(cell: str, line: int) -> float:
    try:
        if np.isfinite(value := 0.0 if cell == "?" else float(cell)):
            return value
    except ValueError:
        pass
    raise DataError(f"{shorten(cell)!r} is not a finite number", line=line)
