"""Segments as lists of words, and the numbers by which words are compared.

A word is a string with the white space before it, so that joining the words gives the text. A code is a
word too: `CODE_MARK`, and then what makes the code again.
"""

import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple, cast
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from tm_store.text.placeholders import find_placeholders
from tm_store.text.segment import Code, CodeKind, Segment
from tm_store.text.tags import CODE_MARK, Atom, TextTag, split_codes
from tm_store.text.tokens import phrase_words

Words = Sequence[str]
Keys = NDArray[np.uint64]

EDGE = ""  # stands twice before and after each sentence
_STEM_LETTERS, _ROOT_LETTERS = 6, 4
_NUL = "\0"  # which no text holds


def words_of(segment: Segment) -> list[str]:
    if (plain := segment.plain) and not find_placeholders(plain):
        return phrase_words(plain)
    words: list[str] = []
    tags = {code.native: code for code in segment.codes if isinstance(code, TextTag)}
    for part in split_codes(segment):
        if isinstance(part, Atom):
            space = words.pop() if words and words[-1].isspace() else ""
            words.append(space + CODE_MARK + _spelt(part.code or tags.get(part.text) or part.text))
        else:
            words += phrase_words(part)
    return words


def _spelt(code: Code | str) -> str:
    if isinstance(code, str):
        return code
    if isinstance(code, TextTag):
        return _NUL.join((code.native, code.id, code.kind, ""))
    return _NUL.join((code.id, code.kind, code.native, "inline"))


def _code(spelt: str) -> Code | str:
    match spelt.split(_NUL):
        case [native, name, kind, ""]:
            return TextTag(name, cast(CodeKind, kind), native)
        case [name, kind, native, _]:
            return Code(name, cast(CodeKind, kind), native)
    return spelt


def segment_of(words: Iterable[str]) -> Segment:
    parts: list[str | Code] = []
    for word in words:
        if not is_code(word):
            parts.append(word)
            continue
        space, _, body = word.partition(CODE_MARK)
        parts += [space, _code(body)]
    return Segment(tuple(parts))


def is_code(word: str) -> bool:
    return CODE_MARK in word[:-1]


def is_number(word: str) -> bool:
    body = word.lstrip()
    return body[:1].isdecimal() and body[-1].isdecimal() and not any(map(str.isalpha, body))


def space_of(word: str) -> str:
    return word[: len(word) - len(word.lstrip())]


class WordKeys(NamedTuple):
    """Hashes of a word, which are the same in every process and every memory."""

    exact: int  # whatever its space and its kind of apostrophe
    cased: int  # and all numbers are one word, as are all codes
    folded: int  # whatever its case, too
    stem: int  # its first letters, or a number's digits. Cognates often share the upper 16 bits.


def _hash(text: str) -> int:
    return crc32(text.encode())


@lru_cache(maxsize=8192)  # With more, a server would go on growing as it meets rarer words.
def keys_of(word: str) -> WordKeys:
    if not word:
        return WordKeys(0, 0, 0, 2)
    body = word.lstrip().replace("’", "'") or " "
    if is_code(body):
        body = body.partition(_NUL)[0] if body[-1] == _NUL else body  # A tag in the text, marked or not.
        return WordKeys(_hash(body), CODE, CODE, _hash(body) | 2)
    if is_number(body):
        digits = "".join(str(int(digit)) for digit in body if digit.isdecimal())
        return WordKeys(_hash(body), NUMBER, NUMBER, _hash(digits) | 2)
    stem = folded = body.casefold()
    if not stem.isascii() and stem[0] < "\u0250":  # Latin letters lose their accents.
        stem = unicodedata.normalize("NFKD", stem).encode("ascii", "ignore").decode() or stem
    stem = stem[:_STEM_LETTERS] if stem.isalpha() else stem
    # The stems 0 and 1 are the table's own.
    key = _hash(stem[:_ROOT_LETTERS]) & 0xFFFF0000 | _hash(stem) & 0xFFFF | 2
    return WordKeys(_hash(body), _hash(body), _hash(folded), key)


NUMBER, CODE = _hash("0"), _hash(CODE_MARK)


class Keyed(NamedTuple):
    """`WordKeys` for many words."""

    exact: Keys
    cased: Keys
    folded: Keys
    stem: Keys

    @classmethod
    def of(cls, words: Iterable[str]) -> "Keyed":
        keys = np.fromiter((key for word in words for key in keys_of(word)), dtype=np.uint64)
        return cls(*keys.reshape(-1, len(cls._fields)).T)


def edged(words: Words) -> list[str]:
    return [EDGE, EDGE, *words, EDGE, EDGE]
