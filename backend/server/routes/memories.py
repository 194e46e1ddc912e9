"""Memories as wholes, and their imports."""

import os
from typing import Literal

from backend import schemas
from backend.schemas import WirePair
from backend.server.faults import Reworded
from backend.server.routing import Call, Download, Reply, Routes, Upload, safe_file_name
from backend.training import retirement
from tm_store.formats.base import Quoting, ReadOptions
from tm_store.formats.registry import gather
from tm_store.memory.exporting import export_memory
from tm_store.memory.import_log import MemoryImports
from tm_store.memory.importing import import_gathered, index_after_import

# Memories as wholes.


routes = Routes()


class Memory(Reply):
    name: str
    pairs: list[WirePair]
    units: int


class Memories(Reply):
    memories: list[Memory]


class Created(WirePair):
    name: str


class Named(schemas.Query):
    name: schemas.Name


class Deleted(Reply):
    name: str
    units: int


class InMemory(schemas.PairQuery):
    """A memory, and perhaps one of its pairs."""

    memory: schemas.Name


class Export(InMemory):
    format: Literal["tmx", "tsv", "csv", "xlsx"] = "tmx"


@routes.add("GET", "/memories")
def memories(call: Call) -> Memories:
    """List the memories that the caller may read."""
    return Memories(
        memories=[
            Memory(
                name=memory.name,
                pairs=[WirePair(source_language=p.source, target_language=p.target) for p in memory.pairs],
                units=memory.units,
            )
            for memory in call.store.memories()
            if call.access.allows("read", memory.name)
        ]
    )


@routes.add("POST", "/memories", 201)
def create_memory(call: Call, asked: schemas.NewMemory) -> Created:
    """Create a memory, or add a language pair to one."""
    call.access.require("write", [asked.name])
    pair = asked.pair()
    call.store.create_memory(asked.name, pair)
    return Created(name=asked.name, source_language=pair.source, target_language=pair.target)


@routes.add("DELETE", "/memories", pool="long")
def delete_memory(call: Call, asked: Named) -> Deleted:
    """Delete a memory for good, with its units, their history, its imports, and the models trained on it."""
    call.access.require("write", [asked.name])
    units = retirement.delete_memory(call.models.catalogue.settings, call.store, asked.name)
    call.models.tidy()
    return Deleted(name=asked.name, units=units)


@routes.add("GET", "/export", pool="long")
def export(call: Call, asked: Export) -> Download:
    """Download a memory, or one of its pairs. Only TMX can hold several pairs."""
    call.access.require("read", [asked.memory])
    path = call.folder() / safe_file_name(f"{safe_file_name(asked.memory) or 'memory'}.{asked.format}")
    export_memory(call.store, asked.memory, path, asked.pair())
    return Download(path)


# Importing files into a memory, and undoing that.


class NewImport(InMemory):
    encoding: schemas.Name | None = None
    quoting: Quoting = "auto"
    author: schemas.Name | None = None


class WireRemark(Reply):
    file: str
    line: int
    reason: Reworded
    skipped: bool


class PassedOver(Reply):
    file: str
    reason: Reworded


class Imported(Reply):
    id: int
    added: int
    duplicates: int
    skipped: int
    pairs: list[WirePair]
    reasons: dict[Reworded, int]
    notes: dict[Reworded, int]
    remarks: list[WireRemark]
    passed_over: list[PassedOver]


class WhichImports(schemas.Query):
    memory: schemas.Name | None = None


class WireImport(Reply):
    id: int
    memory: str
    files: list[str]
    author: str | None
    date: str
    added: int
    duplicates: int
    skipped: int
    undone: str | None


class Imports(Reply):
    imports: list[WireImport]


class AsStated(schemas.Query):
    removed: schemas.Index | None = None


class Undoing(Reply):
    id: int
    removed: int
    shared: int
    pairs_removed: list[WirePair]
    done: bool
    message: str


class UnitsUndoing(Undoing):
    memory: str
    touched: int
    shared_with: list[int]
    memory_deleted: bool  # always false


@routes.add("POST", "/imports", 201, pool="long")
def import_file(call: Call, asked: NewImport, upload: Upload) -> Imported:
    """Import a file, or a zip of files, into a memory, which is created if need be.

    All of it is imported, or nothing. Progress is counted in bytes read.
    """
    call.access.require("write", [asked.memory])
    pair, done = asked.pair(), 0
    with gather([upload.path], pair) as gathered:
        total = sum(file.size for file in gathered.files)

        def advance(size: int) -> None:
            nonlocal done
            done += size
            call.progress(min(done, total), total)

        options = ReadOptions(pair, None, asked.encoding, asked.quoting, advance)
        report = import_gathered(
            call.store, gathered, asked.memory, options, asked.author or call.access.name
        )
    index_after_import(call.store, asked.memory)
    folder = f"{upload.path.parent}{os.sep}"
    return Imported.model_validate(report.to_wire(lambda text: text.replace(folder, "")))


@routes.add("GET", "/imports")
def imports(call: Call, asked: WhichImports) -> Imports:
    """List the imports into one memory, or into all that the caller may read, newest first."""
    call.access.require("read", [asked.memory] if asked.memory else [])
    found = MemoryImports(call.store).all(asked.memory)
    readable = [one.to_wire() for one in found if call.access.allows("read", one.name)]
    return Imports.model_validate({"imports": readable})


@routes.add("GET", "/imports/{id}/undo")
def plan_undo(call: Call, id: int) -> UnitsUndoing:
    """Say what undoing an import would do now. Nothing changes."""
    _require_writable(call, id)
    return UnitsUndoing.model_validate(MemoryImports(call.store).plan_undo(id).to_wire())


@routes.add("DELETE", "/imports/{id}", pool="long")
def undo(call: Call, id: int, asked: AsStated) -> UnitsUndoing:
    """Undo an import: remove the units that only it holds. The memory and its history stay.

    Units that were confirmed or edited since (`touched`) stay, and so do those that a later import holds too
    (`shared`). `removed` is what `GET /imports/{id}/undo` said: if it is another number by now, the answer is
    409 and nothing changes.
    """
    _require_writable(call, id)
    return UnitsUndoing.model_validate(MemoryImports(call.store).undo(id, asked.removed).to_wire())


def _require_writable(call: Call, id: int) -> None:
    memory = MemoryImports(call.store).find(id).name
    if not call.access.allows("read", memory):
        raise MemoryImports(call.store).unknown(id)
    call.access.require("write", [memory])
