import subprocess
import sys
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from tests.processes import free_port
from tests.tm_store.samples import EN_FR
from tm_store.db import database
from tm_store.db.database import Database
from tm_store.db.schema import metadata
from tm_store.errors import StoreError
from tm_store.memory.store import Store
from tm_store.text.segment import Segment


def test_the_migrations_build_the_schema(url):
    with closing(Database(url)) as opened, opened.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_sqlite_is_in_wal_mode(sqlite_url):
    with closing(Database(sqlite_url)) as opened, opened.reading() as connection:
        assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"


def test_a_long_write_holds_up_other_writers_but_not_readers(store, url, monkeypatch):
    monkeypatch.setattr(database, "WRITE_WAIT_SECONDS", 0.05)
    store.confirm("m", EN_FR, Segment.of("Open"), Segment.of("Ouvrir"))
    with store.writing("other"), Store(url) as second:
        assert len(second.lookup(Segment.of("Open"), ["m"], EN_FR)) == 1
        with pytest.raises(StoreError, match="busy with another write"):
            second.create_memory("third", EN_FR)


def test_a_database_from_a_newer_version_is_refused(store, url):
    with store.database.writing() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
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


def test_servers_that_start_together_migrate_an_empty_postgresql_once(postgresql):
    with postgresql.database(migrated=False) as url:
        script = "import sys; from tm_store.memory.store import Store; Store(sys.argv[1])"
        opening = [sys.executable, "-c", script, url]
        processes = [subprocess.Popen(opening) for _ in range(3)]
        assert [process.wait() for process in processes] == [0, 0, 0]


def test_a_postgresql_that_dropped_its_connections_is_reached_again(postgresql):
    with postgresql.database() as url, Store(url) as store, Store(url) as other:
        store.confirm("m", EN_FR, Segment.of("Open"), Segment.of("Ouvrir"))
        with other.database.reading() as connection:
            connection.exec_driver_sql(
                "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity "
                "WHERE datname = current_database() AND pid <> pg_backend_pid()"
            )
        assert len(store.lookup(Segment.of("Open"), ["m"], EN_FR)) == 1


@pytest.mark.parametrize("scheme", ["postgres", "postgresql", "postgresql+psycopg"])
def test_a_postgresql_that_is_down_is_named_without_its_password(scheme):
    with pytest.raises(StoreError, match="cannot be used: connection") as refusal:
        Store(f"{scheme}://me:secret@127.0.0.1:{free_port()}/memories")
    assert "secret" not in str(refusal.value)
