"""Glossaries as wholes."""

from backend.server import wire
from backend.server.replies import Done, WirePair
from backend.server.routing import Call, Reply, Routes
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


@routes.add("GET", "/glossaries")
def glossaries(call: Call) -> GlossaryList:
    """List the glossaries that the caller may read."""
    return GlossaryList(
        glossaries=[
            Glossary(
                name=glossary.name,
                pairs=[WirePair(source_language=p.source, target_language=p.target) for p in glossary.pairs],
                terms=glossary.terms,
            )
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
