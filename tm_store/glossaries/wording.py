"""A text as the words that terms are made of, and the places where a term stands in it."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

import regex

from tm_store.glossaries.inflection import STEM_LETTERS, base_forms
from tm_store.placeholders import find_placeholders
from tm_store.segment import Segment

_OPENING_WORDS = 4
_ACRONYM_LETTERS = 4

# Each character of these scripts counts as a word. Korean has spaces, but its particles join the noun.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ーｰ"
_INVISIBLE = "\xad\u200c\u200d\u2060"
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]"
_WORD = regex.compile(
    rf"""(?P<word> https?://[!-~]+ | {_LETTER}++ (?:[_{_INVISIBLE}]++{_LETTER}++)*+ )
         (?:[-‐‑](?={_LETTER}))?  # "e-mail" and "e mail" are one term
       | (?P<word> [^\s\p{{Cf}}]\p{{M}}* )""",
    regex.VERBOSE | regex.VERSION1,
)
_PLAIN = str.maketrans({"’": "'", "ʼ": "'", "İ": "i", **dict.fromkeys(_INVISIBLE)})
# Here a term may be part of a longer word: "Ventil" is in "Sicherheitsventil".
_COMPOUNDING = frozenset(("af", "da", "de", "et", "fi", "hu", "is", "nb", "nl", "nn", "no", "sv", "tr"))


class Word(NamedTuple):
    written: str
    folded: str
    start: int
    end: int


class Place(NamedTuple):
    """The words `start` to `end - 1` of a text."""

    start: int
    end: int
    inflected: bool


def split_words(text: str) -> list[Word]:
    """Words and signs. A placeholder or a URL is one word, so that "name" is not found in `{name}`."""
    spans: list[tuple[int, int]] = []
    position = 0
    for placeholder in find_placeholders(text):
        spans += (found.span("word") for found in _WORD.finditer(text, position, placeholder.start))
        spans.append((placeholder.start, placeholder.end))
        position = placeholder.end
    spans += (found.span("word") for found in _WORD.finditer(text, position))
    return [Word(text[start:end], fold(text[start:end]), start, end) for start, end in spans]


def fold(text: str) -> str:
    return (
        text.lower() if text.isascii() else unicodedata.normalize("NFKC", text).translate(_PLAIN).casefold()
    )


def opening(term: str) -> int:
    """What a term is filed under: its first word, and as much of the next few as no inflection changes."""
    first, *rest = [word.folded for word in split_words(term)[:_OPENING_WORDS]] or [""]
    return _hash(first, rest)


def _hash(first: str, rest: Sequence[str]) -> int:
    stems = (word if any(map(str.isdigit, word)) else word[:STEM_LETTERS] for word in rest)
    key = " ".join((first, *stems)).encode(errors="replace")
    return int.from_bytes(blake2b(key, digest_size=7).digest()) + 1


_term_words = lru_cache(maxsize=4096)(split_words)


class Wording:
    """A segment in which terms are looked for."""

    def __init__(self, segment: Segment, language: str) -> None:
        # Formatting may fall inside a word, but a lone code, such as a line break, parts two.
        self._text = "".join(
            part if isinstance(part, str) else " " * (part.kind == "standalone") for part in segment.parts
        )
        self._language = language.partition("-")[0]
        self._words = split_words(self._text)
        self._bases = [base_forms(word.folded, self._language) for word in self._words]
        self._starts: defaultdict[str, list[int]] = defaultdict(list)
        for position, bases in enumerate(self._bases):
            for base in bases:
                self._starts[base].append(position)

    def openings(self) -> set[int]:
        """The `opening` of every term that could be here."""
        folded = [word.folded for word in self._words]
        runs = {
            (base, *folded[position + 1 : position + length])
            for position, bases in enumerate(self._bases)
            for base in bases
            for length in range(1, _OPENING_WORDS + 1)
        }
        return {_hash(run[0], run[1:]) for run in runs}

    def places(self, term: str) -> Iterator[Place]:
        wanted = _term_words(term)
        for start in self._starts.get(wanted[0].folded, ()) if wanted else ():
            end = start + len(wanted)
            if end <= len(self._words) and all(self._is(word, at) for at, word in enumerate(wanted, start)):
                pairs = zip(wanted, self._words[start:end], strict=True)
                yield Place(start, end, any(word.folded != found.folded for word, found in pairs))

    def written(self, place: Place) -> str:
        return self._text[self._words[place.start].start : self._words[place.end - 1].end]

    def has(self, term: str) -> bool:
        """Whether the term is here, if only inside a compound."""
        if any(self.places(term)):
            return True
        return self._language in _COMPOUNDING and len(term) >= 4 and fold(term) in fold(self._text)

    def _is(self, word: Word, position: int) -> bool:
        if word.folded not in self._bases[position]:
            return False
        # "IT" is not "it", but "VALVE" is only a glossary that was typed in capitals.
        is_acronym = word.written.isupper() and 1 < len(word.written) <= _ACRONYM_LETTERS
        return not is_acronym or self._words[position].written[: len(word.written)].isupper()
