"""`retouche cat`: what CAT tools are served, and the addresses to give them."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from backend.cli.relay import DEFAULT_PORT, DEFAULT_SERVER
from backend.cli.terminal import print_json
from backend.errors import UserError
from backend.settings import Settings

if TYPE_CHECKING:
    from backend.server.auth import Access
    from tm_store.db.cat_profiles import CatProfile
    from tm_store.memory.store import Store


def register(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    summary = "show or choose the memories that CAT tools are served, with the address for each tool"
    parser = commands.add_parser("cat", help=summary, description=summary)
    parser.set_defaults(run=run, action=None, key=None, json=False, url=DEFAULT_SERVER)
    actions = parser.add_subparsers(title="actions", metavar="ACTION", dest="action")

    use = actions.add_parser("use", help="choose what is served, in place of the last choice")
    use.add_argument(
        "--memory", action="append", required=True, help="a memory to serve; may be repeated, best first"
    )
    use.add_argument(
        "--glossary", action="append", default=[], help="a glossary for repairs; may be repeated"
    )
    use.add_argument("--write-to", metavar="MEMORY", help="the memory that takes what the tools send back")
    use.add_argument("--machine", action="store_true", help="translate a segment that has no match afresh")
    clear = actions.add_parser("clear", help="serve nothing")
    for each in (parser, use, clear):
        # With a default, an action's parser would overwrite what was given before the action.
        unset = argparse.SUPPRESS
        each.add_argument("--key", metavar="NAME", default=unset, help="whose tools, if the server has keys")
        each.add_argument("--url", default=unset, help=f"the server's address (default: {DEFAULT_SERVER})")
        each.add_argument("--json", action="store_true", default=unset, help="print the result as JSON")


def run(args: argparse.Namespace) -> int:
    from backend import schemas
    from backend.server.cat.profiles import choose, resolve
    from tm_store.db.cat_profiles import CatProfile, read_profile

    with Settings.from_environment().open_store() as store:
        holders = _holders(store, args)
        if args.action == "use":
            profile = CatProfile(tuple(args.memory), tuple(args.glossary), args.write_to, args.machine)
            choose(store, holders[0], profile)
        elif args.action == "clear":
            choose(store, holders[0], CatProfile())
        profiles = {
            access.name: resolve(store, access, read_profile(store.database, access.key_id))
            for access in holders
        }
    if args.json:
        return print_json(
            [{"key": name, **schemas.CatProfile.of(profile).to_json()} for name, profile in profiles.items()]
        )
    for name, profile in profiles.items():
        print(_describe(name, profile))
    if any(profile.memories for profile in profiles.values()):
        print(_addresses(args.url.rstrip("/"), keyed=None not in profiles))
    else:
        print(
            f"`retouche cat use --memory NAME{'' if None in profiles else ' --key NAME'}` chooses a memory."
        )
    return 0


def _holders(store: Store, args: argparse.Namespace) -> list[Access]:
    from backend.server.auth import KEYLESS
    from backend.server.cat.profiles import access_of
    from tm_store.db.keys import Keys

    if args.key is not None:
        return [access_of(store, args.key)]
    if not (keys := Keys(store.database).all()):
        return [KEYLESS]
    if args.action:
        raise UserError("bad_request", "This server has keys, and each has its own choice. Add --key NAME.")
    return [access_of(store, key.name) for key in keys if not key.revoked]


def _describe(name: str | None, profile: CatProfile) -> str:
    facts = [f"served {', '.join(profile.memories) or 'nothing'}"]
    facts += [f"glossaries {', '.join(profile.glossaries)}"] if profile.glossaries else []
    facts += [f"writing to {profile.write_to}"] if profile.write_to else []
    facts += ["machine translation where nothing matches"] if profile.machine else []
    whose = "on this machine" if name is None else f"with the key {name}"
    return f"CAT tools {whose} are {'; '.join(facts)}."


def _addresses(url: str, keyed: bool) -> str:
    base = f"{url}/key/KEY" if keyed else url
    relay = f"{'RETOUCHE_KEY=KEY ' * keyed}retouche relay {url}"
    rows = {
        "Weblate, Virtaal, Okapi (tmserver)": f"{base}/tmserver",
        "OmegaT 5.1 and later (Apertium)": base,
        "LibreTranslate clients": base,
        "Wordfast": f"{base}/MTRestService/TranslateJson?input={{ss}}&srcLangCode={{sl}}&trgLangCode={{tl}}",
        "Trados, memoQ (OPUS-CAT plugin)": f"localhost, port {DEFAULT_PORT}, while `{relay}` runs",
    }
    return "".join(f"\n{tool:<36}{address}" for tool, address in rows.items())
