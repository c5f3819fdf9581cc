"""Every round of one learner on one stream, and the questions that can be put to it."""

import html
import threading
import warnings
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from arowviz.data.dataset import Dataset
from arowviz.data.labels import as_labels
from arowviz.data.matrix import checked_row
from arowviz.data.order import Shuffle
from arowviz.errors import Progress
from arowviz.learners.base import Learner, as_dataset
from arowviz.learners.gaussian.own_rule import Rule
from arowviz.learners.one_row import RowByRow
from arowviz.learners.outside import as_learner
from arowviz.runs import features, report, storage
from arowviz.runs.bound import mistake_bound
from arowviz.runs.breakpoints import Breakpoint, disagreeing, hits, nearest
from arowviz.runs.explain import explain
from arowviz.runs.explanation import Explanation
from arowviz.runs.live import MEMORY_BYTES, Head
from arowviz.runs.recording import KEEP, blank, forked, played
from arowviz.runs.replay import Replay
from arowviz.runs.tape import Stream, Tape
from arowviz.saving import PathLike, replacing

if TYPE_CHECKING:
    import pandas as pd

MOST_WAITING = 512


class Run:
    """Made by `record`. Rounds are numbered from 1, and round 0 is the untrained state.

    One thread may extend a run while others read it.
    """

    def __init__(self, tape: Tape, memory: int = MEMORY_BYTES) -> None:
        self._tape, self._memory = tape, memory
        self._head: Head | None = None
        self._waiting: list[tuple[dict[Any, float], Any]] = []  # single rows, which are cheaper to play together
        self._ahead: Learner | None = None  # a twin that learns each of them at once, for a loop that also predicts
        self._known = set(tape.final.classes_.tolist())
        self._lock = threading.RLock()
        self._kept: dict[str, Any] = {}
        self.watchers: tuple[Callable[[], object], ...] = ()  # each is called, on the learning thread, as the run grows

    @property
    def tape(self) -> Tape:
        """What has been recorded up to now."""
        with self._lock:
            if self._head is not None:
                self._catch_up()
                self._tape = self._head.tape()
            return self._tape

    def __len__(self) -> int:
        with self._lock:
            recorded = self._tape.forgotten.rounds + len(self._tape) if self._head is None else len(self._head)
            return recorded + len(self._waiting)

    @property
    def first_round(self) -> int:
        """1, unless an endless stream has forgotten its oldest rounds."""
        return self.tape.forgotten.rounds + 1

    @property
    def data(self) -> Dataset:
        """The rows, with the labels that the learner saw."""
        return self.tape.data

    @property
    def notes(self) -> list[str]:
        """What each "auto" became, and why."""
        return list(self.tape.notes)

    @property
    def stopped(self) -> str:
        """Why the run ended early, if it did."""
        with self._lock:
            self._catch_up()
            return self._tape.stopped

    @property
    def learner(self) -> Learner:
        """The learner after the last round."""
        with self._lock:
            self._catch_up()
            final = self._tape.final if self._head is None else self._head.learner
            return self._once("learner", lambda: final.with_model(final.model_.copy()))

    def at(self, t: int) -> Learner:
        """An independent learner that has played rounds 1 to `t`."""
        tape = self.tape
        return tape.at(tape.local(t, first=0))

    @property
    def trace(self) -> "pd.DataFrame":
        """A row for each round. Prediction, margin and variance are those before the round's update."""
        return self._once("trace", lambda: report.trace(self.tape))

    def activations(self, t: int) -> "pd.DataFrame":
        """What each target made of round `t`'s row, before its label was known."""
        tape = self.tape
        return report.activations(tape, tape.local(t))

    def explain(self, t: int) -> Explanation:
        """Round `t`'s arithmetic, and each feature's part in it."""
        tape = self.tape
        t = tape.local(t)
        return explain(tape, t, Replay(tape).at(t - 1), Replay(tape).at(t))

    def bound(self, u: Any = None, scale: float = 1.0) -> "pd.DataFrame":
        """The mistakes so far, an upper bound on them and its terms, after each round.

        `u` is the comparator: "final" (the default), "true", "svm", "corollary", or weights shaped
        like `coef_`, with the intercept as an optional last column. `attrs["kind"]` is "Theorem 2"
        for AROW's full and kernel forms, and "certificate" wherever that theorem does not hold.
        """
        return mistake_bound(self.tape, u, scale).table()

    def errors(self, window: int = 100) -> "pd.DataFrame":
        """The error rate so far and over the last `window` rounds; also against the clean labels, if known."""
        return report.errors(self.tape, window)

    @property
    def test_score(self) -> float | None:
        """The final accuracy (R² for regression) on the test data, if there is any."""
        tape = self.tape
        return None if tape.test is None else self._once("test score", lambda: tape.final.score(tape.test))

    def test_curve(self) -> "pd.DataFrame":
        """The error on the test data, at a sample of rounds."""
        tape = self.tape
        rounds, errors = report.held_out_error(tape)
        return report.table({"error": errors}, rounds + tape.forgotten.rounds)

    def find(self, kind: str = "mistake", name: Any = None, threshold: float | None = None) -> np.ndarray:
        """The rounds with a "mistake", "update", "flipped label" or "confident mistake", those with the
        "feature" or "label" `name`, or those on which the trace column `name` is "above" or "below" `threshold`.
        """
        tape = self.tape
        return np.flatnonzero(hits(tape, Breakpoint(kind, name, threshold))) + tape.forgotten.rounds + 1

    def next(self, t: int, *condition: Any, backwards: bool = False) -> int | None:
        """The first round after `t`, or the last before it, that `find(*condition)` gives."""
        return nearest(self.find(*condition), t, backwards)

    def disagreements(self, other: "Run") -> np.ndarray:
        """The rounds in which the two runs meet the same row and predict differently."""
        tape = self.tape
        return np.flatnonzero(disagreeing(tape, other.tape)) + tape.forgotten.rounds + 1

    def features(self, t: int | None = None, search: str = "", target: Any = None) -> "pd.DataFrame":
        """Weights and variances after round `t`, strongest first. With over two classes, those of `target`."""
        tape = self.tape
        return features.feature_table(tape, len(tape) if t is None else tape.local(t, first=0), search, target)

    def weight_history(self, feature: Any, target: Any = None) -> "pd.DataFrame":
        """One weight and its variance, at a sample of rounds."""
        tape = self.tape
        column, code = features.column_named(tape, feature), features.target_code(tape, target)
        rounds, values = features.weight_history(tape, column, code)
        return report.table({"weight": values[:, 0], "variance": values[:, 1]}, rounds + tape.forgotten.rounds)

    def taught(self, feature: Any, target: Any = None, most: int = 1000) -> "pd.DataFrame":
        """The first `most` updates on rows with `feature`, and its weight before and after each."""
        tape = self.tape
        column, code, replay = features.column_named(tape, feature), features.target_code(tape, target), Replay(tape)
        rounds = features.teaching_rounds(tape, column, code)[:most]
        changes = [features.weight_change(replay, t, column, code) for t in rounds.tolist()]
        before, after = np.reshape(changes, (-1, 2)).T
        columns = {"row": tape.rows[rounds - 1], "label": tape.y[rounds - 1], "before": before, "after": after}
        return report.table(columns, rounds + tape.forgotten.rounds)

    def fork(
        self, t: int, label: Any = KEEP, drop: bool = False, *, progress: Progress | None = None, **params: Any
    ) -> "Run":
        """A new run that differs from round `t` on: its row has `label` or is dropped, and the learner has `params`."""
        tape = self.tape
        return _announced(Run(forked(tape, tape.local(t), label, drop, params, progress), self._memory))

    def extend(self, X: Any, y: Any = None) -> None:
        """Play more rounds, in the order given. Features and classes may be new."""
        data = as_dataset(X, y) if isinstance(X, Dataset) else Dataset(X, y)  # a copy, since the run keeps it
        with self._lock:
            self._catch_up()
            self._ahead = None
            try:
                self._play(data)
            finally:
                self._tell()

    def learn_one(self, x: Mapping[Any, float], y: Any) -> None:
        """Play one more round, on a row given as a dict from feature to value."""
        row = checked_row(x)
        with self._lock:
            learner = self._tape.final
            usual = (
                isinstance(y, float) and np.isfinite(y)
                if learner.regression
                else isinstance(y, str | int | np.number) and y in self._known
            )
            if usual and self._head is not None and not self._tape.stopped:
                self._waiting.append((row, y))
                self._kept = {}
                self._teach_twin(row, y)
                self._tell()
                if len(self._waiting) >= MOST_WAITING:
                    self._catch_up()
            else:
                self.extend([row], as_labels([y], 1))

    def predict_one(self, x: Mapping[Any, float]) -> Any:
        """What the learner would now predict, or None before any training."""
        with self._lock:
            if self._ahead is not None:
                return self._ahead.predict_one(x)
            interleaved = bool(self._waiting)
            self._catch_up()
            final = self._tape.final if self._head is None else self._head.learner
            if interleaved and isinstance(final, RowByRow):
                self._ahead = final.with_model(final.model_.copy())
            return final.predict_one(x) if len(self) else None

    def stop(self, reason: str) -> None:
        """End a live stream. Dashboards show the reason, and more rows are refused."""
        with self._lock:
            self._catch_up()
            self._head = Head(self._tape, self._memory) if self._head is None else self._head
            self._head.stop(reason)
            self._ahead = None
            self._tape = self._head.tape()
        self._tell()

    def save(self, path: PathLike) -> None:
        """Write one file that `open_run` reads. A failure leaves any earlier file whole."""
        with replacing(path) as file:
            storage.write(self.tape, file)

    def _teach_twin(self, row: dict[Any, float], y: Any) -> None:
        try:
            if self._ahead is not None:
                self._ahead.learn_one(row, y)
        except ValueError:  # the run meets the same fault when it plays the row
            self._ahead = None

    def _tell(self) -> None:
        for watcher in self.watchers:
            watcher()

    def _catch_up(self) -> None:
        if self._waiting:
            (rows, labels), self._waiting = zip(*self._waiting, strict=True), []
            try:
                self._play(Dataset(rows, labels))
            except ValueError as error:  # whoever asks now did not send the row; the next to send one is refused
                self.stop(self._tape.stopped or f"The run stopped at round {len(self) + 1:,}: {error}.")
                warnings.warn(self._tape.stopped, RuntimeWarning, stacklevel=4)

    def _play(self, data: Dataset) -> None:
        self._head, self._kept = Head(self._tape, self._memory) if self._head is None else self._head, {}
        try:
            self._head.extend(data)
        except (ValueError, KeyboardInterrupt):
            self._tape, self._ahead = self._head.tape(), None  # the twin has learned rows that the run has lost
            raise
        self._known = set(self._head.learner.classes_.tolist())

    def _once(self, name: str, build: Any) -> Any:
        kept = self._kept  # replaced when the run grows
        if name not in kept:
            kept[name] = build()
        return kept[name]

    def __reduce__(self) -> tuple[Any, ...]:
        return Run, (self.tape, self._memory)

    def __repr__(self) -> str:
        return "\n".join(report.summary(self.tape, self.test_score))

    def _repr_html_(self) -> str:
        first, *rest = map(html.escape, report.summary(self.tape, self.test_score))
        return "<br>".join((f"<b>{first}</b>", *rest))


def record(
    learner: Any,
    data: Dataset | None = None,
    shuffle: Shuffle = "auto",
    seed: int = 0,
    noise: float = 0.0,
    test: Dataset | None = None,
    progress: Progress | None = None,
    memory: int = MEMORY_BYTES,
) -> Run:
    """Train a fresh copy of `learner` on `data`, keeping every round. Without data, start a live stream.

    "auto" shuffles only rows that are grouped by label. `noise` is the share of training labels to
    flip. `progress` is told the share done, and cancels by raising. `memory` is the bytes that
    rows added later may take before the oldest rounds are forgotten.
    """
    learner = as_learner(learner)
    if not isinstance(data, Dataset | None) or not isinstance(test, Dataset | None):
        raise TypeError("record takes its rows as a Dataset: use arowviz.Dataset(X, y) or arowviz.load(path)")
    stream = Stream(Dataset([], [], name="stream") if data is None else data, shuffle, seed, noise)
    return _announced(Run(played(blank(learner, stream, test), progress), memory))


def open_run(path: PathLike, rule: type[Rule] | None = None) -> Run:
    """A run that `Run.save` wrote. The file holds no code, so a run of your own rule needs its class as `rule`."""
    return Run(storage.read(path, rule))


def _announced(run: Run) -> Run:
    if run.stopped:
        warnings.warn(run.stopped, RuntimeWarning, stacklevel=3)
    return run
