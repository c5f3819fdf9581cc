"""Sparse formats that name their features: Vowpal Wabbit's text, and Blitzer's `term:count` reviews."""

import math
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from arowviz.data.dataset import Dataset
from arowviz.data.labels import whole_if_possible
from arowviz.data.readers.source import THREADS, ahead, as_utf8, line_blocks
from arowviz.data.tables.cells import as_labels, numbers_or_nan
from arowviz.data.vocabulary import Vocabulary
from arowviz.errors import DataError, Progress
from arowviz.words import shorten


class _Parsed(NamedTuple):
    """A block's rows. Errors name a row of the block, counted from 1, as their line."""

    labels: np.ndarray
    importance: np.ndarray
    owners: np.ndarray  # by entry, its row
    names: Any
    values: np.ndarray


def read_named(path: Path, format: str, progress: Progress | None = None) -> Iterator[Dataset]:
    """The file a block at a time. Repeats in a row add up."""
    with ThreadPoolExecutor(THREADS) as pool:
        earlier_lines = 0
        for parsed in ahead(pool, partial(_block, format, path.name), line_blocks(path, progress)):
            try:
                data, lines = parsed.result()
            except DataError as error:
                raise DataError(error.cause, path.name, error.line and earlier_lines + error.line) from None
            earlier_lines += lines
            if data is not None:
                yield data


def _block(format: str, name: str, text: bytes) -> tuple[Dataset | None, int]:
    """The rows, if there are any, and the number of lines."""
    lines = pa.array(as_utf8(text, name).splitlines(), pa.binary()).cast(pa.string())
    filled = pc.not_equal(pc.ascii_trim_whitespace(lines), "")
    line_numbers = 1 + np.flatnonzero(filled)
    if not len(line_numbers):
        return None, len(lines)
    try:
        parsed = _PARSERS[format](lines.filter(filled))
    except DataError as error:
        raise DataError(error.cause, name, int(line_numbers[(error.line or 1) - 1])) from None
    coded = parsed.names.dictionary_encode()
    vocabulary, columns = Vocabulary(coded.dictionary.to_pylist()), coded.indices.to_numpy()
    X = sparse.csr_matrix((parsed.values, (parsed.owners, columns)), (len(line_numbers), len(vocabulary)))
    X.eliminate_zeros()
    if not np.isfinite(X.data).all():
        raise DataError("a feature's values overflow when they are added or scaled", name)
    data = Dataset.unchecked(X, vocabulary, "named", parsed.labels, name)
    data.importance = parsed.importance if (parsed.importance != 1).any() else None
    return data, len(lines)


def _flat(lists: Any) -> tuple[Any, np.ndarray, np.ndarray]:
    """The items of non-empty lists, the list that each is in, and whether it is first there."""
    owners = pc.list_parent_indices(lists).to_numpy()
    return lists.flatten(), owners, np.diff(owners, prepend=-1) > 0


def _pairs(words: Any, rows: np.ndarray) -> tuple[Any, np.ndarray]:
    """The names and values of `name:value` words. A bare name has the value 1."""
    parts, owners, is_name = _flat(pc.split_pattern(words, ":", max_splits=1, reverse=True))
    values = np.ones(len(words))
    values[owners[~is_name]] = numbers_or_nan(parts.filter(~is_name))
    if (bad := np.flatnonzero(~np.isfinite(values))).size:
        cause = f"the value in {shorten(words[bad[0]].as_py())!r} is not a finite number"
        raise DataError(cause, line=rows[bad[0]] + 1)
    return parts.filter(is_name), values


def _vw(lines: Any) -> _Parsed:
    if (row := pc.index(pc.match_substring(lines, "|"), False).as_py()) >= 0:
        raise DataError("there is no | between the label and the features", line=row + 1)
    sections, section_rows, is_head = _flat(pc.split_pattern(lines, "|"))
    heads = np.array([_vw_head(head, row) for row, head in enumerate(sections.filter(is_head).to_pylist())])
    # After "| " the first word is empty, which is the default namespace.
    words, owners, is_space = _flat(pc.ascii_split_whitespace(sections.filter(~is_head)))
    rows = section_rows[~is_head][owners]
    names, values = _pairs(words, rows)
    is_feature = ~is_space & pc.not_equal(words, "").to_numpy(zero_copy_only=False)
    spaces, owners = names.filter(is_space), owners[is_feature]
    prefixes = pc.if_else(pc.equal(spaces, ""), "", pc.binary_join_element_wise(spaces, "^", ""))
    names = pc.binary_join_element_wise(prefixes.take(owners), names.filter(is_feature), "")
    with np.errstate(over="ignore"):
        values = values[is_feature] * values[is_space][owners]
    return _Parsed(whole_if_possible(heads[:, 0]), heads[:, 1], rows[is_feature], names, values)


def _vw_head(head: str, row: int) -> tuple[float, float]:
    """The label and the importance weight. A word that touches the bar, or starts with ', is a tag."""
    words = head.split()
    if words and (words[-1].startswith("'") or (not head[-1].isspace() and len(words) > 1)):
        words.pop()
    try:
        label, importance = float(words[0]), float(words[1]) if len(words) > 1 else 1.0
    except (IndexError, ValueError):
        label = importance = math.nan
    if not (math.isfinite(label) and 0 <= importance < math.inf and len(words) <= 2):
        cause = f"expected a numeric label and perhaps a weight of 0 or more before the |, found {shorten(head)!r}"
        raise DataError(cause, line=row + 1)
    return label, importance


def _blitzer(lines: Any) -> _Parsed:
    words, rows, _ = _flat(pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines)))
    is_label = pc.starts_with(words, "#label#:").to_numpy(zero_copy_only=False)
    if (bad := np.flatnonzero(np.bincount(rows[is_label], minlength=len(lines)) != 1)).size:
        raise DataError("a row needs exactly one label, written as #label#:positive", line=bad[0] + 1)
    labels = as_labels(pc.utf8_slice_codeunits(words.filter(is_label), len("#label#:")))
    return _Parsed(labels, np.ones(len(lines)), rows[~is_label], *_pairs(words.filter(~is_label), rows[~is_label]))


_PARSERS: dict[str, Callable[[Any], _Parsed]] = {"vw": _vw, "blitzer": _blitzer}
