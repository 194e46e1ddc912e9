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
from sqlalchemy.engine.interfaces import DBAPIConnection

from tm_store.errors import DatabaseError

# How long a write waits for another, such as an import in a second process. Readers never wait.
WRITE_WAIT_SECONDS = 120

_LOCK_TIMEOUT = "55P03"
_NO_PRIVILEGE = "42501"
_MIGRATION_LOCK = 0x7265746F  # Any number that other programs in the database are unlikely to use.

# Alembic keeps its running migration in module globals.
_MIGRATING = threading.Lock()


class Database:
    """An engine whose schema is up to date, and whose failures are `DatabaseError`s."""

    def __init__(self, url: str) -> None:
        try:
            parsed = make_url(url)
            self._sqlite = parsed.get_backend_name() == "sqlite"
            in_memory = self._sqlite and parsed.database in (None, "", ":memory:")
            self._engine = _sqlite_engine(parsed, in_memory) if self._sqlite else _postgresql_engine(parsed)
        except (exc.ArgumentError, OSError, ValueError) as error:
            raise DatabaseError(f"The database URL cannot be used: {error}") from error
        self._name = parsed.database if self._sqlite else parsed.render_as_string(hide_password=True)
        # A database in memory is a single connection, which threads must take in turn.
        self._turn: AbstractContextManager[object] = threading.RLock() if in_memory else nullcontext()
        try:
            self._migrate()
        except BaseException:
            self.close()
            raise

    def is_file(self, path: Path) -> bool:
        """Whether writing to `path` would damage this database."""
        own = Path(self._name or "").resolve()
        return self._sqlite and str(path.resolve()) in (f"{own}{ending}" for ending in ("", "-wal", "-shm"))

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        try:
            with self._turn, self._engine.connect() as connection:
                yield connection
        except (exc.DatabaseError, self._engine.dialect.loaded_dbapi.DatabaseError) as error:
            # Bulk writes go to the driver directly, and their errors come unwrapped.
            cause = getattr(error, "orig", error)
            state = getattr(cause, "sqlstate", None)
            driver = self._engine.dialect.loaded_dbapi
            if isinstance(cause, (driver.IntegrityError, driver.ProgrammingError)) and state != _NO_PRIVILEGE:
                raise  # Our own mistakes, which the user can do nothing about.
            if state == _LOCK_TIMEOUT or "database is locked" in str(cause):
                raise DatabaseError(
                    "The database is busy with another write, such as an import. Try again when it has ended."
                ) from error
            # PostgreSQL's further lines may quote a row, and so a segment.
            reason = str(cause).partition("\n")[0]
            raise DatabaseError(f"The database {self._name} cannot be used: {reason}") from error

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction: committed if the block ends normally, and otherwise leaving no trace."""
        with self.reading() as connection, connection.begin():
            if self._sqlite:
                # A transaction that reads first cannot wait for the write lock later; it fails at once.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """For several reads that must see the database at one moment, while others go on writing."""
        with self.reading() as connection:
            connection.exec_driver_sql(
                "BEGIN" if self._sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
            )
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
                if not self._sqlite:
                    _prepare_postgresql(connection, self._name)
                config.attributes["connection"] = connection
                try:
                    command.upgrade(config, "head")
                except CommandError as error:
                    raise DatabaseError(
                        f"The database {self._name} has schema {current}, which this version of Retouche "
                        "does not know. Upgrade Retouche."
                    ) from error


def _postgresql_engine(url: URL) -> Engine:
    if url.get_backend_name() not in ("postgresql", "postgres"):
        raise ValueError(f"Retouche runs on sqlite and postgresql, not on {url.get_backend_name()}.")
    try:
        engine = create_engine(
            url.set(drivername="postgresql+psycopg", query={"connect_timeout": "10", **url.query}),
            connect_args={"client_encoding": "utf8"},
            pool_pre_ping=True,  # The server may have been restarted since a connection was last used.
            max_overflow=-1,  # The server's thread pools are the bound.
            hide_parameters=True,  # Errors are logged, and logs must hold no segment text.
        )
    except ImportError as error:
        raise ValueError(
            'PostgreSQL needs a driver. In the clone, run: pip install ".[postgresql]"'
        ) from error
    event.listen(engine, "connect", _configure_postgresql)
    return engine


def _configure_postgresql(connection: DBAPIConnection, _record: object) -> None:
    connection.cursor().execute(f"SET lock_timeout = {round(WRITE_WAIT_SECONDS * 1000)}")
    connection.commit()


def _prepare_postgresql(connection: Connection, name: str | None) -> None:
    encoding = connection.exec_driver_sql("SHOW server_encoding").scalar()
    if encoding != "UTF8":
        raise DatabaseError(f"The database {name} is in {encoding}. Create it with ENCODING 'UTF8'.")
    # Several backends may start at once. The first migrates, and the others then find nothing to do.
    connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})")


def _sqlite_engine(url: URL, in_memory: bool) -> Engine:
    # With no isolation level the driver starts no transaction of its own: `Database.writing` does.
    options = {"timeout": WRITE_WAIT_SECONDS, "isolation_level": None, "check_same_thread": False}
    if in_memory:
        engine = create_engine(url, connect_args=options, poolclass=StaticPool, hide_parameters=True)
    else:
        Path(url.database or "").parent.mkdir(parents=True, exist_ok=True)
        # Writers that queue behind an import must not use up the connections that look-ups need.
        engine = create_engine(url, connect_args=options, max_overflow=-1, hide_parameters=True)
    event.listen(engine, "connect", _configure_sqlite)
    return engine


def _configure_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = FULL")  # A confirmed segment must survive a power cut.
    connection.execute("PRAGMA journal_size_limit = 64000000")  # Or the log stays as big as the last import.
    connection.execute("PRAGMA foreign_keys = ON")
