"""Glossaries as wholes."""

from typing import Literal

from backend.server import wire
from backend.server.replies import Done, WirePair
from backend.server.routes.imports import AsStated, Imported, Undoing
from backend.server.routes.terms import GlossaryQuery
from backend.server.routing import Call, Download, Reply, Routes, Upload, safe_file_name
from tm_store.formats.reading import Quoting, ReadOptions
from tm_store.glossaries import import_log
from tm_store.glossaries.exporting import export_glossary
from tm_store.glossaries.importing import import_glossary
from tm_store.glossaries.store import Glossaries

routes = Routes()


class Glossary(Reply):
    name: str
    pairs: list[WirePair]
    terms: int


class GlossaryList(Reply):
    glossaries: list[Glossary]


class NewGlossary(wire.PairMessage):
    name: wire.Name


class CreatedGlossary(WirePair):
    name: str


class NamedGlossary(wire.Query):
    name: wire.Name


class NewTermImport(GlossaryQuery):
    encoding: wire.Name | None = None
    quoting: Quoting = "auto"


class ImportsOf(wire.Query):
    glossary: wire.Name


class TermImport(Reply):
    id: int
    glossary: str
    files: list[str]
    author: str | None
    date: str
    added: int
    duplicates: int
    skipped: int
    undone: str | None


class TermImports(Reply):
    imports: list[TermImport]


class TermsUndoing(Undoing):
    glossary: str


class GlossaryExport(GlossaryQuery):
    format: Literal["tbx", "csv", "tsv", "xlsx"] = "tbx"


@routes.add("GET", "/glossaries")
def glossaries(call: Call) -> GlossaryList:
    """List the glossaries that the caller may read."""
    return GlossaryList(
        glossaries=[
            Glossary.model_validate(glossary.to_wire())
            for glossary in Glossaries(call.store).all()
            if call.access.allows("read", glossary.name, "glossary")
        ]
    )


@routes.add("POST", "/glossaries", 201)
def create_glossary(call: Call, asked: NewGlossary) -> CreatedGlossary:
    """Create a glossary, or add a language pair to one."""
    call.access.require("write", [asked.name], "glossary")
    pair = asked.pair()
    Glossaries(call.store).create(asked.name, pair)
    return CreatedGlossary(name=asked.name, source_language=pair.source, target_language=pair.target)


@routes.add("DELETE", "/glossaries")
def delete_glossary(call: Call, asked: NamedGlossary) -> Done:
    """Delete a glossary and all its terms."""
    call.access.require("write", [asked.name], "glossary")
    Glossaries(call.store).delete(asked.name)
    return Done()


@routes.add("POST", "/glossaries/import", 201, pool="long")
def import_file(call: Call, asked: NewTermImport, upload: Upload) -> Imported:
    """Import a TBX, CSV, TSV, XLSX or OmegaT file into a glossary, which is created if need be.

    All of it is imported, or nothing. Progress is counted in bytes read.
    """
    call.access.require("write", [asked.glossary], "glossary")
    done, total = 0, upload.path.stat().st_size

    def advance(size: int) -> None:
        nonlocal done
        done += size
        call.progress(min(done, total), total)

    options = ReadOptions(asked.pair(), None, asked.encoding, asked.quoting, advance)
    report = import_glossary(Glossaries(call.store), [upload.path], asked.glossary, options, call.access.name)
    return Imported.model_validate(report.to_wire(lambda _: upload.path.name))


@routes.add("GET", "/glossaries/imports")
def imports(call: Call, asked: ImportsOf) -> TermImports:
    """List the imports into a glossary, newest first."""
    call.access.require("read", [asked.glossary], "glossary")
    found = import_log.list_imports(Glossaries(call.store), asked.glossary)
    return TermImports.model_validate({"imports": [one.to_wire() for one in found]})


@routes.add("GET", "/glossaries/imports/{id}/undo")
def plan_import_undo(call: Call, id: int) -> TermsUndoing:
    """Say what undoing an import into a glossary would do now. Nothing changes."""
    return TermsUndoing.model_validate(import_log.plan_undo(_writable(call, id), id).to_wire())


@routes.add("DELETE", "/glossaries/imports/{id}", pool="long")
def undo_import(call: Call, id: int, asked: AsStated) -> TermsUndoing:
    """Undo an import into a glossary. Terms that were edited since, or that another import has, stay.

    `removed` is what `GET /glossaries/imports/{id}/undo` said: if it is another number by now, the answer is
    409 and nothing changes.
    """
    undone = import_log.undo_import(_writable(call, id), id, asked.removed)
    return TermsUndoing.model_validate(undone.to_wire())


@routes.add("GET", "/glossaries/export", pool="long")
def export_file(call: Call, asked: GlossaryExport) -> Download:
    """Download a glossary, or its terms for one pair."""
    call.access.require("read", [asked.glossary], "glossary")
    path = call.folder() / f"{safe_file_name(asked.glossary.replace('/', '_')) or 'glossary'}.{asked.format}"
    export_glossary(Glossaries(call.store), asked.glossary, path, asked.pair())
    return Download(path)


def _writable(call: Call, import_id: int) -> Glossaries:
    glossaries = Glossaries(call.store)
    name = import_log.find_import(glossaries, import_id).glossary
    if not call.access.allows("read", name, "glossary"):
        raise import_log.unknown_import(import_id)
    call.access.require("write", [name], "glossary")
    return glossaries
