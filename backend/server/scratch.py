"""The temporary folders of one call, for the files that it is sent and the files that it answers with."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from backend.errors import REFUSALS


class Scratch:
    def __init__(self) -> None:
        self._folders: list[TemporaryDirectory[str]] = []

    def folder(self) -> Path:
        self._folders.append(TemporaryDirectory(prefix="retouche-", ignore_cleanup_errors=True))
        return Path(self._folders[-1].name)

    @contextmanager
    def unmentioned(self) -> Iterator[None]:
        """A refusal names the file as the user knows it, not by where the server put it."""
        try:
            yield
        except REFUSALS as error:
            for folder in self._folders:
                error.args = (str(error).replace(folder.name + os.sep, ""),)
            raise

    def close(self) -> None:
        for folder in self._folders:
            folder.cleanup()
