"""Listen on a port, and serve until told to stop."""

import errno
import os
import signal
import socket
import threading
from wsgiref.types import WSGIApplication

import gevent
import gevent.socket
from gevent.event import Event
from gevent.pywsgi import WSGIHandler, WSGIServer

from backend.errors import UserError
from backend.server.guard import is_loopback


class _Handler(WSGIHandler):  # type: ignore[misc]  # gevent has no type hints.
    def handle_one_response(self) -> None:
        # Otherwise gevent reads a finished websocket's last frames as a new request, and logs them.
        if self.environ.get("HTTP_UPGRADE", "").lower() == "websocket":
            self.close_connection = True
        super().handle_one_response()


def listen(host: str, port: int) -> socket.socket:
    if not is_loopback(host):
        raise UserError(
            "not_loopback",
            f"Will not listen on {host!r}: Retouche has no sign-in, so anyone who could reach that address "
            "could read and change your memories. Use 127.0.0.1, and an SSH tunnel from other machines.",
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


def serve(app: WSGIApplication, listener: socket.socket, stop: Event) -> None:
    """Serve until `stop` is set, or until Ctrl+C or SIGTERM."""
    cooperative = gevent.socket.socket(listener.family, fileno=listener.detach())
    # Steps are small and frequent: Nagle's algorithm would hold them back to send them in bunches.
    cooperative.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    server = WSGIServer(cooperative, app, log=None, handler_class=_Handler)
    for number in (signal.SIGINT, signal.SIGTERM):
        gevent.signal_handler(number, stop.set)
    server.start()
    stop.wait()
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
