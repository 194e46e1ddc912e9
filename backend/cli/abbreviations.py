"""`retouche abbreviations`: a memory's own abbreviations, after which no sentence ends."""

from __future__ import annotations

import argparse
import sys

from backend.cli.terminal import add_command, print_json, print_row
from backend.settings import Settings


def register(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    summary = "add, list or remove a memory's abbreviations, after which no sentence ends"
    actions = commands.add_parser("abbreviations", help=summary, description=summary).add_subparsers(
        title="actions", metavar="ACTION", dest="action", required=True
    )
    for name, meaning in (
        ("add", "add abbreviations, for the files that are opened with the memory from now on"),
        ("list", "list a memory's abbreviations"),
        ("remove", "remove abbreviations; stored documents keep their rows"),
    ):
        parser = add_command(actions, name, meaning, run)
        parser.add_argument("--memory", required=True, help="the memory's name")
        if name != "list":
            parser.add_argument("texts", metavar="ABBREVIATION", nargs="+", help='e.g. hydr. or "op. cit."')
            parser.add_argument(
                "--from", dest="language", metavar="LANGUAGE", help="default: the memory's source language"
            )


def run(args: argparse.Namespace) -> int:
    from tm_store.memory.abbreviations import Abbreviations
    from tm_store.memory.import_report import counted

    with Settings.from_environment().open_store() as store:
        abbreviations = Abbreviations(store)
        if args.action == "add":
            abbreviations.add(args.memory, args.language, args.texts)
        elif args.action == "remove":
            abbreviations.remove(args.memory, args.language, args.texts)
        found = abbreviations.all(args.memory)
    if args.json:
        return print_json({"abbreviations": [each._asdict() for each in found]})
    for each in found if args.action == "list" else ():
        print_row(*each)
    print(f"{args.memory} has {counted(len(found), 'abbreviation')}.", file=sys.stderr)
    return 0
