"""Terms and imports on the pages, while a colleague works on them too."""

import pytest
from playwright.sync_api import expect

from tests.ui.conftest import watched_page
from tests.ui.workbench import HOSTILE, Workbench

PAIR = {"from": "en", "to": "fr"}


@pytest.fixture(scope="module")
def bench(browser, product):
    with watched_page(browser) as page:
        yield Workbench(page, product.url)


def open_with(bench, glossary, *targets):
    asked = {"glossary": glossary, "source": "valve", **PAIR}
    terms = [bench.api("POST", "/terms", json=asked | {"target": target}) for target in targets]
    bench.visit("Glossaries")
    bench.open(glossary)
    return f"/terms/{terms[0]['id']}"


def targets(bench, glossary):
    found = bench.api("POST", "/terms/find", json={"source": "valve", "glossaries": [glossary], **PAIR})
    return [term["target"] for term in found["terms"]]


def test_the_second_writer_sees_the_first_and_keeps_their_own_text(bench):
    path = open_with(bench, "Shared", "vane")
    bench.press("Edit", bench.row("vane"))
    bench.fill(Target="robinet")
    bench.api("PUT", path, json={"source": "valve", "target": HOSTILE})
    bench.press("Save")
    bench.shows_as_text(bench.dialog)
    expect(bench.page.get_by_role("textbox", name="Target")).to_have_value("robinet")
    assert targets(bench, "Shared") == [HOSTILE]

    bench.api("PUT", path, json={"source": "valve", "target": "clapet"})
    bench.press("Delete term")
    expect(bench.dialog).to_contain_text("clapet")
    bench.press("Replace it with my text")
    bench.says("The term is saved.")
    assert targets(bench, "Shared") == ["robinet"]

    bench.api("PUT", path, json={"source": "valve", "target": "soupape"})
    bench.press("Undo")
    expect(bench.alert).to_contain_text("Someone has changed this term")
    assert targets(bench, "Shared") == ["soupape"]


def test_an_edit_of_a_term_that_was_deleted_meanwhile_can_bring_it_back(bench):
    path = open_with(bench, "Deleted", "vane", "clapet")
    bench.press("Edit", bench.row("vane"))
    bench.fill(Target="vanne")
    bench.api("DELETE", path)
    bench.press("Save")
    bench.press("Bring it back with my text")
    bench.says("The term is saved.")
    assert targets(bench, "Deleted") == ["vanne", "clapet"]


def test_a_term_whose_deletion_is_undone_is_still_the_preferred_one(bench):
    open_with(bench, "Synonyms", "obturateur", "robinet")
    bench.press("Edit", bench.row("obturateur"))
    bench.press("Delete term")
    bench.press("Undo")
    bench.says("That is undone.")
    assert targets(bench, "Synonyms") == ["obturateur", "robinet"]


def test_the_undo_of_each_import_of_one_file_says_what_it_will_remove(bench):
    for name in ("one.tsv", "two.tsv"):
        asked = {"filename": name, "memory": "Twice", **PAIR}
        bench.api("POST", "/imports", params=asked, data=b"Open it.\tOuvrez.\nClose it.\tFermez.\n")
    bench.visit("Memories")
    bench.open("Twice", "Imports")
    for name, count in (("one.tsv", 0), ("two.tsv", 2)):
        bench.press("Undo", bench.row(name))
        expect(bench.dialog).to_contain_text(f"{name}: This removes {count} units from Twice.")
        bench.press("Undo the import")
        bench.says(f"Removed {count} units from Twice.")
        expect(bench.row(name)).to_contain_text("Undone")
