"""Python that rebuilds the runs on screen. Every value in it is written by `repr`."""

from collections.abc import Sequence

from arowviz.dashboard.recipe import SAMPLE, Feed, Files, Recipe
from arowviz.data.dataset import Dataset
from arowviz.frames.canvas import NAME
from arowviz.learners.base import Learner
from arowviz.learners.catalogue import LEARNERS
from arowviz.learners.outside import Outside


def _call(function: str, *arguments: str, **options: object) -> str:
    return f"{function}({', '.join([*arguments, *(f'{name}={value!r}' for name, value in options.items())])})"


def _paths(files: Files) -> str:
    paths = [path.name if files.upload else str(path) for path in files.paths]
    return repr(paths[0] if len(paths) == 1 else paths)


def _source(feed: Feed) -> str:
    source = feed.source
    if isinstance(source, Files):
        return _call("arowviz.load", _paths(source), **source.arguments)
    if isinstance(source, str) and feed.synthetic:
        return _call(
            "arowviz.synthetic", repr(source), n=feed.rows, noise=feed.noise * (source != "line"), seed=feed.seed
        )
    if isinstance(source, str):
        return _call("arowviz.sample", repr(source.removeprefix(SAMPLE)))
    if isinstance(source, Dataset) and source.name == NAME:
        return _call("arowviz.Dataset", repr(source.X.toarray().tolist()), repr(source.y.tolist()))
    return "...  # the Dataset that the run was recorded on"


def _data_lines(feed: Feed) -> tuple[list[str], dict[str, object]]:
    """The lines that make `data` and `test`, and `record`'s options."""
    lines, names = [f"data = {_source(feed)}"], ["data"]
    if feed.test is not None:
        test = (
            _call("arowviz.load", _paths(feed.test), "like=data")
            if isinstance(feed.test, Files)
            else "...  # and its test data"
        )
        lines, names = [*lines, f"test = {test}"], ["data", "test"]
    for name in names:
        lines += [f"{name} = arowviz.keep_classes({name}, {list(feed.classes)!r})"] * bool(feed.classes)
        lines += [f"{name} = arowviz.one_against_rest({name}, {feed.versus!r})"] * bool(feed.versus)
    if feed.held_out and feed.test is None:
        lines.append(f"data, test = arowviz.hold_out(data, {feed.held_out!r}, seed={feed.seed})")
    noise = 0.0 if feed.synthetic else feed.noise
    if feed.corrections:
        noisy = (
            f"arowviz.record(arowviz.Perceptron(), data, seed={feed.seed}, noise={noise!r}).data" if noise else "data"
        )
        lines.append(f"corrections = arowviz.Corrections({noisy})")
        lines += [
            _call(f"corrections.{d.action}", str(d.row), *[repr(d.label)] * (d.action == "relabel"))
            for d in feed.corrections
        ]
        lines, noise = [*lines, "data = corrections.applied()"], 0.0
    options = {"shuffle": feed.shuffle, "seed": feed.seed, "noise": noise}
    return lines, {name: value for name, value in options.items() if value != {"shuffle": "auto"}.get(name, 0)}


def _learner(learner: Learner) -> str:
    if isinstance(learner, Outside):
        return f"{learner.title}()"
    return "arowviz." * (type(learner) in LEARNERS.values()) + repr(learner).replace("Algorithm(", "arowviz.Algorithm(")


def python_code(recipes: Sequence[Recipe]) -> str:
    lines, feed = ["import arowviz", ""], None
    for number, recipe in enumerate(recipes, 1):
        if recipe.feed != feed:
            data_lines, options = _data_lines(feed := recipe.feed)
            lines += data_lines
        tested = ["test=test"] * bool(recipe.feed.test is not None or recipe.feed.held_out)
        forks = "".join(f".{_call('fork', str(fork.round), **{fork.change: fork.value})}" for fork in recipe.forks)
        lines.append(
            f"run{number} = {_call('arowviz.record', _learner(recipe.learner), 'data', *tested, **options)}{forks}"
        )
    runs = ", ".join(f"run{number + 1}" for number in range(len(recipes)))
    return "\n".join([*lines, f"# arowviz.Dashboard({runs}).show()", ""])
