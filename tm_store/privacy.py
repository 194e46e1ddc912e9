"""Keeping files from the machine's other users."""

import stat
from contextlib import suppress
from pathlib import Path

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
