"""A run as tables and in words."""

from typing import TYPE_CHECKING, Any

import numpy as np

from arowviz.data.labels import decode
from arowviz.learners.classifier import Classifier
from arowviz.runs.replay import History, history
from arowviz.runs.tape import Tape
from arowviz.words import count, number, percent

if TYPE_CHECKING:
    import pandas as pd


def table(columns: dict[str, Any], rounds: Any = None) -> "pd.DataFrame":
    import pandas as pd  # slow to import, and many commands need no table

    return pd.DataFrame(columns, index=None if rounds is None else pd.Index(rounds, name="round"))


def all_rounds(run: Tape) -> range:
    return range(run.forgotten.rounds + 1, run.forgotten.rounds + len(run) + 1)


def trace_columns(run: Tape) -> dict[str, np.ndarray]:
    """What the learner recorded of each round."""
    own = {name: run.rounds[field] for name, field in run.final.traced().items()}
    return {"error": run.rounds["margin"], **own} if run.final.regression else own


def trace(run: Tape) -> "pd.DataFrame":
    columns: dict[str, Any] = {"row": run.rows.astype(np.int64), "label": run.y}
    if run.final.regression:
        columns["prediction"] = run.y.astype(np.float64) + run.rounds["margin"]
    else:
        columns["prediction"] = decode(run.rounds["prediction"], run.final.classes_)
    flips = {} if run.flipped is None else {"flipped": run.flipped}
    return table(columns | trace_columns(run) | flips, all_rounds(run))


def activations(run: Tape, t: int) -> "pd.DataFrame":
    import pandas as pd

    learner = run.meeting(t)
    if not isinstance(learner, Classifier):
        raise ValueError(f"{learner.title} predicts a number, so it has no targets")
    found = learner.activations(run.batch_of(run.phase_at(t)), run.rows[t - 1 : t])
    columns = {
        "activation": found.activation[0],
        "threshold": found.threshold,
        "sigmoid": found.sigmoid[0],
        "softmax": found.softmax[0],
    }
    targets = pd.DataFrame(columns, index=pd.Index(learner.classes_, name="target", tupleize_cols=False))
    return targets[targets["activation"] > -np.inf]


def losses(run: Tape, clean: bool = False) -> np.ndarray:
    """By round: whether it was a mistake, against the labels as seen or before noise.

    For regression, the squared error.
    """
    if run.final.regression:
        return run.rounds["margin"] ** 2
    if not clean or run.flipped is None:
        return run.rounds["mistake"]
    return np.where(run.flipped, run.rounds["prediction"] != run.clean_labels, run.rounds["mistake"])


def running_loss(run: Tape, clean: bool = False) -> np.ndarray:
    """The total after each round, from round 0."""
    kind = np.float64 if run.final.regression else np.int32 if run.forgotten.rounds < 2**30 else np.int64
    totals = np.zeros(len(run) + 1, kind)
    np.cumsum(losses(run, clean), out=totals[1:])
    return totals if clean or run.final.regression else totals + run.forgotten.mistakes


def windowed(totals: np.ndarray, rounds: np.ndarray, window: int) -> np.ndarray:
    """The mean loss over the `window` rounds up to each of `rounds`."""
    starts = np.maximum(rounds - window, 0)
    with np.errstate(invalid="ignore"):
        return (totals[rounds] - totals[starts]) / (rounds - starts)


def errors(run: Tape, window: int) -> "pd.DataFrame":
    if window < 1:
        raise ValueError(f"the window must be at least one round, not {window!r}")
    columns, rounds = dict[str, np.ndarray](), np.arange(1, len(run) + 1)
    for prefix, clean in [("", False), *[("clean_", True)] * (run.flipped is not None)]:
        totals = running_loss(run, clean)
        counted = rounds + run.forgotten.rounds * (not clean and not run.final.regression)
        columns |= {
            f"{prefix}cumulative": totals[1:] / counted,
            f"{prefix}windowed": windowed(totals, rounds, int(window)),
        }
    return table(columns, all_rounds(run))


def held_out_error(run: Tape) -> History:
    """Along the run: the share of test rows predicted wrongly or, for regression, the mean squared error."""
    test: Any = run.test
    if test is None:
        raise ValueError("the run has no test data; give record a test set")
    final: Any = run.final
    batch, truth = final.encode(test), test.y.astype(np.float64) if final.regression else final.codes_of(test)

    def error(learner: Any) -> float:
        if learner.regression:
            return np.mean((learner.scores(batch)[:, 0] - truth) ** 2)
        return np.mean((learner.winners(batch) != truth) | (truth < 0))

    cost = len(test) * final.model_.round_cost(test.X.nnz / max(len(test), 1))
    return history(run, error, int(np.clip(2e9 / max(cost, 1), 12, 100)))


def summary(run: Tape, test_score: float | None) -> list[str]:
    lines = [f"{run.title} on {run.data.summary()}", *run.data.notes, *run.notes]
    gone = run.forgotten
    rounds = count(gone.rounds + len(run), "round")
    if run.final.regression:
        error = np.sqrt(np.mean(losses(run))) if len(run) else np.nan
        lines.append(f"{rounds}, with a root mean squared error of {number(error)}")
    else:
        mistakes, updates = gone.mistakes + run.rounds["mistake"].sum(), gone.updates + run.rounds["update"].sum()
        share = percent(mistakes / max(gone.rounds + len(run), 1))
        lines.append(f"{rounds}, {count(mistakes, 'mistake')} ({share}), {count(updates, 'update')}")
    if gone.rounds:
        lines.append(f"The rounds before {gone.rounds + 1:,} are forgotten.")
    if run.test is not None and test_score is not None:
        score = f"R² {number(test_score)}" if run.final.regression else f"accuracy {test_score:.2%}"
        lines.append(f"Test {score} on {count(len(run.test), 'row')} of {run.test.name}")
    return lines + [run.stopped] * bool(run.stopped)
