"""The options that commands share."""

import argparse
import contextlib
import hashlib
import os
import sys
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

from arowviz.analysis.sweep import Sweep
from arowviz.data.dataset import Dataset
from arowviz.data.load import load
from arowviz.data.order import Shuffle
from arowviz.data.preparation import KINDS
from arowviz.data.readers.detect import FORMATS
from arowviz.data.samples import sample
from arowviz.errors import Progress
from arowviz.learners.catalogue import LEARNERS

ORDERS: dict[str, Shuffle] = {"auto": "auto", "yes": True, "no": False}
LEARNER_HELP = f"one of {', '.join(LEARNERS)}, with any settings after a colon: arow:r=10,covariance=full"
PATH_HELP = "a data file, one file for each class, or a folder"
FILE_HELP = f"{PATH_HELP}; sample:NAME is a built-in sample"


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading, needed only where a file is unclear")
    group.add_argument("--label", metavar="COLUMN", help="a table's label column")
    group.add_argument("--format", choices=FORMATS, metavar="NAME", help=f"one of {', '.join(FORMATS)}")
    group.add_argument("--kind", action="append", default=[], metavar="COLUMN=KIND", help=f"one of {', '.join(KINDS)}")
    group.add_argument("--header", action=argparse.BooleanOptionalAction, help="whether a table has a header")
    group.add_argument("--decimal", choices=list(".,"), metavar="MARK", help="a table's decimal mark")
    group.add_argument("--sheet", metavar="NAME", help="a spreadsheet's sheet")
    group.add_argument("--scale", choices=["auto", "none"], default="auto", help="auto scales numeric columns to 1")
    group.add_argument("--targets", metavar="IDS", help="the ids that are labels in a SNoW file, such as 0-3,6")
    group.add_argument("--confusion", metavar="WORDS", help="words to tell apart in a plain text, such as their/there")


def reading(options: argparse.Namespace) -> dict[str, Any]:
    """The arguments for `load`."""
    names = ("label", "format", "header", "decimal", "sheet", "scale", "targets", "confusion")
    kinds = dict(item.rpartition("=")[::2] for item in options.kind)
    return {name: getattr(options, name) for name in names} | {"kinds": kinds}


def read(files: list[str], options: argparse.Namespace, progress: Progress | None = None) -> Dataset:
    if len(files) == 1 and files[0].startswith("sample:"):
        return sample(files[0].removeprefix("sample:"))
    return load(files, progress=progress, **reading(options))


def check_output(output: str | None, inputs: list[str | None]) -> None:
    """Refuse at once an output that is also an input, or that has no folder to go in."""
    if output and not Path(output).expanduser().absolute().parent.is_dir():
        raise ValueError(f"{output} cannot be written: there is no such folder")
    if output and (target := Path(output).expanduser()).exists():
        given = [Path(one).expanduser() for one in inputs if one]
        if any(
            one.exists() and (one.samefile(target) or target.resolve().is_relative_to(one.resolve())) for one in given
        ):
            raise ValueError(f"{output} is an input, so it will not be overwritten")


@contextlib.contextmanager
def progress_bar(doing: str) -> Iterator[Progress | None]:
    """On a terminal, once the work has taken a second."""
    if not sys.stderr.isatty():
        yield None
        return
    from tqdm import tqdm

    with tqdm(desc=doing, total=1, delay=1, leave=False, bar_format="{l_bar}{bar}| {elapsed}<{remaining}") as bar:
        yield lambda share: bar.update(min(share, 1) - bar.n)


def add_worker_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--jobs", type=int, metavar="N", help="threads; by default one a core")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster instead")
    parser.add_argument(
        "--resume", metavar="FILE", help="where finished runs are kept; by default in your cache folder until the end"
    )


def finished(sweep: Sweep, doing: str, options: argparse.Namespace) -> Any:
    """The sweep's table. The same command, run again after an interruption, goes on from where it was."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "arowviz")
    asked = repr((version("arowviz"), Path.cwd(), options.files, sweep.names, doing))
    journal = cache / f"{hashlib.sha256(asked.encode()).hexdigest()[:16]}.jsonl"
    if not options.resume:
        cache.mkdir(parents=True, exist_ok=True)
    with progress_bar(doing) as progress:
        results = sweep.run(options.jobs, options.scheduler, options.resume or journal, progress)
    journal.unlink(missing_ok=True)
    return results


def add_stream_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--noise", type=float, metavar="SHARE", help="flip this share of the training labels")
    parser.add_argument("--shuffle", choices=ORDERS, default="auto", help="auto shuffles rows grouped by label")
    parser.add_argument("--seed", type=int, default=0, help="for the shuffle and the noise")
