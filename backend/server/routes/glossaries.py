"""Glossaries as wholes."""

from typing import Literal

from backend.server import wire
from backend.server.replies import Done, WirePair
from backend.server.routes.imports import WireRemark
from backend.server.routes.terms import GlossaryQuery
from backend.server.routing import Call, Download, Reply, Routes, Upload, safe_file_name
from tm_store.formats.reading import Quoting, ReadOptions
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


class GlossaryImport(GlossaryQuery):
    encoding: wire.Name | None = None
    quoting: Quoting = "auto"


class TermsImported(Reply):
    added: int
    duplicates: int
    skipped: int
    pairs: list[WirePair]
    reasons: dict[str, int]
    notes: dict[str, int]
    remarks: list[WireRemark]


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
def import_file(call: Call, asked: GlossaryImport, upload: Upload) -> TermsImported:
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
    report = import_glossary(Glossaries(call.store), [upload.path], asked.glossary, options)
    fields = report.to_wire(lambda _: upload.path.name)
    return TermsImported.model_validate({name: fields[name] for name in TermsImported.model_fields})


@routes.add("GET", "/glossaries/export", pool="long")
def export_file(call: Call, asked: GlossaryExport) -> Download:
    """Download a glossary, or its terms for one pair."""
    call.access.require("read", [asked.glossary], "glossary")
    path = call.folder() / f"{safe_file_name(asked.glossary.replace('/', '_')) or 'glossary'}.{asked.format}"
    export_glossary(Glossaries(call.store), asked.glossary, path, asked.pair())
    return Download(path)
