import io

import numpy as np
import pandas as pd
import pytest

import arowviz as av
from arowviz.export.figures import write_frame
from arowviz.export.tables import weight_table
from arowviz.frames.charts import CHARTS
from arowviz.frames.scene import Scene, settled

HOSTILE = ["=1+1", "<script>", "@SUM(A1)", "$x^$", "-2+3", "-0.5"]


@pytest.fixture(scope="module")
def runs():
    X = np.random.default_rng(0).random((80, 6)) * (np.random.default_rng(1).random((80, 6)) < np.linspace(0.5, 1, 6))
    data = av.Dataset(X, np.where(X[:, 0] > 0.2, "=yes", "no"), HOSTILE)
    arow = av.record(av.AROW(), data, test=data)
    return [arow, av.record(av.SNoW(), data), arow.fork(9, drop=True)]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("chart", CHARTS)
def test_every_chart_is_a_figure_and_a_table(chart, runs):
    scene = Scene(runs)
    frame = settled(lambda: CHARTS[chart].frame(scene.at(60)))
    for format in ("svg", "csv"):
        write_frame(frame, file := io.BytesIO(), format)
        assert b"<script" not in file.getvalue() * (format == "svg") and len(file.getvalue().splitlines()) > 2
    assert b'"=' not in file.getvalue()


def test_a_charts_numbers_are_the_runs(runs, tmp_path):
    av.save_chart(runs[0], "confidence", tmp_path / "a.csv")
    numbers = pd.read_csv(tmp_path / "a.csv").query("series in ('right', 'wrong')").sort_values("Round")
    np.testing.assert_allclose(numbers.Variance, runs[0].trace.variance)
    for name, start in (("a.pdf", b"%PDF"), ("a.png", b"\x89PNG")):
        av.save_chart(runs, "mistakes", tmp_path / name, round=40)
        assert (tmp_path / name).read_bytes().startswith(start)
    with pytest.raises(ValueError, match="nothing to draw"):
        av.save_chart(runs[0], "network", tmp_path / "a.pdf")
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")


def test_tables_keep_numbers_exact_and_text_inert(runs, tmp_path):
    weights = weight_table(runs[0])
    for name in ("w.csv", "w.parquet", "w.tex"):
        av.save_table(weights, tmp_path / name)
    written = pd.read_csv(tmp_path / "w.csv", float_precision="round_trip")
    assert written.feature.tolist() == ["(intercept)", "'=1+1", "<script>", "'@SUM(A1)", "$x^$", "'-2+3", "-0.5"]
    assert written.weight.tolist() == [*runs[0].learner.intercept_, *runs[0].learner.coef_[0]]
    assert pd.read_parquet(tmp_path / "w.parquet").feature.tolist()[1:] == HOSTILE
    assert r"\$x\textasciicircum{}\$" in (tmp_path / "w.tex").read_text()


@pytest.mark.parametrize("width", [0, float("nan"), 1e5])
def test_a_charts_width_is_bounded(width, runs, tmp_path):
    with pytest.raises(ValueError, match="the width must be"):
        av.save_chart(runs, "mistakes", tmp_path / "a.svg", width=width)
