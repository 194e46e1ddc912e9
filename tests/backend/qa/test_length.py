"""The limits that a file states hold in `retouche check` and in the editor."""

import json

import pytest

from backend.cli.main import main

XLIFF_1 = (
    '<xliff version="1.2" xmlns:mq="MQXliff"><file source-language="en" target-language="fr"><body>'
    '<trans-unit id="1" {}><source>Save</source><target state="translated">{}</target></trans-unit>'
    "</body></file></xliff>"
)
SENTENCES = (
    '<xliff version="2.0" srcLang="en" trgLang="fr" xmlns="urn:oasis:names:tc:xliff:document:2.0" '
    'xmlns:slr="urn:oasis:names:tc:xliff:sizerestriction:2.0"><file id="f">'
    '<slr:profiles generalProfile="xliff:codepoints"/><unit id="u" slr:sizeRestriction="16">'
    '<segment state="final"><source>Stop.</source><target>Halte.</target></segment>'
    "<ignorable><source> </source></ignorable>"
    '<segment state="final"><source>Wait.</source><target>Attendez.</target></segment></unit></file></xliff>'
)
CATALOGUE = 'msgid ""\nmsgstr "Language: fr\\n"\n\n#, max-length:8\nmsgid "Save"\nmsgstr "Enregistrer"\n'


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("a.xlf", XLIFF_1.format('maxwidth="11" size-unit="char"', "Enregistrer"), None),
        ("a.xlf", XLIFF_1.format('maxwidth="8" size-unit="pixel"', "Enregistrer"), None),
        ("a.xlf", XLIFF_1.format('maxwidth="8" size-unit="char"', "Enregistrer"), "11 characters, but"),
        ("a.xlf", XLIFF_1.format('minwidth="3" size-unit="char"', "OK"), "at least 3"),
        ("a.xlf", XLIFF_1.format('maxbytes="6"', "Écrire"), "7 bytes, but the file allows 6"),
        ("a.mqxliff", XLIFF_1.format('mq:maxlengthchars="8"', "Enregistrer"), "allows 8"),
        ("a.po", CATALOGUE, "11 characters, but the file allows 8"),
        ("a.xlf", SENTENCES, None),
    ],
    ids=range(8),
)
def test_the_command_holds_a_target_to_its_limit(tmp_path, capsys, name, text, said):
    (tmp_path / name).write_text(text, "utf-8")
    assert main(["check", str(tmp_path / name), "--json"]) == bool(said)
    findings = json.loads(capsys.readouterr().out)["findings"]
    assert [(found["code"], said in found["message"]) for found in findings] == [("limit", True)] * bool(said)


def test_the_sentences_of_a_string_share_its_limit_in_the_editor(api):
    document = api("POST", "/documents", data=SENTENCES, filename="job.xlf", memory="tm")
    rows = f"/documents/{document['id']}/rows"
    assert api("GET", rows)["rows"][0]["limits"] == ["At most 16 characters, with the rest of its string"]
    assert api("POST", f"{rows}/0/check", {"target": "Stop !"})["findings"] == []
    (finding,) = api("POST", f"{rows}/0/check", {"target": "Arrêtez."})["findings"]
    assert finding["message"].endswith("the target has 18 characters, but the file allows 16.")
