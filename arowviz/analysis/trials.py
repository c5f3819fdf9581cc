"""One split of one data set at one noise level, which every learner of a sweep meets alike."""

from typing import Any, NamedTuple

import numpy as np

from arowviz.data.dataset import Dataset
from arowviz.data.joining import join
from arowviz.data.order import check_seed
from arowviz.learners.base import Learner
from arowviz.runs.recording import blank, played, with_flips
from arowviz.runs.report import running_loss
from arowviz.runs.tape import Stream

CURVE_POINTS = 40
TEST_ONE_IN, VALIDATION_ONE_IN = 5, 8


class Trial(NamedTuple):
    data: str
    noise: float
    repeat: int  # the seed, or the fold
    folds: int | None


def split(data: Dataset, trial: Trial) -> tuple[Dataset, Dataset, Dataset]:
    """Shuffled training rows, rows to choose settings on, and rows for the reported error."""
    rows = np.random.default_rng([0 if trial.folds else check_seed(trial.repeat), 4]).permutation(len(data))
    held = np.arange(len(data)) % (trial.folds or TEST_ONE_IN) == (trial.repeat if trial.folds else 0)
    rest = np.random.default_rng([trial.repeat, 5]).permutation(rows[~held])
    cut = -(-len(rest) // VALIDATION_ONE_IN)
    if cut >= len(rest):
        raise ValueError(f"{data.name} has too few rows to train, validate and test on")
    test = data.take(rows[held])
    test.name = f"{data.name} (held out)"
    return data.take(rest[cut:]), data.take(rest[:cut]), test


def outcomes(data: Dataset, trial: Trial, learners: dict[int, Learner]) -> dict[int, dict[str, Any]]:
    """A result for each cell. One that fails has its cause in place of numbers."""
    try:
        train, validation, test = split(data, trial)
        stream = Stream(with_flips(train, trial.noise, trial.repeat), False, trial.repeat, 0.0)
        held = join([validation, test], test.name)
    except ValueError as error:
        return dict.fromkeys(learners, _failed(error))
    results = {}
    for cell, learner in learners.items():
        try:
            run = played(blank(learner, stream, None))
            if run.stopped:
                raise ValueError(run.stopped)
            rounds = np.ceil(np.arange(1, CURVE_POINTS + 1) * len(run) / CURVE_POINTS).astype(np.int64)
            losses = _losses(run.final, held)
            results[cell] = {
                "rounds": len(run),
                "mistakes": np.nan if learner.regression else int(np.count_nonzero(run.rounds["mistake"])),
                "validation_error": float(losses[: len(validation)].mean()),
                "test_error": float(losses[len(validation) :].mean()),
                "failure": "",
                "curve": (running_loss(run, clean=True)[rounds] / rounds).round(6).tolist(),
            }
        except Exception as error:  # a user's learner may raise anything
            results[cell] = _failed(error)
    return results


def _losses(learner: Any, data: Dataset) -> np.ndarray:
    return (learner.predict(data) - data.y.astype(np.float64)) ** 2 if learner.regression else ~learner.marks(data)[0]


def _failed(error: Exception) -> dict[str, Any]:
    numbers = dict.fromkeys(("rounds", "mistakes", "validation_error", "test_error"), np.nan)
    return numbers | {"failure": str(error) or type(error).__name__, "curve": [np.nan] * CURVE_POINTS}
