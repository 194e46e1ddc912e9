"""Suggestions and matches for one segment."""

from backend import schemas
from backend.repair.request import Request
from backend.repair.source_diff import diff_runs
from backend.server.rest import Call, Routes
from tm_store.text.placeholders import find_placeholders
from tm_store.text.segment import Segment
from tm_store.text.tags import retag
from tm_store.text.unit import Match

suggestions_routes = Routes("suggestions")


@suggestions_routes.add("POST", "/suggest", pool="gevent")
def suggest(call: Call, asked: schemas.SuggestRequest) -> schemas.Suggested:
    """Repair the best match of a segment."""
    call.access.require("read", asked.memories)
    call.access.require("read", asked.glossaries, "glossary")
    start, done = call.workers.repair(call.suggester, Request.of(asked), edits=False)
    return schemas.Suggested.of(done, start)


@suggestions_routes.add("POST", "/matches", pool="store")
def matches(call: Call, asked: schemas.Lookup) -> schemas.Matches:
    """Find a segment's matches, best first."""
    call.access.require("read", asked.memories)
    context = asked.context.to_context() if asked.context else None
    found = call.store.lookup(
        asked.source, asked.memories, asked.pair(), asked.limit, asked.min_score, context
    )
    return schemas.Matches(matches=[_retagged(asked.source, match) for match in found])


def _retagged(source: Segment, match: Match) -> schemas.RetaggedMatch:
    old_source, target = retag(source, match.unit.source, match.unit.target)
    return schemas.RetaggedMatch.of(match, match.unit, diff=diff_runs(old_source, source), retagged=target)


placeholders_routes = Routes("placeholders")


@placeholders_routes.add("POST", "/placeholders", pool="store")
def placeholders(call: Call, asked: schemas.Texts) -> schemas.Placeholders:
    """List the placeholders of each text, such as `%s`, `{name}` and HTML tags, in reading order."""
    return schemas.Placeholders(
        placeholders=[[found.text for found in find_placeholders(text)] for text in asked.texts]
    )
