"""Datasets lined up by feature name, and joined end to end."""

from collections.abc import Iterable

import numpy as np

from arowviz.data.dataset import Dataset
from arowviz.data.labels import class_codes, decode, joined_labels, sorted_classes
from arowviz.data.rows import Examples, Rows
from arowviz.data.vocabulary import Vocabulary
from arowviz.errors import DataError
from arowviz.words import listing


def on_vocabulary(data: Dataset, vocabulary: Vocabulary, classes: np.ndarray) -> Dataset:
    """`data` with the columns of `vocabulary`, to which its unseen features are appended, and with `classes`."""
    lined = data.changed()
    same = data.vocabulary is vocabulary or vocabulary.starts_with(data.vocabulary)
    columns = np.arange(data.n_features * bool(data.examples)) if same else vocabulary.add(data.feature_names)
    lined.X, lined.vocabulary = (data.rows if same else data.rows.resorted(columns)).matrix(len(vocabulary)), vocabulary
    if not data.continuous:
        codes = np.append(class_codes(data.classes, classes), np.int32(-1))
        lined.classes, lined.codes = classes, codes[data.codes]
        lined.clean_codes = None if data.clean_codes is None else codes[data.clean_codes]
        lined.examples = data.examples and data.examples.renumbered(columns, codes[:-1])
    return lined


def check_shared_label(test: Dataset, classes: np.ndarray, whose: str) -> None:
    """Labels that are all spelled another way would score a silent 0%."""
    if class_codes(test.classes, classes).max(initial=-1) < 0:
        raise DataError(f"its labels ({listing(test.classes)}) share none with {whose} ({listing(classes)})", test.name)


def line_up(data: Dataset, like: Dataset, labelled: bool = True) -> Dataset:
    """Test data, with the columns and classes of its training data and then its own."""
    if labelled and not like.continuous:
        check_shared_label(data, like.classes, like.name)
    classes = data.classes if like.continuous else sorted_classes([*like.classes, *data.classes])
    return on_vocabulary(data, like.vocabulary.copy(), classes)


def join(given: Iterable[Dataset], name: str) -> Dataset:
    """The rows of several Datasets in turn. Each is lined up as it comes, so that only one is held twice."""
    parts: list[Dataset] = []
    for part in given:
        if not parts:
            vocabulary = part.vocabulary.copy()
        parts.append(
            part
            if not parts or part.vocabulary is parts[0].vocabulary
            else on_vocabulary(part, vocabulary, part.classes)
        )
    if not parts:
        raise DataError("the file has no rows", name)
    if len(parts) == 1:
        return parts[0]
    first = parts[0]
    classes = sorted_classes([label for part in parts if not part.continuous for label in part.classes.tolist()])
    parts = [on_vocabulary(part, part.vocabulary, classes) for part in parts]
    data = first.changed()
    data.X, data.vocabulary = Rows.joined([part.rows for part in parts]).matrix(len(vocabulary)), vocabulary
    data.y, data.name, data.true_weights = joined_labels([part.y for part in parts]), name, None
    data.origins = data.clean_codes = data.examples = data.texts = data.importance = None
    if not any(part.continuous for part in parts):
        data.classes, data.codes = classes, np.concatenate([part.codes for part in parts])
        if any(part.clean_codes is not None for part in parts):
            data.clean_codes = np.concatenate([p.codes if p.clean_codes is None else p.clean_codes for p in parts])
    if any(part.importance is not None for part in parts):
        data.importance = np.concatenate([np.ones(len(p)) if p.importance is None else p.importance for p in parts])
    if any(part.texts is not None for part in parts):
        data.texts = np.concatenate([np.full(len(p), "", object) if p.texts is None else p.texts for p in parts])
    if any(part.examples for part in parts):
        data.examples, data.y = Examples.joined([part.as_examples() for part in parts]), decode(data.codes, classes)
    return data
