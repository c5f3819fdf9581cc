"""One round's arithmetic, in a form that a terminal, a notebook and the dashboard can all show."""

import html
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from arowviz.data.dataset import Dataset
from arowviz.learners.base import Learner
from arowviz.runs.report import table
from arowviz.words import number, shorten

if TYPE_CHECKING:
    import pandas as pd

STAGES = ("receive", "predict", "reveal", "update")
MOST_SHOWN = 12
MOST_CHARACTERS = 3000


@dataclass(frozen=True, eq=False)
class Explanation:
    """Made by `Run.explain`. `steps` has the lines of each stage, and `features` a row for each of the row's."""

    round: int
    row: int
    label: Any
    prediction: Any
    margin: float
    steps: dict[str, list[str]]
    columns: np.ndarray  # -1 is the intercept
    parts: dict[str, np.ndarray]  # by column: value, share, before, after and perhaps variance
    node_rows: list[dict[str, Any]]
    learner: Learner  # only for its names
    data: Dataset

    def name(self, column: int) -> str:
        return "intercept" if column < 0 else self.learner.vocabulary_[column]

    @property
    def ranked(self) -> np.ndarray:
        """Places in `columns`, from the largest share to the smallest."""
        values = np.abs(self.parts["value"])
        return np.lexsort((-values, -np.abs(self.parts.get("share", values))))

    @property
    def features(self) -> "pd.DataFrame":
        """Shares add up to the margin, and variances to the round's variance.

        Weights are the label's less its rival's.
        """
        ranked = self.ranked
        names = {"feature": [self.name(column) for column in self.columns[ranked]]}
        return table(names | {name: part[ranked] for name, part in self.parts.items()}).set_index("feature")

    @property
    def nodes(self) -> "pd.DataFrame":
        """For SNoW: each node's sum, threshold and decision."""
        return table({name: [row[name] for row in self.node_rows] for name in (self.node_rows or [{}])[0]})

    @property
    def passage(self) -> list[tuple[str, float]]:
        """The row's text in pieces, each with its share of the margin."""
        if self.data.texts is None:
            return []
        shares = self.parts.get("share", np.zeros(len(self.columns)))
        return shaded(
            self.data.texts[self.row],
            {self.name(j): share for j, share in zip(self.columns, shares.tolist(), strict=True) if j >= 0},
        )

    def _tables(self) -> list["pd.DataFrame"]:
        return [found.head(MOST_SHOWN) for found in (self.nodes, self.features) if len(found)]

    def _heading(self) -> str:
        return f"Round {self.round:,} of {self.learner.title}"

    def __repr__(self) -> str:
        lines = [f"{stage.title() * (i == 0):<9}{line}" for stage in STAGES for i, line in enumerate(self.steps[stage])]
        text = [] if self.data.texts is None else [shorten(self.data.texts[self.row], 300)]
        tables = [found.to_string(float_format=number, index=found.index.name is not None) for found in self._tables()]
        return "\n\n".join([self._heading(), *text, "\n".join(lines), *tables])

    def _repr_html_(self) -> str:
        reach = max((abs(share) for _, share in self.passage), default=0) or 1
        words = ""
        for piece, share in self.passage:
            shade = f"rgba({'0,114,178' if share > 0 else '214,51,31'},{0.5 * abs(share) / reach:.2f})"
            words += f'<span style="background: {shade}">{html.escape(piece)}</span>'
        steps = "".join(
            f"<p><b>{stage.title()}</b><br>{'<br>'.join(map(html.escape, self.steps[stage]))}</p>" for stage in STAGES
        )
        tables = "".join(
            found.to_html(float_format=number, index=found.index.name is not None) for found in self._tables()
        )
        heading = html.escape(self._heading())
        return f'<div class="tex2jax_ignore mathjax_ignore"><h4>{heading}</h4><p>{words}</p>{steps}{tables}</div>'


def shaded(text: str, shares: dict[str, float]) -> list[tuple[str, float]]:
    """`text` cut into words and what lies between. Around a blank, ___, a word's feature names its place."""
    pieces = re.split(r"(\w+)", shorten(text, MOST_CHARACTERS))
    if "___" in pieces and any(re.search(r" at [+-]\d$", name) for name in shares):
        blank = pieces.index("___")
        return [
            (piece, shares.get(f"{piece.lower()} at {(i - blank) // 2:+}", 0.0))
            for i, piece in enumerate(pieces)
            if piece
        ]
    by_word: dict[str, float] = {}
    for name, share in shares.items():
        word = name.rpartition(":")[2]
        by_word[word] = by_word.get(word, 0) + share
    return [(piece, by_word.get(piece.lower(), 0.0)) for piece in pieces if piece]
