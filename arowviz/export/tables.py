"""Tables as CSV, Parquet or LaTeX, and a chart's numbers as a table."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np

from arowviz.frames.frame import Axis, Frame, Layer, Table
from arowviz.runs.report import table
from arowviz.runs.run import Run
from arowviz.saving import PathLike, replacing
from arowviz.words import PLAIN_NUMBER

if TYPE_CHECKING:
    import pandas as pd

FORMATS = ("csv", "parquet", "tex")
_FORMULA = re.compile(rf"(?!{PLAIN_NUMBER}\Z)(\s*[=+\-@]|[\t\r])")
_TEX = {sign: "\\" + sign for sign in "&%$#_{}"} | {
    sign: f"\\text{name}{{}}"
    for sign, name in zip("\\~^<>|", ("backslash", "asciitilde", "asciicircum", "less", "greater", "bar"), strict=True)
}


def format_of(path: PathLike, formats: tuple[str, ...]) -> str:
    if (format := Path(path).suffix.lower()[1:]) not in formats:
        raise ValueError(f"{Path(path).name} should end in one of {', '.join(f'.{one}' for one in formats)}")
    return format


def inert(cell: Any) -> Any:
    """Text that a spreadsheet would run as a formula, with an apostrophe before it."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def write_table(found: "pd.DataFrame", file: BinaryIO, format: str) -> None:
    import pandas as pd
    import pyarrow as pa
    from pyarrow import csv, parquet

    found = found.reset_index(drop=found.index.name is None).rename(columns=str)
    if format == "tex":
        file.write(_latex(found).encode())
        return
    columns = {}
    for name, column in found.items():
        if pd.api.types.is_numeric_dtype(column):
            columns[name] = pa.array(column)
        else:
            codes, values = pd.factorize(column)
            words = [inert(str(value)) if format == "csv" else str(value) for value in values]
            columns[name] = pa.array(words, pa.large_string()).take(pa.array(codes, mask=codes < 0))
    if format == "csv":
        csv.write_csv(pa.table(list(columns.values()), names=list(map(inert, columns))), file)
    else:
        parquet.write_table(pa.table(columns), file)


def _latex(found: "pd.DataFrame") -> str:
    def line(cells: Any) -> str:
        words = ["" if cell != cell else f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in cells]
        return "{}" + " & ".join(word.translate(str.maketrans(_TEX)) for word in words) + r" \\"

    columns = "".join("r" if kind.kind in "iuf" else "l" for kind in found.dtypes)
    body = map(line, found.itertuples(index=False))
    return "\n".join(
        [
            rf"\begin{{tabular}}{{{columns}}}",
            r"\hline",
            line(found.columns),
            r"\hline",
            *body,
            r"\hline",
            r"\end{tabular}",
            "",
        ]
    )


def save_table(found: "pd.DataFrame", path: PathLike) -> None:
    """Write a table as .csv, .parquet or .tex. In CSV, text that a spreadsheet would run gets an apostrophe."""
    format = format_of(path, FORMATS)
    with replacing(path) as file:
        write_table(found, file, format)


def weight_table(run: Run, t: int | None = None) -> "pd.DataFrame":
    """A row for the intercept and for each feature, with its weight and any variance in each weight vector."""
    learner: Any = run.learner if t is None else run.at(t)
    if not learner.model_.has_weights:
        raise ValueError(f"{learner.title} has no weight for each feature")
    places = np.arange(-learner.has_constant, learner.n_features_in_)
    means = learner.model_.means(places)
    means = np.diff(means) if means.shape[1] == 2 else means
    suffixes = [""] if means.shape[1] == 1 else [f" {label}" for label in learner.classes_.tolist()]
    columns = {"feature": ["(intercept)"] * learner.has_constant + learner.feature_names_}
    columns |= {f"weight{suffix}": column for suffix, column in zip(suffixes, means.T, strict=True)}
    if learner.model_.has_variances:
        columns |= {
            f"variance{suffix}": column
            for suffix, column in zip(suffixes, learner.model_.variances(places).T, strict=True)
        }
    return table(columns)


def frame_table(frame: Frame) -> "pd.DataFrame":
    """The numbers that a chart draws: a row for each mark."""
    import pandas as pd

    if frame.table:
        return _cells(frame.table)
    if frame.x is None or frame.y is None:
        if frame.pictures:
            return table({picture.caption: picture.shares.ravel() for picture in frame.pictures})
        pieces: Any = frame.passage or [(step.heading, line) for step in frame.steps for line in step.lines]
        return pd.DataFrame(pieces, columns=["text", "share"] if frame.passage else ["stage", "line"])
    parts, (x_name, y_name) = [], (axis.label.removesuffix(" (log)") for axis in (frame.x, frame.y))
    x_name, y_name = (x_name or "x", y_name or "y") if x_name != y_name else (f"{x_name} x", f"{y_name} y")
    for name, layer in frame.layers.items():
        data = layer.data
        if layer.kind == "image":
            x, y = _pixel_centres(data)
            parts.append(table({"series": name, x_name: x, y_name: y, "shade": data["shares"].ravel()}))
        elif layer.kind == "segments":
            parts.append(table({"series": name, **data}))
        elif len(data["x"]):
            columns = {"series": _series(frame, name, layer), x_name: _unlogged(data["x"], frame.x)}
            for side, suffix in (("y", ""), ("y1", " low"), ("y2", " high")):
                if side in data:
                    columns[y_name + suffix] = _unlogged(data[side], frame.y)
            if "text" in data:
                columns["text"] = data["text"]
            parts.append(table(columns).dropna(subset=[x_name]))
    return pd.concat(parts, ignore_index=True) if parts else table({"series": []})


def _cells(shown: Table) -> "pd.DataFrame":
    n_cells = len(shown.rows[0].cells) if shown.rows else 0
    names = shown.headings[len(shown.headings) - n_cells :] or ["value"]
    columns = {(shown.headings or ["name"])[0]: [row.label for row in shown.rows]}
    columns |= {name: [_as_number(row.cells[i]) for row in shown.rows] for i, name in enumerate(names[:n_cells])}
    return table(columns)


def _pixel_centres(data: dict[str, Any]) -> tuple[np.ndarray, np.ndarray]:
    height, width = data["shares"].shape
    lines, places = np.indices((height, width)).reshape(2, -1)
    return (places + 0.5) / width * data["dw"][0] + data["x"][0], (lines + 0.5) / height * data["dh"][0] + data["y"][0]


def _series(frame: Frame, name: str, layer: Layer) -> str:
    """A layer that is only numbered takes its name from the legend."""
    if not name.startswith(("curve", "line", "run", "boundary")):
        return name
    look = (layer.tone, layer.style.get("line_dash"))
    return next((key.label for key in frame.keys if (key.tone, key.shape) == look), name)


def _unlogged(values: Any, axis: Axis) -> np.ndarray:
    return 10 ** np.asarray(values, float) if axis.label.endswith(" (log)") else np.asarray(values, float)


def _as_number(cell: str) -> str:
    plain = cell.replace("−", "-").replace(",", "")
    return plain if re.fullmatch(PLAIN_NUMBER, plain) else cell
