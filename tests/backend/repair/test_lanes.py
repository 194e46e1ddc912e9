"""A whole job, decoded in lanes while it is prepared."""

import threading

import pytest

from backend.repair import lanes
from backend.repair.request import Request
from nat_core.engines.int8.engine import Int8Engine
from tests.backend.repair.conftest import EN_FR
from tm_store.text.segment import Segment

SOURCES = [
    f"{verb} the {thing}{rest}."
    for verb in ("Open", "Clean")
    for thing in ("red valve", "window", "door")
    for rest in ("", " before you start the pump")
]
REQUESTS = [Request(Segment.of(source), EN_FR, decoder="parallel") for source in SOURCES]


@pytest.fixture
def two_lanes(monkeypatch):
    monkeypatch.setattr(Int8Engine, "lanes", lambda engine: (2, engine))
    monkeypatch.setattr(lanes, "_LANE_TOKENS", 100)


def test_lanes_give_each_request_what_it_gets_alone(suggest, two_lanes, monkeypatch):
    alone = [suggest.suggester.suggestions([request])[0].target for request in REQUESTS]
    threads, encode = set(), Int8Engine.encode
    monkeypatch.setattr(
        Int8Engine, "encode", lambda *given: threads.add(threading.get_ident()) or encode(*given)
    )
    assert [suggestion.target for suggestion in suggest.suggester.suggestions(REQUESTS)] == alone
    assert threads - {threading.get_ident()} and len(set(alone)) == len(SOURCES)


def test_a_fault_in_a_lane_reaches_the_caller(suggest, two_lanes, monkeypatch):
    caller, encode = threading.get_ident(), Int8Engine.encode

    def failing(*given):
        if threading.get_ident() != caller:
            raise MemoryError("in a lane")
        return encode(*given)

    monkeypatch.setattr(Int8Engine, "encode", failing)
    with pytest.raises(MemoryError, match="in a lane"):
        suggest.suggester.suggestions(REQUESTS)
