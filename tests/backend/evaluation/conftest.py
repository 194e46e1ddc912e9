import json

import pytest

from backend.cli.main import main


@pytest.fixture
def command(capsys, monkeypatch):
    monkeypatch.setenv("RETOUCHE_ENGINE", "torch")  # Preparing int8 would take longer than the tests.

    def run(*arguments, status=0):
        ended = main([str(argument) for argument in arguments])
        printed = capsys.readouterr()
        assert ended == status, printed.err
        return " ".join((printed.err if status else printed.out).split())

    return run


@pytest.fixture
def report(command, tmp_path, monkeypatch):
    """The whole report of `retouche evaluate`, with its scores by slice and system."""
    monkeypatch.setattr("nat_core.evaluation.metrics.RESAMPLES", 100)

    def run(*arguments):
        printed = json.loads(command("evaluate", *arguments, "--json", "--report", tmp_path / "report.json"))
        saved = json.loads((tmp_path / "report.json").read_text(encoding="utf-8"))
        assert len(saved["scores"]) == len(printed)
        return saved | {"by": {(row["slice"], row["system"]): row for row in saved["scores"]}}

    return run
