"""A real server with keys: the stream, its log, and its shutdown."""

import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
import socketio

from backend import client as plugin
from tests.backend.server.client import Client
from tests.processes import PATIENCE, RETOUCHE, http, open_store, running, wait_until
from tm_store.db.keys import Keys
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment

# A pair with no model, so that none is loaded.
ASKING = {"source": "Close the Zanzibar valve.", "from": "en", "to": "tlh", "memories": ["acme"]}


@pytest.fixture
def team(home):
    with open_store(home) as store:
        store.confirm("acme", Pair("en", "tlh"), Segment.of(ASKING["source"]), Segment.of("yISoQmoH"))
        keys = Keys(store.database)
        secrets = {name: keys.create(name, {("memory", name): "write"}) for name in ("acme", "other")}
        command = (*RETOUCHE, "serve", "--port", "0", "--allow-origin", "http://localhost:8000")
        with running(*command, home=home, stderr=subprocess.PIPE) as process:
            process.store, process.keys, process.secrets = store, keys, secrets
            yield process


def test_the_stream_asks_for_a_key_at_every_request(team):
    for auth in (None, {"key": "rt_wrong"}, {"key": 7}):
        with pytest.raises(socketio.exceptions.ConnectionError):
            Client(team.url, auth=auth)
    with plugin.Client(team.url, "rt_wrong") as refused, pytest.raises(plugin.RetoucheError, match="revoked"):
        next(refused.stream("Stop.", plugin.Job("en", "tlh")))
    with Client(team.url, auth={"key": team.secrets["other"]}) as stranger:
        for fields in (
            ASKING,
            {**ASKING, "memories": ["nowhere"]},
            {**ASKING, "memories": [], "glossaries": ["acme"]},
        ):
            assert [event.get("code") for event in stranger.ask(len(stranger.events), fields)] == [
                "forbidden"
            ]
        own = {"Authorization": f"Bearer {team.secrets['acme']}"}
        with Client(team.url, headers=own, websocket_origin="http://localhost:8000") as owner:
            assert owner.ask(1, ASKING)[-1]["target"] == "yISoQmoH"
            team.keys.revoke("acme")
            assert [event.get("code") for event in owner.ask(2, ASKING)] == ["unauthorised"]
        assert {event["type"] for event in stranger.events} == {"error"}


def test_shutdown_answers_the_write_in_hand_and_the_log_holds_no_text_or_key(team):
    own = {"Authorization": f"Bearer {team.secrets['acme']}"}
    with socket.create_connection(("127.0.0.1", urlsplit(team.url).port)) as raw:
        raw.sendall(f"GET /translate?q=Zanzibar valve&key={team.secrets['acme']} HTTP/1.1\r\n\r\n".encode())
        assert b"400" in raw.recv(100)

    def waiting():
        return 'queue="calls"} 1.0' in http.get(f"{team.url}/metrics", headers=own).text

    def refused():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", urlsplit(team.url).port)) != 0

    unit = {"memory": "acme", "from": "en", "to": "tlh", "source": "Stop.", "target": "mev."}
    with ThreadPoolExecutor() as pool:
        with team.store.writing("acme"):  # The server's write has to wait for this one.
            writing = pool.submit(http.post, f"{team.url}/api/v1/units", json=unit, headers=own)
            for _ in range(3):  # The first sighting may be of the check of its key.
                wait_until(waiting)
            team.send_signal(signal.SIGTERM)
            wait_until(refused)
        assert writing.result(PATIENCE).status_code == 201
    assert team.wait(PATIENCE) == 0
    assert [unit.target.text for unit in team.store.units("acme")] == ["yISoQmoH", "mev."]
    log = team.stderr.read()
    assert ("not valid HTTP" in log, "Zanzibar" in log, team.secrets["acme"] in log) == (True, False, False)
