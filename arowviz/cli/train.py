"""`arowviz train`: one learner, one file, and how it did."""

import argparse
import json
import math
from typing import Any

from arowviz.cli.options import FILE_HELP, LEARNER_HELP, ORDERS, add_reading_options, add_stream_options, read
from arowviz.data.load import load
from arowviz.learners.catalogue import make_learner
from arowviz.runs.run import Run, record


def run(words: list[str]) -> None:
    parser = argparse.ArgumentParser("arowviz train", description="Train one learner and report how it did.")
    parser.add_argument("files", nargs="+", metavar="FILE", help=FILE_HELP)
    parser.add_argument("--learner", default="arow", metavar="NAME", help=LEARNER_HELP)
    parser.add_argument("--test", metavar="FILE", help="score the trained learner on this file")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    add_stream_options(parser)
    add_reading_options(parser)
    options = parser.parse_args(words)

    learner = make_learner(options.learner)
    data = read(options.files, options)
    test = load(options.test, like=data) if options.test else None
    result = record(learner, data, ORDERS[options.shuffle], options.seed, options.noise or 0.0, test)
    print(json.dumps(_report(result)) if options.json else result)


def _report(result: Run) -> dict[str, Any]:
    learner, score = result.final, result.test_score
    return {
        "learner": repr(learner),
        "rows": len(result.data),
        "features": result.data.n_features,
        "rounds": len(result),
        "mistakes": None if learner.regression else int(result.rounds["mistake"].sum()),
        "updates": int(result.rounds["update"].sum()),
        "test_r2" if learner.regression else "test_accuracy": None if score is None or math.isnan(score) else score,
        "notes": result.notes,
    }
