"""What a client asks for, and the suggestion that ends its stream."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from backend import schemas
from nat_core.decoding.constraints import Term
from tm_store.text.languages import Pair
from tm_store.text.segment import Code, Segment
from tm_store.text.unit import Context, Match

DECODERS = ("sequential", "parallel", "copy")  # the first is the default
MATCHES = 3  # among which the one to repair is chosen
VOTERS = 8  # matches that have a say in a repair
Event = dict[str, Any]
Kind = Literal["exact", "repaired", "copied", "scratch", "none"]
Origin = Literal["kept", "inserted", "typed"]
Priority = Literal["interactive", "prefetch", "batch"]
PRIORITIES: tuple[Priority, ...] = ("interactive", "prefetch", "batch")  # the most urgent first


@dataclass(frozen=True)
class Pin:
    """A rejected edit: the match's tokens with ids `start` to `end - 1` stay, and `rejected` stays out."""

    start: int
    end: int
    rejected: str = ""


@dataclass(frozen=True)
class Request:
    source: Segment
    pair: Pair
    memories: tuple[str, ...] = ()
    decoder: str | None = None
    match: int | None = None
    prefix: Segment | None = None
    pinned: tuple[Pin, ...] = ()
    terms: tuple[Term, ...] = ()
    glossaries: tuple[str, ...] = ()
    context: Context | None = None
    priority: Priority = "interactive"  # among a server's requests
    found: tuple[Match, ...] | None = None  # its matches, if they have been looked up already

    @classmethod
    def of(cls, asked: schemas.SuggestRequest) -> "Request":
        return cls(
            source=asked.source,
            pair=asked.pair(),
            memories=tuple(asked.memories),
            decoder=asked.decoder,
            match=asked.match,
            prefix=asked.prefix,
            pinned=tuple(Pin(pin.start, pin.end, pin.rejected) for pin in asked.pinned),
            terms=tuple(Term(term.target, term.forbidden, term.source) for term in asked.terms),
            glossaries=tuple(asked.glossaries),
            context=asked.context.to_context() if asked.context else None,
            priority=asked.priority,
        )


@dataclass(frozen=True)
class SuggestionWarning:
    code: str
    message: str


@dataclass(frozen=True)
class Span:
    text: str
    origin: Origin
    doubtful: bool = False
    code: Code | None = None

    def to_wire(self) -> Event:
        wire = {"text": self.text, "origin": self.origin, "doubtful": self.doubtful}
        return wire | {"code": self.code.to_wire()} if self.code else wire


@dataclass(frozen=True)
class Edit:
    """`start` and `end` are those of the pin that rejects it."""

    start: int
    end: int
    deleted: str
    inserted: str
    confidence: float | None


@dataclass(frozen=True)
class Suggestion:
    kind: Kind
    stop: str
    spans: tuple[Span, ...]
    confidence: float | None = None
    edits: tuple[Edit, ...] = ()
    warnings: tuple[SuggestionWarning, ...] = ()

    @property
    def target(self) -> Segment:
        return Segment(tuple(span.code or span.text for span in self.spans))

    def to_wire(self) -> Event:
        return {
            "target": self.target.to_wire(),
            "kind": self.kind,
            "confidence": self.confidence,
            "stop": self.stop,
            "spans": [span.to_wire() for span in self.spans],
            "edits": [asdict(edit) for edit in self.edits],
            "warnings": [asdict(warning) for warning in self.warnings],
        }
