"""An access key hides neither a match nor a term."""

from backend.cli.main import main
from tests.cases.commands import CASES, checked, quoted

KEYS = CASES / "keys"


def test_labels_with_other_keys_are_billed_as_95_to_99(capsys):
    assert quoted(KEYS / "menu.xlf", capsys) == {"95-99": 5}


def test_terms_are_found_across_a_key_on_both_sides(capsys):
    assert main(["glossary", "import", str(KEYS / "g.csv"), "--glossary", "g"]) == 0
    findings = checked(KEYS / "terms.xlf", capsys, "--glossary", "g")
    assert [segment for segment, code in findings if code == "terms"] == [3, 4]
    assert {segment for segment, _ in findings} == {3, 4}
