"""The options that commands share."""

import argparse
from typing import Any

from arowviz.data.dataset import Dataset
from arowviz.data.load import load
from arowviz.data.order import Shuffle
from arowviz.data.preparation import KINDS
from arowviz.data.readers.detect import FORMATS
from arowviz.data.samples import sample
from arowviz.learners.catalogue import LEARNERS

ORDERS: dict[str, Shuffle] = {"auto": "auto", "yes": True, "no": False}
LEARNER_HELP = f"one of {', '.join(LEARNERS)}, with any settings after a colon: arow:r=10,covariance=full"


FILE_HELP = "a data file, one file for each class, or a folder; sample:NAME is a built-in sample"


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


def read(files: list[str], options: argparse.Namespace) -> Dataset:
    if len(files) == 1 and files[0].startswith("sample:"):
        return sample(files[0].removeprefix("sample:"))
    return load(files, **reading(options))


def add_stream_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--noise", type=float, metavar="SHARE", help="flip this share of the training labels")
    parser.add_argument("--shuffle", choices=ORDERS, default="auto", help="auto shuffles rows grouped by label")
    parser.add_argument("--seed", type=int, default=0, help="for the shuffle and the noise")
