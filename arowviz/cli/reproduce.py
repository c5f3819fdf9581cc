"""`arowviz reproduce`: the AROW paper's study and SNoW's claim, as one report."""

import argparse

from arowviz.analysis import studies
from arowviz.analysis.sweep import mean_ranks
from arowviz.cli.options import add_reading_options, add_worker_options, check_output, finished, read
from arowviz.data.samples import sample
from arowviz.export.report import rank_table, report_page, verdicts
from arowviz.export.tables import format_of
from arowviz.saving import replacing


def run(words: list[str]) -> None:
    parser = argparse.ArgumentParser(
        "arowviz reproduce", description="Rerun the AROW paper's study and SNoW's claim, and write a report."
    )
    parser.add_argument(
        "files", nargs="*", metavar="FILE", help="more data sets; one with several classes gives pairs of them"
    )
    parser.add_argument("--out", default="arowviz-report.html", metavar="FILE")
    parser.add_argument(
        "--digits",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="include the 45 pairs of the digits sample",
    )
    parser.add_argument("--folds", type=int, default=studies.FOLDS, metavar="N")
    add_worker_options(parser)
    add_reading_options(parser)
    options = parser.parse_intermixed_args(words)
    format_of(options.out, ("html",))
    check_output(options.out, options.files)
    if not (sets := [sample("digits")] * options.digits + [read([file], options) for file in options.files]):
        raise ValueError("with --no-digits, name at least one file")
    synthetic, tasks = studies.synthetic_study(), studies.noise_study(sets, options.folds)
    finished(synthetic, "Synthetic stream", options)
    results = finished(tasks, f"{len(tasks.data)} tasks", options)
    page = report_page(synthetic, tasks, studies.irrelevant_features())
    with replacing(options.out) as file:
        file.write(page.encode())
    print(
        f"Mean ranks over {len(tasks.data)} tasks:",
        rank_table(results).to_string(float_format="{:.2f}".format),
        sep="\n",
    )
    print(*verdicts(mean_ranks(results)), f"The report is {options.out}.", sep="\n")
