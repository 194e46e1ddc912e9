"""`retouche models`: see, choose and reset what serves each language pair."""

from __future__ import annotations

import argparse
import shutil
import tempfile
from pathlib import Path

from backend.errors import UserError
from backend.settings import Settings


def register(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    summary = "list the repair model of each language pair, or choose another"
    parser = commands.add_parser("models", help=summary, description=summary)
    parser.set_defaults(run=run_list)
    actions = parser.add_subparsers(title="actions", metavar="ACTION")
    use = actions.add_parser(
        "use", help="serve a pair with a backbone and the copy gate, or with a trained model"
    )
    choice = use.add_mutually_exclusive_group()
    choice.add_argument("--backbone", help="a hub name or a folder (default: Helsinki-NLP/opus-mt-FROM-TO)")
    choice.add_argument("--model", type=Path, metavar="FOLDER", help="a folder that `retouche train` wrote")
    reset = actions.add_parser("reset", help="go back to the shipped model; yours is set aside, not deleted")
    for action, run in ((use, run_use), (reset, run_reset)):
        action.add_argument("--from", dest="source", metavar="LANGUAGE", required=True)
        action.add_argument("--to", dest="target", metavar="LANGUAGE", required=True)
        action.set_defaults(run=run)


def run_list(_args: argparse.Namespace) -> int:
    from backend.models import Models

    for model in Models(Settings.from_environment()).status():
        print(f"{model['from']}\t{model['to']}\t{model['model'] or model['message']}")
    return 0


def run_use(args: argparse.Namespace) -> int:
    from backend.catalogue import SHIPPED_GATE, Catalogue, gate_config, marian_name, portable
    from backend.models import configured_device
    from nat_core.folder import GATE, read_config, write_config
    from nat_core.loading import load_runtime
    from tm_store import Pair

    pair, catalogue = Pair.of(args.source, args.target).base, Catalogue(Settings.from_environment())
    with tempfile.TemporaryDirectory() as scratch:
        folder = args.model or Path(scratch)
        if not args.model:
            write_config(folder, gate_config(pair, portable(args.backbone or marian_name(pair))))
            shutil.copy(SHIPPED_GATE / GATE, folder)
        config = read_config(folder)
        if Pair(config.source, config.target) != pair:
            raise UserError(
                "bad_model", f"{folder} was trained for {config.source}-{config.target}, not {pair}."
            )
        load_runtime(config, folder, configured_device())  # Nothing changes unless the model loads.
        catalogue.install(pair, folder)
    listing = catalogue.find(pair)
    print(f"{pair} is now served by {listing.name if listing else folder}.")
    return 0


def run_reset(args: argparse.Namespace) -> int:
    from backend.catalogue import Catalogue
    from tm_store import Pair

    pair = Pair.of(args.source, args.target).base
    aside = Catalogue(Settings.from_environment()).remove(pair)
    print(
        f"Your model for {pair} is set aside in {aside}."
        if aside
        else f"You have no model of your own for {pair}."
    )
    return 0
