"""Glossaries and their terms."""

from typing import Literal

from pydantic import Field

from backend import schemas
from backend.schemas import Done, WirePair
from backend.server.routes.memories import AsStated, Imported, Undoing
from backend.server.routes.units import Revision
from backend.server.routing import Call, Download, Reply, Routes, Upload, safe_file_name
from tm_store.db.keys import Right
from tm_store.formats.base import Quoting, ReadOptions
from tm_store.glossary.exporting import export_glossary
from tm_store.glossary.importing import GlossaryImports, import_glossary
from tm_store.glossary.store import Glossaries
from tm_store.text.term import TermEntry, unknown_term

# Single terms of glossaries, and the terms in a segment.


routes = Routes()


class StoredTerm(WirePair):
    id: int
    glossary: str
    source: str
    target: str
    forbidden: bool
    note: str
    revision: int  # another whenever the term says something else; not a count


class TermPage(Reply):
    terms: list[StoredTerm]
    next: int | None  # the `after` of the next page, if there is one


class FoundTerm(StoredTerm):
    words: str  # of the source, exactly as it has them


class FoundTerms(Reply):
    terms: list[FoundTerm]


class GlossaryQuery(schemas.PairQuery):
    glossary: schemas.Name


class TermSearch(GlossaryQuery):
    search: schemas.Text = ""
    after: schemas.Index = 0
    limit: int = Field(default=100, ge=1, le=1000)


class TermText(schemas.Message):
    source: schemas.Text = ""
    target: schemas.Text
    forbidden: bool = False
    note: schemas.Text = ""

    def entry(self) -> TermEntry:
        return TermEntry(self.source, self.target, self.forbidden, self.note)


class TermEdit(TermText):
    revision: Revision | None = None


class TermDeletion(schemas.Query):
    revision: Revision | None = None


class NewTerm(TermText, schemas.PairMessage):
    glossary: schemas.Name


class TermLookup(schemas.PairMessage):
    source: schemas.WireSegment
    glossaries: list[schemas.Name] = Field(max_length=100)


@routes.add("GET", "/terms")
def terms(call: Call, asked: TermSearch) -> TermPage:
    """List a glossary's terms, oldest first. `search` is any part of a source or a target, in any case."""
    call.access.require("read", [asked.glossary], "glossary")
    found = Glossaries(call.store).terms(
        asked.glossary, asked.pair(), asked.search, asked.after, asked.limit + 1
    )
    page = [StoredTerm.model_validate(term.to_wire()) for term in found[: asked.limit]]
    return TermPage(terms=page, next=page[-1].id if len(found) > asked.limit else None)


@routes.add("POST", "/terms", 201)
def add_term(call: Call, asked: NewTerm) -> StoredTerm:
    """Add a term to a glossary, which is created if need be. A forbidden term needs no source."""
    call.access.require("write", [asked.glossary], "glossary")
    term = Glossaries(call.store).add(asked.glossary, asked.pair(), asked.entry())
    return StoredTerm.model_validate(term.to_wire())


@routes.add("GET", "/terms/{id}")
def read_term(call: Call, id: int) -> StoredTerm:
    """Get a term, with the `revision` that an edit or a deletion should name."""
    return StoredTerm.model_validate(_permitted(call, id, "read").term(id).to_wire())


@routes.add("PUT", "/terms/{id}")
def edit_term(call: Call, id: int, asked: TermEdit) -> StoredTerm:
    """Replace a term's source, target, note and whether it is forbidden.

    `revision` is the one that the term was read with. If it has been changed or deleted since, the answer is
    409 and nothing changes.
    """
    term = _permitted(call, id, "write").edit(id, asked.entry(), asked.revision)
    return StoredTerm.model_validate(term.to_wire())


@routes.add("DELETE", "/terms/{id}")
def remove_term(call: Call, id: int, asked: TermDeletion) -> Done:
    """Delete a term. A `revision` that is no longer the term's is a conflict."""
    _permitted(call, id, "write").remove(id, revision=asked.revision)
    return Done()


@routes.add("POST", "/terms/{id}/restore")
def restore_term(call: Call, id: int) -> StoredTerm:
    """Bring back a deleted term, with its id and its place among the targets of its source."""
    return StoredTerm.model_validate(_permitted(call, id, "write").restore(id).to_wire())


@routes.add("POST", "/terms/find", pool="store")
def find_terms(call: Call, asked: TermLookup) -> FoundTerms:
    """Find the terms in a source, in reading order, each with the `words` of the source that it matched.

    The targets of one source follow each other: the preferred one first, and the forbidden ones last.
    """
    call.access.require("read", asked.glossaries, "glossary")
    hits = dict.fromkeys(Glossaries(call.store).find(asked.source, asked.glossaries, asked.pair()))
    found = (term.to_wire() | {"words": hit.words} for hit in hits for term in hit.terms)
    return FoundTerms(terms=[FoundTerm.model_validate(term) for term in found])


def _permitted(call: Call, id: int, right: Right) -> Glossaries:
    glossaries = Glossaries(call.store)
    name = glossaries.glossary_of(id)
    if not call.access.allows("read", name, "glossary"):
        raise unknown_term(id)  # A refusal would give the glossary's name away.
    call.access.require(right, [name], "glossary")
    return glossaries


# Glossaries as wholes.


class Glossary(Reply):
    name: str
    pairs: list[WirePair]
    terms: int


class GlossaryList(Reply):
    glossaries: list[Glossary]


class NewGlossary(schemas.PairMessage):
    name: schemas.Name


class CreatedGlossary(WirePair):
    name: str


class NamedGlossary(schemas.Query):
    name: schemas.Name


class NewTermImport(GlossaryQuery):
    encoding: schemas.Name | None = None
    quoting: Quoting = "auto"


class ImportsOf(schemas.Query):
    glossary: schemas.Name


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
    found = GlossaryImports(call.store.database).all(asked.glossary)
    return TermImports.model_validate({"imports": [one.to_wire() for one in found]})


@routes.add("GET", "/glossaries/imports/{id}/undo")
def plan_import_undo(call: Call, id: int) -> TermsUndoing:
    """Say what undoing an import into a glossary would do now. Nothing changes."""
    return TermsUndoing.model_validate(_writable(call, id).plan_undo(id).to_wire())


@routes.add("DELETE", "/glossaries/imports/{id}", pool="long")
def undo_import(call: Call, id: int, asked: AsStated) -> TermsUndoing:
    """Undo an import into a glossary. Terms that were edited since, or that another import has, stay.

    `removed` is what `GET /glossaries/imports/{id}/undo` said: if it is another number by now, the answer is
    409 and nothing changes.
    """
    undone = _writable(call, id).undo(id, asked.removed)
    return TermsUndoing.model_validate(undone.to_wire())


@routes.add("GET", "/glossaries/export", pool="long")
def export_file(call: Call, asked: GlossaryExport) -> Download:
    """Download a glossary, or its terms for one pair."""
    call.access.require("read", [asked.glossary], "glossary")
    path = call.folder() / f"{safe_file_name(asked.glossary.replace('/', '_')) or 'glossary'}.{asked.format}"
    export_glossary(Glossaries(call.store), asked.glossary, path, asked.pair())
    return Download(path)


def _writable(call: Call, import_id: int) -> GlossaryImports:
    log = GlossaryImports(call.store.database)
    name = log.find(import_id).name
    if not call.access.allows("read", name, "glossary"):
        raise log.unknown(import_id)
    call.access.require("write", [name], "glossary")
    return log
