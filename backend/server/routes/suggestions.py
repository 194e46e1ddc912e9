"""Suggestions and matches for one segment."""

from typing import Literal

from backend.repair.retagging import retag
from backend.repair.source_diff import SourceDiff
from backend.server import wire
from backend.server.replies import DiffedMatch, WireSuggestion
from backend.server.routing import Call, Reply, Routes
from tm_store import Match, Segment

routes = Routes()


class Suggested(WireSuggestion):
    type: Literal["done"]
    model: str | None
    match: DiffedMatch | None


class Offer(DiffedMatch):
    retagged: wire.WireSegment  # the target, with the inline codes of the source that was looked up


class Matches(Reply):
    matches: list[Offer]


@routes.add("POST", "/suggest", pool="gevent")
def suggest(call: Call, asked: wire.Suggest) -> Suggested:
    """Repair the best match of a segment."""
    call.access.require("read", asked.memories)
    call.access.require("read", asked.glossaries, "glossary")
    start, done = call.workers.repair(call.suggester, asked.to_request(), edits=False)
    return Suggested(**done, model=start["model"], match=start["match"])


@routes.add("POST", "/matches", pool="store")
def matches(call: Call, asked: wire.Lookup) -> Matches:
    """Find a segment's matches, best first."""
    call.access.require("read", asked.memories)
    context = asked.context.to_context() if asked.context else None
    found = call.store.lookup(
        asked.source, asked.memories, asked.pair(), asked.limit, asked.min_score, context
    )
    return Matches(matches=[_offer(asked.source, match) for match in found])


def _offer(source: Segment, match: Match) -> Offer:
    old_source, target = retag(source, match.unit.source, match.unit.target)
    return Offer.model_validate(
        match.to_wire() | {"diff": SourceDiff(old_source, source).to_wire(), "retagged": target}
    )
