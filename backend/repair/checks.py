"""Warnings about a suggestion: what the translator should look at before confirming it."""

import re
from collections.abc import Iterator, Sequence

from backend.repair.parts import applies
from backend.repair.source_diff import Change, SourceDiff
from backend.schemas import SuggestionWarning
from nat_core.decoding.constraints import Term, has_term
from tm_store.text.languages import Pair
from tm_store.text.literals import find_literals
from tm_store.text.numbers import source_numbers, target_numbers
from tm_store.text.placeholders import find_placeholders
from tm_store.text.segment import Segment
from tm_store.text.tags import CODE_MARK, Atom, code_problem, split_codes

# Words that negate, and for the targets also those by which a translator renders "cannot" or "no".
_NEGATIONS = {
    language: re.compile(rf"\b(?:{words})\b", re.IGNORECASE)
    for language, words in {
        "en": r"not|no|never|cannot|\w+n['’]t|without|none|neither|nor|nothing",
        "fr": r"pas|non|jamais|aucune?|sans|ni|rien|nulle?|ne|n(?=['’])"
        r"|impossible|introuvable|échec|interdite?",
        "de": r"nicht|kein\w*|nie|niemals|ohne|nichts|nein|weder",
        "ro": r"nu|niciun\w*|nicio|niciodată|fără|nimic|nici",
        "es": r"no|nunca|jamás|sin|ningun\w*|ningún|nada|ni",
        "it": r"non|no|mai|senza|nessun\w*|niente|né|impossibile",
        "pt": r"não|nunca|jamais|sem|nenhum\w*|nada|nem",
        "nl": r"niet|geen|nooit|zonder|niets|noch",
    }.items()
}
_SMALL_WORDS = re.compile(r"\b(?:the|an?|of|to|be|is|are|that|s)\b|[\W\d_]", re.IGNORECASE)
_SAME_REGION = 0.35  # of the sentence's length


def check_target(
    source: Segment, target: Segment, match: tuple[Segment, Segment] | None
) -> Iterator[SuggestionWarning]:
    if problem := code_problem(source, target):
        yield SuggestionWarning(code="codes", message=f"The target {problem}.")
    elif match and _reorders_arguments(*match):
        yield SuggestionWarning(
            code="placeholder_order",
            message="The match reorders its placeholders. These are in the source's order: check each one.",
        )
    source_text, target_text = _prose(source), _prose(target)
    numbers = [number[0] for number in source_numbers(source_text)]
    rendered = {original for _, _, original in target_numbers(target_text, numbers)}
    if missing := [number for number in dict.fromkeys(numbers) if number not in rendered]:
        yield SuggestionWarning(
            code="numbers", message=f"The target does not have the source's {', '.join(missing[:5])}."
        )
    if changed := [found[0] for found in find_literals(source.text) if found[0] not in target.text]:
        yield SuggestionWarning(
            code="literal", message=f"The target has changed or lost {', '.join(changed[:3])}."
        )


def check_terms(
    source: Segment, target: Segment, terms: Sequence[Term], language: str = ""
) -> Iterator[SuggestionWarning]:
    for term in terms:
        if applies(term, source.text, language) and has_term(target.text, term) == term.forbidden:
            fault = "has the forbidden" if term.forbidden else "lacks the"
            yield SuggestionWarning(code="term", message=f"The target {fault} term “{term.target}”.")


def check_answers(
    source: Segment, target: Segment, match: tuple[Segment, Segment], pair: Pair
) -> Iterator[SuggestionWarning]:
    """Flags each change in the source that the target seems not to follow."""
    old_source, old_target = match
    changes = [change for change in SourceDiff(old_source, source).changes() if _matters(change)]
    edits = SourceDiff(old_target, target).changes()
    enough = len(edits) >= len(changes) or _growth(edits) >= _growth(changes) > 0
    unanswered = [change for change in changes if not _is_answered(change, edits, enough)]
    negation, in_target = (_NEGATIONS.get(tag.split("-")[0]) for tag in (pair.source, pair.target))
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
        yield SuggestionWarning(
            code="unanswered", message=f"The target may not follow this change in the source: {named}."
        )


def check_length(
    source: Segment, target: Segment, match: tuple[Segment, Segment] | None
) -> Iterator[SuggestionWarning]:
    """In bytes, which even out the scripts: Chinese takes a third of the characters, at three bytes each."""
    ratio = len(match[1].text.encode()) / max(1, len(match[0].text.encode())) if match else 1.0
    expected = len(source.text.encode()) * min(1.0, ratio)
    if expected > 60 and len(target.text.encode()) < 0.6 * expected:
        yield SuggestionWarning(
            code="short", message="The target is much shorter than the source. Something may be left out."
        )


def _matters(change: Change) -> bool:
    removed, added = (_SMALL_WORDS.sub("", text).casefold() for text in (change.removed, change.added))
    return removed != added


def _growth(changes: Sequence[Change]) -> int:
    return sum(len(change.added.split()) - len(change.removed.split()) for change in changes)


def _is_answered(change: Change, edits: Sequence[Change], enough_edits: bool) -> bool:
    """With edits enough for every change, word order may have moved them anywhere, or joined them."""
    near = [edit for edit in edits if enough_edits or abs(edit.place - change.place) <= _SAME_REGION]
    return any(edit.added if _SMALL_WORDS.sub("", change.added) else edit.removed for edit in near)


def _describe(change: Change) -> str:
    removed, added = (text if len(text) <= 60 else text[:59] + "…" for text in (change.removed, change.added))
    if removed and added:
        return f"“{removed}” became “{added}”"
    return f"“{added}” was added" if added else f"“{removed}” was removed"


def _prose(segment: Segment) -> str:
    return "".join(CODE_MARK if isinstance(part, Atom) else part for part in split_codes(segment))


def _reorders_arguments(source: Segment, target: Segment) -> bool:
    old, new = (
        [a.key for p in find_placeholders(side.text) for a in p.arguments[-1:] if isinstance(a.key, int)]
        for side in (source, target)
    )
    return not old and new != sorted(new)
