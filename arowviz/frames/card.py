"""All of a frame but its plot, as the JSON that static/card.js draws."""

from typing import Any

from arowviz.frames.frame import Axis, Bar, Frame, Table


def card_words(frame: Frame) -> dict[str, Any]:
    return {
        "title": frame.title,
        "subject": frame.subject,
        "hint": frame.hint,
        "note": frame.note,
        "keys": frame.keys,
        "table": frame.table and _laid_out(frame.table),
        "passage": [(piece, round(share, 2)) for piece, share in frame.passage],
        "pictures": [
            (caption, (100 * shares).round().astype(int).tolist(), *tones) for caption, shares, *tones in frame.pictures
        ],
        "steps": frame.steps,
        "plotted": frame.x is not None,
        "curtain": None if frame.curtain is None else _share(frame.curtain + 0.5, frame.x),
        "ring": frame.ring and [_share(frame.ring.x, frame.x), _share(frame.ring.y, frame.y), *frame.ring[2:]],
    }


def _share(value: float, axis: Axis | None) -> float:
    assert axis
    return (value - axis.low) / (axis.high - axis.low)


def _laid_out(table: Table) -> dict[str, Any]:
    """The table with its bars as percentages of their column."""

    def place(value: float) -> float:
        return round(100 * min(1, max(0, float(value - table.low) / (table.high - table.low))), 1)

    def laid_out(row: Bar) -> dict[str, Any]:
        words = {name: getattr(row, name) for name in ("label", "mark", "cells", "tone", "pick", "chosen")}
        if table.high > table.low:
            words["bar"] = [place(value) for value in (row.start, row.end, *(row.zone or (0, 0)))]
        return words

    return {
        "headings": table.headings,
        "rows": list(map(laid_out, table.rows)),
        "lead": table.lead,
        "foot": table.foot,
        "width": table.label_width,
    }
