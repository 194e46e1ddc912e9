"""Splitting, joining and a new version in the editor, with a colleague at work."""

from playwright.sync_api import expect


def test_segments_are_cut_and_updated_by_keyboard_and_no_text_is_lost(editor):
    def work():
        return [(row["source"], row["target"], row["state"]) for row in editor.saved()]

    editor.upload("a.txt", "Open the lid; lift it. Wait.\n\nTighten the bolt to 12 Nm.")
    expect(editor.source).to_have_text("Open the lid; lift it.")
    editor.translate("Ouvrez ; levez.")
    editor.go_to(1)
    editor.press("Alt+Shift+S")
    expect(editor.dialog.get_by_label("Before lift it.")).to_be_focused()
    editor.press("ArrowLeft", "ArrowRight", "Tab", "ArrowLeft", "Enter")
    expect(editor.source).to_have_text("Open the lid;")
    assert work()[:2] == [("Open the lid;", "Ouvrez ;", "draft"), ("lift it.", "levez.", "draft")]
    editor.press("Ctrl+z")
    expect(editor.source).to_have_text("Open the lid; lift it.")
    assert work()[0][2] == "confirmed"
    editor.press("Alt+Shift+J")
    expect(editor.source).to_have_text("Open the lid; lift it. Wait.")

    # A colleague renumbers the segments while this text has not reached the server.
    editor.go_to(2)
    editor.page.route(
        "**/rows", lambda route: route.abort() if route.request.method == "PUT" else route.fallback()
    )
    editor.retype("Serrez le boulon à 12 Nm.")
    version = editor.backend.rows(editor.document)[0]["version"]
    editor.backend.call("POST", f"documents/{editor.document}/rows/0/split", {"version": version, "at": 14})
    editor.expect_open(3)
    expect(editor.target).to_have_text("Serrez le boulon à 12 Nm.")
    editor.page.unroute_all()

    editor.press("Alt+Shift+N")
    second = b"Wear gloves. Open the lid; lift it. Wait.\n\nTighten the bolt to 15 Nm."
    editor.dialog.get_by_label("File").set_input_files(
        {"name": "b.txt", "mimeType": "text/plain", "buffer": second}
    )
    expect(editor.dialog).to_contain_text("2 unchanged, 1 changed, 1 new, 0 removed")
    editor.press("Ctrl+Enter")
    expect(editor.source).to_have_text("Tighten the bolt to 15 Nm.")
    expect(editor.desk).to_contain_text("The source has changed.")
    assert work() == [
        ("Wear gloves.", "", "empty"),
        ("Open the lid;", "Ouvrez ; levez.", "draft"),
        ("lift it. Wait.", "", "empty"),
        ("Tighten the bolt to 15 Nm.", "Serrez le boulon à 15 Nm.", "draft"),
    ]
