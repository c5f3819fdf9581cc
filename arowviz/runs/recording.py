"""Playing rounds for the first time: a whole run, or the rest of one that has been forked."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from arowviz.data.dataset import Dataset
from arowviz.data.labels import class_codes
from arowviz.data.order import check_seed, choose_order, stretches
from arowviz.errors import Progress
from arowviz.learners.base import Learner, NotFinite
from arowviz.runs.checkpoints import Checkpoints
from arowviz.runs.tape import Phase, Stream, Tape
from arowviz.words import listing, shorten

KEEP: Any = type("Keep", (), {"__repr__": lambda _: "KEEP"})()
"""Stands for no new label, since any value could be one."""


def with_flips(data: Dataset, noise: float, seed: int) -> Dataset:
    """The labels that a run with this noise and seed sees."""
    # The flips get a generator of their own, since the seed alone may also have made the data.
    return data.with_noise(noise, [check_seed(seed), 1])


def blank(learner: Learner, stream: Stream, test: Dataset | None, whole: bool = True) -> Tape:
    """A tape on which everything is settled and no round has been played."""
    data = with_flips(stream.data, stream.noise, stream.seed)
    order, notes = choose_order(data, stream.shuffle, stream.seed)
    final = learner.untrained()
    batch, planned = final.begin(data, whole=whole), learner.passes * len(data)
    checkpoints = Checkpoints(final.model_, data.X.nnz / max(len(data), 1), planned)
    phases, rounds = (Phase(0, final.get_params(), final.classes_, {}),), np.empty(0, final.trace_dtype)
    return Tape(
        stream,
        data,
        test,
        order,
        planned,
        phases,
        final,
        rounds,
        checkpoints,
        (*notes, *final.notes_),
        batches={0: batch},
    )


def played(tape: Tape, progress: Progress | None = None) -> Tape:
    """`tape` with the rest of its rounds. Its final learner and its checkpoints are used up."""
    learner, checkpoints, t = tape.final, tape.checkpoints, len(tape)
    most = len(tape.order) if tape.planned is None else tape.planned
    rounds, longest = np.empty(most, learner.trace_dtype), learner.stretch_length(tape.given)
    rounds[:t] = tape.rounds
    while t < most and not (learner.model_.finished and tape.planned is not None):
        if t > len(tape):
            tape.enter(learner, t)
        due = checkpoints.rounds[-1] + checkpoints.spacing(learner.model_)
        ends = (due, t + longest, t + learner.model_.left_in_pass, *(phase.start for phase in tape.phases))
        rows = next(stretches(tape.order, t, most, min(end for end in ends if end > t) - t))
        try:
            learner.learn(tape.batch_of(tape.phase_at(t + 1)), rows, rounds[t:])
        except NotFinite as error:
            return stopped_at(replace(tape, rounds=rounds), t + error.played, str(error))
        t += len(rows)
        checkpoints.offer(t, learner.model_)
        if progress:
            progress(t / most)
    return replace(tape, rounds=rounds[:t])


def stopped_at(tape: Tape, t: int, cause: str) -> Tape:
    """The first `t` rounds. The state is replayed, since the failed round may have spoiled it."""
    phases = tape.phases[: tape.phase_at(t) + 1]
    message = f"The run stopped at round {tape.forgotten.rounds + t + 1:,}: {cause}."
    return replace(tape, rounds=tape.rounds[:t], final=tape.at(t), phases=phases, stopped=message)


def forked(tape: Tape, t: int, label: Any, drop: bool, params: Mapping[str, Any], progress: Progress | None) -> Tape:
    """A tape with the same rounds before `t`, and these changes from there on."""
    learner, row = tape.meeting(t), tape.row(t)
    settings = learner.get_params()
    if unknown := set(params) - set(settings):
        raise ValueError(f"{learner.title} has no setting {listing(unknown)}; it has {', '.join(settings)}")
    changes = {name: value for name, value in params.items() if value != settings[name]}
    if fixed := set(changes) - set(learner.adjustable()):
        raise ValueError(
            f"{listing(fixed)} is settled before round 1; a fork can change "
            f"{listing(learner.adjustable(), 30) or 'no setting'}"
        )
    edits = {} if label is KEEP else {row: tape.given.checked_label(label, learner.regression, learner.classes_)}
    now = tape.phase_at(t)
    own = Phase(t - 1, settings | changes, learner.classes_, tape.phases[now].edits | edits, bool(drop))
    own.enter(learner)

    order, planned, starts = tape.order, tape.planned, np.array([p.start for p in tape.phases[now + 1 :]], int)
    if drop:
        order = order if planned is None else np.resize(order, planned)
        places = t - 1 + np.flatnonzero(order[t - 1 :] == row)
        order, starts = np.delete(order, places), starts - np.searchsorted(places, starts)
        planned = planned and len(order)
    # Classes that arrived later still arrive. Later forks are of a future that is now undone.
    later = [
        own._replace(start=int(start), classes=phase.classes, dropped=False)
        for start, before, phase in zip(starts, tape.phases[now:], tape.phases[now + 1 :], strict=False)
        if len(phase.classes) > len(before.classes) and start < len(order)
    ]
    for phase in later:
        if phase.start == own.start:
            phase.enter(learner)
    rounds = tape.rounds[: t - 1].copy()
    phases = (*tape.phases[: now + 1], own, *later)
    fate = "dropped" if drop else f"labelled {shorten(label)}"
    said = [f"row {tape.given.row_number(row):,} is {fate}"] if drop or edits else []
    said += [f"{name} is {value}" for name, value in changes.items()]
    note = f"From round {tape.forgotten.rounds + t:,}, {' and '.join(said) or 'nothing changes'}."
    fork = replace(
        tape,
        order=order,
        planned=planned,
        phases=phases,
        final=learner,
        rounds=rounds,
        batches={},
        stopped="",
        checkpoints=tape.checkpoints.until(t - 1),
        notes=(*tape.notes, note),
    )
    fork = played(fork, progress)
    # Rounds name classes by their place among the last ones.
    recode(fork.rounds[: t - 1], tape.final.classes_, fork.final.classes_)
    for phase, end in zip(fork.phases[now + 1 :], [*(phase.start for phase in later), None], strict=False):
        recode(fork.rounds[phase.start : end], phase.classes, fork.final.classes_)
    return fork


def recode(rounds: np.ndarray, old: np.ndarray, new: np.ndarray) -> None:
    """Turn the class codes in `rounds` from places in `old` to places in `new`."""
    if len(old) not in (0, len(new)):
        codes = np.append(class_codes(old, new), -1)
        for name in {"prediction", "rival"} & set(rounds.dtype.names or ()):
            rounds[name] = codes[rounds[name]]
