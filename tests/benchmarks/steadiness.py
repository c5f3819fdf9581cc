"""Load, long runs and long sessions."""

import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
from playwright.sync_api import expect

import arowviz
from arowviz.dashboard.server import free_port
from tests.benchmarks.learning import text_like
from tests.benchmarks.timing import Result, seconds, within
from tests.benchmarks.waiting import UNTIL_PAINTED
from tests.browser.driver import PATIENCE, Screen, chromium, server

SESSION_GRACE = 45  # seconds, after which Bokeh has discarded a session without a connection


def watched():
    X, y = text_like(20_000, seed=7)
    rows = [dict(zip(map(str, row.indices), row.data.tolist(), strict=True)) for row in X]

    def rate(run):
        start, rounds = time.perf_counter(), 0
        while time.perf_counter() - start < 8:
            run.learn_one(rows[rounds % len(rows)], y.item(rounds % len(rows)))
            rounds += 1
        return rounds / 8

    alone, run = rate(arowviz.record(arowviz.AROW())), arowviz.record(arowviz.AROW())
    run.extend(rows[:10], y[:10])
    thread = arowviz.Dashboard(run).show(port=(port := free_port()), open=False, threaded=True)
    with chromium() as browser:
        time.sleep(1)
        screen = Screen(browser, f"http://127.0.0.1:{port}/", guard=False)
        shown = rate(run)
        screen.expect_round(len(run))
    thread.stop()
    yield Result(
        "`run.learn_one` while a dashboard watches",
        f"{shown:,.0f} rounds/s",
        f"unwatched, {alone:,.0f} rounds/s",
        shown / alone,
        2 / 3,
    )


def _level(url):
    process = psutil.Process(url.pid)
    return process.memory_info().rss / 1e6, process.num_threads()


def crowd():
    """Ten pages play while one of them uploads 100 MB. The browsers share the server's cores."""
    with server() as url, chromium() as browser, tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "large.svm")).write_text(
            "".join(f"{i % 2} {i % 9}:0.123456 {10 + i % 997}:1.5 2000:0.25\n" for i in range(1000)) * 3500
        )
        levels, pauses = [], []
        for _ in range(2):  # the first crowd also loads libraries and kernels
            screens = [Screen(browser, f"{url}?seed={seed}&rows=20000", guard=False) for seed in range(10)]
            for screen in screens[1:]:
                screen.button("Play").dispatch_event("click")
            screens[0].page.get_by_label("Data file").set_input_files(path)
            while "3,500,000" not in screens[0].readout.inner_text():
                screen = screens[1 + len(pauses) % 9]
                button = screen.page.locator("button.play")
                expect(button).to_have_text("Pause", timeout=PATIENCE)
                pauses.append(button.evaluate(UNTIL_PAINTED, [button.element_handle(), None]) / 1000)
                button.dispatch_event("click")
            for screen in screens:
                screen.page.close()
            time.sleep(SESSION_GRACE)
            levels.append(_level(url))
        yield within(f"Slowest of {len(pauses)} Pauses, ten pages and a 100 MB upload", max(pauses), 1)
        yield within("The median Pause", np.median(pauses), 1)
        yield within("The server's memory after a second crowd has left", levels[1][0], round(1.1 * levels[0][0]), "MB")
        yield within("Its threads", levels[1][1], levels[0][1], "threads")


def long_run():
    data, runs = arowviz.Dataset(*text_like(10_000_000, draws=5, seed=8)), []
    tenth = data.take(np.arange(1_000_000))
    short, long = (
        min(seconds(lambda d=d: runs.append(arowviz.record(arowviz.AROW(), d).tape)) for _ in range(2))
        for d in (tenth, data)
    )
    yield Result(
        "`record`, ten million rounds",
        f"{long:.2f} s",
        f"ten times one million, {10 * short:.2f} s",
        10 * short / long,
        0.8,
    )
    yield within("Its trace", (runs[-1].rounds.nbytes + runs[-1].order.nbytes) / len(data), 64, "bytes a round")
    yield within("Its checkpoints", runs[-1].checkpoints.nbytes / 2**20, 256, "MB")


def soak():
    with server() as url, chromium() as browser:
        screen = Screen(browser, f"{url}?rows=1000000&speed=500", guard=False)
        debugger, levels = screen.page.context.new_cdp_session(screen.page), []
        screen.button("Play").click()
        for minutes in (2, 18):
            screen.page.wait_for_timeout(60_000 * minutes)
            debugger.send("HeapProfiler.collectGarbage")
            levels.append((_level(url)[0], debugger.send("Runtime.getHeapUsage")["usedSize"] / 1e6))
        assert screen.round > 500_000 and not screen.faults
        for name, early, late in zip(("server", "page"), *levels, strict=True):
            yield Result(
                f"The {name} after twenty minutes of playback",
                f"{late:.0f} MB",
                f"after two, {early:.0f} MB",
                early / late,
                0.9,
            )
