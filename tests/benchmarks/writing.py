"""Exports of a million rounds."""

import tempfile
from functools import partial
from pathlib import Path

import arowviz
from tests.benchmarks.timing import race, seconds, within


def exports():
    run = arowviz.record(arowviz.AROW(), arowviz.synthetic("sparse", 1_000_000))
    with tempfile.TemporaryDirectory() as name:
        folder, trace = Path(name), run.trace
        for suffix, peer in (("csv", trace.to_csv), ("parquet", trace.to_parquet)):
            ours = partial(arowviz.save_table, trace, folder / f"ours.{suffix}")
            yield race(f"A trace as .{suffix}", ours, "pandas", partial(peer, folder / f"theirs.{suffix}"), 0.9, 3)
        jobs = {
            "Saving the run": partial(run.save, folder / "run.arowviz"),
            "Opening it": partial(arowviz.open_run, folder / "run.arowviz"),
            "Its replay as HTML": partial(arowviz.save_replay, run, folder / "replay.html"),
        }
        for suffix in ("svg", "pdf", "png"):
            jobs[f"Its margin chart as .{suffix}"] = partial(arowviz.save_chart, run, "margin", folder / f"a.{suffix}")
        for job, write in jobs.items():
            yield within(job, min(seconds(write) for _ in range(2)), 3)
