"""What the viewer has chosen to look at, besides the round."""

from typing import NamedTuple

from arowviz.runs.explanation import STAGES

LAST_STAGE = len(STAGES) - 1


class Slice(NamedTuple):
    """Which plane to show and, of several classes, which two to set against each other."""

    axes: tuple[int, int] | str | None = None  # None is the plane that suits the data
    classes: tuple[int, int] = (1, 0)


class Comparator(NamedTuple):
    """A name from COMPARATORS or weights by row, and a factor."""

    u: str | tuple[tuple[float, ...], ...] = "final"
    scale: float = 1.0


class Selection(NamedTuple):
    slice: Slice = Slice()
    comparator: Comparator = Comparator()
    stage: int = LAST_STAGE  # in slow motion, how far the round has got
    search: str = ""
    feature: str | None = None  # None is the strongest
    target: int = 0  # the class code whose weights are shown
    clean: bool = False  # whether errors count against the labels before noise
    rival: int | None = None  # the track to set against the one in focus
    column: str = ""  # of the trace
