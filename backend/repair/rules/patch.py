"""Applies the rules in turn."""

from collections.abc import Sequence
from typing import NamedTuple

from backend.repair.rules.access_keys import repair_access_key
from backend.repair.rules.amounts import flag_counting_words, repair_amounts, repair_rows
from backend.repair.rules.codes import add_tags, drop_tags, replace_codes
from backend.repair.rules.conventions import Conventions
from backend.repair.rules.copies import Copied, repair_copies
from backend.repair.rules.dates import repair_dates
from backend.repair.rules.form import is_retyped, repair_case, repair_edges, repair_last_sign
from backend.repair.rules.pieces import Marks
from backend.repair.rules.revision import Revision
from backend.repair.rules.terms import repair_terms
from backend.schemas import SuggestionWarning
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment
from tm_store.text.tags import same_codes
from tm_store.text.term_matching import Term

_MOST_WARNINGS = 5  # of each kind


class Patched(NamedTuple):
    """A match as if it had been written with the new source's values. If `source` is that, it is repaired."""

    source: Segment
    target: Segment
    warnings: list[SuggestionWarning]
    #: "numbers" or "access_key" if only that was changed, and otherwise "rules".
    stop: str


def apply_rules(
    source: Segment,
    matches: Sequence[tuple[Segment, Segment]],
    pair: Pair,
    terms: Sequence[Term] = (),
    for_model: bool = False,
    copied: Copied | None = None,
) -> Patched:
    """Makes in both sides of the first match, which is retagged, each change that a rule can settle.

    The other matches show conventions. `terms` are those of both sources. A change that the words around it
    may have to agree with is made with a warning, or if `for_model`, is left alone. `copied` tells a name
    from a word.
    """
    match = matches[0]
    if match[0] == source:
        return Patched(*match, [], "rules")
    marks = Marks((source, *match))
    new, old, target = map(marks.flatten, (source, *match))
    conventions = Conventions([(old, target), *((s.text, t.text) for s, t in matches[1:])], pair)
    rekeyed = repair_access_key(old, target, new, pair.target)
    if rekeyed[0] == new:
        return Patched(source, marks.restore(rekeyed[1]), [], "access_key")

    revision = Revision(old, target, new, marks.kinds, conventions, for_model)
    repair_rows(revision)
    repair_amounts(revision)
    repair_dates(revision)
    stop = "numbers" if revision.result[0] == new else "rules"
    repair_terms(revision, terms)
    replace_codes(revision)
    repair_copies(revision, copied)
    flag_counting_words(revision)

    old, target = drop_tags(*revision.result, new, marks.kinds)
    old, target = repair_edges(old, target, new)
    *ended, doubt = repair_last_sign(old, target, new, pair)
    if revision.accepts(doubt):
        old, target = ended
        revision.doubts += [doubt] * bool(doubt)
    old, target = repair_case(old, target, new, pair)
    old, target = add_tags(old, target, new, marks.kinds, conventions.localise)
    old, target = repair_access_key(old, target, new, pair.target)

    patched = source if is_retyped(old, new) else marks.restore(old), marks.restore(target)
    if marks.kinds and not same_codes(*patched) and same_codes(*match):
        return Patched(*match, [], "rules")
    notes = (("not_repaired", revision.unrepaired), ("unsure_rule", revision.doubts))
    warnings = [
        SuggestionWarning(code=code, message=message)
        for code, messages in notes
        for message in [*dict.fromkeys(messages)][:_MOST_WARNINGS]
    ]
    return Patched(*patched, warnings, stop)
