"""A learner that follows a cursor along a run."""

from arowviz.learners.base import Learner
from arowviz.runs.run import Run


class Replay:
    """Plays on from the state in hand where it can, so a step forward costs one round."""

    def __init__(self, run: Run) -> None:
        self._run, self._round, self._learner = run, 0, run.at(0)

    def at(self, t: int) -> Learner:
        """Like `Run.at`, but the learner is only lent: the next call changes it."""
        start, model = self._run.checkpoint_before(t)
        if (
            not start - self._run.checkpoints.spacing(model) // 4 <= self._round <= t
            or t == len(self._run) > self._round
        ):
            self._round, self._learner.model_ = start, model.copy()
        self._run.replay(self._learner, self._round, t)
        self._round = t
        return self._learner
