"""A data folder that each release wrote opens whole, and exports the files that it exported then."""

import shutil
from zipfile import ZipFile

import pytest

from backend.cli.main import main
from tests.conftest import ROOT

RELEASED = ROOT / "tests/fixtures/released/5339097"


@pytest.fixture(params=["opened", "restored"])
def released(request, home):
    if request.param == "opened":
        shutil.copytree(RELEASED / "home", home, dirs_exist_ok=True)
    else:
        assert main(["restore", str(RELEASED / "home/retouche.db")]) == 0


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("client.tsv", "export --memory client"),
        ("manual.fr.xlf", "documents export 1"),
        # Its rows were cut after "im 2." and "inkl.", and must fit their file whatever today's rules say.
        ("brief.en.txt", "documents export 2"),
    ],
)
def test_it_exports_the_same_file(released, tmp_path, name, command):
    assert main([*command.split(), "-o", str(tmp_path / name)]) == 0
    assert (tmp_path / name).read_bytes() == (RELEASED / name).read_bytes()


@pytest.mark.parametrize(("document", "name"), [("1", "odd.fr.docx"), ("2", "page.fr.xlf")])
def test_rows_that_would_now_be_cut_otherwise_export_as_they_did(tmp_path, document, name):
    """They hold hidden text, half of a tracked join, a drop cap alone, item numbers and a whole web page."""

    def content(path):
        if path.suffix != ".docx":
            return path.read_bytes()
        with ZipFile(path) as package:
            return {member: package.read(member) for member in package.namelist()}

    assert main(["restore", str(RELEASED / "cut-otherwise/retouche.db")]) == 0
    assert main(["documents", "export", document, "-o", str(tmp_path / name)]) == 0
    assert content(tmp_path / name) == content(RELEASED / "cut-otherwise" / name)


def test_its_glossary_and_key_are_there(released, capsys):
    capsys.readouterr()
    assert main(["glossary", "list"]) == main(["key", "list"]) == 0
    glossary, key = capsys.readouterr().out.splitlines()
    assert (glossary.split("\t")[0], key) == ("terms", "anna: writes the memory client")
