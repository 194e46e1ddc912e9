"""A key is offered only the controls that it can use."""

import re

import pytest
from playwright.sync_api import expect

from tests.processes import open_store
from tests.ui.editor_page import EditorPage
from tests.ui.test_editor_repair import SIZED, SIZES, renumbered
from tm_store.db.keys import Keys

CHANGING = re.compile(
    "New doc|demo|Delete|Memories and|Replace|Confirm|Take|match|suggestion|edit |term|Copy|Insert"
)


@pytest.fixture
def sign_in(editor, page, product):
    """Gives the editor in a browser of its own, signed in with these rights. The job is made beforehand."""
    editor.backend.remember(SIZES, SIZED)
    editor.backend.add_term("seals", "joints")
    editor.backend.add_document([renumbered(SIZES, 3, 5, 7), "Wait."], glossaries=[editor.backend.memory])
    editor.page.goto("about:blank")  # A key would sign it out.

    def signed_in(grants):
        key = Keys(store.database).create("guest", grants | {("glossary", editor.backend.memory): "read"})
        page.request.post(f"{product.url}/sign-in", form={"key": key})
        return EditorPage(page, product.url)

    with open_store(product.home) as store:
        yield signed_in
        Keys(store.database).clear()
    editor.page.goto(product.url)
    expect(editor.page.locator(".library, .desk")).to_be_visible()


def test_a_reader_is_offered_no_change_and_makes_no_draft(editor, sign_in):
    memory = editor.backend.memory
    reader = sign_in({("memory", memory): "read"})
    changing = reader.page.locator(".retouche").get_by_role("button", name=CHANGING)
    changes = []
    reader.page.on("request", lambda request: request.method == "PUT" and changes.append(request.url))
    expect(reader.button(f"Export {memory}")).to_be_visible()
    expect(changing).to_have_count(0)

    reader.page.get_by_role("link", name=memory, exact=True).click()
    expect(reader.edits).to_have_count(3)
    expect(changing).to_have_count(0)
    reader.type("Posez")
    reader.press("Ctrl+i", "Ctrl+1", "Alt+a", "Alt+2", "Alt+r", "Ctrl+Enter", "Alt+g", "Alt+j", "Alt+n")
    reader.export()
    expect(reader.target).to_be_empty()
    expect(reader.dialog).to_have_count(0)
    reader.press("F1")
    expect(reader.dialog).to_contain_text("Next segment")
    expect(reader.dialog).not_to_contain_text("Confirm")
    assert changes == []
    assert "Posez" not in reader.page.evaluate("JSON.stringify(localStorage)")


def test_a_writer_is_offered_its_own_memory_and_no_change_to_one_that_it_only_reads(editor, sign_in):
    memory = editor.backend.memory
    writer = sign_in({("memory", memory): "read", ("memory", f"{memory}-job"): "write"})
    writer.press("Alt+n")
    writer.dialog.get_by_label("one segment a line").fill("Open the valve.")
    expect(writer.dialog.get_by_label("New memory")).to_have_count(0)
    memories = writer.dialog.get_by_role("group", name="Memories")
    for name in (memory, f"{memory}-job"):
        memories.get_by_role("checkbox", name=name, exact=True).check()
    writer.button("Open").click()
    expect(writer.dialog.get_by_role("alert")).to_contain_text("may not write")
    writer.button(f"Move {memory}-job up").click()
    writer.button("Open").click()
    expect(writer.target).to_have_text("Ouvrez la vanne.")
    expect(writer.button("Repair match 1")).to_be_visible()
    expect(writer.button("Delete match 1")).to_have_count(0)
