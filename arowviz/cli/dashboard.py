"""`arowviz [FILE]`: the dashboard, on this machine only."""

import argparse
import errno
from importlib.metadata import version
from pathlib import Path
from typing import Any

from arowviz.cli.main import COMMANDS, lasting
from arowviz.cli.options import FILE_HELP, LEARNER_HELP, ORDERS, add_reading_options, add_stream_options, reading
from arowviz.cli.standard_input import follow_standard_input
from arowviz.dashboard.cooking import Kitchen
from arowviz.dashboard.recipe import FIRST_FEED, SAMPLE, Feed, Files, Recipe, default_learners, first_stream
from arowviz.dashboard.window import find_browser, show_window
from arowviz.frames.scene import MAX_RUNS
from arowviz.learners.base import Learner
from arowviz.learners.catalogue import make_learner
from arowviz.runs.run import open_run
from arowviz.runs.storage import is_run

USUAL_PORT = 5006


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "arowviz",
        description="Step through online learners in a browser. The server listens on 127.0.0.1 only.",
        epilog="other commands:\n" + "\n".join(f"  arowviz {name:<14}{what}" for name, what in COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "files", nargs="*", metavar="FILE", help=f"{FILE_HELP}; saved runs; or - to follow standard input"
    )
    parser.add_argument("--learner", action="append", default=[], metavar="NAME", help=LEARNER_HELP)
    parser.add_argument("--test", metavar="FILE", help="show the error on this file as a curve")
    parser.add_argument("--allow", action="append", default=[], metavar="FOLDER", help="let the page open files here")
    parser.add_argument("--port", type=int, metavar="N", help=f"by default {USUAL_PORT}, or any free one")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.add_argument("--window", action="store_true", help="open a window of its own; closing it ends the command")
    parser.add_argument("--version", action="version", version=version("arowviz"))
    add_stream_options(parser)
    add_reading_options(parser)
    return parser


def run(words: list[str]) -> None:
    options = _parser().parse_intermixed_args(words)
    learners, files = [make_learner(description) for description in options.learner], options.files
    saved = bool(files) and all(map(is_run, files))
    if max(len(learners), len(files) * saved) > MAX_RUNS:
        raise ValueError(f"the dashboard shows at most {MAX_RUNS} learners")
    if not 0 <= (options.port or 0) < 2**16:
        raise ValueError(f"the port must be from 0 to 65535, not {options.port}")
    if (saved or files == ["-"]) and (
        options.test or options.noise or options.shuffle == "yes" or (saved and learners)
    ):
        raise ValueError(
            "saved runs and standard input are shown as they are; leave out the options that would change them"
        )
    browser = options.window and find_browser()
    runs = [open_run(file) for file in files] if saved else []
    if files == ["-"]:
        runs = follow_standard_input(learners or default_learners(), reading(options))
    start = {} if runs else _recipes(options, learners)

    # Panel is slow to import, so bad input is refused first.
    with lasting():
        from arowviz.dashboard.files import allowed_folders
        from arowviz.dashboard.page import Dashboard
        from arowviz.dashboard.server import ADDRESS, free_port, serve

    folders = allowed_folders(options.allow)
    try:
        port = free_port(USUAL_PORT if options.port is None else options.port)
    except OSError as error:
        if options.port is not None and error.errno == errno.EADDRINUSE:
            raise ValueError(f"port {options.port} is in use; choose another with --port") from None
        port = free_port(options.port or 0)
    server = serve(
        lambda: Dashboard(*runs, folders=folders, **start),
        port,
        not (options.no_browser or browser),
        threaded=bool(browser),
    )
    if browser:
        try:
            show_window(browser, f"http://{ADDRESS}:{port}/")
        finally:
            server.stop()


def _recipes(options: argparse.Namespace, learners: list[Learner]) -> dict[str, Any]:
    """Reads the data, and raises now what recording would raise before its first round."""
    files, kitchen = options.files, Kitchen()
    source: str | Files = first_stream(learners[0]) if learners else FIRST_FEED.source  # type: ignore[assignment]
    if len(files) == 1 and files[0].startswith(SAMPLE):
        source = files[0]
    elif files:
        source = Files(tuple(Path(file).expanduser().absolute() for file in files)).read_with(**reading(options))
    noise = options.noise if options.noise is not None else 0.0 if files else FIRST_FEED.noise
    test = options.test and Files((Path(options.test).expanduser().absolute(),))
    feed = Feed(source, noise=noise, shuffle=ORDERS[options.shuffle], seed=options.seed, test=test)
    data = kitchen.meal(feed).noisy(feed.seed)
    learners = learners or default_learners(regression=data.continuous)
    for learner in learners:
        learner.untrained().begin(data)
    return {"recipes": [Recipe(learner, feed) for learner in learners], "stocked": kitchen}
