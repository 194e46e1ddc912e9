import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import delete, insert, update

from tests.tm_store.samples import EN_FR
from tm_store.db import schema
from tm_store.memory.store import Store
from tm_store.search import section_index
from tm_store.text.segment import Segment
from tm_store.text.tokens import normalised_words


@pytest.fixture(autouse=True)
def tokenised(monkeypatch):
    """The sources that have been indexed. Every change is saved."""
    texts = []
    monkeypatch.setattr(section_index, "_CHANGES_WORTH_SAVING", 1)
    monkeypatch.setattr(section_index, "normalised_words", lambda t: texts.append(t) or normalised_words(t))
    return texts


def confirm(store, *sources, memory="m"):
    return [store.confirm(memory, EN_FR, Segment.of(source), Segment.of("cible")) for source in sources]


def sources(store, text="open the valve", memory="m", limit=3):
    return [match.unit.source.text for match in store.lookup(Segment.of(text), [memory], EN_FR, limit)]


def remove(store, unit):
    with store.database.writing() as connection:
        tick = update(schema.clock).values(revision=schema.clock.c.revision + 1)
        revision = connection.scalar(tick.returning(schema.clock.c.revision))
        gone = delete(schema.units).where(schema.units.c.id == unit.id)
        section = connection.scalar(gone.returning(schema.units.c.section_id))
        connection.execute(insert(schema.removals).values((section, revision, unit.id)))
        connection.execute(update(schema.sections).values(revision=revision))


def test_a_restart_tokenises_only_what_has_changed_and_follows_deletions(url, tmp_path, tokenised):
    folder = tmp_path / "indexes"
    with Store(url, folder) as first:
        units = confirm(first, "open the valve", "open the valve now", "open the door")
        first.prepare()
        remove(first, units[0])
        confirm(first, "shut a valve")
        tokenised.clear()
        with Store(url, folder) as second:
            assert sources(second, limit=1) == ["open the valve now"]
            assert tokenised == ["shut a valve"]
            remove(first, units[1])
            assert sources(second, limit=1) == sources(first, limit=1) == ["open the door"]
        assert tokenised == ["shut a valve"]
        with first.database.writing() as connection:
            connection.execute(delete(schema.memories))
        first.prepare([])
        assert list(folder.iterdir()) == []


@pytest.fixture
def saved(tmp_path):
    """An SQLite database with its index beside it, and a copy from before its last unit."""
    path = tmp_path / "own.db"
    with Store(f"sqlite:///{path}") as store:
        confirm(store, "open the door")
    shutil.copy(path, tmp_path / "earlier.db")
    with Store(f"sqlite:///{path}") as store:
        confirm(store, "open the valve")
        store.prepare()
    (file,) = (tmp_path / "own.db-index").iterdir()
    return f"sqlite:///{path}", file


def test_a_damaged_index_is_never_used(saved):
    _, file = saved
    whole, files = file.read_bytes(), section_index.IndexFiles(file.parent)
    expected = files.load((1, False), 0)[0].to_arrays()
    for at in range(0, len(whole), 23):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 0x0D]) + whole[at + 1 :]):
            file.write_bytes(damaged)
            if loaded := files.load((1, False), 0):  # Some bytes of an archive mean nothing.
                assert all((array == expected[name]).all() for name, array in loaded[0].to_arrays().items())


def test_another_tokeniser_builds_its_own_index(saved, monkeypatch, tokenised):
    monkeypatch.setattr(section_index, "_version", lambda: "another")
    tokenised.clear()
    with Store(saved[0]) as store:
        assert sources(store) == tokenised[::-1] == ["open the valve", "open the door"]


@pytest.mark.parametrize("later", [[], ["shut that gate"], ["shut that gate", "turn it"]])
def test_an_index_is_not_trusted_by_a_copy_that_has_gone_its_own_way(saved, tmp_path, later):
    shutil.copy(tmp_path / "earlier.db", tmp_path / "own.db")
    with Store(saved[0]) as store:
        confirm(store, *later)
        assert sources(store, limit=1) == ["open the door"]
        assert sources(store, "shut that gate") == later[:1]


def test_a_folder_that_cannot_be_written_fails_no_lookup(tmp_path):
    (tmp_path / "file").touch()
    with Store("sqlite://", tmp_path / "file" / "indexes") as store:
        confirm(store, "open the valve")
        assert sources(store) == ["open the valve"]


def test_other_memories_answer_while_one_is_being_indexed(tmp_path, monkeypatch):
    started, answered = threading.Event(), threading.Event()

    def slowly(text):
        if text == "large":
            started.set()
            assert answered.wait(60)
        return normalised_words(text)

    monkeypatch.setattr(section_index, "normalised_words", slowly)
    with Store(f"sqlite:///{tmp_path / 'own.db'}") as store, ThreadPoolExecutor(1) as pool:
        confirm(store, "large", memory="large")
        confirm(store, "open the valve")
        building = pool.submit(sources, store, "large", "large")
        assert started.wait(60)
        assert sources(store) == ["open the valve"]
        answered.set()
        assert building.result() == ["large"]
