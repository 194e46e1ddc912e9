"""`retouche terms`."""

from __future__ import annotations

import argparse
import sys

from backend.cli.arguments import add_pair, between, optional_pair
from backend.cli.terminal import print_json
from backend.settings import Settings


def register(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    summary = "propose terms: phrases that recur in a memory, and that it translates one way"
    parser = commands.add_parser("terms", help=summary, description=summary)
    parser.add_argument("--memory", required=True, help="the memory to read")
    add_pair(parser, required=False, note="; not needed if the memory has one pair")
    parser.add_argument("--glossary", help="leave out the terms that it has")
    parser.add_argument("--limit", type=between(1, 1000), default=100, help="terms (default: 100)")
    parser.add_argument("--json", action="store_true", help="print a JSON array, with an example of each")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from backend.projects.terminology import proposed_terms

    with Settings.from_environment().open_store() as store:
        pair = optional_pair(args) or store.only_pair(args.memory)
        terms = proposed_terms(store, args.memory, pair, args.glossary, args.limit).terms
    if args.json:
        print_json([term.to_json() for term in terms])
    elif terms:  # A table that `retouche glossary import` takes.
        print(pair.source, pair.target, "note", sep="\t")
        for term in terms:
            print(term.source, term.target, f"in {term.units:,} units", sep="\t")
    if not terms:
        print(f"retouche: {args.memory} has no new phrase that recurs with one translation.", file=sys.stderr)
    return 0
