"""Print each benchmark beside its peer: python -m tests.benchmarks [NAME]..."""

import sys

import pytest

from tests.benchmarks import analysis, learning, playback, reading, steadiness, waiting, writing

BENCHMARKS = [
    learning.record,
    learning.file,
    learning.full,
    learning.classes,
    learning.one_at_a_time,
    learning.shapes,
    learning.seek,
    analysis.suspects,
    analysis.sweep,
    reading.readers,
    reading.memory,
    writing.exports,
    waiting.commands,
    waiting.launch,
    waiting.answers,
    steadiness.watched,
    steadiness.crowd,
    steadiness.long_run,
    steadiness.long_page,
    steadiness.walks,
    playback.playback,
    playback.tabs,
]

# The last takes twenty minutes, so it runs only when it is named.
by_name = {benchmark.__name__: benchmark for benchmark in [*BENCHMARKS, steadiness.soak]}
if unknown := set(sys.argv[1:]) - set(by_name):
    sys.exit(f"no benchmark called {', '.join(unknown)}; choose from {', '.join(by_name)}")
print("| Job | arowviz | Peer | Ratio | Target |\n|---|---|---|---|---|")
missed = False
for name in sys.argv[1:] or list(by_name)[:-1]:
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
