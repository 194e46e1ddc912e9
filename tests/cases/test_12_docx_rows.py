"""A Word file with hidden text, a drop cap, a tracked join, citations, and text that is in no paragraph."""

import json

from backend.cli.main import main
from tests.conftest import ROOT
from tm_store.formats.registry import open_file

CASE = ROOT / "tests/fixtures/cases/odd.docx"


def test_its_rows_are_the_sentences_that_a_reader_sees():
    rows = "|".join(row.source.native for row in open_file(CASE, "en", "fr").rows)
    for wanted in (
        "in pump.|Visible start.|Visible end.",
        "Costs fell.|Wages rose.",
        "Open the valve.|Close the lid firmly.|Shut the main door at night.",
        "This sentence was joined to the next paragraph.|Scope|Once the pump runs, wait.",
        "|Drain the tank.|Rinse the tank.",
    ):
        assert wanted in rows


def test_what_is_left_untranslated_is_reported_and_stays_with_the_document(capsys):
    file = [str(CASE), "--from", "en", "--to", "fr", "--memory", "m"]
    assert main(["documents", "add", *file]) == 0
    said = capsys.readouterr().err
    for text in (
        "Internal remark",
        "DRAFT COPY",
        "Chapter %1",
        "Blue paint",
        "Pumps:cleaning",
        "Opens the shop",
    ):
        assert text in said
    assert main(["documents", "list", "--json"]) == 0
    notes = json.loads(capsys.readouterr().out)[0]["notes"]
    assert main(["analyze", *file, "--json"]) == 0
    assert said == "".join(f"retouche: {note}\n" for note in notes)
    assert json.loads(capsys.readouterr().out)["notes"][: len(notes)] == notes
