"""What is wrong with a learner that someone has written."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from arowviz.data.dataset import Dataset
from arowviz.data.synthetic import synthetic
from arowviz.learners.base import Learner
from arowviz.learners.gaussian.own_rule import Rule
from arowviz.learners.outside import as_learner
from arowviz.runs.run import Run, record


class _Fault(Exception):
    pass


def check_learner(learner: Any) -> list[str]:
    """The faults found, in words; an empty list if there are none. Takes whatever `record` takes."""
    try:
        learner = as_learner(learner)
    except TypeError as error:
        return [str(error)]
    faults: dict[str, str] = {}
    for check in _CHECKS:
        try:
            with warnings.catch_warnings(action="ignore"):
                check(learner)
        except _Fault as fault:
            faults.setdefault(str(fault), str(fault))
        except Exception as error:  # the author's code may raise anything
            faults.setdefault(str(error), f"{check.__doc__} {type(error).__name__}: {error}")
    return list(faults.values())


def _run(learner: Learner, data: Dataset | None = None) -> Run:
    run = record(learner, synthetic("line" if learner.regression else "separable", 200) if data is None else data)
    if run.stopped:
        raise _Fault(f"It gives NaN or infinity on {run.data.name.lower()}. {run.stopped}")
    return run


def _steps_soundly(learner: Learner) -> None:
    """Calling step fails."""
    if not isinstance(learner, Rule):
        return
    for margin in (-3.0, 0.0, 0.5, 1.0, 4.0):
        for variance in (1e-3, 1.0, 50.0):
            step, call = learner.step(margin, variance), f"step({margin}, {variance})"
            if not isinstance(step, tuple) or len(step) != 2 or not np.isfinite(step).all():
                raise _Fault(f"{call} gives {step!r}; it must give two finite numbers, (alpha, c).")
            if step[1] < 0:
                raise _Fault(f"{call} gives c = {step[1]:g}; a negative c can make a variance negative.")
            if step[0] < 0 and margin <= 0:
                raise _Fault(f"{call} gives alpha = {step[0]:g}, which moves away from the label on a mistake.")


def _learns(learner: Learner) -> None:
    """Learning fails."""
    run = _run(learner)
    if (score := run.learner.score(run.data)) < 0.7:
        raise _Fault(f"It does not learn: it scores {score:.2f} on 200 easy rows that it was trained on.")


def _repeats_itself(learner: Learner) -> None:
    """Learning twice fails."""
    first = _run(learner).trace
    if not first.equals(_run(learner).trace):
        raise _Fault(
            "Two runs on the same rows differ, so rewinding cannot be exact. Seed its randomness, "
            "and keep its state on self."
        )


def _rewinds(learner: Learner) -> None:
    """Rewinding fails."""
    run = _run(learner)
    early, expected = run.at(50), _run(learner, run.data.take(range(50))).learner
    run.at(120).partial_fit(run.data)
    for _ in range(2 * (learner.passes == 1)):
        if not np.array_equal(early.predict(run.data), expected.predict(run.data)):
            raise _Fault(
                "A copy changes when it predicts or when another learns. Keep all state on self, and "
                "change it only in update."
            )


def _takes_odd_rows(learner: Learner) -> None:
    """An empty or repeated row fails."""
    _run(
        learner,
        Dataset(
            [[0, 0], [1, 0], [1, 0], [0, 0], [0, 1e3], [1e-3, 0]], [0, 1, 0, 1, 0, 1], name="empty and repeated rows"
        ),
    )


_CHECKS: list[Callable[[Learner], None]] = [_steps_soundly, _learns, _repeats_itself, _rewinds, _takes_odd_rows]
