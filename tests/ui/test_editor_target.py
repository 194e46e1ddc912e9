"""What stands in the open target is what is kept, confirmed and exported."""

import pytest
from playwright.sync_api import expect

from tests.ui.editor_page import bold
from tests.ui.test_editor_repair import SIZED, SIZES, renumbered

XLIFF = """<xliff version="1.2"><file source-language="en" target-language="fr"><body>
<trans-unit id="1"><source>Lift <g id="4">the lid</g>.</source></trans-unit></body></file></xliff>"""


def close_before_opening(editor):
    editor.settle()
    editor.retype("Levez ")
    editor.desk.locator(".tags button").last.click()
    editor.type("le couvercle")
    editor.press("Alt+t", ".")


def test_tab_with_no_grey_text_keeps_the_next_words_and_there_are_two_ways_out(editor):
    editor.work_on("Lift the lid.", to="oc")
    editor.type("Levez")
    editor.press("Tab")
    editor.type(" le couvercle.")
    assert editor.saved()[0]["target"] == "Levez le couvercle."

    for way_out in (["Escape", "Tab"], ["Shift+Tab"]):
        editor.press(*way_out)
        expect(editor.target).not_to_be_focused()
        editor.press("Escape", "Tab")
        expect(editor.target).to_be_focused()


def test_export_has_the_suggestion_that_stands_in_the_target(editor):
    editor.work_on("Open the valve.", "Tighten to 15.5 Nm.")
    expect(editor.target).to_have_text("Ouvrez la vanne.")
    _, path = editor.export()
    assert path.read_text("utf-8") == "Ouvrez la vanne.\nTighten to 15.5 Nm.\n"
    assert [row["state"] for row in editor.saved()] == ["draft", "empty"]

    editor.to_library()
    with editor.page.expect_download():
        editor.button(f"Export {editor.backend.memory}").click()
    expect(editor.toast.locator(".warning")).to_contain_text("2 segments not confirmed, 1 untranslated")


def test_a_rejected_edit_is_still_rejected_when_the_segment_is_opened_again(editor):
    editor.backend.remember(SIZES, SIZED)
    editor.work_on(renumbered(SIZES, 3, 5, 7), "Wait.")
    expect(editor.edits).to_have_count(3)
    editor.press("Alt+2")
    editor.type(" Fin.")
    editor.press("Alt+ArrowDown", "Alt+ArrowUp")
    expect(editor.edits.nth(1)).to_contain_text("rejected")
    expect(editor.page.locator(".edits .rejected")).to_have_count(1)
    editor.press("Alt+2")
    assert editor.saved()[0]["target"] == renumbered(SIZED, 3, 5, 7) + " Fin."


def test_tags_in_an_order_that_the_file_cannot_hold_are_never_confirmed(editor):
    editor.upload("lid.xlf", XLIFF)
    expect(editor.page.locator(".toolbar h1")).to_have_text("lid.xlf")
    close_before_opening(editor)
    editor.press("Ctrl+Enter", "Ctrl+Enter")
    expect(editor.desk).to_contain_text("cannot hold the tags")
    assert editor.saved()[0]["state"] == "draft"
    editor.export()
    expect(editor.toast).to_contain_text("Misplaced tags were changed in segment 1")


def test_tags_that_are_written_as_text_take_any_order_at_the_second_press(editor):
    editor.work_on(bold("Lift ", "the lid", "."), to="oc")
    close_before_opening(editor)
    editor.press("Ctrl+Enter")
    expect(editor.desk).to_contain_text("wrong order")
    assert editor.saved()[0]["state"] == "draft"
    editor.press("Ctrl+Enter")
    assert editor.saved()[0]["state"] == "confirmed"
    assert editor.export()[1].read_text("utf-8") == "Levez </b>le couvercle<b>.\n"


def test_repetitions_that_now_differ_are_named_and_visited_in_turn(editor):
    confirmed = {"source": "Drain the tank.", "target": "Remplissez le réservoir.", "confirmed": True}
    editor.work_on(confirmed, confirmed, confirmed, to="oc")
    editor.go_to(3)
    editor.translate("Videz le réservoir.")
    expect(editor.toast).to_contain_text("confirmed differently in segments 1, 2")
    for number in (1, 2):
        editor.button(f"Go to segment {number}").click()
        editor.expect_open(number)


def test_a_confirm_into_a_deleted_memory_waits_for_another_to_be_chosen(editor):
    editor.work_on("Lift the lid.", "Wait.", to="oc")
    editor.settle()
    deleted = editor.backend.memory
    editor.backend.call("DELETE", "memories", name=deleted)
    editor.translate("Levez le couvercle.")
    editor.button("Choose a memory").first.click()
    editor.backend.memory += "-next"
    editor.dialog.get_by_label("New memory").fill(editor.backend.memory)
    editor.button("Save").click()
    assert editor.saved()[0]["state"] == "confirmed"
    units = {memory["name"]: memory["units"] for memory in editor.backend.call("GET", "memories")["memories"]}
    assert (units.get(deleted), units[editor.backend.memory]) == (None, 1)


@pytest.mark.parametrize("to", ["fr", "oc"], ids=["model", "no model"])
def test_a_repair_is_reported_as_an_offer(editor, to):
    editor.backend.remember(SIZES, SIZED, to=to)
    editor.work_on(renumbered(SIZES, 3, 5, 7), to=to)
    editor.settle()
    # With the poll held, nothing is sent between the two presses, of which a warning asks for the second.
    with editor.page.expect_request("**/rows/0") as confirm, editor.holding("**/rows?*") as wait_for_poll:
        wait_for_poll()
        editor.press("Ctrl+Enter", "Ctrl+Enter")
    assert confirm.value.post_data_json["origin"] == "repaired"
    assert "offer" in confirm.value.post_data_json


def test_a_suggestion_keeps_its_warning_and_its_origin_while_it_is_looked_up_again(editor):
    editor.backend.remember("Wait 15 minutes.", "Attendez 50 minutes.")
    editor.work_on("Wait 15 minutes.")
    editor.settle()
    with editor.holding("**/matches") as wait_for_look_up:
        editor.press("Alt+s")
        editor.dialog.get_by_role("combobox").select_option("copy")
        editor.press("Ctrl+Enter")
        wait_for_look_up()
        editor.target.focus()
        editor.press("Ctrl+Enter")
        expect(editor.desk).to_contain_text("confirm again")
        editor.press("Ctrl+Enter")
        assert [(row["state"], row["origin"]) for row in editor.saved()] == [("confirmed", "exact")]
