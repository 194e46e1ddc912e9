"""Suggestions and matches for one segment."""

from pydantic import Field

from backend import schemas
from backend.repair.source_diff import SourceDiff
from backend.repair.suggestion import Request
from backend.schemas import DiffedMatch, DoneEvent, Reply
from backend.server.routing import Call, Routes
from tm_store.text.placeholders import find_placeholders
from tm_store.text.segment import Segment
from tm_store.text.tags import retag
from tm_store.text.unit import Match

# Suggestions and matches for one segment.


routes = Routes()


class Suggested(DoneEvent):
    model: str | None
    match: DiffedMatch | None


class Offer(DiffedMatch):
    retagged: schemas.Segment  # the target, with the inline codes of the source that was looked up


class Matches(Reply):
    matches: list[Offer]


@routes.add("POST", "/suggest", pool="gevent")
def suggest(call: Call, asked: schemas.SuggestRequest) -> Suggested:
    """Repair the best match of a segment."""
    call.access.require("read", asked.memories)
    call.access.require("read", asked.glossaries, "glossary")
    start, done = call.workers.repair(call.suggester, Request.of(asked), edits=False)
    return Suggested(**done, model=start["model"], match=start["match"])


@routes.add("POST", "/matches", pool="store")
def matches(call: Call, asked: schemas.Lookup) -> Matches:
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


# The placeholders in texts, for an editor that inserts them and must not damage them.


class Texts(schemas.Message):
    texts: list[schemas.Text] = Field(max_length=1000)


class Placeholders(Reply):
    placeholders: list[list[str]]


@routes.add("POST", "/placeholders", pool="store")
def placeholders(call: Call, asked: Texts) -> Placeholders:
    """List the placeholders of each text, such as `%s`, `{name}` and HTML tags, in reading order."""
    return Placeholders(
        placeholders=[[found.text for found in find_placeholders(text)] for text in asked.texts]
    )
