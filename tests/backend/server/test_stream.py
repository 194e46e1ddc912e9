from collections import Counter

import pytest
from prometheus_client.parser import text_string_to_metric_families

from backend import demo
from backend.client import Client as PythonClient
from backend.client import Job
from backend.decoders import DECODERS
from backend.replay import replay, trimmed
from backend.server.sockets import MAX_IN_FLIGHT
from tests.backend.server import client as samples
from tests.backend.server.client import VALVE, Client
from tests.processes import http

# The server decodes ahead of its client, and must still be at work when a cancel arrives.
LONG = {**samples.LONG, "source": " ".join([samples.LONG["source"]] * 8)}


@pytest.mark.parametrize("decoder", DECODERS)
def test_replaying_the_events_gives_the_final_target(client, decoder):
    for number, source in enumerate(demo.document()):
        events = client.ask(number, {**VALVE, "source": source.to_wire(), "decoder": decoder})
        assert [events[0]["type"], events[-1]["type"]] == ["start", "done"], events[-1]
        assert {event["v"] for event in events} == {1}
        assert replay(events) == trimmed(events[-1]["target"])


def test_a_step_arrives_before_decoding_ends(client):
    client.send("long", LONG)
    client.wait_for_a_step("long")
    events = client.cancel("long")
    # Had the steps been sent only after decoding, `done` would have come with them.
    assert events[1]["type"] in ("delete", "open")
    assert events[-1]["code"] == "cancelled"

    client.ask("next", VALVE)
    assert client.of("long") == events


def test_a_look_up_and_a_repair_finish_while_another_client_decodes(server, client):
    with Client(server) as other:
        client.send("long", LONG)
        client.wait_for_a_step("long")
        matches = http.post(f"{server}/api/v1/matches", json=VALVE).json()["matches"]
        repair = other.ask("short", VALVE)
        assert client.cancel("long")[-1]["code"] == "cancelled"
    assert matches[0]["source"] == "Close the valve."
    assert repair[-1]["type"] == "done"
    assert {event["request"] for event in other.events} == {"short"}
    assert {event["request"] for event in client.events} == {"long"}


def test_a_cancel_after_the_end_gets_no_answer(client):
    events = client.ask("first", VALVE)
    client.socket.emit("cancel", {"request": "first"})
    client.ask("second", VALVE)
    assert client.of("first") == events


def test_requests_in_flight_are_bounded(client):
    for number in range(MAX_IN_FLIGHT):
        client.send(number, LONG)
    assert client.ask("one too many", VALVE)[-1]["code"] == "too_many_requests"
    assert [client.cancel(number)[-1]["code"] for number in range(MAX_IN_FLIGHT)] == [
        "cancelled"
    ] * MAX_IN_FLIGHT
    assert client.ask("after", VALVE)[-1]["type"] == "done"


def test_the_socket_rest_and_the_python_client_pass_the_priority_on(server, client):
    def batches():
        families = text_string_to_metric_families(http.get(f"{server}/metrics").text)
        values = [each for family in families for each in family.samples]
        return Counter({s.labels["priority"]: s.value for s in values if s.name.endswith("_requests_sum")})

    before = batches()
    target = client.ask("ahead", {**VALVE, "priority": "prefetch"})[-1]["target"]
    with PythonClient(server) as rest:
        assert rest.suggest(VALVE["source"], Job("en", "fr", ["demo"]), priority="batch").target == target
    assert batches() - before == {"prefetch": 1, "batch": 1}


def test_an_id_used_again_cancels_its_first_request(client):
    def endings():
        return {event.get("code", "done") for event in client.events if event["type"] in ("done", "error")}

    client.send("twice", LONG)
    client.send("twice", VALVE)
    client.wait(lambda: len(endings()) == 2)
    assert endings() == {"cancelled", "done"}


def test_a_rejected_edit_does_not_come_back(client):
    edit = client.ask("free", VALVE)[-1]["edits"][0]
    pin = {"start": edit["start"], "end": edit["end"], "rejected": edit["inserted"]}
    target = client.ask("pinned", {**VALVE, "pinned": [pin]})[-1]["target"]
    assert edit["deleted"].strip() in target


@pytest.mark.parametrize(
    ("fields", "code", "named"),
    [
        ({"memories": ["nowhere"]}, "unknown_memory", "nowhere"),
        ({"to": "ja"}, "unknown_pair", "ja"),
        ({"to": "French!"}, "bad_language", "French!"),
        ({"source": "word " * 300_000}, "segment_too_long", "limit"),
        ({"source": 12}, "bad_segment", "segment"),
        ({"source": "\ud83d"}, "bad_segment", "surrogate"),
        ({"memories": ["\ud83d"]}, "bad_request", "memories.0"),
        ({"memories": "demo"}, "bad_request", "memories"),
        ({"memory": "demo"}, "bad_request", "memory"),
        ({"priority": "urgent"}, "bad_request", "prefetch"),
        ({"decoder": "beam"}, "bad_request", "sequential"),
        ({"pinned": [{"start": -1, "end": True}]}, "bad_request", "pinned.0.end"),
        ({"context": {"key": 3}}, "bad_request", "context.key"),
        ({"match": 987_654}, "unknown_match", "987654"),
        ({"glossaries": ["terms"]}, "unknown_glossary", "terms"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_request_gets_one_clear_error_and_the_connection_lives(client, fields, code, named):
    (error,) = client.ask("bad", {**VALVE, **fields})
    assert (error["type"], error["code"]) == ("error", code)
    assert named in error["message"]
    assert client.ask("good", {**VALVE, "decoder": "copy"})[-1]["target"] == "Fermez la vanne."


@pytest.mark.parametrize("event", ["suggest", "cancel"])
@pytest.mark.parametrize("payload", [None, "text", ("two", "arguments"), {}, {"request": ["list"]}], ids=str)
def test_a_message_without_an_id_is_answered_under_null(client, event, payload):
    client.socket.emit(event, payload)
    assert client.finish(None)[0]["code"] == "bad_request"
    assert client.socket.connected


def test_long_polling_gets_the_same_stream(server):
    with Client(server, transports=["polling"]) as client:
        events = client.ask("polled", VALVE)
    assert replay(events) == trimmed(events[-1]["target"])
