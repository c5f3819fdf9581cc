"""Rows with their labels and feature names."""

import copy
import dataclasses
import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from numbers import Real
from typing import Any, Self

import numpy as np
from scipy import sparse

from arowviz.data import labels
from arowviz.data.kernels import entries
from arowviz.data.matrix import Source, as_matrix, distinct_names
from arowviz.data.preparation import Preparation
from arowviz.data.rows import Examples, Rows
from arowviz.data.vocabulary import Vocabulary
from arowviz.errors import DataError
from arowviz.words import count


class Dataset:
    """Labelled rows. Values are taken as given.

    `X` is an array, a SciPy sparse matrix, a DataFrame or a list of dicts; `y` has one label a row,
    of any hashable type. With `copy=False` a sparse `X` is shared and must not be changed afterwards.

    >>> data = Dataset([{"good": 1}, {"bad": 1, "film": 2}], ["pos", "neg"])
    >>> data.feature_names, data.classes.tolist()
    (['good', 'bad', 'film'], ['neg', 'pos'])
    """

    X: sparse.csr_matrix
    y: np.ndarray
    name: str
    vocabulary: Vocabulary
    source: Source
    clean_codes: np.ndarray | None = None  # the labels before noise, where noise was added
    true_weights: np.ndarray | None = None  # a generator's separator, shaped like `coef_`
    examples: Examples | None = None  # what a SNoW file holds beyond X and y
    importance: np.ndarray | None = None  # each row's weight, where any is not 1
    texts: np.ndarray | None = None  # each row's text as written
    origins: np.ndarray | None = None  # each row's number in the data that it was taken from
    preparation: Preparation | None = None
    notes: tuple[str, ...] = ()  # what was decided in reading a file
    _ones: sparse.csr_matrix | None = None  # a matrix found to hold only ones, in this very call

    def __init__(
        self, X: Any, y: Any, feature_names: Sequence[Any] | None = None, name: str = "data", copy: bool = True
    ) -> None:
        self.X, self.vocabulary, self.source, _ = as_matrix(X, copy)
        self.y = labels.as_labels(y, self.X.shape[0])
        self.name = name
        if feature_names is not None:
            if len(feature_names) != self.n_features:
                raise DataError(f"X has {self.n_features:,} columns, but {len(feature_names):,} are named")
            self.vocabulary, self.source = Vocabulary(distinct_names(feature_names)), "named"

    @classmethod
    def unchecked(
        cls, X: sparse.csr_matrix, vocabulary: Vocabulary, source: Source, y: np.ndarray, name: str = "data"
    ) -> Self:
        """A Dataset of parts that are already as `as_matrix` and `as_labels` would return them."""
        data = cls.__new__(cls)
        data.X, data.vocabulary, data.source, data.y, data.name = X, vocabulary, source, y, name
        return data

    @classmethod
    def borrowed(cls, X: Any, y: Any) -> Self:
        """A Dataset for the length of one call, during which nobody can change `X`."""
        matrix, vocabulary, source, ones = as_matrix(X, copy=False)
        data = cls.unchecked(matrix, vocabulary, source, labels.as_labels(y, matrix.shape[0]))
        data._ones = matrix if ones else None
        return data

    @classmethod
    def unlabelled(cls, X: sparse.csr_matrix, vocabulary: Vocabulary, source: Source, ones: bool = False) -> Self:
        """Rows to predict, from the parts that `as_matrix` returns."""
        data = cls.unchecked(X, vocabulary, source, np.empty(X.shape[0], object))
        data._ones = X if ones else None
        data.classes, data.codes = np.empty(0, object), np.full(len(data), labels.NO_LABEL, np.int32)
        return data

    def __len__(self) -> int:
        return self.X.shape[0]

    def __repr__(self) -> str:
        return f"<Dataset {self.summary()}>"

    def summary(self) -> str:
        kinds = "numeric target" if self.continuous else count(len(self.classes), "class", "classes")
        return " · ".join((self.name, count(len(self), "row"), count(self.n_features, "feature"), kinds))

    @property
    def n_features(self) -> int:
        return self.X.shape[1]

    @cached_property
    def feature_names(self) -> list[str]:
        return self.vocabulary.names()

    @cached_property
    def classes(self) -> np.ndarray:
        """The distinct labels, sorted. Of two, the second is the positive class."""
        return labels.find_classes(self.y)

    @cached_property
    def codes(self) -> np.ndarray:
        """Each row's label as its place in `classes`."""
        return labels.class_codes(self.y, self.classes)

    @cached_property
    def rows(self) -> Rows:
        return Rows.of(self.X.indptr, self.X.indices, self.X.data)

    @cached_property
    def continuous(self) -> bool:
        """Whether the labels look like measurements: many of them, and not whole numbers."""
        return self.y.dtype.kind == "f" and len(self.classes) > 20 and bool((self.classes % 1).any())

    @cached_property
    def grouped(self) -> bool:
        """Whether the rows come class by class. Noise does not hide that they do."""
        return not self.continuous and labels.grouped(self.codes if self.clean_codes is None else self.clean_codes)

    @cached_property
    def picture_side(self) -> int | None:
        """The side of the square that the columns form, if they can only be pixels."""
        kinds = [c.kind for c in self.preparation.columns if c.kind != "label"] if self.preparation else []
        numeric = self.source == "array" or kinds == ["number"] * self.n_features
        side = math.isqrt(self.n_features)
        if not (numeric and side >= 8 and side**2 == self.n_features and len(self)):
            return None
        # In a picture, a pixel is far more like the one below it than like one far away.
        rows = self.X[:: 1 + len(self) // 200].toarray()
        below, far = (np.abs(rows - np.roll(rows, by, axis=1)).mean() for by in (side, side * (side // 2) + side // 2))
        return side if below < 0.8 * far else None

    @property
    def is_text(self) -> bool:
        """Whether the rows' text is all that their features come from."""
        columns = self.preparation.columns if self.preparation else []
        return self.texts is not None and not any(column.kind in ("number", "category") for column in columns)

    def is_boolean(self) -> bool:
        """Whether every stored value is 1, as with words. Learners then need not read the values."""
        return self._ones is self.X or entries.are_ones(self.rows.values)

    def row_number(self, row: int) -> int:
        """The row's place in the data as it was loaded, before any rows were left out."""
        return row if self.origins is None else int(self.origins[row])

    def as_examples(self) -> Examples:
        """The examples as written, or those that a matrix with one label a row amounts to."""
        if self.examples:
            return self.examples
        labelled = self.codes != labels.NO_LABEL
        codes = self.codes[labelled]
        written = Rows.of(np.concatenate(([0], np.cumsum(labelled))), codes, np.full(len(codes), np.nan))
        return Examples(self.rows, written, np.zeros(len(codes), np.int64), Rows.of(np.zeros(len(self) + 1), [], []))

    def changed(self) -> "Dataset":
        """A shallow copy that has forgotten what it worked out from X and y."""
        twin = Dataset.__new__(Dataset)
        twin.__dict__ = {k: v for k, v in vars(self).items() if not isinstance(vars(Dataset).get(k), cached_property)}
        return twin

    def take(self, rows: Any) -> "Dataset":
        """These rows, with the same columns and classes."""
        rows, part = np.asarray(rows, np.int64), self.changed()
        part.X, part.y, part.origins = self.X[rows], self.y[rows], rows
        part.classes, part.codes, part.continuous = self.classes, self.codes[rows], self.continuous
        for name in ("clean_codes", "importance", "texts", "origins"):
            if (column := getattr(self, name)) is not None:
                setattr(part, name, column[rows])
        part.examples = self.examples and self.examples.take(rows)
        return part

    def relabelled(self, y: np.ndarray, classes: np.ndarray) -> "Dataset":
        """The same rows as another task, with one label each."""
        task = self.changed()
        task.y, task.classes, task.examples, task.true_weights, task.clean_codes = y, classes, None, None, None
        return task

    def with_codes(self, codes: np.ndarray) -> "Dataset":
        """The same rows and classes, with each row's first label replaced."""
        edited = copy.copy(self)
        edited.classes, edited.codes, edited.y = self.classes, codes, labels.decode(codes, self.classes)
        if self.examples:
            written, labelled = self.examples.labels, self.codes != labels.NO_LABEL
            columns = written.columns.copy()
            columns[written.starts[:-1][labelled]] = codes[labelled]
            edited.examples = dataclasses.replace(self.examples, labels=written._replace(columns=columns))
        return edited

    def checked_label(self, label: Any, numeric: bool, classes: np.ndarray) -> Any:
        """`label`, if it may stand in for another."""
        if numeric and not (isinstance(label, Real) and math.isfinite(label)):
            raise ValueError(f"the label must be a finite number, not {label!r}")
        return label if numeric else labels.class_named(classes, label)

    def with_labels(self, edits: Mapping[int, Any]) -> "Dataset":
        """The same rows, with these labels by row."""
        if not edits:
            return self
        codes = self.codes.copy()
        codes[list(edits)] = new = labels.class_codes(list(edits.values()), self.classes)
        if new.min() >= 0:
            return self.with_codes(codes)
        edited = self.changed()  # the labels are measurements
        edited.y = self.y.astype(np.float64)
        edited.y[list(edits)] = list(edits.values())
        return edited

    def with_noise(self, rate: float, seed: int | list[int] | np.random.Generator = 0) -> "Dataset":
        """The same rows, each label moved with probability `rate` to one of the other classes."""
        if not (isinstance(rate, Real) and 0 <= rate <= 1):
            raise ValueError(f"noise is the share of labels to flip, from 0 to 1, not {rate!r}")
        if rate == 0:
            return self
        if self.continuous:
            raise DataError("noise flips class labels, but these labels are measurements")
        noisy = self.with_codes(labels.flip(self.codes, len(self.classes), rate, np.random.default_rng(seed)))
        noisy.clean_codes = self.codes if self.clean_codes is None else self.clean_codes
        return noisy
