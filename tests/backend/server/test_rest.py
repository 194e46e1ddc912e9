import pytest
import socketio

from tests.backend.server.client import VALVE, Client
from tests.processes import http


def test_rest_gives_the_suggestion_that_the_stream_gives(server, client):
    start, *_, done = client.ask("streamed", VALVE)
    answer = http.post(f"{server}/api/v1/suggest", json=VALVE).json()
    assert (answer["target"], answer["kind"]) == (done["target"], done["kind"])
    assert (answer["model"], answer["match"]) == (start["model"], start["match"])


def test_a_confirmed_unit_is_found_by_the_next_look_up(server):
    bold = [
        {"code": "1", "kind": kind, "native": native} for kind, native in [("open", "<b>"), ("close", "</b>")]
    ]
    unit = {
        "from": "en",
        "to": "fr",
        "source": [bold[0], "Stop", bold[1]],
        "target": [bold[0], "Arrêt", bold[1]],
    }
    confirmed = http.post(f"{server}/api/v1/units", json={**unit, "memory": "client/é"})
    assert confirmed.status_code == 201

    asked = {**VALVE, "source": unit["source"], "memories": ["client/é"]}
    (match,) = http.post(f"{server}/api/v1/matches", json=asked).json()["matches"]
    assert (match["id"], match["score"], match["target"]) == (confirmed.json()["id"], 100, unit["target"])


def test_a_new_memory_is_listed(server):
    assert http.post(f"{server}/api/v1/memories", json={"name": "new", "from": "EN_us", "to": "de"}).ok
    memories = http.get(f"{server}/api/v1/memories").json()["memories"]
    assert {"name": "new", "pairs": [{"from": "en-US", "to": "de"}], "units": 0} in memories


@pytest.mark.parametrize(
    ("path", "request_options", "status", "code"),
    [
        ("suggest", {"json": {**VALVE, "memories": ["nowhere"]}}, 404, "unknown_memory"),
        ("suggest", {"json": [VALVE]}, 400, "bad_request"),
        ("suggest", {"data": "source=text"}, 400, "bad_request"),
        ("suggest", {"data": "{", "headers": {"Content-Type": "application/json"}}, 400, "bad_request"),
        (
            "suggest",
            {"data": "[" * 99_999, "headers": {"Content-Type": "application/json"}},
            400,
            "bad_request",
        ),
        ("suggest", {"json": {**VALVE, "source": "x" * 4_000_000}}, 413, "request_entity_too_large"),
        ("matches", {"json": {**VALVE, "limit": 0}}, 400, "bad_request"),
        (
            "units",
            {"json": {"memory": "m", "from": "en", "to": "fr", "source": "a", "target": " "}},
            400,
            "bad_segment",
        ),
        ("me", {}, 405, "method_not_allowed"),
        ("nothing", {}, 404, "not_found"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_errors_are_json(server, path, request_options, status, code):
    answer = http.post(f"{server}/api/v1/{path}", **request_options)
    assert (answer.status_code, answer.json()["error"]["code"]) == (status, code)


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://pages.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1"},
        {"Host": "pages.example"},
    ],
    ids=str,
)
def test_another_web_page_can_neither_read_nor_write(server, headers):
    unit = {"memory": "planted", "from": "en", "to": "fr", "source": "a", "target": "b"}
    assert http.get(f"{server}/api/v1/memories", headers=headers).status_code == 403
    assert http.get(f"{server}/socket.io/?EIO=4&transport=polling", headers=headers).status_code == 403
    assert http.post(f"{server}/api/v1/units", json=unit, headers=headers).status_code == 403
    assert "planted" not in http.get(f"{server}/api/v1/memories").text


def test_another_web_page_cannot_open_the_socket(server):
    with pytest.raises(socketio.exceptions.ConnectionError):
        Client(server, headers={"Origin": "http://pages.example"})
