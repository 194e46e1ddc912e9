"""What clients may send. Anything else is refused with a message that names the field."""

from typing import Annotated, TypeVar

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    ValidationError,
    WithJsonSchema,
    field_validator,
)

from backend.errors import UserError
from backend.suggestion import DECODERS, Pin, Priority, Request, Term
from tm_store import Pair, Segment, unit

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
