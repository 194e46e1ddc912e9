"""Writing a file whole or not at all."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tm_store.errors import BadFileError
from tm_store.privacy import make_private
from tm_store.scratch import scratch_folder, sweep


@contextmanager
def replacing(path: Path, private: bool = False) -> Iterator[Path]:
    """An empty file to write. `path` may hold the last good copy, so only a whole one on disk replaces it.

    It takes the mode of the file that it replaces, unless it is to be `private` to its owner.
    """
    target = path.resolve()  # A link goes on pointing at the file.
    try:
        if target.exists() and not target.is_file():
            raise BadFileError(f"{path} cannot be written: it is a folder or a device, not a file.")
        sweep(target.parent)
        with scratch_folder(target.parent) as folder:
            partial = folder / "partial"
            partial.touch()
            if target.exists():
                shutil.copymode(target, partial)
            if private:
                make_private(partial)
            yield partial
            with partial.open("rb+") as file:
                _flush_to_disk(file.fileno())
            partial.replace(target)
    except OSError as error:
        raise BadFileError(f"{path} cannot be written: {error.strerror}.") from error


def _flush_to_disk(descriptor: int) -> None:
    os.fsync(descriptor)
    if sys.platform == "darwin":  # There, `fsync` leaves the data in the drive's cache.
        import fcntl

        with suppress(OSError):  # Network shares cannot do it.
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
