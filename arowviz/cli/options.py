"""The options that the dashboard and `train` share."""

import argparse

from arowviz.data.order import Shuffle
from arowviz.learners.catalogue import LEARNERS

ORDERS: dict[str, Shuffle] = {"auto": "auto", "yes": True, "no": False}
LEARNER_HELP = f"one of {', '.join(LEARNERS)}, with any settings after a colon: arow:r=10,covariance=full"


def add_stream_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--targets", metavar="IDS", help="the ids that are labels in a SNoW file, such as 0-3,6")
    parser.add_argument("--noise", type=float, metavar="SHARE", help="flip this share of the training labels")
    parser.add_argument("--shuffle", choices=ORDERS, default="auto", help="auto shuffles rows grouped by label")
    parser.add_argument("--seed", type=int, default=0, help="for the shuffle and the noise")
