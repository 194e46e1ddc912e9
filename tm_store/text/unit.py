"""Translation units, before and after they are stored, and a unit matched against a source."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, fields, replace
from datetime import datetime
from typing import Literal

from tm_store.text.languages import Pair, base_language
from tm_store.text.plurals import plural_form
from tm_store.text.segment import Segment

EXACT_SCORE = 100
IN_CONTEXT_SCORE = 101
MAX_NAME_CHARS = 200  # of an author or a memory
MAX_CONTEXTS = 20  # of one unit; the oldest make way
MAX_PROPERTY_CHARS = 1_000_000  # of one unit's properties and notes together

PropertyKind = Literal["prop", "note", "attribute"]
Side = Literal["unit", "source", "target"]


@dataclass(frozen=True, slots=True)
class Context:
    """Where a segment stands: the text of the sources on either side, and its key, such as a `msgctxt`.

    None is a neighbour that is not known. An empty one is the start or the end of the document.
    """

    before: str | None = None
    after: str | None = None
    key: str = ""


@dataclass(frozen=True, slots=True)
class Property:
    """What a file says of a unit, or of one side: TMX's <prop>, <note> or an attribute like `tuid`."""

    name: str
    value: str
    kind: PropertyKind = "prop"
    side: Side = "unit"
    language: str = ""  # of the value, where the file gives it


@dataclass(frozen=True, slots=True)
class Entry:
    """A translation on its way into a memory."""

    pair: Pair
    source: Segment
    target: Segment
    author: str | None = None
    created: datetime | None = None
    changed: datetime | None = None
    creator: str | None = None  # if that is not the author, who made the last change
    properties: tuple[Property, ...] = ()
    contexts: tuple[Context, ...] = ()


@dataclass(frozen=True, slots=True)
class Unit:
    """A stored translation. Dates are in UTC; the unit with the higher `revision` is the newer one."""

    id: int
    memory: str
    pair: Pair
    source: Segment
    target: Segment
    author: str | None = None
    created: datetime | None = None
    changed: datetime | None = None
    revision: int = 0
    creator: str | None = None
    properties: tuple[Property, ...] = ()
    contexts: tuple[Context, ...] = ()
    reversed: bool = False  # It is stored under the opposite pair, where its source is the target.

    @property
    def entry(self) -> Entry:
        """What the unit says, apart from where it is stored."""
        return Entry(*(getattr(self, field.name) for field in fields(Entry)))

    @property
    def wording(self) -> Hashable:
        """What units share that say the same, whatever the markup of their codes."""
        return self.source.shape, self.target.shape


def plural_forms(unit: Unit) -> set[int]:
    """The plural forms that a unit's target has stood for. Those of a reversed unit are its source's."""
    keys = (context.key for context in unit.contexts if not unit.reversed)
    return {form for key in keys if (form := plural_form(key, unit.pair.target)) is not None}


def join_contexts(older: Iterable[Context], newer: Iterable[Context]) -> tuple[Context, ...]:
    """Each once, with the newest last."""
    newest_first = dict.fromkeys(reversed([*older, *newer]))
    return tuple(reversed([*newest_first][:MAX_CONTEXTS]))


@dataclass(frozen=True, slots=True)
class Match:
    """`similarity` ranks candidates for the model; `score` is the percentage that translators see."""

    unit: Unit
    similarity: float
    score: int
    penalties: tuple[str, ...] = ()
    #: Whether its source differs only in what a `skeleton` leaves out. Its similarity may be as low as 0.
    variant: bool = False

    @property
    def exact(self) -> bool:
        """Whether the texts are identical and the codes agree in position and kind."""
        return self.score >= EXACT_SCORE


#: As a property, it is stored and exported with the others. A unit without it is taken as it stands.
ORIGINAL_LANGUAGE = "x-origlang"


def original_language(unit: Unit) -> str:
    """The language that a unit was first written in, which need not be the source of its pair."""
    return _stated(unit) or (unit.pair.target if unit.reversed else unit.pair.source)


def first_written_in(language: str, entry: Entry) -> Entry:
    """Notes the language if it is not the source's, unless the entry has one from an earlier import."""
    if base_language(language) == base_language(entry.pair.source) or _stated(entry):
        return entry
    return replace(entry, properties=(*entry.properties, Property(ORIGINAL_LANGUAGE, language)))


def _stated(unit: Unit | Entry) -> str:
    return next((one.value.strip() for one in unit.properties if one.name == ORIGINAL_LANGUAGE), "")
