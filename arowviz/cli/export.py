"""`arowviz export`: a saved run as a replay, a chart or a table."""

import argparse

from arowviz.cli.options import check_output
from arowviz.export.figures import COLUMN_INCHES, save_chart
from arowviz.export.replay import save_replay
from arowviz.export.tables import format_of, save_table, weight_table
from arowviz.frames.charts import CHARTS
from arowviz.runs.run import open_run


def run(words: list[str]) -> None:
    parser = argparse.ArgumentParser("arowviz export", description="Write a saved run as a replay, a chart or a table.")
    parser.add_argument("runs", nargs="+", metavar="RUN")
    parser.add_argument(
        "out", metavar="OUT", help=".html is a replay; .svg, .pdf and .png a chart; .csv and .parquet the trace"
    )
    what = parser.add_mutually_exclusive_group()
    what.add_argument(
        "--chart",
        choices=CHARTS,
        metavar="NAME",
        help=f"by default mistakes; with .csv, its numbers. One of {', '.join(CHARTS)}",
    )
    what.add_argument("--weights", action="store_true", help="the weights in place of the trace")
    parser.add_argument("--round", type=int, metavar="N", help="for a chart or the weights; by default the last")
    parser.add_argument("--width", type=float, default=COLUMN_INCHES, metavar="INCHES")
    options = parser.parse_intermixed_args(words)
    format = format_of(
        options.out, ("csv", "parquet") if options.weights else ("html", "svg", "pdf", "png", "csv", "parquet")
    )
    check_output(options.out, options.runs)
    runs = [open_run(path) for path in options.runs]
    if options.chart or format in ("svg", "pdf", "png"):
        save_chart(runs, options.chart or "mistakes", options.out, options.round, options.width)
    elif format == "html":
        save_replay(runs, options.out)
    elif len(runs) > 1:
        raise ValueError("a trace or weights are of one run")
    else:
        save_table(weight_table(runs[0], options.round) if options.weights else runs[0].trace, options.out)
