"""The one way in for files."""

import os
from collections.abc import Iterable
from pathlib import Path

from arowviz.data.dataset import Dataset
from arowviz.data.labels import class_codes, sorted_classes
from arowviz.data.readers.libsvm import read_libsvm
from arowviz.data.readers.snow import read_snow
from arowviz.errors import DataError, Progress
from arowviz.words import listing

FORMATS = ("libsvm", "snow")


def load(
    path: str | os.PathLike[str],
    *,
    format: str | None = None,
    targets: str | Iterable[int] | None = None,
    like: Dataset | None = None,
    progress: Progress | None = None,
) -> Dataset:
    """Read a LIBSVM or SNoW file, plain or ending in .gz, .bz2 or .xz.

    `targets` names the ids that are labels in a SNoW file, as in "0-3,6". `like` gives a test file
    the columns and classes of its training data; features that are new to it are appended.
    """
    file = Path(path).expanduser()
    if targets is None and like is not None and like.examples and format != "libsvm":
        targets = like.classes.tolist()
    format = format or ("snow" if targets is not None or ".snow" in map(str.lower, file.suffixes) else "libsvm")
    if format not in FORMATS:
        raise ValueError(f"format must be one of {', '.join(FORMATS)}, not {format!r}")
    if format == "libsvm":
        data = read_libsvm(file, progress)
    elif targets is None:
        raise DataError("a SNoW file does not mark its labels; give their ids as targets, such as 0-1", file.name)
    else:
        data = read_snow(file, targets, progress)
    return data if like is None else _line_up(data, like)


def _line_up(data: Dataset, like: Dataset) -> Dataset:
    vocabulary = like.vocabulary.copy()
    columns, unseen = vocabulary.find(data.feature_names)
    vocabulary.extend(unseen)
    X = data.rows.resorted(columns).matrix(len(vocabulary))
    lined = Dataset.unchecked(X, vocabulary, "named", data.y, data.name)
    if like.continuous:
        return lined
    if class_codes(data.classes, like.classes).max() < 0:
        cause = f"its labels ({listing(data.classes)}) share none with {like.name} ({listing(like.classes)})"
        raise DataError(cause, data.name)
    lined.classes = sorted_classes([*like.classes, *data.classes])
    if data.examples:
        lined.examples = data.examples.renumbered(columns, class_codes(data.classes, lined.classes))
    return lined
