"""Keys as an administrator makes them and a client sends them. test_access.py has each route's rights."""

import base64
import json
import logging

import pytest

from backend.cli.main import main
from backend.errors import UserError
from backend.server.auth import Auth
from backend.server.workers import Queue
from tm_store.db.keys import Keys
from tm_store.memory.store import Store


@pytest.fixture
def key(capsys):
    def run(*arguments, status=0):
        assert main(["key", *arguments]) == status
        printed = capsys.readouterr()
        return (printed.err if status else printed.out).strip()

    return run


def bearer(secret):
    return {"Authorization": f"Bearer {secret}"}


def test_the_first_key_locks_the_server_and_revoking_it_does_not_unlock_it(api, key):
    assert api("GET", "/me") == {"name": None, "admin": True, "grants": []}
    secret = key("create", "anna", "--write", "pumps")
    assert api.send("GET", "/me").status_code == 401
    assert api("GET", "/me", headers=bearer(secret))["name"] == "anna"
    key("revoke", "anna")
    assert [api.send("GET", "/me", headers=headers).status_code for headers in (None, bearer(secret))] == [
        401,
        401,
    ]
    assert [api.client.get(path).status_code for path in ("/health", "/health/ready", "/metrics")] == [
        200,
        200,
        401,
    ]
    key("clear")
    assert api("GET", "/me")["name"] is None


def test_the_database_holds_no_secret(key, home):
    secret = key("create", "anna")
    assert not any(secret[3:].encode() in path.read_bytes() for path in home.iterdir())
    assert secret not in key("list", "--json")


def test_rights_can_be_changed(key):
    key("create", "anna", "--read", "a", "--write", "b", "--read-glossary", "a")
    key("grant", "anna", "--write", "a", "--remove", "b")
    (listed,) = json.loads(key("list", "--json"))
    assert sorted(listed["rights"], key=str) == [
        {"glossary": "a", "right": "read"},
        {"memory": "a", "right": "write"},
    ]
    assert "already" in key("create", "anna", status=2)
    assert "no key named 'bob'" in key("revoke", "bob", status=2)


def test_a_key_can_come_as_a_password_or_in_the_path(api, key):
    secret = key("create", "anna")
    basic = {"Authorization": "Basic " + base64.b64encode(f"anyone:{secret}".encode()).decode()}
    assert api("GET", "/me", headers=basic)["name"] == "anna"
    assert api.client.get(f"/key/{secret}/api/v1/me").json["name"] == "anna"
    assert api.client.get("/key/rt_wrong/api/v1/me").status_code == 401


@pytest.mark.parametrize("headers", [{"Host": "team.example"}, {"Retouche-Remote": "1"}], ids=str)
def test_another_machine_is_served_only_with_a_key(api, key, headers):
    assert api.send("GET", "/me", headers=headers).status_code == 403
    secret = key("create", "anna")
    assert api.send("GET", "/me", headers=headers).status_code == 401
    assert api.send("GET", "/me", headers=headers | bearer(secret)).status_code == 200


@pytest.mark.parametrize(
    "headers", [{"Origin": "http://pages.example"}, {"Sec-Fetch-Site": "cross-site"}], ids=str
)
def test_another_web_page_is_refused_even_with_a_key(api, key, headers):
    assert api.send("GET", "/me", headers=headers | bearer(key("create", "anna"))).status_code == 403


def test_each_key_has_its_own_rate_which_recovers(url):
    now = [0.0]
    with Store(url) as store:
        admission = Auth(store, per_minute=60, clock=lambda: now[0])
        anna, bob = (
            admission.identify(Keys(store.database).create(name, {}), local=False) for name in ("anna", "bob")
        )
    for _ in range(10):
        admission.charge(anna)
    with pytest.raises(UserError, match="60 requests a minute"):
        admission.charge(anna)
    admission.charge(bob)
    now[0] += 1
    admission.charge(anna)


def test_a_full_queue_refuses_until_there_is_room():
    queue = Queue("repairs", 1)
    with queue.place(), pytest.raises(UserError, match="1 repairs waiting"), queue.place():
        pass
    with queue.place():
        assert len(queue) == 1


def test_a_fault_is_logged_and_counted_without_the_text(api, monkeypatch, caplog):
    def lookup(source, *_rest):
        raise KeyError(source.text)

    monkeypatch.setattr(api.store, "lookup", lookup)
    text = "The merger closes on Monday."
    with caplog.at_level(logging.DEBUG):
        answer = api.send(
            "POST", "/matches", {"source": text, "from": "en", "to": "fr", "memories": ["acme"]}
        )
    metrics = api.client.get("/metrics").text
    assert (answer.status_code, "KeyError" in caplog.text) == (500, True)
    assert 'retouche_requests_total{route="POST /api/v1/matches",status="500"} 1.0' in metrics
    assert not any(word in caplog.text + metrics for word in ("merger", "acme"))


def test_a_memory_that_does_not_exist_yet_does_not_name_the_others(api, key):
    api("POST", "/memories", {"name": "acme", "from": "en", "to": "fr"})
    asking = {"source": "Stop.", "from": "en", "to": "fr", "memories": ["mine"]}
    assert "The memories are: acme" in api.send("POST", "/matches", asking).text
    answer = api.send("POST", "/matches", asking, headers=bearer(key("create", "anna", "--write", "mine")))
    assert answer.json["error"]["message"] == "There is no memory named 'mine'."
