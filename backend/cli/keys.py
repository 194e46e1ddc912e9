"""`retouche key`: who may use a server, and with which memories."""

from __future__ import annotations

import argparse
import json
import sys
from typing import TYPE_CHECKING

from backend.errors import UserError
from backend.settings import Settings

if TYPE_CHECKING:
    from tm_store.db.keys import Key, Keys, ResourceKind, Right
    from tm_store.memory.store import Store

_RIGHTS: tuple[tuple[str, ResourceKind, Right], ...] = (
    ("read", "memory", "read"),
    ("write", "memory", "write"),
    ("read-glossary", "glossary", "read"),
    ("write-glossary", "glossary", "write"),
)


def register(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    summary = "manage API keys; once there is one, the server and the editor ask everyone for a key"
    parser = commands.add_parser("key", aliases=["keys"], help=summary, description=summary)
    parser.set_defaults(run=run, action=_list, json=False)
    actions = parser.add_subparsers(title="actions", metavar="ACTION")

    create = actions.add_parser("create", help="make a key and print it; it is shown only once")
    create.add_argument("--admin", action="store_true", help="every right, and training")
    create.add_argument(
        "--serve",
        metavar="MEMORY",
        action="append",
        default=[],
        help="a memory to read, and to serve to the key's CAT tools; may be repeated",
    )
    grant = actions.add_parser("grant", help="change a key's rights")
    for kind in ("memory", "glossary"):
        flag = "--remove" if kind == "memory" else "--remove-glossary"
        grant.add_argument(
            flag,
            dest=f"no_{kind}",
            metavar=kind.upper(),
            action="append",
            default=[],
            help="take the right away",
        )
    revoke = actions.add_parser("revoke", help="stop a key at once, on every server")
    for action, handler in ((create, _create), (grant, _grant), (revoke, _revoke)):
        action.add_argument("name", metavar="NAME", help="whose key it is")
        action.set_defaults(action=handler)
    for action in (create, grant):
        for flag, kind, right in _RIGHTS:
            action.add_argument(
                f"--{flag}",
                metavar=kind.upper(),
                action="append",
                default=[],
                help=f"a {kind} to {right}; may be repeated",
            )
    actions.add_parser("list", help="show the keys and their rights").add_argument(
        "--json", action="store_true"
    )
    actions.add_parser("clear", help="delete every key, and serve loopback without any").set_defaults(
        action=_clear
    )


def run(args: argparse.Namespace) -> int:
    from tm_store.db.keys import Keys

    with Settings.from_environment().open_store() as store:
        args.action(store, Keys(store.database), args)
    return 0


def _rights(args: argparse.Namespace) -> dict[tuple[ResourceKind, str], Right]:
    return {
        (kind, name): right for flag, kind, right in _RIGHTS for name in getattr(args, flag.replace("-", "_"))
    }


def _create(store: Store, keys: Keys, args: argparse.Namespace) -> None:
    from backend.server.auth import KEYLESS
    from backend.server.cat.profiles import access_of, check, choose
    from tm_store.db.cat_profiles import CatProfile

    first, profile = not keys.in_force(), CatProfile(tuple(args.serve))
    check(store, KEYLESS, profile)
    reading: dict[tuple[ResourceKind, str], Right] = {("memory", name): "read" for name in args.serve}
    print(keys.create(args.name, reading | _rights(args), args.admin))
    if args.serve:
        choose(store, access_of(store, args.name), profile)
    print("Keep this key now: it cannot be shown again.", file=sys.stderr)
    if first:
        print("From now on the server and the editor ask everyone for a key.", file=sys.stderr)


def _grant(_store: Store, keys: Keys, args: argparse.Namespace) -> None:
    changes: dict[tuple[ResourceKind, str], Right | None] = {**_rights(args)}
    changes.update({("memory", name): None for name in args.no_memory})
    changes.update({("glossary", name): None for name in args.no_glossary})
    if not changes:
        raise UserError("bad_request", "Name a right to change, such as --read MEMORY or --remove MEMORY.")
    keys.grant(args.name, changes)
    print(_describe(keys.named(args.name)))


def _revoke(_store: Store, keys: Keys, args: argparse.Namespace) -> None:
    keys.revoke(args.name)
    print(f"The key {args.name!r} is revoked.", file=sys.stderr)


def _clear(_store: Store, keys: Keys, _args: argparse.Namespace) -> None:
    keys.clear()
    print(
        "There are no keys now. Programs on this machine need none, and others are refused.", file=sys.stderr
    )


def _list(_store: Store, keys: Keys, args: argparse.Namespace) -> None:
    found = keys.all()
    if args.json:
        print(json.dumps([*map(_as_json, found)], ensure_ascii=False))
    elif found:
        print(*map(_describe, found), sep="\n")
    else:
        print("There are no keys. `retouche key create NAME` makes one.", file=sys.stderr)


def _as_json(key: Key) -> dict[str, object]:
    return {
        "name": key.name,
        "admin": key.admin,
        "rights": [{kind: name, "right": right} for (kind, name), right in key.grants.items()],
        "created": key.created.isoformat(),
        "revoked": key.revoked and key.revoked.isoformat(),
    }


def _describe(key: Key) -> str:
    if key.revoked:
        return f"{key.name}: revoked on {key.revoked:%Y-%m-%d}"
    rights = [f"{right}s the {kind} {name}" for (kind, name), right in key.grants.items()]
    return f"{key.name}: {'administrator' if key.admin else '; '.join(rights) or 'no rights'}"
