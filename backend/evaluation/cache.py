"""Translations kept on disk a batch at a time, so that an evaluation can be repeated or resumed."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from backend.errors import UserError
from tm_store.files import OWNERS_FILE


class TranslationCache:
    """One system's translations, by source. With no folder, nothing is read or written."""

    def __init__(
        self, folder: Path | None, settings: Mapping[str, object], name: str = "translations"
    ) -> None:
        """Open the cache of this `name`. A folder that is read-only is refused now.

        `settings` holds all that decides a translation.
        """
        self._path, self._system = folder and folder / f"{name}.db", digest(settings)
        with self._database() as database:
            rows = database.execute(
                "SELECT source, target FROM translations WHERE system = ?", [self._system]
            )
            self.known: dict[str, str] = dict(rows)

    def add(self, translations: Mapping[str, str]) -> None:
        self.known |= translations
        with self._database() as database:
            rows = [(self._system, *pair) for pair in translations.items()]
            database.executemany("INSERT OR REPLACE INTO translations VALUES (?, ?, ?)", rows)

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        path = self._path
        try:
            if path:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.touch(OWNERS_FILE)  # It may hold clients' text, in a folder that others can read.
            with closing(sqlite3.connect(path or ":memory:", timeout=60)) as database, database:
                database.execute(
                    "CREATE TABLE IF NOT EXISTS translations "
                    "(system TEXT, source TEXT, target TEXT NOT NULL, PRIMARY KEY (system, source))"
                )
                yield database
        except (OSError, sqlite3.Error) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            raise UserError(
                "cannot_write",
                f"Cannot keep translations in {path}: {cause}. Name another folder with --cache.",
            ) from error


def digest(settings: Mapping[str, object]) -> str:
    """A short name for these settings."""
    return hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()[:16]


def stamp(folder: Path) -> list[tuple[str, int, int]]:
    """The name, size and time of each file of a folder: a change shows without reading any weights."""
    files = ((path.name, path.stat()) for path in sorted(folder.glob("*")) if path.is_file())
    return [(name, status.st_size, status.st_mtime_ns) for name, status in files]
