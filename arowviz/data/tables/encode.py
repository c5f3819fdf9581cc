"""A table as a Dataset."""

from collections import Counter
from collections.abc import Mapping
from itertools import groupby, islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from arowviz.data.dataset import Dataset
from arowviz.data.labels import whole_if_possible
from arowviz.data.matrix import compressed, side_by_side
from arowviz.data.preparation import KINDS, Column, Preparation
from arowviz.data.tables import cells
from arowviz.data.tables.kinds import Facts, choose_label, named, settle_decimal
from arowviz.data.tables.table import Table, in_parallel
from arowviz.data.vocabulary import Vocabulary
from arowviz.errors import DataError
from arowviz.words import count, fold, listing, shorten

MOST_TOGETHER = 64


def prepare(
    table: Table,
    label: str | int | None = None,
    kinds: Mapping[str, str] | None = None,
    scale: str = "auto",
    decimal: str | None = None,
) -> Dataset:
    """Decide what each column is, and encode the table."""
    facts, notes = _facts(table, decimal), table.notes
    if len(facts) + (table.sparse is not None) < 2:
        raise DataError("a table needs a label column and at least one other", table.file)
    for name, kind in (kinds or {}).items():
        if kind not in KINDS:
            raise ValueError(f"a column's kind is one of {', '.join(KINDS)}, not {kind!r}")
        named(facts, name).kind = kind
    if label is None:
        chosen, reason = choose_label(facts)
        notes.append(f"The label is {shorten(chosen.name)!r}: {reason}.")
    else:
        chosen = named(facts, label)
    columns = []
    for column in facts:
        kind = "label" if column is chosen else column.kind
        if kind not in (*KINDS, "label"):
            notes.append(f"The column {shorten(column.name)!r} is {kind}, so it is not a feature.")
            kind = "ignored"
        largest = np.nanmax(np.abs(column.checked_numbers()), initial=0) if kind == "number" else 0
        columns.append(Column(column.name, kind, float(largest) if largest and scale == "auto" else 1.0))
    preparation = Preparation(table.format, columns, table.names is not None, facts[0].decimal)
    return _encode(table, preparation, dict(zip(columns, facts, strict=True)), None)


def prepare_like(table: Table, like: Dataset, decimal: str | None, labelled: bool) -> Dataset:
    """Encode the table as `like` was. Columns are matched by name if both have a header, or else by place."""
    assert like.preparation
    facts, columns = _facts(table, decimal, like.preparation.decimal), like.preparation.columns
    if table.names is not None and (like.preparation.header or table.format == "column"):
        needed = [c for c in columns if c.kind != "ignored" and (labelled or c.kind != "label")]
        return _encode(table, like.preparation, {column: named(facts, column.name) for column in needed}, like)
    if not labelled and len(facts) == len(columns) - 1:
        columns = [column for column in columns if column.kind != "label"]
    if len(facts) != len(columns):
        raise DataError(f"it has {count(len(facts), 'column')}, but {like.name} has {len(columns)}", table.file)
    pairs = zip(columns, facts, strict=True)
    return _encode(table, like.preparation, {c: found for c, found in pairs if labelled or c.kind != "label"}, like)


def _facts(table: Table, decimal: str | None, usual: str | None = None) -> list[Facts]:
    if not len(table):
        raise DataError("the file has no rows", table.file)
    names = [
        " ".join(name.split()) or f"column {i + 1}" for i, name in enumerate(table.names or [""] * len(table.columns))
    ]
    if repeated := [name for name, times in Counter(names).items() if times > 1]:
        raise DataError(f"more than one column is named {listing(repeated)}", table.file)
    facts = [
        Facts(table, *parts)
        for parts in zip(names, table.columns, in_parallel(cells.numbers_or_nan, table.columns), strict=True)
    ]
    with np.errstate(invalid="ignore"):
        decimal = decimal or settle_decimal(facts) or usual
    for column in facts:
        column.decimal = decimal
    return facts


def _labels(found: Facts, like: Dataset | None) -> np.ndarray:
    if found.unlabelled.any():
        raise found.table.refuse(f"the label in {shorten(found.name)!r} is missing", int(found.unlabelled.argmax()))
    known = [label for label in like.classes.tolist() if isinstance(label, str)] if like is not None else []
    numeric = cells.is_text(found.column) and not known and not len(found.strays) and not found.blank.any()
    if numeric and not cells.are_codes(found.column, found.numbers):
        return whole_if_possible(found.numbers)
    return cells.as_labels(found.column, known)


class _Numbers(NamedTuple):
    values: np.ndarray
    blank: np.ndarray
    scale: float


def _matrix(parts: list[Any]) -> sparse.csr_matrix:
    """Neighbouring columns of numbers become sparse together, which spares turning them from columns to rows."""
    matrices: list[sparse.csr_matrix] = []
    for numeric, run in groupby(parts, lambda part: isinstance(part, _Numbers)):
        if not numeric:
            matrices += map(sparse.csr_matrix, run)
            continue
        while columns := list(islice(run, MOST_TOGETHER)):
            dense = np.zeros((len(columns), len(columns[0].values)))
            for line, (values, blank, scale) in zip(dense, columns, strict=True):
                np.divide(values, scale, out=line, where=~blank if blank.any() else True)
            matrices.append(compressed(dense.T))
    return side_by_side(matrices)


def _encode(table: Table, preparation: Preparation, found: dict[Column, Facts], like: Dataset | None) -> Dataset:
    n, parts, names, texts, y, missing = len(table), [], [], [], None, 0
    alone = sum(column.kind not in ("label", "ignored") for column in found) == 1 and table.sparse is None
    for column, facts in found.items():
        part: Any = None
        if column.kind == "label":
            y = _labels(facts, like)
        elif column.kind == "number":
            part, own = _Numbers(facts.checked_numbers(), facts.blank, column.scale), [column.name]
            missing += int(facts.blank.sum())
        elif column.kind == "category":
            prefix = f"{column.name}="
            known = [
                name.removeprefix(prefix) for name in (like.feature_names if like else ()) if name.startswith(prefix)
            ]
            words, places = cells.spellings(facts.column, known)
            present = np.array([fold(word) not in cells.MISSING for word in words])
            rows = np.flatnonzero(present[places])
            part, own = cells.indicators(rows, words[present], (np.cumsum(present) - 1)[places[rows]], n)
            own = [prefix + word for word in own]
        elif column.kind == "text":
            texts.append(facts.column.cast(pa.large_string()).fill_null(""))
            part, own = cells.word_features(texts[-1])
            own = own if alone else [f"{column.name}:{word}" for word in own]
        if part is not None:
            parts.append(part)
            names += own
    if table.sparse is not None:
        parts, names = [table.sparse.X, *parts], table.sparse.feature_names + names
    if not parts:
        raise DataError("no column is left to be a feature", table.file)
    if len(set(names)) < len(names):
        raise DataError(f"two features would be named {shorten(Counter(names).most_common(1)[0][0])!r}", table.file)
    X = _matrix(parts)
    if y is None:
        data = Dataset.unlabelled(X, Vocabulary(names), "named")
    else:
        data = Dataset.unchecked(X, Vocabulary(names), "named", y)
    data.name, data.preparation = table.file, preparation
    data.notes = (*table.notes, *[f"Missing numbers count as 0; there are {missing:,}."] * bool(missing))
    if texts:
        data.texts = np.asarray(pc.binary_join_element_wise(*texts, pa.scalar("\n", pa.large_string())), object)
    return data
