"""Files that are private, are replaced whole or not at all, and do not outlast their process."""

import json
import os
import re
import shutil
import stat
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
from tm_store.errors import BadFileError

# Keeping files from the machine's other users.


OWNERS_FILE, OWNERS_FOLDER = 0o600, 0o700
_OTHERS = stat.S_IRWXG | stat.S_IRWXO


def make_private(*paths: Path) -> None:
    """Take away every right of the group and of others. Links and paths that do not exist are passed over."""
    for path in paths:
        # Some file systems have no modes, and only its owner may change a file's.
        with suppress(OSError):
            mode = path.lstat().st_mode
            if mode & _OTHERS and not stat.S_ISLNK(mode):
                path.chmod(stat.S_IMODE(mode) & ~_OTHERS)


# Private folders for temporary files, which do not outlast their process even if it is killed.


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


# Writing a file whole or not at all.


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


def write_whole(path: Path, content: bytes) -> None:
    """Writes a file by `replacing` it, and makes its folder if there is none."""
    with suppress(OSError):  # `replacing` then fails, and names the file.
        path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as partial:
        partial.write_bytes(content)


def _flush_to_disk(descriptor: int) -> None:
    os.fsync(descriptor)
    if sys.platform == "darwin":  # There, `fsync` leaves the data in the drive's cache.
        import fcntl

        with suppress(OSError):  # Network shares cannot do it.
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)


# Naming a file after a user's text.


_NOT_IN_FILE_NAMES = re.compile(r'[\x00-\x1f<>:"|?*]')


def safe_file_name(name: str) -> str:
    """The last part of a path, as any system can store it. A long one loses its start, not its extension."""
    last = _NOT_IN_FILE_NAMES.sub("_", re.split(r"[/\\]", name)[-1]).strip(". ")
    return last.encode(errors="replace")[-200:].decode(errors="ignore")
