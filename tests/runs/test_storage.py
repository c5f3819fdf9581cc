import json
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

import arowviz as av
from tests.data.test_tables import CLEAN
from tests.runs.test_live import arriving
from tests.streams import CLASSIFIERS, assert_same_learner, stream

SAVED = Path(__file__).parent / "saved"


def reopened(run, tmp_path):
    run.save(tmp_path / "a.arowviz")
    opened = av.open_run(tmp_path / "a.arowviz")
    assert opened.trace.equals(run.trace) and repr(opened) == repr(run) and repr(opened.learner) == repr(run.learner)
    return opened


@pytest.mark.parametrize(
    "learner", [*CLASSIFIERS, av.AROWRegressor(), av.SNoW(algorithms=[av.Algorithm("bayes")])], ids=repr
)
def test_saved_and_resumed_equals_uninterrupted(learner, tmp_path):
    X, y = stream(1, classes=3)
    run = av.record(learner, av.Dataset(X[:40], y[:40]), noise=0.1, shuffle=True, test=av.Dataset(X, y)).fork(
        9, label=2
    )
    opened = reopened(run, tmp_path)
    assert opened.tape.stream.data.y.tolist() == y[:40].tolist()
    run.extend(X[40:], y[40:]), opened.extend(X[40:], y[40:])
    for t in (0, 8, 9, 40, len(run)):
        assert_same_learner(opened.at(t), run.at(t), X)
    assert opened.trace.equals(run.trace)


@pytest.mark.parametrize("learner", [av.AROW(), av.SNoW(), av.KernelAROW()], ids=repr)
def test_a_stream_that_has_gained_classes_and_forgotten(learner, tmp_path):
    run, (rows, labels) = av.record(learner, memory=10_000), arriving()
    for x, y in zip(rows, labels, strict=True):
        run.extend([x], [y])
    assert run.first_round > 1
    assert_same_learner(reopened(run, tmp_path).at(80), run.at(80), rows)


def test_preparation_and_snow_examples_are_kept(write, tmp_path):
    opened = reopened(av.record(av.AROW(), av.load(write("a.csv", CLEAN))), tmp_path)
    assert (av.load(write("b.csv", CLEAN), like=opened.data).X != opened.data.X).nnz == 0 and opened.data.texts[
        0
    ].startswith("firm")
    run = av.record(
        av.SNoW(conjunctions=True), av.load(write("a.snow", "0,5,6: 5,7: 1,2,6(0),7,7; 1,2: " * 5), targets="0-2")
    )
    assert np.array_equal(reopened(run, tmp_path).at(12).coef_, run.at(12).coef_)


@pytest.mark.parametrize("name", ["arow", "snow", "kernel-arow"])
def test_version_1_opens(name):
    run, expected = av.open_run(SAVED / f"v1-{name}.arowviz"), json.loads((SAVED / "v1.json").read_text())[name]
    assert run.trace.margin.tolist() == expected["margins"] and run.data.preparation.label == "label"
    np.testing.assert_allclose(run.at(3).decision_function(run.data), expected["scores after round 3"], atol=1e-9)


def test_a_damaged_or_newer_file_is_named(write, tmp_path):
    good, rng, refused = (SAVED / "v1-snow.arowviz").read_bytes(), np.random.default_rng(0), 0
    trace = av.open_run(SAVED / "v1-snow.arowviz").trace
    for at in rng.integers(len(good), size=300).tolist():
        for bad in (good[:at], good[:at] + bytes([good[at] ^ 0x55]) + good[at + 1 :]):
            try:
                assert av.open_run(write("bad.arowviz", bad)).trace.equals(trace)  # some bytes of a zip are unused
            except av.DataError as error:
                refused += error.file == "bad.arowviz"
    assert refused > 450
    with zipfile.ZipFile(tmp_path / "new.arowviz", "w") as archive:
        archive.writestr("run.json", '{"version": 99}')
    with pytest.raises(av.DataError, match=r"format 99.*upgrade"):
        av.open_run(tmp_path / "new.arowviz")


def test_being_killed_while_saving_leaves_the_old_file(write):
    path = write("a.arowviz", (SAVED / "v1-arow.arowviz").read_bytes())
    script = f"""import os, numpy, arowviz as av
run = av.record(av.AROW(), av.synthetic("blobs", 5000))
real, calls = numpy.lib.format.write_array, iter(range(99))
numpy.lib.format.write_array = lambda *a, **k: os.kill(os.getpid(), 9) if next(calls) == 5 else real(*a, **k)
run.save({str(path)!r})"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -9
    assert path.read_bytes() == (SAVED / "v1-arow.arowviz").read_bytes()
