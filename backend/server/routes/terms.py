"""Single terms of glossaries, and the terms in a segment."""

from pydantic import Field

from backend.server import wire
from backend.server.access import Right
from backend.server.replies import Done, WirePair
from backend.server.routes.units import Revision
from backend.server.routing import Call, Reply, Routes
from tm_store.glossaries.store import Glossaries
from tm_store.glossaries.term import TermEntry, unknown_term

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


class GlossaryQuery(wire.PairQuery):
    glossary: wire.Name


class TermSearch(GlossaryQuery):
    search: wire.Text = ""
    after: wire.Index = 0
    limit: int = Field(default=100, ge=1, le=1000)


class TermText(wire.Message):
    source: wire.Text = ""
    target: wire.Text
    forbidden: bool = False
    note: wire.Text = ""

    def entry(self) -> TermEntry:
        return TermEntry(self.source, self.target, self.forbidden, self.note)


class TermEdit(TermText):
    revision: Revision | None = None


class TermDeletion(wire.Query):
    revision: Revision | None = None


class NewTerm(TermText, wire.PairMessage):
    glossary: wire.Name


class TermLookup(wire.PairMessage):
    source: wire.WireSegment
    glossaries: list[wire.Name] = Field(max_length=100)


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
