"""Public data sets open with no options, and default AROW learns them."""

import numpy as np

import arowviz as av
from tests.outside import outside

# Training file, test file (None holds out every fifth row), rows, and one-pass PA-I's accuracy.
SETS = [
    ("20newsgroups/20newsgroups-train.tsv.gz", "20newsgroups/20newsgroups-test.tsv.gz", 11293, 7528, 78.1),
    ("20newsgroups/pc-vs-mac-train.tsv", "20newsgroups/pc-vs-mac-test.tsv", 1168, 777, 86.8),
    ("blitzer/kitchen", None, 1600, 400, 87.2),
    ("blitzer/books", None, 1600, 400, 80.3),
    ("blitzer/dvd", None, 1600, 400, 80.5),
    ("blitzer/electronics", None, 1600, 400, 83.3),
    ("sentence_polarity", None, 8530, 2132, 73.9),
    ("spam/SMSSpamCollection", None, 4460, 1114, 97.5),
    ("vw/rcv1_small.dat", "vw/rcv1_small_test.data", 1000, 500, 87.3),
    ("arff/ReutersGrain-train.arff", "arff/ReutersGrain-test.arff", 1554, 604, 96.2),
    ("arff/vote.arff", None, 348, 87, 96.1),
    ("arff/soybean.arff", None, 547, 136, 87.4),
    ("ocr/zip.train.gz", "ocr/zip.test.gz", 7291, 2007, 88.1),
    ("ocr/mnist_5k.csv.gz", None, 4000, 1000, 86.7),
    ("libsvm/a1a", "libsvm/a1a.t.bz2", 1605, 30956, 78.9),
    ("libsvm/heart_scale", None, 216, 54, 73.3),
    ("libsvm/dna.scale", "libsvm/dna.scale.t", 2000, 1186, 92.0),
    ("libsvm/agaricus.txt.train", "libsvm/agaricus.txt.test", 6513, 1611, 100.0),
    ("tabular/adult.data", "tabular/adult.test", 32561, 16281, 80.8),
    ("tabular/titanic.csv", None, 713, 178, 72.7),
    ("english/pride-and-prejudice.txt", None, 640, 160, 91.5),
    ("english/sherlock-holmes.txt", None, 492, 122, 94.6),
]


def split(train, test, write):
    data = av.load(outside(f"real/{train}"), confusion="their/there" if "english" in train else None)
    if test is None:
        fifth = np.arange(len(data)) % 5 == 4
        return data.take(np.flatnonzero(~fifth)), data.take(np.flatnonzero(fifth))
    path = outside(f"real/{test}")
    if "adult" in test:
        path = write("adult.test", path.read_bytes().replace(b"K.", b"K"))
    return data, av.load(path, like=data)


def test_default_arow_beats_one_pass_of_pa(write):
    leads = {}
    for train, test, n_train, n_test, baseline in SETS:
        data, held = split(train, test, write)
        assert (len(data), len(held)) == (n_train, n_test), train
        leads[train] = round(100 * av.AROW().fit(data).score(held) - baseline, 1)
    print(leads, np.mean(list(leads.values())))
    assert min(leads.values()) > -3 and np.mean(list(leads.values())) > 0


def test_labels_spelled_differently_are_an_error(command):
    status, _, error = command(
        "train", outside("real/tabular/adult.data"), "--test", outside("real/tabular/adult.test")
    )
    assert status == 2 and "(<=50K., >50K.)" in error and "(<=50K, >50K)" in error


def test_digits_are_pictures():
    assert av.load(outside("real/ocr/zip.test.gz")).picture_side == 16
