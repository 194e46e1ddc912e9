"""Every request, reply and event of the API, which are also what the command line prints as JSON.

The pages import this module too, so it needs neither Flask, nor SQLAlchemy, nor torch.
"""

from collections.abc import Callable
from datetime import datetime
from functools import cache
from types import SimpleNamespace
from typing import Annotated, Any, Literal, Self, TypeVar, Union, get_args

from pydantic import (
    AliasChoices,
    AliasPath,
    BaseModel,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    SerializationInfo,
    TypeAdapter,
    ValidationError,
    WithJsonSchema,
    create_model,
    field_validator,
)

from backend.errors import UserError
from tm_store.text import segment, unit
from tm_store.text.languages import Pair

MAX_MESSAGE_BYTES = 4_000_000
MAX_NAME_CHARS = 200


# Fields.


def _read_code(value: object) -> segment.Code:
    return value if isinstance(value, segment.Code) else segment.Code.from_wire(value)


def _read_segment(value: object) -> segment.Segment:
    return value if isinstance(value, segment.Segment) else segment.Segment.from_wire(value)


def _write_advice(message: str, info: SerializationInfo[Callable[[str], str] | None]) -> str:
    return info.context(message) if info.context else message


_CODE = {
    "type": "object",
    "properties": {
        "code": {"type": "string", "minLength": 1},
        "kind": {"type": "string", "enum": [*get_args(segment.CodeKind)]},
        "native": {"type": "string"},
    },
    "required": ["code", "kind"],
}
_SEGMENT = {"anyOf": [{"type": "string"}, {"type": "array", "items": {"anyOf": [{"type": "string"}, _CODE]}}]}

# A length limit also makes pydantic refuse half a surrogate pair, which JSON can carry and UTF-8 cannot.
Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME_CHARS)]
Text = Annotated[str, Field(max_length=10_000)]
Index = Annotated[int, Field(ge=0, lt=2**31)]
Probability = Annotated[float, Field(ge=0, le=1)]
Timestamp = Annotated[datetime, PlainSerializer(lambda date: date.isoformat(timespec="seconds"), str, "json")]
#: A message that may name a flag or a command. The server rewords those for clients that have neither.
Advice = Annotated[str, PlainSerializer(_write_advice, str)]
Code = Annotated[
    segment.Code,
    PlainValidator(_read_code),
    PlainSerializer(segment.Code.to_wire),
    WithJsonSchema(_CODE | {"required": ["code", "kind", "native"], "additionalProperties": False}),
]
# The store's own error passes through pydantic, and keeps its code (`segment_too_long`).
Segment = Annotated[
    segment.Segment,
    PlainValidator(_read_segment),
    PlainSerializer(segment.Segment.to_wire),
    WithJsonSchema(_SEGMENT),
]


# Requests. Anything but what they declare is refused, with a message that names the field.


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


# Replies.


class Reply(BaseModel):
    model_config = ConfigDict(
        populate_by_name=True,
        serialize_by_alias=True,
        extra="forbid",
        json_schema_serialization_defaults_required=True,
    )

    @classmethod
    def of(cls, *records: object, **fields: object) -> Self:
        """Read each field that is not given from the first record that has an attribute of its name."""
        return cls.model_validate(_Attributes(SimpleNamespace(**fields), *records), from_attributes=True)

    def to_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json")


class _Attributes:
    def __init__(self, *records: object) -> None:
        self._records = records

    def __getattr__(self, name: str) -> object:
        for record in self._records:
            if hasattr(record, name):
                return getattr(record, name)
        raise AttributeError(name)


class Done(Reply):
    ok: Literal[True] = True


class Fault(Reply):
    code: str
    message: str


class Refusal(Reply):
    error: Fault


def _language(name: str, side: str) -> Any:
    """A language of a reply, which is read from JSON, from a record's `pair`, or from a `Pair` itself."""
    places = AliasChoices(name, f"{side}_language", AliasPath("pair", side), side)
    return Field(validation_alias=places, serialization_alias=name)


class LanguagePair(Reply):
    source_language: str = _language("from", "source")
    target_language: str = _language("to", "target")


# Matches and suggestions.


Decoder = Literal["sequential", "parallel", "copy"]
DECODERS: tuple[Decoder, ...] = get_args(Decoder)  # the first is the default
Priority = Literal["interactive", "prefetch", "batch"]
PRIORITIES: tuple[Priority, ...] = get_args(Priority)  # the most urgent first
SuggestionKind = Literal["exact", "repaired", "copied", "scratch", "none"]
SpanOrigin = Literal["kept", "inserted", "typed"]


class Pin(Message, frozen=True):
    """A rejected edit: the match's tokens with ids `start` to `end - 1` stay, and `rejected` stays out."""

    start: Index
    end: Index
    rejected: Text = ""


class TermConstraint(Message):
    target: Name
    source: Text = ""
    forbidden: bool = False


class Context(Message):
    before: Segment | None = None
    after: Segment | None = None
    key: Text | None = None

    def to_context(self) -> unit.Context:
        before, after = (side.text if side else None for side in (self.before, self.after))
        return unit.Context(before, after, self.key or "")


class SuggestRequest(PairMessage):
    source: Segment
    memories: list[Name] = Field(default=[], max_length=100)
    decoder: Name | None = None
    match: Index | None = None
    prefix: Segment | None = None
    pinned: list[Pin] = Field(default=[], max_length=200)
    terms: list[TermConstraint] = Field(default=[], max_length=200)
    glossaries: list[Name] = Field(default=[], max_length=100)
    context: Context | None = None
    priority: Priority = "interactive"

    @field_validator("decoder")
    @classmethod
    def _known_decoder(cls, decoder: str | None) -> str | None:
        if decoder is not None and decoder not in DECODERS:
            raise ValueError(f"must be one of {', '.join(DECODERS)}")
        return decoder


class Lookup(PairMessage):
    source: Segment
    memories: list[Name] = Field(min_length=1, max_length=100)
    limit: int = Field(default=3, ge=1, le=100)
    min_score: int = Field(default=40, ge=0, le=100, alias="min")
    context: Context | None = None


class Match(Reply):
    id: int
    source: Segment
    target: Segment
    similarity: float
    score: int
    penalties: list[str]
    memory: str
    author: str | None
    created: Timestamp | None
    changed: Timestamp | None


class DiffRun(Reply):
    op: Literal["same", "removed", "new"]
    text: str


class DiffedMatch(Match):
    diff: list[DiffRun]


class Span(Reply, frozen=True):
    text: str
    origin: SpanOrigin
    doubtful: bool = False
    code: Code | None = Field(default=None, exclude_if=lambda code: code is None)


class Edit(Reply, frozen=True):
    """A change to the match. `start` and `end` are those of the pin that rejects it."""

    start: int
    end: int
    deleted: str
    inserted: str
    confidence: float | None


class SuggestionWarning(Reply, frozen=True):
    code: str
    message: str


class Suggestion(Reply):
    target: Segment
    kind: SuggestionKind
    confidence: float | None = None
    stop: str
    spans: list[Span]
    edits: list[Edit] = Field(default=[])
    warnings: list[SuggestionWarning] = Field(default=[])


class NewMemory(PairMessage):
    name: Name


class Confirm(PairMessage):
    memory: Name
    source: Segment
    target: Segment
    author: Name | None = None
    context: Context | None = None


# The edit stream.


class Cancel(Message):
    request: Name | int


class Suggest(SuggestRequest, Cancel):
    """Using the id of a running request cancels that one."""


class Token(Reply):
    id: int = Field(description="Never reused within a request.")
    text: str = Field(description="Display text, spaces included. Empty for a code.")
    code: Code | None = Field(default=None, exclude_if=lambda code: code is None)


class FilledToken(Token):
    p: Probability


class DeletedToken(Reply):
    id: int
    p: Probability


class Gap(Reply):
    after: int | None = Field(description="The token that the slots follow; null is the front.")
    ids: list[int]


class StartEvent(Reply):
    """The match that will be repaired, and its target as tokens."""

    type: Literal["start"] = "start"
    model: str | None
    match: DiffedMatch | None
    tokens: list[Token]


class DeleteEvent(Reply):
    """Tokens, or slots that went unused, leave the target."""

    type: Literal["delete"] = "delete"
    round: int
    tokens: list[DeletedToken] = Field(min_length=1)


class OpenEvent(Reply):
    """Empty slots open."""

    type: Literal["open"] = "open"
    round: int
    gaps: list[Gap] = Field(min_length=1)


class FillEvent(Reply):
    """Slots are given their text."""

    type: Literal["fill"] = "fill"
    round: int
    tokens: list[FilledToken] = Field(min_length=1)


class DoneEvent(Suggestion):
    """Ends a request. The tokens join to `target`, apart from white space at its ends."""

    type: Literal["done"] = "done"
    ms: int


class ErrorEvent(Fault):
    """Ends a request."""

    type: Literal["error"] = "error"


Event = StartEvent | DeleteEvent | OpenEvent | FillEvent | DoneEvent | ErrorEvent


class Envelope(Reply):
    """The fields that a socket adds to each event."""

    v: Literal[1] = 1
    request: str | int | None = Field(description="Null if the message had no usable id.")
    seq: int = Field(ge=0, description="Counts from 0 without gaps.")


@cache
def stream_schema() -> dict[str, Any]:
    """The JSON Schema of an `edit` event. What a client emits is under `$defs`, as `Suggest` and `Cancel`."""
    sent = tuple(
        create_model(event.__name__, __base__=(event, Envelope), __doc__=event.__doc__)
        for event in get_args(Event)
    )
    schemas, definitions = TypeAdapter.json_schemas(
        [
            ("edit", "serialization", TypeAdapter(Union[sent])),  # noqa: UP007
            *((shape.__name__, "validation", TypeAdapter(shape)) for shape in (Suggest, Cancel)),
        ]
    )
    heading = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "An `edit` event of Retouche",
    }
    return heading | schemas["edit", "serialization"] | definitions


WirePair, WireSegment = LanguagePair, Segment  # until the last routes have moved
