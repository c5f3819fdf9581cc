"""arowviz, a debugger for online learning."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from arowviz.analysis.checks import check_learner
    from arowviz.analysis.corrections import Corrections
    from arowviz.analysis.streaming import merge, train_shards, train_streaming
    from arowviz.analysis.suspects import suspects
    from arowviz.analysis.sweep import Sweep, mean_ranks, sweep
    from arowviz.dashboard.page import Dashboard
    from arowviz.data.dataset import Dataset
    from arowviz.data.load import load
    from arowviz.data.samples import sample
    from arowviz.data.selection import hold_out, keep_classes, one_against_rest
    from arowviz.data.synthetic import synthetic
    from arowviz.errors import DataError
    from arowviz.export.figures import save_chart
    from arowviz.export.replay import save_replay
    from arowviz.export.tables import save_table
    from arowviz.learners.gaussian.arow import AROW, AROWRegressor, KernelAROW
    from arowviz.learners.gaussian.baselines import CW, SCW, PassiveAggressive, Perceptron, SecondOrderPerceptron
    from arowviz.learners.gaussian.own_rule import Rule
    from arowviz.learners.snow.algorithm import Algorithm
    from arowviz.learners.snow.learner import SNoW
    from arowviz.learners.snow.network_file import read_network, write_network
    from arowviz.runs.run import Run, open_run, record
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

# Each is imported on first use, so that a program or a command loads only the libraries that it needs.
_HOMES = {
    "analysis.checks": ["check_learner"],
    "analysis.corrections": ["Corrections"],
    "analysis.streaming": ["merge", "train_shards", "train_streaming"],
    "analysis.suspects": ["suspects"],
    "analysis.sweep": ["Sweep", "mean_ranks", "sweep"],
    "dashboard.page": ["Dashboard"],
    "data.dataset": ["Dataset"],
    "data.load": ["load"],
    "data.samples": ["sample"],
    "data.selection": ["hold_out", "keep_classes", "one_against_rest"],
    "data.synthetic": ["synthetic"],
    "errors": ["DataError"],
    "export.figures": ["save_chart"],
    "export.replay": ["save_replay"],
    "export.tables": ["save_table"],
    "learners.gaussian.arow": ["AROW", "AROWRegressor", "KernelAROW"],
    "learners.gaussian.baselines": ["CW", "SCW", "PassiveAggressive", "Perceptron", "SecondOrderPerceptron"],
    "learners.gaussian.own_rule": ["Rule"],
    "learners.snow.algorithm": ["Algorithm"],
    "learners.snow.learner": ["SNoW"],
    "learners.snow.network_file": ["read_network", "write_network"],
    "runs.run": ["Run", "open_run", "record"],
    "views.playhead": ["Playhead"],
    "views.transport": ["Transport"],
    "views.view": ["View"],
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            globals()[name] = getattr(importlib.import_module(f"arowviz.{home}"), name)
            return globals()[name]
    raise AttributeError(f"module 'arowviz' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
