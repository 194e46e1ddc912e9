"""Where the languages of a new document come from."""

from playwright.sync_api import expect

from tests.ui.test_editor_documents import PO


def test_the_languages_are_the_files_or_the_chosen_memorys_and_never_the_last_jobs(editor):
    japanese = f"{editor.backend.memory}-ja"
    job = {"name": japanese, "from": "ja", "to": "de", "memories": [japanese], "text": "弁を閉じる。"}
    editor.backend.call("POST", "documents/pasted", job)
    source, target = (editor.dialog.get_by_label(f"{side} language") for side in ("Source", "Target"))

    def choose(name, text, languages):
        given = {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
        editor.dialog.get_by_label("File").set_input_files(given)
        expect(source).to_have_value(languages[0])
        expect(target).to_have_value(languages[1])

    editor.press("Alt+n")
    choose("pump.po", PO, ("en", "fr"))
    choose("notes.txt", "Close the valve.", ("", ""))
    editor.dialog.get_by_label("New memory").fill("unnamed")
    editor.button("Open").click()
    expect(editor.dialog.get_by_role("alert")).to_contain_text("Give the source language.")
    editor.dialog.get_by_label("New memory").clear()
    editor.dialog.get_by_role("checkbox", name=editor.backend.memory, exact=True).check()
    editor.button("Open").click()
    expect(editor.page.locator(".toolbar h1")).to_have_text("notes.txt")
    opened = editor.backend.call("GET", f"documents/{editor.document}")
    assert (opened["from"], opened["to"]) == ("en", "fr")
