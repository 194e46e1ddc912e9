"""examples/stream.html, served from another origin as its comment says."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tests.conftest import ROOT
from tests.processes import RETOUCHE, open_store, running
from tm_store.db.keys import Keys
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def origin():
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=ROOT)) as pages:
        threading.Thread(target=pages.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{pages.server_port}"
        pages.shutdown()


def test_the_example_shows_a_repair_and_keeps_markup_as_text(page, origin, home):
    with open_store(home) as store:
        source, target = f"{MARKUP}Check the oil every week.", f"{MARKUP}Vérifiez l’huile chaque semaine."
        store.confirm("demo", Pair.of("en", "fr"), Segment.of(source), Segment.of(target))
        key = Keys(store.database).create("page", {("memory", "demo"): "read"})

    with running(*RETOUCHE, "serve", "--port", "0", "--allow-origin", origin, home=home) as server:
        page.goto(f"{origin}/examples/stream.html")
        page.fill("#url", server.url)
        page.fill("#source", source.replace("week", "month"))
        page.click("button")
        expect(page.get_by_role("status")).to_contain_text("key")

        page.fill("#key", key)
        page.click("button")
        expect(page.locator("#target")).to_have_text(target.replace("semaine", "mois"))
        expect(page.locator("#edits del")).to_have_text("semaine")
        expect(page.locator("#edits ins:not(:empty)")).to_have_text("mois")
        expect(page.locator("#match")).to_contain_text(source)
        expect(page.locator("img")).to_have_count(0)
