"""`retouche models`: see, choose and reset what serves each language pair, and each client's memories."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from backend.errors import UserError
from backend.settings import Settings

if TYPE_CHECKING:
    from backend.models.scopes import Scope
    from tm_store.memory.store import Store
    from tm_store.text.languages import Pair


def register(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    summary = "list the repair models and whom each serves, or choose another"
    parser = commands.add_parser("models", help=summary, description=summary)
    parser.set_defaults(run=run_list)
    actions = parser.add_subparsers(title="actions", metavar="ACTION")
    use = actions.add_parser(
        "use",
        aliases=["add"],
        help="serve a pair with its OPUS-MT model, with another backbone, or with a trained model",
    )
    choice = use.add_mutually_exclusive_group()
    choice.add_argument("--backbone", help="a hub name or a folder (default: the pair's OPUS-MT model)")
    choice.add_argument("--model", type=Path, metavar="FOLDER", help="a folder that `retouche train` wrote")
    use.add_argument(
        "--whole-pair", action="store_true", help="also serve requests that do not name the model's memories"
    )
    share = actions.add_parser("share", help="let a trained model serve its whole pair, and so every key")
    unshare = actions.add_parser("unshare", help="keep a trained model to its memories again")
    reset = actions.add_parser("reset", help="go back to the shipped model; yours are set aside, not deleted")
    its_own = "each memory that the model learnt from"
    for action, run, memory in (
        (use, run_use, "a memory that requests must name, for a model from elsewhere; may be repeated"),
        (share, run_share, its_own),
        (unshare, run_share, its_own),
        (reset, run_reset, f"set only one model aside: {its_own}"),
    ):
        action.add_argument("--from", dest="source", metavar="LANGUAGE", required=True)
        action.add_argument("--to", dest="target", metavar="LANGUAGE", required=True)
        action.add_argument("--memory", action="append", required=run is run_share, help=memory)
        action.set_defaults(run=run, whole_pair=action is share)


def run_list(_args: argparse.Namespace) -> int:
    from backend.models.loading import Models

    for status in Models(Settings.from_environment()).status():
        cells = [
            status.pair.source,
            status.pair.target,
            status.info.name if status.info else status.message,
        ]
        if names := ", ".join(status.scope.names):
            cells.append(
                f"whole pair; learnt from {names}" if status.scope.whole_pair else f"only for {names}"
            )
        print("\t".join(cells))
    return 0


def run_use(args: argparse.Namespace) -> int:
    from backend.models.catalogue import Catalogue, portable, write_gate
    from backend.models.loading import load
    from backend.models.opus import likely_model
    from tm_store.files import scratch_folder
    from tm_store.text.languages import Pair

    pair, settings = Pair.of(args.source, args.target).base, Settings.from_environment()
    with settings.open_store() as store, scratch_folder() as scratch:
        catalogue = Catalogue(settings, store)
        folder = args.model or write_gate(scratch, pair, portable(args.backbone or likely_model(pair)))
        info = catalogue.at(folder)
        if (own := Pair(info.config.source, info.config.target)) != pair:
            raise UserError("bad_model", f"{folder} was trained for {own}, not {pair}.")
        scope = _scope(args, folder, store)
        load(info)  # Nothing changes unless the model loads.
        catalogue.install(pair, folder, scope)
    print(_serving(pair, info.name, scope.names, scope.whole_pair))
    return 0


def run_share(args: argparse.Namespace) -> int:
    from backend.models.catalogue import Catalogue
    from tm_store.text.languages import Pair

    pair, names = Pair.of(args.source, args.target).base, sorted(set(args.memory))
    Catalogue(Settings.from_environment()).share(pair, names, args.whole_pair)
    print(_serving(pair, f"the model of {' and '.join(names)}", names, args.whole_pair))
    return 0


def run_reset(args: argparse.Namespace) -> int:
    from backend.models.catalogue import Catalogue
    from tm_store.text.languages import Pair

    pair = Pair.of(args.source, args.target).base
    folders = Catalogue(Settings.from_environment()).installed.remove(pair, args.memory)
    lines = [f"Your model for {pair} is set aside in {aside}." for aside in folders]
    print("\n".join(lines) or f"You have no model of your own for {pair}.")
    return 0


def _scope(args: argparse.Namespace, folder: Path, store: Store) -> Scope:
    """Whom the model in `folder` is to serve."""
    from backend.models.scopes import Scope, existing_memories, identify, read_scope

    for name in args.memory or ():
        store.pairs(name)
    existing = existing_memories(store)
    learnt = read_scope(folder, existing)
    here = learnt.memories & {*existing.values()}
    if (missing := learnt.missing(existing)) and not (args.memory or args.whole_pair):
        raise UserError(
            "unknown_memory",
            f"The model in {folder} learnt from {' and '.join(missing)}, deleted since or in another "
            "database. Say which memories it is to serve with --memory, or let it serve every key with "
            "--whole-pair.",
        )
    return Scope(here | identify(args.memory or (), existing), args.whole_pair)


def _serving(pair: Pair, model: str, memories: list[str], whole_pair: bool) -> str:
    if memories and not whole_pair:
        return f"{pair} is now served by {model}, only for requests that name {' and '.join(memories)}."
    return f"{pair} is now served by {model}." + " Every key may get the wording that it learnt." * bool(
        memories
    )
