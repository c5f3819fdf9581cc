import json
from pathlib import Path

import numpy as np
import pytest

import arowviz as av

FOLDER = Path(__file__).parent / "awkward"
EXPECTED = json.loads((FOLDER / "expected.json").read_text(encoding="utf-8"))


def values(data):
    return [{data.feature_names[j]: v for j, v in zip(row.indices, row.data, strict=True)} for row in data.X]


@pytest.mark.parametrize("name", [name for name, entry in EXPECTED.items() if "error" not in entry])
def test_reads(name):
    entry = EXPECTED[name]
    like = av.load(FOLDER / entry["test_of"]) if "test_of" in entry else None
    data = av.load(FOLDER / name, scale="none", like=like)
    assert (len(data), data.y.tolist(), data.preparation.format) == (entry["rows"], entry["labels"], entry["format"])
    assert data.preparation.label == entry.get("label_column")
    assert (data.texts.tolist() if "text" in entry else values(data)) == entry.get("text", entry.get("values"))
    assert np.array_equal(data.importance, entry.get("importance"))
    if like:
        assert data.feature_names[: like.n_features] == like.feature_names
        assert av.AROW().fit(like).score(data) == 1


@pytest.mark.parametrize("name", [name for name, entry in EXPECTED.items() if "error" in entry])
def test_refuses(name):
    expected = EXPECTED[name]["error"]
    with pytest.raises(av.DataError) as caught:
        av.load(FOLDER / name)
    assert (caught.value.file, caught.value.line) == (name, expected["line"])
    assert any(word in caught.value.cause.lower() for word in expected["mentions_any"])


@pytest.mark.parametrize("name", [name for name, entry in EXPECTED.items() if "error" not in entry])
def test_format_is_found_without_an_extension(name, write):
    data = av.load(write("rows", (FOLDER / name).read_bytes()))
    assert (data.preparation.format, data.y.tolist()) == (EXPECTED[name]["format"], EXPECTED[name]["labels"])
