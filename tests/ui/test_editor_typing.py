"""Nothing typed is lost or changed: the target field, reloads, refusals and colleagues."""

import pytest
from playwright.sync_api import expect

from tests.ui.editor_page import bold

STORED = "id => Object.keys(localStorage).filter((key) => key.includes(`unsaved.${id}@`)).length"


def colleague_confirms(editor, position, target):
    version = editor.backend.rows(editor.document)[position]["version"]
    save = {"target": target, "version": version, "author": "Rémi", "confirm": True}
    editor.backend.call("PUT", f"documents/{editor.document}/rows/{position}", save)


def test_the_second_writer_sees_both_texts_and_chooses(editor):
    conflict = editor.page.get_by_role("alert", name="Conflict")
    editor.work_on("Lift the lid.", "Dry the seal.", "Rinse the hose.")
    editor.settle()
    # A poll that came before the typing would show Rémi's text first, and then there is no conflict.
    with editor.holding(lambda url: "since=" in url) as wait_for_poll:
        wait_for_poll()
        colleague_confirms(editor, 0, "Soulevez le couvercle.")
        colleague_confirms(editor, 2, "Rincez le tuyau.")
        editor.translate("Levez le couvercle.")
    expect(conflict).to_contain_text("Rémi confirmed")
    expect(conflict.locator(".text")).to_have_text(["Soulevez le couvercle.", "Levez le couvercle."])
    expect(editor.row(3)).to_contain_text("Rincez le tuyau.")
    assert editor.backend.rows(editor.document)[0]["target"] == "Soulevez le couvercle."
    editor.press("Alt+y")
    assert [editor.saved()[0][field] for field in ("target", "state")] == ["Levez le couvercle.", "confirmed"]

    # Text that is already saved is not swapped under the caret either.
    editor.go_to(2)
    editor.retype("Séchez le joint.")
    editor.saved()
    colleague_confirms(editor, 1, "Essuyez le joint.")
    expect(conflict).to_contain_text("Essuyez")
    expect(editor.target).to_have_text("Séchez le joint.")
    editor.press("Alt+u")
    expect(editor.target).to_have_text("Essuyez le joint.")
    assert editor.saved()[1]["state"] == "confirmed"


@pytest.mark.parametrize(
    ("keys", "replaces"), [(["Ctrl+a"], True), (["Ctrl+a", "Shift"], True), (["Ctrl+a", "End"], False)]
)
def test_a_suggestion_that_comes_just_after_select_all_is_selected_too(editor, keys, replaces):
    with editor.holding("**/matches") as wait_for_look_up:
        editor.work_on("Dry the seal.")
        wait_for_look_up()
        editor.press(*keys)
        expect(editor.target).to_be_empty()
    expect(editor.target).not_to_be_empty()
    suggested = editor.target.text_content()
    editor.type("Séchez")
    assert editor.saved()[0]["target"] == ("" if replaces else suggested) + "Séchez"


def test_a_pretranslation_of_the_open_segment_is_no_conflict_and_follows_a_corrected_match(editor):
    editor.backend.remember("Lift the red lid.", "Levez le couvecle rouge.", to="oc")
    editor.work_on("Lift the blue lid.", to="oc")
    editor.settle()
    editor.backend.remember("lift the blue lid.", "Levez le couvecle bleu.", to="oc")
    editor.backend.call("POST", f"documents/{editor.document}/pretranslate", {"min": 75})
    expect(editor.target).to_have_text("Levez le couvecle bleu.")
    expect(editor.page.get_by_role("alert", name="Conflict")).to_be_hidden()

    editor.go_to(1)
    expect(editor.matches).to_have_count(2)
    editor.press("Alt+m", "Enter")
    editor.page.get_by_label("Unit’s target").fill("Levez le couvercle bleu.")
    editor.press("Ctrl+Enter")
    expect(editor.target).to_have_text("Levez le couvercle bleu.")
    assert editor.saved()[0]["target"] == "Levez le couvercle bleu."


def test_a_refused_save_keeps_the_text_through_a_reload(editor):
    refusal = {"error": {"code": "forbidden", "message": "This key may not write."}}
    editor.work_on("Lift the lid.")
    first = editor.document
    editor.page.route("**/rows", lambda route: route.fulfill(status=403, json=refusal))
    editor.retype("Levez le couvercle.")
    expect(editor.banners).to_contain_text("This key may not write.")
    assert editor.page.evaluate(STORED, first) == 1
    editor.page.unroute_all()

    editor.page.goto(f"{editor.url}/?document={first}&row=1")
    expect(editor.target).to_have_text("Levez le couvercle.")
    assert editor.saved()[0]["target"] == "Levez le couvercle."
    assert editor.page.evaluate(STORED, first) == 0


def test_spaces_line_breaks_and_pasted_text_are_stored_as_typed(editor):
    editor.work_on(bold("Lift ", "the", " lid."))
    editor.settle()
    editor.press("Ctrl+a")
    editor.type("Un  mot")
    editor.press("Ctrl+Shift+Space", ":", "Enter", "x", "Backspace", "Enter")
    editor.target.evaluate("""field => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/html", "<i>fin</i>");
      clipboardData.setData("text/plain", "fin\\r\\n\\u0002");
      field.dispatchEvent(new ClipboardEvent("paste", { clipboardData, cancelable: true }));
    }""")
    assert editor.saved()[0]["target"] == "Un  mot\u00a0:\n\nfin\n"

    editor.press("Ctrl+i", "Ctrl+a", "Ctrl+x", "A", "Ctrl+v", "Ctrl+z", "Ctrl+Shift+z")
    assert editor.saved()[0]["target"] == bold("ALift ", "the", " lid.")


def test_keys_are_ignored_while_an_input_method_composes_and_altgr_is_no_shortcut(editor):
    editor.work_on(bold("Lift ", "the", " lid."), "Wait.", to="ja")
    editor.settle()
    editor.press("Alt+t")
    session = editor.page.context.new_cdp_session(editor.page)
    session.send("Input.imeSetComposition", {"text": "ふた", "selectionStart": 2, "selectionEnd": 2})
    editor.press("Alt+ArrowDown", "Ctrl+1")
    session.send("Input.insertText", {"text": "蓋"})
    editor.press("Control+Alt+t", "Control+Alt+i")
    editor.expect_open(1)
    opening = bold("", "", "")[1]
    assert editor.saved()[0]["target"] == [opening, "蓋"]
    editor.press("Ctrl+z")
    assert editor.saved()[0]["target"] == [opening]


def test_right_to_left_text_keeps_its_direction_after_a_latin_name(editor):
    editor.work_on("Aqua is ready.", "Wait.", to="ar")
    editor.type("Aqua جاهزة.")
    expect(editor.target).to_have_css("direction", "rtl")
    editor.press("Ctrl+Enter")
    expect(editor.row(1).locator(".translation .text")).to_have_css("direction", "rtl")
    assert editor.saved()[0]["target"] == "Aqua جاهزة."


def test_markup_in_a_segment_stays_text_everywhere(editor):
    source = "<img src=x onerror=alert(1)> <script>alert(1)</script> **bold** R&amp;D"
    editor.work_on(source, source)
    expect(editor.source).to_have_text(source)
    editor.press("Ctrl+i", "Ctrl+Enter")
    expect(editor.matches.locator(".offered")).to_have_text(source)
    expect(editor.live).to_have_text(source)
    editor.press("Alt+k")
    editor.type("onerror\n")
    expect(editor.page.get_by_role("group", name="Concordance results")).to_contain_text(source)
    expect(editor.page.locator(".retouche :is(img, script)")).to_have_count(0)
