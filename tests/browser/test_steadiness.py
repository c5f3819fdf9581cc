import pytest

from tests.browser.walk import walk

# A hidden page gets no animation frames.
HIDE = """() => {
  const frame = requestAnimationFrame, held = []
  window.requestAnimationFrame = (call) => held.push(call)
  window.reveal = () => ((window.requestAnimationFrame = frame), held.forEach((call) => frame(call)))
}"""
STALL = "() => { for (const start = Date.now(); Date.now() - start < 2500; ); }"


def test_a_random_walk_during_playback_and_recording(browser, tmp_path):
    playing, recording = walk(browser, 0, 60, tmp_path / "log")
    assert playing and recording


@pytest.mark.parametrize("absence", [HIDE, STALL], ids=["hidden", "stalled"])
def test_an_absent_page_builds_no_backlog(visit, home, absence):
    screen = visit(f"{home}?rows=100000&speed=1000")
    screen.button("Play").click()
    screen.page.wait_for_function(
        "readout => !readout.textContent.includes(' 0 of')", arg=screen.readout.element_handle()
    )
    before = screen.readout.evaluate(f"readout => {{ const text = readout.textContent; ({absence})(); return text }}")
    if absence == HIDE:
        screen.page.wait_for_timeout(2500)
    screen.page.locator("button.play").dispatch_event("click")
    screen.page.evaluate("window.reveal?.()")
    screen.button("Play").wait_for()
    # Only the few frames in flight are played, each of a quarter of a second at most.
    assert screen.round - int(before.split()[1].replace(",", "")) <= 1500
