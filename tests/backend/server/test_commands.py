import os
import signal
import socket
import subprocess

import pytest

from tests.backend.server.client import VALVE
from tests.processes import PATIENCE, RETOUCHE, answers, http, load_demo, running


def refusal(*arguments):
    ended = subprocess.run([*RETOUCHE, *arguments], capture_output=True, text=True, timeout=PATIENCE)
    assert (ended.returncode, ended.stdout, len(ended.stderr.splitlines())) == (2, "", 1), ended.stderr
    return ended.stderr


@pytest.mark.parametrize("command", ["serve", "start"])
def test_a_busy_port_is_one_plain_message(command):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port}: another program is using it" in refusal(command, "--port", str(port))


def test_listening_beyond_loopback_is_refused():
    assert "no sign-in" in refusal("serve", "--host", "0.0.0.0", "--port", "0")


def test_a_data_folder_that_cannot_be_made_is_named(home, monkeypatch):
    (home / "file").touch()
    monkeypatch.setenv("RETOUCHE_HOME", str(home / "file"))
    assert "RETOUCHE_HOME" in refusal("serve", "--port", "0")


def test_the_backend_stops_with_its_parent(home):
    with running(*RETOUCHE, "serve", "--port", "0", "--stop-with-stdin", home=home) as process:
        process.stdin.close()
        assert process.wait(PATIENCE) == 0


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send these signals to one process")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, getattr(signal, "SIGKILL", None)])
def test_start_leaves_no_backend_behind(home, number):
    command = (*RETOUCHE, "start", "--port", "0", "--no-browser")
    # The backend inherits this pipe, so the pipe ends only when both processes have.
    with running(*command, home=home, stderr=subprocess.PIPE) as process:
        process.send_signal(number)
        log = process.stderr.read()
    assert "Traceback" not in log
    assert not answers(process.url)


def test_without_a_backbone_it_says_so_and_serves_plain_matches(home, tmp_path):
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path), "RETOUCHE_BACKBONE": ""}
    with running(*RETOUCHE, "serve", "--port", "0", home=load_demo(home), **offline) as process:
        answer = http.post(f"{process.url}/api/v1/suggest", json=VALVE).json()
    assert (answer["kind"], answer["target"]) == ("copied", "Fermez la vanne.")
    assert "model_unavailable" in [warning["code"] for warning in answer["warnings"]]
