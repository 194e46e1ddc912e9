"""Commands on single units: `units`, `history`, and `unit show`, `edit`, `delete` and `restore`."""

from __future__ import annotations

import argparse
import json
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from backend.cli.arguments import add_pair, between, optional_pair
from backend.cli.terminal import add_command, print_json, print_row
from backend.errors import UserError
from backend.settings import Settings
from tm_store.text.segment import Segment
from tm_store.text.unit import Unit

if TYPE_CHECKING:
    from tm_store.memory.history import Change

_ID = between(0, 2**31 - 1)


def register(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    browse = add_command(commands, "units", "list or search a memory's units, a page at a time", run_units)
    history = add_command(commands, "history", "list the last edits and deletions in a memory", run_history)
    for parser in (browse, history):
        parser.add_argument("--memory", required=True, help="the memory's name")
        parser.add_argument("--limit", type=between(1, 500), default=50, help="how many (default: 50)")
    browse.add_argument(
        "--search", default="", metavar="TEXT", help="only units that hold it, in either side"
    )
    browse.add_argument("--after", type=_ID, default=0, metavar="ID", help="start after this unit")
    add_pair(browse, required=False, note=" (default: every pair)")

    summary = "show, edit, delete or restore one unit"
    actions = commands.add_parser("unit", help=summary, description=summary).add_subparsers(
        title="actions", metavar="ACTION", required=True
    )
    show = add_command(actions, "show", "show a unit with its properties and its history", run_show)
    edit = add_command(actions, "edit", "change a unit's source or target", run_edit)
    delete = add_command(actions, "delete", "delete a unit; it can be restored", run_delete)
    restore = add_command(actions, "restore", "bring back a deleted unit or an earlier version", run_restore)
    for parser in (show, edit, delete, restore):
        parser.add_argument("id", metavar="ID", type=_ID, help="as `units` and `match --json` give it")
    for parser in (edit, delete, restore):
        parser.add_argument("--author", help="your name, for the history")
        parser.add_argument("--revision", type=int, help="refuse if the unit has moved on from this revision")
    for side in ("source", "target"):
        edit.add_argument(f"--{side}", metavar="TEXT", help=f"the new {side}; a JSON list if it has codes")
    restore.add_argument("--change", type=_ID, help="go back to before this change (default: the last)")


def run_units(args: argparse.Namespace) -> int:
    from backend import schemas
    from tm_store.memory.store import browse

    with Settings.from_environment().open_store() as store:
        page = browse(store, args.memory, args.search, args.after, args.limit, optional_pair(args))
    if args.json:
        return print_json(schemas.UnitPage.of(page).to_json())
    for unit in page.units:
        _print_unit(unit)
    if page.next:
        print(f"There are more: add --after {page.next}.", file=sys.stderr)
    return 0


def run_history(args: argparse.Namespace) -> int:
    from backend import schemas
    from tm_store.memory.history import memory_changes

    with Settings.from_environment().open_store() as store:
        changes = memory_changes(store.database, args.memory, args.limit)
    if args.json:
        return print_json([schemas.Change.of(one).to_json() for one in changes])
    return _print_changes(changes)


def run_show(args: argparse.Namespace) -> int:
    from backend import schemas
    from tm_store.memory.editing import unit_record

    with Settings.from_environment().open_store() as store:
        record = unit_record(store, args.id)
    unit = record.unit
    if args.json:
        changes = [schemas.Change.of(one).to_json() for one in record.changes]
        return print_json({"unit": unit and schemas.Unit.of(unit).to_json(), "changes": changes})
    if unit:
        _print_unit(unit)
        print_row(
            unit.memory, unit.pair, unit.author, unit.changed or unit.created, f"revision {unit.revision}"
        )
        for said in unit.properties:
            print_row(said.name, said.value)
    return _print_changes(record.changes)


def run_edit(args: argparse.Namespace) -> int:
    from tm_store.memory.editing import edit_unit, unit_record

    if args.source is None and args.target is None:
        raise UserError("bad_request", "Give the new text with --source, --target or both.")
    with Settings.from_environment().open_store() as store:
        old = unit_record(store, args.id).current(args.revision)
        sides = _segment(args.source, old.source), _segment(args.target, old.target)
        return _print_outcome(edit_unit(store, args.id, *sides, args.author, old.revision), args)


def run_delete(args: argparse.Namespace) -> int:
    from backend import schemas
    from tm_store.memory.editing import delete_unit

    with Settings.from_environment().open_store() as store:
        change = delete_unit(store, args.id, args.author, args.revision)
    return print_json(schemas.Change.of(change).to_json()) if args.json else _print_changes([change])


def run_restore(args: argparse.Namespace) -> int:
    from tm_store.memory.editing import restore_unit

    with Settings.from_environment().open_store() as store:
        return _print_outcome(restore_unit(store, args.id, args.change, args.author, args.revision), args)


def _segment(text: str | None, old: Segment) -> Segment | None:
    """Read a side of a unit from its argument.

    Plain text would drop a side's codes without a word, so such a side is given as `--json` spells it.
    """
    if text is None or not old.codes:
        return None if text is None else Segment.of(text)
    with suppress(ValueError, RecursionError):
        if isinstance(parts := json.loads(text), list):
            return Segment.from_wire(parts)
    spelling = json.dumps(old.to_wire(), ensure_ascii=False)
    raise UserError("bad_segment", f"That side has inline codes. Give it as JSON, like {spelling}")


def _print_outcome(unit: Unit, args: argparse.Namespace) -> int:
    from backend import schemas

    if unit.id != args.id:
        print(f"Unit {unit.id} says the same, so unit {args.id} was merged into it.", file=sys.stderr)
    if args.json:
        return print_json(schemas.Unit.of(unit).to_json())
    _print_unit(unit)
    return 0


def _print_unit(unit: Unit) -> None:
    print_row(unit.id, unit.source.native, unit.target.native)


def _print_changes(changes: Sequence[Change]) -> int:
    for change in changes:
        merged = f", merged into {change.merged_into}" if change.merged_into else ""
        what = f"change {change.id}: {change.action} unit {change.unit_id}{merged}"
        versions = [v and f"{v.source.native} = {v.target.native}" for v in (change.before, change.after)]
        print_row(what, change.date, change.author, *versions)
    return 0
