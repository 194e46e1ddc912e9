"""A confirmed target is exported with its tags as they stand, or is not confirmed."""

import pytest

from tests.tm_store.formats.office import word
from tm_store.formats.registry import open_file

KINDS = {"(": "open", ")": "close", "|": "standalone"}
XLIFF_1 = """<xliff version="1.2"><file source-language="en" target-language="fr"><body><trans-unit id="1">
<source>Lift <g id="a">the</g> red <g id="b">lid</g> now<x id="c"/>.</source>
</trans-unit></body></file></xliff>"""
XLIFF_2 = """<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" srcLang="en" trgLang="fr">
<file id="f"><unit id="1"><segment><source>Lift <pc id="a">the</pc> red <sc id="b"/>lid<ec startRef="b"/> now\
<ph id="c"/>.</source></segment></unit></file></xliff>"""
WORD = word.paragraph(
    "Lift ", word.run("the", word.BOLD), " red ", word.link("lid"), " now", word.PICTURE, " and then."
)
ALL = {"1.xlf", "2.xlf", "a.docx"}


def target(spelt):
    """ "(1 )1 |2" is a pair and a single tag, each after a word."""
    tags = [{"code": code, "kind": KINDS[sign]} for sign, code in spelt.split()]
    return [*(part for tag in tags for part in (" mot ", tag)), " et puis la fin de cette longue phrase."]


def upload(api, tmp_path, name, body=WORD):
    texts = {"1.xlf": XLIFF_1, "2.xlf": XLIFF_2}
    data = texts.get(name) or word.save_document(tmp_path / name, body).read_bytes()
    query = {"filename": name, "memory": "mine", "from": "en", "to": "fr"}
    return f"/documents/{api('POST', '/documents', data=data, **query)['id']}"


def confirm(api, job, spelt):
    return api.send("PUT", f"{job}/rows/0", {"target": target(spelt), "version": 0, "confirm": True})


@pytest.mark.parametrize("name", sorted(ALL))
@pytest.mark.parametrize(
    ("spelt", "refusing"),
    [
        ("|3 (2 )2 (1 )1", set()),
        ("(2 )2 |3", set()),
        ("(1 )1 (1 )1 (2 )2 |3", set()),
        ("(1 )1 (2 )2 (2 )2 |3", {"2.xlf"}),
        ("(1 )1 (2 )2", {"a.docx"}),
        ("(1 )1 (2 )2 |3 |3", {"a.docx"}),
        (")1 (1 (2 )2 |3", ALL),
        ("(1 (2 )1 )2 |3", {"1.xlf", "a.docx"}),
        ("(1 (2 )2 |3", ALL),
        ("(1 )1 (2 )2 |3 |9", ALL),
    ],
)
def test_a_confirm_is_exported_as_it_stands_or_refused(api, tmp_path, name, spelt, refusing):
    job = upload(api, tmp_path, name)
    answer = confirm(api, job, spelt)
    if name in refusing:
        assert (answer.status_code, answer.json["error"]["code"]) == (400, "bad_segment")
        assert api("GET", f"{job}/rows")["rows"][0]["state"] == "empty"
        assert [memory.units for memory in api.store.memories()] == [0]
        return
    assert answer.status_code == 200
    (exported := tmp_path / f"exported-{name}").write_bytes(api.send("GET", f"{job}/export").data)
    (row,) = open_file(exported, "en", "fr").rows
    written = row.source if name == "a.docx" else row.target
    assert [code.kind for code in written.codes] == [KINDS[sign] for sign, _ in spelt.split()]


def test_the_ends_of_a_bookmark_cannot_change_places(api, tmp_path):
    job = upload(api, tmp_path, "a.docx", word.paragraph("Lift ", word.bookmark("here", "the"), " lid."))
    assert [confirm(api, job, spelt).status_code for spelt in ("|2 |1", "|1 |2")] == [400, 200]


def test_an_export_names_a_confirmed_row_that_it_would_have_to_change(api, tmp_path):
    query = {"filename": "1.xlf", "memory": "mine"}
    job = f"/documents/{api('POST', '/documents', data=XLIFF_1, **query)['id']}"
    saved = {"position": 0, "target": target(")1 (1"), "version": 0, "confirmed": True}
    answers = [api.send("PUT", f"{job}/rows", {"rows": [saved]}), api.send("GET", f"{job}/export")]
    refusal = next(answer for answer in answers if answer.status_code != 200)
    assert "tags of segment 1" in refusal.json["error"]["message"]
