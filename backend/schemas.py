"""Every request, reply and event of the API."""

from functools import cache
from typing import Annotated, Any, Literal, TypeVar

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    TypeAdapter,
    ValidationError,
    WithJsonSchema,
    field_validator,
)

from backend.errors import UserError
from backend.repair.suggestion import DECODERS, Kind, Origin, Pin, Priority, Request
from backend.server.routing import Reply
from nat_core.decoding.constraints import Term
from tm_store.text import unit
from tm_store.text.languages import Pair
from tm_store.text.segment import CodeKind, Segment

# What clients may send. Anything else is refused with a message that names the field.


MAX_MESSAGE_BYTES = 4_000_000
MAX_NAME_CHARS = 200

_CODE = {
    "type": "object",
    "properties": {
        "code": {"type": "string", "minLength": 1},
        "kind": {"enum": ["open", "close", "standalone"]},
        "native": {"type": "string"},
    },
    "required": ["code", "kind"],
}


def _segment(value: object) -> Segment:
    return value if isinstance(value, Segment) else Segment.from_wire(value)


# A length limit also makes pydantic refuse half a surrogate pair, which JSON can carry and UTF-8 cannot.
Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME_CHARS)]
Text = Annotated[str, Field(max_length=10_000)]
# The store's own error passes through pydantic, and keeps its code (`segment_too_long`).
WireSegment = Annotated[
    Segment,
    PlainValidator(_segment),
    PlainSerializer(Segment.to_wire),
    WithJsonSchema(
        {"anyOf": [{"type": "string"}, {"type": "array", "items": {"anyOf": [{"type": "string"}, _CODE]}}]}
    ),
]
Index = Annotated[int, Field(ge=0, lt=2**31)]


class Message(BaseModel):
    # A misspelt `memory` for `memories` would otherwise translate with no memory, and look like success.
    model_config = ConfigDict(strict=True, extra="forbid")


class Query(Message):
    """The fields of a query string, which are all text until they are converted."""

    model_config = ConfigDict(strict=False)


class PairQuery(Query):
    """A pair that may be left out."""

    source_language: Name | None = Field(default=None, alias="from")
    target_language: Name | None = Field(default=None, alias="to")

    def pair(self) -> Pair | None:
        if self.source_language and self.target_language:
            return Pair.of(self.source_language, self.target_language)
        if self.source_language or self.target_language:
            raise UserError("bad_language", "Give both `from` and `to`, or neither.")
        return None


class PairMessage(Message):
    source_language: Name = Field(alias="from")
    target_language: Name = Field(alias="to")

    def pair(self) -> Pair:
        return Pair.of(self.source_language, self.target_language)


class WirePin(Message):
    start: Index
    end: Index
    rejected: Text = ""


class WireTerm(Message):
    target: Name
    source: Text = ""
    forbidden: bool = False


class Context(Message):
    before: WireSegment | None = None
    after: WireSegment | None = None
    key: Text | None = None

    def to_context(self) -> unit.Context:
        before, after = (side.text if side else None for side in (self.before, self.after))
        return unit.Context(before, after, self.key or "")


class Suggest(PairMessage):
    source: WireSegment
    memories: list[Name] = Field(default=[], max_length=100)
    decoder: Name | None = None
    match: Index | None = None
    prefix: WireSegment | None = None
    pinned: list[WirePin] = Field(default=[], max_length=200)
    terms: list[WireTerm] = Field(default=[], max_length=200)
    glossaries: list[Name] = Field(default=[], max_length=100)
    context: Context | None = None
    priority: Priority = "interactive"

    @field_validator("decoder")
    @classmethod
    def _known_decoder(cls, decoder: str | None) -> str | None:
        if decoder is not None and decoder not in DECODERS:
            raise ValueError(f"must be one of {', '.join(DECODERS)}")
        return decoder

    def to_request(self) -> Request:
        return Request(
            source=self.source,
            pair=self.pair(),
            memories=tuple(self.memories),
            decoder=self.decoder,
            match=self.match,
            prefix=self.prefix,
            pinned=tuple(Pin(pin.start, pin.end, pin.rejected) for pin in self.pinned),
            terms=tuple(Term(term.target, term.forbidden, term.source) for term in self.terms),
            glossaries=tuple(self.glossaries),
            context=self.context.to_context() if self.context else None,
            priority=self.priority,
        )


class Lookup(PairMessage):
    source: WireSegment
    memories: list[Name] = Field(min_length=1, max_length=100)
    limit: int = Field(default=3, ge=1, le=100)
    min_score: int = Field(default=40, ge=0, le=100, alias="min")
    context: Context | None = None


class NewMemory(PairMessage):
    name: Name


class Confirm(PairMessage):
    memory: Name
    source: WireSegment
    target: WireSegment
    author: Name | None = None
    context: Context | None = None


M = TypeVar("M", bound=Message)


def parse(shape: type[M], payload: object) -> M:
    if not isinstance(payload, dict):
        raise UserError("bad_request", "The request must be a JSON object.")
    try:
        return shape.model_validate(payload)
    except ValidationError as error:
        faults = [
            f"{'.'.join(map(str, fault['loc']))[:80]}: {fault['msg'].removeprefix('Value error, ')}"
            for fault in error.errors()[:5]
        ]
        raise UserError("bad_request", f"The request is malformed. {'; '.join(faults)}.") from None


def request_id(payload: object) -> str | int:
    """The client's own name for a request, which every event of its stream repeats."""
    value = payload.get("request") if isinstance(payload, dict) else None
    if isinstance(value, str) and 0 < len(value) <= MAX_NAME_CHARS:
        return value
    # JavaScript would round a larger number, and then not know its own request.
    if isinstance(value, int) and not isinstance(value, bool) and abs(value) < 2**53:
        return value
    raise UserError(
        "bad_request",
        f"Send an object whose 'request' is an integer or a string of 1 to {MAX_NAME_CHARS} characters.",
    )


# The shapes that several answers and events share.


class Done(Reply):
    ok: Literal[True] = True


class Fault(Reply):
    code: str
    message: str


class Refusal(Reply):
    error: Fault


class WirePair(Reply):
    source_language: str = Field(validation_alias="from", serialization_alias="from")
    target_language: str = Field(validation_alias="to", serialization_alias="to")


class WireCode(Reply):
    code: str
    kind: CodeKind
    native: str


class WireMatch(Reply):
    id: int
    source: WireSegment
    target: WireSegment
    similarity: float
    score: int
    penalties: list[str]
    memory: str
    author: str | None
    created: str | None
    changed: str | None


class DiffRun(Reply):
    op: Literal["same", "removed", "new"]
    text: str


class DiffedMatch(WireMatch):
    diff: list[DiffRun]


class WireSpan(Reply):
    text: str
    origin: Origin
    doubtful: bool
    code: WireCode | None = Field(default=None, exclude_if=lambda code: code is None)


class WireEdit(Reply):
    start: int
    end: int
    deleted: str
    inserted: str
    confidence: float | None


class WireCaution(Reply):
    code: str
    message: str


class WireSuggestion(Reply):
    target: WireSegment
    kind: Kind
    confidence: float | None
    stop: str
    spans: list[WireSpan]
    edits: list[WireEdit]
    warnings: list[WireCaution]
    ms: int


# The JSON Schema of the edit stream. The stream sends plain dictionaries, and a test holds them to this.


Probability = Annotated[float, Field(ge=0, le=1)]


class Cancel(Message):
    request: Name | int


class SuggestEvent(Suggest, Cancel):
    """Using the id of a running request cancels that one."""


class Event(Reply):
    v: Literal[1]
    request: str | int | None = Field(description="Null if the message had no usable id.")
    seq: int = Field(ge=0, description="Counts from 0 without gaps.")


class Token(Reply):
    id: int = Field(description="Never reused within a request.")
    text: str = Field(description="Display text, spaces included. Empty for a code.")
    code: WireCode | None = None


class Filled(Token):
    p: Probability


class Deleted(Reply):
    id: int
    p: Probability


class Gap(Reply):
    after: int | None = Field(description="The token that the slots follow; null is the front.")
    ids: list[int]


class StartEvent(Event):
    """The match that will be repaired, and its target as tokens."""

    type: Literal["start"]
    model: str | None
    match: DiffedMatch | None
    tokens: list[Token]


class DeleteEvent(Event):
    """Tokens, or slots that went unused, leave the target."""

    type: Literal["delete"]
    round: int
    tokens: list[Deleted] = Field(min_length=1)


class OpenEvent(Event):
    """Empty slots open."""

    type: Literal["open"]
    round: int
    gaps: list[Gap] = Field(min_length=1)


class FillEvent(Event):
    """Slots are given their text."""

    type: Literal["fill"]
    round: int
    tokens: list[Filled] = Field(min_length=1)


class DoneEvent(Event, WireSuggestion):
    """Ends a request. The tokens join to `target`, apart from white space at its ends."""

    type: Literal["done"]


class ErrorEvent(Event, Fault):
    """Ends a request."""

    type: Literal["error"]


@cache
def stream_schema() -> dict[str, Any]:
    """It describes an `edit` event. What a client emits is under `$defs`, as `SuggestEvent` and `Cancel`."""
    edit: TypeAdapter[Any] = TypeAdapter(
        StartEvent | DeleteEvent | OpenEvent | FillEvent | DoneEvent | ErrorEvent
    )
    schemas, definitions = TypeAdapter.json_schemas(
        [
            ("edit", "validation", edit),
            *((shape.__name__, "validation", TypeAdapter(shape)) for shape in (SuggestEvent, Cancel)),
        ]
    )
    heading = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "An `edit` event of Retouche",
    }
    return heading | schemas["edit", "validation"] | definitions
