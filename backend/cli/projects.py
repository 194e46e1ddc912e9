"""`retouche projects`."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from backend.cli.arguments import between
from backend.cli.delivering import Output, add_files, open_named
from backend.cli.documents import add_glossaries, add_memories, summary_of
from backend.cli.terminal import add_command, print_json, print_row
from backend.settings import Settings

if TYPE_CHECKING:
    from tm_store.documents.projects import Project


def register(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    summary = "add, list, export or remove projects: the documents of one job"
    actions = commands.add_parser("projects", help=summary, description=summary).add_subparsers(
        title="actions", metavar="ACTION", required=True
    )
    add = add_command(actions, "add", "store files, a folder, a zip or a package, and print its id", run_add)
    add_files(add)
    add_memories(add, "; the first is written to, and is created if need be")
    add_glossaries(add)
    add.add_argument("--name", help="default: that of the first file")
    add_command(actions, "list", "list the projects, with their progress", run_list)
    export = actions.add_parser("export", help="write its files, or its return package")
    export.add_argument(
        "-o", "--output", metavar="OUT", required=True, type=Path, help="a folder, a .zip or a package"
    )
    remove = actions.add_parser("remove", help="delete a project; what was confirmed stays in the memory")
    for parser, run in ((export, run_export), (remove, run_remove)):
        parser.add_argument("id", type=between(1, 2**31 - 1), help="as `retouche projects list` shows it")
        parser.set_defaults(run=run)


def run_add(args: argparse.Namespace) -> int:
    from tm_store.documents.projects import Projects

    with open_named(args) as opened, Settings.from_environment().open_store() as store:
        project = Projects(store).add(opened, args.memory, args.glossary, args.name)
    for document in project.documents:
        for note in document.notes:
            print(f"retouche: {document.path}: {note}", file=sys.stderr)
    return print_json(_summary(project) if args.json else project.id)


def run_list(args: argparse.Namespace) -> int:
    from tm_store.documents.projects import Projects

    with Settings.from_environment().open_store() as store:
        projects = Projects(store).all()
    if args.json:
        return print_json([*map(_summary, projects)])
    for project in projects:
        documents = project.documents
        done = sum(one.tally[status].segments for one in documents for status in ("confirmed", "locked"))
        progress = f"{done:,} of {sum(one.total.segments for one in documents):,} segments done"
        print_row(
            project.id,
            project.name,
            documents[0].pair,
            f"documents {' '.join(str(d.id) for d in documents)}",
            progress,
        )
    if not projects:
        print("There are no projects. Add one with `retouche projects add`.", file=sys.stderr)
    return 0


def run_export(args: argparse.Namespace) -> int:
    from tm_store.documents.projects import Projects

    with Settings.from_environment().open_store() as store:
        projects = Projects(store)
        project = projects.get(args.id)
        Output.of(args.output, projects.places(project)).write(projects.written(project))
    print(f"Wrote {args.output}.", file=sys.stderr)
    return 0


def run_remove(args: argparse.Namespace) -> int:
    from tm_store.documents.projects import Projects

    with Settings.from_environment().open_store() as store:
        Projects(store).remove(args.id)
    print(f"Removed project {args.id}.", file=sys.stderr)
    return 0


def _summary(project: Project) -> dict[str, object]:
    return {
        "id": project.id,
        "name": project.name,
        "documents": [*map(summary_of, project.documents)],
        "passed_over": [file._asdict() for file in project.passed_over],
    }
