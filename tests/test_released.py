"""A data folder that each release wrote opens whole, and exports the files that it exported then."""

import shutil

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


def test_its_glossary_and_key_are_there(released, capsys):
    capsys.readouterr()
    assert main(["glossary", "list"]) == main(["key", "list"]) == 0
    glossary, key = capsys.readouterr().out.splitlines()
    assert (glossary.split("\t")[0], key) == ("terms", "anna: writes the memory client")
