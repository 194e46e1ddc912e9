"""The percentage that translators see: the similarity, less a named penalty for each kind of difference."""

import re
import string
import unicodedata
from collections.abc import Container, Hashable, Iterable, Iterator, Sequence

from rapidfuzz.distance import Levenshtein

from tm_store.text.bands import LOWEST_VARIANT
from tm_store.text.placeholders import Placeholder
from tm_store.text.segment import Code, Segment
from tm_store.text.skeleton import skeleton, variations
from tm_store.text.tokens import Token, normalise, tokenise
from tm_store.text.unit import EXACT_SCORE, IN_CONTEXT_SCORE, Context, Match, Unit

# Points taken off, once for each kind of difference.
PENALTIES = {
    "case": 1,
    # These are tokens, and have cost their share already. More would rank them under a changed word.
    "numbers": 0,
    "dates": 0,
    "access_key": 0,
    "punctuation": 0,
    "placeholders": 1,
    "tags": 1,
    "spacing": 1,
    "unicode": 1,
}

_KEY_AGREES = 3  # more than both neighbours
_DIGITS = re.compile(r"\d+")


class _Text:
    def __init__(self, segment: Segment) -> None:
        self.segment = segment
        self.tokens = tokenise(segment)
        self.words = normalise(self.tokens)
        self.features: dict[str, dict[int, Hashable]] = {}
        for at, name, value in _features(self.tokens):
            self.features.setdefault(name, {})[at] = value

    def words_without(self, positions: Container[int]) -> list[str]:
        return [word for at, word in enumerate(self.words) if at not in positions]


class Scorer:
    """Scores units against one source."""

    def __init__(self, source: Segment) -> None:
        self._text, self._shape = _Text(source), source.shape
        self.words = self._text.words

    def match(self, unit: Unit, context: Context | None = None, may_be_variant: bool = True) -> Match:
        if unit.source.shape == self._shape:
            return Match(unit, 1.0, IN_CONTEXT_SCORE if agreement(context, unit.contexts) else EXACT_SCORE)
        return _fuzzy_match(self._text, unit, may_be_variant)


def score_units(source: Segment, units: Sequence[Unit], context: Context | None = None) -> list[Match]:
    """Match each unit against `source`, keeping their order."""
    scorer = Scorer(source)
    return [scorer.match(unit, context) for unit in units]


def agreement(context: Context | None, known: Iterable[Context]) -> int:
    """How well the best of a unit's contexts agrees: by key (3), in 2 or 1 neighbours, or not at all (0)."""
    return max((_agreement(context, other) for other in known), default=0) if context else 0


def _agreement(one: Context, other: Context) -> int:
    if one.key and other.key:
        return _KEY_AGREES if one.key == other.key else 0
    sides = ((one.before, other.before), (one.after, other.after))
    equal = [a.strip() == b.strip() for a, b in sides if a is not None and b is not None]
    return len(equal) if all(equal) else 0


def _fuzzy_match(new: _Text, unit: Unit, may_be_variant: bool) -> Match:
    old = _Text(unit.source)
    edits = Levenshtein.editops(new.words, old.words)
    found = set(_differences(new, old))
    for block in edits.as_matching_blocks():
        shared = zip(new.tokens[block.a : block.a + block.size], old.tokens[block.b :], strict=False)
        if any(isinstance(a, str) and a != b for a, b in shared):
            found.add("case")
    varied = _variations(new.segment, unit) if may_be_variant else None
    if varied is not None:
        found = varied | found & {"tags", "placeholders"}
        if edits and not found:  # A tag has moved inside a word, or a character that cannot be seen has.
            found.add("tags" if "tags" in new.features else "spacing")
    if not edits and not found:
        # The tokens are the same, so what differs is between them or in how accents are encoded.
        found.add("unicode" if _composed(new.segment).shape == _composed(old.segment).shape else "spacing")
    penalties = tuple(name for name in PENALTIES if name in found)
    longer = max(len(new.words), len(old.words), 1)
    kept = longer - len(edits)
    score = EXACT_SCORE * kept // longer - sum(PENALTIES[name] for name in penalties)
    if varied is not None:
        # A point under those whose tokens are all the same, which leave less to put right.
        score = max(score, EXACT_SCORE - 1 - len(penalties), LOWEST_VARIANT)
    return Match(unit, kept / longer, min(max(score, 0), EXACT_SCORE - 1), penalties, varied is not None)


def _variations(source: Segment, unit: Unit) -> set[str] | None:
    language = unit.pair.source
    alike = skeleton(source, language) == skeleton(unit.source, language)
    return variations(source, unit.source, language) if alike else None


def _features(tokens: Sequence[Token]) -> Iterator[tuple[int, str, Hashable]]:
    """For each token that is no plain word: its position, its penalty, and what must be equal to avoid it."""
    for at, token in enumerate(tokens):
        if isinstance(token, Code):
            yield at, "tags", token.kind
        elif isinstance(token, Placeholder):
            yield at, "tags" if token.syntax == "html" else "placeholders", token.text
        elif token.isalpha():
            continue
        elif digits := _DIGITS.findall(token):
            yield at, "numbers", tuple(digits)
        elif token in (".", ",") and at and _are_numbers(tokens[at - 1 : at + 2 : 2]):
            yield at, "numbers", token
        elif len(token) == 1 and (token in string.punctuation or unicodedata.category(token)[0] == "P"):
            yield at, "punctuation", token


def _are_numbers(neighbours: Sequence[Token]) -> bool:
    return [isinstance(token, str) and token.isdecimal() for token in neighbours] == [True, True]


def _differences(one: _Text, other: _Text) -> Iterator[str]:
    """The kinds of token of which the two texts have others, or have the same ones in other places."""
    for name in one.features.keys() | other.features.keys():
        ours, theirs = one.features.get(name, {}), other.features.get(name, {})
        moved = list(ours) != list(theirs) and one.words_without(ours) == other.words_without(theirs)
        if moved or list(ours.values()) != list(theirs.values()):
            yield name


def _composed(segment: Segment) -> Segment:
    return Segment(
        tuple(unicodedata.normalize("NFC", part) if isinstance(part, str) else part for part in segment.parts)
    )
