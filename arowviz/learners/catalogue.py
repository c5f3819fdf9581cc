"""The learners by name, and their settings as text."""

import re
from typing import Any

import param

from arowviz.learners.base import Learner
from arowviz.learners.gaussian.arow import AROW, AROWRegressor, KernelAROW
from arowviz.learners.gaussian.baselines import CW, SCW, PassiveAggressive, Perceptron, SecondOrderPerceptron
from arowviz.learners.snow.learner import SNoW

LEARNERS: dict[str, type[Learner]] = {
    "arow": AROW,
    "snow": SNoW,
    "perceptron": Perceptron,
    "pa": PassiveAggressive,
    "sop": SecondOrderPerceptron,
    "cw": CW,
    "scw": SCW,
    "kernel-arow": KernelAROW,
    "arow-regressor": AROWRegressor,
}
_SWITCHES = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def settings_of(kind: type[Learner]) -> dict[str, param.Parameter]:
    """The hyperparameters that a form or a command line can set."""
    simple = (param.Number, param.Selector, param.Boolean)
    return {name: setting for name, setting in kind.param.objects(False).items() if isinstance(setting, simple)}


def make_learner(description: str) -> Learner:
    """A learner from text such as "arow" or "arow:r=10,covariance=diagonal"."""
    learner, grid = make_grid(description)
    if grid:
        raise ValueError(f"{next(iter(grid))} has several values, which only a sweep takes")
    return learner


def describe_settings(learner: Learner) -> str:
    """The text from which `make_learner` makes it, as far as text can say."""
    name = next((name for name, kind in LEARNERS.items() if type(learner) is kind), learner.title)
    changed = [
        f"{key}={getattr(learner, key)}"
        for key, setting in settings_of(type(learner)).items()
        if getattr(learner, key) != setting.default
    ]
    return f"{name}:{','.join(changed)}".removesuffix(":")


def make_grid(description: str) -> tuple[Learner, dict[str, list[Any]]]:
    """A learner and the settings that have several values, from text such as "arow:r=0.1|1|10,passes=2"."""
    name, _, rest = description.partition(":")
    name = name.strip().lower()
    by_class_name = {kind.__name__.lower(): kind for kind in LEARNERS.values()}
    kind = LEARNERS.get(name) or by_class_name.get(name)
    if kind is None:
        raise ValueError(f"there is no learner called {name!r}; choose from {', '.join(LEARNERS)}")
    settings, values = settings_of(kind), {}
    for item in filter(str.strip, rest.split(",")):
        key, _, text = item.partition("=")
        key = key.strip().replace("-", "_")
        if key not in settings:
            raise ValueError(f"{name} has no setting {key!r}; it has {', '.join(settings)}")
        values[key] = list(dict.fromkeys(parse_setting(settings[key], one) for one in re.split("[|/]", text)))
    fixed = {key: options[0] for key, options in values.items() if len(options) == 1}
    return kind(**fixed), {key: options for key, options in values.items() if key not in fixed}


def parse_setting(setting: param.Parameter, text: str) -> Any:
    """The value that `text` gives `setting`, or a ValueError that says what it accepts."""
    word = text.strip().lower()
    if isinstance(setting, param.Number):
        return _parse_number(setting, word)
    choices = _SWITCHES if isinstance(setting, param.Boolean) else {str(o).lower(): o for o in setting.objects}
    if word not in choices:
        raise ValueError(f"{setting.label} must be one of {', '.join(choices)}, not {text!r}")
    return choices[word]


def _parse_number(setting: param.Number, word: str) -> float | None:
    if setting.allow_None and word in ("", "auto", "none"):
        return None
    whole, (low, high) = isinstance(setting, param.Integer), setting.bounds
    try:
        value = int(word.replace("_", "")) if whole else float(word.replace("−", "-"))
        if (low <= value <= high) if all(setting.inclusive_bounds) else (low < value < high):
            return value
    except ValueError:
        pass
    span = f" from {low:,} to {high:,}" if all(setting.inclusive_bounds) else " above 0" if low == 0 else ""
    raise ValueError(f"{setting.label} must be a {'whole ' * whole}number{span}, not {word!r}")
