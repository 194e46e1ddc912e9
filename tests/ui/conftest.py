import itertools
from contextlib import contextmanager
from importlib.resources import files
from urllib.parse import urlsplit

import pytest

from tests.processes import RETOUCHE, running, wait_for_model
from tests.ui.chromium import LAPTOP, PATIENCE_MS, chromium
from tests.ui.editor_page import Backend, EditorPage

_memory_numbers = itertools.count()


@pytest.fixture(scope="session")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    """A `retouche start` of the module's own, for keys that would lock `product`, or a restore."""
    home = tmp_path_factory.mktemp("own")
    with running(*RETOUCHE, "start", "--port", "0", "--no-browser", home=home) as process:
        process.home = home
        yield process


@pytest.fixture(scope="session")
def product(tmp_path_factory):
    """A real `retouche start --demo`, with the shipped model loaded."""
    home = tmp_path_factory.mktemp("started")
    with running(*RETOUCHE, "start", "--demo", "--port", "0", "--no-browser", home=home) as process:
        wait_for_model(process.url)
        process.home = home
        yield process


def _watch(context):
    """A page, and a list of what it throws and what it asks of another host."""
    faults = []

    def check(url):
        if urlsplit(url).scheme not in ("blob", "data") and urlsplit(url).hostname != "127.0.0.1":
            faults.append(f"request to {url}")

    context.set_default_timeout(PATIENCE_MS)
    context.on("request", lambda request: check(request.url))
    page = context.new_page()
    page.on("websocket", lambda socket: check(socket.url))
    page.on("pageerror", lambda error: faults.append(error))
    return page, faults


@contextmanager
def watched_page(browser):
    """A fresh browser profile. It is an error if the page throws, or asks anything of another host."""
    with browser.new_context(viewport=LAPTOP) as context:
        page, faults = _watch(context)
        yield page
    assert faults == []


@pytest.fixture
def page(browser):
    with watched_page(browser) as opened:
        yield opened


@pytest.fixture(scope="session")
def loaded_editor(browser, product):
    """Loading Streamlit's page takes longer than most tests, so they share one."""
    with browser.new_context(viewport=LAPTOP, reduced_motion="reduce") as context:
        page, faults = _watch(context)
        yield EditorPage(page, product.url), faults


@pytest.fixture
def editor(loaded_editor, product):
    """The page with no animation, and a `backend` whose memory is this test's own copy of the demo's."""
    editor, faults = loaded_editor
    editor.backend = Backend(product.url, f"own-{next(_memory_numbers)}")
    tmx = (files("backend.demo") / "memory.tmx").read_bytes()
    editor.backend.call("POST", "imports", data=tmx, filename="demo.tmx", memory=editor.backend.memory)
    faults.clear()
    yield editor
    editor.reset()
    assert faults == []
