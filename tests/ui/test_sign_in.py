"""Who gets into `retouche start`: with keys, in a real browser, and without them."""

import socket
import sys
from contextlib import ExitStack
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from backend.client import Client, Job
from tests.processes import PATIENCE, Session, http, open_store, running
from tests.ui.editor_page import FINISHED
from tm_store.db.keys import Keys

STREAMLIT_PATHS = ("/", "/memories", "/_stcore/host-config", "/_stcore/metrics", "/media/1.tmx")
PUBLIC_PATHS = ("/sign-in", "/sign-out", "/editor/main.js", "/static/", "/_stcore/health", "/health")
RELAYED_PATHS = ("/api/v1/memories", "/metrics", "/listPairs", "/key/0/tmserver/en/fr/unit/valve")
UPLOAD, SOCKETS = "/_stcore/upload_file/1/2", ("/_stcore/stream", "/socket.io/?EIO=4&transport=websocket")

OPENS = """path => new Promise((resolve) => {
  const socket = new WebSocket(`ws://${location.host}${path}`, "streamlit");
  socket.onopen = () => resolve(true);
  socket.onerror = () => resolve(false);
})"""


@pytest.fixture
def keys(started):
    with open_store(started.home) as store:
        yield Keys(store.database)
        Keys(store.database).clear()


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


class Profile(Session):
    """A browser's cookies, without the pages' scripts: what it meets is the server's doing."""

    def __init__(self, url, key):
        super().__init__()
        self.url = url
        self.sign_in(key)

    def sign_in(self, key):
        assert self.post(f"{self.url}/sign-in", {"key": key}).url == f"{self.url}/"

    def open(self, path, resumed=None):
        cookies = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        return connect(
            self.url.replace("http", "ws") + path,
            additional_headers={"Cookie": cookies},
            subprotocols=["streamlit", "none", resumed] if resumed else None,
            proxy=None,
        )


def streamlit_session(link):
    link.send(BackMsg(rerun_script={"query_string": ""}).SerializeToString())
    while not (message := ForwardMsg.FromString(link.recv(PATIENCE))).HasField("new_session"):
        pass
    return message.new_session.initialize.session_id


ENDINGS = {
    "signing out": lambda post, keys: post("/sign-out", {}),
    "signing in as another": lambda post, keys: post("/sign-in", {"key": keys.create("root", {}, True)}),
    "revoking": lambda post, keys: keys.revoke("acme"),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_the_server_ends_all_that_a_sign_in_opened(started, keys, ending):
    url, key = started.url, keys.create("acme", {})
    with Profile(url, key) as anna, Profile(url, key) as elsewhere, ExitStack() as stack:
        links = [stack.enter_context(anna.open(path)) for path in (*SOCKETS, "/signed-in")]
        other_link = stack.enter_context(elsewhere.open(SOCKETS[0]))
        cookies = anna.cookies.get_dict()
        tab = {"Retouche-Opened-By": cookies["retouche_sign_in"]}
        anna.sign_in(key)
        assert anna.get(f"{url}/api/v1/me", headers=tab).json()["name"] == "acme"

        ENDINGS[ending](lambda path, form: anna.post(url + path, form), keys)

        for link in links:
            with pytest.raises(ConnectionClosed) as closed:
                while True:
                    link.recv(PATIENCE)
            assert closed.value.rcvd.code == 1008
        assert anna.get(f"{url}/api/v1/me", headers=tab).status_code == 401
        copied = {"Cookie": "; ".join(map("=".join, cookies.items()))}
        assert http.get(f"{url}/api/v1/me", headers=copied).status_code == 401
        if ending != "revoking":
            assert streamlit_session(other_link)
            assert elsewhere.get(f"{url}/api/v1/me").json()["name"] == "acme"


def test_a_streamlit_session_is_resumed_only_by_its_own_sign_in(started, keys):
    with Profile(started.url, keys.create("acme", {})) as profile:
        with profile.open(SOCKETS[0]) as link:
            session = streamlit_session(link)
        with profile.open(SOCKETS[0], session) as link:
            assert streamlit_session(link) == session
        profile.sign_in(keys.create("globex", {}))
        with profile.open(SOCKETS[0], session) as link:
            assert streamlit_session(link) != session


@pytest.mark.parametrize("ending", ENDINGS)
def test_every_open_tab_leaves_when_its_sign_in_ends(page, started, keys, ending):
    url, memory = started.url, ending.replace(" ", "-")
    key = keys.create("acme", {("memory", memory): "write"})
    add_job(url, key, memory)
    page.request.post(f"{url}/sign-in", form={"key": key})
    page.goto(url)
    page.get_by_role("link", name=f"{memory} manual").click()
    expect(page.get_by_role("region", name="Suggestion")).to_contain_text(memory)
    memories = page.context.new_page()
    memories.goto(f"{url}/memories")
    expect(memories.get_by_text(f"Malfermu la valvon de {memory}.")).to_be_visible()

    ENDINGS[ending](lambda path, form: page.request.post(url + path, form=form), keys)

    for tab in (page, memories):
        expect(tab.get_by_label("Your key")).to_be_visible()


def test_a_cookie_from_before_sign_ins_were_numbered_works_until_signing_out(started, keys):
    cookie = {"Cookie": f"retouche_key={keys.create('acme', {})}", "Retouche-Opened-By": "none"}
    assert http.get(f"{started.url}/api/v1/me", headers=cookie).json()["name"] == "acme"
    http.get(f"{started.url}/sign-out", headers=cookie)
    assert http.get(f"{started.url}/api/v1/me", headers=cookie).status_code == 401


def test_an_upload_address_answers_only_the_sign_in_that_was_given_it(started, keys):
    url = started.url
    with (
        Profile(url, keys.create("acme", {})) as anna,
        Profile(url, keys.create("globex", {})) as ben,
        anna.open(SOCKETS[0]) as link,
    ):
        link.send(BackMsg(file_urls_request={"file_names": ["a.tmx"]}).SerializeToString())
        (given,) = ForwardMsg.FromString(link.recv(PATIENCE)).file_urls_response.file_urls
        for profile, status in ((ben, 404), (anna, 204)):
            profile.get(f"{url}/_stcore/health")
            token = {"X-Xsrftoken": profile.cookies["_streamlit_xsrf"]}
            sent = profile.put(url + given.upload_url, files={"file": ("a.tmx", b"text")}, headers=token)
            assert sent.status_code == status
            assert profile.delete(url + given.delete_url, headers=token).status_code == status


def test_a_download_answers_only_the_sign_in_that_it_was_made_for(page, started, keys):
    acme, globex = keys.create("acme", {}), keys.create("globex", {})
    streamlit = (sys.executable, "-m", "streamlit", "run", str(Path(__file__).with_name("download_app.py")))
    options = ("--server.address=127.0.0.1", "--server.port=0", "--server.headless=true")
    with running(
        *streamlit,
        *options,
        "--browser.gatherUsageStats=false",
        home=started.home,
        RETOUCHE_BACKEND_URL=started.url,
    ) as app:
        page.request.post(f"{app.url}/sign-in", form={"key": acme})
        page.goto(app.url)
        addresses = []
        for button, text in (("Ready", "acme's report"), ("Deferred", "acme's quote")):
            with page.expect_download() as download:
                page.get_by_role("button", name=button).click()
            assert download.value.path().read_text() == text
            addresses.append(download.value.url)
        for key in (acme, globex):
            with Profile(app.url, key) as other:
                assert [other.get(address).status_code for address in addresses] == [404, 404]

        page.request.post(f"{app.url}/sign-in", form={"key": globex})
        path = urlsplit(addresses[0]).path
        page.goto(f"{app.url}/?typed={path}")
        expect(page.get_by_text(path)).to_be_visible()
        assert page.request.get(addresses[0]).status == 404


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
