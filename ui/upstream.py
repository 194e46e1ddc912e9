"""The backend behind the page: the one at RETOUCHE_BACKEND_URL, or else one that the page runs itself."""

import os
import subprocess
import sys
import threading
from dataclasses import dataclass
from typing import Protocol
from urllib.parse import urlsplit


class Upstream(Protocol):
    def url(self) -> str:
        """Where the backend listens. It may block, and raises `ConnectionError` if there is none."""

    def stop(self) -> None: ...


@dataclass(frozen=True)
class RemoteBackend:
    address: str

    def url(self) -> str:
        return self.address

    def stop(self) -> None:
        """Someone else started it, and it is theirs to stop."""


class ChildBackend:
    """A `retouche serve` process, which is started again if it dies."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[str] | None = None
        self._url = ""
        self._stopped = False

    def url(self) -> str:
        with self._lock:
            if not self._stopped and (self._process is None or self._process.poll() is not None):
                self._start()
            if not self._url:
                raise ConnectionError("The backend did not start.")
            return self._url

    def stop(self) -> None:
        with self._lock:
            self._stopped, self._url = True, ""
            if self._process is None:
                return
            try:
                # This closes its input, which lets it finish its writes; Windows has no signal for that.
                self._process.communicate(timeout=30)
            except subprocess.TimeoutExpired:
                self._process.kill()

    def _start(self) -> None:
        # -P: a folder named `backend` where the user happens to stand must not be run in place of ours.
        command = [sys.executable, "-P", "-m", "backend", "serve", "--port", "0", "--stop-with-stdin"]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        assert self._process.stdout is not None
        self._url = self._process.stdout.readline().strip()


def open_upstream() -> Upstream:
    """Exits if there can be no backend: a page that could never work is worse than none."""
    address = os.environ.get("RETOUCHE_BACKEND_URL", "").rstrip("/")
    if not address:
        child = ChildBackend()
        try:
            child.url()
        except ConnectionError:
            raise SystemExit(2) from None  # It has said why, on the standard error that we share.
        return child
    if urlsplit(address).scheme not in ("http", "https"):
        print(
            f"retouche: RETOUCHE_BACKEND_URL must begin with http:// or https://: {address}", file=sys.stderr
        )
        raise SystemExit(2)
    return RemoteBackend(address)
