"""The working day on the pages beside the editor, in real Chromium against the real backend."""

import csv
import io
import json
import re
import shutil
from datetime import UTC, datetime
from xml.sax.saxutils import escape

import pytest
from playwright.sync_api import expect

from backend.models.catalogue import SHIPPED_GATE, T5_SMALL, gate_config
from backend.training.job_folder import Comparison, Event, Figures, JobFolder, digest
from backend.training.jobs import JobConfig
from nat_core.model.config import write_config
from tests.backend.evaluation import samples
from tests.processes import wait_until
from tests.ui.conftest import watched_page
from tests.ui.workbench import HOSTILE, HOSTILE_FILE, Workbench
from tm_store.text.languages import Pair

BOLD = '<bpt i="1">&lt;b&gt;</bpt>{}<ept i="1">&lt;/b&gt;</ept>'
UNITS = [
    (f"Press {BOLD.format('Start')} 🙂", f"Appuyez sur {BOLD.format('Marche')} 🙂"),
    (escape(HOSTILE), escape(HOSTILE)),
    ("No target.", ""),
    ("A stray\x0b character.", "Un caractère égaré."),
    *((f"Check bolt {number % 30}.", f"Vérifiez le boulon {number % 30}.") for number in range(32)),
]


def tmx(units=UNITS, target="fr_FR"):
    unit = '<tu><tuv xml:lang="EN-US"><seg>{}</seg></tuv><tuv xml:lang="{}"><seg>{}</seg></tuv></tu>\n'
    body = "".join(unit.format(source, target, translation) for source, translation in units)
    return (
        '<?xml version="1.0" encoding="UTF-16"?>\n<!DOCTYPE tmx SYSTEM "tmx14.dtd">\n'
        f'<tmx version="1.4"><header srclang="EN-US"/><body>\n{body}</body></tmx>'
    ).encode("utf-16")


@pytest.fixture(scope="module")
def loaded(browser, product):
    with watched_page(browser) as page:
        yield Workbench(page, product.url)


@pytest.fixture
def bench(loaded):
    loaded.page.keyboard.press("Escape")
    return loaded


@pytest.fixture
def imported(bench, request):
    """A memory of this test's own, with the file in it, open on its page."""
    name = f"{request.node.name[:20]} {HOSTILE}"
    added = bench.api("POST", "/imports", params={"filename": "first.tmx", "memory": name}, data=tmx())[
        "added"
    ]
    bench.visit("Memories")
    bench.open(name)
    return name, added


def test_it_says_which_pairs_have_a_model(bench):
    bench.confirm(f"Spanish {HOSTILE}", "Yes.", "Sí.", to="es-MX")
    bench.visit("Models")
    expect(bench.row("en → fr")).to_contain_text(re.compile("Ready.*Shipped, trained to repair"))
    expect(bench.row("en → es")).to_contain_text(re.compile("No model.*from your memories.*Add model"))
    bench.shows_as_text(bench.row("en → es"))


def test_a_utf16_tmx_is_imported_with_a_report_and_can_be_undone(bench):
    bench.visit("Memories")
    bench.press("New memory")
    bench.fill(Name=f"Step 2 {HOSTILE}")
    bench.attach(f"{HOSTILE_FILE}.tmx", tmx())
    bench.press("Create")
    bench.shows_figures(Added=33, Duplicates=2, Skipped=1)
    expect(bench.row("Skipped").get_by_role("cell")).to_have_text(["Skipped", "6", re.compile("empty")])
    expect(bench.page.get_by_role("heading", name=HOSTILE_FILE)).to_be_visible()
    bench.shows_as_text()

    bench.press("Undo")
    expect(bench.dialog).to_contain_text(f"{HOSTILE_FILE}.tmx: This removes 33 units")
    bench.press("Undo the import")
    expect(bench.page.locator(".resources button").filter(has_text="Step 2")).to_contain_text("0 units")


def test_a_repeated_a_german_and_a_truncated_file_change_nothing(bench, imported):
    name, units = imported
    bench.tab("Imports")
    for file, content, cause in (
        ("german.tmx", tmx(target="de-DE"), "de-DE"),
        ("cut.tmx", tmx([("New.", "Neuf."), *UNITS])[:-300], "line"),
    ):
        bench.attach(file, content)
        bench.press("Import")
        expect(bench.alert).to_contain_text(re.compile(f"{file} was not imported.*{cause}"))
    bench.attach("again.tmx", tmx())
    bench.press("Import")
    bench.shows_figures(Added=0, Duplicates=35)
    assert {one["name"]: one["units"] for one in bench.api("GET", "/memories")["memories"]}[name] == units


def test_a_glossary_with_a_forbidden_term_is_imported_and_edited(bench):
    terms = f"en,fr,forbidden,note\nvalve,vanne,,{HOSTILE.replace(',', ' ')}\nvalve,clapet,yes,\n"
    bench.visit("Glossaries")
    bench.press("New glossary")
    bench.fill(Name=f"Step 4 {HOSTILE}")
    bench.attach("terms.csv", terms.encode())
    bench.press("Create")
    bench.shows_figures(Added=2)
    bench.tab("Terms")
    expect(bench.row("Forbidden")).to_contain_text("clapet")

    bench.press("Add a term")
    bench.fill(Source="pump", Target=HOSTILE)
    bench.press("Add")
    bench.shows_as_text(bench.row("pump"))
    bench.press("Edit", bench.row("clapet"))
    bench.press("Delete term")
    expect(bench.row("Forbidden")).to_have_count(0)
    bench.press("Undo")
    expect(bench.row("Forbidden")).to_contain_text("clapet")
    bench.tab("Imports")
    bench.press("Undo", bench.row("terms.csv"))
    bench.press("Undo the import")
    expect(bench.row("terms.csv")).to_contain_text("Undone")


def test_a_unit_is_found_edited_with_its_tags_deleted_and_restored(bench, imported):
    name, _ = imported
    bench.shows_as_text(bench.row("onerror"))
    bench.press("Next")
    expect(bench.row("Check bolt 29.")).to_be_visible()
    bench.page.get_by_label("Search", exact=True).fill("MARCHE")
    bench.page.keyboard.press("Enter")
    bench.press("Edit", bench.row("Marche"))
    bench.fill(Target="⟦1⟧Démarrage")
    bench.press("Save")
    expect(bench.alert).to_contain_text("Put back the tag ⟦/1⟧")
    bench.fill(Target="Touche ⟦1⟧Marche⟦/1⟧")
    bench.press("Save")
    bench.press("Edit", bench.row("Touche"))
    expect(bench.dialog).to_contain_text("Appuyez sur")
    bench.press("Delete unit")
    bench.says("Nothing found")
    bench.tab("History")
    bench.press("Restore", bench.row("Deleted"))
    expect(bench.row("Restored")).to_be_visible()
    (unit,) = bench.api("GET", "/units", params={"memory": name, "search": "Touche"})["units"]
    assert [part["native"] for part in unit["target"][1::2]] == ["<b>", "</b>"]


def test_an_exported_tmx_adds_nothing_and_a_memory_is_deleted_on_confirmation(bench, imported):
    name, units = imported
    bench.page.get_by_role("button", name="Export", exact=True).click()
    exported = bench.download(bench.page.get_by_role("link", name="TMX"))
    bench.page.keyboard.press("Escape")
    bench.tab("Imports")
    bench.attach("exported.tmx", exported)
    bench.press("Import")
    bench.shows_figures(Added=0, Duplicates=units, Skipped=0)

    bench.press("Delete memory")
    bench.shows_as_text(bench.dialog)
    bench.press("Delete for good")
    bench.says(f"{name} is deleted.")
    expect(bench.page.locator(".resources")).not_to_contain_text(name)


def test_a_document_is_analysed_and_pretranslated_from_its_own_memory(bench):
    memory = f"Step 6 {HOSTILE}"
    bench.confirm(memory, "Close the valve.", "Fermez la vanne.")
    bench.confirm(memory, "Close the valve before you start.", "Fermez la vanne avant de commencer.")
    bench.confirm("Another client", "Their secret sentence.", "Leur phrase secrète.")
    units = [
        "><source>Close the valve.</source>",
        "><source>Open the valve before you start.</source>",
        "><source>Open the valve.</source>",
        *["><source>Their secret sentence.</source>"] * 2,
        ' translate="no"><source>Close the valve.</source>',
        ' approved="yes"><source>Done.</source><target state="final">Fini.</target>',
    ]
    xliff = (
        '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2"><file original="m" '
        'source-language="en" target-language="fr" datatype="plaintext"><body>'
        + "".join(f'<trans-unit id="{at}"{unit}</trans-unit>' for at, unit in enumerate(units))
        + "</body></file></xliff>"
    )
    bench.visit("Analysis")
    bench.press("Upload a document")
    bench.attach(f"{HOSTILE_FILE}.xlf", xliff.encode())
    bench.choose("Memories", memory)
    bench.dialog.get_by_text("Upload a document").click()
    bench.press("Analyse")

    def counts(band, *cells):
        row = bench.page.locator(f"tr:has(td:first-child:text-is('{band}'))")
        expect(row.get_by_role("cell")).to_have_text([band, *cells])

    bench.shows_as_text()
    counts("100", "1", "3", "30%", "0.90")
    counts("85-94", "1", "6", "60%", "3.60")
    counts("75-84", "1", "3", "70%", "2.10")
    counts("Repetitions", "1", "3", "30%", "0.90")
    counts("New", "2", "4", "100%", "4.00")
    counts("Total", "6", "19", "", "11.50")
    expect(bench.page.locator("svg.marks")).to_be_visible()
    bench.page.get_by_role("button", name="Weights").click()
    bench.page.get_by_role("spinbutton", name="75-84").fill("50")
    bench.page.keyboard.press("Enter")
    counts("Total", "6", "19", "", "10.90")
    bench.page.keyboard.press("Escape")
    table = csv.reader(io.StringIO(bench.download(bench.page.get_by_role("button", name="CSV")).decode()))
    assert {row[0]: float(row[-1]) for row in [*table][1:] if row[-1]}["total"] == 10.9

    bench.press("Pre-translate")
    bench.shows_figures(Exact=1, Repaired=2, No_match=2, Kept=1, Locked=1)
    link = bench.page.get_by_role("link", name="Open in the editor").get_attribute("href")
    rows = bench.api("GET", f"/documents/{link.partition('document=')[2]}/rows")["rows"]
    assert [(row["target"], row["state"]) for row in rows if row["target"]] == [
        ("Fermez la vanne.", "confirmed"),
        ("Ouvrez la vanne avant de commencer.", "draft"),
        ("Ouvrez la vanne.", "draft"),
        ("Fini.", "confirmed"),
    ]
    assert len(bench.api("GET", "/units", params={"memory": memory})["units"]) == 2


def test_savings_say_whether_repairs_helped(bench):
    for name, repair in (("Helped", "Ouvrez la vanne."), ("Hindered", "Tout autre chose.")):
        text = "\n".join(f"Open valve {number}." for number in range(10))
        asked = {"name": HOSTILE, "from": "en", "to": "fr", "memories": [f"{name} {HOSTILE}"], "text": text}
        rows = f"/documents/{bench.api('POST', '/documents/pasted', json=asked)['id']}/rows"
        offer = {"repair": repair, "match": "Fermez la vanne.", "score": 80}
        for row in bench.api("GET", rows)["rows"]:
            saved = {"version": row["version"], "target": "Ouvrez la vanne.", "confirm": True, "offer": offer}
            bench.api("PUT", f"{rows}/{row['position']}", json=saved)
    bench.visit("Savings")
    bench.choose("Memory", f"Helped {HOSTILE}")
    bench.says("Repairs saved 100%")
    bench.shows_figures(Accepted_unchanged=10, Distance_from_the_repairs=0, Distance_from_the_raw_matches=40)
    expect(bench.page.locator("svg.marks")).to_have_count(2)
    bench.choose("Memory", f"Hindered {HOSTILE}")
    bench.says("Repairs did not save work")
    expect(bench.row("75-84")).to_contain_text("−")


def test_a_training_is_watched_stopped_judged_and_promoted(bench, product):
    """The test plays the trainer, which tests/backend/training/test_jobs.py runs for real."""
    bench.visit("Models")
    bench.press("New training")
    bench.choose("Language pair", "en → fr")
    bench.choose("Memories", "demo")
    bench.dialog.get_by_text("New training").click()
    bench.press("Start")
    expect(bench.alert).to_contain_text("about 240 units")
    bench.page.keyboard.press("Escape")

    job = JobFolder(product.home / "jobs" / "1")
    shutil.copytree(SHIPPED_GATE, job.model)
    write_config(job.model, gate_config(Pair("en", "ro"), T5_SMALL))
    config = JobConfig(memories=[HOSTILE], source="en", target="ro", steps=9, started=datetime.now(UTC))
    (job.path / "order.json").write_text(config.model_dump_json(), encoding="utf-8")
    with job.lock():
        job.append(Event(step=0, steps=9, bleu=50, raw_bleu=40))
        bench.visit("Models")
        bench.says("Step 0 of 9")
        job.append(Event(step=1, loss=2.5, seconds=1))
        expect(bench.page.locator("svg.marks")).to_have_count(2)
        bench.shows_as_text(bench.page.locator(".st-key-card-training"))
        bench.press("Stop")
        wait_until(job.stop.exists)
    bench.says("Stopped after 1 step.")

    new, old = Figures(bleu=51, chrf=60), Figures(bleu=50, chrf=61)
    judged = {"rival_name": "old", "digest": digest(job.model), "rival_digest": digest(SHIPPED_GATE)}
    job.append(
        Event(comparison=Comparison(units=20, new=new, rival=old, raw_match=old, better=False, **judged))
    )
    bench.visit("Models")
    bench.says("not better than the model in use")
    bench.press("Promote")
    bench.press("Promote anyway")
    bench.says("It is in use now.")
    bench.press("Back to shipped")
    bench.press("Go back")
    expect(bench.row("en → ro")).to_contain_text("Shipped")
    bench.press("Discard")
    bench.press("Discard for good")
    bench.says("Teach the model")


def test_a_memory_is_evaluated_by_year_and_its_report_is_saved(bench):
    page, name = bench.page, f"Bolts {HOSTILE}"
    units = [
        (*unit, samples.dated(2020 + at % 3) + ' srclang="fr"' * (at % 5 == 0))
        for at, unit in enumerate(samples.bolts(45))
    ]
    query = {"filename": "a.tmx", "memory": name, "from": "en", "to": "fr"}
    bench.api("POST", "/imports", params=query, data=samples.tmx(units))
    bench.visit("Evaluation")
    bench.choose("Memory", f"{name} (en → fr)")
    page.get_by_role("spinbutton").fill("11")
    bench.choose("Test on", "Each year")
    bench.press("Evaluate")
    bench.says("Repair helps on this memory.")
    bench.says("The test set mixes directions")
    bench.shows_figures(Segments=22, BLEU_of_the_repair="100.0")
    bench.shows_as_text(page.locator(".st-key-card-conclusion"))
    expect(bench.row("2022")).to_have_count(2)
    expect(page.locator("svg.marks")).to_have_count(3)
    assert b"<svg" in bench.download(page.get_by_role("button", name="HTML"))
    assert json.loads(bench.download(page.get_by_role("button", name="JSON")))["verdict"] == "better"
