"""`arowviz [FILE]`: the dashboard, on this machine only."""

import argparse
import errno
from importlib.metadata import version

from arowviz.cli.main import COMMANDS
from arowviz.cli.options import LEARNER_HELP, ORDERS, add_stream_options
from arowviz.data.load import load
from arowviz.frames.scene import MAX_RUNS
from arowviz.learners.catalogue import make_learner

USUAL_PORT = 5006


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "arowviz",
        description="Step through online learners in a browser. The server listens on 127.0.0.1 only.",
        epilog="other commands:\n" + "\n".join(f"  arowviz {name:<14}{what}" for name, what in COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("file", nargs="?", metavar="FILE", help="a LIBSVM or SNoW file; by default, a 2-D stream")
    parser.add_argument("--learner", action="append", default=[], metavar="NAME", help=LEARNER_HELP)
    parser.add_argument("--allow", action="append", default=[], metavar="FOLDER", help="let the page open files here")
    parser.add_argument("--port", type=int, metavar="N", help=f"by default {USUAL_PORT}, or any free one")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.add_argument("--version", action="version", version=version("arowviz"))
    add_stream_options(parser)
    return parser


def run(words: list[str]) -> None:
    options = _parser().parse_args(words)
    learners = [make_learner(description) for description in options.learner]
    if len(learners) > MAX_RUNS:
        raise ValueError(f"the dashboard shows at most {MAX_RUNS} learners")
    if not 0 <= (options.port or 0) < 2**16:
        raise ValueError(f"the port must be from 0 to 65535, not {options.port}")
    data = load(options.file, targets=options.targets) if options.file else None

    # Panel is slow to import, so bad input is refused first.
    from arowviz.dashboard.files import allowed_folders
    from arowviz.dashboard.page import Dashboard
    from arowviz.dashboard.recipe import FIRST_FEED, Feed, Recipe, default_learners, first_stream
    from arowviz.dashboard.server import free_port, serve

    learners = learners or default_learners(regression=bool(data and data.continuous))
    noise = options.noise if options.noise is not None else 0.0 if data else FIRST_FEED.noise
    feed = Feed(data or first_stream(learners[0]), noise=noise, shuffle=ORDERS[options.shuffle], seed=options.seed)
    recipes, folders = [Recipe(learner, feed) for learner in learners], allowed_folders(options.allow)
    for recipe in recipes:
        recipe.check()
    try:
        port = free_port(USUAL_PORT if options.port is None else options.port)
    except OSError as error:
        if options.port is not None and error.errno == errno.EADDRINUSE:
            raise ValueError(f"port {options.port} is in use; choose another with --port") from None
        port = options.port or 0
    serve(lambda: Dashboard(folders=folders, recipes=recipes), port, not options.no_browser)
