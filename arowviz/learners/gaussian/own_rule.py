"""A user's scalar rule, compiled into every covariance form."""

import contextlib
import functools
import itertools
from collections import namedtuple
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numba.core.errors import NumbaError
from param.parameterized import ParameterizedMetaclass

from arowviz.learners.base import finite
from arowviz.learners.gaussian.forms import Batch
from arowviz.learners.gaussian.learner import RuleClassifier, SecondOrder
from arowviz.learners.one_row import OneRow

_SERIALS = itertools.count()


class _NumbersAreSettings(ParameterizedMetaclass):
    def __new__(cls, name: str, bases: tuple[type, ...], body: dict[str, Any]) -> Any:
        for key, value in body.items():
            if type(value) in (int, float) and not key.startswith("_"):
                body[key] = finite(value, "A setting of your rule.", label=key)
        return super().__new__(cls, name, bases, body)


class Rule(SecondOrder, RuleClassifier, metaclass=_NumbersAreSettings):
    """Subclass this, give any settings as class attributes, and write `step`.

    >>> class Cautious(Rule):
    ...     r = 1.0
    ...
    ...     def step(self, margin, variance):
    ...         if margin >= 1 or margin < -2:  # a label this surprising is probably wrong
    ...             return 0.0, 0.0
    ...         return (1 - margin) / (variance + self.r), 1 / self.r
    """

    weighs_rows = False
    blocked = False  # a rule may jump, and then rounding must not depend on where calls are cut

    def step(self, margin: float, variance: float) -> tuple[float, float]:
        """(alpha, c): the mean moves by alpha·y·Σx, and the precision grows by c·xx'. Numba compiles this."""
        raise NotImplementedError

    def adjustable(self) -> list[str]:
        return [name for name in super().adjustable() if isinstance(getattr(self, name), int | float)]

    def rule(self) -> Any:
        names = tuple(self.adjustable())
        return _rule_type(type(self).step, names)(*(float(getattr(self, name)) for name in names))

    def _learn(self, batch: Batch, rows: np.ndarray, trace: np.ndarray) -> int:
        with self._compiling():
            return super()._learn(batch, rows, trace)

    def _bind(self, one: OneRow) -> Any:
        with self._compiling():
            return super()._bind(one)

    @contextlib.contextmanager
    def _compiling(self) -> Iterator[None]:
        try:
            yield
        except NumbaError as error:
            lines = [line.strip(" >") for line in str(error).splitlines() if line.strip()]
            cause = next(
                (line for line in lines if line.startswith(("Untyped", "Unknown", "Can't", "Cannot"))), lines[1]
            )
            raise ValueError(
                f"{self.title}.step cannot be compiled: {cause}. It may use only numbers, math, NumPy and its own "
                "settings, and must return two floats"
            ) from error


@functools.cache
def _rule_type(step: Callable[..., Any], names: tuple[str, ...]) -> Any:
    fields = namedtuple("OwnRule", ("own", *names), defaults=[0.0] * (len(names) + 1))  # type: ignore[misc]
    # Numba's dispatcher tells named tuples apart by name.
    kind = type(f"OwnRule{next(_SERIALS)}", (fields,), {"step": step})
    return functools.partial(kind, 0.0)  # Numba cannot take an empty tuple
