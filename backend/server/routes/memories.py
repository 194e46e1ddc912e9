"""Memories as wholes, and their imports."""

import os

from backend import schemas
from backend.server.rest import Call, Download, Routes, Upload
from backend.training import retirement
from tm_store.files import safe_file_name
from tm_store.formats.base import ReadOptions
from tm_store.formats.gathering import gather
from tm_store.memory.exporting import export_memory
from tm_store.memory.import_log import MemoryImports
from tm_store.memory.importing import import_gathered, index_after_import

memories_routes = Routes("memories")


@memories_routes.add("GET", "/memories")
def memories(call: Call) -> schemas.MemoryList:
    """List the memories that the caller may read."""
    readable = [memory for memory in call.store.memories() if call.access.allows("read", memory.name)]
    return schemas.MemoryList.of(memories=readable)


@memories_routes.add("POST", "/memories", 201)
def create_memory(call: Call, asked: schemas.NewResource) -> schemas.CreatedResource:
    """Create a memory, or add a language pair to one."""
    call.access.require("write", [asked.name])
    pair = asked.pair()
    call.store.create_memory(asked.name, pair)
    return schemas.CreatedResource.of(pair, name=asked.name)


@memories_routes.add("DELETE", "/memories", pool="long")
def delete_memory(call: Call, asked: schemas.NameQuery) -> schemas.DeletedMemory:
    """Delete a memory for good, with its units, their history, its imports, and the models trained on it."""
    call.access.require("write", [asked.name])
    units = retirement.delete_memory(call.models.catalogue.settings, call.store, asked.name)
    call.models.tidy()
    return schemas.DeletedMemory(name=asked.name, units=units)


@memories_routes.add("GET", "/export", pool="long")
def export(call: Call, asked: schemas.MemoryExport) -> Download:
    """Download a memory, or one of its pairs. Only TMX can hold several pairs."""
    call.access.require("read", [asked.memory])
    path = call.folder() / safe_file_name(f"{safe_file_name(asked.memory) or 'memory'}.{asked.format}")
    export_memory(call.store, asked.memory, path, asked.pair())
    return Download(path)


imports_routes = Routes("imports")


@imports_routes.add("POST", "/imports", 201, pool="long")
def import_file(call: Call, asked: schemas.NewMemoryImport, upload: Upload) -> schemas.ImportReport:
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
    return schemas.ImportReport.model_validate(report.to_wire(lambda text: text.replace(folder, "")))


@imports_routes.add("GET", "/imports")
def imports(call: Call, asked: schemas.ImportsQuery) -> schemas.MemoryImports:
    """List the imports into one memory, or into all that the caller may read, newest first."""
    call.access.require("read", [asked.memory] if asked.memory else [])
    found = MemoryImports(call.store).all(asked.memory)
    readable = [one for one in found if call.access.allows("read", one.name)]
    return schemas.MemoryImports.of(imports=readable)


@imports_routes.add("GET", "/imports/{id}/undo")
def plan_undo(call: Call, id: int) -> schemas.MemoryUndo:
    """Say what undoing an import would do now. Nothing changes."""
    _require_writable(call, id)
    return schemas.MemoryUndo.of(MemoryImports(call.store).plan_undo(id))


@imports_routes.add("DELETE", "/imports/{id}", pool="long")
def undo(call: Call, id: int, asked: schemas.UndoQuery) -> schemas.MemoryUndo:
    """Undo an import: remove the units that only it holds. The memory and its history stay.

    Units that were confirmed or edited since (`touched`) stay, and so do those that a later import holds too
    (`shared`). `removed` is what `GET /imports/{id}/undo` said: if it is another number by now, the answer is
    409 and nothing changes.
    """
    _require_writable(call, id)
    return schemas.MemoryUndo.of(MemoryImports(call.store).undo(id, asked.removed))


def _require_writable(call: Call, id: int) -> None:
    memory = MemoryImports(call.store).find(id).name
    if not call.access.allows("read", memory):
        raise MemoryImports(call.store).unknown(id)
    call.access.require("write", [memory])
