"""`retouche documents segments`, `split`, `join`, `undo` and `update`."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from backend.cli.arguments import between
from backend.cli.terminal import add_command, print_json, print_row
from backend.decoders import DECODER_HELP, DECODERS
from backend.errors import UserError
from backend.progress import progress_bar
from backend.settings import Settings

if TYPE_CHECKING:
    from tm_store.documents.document import StoredRow
    from tm_store.text.segment import Segment


def register(actions: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    listing = add_command(actions, "segments", "list a document's segments, with their numbers", run_list)
    split = add_command(actions, "split", "split a segment in two", run_cut)
    join = add_command(actions, "join", "join a segment with the next", run_cut)
    undo = add_command(actions, "undo", "undo the split or the join that made a segment", run_cut)
    update = add_command(actions, "update", "take a new version of the source, and keep the work", run_update)
    for parser in (listing, split, join, undo, update):
        parser.add_argument("id", type=between(1, 2**31 - 1), help="as `retouche documents list` shows it")
    for name, parser in (("split", split), ("join", join), ("undo", undo)):
        parser.add_argument("segment", type=between(1, 2**31 - 1), help="its number, from 1")
        parser.set_defaults(cut=name)
    split.add_argument("--before", metavar="WORDS", required=True, help="how the second half starts")
    split.add_argument(
        "--target-before",
        metavar="WORDS",
        help="the same in the target; default: it stays with the first half",
    )
    update.add_argument("file", metavar="FILE", type=Path, help="in the document's format")
    update.add_argument("--encoding", help="for a file that is not Unicode and does not say so, e.g. cp1251")
    update.add_argument("--decoder", choices=DECODERS, help=DECODER_HELP)
    update.add_argument("--dry-run", action="store_true", help="only report what differs")


def run_list(args: argparse.Namespace) -> int:
    from tm_store.documents.store import Documents

    with Settings.from_environment().open_store() as store:
        return print_rows(Documents(store).rows(args.id), args.json)


def run_cut(args: argparse.Namespace) -> int:
    from tm_store.documents.cuts import Cuts
    from tm_store.documents.store import Documents

    with Settings.from_environment().open_store() as store:
        cuts, position = Cuts(store), args.segment - 1
        if args.cut != "split":
            _, rows = (cuts.join if args.cut == "join" else cuts.undo)(args.id, position, None)
            return print_rows(rows, args.json)
        documents = Documents(store)
        if args.segment > documents.get(args.id).total.segments:
            raise UserError("unknown_row", f"The document has no segment {args.segment}.")
        stored = documents.row(args.id, position)
        at = _start_of(args.before, stored.row.source, "source")
        target_at = _start_of(args.target_before, stored.row.target, "target") if args.target_before else None
        return print_rows(cuts.split(args.id, position, stored.version, at, target_at)[1], args.json)


def run_update(args: argparse.Namespace) -> int:
    from backend.models.loading import Models
    from backend.projects.updating import open_version, repair_changed, report
    from backend.repair.service import Suggester
    from tm_store.documents.store import Documents
    from tm_store.documents.versions import update_source

    settings = Settings.from_environment()
    with settings.open_store() as store, progress_bar("Repairing", "segments") as bar:
        file = open_version(store, Documents(store).get(args.id), args.file, args.encoding)
        update = update_source(store, args.id, file, args.dry_run)
        if args.dry_run:
            found = report(update, file)
        else:
            suggester = Suggester(store, Models(settings, store))
            found = report(update, file, *repair_changed(store, suggester, update, args.decoder, bar.update))
    if args.json:
        return print_json(found.to_json())
    for each in found.differences:
        texts = (side and side.text for side in (each.source, each.former_source, each.former_target))
        print_row(None if each.position is None else each.position + 1, each.change, *texts)
    for note in found.notes:
        print(f"retouche: {note}", file=sys.stderr)
    counts = {name: getattr(found, name) for name in ("unchanged", "changed", "new", "removed")}
    said = ", ".join(f"{count.segments:,} {name} ({count.words:,} words)" for name, count in counts.items())
    print(f"{'Nothing was changed' if args.dry_run else 'Updated'}. Segments: {said}.", file=sys.stderr)
    return 0


def _start_of(words: str, segment: Segment, side: str) -> int:
    """Where the words start, with each code counted as a character."""
    from tm_store.formats.cutting import flat
    from tm_store.text.tags import CODE_MARK

    if not words or (found := segment.text.count(words)) == 0:
        raise UserError("bad_cut", f"The {side} does not hold “{words}”.")
    if found > 1:
        raise UserError("bad_cut", f"The {side} holds “{words}” {found} times. Give more words.")
    text = flat(segment)
    places = [at for at, letter in enumerate(text) if letter != CODE_MARK]
    start = places[text.replace(CODE_MARK, "").index(words)]
    codes = segment.codes[: text.count(CODE_MARK, 0, start)]
    # A pair that opens just before the words goes with them.
    while start and text[start - 1] == CODE_MARK and codes[-1].kind == "open":
        start, codes = start - 1, codes[:-1]
    return start


def print_rows(rows: Sequence[StoredRow], as_json: bool) -> int:
    from backend.projects.rows import row_reply

    if as_json:
        return print_json({"rows": [row_reply(stored).to_json() for stored in rows]})
    for stored in rows:
        print_row(
            stored.position + 1,
            "locked" if stored.row.locked else stored.row.stage,
            stored.row.source.text,
            stored.row.target.text,
        )
    return 0
