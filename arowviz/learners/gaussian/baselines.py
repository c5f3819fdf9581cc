"""The learners that AROW is compared with, and its successors."""

import math
from typing import Any

import param

from arowviz.learners.base import positive
from arowviz.learners.gaussian.arow import AROW_STEP, regularisation
from arowviz.learners.gaussian.forms import Separate
from arowviz.learners.gaussian.kernels import rules
from arowviz.learners.gaussian.learner import RuleClassifier, SecondOrder


def _aggressiveness() -> Any:
    return positive(
        1.0, "A smaller C takes smaller steps, which suits noisy labels.", label="C", softbounds=(0.001, 100)
    )


def _confidence() -> Any:
    return positive(1.0, "The margin to aim for, in units of its uncertainty: Φ⁻¹(η).", label="phi")


def _cap_and_slack(variant: str, C: float) -> tuple[float, float]:
    return float(C) if variant == "I" else math.inf, 1 / (2 * C) if variant == "II" else 0.0


class Perceptron(RuleClassifier):
    """Adds each row on which it is wrong (Rosenblatt, 1958)."""

    def rule(self) -> rules.Rule:
        return rules.PerceptronRule(1.0)


class PassiveAggressive(RuleClassifier):
    """The least change that gives the row a margin of 1 (Crammer and others, 2006)."""

    variant = param.Selector(
        default="I", objects=["hard", "I", "II"], doc="Hard takes the whole step, I caps it at C, II damps it."
    )
    C = _aggressiveness()

    @property
    def title(self) -> str:
        return "PA" if self.variant == "hard" else f"PA-{self.variant}"

    @property
    def formula(self) -> str:
        steps = {"hard": "(1 − {m}) / {v}", "I": "min({C}, (1 − {m}) / {v})", "II": "(1 − {m}) / ({v} + 1 / (2·{C}))"}
        return steps[self.variant]

    def rule(self) -> rules.Rule:
        return rules.PassiveAggressiveRule(*_cap_and_slack(self.variant, self.C))


class SecondOrderPerceptron(SecondOrder, RuleClassifier):
    """A Perceptron in the metric of its past mistakes (Cesa-Bianchi, Conconi and Gentile, 2005)."""

    r = regularisation()

    title = "SOP"
    formula = AROW_STEP
    projected = Separate
    weighs_rows = False
    # Its update jumps at a margin of zero, which symmetric rows reach up to rounding. Without
    # blocks, that rounding is the same however the rounds are cut into calls.
    blocked = False

    def rule(self) -> rules.Rule:
        return rules.SecondOrderRule(float(self.r))


class CW(SecondOrder, RuleClassifier):
    """Confidence-weighted learning: trusts every label (Dredze, Crammer and Pereira, 2008)."""

    variant = param.Selector(
        objects=["variance", "stdev"], doc="Aim for a margin of phi times the variance, or its square root."
    )
    phi = _confidence()

    weighs_rows = False
    blocked = False  # on noisy labels CW amplifies rounding, which must then not depend on where calls are cut

    def rule(self) -> rules.Rule:
        if self.variant == "variance":
            return rules.VarianceCWRule(float(self.phi))
        return rules.DeviationCWRule(float(self.phi), math.inf, 0.0)


class SCW(SecondOrder, RuleClassifier):
    """Soft confidence-weighted learning: CW that may fall short of its aim (Wang, Zhao and Hoi, 2012)."""

    variant = param.Selector(objects=["I", "II"], doc="I caps the step at C, and II damps it.")
    C = _aggressiveness()
    phi = _confidence()

    weighs_rows = False
    blocked = CW.blocked

    @property
    def title(self) -> str:
        return f"SCW-{self.variant}"

    def rule(self) -> rules.Rule:
        return rules.DeviationCWRule(float(self.phi), *_cap_and_slack(self.variant, self.C))
