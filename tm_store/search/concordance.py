"""Concordance: the units that hold a phrase, on either side.

The database sifts the rows with a loose pattern that needs no knowledge of case or accents, and so means the
same under any collation. The phrase itself then decides among the few that are left.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from sqlalchemy import ColumnElement, Connection, or_, select

from tm_store.db import schema
from tm_store.db.records import unit_from_row
from tm_store.db.sections import Section
from tm_store.errors import StoreError
from tm_store.text.segment import UNSTORABLE
from tm_store.text.unit import Unit

# A phrase to search for: literal text, in any of the spellings that a reader takes for the same.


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
    translation: bool = False  # of a hit on the other side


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


# Concordance: the units that hold a phrase, on either side.
# The database sifts the rows with a loose pattern that needs no knowledge of case or accents, and so means
# the same under any collation. The phrase itself then decides among the few that are left.


Side = Literal["source", "target", "both"]

_SIFTED_LETTERS = 60
_ROWS_AT_ONCE = 100
_OTHER_SIDE = {"source": "target", "target": "source"}


@dataclass(frozen=True, slots=True)
class Occurrence:
    """A unit that holds the phrase. The runs of a side make up its text, without the inline codes."""

    unit: Unit
    source_runs: tuple[Run, ...]
    target_runs: tuple[Run, ...]


def find_occurrences(
    connection: Connection, sections: Sequence[Section], phrase: Phrase, side: Side, limit: int
) -> list[Occurrence]:
    """The units that hold the phrase: section by section, newest first.

    A reversed unit is left out if an earlier section has given the same words.
    """
    units = schema.units.c
    names = ("source", "target") if side == "both" else (side,)
    newest = select(schema.units).order_by(units.revision.desc()).execution_options(yield_per=_ROWS_AT_ONCE)

    def runs(name: str, text: str) -> tuple[Run, ...]:
        return phrase.runs(text) if name in names else (Run(text, False),)

    found: list[Occurrence] = []
    for section in sections:
        columns = [_OTHER_SIDE[name] if section.reversed else name for name in names]
        sifted = or_(*(may_hold(connection, units[column], phrase) for column in columns))
        known = {one.unit.wording for one in found} if section.reversed else set()
        with connection.execute(newest.where(units.section_id == section.id, sifted)) as rows:
            held = (row for row in rows if any(phrase.is_in(getattr(row, column)) for column in columns))
            for unit in (unit_from_row(row, section) for row in held):
                if unit.wording not in known:
                    sides = runs("source", unit.source.text), runs("target", unit.target.text)
                    found.append(Occurrence(unit, *sides))
                    if len(found) >= limit:
                        return found
    return found


def may_hold(connection: Connection, column: ColumnElement[str], phrase: Phrase) -> ColumnElement[bool]:
    """An SQL condition that is true of every text that holds the phrase, and of few others."""
    # For each letter: the characters that can start it, and whether more may follow before the next.
    steps = [
        (sorted({spelling[0] for spelling in spellings}), max(map(len, spellings), default=0) != 1)
        for spellings in phrase.spellings[:_SIFTED_LETTERS]
    ]
    if connection.dialect.name != "sqlite":
        return column.regexp_match("".join(_regex_choice(starts) + ".*" * more for starts, more in steps))
    # SQLite's LIKE is the faster, but folds the case of ASCII alone. Its GLOB is slow to start with a set.
    plain = "".join(starts[0] if _is_plain(starts) and not more else " " for starts, more in steps)
    (firsts, more), *rest = steps
    tail = "*" * more + "".join(_glob_choice(starts) + "*" * more for starts, more in rest)
    glob = column.op("GLOB", is_comparison=True)
    spelled = or_(*(glob(f"*{_glob_choice([first])}{tail}*") for first in firsts))
    return column.like(f"%{'%'.join(plain.split())}%") & spelled


def _is_plain(characters: list[str]) -> bool:
    text = "".join(characters)
    return text.isascii() and text.isalnum()


def _glob_choice(characters: list[str]) -> str:
    # A hyphen sorts before the characters that it is alike with, and first in brackets it means itself.
    text = "".join(characters)
    return f"[{text}]" if len(text) > 1 or text in ("*", "?", "[") else text


def _regex_choice(characters: list[str]) -> str:
    text = "".join(f"\\U{ord(character):08X}" for character in characters)
    return text and f"[{text}]"
