"""`arowviz train`: one learner, its data, and how it did."""

import argparse
import json
import math
from pathlib import Path
from typing import Any

from arowviz.analysis.streaming import Trained, train_shards, train_streaming
from arowviz.cli.options import (
    FILE_HELP,
    LEARNER_HELP,
    ORDERS,
    add_reading_options,
    add_stream_options,
    check_output,
    progress_bar,
    read,
)
from arowviz.data.joining import check_shared_label
from arowviz.data.load import STREAMED_FORMATS, chunks, load
from arowviz.data.readers.detect import detect
from arowviz.learners.base import Learner
from arowviz.learners.catalogue import make_learner
from arowviz.runs.run import record
from arowviz.words import count, listing, percent

LARGE_BYTES = 512 << 20


def run(words: list[str]) -> None:
    parser = argparse.ArgumentParser("arowviz train", description="Train one learner and report how it did.")
    parser.add_argument("files", nargs="+", metavar="FILE", help=FILE_HELP)
    parser.add_argument("--learner", default="arow", metavar="NAME", help=LEARNER_HELP)
    parser.add_argument("--test", metavar="FILE", help="score the trained learner on this file")
    parser.add_argument("--save", metavar="RUN", help="write the run, to open or to predict with; name it *.arowviz")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument(
        "--stream",
        action=argparse.BooleanOptionalAction,
        help=f"read sparse files in chunks; by default, over {LARGE_BYTES >> 20} MB",
    )
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="train AROW on each file on a Dask cluster, or 'local', and merge"
    )
    add_stream_options(parser)
    add_reading_options(parser)
    options = parser.parse_intermixed_args(words)

    learner = make_learner(options.learner)
    check_output(options.save, [*options.files, options.test])
    if _streams(options):
        _train_in_chunks(learner, options)
        return
    with progress_bar("Reading") as progress:
        data = read(options.files, options, progress)
    test = load(options.test, like=data) if options.test else None
    with progress_bar("Training") as progress:
        result = record(learner, data, ORDERS[options.shuffle], options.seed, options.noise or 0.0, test, progress)
    if options.save:
        result.save(options.save)
    totals = [int(result.tape.rounds[name].sum()) for name in ("mistake", "update")]
    report = _report(
        Trained(result.learner, len(result), *totals), len(data), result.test_score, [*data.notes, *result.notes]
    )
    print(json.dumps(report) if options.json else result)
    if result.stopped:
        raise ValueError(result.stopped)


def _streams(options: argparse.Namespace) -> bool:
    needs_rows = options.noise or options.shuffle == "yes"
    if options.stream or options.scheduler:
        if needs_rows:
            raise ValueError("streamed rows cannot be shuffled or given noise")
        return True
    paths = list(map(Path, options.files))
    if (
        options.stream is False
        or needs_rows
        or options.save
        or sum(p.stat().st_size for p in paths if p.is_file()) <= LARGE_BYTES
    ):
        return False
    if not all(path.is_file() for path in paths) or (options.format or detect(paths[0])) not in STREAMED_FORMATS:
        return False
    first = next(iter(chunks(paths[0], options.format)))
    return options.shuffle == "no" or (len(first.classes) > 1 and not first.grouped)  # grouped rows must be shuffled


def _train_in_chunks(learner: Learner, options: argparse.Namespace) -> None:
    if options.scheduler:
        trained = train_shards(
            learner, options.files, options.format, None if options.scheduler == "local" else options.scheduler
        )
    else:
        with progress_bar("Training") as progress:
            trained = train_streaming(learner, options.files, options.format, progress)
    if options.save:
        trained.as_run(listing(Path(file).name for file in options.files)).save(options.save)
    learner, score = trained.learner, None
    if options.test:
        test = load(options.test)
        if not learner.regression:
            check_shared_label(test, learner.classes_, "those trained on")
        score = learner.score(test)
    lines = [
        f"{learner.title} on {count(learner.n_features_in_, 'feature')}",
        *learner.notes_,
        count(trained.rounds, "round"),
    ]
    if not learner.regression:
        lines[-1] += f", {count(trained.mistakes, 'mistake')} ({percent(trained.mistakes / trained.rounds)})"
    if score is not None:
        lines.append(f"Test R² {score:.3f}" if learner.regression else f"Test accuracy {score:.2%}")
    print(
        json.dumps(_report(trained, trained.rounds // learner.passes, score, learner.notes_))
        if options.json
        else "\n".join(lines)
    )


def _report(trained: Trained, rows: int, score: float | None, notes: list[str]) -> dict[str, Any]:
    learner = trained.learner
    return {
        "learner": repr(learner),
        "rows": rows,
        "features": learner.n_features_in_,
        "rounds": trained.rounds,
        "mistakes": None if learner.regression else trained.mistakes,
        "updates": trained.updates,
        "test_r2" if learner.regression else "test_accuracy": None if score is None or math.isnan(score) else score,
        "notes": notes,
    }
