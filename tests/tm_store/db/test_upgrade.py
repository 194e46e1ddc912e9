"""Databases and backups of revision 0006."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import MetaData, create_engine, insert, make_url, select

from tests.conftest import ROOT
from tm_store.backup import restore
from tm_store.db.schema import metadata
from tm_store.documents.editing import Save
from tm_store.documents.store import Documents
from tm_store.errors import UnknownMemoryError
from tm_store.memory.store import Store
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment

MANUAL, JOB, ORPHAN = 1, 3, 4


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "old.db"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript((ROOT / "tests/fixtures/schema-0006.sql").read_text("utf-8"))
    return path


@pytest.fixture(params=["migrated", "restored"])
def upgraded(request, old, sqlite_url):
    with Store(f"sqlite:///{old}" if request.param == "migrated" else sqlite_url) as store:
        if request.param == "restored":
            restore(store, old)
        yield store


def records(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.row_factory = sqlite3.Row
        tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")} & {
            *metadata.tables
        }
        return {table: [*map(dict, connection.execute(f'SELECT * FROM "{table}"'))] for table in tables}


def assert_migration_keeps(path, kept):
    Store(f"sqlite:///{path}").close()
    after = records(path)
    for table, rows in kept.items():
        assert len(after[table]) == len(rows), table
        assert all(row.items() <= now.items() for row, now in zip(rows, after[table], strict=True)), table


def correct(store, document, position, target="corrigé"):
    """The memory's translations of the row's source afterwards."""
    documents = Documents(store)
    stored = documents.row(document, position)
    documents.confirm(document, Save(position, stored.version, Segment.of(target)))
    units = store.units(documents.get(document).memories[0])
    return sorted(unit.target.text for unit in units if unit.source == stored.row.source)


def assert_corrections_replace_what_rows_alone_wrote(store):
    assert correct(store, MANUAL, 1) == ["corrigé"]
    assert correct(store, JOB, 0) == ["corrigé", "rencontré"]  # An import met it.
    assert correct(store, JOB, 1, "juste") == ["juste"]  # Its earlier correction had left the mistake.
    assert correct(store, JOB, 2) == ["corrigé"]  # It had gone back to being a draft.
    assert correct(store, JOB, 3) == ["corrigé", "envoyé"]  # A CAT tool sent it too.
    assert correct(store, JOB, 4) == ["corrigé", "partagé"]
    assert correct(store, JOB, 5) == ["corrigé"]


def test_the_released_data_folder_keeps_every_record(tmp_path):
    path = shutil.copyfile(
        ROOT / "tests/fixtures/released/5339097/home/retouche.db", tmp_path / "retouche.db"
    )
    assert_migration_keeps(path, records(path))


def test_only_the_savings_of_a_deleted_memory_are_dropped(old):
    before = records(old)
    assert [saving["memory"] for saving in before["savings"]] == ["client", "gone"]
    assert_migration_keeps(old, before | {"savings": before["savings"][:1]})


def test_older_rows_are_corrected_like_new_ones(upgraded):
    assert_corrections_replace_what_rows_alone_wrote(upgraded)


def test_an_older_deletion_holds_and_older_work_guards_its_memories(upgraded):
    with pytest.raises(UnknownMemoryError):
        correct(upgraded, ORPHAN, 0)
    with pytest.raises(UnknownMemoryError):
        upgraded.confirm("gone", Pair("en", "fr"), Segment.of("Open"), Segment.of("Ouvrir"))
    document = Documents(upgraded).change(MANUAL, memories=["work"], glossaries=[])
    assert (document.used_memories, document.used_glossaries) == (("client",), ("terms",))
    assert "Videz le réservoir." in Documents(upgraded).written(document).decode()


def test_postgresql_migrates_the_same_records(postgresql, old):
    with postgresql.database(migrated=False) as url:
        engines = (
            create_engine(f"sqlite:///{old}"),
            create_engine(make_url(url).set(drivername="postgresql+psycopg")),
        )
        with engines[0].connect() as source, engines[1].begin() as target:
            config, tables = Config(attributes={"connection": target}), MetaData()
            config.set_main_option("script_location", "tm_store.db:migrations")
            command.upgrade(config, "0006")
            tables.reflect(source)
            for table in tables.sorted_tables:
                target.execute(table.delete())
                for row in source.execute(select(table)):
                    target.execute(insert(table), row._asdict())
            target.exec_driver_sql("SELECT setval('units_id_seq', 100)")
        for engine in engines:
            engine.dispose()
        with Store(url) as store:
            assert_corrections_replace_what_rows_alone_wrote(store)
