"""An import's units, held in a temporary table until every file has been read.

Reading is the slow part of an import, and it needs no lock. Other writers wait only for `Staging.merge`.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import datetime
from functools import cache
from itertools import groupby

from sqlalchemy import (
    BigInteger,
    Column,
    ColumnElement,
    Connection,
    Double,
    Integer,
    MetaData,
    Table,
    bindparam,
    exists,
    func,
    literal,
    select,
    update,
)
from sqlalchemy.dialects import postgresql, sqlite

from tm_store.db import schema
from tm_store.db.database import Database
from tm_store.db.records import ENTRY_COLUMNS, entry_values, pack_details, unpack_details
from tm_store.errors import BadFileError
from tm_store.memory.writer import MemoryWriter
from tm_store.text.languages import Pair
from tm_store.text.unit import Entry, join_contexts

#: Each pair costs a pass over the table.
MAX_PAIRS = 500
#: Each value of each unit is a parameter of one statement, and old SQLite builds allow 999.
BATCH_UNITS = 80

_CACHE_KIB = 160_000  # The indexes of a million units, which are written all over, fit in it.
_DATES = ("created", "changed")
_units = schema.units.c


@contextmanager
def staging(database: Database) -> Iterator["Staging"]:
    """Open a temporary table for an import's units.

    The table belongs to one connection, so that it goes with the process, however that ends.
    """
    with database.reading() as connection:
        kind = _SqliteStaging if connection.dialect.name == "sqlite" else _PostgresqlStaging
        with closing(kind(connection)) as staged:
            yield staged


@cache
def _table_in(namespace: str) -> Table:
    return Table(
        "staged_units",
        MetaData(),
        Column("position", Integer, primary_key=True, autoincrement=False),
        Column("pair", Integer),
        *(Column(name, Double if name in _DATES else _units[name].type) for name in ENTRY_COLUMNS),
        schema=namespace,
    )


class Staging(ABC):
    _SCHEMA: str

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.count = 0
        self._numbers: dict[Pair, int] = {}
        self._has_contexts = False
        self._table = _table_in(self._SCHEMA)
        self._table.create(connection)

    @property
    def pairs(self) -> list[Pair]:
        return list(self._numbers)

    def add(self, entries: Sequence[Entry]) -> None:
        """Take at most `BATCH_UNITS` entries that have passed `check_entry`."""
        values: list[object] = []
        pair, number = None, 0
        for position, entry in enumerate(entries, self.count + 1):
            if entry.pair is not pair:
                pair = entry.pair
                number = self._numbers.setdefault(pair, len(self._numbers))
            if entry.contexts:
                self._has_contexts = True
            values += position, number
            values += entry_values(entry)
        if len(self._numbers) > MAX_PAIRS:
            raise BadFileError(f"One import can hold at most {MAX_PAIRS} language pairs.")
        self._append(values)
        self.count += len(entries)

    def writer(self, memory: str) -> MemoryWriter:
        """Take the write lock. Nothing that is written counts until the connection is committed."""
        if self._has_contexts:
            self._pool_contexts()
        self._begin()
        return MemoryWriter(self.connection, memory)

    def merge(self, writer: MemoryWriter, import_id: int) -> int:
        """Copy the units that the memory lacks, in the order of the files, and say how many those were."""
        staged, base, added = self._table.c, writer.revision, 0
        insert = (sqlite if self.connection.dialect.name == "sqlite" else postgresql).insert
        writer.revision += self.count
        for pair, number in self._numbers.items():
            new = [staged.pair == number]
            if sections := writer.overlapping(pair):
                twin = _units.section_id.in_(sections), _units.digest == staged.digest
                others = _units.import_id.is_distinct_from(import_id)
                met = select(_units.id, literal(import_id)).where(*new, *twin, others)
                claims = insert(schema.claims).from_select(["unit_id", "import_id"], met)
                self.connection.execute(claims.on_conflict_do_nothing())
                new.append(~exists().where(*twin).correlate(self._table))
                if not self.connection.scalar(select(exists(select(staged.position).where(*new)))):
                    continue
            section = writer.section(pair, imported=True)
            values = {name: staged[name] for name in ENTRY_COLUMNS} | {
                "section_id": literal(section),
                "revision": staged.position + literal(base, BigInteger),
                "import_id": literal(import_id),
                "created": self._date(func.coalesce(staged.created, writer.now.timestamp())),
                "changed": self._date(staged.changed),
            }
            rows = select(*values.values()).where(*new).order_by(staged.position)
            copy = insert(schema.units).from_select(list(values), rows).on_conflict_do_nothing()
            added += self.connection.execute(copy.execution_options(preserve_rowcount=True)).rowcount
            writer.publish(section)
        return added

    def _pool_contexts(self) -> None:
        """Give the first of each set of duplicates the contexts of them all, since only it is kept."""
        staged = self._table.c
        repeated = select(staged.digest).group_by(staged.digest).having(func.count() > 1)
        order = staged.pair, staged.digest, staged.position
        query = select(*order, staged.details).where(staged.digest.in_(repeated)).order_by(*order)
        change = update(self._table).where(staged.position == bindparam("first"))
        with self.connection.execute(query.execution_options(yield_per=1000)) as rows:
            for _, duplicates in groupby(rows, lambda row: row[:2]):
                others = iter(duplicates)
                first = next(others)
                creator, properties, contexts = unpack_details(first.details)
                for row in others:
                    contexts = join_contexts(contexts, unpack_details(row.details)[2])
                if (details := pack_details(creator, properties, contexts)) != first.details:
                    self.connection.execute(change, {"first": first.position, "details": details})

    @abstractmethod
    def close(self) -> None:
        """Drop the table, and whatever has not been committed."""

    @abstractmethod
    def _append(self, values: list[object]) -> None:
        """Write rows, given end to end. SQLAlchemy's work on each row would double the cost."""

    @abstractmethod
    def _begin(self) -> None: ...

    @abstractmethod
    def _date(self, seconds: ColumnElement[float]) -> ColumnElement[datetime]: ...


class _SqliteStaging(Staging):
    _SCHEMA = "staging"

    def __init__(self, connection: Connection) -> None:
        # A database with no name is an unlinked file in the system's temporary folder.
        connection.exec_driver_sql("ATTACH '' AS staging")
        connection.exec_driver_sql("PRAGMA staging.journal_mode = OFF")
        self._usual_cache = connection.exec_driver_sql("PRAGMA cache_size").scalar_one()
        super().__init__(connection)

    def close(self) -> None:
        if not self.connection.invalidated:
            self.connection.rollback()
            self.connection.exec_driver_sql("DETACH staging")
            self.connection.exec_driver_sql(f"PRAGMA cache_size = {self._usual_cache}")

    def _append(self, values: list[object]) -> None:
        width = len(self._table.c)
        rows = ",".join([f"({','.join('?' * width)})"] * (len(values) // width))
        self.connection.exec_driver_sql(f"INSERT INTO {self._table.fullname} VALUES {rows}", tuple(values))

    def _begin(self) -> None:
        self.connection.exec_driver_sql(f"PRAGMA cache_size = -{_CACHE_KIB}")
        self.connection.exec_driver_sql("BEGIN IMMEDIATE")

    def _date(self, seconds: ColumnElement[float]) -> ColumnElement[datetime]:
        return func.datetime(seconds, "unixepoch")


class _PostgresqlStaging(Staging):
    _SCHEMA = "pg_temp"

    def close(self) -> None:
        self.connection.invalidate()  # The table ends with the session.

    def _append(self, values: list[object]) -> None:
        width = len(self._table.c)
        statement = f"COPY {self._table.fullname} FROM STDIN"
        with closing(self.connection.connection.cursor()) as cursor, cursor.copy(statement) as copy:
            for start in range(0, len(values), width):
                copy.write_row(values[start : start + width])

    def _begin(self) -> None:
        # Statistics from before an earlier import make a large section look empty, and the planner would
        # then walk all of it for each staged unit. A hash join is linear whatever they say.
        self.connection.exec_driver_sql("SET LOCAL enable_nestloop = off")

    def _date(self, seconds: ColumnElement[float]) -> ColumnElement[datetime]:
        return func.timezone("UTC", func.to_timestamp(seconds))
