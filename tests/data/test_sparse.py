import gzip

import numpy as np
import pytest

import arowviz as av
from arowviz.data.readers import source
from tests.streams import stream


def test_blitzer(write):
    data = av.load(write("reviews", "good:2 a:b:1 work_<num>:1 #label#:positive\nbad:1 good:1 #label#:negative\n"))
    assert (data.feature_names, data.y.tolist()) == (["good", "a:b", "work_<num>", "bad"], ["positive", "negative"])
    assert data.X.toarray().tolist() == [[2, 1, 1, 0], [1, 0, 0, 1]]


def test_snow_targets_are_found_or_asked_for(write):
    assert av.load(write("rows", "0,5,6:\n1,7:\n0,6:\n1,5(2):\n")).y.tolist() == [0, 1, 0, 1]
    path = write("rows", "5,6,0:\n7,1:\n6,0:\n5,1:\n")
    with pytest.raises(av.DataError, match="give their ids as targets"):
        av.load(path)
    assert av.load(path, targets="0-1").y.tolist() == [0, 1, 0, 1]


@pytest.mark.parametrize(("row", "bad"), [("{} {}:1 900:2\n", "1 3:x\n"), ("{} | w{} all:2\n", "1 | w:x\n")])
def test_blocks_and_shards_line_up(row, bad, write, monkeypatch):
    rows = [row.format(i % 2, i % 37) for i in range(300)]
    whole = av.load(write("whole", "".join(rows)))
    monkeypatch.setattr(source, "BLOCK_BYTES", 100)
    shards = av.load([write("a", "".join(rows[:20])), write("b", "".join(rows[20:]))])
    order = [shards.feature_names.index(name) for name in whole.feature_names]
    assert (shards.X[:, order] != whole.X).nnz == 0 and shards.y.tolist() == whole.y.tolist()
    with pytest.raises(av.DataError, match="line 302"):
        av.load(write("bad", "".join(rows) + "\n" + bad))


def test_a_snow_file_in_parts(write, monkeypatch):
    text = "".join(f"{i % 3},{90 - i % 37}(0.5),\n7,7;0,{i % 3}:\n" if i % 11 else "5,6:\n" for i in range(200))
    whole = av.record(av.SNoW(), av.load(write("a.snow", text), targets="0-2"))
    monkeypatch.setattr(source, "BLOCK_BYTES", 100)
    monkeypatch.setattr("arowviz.data.readers.snow.PART_BYTES", 200)
    assert av.record(av.SNoW(), av.load(write("a.snow", text), targets="0-2")).trace.equals(whole.trace)
    with pytest.raises(av.DataError, match=f"line {text.count(chr(10)) + 1}:"):
        av.load(write("a.snow", text + "1,x:\n"), targets="0-2")


@pytest.mark.parametrize("form", ["full", "diagonal"])
def test_importance_divides_r(form):
    data = av.Dataset(*stream(0))
    plain = av.AROW(r=0.25, covariance=form).fit(data)
    data.importance = np.full(len(data), 4.0)
    run = av.record(av.AROW(covariance=form), data)
    np.testing.assert_allclose(run.learner.coef_, plain.coef_, atol=1e-12)
    assert run.bound().attrs["kind"] == "certificate"
    assert "cannot use the rows' importance" in " ".join(av.record(av.SNoW(), data).notes)


def test_limits(write, monkeypatch):
    monkeypatch.setattr(source, "SMALL_BYTES", 1 << 20)
    with pytest.raises(av.DataError, match="expands more than"):
        av.load(write("bomb.svm.gz", gzip.compress(b"\n" * (40 << 20))))
    monkeypatch.setattr(source, "MAX_LINE_BYTES", 1 << 20)
    with pytest.raises(av.DataError, match="line is longer"):
        av.load(write("long.svm", b"1" + b" " * (6 << 20)))
    with pytest.raises(av.DataError, match="limit is 100,000 classes"):
        av.load(write("many.csv", "x,label\n" + "".join(f"0.5,c{i}\n" for i in range(100_001))))


def test_a_byte_order_mark_does_not_count_as_expansion(write, monkeypatch):
    monkeypatch.setattr(source, "SMALL_BYTES", 100)
    assert len(av.load(write("marked.svm", "\ufeff" + "1 1:1\n0 2:1\n" * 200))) == 400
