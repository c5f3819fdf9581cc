"""The original program's flags, as SNoW's settings and the options of a mode."""

import math
import shlex
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from arowviz.data.readers.snow import parse_targets
from arowviz.data.readers.source import decode
from arowviz.learners.snow.algorithm import Algorithm
from arowviz.learners.snow.learner import SNoW
from arowviz.learners.snow.network_file import NUMBERS

OUTPUTS = ("accuracy", "winners", "allpredictions", "allactivations", "allboth", "softmax")
RAW_DEFAULTS = [("-r", "1"), ("-g", "-"), ("-e", "count:1"), ("-s", "f"), ("-f", "-")]


@dataclass
class Options:
    examples: str = ""
    network: str = ""
    test: str = ""
    results: str = ""
    errors: str = ""
    example: str = ""
    output: str = "accuracy"
    verbosity: str = "min"
    conjunctions: str = ""  # as typed; unset means automatic
    raw: bool = False
    in_memory: bool = False
    pending: bool = False
    incremental: bool = False
    labelled: bool = True
    test_every: int = 0
    most_rows: int | None = None
    algorithms: list[Algorithm] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)  # SNoW's own


class Flag(NamedTuple):
    form: str
    meaning: str
    read: Callable[[str], dict[str, Any]]


def _real(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise ValueError
    return value


def _whole(text: str) -> int:
    if (value := int(text)) < 0:
        raise ValueError
    return value


def _value(name: str, form: str, meaning: str, convert: Callable[[str], Any] = str) -> Flag:
    return Flag(form, meaning, lambda text: {name: convert(text)})


def _choice(name: str, choices: dict[str, Any], meaning: str) -> Flag:
    return _value(name, " | ".join(choices), meaning, choices.__getitem__)


def _switch(name: str, meaning: str, plus: bool = True) -> Flag:
    return _choice(name, {"+": plus, "-": not plus}, meaning)


def _algorithm(rule: str, form: str, lengths: tuple[int, ...]) -> Flag:
    def read(text: str) -> dict[str, Any]:
        numbers, targets = text.split(":")
        values = [_real(number) for number in numbers.split(",")] if numbers else []
        if len(values) not in lengths:
            raise ValueError
        named: Any = dict(zip(NUMBERS[rule], values, strict=False))
        return {"algorithms": Algorithm(rule, **named, targets=parse_targets(targets).tolist())}

    return Flag(form + ":TARGETS", f"add {rule} nodes on targets such as 0-3,6", read)


def _eligibility(text: str) -> dict[str, Any]:
    if text.startswith("percent:"):
        return {"eligible_share": _real(text.removeprefix("percent:"))}
    return {"eligibility": max(1, _whole(text.removeprefix("count:"))), "eligible_share": None}


def _discard(text: str) -> dict[str, Any]:
    if text.startswith("abs:"):
        return {"discard": "absolute", "discard_below": _real(text.removeprefix("abs:"))}
    return {"discard": {"none": "none", "rel": "relative"}[text]}


def _separator(text: str) -> dict[str, Any]:
    above, comma, below = text.partition(",")
    return {"separator": _real(above), "separator_below": _real(below) if comma else None}


FLAGS = {
    "-I": _value("examples", "FILE", "the examples"),
    "-F": _value("network", "FILE", "the network"),
    "-A": Flag("FILE", "more flags, read before the command line", lambda _: {}),
    "-W": _algorithm("winnow", "[α,β[,θ[,w0]]]", (0, 2, 3, 4)),
    "-P": _algorithm("perceptron", "[η[,θ[,w0]]]", (0, 1, 2, 3)),
    "-B": _algorithm("bayes", "", (0,)),
    "-r": _value("passes", "1 to 1000", "cycles (2)", int),
    "-u": _switch("update_first_pass", "update in the first cycle (+)"),
    "-s": _choice("network_kind", {"s": "sparse", "f": "full"}, "sparse or full network (s)"),
    "-S": Flag("p[,n]", "thick separator (0)", _separator),
    "-t": _switch("threshold_relative", "threshold-relative updates (-)"),
    "-e": Flag("count:k | percent:0 to 1", "eligibility (count:2)", _eligibility),
    "-d": Flag("none | abs:k | rel", "discarding (none)", _discard),
    "-f": _switch("fixed_feature", "the fixed feature (+)"),
    "-m": _switch("labels_as_features", "labels are never features (+)", plus=False),
    "-g": _choice("conjunctions", {c: c for c in ("+", "-", "+,+")}, "conjunctions; +,+ writes them out (automatic)"),
    "-O": _choice("constraint", {"+": "ordered", "-": "none", "+,+": "conservative"}, "constraint classification (-)"),
    "-G": _switch("gradient_descent", "gradient descent (-)"),
    "-z": _switch("raw", "textbook defaults (-)"),
    "-M": _switch("in_memory", "scan the whole file for the initial weight (-)"),
    "-a": _switch("pending", "save pending links too (-)"),
    "-T": _value("test", "FILE", "test on this after training"),
    "-c": _value("test_every", "a whole number", "also test every so many examples (0)", _whole),
    "-i": _switch("incremental", "learn while testing, into NETWORK.new (-)"),
    "-w": _value("smoothing", "a number", "Winnow and Perceptron smoothing (0)", _real),
    "-b": _value("bayes_smoothing", "a number", "naive Bayes smoothing (15)", _real),
    "-p": _value("prediction_threshold", "a number", "the least lead to predict on (-1)", _real),
    "-l": _switch("labelled", "test examples are labelled (+)"),
    "-o": _choice("output", {name: name for name in OUTPUTS}, "what to print (accuracy)"),
    "-L": _value("most_rows", "a whole number", "the most targets printed for an example", _whole),
    "-R": _value("results", "FILE", "write the results here"),
    "-E": _value("errors", "FILE", "write the wrong predictions here"),
    "-x": _value("example", "EXAMPLE", "the input of -evaluate"),
    "-v": _choice("verbosity", {name: name for name in ("off", "min", "med", "max")}, "verbosity (min)"),
}


def parse(words: list[str]) -> Options:
    typed = _pairs(words)
    pairs = [pair for flag, path in typed if flag == "-A" for pair in _pairs(_words_in(Path(path)))] + typed
    options = Options()
    for flag, text in RAW_DEFAULTS * (dict(pairs).get("-z") == "+") + pairs:
        try:
            for name, value in FLAGS[flag].read(text).items():
                _store(options, name, value)
        except (ValueError, KeyError):
            raise ValueError(f"{flag} takes {FLAGS[flag].form}, not {text!r}: {FLAGS[flag].meaning}") from None
    return options


def _store(options: Options, name: str, value: Any) -> None:
    if name == "algorithms":
        options.algorithms.append(value)
    elif hasattr(options, name):
        setattr(options, name, value)
    else:
        setting = {name.removesuffix("_kind"): value}  # `network` is also the option for the file
        SNoW(**setting)  # checks its bounds
        options.settings |= setting


def _pairs(words: list[str]) -> list[tuple[str, str]]:
    for flag in words[::2]:
        if flag not in FLAGS:
            raise ValueError(f"there is no flag {flag!r}; arowviz snow --help lists them")
    if len(words) % 2:
        raise ValueError(f"{words[-1]} needs a value: {FLAGS[words[-1]].form}")
    return list(zip(words[::2], words[1::2], strict=True))


def _words_in(path: Path) -> list[str]:
    return shlex.split(decode(path.read_bytes(), path.name).replace("\\", "\\\\"), comments=True)
