"""Who gets into `retouche start`: with keys, in a real browser, and without them."""

import socket
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from backend.client import Client, Job
from tests.processes import PATIENCE, RETOUCHE, http, open_store, running
from tests.ui.editor_page import FINISHED
from tm_store.keys import Keys

STREAMLIT_PATHS = ("/", "/memories", "/_stcore/host-config", "/_stcore/metrics", "/media/1.tmx")
PUBLIC_PATHS = ("/sign-in", "/sign-out", "/editor/main.js", "/static/", "/_stcore/health", "/health")
RELAYED_PATHS = ("/api/v1/memories", "/metrics", "/listPairs", "/key/0/tmserver/en/fr/unit/valve")
UPLOAD, SOCKETS = "/_stcore/upload_file/1/2", ("/_stcore/stream", "/socket.io/?EIO=4&transport=websocket")

OPENS = """path => new Promise((resolve) => {
  const socket = new WebSocket(`ws://${location.host}${path}`, "streamlit");
  socket.onopen = () => resolve(true);
  socket.onerror = () => resolve(false);
})"""


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    """Not the shared `product`, which keys would lock, and which waits for a model."""
    home = tmp_path_factory.mktemp("keyed")
    with running(*RETOUCHE, "start", "--port", "0", "--no-browser", home=home) as process:
        process.home = home
        yield process


@pytest.fixture
def keys(started):
    with open_store(started.home) as store:
        yield Keys(store)
        Keys(store).clear()


def add_job(url, key, name):
    """No model repairs this pair, so none is loaded."""
    job = Job("en", "eo", [name])
    with Client(url, key) as client:
        client.confirm("Open the red valve.", f"Malfermu la valvon de {name}.", job)
        rows = [{"source": "Open the blue valve."}]
        pasted = {"name": f"{name} manual", **job.pair(), "memories": [name], "rows": rows}
        client.call("POST", "/documents/pasted", json=pasted)


def sign_in(page, key):
    page.get_by_label("Your key").fill(key)
    page.keyboard.press("Enter")


def test_each_key_signs_in_to_its_own_work_and_nobody_else_gets_in(page, started, keys):
    url = started.url
    acme, globex = (keys.create(name, {("memory", name): "write"}) for name in ("acme", "globex"))
    add_job(url, acme, "acme")
    add_job(url, globex, "globex")

    page.goto(url)
    expect(page).to_have_url(f"{url}/sign-in")
    sign_in(page, "rt_wrong")
    expect(page.get_by_role("alert")).to_have_text("This key is unknown or has been revoked.")
    assert not page.evaluate(OPENS, SOCKETS[0])
    assert page.request.put(url + UPLOAD, data="text", max_redirects=0).status == 303
    for path in STREAMLIT_PATHS:
        assert page.request.get(url + path).url == f"{url}/sign-in"
    for path in RELAYED_PATHS[:2]:
        assert page.request.get(url + path).status == 401
        assert http.get(url + path, headers={"Authorization": "Bearer clé"}).status_code == 401

    sign_in(page, acme)
    expect(page.get_by_text("Signed in as acme")).to_be_visible()
    assert page.evaluate(OPENS, SOCKETS[0])
    assert acme not in page.evaluate("document.cookie + document.documentElement.outerHTML")
    expect(page.get_by_role("link", name="acme manual")).to_be_visible()
    expect(page.get_by_text("globex")).to_have_count(0)
    page.get_by_role("link", name="acme manual").click()
    repair = page.get_by_role("region", name="Suggestion")
    expect(repair).to_have_attribute("data-state", FINISHED)
    expect(repair).to_contain_text("Malfermu la valvon de acme.")

    page.get_by_role("link", name="Sign out").click()
    expect(page).to_have_url(f"{url}/sign-in")
    assert page.request.get(url).url == f"{url}/sign-in"

    assert page.request.post(f"{url}/sign-in", form={"key": globex}).url == f"{url}/"
    keys.revoke("globex")
    page.goto(url)
    expect(page).to_have_url(f"{url}/sign-in")
    assert not page.evaluate(OPENS, SOCKETS[0])


@pytest.mark.parametrize(
    ("source", "host"),
    [("127.0.0.1", "pages.example"), ("127.0.0.2", "192.0.2.1:8501")],
    ids=["name", "number"],
)
def test_without_keys_a_foreign_host_gets_nothing_from_any_path(started, source, host):
    address = ("127.0.0.1", urlsplit(started.url).port)
    asked = [("GET", path) for path in (*STREAMLIT_PATHS, *PUBLIC_PATHS, *RELAYED_PATHS)]
    for method, path in (*asked, ("PUT", UPLOAD), ("POST", "/api/v1/demo"), ("POST", "/sign-in")):
        connection = HTTPConnection(*address, timeout=PATIENCE, source_address=(source, 0))
        connection.request(method, path, headers={"Host": host, "Origin": f"http://{host}"})
        with connection.getresponse() as answer:
            assert (path, answer.status) == (path, 403)
        connection.close()
    for path in SOCKETS:
        with socket.create_connection(address) as link, pytest.raises(InvalidStatus, match="403"):
            connect(f"ws://{host}{path}", sock=link, origin=f"http://{host}")


def test_a_path_cannot_send_the_relay_to_another_server(started):
    with socket.create_server(("127.0.0.1", 0)) as other:
        connection = HTTPConnection("127.0.0.1", urlsplit(started.url).port, timeout=20)
        connection.request("GET", f"@127.0.0.1:{other.getsockname()[1]}/api/v1/me")
        assert connection.getresponse().status in (400, 404)
        connection.close()
        other.setblocking(False)
        with pytest.raises(BlockingIOError):
            other.accept()
