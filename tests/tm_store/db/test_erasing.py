import random
from pathlib import Path

import pytest
from sqlalchemy import event

from tests.tm_store.samples import EN_FR
from tm_store.backup import back_up, restore
from tm_store.db import erasure
from tm_store.documents.store import Documents
from tm_store.formats.base import Row
from tm_store.glossary.store import Glossaries
from tm_store.memory.editing import delete_memory
from tm_store.memory.import_log import MemoryImports
from tm_store.memory.importing import import_files
from tm_store.memory.store import Store
from tm_store.search import section_index
from tm_store.search.section_index import IndexFiles
from tm_store.text.segment import Segment
from tm_store.text.term import TermEntry

SECRET = "zanzibar"


@pytest.fixture
def url(tmp_path):
    return f"sqlite:///{tmp_path}/data/store.db"


@pytest.fixture
def server(url, monkeypatch):
    """Keeps the database and its log open, and has work of its own that must stay."""
    monkeypatch.setattr(section_index, "_CHANGES_WORTH_SAVING", 1)
    with Store(url) as opened:
        confirm(opened, "kept", "open the valve")
        yield opened


def confirm(store, memory, text):
    store.confirm(memory, EN_FR, Segment.of(text), Segment.of(text))


def holders(store):
    files = (path for path in store.database.file.parent.rglob("*") if path.is_file())
    # Closing the -shm file would drop this process's locks on it, and it holds no text.
    return [p.name for p in files if not p.name.endswith("-shm") and SECRET.encode() in p.read_bytes()]


def memory(store, _folder):
    # Rows of two memories share pages, and leave copies behind as the deletion moves them.
    chance = random.Random(1)
    for number in range(400):
        name, word = chance.choice([("client", SECRET), ("other", "harmless")])
        confirm(store, name, f"{number}" + f" {word}" * chance.randint(1, 20))
    return lambda: delete_memory(store, "client")


def imported(store, folder):
    (folder / "in.tsv").write_text(f"en\tfr\nShip to {SECRET}.\tEnvoyez à {SECRET}.\n", encoding="utf-8")
    import_files(store, [folder / "in.tsv"], "kept", EN_FR)
    return lambda: MemoryImports(store).undo(MemoryImports(store).all()[0].id)


def document(store, _folder):
    added = Documents(store).add_rows("manual", [Row("0", Segment.of(SECRET))], EN_FR, ["kept"])
    return lambda: Documents(store).remove(added.id)


def glossary(store, _folder):
    Glossaries(store).add("terms", EN_FR, TermEntry(SECRET, SECRET))
    return lambda: Glossaries(store).delete("terms")


def replaced(store, folder):
    back_up(store, folder / "all.backup")
    confirm(store, "kept", SECRET)
    return lambda: restore(store, folder / "all.backup", replace=True)


@pytest.mark.parametrize("add", [memory, imported, document, glossary, replaced])
def test_deleted_text_leaves_the_disk_while_a_server_runs(server, store, tmp_path, add):
    delete = add(store, tmp_path)
    server.prepare()
    server.lookup(Segment.of("vanne"), [memory.name for memory in server.memories()], EN_FR.opposite)
    assert holders(store)
    delete()
    assert holders(store) == []
    confirm(server, "kept", "shut the door")
    server.prepare()  # Saves the index that it has held all along.
    assert holders(store) == []
    with Store(f"sqlite:///{store.database.file}") as restarted:
        assert restarted.lookup(Segment.of("open the big valve"), ["kept"], EN_FR)[0].unit.id == 1


def test_the_reader_that_holds_up_an_erasure_finishes_it(server, store, monkeypatch):
    monkeypatch.setattr(erasure, "_READERS_WAIT_MS", 0)
    confirm(store, "client", SECRET)
    reading = server.units("kept")
    next(reading)
    delete_memory(store, "client")
    assert holders(store)
    reading.close()
    assert holders(store) == []
    assert not Path(f"{store.database.file}-erasing").exists()


def test_a_large_file_is_rebuilt_for_a_memory_but_not_for_a_document(server, store, tmp_path, monkeypatch):
    monkeypatch.setattr(erasure, "_QUICKLY_REBUILT_BYTES", 0)
    statements = []
    with store.database.reading() as connection:
        event.listen(connection.engine, "before_cursor_execute", lambda *given: statements.append(given[2]))
    document(store, tmp_path)()
    assert (holders(store), "VACUUM" in statements) == ([], False)
    delete_memory(store, "kept")
    assert "VACUUM" in statements


def test_an_index_that_was_being_built_during_the_deletion_is_not_kept(server, store, monkeypatch):
    confirm(store, "client", SECRET)
    save = IndexFiles.save
    monkeypatch.setattr(IndexFiles, "save", lambda *given: (delete_memory(store, "client"), save(*given)))
    server.prepare(["client"])
    assert holders(store) == []


def test_sqlite_flushes_the_drive_on_macos_and_zeroes_what_it_deletes(store):
    with store.database.reading() as connection:
        for setting in ("fullfsync", "checkpoint_fullfsync", "secure_delete"):
            assert connection.exec_driver_sql(f"PRAGMA {setting}").scalar() == 1
