"""Writing a file whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from tm_store.errors import BadFileError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """An empty file to write. `path` may hold the last good copy, so only a whole one on disk replaces it."""
    target = path.resolve()  # A link goes on pointing at the file.
    partial = target.parent / f".retouche-{uuid4().hex}.part"
    try:
        if target.exists() and not target.is_file():
            raise BadFileError(f"{path} cannot be written: it is a folder or a device, not a file.")
        partial.touch()
        try:
            if target.exists():
                shutil.copymode(target, partial)
            yield partial
            with partial.open("rb+") as file:
                os.fsync(file.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise BadFileError(f"{path} cannot be written: {error.strerror}.") from error
