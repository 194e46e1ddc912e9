"""Private folders for temporary files, which do not outlast their process even if it is killed."""

import json
import os
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from tempfile import gettempdir
from uuid import uuid4

from filelock import FileLock

from tm_store import janitor
from tm_store.privacy import OWNERS_FOLDER

_PREFIX = ".retouche-scratch-"
_FILES, _LOCK = "files", "lock"
# On Windows, a file that is moved out of an owner-only folder would stay unreadable to colleagues.
_MODE = 0o777 if sys.platform == "win32" else OWNERS_FOLDER
_TELLING = threading.Lock()


@contextmanager
def scratch_folder(within: Path | None = None) -> Iterator[Path]:
    """An empty folder under `within`, or else under the system's temporary folder, until the block ends."""
    root = (within or Path(gettempdir())).absolute() / f"{_PREFIX}{uuid4().hex}"
    with ExitStack() as ending:
        _tell_janitor(root, in_use=True)
        ending.callback(_tell_janitor, root, in_use=False)
        root.mkdir(_MODE)
        ending.callback(shutil.rmtree, root, ignore_errors=True)
        with suppress(OSError, NotImplementedError):  # Some network shares have no locks.
            ending.enter_context(_lock(root))
        (root / _FILES).mkdir()
        yield root / _FILES


def sweep(within: Path | None = None) -> None:
    """Remove the scratch folders of processes that died together with their janitor, as in a power cut."""
    with suppress(OSError):
        for root in (within or Path(gettempdir())).glob(f"{_PREFIX}*"):
            # The lock of a folder in use is held, and raises an OSError. It is taken before `_FILES` is made.
            with suppress(OSError, NotImplementedError):
                if _is_own(root) and (root / _FILES).exists():
                    with _lock(root):
                        shutil.rmtree(root / _FILES)
                    shutil.rmtree(root)


def _lock(root: Path) -> FileLock:
    return FileLock(root / _LOCK, timeout=0, thread_local=False)


def _is_own(root: Path) -> bool:
    return not root.is_symlink() and (sys.platform == "win32" or root.stat().st_uid == os.getuid())


def _tell_janitor(root: Path, in_use: bool) -> None:
    with _TELLING, suppress(OSError):  # Without a janitor, `sweep` does its work later.
        if pipe := _janitor().stdin:
            pipe.write(f"{json.dumps([str(root), in_use])}\n".encode())


@cache
def _janitor() -> "subprocess.Popen[bytes]":
    # In a session of its own, so that it survives a closed terminal or the kill of a process group.
    return subprocess.Popen(
        [sys.executable, "-I", "-S", janitor.__file__],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        bufsize=0,
        start_new_session=True,
    )
