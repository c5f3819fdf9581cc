"""What users wait for."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from unittest import mock

import numpy as np

from tests.benchmarks.timing import seconds, within
from tests.browser.driver import Screen, chromium, server

# From an event on an element until a changed text has been painted.
UNTIL_PAINTED = """(watched, [target, event]) => new Promise((done, fail) => {
  const start = performance.now(), before = watched.textContent
  if (event) target.dispatchEvent(new Event(event)); else target.click()
  const look = () => performance.now() - start > 20000 ? fail("no change") : requestAnimationFrame(
    watched.textContent === before || watched.textContent.includes("Working")
      ? look : () => done(performance.now() - start))
  look()
})"""


def painted(screen, watched, target, event=None):
    screen.page.wait_for_timeout(100)
    return watched.evaluate(UNTIL_PAINTED, [target.element_handle(), event])


def commands():
    def timed(*words):
        return median(
            seconds(lambda: subprocess.run([sys.executable, *words], check=True, capture_output=True)) for _ in range(5)
        )

    yield within("`import arowviz`", timed("-c", "import arowviz"), 0.5)
    yield within("The same, with its first names", timed("-c", "from arowviz import AROW, SNoW, load, record"), 0.5)
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "small.svm")).write_text("1 1:1 2:3\n-1 2:1 3:0.5\n" * 500)
        yield within("`arowviz train` on a small file", timed("-m", "arowviz", "train", path), 1.5)


def launch():
    def until_painted(browser):
        start = time.perf_counter()
        with server() as url:
            screen = Screen(browser, url, guard=False)
            screen.key("Margin", "this round").wait_for()
            taken = time.perf_counter() - start
            screen.page.close()
            return taken

    with chromium() as browser, tempfile.TemporaryDirectory() as empty:
        yield within("Launch to first frame", median(until_painted(browser) for _ in range(3)), 4)
        with mock.patch.dict(os.environ, NUMBA_CACHE_DIR=empty):
            yield within("The same, the very first time", until_painted(browser), 15)


def answers():
    """On a million sparse rounds."""
    with server() as url, chromium() as browser:
        screen = Screen(browser, url + "?data=sparse&rows=1000000&round=500000", guard=False)
        rng = np.random.default_rng(0)

        def somewhere():
            screen.seek(rng.uniform(0.4, 0.9))
            screen.page.wait_for_timeout(250)

        yield within(
            "Step to paint, 95th percentile",
            np.quantile([painted(screen, screen.readout, screen.button("Step back")) for _ in range(40)], 0.95),
            100,
            "ms",
        )
        ends = [painted(screen, screen.readout, screen.button(name)) for name in ["Go to end", "Go to start"] * 10]
        yield within("Seek from end to end, 95th percentile", np.quantile(ends, 0.95), 100, "ms")
        screen.tab("Round")
        screen.settle()
        jumps = []
        for kind in ("mistake", "flipped label", "confident mistake", "disagreement", "use of a feature"):
            somewhere()
            screen.choose("Breakpoint", kind)
            if "feature" in kind:
                screen.page.get_by_role("textbox", name="Name").fill("filler 1500")
            jumps.append(painted(screen, screen.card("Arithmetic"), screen.button("Next match")))
        yield within("Jump to a breakpoint and explain it, slowest of five kinds", max(jumps), 200, "ms")
        screen.tab("Features")
        screen.settle()
        box, searches = screen.page.get_by_role("textbox", name="Search"), []
        for text in ("cue 1", "filler 12", "cue 4.", "99"):
            box.evaluate("(box, text) => box.value = text", text)
            searches.append(painted(screen, screen.card("Strongest weights"), box, "input"))
            screen.settle()
        yield within("Search for a feature, slowest of four", max(searches), 200, "ms")
