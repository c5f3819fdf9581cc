"""The Export menu. Each entry writes a file, given all the runs, the one in focus and the round."""

from collections.abc import Callable
from typing import BinaryIO

from arowviz.export.replay import replay_page
from arowviz.export.tables import weight_table, write_table
from arowviz.frames.scene import Scene
from arowviz.runs import report, storage
from arowviz.runs.run import Run

Write = Callable[[list[Run], Run, int, BinaryIO], object]


def _trace(format: str) -> tuple[str, Write]:
    return f"trace.{format}", lambda runs, run, t, file: write_table(report.trace(run.tape), file, format)


def _weights(format: str) -> tuple[str, Write]:
    return f"weights.{format}", lambda runs, run, t, file: write_table(
        weight_table(run, min(t, len(run))), file, format
    )


EXPORTS: dict[str, tuple[str, Write]] = {
    "Save run": (f"run{storage.SUFFIX}", lambda runs, run, t, file: storage.write(run.tape, file)),
    "Replay as HTML": ("replay.html", lambda runs, run, t, file: file.write(replay_page(Scene(runs)).encode())),
    "Trace as CSV": _trace("csv"),
    "Trace as Parquet": _trace("parquet"),
    "Weights at this round as CSV": _weights("csv"),
    "Weights at this round as Parquet": _weights("parquet"),
}
