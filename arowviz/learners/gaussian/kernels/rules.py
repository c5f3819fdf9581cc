"""Scalar update rules: from a round's margin and variance to (alpha, c).

The mean then moves by alpha·y·Σx and the precision grows by c·xx'. A rule is a named tuple of its
hyperparameters with a `step` method, and Numba compiles each loop once for each rule's type.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

from numba.extending import overload

from arowviz.compiled import uncached

PASSIVE = (0.0, 0.0)
COLLAPSED = 1e-150  # CW shrinks variances without limit on noisy labels; squares of less would underflow


class Rule(Protocol):
    def step(self, margin: float, variance: float) -> tuple[float, float]: ...


def apply_rule(self: Rule, margin: float, variance: float) -> tuple[float, float]:
    return self.step(margin, variance)


@overload(apply_rule, strict=False, jit_options={"error_model": "numpy", "forceinline": True})
def _compile_rule(self: Any, margin: Any, variance: Any) -> Callable[..., tuple[float, float]]:
    return self.instance_class.step


def compiled_for(loop: Any, rule: Rule) -> Any:
    """The loop for one of these rules. A user's rule may be edited at any time, so its loops are not cached on disk."""
    return loop if type(rule).__module__ == __name__ else uncached(loop)


class AROWRule(NamedTuple):
    """Crammer, Kulesza and Dredze (2009), Figure 1."""

    r: float

    def step(self, margin: float, variance: float) -> tuple[float, float]:
        if margin >= 1:
            return PASSIVE
        return (1 - margin) / (variance + self.r), 1 / self.r


class LeastSquaresRule(NamedTuple):
    """AROW for regression, where the margin is prediction minus label."""

    r: float

    def step(self, margin: float, variance: float) -> tuple[float, float]:
        return -margin / (variance + self.r), 1 / self.r


class PerceptronRule(NamedTuple):
    rate: float

    def step(self, margin: float, variance: float) -> tuple[float, float]:
        return PASSIVE if margin > 0 else (self.rate, 0.0)


class PassiveAggressiveRule(NamedTuple):
    """PA has neither cap nor slack, PA-I a cap of C, and PA-II a slack of 1/(2C)."""

    cap: float
    slack: float

    def step(self, margin: float, variance: float) -> tuple[float, float]:
        if margin >= 1:
            return PASSIVE
        return min(self.cap, (1 - margin) / (variance + self.slack)), 0.0


class SecondOrderRule(NamedTuple):
    """AROW's step, taken on mistakes only."""

    r: float

    def step(self, margin: float, variance: float) -> tuple[float, float]:
        if margin > 0:
            return PASSIVE
        return (1 - margin) / (variance + self.r), 1 / self.r


class VarianceCWRule(NamedTuple):
    """The least change after which margin = phi · variance."""

    phi: float

    def step(self, margin: float, variance: float) -> tuple[float, float]:
        phi = self.phi
        shortfall = phi * variance - margin
        if shortfall <= 0 or variance <= COLLAPSED:
            return PASSIVE
        b = 1 + 2 * phi * margin
        root = math.sqrt(b * b + 8 * phi * shortfall)
        # The same root of the quadratic, in whichever form does not cancel.
        alpha = 2 * shortfall / (variance * (root + b)) if b > 0 else (root - b) / (4 * phi * variance)
        return alpha, 2 * alpha * phi


class DeviationCWRule(NamedTuple):
    """The least change after which margin = phi · √variance. SCW-I adds a cap, SCW-II a slack."""

    phi: float
    cap: float
    slack: float

    def step(self, margin: float, variance: float) -> tuple[float, float]:
        phi, m, v = self.phi, margin, variance
        if m >= phi * math.sqrt(v) or v <= COLLAPSED:
            return PASSIVE
        n, spread = v + self.slack, v * phi**2
        root = phi * math.sqrt(spread * m * m * v + 4 * n * v * (n + spread))
        alpha = min(self.cap, max(0.0, (root - m * (2 * n + spread)) / (2 * n * (n + spread))))
        push = alpha * v * phi
        new_deviation = 2 * v / (push + math.sqrt(push * push + 4 * v))
        return alpha, alpha * phi / new_deviation
