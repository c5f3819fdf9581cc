"""`arowviz sweep`: many runs, and which settings did best."""

import argparse
import sys

from arowviz.analysis.sweep import Sweep, mean_ranks
from arowviz.cli.options import add_reading_options, add_worker_options, check_output, finished, read
from arowviz.export.tables import FORMATS, format_of, save_table
from arowviz.words import count, listing


def run(words: list[str]) -> None:
    parser = argparse.ArgumentParser(
        "arowviz sweep", description="Run learners over grids of settings, noise levels and seeds or folds."
    )
    parser.add_argument("files", nargs="+", metavar="FILE", help="each file, folder or sample:NAME is one data set")
    parser.add_argument(
        "--learner", action="append", metavar="GRID", help="such as arow:r=0.1/1/10, with / or | between values"
    )
    parser.add_argument(
        "--noise",
        type=float,
        action="append",
        metavar="SHARE",
        help="a share of training labels to flip; may be repeated",
    )
    repeats = parser.add_mutually_exclusive_group()
    repeats.add_argument("--seeds", type=int, default=3, metavar="N", help="how many random splits")
    repeats.add_argument("--folds", type=int, metavar="N", help="cross-validate instead")
    parser.add_argument("--out", metavar="FILE", help="write every run as .csv, .parquet or .tex")
    add_worker_options(parser)
    add_reading_options(parser)
    options = parser.parse_intermixed_args(words)
    if options.out:
        format_of(options.out, FORMATS)
    check_output(options.out, options.files)
    sets = [read([file], options) for file in options.files]
    sweep = Sweep(
        options.learner or "arow:r=0.01/0.1/1/10/100/1000", sets, options.noise or 0, options.seeds, options.folds
    )
    results = finished(sweep, "Sweeping", options)
    if options.out:
        save_table(results, options.out)
    failures = results.failure[results.failure != ""]
    if len(failures) == len(results):
        raise ValueError(f"every run failed: {failures.iloc[0]}")
    if len(failures):
        print(f"arowviz: {count(len(failures), 'run')} failed, such as: {failures.iloc[0]}", file=sys.stderr)
    settings = list(dict.fromkeys(name for entrant in sweep.entrants for name in entrant.settings))
    chosen = results[results.chosen].groupby(["data", "noise", "learner"], sort=False)
    summary = chosen.test_error.agg(test_error="mean", deviation="std")
    for name in settings:
        summary[name] = chosen[name].agg(lambda values: listing(values.mode(), 1).removesuffix(", …"))
    print("Test error with the settings chosen on validation rows, and the settings most often chosen:")
    print(summary.to_string(float_format="{:.4f}".format))
    if len(sweep.names) > 1 and len(sets) > 1:
        print(f"\nMean ranks:\n{mean_ranks(results).to_string(float_format='{:.2f}'.format)}")
