"""The rounds on which something happens."""

import math
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from arowviz.data.labels import NO_LABEL, class_codes, class_named
from arowviz.runs.features import column_named, rounds_using
from arowviz.runs.report import trace_columns
from arowviz.runs.tape import Tape
from arowviz.words import listing

KINDS = ("mistake", "update", "flipped label", "confident mistake", "feature", "label", "above", "below")


class Breakpoint(NamedTuple):
    """One of KINDS. `name` is the feature, the label, or the trace column that must be above or below `threshold`."""

    kind: str = "mistake"
    name: Any = None
    threshold: float | None = None


def hits(run: Tape, condition: Breakpoint) -> np.ndarray:
    """Whether each round meets the condition."""
    kind, name, threshold = condition
    if kind in ("mistake", "confident mistake", "label") and run.final.regression:
        raise ValueError("regression has no classes or mistakes; look for an error above a threshold")
    match kind:
        case "mistake" | "update":
            return run.rounds[kind]
        case "flipped label" if run.flipped is None:
            raise ValueError("no label is known to be flipped; add label noise first")
        case "flipped label" if run.flipped is not None:
            return run.flipped
        case "confident mistake":  # wrong by more than the learner is usually right by
            margins = run.rounds["margin"]
            sample = margins[:: 1 + len(run) // 50_000]
            return margins < -(np.median(sample[sample > 0]) if (sample > 0).any() else 0)
        case "feature":
            return rounds_using(run, column_named(run, name))
        case "label":
            return run.labels == class_codes([class_named(run.final.classes_, name)], run.final.classes_)
        case "above" | "below":
            columns = trace_columns(run)
            if name not in columns:
                raise ValueError(f"{run.title} has no trace column {name!r}; it has {listing(columns, 20)}")
            if not isinstance(threshold, Real) or math.isnan(threshold):
                raise ValueError(f"the threshold must be a number, not {threshold!r}")
            return columns[name] > threshold if kind == "above" else columns[name] < threshold
    raise ValueError(f"a breakpoint is one of {', '.join(KINDS)}, not {kind!r}")


def disagreeing(one: Tape, other: Tape) -> np.ndarray:
    """Whether two runs predict differently, for each round in which both met the same row."""
    if one.final.regression or other.final.regression:
        raise ValueError("only classifiers can disagree")
    if one.forgotten.rounds != other.forgotten.rounds:
        raise ValueError("the two runs have forgotten different rounds")
    n = min(len(one), len(other))
    codes = np.append(class_codes(other.final.classes_, one.final.classes_), np.int32(NO_LABEL))
    return (one.rounds["prediction"][:n] != codes[other.rounds["prediction"][:n]]) & (one.rows[:n] == other.rows[:n])


def nearest(rounds: np.ndarray, t: int, backwards: bool = False) -> int | None:
    """The first of the sorted `rounds` after `t`, or the last before it."""
    place = np.searchsorted(rounds, t) - 1 if backwards else np.searchsorted(rounds, t, side="right")
    return int(rounds[place]) if 0 <= place < len(rounds) else None
