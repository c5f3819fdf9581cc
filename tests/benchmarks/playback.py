"""Frames a second in headless Chromium, which shares the machine with the server."""

from playwright.sync_api import expect

from tests.benchmarks.timing import Result
from tests.browser.driver import PATIENCE, Screen, chromium, server

SECONDS = 6
# Counts the painted frames in which the round on screen is a new one.
COUNT_FRAMES = """(readout, seconds) => new Promise((done) => {
  let frames = 0, last = readout.textContent
  const start = performance.now()
  const look = (now) => {
    frames += readout.textContent !== last
    last = readout.textContent
    now - start < 1000 * seconds ? requestAnimationFrame(look) : done((1000 * frames) / (now - start))
  }
  requestAnimationFrame(look)
})"""


def frame_rate(browser, url, rounds, source, tab="Overview"):
    """Over most of a run, at a speed that takes it through in eight seconds."""
    screen = Screen(browser, f"{url}?speed={rounds // 8}", guard=False)
    screen.page.get_by_role("combobox").first.select_option(label=source)
    screen.type("Rows", str(rounds))
    expect(screen.readout).to_have_text(f"Round 0 of {rounds:,}", timeout=PATIENCE)
    screen.tab(tab)
    screen.page.wait_for_timeout(1000)
    expect(screen.page.get_by_text("Working…")).to_have_count(0, timeout=PATIENCE)
    screen.button("Play").click()
    rate = screen.readout.evaluate(COUNT_FRAMES, SECONDS)
    screen.page.close()
    assert not screen.faults, screen.faults
    return rate


def playback():
    with server() as url, chromium() as browser:
        for source in ("Two clouds (2-D)", "Sparse, mostly irrelevant"):
            short, long = (frame_rate(browser, url, rounds, source) for rounds in (5000, 1_000_000))
            job = f"Overview playback, one million rounds: {source.lower()}"
            yield Result(job, f"{long:.0f} frames/s", f"at 5,000 rounds, {short:.0f} frames/s", long / short, 0.9)
            yield Result("The same, against a floor", f"{long:.0f} frames/s", "30 frames/s", long / 30, 1)


def tabs():
    with server() as url, chromium() as browser:
        for tab in ("Round", "Confidence", "Bound", "Targets", "Features", "Race", "What if"):
            rate = frame_rate(browser, url, 1_000_000, "Sparse, mostly irrelevant", tab)
            yield Result(
                f"{tab} playback, one million sparse rounds", f"{rate:.0f} frames/s", "20 frames/s", rate / 20, 1
            )
