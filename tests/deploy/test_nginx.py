"""Two backends on one PostgreSQL, and the editor, behind nginx. One test, since they are slow to start."""

import json
import re
import threading
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace
from urllib.parse import quote

import pytest
import requests
import socketio

from backend import client as plugin
from backend.replay import replay
from tests.backend.server.client import LONG, Client
from tests.deploy.nginx import certificate, nginx
from tests.processes import PATIENCE, RETOUCHE, Session, free_port, http, running, wait_until
from tm_store.db.keys import Keys
from tm_store.memory.store import Store

# No model repairs this pair, so only the backend that is killed has to load one.
PAIR = {"from": "en", "to": "eo"}
SECRET_WORD = "Quenching"


@contextmanager
def deployed(folder, database):
    ports = {port: free_port() for port in (443, 8443, 8760)}
    with ExitStack() as stack:
        log = stack.enter_context((folder / "retouche.log").open("w"))
        store = stack.enter_context(Store(database))
        key = Keys(store.database).create("anna", {}, admin=True)
        serve = (*RETOUCHE, "serve", "--port", "0", "--rate-limit", "0")
        backends = {
            port: stack.enter_context(
                running(*serve, home=folder / str(port), stderr=log, RETOUCHE_DATABASE_URL=database)
            )
            for port in (8771, 8772)
        }
        ports |= {port: int(backend.url.rpartition(":")[2]) for port, backend in backends.items()}
        ports[8501] = free_port()
        session = stack.enter_context(Session())
        session.verify = certificate(folder)
        stack.enter_context(nginx(folder, ports))
        start = (*RETOUCHE, "start", "--port", str(ports[8501]), "--no-browser")
        inner = f"http://127.0.0.1:{ports[8760]}"
        editor = stack.enter_context(
            running(*start, home=folder / "editor", stderr=log, RETOUCHE_BACKEND_URL=inner)
        )
        yield SimpleNamespace(
            api=f"https://127.0.0.1:{ports[8443]}",
            pages=f"https://127.0.0.1:{ports[443]}",
            inner=inner,
            local_editor=editor.url,
            backends=[*backends.values()],
            https=session,
            key=key,
            bearer={"Authorization": f"Bearer {key}"},
            store=store,
            folder=folder,
        )


def call(team, url, method, path, body=None):
    answer = team.https.request(method, f"{url}/api/v1/{path}", json=body, headers=team.bearer)
    assert answer.ok, answer.text
    return answer.json()


def confirm(team, url, source):
    call(team, url, "POST", "units", {"memory": "acme", **PAIR, "source": source, "target": source.upper()})


def stored(team, url, source):
    found = call(team, url, "POST", "matches", {"memories": ["acme"], **PAIR, "source": source, "min": 100})
    return [match["target"] for match in found["matches"]]


def each_backend_matches_what_the_other_confirmed(team):
    first, second = (backend.url for backend in team.backends)
    for number, (writer, reader) in enumerate([(first, second), (second, first)] * 2):
        source = f"{SECRET_WORD} tank {number} is full."
        confirm(team, writer, source)
        assert stored(team, reader, source) == stored(team, team.api, source) == [source.upper()]


def a_text_in_the_path_arrives_as_it_was_sent(team):
    call(team, team.api, "PUT", "served", {"memories": ["acme"]})
    for source in (f"{SECRET_WORD} a//b/../c 100%25 ?#\n.", f"{SECRET_WORD} " + "阀门 " * 1000 + "."):
        confirm(team, team.api, source)
        for url in (team.api, team.pages):
            answer = team.https.get(f"{url}/key/{team.key}/tmserver/en/eo/unit/{quote(source, safe='')}")
            assert (answer.json()[0]["source"], answer.json()[0]["quality"]) == (source, 100)


def a_large_upload_passes_and_its_progress_is_streamed(team):
    def chunks():
        yield b'<tmx version="1.4"><header srclang="en"/><body>'
        yield from [b"<!--" + b" " * 100_000 + b"-->"] * 50
        yield b'<tu><tuv xml:lang="en"><seg>Go.</seg></tuv><tuv xml:lang="eo"><seg>Iru.</seg></tuv></tu>'
        yield b"</body></tmx>"

    headers = team.bearer | {"Accept": "application/x-ndjson"}
    url = f"{team.pages}/api/v1/imports?filename=large.tmx&memory=acme"
    with team.store.database.writing() as held:
        # The import cannot end while this lock is held, so the first line cannot have waited for its end.
        held.exec_driver_sql("SELECT * FROM clock FOR UPDATE")
        lines = team.https.post(url, chunks(), headers=headers, stream=True, timeout=PATIENCE).iter_lines(
            None
        )
        assert "progress" in json.loads(next(lines))
    assert "result" in json.loads([*lines][-1])
    assert stored(team, team.api, "Go.") == ["Iru."]


def training_goes_to_the_first_backend(team):
    def calls(backend):
        metrics = http.get(f"{backend.url}/metrics", headers=team.bearer).text
        return re.findall(r'requests_total\{route="GET /api/v1/(?:trainings|models)".* (\S+)', metrics)

    for url in (team.api, f"{team.api}/key/{team.key}", team.pages):
        for path in ("trainings", "models"):
            call(team, url, "GET", path)
    assert [calls(backend) for backend in team.backends] == [["3.0", "3.0"], []]


def the_editor_signs_in_and_streams_over_tls(team):
    own = {"Origin": team.pages}
    assert team.https.get(team.pages).url == f"{team.pages}/sign-in"
    assert team.https.post(f"{team.pages}/sign-in", {"key": team.key}, headers=own).url == f"{team.pages}/"
    (cookie,) = (cookie for cookie in team.https.cookies if cookie.name == "retouche_key")
    assert cookie.secure
    assert team.https.get(f"{team.pages}/api/v1/me").json()["name"] == "anna"
    for url in (team.pages, team.api):
        with plugin.Client(url, team.key, ca_file=team.https.verify) as client:
            *_, done = client.stream("Go.", plugin.Job("en", "eo", ["acme"]))
        assert done["target"] == "Iru."
    team.https.cookies.clear()
    for url in (team.pages, team.api):
        for origin, status in ((url, 200), ("https://127.0.0.1", 403)):
            headers = team.bearer | {"Origin": origin}
            assert team.https.get(f"{url}/api/v1/me", headers=headers).status_code == status


def polling_is_refused_in_words(team):
    answer = team.https.get(f"{team.api}/socket.io/?EIO=4&transport=polling")
    assert answer.status_code == 400
    assert "websocket" in answer.json()["error"]["message"]


def a_killed_backend_loses_nothing_and_its_client_comes_back(team):
    def connected(backend):
        return "retouche_connections 1.0" in http.get(f"{backend.url}/metrics", headers=team.bearer).text

    confirmed, killed = [], threading.Event()

    def keep_confirming():
        while not killed.is_set():
            source = f"{SECRET_WORD} pipe {len(confirmed)} leaks."
            try:
                confirm(team, victim.url, source)
            except requests.RequestException:
                return
            confirmed.append(source)

    # nginx's plain port to the same backends: this library's threads now and then break a TLS connection.
    with Client(team.inner, reconnection=True, auth={"key": team.key}) as client:
        wait_until(lambda: sum(map(connected, team.backends)) == 1)
        survivor, victim = sorted(team.backends, key=connected)
        client.send(1, {**LONG, "memories": [], "source": " ".join([LONG["source"]] * 8)})
        client.wait_for_a_step(1)
        writer = threading.Thread(target=keep_confirming)
        writer.start()
        wait_until(lambda: len(confirmed) >= 3)
        victim.kill()
        killed.set()
        writer.join()
        wait_until(lambda: connected(survivor) and client.socket.connected)
        assert client.of(1)[-1]["type"] not in ("done", "error")
        events = client.ask(2, {"source": confirmed[-1], **PAIR, "memories": ["acme"]})
        assert replay(events) == confirmed[-1].upper()
    for source in confirmed:
        assert stored(team, team.api, source) == [source.upper()]
    for _ in range(3):
        assert team.https.get(f"{team.api}/key/{team.key}/tmserver/en/eo/unit/{SECRET_WORD}").ok


def with_its_keys_cleared_it_answers_only_its_own_machine(team):
    Keys(team.store.database).clear()
    # Here even the Host is a loopback address: only nginx's mark tells that the caller is not local.
    for url in (f"{team.api}/api/v1/memories", f"{team.pages}/api/v1/memories", team.pages):
        assert team.https.get(url, headers={"Retouche-Remote": ""}).status_code == 403
    for url in (team.api, team.pages):
        with pytest.raises(socketio.exceptions.ConnectionError):
            Client(url, session=team.https)
    assert http.get(f"{team.local_editor}/api/v1/memories").ok


def the_logs_hold_no_text_and_no_key(team):
    for backend in team.backends:
        backend.kill()
        backend.wait()
    address = f"{team.api}/key/{team.key}/tmserver/en/eo/unit/{SECRET_WORD}?q={SECRET_WORD}"
    assert team.https.get(address).status_code == 502
    assert team.https.get(address + "x" * 140_000).status_code == 414
    wait_until(lambda: " 414 " in (team.folder / "access.log").read_text())
    logs = "".join((team.folder / f"{name}.log").read_text() for name in ("access", "error", "retouche"))
    assert "upstream_status=502" in logs
    for private in (SECRET_WORD, team.key, "acme", "tmserver"):
        assert private.lower() not in logs.lower()


def test_two_backends_and_the_editor_behind_nginx(postgresql, tmp_path):
    with postgresql.database() as database, deployed(tmp_path, database) as team:
        each_backend_matches_what_the_other_confirmed(team)
        a_text_in_the_path_arrives_as_it_was_sent(team)
        a_large_upload_passes_and_its_progress_is_streamed(team)
        training_goes_to_the_first_backend(team)
        the_editor_signs_in_and_streams_over_tls(team)
        polling_is_refused_in_words(team)
        a_killed_backend_loses_nothing_and_its_client_comes_back(team)
        with_its_keys_cleared_it_answers_only_its_own_machine(team)
        the_logs_hold_no_text_and_no_key(team)
