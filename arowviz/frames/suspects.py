"""Suspect rows: the list, and the evidence against one."""

import numpy as np

from arowviz.analysis.corrections import Corrections, Decision
from arowviz.analysis.suspects import Verdicts
from arowviz.frames.frame import Bar, Frame, Key, Pick, Picture, Table, area, line, linear_axis, ring
from arowviz.frames.preview import row_words
from arowviz.frames.row import MOST_ROWS, as_picture, doubling, row_picture, scaled_passage
from arowviz.runs.explanation import shaded
from arowviz.words import count, number, shorten

PAGE = 18


class Review:
    """Verdicts, the decisions made about them, and the one in hand."""

    def __init__(self, verdicts: Verdicts) -> None:
        self.verdicts, self.ranked = verdicts, verdicts.ranked
        self.corrections, self.place = Corrections(verdicts.data), 0

    @property
    def row(self) -> int:
        return int(self.ranked[self.place])

    def move(self, by: int) -> None:
        self.place = min(max(self.place + by, 0), len(self.ranked) - 1)

    def suggestion(self, row: int) -> object:
        return self.verdicts.data.classes.item(self.verdicts.suggested[row])

    def undo(self) -> None:
        if decision := self.corrections.undo():
            self.place = int(np.argmax(self.ranked == decision.row))

    def listing(self) -> Frame:
        data, score, decided = self.verdicts.data, self.verdicts.score, self.corrections.by_row
        first, rows = self.place // PAGE * PAGE, []
        for place, row in enumerate(self.ranked[first : first + PAGE].tolist(), first):
            cells = [
                shorten(data.y[row], 14),
                shorten(self.suggestion(row), 14),
                number(score[row], 2),
                _outcome(decided.get(row)),
            ]
            rows.append(Bar(row_words(data, row), cells, pick=Pick("suspect", place), chosen=place == self.place))
        keys = [Key("outvoted", f"{np.count_nonzero(score > 0):,}"), Key("decided", f"{len(decided):,}")]
        foot = f"{first + 1:,} to {first + len(rows):,} of {count(len(data), 'row')}. N and P move down and up."
        table = Table(["Row", "Label", "Suggested", "Score", "Decision"], rows, foot=foot)
        return Frame("", "Worst first, as judged by learners that never saw the row.", keys, table=table)

    def evidence(self) -> Frame:
        data, row = self.verdicts.data, self.row
        _, columns, shares = self.verdicts.evidence(np.array([row]))
        keys = [
            Key(f"for {shorten(data.y[row], 14)}", "", "class0", "band"),
            Key(f"for {shorten(self.suggestion(row), 14)}", "", "mistake", "band"),
        ]
        if data.clean_codes is not None:
            keys.append(Key("flipped by noise", "yes" if data.clean_codes[row] != data.codes[row] else "no"))
        frame = Frame(
            f"row {data.row_number(row):,}",
            f"Its label lost in {self.verdicts.against[row]:.0%} of the orders tried.",
            keys,
        )
        if side := data.picture_side:
            frame.pictures = [
                row_picture(data, row, side),
                Picture("evidence", as_picture(columns, -shares, side), "class0"),
            ]
        elif data.texts is not None and data.is_text:
            by_name = {data.vocabulary[j]: -share for j, share in zip(columns.tolist(), shares.tolist(), strict=True)}
            frame.passage = scaled_passage(shaded(data.texts[row], by_name))
        else:
            top = np.argsort(-np.abs(shares))[:MOST_ROWS]
            bars = [
                Bar(
                    data.vocabulary[columns[i]],
                    [number(-shares[i])],
                    "mistake" if shares[i] > 0 else "class0",
                    0,
                    -shares[i],
                )
                for i in top
            ]
            frame.table = Table(["Feature", "", "Share"], bars, -doubling(shares), doubling(shares))
        return frame

    def spread(self) -> Frame:
        score = self.verdicts.score
        heights, cuts = np.histogram(score[self.ranked[:: 1 + len(score) // 100_000]], 40)
        heights = 100 * heights / heights.sum()
        x, y = np.repeat(cuts, 2), np.concatenate(([0], np.repeat(heights, 2), [0]))
        layers = {
            "rows": area((x, y), "term2", 0.6),
            "zero": line(([0, 0], [0, heights.max()]), "mistake", 1.5, "dashed"),
        }
        keys = [
            Key("this row", number(score[self.row], 2), "ink", "ring"),
            Key("the label loses", "", "mistake", "dashed"),
        ]
        hint = "Right of the line, another class scores higher."
        return Frame(
            "",
            hint,
            keys,
            linear_axis("Score", cuts, 0),
            linear_axis("Rows (%)", y),
            layers,
            ring=ring(([score[self.row]], [0])),
        )


def _outcome(decision: Decision | None) -> str:
    if decision is None:
        return "–"
    return {"keep": "kept", "drop": "dropped"}.get(decision.action, f"→ {shorten(decision.label, 12)}")
