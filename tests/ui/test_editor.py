"""The editor in real Chromium, against `retouche start --demo` and the shipped model."""

import re

import pytest
from playwright.sync_api import expect

from backend import demo
from tests.backend.server.client import VALVE, Client

TAGGED = demo.document()[5].to_wire()


def a_replacement(editor, decoder):
    """The first demo segment in which this decoder replaces words, with its match and its repair.

    Asking the model keeps the test true of whichever adapter is shipped.
    """
    with Client(editor.url) as client:
        for number, source in enumerate(demo.document()[:-1]):
            asked = {**VALVE, "source": source.to_wire(), "memories": [editor.memory], "decoder": decoder}
            events = client.ask(number, asked)
            replaces = any(
                edit["deleted"].strip() and edit["inserted"].strip() for edit in events[-1]["edits"]
            )
            # Numbers are carried over by rule, and would show nothing about the decoder.
            plain = not source.codes and not re.search(r"\d", source.text)
            if plain and replaces and events[1]["type"] == "delete":
                return number, source, events[0]["match"], events[-1]["target"]
    pytest.fail(f"{decoder} replaces no word in the whole demo")


@pytest.mark.parametrize("decoder", ["sequential", "parallel"])
def test_a_deletion_then_an_insertion_then_a_confirmed_unit(editor, decoder):
    number, source, match, repair = a_replacement(editor, decoder)
    editor.open("Wear safety gloves")
    editor.choose("Decoder", decoder)
    editor.settle()
    editor.watch()
    editor.open(source.text)
    editor.settle()

    edited = [state for state in editor.seen() if state["deleted"] or state["inserted"]]
    assert edited[0]["deleted"][0] in match["target"]
    assert edited[0]["inserted"] == []
    assert edited[-1]["inserted"][0] in repair
    expect(editor.match.locator(".score")).to_have_text(f"{match['score']}%")
    expect(editor.match.locator("ins").first).to_be_visible()
    expect(editor.target).to_have_text(repair)
    assert editor.stored(source.text) == []

    editor.press("Control+Enter")
    expect(editor.rows.nth(number + 1)).to_have_attribute("aria-current", "true")
    assert editor.stored(source.text) == [repair]
    editor.press("Alt+ArrowUp")
    expect(editor.match.locator(".score")).to_have_text("100%")
    expect(editor.repair).to_contain_text("Exact match")


def test_the_raw_match_is_one_key_away_and_can_be_undone(editor):
    editor.retype("Mon texte")
    editor.press("Control+1")
    expect(editor.target).to_have_text("Fermez la vanne.")
    editor.press("Control+z")
    expect(editor.target).to_have_text("Mon texte")


def test_typed_text_outlives_a_late_suggestion_and_a_reload(editor):
    editor.open("Children must")
    editor.page.keyboard.type("Tenez")
    editor.settle()
    editor.retype("Tenez les enfants")
    editor.choose("Decoder", "parallel")
    editor.settle()
    expect(editor.repair).to_contain_text("Machine translation")
    expect(editor.match).to_contain_text("No match")
    expect(editor.target).to_have_text("Tenez les enfants")

    editor.page.reload()
    editor.settle()
    expect(editor.target).to_have_text("Tenez les enfants")


def test_no_late_edit_lands_in_another_segment(editor):
    editor.open("Children must")
    for _ in range(5):
        editor.press("Alt+ArrowUp")
    editor.settle()
    expect(editor.target).to_have_text("Portez des gants de protection pendant l’entretien.")
    assert all("gants" not in editor.rows.nth(row).text_content() for row in range(7, 12))


def test_a_rejected_edit_leaves_the_words_of_the_match(editor):
    editor.open("Check the water level")
    editor.settle()
    edit = editor.repair.locator(".edits li").filter(has=editor.page.locator("del")).first
    deleted = edit.locator("del").text_content()
    edit.get_by_role("button", name="Reject").click()
    expect(editor.repair).to_contain_text("1 rejected")
    expect(editor.target).to_contain_text(deleted)


def test_the_suggestion_continues_from_what_was_typed(editor):
    editor.retype("Veuillez ouvrir")
    editor.press("Alt+Enter")
    expect(editor.target).to_have_text(re.compile(r"^Veuillez ouvrir .*vanne"))


def test_tags_survive_and_a_lost_one_holds_up_the_confirmation(editor):
    editor.open("Press the")
    editor.settle()
    expect(editor.target.locator(".chip")).to_have_count(2)

    editor.retype("Appuyez sur ")
    editor.press("Control+Enter")
    expect(editor.page.get_by_role("alert")).to_contain_text("tags differ")
    assert editor.stored(TAGGED) == []

    editor.missing_tag("open tag 1").click()
    editor.page.keyboard.type("Marche")
    editor.missing_tag("close tag 1").click()
    editor.page.keyboard.type(".")
    editor.press("Control+Enter")
    expect(editor.source).to_contain_text("Wear safety gloves")
    assert editor.stored(TAGGED) == [["Appuyez sur ", TAGGED[1], "Marche", TAGGED[3], "."]]


def test_spaces_and_line_breaks_are_stored_as_typed(editor):
    editor.retype("Un  mot\u00a0:\nfin ")
    editor.press("Control+Enter")
    expect(editor.source).to_contain_text("Tighten")
    assert editor.stored("Open the valve.") == ["Un  mot\u00a0:\nfin "]


def test_markup_in_a_segment_stays_text(editor):
    source = "<img src=x onerror=alert(1)> **bold** R&amp;D"
    editor.add(source)
    expect(editor.source).to_have_text(source)
    editor.press("Control+i")
    editor.press("Control+Enter")
    expect(editor.match.locator(".score")).to_have_text("100%")
    assert editor.stored(source) == [source]
    expect(editor.page.locator(".columns img")).to_have_count(0)


def test_an_over_long_segment_says_what_to_do_and_the_editor_goes_on(editor):
    editor.add("word " * 3000)
    expect(editor.repair).to_contain_text("Split it")
    editor.open("Wear safety gloves")
    expect(editor.repair).to_contain_text("Exact match")
