"""The installed Chromium, for the tests and for the scripts that drive the editor."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from tests.processes import required

BROWSERS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
)

# Only a guard against hanging on a busy machine.
PATIENCE_MS = 60_000
LAPTOP = {"width": 1366, "height": 768}


@contextmanager
def chromium():
    named = os.environ.get("RETOUCHE_CHROMIUM")
    found = next(filter(None, map(shutil.which, [named] if named else BROWSERS)), None)
    path = required(found, "Chromium or Chrome, on PATH or named by RETOUCHE_CHROMIUM")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=Path(path), args=["--disable-gpu", "--disable-quic"])
