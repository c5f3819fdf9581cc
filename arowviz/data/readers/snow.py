"""SNoW example files. They do not mark their labels, so the targets must be given unless they are plain to see."""

import math
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np
from scipy import sparse

from arowviz.data.dataset import Dataset
from arowviz.data.joining import join
from arowviz.data.labels import MAX_CLASSES, NO_LABEL, class_codes, decode
from arowviz.data.readers.kernels import snow as kernels
from arowviz.data.readers.source import MAX_LINE_BYTES, line_blocks
from arowviz.data.rows import Examples, Rows
from arowviz.data.vocabulary import Vocabulary
from arowviz.errors import DataError, Progress, Unclear

PART_BYTES = 64 << 20  # large enough that the parts' memory goes back to the system once they are joined
_WORD = re.compile(rb"[^\s)]{0,30}")
_FAULTS = {
    kernels.WANT_ID: f"expected an id from 0 to {kernels.LARGEST_ID}, found {{word!r}}",
    kernels.WANT_SEPARATOR: "expected ',' between ids or ':' to end the example, found {word!r}",
    kernels.WANT_STRENGTH: "expected a finite strength in brackets, such as (0.5), found {word!r}",
    kernels.UNFINISHED: "the example does not end with ':'",
}


def parse_targets(targets: str | Iterable[int]) -> np.ndarray:
    """Sorted ids, from a list of them or from text such as "0-3,6"."""
    text = targets if isinstance(targets, str) else ",".join(map(str, targets))
    ids: set[int] = set()
    for part in text.split(","):
        match = re.fullmatch(r"\s*(\d{1,10})\s*(?:-\s*(\d{1,10})\s*)?", part, re.ASCII)
        if not match or not int(match[1]) <= int(match[2] or match[1]) <= kernels.LARGEST_ID:
            raise ValueError(f"targets are ids and rising ranges, such as 0-3,6; {part!r} is neither")
        span = range(int(match[1]), int(match[2] or match[1]) + 1)
        if len(ids) + len(span) > MAX_CLASSES:
            raise ValueError(f"there are more targets than the limit of {MAX_CLASSES:,}")
        ids.update(span)
    return np.array(sorted(ids))


def _evident_targets(ids: np.ndarray, starts: np.ndarray, kinds: np.ndarray, name: str) -> np.ndarray:
    """The ids that open the examples, if they are few, run without a gap and occur nowhere else."""
    firsts = np.unique(ids[starts[:-1]])
    elsewhere = np.count_nonzero(np.isin(ids, firsts) & (kinds != kernels.CANDIDATE)) - len(starts[:-1])
    if elsewhere or not 2 <= len(firsts) <= min(len(starts) / 2, MAX_CLASSES) or np.ptp(firsts) >= len(firsts):
        raise Unclear("a SNoW file does not mark its labels; give their ids as targets, such as 0-1", name)
    return firsts


def read_snow(path: Path, targets: str | Iterable[int] | None, progress: Progress | None = None) -> Dataset:
    return _with_matrix(join(_parts(path, targets, progress), path.name))


def parse_snow(text: bytes, targets: str | Iterable[int] | None, name: str) -> Dataset:
    """An example's label in `y` is its first, or None. `examples` keeps everything as written."""
    return _with_matrix(_examples(text, targets, name))


def _with_matrix(data: Dataset) -> Dataset:
    assert data.examples
    data.X = data.examples.entries.matrix(data.n_features).copy()
    data.X.sum_duplicates()
    data.X.eliminate_zeros()
    return data


def _parts(path: Path, targets: str | Iterable[int] | None, progress: Progress | None) -> Iterator[Dataset]:
    """Whole examples, some megabytes at a time, since parsing takes several times the memory that they do."""
    text, lines, read = b"", 0, False
    for block in chain(line_blocks(path, progress), [b""]):
        text += block
        end = text.rfind(b":") + 1 if block else len(text)
        if len(text) - end > MAX_LINE_BYTES:
            raise DataError(f"an example is longer than the limit of {MAX_LINE_BYTES >> 20} MB", path.name)
        if (block and end < PART_BYTES) or (read and not text.strip()):
            continue
        try:
            part = _examples(text[:end], targets, path.name)
        except DataError as error:
            raise type(error)(error.cause, path.name, error.line and lines + error.line) from None
        yield part
        targets, lines, text, read = part.classes.tolist(), lines + text.count(b"\n", 0, end), text[end:], True


def _examples(text: bytes, targets: str | Iterable[int] | None, name: str) -> Dataset:
    """With X left empty."""
    text = text if text.endswith(b"\n") else text + b"\n"

    def refuse(cause: str, offset: int) -> DataError:
        word = _WORD.match(text, offset)
        assert word
        line = len(text[: offset + 1].splitlines())
        return DataError(cause.format(word=word[0].decode(errors="replace")), name, line)

    most = sum(map(text.count, (b",", b";", b":"))) + 1
    ids, strengths, kinds = np.empty(most, np.int64), np.empty(most), np.empty(most, np.int8)
    offsets, starts = np.empty(most, np.int64), np.zeros(text.count(b":") + 1, np.int64)
    n, fault, offset = kernels.scan(np.frombuffer(text, np.uint8), ids, strengths, kinds, offsets, starts[1:])
    if fault:
        raise refuse(_FAULTS[fault], offset)
    if n == 0:
        raise DataError("the file has no examples", name)
    ids, strengths, kinds = ids[: starts[n]], strengths[: starts[n]], kinds[: starts[n]]
    for item in np.flatnonzero(np.isnan(strengths)):
        try:
            strengths[item] = float(text[offsets[item] : text.index(b")", offsets[item])])
        except ValueError:
            strengths[item] = math.nan
        if not math.isfinite(strengths[item]):
            raise refuse(_FAULTS[kernels.WANT_STRENGTH], offsets[item])

    classes = _evident_targets(ids, starts[: n + 1], kinds, name) if targets is None else parse_targets(targets)
    codes = class_codes(ids, classes)
    is_candidate, is_feature = kinds == kernels.CANDIDATE, codes == NO_LABEL
    if (stray := np.flatnonzero(is_candidate & is_feature)).size:
        raise refuse(f"the candidate {ids[stray[0]]} is not one of the targets", offsets[stray[0]])
    is_label = ~is_feature & ~is_candidate

    def select(chosen: np.ndarray, columns: np.ndarray, values: np.ndarray) -> Rows:
        return Rows.of(np.concatenate(([0], np.cumsum(chosen)))[starts], columns, values[chosen])

    features, columns = np.unique(ids[is_feature], return_inverse=True)
    entries = select(is_feature, columns, strengths)
    labels = select(is_label, codes[is_label], np.where(kinds == kernels.WEIGHTED, strengths, np.nan))
    n_labels = np.diff(labels.starts).astype(np.int64)
    places = np.cumsum(is_feature)[is_label] - np.repeat(entries.starts[:-1].astype(np.int64), n_labels)
    first = np.full(n, NO_LABEL, np.int32)
    first[n_labels > 0] = labels.columns[labels.starts[:-1][n_labels > 0]]

    X = sparse.csr_matrix((n, len(features)))
    data = Dataset.unchecked(X, Vocabulary(features), "named", decode(first, classes), name)
    data.classes, data.codes = classes, first
    data.examples = Examples(entries, labels, places, select(is_candidate, codes[is_candidate], strengths))
    if targets is None:
        data.notes = (f"The targets are {classes[0]}-{classes[-1]}: each example opens with one and has no other.",)
    return data
