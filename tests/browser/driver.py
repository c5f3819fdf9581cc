"""Chromium on a real server, for the browser tests and the playback benchmark."""

import contextlib
import re
import shutil
import subprocess
import sys
import time
import urllib.request
from urllib.parse import urlsplit

from playwright.sync_api import expect, sync_playwright

from arowviz.dashboard.server import free_port

PATIENCE = 120_000  # ms; the first recording may have to compile the kernels
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
expect.set_options(timeout=30_000)


def chromium_path():
    """A browser on PATH, or None for Playwright's own."""
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


@contextlib.contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium_path(), args=QUIET)


class Address(str):
    pid: int


def wait_for_server(process, url):
    local = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for _ in range(PATIENCE // 100):
        assert process.poll() is None, "the server has stopped"
        with contextlib.suppress(OSError), local.open(url):
            return
        time.sleep(0.1)


@contextlib.contextmanager
def server(*arguments, module="arowviz", stdin=None, stderr=None):
    """Run `python -m module arguments` on a free port, and give its address."""
    port = free_port()
    command = [sys.executable, "-m", module, *map(str, arguments), "--port", str(port)]
    process = subprocess.Popen(
        command + ["--no-browser"] * (module == "arowviz"), stdin=stdin, stdout=subprocess.DEVNULL, stderr=stderr
    )
    try:
        wait_for_server(process, f"http://127.0.0.1:{port}/static/js/bokeh.min.js")
        url = Address(f"http://localhost:{port}/")
        url.pid = process.pid
        yield url
    finally:
        process.terminate()
        process.wait()


class Screen:
    """The dashboard as a user meets it. `faults` gathers console errors and requests to other hosts."""

    def __init__(self, browser, url, size=(1366, 768), guard=True):
        self.faults = []
        self.page = page = browser.new_page(viewport={"width": size[0], "height": size[1]})
        page.on("console", lambda message: message.type == "error" and self.faults.append(message.text))
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        if guard:
            page.route(lambda url: urlsplit(url).hostname not in ("localhost", "127.0.0.1", None), self._block)
        page.goto(url)
        expect(self.button("Play").or_(self.button("Pause"))).to_be_enabled(timeout=PATIENCE)
        self.alert = page.get_by_role("alert")
        self.readout = page.get_by_text(re.compile(r"^Round [\d,]+ of [\d,]+$"))

    def _block(self, route):
        self.faults.append(f"outside request: {route.request.url}")
        route.abort()

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def card(self, title):
        return self.page.get_by_role("region", name=title, exact=True)

    def key(self, title, label):
        return self.card(title).locator(f'[data-key="{label}"] b')

    def tab(self, name):
        self.page.get_by_role("tab", name=name, exact=True).click()

    def type(self, label, text):
        box = self.page.get_by_role("textbox", name=label, exact=True).first
        box.fill(text)
        box.press("Enter")
        box.blur()

    @property
    def round(self):
        return int(self.readout.inner_text().split()[1].replace(",", ""))

    def expect_round(self, t):
        expect(self.readout).to_have_text(re.compile(f"^Round {t:,} of"))

    def seek(self, share):
        box = self.page.get_by_role("slider", name="Timeline").bounding_box()
        self.page.mouse.click(box["x"] + share * box["width"], box["y"] + box["height"] / 2)

    def choose(self, label, option):
        self.page.get_by_role("combobox", name=re.compile(f"^{label}")).first.select_option(label=option)

    def upload(self, name, text):
        file = {"name": name, "mimeType": "text/plain", "buffer": text if isinstance(text, bytes) else text.encode()}
        self.page.get_by_label("Data file").set_input_files(file)

    def click_plot(self, title, across, down):
        """Click inside a plot's axes, at shares of its width and height."""
        self.card(title).locator(".over[style]").wait_for(state="attached")
        self.page.wait_for_timeout(300)  # a new tab's plots are laid out over a few frames
        box = self.card(title).locator(".over").bounding_box()
        self.page.mouse.click(box["x"] + across * box["width"], box["y"] + down * box["height"])

    def play_past(self, t):
        self.button("Play").click()
        while self.round <= t:
            expect(self.readout).not_to_have_text(self.readout.inner_text())
        self.pause()

    def settle(self):
        """Wait until nothing is being recorded or worked out."""
        for _ in range(2):
            self.page.wait_for_timeout(350)
            expect(self.page.get_by_role("progressbar")).to_be_hidden(timeout=PATIENCE)
            expect(self.page.get_by_text("Working…")).to_have_count(0, timeout=PATIENCE)

    def menu(self, name, item):
        self.button(name).click()
        self.page.get_by_role("menuitem", name=item, exact=True).click()

    def downloaded(self, click):
        with self.page.expect_download(timeout=PATIENCE) as download:
            click()
        return download.value.path().read_bytes()

    def pause(self):
        self.button("Pause").click()
        expect(self.button("Play")).to_be_visible()
