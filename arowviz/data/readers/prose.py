"""Plain text: a file or a folder for each class, or one text and a confusion set."""

import re
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from pathlib import Path

import numpy as np

from arowviz.data.dataset import Dataset
from arowviz.data.preparation import Preparation
from arowviz.data.readers.detect import plain_name
from arowviz.data.readers.source import whole_text
from arowviz.data.tables.cells import numbers_or_nan
from arowviz.data.tables.table import Table, text_column
from arowviz.errors import DataError, Progress
from arowviz.words import fold, listing

OFFSETS = (-2, -1, 1, 2)
CONTEXT_WORDS = 8
_WORD = re.compile(r"[^\W\d_]+")
_WORD_OR_CONTRACTION = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)?")


def contents(folder: Path) -> list[Path]:
    """What is in a folder, bar hidden files, links and its read-me or licence."""
    skipped = (".", "readme", "license", "licence", "__macosx", "thumbs.db", "desktop.ini")
    return sorted(p for p in folder.iterdir() if not p.name.lower().startswith(skipped) and not p.is_symlink())


def text_table(name: str, labels: Sequence[str], texts: Sequence[str]) -> Table:
    columns = [text_column(labels), text_column(texts)]
    return Table(name, "text", ["label", "text"], columns, declared={"label": "category", "text": "text"})


def read_class_files(paths: Sequence[Path], name: str, known: Iterable[str], progress: Progress | None) -> Table:
    """A row for each line. The label is the part of the file's name in which the files differ."""
    words = [re.split(r"([._\- ])", plain_name(path).name) for path in paths]
    if len(set(map(tuple, words))) < len(paths):
        words = [[path.parent.name] for path in paths]
    start = _shared(words)
    end = _shared([parts[start:][::-1] for parts in words])
    labels, texts, known = [], [], set(known)
    for index, (path, parts) in enumerate(zip(paths, words, strict=True)):
        label = next((part for part in parts if part in known), "".join(parts[start : len(parts) - end]) or path.name)
        lines = _lines(path)
        labels += [label] * len(lines)
        texts += lines
        if progress:
            progress((index + 1) / len(paths))
    return text_table(name, labels, texts)


def read_lone_column(paths: Sequence[Path], column: str, name: str) -> Table:
    """A cell a line, under the column's name or not."""
    cells = []
    for path in paths:
        lines = _lines(path)
        cells += lines[bool(lines) and fold(lines[0].strip('"')) == fold(column) :]
    unquoted = [cell[1:-1].replace('""', '"') if re.fullmatch(r'"([^"]|"")*"', cell) else cell for cell in cells]
    return Table(name, "column", [column], [text_column(unquoted)])


def _lines(path: Path) -> list[str]:
    return [line.strip() for line in re.split(r"[\r\n]+", whole_text(path)) if line.strip()]


def _shared(names: list[list[str]]) -> int:
    """How many parts the names all start with."""
    return next((i for i, parts in enumerate(zip_longest(*names)) if len(set(parts)) > 1), 0)


def read_class_folders(folders: Sequence[Path], name: str, progress: Progress | None) -> Table:
    """A row for each file, labelled by its folder."""
    files = [path for folder in folders for path in contents(folder)]
    if nested := [path for path in files if not path.is_file()]:
        raise DataError(
            f"a class's folder should hold only text files, but {listing(p.name for p in nested)} is not", name
        )
    texts = []
    for path in files:
        texts.append(whole_text(path).strip())
        if progress:
            progress(len(texts) / len(files))
    return text_table(name, [path.parent.name for path in files], texts)


def spelling_task(text: str, confusion: str | Iterable[str], name: str) -> Dataset:
    """A row for each use of a word in the set, with the two words on either side as features."""
    members = re.split(r"[/,\s]+", confusion) if isinstance(confusion, str) else confusion
    wanted = sorted({word.lower().replace("’", "'") for word in members if word})
    if len(wanted) < 2:
        raise ValueError(f"a confusion set has two or more words, such as their/there, not {confusion!r}")
    pattern = _WORD_OR_CONTRACTION if any("'" in word for word in wanted) else _WORD
    written = pattern.findall(text.replace("’", "'"))
    words = [word.lower() for word in written]
    uses = [place for place, word in enumerate(words) if word in wanted]
    if not uses:
        raise DataError(f"the text has none of the words {listing(wanted)}", name)
    rows = [{f"{words[at + by]} at {by:+}": 1 for by in OFFSETS if 0 <= at + by < len(words)} for at in uses]
    data = Dataset(rows, [words[at] for at in uses], name=name)
    around = [(written[max(at - CONTEXT_WORDS, 0) : at], written[at + 1 : at + 1 + CONTEXT_WORDS]) for at in uses]
    data.texts = np.array([" ".join([*before, "___", *after]) for before, after in around], object)
    data.source, data.preparation = "named", Preparation("text", confusion=wanted)
    return data


def looks_like_prose(table: Table) -> bool:
    """Whether nothing but spaces or commas divides its cells, and no column holds numbers."""
    return table.format != "tsv" and not any(np.isfinite(numbers_or_nan(column)).all() for column in table.columns)
