"""Turning the paths that a user names into the files to read, each with its reader."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from tm_store.errors import BadFileError
from tm_store.formats.reading import ReadOptions, Record, Remark
from tm_store.formats.tmx import read_tmx
from tm_store.formats.tsv import read_tsv
from tm_store.languages import Pair

READERS = {
    ".tmx": read_tmx,
    ".xml": read_tmx,
    ".tsv": read_tsv,
    ".tab": read_tsv,
    ".csv": read_tsv,
    ".txt": read_tsv,
}


@dataclass(frozen=True)
class MemoryFile:
    name: Path  # as the user knows it, such as `client.zip/2019.tmx`
    size: int
    read: Callable[[ReadOptions], Iterator[Record | Remark]]
    #: Whether the user named it. One that was only found in a folder or a zip may have nothing for the pair.
    named: bool = True


@dataclass
class Gathered:
    files: list[MemoryFile] = field(default_factory=list)
    passed_over: list[tuple[Path, str]] = field(default_factory=list)  # each with the reason


@contextmanager
def gather(paths: Sequence[Path], pair: Pair | None) -> Iterator[Gathered]:
    """The files can be read until the block ends."""
    yield Gathered(
        [
            MemoryFile(path, check_importable(path), partial(READERS[path.suffix.lower()], path))
            for path in paths
        ]
    )


def check_importable(path: Path) -> int:
    """The size of a file that has a reader. Checked for every file first, so a typo costs no long import."""
    try:
        size = path.stat().st_size
    except OSError as error:
        raise BadFileError(f"{path} cannot be read: {error.strerror}.") from error
    if not path.is_file():
        raise BadFileError(f"{path} is not a file. Name the files to import, not their folder.")
    if path.suffix.lower() not in READERS:
        raise BadFileError(f"{path} is not in a format that can be imported: {', '.join(READERS)}.")
    if size == 0:
        raise BadFileError(f"{path} is empty.")
    return size
