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
from tests.benchmarks.playback import COUNT_FRAMES, SECONDS
from tests.benchmarks.timing import Result, seconds, within
from tests.benchmarks.waiting import UNTIL_PAINTED, painted
from tests.browser.driver import PATIENCE, Screen, chromium, server
from tests.browser.walk import walk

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
        lone = Screen(browser, url, guard=False)  # its level includes libraries and kernels
        lone.upload("small.svm", "1 1:1 2:1\n0 2:1 2000:1\n" * 500 + "".join(f"1 {j}:1\n" for j in range(300)))
        lone.settle()
        lone.page.close()
        time.sleep(SESSION_GRACE)
        levels, pauses = [_level(url)], []
        for _ in range(2):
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
        (before, threads), *later = levels
        for which, (memory, left) in zip(("a crowd", "a second crowd"), later, strict=True):
            job = f"The server's memory after {which} has left"
            yield Result(job, f"{memory:.0f} MB", f"after one visitor, {before:.0f} MB", before / memory, 0.8)
            yield within("Its threads", left, threads, "threads")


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


def long_page():
    def quickness(browser, url, rounds):
        screen = Screen(
            browser, f"{url}?data=sparse&rows={rounds}&speed={rounds // 8}&round={rounds // 2}", guard=False
        )
        screen.settle()
        steps = [painted(screen, screen.readout, screen.button("Step back")) for _ in range(40)]
        screen.button("Go to start").click()
        screen.button("Play").click()
        rate = screen.readout.evaluate(COUNT_FRAMES, SECONDS)
        screen.page.close()
        return np.quantile(steps, 0.95), rate

    with server() as url, chromium() as browser:
        (_, short), (step, long) = (quickness(browser, url, rounds) for rounds in (5000, 10_000_000))
    yield within("Step to paint on ten million rounds, 95th percentile", step, 100, "ms")
    yield Result("Their playback", f"{long:.0f} frames/s", f"at 5,000 rounds, {short:.0f} frames/s", long / short, 0.9)


def walks():
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        playing, recording = np.sum([walk(browser, seed, 150, Path(folder, "log")) for seed in range(1, 7)], axis=0)
    job = f"900 random presses, {playing} during playback and {recording} during recording"
    yield Result(job, "no fault", "none allowed", 1, 1)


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
