"""`streamlit run ui/app.py` by itself: its own backend or a configured one, and who may reach it."""

import re
import subprocess
import sys
from importlib.resources import files

import pytest
import socketio
from playwright.sync_api import expect

from backend.cli.main import main
from tests.backend.server.client import Client
from tests.processes import PATIENCE, RETOUCHE, answers, free_port, http, running
from tests.ui.workbench import HOSTILE, Workbench
from ui.upstream import ChildBackend

STREAMLIT = (sys.executable, "-m", "streamlit", "run", str(files("ui") / "app.py"), "--server.port=0")


def test_from_an_empty_home_through_a_killed_backend_to_a_key_that_only_reads(page, home, tmp_path, capsys):
    serve = (*RETOUCHE, "serve", "--port", str(free_port()))
    with (
        running(*serve, home=home) as backend,
        running(*STREAMLIT, home=tmp_path, cwd=tmp_path, RETOUCHE_BACKEND_URL=backend.url) as process,
    ):
        bench = Workbench(page, process.url)
        for name, words in (
            ("Savings", "Nothing to measure"),
            ("Analysis", "No document"),
            ("Memories", "no memory"),
        ):
            bench.visit(name)
            bench.says(words)
        bench.fill(Name="Klingon", Source_language="en", Target_language=HOSTILE[:30])
        bench.press("Create")
        expect(bench.alert).to_contain_text(re.compile("<img src=x.* is not a language tag"))
        bench.fill(Target_language="tlh")
        bench.press("Create")
        expect(page.get_by_role("heading", name="Klingon")).to_be_visible()

        backend.kill()
        backend.wait()
        bench.tab("Units")
        bench.says("The backend is offline")
        assert main(["key", "create", "anna", "--read", "Klingon"]) == 0
        with running(*serve, home=home):
            page.get_by_role("link", name="Sign in").click()
            page.get_by_label("Your key").fill(capsys.readouterr().out.strip())
            page.keyboard.press("Enter")
            expect(page.get_by_text("Signed in as anna")).to_be_visible()
            bench.visit("Memories")
            bench.says("Your key may read this memory, but not add to it.")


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


def test_a_program_is_left_no_idle_connection_to_lose_its_next_request_on(product):
    read = http.get(f"{product.url}/api/v1/memories")
    refused = http.post(f"{product.url}/api/v1/matches", json={})
    assert (read.status_code, refused.status_code) == (200, 400)
    assert read.headers["connection"] == refused.headers["connection"] == "close"
