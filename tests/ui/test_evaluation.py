"""The evaluation page, in real Chromium against the real backend."""

import json

from playwright.sync_api import expect

from tests.backend.testbed.samples import bolts, dated, tmx
from tests.ui.workbench import HOSTILE, Workbench


def test_a_memory_is_evaluated_by_year_and_its_report_is_saved(page, product):
    bench, name = Workbench(page, product.url), f"Bolts {HOSTILE}"
    units = [
        (*unit, dated(2020 + at % 3) + ' srclang="fr"' * (at % 5 == 0)) for at, unit in enumerate(bolts(45))
    ]
    query = {"filename": "a.tmx", "memory": name, "from": "en", "to": "fr"}
    bench.api("POST", "/imports", params=query, data=tmx(units))
    bench.visit("Evaluation")
    bench.choose("Memory", name)
    bench.choose("Test on", "Each year")
    bench.press("Evaluate")
    bench.says("Repair helps on this memory.")
    bench.says("The test set mixes directions: 24 first written in the source language, 6")
    bench.shows_figures(Segments=30, BLEU_of_the_repair="100.0")
    bench.shows_as_text(page.locator(".st-key-card-conclusion"))
    expect(bench.row("period=2022")).to_have_count(2)
    expect(page.locator("svg.marks")).to_have_count(3)
    assert b"<svg" in bench.download(page.get_by_role("button", name="HTML"))
    assert json.loads(bench.download(page.get_by_role("button", name="JSON")))["verdict"] == "better"
