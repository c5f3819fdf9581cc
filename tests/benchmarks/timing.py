"""Timing two things side by side."""

import time
from statistics import median
from typing import NamedTuple

REST = 0.3  # seconds; idle BLAS threads spin for a while, and would slow whichever side is timed next


class Result(NamedTuple):
    job: str
    ours: str
    peer: str
    ratio: float
    target: float


def seconds(job, rest=0.0):
    time.sleep(rest)
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def race(job, ours, peer_name, peer, target, repeats=5):
    """Medians of alternating runs, after one each to warm up."""
    ours(), peer()
    times = [(seconds(ours, REST), seconds(peer, REST)) for _ in range(repeats)]
    our_time, peer_time = map(median, zip(*times, strict=True))
    return Result(job, f"{our_time:.3f} s", f"{peer_name}, {peer_time:.3f} s", peer_time / our_time, target)


def within(job, taken, limit, unit="s"):
    """For a figure whose target is a ceiling."""
    return Result(job, f"{taken:.3g} {unit}", f"at most {limit:g} {unit}", limit / max(taken, 1e-9), 1)
