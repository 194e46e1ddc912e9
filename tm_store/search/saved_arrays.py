"""Files of arrays that are derived from the database. They only save time, so no failure here is an error."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from hashlib import blake2b
from inspect import getsource
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar
from unicodedata import unidata_version
from zipfile import BadZipFile

import numpy as np
from numpy.lib.npyio import NpzFile

from tm_store.errors import BadFileError
from tm_store.files import OWNERS_FOLDER, replacing

T = TypeVar("T")


def code_version(*modules: ModuleType, data: str = "") -> str:
    """A version that changes with the code that makes the arrays, so nobody has to remember to change it."""
    sources = "".join((unidata_version, data, *map(getsource, modules)))
    return blake2b(sources.encode(), digest_size=16).hexdigest()


def read_arrays(path: Path, version: str, reader: Callable[[Mapping[str, Any]], T | None]) -> T | None:
    """What `reader` makes of a file, unless that is missing, damaged or of another version."""
    try:
        # Into memory, not mapped: a mapped file that is cut short ends the process, and Windows would let
        # no other process replace it.
        with path.open("rb") as file, NpzFile(file) as arrays:
            if arrays["version"] != version or arrays.zip is None or arrays.zip.testzip():
                return None
            return reader(arrays)
    except (OSError, BadZipFile, EOFError, KeyError, RuntimeError, ValueError):
        return None


def write_arrays(path: Path, version: str, arrays: Mapping[str, Any]) -> None:
    with suppress(OSError, BadFileError):
        path.parent.mkdir(OWNERS_FOLDER, parents=True, exist_ok=True)
        with replacing(path, private=True) as partial, partial.open("wb") as file:
            np.savez(file, version=version, **arrays)


def files_named(folder: Path, pattern: str) -> set[Path]:
    with suppress(OSError):
        return set(folder.glob(pattern))
    return set()


def remove_files(*paths: Path) -> None:
    for path in paths:
        with suppress(OSError):
            path.unlink()
