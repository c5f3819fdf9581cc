"""The one way in for files."""

import contextlib
import math
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from arowviz.data.dataset import Dataset
from arowviz.data.joining import join, line_up
from arowviz.data.labels import check_class_count
from arowviz.data.preparation import Preparation
from arowviz.data.readers.detect import FORMATS, detect, plain_name
from arowviz.data.readers.libsvm import read_libsvm
from arowviz.data.readers.snow import read_snow
from arowviz.data.readers.source import whole_text
from arowviz.errors import DataError, Progress
from arowviz.saving import PathLike
from arowviz.words import fold, listing

if TYPE_CHECKING:
    from arowviz.data.tables.table import Table

STREAMED_FORMATS = ("libsvm", "vw", "blitzer")
SPARSE_FORMATS = (*STREAMED_FORMATS, "snow")
CHUNK_BLOCKS = 6


def load(
    path: PathLike | Sequence[PathLike],
    *,
    label: str | int | None = None,
    format: str | None = None,
    targets: str | Iterable[int] | None = None,
    confusion: str | Iterable[str] | None = None,
    scale: str = "auto",
    kinds: Mapping[str, str] | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    like: Dataset | None = None,
    labelled: bool = True,
    progress: Progress | None = None,
) -> Dataset:
    """Read a file, several files or a folder, plain or compressed. Options are needed only where a file is unclear.

    label: a table's label column, by name or by place from 0.
    targets: the ids that are labels in a SNoW file, as in "0-3,6".
    confusion: words to tell apart in a plain text, as in "their/there".
    scale: "auto" divides each numeric table column by its largest magnitude; "none" does not.
    kinds: "number", "category", "text" or "ignored", by column name.
    like: training data whose columns, classes and preparation this file is to have.
    labelled: with `like`, False reads a table to predict, which may lack its label column.
    """
    for option, value, choices in (
        ("format", format, FORMATS),
        ("scale", scale, ("auto", "none")),
        ("decimal", decimal, (".", ",")),
    ):
        if value is not None and value not in choices:
            raise ValueError(f"{option} must be one of {listing(map(repr, choices), 20)}, not {value!r}")
    given = [Path(one).expanduser() for one in ([path] if isinstance(path, str | os.PathLike) else path)]
    if not given:
        raise ValueError("there is no file to load")
    name = listing((one.resolve().name if one.is_dir() else one.name for one in given), 3)
    paths = _expanded(given, name)
    if like is not None and like.preparation:
        confusion = confusion or like.preparation.confusion
    if format is None:
        format = "text" if confusion or paths[0].is_dir() else "snow" if targets is not None else detect(paths[0])

    if format in SPARSE_FORMATS:
        if label is not None or kinds:
            raise DataError(f"a {format} file has no columns to name", name)
        if targets is None and like is not None and like.examples:
            targets = like.classes.tolist()
        data = join((part for one in paths for part in _sparse_parts(one, format, targets, progress)), name)
        data.preparation = Preparation(format)
    elif confusion:
        from arowviz.data.readers.prose import spelling_task

        data = spelling_task("\n".join(whole_text(one, progress) for one in paths), confusion, name)
    else:
        from arowviz.data.tables.encode import prepare, prepare_like

        tables = _Tables(format, name, label, header, sheet, like, progress)
        table = tables.read(paths) if labelled or like is None else tables.read_to_predict(paths, like)
        if like is not None and like.preparation and like.preparation.columns:
            data = prepare_like(table, like, decimal, labelled)
        else:
            data = prepare(table, "label" if table.format == "text" else label, kinds, scale, decimal)
    if data.y.dtype == object:
        check_class_count(len(data.classes), name)
    return data if like is None else line_up(data, like, labelled)


def _sparse_parts(
    path: Path, format: str, targets: Any, progress: Progress | None, most_blocks: float = math.inf
) -> Iterable[Dataset]:
    if format == "libsvm":
        return read_libsvm(path, progress, most_blocks)
    if format == "snow":
        return [read_snow(path, targets, progress)]
    from arowviz.data.readers.named import read_named  # Arrow is slow to import

    return read_named(path, format, progress)


def chunks(path: Path, format: str | None = None, progress: Progress | None = None) -> Iterable[Dataset]:
    """A sparse file a few megabytes at a time. Each chunk has its own columns, which line up by name."""
    if (format := format or detect(path)) not in STREAMED_FORMATS:
        raise DataError(f"only {', '.join(STREAMED_FORMATS)} files can be streamed", path.name)
    return _sparse_parts(path, format, None, progress, CHUNK_BLOCKS)


def _expanded(given: list[Path], name: str) -> list[Path]:
    """A lone folder stands for its folders or, if it has none, for its files."""
    if len(given) > 1 or not given[0].is_dir():
        return given
    from arowviz.data.readers.prose import contents

    inside = contents(given[0])
    if not inside:
        raise DataError("the folder is empty", name)
    return [path for path in inside if path.is_dir()] or inside


@dataclass
class _Tables:
    """Reads files that become a table of cells first."""

    format: str
    name: str
    label: str | int | None
    header: bool | None
    sheet: str | None
    like: Dataset | None
    progress: Progress | None

    def read(self, paths: list[Path]) -> "Table":
        from arowviz.data.readers import prose
        from arowviz.data.readers.delimited import NoColumns
        from arowviz.data.tables.table import stacked

        if all(path.is_dir() for path in paths):
            return prose.read_class_folders(paths, self.name, self.progress)
        if self.format != "text":
            try:
                tables = [self._one(path) for path in paths]
                # Lines of prose can by chance have as many commas or words each. A table's files say more.
                if len(paths) == 1 or self.format != "table" or not any(map(prose.looks_like_prose, tables)):
                    return stacked(tables, self.name)
            except DataError as error:
                texts = all(plain_name(path).suffix.lower() == ".txt" for path in paths)
                if len(paths) == 1 or self.format != "table" or not (texts or isinstance(error, NoColumns)):
                    raise
        classes = () if self.like is None else map(str, self.like.classes.tolist())
        return prose.read_class_files(paths, self.name, classes, self.progress)

    def read_to_predict(self, paths: list[Path], like: Dataset) -> "Table":
        """If one column is all that is needed, a file may be that column alone, commas and spaces included."""
        from arowviz.data.readers.prose import read_lone_column
        from arowviz.data.tables.cells import among

        columns = like.preparation.columns if like.preparation else []
        needed = [column.name for column in columns if column.kind not in ("label", "ignored")]
        if len(needed) != 1 or self.format not in ("table", "csv", "tsv") or paths[0].is_dir():
            return self.read(paths)
        with contextlib.suppress(DataError):
            table, place = self.read(paths), [column.kind for column in columns].index("label")
            if fold(needed[0]) in map(fold, table.names or ()):
                return table
            classes = [str(label).lower() for label in like.classes.tolist()]
            if (
                table.names is None
                and len(table.columns) == len(columns)
                and (like.continuous or among(table.columns[place], classes).mean() > 0.5)
            ):
                return table
        return read_lone_column(paths, needed[0], self.name)

    def _one(self, path: Path) -> "Table":
        from arowviz.data.readers import arff, binary, delimited

        earlier = self.like.preparation if self.like is not None else None
        known = [column.name for column in earlier.columns] if earlier else [str(self.label)]
        if self.format == "arff":
            return arff.read_arff(path, earlier.label if earlier else self.label, self.progress)
        if self.format == "parquet":
            return binary.read_parquet(path, self.progress)
        if self.format == "xlsx":
            return binary.read_sheet(path, self.sheet, self.header, known, self.progress)
        return delimited.read_delimited(path, self.format, self.header, known, self.progress)
