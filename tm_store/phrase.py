"""A phrase to search for: literal text, in any of the spellings that a reader takes for the same."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from tm_store.errors import StoreError
from tm_store.segment import UNSTORABLE

MAX_PHRASE_CHARS = 1000

_ACCENT = "[\u0300-\u036f]"
_LETTER = re.compile(rf"\s+|[sS][sS]|.{_ACCENT}{{0,4}}", re.DOTALL)
_ALIKE = (
    ("'", "’", "‘", "ʼ"),
    ("-", "\u2010", "\u2011"),
    ("ss", "SS", "Ss", "sS", "ß", "ẞ"),
    ("i", "I", "İ", "ı"),
    ("σ", "ς", "Σ"),
)


class BadPhraseError(StoreError):
    code = "bad_phrase"


class Run(NamedTuple):
    text: str
    hit: bool


class Phrase:
    def __init__(self, text: str) -> None:
        if not text.strip():
            raise BadPhraseError("There is no text to search for.")
        if len(text) > MAX_PHRASE_CHARS:
            raise BadPhraseError(f"The text to search for has more than {MAX_PHRASE_CHARS:,} characters.")
        if UNSTORABLE.search(text):
            raise BadPhraseError("The text to search for is not valid Unicode, or holds a NUL.")
        letters = _LETTER.findall(unicodedata.normalize("NFC", text.strip()))
        #: For each letter in turn, all its spellings. White space, which may be any run of it, has none.
        self.spellings = [() if letter.isspace() else _spellings(letter) for letter in letters]
        choices = (f"(?:{'|'.join(map(re.escape, each))})" if each else r"\s++" for each in self.spellings)
        self._pattern = re.compile(f"({''.join(choices)})(?!{_ACCENT})")

    def is_in(self, text: str) -> bool:
        return bool(self._pattern.search(text))

    def runs(self, text: str) -> tuple[Run, ...]:
        """The text, cut at the start and the end of each hit."""
        return tuple(Run(run, at % 2 == 1) for at, run in enumerate(self._pattern.split(text)) if run)


def _spellings(letter: str) -> tuple[str, ...]:
    cases = {letter, letter.lower(), letter.upper(), letter.title()}
    cases.update(*(alike for alike in _ALIKE if letter in alike))
    return tuple(sorted({form for case in cases for form in _encodings(case)}))


def _encodings(letter: str) -> Iterator[str]:
    """Composed, decomposed, and with one accent left apart, as Vietnamese keyboards type."""
    apart = unicodedata.normalize("NFD", letter)
    yield from (letter, apart, unicodedata.normalize("NFC", letter))
    for at in range(1, len(apart)):
        if unicodedata.combining(apart[at]):
            yield unicodedata.normalize("NFC", apart[:at] + apart[at + 1 :]) + apart[at]
