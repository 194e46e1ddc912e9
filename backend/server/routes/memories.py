"""Memories as wholes."""

from typing import Literal

from backend.learning import retirement
from backend.server import wire
from backend.server.replies import WirePair
from backend.server.routing import Call, Download, Reply, Routes, safe_file_name
from tm_store.exporting import export_memory

routes = Routes()


class Memory(Reply):
    name: str
    pairs: list[WirePair]
    units: int


class Memories(Reply):
    memories: list[Memory]


class Created(WirePair):
    name: str


class Named(wire.Query):
    name: wire.Name


class Deleted(Reply):
    name: str
    units: int


class InMemory(wire.PairQuery):
    """A memory, and perhaps one of its pairs."""

    memory: wire.Name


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
def create_memory(call: Call, asked: wire.NewMemory) -> Created:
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
