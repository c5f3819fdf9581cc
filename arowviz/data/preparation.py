"""How a file became rows, as plain data, so that another file can be read the same way."""

from dataclasses import dataclass, field, replace
from typing import Any

KINDS = ("number", "category", "text", "ignored")


@dataclass(frozen=True)
class Column:
    name: str
    kind: str  # one of KINDS, or "label"
    scale: float = 1.0  # a number is divided by this


@dataclass(frozen=True)
class Preparation:
    format: str
    columns: list[Column] = field(default_factory=list)  # a table's, in order
    header: bool = False
    decimal: str | None = None
    confusion: list[str] | None = None

    @property
    def label(self) -> str | None:
        return next((column.name for column in self.columns if column.kind == "label"), None)

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> "Preparation":
        """The reverse of `dataclasses.asdict`."""
        return replace(cls(**plain), columns=[Column(**column) for column in plain["columns"]])
