"""The cursor in the page's URL: `round=N` and `speed=N`."""

from collections.abc import Callable

import panel as pn

from arowviz.views.playhead import FASTEST, Playhead
from arowviz.words import shorten

LIMITS = {"round": (0, 2**53), "speed": (1, FASTEST)}


def read_address(playhead: Playhead, refuse: Callable[[str], object]) -> None:
    for name, (low, high) in LIMITS.items():
        for raw in pn.state.session_args.get(name, [])[-1:]:
            text = raw.decode(errors="replace")
            try:
                value = int(text) if name == "round" else float(text)
            except ValueError:
                value = -1
            if low <= value <= high:
                # Before the first recording there is no end to stop at; `Playhead.show` sees to that.
                setattr(playhead, name, min(value, playhead.total or value) if name == "round" else value)
            else:
                kind = "a whole number, 0 or more" if name == "round" else f"a number from 1 to {high:,.0f}"
                refuse(f"{name} in the address must be {kind}, not {shorten(text)!r}")


def write_address(playhead: Playhead) -> None:
    """Keep the URL current while paused, so that a reload returns to the same round."""
    location = pn.state.location

    def write(*_: object) -> None:
        if location and not playhead.playing:
            location.update_query(round=playhead.round, speed=f"{playhead.speed:.9g}")

    playhead.param.watch(write, ["round", "speed", "playing"])
