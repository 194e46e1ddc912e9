"""`retouche relay`: port 8500 on this machine, for CAT tools that can send no key or reach no other host."""

import argparse
import os
import re
import sys
from pathlib import Path
from urllib.parse import urlsplit

from backend.cli import start
from backend.cli.serve import port_number
from backend.errors import UserError

DEFAULT_PORT = 8500
DEFAULT_SERVER = f"http://{start.HOST}:{start.DEFAULT_PORT}"


def register(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    summary = "pass the calls of Trados, memoQ and other CAT tools on this machine to a server, with a key"
    # Abbreviated, `--key SECRET` would be read as a file's name, and printed.
    parser = commands.add_parser("relay", help=summary, description=summary, allow_abbrev=False)
    parser.add_argument(
        "server", nargs="?", default=DEFAULT_SERVER, metavar="URL", help="the server (default: %(default)s)"
    )
    parser.add_argument(
        "--port", type=port_number, default=DEFAULT_PORT, help="0 takes a free one (default: %(default)s)"
    )
    parser.add_argument(
        "--key-file", type=Path, metavar="FILE", help="a file that holds the key; otherwise RETOUCHE_KEY does"
    )
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from gevent.event import Event

    from backend.server.cat.relay import Upstream, create_relay
    from backend.server.listener import address, listen, serve

    upstream = Upstream(_server(args.server), _key(args.key_file))
    answer = upstream.send("GET", "/api/v1/me")
    if answer is None:
        print("retouche: The server does not answer yet. Each call will try it again.", file=sys.stderr)
    elif answer.status_code in (401, 403):
        raise UserError(
            "unauthorised",
            "The server wants a key that it knows. Set RETOUCHE_KEY to one, or use --key-file.",
        )
    listener = listen(start.HOST, args.port)
    print(f"Relaying {address(listener)} to {upstream.url} (Ctrl+C stops it)", flush=True)
    serve(create_relay(upstream), listener, Event())
    return 0


def _server(url: str) -> str:
    try:
        parts = urlsplit(url)
        sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        sound = False
    if not sound:
        raise UserError("bad_request", "Give the server as an address that begins with http:// or https://.")
    if parts.username or parts.query or parts.path.startswith("/key/"):
        raise UserError(
            "bad_request",
            "Other users can read a command line. Give only the server's address, "
            "and the key in RETOUCHE_KEY or with --key-file.",
        )
    return url


def _key(file: Path | None) -> str | None:
    from tm_store.formats.textfile import marked_encoding

    key = os.environ.get("RETOUCHE_KEY", "")
    if file:
        try:
            data = file.read_bytes()
        except OSError as error:
            raise UserError("bad_file", f"{file} cannot be read: {error.strerror}.") from error
        # PowerShell's `>` writes UTF-16.
        key = data.decode(marked_encoding(data) or "utf-8", "replace").removeprefix("\ufeff")
    if (file or key) and not re.fullmatch(r"[!-~]{1,200}", key.strip()):
        raise UserError("bad_key", f"{file or 'RETOUCHE_KEY'} must hold the key and nothing else.")
    return key.strip() or None
