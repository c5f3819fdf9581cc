"""Rows from standard input, played as they arrive."""

import os
import sys
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from arowviz.data.dataset import Dataset
from arowviz.data.load import SPARSE_FORMATS, load
from arowviz.data.readers.detect import detect
from arowviz.data.readers.source import BLOCK_BYTES, MAX_LINE_BYTES
from arowviz.errors import DataError
from arowviz.learners.base import Learner
from arowviz.runs.run import Run, record

NAME = "standard input"
TABLE_LINES = 20  # from which a table's columns are judged


def follow_standard_input(learners: list[Learner], options: dict[str, Any]) -> list[Run]:
    runs = [record(learner) for learner in learners]

    def feed() -> None:
        try:
            for data in datasets(_whole_lines(sys.stdin.fileno()), options):
                for run in runs:
                    run.extend(data)
        except ValueError as error:
            for run in runs:
                run.stop(run.stopped or f"The stream has stopped: {error}.")
            print(f"arowviz: {error}. No more rows are read, and the rounds so far stay on screen.", file=sys.stderr)

    threading.Thread(target=feed, daemon=True).start()
    return runs


def _whole_lines(descriptor: int) -> Iterator[bytes]:
    pending = bytearray()
    while block := os.read(descriptor, BLOCK_BYTES):
        pending += block
        if b"\n" in block:
            end = pending.rindex(b"\n") + 1
            yield bytes(pending[:end])
            del pending[:end]
        elif len(pending) > MAX_LINE_BYTES:
            raise DataError(f"a line is longer than the limit of {MAX_LINE_BYTES >> 20} MB", NAME)
    yield bytes(pending) + b"\n"


def datasets(blocks: Iterator[bytes], options: dict[str, Any]) -> Iterator[Dataset]:
    """Each block's rows. A table's later blocks are read under its first lines, so they share its columns."""
    lead, first, lines, format = b"", None, 0, options["format"] or (options["targets"] and "snow")
    with tempfile.TemporaryDirectory(prefix="arowviz-") as folder:
        path = Path(folder, NAME)

        def read(text: bytes) -> Iterator[Dataset]:
            path.write_bytes(lead + text)
            try:
                data = load(path, like=first, **dict[str, Any](options, format=format, scale="none"))
            except DataError as error:
                if error.line is None and "no rows" in error.cause:
                    return
                good = (error.line or 1) - 1 - lead.count(b"\n")
                if good > 0:
                    yield from read(b"".join(text.splitlines(keepends=True)[:good]))
                raise DataError(error.cause, NAME, error.line and lines + good + 1) from None
            yield data if first is None else data.take(range(len(first), len(data)))

        for block in blocks:
            if not format and block.strip():
                path.write_bytes(block)
                format = detect(path)
            tabular = format and format not in SPARSE_FORMATS and first is None
            while tabular and block.count(b"\n") < TABLE_LINES and (more := next(blocks, None)):
                block += more
            for data in read(block) if block.strip() else ():
                yield data
            if tabular and block.strip():
                lead = b"".join(block.splitlines(keepends=True)[:TABLE_LINES])
                path.write_bytes(lead)
                first = data.take(range(len(load(path, like=data, format=format))))
            lines += block.count(b"\n")
