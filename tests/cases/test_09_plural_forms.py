"""A plural form is matched with the same form, and is no repetition of another."""

import pytest

from backend.cli.main import main
from tests.backend.api import open_api
from tests.cases.commands import CASES, checked, reported
from tm_store.formats.base import OpenOptions
from tm_store.formats.po import PO
from tm_store.text.plurals import plural_form

PLURALS = CASES / "plurals"
FILES = ["%d plik", "%d pliki", "%d plików"]


def pretranslated(memory, tmp_path, capsys):
    assert main(["import", str(PLURALS / memory), "--memory", "m"]) == 0
    flags = "--memory", "m", "--decoder", "copy", "-o", tmp_path / "o.po"
    reported(capsys, "pretranslate", PLURALS / "new.po", *flags)
    return [(row.target.text, row.state) for row in PO.read_document(flags[-1], OpenOptions()).rows]


def test_each_form_comes_from_its_own_in_a_new_context_and_in_a_fuzzy_match(tmp_path, capsys):
    rows = pretranslated("old.po", tmp_path, capsys)
    assert rows[4:10] == [(target, "confirmed") for target in FILES * 2]
    folders = ["Usuń %d stary folder", "Usuń %d stare foldery", "Usuń %d starych folderów"]
    assert rows[10:] == [(target, "draft") for target in folders]


def test_xcodes_forms_serve_gettexts(tmp_path, capsys):
    assert [target for target, _ in pretranslated("x.xliff", tmp_path, capsys)[5:7]] == FILES[1:]


def test_xcodes_forms_may_differ_and_the_singular_may_spell_its_count(capsys):
    assert checked(PLURALS / "x.xliff", capsys) == []


def test_a_confirm_fills_in_the_same_form_only(capsys):
    with open_api() as api:
        api("POST", "/memories", {"name": "m", "from": "en", "to": "pl"})
        assert main(["documents", "add", str(PLURALS / "new.po"), "--memory", "m"]) == 0
        path = f"/documents/{api('GET', '/documents')['documents'][0]['id']}/rows"
        for position in (5, 6):
            version = api("GET", path)["rows"][position]["version"]
            save = {"target": FILES[position - 4], "version": version, "confirm": True}
            assert api("PUT", f"{path}/{position}", save)["differing"] == []
        assert [row["target"] for row in api("GET", path)["rows"][7:10]] == ["", *FILES[1:]]


@pytest.mark.parametrize(
    ("key", "form"),
    [("disk[2]", 2), ("files[few]", 1), ("files_many", 2), ("a.one", 0), ("phone", None), ("few.a", None)],
)
def test_a_key_tells_its_form(key, form):
    assert plural_form(key, "pl") == form
