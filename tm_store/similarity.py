"""The similarity of Xu, Crego and Yvon: 1 - word edit distance / longer length, on normalised tokens."""

import unicodedata
from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein

from tm_store.placeholders import Placeholder, find_placeholders
from tm_store.segment import Code, Segment
from tm_store.words import split_words

Token = str | Code | Placeholder

# No text tokenises to this, since it mixes signs and letters.
MASK = "<code>"


def tokenise(segment: Segment) -> list[Token]:
    """Words and signs as written (in NFC), with each code and placeholder as one token."""
    tokens: list[Token] = []
    for part in segment.parts:
        if isinstance(part, Code):
            tokens.append(part)
            continue
        text = unicodedata.normalize("NFC", part)
        position = 0
        for placeholder in find_placeholders(text):
            tokens += split_words(text[position : placeholder.start])
            tokens.append(placeholder)
            position = placeholder.end
        tokens += split_words(text[position:])
    return tokens


def normalise(tokens: Sequence[Token]) -> list[str]:
    return [token.casefold() if isinstance(token, str) else MASK for token in tokens]


def normalised_tokens(segment: Segment) -> list[str]:
    """The tokens that look-ups compare: case folded, with codes and placeholders masked."""
    return normalise(tokenise(segment))


def normalised_words(text: str) -> list[str]:
    """The normalised tokens of text that has no inline codes. Most such text needs no step but the last."""
    if text.isascii() and not find_placeholders(text):
        return split_words(text.lower())
    return normalised_tokens(Segment.of(text))


def token_similarity(a: Sequence[str], b: Sequence[str]) -> float:
    longer = max(len(a), len(b))
    # One division, so that 2 tokens of 5 compare equal to a threshold of 0.4.
    return (longer - Levenshtein.distance(a, b)) / longer if longer else 1.0


def similarity(a: Segment, b: Segment) -> float:
    return token_similarity(normalised_tokens(a), normalised_tokens(b))
