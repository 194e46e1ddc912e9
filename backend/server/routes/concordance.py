"""Searching the text of memories."""

from pydantic import Field

from backend.server import wire
from backend.server.replies import WirePair
from backend.server.routing import Call, Reply, Routes
from tm_store.concordance import Side

routes = Routes()


class Concordance(wire.PairMessage):
    text: wire.Text
    side: Side = "both"
    memories: list[wire.Name] = Field(min_length=1, max_length=100)
    limit: int = Field(default=20, ge=1, le=1000)


class HitRun(Reply):
    text: str
    hit: bool


class WireOccurrence(WirePair):
    id: int
    source: wire.WireSegment
    target: wire.WireSegment
    source_runs: list[HitRun]
    target_runs: list[HitRun]
    memory: str
    author: str | None
    created: str | None
    changed: str | None


class Occurrences(Reply):
    units: list[WireOccurrence]
    more: bool  # than `limit`


@routes.add("POST", "/concordance", pool="store")
def concordance(call: Call, asked: Concordance) -> Occurrences:
    """Find the units that hold a word or a phrase, newest first in each memory.

    The text is literal. Case, the encoding of accents, and the kind of a space, hyphen or apostrophe do not
    matter. The runs of a side make up its text, without inline codes; those to highlight have `hit`.
    """
    call.access.require("read", asked.memories)
    found = call.store.concordance(asked.text, asked.memories, asked.pair(), asked.side, asked.limit + 1)
    units = [WireOccurrence.model_validate(occurrence.to_wire()) for occurrence in found[: asked.limit]]
    return Occurrences(units=units, more=len(found) > asked.limit)
