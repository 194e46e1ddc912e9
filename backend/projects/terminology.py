"""Terms for a glossary, from a memory."""

from collections import deque

from backend import schemas
from tm_store.alignment.terminology import propose_terms
from tm_store.glossary.store import Glossaries
from tm_store.memory.store import Store
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment

MOST_UNITS = 100_000  # that are read: the newest


def proposed_terms(
    store: Store, memory: str, pair: Pair, glossary: str | None, limit: int
) -> schemas.ProposedTerms:
    """The memory's likeliest terms, less those whose source the glossary has."""
    glossaries = Glossaries(store)

    def is_known(source: str) -> bool:
        hits = glossaries.find(Segment.of(source), [glossary], pair) if glossary else ()
        return any(hit.words == source for hit in hits)

    is_known("")  # An unknown glossary is refused before the work.
    units = [*deque(store.units(memory, pair), MOST_UNITS)]
    lexicon = store.lexicon([memory], pair, patient=True, near=units[-20_000:])
    return schemas.ProposedTerms.of(terms=propose_terms(units, lexicon, pair, limit, is_known))
