import json

import pandas as pd
import pytest

import arowviz as av
from arowviz.cli.standard_input import datasets
from arowviz.data.joining import join
from tests.analysis.test_sweep import as_libsvm
from tests.data.test_tables import CLEAN
from tests.streams import stream

ROWS = as_libsvm(*stream(0, 200))


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)


def test_train_save_predict_export(command, write, tmp_path):
    assert command("train", write("fruit.csv", CLEAN), "--save", "a.arowviz")[0] == 0
    new = write("new.csv", "note;weight;colour\nsweet;2,5;red\nsour;1,5;green\n")
    assert command("predict", "a.arowviz", new)[:2] == (0, "ripe\nraw\n")
    for words in (["a.html"], ["a.svg", "--chart", "margin", "--round", 3], ["a.csv"], ["w.parquet", "--weights"]):
        assert command("export", "a.arowviz", *words)[0] == 0 and (tmp_path / words[0]).stat().st_size > 100
    assert pd.read_csv("a.csv").label.tolist() == ["ripe", "raw", "ripe", "raw", "ripe"]
    assert "from 0 to 5" in command("export", "a.arowviz", "b.svg", "--round", 9)[2]
    assert (
        "is an input" in command("suspects", "fruit.csv", "--out", "fruit.csv")[2]
        and (tmp_path / "fruit.csv").read_text() == CLEAN
    )


def test_a_file_in_an_input_folder_is_not_overwritten(command, write):
    inside = write("set/a.svm", ROWS)
    assert "is an input" in command("train", "set", "--save", inside)[2] and inside.read_text() == ROWS


def test_shards_with_different_features(command, write):
    files = write("a.svm", "1 1:1 2:1 3:1\n-1 4:1 5:1\n"), write("b.svm", "1 1:1\n-1 6:1\n")
    assert "6 features" in command("train", *files, "--scheduler", "local")[1]


@pytest.mark.parametrize("how", [["--stream"], ["--scheduler", "local"]])
def test_streamed_training_can_be_saved(how, command, write):
    files = [write("a.svm", ROWS), write("b.svm", ROWS)]
    report = json.loads(command("train", *files, *how, "--test", files[0], "--json", "--save", "a.arowviz")[1])
    predicted = command("predict", "a.arowviz", files[0])[1].split()
    right = sum(p == line.split()[0] for p, line in zip(predicted, ROWS.splitlines(), strict=True))
    assert report["rounds"] == 400 and right / 200 == report["test_accuracy"] > 0.85


def test_large_files_stream_unless_they_are_grouped(command, write, monkeypatch):
    monkeypatch.setattr("arowviz.cli.train.LARGE_BYTES", 100)
    assert "streamed in chunks" in command("train", write("a.svm", ROWS))[1]
    assert "shuffled" in command("train", write("b.svm", "".join(sorted(ROWS.splitlines(keepends=True)))))[1]


def test_suspects(command, write):
    path = write("a.svm", ROWS)
    status, printed, _ = command("suspects", path, "--top", 1, "--out", "s.csv")
    expected = av.suspects(av.load(path)).row
    assert (
        status == 0
        and printed.splitlines()[-1].split()[0] == str(expected[0])
        and pd.read_csv("s.csv").row.equals(expected)
    )


def test_sweep(command, write, tmp_path):
    path = write("a.svm", ROWS)
    status, printed, _ = command(
        "sweep", path, "sample:wine", "--learner", "arow:r=1/10", "--learner", "pa", "--folds", 3, "--out", "s.csv"
    )
    expected = av.sweep(["arow:r=1|10", "pa"], [av.load(path), av.sample("wine")], folds=3)
    assert status == 0 and "Mean ranks" in printed and not list((tmp_path / "cache").rglob("*.jsonl"))
    assert pd.read_csv("s.csv").test_error.tolist() == pytest.approx(expected.test_error.tolist())


def test_reproduce(command, write, tmp_path):
    status, printed, _ = command("reproduce", write("<b>.svm", ROWS), "--no-digits", "--folds", 2)
    page = (tmp_path / "arowviz-report.html").read_text(encoding="utf-8")
    assert (
        status == 0
        and "AROW ranks first" in printed
        and page.count("<img") == 8
        and "<b>" not in page
        and "30%" in page
    )


@pytest.mark.parametrize(
    "text", [ROWS, "x,colour,label\n" + "".join(f"{i}.5,{'rgb'[i % 3]},c{i // 30}\n" for i in range(90))]
)
def test_standard_input_in_any_pieces(text, write):
    lines, whole = text.encode().splitlines(keepends=True), av.load(write("rows", text), scale="none")
    pieces = [b"".join(lines[first : first + 7]) for first in range(0, len(lines), 7)]
    read = []
    with pytest.raises(av.DataError, match=f"standard input, line {len(lines) + 2}"):
        read.extend(datasets(iter([*pieces, lines[-1] + b"1,2:x\n"]), {"format": None, "targets": None}))
    joined = join(read, "")
    assert joined.y.tolist() == [*whole.y, whole.y[-1]] and joined.X[:-1].sum() == pytest.approx(whole.X.sum())
