"""The contract that every learner keeps, and the training calls built on it."""

import sys
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Self

import numpy as np
import param

from arowviz.data.dataset import Dataset
from arowviz.data.labels import NO_LABEL, check_class_count, class_codes, label_array, sorted_classes
from arowviz.data.matrix import as_matrix
from arowviz.data.order import Shuffle, choose_order, stretches
from arowviz.data.vocabulary import Vocabulary
from arowviz.errors import DataError
from arowviz.learners.model import Model
from arowviz.words import listing

STRETCH_COST = 5e7  # work between returns to Python, where Ctrl-C and progress are seen
LONGEST_STRETCH = 1 << 16
LEARNED = ("model_", "vocabulary_", "classes_", "notes_", "positional_")


def positive(default: float | None, doc: str, **options: Any) -> Any:
    """A hyperparameter that is finite and above zero."""
    return param.Number(default=default, bounds=(0, np.inf), inclusive_bounds=(False, False), doc=doc, **options)


def finite(default: float | None, doc: str, **options: Any) -> Any:
    return param.Number(default=default, bounds=(-np.inf, np.inf), inclusive_bounds=(False, False), doc=doc, **options)


class NotFinite(DataError):
    """A round's numbers are NaN or infinite, or have lost their digits. `played` rounds of the call came before it."""

    played, what = 0, ""

    @classmethod
    def after(cls, played: int, row: int, what: str) -> Self:
        error = cls(f"{what} on row {row}")
        error.played, error.what = played, what
        return error


class Learner(param.Parameterized):
    """An online learner: hyperparameters, names for its columns and classes, and a `Model`.

    A subclass says how to make its model (`_new_model`), how to present rows to its kernel
    (`_batch`) and how to run that kernel (`_learn`).
    """

    passes = param.Integer(default=1, bounds=(1, 1000), doc="How many times `fit` and `record` read the rows.")

    regression: ClassVar[bool] = False
    weighs_rows: ClassVar[bool] = False  # whether it can use importance weights
    settled: ClassVar[tuple[str, ...]] = ("passes",)  # settings that are built into the model
    _transient: ClassVar[tuple[str, ...]] = LEARNED  # attributes that go with one model
    trace_dtype: ClassVar[np.dtype]
    trace_columns: ClassVar[tuple[str, ...]]  # the fields that `Run.trace` shows

    model_: Any
    vocabulary_: Vocabulary
    classes_: np.ndarray
    positional_: bool  # whether it began on columns without names
    notes_: list[str]  # what each "auto" became, and why

    def fit(self, X: Any, y: Any = None, *, shuffle: Shuffle = "auto", seed: int = 0) -> Self:
        """Learn `X` and `y`, or a Dataset, from scratch. "auto" shuffles only rows grouped by label."""
        data = as_dataset(X, y)
        order, notes = choose_order(data, shuffle, seed)
        # A stand-in with our settings learns, so that a failure changes nothing. `untrained` would check them again.
        fresh = object.__new__(type(self))
        fresh.__dict__.update({name: value for name, value in vars(self).items() if name not in self._transient})
        fresh._fit(data, fresh.begin(data), order)
        fresh.notes_ += notes
        self.__dict__.update(fresh._learned())
        return self

    def partial_fit(self, X: Any, y: Any = None, classes: Iterable[Any] | None = None) -> Self:
        """Go on learning, in the order given. Features and classes may be new."""
        data = as_dataset(X, y)
        batch = self.admit(data, classes) if hasattr(self, "model_") else self.begin(data, classes, whole=False)
        self._train(data, batch, np.arange(len(data), dtype=np.uint32), 1)
        return self

    def learn_one(self, x: Mapping[Any, float], y: Any) -> None:
        """Learn one row, given as a dict from feature to value."""
        self.partial_fit([x], [y])

    def predict_one(self, x: Mapping[Any, float]) -> Any:
        """The prediction for one row given as a dict, or None before any training."""
        return self.predict([x]).item() if hasattr(self, "model_") else None

    def predict(self, X: Any) -> np.ndarray:
        raise NotImplementedError

    def score(self, X: Any, y: Any = None) -> float:
        raise NotImplementedError

    @property
    def title(self) -> str:
        """The learner's name on screen."""
        return type(self).__name__

    @property
    def coef_(self) -> np.ndarray:
        """Weights, a row for each weight vector; column j is column j of the matrix given."""
        return self.model_.means(np.arange(self.n_features_in_)).T

    @property
    def intercept_(self) -> np.ndarray:
        return self.model_.means(np.array([-1]))[0]

    @property
    def n_features_in_(self) -> int:
        return len(self.vocabulary_)

    @property
    def feature_names_(self) -> list[str]:
        return self.vocabulary_.names()

    # What a Run needs.

    def begin(self, data: Dataset, classes: Iterable[Any] | None = None, whole: bool = True) -> Any:
        """Forget everything, settle what depends on `data`, and return it as a batch for `learn`.

        `whole` says that `data` is all there is, to be read `passes` times.
        """
        prepared, notes = self._prepare(data), list[str]()
        if data.importance is not None and not self.weighs_rows:
            notes.append(f"{self.title} cannot use the rows' importance weights, so every row counts once.")
        known = self._classes(prepared, () if classes is None else classes)
        self.model_ = self._new_model(prepared, known, whole, notes)
        self.vocabulary_, self.classes_, self.notes_ = prepared.vocabulary.copy(), known, notes
        self.positional_ = prepared.source in ("array", "sparse")
        return self._batch(prepared, None)

    def admit(self, data: Dataset, classes: Iterable[Any] | None = None) -> Any:
        """Grow to hold `data`'s features and classes, and return it as a batch for `learn`."""
        data = self._prepare(data)
        columns, unseen = self._match(data, growing=True)
        known = self._classes(data, [*self.classes_.tolist(), *(() if classes is None else classes)])
        self.grow(self.n_features_in_ + len(unseen), known)
        self.vocabulary_.extend(unseen)
        return self._batch(data, columns)

    def encode(self, X: Any) -> Any:
        """Rows, or a Dataset, as a batch to score. Unseen features are kept, beyond the model's columns."""
        if not hasattr(self, "model_"):
            from sklearn.exceptions import NotFittedError

            raise NotFittedError(f"this {type(self).__name__} has not learned anything yet; call fit first")
        data = self._prepare(X if isinstance(X, Dataset) else Dataset.unlabelled(*as_matrix(X, copy=False)))
        columns, unseen = self._match(data, growing=False)
        all_unseen = bool(unseen) and len(unseen) == data.n_features
        if all_unseen and self.n_features_in_ and data.source == "named" and not data.examples:
            raise DataError(f"the learner knows none of these columns: {listing(unseen)}")
        return self._batch(data, columns)

    def learn(self, batch: Any, rows: np.ndarray, trace: np.ndarray) -> None:
        """Play one round for each of `rows`, writing the start of `trace`."""
        played = self._learn(batch, rows, trace)
        if played < len(rows):
            raise NotFinite.after(played, rows[played], f"{self.title}'s numbers overflowed or became NaN")

    def grow(self, n_features: int, classes: np.ndarray) -> None:
        """Make room in the model for appended features and for `classes`, which include ours."""
        if n_features > self.n_features_in_ or len(classes) > len(self.classes_):
            self.model_.resize(n_features, len(classes), class_codes(self.classes_, classes))
            self.classes_ = classes if len(classes) > len(self.classes_) else self.classes_

    def adjustable(self) -> list[str]:
        """The settings that can change between rounds."""
        return [name for name in self.get_params() if name not in self.settled]

    def adjust(self, params: Mapping[str, Any]) -> None:
        self.param.update(**params)

    def skip_row(self) -> None:
        """The row that is due has left the data for good."""

    def traced(self) -> dict[str, str]:
        """The columns that `Run.trace` shows, and the field of each."""
        return {name: name for name in self.trace_columns}

    @property
    def has_constant(self) -> bool:
        """Whether every row gets a feature of 1, which is column -1."""
        raise NotImplementedError

    def by_position(self, data: Dataset) -> bool:
        return data.source in ("array", "sparse") or (self.positional_ and data.source == "named")

    def resume(
        self, state: dict[str, Any], vocabulary: Vocabulary, classes: np.ndarray, positional: bool, notes: list[str]
    ) -> Self:
        """Take up a model's `state()`."""
        self.model_ = self._restored(state, len(vocabulary), len(classes))
        self.vocabulary_, self.classes_, self.positional_, self.notes_ = vocabulary.copy(), classes, positional, notes
        return self

    def stretch_length(self, data: Dataset) -> int:
        """How many rounds to play in one call."""
        cost = self.model_.round_cost(data.X.nnz / max(len(data), 1))
        return int(np.clip(STRETCH_COST / cost, 64, LONGEST_STRETCH))

    def codes_of(self, data: Dataset) -> np.ndarray:
        """Each row's label as one of our class codes."""
        if data.classes is self.classes_:
            return data.codes
        return np.append(class_codes(data.classes, self.classes_), np.int32(NO_LABEL))[data.codes]

    def untrained(self) -> Self:
        return type(self)(**self.get_params())

    def with_model(self, model: Model, params: Mapping[str, Any] | None = None) -> Self:
        """An independent learner with these settings and names, and `model` as its state."""
        twin = type(self)(**params or self.get_params())
        twin.__dict__.update(self._learned())
        twin.model_, twin.vocabulary_, twin.notes_ = model, self.vocabulary_.copy(), list(self.notes_)
        return twin

    # scikit-learn's conventions.

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.param if name != "name"}

    def set_params(self, **params: Any) -> Self:
        self.param.update(**params)
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags

        return Tags(None, TargetTags(required=True), input_tags=InputTags(sparse=True))

    # river's conventions.

    _supervised = True

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        # river's metrics ask `isinstance`, which asks this. Registering here works whichever
        # library was imported first, and never imports river.
        kind = type(self)
        if base := getattr(sys.modules.get("river.base"), "Regressor" if self.regression else "Classifier", None):
            base.register(kind)
        return kind

    def __repr__(self) -> str:
        changed = {name: v for name, v in self.get_params().items() if v != self.param[name].default}
        return f"{type(self).__name__}({', '.join(f'{name}={v!r}' for name, v in changed.items())})"

    __str__ = __repr__

    # For subclasses.

    def _new_model(self, data: Dataset, classes: np.ndarray, whole: bool, notes: list[str]) -> Model:
        raise NotImplementedError

    def _restored(self, state: dict[str, Any], n_features: int, n_classes: int) -> Model:
        raise NotImplementedError

    def _batch(self, data: Dataset, columns: np.ndarray | None) -> Any:
        """What the kernel reads, with the rows first.

        Column j of `data` is our `columns[j]`; None means that they agree.
        """
        raise NotImplementedError

    def _learn(self, batch: Any, rows: np.ndarray, trace: np.ndarray) -> int:
        """Run the kernel. It stops before a round whose numbers are not finite."""
        raise NotImplementedError

    def _prepare(self, data: Dataset) -> Dataset:
        """`data` with any features that the learner derives."""
        return data

    def _classes(self, data: Dataset, others: Iterable[Any]) -> np.ndarray:
        if data.continuous:
            raise DataError(
                f"Unknown label type: the labels look continuous ({listing(data.classes, 3)}), not like "
                "classes. To predict numbers, use AROWRegressor"
            )
        check_class_count(len(data.classes), data.name)
        others = label_array(others).tolist()
        if set(others) <= set(data.classes.tolist()):
            return data.classes
        return sorted_classes([*others, *data.classes.tolist()])

    def _learned(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in LEARNED}

    def _match(self, data: Dataset, growing: bool) -> tuple[np.ndarray | None, list[str]]:
        """Where `data`'s columns are among ours, and the names of those that are new."""
        known, width = len(self.vocabulary_), data.n_features
        if self.by_position(data):
            # Only a sparse row can leave features out; in a dense one, another width is a slip.
            if data.source != "sparse" and len(data) and (width < known or (width > known and not growing)):
                name = type(self).__name__
                raise DataError(f"X has {width} features, but {name} is expecting {known} features as input")
            new = range(known, width) if growing else ()
            return None, [str(column) if self.positional_ else f"column {column}" for column in new]
        if self.vocabulary_.starts_with(data.vocabulary):
            return None, []
        return self.vocabulary_.find(data.vocabulary.names())

    def _fit(self, data: Dataset, batch: Any, order: np.ndarray) -> None:
        """Train a new model, which is thrown away if this fails."""
        self._train(data, batch, order, self.passes)

    def _train(self, data: Dataset, batch: Any, order: np.ndarray, passes: int) -> None:
        longest = self.stretch_length(data)
        trace = np.empty(min(longest, len(order)), self.trace_dtype)
        for _ in range(passes):
            for rows in stretches(order, 0, len(order), longest):
                self.learn(batch, rows, trace)
            if self.model_.finished:
                break


def as_dataset(X: Any, y: Any) -> Dataset:
    if not isinstance(X, Dataset):
        return Dataset.borrowed(X, y)
    if y is not None:
        raise ValueError("a Dataset has its own labels; leave y out")
    return X
