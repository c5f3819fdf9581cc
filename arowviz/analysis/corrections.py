"""Decisions about suspect rows. They never touch the data's file."""

from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from arowviz.data.dataset import Dataset
from arowviz.runs.report import table

if TYPE_CHECKING:
    import pandas as pd


class Decision(NamedTuple):
    row: int
    action: Literal["keep", "relabel", "drop"]
    label: Any = None


class Corrections:
    """Decisions in the order made. A later one about a row replaces an earlier one."""

    def __init__(self, data: Dataset) -> None:
        self.data, self.history = data, list[Decision]()

    def keep(self, row: int) -> None:
        self._decide(Decision(row, "keep"))

    def relabel(self, row: int, label: Any) -> None:
        self._decide(Decision(row, "relabel", self.data.checked_label(label, False, self.data.classes)))

    def drop(self, row: int) -> None:
        self._decide(Decision(row, "drop"))

    def undo(self) -> Decision | None:
        return self.history.pop() if self.history else None

    def _decide(self, decision: Decision) -> None:
        if decision.row not in range(len(self.data)):
            raise IndexError(f"the row must be a whole number from 0 to {len(self.data) - 1:,}, not {decision.row!r}")
        self.history.append(decision._replace(row=int(decision.row)))

    @property
    def by_row(self) -> dict[int, Decision]:
        return {decision.row: decision for decision in self.history}

    def applied(self) -> Dataset:
        """The data with these corrections."""
        decisions = self.by_row.values()
        data = self.data.with_labels({d.row: d.label for d in decisions if d.action == "relabel"})
        dropped = [decision.row for decision in decisions if decision.action == "drop"]
        return data.take(np.delete(np.arange(len(data)), dropped)) if dropped else data

    def table(self) -> "pd.DataFrame":
        """A line for each decided row. Rows are numbered from 0, as the file was loaded."""
        data, decisions = self.data, sorted(self.by_row.values(), key=lambda decision: decision.row)
        rows = [decision.row for decision in decisions]
        columns = {
            "row": list(map(data.row_number, rows)),
            "label": data.y[rows],
            "action": [d.action for d in decisions],
        }
        columns["new_label"] = np.fromiter((decision.label for decision in decisions), object)
        return table(columns | ({} if data.texts is None else {"text": data.texts[rows]}))
