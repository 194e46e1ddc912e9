"""A suggestion's warnings: the faults that any target may have, and those that only its match can show."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from backend.qa.addresses import find_addresses
from backend.qa.checks import Fault, content_faults, visible
from backend.qa.figures import Figures, has_figures
from backend.qa.markup import Marked, listed
from backend.qa.numbers import stale_number_faults
from backend.schemas import SuggestionWarning
from tm_store.text.languages import Language, Pair
from tm_store.text.literals import find_literals
from tm_store.text.placeholders import find_placeholders
from tm_store.text.segment import Segment

#: A match's source and target.
Sides = tuple[Segment, Segment]

_WARNING_CODES = {"tags": "codes", "placeholders": "codes", "addresses": "literal", "terms": "term"}
_SAME_REGION = 0.35  # of the sentence's length


class Change(NamedTuple):
    """Words in which a segment differs from its match's."""

    removed: str
    added: str
    place: float  # of its middle in the match's segment, from 0 to 1


def as_warning(fault: Fault) -> SuggestionWarning:
    return SuggestionWarning(code=_WARNING_CODES.get(fault.code, fault.code), message=fault.message)


def check_target(
    source: Segment, target: Segment, pair: Pair, match: Sides | None = None, edited: bool = False
) -> Iterator[SuggestionWarning]:
    """Warns of what the checks find, and of lost literals. An `edited` target is no longer the match's."""
    marked = Marked.of(source), Marked.of(target)
    warnings = [*map(as_warning, content_faults(*marked, pair))]
    if match and not any(warning.code == "codes" for warning in warnings):
        yield from _check_carried_codes(*marked, match, edited)
    yield from warnings
    if match and not any(warning.code == "numbers" for warning in warnings):
        yield from _check_carried_numbers(*marked, match, pair)
    literals = (found[0] for found in find_literals(source.text) if not find_addresses(found[0]))
    if lost := [literal for literal in literals if literal not in target.text]:
        message = f"The target has changed or lost {', '.join(lost[:3])}."
        yield SuggestionWarning(code="literal", message=message)


def _check_carried_codes(
    source: Marked, target: Marked, match: Sides, edited: bool
) -> Iterator[SuggestionWarning]:
    """Warns of codes that a translator might have chosen, but that are only an accident of the match."""
    if not target.placeholders:
        return
    foreign = {p.text for p in target.placeholders} - {p.text for p in source.placeholders}
    if foreign and (stale := [p.text[:40] for p in find_placeholders(match[0].text) if p.text in foreign]):
        yield SuggestionWarning(code="codes", message=f"The target still has the match's {listed(stale)}.")
    elif edited and (moved := _positions(match[1])) != sorted(moved) and not _positions(match[0]):
        yield SuggestionWarning(
            code="placeholder_order",
            message="The match reorders its placeholders. These are in the source's order: check each one.",
        )


def _check_carried_numbers(
    source: Marked, target: Marked, match: Sides, pair: Pair
) -> Iterator[SuggestionWarning]:
    """Warns of the match's numbers that the lenient check of numbers lets pass, as it does a small one."""
    if has_figures(target.prose):
        texts = (visible(side.prose) for side in (source, target, *map(Marked.of, match)))
        sides = map(Figures, texts, [pair.source, pair.target] * 2)
        yield from (as_warning(Fault("numbers", message)) for message in stale_number_faults(*sides))


def _positions(segment: Segment) -> list[int]:
    """The numbers of its printf arguments, as in %2$s."""
    placeholders = find_placeholders(segment.text)
    return [key for p in placeholders for key, _ in p.arguments[-1:] if isinstance(key, int)]


def check_length(source: Segment, target: Segment, match: Sides | None) -> Iterator[SuggestionWarning]:
    """Warns of a short target. Bytes even out the scripts: a Chinese character has three."""
    ratio = len(match[1].text.encode()) / max(1, len(match[0].text.encode())) if match else 1.0
    expected = len(source.text.encode()) * min(1.0, ratio)
    if expected > 60 and len(target.text.encode()) < 0.6 * expected:
        message = "The target is much shorter than the source. Something may be left out."
        yield SuggestionWarning(code="short", message=message)


def check_changes(
    source: Segment,
    target: Segment,
    pair: Pair,
    match: Sides,
    diff: Callable[[Segment, Segment], list[Change]],
) -> Iterator[SuggestionWarning]:
    """Warns of changes in the source that the target seems not to follow. `diff` compares old with new."""
    old_source, old_target = match
    filler = _filler(pair.source)
    changes = [change for change in diff(old_source, source) if _matters(change, filler)]
    edits = diff(old_target, target)
    enough = len(edits) >= len(changes) or _growth(edits) >= _growth(changes) > 0
    unanswered = [change for change in changes if not _is_answered(change, edits, enough, filler)]
    negation, in_target = _negation(pair.source), _negation(pair.target)
    if negation and in_target:
        shift = len(negation.findall(source.text)) - len(negation.findall(old_source.text))
        before, after = (len(in_target.findall(side.text)) for side in (old_target, target))
        # An added negation may meet one that the old translator had chosen already, as in "impossible".
        followed = shift * (after - before) > 0 or (shift < 0 and not before and bool(edits))
        if shift and not followed:
            negating = (c for c in changes if negation.search(c.added if shift > 0 else c.removed))
            unanswered = [*dict.fromkeys([*negating, *unanswered])] or changes
    if unanswered:
        named = "; ".join(map(_describe, unanswered[:3]))
        message = f"The target may not follow this change in the source: {named}."
        yield SuggestionWarning(code="unanswered", message=message)


@lru_cache(maxsize=64)
def _negation(language: str) -> re.Pattern[str] | None:
    words = Language.of(language).negations
    return re.compile(rf"\b(?:{words})\b", re.IGNORECASE) if words else None


@lru_cache(maxsize=64)
def _filler(language: str) -> re.Pattern[str]:
    """What may change in a source with no edit to show for it: small words, signs and digits."""
    return re.compile(rf"\b(?:{Language.of(language).small_words})\b|[\W\d_]", re.IGNORECASE)


def _matters(change: Change, filler: re.Pattern[str]) -> bool:
    removed, added = (filler.sub("", text).casefold() for text in (change.removed, change.added))
    return removed != added


def _growth(changes: Sequence[Change]) -> int:
    return sum(len(change.added.split()) - len(change.removed.split()) for change in changes)


def _is_answered(
    change: Change, edits: Sequence[Change], enough_edits: bool, filler: re.Pattern[str]
) -> bool:
    """Whether an edit is near the change. If there are enough, word order may have moved them anywhere."""
    near = [edit for edit in edits if enough_edits or abs(edit.place - change.place) <= _SAME_REGION]
    return any(edit.added if filler.sub("", change.added) else edit.removed for edit in near)


def _describe(change: Change) -> str:
    removed, added = (text if len(text) <= 60 else text[:59] + "…" for text in (change.removed, change.added))
    if removed and added:
        return f"“{removed}” became “{added}”"
    return f"“{added}” was added" if added else f"“{removed}” was removed"
