"""`retouche serve`: the backend alone."""

import argparse
import os
import sys
from typing import NoReturn

from backend.cli.arguments import between
from backend.settings import RATE_LIMIT, Settings

DEFAULT_PORT = 8765


def register(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    parser = commands.add_parser("serve", help="run the backend alone: the edit stream and REST")
    parser.add_argument(
        "--port", type=port_number, default=DEFAULT_PORT, help="0 takes a free one (default: %(default)s)"
    )
    parser.add_argument(
        "--host", default="127.0.0.1", help="beyond loopback, keys are required (default: %(default)s)"
    )
    parser.add_argument(
        "--rate-limit",
        type=between(0, 10**9),
        default=RATE_LIMIT,
        metavar="N",
        help="requests a minute for each key; 0 is no limit (default: %(default)s)",
    )
    parser.add_argument(
        "--allow-origin",
        action="append",
        default=[],
        metavar="ORIGIN",
        help="a web page, such as http://localhost:8000, that may open the edit stream; may be repeated",
    )
    parser.add_argument(
        "--memory",
        action="append",
        default=[],
        help="a memory to serve to CAT tools in this run, in place of `retouche cat use`; may be repeated",
    )
    parser.add_argument(
        "--stop-with-stdin", action="store_true", help="stop when standard input closes; for a parent program"
    )
    parser.set_defaults(run=run)


def port_number(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"{text!r} is not a port number from 0 to 65535")
    return int(text)


def has_keys() -> bool:
    from tm_store.db.keys import Keys

    with Settings.from_environment().open_store() as store:
        return Keys(store.database).in_force()


def run(args: argparse.Namespace) -> NoReturn:
    from gevent.event import Event

    from backend.server.listener import address, end_of_input, listen, serve

    # Before the slow imports, so that a busy port is reported at once.
    listener = listen(args.host, args.port, has_keys)

    from backend.models.loading import Models
    from backend.repair.service import Suggester
    from backend.server.app import create_app, warm_in_background
    from backend.server.cat.profiles import for_this_run
    from backend.server.listener import trim_in_background
    from backend.server.workers import Workers

    stop = end_of_input() if args.stop_with_stdin else Event()
    settings = Settings.from_environment()
    with settings.open_store() as store:
        models, workers = Models(settings, store), Workers()
        app = create_app(
            store,
            models,
            Suggester(store, models, patient=False),
            workers,
            args.rate_limit,
            [o.rstrip("/") for o in args.allow_origin],
            for_this_run(store, args.memory),
        )
        trim_in_background()
        warm_in_background(store, models)
        print(address(listener), flush=True)
        serve(app, listener, stop, workers.finish_writes)
    # A thread may still be downloading or decoding. It cannot be interrupted and has nothing to save,
    # and torch aborts if the interpreter is taken down around it.
    sys.stderr.flush()
    os._exit(0)
