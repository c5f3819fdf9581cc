"""A run as one file: a zip of JSON and NumPy arrays, which holds no code. docs/saving.md has the format."""

import dataclasses
import json
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from arowviz.data import plain
from arowviz.data.dataset import Dataset
from arowviz.data.readers.source import MAX_STREAMED_BYTES, check_size
from arowviz.data.vocabulary import Vocabulary
from arowviz.errors import DataError
from arowviz.learners.base import Learner
from arowviz.learners.catalogue import LEARNERS
from arowviz.learners.gaussian.own_rule import Rule
from arowviz.learners.snow.algorithm import Algorithm
from arowviz.runs.checkpoints import Checkpoints
from arowviz.runs.tape import Forgotten, Phase, Stream, Tape
from arowviz.saving import PathLike

VERSION = 1
SUFFIX = ".arowviz"
MANIFEST = "run.json"


def write(run: Tape, file: BinaryIO) -> None:
    final = run.final
    kind = next((name for name, known in LEARNERS.items() if type(final) is known), None)
    if kind is None and not isinstance(final, Rule):
        raise ValueError(f"{final.title}'s state cannot be saved without pickle; export its trace instead")
    source, shuffle, seed, noise = run.stream
    content = {
        "format": "arowviz run",
        "version": VERSION,
        "learner": kind or f"rule:{type(final).__name__}",
        "features": None if final.vocabulary_.names() == run.given.feature_names else final.feature_names_,
        "by_position": final.positional_,
        "data": plain.of_dataset(run.given),
        "codes_before_noise": source.codes if noise and not run.forgotten.rounds else None,
        "test": None if run.test is None else plain.of_dataset(run.test),
        "shuffle": shuffle,
        "seed": seed,
        "noise": noise,
        "order": run.order,
        "planned": run.planned,
        "phases": [
            {
                "start": phase.start,
                "params": phase.params,
                "classes": plain.of_labels(phase.classes),
                "edits": [[row, plain.of_label(label)] for row, label in phase.edits.items()],
                "dropped": phase.dropped,
            }
            for phase in run.phases
        ],
        "trace": {name: run.rounds[name] for name in run.rounds.dtype.names or ()},
        "first_state": run.at(0).model_.state(),
        "last_state": final.model_.state(),
        "notes": run.notes,
        "forgotten": run.forgotten,
        "stopped": run.stopped,
    }
    with zipfile.ZipFile(file, "w") as archive:

        def store(value: Any) -> Any:
            if isinstance(value, np.generic):
                return value.item()
            if isinstance(value, Algorithm):
                return dataclasses.asdict(value) | {"targets": value.targets and list(value.targets)}
            if not isinstance(value, np.ndarray):
                raise ValueError(f"{value!r} cannot be saved")
            name = f"{len(archive.namelist())}.npy"
            with archive.open(name, "w", force_zip64=True) as member:
                np.lib.format.write_array(member, np.ascontiguousarray(value), allow_pickle=False)
            return {"$array": name}

        archive.writestr(MANIFEST, json.dumps(content, default=store), zipfile.ZIP_DEFLATED, 1)


def is_run(path: PathLike) -> bool:
    return Path(path).suffix.lower() == SUFFIX


def read(path: PathLike, rule: type[Rule] | None = None) -> Tape:
    path = Path(path).expanduser()
    try:
        with zipfile.ZipFile(path) as archive:
            expanded = sum(member.file_size for member in archive.infolist())
            check_size(expanded, path.stat().st_size, MAX_STREAMED_BYTES, path.name)
            manifest = archive.read(MANIFEST)
            if (version := json.loads(manifest)["version"]) != VERSION:
                raise DataError(
                    f"it is in format {version}, and this arowviz reads up to {VERSION}; upgrade arowviz", path.name
                )

            def fetch(item: dict[str, Any]) -> Any:
                if "$array" not in item:
                    return item
                with archive.open(item["$array"]) as member:
                    array = np.lib.format.read_array(member, allow_pickle=False)
                    member.read()  # the checksum is compared at the end
                    return array

            return _tape(json.loads(manifest, object_hook=fetch), rule, path.name)
    except OSError as error:
        raise DataError(f"cannot be read: {error.strerror or error}", path.name) from None
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        LookupError,
        TypeError,
        ValueError,
        AttributeError,
        RuntimeError,
        SyntaxError,
    ) as error:
        if isinstance(error, DataError) and error.file:
            raise
        raise DataError(f"it is damaged, or is not a saved run ({error})", path.name) from None


def _kind(name: str, rule: type[Rule] | None, file: str) -> Callable[..., Learner]:
    if not name.startswith("rule:"):
        return LEARNERS[name]
    if rule is None or rule.__name__ != name[5:]:
        raise DataError(f"it is a run of your own rule; open it with open_run(path, rule={name[5:]})", file)
    return rule


def _params(saved: dict[str, Any]) -> dict[str, Any]:
    if not saved.get("algorithms"):
        return saved
    return saved | {"algorithms": [Algorithm(**one) for one in saved["algorithms"]]}


def _tape(saved: dict[str, Any], rule: type[Rule] | None, file: str) -> Tape:
    kind, given = _kind(saved["learner"], rule, file), plain.to_dataset(saved["data"])
    phases = tuple(
        Phase(
            int(p["start"]),
            _params(p["params"]),
            plain.to_labels(p["classes"]),
            {row: plain.to_label(label) for row, label in p["edits"]},
            p["dropped"],
        )
        for p in saved["phases"]
    )
    vocabulary = given.vocabulary.copy() if saved["features"] is None else Vocabulary(saved["features"])
    first, final = (
        kind(**phase.params).resume(saved[state], vocabulary, phase.classes, saved["by_position"], saved["notes"])
        for phase, state in ((phases[0], "first_state"), (phases[-1], "last_state"))
    )
    order, rounds = saved["order"].astype(np.uint32), np.zeros(len(saved["trace"]["margin"]), final.trace_dtype)
    for name in rounds.dtype.names or ():
        rounds[name] = saved["trace"][name]
    source: Dataset = given
    if saved["codes_before_noise"] is not None:
        source = given.with_codes(saved["codes_before_noise"])
        source.clean_codes = None if np.all(source.codes == given.clean_codes) else given.clean_codes
    tape = Tape(
        Stream(source, saved["shuffle"], saved["seed"], saved["noise"]),
        given,
        saved["test"] and plain.to_dataset(saved["test"]),
        order,
        saved["planned"],
        phases,
        final,
        rounds,
        Checkpoints(first.model_, given.X.nnz / max(len(given), 1), len(rounds)),
        tuple(saved["notes"]),
        Forgotten(*saved["forgotten"]),
        saved["stopped"],
    )
    _check(tape)
    return tape


def _check(tape: Tape) -> None:
    """Kernels trust every index, so none may be out of range."""
    plain.require(
        tape.order.ndim == 1 and tape.order.max(initial=0) < max(len(tape.given), 1) and len(tape.rows) == len(tape)
    )
    plain.require(len(tape.given) or not len(tape.order))
    classes = max(len(tape.final.classes_), 1)
    for name in {"prediction", "rival"} & set(tape.rounds.dtype.names or ()):
        plain.require(tape.rounds[name].min(initial=0) >= -1 and tape.rounds[name].max(initial=0) < classes)
    plain.require(tape.batch[0].columns.max(initial=0) < max(tape.final.n_features_in_, 1))
    for phase, end in zip(tape.phases, [*(phase.start for phase in tape.phases[1:]), len(tape)], strict=True):
        seen = set(tape.y[phase.start : end].tolist()) - {None}
        plain.require(0 <= phase.start <= end and (tape.final.regression or seen <= set(phase.classes.tolist())))
