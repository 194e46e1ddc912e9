import itertools
import os
import shutil
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.processes import RETOUCHE, open_store, required, running, wait_for_model
from tests.ui.editor_page import EditorPage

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

_memory_numbers = itertools.count()


@pytest.fixture(scope="package")
def browser():
    named = os.environ.get("RETOUCHE_CHROMIUM")
    found = next(filter(None, map(shutil.which, [named] if named else BROWSERS)), None)
    path = required(found, "Chromium or Chrome, on PATH or named by RETOUCHE_CHROMIUM")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=Path(path), args=["--disable-gpu", "--disable-quic"])


@pytest.fixture(scope="package")
def product(tmp_path_factory):
    """A real `retouche start --demo`, with the shipped model loaded."""
    home = tmp_path_factory.mktemp("started")
    with running(*RETOUCHE, "start", "--demo", "--port", "0", "--no-browser", home=home) as process:
        wait_for_model(process.url)
        process.home = home
        yield process


@contextmanager
def watched_page(browser):
    """A fresh browser profile. It is an error if the page throws, or asks anything of another host."""
    faults = []

    def check(url):
        if urlsplit(url).scheme not in ("blob", "data") and urlsplit(url).hostname != "127.0.0.1":
            faults.append(f"request to {url}")

    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        context.set_default_timeout(PATIENCE_MS)
        context.on("request", lambda request: check(request.url))
        page = context.new_page()
        page.on("websocket", lambda socket: check(socket.url))
        page.on("pageerror", lambda error: faults.append(error))
        yield page
    assert faults == []


@pytest.fixture
def page(browser):
    with watched_page(browser) as opened:
        yield opened


@pytest.fixture(scope="module")
def loaded_editor(browser, product):
    """Loading Streamlit's page takes longer than most tests, so they share one."""
    with watched_page(browser) as opened:
        yield EditorPage(opened, product.url)


@pytest.fixture
def editor(loaded_editor, product):
    """The demo document, over a copy of the demo memory that this test alone confirms into."""
    memory = f"own-{next(_memory_numbers)}"
    with open_store(product.home) as store:
        for unit in list(store.units("demo")):
            store.confirm(memory, unit.pair, unit.source, unit.target)
    loaded_editor.start_over(memory)
    return loaded_editor
