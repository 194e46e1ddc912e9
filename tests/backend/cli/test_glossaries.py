import io
import json
import shlex

import pytest

from backend.cli.main import main


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run_command(command, given="", status=0):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(given.encode())))
        assert main(shlex.split(command)) == status
        return capsys.readouterr()

    return run_command


def test_a_glossary_is_built_listed_exported_and_deleted(run, tmp_path):
    (tmp_path / "a.csv").write_text("English,French\nvalve,vanne\nnut,écrou\n", "utf-8")
    assert json.loads(run("glossary import a.csv --glossary g --json").out)["added"] == 2
    run("glossary add --glossary g --forbidden digital --note 'say numérique'")
    run("glossary remove --glossary g nut")
    assert "no term “nut”" in run("glossary remove --glossary g nut", status=2).err
    assert run("glossary list --glossary g").out == "valve\tvanne\n\tdigital\tforbidden\tsay numérique\n"
    run("glossary export --glossary g -o g.xlsx")
    run("glossary delete --glossary g")
    assert "2 added" in run("glossary import g.xlsx --glossary copy").out
    assert run("glossary list").out == "copy\ten-fr\t2\n"
    assert "Removed 2 terms" in run("glossary undo --glossary copy").err


def test_translate_says_which_lines_break_a_term(run, tmp_path):
    (tmp_path / "m.tsv").write_text("en\tfr\nThe valve\tLa vanne\n")
    run("import m.tsv --memory m")
    command = "translate --memory m --glossary g --from en --to fr"
    assert "no glossary named 'g'" in run(command, status=2).err
    run("glossary add --glossary g --from en --to fr valve robinet")
    assert run(command, "The valve\n") == (
        "La vanne\n",
        "retouche: line 1: The target lacks the term “robinet” for “valve”.\n",
    )


def test_translate_prints_each_warning_with_its_line(run, tmp_path):
    (tmp_path / "m.tsv").write_text("en\tde\nThe Landlord pays the tax.\tDer Vermieter zahlt die Steuer.\n")
    run("import m.tsv --memory m")
    lines = "The Landlord pays the tax.\nThe Tenant pays the tax.\n"
    out, err = run("translate --memory m --from en --to de --decoder copy", lines)
    assert out == "Der Vermieter zahlt die Steuer.\n" * 2
    assert (err.startswith("retouche: line 2: "), "Tenant" in err, "line 1" in err) == (True, True, False)
