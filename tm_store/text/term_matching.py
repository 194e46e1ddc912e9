"""A text as the words that terms are made of, and the places where a term stands in it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from hashlib import blake2b
from typing import NamedTuple

import regex

from tm_store.text.placeholders import find_placeholders
from tm_store.text.segment import Segment

# The dictionary forms that a word may be a regular inflection of.
# A stemmer would take "university" for "universe" and "operator" for "operate", which are other terms. These
# rules undo only endings for number, case, gender and tense.


#: Every inflection leaves this many letters at the start of a word as they are.
STEM_LETTERS = 2
_SHORTEST_BASE = 3

# A short stem doubles its last consonant: "cared" is not from "car".
_NO_SHORT_STEM = r"(?!^[^aeiou]*[aeiou][^aeiouwxy](?:ed|ing)$)"
_RUSSIAN_ADJECTIVE = "ая|яя|ое|ее|ые|ие|ого|его|ому|ему|ым|им|ом|ем|ой|ей|ую|юю|ых|их|ыми|ими"

#: For each language, the endings of an inflected word, and those that its dictionary form may have instead.
#: Both are separated by bars. A third item is a condition on the whole word.
_ENDINGS: dict[str, list[tuple[str, ...]]] = {
    "en": [
        ("s", "", r"(?!(?:news|does|its|.*ss)$)"),
        ("es", "", r"(?=.*(?:[sxzo]|[cs]h)es$)"),
        ("ies|ied", "y"),
        ("ves", "f|fe", r"(?!(?:saves|serves|leaves)$)"),
        ("ses", "sis", r"(?=.{7})"),
        ("ices", "ex|ix"),
        ("ed|ing", "", rf"{_NO_SHORT_STEM}(?=.*[aeiouy].*(?:ed|ing)$)(?!.*eed$)"),
        ("ed|ing", "e", r"(?=.*[aeiouy].*(?:ed|ing)$)(?!.?.eed$)"),
        *((f"{c}{c}ed|{c}{c}ing", c) for c in "bdglmnprt"),
    ],
    "fr": [
        ("s", ""),
        ("x", "", r"(?=.*ux$)"),
        ("e|es", "", r"(?=.{6}|.*é)"),
        ("aux", "al|ail"),
        *((f"{c}{c}e|{c}{c}es", c) for c in "lnt"),
        ("ive|ives", "if"),
        ("euse|euses", "eux|eur"),
        ("ère|ères", "er"),
        ("e|es|ez|ons|ent|é|ée|és|ées|ant|ait|aient|era|erez|eront", "er", r"(?=.{5})"),
        ("ez|ons|ent|is|it|ie|ies|i|issez|issons|issent|ira|iront", "ir", r"(?=.{5})"),
        ("ez|ons|ent|u|ue|us|ues", "re", r"(?=.{5})"),
    ],
    "de": [("e|en|n|er|ern|es|em|s|nen|se|sen", ""), ("e|t|et|st|te|ten", "en"), ("en", "um|a")],
    "nl": [("s|en|e|n|eren", ""), ("t|de|te|den|ten", "en"), *((f"{c}{c}en", c) for c in "gklmnpst")],
    "es": [
        ("s", ""),
        ("es", "", r"(?=.*[^aeo]es$)"),
        ("ces", "z"),
        ("ones", "ón"),
        ("a|as", "o", r"(?=.{6})"),
        ("a|an|e|en|ado|ada|ados|adas|ando", "ar", r"(?=.{5})"),
        ("a|an|e|en|ido|ida|idos|idas|iendo", "er|ir"),
    ],
    "pt": [
        ("s", ""),
        ("es", "", r"(?=.*[rsz]es$)"),
        ("ões|ães", "ão"),
        ("ns", "m"),
        ("is", "l"),
        ("a|as", "o", r"(?=.{6})"),
        ("a|am|e|em|ado|ada|ados|adas|ando", "ar", r"(?=.{5})"),
        ("a|am|e|em|ido|ida|idos|idas", "er|ir"),
    ],
    "it": [
        ("i|hi", "o|e|io"),
        ("e|he", "a"),
        ("a|e", "o", r"(?=.{6})"),
        ("a|ano|ate|ato|ata|ati|ando", "are", r"(?=.{5})"),
        ("ono|ete|ite|uto|ito|ita|iti|endo", "ere|ire"),
    ],
    "ro": [("ul|ului|i|ii|ilor|e|ele|elor|uri|urile|urilor|le|a", ""), ("a|e|ei|ele|elor|i|ii|ile", "ă|e")],
    "sv": [("s|n|t|r|a|en|et|ar|er|na|ens|ets|arna|erna", ""), ("or|orna", "a"), ("ar|arna", "e")],
    "da": [("s|n|t|r|e|a|en|et|er|ne|ene|rne|ens|ets|erne", "")],
    "pl": [
        ("a|u|y|i|e|ę|ą|em|ie|ze|owi|ów|om|ami|ach", "|a|o|e"),
        ("a|e|ą|ego|emu|ej|ym|im|ych|ich|ymi|imi", "y|i"),
    ],
    "cs": [
        ("a|u|y|i|e|ě|ou|em|ů|ům|ám|ech|ách|ami|ovi", "|a|o|e"),
        ("á|é|í|ou|ého|ému|ém|ým|ých|ými|ího|ím|ích|ími", "ý|í"),
    ],
    "ru": [
        ("а|я|у|ю|ы|и|е|ом|ем|ой|ей|ью|ов|ев|ам|ям|ами|ями|ах|ях", "|а|я|о|е|ь|й"),
        (_RUSSIAN_ADJECTIVE, "ый|ий|ой|ая|яя|ое|ее"),
    ],
    "uk": [
        ("а|я|у|ю|и|і|ї|ом|ем|ою|ею|ів|ам|ям|ами|ями|ах|ях", "|а|я|о|е|ь"),
        ("а|е|і|у|ого|ому|им|ої|ій|ою|их|ими", "ий|ій|а|е"),
    ],
}
_RELATIVES = {"no": "da", "nb": "da", "nn": "da", "sk": "cs", "gl": "pt", "ca": "es", "af": "nl"}


@lru_cache(maxsize=50_000)
def base_forms(word: str, language: str) -> frozenset[str]:
    """The word, which is in lower case, and whatever it may be inflected from."""
    if not word[:1].isalpha() or any(map(str.isdigit, word)):
        return frozenset((word,))
    rules = _rules(_RELATIVES.get(language, language))
    if rules:
        bases = {
            word.removesuffix(ending) + base
            for endings, replacements, condition in rules
            if word.endswith(endings) and condition.match(word)
            for ending in endings
            if word.endswith(ending) and len(word) - len(ending) >= STEM_LETTERS
            for base in replacements
        }
    else:
        # With no rules to go by, only a stem of some length makes a chance hit unlikely.
        bases = {word[:-cut] for cut in (1, 2, 3) if len(word) - cut >= 4}
    return frozenset((word, *(base for base in bases if len(base) >= _SHORTEST_BASE)))


def may_inflect(word: str, base: str, language: str) -> bool:
    """Whether `word`, which is `base` with more letters, may be a form of it. With no rules, any may be."""
    return not _rules(_RELATIVES.get(language, language)) or base in base_forms(word, language)


@cache
def _rules(language: str) -> list[tuple[tuple[str, ...], list[str], re.Pattern[str]]]:
    return [
        (tuple(endings.split("|")), bases.split("|"), re.compile("".join(condition)))
        for endings, bases, *condition in _ENDINGS.get(language, ())
    ]


# A text as the words that terms are made of, and the places where a term stands in it.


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
