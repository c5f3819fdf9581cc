"""Any bytes give a Dataset or a DataError."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import arowviz as av
from arowviz.data.readers.detect import FORMATS

SEEDS = [path.read_bytes() for path in sorted((Path(__file__).parent / "awkward").glob("*.[satcv]*"))]
SEEDS += [b"0,5(1.5),6;0,1:\n1,7:\n", b"good:1 #label#:positive\n"]
PIECES = [bytes([byte]) for byte in b" \t\n\r\0\xff\xc3:;,|#%'\"{}()?-+.e019x\\"] + [
    b"1e999",
    b"nan",
    b"9" * 25,
    b"qid:",
]


@st.composite
def damaged(draw):
    text = draw(st.sampled_from(SEEDS))
    for _ in range(draw(st.integers(0, 4))):
        at, cut = draw(st.integers(0, len(text))), draw(st.sampled_from([0, 1, 5, 1000]))
        text = text[:at] + draw(st.sampled_from(PIECES)) + text[at + cut :]
    return text


anything = damaged() | st.binary(max_size=60) | st.lists(st.sampled_from(PIECES), max_size=30).map(b"".join)


@pytest.mark.filterwarnings("error", "ignore:overflow encountered in scalar")  # digits may wrap
@pytest.mark.parametrize("format", [None, *FORMATS])
@settings(max_examples=int(os.environ.get("AROWVIZ_FUZZ", "150")))
@given(text=anything)
def test_any_bytes(format, text, tmp_path):
    (path := tmp_path / "rows").write_bytes(text)
    try:
        data = av.load(path, format=format, targets="0-1" if format == "snow" else None)
    except av.DataError as error:
        assert error.file == "rows" and error.cause
    else:
        data.X.check_format(full_check=True)
        assert len(data.y) == len(data) > 0 and np.isfinite(data.X.data).all()
        assert len(set(data.feature_names)) == data.n_features


def test_compiled_scanners_stay_in_bounds():
    """As plain Python, a read past the end of an array raises."""
    command = [sys.executable, "-m", "pytest", "-q", __file__, "-k", "any_bytes and (libsvm or snow)"]
    result = subprocess.run(command, env=os.environ | {"NUMBA_DISABLE_JIT": "1"}, capture_output=True, text=True)
    assert "2 passed" in result.stdout, result.stdout


spelled = st.floats(allow_nan=False, allow_infinity=False).map(repr) | st.from_regex(
    r"[+-]?[0-9]{1,25}(\.[0-9]{0,25})?([eE][+-]?[0-9]{1,2})?", fullmatch=True
)


@pytest.mark.parametrize(
    ("name", "head", "row"),
    [("a.svm", "", "1 1:{}"), ("a.vw", "", "1 | x:{}"), ("a.snow", "", "0,5({}):"), ("a.csv", "x,label\n", "{},a")],
)
@given(words=st.lists(spelled, min_size=1, max_size=30))
def test_numbers_equal_pythons_float(name, head, row, words, write):
    path = write(name, head + "\n".join(map(row.format, words)))
    data = av.load(path, scale="none", targets="0-1" if "snow" in name else None)
    assert data.X.toarray().ravel().tolist() == [float(word) for word in words]
