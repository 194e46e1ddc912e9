"""Whether a target has the terms that its source calls for, and none that is forbidden."""

from collections.abc import Iterable, Iterator, Sequence

from backend.qa.checks import Fault
from tm_store.glossary.store import Consultation
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment
from tm_store.text.term_matching import Term, Wording

_NAMED_TARGETS = 5


def glossary_faults(consulted: Consultation, source: Segment, target: Segment) -> Iterator[Fault]:
    """A fault for each term of the source that has none of its targets, and for each forbidden one."""
    if not consulted.glossaries:
        return
    hits, text = consulted.find(source), Wording(target, consulted.pair.target)
    lacking = (tuple(hit.allowed) for hit in hits if not any(text.has(term.target) for term in hit.allowed))
    for synonyms in dict.fromkeys(filter(None, lacking)):
        targets = " or ".join(f"“{term.target}”" for term in synonyms[:_NAMED_TARGETS])
        yield Fault("terms", f"The target lacks the term {targets} for “{synonyms[0].source}”.")
    forbidden = [*(term for hit in hits for term in hit.forbidden), *consulted.banned_in(text)]
    allowed = {term.target for hit in hits for term in hit.allowed}
    yield from _forbidden_faults(text, (term.target for term in forbidden), allowed)


def term_faults(terms: Sequence[Term], source: Segment, target: Segment, pair: Pair) -> Iterator[Fault]:
    """A fault for each of a request's own terms that the target lacks, or has although it is forbidden."""
    terms = [term for term in terms if term.applies(source.text, pair.source)]
    required = [term for term in terms if not term.forbidden]
    for term in required:
        if not term.target_spans(target.text, pair.target):
            yield Fault("terms", f"The target lacks the term “{term.target}”.")
    if forbidden := [term.target for term in terms if term.forbidden]:
        yield from _forbidden_faults(Wording(target, pair.target), forbidden, (t.target for t in required))


def _forbidden_faults(text: Wording, forbidden: Iterable[str], allowed: Iterable[str]) -> Iterator[Fault]:
    """A fault for each forbidden term in any form, unless it is part of an allowed one."""
    excused = {at for term in allowed for start, end, _ in text.places(term) for at in range(start, end)}
    for term in dict.fromkeys(forbidden):
        if any(not excused.issuperset(range(start, end)) for start, end, _ in text.places(term)):
            yield Fault("terms", f"The target has the forbidden term “{term}”.")
