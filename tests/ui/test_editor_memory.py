"""What stands beside the segment: matches, repetitions, concordance, terms and checks."""

import re

from playwright.sync_api import expect

from tests.ui.editor_page import bold


def test_matches_show_their_score_difference_origin_author_and_date(editor):
    editor.backend.remember("Open the main valve.", "Ouvrez la vanne principale.", author="Ana")
    editor.work_on("Open the valve.")
    expect(editor.matches.locator(".score")).to_have_text(["80%", "75%"])
    expect(editor.matches.first.locator("del")).to_have_text("main")
    expect(editor.matches.first).to_contain_text(re.compile(rf"{editor.backend.memory} · Ana · .*20\d\d"))
    editor.press("Ctrl+2")
    expect(editor.target).to_have_text("Fermez la vanne.")
    editor.press("Ctrl+Shift+2")
    expect(editor.target).to_have_text("Ouvrez la vanne.")
    editor.press("Ctrl+i")
    expect(editor.target).to_have_text("Open the valve.")


def test_a_confirm_moves_on_fills_repetitions_and_is_used_by_the_next_segment(editor):
    source = "Drain tank 4 completely."
    otherwise = {"source": source, "target": "Videz la cuve 4.", "confirmed": True}
    editor.work_on(source, "Drain tank 9 completely.", source, otherwise, "Close the valve.")
    editor.settle()
    editor.translate("Vidangez la citerne 4 à fond.")
    editor.expect_open(2)
    expect(editor.target).to_have_text("Vidangez la citerne 9 à fond.")
    expect(editor.row(3)).to_contain_text("Vidangez la citerne 4 à fond.")
    expect(editor.row(4)).to_contain_text("Videz la cuve 4.")
    editor.press("Ctrl+Shift+Enter")
    editor.expect_open(5)
    assert [row["state"] for row in editor.saved()] == ["confirmed", "empty", "draft", "confirmed", "empty"]


def test_the_right_context_ranks_first_and_the_other_translation_stays_visible(editor):
    editor.backend.remember("Open", "Ouvert", context={"before": "Valve state", "after": "Closed"})
    editor.backend.remember("Open", "Ouvrir", context={"before": "File", "after": "Save"})
    editor.work_on("Valve state", "Open", "Closed")
    editor.press("Alt+ArrowDown")
    expect(editor.matches.locator(".score")).to_have_text(["101%", "100%"])
    expect(editor.matches.locator(".offered")).to_have_text(["Ouvert", "Ouvrir"])
    expect(editor.target).to_have_text("Ouvert")


def test_the_concordance_searches_either_side_literally(editor):
    hits = editor.page.get_by_role("group", name="Concordance results").locator("mark")
    editor.backend.remember("The tank is 100% full.", "Le réservoir est plein.")
    editor.backend.remember("Close the valve.", "关闭阀门。", to="zh")
    editor.work_on({"source": "Seals", "target": "câblage"})
    editor.press("Ctrl+a", "Alt+k")
    expect(hits).to_have_text(["câblage"])
    editor.page.get_by_label("Side to search").select_option("both")
    editor.page.get_by_label("Search the memories").fill("100%")
    expect(hits).to_have_text(["100%"])
    editor.press("Escape")
    expect(editor.target).to_be_focused()

    editor.work_on("Open the valve.", to="zh")
    expect(editor.target).to_have_text("关闭阀门。")
    editor.press("Alt+k")
    editor.type("阀门\n")
    expect(hits).to_have_text(["阀门"])


def test_a_new_term_is_highlighted_at_once_and_a_target_that_breaks_it_is_flagged(editor):
    editor.work_on("Open the valve.", "Check the valve.")
    editor.settle()
    editor.press("Alt+g")
    editor.type("valve")
    editor.press("Tab")
    editor.type("soupape\n")
    expect(editor.source.locator(".term")).to_have_text("valve")
    expect(editor.target).to_contain_text("soupape")
    editor.press("Alt+r")
    expect(editor.page.locator(".findings")).to_contain_text("soupape")
    editor.press("Alt+ArrowDown")
    expect(editor.target).to_contain_text("soupape")
    editor.retype("Vérifiez la ")
    editor.press("Alt+i")
    expect(editor.target).to_have_text("Vérifiez la soupape")


def test_a_typo_is_corrected_in_the_match_list_and_a_unit_is_deleted_there(editor):
    source = "Drain the tank before winter."
    editor.backend.remember(source, "Vidangez le résevoir avant l’hiver.")
    editor.work_on(source)
    editor.settle()
    editor.press("Alt+m", "Enter")
    editor.page.get_by_label("Unit’s target").fill("Vidangez le réservoir avant l’hiver.")
    editor.press("Ctrl+Enter")
    expect(editor.target).to_have_text("Vidangez le réservoir avant l’hiver.")
    assert editor.backend.stored(source) == ["Vidangez le réservoir avant l’hiver."]
    assert editor.saved()[0]["state"] == "empty"

    editor.button("Delete match 1").click()
    expect(editor.toast).to_contain_text("Deleted")
    assert editor.backend.stored(source) == []
    editor.button("Undo").click()
    expect(editor.toast).to_contain_text("Restored")
    assert editor.backend.stored(source) == ["Vidangez le réservoir avant l’hiver."]


def test_a_memory_of_the_opposite_pair_is_offered_and_its_match_is_labelled_and_corrected(editor):
    editor.press("Alt+n")
    editor.dialog.get_by_label("Or paste the source").fill("Fermez la vanne.")
    editor.dialog.get_by_label("Source language").fill("fr")
    memory = editor.dialog.get_by_role("checkbox", name=editor.backend.memory, exact=True)
    memory.check()
    expect(editor.dialog.get_by_label("Target language")).to_have_value("en")
    expect(editor.dialog.get_by_role("listitem").filter(has_text="written to")).to_contain_text("reversed")
    editor.button("Open").click()
    expect(editor.matches.first).to_contain_text(f"{editor.backend.memory}, reversed")
    editor.button("Edit match 1").click()
    editor.page.get_by_label("Unit’s target").fill("Shut the valve.")
    editor.press("Ctrl+Enter")
    expect(editor.toast).to_contain_text("Corrected")
    assert editor.backend.stored("Shut the valve.") == ["Fermez la vanne."]


def test_a_document_outlives_its_memory_and_confirms_once_that_is_made_again(editor):
    editor.work_on("Lift the red lid.", "Lift the blue lid.", to="oc")
    name = editor.backend.memory
    editor.backend.call("DELETE", "memories", name=name)
    editor.to_library()
    editor.page.get_by_role("link", name=name, exact=True).click()
    expect(editor.banners).to_contain_text(f"The memory “{name}” no longer exists")
    editor.translate("Levez le couvercle rouge.")
    expect(editor.row(1)).to_have_attribute("data-status", "refused")
    editor.press("Alt+j")
    editor.dialog.get_by_label("New memory").fill(name)
    editor.button("Save").click()
    expect(editor.matches).to_contain_text(["Levez le couvercle rouge."])
    expect(editor.banners).not_to_contain_text("no longer exists")


def test_the_checks_list_each_kind_of_problem_and_jump_to_it(editor):
    def done(source, target):
        return {"source": source, "target": target, "confirmed": True}

    editor.backend.add_term("hose", "tuyau")
    editor.work_on(
        "Open the valve.",
        done("Warning: is it 2.5 bar?", "Attention\u00a0: est-ce 2,5\u00a0bar\u202f?"),
        done(bold("Press ", "Stop", "."), "Appuyez sur Arrêt."),
        done("Saved %s.", "Enregistré."),
        done("Wait 5 minutes.", "Attendez 6 minutes."),
        done("Rinse the hose.", "Rincez le flexible."),
        done("Dry the seal.", "Séchez  le joint."),
        "Lift the lid.",
        done("Stop the pump.", "Arrêtez la pompe."),
        done("Stop the pump.", "Stoppez la pompe."),
        glossaries=[editor.backend.memory],
    )
    editor.settle()
    editor.press("Alt+a", "Alt+q")
    findings = editor.page.locator(".finding")
    expect(findings.first).to_be_visible()
    listed = {(int(text.split("\n")[0]), text.split("\n")[1]) for text in findings.all_inner_texts()}
    assert listed - {(9, "Inconsistent")} == {
        (1, "Unchanged draft"),
        (3, "Tags"),
        (4, "Placeholders"),
        (5, "Numbers"),
        (6, "Terms"),
        (7, "Spacing"),
        (8, "Empty"),
        (10, "Inconsistent"),
    }
    findings.filter(has_text="Numbers").click()
    editor.expect_open(5)
    editor.retype("Attendez 5 minutes.")
    expect(findings.filter(has_text="Numbers")).to_have_count(0)
    editor.press("F8")
    editor.expect_open(6)
