"""`arowviz predict`: a saved run's last learner on new rows."""

import argparse
import sys

from arowviz.cli.options import PATH_HELP, add_reading_options, reading
from arowviz.data.load import load
from arowviz.runs.run import open_run


def run(words: list[str]) -> None:
    parser = argparse.ArgumentParser("arowviz predict", description="Print a prediction for each row, one a line.")
    parser.add_argument("run", metavar="RUN", help="a file that train --save or the dashboard wrote")
    parser.add_argument("files", nargs="+", metavar="FILE", help=f"{PATH_HELP}; a table may lack its label")
    add_reading_options(parser)
    options = parser.parse_intermixed_args(words)
    saved = open_run(options.run)
    data = load(options.files, like=saved.data, labelled=False, **reading(options))
    for note in data.notes:
        print(f"arowviz: {note}", file=sys.stderr)
    sys.stdout.writelines(f"{'' if label is None else label}\n" for label in saved.learner.predict(data).tolist())
