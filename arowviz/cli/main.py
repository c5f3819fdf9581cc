"""Chooses the command, and turns errors into one line."""

import contextlib
import gc
import importlib
import os
import sys
from collections.abc import Iterator, Sequence

COMMANDS = {
    "train": "train one learner and report how it did",
    "predict": "predict with a saved run",
    "suspects": "list rows whose labels are probably wrong",
    "export": "write a saved run as a replay, chart or table",
    "sweep": "compare learners and settings over many runs",
    "reproduce": "rerun the AROW paper's study",
    "snow": "the original SNoW program's modes and flags",
}


@contextlib.contextmanager
def lasting() -> Iterator[None]:
    """For imports, whose objects the garbage collector would otherwise search again and again, and at exit."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    command = words.pop(0) if words and words[0] in COMMANDS else "dashboard"
    try:
        with lasting():
            module = importlib.import_module(f"arowviz.cli.{command}")
        module.run(words)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (ValueError, IndexError, OSError, MemoryError) as error:
        print(f"arowviz: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
