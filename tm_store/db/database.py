"""Connections, transactions and migrations."""

import os
import pkgutil
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, StaticPool, create_engine, event, exc, inspect, make_url
from sqlalchemy.engine.interfaces import DBAPIConnection

from tm_store.db.erasure import Erasure
from tm_store.db.migrations import versions
from tm_store.errors import DatabaseError
from tm_store.files import OWNERS_FILE, OWNERS_FOLDER, make_private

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
        self._in_memory = in_memory
        self._erasure: Erasure | None = None
        #: Where an SQLite database is, with links followed.
        self.file: Path | None = None
        try:
            self._migrate()
            if self._sqlite and not in_memory:
                self._take_file()
        except BaseException:
            self.close()
            raise

    def is_file(self, path: Path) -> bool:
        """Whether writing to `path` would damage this database."""
        return self.file is not None and path.resolve() in sqlite_files(self.file)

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
        with self._holding() as connection, connection.begin():
            if self._sqlite:
                # A transaction that reads first cannot wait for the write lock later; it fails at once.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    @contextmanager
    def erasing(self, thorough: bool = False) -> Iterator[Connection]:
        """Like `writing`, for deleting text for good: it is then cleared out of SQLite's file and log too.

        A large file is rebuilt, which leaves no scrap, only if `thorough`. PostgreSQL's files are its own.
        """
        with self.writing() as connection:
            yield connection
            if self._erasure:
                self._erasure.remind()
        if self._erasure:
            with self.reading() as connection:
                self._erasure.clear(connection, thorough)

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """A connection whose reads all see the database at one moment, while others go on writing."""
        with self._holding() as connection:
            if not self._in_memory:  # There, other threads wait for their turn.
                connection.exec_driver_sql(
                    "BEGIN" if self._sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
                )
            yield connection

    @contextmanager
    def _holding(self) -> Iterator[Connection]:
        """A connection for a transaction. While that lasts, no erasure can empty the log."""
        try:
            with self.reading() as connection:
                yield connection
        finally:
            self._resume_erasure()

    def _resume_erasure(self) -> None:
        if self._erasure and self._erasure.is_unfinished():
            with suppress(DatabaseError), self.reading() as connection:
                self._erasure.empty_log(connection)

    def _take_file(self) -> None:
        """Make the file private. Only the migration shows that it is a database of ours."""
        with self.reading() as connection:
            name = connection.exec_driver_sql("SELECT CAST(file AS BLOB) FROM pragma_database_list").scalar()
        if name:
            self.file = Path(os.fsdecode(name)).resolve()
            make_private(*sqlite_files(self.file))
            self._erasure = Erasure(self.file)
            self._resume_erasure()

    def _migrate(self) -> None:
        with _MIGRATING:
            # Looking first lets a store open while another process holds the write lock, and without Alembic.
            with self.reading() as connection:
                current = None
                if inspect(connection).has_table("alembic_version"):
                    current = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
            if max(module.name for module in pkgutil.iter_modules(versions.__path__)).startswith(
                f"r{current}_"
            ):
                return
            from alembic import command
            from alembic.config import Config
            from alembic.util import CommandError

            config = Config()
            config.set_main_option("script_location", "tm_store.db:migrations")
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


def sqlite_url(file: Path) -> str:
    """The URL of an SQLite file. In a URL, `%` would start an escape and `?` the options."""
    return "sqlite:///" + str(file).replace("%", "%25").replace("?", "%3F")


def sqlite_files(file: Path) -> list[Path]:
    """An SQLite file, its write-ahead log, and the log's index."""
    return [Path(f"{file}{ending}") for ending in ("", "-wal", "-shm")]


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
        if "uri" not in url.query:
            _create_privately(Path(url.database or ""))
        # Writers that queue behind an import must not use up the connections that look-ups need.
        engine = create_engine(url, connect_args=options, max_overflow=-1, hide_parameters=True)
    event.listen(engine, "connect", _configure_sqlite)
    return engine


def _create_privately(file: Path) -> None:
    file.parent.mkdir(OWNERS_FOLDER, parents=True, exist_ok=True)
    # Never open a file that exists: closing it would drop the locks that this process holds on it.
    with suppress(OSError):
        file.touch(OWNERS_FILE, exist_ok=False)  # SQLite gives the log the same mode.


def _configure_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = FULL")  # A confirmed segment must survive a power cut.
    # On macOS, a plain `fsync` leaves the data in the drive's cache.
    connection.execute("PRAGMA fullfsync = ON")
    connection.execute("PRAGMA checkpoint_fullfsync = ON")
    connection.execute("PRAGMA secure_delete = ON")  # Only some builds of SQLite do this by default.
    connection.execute("PRAGMA journal_size_limit = 64000000")  # Or the log stays as big as the last import.
    connection.execute("PRAGMA foreign_keys = ON")
