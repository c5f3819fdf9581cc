"""Parts of a Dataset: some classes, one class against the rest, a held-out share."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from arowviz.data.dataset import Dataset
from arowviz.data.labels import class_codes, class_named, label_array
from arowviz.data.order import check_seed


def _codes(data: Dataset, classes: Iterable[Any]) -> np.ndarray:
    return np.unique(class_codes([class_named(data.classes, label) for label in classes], data.classes))


def keep_classes(data: Dataset, classes: Iterable[Any]) -> Dataset:
    """The rows of these classes only."""
    codes = _codes(data, classes)
    part = data.take(np.flatnonzero(np.isin(data.codes, codes)))
    return part.relabelled(part.y, data.classes[codes])


def one_against_rest(data: Dataset, positive: Any) -> Dataset:
    """Two classes: `positive`, and "(rest)", which sorts before nearly any name and so is the negative one."""
    code = _codes(data, [positive])[0]
    names = label_array(["(rest)", str(data.classes[code])])
    return data.relabelled(names[(data.codes == code).astype(int)], np.sort(names))


def hold_out(data: Dataset, share: float, seed: int = 0) -> tuple[Dataset, Dataset]:
    """Training and test rows, drawn at random. Each keeps the data's order."""
    if not 0 < share < 1 or not 0 < (size := round(share * len(data))) < len(data):
        raise ValueError(f"holding out {share!r} of {len(data):,} rows would leave one side empty")
    held = np.zeros(len(data), bool)
    held[np.random.default_rng([check_seed(seed), 2]).choice(len(data), size, replace=False)] = True
    test = data.take(np.flatnonzero(held))
    test.name = f"{data.name} (held out)"
    return data.take(np.flatnonzero(~held)), test
