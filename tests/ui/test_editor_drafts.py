"""Whose unsent text it is, and that it lasts: across tabs, sign-ins and restores."""

import json

import pytest
from playwright.sync_api import expect

from backend.client import Client
from tests.processes import open_store
from tests.ui.editor_page import Backend, EditorPage
from tests.ui.test_sign_in import sign_in
from tm_store.backup import back_up, restore
from tm_store.db.keys import Keys

SOURCES = ["Lift the lid.", "Dry the seal.", "Rinse the hose."]


@pytest.fixture
def store(started):
    with open_store(started.home) as opened:
        yield opened
        Keys(opened.database).clear()


@pytest.fixture
def backend(started, request):
    return Backend(started.url, request.node.name[:40])


def add_document(backend):
    """No model repairs this pair, so none is loaded."""
    return backend.add_document(SOURCES, to="eo")["id"]


def open_tab(page, backend, document):
    editor = EditorPage(page, f"{backend.url}/?document={document}&row=1")
    editor.backend = backend
    return editor


def cut_off(editor):
    editor.page.route("**/api/v1/documents/*/rows**", lambda route: route.abort())
    editor.page.route("**/api/v1/documents/*/rows/*", lambda route: route.abort())


def test_each_tab_keeps_its_own_text_through_a_reload_a_crash_and_a_close(page, backend):
    document = add_document(backend)
    a, b = (open_tab(tab, backend, document) for tab in (page, page.context.new_page()))
    conflict = b.page.get_by_role("alert", name="Conflict").locator(".text")
    cut_off(b)
    b.retype("De B")
    a.retype("De A")
    a.saved()
    b.page.unroute_all()
    expect(conflict).to_have_text(["De A", "De B"])
    a.retype("De A, denove")
    a.saved()
    b.page.reload()
    expect(conflict).to_have_text(["De A, denove", "De B"])

    b.page.evaluate("addEventListener('pagehide', (event) => event.stopImmediatePropagation(), true)")
    b.page.close()
    a.button("Take it over").click()
    expect(a.page.get_by_role("alert", name="Conflict")).to_contain_text("De B")
    a.press("Alt+y")
    assert a.saved()[0]["target"] == "De B"


def test_an_open_editor_shows_a_restore_and_keeps_what_it_undid(page, backend, store, tmp_path):
    document = add_document(backend)
    back_up(store, tmp_path / "backup.db")
    editor = open_tab(page, backend, document)
    editor.translate("Levu la kovrilon.")
    editor.saved()
    cut_off(editor)
    editor.retype("Sekigu")
    restore(store, tmp_path / "backup.db", replace=True)
    page.unroute_all()
    expect(editor.banners).to_contain_text("undid your work in 1 segment")
    expect(editor.row(1)).to_have_attribute("data-status", "empty")
    editor.type(" la sigelon.")
    assert [row["target"] for row in editor.saved()] == ["", "Sekigu la sigelon.", ""]
    editor.button("Show the text").click()
    editor.button("Put back").click()
    expect(editor.row(1)).to_have_attribute("data-status", "confirmed")
    expect(editor.banners).not_to_contain_text("undid")

    later = add_document(backend)
    editor = open_tab(page, backend, later)
    editor.translate("Malfermu.")
    editor.saved()
    restore(store, tmp_path / "backup.db", replace=True)
    expect(page.locator(".library")).to_be_visible()
    editor.button("Show the text").click()
    expect(editor.dialog.get_by_role("row").last).to_contain_text("Lift the lid.Malfermu.")
    editor.button("Discard all").click()
    editor.button("Discard").click()
    expect(editor.banners).to_be_empty()


def test_unsent_text_waits_for_its_owner_while_others_sign_in(page, backend, store):
    document, url = add_document(backend), backend.url
    created = backend.call("GET", f"documents/{document}")["created"]
    draft = {"version": 0, "base": "", "target": "Lavu.", "details": {}, "confirm": True}
    unsigned = {f"retouche.unsaved.{document}@{created}.2": json.dumps(draft)}
    keys, memory = Keys(store.database), ("memory", backend.memory)
    anna, reader = keys.create("anna", {memory: "write"}), keys.create("reader", {memory: "read"})
    admin = keys.create("admin", {}, admin=True)

    def first_row():
        with Client(url, admin) as client:
            row = client.call("GET", f"/documents/{document}/rows")["rows"][0]
        return row["target"], row["state"], row["author"]

    def enter(key):
        page.request.post(f"{url}/sign-in", form={"key": key})
        return open_tab(page.context.new_page(), backend, document)

    editor = enter(anna)
    editor.press("Alt+s")
    editor.dialog.get_by_label("Your name").fill("Anna K.")
    editor.press("Enter")
    cut_off(editor)
    editor.translate("Levu la kovrilon.")
    other = enter(admin)
    expect(editor.page).to_have_url(f"{url}/sign-in")
    expect(other.page.locator(".saved")).to_have_text("Saved")
    expect(other.page.locator(".retouche")).not_to_contain_text("Levu")
    expect(other.page.locator(".statusbar")).to_contain_text("admin")
    assert first_row() == ("", "empty", None)

    page.request.post(f"{url}/sign-out")
    expect(other.page).to_have_url(f"{url}/sign-in")
    sign_in(other.page, reader)
    other.page.get_by_role("link", name=backend.memory).click()
    expect(other.page.locator(".saved")).to_have_text("Read only")
    other.press("Ctrl+h")
    expect(other.page.get_by_role("button", name="Replace")).to_have_count(0)

    other.page.evaluate("stored => Object.assign(localStorage, stored)", unsigned)
    editor = enter(anna)
    expect(editor.page.locator(".saved")).to_have_text("Saved")
    assert first_row() == ("Levu la kovrilon.", "confirmed", "Anna K.")
    expect(editor.row(3)).to_have_attribute("data-status", "empty")
    editor.button("Show the text").click()
    editor.button("Send as mine").click()
    expect(editor.row(3)).to_have_attribute("data-status", "confirmed")


@pytest.mark.parametrize("closing", ["Enter", "Escape"])
def test_typing_goes_on_at_the_caret_after_a_dialog(editor, closing):
    editor.work_on({"source": "Lift the lid.", "target": "Levez le ."})
    editor.press("End", "ArrowLeft", "Alt+s")
    editor.dialog.get_by_label("Your name").fill("")
    editor.press(closing)
    editor.type("couvercle")
    assert editor.saved()[0]["target"] == "Levez le couvercle."


def test_undo_in_the_replace_box_is_the_boxs_own_and_undo_replace_corrects_the_memory(editor):
    editor.work_on("Drain the tank.")
    editor.translate("Videz la cuve.")
    editor.saved()
    editor.press("Ctrl+h")
    editor.type("cuve")
    editor.press("Tab")
    editor.type("citerne")
    editor.press("Ctrl+Enter")
    expect(editor.target).to_have_text("Videz la citerne.")
    editor.type("s")
    editor.press("Ctrl+z")
    expect(editor.page.get_by_label("Replace with")).not_to_have_value("citernes")
    expect(editor.target).to_have_text("Videz la citerne.")

    editor.target.focus()
    editor.press("Ctrl+Enter")
    editor.saved()
    editor.button("Undo replace").click()
    assert [(row["target"], row["state"]) for row in editor.saved()] == [("Videz la cuve.", "confirmed")]
    assert editor.backend.stored("Drain the tank.") == ["Videz la cuve."]
