import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from tests.tm_store.samples import EN_FR
from tm_store import Segment, Store, StoreError, database
from tm_store.database import Database
from tm_store.schema import metadata


def test_the_migrations_build_the_schema(url):
    with closing(Database(url)) as opened, opened.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_sqlite_is_in_wal_mode(url):
    with closing(Database(url)) as opened, opened.reading() as connection:
        assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"


def test_a_long_write_holds_up_other_writers_but_not_readers(store, url, monkeypatch):
    monkeypatch.setattr(database, "WRITE_WAIT_SECONDS", 0)
    store.confirm("m", EN_FR, Segment.of("Open"), Segment.of("Ouvrir"))
    with store.writing("other"), Store(url) as second:
        assert len(second.lookup(Segment.of("Open"), ["m"], EN_FR)) == 1
        with pytest.raises(StoreError, match="busy with another write"):
            second.create_memory("third", EN_FR)


def test_a_database_from_a_newer_version_is_refused(store, url):
    with closing(sqlite3.connect(url.removeprefix("sqlite:///"))) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(StoreError, match="Upgrade Retouche"):
        Store(url)


def test_a_file_that_is_not_a_database_is_refused_and_left_alone(write):
    path = write("notes.db", "my notes " * 100)
    with pytest.raises(StoreError, match="not a database"):
        Store(f"sqlite:///{path}")
    assert path.read_text() == "my notes " * 100


@pytest.mark.parametrize("url", ["memories.db", "nosuchdatabase:///memories"])
def test_a_bad_url_is_refused(url):
    with pytest.raises(StoreError, match="URL cannot be used"):
        Store(url)
