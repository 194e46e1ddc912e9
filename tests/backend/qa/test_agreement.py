"""A suggestion, the editor and `retouche check` give one verdict on a translation."""

import json
from xml.sax.saxutils import escape

from backend.cli.main import main
from tm_store.glossary.store import Glossaries
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment
from tm_store.text.term import TermEntry

PAIR = Pair("en", "fr")
TERMS = [TermEntry("valve", "vanne"), TermEntry("", "digital", forbidden=True)]
WARNINGS = {"tags": "codes", "placeholders": "codes", "numbers": "numbers", "terms": "term"}
CASES = [
    ("Drill 2.5 mm.", "Percez 25 mm.", "numbers"),
    ("Cut 2.5 mm.", "Coupez 2,5 mm.", None),
    ("Wait 2 days.", "Attendez deux jours.", None),
    ("Wait 3 days.", "Attendez deux jours.", "numbers"),
    ("Wait.", "Attendez 30 s.", "numbers"),
    ("Keep at -18 °C.", "Gardez à 18 °C.", "numbers"),
    ("At 3:30 PM", "À 15 h 30", None),
    ("%s has %d files", "%2$d fichiers dans %1$s", None),
    ("%s has %d lines", "%d lignes dans %s", "placeholders"),
    ("Hello {name}", "Bonjour {nom}", "placeholders"),
    ('<a title="Home">Go</a>', '<a title="Accueil">Aller</a>', None),
    ("<b>Stop</b> now", "<b>Halte vite", "tags"),
    ("Two valves", "Deux vannes", None),
    ("A valve", "Un robinet", "terms"),
    ("Screens", "Des écrans digitaux", "terms"),
]
XLIFF = (
    '<xliff version="1.2"><file original="a" datatype="html" source-language="en" target-language="fr"><body>'
    + "".join(
        f'<trans-unit id="{at}"><source>{escape(source)}</source>'
        f'<target state="final">{escape(target)}</target></trans-unit>'
        for at, (source, target, _) in enumerate(CASES)
    )
    + "</body></file></xliff>"
)


def test_suggestions_the_editor_and_the_command_agree(api, tmp_path, capsys):
    for term in TERMS:
        Glossaries(api.store).add("terms", PAIR, term)
    (tmp_path / "job.xlf").write_text(XLIFF, "utf-8")
    assert main(["check", str(tmp_path / "job.xlf"), "--glossary", "terms", "--json"]) == 1
    printed = json.loads(capsys.readouterr().out)["findings"]
    document = api("POST", "/documents", data=XLIFF, filename="job.xlf", memory="tm", glossary="terms")

    for at, (source, target, code) in enumerate(CASES):
        findings = api("POST", f"/documents/{document['id']}/rows/{at}/check", {"target": target})["findings"]
        assert [finding["code"] for finding in findings] == ([code] if code else []), source
        found = [(finding["code"], finding["message"]) for finding in findings]
        assert [(f["code"], f["message"]) for f in printed if f["position"] == at] == found

        api.store.confirm("tm", PAIR, Segment.of(source), Segment.of(target))
        asked = {"source": source, "from": "en", "to": "fr", "memories": ["tm"], "glossaries": ["terms"]}
        suggestion = api("POST", "/suggest", asked)
        assert suggestion["target"] == target
        assert suggestion["warnings"] == [{"code": WARNINGS[code], "message": text} for code, text in found]
