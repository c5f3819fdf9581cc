"""A window of the dashboard's own: a Chromium-family browser in app mode, with a profile that is thrown away."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

_COMMANDS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge", "brave-browser")
_MAC_APPS = ("Google Chrome", "Microsoft Edge", "Chromium", "Brave Browser")
_WINDOWS_APPS = ("Google/Chrome/Application/chrome.exe", "Microsoft/Edge/Application/msedge.exe")
_FLAGS = (
    "--window-size=1400,860",
    "--class=arowviz",
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)


def find_browser() -> str:
    places = [*_COMMANDS, *(f"/Applications/{name}.app/Contents/MacOS/{name}" for name in _MAC_APPS)]
    roots = filter(None, map(os.environ.get, ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")))
    places += [str(Path(root, app)) for root in roots for app in _WINDOWS_APPS]
    if found := next(filter(None, map(shutil.which, places)), None):
        return found
    raise ValueError(
        "--window needs Chrome, Chromium, Edge or Brave, and none was found; leave it out to use your usual browser"
    )


def show_window(browser: str, url: str) -> None:
    """Returns when the window has been closed."""
    with tempfile.TemporaryDirectory(prefix="arowviz-", ignore_cleanup_errors=True) as profile:
        command = [browser, f"--app={url}", f"--user-data-dir={profile}", *_FLAGS]
        if hasattr(os, "geteuid") and os.geteuid() == 0:  # Chromium refuses root otherwise
            command += ["--no-sandbox", "--test-type"]
        with subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as window:
            try:
                if window.wait():
                    raise OSError(
                        f"{browser} could not open a window (status {window.returncode}); is there a display?"
                    )
            finally:
                window.terminate()
