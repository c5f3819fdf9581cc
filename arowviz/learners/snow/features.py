"""The features that SNoW derives from an example: its labels, and conjunctions."""

import numpy as np

from arowviz.data.dataset import Dataset
from arowviz.data.rows import Examples, Rows
from arowviz.data.vocabulary import Vocabulary
from arowviz.errors import DataError
from arowviz.learners.snow.kernels import arrange

CONJUNCTION_BASE = 10_000  # in SNoW's files, the pair (a, b) is the feature 10000a + b
MAX_CONJUNCTIONS = 100_000_000


class Arranged(Dataset):
    """A Dataset whose `rows` are SNoW's entries, in SNoW's order. Its X may repeat columns."""

    examples: Examples
    fixed_places: np.ndarray
    from_file: bool
    written: int  # entries and labels, before any were derived


def label_feature(label: object, from_file: bool) -> str:
    """In SNoW's files, labels and features share one space of ids."""
    return str(label) if from_file else f"label={label}"


def arranged(data: Dataset, fixed: bool, labels_are_features: bool, conjunctions: bool, from_file: bool) -> Arranged:
    """`from_file` says that derived features are named as in SNoW's files."""
    examples = data.as_examples()
    entries, labels = examples.entries, examples.labels
    order, fixed_places = arrange.list_order(entries, labels, examples.label_places, fixed, labels_are_features)
    vocabulary, starts, columns, values = data.vocabulary, *entries
    if labels_are_features:
        vocabulary = vocabulary.copy()
        own = vocabulary.add([label_feature(label, from_file) for label in data.classes.tolist()])
        starts, columns = starts + labels.starts, np.concatenate((columns, own[labels.columns]))
        values = np.concatenate((values, np.nan_to_num(labels.values, nan=1.0)))
    rows = Rows(starts, columns[order], values[order])
    if conjunctions:
        vocabulary = vocabulary.copy()
        skipped = np.diff(labels.starts).astype(np.int64) * labels_are_features
        rows = _with_pairs(rows, skipped, vocabulary, from_file)
    source = data.source if vocabulary is data.vocabulary else "dicts"  # derived features are known by name
    result = Arranged.unchecked(rows.matrix(len(vocabulary)), vocabulary, source, data.y, data.name)
    result.rows, result.classes, result.codes = rows, data.classes, data.codes
    result.examples, result.fixed_places, result.from_file = examples, fixed_places, from_file
    result.written = len(entries.columns) + len(labels.columns)
    return result


def _pair_name(a: str, b: str, from_file: bool) -> str:
    if from_file and a.isdecimal() and b.isdecimal():
        return str(CONJUNCTION_BASE * int(a) + int(b))
    return " & ".join(sorted((a, b)))


def _with_pairs(rows: Rows, skipped: np.ndarray, vocabulary: Vocabulary, from_file: bool) -> Rows:
    lengths = np.diff(rows.starts).astype(np.int64)
    pairs = (lengths - skipped) * (lengths - skipped - 1) // 2
    if pairs.sum() > MAX_CONJUNCTIONS:
        raise DataError(f"conjunctions would add {pairs.sum():,} entries, and the limit is {MAX_CONJUNCTIONS:,}")
    names, width = vocabulary.names(), len(vocabulary)
    starts = np.concatenate(([0], np.cumsum(lengths + pairs)))
    keys, values = arrange.conjoin(rows, skipped, width, starts)
    is_pair = keys >= width
    distinct, which = np.unique(keys[is_pair], return_inverse=True)
    named = [(names[key // width - 1], names[key % width]) for key in distinct.tolist()]
    joined = [_pair_name(a, b, from_file) for a, b in named]
    keys[is_pair] = vocabulary.add(joined)[which]
    return Rows.of(starts, keys, values)
