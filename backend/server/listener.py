"""Listen on a port, and serve until told to stop."""

import ctypes
import errno
import os
import platform
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from wsgiref.types import WSGIApplication

import gevent
import gevent.pywsgi
import gevent.socket
from gevent.event import Event
from gevent.pywsgi import WSGIHandler, WSGIServer

from backend.errors import UserError
from backend.server.faults import log, log_fault
from backend.server.guard import is_loopback

MAX_REQUEST_LINE = 128_000

_LAST_ANSWERS_SECONDS = 0.1
# A thread that wants the GIL waits this long for one that runs Python: an edit does so on its way out, and
# the decoder after each tensor operation. The default is 5 ms, and Windows cannot wait for less than 1.
_SWITCH_SECONDS = 0.001


class _Handler(WSGIHandler):  # type: ignore[misc]  # gevent has no type hints.
    def handle_one_response(self) -> None:
        # Otherwise gevent reads a finished websocket's last frames as a new request, and logs them.
        if self.environ.get("HTTP_UPGRADE", "").lower() == "websocket":
            self.close_connection = True
            # An edit is too small to gain from compression, which would take a core from the decoder.
            self.environ.pop("HTTP_SEC_WEBSOCKET_EXTENSIONS", None)
        super().handle_one_response()

    # gevent would log the request line or the whole environment, and CAT tools put text and keys in both.
    def log_error(self, *_message: object) -> None:
        log.warning("A request that is not valid HTTP was refused.")

    def _log_error(self, _kind: object, error: BaseException, _traceback: object) -> None:
        if not isinstance(error, (gevent.GreenletExit, ConnectionError)):
            log_fault(error)


def listen(host: str, port: int, keyed: Callable[[], bool] = lambda: False) -> socket.socket:
    if not (is_loopback(host) or keyed()):
        raise UserError(
            "not_loopback",
            f"Will not listen on {host!r} with no sign-in: anyone who reached that address could read and "
            "change your memories. Make keys first, with `retouche key create`.",
        )
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = "another program is using it" if error.errno == errno.EADDRINUSE else error.strerror
        raise UserError(
            "busy_port", f"Cannot listen on port {port}: {cause}. Choose another with --port."
        ) from error


def address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def serve(
    app: WSGIApplication, listener: socket.socket, stop: Event, drain: Callable[[], None] = lambda: None
) -> None:
    """Serve until `stop` is set, or until Ctrl+C or SIGTERM. Answers can still be sent during `drain`."""
    cooperative = gevent.socket.socket(listener.family, fileno=listener.detach())
    # Steps are small and frequent: Nagle's algorithm would hold them back to send them in bunches.
    cooperative.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    # CAT tools send a whole segment in the URL, at up to nine characters for each of its own.
    gevent.pywsgi.MAX_REQUEST_LINE = MAX_REQUEST_LINE
    sys.setswitchinterval(_SWITCH_SECONDS)
    server = WSGIServer(cooperative, app, log=None, handler_class=_Handler)
    for number in (signal.SIGINT, signal.SIGTERM):
        gevent.signal_handler(number, stop.set)
    server.start()
    stop.wait()
    server.close()
    drain()
    gevent.sleep(_LAST_ANSWERS_SECONDS)
    server.stop()


def end_of_input() -> Event:
    """An event that is set when standard input closes, as a pipe does however its owner died."""
    closed = Event()
    loop = gevent.get_hub().loop
    # On Windows, loading a DLL hangs while another thread reads descriptor 0, so read a copy of it.
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def watch() -> None:
        while os.read(pipe, 4096):
            pass
        loop.run_callback_threadsafe(closed.set)

    threading.Thread(target=watch, name="parent-watch", daemon=True).start()
    return closed


_TRIM_SECONDS = 5
_M_ARENA_MAX = -8  # from malloc.h


def trim_in_background() -> None:
    """Give freed memory back to the system.

    glibc keeps each thread's freed blocks for that thread, so a server would creep up to their peaks' sum.
    """
    if platform.libc_ver()[0] != "glibc":
        return
    glibc = ctypes.CDLL(None)
    # malloc_trim leaves the free top of every arena but the main one, so later threads are given that one.
    glibc.mallopt(_M_ARENA_MAX, 1)

    def trim() -> None:
        while True:
            time.sleep(_TRIM_SECONDS)
            glibc.malloc_trim(0)

    threading.Thread(target=trim, name="trimming", daemon=True).start()
