"""Finds terms in a text, for glossaries, for the checks and for the decoder.

A text is cut into words, and each word is traced back to the dictionary forms that it may be inflected from.
A stemmer would take "university" for "universe" and "operator" for "operate", which are other terms, so the
rules in each language's record undo only endings for number, case, gender and tense.
"""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from hashlib import blake2b
from operator import attrgetter
from typing import NamedTuple

import regex

from tm_store.text.access_keys import AccessKey, find_access_keys, without_access_keys
from tm_store.text.language_records import Language
from tm_store.text.languages import primary_subtag
from tm_store.text.placeholders import find_placeholders
from tm_store.text.segment import Segment

#: Every inflection leaves this many letters at the start of a word as they are.
_STEM_LETTERS = 2
_SHORTEST_BASE = 3
_OPENING_WORDS = 4
_ACRONYM_LETTERS = 4
_SHORTEST_PART = 4  # of a compound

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
# The sign of "Black&Decker" and "b&w" joins two words, and an appended key, "(&O)", stands in none.
_JOINS = regex.compile(r"\(|(?<=\p{Ll}).\p{Lu}|(?<=\p{Lu}|\b\w).\p{Lu}\b|(?<=\b\w).\w\b")
_VOWEL = re.compile("[aeiouyæøı]")
_HYPHEN = re.compile("[-‐‑]")
_PLAIN = str.maketrans({"’": "'", "ʼ": "'", "İ": "i", **dict.fromkeys(_INVISIBLE)})


class _Word(NamedTuple):
    written: str
    folded: str
    start: int
    end: int


class Place(NamedTuple):
    """The words `start` to `end - 1` of a text."""

    start: int
    end: int
    inflected: bool


def _split_words(text: str) -> list[_Word]:
    """Words and signs. A placeholder or a URL is one word, so that "name" is not found in `{name}`."""
    spans: list[tuple[int, int]] = []
    position = 0
    for placeholder in find_placeholders(text):
        spans += (found.span("word") for found in _WORD.finditer(text, position, placeholder.start))
        spans.append((placeholder.start, placeholder.end))
        position = placeholder.end
    spans += (found.span("word") for found in _WORD.finditer(text, position))
    return [_Word(text[start:end], fold(text[start:end]), start, end) for start, end in spans]


def fold(text: str) -> str:
    """The text as terms are compared: in one case, one normal form and one kind of apostrophe."""
    return (
        text.lower() if text.isascii() else unicodedata.normalize("NFKC", text).translate(_PLAIN).casefold()
    )


@lru_cache(maxsize=50_000)
def _base_forms(word: str, language: str) -> frozenset[str]:
    """The word, which is in lower case, and whatever it may be inflected from."""
    if not word[:1].isalpha() or any(map(str.isdigit, word)):
        return frozenset((word,))
    rules = _rules(language)
    if rules:
        bases = {
            word.removesuffix(ending) + base
            for endings, replacements, condition in rules
            if word.endswith(endings) and condition.match(word)
            for ending in endings
            if word.endswith(ending) and len(word) - len(ending) >= _STEM_LETTERS
            for base in replacements
        }
    else:
        # With no rules to go by, only a stem of some length makes a chance hit unlikely.
        bases = {word[:-cut] for cut in (1, 2, 3) if len(word) - cut >= 4}
    return frozenset((word, *(base for base in bases if len(base) >= _SHORTEST_BASE)))


@cache
def _rules(language: str) -> list[tuple[tuple[str, ...], list[str], re.Pattern[str]]]:
    record = Language.of(language)
    return [
        (tuple(endings.split("|")), bases.split("|"), re.compile("".join(condition)))
        for endings, bases, *condition in record.endings or Language.of(record.inflects_like).endings
    ]


def opening(term: str) -> int:
    """What a term is filed under: its first word, and as much of the next few as no inflection changes."""
    first, *rest = [word.folded for word in _split_words(term)[:_OPENING_WORDS]] or [""]
    return _hash(" ".join((first, *map(_stem, rest))))


def _stem(word: str) -> str:
    return word if any(map(str.isdigit, word)) else word[:_STEM_LETTERS]


def _hash(key: str) -> int:
    return int.from_bytes(blake2b(key.encode(errors="replace"), digest_size=7).digest()) + 1


_term_words = lru_cache(maxsize=4096)(_split_words)


class _Reading:
    """A text's words, filed by the forms that they may be inflected from."""

    def __init__(self, words: Sequence[_Word], language: str) -> None:
        self.words = words
        self._bases = [_base_forms(word.folded, language) for word in words]
        self._starts: defaultdict[str, list[int]] = defaultdict(list)
        for position, bases in enumerate(self._bases):
            for base in bases:
                self._starts[base].append(position)

    def openings(self) -> set[int]:
        stems = [_stem(word.folded) for word in self.words]
        keys = {
            " ".join((base, *stems[position + 1 : position + length]))
            for position, bases in enumerate(self._bases)
            for base in bases
            for length in range(1, _OPENING_WORDS + 1)
        }
        return {*map(_hash, keys)}

    def find(self, wanted: Sequence[_Word]) -> Iterator[Sequence[_Word]]:
        for start in self._starts.get(wanted[0].folded, ()) if wanted else ():
            end = start + len(wanted)
            if end <= len(self.words) and all(self._is(word, at) for at, word in enumerate(wanted, start)):
                yield self.words[start:end]

    def _is(self, word: _Word, position: int) -> bool:
        if word.folded not in self._bases[position]:
            return False
        # "IT" is not "it", but "VALVE" is only a glossary that was typed in capitals.
        is_acronym = word.written.isupper() and 1 < len(word.written) <= _ACRONYM_LETTERS
        return not is_acronym or self.words[position].written[: len(word.written)].isupper()


class Wording:
    """A segment, cut into words once so that many terms can be looked for in it."""

    def __init__(self, segment: Segment, language: str) -> None:
        # Formatting may fall inside a word, but a lone code, such as a line break, parts two.
        self._text = "".join(
            part if isinstance(part, str) else " " * (part.kind == "standalone") for part in segment.parts
        )
        self._language = primary_subtag(language)
        self._words = _split_words(self._text)
        self._as_written = self._unkeyed = _Reading(self._words, self._language)
        self._keys = [key for key in find_access_keys(self._text) if not _JOINS.match(self._text, key.start)]
        if self._keys:
            self._unkeyed = _Reading(_words_without(self._text, self._keys), self._language)

    def openings(self) -> set[int]:
        """The `opening` of every term that could be here."""
        return {key for reading in {self._as_written, self._unkeyed} for key in reading.openings()}

    def places(self, term: str) -> Iterator[Place]:
        """Where the term stands as whole words, in any case and any regular inflection."""
        for found in self._find(term):
            start = bisect_right(self._words, found[0].start, key=attrgetter("end"))
            end = bisect_left(self._words, found[-1].end, key=attrgetter("start"))
            yield Place(start, end, _is_inflected(_term_words(term), found))

    def written(self, place: Place) -> str:
        return self._text[self._words[place.start].start : self._words[place.end - 1].end]

    def has(self, term: str) -> bool:
        """Whether the term is here, if only inside a compound."""
        if any(self._find(term)):
            return True
        language = Language.of(self._language)
        if not language.compounds or len(term) < _SHORTEST_PART:
            return False
        text, wanted = (fold(without_access_keys(each)) for each in (self._text, term))
        if wanted not in text:  # To compile a pattern for each term costs more than all the rest.
            return False
        parts = re.finditer(rf"(?<![^\W\d_])([^\W\d_]{{0,60}}?){re.escape(wanted)}", text)
        return any(_opens_compound(part[1], language) for part in parts)

    def spans(self, term: str, inflected: bool) -> Iterator[tuple[int, int]]:
        """Offsets of the term with its own hyphens: in any case, or if `inflected`, with its capitals."""
        wanted = _term_words(term)
        for found in self._find(term):
            start, end = found[0].start, found[-1].end
            is_form = _keeps_capitals(wanted, found) if inflected else not _is_inflected(wanted, found)
            if is_form and len(_HYPHEN.findall(self._text, start, end)) == len(_HYPHEN.findall(term)):
                yield start, end

    def _find(self, term: str) -> Iterator[Sequence[_Word]]:
        """An access key parts no word, as in "E&xit". But a term may have the sign too, as "_id" has."""
        has_sign = any(key.sign in term for key in self._keys)
        return (self._as_written if has_sign else self._unkeyed).find(_term_words(term))


def _words_without(text: str, keys: Sequence[AccessKey]) -> list[_Word]:
    """The words that the text has once these keys' signs are gone, each at its place in the text."""
    signs = {key.start for key in keys}
    kept = [at for at in range(len(text)) if at not in signs]
    words = _split_words("".join([text[at] for at in kept]))
    return [word._replace(start=kept[word.start], end=kept[word.end - 1] + 1) for word in words]


def _is_inflected(term: Sequence[_Word], found: Sequence[_Word]) -> bool:
    return any(word.folded != other.folded for word, other in zip(term, found, strict=True))


def _opens_compound(letters: str, language: Language) -> bool:
    """Whether the letters before a term are a word, unlike those of "St|reifen" and "Ver|mieter"."""
    if not letters:
        return True
    if len(letters) < 2 or not _VOWEL.search(unicodedata.normalize("NFD", letters)):
        return False
    return not re.fullmatch(language.prefixes, letters)


def _keeps_capitals(term: Sequence[_Word], found: Sequence[_Word]) -> bool:
    """Whether the term's capitals are there, as in "iPhone". Its first letter depends on the sentence."""
    letters = [
        pair
        for word, other in zip(term, found, strict=True)
        for pair in zip(word.written, other.written, strict=False)
    ]
    return not any(wanted.isupper() and written.islower() for wanted, written in letters[1:])


@dataclass(frozen=True)
class Term:
    """Words that a target must or must not have. With a `source`, that holds only where the source has it."""

    target: str
    forbidden: bool = False
    source: str = ""

    def applies(self, source: str, language: str) -> bool:
        """Whether the text has the term's source, perhaps inflected: "cars" for "car", but not "carry"."""
        return not self.source.strip() or any(_wording(source, language).places(self.source))

    def source_spans(self, source: str) -> list[tuple[int, int]]:
        """The start and end of each place where the very words of the term's source stand, in any case."""
        return [*_wording(source, "").spans(self.source, inflected=False)]

    def target_spans(self, target: str, language: str) -> list[tuple[int, int]]:
        """The start and end of each place where the term's target stands.

        A required term may be inflected. A forbidden one is only its very words, since the decoder deletes
        them, and the rules of inflection may take "porte" for a form of "porter".
        """
        return [*_wording(target, language).spans(self.target, inflected=not self.forbidden)]


@lru_cache(maxsize=64)
def _wording(text: str, language: str) -> Wording:
    """The decoder looks for one term after another in the same draft."""
    return Wording(Segment.of(text), language)
