"""The shapes that several answers and events share."""

from typing import Literal

from pydantic import Field

from backend.server.routing import Reply
from backend.server.wire import WireSegment
from backend.suggestion import Kind, Origin
from tm_store.segment import CodeKind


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
