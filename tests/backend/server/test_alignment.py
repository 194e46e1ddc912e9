"""The evidence that a memory's alignment gives: links, renderings, fragments and terms."""

import json

import pytest

from backend.cli.main import main
from tests import leases
from tests.backend.api import open_api
from tests.ui.editor_page import bold

ASKED = {"from": "en", "to": "es", "memories": ["leases"]}


@pytest.fixture
def api(tmp_path):
    other = ("The guarantor shall pay the inventory.", "El avalista pagará el listado.")
    assert (
        main(["import", str(leases.write(tmp_path / "m.tsv", [*leases.UNITS, other])), "--memory", "leases"])
        == 0
    )
    with open_api() as opened:
        opened(
            "POST", "/terms/propose", {"from": "en", "to": "es", "memory": "leases"}
        )  # waits for the lexicon
        yield opened


def test_a_word_is_linked_with_its_translation_across_tags(api):
    sides = {
        "source": bold("The ", "landlord", " shall pay."),
        "target": bold("Pagará el ", "arrendador", "."),
    }
    found = api("POST", "/links", ASKED | sides)
    assert "".join(found["source"]) == "The landlord shall pay."
    linked = {(found["source"][a].strip(), found["target"][b].strip()) for a, b in found["links"]}
    assert {("landlord", "arrendador"), ("pay", "Pagará")} <= linked
    assert api("POST", "/links", ASKED | {"source": "word " * 300, "target": "palabra"})["links"] == []


@pytest.mark.parametrize(
    ("text", "side", "renderings"),
    [("inventory", "target", ["inventario", "listado"]), ("renta mensual", "source", ["monthly rent"])],
)
def test_the_concordance_marks_and_counts_the_translations(api, text, side, renderings):
    found = api("POST", "/concordance", ASKED | {"text": text, "limit": 100})
    assert [(one["text"], one["side"]) for one in found["renderings"]] == [(r, side) for r in renderings]
    assert sum(one["units"] for one in found["renderings"]) == len(found["units"])
    for unit in found["units"]:
        runs = unit[f"{side}_runs"]
        assert "".join(run["text"] for run in runs) == unit[side]
        assert [run["text"] for run in runs if run["translation"]] in ([r] for r in renderings)


def test_a_source_with_no_match_has_its_fragments(api):
    source = "Nobody mentioned the water bill, or asked about the insurance policy, that day"
    assert api("POST", "/matches", ASKED | {"source": source})["matches"] == []
    found = api("POST", "/fragments", ASKED | {"source": source})["fragments"]
    assert [(one["source"], one["target"]) for one in found] == [
        ("the water bill", "la factura del agua"),
        ("the insurance policy", "la póliza de seguro"),
    ]
    assert "factura del agua" in api("GET", f"/units/{found[0]['units'][0]}")["target"]


def test_proposed_terms_can_be_imported_and_are_then_left_out(api, tmp_path, capsys):
    capsys.readouterr()
    assert main(["terms", "--memory", "leases"]) == 0
    (table := tmp_path / "terms.tsv").write_text(printed := capsys.readouterr().out, "utf-8")
    terms = dict(line.split("\t")[:2] for line in printed.splitlines()[1:])
    assert terms.items() >= {"monthly rent": "renta mensual", "landlord": "arrendador"}.items()
    assert not {"shall", "the", "30", "the landlord"} & {*terms}
    assert main(["glossary", "import", str(table), "--glossary", "g"]) == 0
    assert api("GET", "/glossaries")["glossaries"][0]["terms"] == len(terms)
    capsys.readouterr()
    assert main(["terms", "--memory", "leases", "--glossary", "g", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == []
    assert main(["terms", "--memory", "leases", "--glossary", "missing"]) == 2
