import json

import pytest

from backend.cli.main import main
from tests.tm_store.samples import tmx, tu


@pytest.fixture
def retouche(capsys, tmp_path):
    def run(*arguments):
        status, (out, err) = main([str(argument) for argument in arguments]), capsys.readouterr()
        if status:
            assert (status, out, err.count("\n")) == (2, "", 1)
            return f"refused: {err}"
        return json.loads(out) if "--json" in arguments else out

    (tmp_path / "a.tmx").write_text(tmx(tu("Open\nit", "Ouvir"), tu("A<ph>%</ph>", "B<ph>%</ph>")))
    run("import", tmp_path / "a.tmx", "--memory", "m", "--author", "Ann")
    return run


def test_imports_are_listed_and_the_last_is_undone(retouche):
    assert retouche("memories") == "m\ten-fr\t2 units\n"
    assert retouche("imports").endswith("\tm\tAnn\t2 added, 0 duplicates, 0 skipped\ta.tmx\n")
    assert "no import 7 in m" in retouche("undo", 7, "--memory", "m")
    assert retouche("undo", "--dry-run") == "Import 1 is not undone yet. This removes 2 units from m.\n"
    assert retouche("undo", "--json")["removed"] == 2
    assert retouche("memories") == "m\ten-fr\t0 units\n"
    assert "no import to undo" in retouche("undo")


def test_a_unit_is_found_edited_deleted_and_restored(retouche):
    assert retouche("units", "--memory", "m", "--search", "OUV") == "1\tOpen it\tOuvir\n"
    assert retouche("unit", "edit", 1, "--target", "Ouvrir", "--author", "Bob", "--json")["author"] == "Bob"
    assert "changed by Bob" in retouche("unit", "delete", 1, "--revision", 1)
    retouche("unit", "delete", 1)
    assert [change["action"] for change in retouche("history", "--memory", "m", "--json")] == [
        "delete",
        "edit",
    ]
    assert retouche("unit", "restore", 1, "--change", 1) == "1\tOpen it\tOuvir\n"
    assert "\tBob\tOpen it = Ouvir\tOpen it = Ouvrir\n" in retouche("unit", "show", 1)


def test_an_edit_cannot_drop_codes_by_accident(retouche):
    refusal = retouche("unit", "edit", 2, "--target", "C%")
    spelling = refusal.partition("like ")[2].replace('"B"', '"C"')
    assert retouche("unit", "edit", 2, "--target", spelling) == "2\tA%\tC%\n"
    assert "inline codes" in retouche("unit", "edit", 2, "--target", "12")


def test_deleting_a_memory_needs_a_yes(retouche):
    assert "--yes" in retouche("delete-memory", "--memory", "m")
    assert retouche("delete-memory", "--memory", "m", "--yes", "--json") == {"name": "m", "units": 2}
    assert "no memory named" in retouche("units", "--memory", "m")
