import sqlite3
from contextlib import closing

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import create_engine, select

from tests.conftest import ROOT
from tests.tm_store.samples import EN_FR
from tm_store.backup import back_up, restore
from tm_store.db import schema
from tm_store.db.keys import Keys
from tm_store.documents.store import Documents
from tm_store.errors import StoreError
from tm_store.formats.base import Row
from tm_store.glossary.store import Glossaries
from tm_store.memory.editing import delete_memory
from tm_store.memory.store import Store
from tm_store.text.segment import Code, Segment
from tm_store.text.term import TermEntry
from tm_store.text.unit import Context

TAGGED = Segment(("Open ", Code("1", "standalone", "<br/>"), "the valve 🚰"))


def fill(store):
    store.confirm("pumps", EN_FR, TAGGED, Segment.of("Ouvrez la vanne"), "Zoé", Context("", "Next", "key"))
    Glossaries(store).add("terms", EN_FR, TermEntry("valve", "vanne"))
    Documents(store).add_rows("manual", [Row("0", TAGGED)], EN_FR, ["pumps"], ["terms"])
    return Keys(store.database).create("anna", {("memory", "pumps"): "write"})


def contents(store):
    with store.database.reading() as connection:
        return {
            table.name: connection.execute(select(*(c for c in table.c if c.name != "restored"))).all()
            for table in schema.metadata.sorted_tables
            if table.name not in ("clock", "sections")
        }


def targets(store, source):
    return [match.unit.target.text for match in store.lookup(source, ["pumps"], EN_FR, min_score=30)]


@pytest.mark.parametrize("into", ["sqlite", "postgresql"])
def test_a_backup_restores_whole_into_either_kind_of_database(store, into, postgresql, tmp_path):
    secret = fill(store)
    assert back_up(store, tmp_path / "all.backup")["units"] == 1
    with (
        postgresql.database() as other,
        Store(other if into == "postgresql" else f"sqlite:///{tmp_path}/new.db") as new,
    ):
        restore(new, tmp_path / "all.backup")
        assert contents(new) == contents(store)
        assert targets(new, TAGGED) == ["Ouvrez la vanne"]
        assert Keys(new.database).find(secret).name == "anna"
        assert new.confirm("more", EN_FR, Segment.of("Stop"), Segment.of("Arrêt")).id == 2
    assert [path.name for path in tmp_path.glob(".*")] == []


def test_a_running_process_sees_the_restored_units_and_no_id_is_given_twice(store, url, tmp_path):
    secret = fill(store)
    back_up(store, tmp_path / "all.backup")
    later = store.confirm("pumps", EN_FR, Segment.of("Open the door"), Segment.of("Ouvrez la porte"))
    Keys(store.database).revoke("anna")
    assert targets(store, later.source)[0] == "Ouvrez la porte"
    with Store(url) as other:
        with pytest.raises(StoreError, match="--replace"):
            restore(other, tmp_path / "all.backup")
        restore(other, tmp_path / "all.backup", replace=True)
    assert targets(store, later.source) == ["Ouvrez la vanne"]
    assert store.confirm("pumps", EN_FR, later.source, Segment.of("Ouvre")).id > later.id
    assert targets(store, later.source) == ["Ouvre", "Ouvrez la vanne"]
    assert Keys(store.database).find(secret) is None


def test_a_backup_of_an_earlier_schema_restores_and_is_left_as_it_is(store, tmp_path):
    path = tmp_path / "old.backup"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript((ROOT / "tests/fixtures/schema-0001.sql").read_text("utf-8"))
    engine, config = create_engine(f"sqlite:///{path}"), Config()
    config.set_main_option("script_location", "tm_store.db:migrations")
    with engine.begin() as config.attributes["connection"]:
        command.upgrade(config, "0006")
    engine.dispose()
    before = path.read_bytes()
    assert restore(store, path)["units"] == len([*store.units("old")]) == 2
    assert path.read_bytes() == before


def test_a_database_whose_memories_were_all_deleted_is_empty(store, tmp_path):
    store.create_memory("pumps", EN_FR)
    back_up(store, tmp_path / "all.backup")
    delete_memory(store, "pumps")
    restore(store, tmp_path / "all.backup")
    assert store.confirm("pumps", EN_FR, TAGGED, TAGGED).memory == "pumps"


def test_each_restore_marks_the_documents_anew(store, tmp_path):
    fill(store)
    back_up(store, tmp_path / "all.backup")
    marks = {Documents(store).all()[0].restored}
    for _ in range(2):
        restore(store, tmp_path / "all.backup", replace=True)
        marks.add(Documents(store).all()[0].restored)
    assert len(marks) == 3


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: b"notes" * 99, lambda data: data[: len(data) // 2]]
)
def test_a_damaged_backup_changes_nothing(sqlite_url, tmp_path, damage):
    path = tmp_path / "all.backup"
    with Store(sqlite_url) as store:
        fill(store)
        back_up(store, path)
        before = contents(store)
        path.write_bytes(damage(path.read_bytes()))
        with pytest.raises(StoreError, match="damaged"):
            restore(store, path, replace=True)
        assert contents(store) == before


def test_a_backup_from_a_newer_version_is_named(sqlite_url, tmp_path):
    with Store(sqlite_url) as store:
        back_up(store, tmp_path / "all.backup")
        with closing(sqlite3.connect(tmp_path / "all.backup")) as connection, connection:
            connection.execute("UPDATE alembic_version SET version_num = '9999'")
        with pytest.raises(StoreError, match=r"all\.backup has schema 9999"):
            restore(store, tmp_path / "all.backup")


@pytest.mark.parametrize(
    ("name", "cause"), [("store.db", "the database itself"), ("no/all", "cannot be written"), (".", "folder")]
)
def test_a_bad_place_for_a_backup_is_refused(sqlite_url, tmp_path, name, cause):
    with Store(sqlite_url) as store, pytest.raises(StoreError, match=cause):
        back_up(store, tmp_path / name)
