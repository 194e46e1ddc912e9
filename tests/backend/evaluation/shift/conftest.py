import json

import pytest

from backend.cli.main import main


@pytest.fixture
def evaluate(capsys):
    """Runs the command, and gives its rows by system and slice."""

    def run(*arguments):
        status = main(["evaluate", *map(str, arguments), "--json"])
        printed, run.messages = capsys.readouterr()
        assert status == 0, run.messages
        return {(row["system"], row["slice"]): row for row in json.loads(printed)}

    return run


@pytest.fixture
def refusal(capsys):
    def run(*arguments):
        assert main(["evaluate", *map(str, arguments)]) == 2
        printed, message = capsys.readouterr()
        assert not printed
        return message

    return run
