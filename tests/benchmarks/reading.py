"""Readers: their speed, and the memory that large files take."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer

import arowviz
from tests.benchmarks.learning import text_like
from tests.benchmarks.timing import Result, race, within
from tests.outside import outside

PEAK = """import re, sys, time, arowviz
peak = lambda: int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1e3
arowviz.load(sys.argv[1])
before, start = peak(), time.perf_counter()
X = arowviz.load(sys.argv[2]).X if sys.argv[3] == "load" else arowviz.train_streaming(arowviz.AROW(), sys.argv[2:3])
print(time.perf_counter() - start, before, peak(), 12e-6 * getattr(X, "nnz", 0))"""


def readers():
    with tempfile.TemporaryDirectory() as folder:
        rng, path = np.random.default_rng(0), Path(folder, "table.csv")
        numbers = pd.DataFrame(rng.random((500_000, 20)).round(5)).add_prefix("x")
        numbers.assign(city=rng.choice(list("abcdef"), 500_000), label=rng.choice(["no", "yes"], 500_000)).to_csv(
            path, index=False
        )

        def with_pandas():
            table = pd.get_dummies(pd.read_csv(path).drop(columns="label"), dtype=float)
            return arowviz.Dataset(table / table.abs().max(), np.zeros(len(table)))

        yield race(
            f"CSV ({path.stat().st_size / 1e6:.0f} MB) to rows", lambda: arowviz.load(path), "pandas", with_pandas, 1, 3
        )
    news = outside("real/20newsgroups/20newsgroups-train.tsv.gz")

    def vectorised():
        return CountVectorizer(binary=True).fit_transform(pd.read_csv(news, sep="\t", quoting=3).iloc[:, 1].fillna(""))

    yield race(
        "20 Newsgroups' text to rows", lambda: arowviz.load(news), "pandas and CountVectorizer", vectorised, 2, 3
    )


def memory():
    """Linux only."""
    X, y = text_like(20_000, seed=6)
    rows = [" ".join(map("{}:{:.6f}".format, row.indices.tolist(), row.data.tolist())) for row in X]
    with tempfile.TemporaryDirectory() as folder:

        def measure(name, bar, megabytes, how):
            small, large = Path(folder, f"small.{name}"), Path(folder, f"large.{name}")
            lines = [f"{label}{bar} {row}\n".encode() for label, row in zip(y, rows, strict=True)]
            small.write_bytes(b"".join(lines[:10]))
            with large.open("wb") as file:
                while file.tell() < 1e6 * megabytes:
                    file.writelines(lines)
            printed = (
                subprocess.check_output([sys.executable, "-c", PEAK, small, large, how])
                for _ in range(1 + (name == "svm"))
            )
            taken, before, peak, matrix = min(tuple(map(float, one.split())) for one in printed)
            return large.stat().st_size / 1e6 / taken, before, peak, matrix

        for name, bar in (("svm", ""), ("vw", " |f")):
            (short, *_), (long, before, peak, matrix) = (measure(name, bar, size, "load") for size in (200, 2000))
            yield Result(
                f"Loading a 2 GB .{name} file", f"{long:.0f} MB/s", f"at 200 MB, {short:.0f} MB/s", long / short, 0.7
            )
            yield within("Its peak memory", (peak - before) / matrix, 3, "times the matrix")
        yield within("Peak memory, streaming a 2 GB file", measure("svm", "", 2000, "stream")[2], 500, "MB")
