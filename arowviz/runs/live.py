"""The growing end of a run, to which rows stream in."""

from dataclasses import replace
from typing import Any

import numpy as np

from arowviz.data.dataset import Dataset
from arowviz.data.joining import join
from arowviz.data.order import stretches
from arowviz.learners.base import NotFinite
from arowviz.runs.checkpoints import Checkpoints
from arowviz.runs.recording import blank, recode, stopped_at
from arowviz.runs.tape import Forgotten, Tape

MEMORY_BYTES = 256 << 20
ROUND_BYTES = 80  # its trace, row number and label
MOST_PARTS, SMALL_PART = 64, 1000  # parts of fewer rows cost more than their rows do, and so are joined


class Head:
    """A tape, and the rounds played since it was made. The owner sees to locking."""

    def __init__(self, tape: Tape, memory: int) -> None:
        self._memory, self._held = memory, 0
        self._resume(tape)

    def _resume(self, tape: Tape) -> None:
        self._tape, self.learner, self._phases = tape, tape.at(len(tape)), list(tape.phases)
        self._checkpoints, self._vocabulary = tape.checkpoints.until(len(tape)), tape.given.vocabulary.copy()
        self._parts: list[Dataset] = []
        self._rounds: list[tuple[np.ndarray, np.ndarray]] = []  # each with the classes that its codes refer to
        self._played = len(tape)

    def __len__(self) -> int:
        return self._tape.forgotten.rounds + self._played

    def extend(self, data: Dataset) -> None:
        if self._tape.stopped:
            raise ValueError(self._tape.stopped)
        if not len(data):
            return
        if not len(self) and not len(self._tape.given):
            self._begin(data)
        self._play(data, self._admit(data))
        self._held += _size(data)
        if self._held > self._memory:
            self._forget()
        elif len(self._parts) > MOST_PARTS and len(self._parts[-MOST_PARTS]) < SMALL_PART:
            self._parts[-MOST_PARTS:] = [join(self._parts[-MOST_PARTS:], "")]

    def _begin(self, data: Dataset) -> None:
        """Only with its first rows has a stream anything to settle "auto" by."""
        stream = self._tape.stream._replace(data=data, shuffle=False, noise=0.0)
        given = data.take([])
        given.name, given.origins = "stream" if data.name == "data" else data.name, None
        self._resume(replace(blank(self.learner, stream, self._tape.test, whole=False), given=given, batches={}))

    def _admit(self, data: Dataset) -> Any:
        """Keep the rows, and return them as the learner's batch."""
        by_position, batch = self.learner.by_position(data), self.learner.admit(data)
        if len(classes := self.learner.classes_) > len(self._phases[-1].classes):
            self._phases.append(self._phases[-1]._replace(start=self._played, classes=classes, dropped=False))
        self._parts.append(self._lined_up(data, by_position))
        return batch

    def _play(self, data: Dataset, batch: Any) -> None:
        """A failure or an interruption keeps the rounds before it."""
        learner = self.learner
        rounds, done = np.empty(len(data), learner.trace_dtype), 0
        self._rounds.append((rounds, learner.classes_))
        self._checkpoints.expect(self._played + len(data), data.X.nnz / len(data))
        try:
            longest = min(learner.stretch_length(data), self._checkpoints.spacing(learner.model_))
            for rows in stretches(np.arange(len(data), dtype=np.uint32), 0, len(data), longest):
                learner.learn(batch, rows, rounds[done:])
                done += len(rows)
                self._checkpoints.offer(self._played + done, learner.model_)
        except (ValueError, KeyboardInterrupt) as error:
            good = self._played + done + (error.played if isinstance(error, NotFinite) else 0)
            tape = stopped_at(self.tape(), good, getattr(error, "what", str(error)))
            interrupted = isinstance(error, KeyboardInterrupt)
            self._resume(replace(tape, order=tape.rows, stopped="" if interrupted else tape.stopped))
            raise error if interrupted else ValueError(tape.stopped) from None
        self._played += len(data)

    def stop(self, reason: str) -> None:
        self._resume(replace(self.tape(), stopped=reason))

    def _lined_up(self, data: Dataset, by_position: bool) -> Dataset:
        part, vocabulary = data.changed(), self._vocabulary
        if by_position:
            vocabulary.extend(map(self.learner.vocabulary_.__getitem__, range(len(vocabulary), data.n_features)))
        rows = data.rows if by_position else data.rows.resorted(vocabulary.add(data.vocabulary.names()))
        part.X, part.vocabulary = rows.matrix(len(vocabulary)), vocabulary
        if data.examples:
            part.classes, part.codes = data.classes, data.codes
            part.examples = data.examples.renumbered(vocabulary.add(data.feature_names), np.arange(len(data.classes)))
        return part

    def tape(self) -> Tape:
        """Everything so far."""
        old, classes = self._tape, self.learner.classes_
        if not self._parts:
            return old
        earlier = old.given.changed()
        earlier.vocabulary, earlier.classes, earlier.codes = self._vocabulary, old.given.classes, old.given.codes
        given = join([earlier, *self._parts], old.given.name)
        given.vocabulary, added = self._vocabulary.copy(), len(given) - len(earlier)
        if earlier.origins is not None:
            given.origins = np.append(earlier.origins, earlier.origins.max(initial=-1) + 1 + np.arange(added))
        parts = [(old.rounds, old.final.classes_), *self._rounds]
        rounds, first = np.concatenate([part for part, _ in parts], dtype=old.rounds.dtype), 0
        for part, known in parts:
            recode(rounds[first : (first := first + len(part))], known, classes)
        self._tape = replace(
            old,
            stream=old.stream._replace(data=given, shuffle=False, noise=0.0),
            given=given,
            order=np.append(old.rows, np.arange(len(earlier), len(given), dtype=np.uint32)),
            planned=None,
            phases=tuple(self._phases),
            final=self.learner.with_model(self.learner.model_.copy()),
            rounds=rounds,
            checkpoints=self._checkpoints.until(len(rounds)),
            batches={},
        )
        self._parts, self._rounds = [], []
        return self._tape

    def _forget(self) -> None:
        """Keep the latest rounds that fill half the budget. The cut depends on the rows alone."""
        tape = self.tape()
        lengths = np.diff(tape.given.X.indptr)[tape.rows[::-1]].astype(np.int64)
        spare = (_size(tape.given) - 12 * tape.given.X.nnz) / len(tape.given)
        kept = max(1, int(np.searchsorted(np.cumsum(12 * lengths + spare), self._memory / 2)))
        self._resume(since(tape, len(tape) - kept))
        self._held = _size(self._tape.given)


def _size(data: Dataset) -> int:
    texts = 0 if data.texts is None else sum(map(len, data.texts))
    return 12 * data.X.nnz + ROUND_BYTES * len(data) + texts


def since(tape: Tape, t: int) -> Tape:
    """`tape` without its first `t` rounds, or the rows that only they used."""
    if t <= 0:
        return tape
    kept, order = np.unique(tape.rows[t:], return_inverse=True)
    given, now = tape.given.take(kept), tape.phase_at(t)
    phases = tuple(
        phase._replace(
            start=max(phase.start - t, 0),
            edits={int(kept.searchsorted(row)): label for row, label in phase.edits.items() if row in kept},
        )
        for phase in tape.phases[now:]
    )
    checkpoints = Checkpoints(tape.at(t).model_, given.X.nnz / max(len(given), 1), len(tape) - t)
    for played, model in zip(tape.checkpoints.rounds, tape.checkpoints.models, strict=False):
        checkpoints.offer(played - t, model)
    gone = (t, *(int(tape.rounds[name][:t].sum()) for name in ("mistake", "update")))
    return replace(
        tape,
        stream=tape.stream._replace(data=given),
        given=given,
        order=order.astype(np.uint32),
        planned=None,
        phases=phases,
        rounds=tape.rounds[t:].copy(),
        checkpoints=checkpoints,
        forgotten=Forgotten(*(old + new for old, new in zip(tape.forgotten, gone, strict=True))),
        batches={},
    )
