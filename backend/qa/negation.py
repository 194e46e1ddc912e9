"""Whether a target negates where its source does. It goes by words, and does not read for meaning."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

import regex

from tm_store.text.language_records import Language
from tm_store.text.languages import Pair
from tm_store.text.literals import hide_literals
from tm_store.text.sentences import sentence_spans
from tm_store.text.tags import CODE_MARK

_ACCESS_KEY = re.compile(r"[_&~](?=\w)")
_SENTENCE_END = re.compile(r"[.!?]\s+\S|[。！？].")


class _Words:
    """A language's patterns. Only `regex` takes a vowel sign, as in Hindi, for part of its word."""

    def __init__(self, language: str) -> None:
        record = Language.of(language)
        edge = "" if record.east_asian else r"\b"
        lists = record.negations, *("|".join(words.split()) for words in record.near_negations)
        self.negation, self.implied, self.idle = (
            regex.compile(rf"{edge}(?:{words or '(?!)'}){edge}", regex.IGNORECASE) for words in lists
        )

    def first(self, text: str) -> str:
        """The first word that surely negates."""
        found = self.negation.search(text) and self.negation.search(self.idle.sub("", text))
        return found[0] if found else ""

    def hints(self, text: str) -> int:
        """How many other words may negate."""
        return len(self.implied.findall(self.negation.sub("", text)))


_words = lru_cache(maxsize=64)(_Words)


def count_negations(text: str, language: str) -> int:
    """The words that negate by themselves."""
    half = Language.of(language).half_negations
    return sum(not re.fullmatch(half, word.casefold()) for word in _words(language).negation.findall(text))


def negation_faults(source: str, target: str, pair: Pair, may_add: bool = False) -> Iterator[str]:
    """Says that a sentence negates on one side, and has no word that could on the other.

    An ICU message `may_add` a branch such as "no files".
    """
    if not (Language.of(pair.source).negations and Language.of(pair.target).negations):
        return
    source, target = (_ACCESS_KEY.sub("", unicodedata.normalize("NFC", text)) for text in (source, target))
    own, other = _words(pair.source), _words(pair.target)
    if not (own.negation.search(source) or other.negation.search(target)):
        return
    for old, new in _sentence_pairs(hide_literals(source, CODE_MARK), hide_literals(target, CODE_MARK), pair):
        # In "Do not use an invalid key", the "invalid" of the target is spoken for.
        if (word := own.first(old)) and _lacks(new, other, word) and other.hints(new) <= own.hints(old):
            yield f"The source has “{word}”, but the target seems to have no negation for it."
            return
        if not may_add and (word := other.first(new)) and _lacks(old, own, word) and not own.hints(old):
            yield f"The target has “{word}”, but the source seems to have no negation for it."
            return


def _lacks(text: str, words: _Words, negation: str) -> bool:
    """Whether the text has neither a negation nor a copy of the other side's, as of `NOT NULL`."""
    return not words.negation.search(text) and negation not in re.findall(r"\w+", text)


def _sentence_pairs(source: str, target: str, pair: Pair) -> list[tuple[str, str]]:
    """Sentence by sentence, if there are as many on each side."""
    if "..." not in source and _SENTENCE_END.search(source) and _SENTENCE_END.search(target):
        old, new = sentence_spans(source, pair.source), sentence_spans(target, pair.target)
        if len(old) == len(new):
            return [(source[a:b], target[c:d]) for (a, b), (c, d) in zip(old, new, strict=True)]
    return [(source, target)]
