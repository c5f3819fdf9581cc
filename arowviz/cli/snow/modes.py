"""Training, testing and evaluating, on the library's SNoW."""

import contextlib
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np

from arowviz.cli.snow.flags import Options
from arowviz.cli.snow.results import Outcome, Report
from arowviz.cli.snow.scan import NO_ALGORITHM, settled_learner, write_conjunctions
from arowviz.data.dataset import Dataset
from arowviz.data.order import stretches
from arowviz.data.readers.snow import parse_snow, read_snow
from arowviz.errors import DataError
from arowviz.learners.base import NotFinite
from arowviz.learners.snow.kernels.layout import Batch
from arowviz.learners.snow.learner import SNoW
from arowviz.learners.snow.network_file import read_network, write_network
from arowviz.saving import replacing

CELLS_AT_ONCE = 1 << 20
Emit = Callable[[Iterable[str]], object]


def train(options: Options) -> None:
    targets = {target for algorithm in options.algorithms or [NO_ALGORITHM] for target in algorithm.targets or ()}
    data = read_snow(Path(options.examples), sorted(targets))
    test_data = read_snow(Path(options.test), sorted(targets)) if options.test else None
    snow, notes = settled_learner(data, options)
    for note in notes * (options.verbosity != "off"):
        print(note, file=sys.stderr)
    batch, order = snow.begin(data), np.arange(len(data), dtype=np.uint32)
    stride = options.test_every if test_data and options.test_every else len(data)
    longest = snow.stretch_length(data)
    trace = np.empty(longest, snow.trace_dtype)
    with _results(options) as emit:
        while not snow.model_.finished:
            for start in range(0, len(data), stride):
                for rows in stretches(order, start, min(start + stride, len(data)), longest):
                    _learn(snow, data, batch, rows, trace)
                if test_data and options.test_every and start + stride <= len(data):
                    emit([f"Testing after {snow.model_.rounds} examples"])
                    _report(snow, test_data, options, emit)
            if options.verbosity in ("med", "max"):
                cycle, mistakes = snow.model_.rounds // len(data), snow.model_.mistakes_before_pass
                print(f"Cycle {cycle}: {mistakes} mistakes of nodes so far", file=sys.stderr)
        if test_data:
            _report(snow, test_data, options, emit)
        if options.conjunctions == "+,+":
            write_conjunctions(data, snow, options.examples + ".conjunctions")
        write_network(snow, options.network, options.pending)


def test(options: Options) -> None:
    snow = read_network(options.network, **options.settings)
    data = read_snow(Path(options.examples), snow.classes_.tolist())
    with _results(options) as emit:
        _report(snow, data, options, emit, options.incremental)
        if options.incremental:
            if snow.eligible_share is not None:
                snow.model_.keep_commonest(snow.eligible_share)
            write_network(snow, options.network + ".new", options.pending)


def evaluate(options: Options) -> None:
    snow = read_network(options.network, **options.settings)
    data = parse_snow(options.example.rstrip().removesuffix(":").encode() + b":", snow.classes_.tolist(), "-x")
    options.output = "winners" if options.output == "accuracy" else options.output
    with _results(options) as emit:
        report = Report(snow, data, options)
        for outcome in _outcomes(snow, data, learning=False):
            emit(report.example(outcome))


def _learn(snow: SNoW, data: Dataset, batch: Batch, rows: np.ndarray, trace: np.ndarray) -> None:
    try:
        snow.learn(batch, rows, trace)
    except NotFinite as error:
        raise DataError(f"{error.what} on example {int(rows[error.played]) + 1:,}", data.name) from None


@contextlib.contextmanager
def _results(options: Options) -> Iterator[Emit]:
    with replacing(options.results) if options.results else contextlib.nullcontext(sys.stdout.buffer) as file:
        yield lambda lines: file.writelines(f"{line}\n".encode() for line in lines)


def _report(snow: SNoW, data: Dataset, options: Options, emit: Emit, learning: bool = False) -> None:
    report = Report(snow, data, options)
    emit(report.opening())
    for outcome in _outcomes(snow, data, learning):
        emit(report.example(outcome))
    emit(report.summary())
    if options.errors:
        with replacing(options.errors) as file:
            file.writelines(f"{line}\n".encode() for line in report.errors)


def _outcomes(snow: SNoW, data: Dataset, learning: bool) -> Iterator[Outcome]:
    """Each example's outcome; if `learning`, from the network that has learned those before it."""
    batch, trace = snow.admit(data) if learning else snow.encode(data), np.empty(1, snow.trace_dtype)
    stride = 1 if learning else max(1, CELLS_AT_ONCE // len(snow.classes_))
    for rows in stretches(np.arange(len(data), dtype=np.uint32), 0, len(data), stride):
        yield from map(Outcome, *snow.evaluate(batch, rows)[:4])
        if learning:
            _learn(snow, data, batch, rows, trace)
