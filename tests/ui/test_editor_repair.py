"""The live repair, in real Chromium against the real backend and model. Steps are those of a working day."""

import re

from playwright.sync_api import expect

from tests.ui.editor_page import bold

EXACT = "Wear safety gloves during maintenance."
NEW = "Children must always stay away from moving parts."
# Numbers are carried over by rule, so these are three edits whichever model is shipped.
SIZES = "Fit 2 seals, then 4 bolts and then 6 nuts on the side of the frame."
SIZED = "Posez 2 joints, puis 4 boulons et enfin 6 écrous sur le côté du cadre."


def renumbered(text, *numbers):
    given = iter(numbers)
    return re.sub(r"\d", lambda _: str(next(given)), text)


def test_the_old_verb_is_struck_a_slot_opens_and_the_new_one_fills_it(editor):
    editor.work_on(EXACT, "Open the valve.")
    expect(editor.repair).to_contain_text("Exact match, not edited")
    editor.animate("fast")
    editor.watch()
    editor.press("Alt+ArrowDown")
    expect(editor.target).to_have_text("Ouvrez la vanne.")

    edited = [state for state in editor.seen() if state["deleted"]]
    assert edited[0] == {"deleted": ["Fermez"], "inserted": [], "slots": 0}
    assert edited[1] == {"deleted": ["Fermez"], "inserted": [], "slots": 1}
    assert {word for state in edited for word in state["inserted"]} == {"Ouvrez"}
    expect(editor.difference.locator("del, ins")).to_have_text(["Close", "Open"])
    expect(editor.difference.locator(".score")).to_have_text("75%")
    expect(editor.repair).to_contain_text("Repaired match")
    expect(editor.repair).not_to_contain_text("100")
    # Looking at a suggestion stores nothing.
    assert [row["state"] for row in editor.saved()] == ["empty", "empty"]

    editor.press(*["Alt+,"] * 8)
    expect(editor.live).to_have_text("Fermez la vanne.")
    editor.press("Alt+.")
    expect(editor.repair).to_contain_text("round 1: delete")
    expect(editor.live.locator("del, ins")).to_have_text(["Fermez"])
    expect(editor.target).to_have_text("Ouvrez la vanne.")

    editor.press("Ctrl+Enter")
    row = editor.saved()[1]
    assert (row["state"], row["origin"], row["score"]) == ("confirmed", "repaired", 75)
    assert editor.backend.stored("Open the valve.") == ["Ouvrez la vanne."]


def test_a_key_skips_the_animation_but_nothing_is_confirmed_unseen(editor):
    editor.work_on(EXACT, "Open the valve.", "Tighten to 15.5 Nm.")
    editor.settle()
    editor.animate("slow")
    editor.press("Alt+ArrowDown")
    expect(editor.repair).to_contain_text("Repairing")
    editor.press("Ctrl+Enter")
    expect(editor.target).to_have_text("Ouvrez la vanne.")
    editor.expect_open(2)

    editor.press("Alt+ArrowDown")
    expect(editor.repair).to_contain_text("Repairing")
    editor.type("S")
    expect(editor.ghost).to_contain_text("errez à 15,5")
    expect(editor.target).to_have_text("S")


def test_a_number_keeps_its_comma_and_its_no_break_space(editor):
    editor.work_on("Tighten to 15.5 Nm.")
    editor.settle()
    editor.press("Ctrl+Enter")
    assert editor.saved()[0]["target"] == "Serrez à 15,5\u00a0Nm."


def test_a_new_negation_is_followed_or_flagged(editor):
    editor.work_on("Do not clean the filter with cold water.")
    editor.settle()
    assert (
        re.search(r"\b(pas|jamais)\b", editor.target.text_content())
        or editor.repair.locator(".warning").count()
    )


def test_one_of_three_edits_is_rejected_and_the_raw_match_is_one_key_away(editor):
    editor.backend.remember(SIZES, SIZED)
    editor.work_on(renumbered(SIZES, 3, 5, 7))
    expect(editor.edits).to_have_count(3)
    editor.press("Alt+2")
    expect(editor.target).to_have_text(renumbered(SIZED, 3, 4, 7))
    expect(editor.edits.nth(1)).to_contain_text("rejected")
    editor.press("Alt+r")
    expect(editor.target).to_have_text(SIZED)
    editor.press("Ctrl+z")
    expect(editor.target).to_have_text(renumbered(SIZED, 3, 4, 7))
    expect(editor.page.locator(".edits .rejected")).to_have_count(1)

    editor.type(" Fin.")
    editor.button("Accept edit 2").click()
    editor.button("Reject edit 1").click()
    assert editor.saved()[0]["target"] == renumbered(SIZED, 2, 5, 7) + " Fin."


def test_the_suggestion_follows_another_opening_and_tab_takes_it(editor):
    editor.work_on("Open the valve.")
    editor.settle()
    editor.retype("Veuillez ouvrir")
    expect(editor.ghost).to_contain_text("vanne")
    expect(editor.target).to_have_text("Veuillez ouvrir")
    rest = editor.ghost.text_content()
    editor.press("Ctrl+ArrowRight")
    expect(editor.target).to_have_text(f"Veuillez ouvrir {rest.split()[0]}")
    editor.press("Tab")
    expect(editor.target).to_have_text("Veuillez ouvrir" + rest)

    editor.press("Home")
    editor.type("Merci d’ouvrir")
    editor.press("Alt+Enter")
    expect(editor.target).not_to_contain_text("Veuillez")
    expect(editor.target).to_have_text(re.compile("^Merci d’ouvrir .*vanne"))


def test_no_late_edit_lands_in_another_segment_or_on_typed_text(editor):
    editor.work_on(
        NEW, "Open the valve.", "Check the water level.", "Tighten to 9 Nm.", "Keep it dry.", EXACT
    )
    editor.type("Tenez")
    editor.press(*["Alt+ArrowDown"] * 5)
    expect(editor.target).to_have_text("Portez des gants de protection pendant l’entretien.")
    assert [row["target"] for row in editor.saved()] == ["Tenez", "", "", "", "", ""]
    editor.go_to(1)
    editor.settle()
    expect(editor.target).to_have_text("Tenez")


def test_the_suggestion_has_this_segments_tags_and_losing_one_holds_up_a_confirm(editor):
    source = bold("Press the ", "Start", " button for five seconds.", code="7")
    editor.work_on(source, "Could not save %s in {place}.")
    editor.settle()
    chips = editor.target.locator(".chip")
    assert [chip.get_attribute("aria-label") for chip in chips.all()] == ["open tag 7", "close tag 7"]

    editor.retype("Appuyez sur ")
    editor.press("Alt+t")
    editor.type("Marche")
    editor.press("Alt+t", "Backspace")
    expect(chips).to_have_count(1)
    editor.press("Ctrl+Enter")
    expect(editor.desk).to_contain_text("tags differ")
    assert editor.backend.stored(source) == []
    editor.press("Ctrl+z")
    editor.type(".")
    editor.press("Ctrl+Enter")
    assert editor.saved()[0]["target"] == bold("Appuyez sur ", "Marche", ".", code="7")

    editor.settle()
    editor.retype("Échec : ")
    editor.press("Alt+t", "Space", "Alt+t")
    expect(editor.target).to_have_text("Échec : %s {place}")


def test_no_match_is_said_and_the_suggestion_is_labelled_machine_translation(editor):
    editor.work_on(NEW, EXACT)
    editor.settle()
    expect(editor.difference).to_contain_text("No match")
    expect(editor.repair).to_contain_text("Machine translation")
    expect(editor.page.locator(".score")).to_have_count(0)
    editor.press("Ctrl+Enter")
    expect(editor.row(1).locator(".badge")).to_have_text("MT")


def test_the_decoder_is_a_setting(editor):
    editor.work_on("Check the water level every day.")
    editor.settle()
    editor.press("Alt+s")
    editor.dialog.get_by_role("combobox").select_option("copy")
    editor.press("Ctrl+Enter")
    expect(editor.repair).to_contain_text("Raw match, not repaired")
    expect(editor.target).to_have_text("Vérifiez le niveau d’huile chaque semaine.")


def test_a_suggestion_with_a_warning_is_listed_and_takes_a_second_confirm(editor):
    def warned():
        return [bool(row["warnings"]) for row in editor.saved()]

    editor.work_on(EXACT, "Open the valve.", "Clean the valve.", "Open the valve.")
    editor.backend.call("POST", f"documents/{editor.document}/pretranslate", {"decoder": "copy", "min": 60})
    editor.to_library()
    editor.page.get_by_role("link", name=editor.backend.memory, exact=True).first.click()
    editor.page.get_by_label("Filter").select_option("warnings")
    expect(editor.rows).to_have_count(3)
    expect(editor.row(3)).to_contain_text("“Clean”")
    editor.target.focus()
    editor.press("Ctrl+Enter")
    expect(editor.desk).to_contain_text("confirm again")
    assert warned() == [False, True, True, True]
    editor.press("Ctrl+Enter")
    editor.expect_open(3)
    editor.type("x")
    assert warned() == [False] * 4
    editor.press("Ctrl+z")
    assert warned() == [False, False, True, False]

    editor.backend.remember("Wait 15 minutes.", "Attendez 50 minutes.")
    editor.work_on("Wait 15 minutes.")
    editor.settle()
    editor.press("Ctrl+Enter")
    expect(editor.desk).to_contain_text("confirm again")
    editor.press("Ctrl+Enter")
    assert editor.saved()[0]["state"] == "confirmed"
