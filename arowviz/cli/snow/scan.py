"""What the original settles by scanning the start of its training file: initial weights and conjunctions."""

import dataclasses

import numpy as np

from arowviz.cli.snow.flags import Options
from arowviz.data.dataset import Dataset
from arowviz.learners.snow.algorithm import Algorithm
from arowviz.learners.snow.features import CONJUNCTION_BASE, arranged
from arowviz.learners.snow.learner import SNoW
from arowviz.saving import replacing

SCANNED_IDS, FEW_IDS = 1000, 100
NO_ALGORITHM = Algorithm(initial_weight=0.2, targets=[0, 1])


def settled_learner(data: Dataset, options: Options) -> tuple[SNoW, list[str]]:
    """The learner that the original would train, and what it would have decided unasked."""
    length, distinct, largest = _scan(data, whole=options.conjunctions == "-" or options.in_memory)
    if "+" in options.conjunctions and largest >= CONJUNCTION_BASE:
        raise ValueError(f"-g {options.conjunctions} needs ids below {CONJUNCTION_BASE}, but {data.name} has {largest}")
    automatic = not options.conjunctions and distinct < FEW_IDS and largest < CONJUNCTION_BASE
    notes = [f"Conjunctions are on, because there are only {distinct} distinct ids; -g - turns them off."] * automatic

    def weighted(algorithm: Algorithm) -> Algorithm:
        if algorithm.initial_weight is not None or algorithm.rule == "bayes":
            return algorithm
        weight = float(algorithm.rule == "winnow") if options.raw else 3 * algorithm.threshold / length
        return dataclasses.replace(algorithm, initial_weight=weight)

    algorithms = list(map(weighted, options.algorithms or [NO_ALGORITHM]))
    return SNoW(algorithms=algorithms, conjunctions=automatic or "+" in options.conjunctions, **options.settings), notes


def _scan(data: Dataset, whole: bool) -> tuple[float, int, int]:
    """The mean example length, the distinct ids and the largest, up to the example with the 1000th id."""
    examples, ids = data.as_examples(), np.array([*map(int, data.feature_names), *data.classes])
    first_rows = np.full(len(ids), len(data))
    for rows, offset in ((examples.entries, 0), (examples.labels, data.n_features)):
        owners = np.repeat(np.arange(len(data)), np.diff(rows.starts).astype(np.int64))
        np.minimum.at(first_rows, rows.columns + offset, owners)
    stop = len(data) if whole or len(ids) < SCANNED_IDS else min(len(data), np.sort(first_rows)[SCANNED_IDS - 1] + 1)
    seen = ids[first_rows < stop]
    return int(examples.entries.starts[stop] + examples.labels.starts[stop]) / stop, len(seen), int(seen.max())


def write_conjunctions(data: Dataset, snow: SNoW, path: str) -> None:
    """The examples again, with their conjunctions written out."""
    joined = arranged(data, snow.fixed_feature, labels_are_features=False, conjunctions=True, from_file=True)
    names, classes = joined.feature_names, list(map(str, data.classes))

    def spelled(names: list[str], columns: np.ndarray, values: np.ndarray, plain: np.ndarray) -> list[str]:
        return [names[c] + f"({v!r})" * (not p) for c, v, p in zip(columns, values.tolist(), plain, strict=True)]

    with replacing(path) as file:
        for row in range(len(data)):
            (codes, aims), (columns, values) = joined.examples.labels.entries(row), joined.rows.entries(row)
            items = spelled(classes, codes, aims, np.isnan(aims)) + spelled(names, columns, values, values == 1)
            candidates = ",".join(classes[code] for code in joined.examples.candidates.entries(row)[0])
            file.write(f"{','.join(items)}{';' * bool(candidates)}{candidates}:\n".encode())
