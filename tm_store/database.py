"""Connections, transactions and migrations."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from alembic.util import CommandError
from sqlalchemy import URL, Connection, Engine, StaticPool, create_engine, event, exc, make_url

from tm_store.errors import DatabaseError

# How long a write waits for another, such as an import in a second process. Readers never wait.
WRITE_WAIT_SECONDS = 30

# Alembic keeps its running migration in module globals.
_MIGRATING = threading.Lock()


class Database:
    """An engine whose schema is up to date, and whose failures are `DatabaseError`s."""

    def __init__(self, url: str) -> None:
        try:
            parsed = make_url(url)
            self._sqlite = parsed.get_backend_name() == "sqlite"
            in_memory = self._sqlite and parsed.database in (None, "", ":memory:")
            self._engine = _sqlite_engine(parsed, in_memory) if self._sqlite else create_engine(parsed)
        except (exc.ArgumentError, ImportError, OSError, ValueError) as error:
            raise DatabaseError(f"The database URL cannot be used: {error}") from error
        self._name = parsed.database if self._sqlite else parsed.render_as_string(hide_password=True)
        # A database in memory is a single connection, which threads must take in turn.
        self._turn: AbstractContextManager[object] = threading.RLock() if in_memory else nullcontext()
        try:
            self._migrate()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        try:
            with self._turn, self._engine.connect() as connection:
                yield connection
        except (exc.IntegrityError, exc.ProgrammingError):
            raise  # Our own mistakes, which the user can do nothing about.
        except exc.DatabaseError as error:
            if "database is locked" in str(error.orig):
                raise DatabaseError(
                    "The database is busy with another write, such as an import. Try again when it has ended."
                ) from error
            raise DatabaseError(f"The database {self._name} cannot be used: {error.orig}") from error

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction: committed if the block ends normally, and otherwise leaving no trace."""
        with self.reading() as connection, connection.begin():
            if self._sqlite:
                # A transaction that reads first cannot wait for the write lock later; it fails at once.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def _migrate(self) -> None:
        config = Config()
        config.set_main_option("script_location", "tm_store:migrations")
        with _MIGRATING:
            # Looking first lets a store open while another process holds the write lock.
            with self.reading() as connection:
                current = MigrationContext.configure(connection).get_current_revision()
            if current == ScriptDirectory.from_config(config).get_current_head():
                return
            with self.writing() as connection:
                config.attributes["connection"] = connection
                try:
                    command.upgrade(config, "head")
                except CommandError as error:
                    raise DatabaseError(
                        f"The database {self._name} has schema {current}, which this version of Retouche "
                        "does not know. Upgrade Retouche."
                    ) from error


def _sqlite_engine(url: URL, in_memory: bool) -> Engine:
    # With no isolation level the driver starts no transaction of its own: `Database.writing` does.
    options = {"timeout": WRITE_WAIT_SECONDS, "isolation_level": None, "check_same_thread": False}
    if in_memory:
        engine = create_engine(url, connect_args=options, poolclass=StaticPool)
    else:
        Path(url.database or "").parent.mkdir(parents=True, exist_ok=True)
        # Writers that queue behind an import must not use up the connections that look-ups need.
        engine = create_engine(url, connect_args=options, max_overflow=-1)
    event.listen(engine, "connect", _configure_sqlite)
    return engine


def _configure_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = FULL")  # A confirmed segment must survive a power cut.
    connection.execute("PRAGMA foreign_keys = ON")
