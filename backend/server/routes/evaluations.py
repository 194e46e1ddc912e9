"""Measuring what repair gains on a memory."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Literal

from pydantic import Field

from backend.errors import UserError
from backend.models import Loaded
from backend.server import wire
from backend.server.routing import Call, Reply, Routes
from backend.server.ticket import Ticket
from backend.suggestion import Event, Request
from backend.testbed.holdout import Period
from backend.testbed.memory import evaluate_memory
from backend.testbed.repairers import choose_repairers
from backend.testbed.repairing import Bench, Decoded
from backend.testbed.writing import as_html

routes = Routes()

MAX_SAMPLE = 1000


class NewEvaluation(wire.PairMessage):
    memory: wire.Name
    decoders: list[Literal["sequential", "parallel", "copy"]] = Field(default=[], max_length=3)
    sample: int | None = Field(
        default=None, ge=1, le=MAX_SAMPLE, description="of the memory, or of each period"
    )
    period: Period | None = None
    by: list[Literal["band", "direction", "origlang"]] = Field(default=[], max_length=3)
    without_match: bool = False


class ReportTable(Reply):
    title: str
    columns: list[str]
    rows: list[list[str]]
    labels: int = Field(description="how many of the first columns are words and not numbers")
    note: str


class Evaluation(Reply):
    title: str
    verdict: str = Field(description="better, worse or inconclusive: the first decoder against the raw match")
    findings: list[str]
    warnings: list[str]
    method: list[str]
    scores: list[dict[str, Any]] = Field(description="as `retouche evaluate --json` prints them")
    tables: list[ReportTable]
    html: str = Field(description="the whole report with its plots, as one page that needs nothing else")


@routes.add("POST", "/evaluations", pool="long")
def evaluate(call: Call, asked: NewEvaluation) -> Evaluation:
    """Repair each tested unit's match in the rest of a memory, and score the repairs against raw matches.

    With `period`, each period's units are matched only against what the memory held before it. Nothing is
    stored, and translators' requests go first.
    """
    call.access.require("read", [asked.memory])
    pair = asked.pair()
    call.store.pairs(asked.memory, pair)
    repairers = choose_repairers(asked.decoders, pair, call.models, memories=[asked.memory])
    decode = partial(_decode, call, asked.memory)
    bench = Bench(pair, repairers, asked.without_match, None, call.progress, decode)
    report = evaluate_memory(call.store, asked.memory, bench, asked.sample, asked.period, asked.by)
    return Evaluation(**report.to_wire(), html=as_html(report))


def _decode(call: Call, memory: str, requests: Sequence[Request], _model: Loaded) -> Decoded:
    # The server waits for its long jobs before it stops, and this one has nothing to save.
    if any(queue.closed for queue in call.workers.queues):
        raise UserError("shutting_down", "The server is shutting down. Evaluate again when it is back.")
    edits: list[list[Event]] = [[] for _ in requests]
    named = (replace(one, memories=(memory,)) for one in requests)  # The memory chooses the model.
    tickets = [Ticket(call.suggester, one, own.append) for one, own in zip(named, edits, strict=True)]
    call.workers.scheduler.decode(tickets)
    return [(ticket.repair, own) for ticket, own in zip(tickets, edits, strict=True)]
