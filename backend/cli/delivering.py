"""Opening the files that a command names as one project, and writing what goes back."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from backend.cli.arguments import check_output
from backend.cli.documents import abbreviations_of, add_reading
from backend.cli.terminal import one_line
from backend.errors import UserError
from tm_store.files import write_whole

if TYPE_CHECKING:
    from tm_store.formats.projects import OpenProject, PassedOver, Place

_LISTED = 50


def add_files(parser: argparse.ArgumentParser) -> None:
    kinds = "a document, a folder, a zip, or a Trados or memoQ package"
    parser.add_argument("files", metavar="FILE", type=Path, nargs="+", help=kinds)
    add_reading(parser)


@contextmanager
def open_named(
    args: argparse.Namespace, languages_needed: bool = True, besides: Path | None = None
) -> Iterator[OpenProject]:
    """The command's files. Those that are passed over are listed on standard error."""
    from tm_store.formats.projects import open_project

    languages = args.source_language, args.target_language
    own = abbreviations_of(getattr(args, "memory", ()))
    with open_project(args.files, *languages, args.encoding, languages_needed, besides, own) as project:
        report(project.passed_over)
        yield project


def report(passed_over: Sequence[PassedOver]) -> None:
    for file in sorted(passed_over, key=lambda file: not file.unreadable)[:_LISTED]:
        print(f"retouche: Passed over {one_line(file.name)}. {one_line(file.reason)}", file=sys.stderr)
    if len(passed_over) > _LISTED:
        more = len(passed_over) - _LISTED
        print(f"retouche: Passed over {more:,} more files, which --json lists.", file=sys.stderr)


@dataclass(frozen=True)
class Output:
    """Where a project's translations go."""

    path: Path
    kind: Literal["file", "zip", "folder"]

    @classmethod
    def of(cls, path: Path, places: Sequence[Place]) -> Output:
        """A folder, unless the name is a zip's or the project is one package. An unusable one is refused."""
        from tm_store.formats.packages import RETURNED
        from tm_store.formats.projects import DOCUMENT_EXTENSIONS, sole_package

        suffix, package = path.suffix.lower(), sole_package(places)
        of_a_file = suffix in (*RETURNED, *DOCUMENT_EXTENSIONS)
        if os.path.isdir(path):  # noqa: PTH112  # Unlike pathlib's, it does not raise on a long name.
            if not os.access(path, os.W_OK):
                raise UserError("bad_file", f"{path} cannot be written: it is read-only.")
            return cls(path, "folder")
        if package and suffix != ".zip":
            if of_a_file and suffix != (wanted := Path(package.returned_name).suffix):
                raise UserError("bad_file", f"{path} would be a return package, so it must end in {wanted}.")
            check_output(path)
            return cls(path, "file")
        if suffix != ".zip" and (of_a_file or os.path.lexists(path)):
            raise UserError("bad_file", f"{path} names a file. For a project, name a folder or a .zip.")
        missing = [folder for folder in (path, *path.parents) if not os.path.lexists(folder)]
        check_output(path if suffix == ".zip" else missing[-1])
        return cls(path, "zip" if suffix == ".zip" else "folder")

    def write(self, written: Iterable[tuple[Place, bytes]]) -> None:
        from tm_store.formats.projects import delivery, zipped

        files = delivery(written)
        if self.kind == "folder":
            for name, content in files.items():
                write_whole(self.path / name, content)
        else:
            write_whole(self.path, zipped(files) if self.kind == "zip" else next(iter(files.values())))
