"""`retouche documents review`, `to-reviser` and `from-reviser`."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from backend.cli.arguments import between, check_output
from backend.cli.segments import print_rows
from backend.cli.terminal import add_command, print_json, print_row
from backend.errors import UserError
from backend.settings import Settings
from tm_store.files import write_whole


def register(actions: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    review = add_command(actions, "review", "approve, reject, correct or comment on a segment", run_review)
    export = actions.add_parser("to-reviser", help="write the sources and targets for an outside reviser")
    back = add_command(actions, "from-reviser", "take a reviser's corrections and comments", run_import)
    for parser in (review, export, back):
        parser.add_argument("id", type=between(1, 2**31 - 1), help="as `retouche documents list` shows it")
    review.add_argument("segment", type=between(1, 2**31 - 1), help="its number, from 1")
    decision = review.add_mutually_exclusive_group()
    decision.add_argument("--approve", dest="decision", action="store_const", const="approved")
    decision.add_argument("--reject", dest="decision", action="store_const", const="rejected")
    review.add_argument("--target", help="a correction; write its tags as ⟦1⟧, ⟦/1⟧ and ⟦2/⟧")
    review.add_argument("--comment", default="")
    export.add_argument("-o", "--output", metavar="OUT", required=True, type=Path, help="a .docx or an .xlf")
    export.set_defaults(run=run_export)
    back.add_argument("file", metavar="FILE", type=Path, help="as it has come back")
    back.add_argument("--approve", action="store_true", help="approve all that it does not reject")
    for parser in (review, back):
        parser.add_argument("--author", help="the reviewer's name")


def run_review(args: argparse.Namespace) -> int:
    from tm_store.db.records import now
    from tm_store.documents.editing import Verdict
    from tm_store.documents.store import Documents
    from tm_store.formats.review import Comment
    from tm_store.formats.reviser import unspelled

    if not (args.decision or args.target or args.comment.strip()):
        raise UserError("bad_request", "Give --approve, --reject, --target or --comment.")
    with Settings.from_environment().open_store() as store:
        documents = Documents(store)
        if args.segment > documents.get(args.id).total.segments:
            raise UserError("unknown_row", f"The document has no segment {args.segment}.")
        stored = documents.row(args.id, args.segment - 1)
        target = unspelled(args.target, stored.row.source.codes) if args.target else None
        if args.target and target is None:
            raise UserError("bad_segment", "The target has a tag that the source lacks.")
        comments = (Comment.of(args.comment, args.author, now()),) if args.comment.strip() else ()
        verdict = Verdict(stored.position, stored.version, args.author, args.decision, target, comments)
        return print_rows(documents.review(args.id, [verdict])[1], args.json)


def run_export(args: argparse.Namespace) -> int:
    from tm_store.documents.store import Documents
    from tm_store.formats.reviser import write_for_reviser

    suffix = args.output.suffix.lower()
    if suffix not in (".docx", ".xlf", ".xliff"):
        raise UserError("bad_file", f"{args.output} must end in .docx or .xlf, which sets the format.")
    check_output(args.output)
    with Settings.from_environment().open_store() as store:
        document, rows = Documents(store).get(args.id), Documents(store).rows(args.id)
    by_id = {stored.id: stored.row for stored in rows}
    write_whole(
        args.output,
        write_for_reviser(by_id, document.name, document.pair, "docx" if suffix == ".docx" else "xliff"),
    )
    print(f"Wrote {args.output}.", file=sys.stderr)
    return 0


def run_import(args: argparse.Namespace) -> int:
    from backend.schemas import Revised
    from tm_store.documents.revision import take_revision
    from tm_store.documents.store import Documents
    from tm_store.formats.registry import check_importable

    check_importable(args.file)
    with Settings.from_environment().open_store() as store:
        documents = Documents(store)
        found = take_revision(documents, documents.get(args.id), args.file, args.author, args.approve)
    if args.json:
        return print_json(Revised.of(found).to_json())
    for misfit in found.misfits:
        print_row(misfit.segment, misfit.reason, misfit.target, *misfit.comments)
    counts = f"{found.corrected:,} corrected, {found.approved:,} approved, {found.rejected:,} rejected"
    print(
        f"Segments: {counts}, {len(found.misfits):,} no longer fit. Comments: {found.comments:,}.",
        file=sys.stderr,
    )
    return 0
