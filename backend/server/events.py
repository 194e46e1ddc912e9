"""The JSON Schema of the edit stream. The stream sends plain dictionaries, and a test holds them to this."""

from functools import cache
from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter

from backend.server import wire
from backend.server.replies import DiffedMatch, Fault, WireCode, WireSuggestion
from backend.server.routing import Reply

Probability = Annotated[float, Field(ge=0, le=1)]


class Cancel(wire.Message):
    request: wire.Name | int


class Suggest(wire.Suggest, Cancel):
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
    """It describes an `edit` event. What a client emits is under `$defs`, as `Suggest` and `Cancel`."""
    edit: TypeAdapter[Any] = TypeAdapter(
        StartEvent | DeleteEvent | OpenEvent | FillEvent | DoneEvent | ErrorEvent
    )
    schemas, definitions = TypeAdapter.json_schemas(
        [
            ("edit", "validation", edit),
            *((shape.__name__, "validation", TypeAdapter(shape)) for shape in (Suggest, Cancel)),
        ]
    )
    heading = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "An `edit` event of Retouche",
    }
    return heading | schemas["edit", "validation"] | definitions
