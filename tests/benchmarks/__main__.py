"""Print each benchmark beside its peer: python -m tests.benchmarks [NAME]..."""

import sys

import pytest

from tests.benchmarks import learning, playback

BENCHMARKS = [
    learning.record,
    learning.file,
    learning.full,
    learning.classes,
    learning.seek,
    playback.playback,
    playback.tabs,
]

by_name = {benchmark.__name__: benchmark for benchmark in BENCHMARKS}
if unknown := set(sys.argv[1:]) - set(by_name):
    sys.exit(f"no benchmark called {', '.join(unknown)}; choose from {', '.join(by_name)}")
print("| Job | arowviz | Peer | Ratio | Target |\n|---|---|---|---|---|")
missed = False
for name in sys.argv[1:] or by_name:
    try:
        for job, ours, peer, ratio, target in by_name[name]():
            missed |= ratio < target
            print(
                f"| {job} | {ours} | {peer} | {ratio:.2f}x | {target:.3g}x{' MISSED' if ratio < target else ''} |",
                flush=True,
            )
    except pytest.skip.Exception as reason:
        print(f"| {name} | skipped: {reason} | | | |")
sys.exit(missed)
