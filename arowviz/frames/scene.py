"""The runs on screen, and a moment in them."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from arowviz.frames.frame import DASHES
from arowviz.frames.selection import Selection
from arowviz.learners.gaussian.forms import Gaussian
from arowviz.runs.live import since
from arowviz.runs.replay import Replay
from arowviz.runs.report import running_loss
from arowviz.runs.run import Run
from arowviz.runs.tape import Tape
from arowviz.words import number, numbered, shorten, told_apart

T = TypeVar("T")
MAX_RUNS = 6
LEAST_WINDOW = 100


class Pending(Exception):
    """A frame needs a result that takes too long to wait for. Call `compute`, then ask again."""

    def __init__(self, key: Hashable, compute: Callable[[], object]) -> None:
        self.key, self.compute = key, compute


def settled(draw: Callable[[], T]) -> T:
    """`draw()`, waiting for whatever it needs."""
    while True:
        try:
            return draw()
        except Pending as pending:
            pending.compute()


def _attempt(build: Callable[[], T]) -> T | Exception:
    """A failure is kept like a result, so that it is not tried again on every frame."""
    try:
        return build()
    except Exception as error:
        return error


class Track:
    """One run, with the learners and derived arrays that its frames keep at hand."""

    def __init__(self, run: Tape, name: str, index: int) -> None:
        self.run, self.name, self.index = run, name, index
        self.tone, self.dash = f"learner{index}", DASHES[index % len(DASHES)]
        self._before, self._after = Replay(run), Replay(run)
        self._kept: dict[str, tuple[Hashable, Any]] = {}

    def clamp(self, t: int) -> int:
        """A run that is shorter than the others stays at its last round."""
        return min(t, len(self.run))

    def before(self, t: int) -> Any:
        """The learner as it met round t's row; at round 0, the first row."""
        return self._before.at(max(self.clamp(t) - 1, 0))

    def after(self, t: int) -> Any:
        return self._after.at(self.clamp(t), self._before)

    def row(self, t: int) -> np.ndarray:
        """Round t's row, as an order for a kernel; at round 0, the first row."""
        return np.array([self.run.row(max(self.clamp(t), 1))], np.uint32)

    def class_name(self, code: int, width: int = 18) -> str:
        classes = self.run.final.classes_
        label = classes[code] if code >= 0 else "none"
        if not isinstance(label, str):
            return str(label).replace("-", "−")
        if len(label) <= width:
            return label
        return self.kept(f"class names {width}", len(classes), lambda: told_apart([*map(str, classes)], width))[code]

    def feature_name(self, column: int, width: int = 28) -> str:
        if column < 0:
            return "intercept"
        name = self.run.final.vocabulary_[column]
        if name.isdigit() and self.run.data.texts is None:
            return f"feature {name}"
        head, _, tail = name.rpartition(" ")  # a short last word, such as an offset, is worth keeping
        return (
            f"{shorten(head, width - len(tail) - 1)} {tail}" if head and 3 * len(tail) < width else shorten(name, width)
        )

    def kept(self, name: str, key: Hashable, build: Callable[[], T]) -> T:
        """`build()`, which is called again only when `key` changes."""
        if name not in self._kept or self._kept[name][0] != key:
            self._kept[name] = key, build()
        return self._kept[name][1]

    def slow(self, name: str, key: Hashable, build: Callable[[], T]) -> T:
        """Like `kept`, but raises Pending in place of building. `build` may run on another thread."""
        if name not in self._kept or self._kept[name][0] != key:
            raise Pending((self, name, key), lambda: self.kept(name, key, lambda: _attempt(build)))
        if isinstance(result := self._kept[name][1], Exception):
            raise result.with_traceback(None)
        return result

    @cached_property
    def mistakes(self) -> np.ndarray:
        """The total after each round, from round 0. For regression, of the squared error."""
        return running_loss(self.run)

    @cached_property
    def frequency(self) -> np.ndarray:
        """How many rows have each column."""
        return np.bincount(self.run.data.X.indices, minlength=self.run.data.n_features)

    @cached_property
    def commonest(self) -> np.ndarray:
        """The columns, from the most to the least frequent."""
        return np.argsort(-self.frequency, kind="stable")

    def label_name(self, t: int) -> str:
        t = max(self.clamp(t), 1)
        return (
            number(float(self.run.y[t - 1])) if self.run.final.regression else self.class_name(self.run.labels[t - 1])
        )

    def shares_columns(self, other: "Track") -> bool:
        ours, theirs = self.run.data, other.run.data
        return ours.n_features == theirs.n_features and (
            ours.X is theirs.X or ours.feature_names == theirs.feature_names
        )

    @property
    def has_covariance(self) -> bool:
        model = self.run.final.model_
        return isinstance(model, Gaussian) and model.form != "identity"


def check_runs(runs: Sequence[Run]) -> None:
    if not 1 <= len(runs) <= MAX_RUNS or not all(isinstance(run, Run) for run in runs):
        raise ValueError(f"give from 1 to {MAX_RUNS} runs, each made by arowviz.record")


class Scene:
    """Runs that share one cursor."""

    def __init__(self, runs: Sequence[Run]) -> None:
        check_runs(runs)
        if not all(tapes := [run.tape for run in runs]):
            raise ValueError("a run without rounds has nothing to show")
        # Tracks, moments and frames count rounds from the first that all the runs remember.
        self.forgotten = gone = max(tape.forgotten.rounds for tape in tapes)
        if any(tape.forgotten.rounds + len(tape) <= gone for tape in tapes):
            raise ValueError(f"the runs share no round: one has forgotten those before {gone + 1:,}")
        tapes = [since(tape, gone - tape.forgotten.rounds) for tape in tapes]
        names = numbered([tape.title + " fork" * any(tape.forked_from(other) for other in tapes) for tape in tapes])
        self.tracks = [Track(tape, name, index) for index, (tape, name) in enumerate(zip(tapes, names, strict=True))]
        self.total, self.live = max(map(len, tapes)), any(tape.planned is None for tape in tapes)
        self.lengths = [gone + len(tape) for tape in tapes]
        self.stopped = next((tape.stopped for tape in tapes if tape.stopped), "")

    def at(
        self, t: int, focus: int = 0, zoom: tuple[int, int] | None = None, chosen: Selection | None = None
    ) -> "Moment":
        return Moment(self, t, self.tracks[focus], zoom or (0, self._reach(t)), chosen or Selection())

    def _reach(self, t: int) -> int:
        """Where the axis of rounds ends. It grows in a few large steps, so that plots hold still."""
        reach = LEAST_WINDOW
        while reach < t:
            reach = reach * 3 if str(reach)[0] == "1" else reach * 10 // 3
        return reach if 1.7 * reach < self.total else self.total


class Moment(NamedTuple):
    scene: Scene
    t: int
    focus: Track
    window: tuple[int, int]  # curves show the rounds after the first, up to the second
    chosen: Selection

    def first(self, suits: Callable[[Track], bool]) -> Track | None:
        """The track in focus if it suits a view, or else the first that does."""
        return next(filter(suits, (self.focus, *self.scene.tracks)), None)
