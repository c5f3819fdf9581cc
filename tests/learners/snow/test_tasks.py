import re
import tracemalloc

import numpy as np
from scipy import sparse

import arowviz as av
from tests.outside import outside


def held_out_accuracy(rows, labels, groups):
    test = np.array(groups) % 5 == 4
    rows, labels = np.array(rows), np.array(labels)
    return av.SNoW().fit(list(rows[~test]), labels[~test]).score(list(rows[test]), labels[test])


def test_their_or_there():
    words = re.findall("[a-z]+", outside("real/english/pride-and-prejudice.txt").read_text("utf-8-sig").lower())
    places = [i for i, word in enumerate(words) if word in ("their", "there")]
    rows = [{f"{offset} {words[i + offset]}": 1 for offset in (-2, -1, 1, 2)} for i in places]
    assert held_out_accuracy(rows, [words[i] for i in places], range(len(rows))) >= 0.87


def test_parts_of_speech():
    rows, tags, sentences = [], [], []
    for number, block in enumerate(outside("real/english/en_pud-ud-test.conllu").read_text("utf-8").split("\n\n")):
        tokens = [line.split("\t") for line in block.splitlines() if re.match(r"\d+\t", line)]
        words = ["<s>", *(token[1].lower() for token in tokens), "</s>"]
        for before, word, after, token in zip(words, words[1:], words[2:], tokens, strict=False):
            rows.append({f"word {word}": 1, f"before {before}": 1, f"after {after}": 1, f"end {word[-3:]}": 1})
            tags.append(token[3])
            sentences.append(number)
    assert held_out_accuracy(rows, tags, sentences) >= 0.84


def test_a_thousand_targets_over_a_million_features_fit_in_two_gigabytes():
    rng, n, length = np.random.default_rng(0), 100_000, 60
    y, seen_by_target = rng.integers(1000, size=n), rng.integers(1_000_000, size=(1000, 4000))
    columns = seen_by_target[y[:, None], rng.integers(4000, size=(n, length))].ravel()
    X = sparse.csr_matrix((np.ones(n * length), columns, length * np.arange(n + 1)), (n, 1_000_000))
    tracemalloc.start()
    snow = av.SNoW(passes=1).fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2e9 and snow.score(X[:2000], y[:2000]) > 0.9
