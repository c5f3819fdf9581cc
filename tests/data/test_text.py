import socket

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer

import arowviz as av

GOOD, BAD = "A fine film, Fine!\n\nwell worth the trip\n", "Très ennuyeux, it's dull\n"


def test_a_file_for_each_class(write):
    files = [write("set/reviews.bad.txt", BAD), write("set/reviews.good.txt", GOOD)]
    write("set/README.txt", "About these reviews\n")
    for data in (av.load(files), av.load(files[0].parent)):
        assert data.y.tolist() == ["bad", "good", "good"]
        words = CountVectorizer(binary=True).fit(data.texts)
        assert data.feature_names == words.get_feature_names_out().tolist()
        assert (words.transform(data.texts) != data.X).nnz == 0


def test_a_folder_for_each_class(write, tmp_path):
    write("set/good/1.txt", GOOD), write("set/bad/1.txt", BAD.encode("cp1252")), write("set/bad/.DS_Store", b"\0")
    data = av.load(tmp_path / "set")
    assert (data.y.tolist(), data.texts.tolist()) == (["bad", "good"], [BAD.strip(), GOOD.strip()])


def test_confusion_set(write):
    data = av.load(write("story", "There goes their old dog.\n"), confusion="their/there")
    assert data.y.tolist() == ["there", "their"] and data.texts[1] == "There goes ___ old dog"
    assert {data.feature_names[j] for j in data.X[1].indices} == {"there at -2", "goes at -1", "old at +1", "dog at +2"}
    assert av.load(write("more", "in their old age"), like=data).X[0, data.feature_names.index("old at +1")] == 1


@pytest.mark.parametrize("name", ["digits", "breast-cancer", "wine", "a-an", "is-are"])
def test_offline_samples_are_learned(name):
    data, test = av.hold_out(av.sample(name), 0.25)
    assert av.AROW().fit(data).score(test) > np.bincount(test.codes).max() / len(test) + 0.02
    assert data.picture_side == (8 if name == "digits" else None)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["20newsgroups", "rcv1", "mnist", "usps"])
def test_a_download_without_a_network_says_so(name, monkeypatch, tmp_path):
    def unreachable(*_, **__):
        raise OSError("no network")

    monkeypatch.setattr(socket, "create_connection", unreachable)
    monkeypatch.setenv("SCIKIT_LEARN_DATA", str(tmp_path))
    with pytest.raises(av.DataError, match=r"must be downloaded.*digits"):
        av.sample(name)


def test_choosing_classes():
    digits = av.sample("digits")
    pair = av.keep_classes(digits, ["3", 5])
    assert pair.classes.tolist() == [3, 5] and digits.y[pair.origins].tolist() == pair.y.tolist()
    assert av.one_against_rest(digits, 3).codes.tolist() == (digits.y == 3).tolist()
    train, test = av.hold_out(pair, 0.2)
    assert sorted([*train.origins, *test.origins]) == pair.origins.tolist() and len(test) == 73
    with pytest.raises(ValueError, match="no class 11"):
        av.keep_classes(digits, [3, 11])
