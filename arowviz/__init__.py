"""arowviz, a debugger for online learning."""

from typing import TYPE_CHECKING, Any

from arowviz.data.dataset import Dataset
from arowviz.data.load import load
from arowviz.data.samples import sample
from arowviz.data.selection import hold_out, keep_classes, one_against_rest
from arowviz.data.synthetic import synthetic
from arowviz.errors import DataError
from arowviz.learners.gaussian.arow import AROW, AROWRegressor, KernelAROW
from arowviz.learners.gaussian.baselines import CW, SCW, PassiveAggressive, Perceptron, SecondOrderPerceptron
from arowviz.learners.snow.algorithm import Algorithm
from arowviz.learners.snow.learner import SNoW
from arowviz.learners.snow.network_file import read_network, write_network
from arowviz.runs.run import Run, record

if TYPE_CHECKING:
    from arowviz.dashboard.page import Dashboard

__all__ = [
    "AROW",
    "CW",
    "SCW",
    "AROWRegressor",
    "Algorithm",
    "Dashboard",
    "DataError",
    "Dataset",
    "KernelAROW",
    "PassiveAggressive",
    "Perceptron",
    "Run",
    "SNoW",
    "SecondOrderPerceptron",
    "hold_out",
    "keep_classes",
    "load",
    "one_against_rest",
    "read_network",
    "record",
    "sample",
    "synthetic",
    "write_network",
]


def __getattr__(name: str) -> Any:
    if name == "Dashboard":  # Panel takes longer to import than all the rest
        from arowviz.dashboard.page import Dashboard

        return Dashboard
    raise AttributeError(f"module 'arowviz' has no attribute {name!r}")
