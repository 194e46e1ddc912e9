"""The editor's terms, for keys that may and may not add one."""

import pytest
from playwright.sync_api import expect

from tests.processes import RETOUCHE, http, open_store, running
from tm_store.db.keys import Keys

PAIR = {"from": "en", "to": "eo"}  # No model repairs it, so none is loaded.


@pytest.fixture
def served(home):
    with running(*RETOUCHE, "start", "--port", "0", "--no-browser", home=home) as process:
        yield process.url


def test_a_key_is_offered_only_the_glossaries_that_it_may_write(page, served, home):
    for glossary in ("client", "own"):
        term = {"glossary": glossary, "source": "valve", "target": f"valvo {glossary}", **PAIR}
        http.post(f"{served}/api/v1/terms", json=term).raise_for_status()
    job = {"name": "Manual", "memories": ["m"], "glossaries": ["client", "own"], "text": "Open the valve."}
    http.post(f"{served}/api/v1/documents/pasted", json=job | PAIR).raise_for_status()
    terms = page.get_by_role("region", name="Terms")

    def open_with(right):
        grants = {("memory", "m"): right, ("glossary", "client"): "read", ("glossary", "own"): right}
        with open_store(home) as store:
            key = Keys(store.database).create(right, grants)
        page.goto(f"{served}/sign-in")
        page.get_by_label("Your key").fill(key)
        page.keyboard.press("Enter")
        expect(page.get_by_text(f"Signed in as {right}")).to_be_visible()
        page.goto(f"{served}/?document=1")
        expect(terms).to_contain_text("valvo client")

    open_with("read")
    page.keyboard.press("Alt+g")
    expect(terms.get_by_role("button")).to_have_count(0)

    page.context.clear_cookies()
    open_with("write")
    terms.get_by_role("button", name="Add a term").click()
    expect(terms.get_by_role("option")).to_have_text(["own"])
    terms.get_by_label("Source term").fill("open")
    terms.get_by_label("Target term").fill("malfermi")
    page.keyboard.press("Enter")
    expect(terms.get_by_role("button", name="malfermi")).to_be_visible()
