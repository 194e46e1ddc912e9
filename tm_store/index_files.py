"""Saved indexes, one file for each section. They only save time, so no failure here is an error."""

from collections.abc import Collection
from contextlib import suppress
from functools import cache
from hashlib import blake2b
from inspect import getsource
from pathlib import Path
from typing import Any
from unicodedata import unidata_version
from zipfile import BadZipFile

import numpy as np
from numpy.lib.npyio import NpzFile

from tm_store import placeholders, similarity, words
from tm_store.errors import BadFileError
from tm_store.index import FuzzyIndex, fuzzy, postings, sequences
from tm_store.privacy import OWNERS_FOLDER, make_private
from tm_store.replacing import replacing
from tm_store.scratch import sweep

_PREFIX = "section-"


class IndexFiles:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        make_private(folder, *self._files())

    def load(self, section_id: int, newer_than: int) -> tuple[FuzzyIndex, int] | None:
        """The index and the revision that it had reached. The caller must check it against the database."""
        try:
            # Into memory, not mapped: a mapped file that is cut short ends the process, and Windows
            # would let no other process replace it.
            with self._path(section_id).open("rb") as file, NpzFile(file) as arrays:
                revision = int(arrays["revision"])
                if revision <= newer_than or arrays["version"] != _version():
                    return None
                if arrays.zip is None or arrays.zip.testzip():
                    return None
                return FuzzyIndex.from_arrays(arrays), revision
        except (OSError, BadZipFile, EOFError, KeyError, RuntimeError, ValueError):
            return None

    def save(self, section_id: int, index: FuzzyIndex, revision: int) -> None:
        arrays: dict[str, Any] = index.to_arrays()
        arrays.update(version=_version(), revision=revision)
        with suppress(OSError, BadFileError):
            self._folder.mkdir(OWNERS_FOLDER, parents=True, exist_ok=True)
            with replacing(self._path(section_id), private=True) as partial, partial.open("wb") as file:
                np.savez(file, **arrays)

    def has(self, section_id: int) -> bool:
        return self._path(section_id) in self._files()

    def remove(self, section_id: int) -> None:
        with suppress(OSError):
            self._path(section_id).unlink()

    def keep_only(self, section_ids: Collection[int]) -> None:
        """Delete the files of other sections, which hold their words, and what a killed process left."""
        sweep(self._folder)
        for path in self._files() - {self._path(section_id) for section_id in section_ids}:
            with suppress(OSError):
                path.unlink()

    def _files(self) -> set[Path]:
        with suppress(OSError):
            return set(self._folder.glob(f"{_PREFIX}*"))
        return set()

    def _path(self, section_id: int) -> Path:
        return self._folder / f"{_PREFIX}{section_id}.npz"


@cache
def _version() -> str:
    """Changes with the code that makes the tokens or lays them out, so nobody has to remember to."""
    sources = map(getsource, (placeholders, similarity, words, fuzzy, postings, sequences))
    return blake2b("".join((unidata_version, *sources)).encode(), digest_size=16).hexdigest()
