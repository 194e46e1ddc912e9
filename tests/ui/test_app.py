"""`streamlit run ui/app.py` by itself: its own backend or a configured one, and who may reach it."""

import subprocess
import sys
from importlib.resources import files

import pytest
import socketio
from playwright.sync_api import expect

from tests.backend.server.client import Client
from tests.processes import PATIENCE, RETOUCHE, answers, free_port, http, load_demo, running
from tests.ui.editor_page import EditorPage
from ui.upstream import ChildBackend

STREAMLIT = (sys.executable, "-m", "streamlit", "run", str(files("ui") / "app.py"), "--server.port=0")


def test_from_an_empty_home_to_a_memory_for_a_pair_with_no_model(page, home, tmp_path):
    with running(*STREAMLIT, home=home, cwd=tmp_path) as process:
        editor = EditorPage(page, process.url)
        expect(page.get_by_text("Nothing to translate yet")).to_be_visible()

        editor.button("New memory").click()
        page.get_by_label("Name").fill("Klingon")
        page.get_by_label("Target language").fill("not a tag")
        editor.button("Create").click()
        expect(page.get_by_role("alert")).to_contain_text("is not a language tag")
        page.get_by_label("Target language").fill("tlh")
        editor.button("Create").click()
        expect(page.locator(".notices")).to_contain_text("no repair model for en → tlh")
        expect(page.locator(".notices")).to_contain_text("en → fr")

        editor.add("Open the door.", "Open the hatch.")
        editor.settle()
        editor.retype("lojmIt yIpoSmoH.")
        editor.press("Control+Enter")
        expect(editor.match.locator(".score")).to_have_text("75%")
        expect(editor.target).to_have_text("lojmIt yIpoSmoH.")
        expect(editor.repair).to_contain_text("Raw match")


def test_a_killed_backend_loses_no_draft_and_the_page_reconnects(page, home, tmp_path):
    serve = (*RETOUCHE, "serve", "--port", str(free_port()))
    with (
        running(*serve, home=load_demo(home)) as backend,
        running(*STREAMLIT, home=tmp_path, RETOUCHE_BACKEND_URL=backend.url) as process,
    ):
        editor = EditorPage(page, process.url)
        editor.memory = "demo"
        editor.settle()
        editor.retype("Ouvrez le robinet.")
        backend.kill()
        expect(page.locator(".notices")).to_contain_text("offline")
        editor.press("Control+Enter")
        expect(page.get_by_role("alert")).to_contain_text("Not saved")

        with running(*serve, home=home):
            expect(page.locator(".notices")).not_to_contain_text("offline")
            editor.press("Control+Enter")
            expect(editor.source).to_contain_text("Tighten")
            assert editor.stored("Open the valve.") == ["Ouvrez le robinet."]


def test_a_backend_that_cannot_start_ends_it_with_the_backends_message(monkeypatch):
    monkeypatch.setenv("RETOUCHE_DATABASE_URL", "nonsense")
    ended = subprocess.run(STREAMLIT, capture_output=True, text=True, timeout=PATIENCE)
    (message,) = ended.stderr.splitlines()
    assert ended.returncode == 2
    assert "database" in message.lower()


def test_its_own_backend_is_started_again_if_it_dies_and_not_once_stopped():
    backend = ChildBackend()
    try:
        backend.url()
        backend._process.kill()
        backend._process.wait()
        assert answers(url := backend.url())
    finally:
        backend.stop()
    assert not answers(url)
    with pytest.raises(ConnectionError):
        backend.url()


@pytest.mark.parametrize("headers", [{"Origin": "http://pages.example"}, {"Host": "pages.example"}], ids=str)
def test_the_relay_refuses_another_web_page(product, headers):
    assert http.get(f"{product.url}/api/v1/memories", headers=headers).status_code == 403
    assert http.post(f"{product.url}/api/v1/demo", headers=headers).status_code == 403


def test_the_relayed_socket_refuses_another_web_page(product):
    with Client(product.url) as own:
        assert own.socket.connected
    with pytest.raises(socketio.exceptions.ConnectionError):
        Client(product.url, headers={"Origin": "http://pages.example"})
