"""The experiments of the AROW paper, and the claim behind SNoW."""

import itertools
from collections.abc import Iterable
from typing import TYPE_CHECKING

from arowviz.analysis.sweep import Sweep
from arowviz.data.dataset import Dataset
from arowviz.data.selection import keep_classes
from arowviz.data.synthetic import synthetic
from arowviz.learners.gaussian.baselines import Perceptron
from arowviz.learners.snow.learner import SNoW
from arowviz.runs.report import table
from arowviz.runs.run import record
from arowviz.words import numbered

if TYPE_CHECKING:
    import pandas as pd

NOISE = (0, 0.05, 0.1, 0.15, 0.2, 0.3)
FOLDS = 5
_R = "r=0.1|1|10|100|1000|10000"
_PASSES = "passes=1|5"
PAPER_LEARNERS = (
    f"arow:covariance=diagonal,{_R},{_PASSES}",
    f"cw:covariance=diagonal,phi=0.001|0.01|0.1|0.5|1|2,{_PASSES}",
    f"pa:C=0.00001|0.0001|0.001|0.01|0.1|1,{_PASSES}",
    f"sop:covariance=diagonal,{_R},{_PASSES}",
)
SYNTHETIC_LEARNERS = (
    "arow:covariance=full,r=0.1|1|10|100|1000|10000",
    "arow:covariance=diagonal,r=0.1|1|10",
    "cw:covariance=full,phi=0.1|0.5|1",
    "pa:C=0.001|0.01|0.1",
    "sop:covariance=full,r=0.01|1|100",
)
MOST_PAIRED = 10
RELEVANT, WIDTHS = 5, (16, 32, 64, 128, 256, 512, 1024)


def binary_tasks(sets: Iterable[Dataset]) -> dict[str, Dataset]:
    """Each pair of classes or, of more than ten classes, each with its neighbour."""
    names, tasks = [], []
    for data in sets:
        if data.continuous or len(classes := data.classes.tolist()) < 2:
            raise ValueError(f"the study is of classifiers, and {data.name} does not have two classes or more")
        pairs = (
            itertools.combinations(classes, 2)
            if len(classes) <= MOST_PAIRED
            else zip(classes[::2], classes[1::2], strict=False)
        )
        for pair in pairs:
            names.append(data.name if len(classes) == 2 else f"{data.name}: {pair[0]} or {pair[1]}")
            tasks.append(data if len(classes) == 2 else keep_classes(data, pair))
    return dict(zip(numbered(names), tasks, strict=True))


def noise_study(sets: Iterable[Dataset], folds: int = FOLDS) -> Sweep:
    return Sweep(PAPER_LEARNERS, binary_tasks(sets), NOISE, folds=folds)


def synthetic_study(seeds: int = 20) -> Sweep:
    """5,000 training rows of the paper's stream, once validation and test rows are set aside."""
    return Sweep(SYNTHETIC_LEARNERS, synthetic("paper", 7143), 0.1, seeds)


def irrelevant_features(widths: Iterable[int] = WIDTHS, rows: int = 20_000, seeds: int = 3) -> "pd.DataFrame":
    """Mistakes in learning "any of five features", as more and more others are on half of the time."""
    found: dict[str, list[object]] = {"irrelevant": [], "learner": [], "seed": [], "mistakes": []}
    for width, seed in itertools.product(widths, range(seeds)):
        data = synthetic("disjunction", rows, seed=seed, irrelevant=width)
        for name, learner in (("Winnow", littlestones_winnow(width)), ("Perceptron", Perceptron())):
            mistakes = len(record(learner, data).find("mistake"))
            for column, value in zip(found.values(), (width, name, seed, mistakes), strict=True):
                column.append(value)
    return table(found)


def littlestones_winnow(irrelevant: int) -> SNoW:
    """One node that doubles and halves, with weights that start at the threshold over the number of features."""
    weight = 4 / (irrelevant + RELEVANT)
    return SNoW(
        rule="winnow",
        targets=[1],
        promotion=2,
        demotion=0.5,
        initial_weight=weight,
        eligibility=1,
        network="full",
        passes=1,
    )
