"""The percentage that translators see: the similarity, less a named penalty for what it overlooks."""

import unicodedata
from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein

from tm_store.placeholders import Placeholder
from tm_store.segment import Code, Segment
from tm_store.similarity import Token, normalise, tokenise
from tm_store.unit import EXACT_SCORE, Match, Unit

# Points taken off, once for each kind of difference.
PENALTIES = {"case": 1, "placeholders": 1, "tags": 1, "spacing": 1, "unicode": 1}


def score_units(source: Segment, units: Sequence[Unit]) -> list[Match]:
    """Match each unit against `source`, keeping their order."""
    tokens = tokenise(source) if units else []
    return [_score(source, tokens, unit) for unit in units]


def _score(source: Segment, tokens: list[Token], unit: Unit) -> Match:
    if source.shape == unit.source.shape:
        return Match(unit, 1.0, EXACT_SCORE)
    stored = tokenise(unit.source)
    edits = Levenshtein.editops(normalise(tokens), normalise(stored))
    found = {
        _difference(tokens[block.a + offset], stored[block.b + offset])
        for block in edits.as_matching_blocks()
        for offset in range(block.size)
    }
    if not edits and found <= {None}:
        # The tokens are the same, so what differs is between them or in how accents are encoded.
        found.add("unicode" if _composed(source).shape == _composed(unit.source).shape else "spacing")
    penalties = tuple(name for name in PENALTIES if name in found)
    longer = max(len(tokens), len(stored), 1)
    kept = longer - len(edits)
    score = EXACT_SCORE * kept // longer - sum(PENALTIES[name] for name in penalties)
    return Match(unit, kept / longer, max(score, 0), penalties)


def _difference(a: Token, b: Token) -> str | None:
    """Name what separates two tokens that are equal once normalised."""
    if isinstance(a, Placeholder) and isinstance(b, Placeholder):
        if a.text == b.text:
            return None
        return "tags" if "html" in (a.syntax, b.syntax) else "placeholders"
    if isinstance(a, Code) and isinstance(b, Code):
        return None if a.kind == b.kind else "tags"
    if isinstance(a, str):
        return None if a == b else "case"
    return "tags"


def _composed(segment: Segment) -> Segment:
    return Segment(
        tuple(unicodedata.normalize("NFC", part) if isinstance(part, str) else part for part in segment.parts)
    )
