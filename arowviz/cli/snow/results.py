"""Predictions in the original program's output formats."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from arowviz.cli.snow.flags import Options
from arowviz.data.dataset import Dataset
from arowviz.data.labels import NO_LABEL
from arowviz.learners.classifier import softmax
from arowviz.learners.snow.algorithm import TITLES
from arowviz.learners.snow.kernels.predict import REST
from arowviz.learners.snow.learner import SNoW
from arowviz.learners.snow.network_file import numbers_of

_COLUMNS = {"allpredictions": (), "allactivations": (0, 1, 2), "allboth": (0, 1, 2), "softmax": (2,), "errors": (0, 1)}


class Outcome(NamedTuple):
    activation: np.ndarray
    score: np.ndarray
    winner: int
    right: bool


class Report:
    """Takes the outcomes of a test in order, and gives the lines of its results and of its error file."""

    def __init__(self, snow: SNoW, data: Dataset, options: Options) -> None:
        assert data.examples
        self._snow, self._labels, self._options = snow, data.examples.labels, options
        self._presented = self._suppressed = self._right = 0
        self.errors = ["Algorithms:", *self._algorithms(), ""]

    def opening(self) -> list[str]:
        return ["Algorithm information:", *self._algorithms()]

    def example(self, outcome: Outcome) -> list[str]:
        row, mode, classes = self._presented, self._options.output, self._snow.classes_
        self._presented += 1
        self._suppressed += outcome.winner == NO_LABEL
        self._right += bool(outcome.right)
        if mode == "winners":
            return [self._prediction(outcome.winner)]
        if mode == "accuracy" and (outcome.right or not self._options.errors):
            return []
        labels = self._labels.entries(row)[0].tolist() if self._options.labelled else []
        named = ", ".join(str(classes[code]) for code in labels)
        if mode != "accuracy":
            heading = f"Example {row + 1} " + (f"Label: {named}" if labels else "Not labeled.")
            return [heading, *self._rows(outcome, labels, mode), ""]
        if labels:
            heading = f"Ex: {row + 1} Prediction: {self._prediction(outcome.winner)} Label: {named}"
            self.errors += [heading, *self._rows(outcome, labels, "errors"), ""]
        return []

    def summary(self) -> list[str]:
        if not self._options.labelled:
            return []
        answered = self._presented - self._suppressed
        accuracy = f"{100 * self._right / answered:.4g}%" if answered else "undefined"
        lines = [
            f"{self._presented} test examples presented",
            f"Overall Accuracy - {accuracy}  ({self._right} / {answered})",
        ]
        if self._suppressed:
            lines.insert(1, f"{self._suppressed} predictions suppressed")
            lines.append(f" Prediction Rate - {100 * answered / self._presented:.4g}%")
        return lines

    def _algorithms(self) -> Iterator[str]:
        for algorithm in self._snow.model_.algorithms:
            numbers = ", ".join(f"{value:.4g}" for value in numbers_of(algorithm))
            yield f"{TITLES[algorithm.rule]}: ({numbers}) Targets: {_ranges(np.unique(algorithm.targets or []))}"

    def _prediction(self, winner: int) -> str:
        if self._snow.model_.single_target:
            return "negative" if winner == REST else "positive"
        return "no prediction" if winner == NO_LABEL else str(self._snow.classes_[winner])

    def _rows(self, outcome: Outcome, labels: list[int], mode: str) -> Iterator[str]:
        activation, score, clouds = outcome.activation, outcome.score, self._snow.model_.clouds
        table = (score, np.exp(activation) if clouds.logarithmic else activation, softmax(activation[None])[0])
        ranked = np.lexsort((-activation, -score * (not clouds.alike)))
        for code in ranked[activation[ranked] > -np.inf][: self._options.most_rows]:
            chosen = f"\t{int(code == outcome.winner)}" * (mode in ("allpredictions", "allboth"))
            numbers = "".join(f"{table[column][code]:14.5g}" for column in _COLUMNS[mode])
            yield f"{self._snow.classes_[code]}:{chosen}{numbers}{'*' * (code in labels)}"


def _ranges(ids: np.ndarray) -> str:
    spans = np.split(ids, np.flatnonzero(np.diff(ids) > 1) + 1)
    return ",".join(f"{span[0]}" + f"-{span[-1]}" * (len(span) > 1) for span in spans)
