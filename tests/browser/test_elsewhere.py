"""Live streams, the offline replay and JupyterLab."""

import os
import secrets
import subprocess
import sys
import time

import nbformat
from playwright.sync_api import expect

import arowviz as av
from arowviz.dashboard.server import free_port
from arowviz.words import number
from tests.analysis.test_sweep import as_libsvm
from tests.browser.driver import PATIENCE, server, wait_for_server
from tests.streams import stream


def test_following_standard_input(visit):
    lines, (reading, writing) = as_libsvm(*stream(0, 300)).encode().splitlines(keepends=True), os.pipe()
    os.write(writing, b"".join(lines[:100]))
    with server("-", stdin=reading) as url:
        screen = visit(url)
        os.write(writing, b"".join(lines[100:200]))
        expect(screen.readout).to_have_text("Round 200 of 200")
        screen.pause()
        screen.button("Step back").click()
        screen.expect_round(199)
        os.write(writing, b"".join(lines[200:299]))
        expect(screen.readout).to_have_text("Round 199 of 299")
        screen.button("Go to end").click()
        screen.expect_round(299)
        os.write(writing, lines[299])
        expect(screen.readout).to_have_text("Round 300 of 300")
        os.write(writing, b"1 oops\n")
        expect(screen.alert).to_contain_text("line 301")
    os.close(reading), os.close(writing)


def test_the_replay_needs_no_network(browser, tmp_path):
    data = av.synthetic("blobs", 40, 0.1)
    data.name = "</script><script>alert(1)</script>"
    av.save_replay(run := av.record(av.AROW(), data), tmp_path / "replay.html")
    page, faults = browser.new_page(offline=True), []
    page.on("pageerror", faults.append)
    page.on("request", lambda request: request.url.startswith("file:") or faults.append(request.url))
    page.goto((tmp_path / "replay.html").as_uri())
    page.get_by_label("Timeline").fill("25")
    margin = page.get_by_role("region", name="Margin")
    expect(margin.locator("[data-key='this round'] b")).to_have_text(number(run.trace.margin[25]))
    expect(margin.locator(".plot circle")).to_have_count(40 - len(run.find()))
    expect(page.get_by_role("heading", level=1)).to_contain_text(data.name)
    page.get_by_role("button", name="Play").click()
    expect(page.get_by_text("Round 40 of 40")).to_be_visible()
    page.close()
    assert not faults


def test_play_in_jupyterlab(browser, tmp_path):
    cells = [
        "import arowviz as av\nrun = av.record(av.AROW(), av.synthetic('blobs', 500))\npage = av.Dashboard(run)\npage",
        "print('read', page.playhead.round > 3)\npage.playhead.round = 444\nav.View(page.playhead, 'weight-space')",
    ]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(
        nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)), metadata=kernel),
        tmp_path / "a.ipynb",
    )
    port, token = free_port(), secrets.token_hex()
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        f"--port={port}",
        f"--IdentityProvider.token={token}",
        "--expose-app-in-browser",
    ]
    options += [
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    folders = {f"JUPYTER_{name}_DIR": str(tmp_path / name) for name in ("CONFIG", "DATA", "RUNTIME")}
    lab = subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", *options],
        cwd=tmp_path,
        env=os.environ | folders,
        stderr=subprocess.DEVNULL,
    )
    page = browser.new_page(viewport={"width": 1700, "height": 1600})
    try:
        wait_for_server(lab, f"http://127.0.0.1:{port}/api")
        page.route(lambda url: url.startswith("http") and "127.0.0.1" not in url, lambda route: route.abort())
        page.goto(f"http://127.0.0.1:{port}/lab/tree/a.ipynb?token={token}")
        page.get_by_text("| Idle").wait_for(timeout=PATIENCE)

        def run_cell(index):
            page.locator(".jp-Cell .cm-content").nth(index).click()
            page.keyboard.press("Control+Enter")

        run_cell(0)
        page.get_by_role("button", name="Play", exact=True).click(timeout=PATIENCE)
        expect(page.get_by_role("region", name="Margin").locator("[data-key='this round'] b")).not_to_have_text("–")
        time.sleep(1)
        page.get_by_role("button", name="Pause", exact=True).click()
        run_cell(1)
        expect(page.get_by_text("read True")).to_be_visible()
        expect(page.get_by_text("Round 444 of 500")).to_be_visible()
        expect(page.get_by_role("region", name="Weight space")).to_be_visible()
    finally:
        page.screenshot(path=tmp_path / "lab.png")
        page.close()
        lab.terminate()
        lab.wait()
