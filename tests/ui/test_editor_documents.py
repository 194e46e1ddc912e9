"""Documents in the editor: opening them, finding one's way in them, and getting them back."""

import subprocess

from playwright.sync_api import expect

from tests.processes import program
from tests.ui.editor_page import bold

XLIFF = """<?xml version="1.0" encoding="UTF-8"?>
<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">
<file original="pump.html" source-language="en" target-language="fr" datatype="html"><body>
<trans-unit id="1"><source>Close the valve.</source><target state="final">Fermez.</target></trans-unit>
<trans-unit id="2"><source>Press <g id="4">Stop</g>.</source><target state="new"></target>
<note>A button</note></trans-unit>
<trans-unit id="3" translate="no"><source>Aqua 300</source></trans-unit>
{}</body></file></xliff>
""".format(
    "".join(f'<trans-unit id="{n}"><source>Check part {n}.</source></trans-unit>\n' for n in range(4, 601))
)

PO = r"""msgid ""
msgstr ""
"Language: fr\n"
"Content-Type: text/plain; charset=UTF-8\n"
"Plural-Forms: nplurals=2; plural=(n > 1);\n"

msgctxt "menu"
msgid "Open"
msgstr ""

#, c-format
msgid "%d pump"
msgid_plural "%d pumps"
msgstr[0] ""
msgstr[1] ""
"""


def test_the_demo_opens_once_after_a_start_and_keys_work_from_the_bar(editor):
    title = editor.page.locator(".toolbar h1")
    editor.work_on("Lift the lid.", to="oc")
    earlier = "async () => (await import('/editor/preferences.js')).prefer({ opening: 'an earlier start' })"
    editor.page.evaluate(earlier)
    editor.page.goto(editor.url)
    expect(title).to_have_text("Pump manual (demo)")

    editor.page.get_by_test_id("stTopNavLink").first.focus()
    editor.to_library()
    editor.page.goto(editor.url)
    expect(editor.page.locator(".library")).to_be_visible()


def test_an_xliff_opens_and_comes_back_changed_only_in_its_target(editor):
    editor.upload("pump.xlf", XLIFF)
    expect(editor.page.locator(".toolbar h1")).to_have_text("pump.xlf")
    editor.expect_open(2)
    expect(editor.desk).to_contain_text("A button")
    expect(editor.row(1)).to_have_attribute("data-status", "confirmed")
    editor.retype("Appuyez sur ")
    editor.press("Alt+t")
    editor.type("Arrêt")
    editor.press("Alt+t", ".", "Ctrl+Enter")
    editor.expect_open(4)
    editor.press("Alt+ArrowUp", "x", "Ctrl+i")
    expect(editor.desk).to_contain_text("locked")
    expect(editor.target).to_be_empty()

    editor.go_to(600)
    expect(editor.target).to_be_in_viewport()
    assert editor.rows.count() < 60
    assert editor.page.evaluate("document.documentElement.scrollHeight") == 768

    name, path = editor.export()
    lines = zip(XLIFF.splitlines(), path.read_text("utf-8").splitlines(), strict=True)
    (changed,) = [new for old, new in lines if old != new]
    assert name == "pump.xlf"
    assert 'Appuyez sur <g id="4">Arrêt</g>.</target>' in changed


def test_a_po_with_a_context_and_plurals_passes_msgfmt(editor, tmp_path):
    editor.upload("pump.po", PO)
    expect(editor.desk.locator(".key")).to_have_text("menu")
    for target in ("Ouvrir", "%d pompe", "%d pompes"):
        editor.translate(target)
    expect(editor.page.locator(".statusbar")).to_contain_text("3 of 3 segments confirmed")
    _, path = editor.export()
    assert 'msgstr[1] "%d pompes"' in path.read_text("utf-8")
    subprocess.run([program("msgfmt"), "--check", "-o", tmp_path / "pump.mo", path], check=True)


def test_a_bad_file_says_why_and_leaves_nothing_behind(editor):
    editor.backend.memory += "-new"
    editor.upload("cut.xlf", XLIFF[:300])
    expect(editor.dialog.get_by_role("alert")).to_contain_text("cut.xlf")
    editor.press("Escape")
    assert editor.backend.memory not in [
        one["name"] for one in editor.backend.call("GET", "memories")["memories"]
    ]


def test_pasted_text_gets_memories_in_order_which_can_change_and_the_document_can_go(editor):
    own = editor.backend.memory
    editor.press("Alt+n")
    editor.dialog.get_by_label("one segment a line").fill("Close the valve.\n\nSecond line")
    editor.dialog.get_by_label("Target language").fill("fr")
    editor.button("Open").click()
    expect(editor.dialog).to_contain_text("Choose a memory")
    editor.dialog.get_by_role("checkbox", name=own, exact=True).check()
    editor.dialog.get_by_label("New memory").fill(f"{own} job")
    editor.press("Enter")
    editor.button(f"Move {own} job up").click()
    editor.dialog.get_by_label("New glossary").fill(f"{own} terms")
    editor.button("Open").click()
    expect(editor.page.locator(".resources")).to_have_accessible_name(
        f"Memories and glossaries: {own} job, {own}, {own} terms"
    )
    expect(editor.target).to_have_text("Fermez la vanne.")

    editor.press("Alt+j")
    editor.dialog.get_by_role("checkbox", name=own, exact=True).uncheck()
    editor.dialog.get_by_label("Document name").fill(own)
    editor.press("Enter")
    expect(editor.difference).to_contain_text("No match")

    editor.to_library()
    editor.button(f"Delete {own}").click()
    editor.button("Delete").click()
    expect(editor.page.get_by_role("link", name=own, exact=True)).to_have_count(0)


def test_replace_all_spares_tags_and_placeholders_and_can_be_undone(editor):
    targets = ["Le name de {name}", bold("Un ", "name", " b"), "Rien"]
    sources = ["The name of {name}", bold("A ", "name", " b"), "Nothing"]
    editor.work_on(
        *({"source": s, "target": t, "confirmed": True} for s, t in zip(sources, targets, strict=True))
    )
    editor.press("Ctrl+h")
    editor.type("name")
    expect(editor.rows).to_have_count(2)
    editor.press("Tab")
    editor.type("$& nom")
    editor.press("Ctrl+Enter")
    expect(editor.toast).to_contain_text("2 replacements in 2 segments")
    expect(editor.target).to_have_text("Le $& nom de {name}")
    assert editor.saved()[1]["target"] == bold("Un ", "$& nom", " b")

    editor.page.get_by_label("Filter").select_option("confirmed")
    expect(editor.page.get_by_text("No segment fits")).to_be_visible()
    editor.button("Undo replace").click()
    assert [(row["target"], row["state"]) for row in editor.saved()] == [(t, "confirmed") for t in targets]
    editor.press("Escape")
    expect(editor.rows).to_have_count(3)


def test_the_keys_are_listed_and_the_editor_survives_a_visit_to_another_page(editor):
    editor.work_on("Close the valve.", "Lift the lid.")
    editor.press("F1")
    for keys in ("Ctrl+Enter", "Ctrl+Shift+Enter", "Ctrl+1…9", "Ctrl+I", "Alt+T", "Alt+K"):
        expect(editor.dialog.get_by_text(keys, exact=True)).to_be_visible()
    editor.press("Escape", "Alt+ArrowDown")
    editor.retype("Levez")
    editor.page.get_by_role("link", name="Savings").click()
    expect(editor.desk).to_have_count(0)
    editor.page.get_by_role("link", name="Editor").click()
    expect(editor.target).to_be_focused()
    editor.type(" tout")
    assert editor.saved()[1]["target"] == "Levez tout"
