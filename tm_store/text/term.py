"""Terms, before and after they are stored, and a term found in a text."""

import re
from dataclasses import dataclass
from hashlib import blake2b

from tm_store.errors import StoreError
from tm_store.text.languages import Pair

MAX_TERM_CHARS = 1_000
MAX_NOTE_CHARS = 10_000

# No-break spaces are part of how a term is written, so they stay.
_SPACING = re.compile("[ \t\r\n\v\f\x85\u2028\u2029]+")
_NOT_TEXT = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufeff\ufffe\uffff]")


class BadTermError(StoreError):
    code = "bad_term"


class UnknownTermError(StoreError):
    code = "unknown_term"


def unknown_term(id: int) -> UnknownTermError:
    return UnknownTermError(f"There is no term {id}.")


class BadGlossaryNameError(StoreError):
    code = "bad_glossary_name"


@dataclass(frozen=True, slots=True)
class TermEntry:
    """One way to translate `source`, or one way not to. With no source, `target` is forbidden everywhere."""

    source: str
    target: str
    forbidden: bool = False
    note: str = ""

    def tidied(self) -> "TermEntry":
        """As it is stored: each side on one line, without control characters. Raises if it cannot be."""
        source, target = (one_line(side) for side in (self.source, self.target))
        note = _NOT_TEXT.sub("", re.sub("\r\n?|[\v\f]", "\n", self.note)).strip()
        if not target:
            raise BadTermError("The term has no target.")
        if not source and not self.forbidden:
            raise BadTermError("The term has no source. Only a forbidden one can do without.")
        if max(len(source), len(target)) > MAX_TERM_CHARS:
            raise BadTermError(f"A term has over {MAX_TERM_CHARS:,} characters.")
        if len(note) > MAX_NOTE_CHARS:
            raise BadTermError(f"A term's note has over {MAX_NOTE_CHARS:,} characters.")
        return TermEntry(source, target, self.forbidden, note)


@dataclass(frozen=True, slots=True)
class GlossaryTerm:
    id: int
    glossary: str
    pair: Pair
    source: str
    target: str
    forbidden: bool
    note: str

    @property
    def entry(self) -> TermEntry:
        return TermEntry(self.source, self.target, self.forbidden, self.note)

    @property
    def revision(self) -> int:
        """Stands for all that the term says. Unlike a counter, it holds across the restore of a backup."""
        said = f"{self.source}\n{self.target}\n{self.forbidden}\n{self.note}".encode()
        return int.from_bytes(blake2b(said, digest_size=6).digest(), "big")  # JavaScript holds 53 bits.


@dataclass(frozen=True, slots=True)
class Hit:
    """Words of a source, as written there, and what the glossaries say of them. The preferred comes first."""

    words: str
    inflected: bool
    terms: tuple[GlossaryTerm, ...]

    @property
    def allowed(self) -> list[GlossaryTerm]:
        return [term for term in self.terms if not term.forbidden]

    @property
    def forbidden(self) -> list[GlossaryTerm]:
        return [term for term in self.terms if term.forbidden]


def one_line(text: str) -> str:
    return _SPACING.sub(" ", _NOT_TEXT.sub("", _SPACING.sub(" ", text))).strip()
