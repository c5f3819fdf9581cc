"""The errors that bad input raises."""

from collections.abc import Callable, Sequence

Progress = Callable[[float], object]
"""Told the share of a long job that is done. It cancels the job by raising."""


def part_of(progress: Progress, index: int, parts: int) -> Progress:
    """For one of several equal parts of a job."""
    return lambda share: progress((index + share) / parts)


class DataError(ValueError):
    """Data that cannot be used. Names the cause and, for a file, its name and one-based line."""

    def __init__(self, cause: str, file: str | None = None, line: int | None = None) -> None:
        super().__init__(cause, file, line)
        self.cause, self.file, self.line = cause, file, line

    def __str__(self) -> str:
        place = ", ".join(part for part in (self.file, self.line and f"line {self.line}") if part)
        return f"{place}: {self.cause}" if place else self.cause


class Unclear(DataError):
    """A file that can be read once the user has said something about it. `columns` are a table's, if it is one."""

    columns: Sequence[str] = ()
