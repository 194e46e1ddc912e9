import io
import json

import pytest

from backend.cli.main import main
from tests.backend.api import open_api
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment
from tm_store.text.unit import Context

ASKED = {"memories": ["m"], "from": "en", "to": "fr"}


@pytest.fixture
def api():
    with open_api() as api:
        for target, context in (("État ouvert", Context("Valve", "", "state")), ("Ouvrir", Context("File"))):
            api.store.confirm("m", Pair("en", "fr"), Segment.of("Open"), Segment.of(target), context=context)
        yield api


def test_match_takes_context_from_flags_or_from_the_other_lines(api, monkeypatch, capsys):
    def best(lines, *flags):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(lines.encode())))
        assert main(["match", "--memory", "m", "--from", "en", "--to", "fr", "--json", *flags]) == 0
        found = map(json.loads, capsys.readouterr().out.splitlines())
        return [(matches[0]["target"], matches[0]["score"]) for matches in found if matches]

    assert best("Open\n") == [("Ouvrir", 100)]
    assert best("Open\n", "--key", "state") == best("Open\n", "--before", "Valve") == [("État ouvert", 101)]
    assert best("File\nOpen\nValve\n\nOpen\n", "--document") == [("Ouvrir", 101), ("État ouvert", 101)]


def test_the_concordance_command(api, capsys):
    assert main(["concordance", "état", "--memory", "m"]) == 0
    assert capsys.readouterr().out == "m\tOpen\tÉtat ouvert\n"
    assert main(["concordance", "état", "--memory", "m", "--side", "source", "--json"]) == 0
    assert capsys.readouterr() == ("[]\n", "No unit holds 'état'.\n")
    assert main(["concordance", " ", "--memory", "m"]) == 2


def test_the_routes_give_context_matches_and_runs_to_highlight(api):
    first, second = api("POST", "/matches", ASKED | {"source": "Open", "context": {"key": "state"}})[
        "matches"
    ]
    assert (first["target"], first["score"], second["score"]) == ("État ouvert", 101, 100)
    found = api("POST", "/concordance", ASKED | {"text": "OUV", "limit": 1})
    assert found["more"]
    assert [(run["text"], run["hit"]) for run in found["units"][0]["target_runs"]] == [
        ("Ouv", True),
        ("rir", False),
    ]
    assert api.send("POST", "/concordance", ASKED | {"text": ""}).status_code == 400
