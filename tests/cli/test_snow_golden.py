"""The outputs of the original program, version 3.0.3."""

import json
import re
import shutil

import pytest

import arowviz as av
from tests.outside import outside

CASES = """winnow_default perceptron_default bayes single_target thick_abstain full_nofixed percent_noupdate relative
real_winnow real_perceptron ordered sequential conjunctions cloud incremental wide""".split()  # noqa: SIM905


def network(path, confidences=True):
    """Whole numbers and names, and real numbers, each by node or link."""
    exact, real = {}, {}
    for words in filter(None, map(str.split, path.read_text().replace(":", " ").splitlines())):
        if words[0] == "target":
            exact[words[1], words[7]] = words[4:7]
            numbers = [words[2], *words[3:4] * confidences, *words[8:] * (words[6] != "naivebayes")]
            real |= {(words[1], words[7], i): float(number) for i, number in enumerate(numbers)}
        else:
            exact[tuple(words[:3])] = words[3:5]
            real[tuple(words[:3])] = float(words[5]) if words[3:] else 0
    return exact, real


def assert_same_network(ours, theirs, confidences=True):
    (exact, real), (their_exact, their_real) = network(ours, confidences), network(theirs, confidences)
    assert exact == their_exact
    assert real == pytest.approx(their_real, rel=1e-8, abs=1e-12)


def assert_same_text(ours, theirs, score_factor=1):
    for line, golden in zip(ours.splitlines(), theirs.splitlines(), strict=True):
        if re.match(r"\d+:", golden):
            words, expected = line.rstrip("*").split(), golden.rstrip("*").split()
            assert (words[0], line[-1] == "*") == (expected[0], golden[-1] == "*")
            numbers = [score_factor * float(words[1]), float(words[2])]
            assert numbers == pytest.approx(list(map(float, expected[1:])), rel=1e-4, abs=0)
        else:
            assert line == golden.replace("Naive Bayes: (0.1, 0.5)", "Naive Bayes: (0.1, 1)")


@pytest.mark.parametrize("name", CASES)
def test_case(name, command, tmp_path):
    folder, net = outside(f"snow/{name}"), tmp_path / "network.net"
    case = next(case for case in json.loads(outside("snow/cases.json").read_text()) if case["case"] == name)
    train, test = (outside(f"snow/{case['data']}.{part}.snow") for part in ("train", "test"))
    status, _, said = command("snow", "-train", "-I", train, "-F", net, *case["train_flags"].split())
    assert status == 0 and ("Conjunctions are on" in said) == (name == "conjunctions")
    assert_same_network(net, folder / "network.net", confidences=name != "cloud")
    if name == "cloud":  # 3.0.3 has another formula for confidences, so check voting with its own
        shutil.copyfile(folder / "network.net", net)
    for mode in ("accuracy", "allactivations"):
        _, out, _ = command("snow", "-test", "-I", test, "-F", net, *case["test_flags"].split(), "-o", mode)
        assert_same_text(out, (folder / f"{mode}.txt").read_text(), 2 if name == "bayes" else 1)
    if name == "incremental":
        assert_same_network(tmp_path / "network.net.new", folder / "network.net.new")
    if name == "winnow_default":
        command("snow", "-test", "-I", test, "-F", net, "-E", tmp_path / "errors")
        assert_same_text((tmp_path / "errors").read_text(), (folder / "errors.txt").read_text())


@pytest.mark.parametrize("rule", ["winnow", "perceptron"])
def test_the_librarys_defaults_are_the_originals(rule, tmp_path):
    av.write_network(av.SNoW(rule=rule).fit(av.load(outside("snow/two.train.snow"), targets="0-1")), tmp_path / "net")
    assert_same_network(tmp_path / "net", outside(f"snow/{rule}_default/network.net"))
