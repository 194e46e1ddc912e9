"""Translations kept on disk a batch at a time, so that an interrupted run goes on where it stopped."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from tqdm import tqdm

from backend.errors import UserError

Translate = Callable[[Sequence[str]], list[str]]

_BATCH_CHARS = 4000
_BATCH_SEGMENTS = 64


def fingerprint(settings: Mapping[str, object]) -> str:
    return hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()[:16]


def stamp(folder: Path) -> list[tuple[str, int, int]]:
    """Changes when a file of the folder does, without reading gigabytes of weights."""
    files = ((path.name, path.stat()) for path in sorted(folder.iterdir()) if path.is_file())
    return [(name, status.st_size, status.st_mtime_ns) for name, status in files]


def translate_cached(
    folder: Path,
    name: str,
    settings: Mapping[str, object],
    load: Callable[[], Translate],
    sources: Sequence[str],
) -> list[str]:
    """`settings` holds all that decides a translation. `load` is called only if one is missing."""
    system = fingerprint(settings)
    with _database(folder) as database:
        known = {"": ""} | dict(
            database.execute("SELECT source, target FROM translations WHERE system = ?", [system])
        )
        wanted = dict.fromkeys(sources)
        if missing := [source for source in wanted if source not in known]:
            translate, done = load(), len(wanted) - len(missing)
            with tqdm(desc=name, total=len(wanted), initial=done, unit=" segments", disable=None) as bar:
                for batch in _batches(missing):
                    fresh = dict(zip(batch, translate(batch), strict=True))
                    with database:
                        rows = [(system, *pair) for pair in fresh.items()]
                        database.executemany("INSERT OR REPLACE INTO translations VALUES (?, ?, ?)", rows)
                    known |= fresh
                    bar.update(len(batch))
    return [known[source] for source in sources]


def _batches(sources: Sequence[str]) -> Iterator[list[str]]:
    """Of like length, so that little of a batch is padding."""
    batch: list[str] = []
    for source in sorted(sources, key=len):
        if batch and (len(batch) == _BATCH_SEGMENTS or len(source) * (len(batch) + 1) > _BATCH_CHARS):
            yield batch
            batch = []
        batch.append(source)
    yield batch


@contextmanager
def _database(folder: Path) -> Iterator[sqlite3.Connection]:
    path = folder / "translations.db"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UserError("cannot_write", f"Cannot keep translations in {folder}: {error.strerror}.") from error
    try:
        with closing(sqlite3.connect(path, timeout=60)) as database:
            database.execute(
                "CREATE TABLE IF NOT EXISTS translations "
                "(system TEXT, source TEXT, target TEXT NOT NULL, PRIMARY KEY (system, source))"
            )
            yield database
    except sqlite3.Error as error:
        raise UserError(
            "cannot_write", f"Cannot keep translations in {path}: {error}. Name another folder with --cache."
        ) from error
