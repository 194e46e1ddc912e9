"""The evidence behind a repair, in a pair with no model."""

import pytest
from playwright.sync_api import expect

from tests import leases
from tests.ui.workbench import Workbench

LIT = "[...(CSS.highlights.get('retouche-linked') ?? [])].join('|')"


@pytest.fixture
def leased(editor, tmp_path):
    table, memory = leases.write(tmp_path / "m.tsv").read_bytes(), editor.backend.memory
    editor.backend.call("POST", "imports", data=table, filename="m.tsv", memory=memory)
    editor.backend.call("POST", "terms/propose", {"from": "en", "to": "es", "memory": memory})  # aligns it
    return editor


def test_an_edit_says_what_it_answers_and_a_key_opens_its_units(leased):
    leased.backend.remember(
        "Keys are given to the tenant today.", "Las llaves se dan hoy al arrendatario.", "es"
    )
    leased.work_on(
        "Keys are given to the guarantor today.", "Keys are given to the mortgagee today.", to="es"
    )
    expect(leased.target).to_have_text("Las llaves se dan hoy al avalista.")
    expect(leased.edits).to_contain_text(["for “guarantor”"])
    leased.press("Alt+e")
    expect(leased.dialog).to_contain_text("From the memory")
    expect(leased.dialog.locator(".entry").first.locator("mark")).to_have_text(["guarantor", "avalista"])
    leased.press("Escape", "Alt+ArrowDown")
    expect(leased.live.locator(".stale")).to_have_text("arrendatario")


def test_pointing_at_a_source_word_lights_its_translation(leased):
    source, target = leases.sentence("The landlord", "shall pay", "the inventory", "at any time.")
    leased.work_on(source, to="es")
    expect(leased.target).to_have_text(target)
    leased.source.hover(position={"x": 55, "y": 12})
    leased.page.wait_for_function(f"{LIT} === 'landlord|arrendador'")
    leased.target.hover()
    assert leased.page.evaluate(LIT) == ""


def test_with_no_match_fragments_are_inserted_by_key_and_the_concordance_counts(leased):
    leased.work_on("Nobody mentioned the water bill, or asked about the insurance policy, that day", to="es")
    expect(leased.page.locator(".fragment")).to_have_count(2)
    leased.type("Nadie mencionó")
    leased.press("Ctrl+1")
    expect(leased.target).to_have_text("Nadie mencionó la factura del agua")
    leased.press("Alt+k")
    leased.type("monthly rent\n")
    expect(leased.page.locator(".renderings li")).to_contain_text(["renta mensual"])
    expect(leased.page.locator(".entry .rendering").first).to_have_text("renta mensual")


def test_the_glossaries_page_proposes_terms(leased, page, product):
    name, bench = leased.backend.memory, Workbench(page, product.url)
    bench.api("POST", "/glossaries", json={"name": name, "from": "en", "to": "es"})
    bench.visit("Glossaries")
    bench.open(name, "From a memory")
    bench.choose("Memory", f"{name} (")
    bench.press("Propose terms")
    bench.press(
        "Add", bench.main.get_by_role("row").filter(has=page.get_by_text("renta mensual", exact=True))
    )
    bench.says("“renta mensual” is added.")
    (term,) = bench.api("GET", "/terms", params={"glossary": name})["terms"]
    assert (term["source"], term["target"]) == ("monthly rent", "renta mensual")
