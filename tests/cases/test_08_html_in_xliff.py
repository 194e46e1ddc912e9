"""A WordPress page in one XLIFF unit is counted and matched by its blocks."""

import json

from backend.cli.main import main
from tests.conftest import ROOT


def test_its_two_sentences_are_exact_and_its_comments_are_no_words(tmp_path, capsys):
    (table := tmp_path / "mem.csv").write_text(
        "en,fr\nWe sell pumps.,Nous vendons des pompes.\nDelivery takes two days.,Il faut deux jours.\n"
    )
    assert main(["import", str(table), "--memory", "m"]) == 0
    capsys.readouterr()
    assert main(["analyze", str(ROOT / "tests/fixtures/cases/page.xlf"), "--memory", "m", "--json"]) == 0
    analysis = json.loads(capsys.readouterr().out)
    exact = sum(band["segments"] for band in analysis["bands"][:2])
    assert (analysis["segments"], analysis["words"], exact) == (2, 7, 2)
