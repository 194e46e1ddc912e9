"""The Python client and `retouche watch`, against a real server, and the stream against its schema."""

import json

import jsonschema
import pytest

from backend.cli.main import main
from backend.client import Client, Job, RetoucheError
from backend.replay import replay
from tests.backend.server.client import VALVE
from tests.processes import free_port, http, open_store
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment

DEMO = Job("en", "fr", ["demo"])
BOLD = [
    {"code": "1", "kind": kind, "native": native} for kind, native in [("open", "<b>"), ("close", "</b>")]
]


def test_a_plugin_looks_up_repairs_and_confirms_past_any_proxy(server, tmp_path, monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{free_port()}")
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.setenv(name, "")
    job = Job("en", "fr", ["plugin"])
    (tmp_path / "old.tsv").write_text("en\tfr\nClose the valve.\tFermez la vanne.\n")
    with Client(server) as client:
        assert client.import_file(tmp_path / "old.tsv", "plugin")["added"] == 1
        suggestion = client.suggest("Open the valve.", job)
        assert (suggestion.kind, suggestion.match.score) == ("repaired", 75)
        assert replay(client.stream("Open the valve.", job)) == suggestion.target
        unit = client.confirm("Open the valve.", "Ouvrez le robinet.", job)
        assert [(match.id, match.score) for match in client.matches("Open the valve.", job, limit=1)] == [
            (unit, 100)
        ]


@pytest.mark.parametrize("ask", [Client.suggest, lambda *arguments: [*Client.stream(*arguments)]])
def test_a_refusal_and_a_server_that_is_down_are_errors_with_codes(server, ask):
    for url, code in ((server, "unknown_memory"), (f"http://127.0.0.1:{free_port()}", "unreachable")):
        with Client(url) as client, pytest.raises(RetoucheError) as raised:
            ask(client, "Stop.", Job("en", "fr", ["nowhere"]))
        assert raised.value.code == code


def test_every_kind_of_event_agrees_with_the_schema(server, client):
    schema = http.get(f"{server}/api/v1/stream.schema.json").json()
    jsonschema.Draft202012Validator.check_schema(schema)
    tagged = {**VALVE, "source": ["Open ", BOLD[0], "the", BOLD[1], " valve."]}
    requests = [
        tagged,
        {**tagged, "decoder": "parallel"},
        {**VALVE, "memories": []},
        {**VALVE, "memories": ["no"]},
    ]
    events = [event for at, fields in enumerate(requests) for event in client.ask(at, fields)]
    for event in events:
        jsonschema.validate(event, schema)
    assert {event["type"] for event in events} == {"start", "delete", "open", "fill", "done", "error"}
    jsonschema.validate({**tagged, "request": 1}, {"$defs": schema["$defs"], "$ref": "#/$defs/Suggest"})


def test_watch_shows_each_edit_of_a_servers_stream(server, capsys):
    assert main(["watch", "Open the valve.", "--memory", "demo", "--url", server]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert lines[:3] == [
        "Match   75% in demo",
        "Source  [-Close-]{+Open+} the valve.",
        "Was     Fermez la vanne.",
    ]
    assert lines[3] == "delete  [-Fermez-] la vanne."
    assert "Target  Ouvrez la vanne." in lines


def test_watch_needs_no_server_and_keeps_escape_sequences_from_the_terminal(home, capsys):
    with open_store(home) as store:
        store.confirm("only", Pair("en", "tlh"), Segment.of("Open it."), Segment.of("\x1b[2J[red]yIpoSmoH"))
    assert main(["watch", "Open it."]) == 0
    assert "Target  ␛[2J[red]yIpoSmoH" in capsys.readouterr().out
    assert main(["watch", "Open it.", "--json"]) == 0
    assert [json.loads(line)["type"] for line in capsys.readouterr().out.splitlines()] == ["start", "done"]
    assert main(["watch", "Open it.", "--memory", "other"]) == 2
