"""One of a network's algorithms: a rule, its parameters and its targets."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from arowviz.learners.snow.kernels.layout import BAYES, PERCEPTRON, WINNOW

RULES = {"winnow": WINNOW, "perceptron": PERCEPTRON, "bayes": BAYES}
TITLES = {"winnow": "Winnow", "perceptron": "Perceptron", "bayes": "Naive Bayes"}


@dataclass(frozen=True)
class Algorithm:
    """A node for each of `targets`, or for every class. The numbers are those of `SNoW`."""

    rule: str = "winnow"
    promotion: float = 1.35
    demotion: float = 0.8
    learning_rate: float = 0.1
    threshold: float = 4.0
    initial_weight: float | None = None
    targets: Sequence[Any] | None = None

    def __post_init__(self) -> None:
        if self.rule not in RULES:
            raise ValueError(f"rule must be one of {', '.join(RULES)}, not {self.rule!r}")
        for name in ("promotion", "demotion", "learning_rate"):
            if not 0 < getattr(self, name) < math.inf:
                raise ValueError(f"{name} must be above zero, not {getattr(self, name)!r}")
        if not math.isfinite(self.threshold + (self.initial_weight or 0)):
            raise ValueError("threshold and initial_weight must be finite")
