"""Finding the terms of a text. Each search asks SQL, so it sees all that any process has committed."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import Connection

from tm_store.glossaries.sections import TERMS, Sections, read_terms
from tm_store.glossaries.term import GlossaryTerm, Hit
from tm_store.glossaries.wording import Place, Wording, fold
from tm_store.languages import Pair
from tm_store.schema.glossaries import terms

_KEYS_PER_QUERY = 800  # Each is a parameter, and old SQLite builds allow 999.


def candidates(connection: Connection, within: Sections, text: Wording, sourced: bool) -> list[GlossaryTerm]:
    """The terms that open as some words of the text do: by their source, or else those that have none."""
    keys = [key if sourced else -key for key in text.openings()] if within else []
    query = TERMS.where(terms.c.section_id.in_(within))
    found: list[GlossaryTerm] = []
    for start in range(0, len(keys), _KEYS_PER_QUERY):
        some = terms.c.opening.in_(keys[start : start + _KEYS_PER_QUERY])
        found += read_terms(connection, query.where(some), within)
    return found


def find_hits(
    text: Wording, found: Sequence[GlossaryTerm], glossaries: Sequence[str], pair: Pair
) -> list[Hit]:
    """In reading order. Where terms overlap the longer wins, and then the one that is not inflected."""
    by_place: defaultdict[Place, list[GlossaryTerm]] = defaultdict(list)
    for term in found:
        for place in text.places(term.source):
            by_place[place].append(term)
    taken: set[int] = set()
    hits = {}
    for place in sorted(by_place, key=lambda p: (p.start - p.end, p.inflected, p.start)):
        if taken.isdisjoint(words := range(place.start, place.end)):
            taken.update(words)
            hits[place] = Hit(
                text.written(place), place.inflected, _settle(by_place[place], glossaries, pair)
            )
    return [hits[place] for place in sorted(hits)]


def _settle(found: list[GlossaryTerm], glossaries: Sequence[str], pair: Pair) -> tuple[GlossaryTerm, ...]:
    """What holds for one source: each target once, and another region's only for want of one's own."""
    regional = {term.glossary for term in found if term.pair.overlaps(pair) and not term.forbidden}
    serving = [term for term in found if term.pair.overlaps(pair) or term.glossary not in regional]

    def rank(term: GlossaryTerm) -> tuple[int, bool, bool]:
        return glossaries.index(term.glossary), term.pair.target != pair.target, not term.pair.overlaps(pair)

    # Where entries contradict each other, the first glossary decides, and within it the later entry.
    rulings: dict[str, GlossaryTerm] = {}
    for term in sorted(serving, key=lambda term: (rank(term), -term.id)):
        rulings.setdefault(fold(term.target), term)
    return tuple(sorted(rulings.values(), key=lambda term: (term.forbidden, rank(term), term.id)))
