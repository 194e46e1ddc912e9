"""Exporting a memory to a file."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from tm_store.errors import BadFileError
from tm_store.formats.tmx import write_tmx
from tm_store.formats.tsv import write_tsv
from tm_store.languages import Pair
from tm_store.store import Store

_DELIMITERS = {".tsv": "\t", ".csv": ","}
EXTENSIONS = (".tmx", *_DELIMITERS)


def export_memory(store: Store, memory: str, path: Path, pair: Pair | None = None) -> int:
    """Write the memory, or its units for `pair`, in the format of the extension. Returns how many units."""
    extension = path.suffix.lower()
    if extension not in EXTENSIONS:
        raise BadFileError(f"{path} must end in one of {', '.join(EXTENSIONS)}, which sets the format.")
    pairs = store.pairs(memory, pair)
    try:
        with _replacing(path) as file:
            if extension == ".tmx":
                return write_tmx(file, store.units(memory, pair), pairs)
            heading = _one_pair(memory, pairs)
            return write_tsv(file, lambda: store.units(memory, pair), heading, _DELIMITERS[extension])
    except OSError as error:
        raise BadFileError(f"{path} cannot be written: {error.strerror}.") from error


def _one_pair(memory: str, pairs: Sequence[Pair]) -> Pair:
    if len(pairs) == 1:
        return pairs[0]
    if all(pair.serves(pairs[0].base) for pair in pairs):
        return pairs[0].base
    raise BadFileError(
        f"A table holds one language pair, and {memory} has {', '.join(map(str, pairs))}. "
        "Choose one with --from and --to, or export to TMX."
    )


@contextmanager
def _replacing(path: Path) -> Iterator[BinaryIO]:
    """The path may hold the last good backup, so it is replaced only by a file that is whole and on disk."""
    partial = path.with_name(f".retouche-{uuid4().hex}.part")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
