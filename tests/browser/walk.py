"""A user who presses anything, and never waits for playback or recording to end."""

import contextlib
import random
import re

from playwright.sync_api import Error, expect

from arowviz.frames.scene import Scene
from arowviz.frames.sentence import describe
from arowviz.words import number
from tests.browser.driver import PATIENCE, Screen, server

TEXTS = ["0", "1", "2", "0.3", "30", "-1", "", "x1", "<b>"]
CONTROLS = ":is(select, input[type=text], input[type=checkbox], button.bk-btn, .deck button):visible"
# These need a network, or leave rows that code cannot name.
AVOIDED = ("download", "pair", "Kernel", "Place", "Save", "Export")


def press_anything(screen, rng):
    page = screen.page
    if (chance := rng.random()) < 0.2:
        rng.choice(page.get_by_role("tab").all()).dispatch_event("click")
    elif chance < 0.3:
        screen.type("Rows", rng.choice(["300", "4000", "60000"]))
    elif chance < 0.35:
        screen.seek(rng.random())
    else:
        controls = page.locator(CONTROLS)
        control = controls.nth(rng.randrange(controls.count()))
        kind, words = control.evaluate("e => [e.type, e.options ? [...e.options].map(o => o.text) : [e.textContent]]")
        words = [word for word in words if not any(part in word for part in AVOIDED)]
        if words and kind.startswith("select"):
            control.select_option(label=rng.choice(words))
        elif kind == "text":
            control.fill(rng.choice(TEXTS))
            control.press("Enter")
        elif words:
            control.dispatch_event("click")


def code_of(screen):
    screen.menu("Export", "Copy as Python")
    dialog = screen.page.get_by_role("dialog", name="Python code")
    code = dialog.locator("pre").text_content()
    dialog.get_by_role("button", name="Close").click()
    return code


def assert_fresh(screen):
    """The numbers on screen are those of the runs that the page says it shows."""
    screen.page.set_default_timeout(PATIENCE)
    screen.tab("Overview")
    code_of(screen)  # once it is here, so is the answer to every earlier press
    screen.settle()
    screen.button("Go to end").click()
    exec(code_of(screen), names := {})
    scene = Scene([run for name, run in names.items() if name.startswith("run")])
    screen.expect_round(scene.total)
    expect(screen.page.locator(".lines .words")).to_have_text([describe(one, scene.total)[1] for one in scene.tracks])
    counted = min(scene.tracks, key=lambda track: track.run.final.regression)  # squared errors give way to mistakes
    shown = screen.page.locator(f'[data-key="{counted.name}"] b')
    expect(shown.filter(has_text=number(counted.mistakes[-1]))).not_to_have_count(0)


def walk(browser, seed, steps, log):
    """Returns how many steps fell during playback and during recording."""
    rng, playing, recording = random.Random(seed), 0, 0
    with log.open("w") as errors, server(stderr=errors) as url:
        screen = Screen(browser, url)
        for step in range(1, steps + 1):
            screen.page.set_default_timeout(1000)
            with contextlib.suppress(Error):  # the control has gone since it was chosen
                if rng.random() < 0.5 and screen.button("Play").count():
                    screen.button("Play").dispatch_event("click")
                playing += screen.button("Pause").count()
                recording += screen.page.get_by_role("progressbar").count()
                press_anything(screen, rng)
            if step % 30 == 0:
                assert_fresh(screen)
        screen.page.close()
    assert screen.faults == [] and not re.search("Traceback|ERROR", log.read_text()), log.read_text()
    return playing, recording
