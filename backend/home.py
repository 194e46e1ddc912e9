"""Looking after the data folder: keeping it private, and its database inside it."""

import logging
import sqlite3
import stat
import sys
from contextlib import closing, suppress
from pathlib import Path

from filelock import FileLock
from sqlalchemy import make_url

from backend.errors import UserError
from tm_store.db.database import sqlite_files
from tm_store.files import OWNERS_FOLDER, make_private, replacing

log = logging.getLogger(__name__)

DATABASE = "retouche.db"
#: The cache of evaluations' repairs. It holds memories' text, so it is apart from that of public test sets.
REPAIR_CACHE = "repairs"
_FOLDERS = ("index", "jobs", "models", "training", "translations")
_LOCK = f"{DATABASE}-lock"
_NAMES = {DATABASE, _LOCK, *(f"{DATABASE}-{end}" for end in ("wal", "shm", "index", "erasing")), *_FOLDERS}
_OF_FILE_MANAGERS = {".DS_Store", ".directory"}


def keep_private(home: Path, dedicated: bool) -> None:
    """Make the folder its owner's. If it is not `dedicated` and holds other things, only our own part."""
    home.mkdir(OWNERS_FOLDER, parents=True, exist_ok=True)
    entries = {entry for entry in home.iterdir() if entry.name not in _OF_FILE_MANAGERS}
    own = {e for e in entries if e.name in _NAMES or (e.suffix == ".backup" and _is_database(e))}
    make_private(*own)
    if dedicated or (own == entries and not home.stat().st_mode & stat.S_ISVTX):
        make_private(home.resolve())
    if sys.platform != "win32" and home.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO):
        for name in _FOLDERS:  # Whatever is put in them later is then out of others' reach.
            with suppress(FileExistsError):
                (home / name).mkdir(OWNERS_FOLDER)


def recover_database(home: Path) -> None:
    """Copy in the database that an earlier version put elsewhere, by reading the folder's path as a URL.

    The original stays, as it may also be the database of a folder with that other name.
    """
    database = home / DATABASE
    stray = Path(make_url(f"sqlite:///{database}").database or "")
    try:
        # That version made the folder too, so a new one has nothing to recover.
        if stray == database or not home.is_dir() or database.exists() or not _is_database(stray):
            return
        with FileLock(home / _LOCK):
            if database.exists():
                return
            with (
                replacing(database, private=True) as partial,
                closing(sqlite3.connect(stray)) as source,
                closing(sqlite3.connect(partial)) as target,
            ):
                source.backup(target)
    except (OSError, sqlite3.Error) as error:
        raise UserError("bad_home", f"Cannot copy the database {stray} into {home}: {error}.") from error
    make_private(*sqlite_files(stray), Path(f"{stray}-index"))
    log.warning(
        "An earlier version kept the database of %s at %s. It has been copied into the folder. "
        "Delete the original, unless another data folder uses it.",
        home,
        stray,
    )


def clear_repair_caches(home: Path) -> None:
    """Remove the repairs that evaluations have kept. They do not record which memory they came from."""
    for path in (home / "translations").glob(f"{REPAIR_CACHE}*"):
        with suppress(OSError):
            path.unlink()


def _is_database(path: Path) -> bool:
    """Whether the file is a database or a backup of Retouche's."""
    if not path.is_file():
        return False
    try:
        with closing(sqlite3.connect(path)) as connection:
            connection.execute("SELECT 1 FROM alembic_version, clock, units LIMIT 0")
    except sqlite3.DatabaseError:
        return False
    return True
