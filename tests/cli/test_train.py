import json
import socket

import pytest

import arowviz as av

ROWS = "1 1:1 3:0.5\n-1 2:1\n" * 10


def test_json_agrees_with_the_library(command, write):
    path = write("rows.svm", ROWS)
    status, out, _ = command("train", path, "--test", path, "--learner", "arow:r=10", "--json")
    run, report = av.record(av.AROW(r=10), av.load(path)), json.loads(out)
    assert status == 0 and (report["rounds"], report["test_accuracy"]) == (20, 1.0)
    assert report["mistakes"] == run.trace.mistake.sum()


def test_it_says_what_auto_became(command, write):
    assert "The rule is Winnow" in command("train", write("rows.svm", ROWS), "--learner", "snow")[1]


@pytest.mark.parametrize("prefix", [["train"], ["--no-browser"]])
@pytest.mark.parametrize(
    ("text", "flags", "cause"),
    [
        ("1 1:1\n-1 2:oops\n", "", "rows.svm, line 2: the value 'oops'"),
        (ROWS, "--learner arow:r=0", "r must be a number above 0"),
        (ROWS, "--learner arow:q=1", "no setting 'q'"),
        (ROWS, "--learner bow", "no learner called 'bow'"),
        (ROWS, "--noise 2", "noise is the share"),
    ],
)
def test_bad_input_is_named(command, write, prefix, text, flags, cause):
    status, out, said = command(*prefix, write("rows.svm", text), *flags.split())
    assert (status, out) == (2, "") and cause in said


def test_a_port_in_use_is_named(command):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "is in use" in command("--no-browser", "--port", taken.getsockname()[1])[2]
