"""A suggestion's warnings: the faults that any target may have, and those that only its match can show."""

from collections.abc import Iterator

from backend.qa.addresses import find_addresses
from backend.qa.checks import Fault, content_faults, visible
from backend.qa.figures import Figures, has_figures
from backend.qa.markup import Marked, listed
from backend.qa.numbers import stale_number_faults
from backend.schemas import SuggestionWarning
from tm_store.text.languages import Pair
from tm_store.text.literals import find_literals
from tm_store.text.placeholders import find_placeholders
from tm_store.text.segment import Segment

#: A match's source and target.
Sides = tuple[Segment, Segment]

_WARNING_CODES = {"tags": "codes", "placeholders": "codes", "addresses": "literal", "terms": "term"}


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
