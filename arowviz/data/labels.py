"""Labels of any type, their sorted classes, and noise."""

from collections.abc import Iterable, Sequence
from numbers import Real
from typing import Any

import numpy as np

from arowviz.errors import DataError
from arowviz.words import listing, shorten

NO_LABEL = -1
"""The code of a row without a label, and of a prediction that was withheld."""


MAX_CLASSES = 100_000


def check_class_count(n_classes: int, name: str) -> None:
    if n_classes > MAX_CLASSES:
        raise DataError(f"there are {n_classes:,} different labels, and the limit is {MAX_CLASSES:,} classes", name)


def whole_if_possible(numbers: np.ndarray) -> np.ndarray:
    """So that 1, +1 and 1.0 are the class 1."""
    whole = (numbers == np.trunc(numbers)).all() and np.abs(numbers).max(initial=0) < 2**53
    return numbers.astype(np.int64) if whole else numbers


def joined_labels(parts: Sequence[np.ndarray]) -> np.ndarray:
    kinds = {part.dtype.kind for part in parts if len(part)}
    if len(kinds) == 1 or kinds <= set("iuf"):
        return np.concatenate([part for part in parts if len(part)] or parts)
    return np.concatenate([part.astype(object) for part in parts])


def label_array(labels: Iterable[Any]) -> np.ndarray:
    """An array that keeps each label's type, where NumPy would turn [1, "a"] into two strings."""
    items = [item.item() if isinstance(item, np.generic) else item for item in labels]
    kinds = set(map(type, items))
    if kinds <= {int, float} or kinds == {bool}:
        array = np.array(items)
        if array.tolist() == items:  # whole numbers past 2**63 would be rounded
            return array
    return np.fromiter(items, object, len(items))


def as_labels(y: Any, n_rows: int) -> np.ndarray:
    """One checked label a row, in an array of our own."""
    if isinstance(y, str) or not (hasattr(y, "__array__") or isinstance(y, Iterable)):
        raise DataError(f"y should be a 1d array with one label a row, not {y!r}")
    labels = np.array(np.asarray(y)) if hasattr(y, "__array__") else label_array(y)
    if labels.ndim == 2 and labels.shape[1] == 1:
        labels = labels[:, 0]
    if labels.shape != (n_rows,):
        raise DataError(f"X has {n_rows:,} rows, but y has shape {labels.shape}; give one label a row")
    if labels.dtype.kind == "f":
        missing = ~np.isfinite(labels)
    elif labels.dtype.kind == "O":
        missing = np.fromiter(map(_unusable, labels), bool, n_rows)
    else:
        return labels
    if missing.any():
        row = int(np.argmax(missing))
        raise DataError(f"row {row} has no usable label: it is {labels.item(row)!r}")
    return labels


def _unusable(label: Any) -> bool:
    try:
        hash(label)
        return bool(label is None or label != label or label in (np.inf, -np.inf))
    except TypeError:  # unhashable, or pandas' NA
        return True


def sorted_classes(labels: Iterable[Any]) -> np.ndarray:
    distinct = set(labels)
    try:
        return label_array(sorted(distinct))
    except TypeError:  # mixed types: numbers first, then by spelling
        return label_array(sorted(distinct, key=lambda c: (0, c) if isinstance(c, Real) else (1, repr(c))))


def find_classes(labels: np.ndarray) -> np.ndarray:
    if _few_small_numbers(labels):
        return np.flatnonzero(np.bincount(labels)).astype(labels.dtype)
    return sorted_classes(labels) if labels.dtype == object else np.unique(labels)


def _few_small_numbers(labels: np.ndarray) -> bool:
    """Whether a table by label is shorter than the labels. It is then many times quicker than a search."""
    return labels.dtype.kind == "i" and len(labels) > 0 and labels.min() >= 0 and labels.max() < len(labels) - 1


def class_codes(labels: np.ndarray | Sequence[Any], classes: np.ndarray) -> np.ndarray:
    """Each label's place in `classes`, or NO_LABEL."""
    if isinstance(labels, np.ndarray) and labels.dtype == classes.dtype != object and len(classes):
        if _few_small_numbers(labels):
            return class_codes(np.arange(labels.max().item() + 1, dtype=labels.dtype), classes)[labels]
        places = np.searchsorted(classes, labels).clip(max=len(classes) - 1)
        return np.where(classes[places] == labels, places, NO_LABEL).astype(np.int32)
    code = {label: place for place, label in enumerate(classes.tolist())}
    return np.fromiter((code.get(label, NO_LABEL) for label in labels), np.int32, len(labels))


def class_named(classes: np.ndarray, label: Any) -> Any:
    """`label` as one of `classes`. It may be given as text, as a form or a command line does."""
    known = classes.tolist()
    if label in known:
        return known[known.index(label)]
    for fold in (str, lambda one: str(one).strip().casefold().replace("−", "-").removeprefix("+")):
        if matches := [one for one in known if fold(one) == fold(label)]:
            return matches[0]
    raise ValueError(f"there is no class {shorten(label)}; the classes are {listing(known, 20)}")


def decode(codes: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """The labels of `codes`, with None for NO_LABEL."""
    return classes[codes] if codes.min(initial=0) >= 0 else np.append(classes.astype(object), [None])[codes]


def flip(codes: np.ndarray, n_classes: int, rate: float, rng: np.random.Generator) -> np.ndarray:
    """Move each code, with probability `rate`, to one of the other classes."""
    chosen = (rng.random(len(codes)) < rate) & (codes != NO_LABEL)
    if n_classes < 2:
        return codes
    others = (codes + rng.integers(1, n_classes, len(codes))) % n_classes
    return np.where(chosen, others, codes).astype(np.int32)


def grouped(codes: np.ndarray) -> bool:
    """Whether rows come class by class, which makes a degenerate stream."""
    sizes = np.bincount(codes - NO_LABEL)
    changes = np.count_nonzero(codes[1:] != codes[:-1])
    expected = len(codes) - sizes @ sizes / max(len(codes), 1)  # in a random order
    # A few rows can be grouped by chance, and a drifting stream repeats its labels without being sorted.
    return bool(3 * changes < expected and changes <= max(2 * np.count_nonzero(sizes), expected / 20))
