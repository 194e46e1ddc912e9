"""`retouche start`: the editor and its backend together."""

import argparse
import os
import threading
import time
import webbrowser
from importlib.resources import files

from backend.cli.serve import has_keys, port_number
from backend.errors import UserError
from backend.settings import Settings

DEFAULT_PORT = 8501
HOST = "127.0.0.1"


def register(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    parser = commands.add_parser("start", help="run the editor and its backend, and print the address")
    parser.add_argument("--demo", action="store_true", help="load a small English-French memory and document")
    parser.add_argument(
        "--port", type=port_number, default=DEFAULT_PORT, help="0 takes a free one (default: %(default)s)"
    )
    parser.add_argument(
        "--host", default=HOST, help="beyond loopback, keys are required (default: %(default)s)"
    )
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser window")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from click import Abort
    from streamlit.web.cli import main as streamlit

    from backend import demo
    from backend.server.listener import listen

    # Meet a busy port or a bad database here, where each is one plain message and not a server's log.
    remote = bool(os.environ.get("RETOUCHE_BACKEND_URL"))
    # A backend elsewhere has its own keys, and without them it refuses whoever is not on this machine.
    with listen(args.host, args.port, lambda: remote or has_keys()) as probe:
        port = probe.getsockname()[1]
    if remote:
        if args.demo:
            raise UserError(
                "remote_demo",
                "With RETOUCHE_BACKEND_URL set, leave out --demo and open the demo in the editor.",
            )
    else:
        with Settings.from_environment().open_store() as store:
            if args.demo:
                demo.load_memory(store)
                # For ui/views/editor.py. The time lets a browser tell this start from the last.
                os.environ["RETOUCHE_OPENING"] = f"{demo.store_document(store).id}@{time.time()}"
    threading.Thread(target=_announce, args=(args.host, port, not args.no_browser), daemon=True).start()
    # The same path as `streamlit run ui/app.py`: the page starts its backend, and stops it on exit.
    options = [f"--server.address={args.host}", f"--server.port={port}", "--logger.hideWelcomeMessage=true"]
    try:
        streamlit(["run", str(files("ui") / "app.py"), *options], standalone_mode=False)
    except Abort:  # Streamlit's command line turns Ctrl+C into this.
        raise KeyboardInterrupt from None
    return 0


def _announce(host: str, port: int, open_browser: bool) -> None:
    host = {"0.0.0.0": HOST, "::": "::1"}.get(host, host)
    url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    while not _answers(host, port):
        time.sleep(0.2)
    print(f"Retouche is running at {url} (Ctrl+C stops it)", flush=True)
    if open_browser:
        webbrowser.open(url)


def _answers(host: str, port: int) -> bool:
    from http.client import HTTPConnection, HTTPException

    connection = HTTPConnection(host, port, timeout=60)
    try:
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    except (OSError, HTTPException):
        return False
    finally:
        connection.close()
