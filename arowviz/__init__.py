"""arowviz, a debugger for online learning."""

import importlib
from typing import TYPE_CHECKING, Any

from arowviz.data.dataset import Dataset
from arowviz.data.load import load
from arowviz.data.samples import sample
from arowviz.data.selection import hold_out, keep_classes, one_against_rest
from arowviz.data.synthetic import synthetic
from arowviz.errors import DataError
from arowviz.learners.gaussian.arow import AROW, AROWRegressor, KernelAROW
from arowviz.learners.gaussian.baselines import CW, SCW, PassiveAggressive, Perceptron, SecondOrderPerceptron
from arowviz.learners.gaussian.own_rule import Rule
from arowviz.learners.snow.algorithm import Algorithm
from arowviz.learners.snow.learner import SNoW
from arowviz.learners.snow.network_file import read_network, write_network
from arowviz.runs.run import Run, open_run, record

if TYPE_CHECKING:
    from arowviz.analysis.checks import check_learner
    from arowviz.analysis.corrections import Corrections
    from arowviz.analysis.streaming import merge, train_shards, train_streaming
    from arowviz.analysis.suspects import suspects
    from arowviz.analysis.sweep import Sweep, mean_ranks, sweep
    from arowviz.dashboard.page import Dashboard
    from arowviz.export.figures import save_chart
    from arowviz.export.replay import save_replay
    from arowviz.export.tables import save_table
    from arowviz.views.playhead import Playhead
    from arowviz.views.transport import Transport
    from arowviz.views.view import View

__all__ = [
    "AROW",
    "CW",
    "SCW",
    "AROWRegressor",
    "Algorithm",
    "Corrections",
    "Dashboard",
    "DataError",
    "Dataset",
    "KernelAROW",
    "PassiveAggressive",
    "Perceptron",
    "Playhead",
    "Rule",
    "Run",
    "SNoW",
    "SecondOrderPerceptron",
    "Sweep",
    "Transport",
    "View",
    "check_learner",
    "hold_out",
    "keep_classes",
    "load",
    "mean_ranks",
    "merge",
    "one_against_rest",
    "open_run",
    "read_network",
    "record",
    "sample",
    "save_chart",
    "save_replay",
    "save_table",
    "suspects",
    "sweep",
    "synthetic",
    "train_shards",
    "train_streaming",
    "write_network",
]


# Imported on first use, since Panel alone takes longer than all the rest.
_LATER = {
    "check_learner": "analysis.checks",
    "Corrections": "analysis.corrections",
    "merge": "analysis.streaming",
    "train_shards": "analysis.streaming",
    "train_streaming": "analysis.streaming",
    "suspects": "analysis.suspects",
    "Sweep": "analysis.sweep",
    "mean_ranks": "analysis.sweep",
    "sweep": "analysis.sweep",
    "save_chart": "export.figures",
    "save_replay": "export.replay",
    "save_table": "export.tables",
    "Dashboard": "dashboard.page",
    "View": "views.view",
    "Playhead": "views.playhead",
    "Transport": "views.transport",
}


def __getattr__(name: str) -> Any:
    if name in _LATER:
        return getattr(importlib.import_module(f"arowviz.{_LATER[name]}"), name)
    raise AttributeError(f"module 'arowviz' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
