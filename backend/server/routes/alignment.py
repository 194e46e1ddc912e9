"""What the memories' word alignment can show: links, fragments and terms."""

from backend import schemas
from backend.projects.terminology import proposed_terms
from backend.server.rest import Call, Routes
from tm_store.alignment.renderings import align_segments, known_fragments

alignment_routes = Routes("alignment")


@alignment_routes.add("POST", "/links", pool="store")
def links(call: Call, asked: schemas.SegmentPair) -> schemas.Links:
    """Link the words of a source with those of a target that translate them.

    The words of a side make up its text, without inline codes. Sides of over 200 words get no links.
    """
    call.access.require("read", asked.memories)
    lexicon = call.store.lexicon(asked.memories, asked.pair())
    return schemas.Links.of(align_segments(lexicon, asked.source, asked.target))


@alignment_routes.add("POST", "/fragments", pool="store")
def fragments(call: Call, asked: schemas.FragmentLookup) -> schemas.Fragments:
    """List up to nine phrases of a source that the memories translate clearly, in reading order."""
    call.access.require("read", asked.memories)
    pair = asked.pair()
    found = known_fragments(call.store.lexicon(asked.memories, pair), asked.source, pair.source)
    return schemas.Fragments.of(fragments=found)


@alignment_routes.add("POST", "/terms/propose", pool="long")
def propose_terms(call: Call, asked: schemas.TermProposal) -> schemas.ProposedTerms:
    """Propose terms from a memory, the likeliest first. Those that `glossary` has are left out."""
    call.access.require("read", [asked.memory])
    call.access.require("read", [asked.glossary] if asked.glossary else [], "glossary")
    return proposed_terms(call.store, asked.memory, asked.pair(), asked.glossary, asked.limit)
