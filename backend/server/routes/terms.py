"""Single terms of glossaries, and the terms in a segment."""

from pydantic import Field

from backend.server import wire
from backend.server.replies import Done, WirePair
from backend.server.routing import Call, Reply, Routes
from tm_store.glossaries.store import Glossaries
from tm_store.glossaries.term import TermEntry, UnknownTermError

routes = Routes()


class StoredTerm(WirePair):
    id: int
    glossary: str
    source: str
    target: str
    forbidden: bool
    note: str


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


@routes.add("PUT", "/terms/{id}")
def edit_term(call: Call, id: int, asked: TermText) -> StoredTerm:
    """Replace a term's source, target, note and whether it is forbidden."""
    return StoredTerm.model_validate(_writable(call, id).edit(id, asked.entry()).to_wire())


@routes.add("DELETE", "/terms/{id}")
def remove_term(call: Call, id: int) -> Done:
    """Delete a term."""
    _writable(call, id).remove(id)
    return Done()


@routes.add("POST", "/terms/find")
def find_terms(call: Call, asked: TermLookup) -> FoundTerms:
    """Find the terms in a source, in reading order, each with the `words` of the source that it matched.

    The targets of one source follow each other: the preferred one first, and the forbidden ones last.
    """
    call.access.require("read", asked.glossaries, "glossary")
    hits = dict.fromkeys(Glossaries(call.store).find(asked.source, asked.glossaries, asked.pair()))
    found = (term.to_wire() | {"words": hit.words} for hit in hits for term in hit.terms)
    return FoundTerms(terms=[FoundTerm.model_validate(term) for term in found])


def _writable(call: Call, id: int) -> Glossaries:
    glossaries = Glossaries(call.store)
    name = glossaries.term(id).glossary
    if not call.access.allows("read", name, "glossary"):
        raise UnknownTermError(f"There is no term {id}.")  # A refusal would give the glossary's name away.
    call.access.require("write", [name], "glossary")
    return glossaries
