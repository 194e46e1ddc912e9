"""Run Retouche as its users do: as processes, reached over loopback."""

import os
import queue
import re
import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress

import pytest
import requests

from backend import demo
from tm_store.memory.store import Store

#: Only a guard against hanging, long enough to download the backbone. No test measures time.
PATIENCE = 180

RETOUCHE = (sys.executable, "-m", "backend")


class Session(requests.Session):
    """Connects anew each time: a server may drop an idle connection just as it is used again."""

    def __init__(self):
        super().__init__()
        self.trust_env = False

    def send(self, request, **options):
        self.close()
        return super().send(request, **options)


http = Session()


def required(found, what):
    """Skip a test that lacks a program, except in CI, where a skip would hide it for good."""
    if not found:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs {what}")
    return found


def program(name):
    return required(shutil.which(name), f"{name} on PATH")


def open_store(home):
    return Store(f"sqlite:///{home / 'retouche.db'}")


def load_demo(home):
    with open_store(home) as store:
        demo.load_memory(store)
    return home


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.1)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def answers(url):
    with suppress(requests.ConnectionError):
        return http.get(f"{url}/health", timeout=PATIENCE).ok
    return False


def wait_for_model(url):
    def state():
        models = http.get(f"{url}/api/v1/models").json()["models"]
        return next(model for model in models if (model["from"], model["to"]) == ("en", "fr"))

    wait_until(lambda: state()["state"] in ("ready", "unavailable"))
    assert state()["state"] == "ready", state()["message"]


@contextmanager
def running(*command, home, cwd=None, stderr=None, **settings):
    """Start a server, and yield it once it answers. The address that it printed is its `url`."""
    environment = {**os.environ, "RETOUCHE_HOME": str(home), "PYTHONUNBUFFERED": "1", **settings}
    process = subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=stderr,
        text=True,
        env=environment,
        cwd=cwd,
    )
    addresses = queue.Queue()

    def read_output():
        for line in process.stdout:
            if found := re.search(r"http://[\d.]+:\d+", line):
                addresses.put(found[0])
        addresses.put(None)

    threading.Thread(target=read_output, daemon=True).start()
    try:
        process.url = addresses.get(timeout=PATIENCE)
        wait_until(lambda: process.url is None or process.poll() is not None or answers(process.url))
        assert process.url and process.poll() is None, f"{command} ended with {process.wait()}"
        yield process
    finally:
        process.terminate()
        try:
            process.wait(60)
        finally:
            process.kill()
