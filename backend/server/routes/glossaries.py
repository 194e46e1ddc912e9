"""Glossaries and their terms."""

from backend import schemas
from backend.server.rest import Call, Download, Routes, Upload
from tm_store.db.keys import Right
from tm_store.files import safe_file_name
from tm_store.formats.base import ReadOptions
from tm_store.glossary.exporting import export_glossary
from tm_store.glossary.importing import GlossaryImports, import_glossary
from tm_store.glossary.store import Glossaries
from tm_store.text.term import unknown_term

terms_routes = Routes("terms")


@terms_routes.add("GET", "/terms")
def terms(call: Call, asked: schemas.TermSearch) -> schemas.TermPage:
    """List a glossary's terms, oldest first. `search` is any part of a source or a target, in any case."""
    call.access.require("read", [asked.glossary], "glossary")
    found = Glossaries(call.store).terms(
        asked.glossary, asked.pair(), asked.search, asked.after, asked.limit + 1
    )
    page = [schemas.Term.of(term) for term in found[: asked.limit]]
    return schemas.TermPage(terms=page, next=page[-1].id if len(found) > asked.limit else None)


@terms_routes.add("POST", "/terms", 201)
def add_term(call: Call, asked: schemas.NewTerm) -> schemas.Term:
    """Add a term to a glossary, which is created if need be. A forbidden term needs no source."""
    call.access.require("write", [asked.glossary], "glossary")
    term = Glossaries(call.store).add(asked.glossary, asked.pair(), asked.entry())
    return schemas.Term.of(term)


@terms_routes.add("GET", "/terms/{id}")
def read_term(call: Call, id: int) -> schemas.Term:
    """Get a term, with the `revision` that an edit or a deletion should name."""
    return schemas.Term.of(_permitted(call, id, "read").term(id))


@terms_routes.add("PUT", "/terms/{id}")
def edit_term(call: Call, id: int, asked: schemas.TermEdit) -> schemas.Term:
    """Replace a term's source, target, note and whether it is forbidden.

    `revision` is the one that the term was read with. If it has been changed or deleted since, the answer is
    409 and nothing changes.
    """
    term = _permitted(call, id, "write").edit(id, asked.entry(), asked.revision)
    return schemas.Term.of(term)


@terms_routes.add("DELETE", "/terms/{id}")
def remove_term(call: Call, id: int, asked: schemas.TermDeletion) -> schemas.Done:
    """Delete a term. A `revision` that is no longer the term's is a conflict."""
    _permitted(call, id, "write").remove(id, revision=asked.revision)
    return schemas.Done()


@terms_routes.add("POST", "/terms/{id}/restore")
def restore_term(call: Call, id: int) -> schemas.Term:
    """Bring back a deleted term, with its id and its place among the targets of its source."""
    return schemas.Term.of(_permitted(call, id, "write").restore(id))


@terms_routes.add("POST", "/terms/find", pool="store")
def find_terms(call: Call, asked: schemas.TermLookup) -> schemas.FoundTerms:
    """Find the terms in a source, in reading order, each with the `words` of the source that it matched.

    The targets of one source follow each other: the preferred one first, and the forbidden ones last.
    """
    call.access.require("read", asked.glossaries, "glossary")
    hits = dict.fromkeys(Glossaries(call.store).find(asked.source, asked.glossaries, asked.pair()))
    found = [schemas.FoundTerm.of(term, words=hit.words) for hit in hits for term in hit.terms]
    return schemas.FoundTerms(terms=found)


def _permitted(call: Call, id: int, right: Right) -> Glossaries:
    glossaries = Glossaries(call.store)
    name = glossaries.glossary_of(id)
    if not call.access.allows("read", name, "glossary"):
        raise unknown_term(id)  # A refusal would give the glossary's name away.
    call.access.require(right, [name], "glossary")
    return glossaries


glossaries_routes = Routes("glossaries")


@glossaries_routes.add("GET", "/glossaries")
def glossaries(call: Call) -> schemas.GlossaryList:
    """List the glossaries that the caller may read."""
    readable = [
        one for one in Glossaries(call.store).all() if call.access.allows("read", one.name, "glossary")
    ]
    return schemas.GlossaryList.of(glossaries=readable)


@glossaries_routes.add("POST", "/glossaries", 201)
def create_glossary(call: Call, asked: schemas.NewResource) -> schemas.CreatedResource:
    """Create a glossary, or add a language pair to one."""
    call.access.require("write", [asked.name], "glossary")
    pair = asked.pair()
    Glossaries(call.store).create(asked.name, pair)
    return schemas.CreatedResource.of(pair, name=asked.name)


@glossaries_routes.add("DELETE", "/glossaries")
def delete_glossary(call: Call, asked: schemas.NameQuery) -> schemas.Done:
    """Delete a glossary and all its terms."""
    call.access.require("write", [asked.name], "glossary")
    Glossaries(call.store).delete(asked.name)
    return schemas.Done()


@glossaries_routes.add("POST", "/glossaries/import", 201, pool="long")
def import_file(call: Call, asked: schemas.NewGlossaryImport, upload: Upload) -> schemas.ImportReport:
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
    return schemas.ImportReport.model_validate(report.to_wire(lambda _: upload.path.name))


@glossaries_routes.add("GET", "/glossaries/imports")
def imports(call: Call, asked: schemas.GlossaryImportsQuery) -> schemas.GlossaryImports:
    """List the imports into a glossary, newest first."""
    call.access.require("read", [asked.glossary], "glossary")
    found = GlossaryImports(call.store.database).all(asked.glossary)
    return schemas.GlossaryImports.of(imports=found)


@glossaries_routes.add("GET", "/glossaries/imports/{id}/undo")
def plan_import_undo(call: Call, id: int) -> schemas.GlossaryUndo:
    """Say what undoing an import into a glossary would do now. Nothing changes."""
    return schemas.GlossaryUndo.of(_writable(call, id).plan_undo(id))


@glossaries_routes.add("DELETE", "/glossaries/imports/{id}", pool="long")
def undo_import(call: Call, id: int, asked: schemas.UndoQuery) -> schemas.GlossaryUndo:
    """Undo an import into a glossary. Terms that were edited since, or that another import has, stay.

    `removed` is what `GET /glossaries/imports/{id}/undo` said: if it is another number by now, the answer is
    409 and nothing changes.
    """
    undone = _writable(call, id).undo(id, asked.removed)
    return schemas.GlossaryUndo.of(undone)


@glossaries_routes.add("GET", "/glossaries/export", pool="long")
def export_file(call: Call, asked: schemas.GlossaryExport) -> Download:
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
