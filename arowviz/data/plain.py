"""A Dataset as dicts, lists and arrays of numbers, and back again."""

import dataclasses
from typing import Any

import numpy as np

from arowviz.data.dataset import Dataset
from arowviz.data.preparation import Preparation
from arowviz.data.rows import Examples, Rows
from arowviz.data.vocabulary import Vocabulary

_BY_ROW = ("clean_codes", "importance", "origins")


def require(sound: Any) -> None:
    if not sound:
        raise ValueError("its parts do not fit together")


def of_label(label: Any) -> Any:
    label = label.item() if isinstance(label, np.generic) else label
    if isinstance(label, tuple):
        return [of_label(part) for part in label]
    if not isinstance(label, str | int | float | None):
        raise ValueError(f"labels are saved if they are numbers, text or tuples of those, and {label!r} is not")
    return label


def to_label(saved: Any) -> Any:
    return tuple(map(to_label, saved)) if isinstance(saved, list) else saved


def of_labels(labels: np.ndarray) -> Any:
    if labels.dtype != object:
        return labels
    places: dict[Any, int] = {}
    codes = np.array([places.setdefault(label, len(places)) for label in labels], np.int32)
    return {"values": [of_label(label) for label in places], "places": codes}


def to_labels(saved: Any) -> np.ndarray:
    if isinstance(saved, np.ndarray):
        return saved
    return np.fromiter(map(to_label, saved["values"]), object)[saved["places"]]


def to_rows(saved: Any, width: int, n_rows: int | None = None) -> Rows:
    rows = Rows.of(*saved)
    require(all(part.ndim == 1 for part in rows) and n_rows in (None, rows.n_rows) and rows.starts[0] == 0)
    require((rows.starts[1:] >= rows.starts[:-1]).all() and rows.starts[-1] == len(rows.columns) == len(rows.values))
    require(not len(rows.columns) or rows.columns.max() < width)
    return rows


def of_dataset(data: Dataset) -> dict[str, Any]:
    return {
        "name": data.name,
        "source": data.source,
        "rows": data.rows,
        "feature_names": data.feature_names,
        "labels": of_labels(data.y),
        "classes": of_labels(data.classes),
        "continuous": data.continuous,
        "texts": None if data.texts is None else data.texts.tolist(),
        "examples": data.examples and vars(data.examples),
        "true_weights": data.true_weights,
        "preparation": data.preparation and dataclasses.asdict(data.preparation),
        "notes": data.notes,
    } | {name: getattr(data, name) for name in _BY_ROW}


def to_dataset(saved: dict[str, Any]) -> Dataset:
    names, y = list(map(str, saved["feature_names"])), to_labels(saved["labels"])
    X = to_rows(saved["rows"], len(names), len(y)).matrix(len(names))
    data = Dataset.unchecked(X, Vocabulary(names), saved["source"], y, str(saved["name"]))
    data.classes, data.continuous = to_labels(saved["classes"]), bool(saved["continuous"])
    data.true_weights, data.notes = saved["true_weights"], tuple(saved["notes"])
    data.preparation = saved["preparation"] and Preparation.from_plain(saved["preparation"])
    for name in _BY_ROW:
        require(saved[name] is None or saved[name].shape == (len(y),))
        setattr(data, name, saved[name])
    if saved["texts"] is not None:
        data.texts = np.fromiter(map(str, saved["texts"]), object, len(y))
    if parts := saved["examples"]:
        labels, candidates = (to_rows(parts[name], len(data.classes), len(y)) for name in ("labels", "candidates"))
        data.examples = Examples(
            to_rows(parts["entries"], len(names), len(y)), labels, parts["label_places"], candidates
        )
        room = np.repeat(np.diff(data.examples.entries.starts), np.diff(labels.starts).astype(np.int64))
        require(
            parts["label_places"].shape == room.shape
            and ((parts["label_places"] >= 0) & (parts["label_places"] <= room)).all()
        )
    return data
