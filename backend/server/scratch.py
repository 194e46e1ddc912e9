"""The temporary folders of one call, for the files that it is sent and the files that it answers with."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from backend.errors import REFUSALS
from tm_store.files import scratch_folder


class Scratch:
    def __init__(self) -> None:
        self._folders: list[Path] = []
        self._ending = ExitStack()

    def folder(self) -> Path:
        self._folders.append(self._ending.enter_context(scratch_folder()))
        return self._folders[-1]

    @contextmanager
    def unmentioned(self) -> Iterator[None]:
        """A refusal names the file as the user knows it, not by where the server put it."""
        try:
            yield
        except REFUSALS as error:
            for folder in self._folders:
                error.args = (str(error).replace(f"{folder}{os.sep}", ""),)
            raise

    def close(self) -> None:
        self._ending.close()
