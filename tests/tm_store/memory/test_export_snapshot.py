import pytest

from tests.tm_store.samples import EN_FR
from tm_store.backup import back_up, restore
from tm_store.db import erasure
from tm_store.formats.registry import MEMORY_EXPORTS
from tm_store.memory import store as store_module
from tm_store.memory.editing import delete_memory
from tm_store.memory.exporting import export_memory
from tm_store.memory.store import Store
from tm_store.text.segment import Segment


@pytest.fixture(params=["delete", "restore"])
def interrupt(request, store, url, tmp_path, monkeypatch):
    """Call it, and another process changes everything once the first unit has been read."""
    monkeypatch.setattr(store_module, "_PAGE_UNITS", 2)
    monkeypatch.setattr(erasure, "_READERS_WAIT_MS", 0)
    store.create_memory("m", EN_FR)
    back_up(store, tmp_path / "empty.backup")
    for source in "abcde":
        store.confirm("m", EN_FR, Segment.of(source), Segment.of(source.upper()))
    read = store_module.unit_from_row

    def change_then_read(row, section):
        monkeypatch.setattr(store_module, "unit_from_row", read)
        with Store(url) as other:
            if request.param == "delete":
                delete_memory(other, "m")
            else:
                restore(other, tmp_path / "empty.backup", replace=True)
        return read(row, section)

    return lambda: monkeypatch.setattr(store_module, "unit_from_row", change_then_read)


@pytest.mark.parametrize("extension", MEMORY_EXPORTS)
def test_every_format_holds_the_memory_as_it_was_when_the_export_began(store, interrupt, tmp_path, extension):
    interrupt()
    assert export_memory(store, "m", tmp_path / f"m{extension}") == 5
    assert sum(memory.units for memory in store.memories()) == 0


def test_the_units_are_those_of_one_moment(store, interrupt):
    interrupt()
    assert "".join(unit.source.text for unit in store.units("m")) == "abcde"
