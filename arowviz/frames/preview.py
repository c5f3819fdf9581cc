"""What was understood of the data."""

import numpy as np

from arowviz.data.dataset import Dataset
from arowviz.frames.frame import Bar, Frame, Table, class_tone
from arowviz.words import count, number, percent, shorten

MOST_ROWS = 200
FORMAT_NAMES = {
    "libsvm": "LIBSVM",
    "snow": "SNoW",
    "vw": "Vowpal Wabbit",
    "blitzer": "term:count",
    "parquet": "Parquet",
    "table": "Table",
    "text": "Text",
}


def duplicates(data: Dataset) -> int:
    """Rows that repeat an earlier one. Equal rows have equal products with a random vector, and others do not."""
    return len(data) - len(np.unique(data.X @ np.random.default_rng(0).random(data.n_features)))


def facts(data: Dataset) -> Frame:
    preparation, lengths = data.preparation, np.diff(data.X.indptr)
    found = {
        "Format": preparation and FORMAT_NAMES.get(preparation.format, preparation.format.upper()),
        "Label": preparation and preparation.label,
        "Rows": f"{len(data):,}",
        "Features": f"{data.n_features:,}, about {number(lengths.mean())} a row",
        "Empty rows": f"{np.count_nonzero(lengths == 0):,}",
        "Duplicate rows": f"{duplicates(data):,}",
        "Grouped by label": "yes" if data.grouped else "no",
    }
    rows = [Bar(name, [shorten(value)]) for name, value in found.items() if value]
    return Frame(data.name, "Correct it on the left if it is wrong.", table=Table([], rows, foot=" ".join(data.notes)))


def balance(data: Dataset) -> Frame:
    if data.continuous:
        return Frame(note=f"The labels are measurements, from {number(data.y.min())} to {number(data.y.max())}.")
    sizes = np.bincount(data.codes[data.codes >= 0], minlength=len(data.classes))
    shown = np.sort(np.argsort(-sizes, kind="stable")[:MOST_ROWS]).tolist()
    rows = [
        Bar(shorten(data.classes[k]), [f"{sizes[k]:,}", percent(sizes[k] / len(data))], class_tone(k), 0, sizes[k])
        for k in shown
    ]
    foot = f"and {count(len(sizes) - len(shown), 'smaller class', 'smaller classes')}" * (len(sizes) > len(shown))
    table = Table(
        ["Class", "", "Rows", "Share"],
        rows,
        0,
        max(sizes.max(initial=0), 1),
        foot=foot,
        label_width=2 + max((len(row.label) for row in rows), default=5),
    )
    return Frame(
        count(len(sizes), "class", "classes"),
        "The second class is the positive one." if len(sizes) == 2 else "The rows with each label.",
        table=table,
    )


def columns(data: Dataset) -> Frame:
    if not (data.preparation and data.preparation.columns):
        frequency = np.bincount(data.X.indices, minlength=data.n_features)
        rows = [
            Bar(shorten(data.vocabulary[j]), [f"{frequency[j]:,}"])
            for j in np.argsort(-frequency, kind="stable")[:MOST_ROWS]
        ]
        return Frame(
            "", "Values are taken as written.", table=Table(["Feature", "Rows"], rows), title="Commonest features"
        )
    every = data.preparation.columns
    shown = sorted(every, key=lambda column: column.kind != "label")[:MOST_ROWS]
    rows = [
        Bar(shorten(c.name), [c.kind, f"÷ {number(c.scale)}" * (c.scale != 1)], chosen=c.kind == "label") for c in shown
    ]
    foot = f"and {len(every) - len(shown):,} more" * (len(every) > len(shown))
    return Frame(
        "",
        "Categories and words become features of their own.",
        table=Table(["Column", "Kind", "Scale"], rows, foot=foot),
    )


def row_words(data: Dataset, row: int) -> str:
    """The row's number, and its text or first values."""
    pairs = zip(*(part[:12].tolist() for part in data.rows.entries(row)), strict=True)
    words = (
        ", ".join(f"{data.vocabulary[j]} = {number(v)}" for j, v in pairs)
        if data.texts is None or not data.is_text
        else data.texts[row]
    )
    words = "a picture" if data.picture_side else words
    return f"{data.row_number(row):,}:  {' '.join(shorten(words, 200).split())}"


def first_rows(data: Dataset) -> Frame:
    rows = [Bar(row_words(data, row), [shorten(data.y[row], 16)]) for row in range(min(len(data), 20))]
    return Frame("", "As the learners get them, before any shuffling.", table=Table(["Row", "Label"], rows))
