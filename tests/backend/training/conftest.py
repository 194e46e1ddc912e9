import io
import sys

import pytest

from backend.cli.main import main
from tests import tiny

EN_FR = ("--from", "en", "--to", "fr")
TRAIN = ("train", "--memory", "manual", *EN_FR, "--batch-tokens", "400", "--json")


@pytest.fixture
def retouche(capsys, monkeypatch):
    def run(*arguments, stdin="", status=0):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        assert main([str(argument) for argument in arguments]) == status, capsys.readouterr().err
        return capsys.readouterr()

    return run


@pytest.fixture
def manual(retouche, tmp_path):
    def load(units=tiny.UNITS):
        path = tmp_path / "manual.tsv"
        path.write_text("".join(f"{source}\t{target}\n" for source, target in units), encoding="utf-8")
        retouche("import", path, "--memory", "manual", *EN_FR)

    return load
