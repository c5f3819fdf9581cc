"""The paper's study as one HTML page."""

import base64
import html
import io
from dataclasses import replace
from typing import Any

import numpy as np

from arowviz.analysis.sweep import Sweep, mean_ranks
from arowviz.export.figures import write_frame
from arowviz.frames import experiments
from arowviz.frames.experiments import Results
from arowviz.frames.frame import DASHES, Frame, Key, dots, line, linear_axis, log10, log_axis
from arowviz.frames.theme import FONT
from arowviz.words import count, listing

_STYLE = (
    f"body {{ max-width: 60rem; margin: 2rem auto; padding: 0 1rem; font: 15px/1.5 {FONT}; color: #1c2030; }}"
    "img { width: 49%; } table { border-collapse: collapse; } td, th { padding: 3px 14px; text-align: right; }"
    "thead { border-bottom: 1px solid #999; }"
)


def verdicts(ranks: Any) -> list[str]:
    """Where the mean ranks do and do not bear out the paper's two claims."""
    behind = [
        f"{level:.0%} ({ranks[level].idxmin()})" for level in ranks if ranks[level].min() < ranks.loc["AROW", level]
    ]
    first = f"not borne out at {', '.join(behind)}" if behind else "borne out"
    cw = ranks.loc["CW"]
    second = "borne out" if cw.iloc[-1] > cw.iloc[0] else "not borne out"
    return [
        f"AROW ranks first at every level of noise: {first}.",
        f"CW falls behind as noise rises: {second}. Its mean rank goes from {cw.iloc[0]:.2f} to {cw.iloc[-1]:.2f}.",
    ]


def rank_table(results: Any) -> Any:
    return mean_ranks(results).rename(columns="{:.0%}".format).rename_axis(index=None, columns="noise")


def report_page(synthetic: Sweep, tasks: Sweep, irrelevant: Any) -> str:
    results, mistakes = tasks.table(), irrelevant.groupby(["irrelevant", "learner"]).mistakes.mean().unstack()
    failures = results.failure[results.failure != ""]
    growth = mistakes.iloc[-1] / mistakes.iloc[0]
    parts = [
        "<h1>AROW's and SNoW's claims, rerun</h1>",
        _words(
            "Noise flips training labels only. In each trial, all learners meet the same rows in the same order "
            "with the same flips. Settings are chosen on validation rows, and the error is measured on other rows."
        ),
        "<h2>The synthetic stream</h2>",
        _words("5,000 training rows. AROW 1, CW and SOP have a full covariance, and AROW 2 a diagonal one."),
        _figure("Learning curves", experiments.learning_curves(Results.of(synthetic))),
        _figure("Error against r", experiments.against_setting(Results.of(synthetic))),
        f"<h2>Mean ranks over {count(len(tasks.data), 'task')}</h2>",
        _words(
            f"By test error over {count(len({t.repeat for t in tasks.trials}), 'fold')}; 1 is best. "
            f"The tasks: {listing(tasks.data, 3)}"
        ),
        rank_table(results).to_html(float_format="{:.2f}".format, border=0),
        *map(_words, verdicts(mean_ranks(results))),
        *[_words(f"{count(len(failures), 'run')} failed and were left out: {listing(failures.unique(), 2)}")]
        * bool(len(failures)),
        *(
            _figure("AROW against CW", experiments.head_to_head(Results.of(tasks, "AROW", "CW", level)))
            for level in (0, 0.1, 0.3)
        ),
        _figure("Learning curves", experiments.learning_curves(Results.of(tasks, noise=0.1))),
        "<h2>Irrelevant features</h2>",
        _words(
            f"The label is whether any of five features is on. From {mistakes.index[0]:,} to {mistakes.index[-1]:,} "
            f"irrelevant features, Winnow's mistakes grow {growth['Winnow']:.1f} times and the Perceptron's "
            f"{growth['Perceptron']:.1f} times. Growth with the logarithm is a straight line on these axes."
        ),
        _figure("Winnow and the Perceptron", _growth(mistakes[["Winnow", "Perceptron"]])),
        _figure("Winnow alone", _growth(mistakes[["Winnow"]])),
    ]
    head = (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>arowviz reproduce</title><style>{_STYLE}</style>'
    )
    return head + "\n".join(parts) + "</html>"


def _words(text: str) -> str:
    return f"<p>{html.escape(text)}</p>"


def _figure(title: str, frame: Frame) -> str:
    write_frame(replace(frame, title=title), file := io.BytesIO(), "svg")
    return (
        f'<img alt="{html.escape(title)}" src="data:image/svg+xml;base64,{base64.b64encode(file.getvalue()).decode()}">'
    )


def _growth(mistakes: Any) -> Frame:
    x, layers, keys = log10(mistakes.index), dict[str, Any](), []
    for i, name in enumerate(mistakes):
        xy = (x, np.asarray(mistakes[name]))
        layers |= {name: line(xy, f"learner{i}", 2, DASHES[i]), f"{name} runs": dots(xy, f"learner{i}")}
        keys.append(Key(name, "", f"learner{i}", DASHES[i]))
    return Frame(keys=keys, x=log_axis("Irrelevant features", x), y=linear_axis("Mistakes", 0, mistakes), layers=layers)
