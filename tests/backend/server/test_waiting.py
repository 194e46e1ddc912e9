"""Nobody waits for someone else's job. What is held here stays held until the others have their answers."""

import threading
from contextlib import contextmanager

import gevent
import pytest
import requests
from werkzeug.test import Client

from backend.projects.pretranslation import Pretranslation
from backend.server.cat.relay import Upstream, create_relay
from backend.server.workers import JOB_THREADS, JOBS_ACCEPTED
from tests.backend.server.cat.tools import EN_ES, Tools
from tests.processes import PATIENCE
from tm_store.db.keys import Keys
from tm_store.search.section_index import SectionIndex

CLOSE, CIERRE = "Close the valve.", "Cierre la válvula."
PAIR = {"from": "en", "to": "es"}
SOUGHT = {"source": CLOSE, "memories": ["pumps"], **PAIR}


class Caller:
    def __init__(self, tools, name):
        keys = Keys(tools.store.database)
        self._client, self._key = tools.client, keys.create(name, {}, admin=True)
        tools.serve("pumps", key_id=keys.named(name).id, write_to="pumps")
        pasted = {"name": "manual", "text": CLOSE, "memories": ["pumps"], **PAIR}
        self.document = f"/api/v1/documents/{self.ask('POST', '/api/v1/documents/pasted', pasted).json['id']}"

    def begin(self, method, path, json=None, **options):
        headers = {"Authorization": f"Bearer {self._key}"}
        options |= {"method": method, "json": json, "headers": headers, "buffered": True}
        return gevent.spawn(self._client.open, path, **options)

    def ask(self, method, path, json=None, **options):
        answer = self.begin(method, path, json, **options).get(timeout=PATIENCE)
        assert answer.status_code < 300, (path, answer.text)
        return answer

    def upload(self):
        query = {"filename": "notes.txt", "memory": "pumps", **PAIR}
        return self.begin("POST", "/api/v1/documents", data=CLOSE, query_string=query)


@pytest.fixture
def tools(tmp_path, url):
    tools = Tools(tmp_path, url, rate_limit=0)
    with tools.store:
        tools.add(CLOSE, CIERRE)
        yield tools


def until(condition):
    with gevent.Timeout(PATIENCE):
        while not condition():
            gevent.sleep(0.01)


def queued(tools, name):
    return next(queue for queue in tools.workers.queues if queue.name == name)


def statuses(calls):
    return {call.get(timeout=PATIENCE).status_code for call in calls}


@contextmanager
def held(monkeypatch, owner, name):
    """Stops the calls of a method until the block ends. Gives the list of those that have begun."""
    method, release, begun = getattr(owner, name), threading.Event(), []

    def wait(*arguments):
        begun.append(arguments)
        release.wait()
        return method(*arguments)

    monkeypatch.setattr(owner, name, wait)
    try:
        yield begun
    finally:
        release.set()


def test_reads_and_exports_are_answered_while_writes_wait_for_the_lock(tools):
    anna = Caller(tools, "anna")
    for name in ("writes", "calls"):
        queued(tools, name).limit //= 25
    with tools.store.writing("imported"):
        waiting = [anna.upload() for _ in range(4)]
        for number in range(20):
            unit = {"source": f"Valve {number}", "target": f"Válvula {number}"}
            waiting.append(anna.begin("POST", "/api/v1/units", {"memory": "pumps", **PAIR, **unit}))
            waiting.append(anna.begin("PUT", f"/tmserver/en/es/unit/Pump {number}", {"target": "Bomba"}))
            until(lambda: len(queued(tools, "writes")) == len(waiting) - 4)
        assert statuses([anna.begin("DELETE", anna.document)]) == {503}

        assert anna.ask("POST", "/api/v1/matches", SOUGHT).json["matches"][0]["target"] == CIERRE
        assert anna.ask("POST", "/api/v1/suggest", SOUGHT).json["target"] == CIERRE
        assert anna.ask("GET", f"/tmserver/en/es/unit/{CLOSE}").json[0]["target"] == CIERRE
        anna.ask("POST", "/api/v1/concordance", {"text": "valve", "memories": ["pumps"], **PAIR})
        anna.ask("POST", "/api/v1/placeholders", {"texts": ["%s"]})
        anna.ask("POST", "/api/v1/terms/find", {"source": CLOSE, "glossaries": [], **PAIR})
        anna.ask("POST", f"{anna.document}/rows/0/check", {"target": CIERRE})
        anna.ask("POST", f"{anna.document}/check")
        for path in ("/health/ready", "/api/v1/me", "/api/v1/export?memory=pumps", f"{anna.document}/export"):
            anna.ask("GET", path)
        assert not any(call.ready() for call in waiting)
    assert statuses(waiting) <= {200, 201}
    assert len([*tools.store.units("pumps", EN_ES)]) == 41


def test_pretranslations_hold_up_neither_file_work_nor_those_of_another_key(tools, monkeypatch):
    anna, ben = Caller(tools, "anna"), Caller(tools, "ben")
    assert JOBS_ACCEPTED > JOB_THREADS
    with held(monkeypatch, Pretranslation, "batches") as begun:
        jobs = [anna.begin("POST", f"{anna.document}/pretranslate", {}) for _ in range(JOBS_ACCEPTED)]
        until(lambda: len(queued(tools, "jobs")) == JOBS_ACCEPTED and len(begun) == 2)
        assert statuses([anna.begin("POST", f"{anna.document}/pretranslate", {})]) == {503}
        for caller in (anna, ben):
            assert statuses([caller.upload()]) == {201}
            caller.ask("GET", f"{caller.document}/export")
            caller.ask("GET", "/api/v1/export?memory=pumps")
            caller.ask("POST", f"{caller.document}/analysis", {})
        monkeypatch.undo()
        assert ben.ask("POST", f"{ben.document}/pretranslate", {}).json["exact"] == 1
        assert not any(job.ready() for job in jobs[:2])
    assert statuses(jobs) == {200}


def test_keys_and_readiness_are_checked_while_look_ups_wait_for_an_index(tools, monkeypatch):
    anna = Caller(tools, "anna")
    with held(monkeypatch, SectionIndex, "read") as begun:
        waiting = [anna.begin("POST", "/api/v1/matches", SOUGHT) for _ in range(20)]
        until(lambda: len(begun) == 16)
        anna.ask("GET", "/health/ready")
        anna.ask("GET", "/api/v1/me")
    assert statuses(waiting) == {200}


def test_the_relay_passes_look_ups_while_its_writes_wait(monkeypatch):
    upstream, answer = Upstream("http://127.0.0.1", None), requests.Response()
    answer.status_code = 200
    monkeypatch.setattr(upstream, "send", lambda *_: answer)
    relay, path = Client(create_relay(upstream)), f"/tmserver/en/es/unit/{CLOSE}"
    with held(monkeypatch, upstream, "send") as begun:
        waiting = [gevent.spawn(relay.put, path, json={"target": CIERRE}) for _ in range(16)]
        until(lambda: len(begun) == 16)
        monkeypatch.setattr(upstream, "send", lambda *_: answer)
        assert statuses([gevent.spawn(relay.get, path)]) == {200}
    assert statuses(waiting) == {200}


def test_stopping_waits_for_the_writes_that_wait(tools):
    anna = Caller(tools, "anna")
    with tools.store.writing("imported"):
        unit = {"memory": "pumps", "source": "Stop.", "target": "Pare.", **PAIR}
        confirm = anna.begin("POST", "/api/v1/units", unit)
        until(lambda: len(queued(tools, "writes")))
        stopping = gevent.spawn(tools.workers.finish_writes)
        until(lambda: queued(tools, "writes").closed)
        assert not stopping.ready()
    stopping.get(timeout=PATIENCE)
    assert statuses([confirm]) == {201}
