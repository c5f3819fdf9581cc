"""`arowviz suspects`: the rows whose labels are probably wrong."""

import argparse

from arowviz.analysis.suspects import judge
from arowviz.cli.options import FILE_HELP, add_reading_options, check_output, progress_bar, read
from arowviz.export.tables import FORMATS, format_of, save_table
from arowviz.words import count, number, shorten


def run(words: list[str]) -> None:
    parser = argparse.ArgumentParser(
        "arowviz suspects", description="List the rows whose labels are probably wrong, worst first."
    )
    parser.add_argument("files", nargs="+", metavar="FILE", help=FILE_HELP)
    parser.add_argument("--top", type=int, default=20, metavar="N", help="how many to print")
    parser.add_argument("--out", metavar="FILE", help="write every row's verdict as .csv or .parquet")
    parser.add_argument("--seed", type=int, default=0)
    add_reading_options(parser)
    options = parser.parse_intermixed_args(words)
    if options.out:
        format_of(options.out, FORMATS)
    check_output(options.out, options.files)
    with progress_bar("Judging") as progress:
        found = judge(read(options.files, options), seed=options.seed, progress=progress).table()
    if options.out:
        save_table(found, options.out)
    print(f"The label loses on {(found.score > 0).sum():,} of {count(len(found), 'row')}. Rows are numbered from 0.")
    shown = found.head(max(options.top, 1)).map(
        lambda cell: shorten(_printable(cell), 60) if isinstance(cell, str) else cell
    )
    print(shown.to_string(index=False, float_format=number))


def _printable(text: str) -> str:
    """Without the control characters that a terminal would obey."""
    return "".join(letter if letter.isprintable() else " " for letter in text)
