"""Models: which serve, training them, and measuring what they gain."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import Any, Literal

from pydantic import Field

from backend import schemas
from backend.errors import REFUSALS, UserError
from backend.evaluation.memory import Period, evaluate_memory
from backend.evaluation.repairers import Bench, Decoded, choose_repairers
from backend.evaluation.report import as_html
from backend.evaluation.split import split_memory
from backend.models.loading import Model, Status
from backend.repair.suggestion import Event, Request
from backend.schemas import Done, LanguagePair, Reply
from backend.server.faults import Reworded
from backend.server.routing import Call, Routes
from backend.server.scheduler import Ticket
from backend.training.examples import require_held_out
from backend.training.job_folder import Figures, State, digest
from backend.training.jobs import Job, JobOrder, Jobs
from tm_store.text.languages import Pair

# The models that serve each pair, and each client's memories.


routes = Routes()


class Served(LanguagePair):
    model: str | None
    method: str | None
    state: str = Field(description="idle, loading, ready, unavailable, or retired: a memory of its is gone")
    message: Reworded
    own: bool = Field(description="whether it is the user's own, and not shipped")
    memories: list[str] = Field(description="a request must name them all; none if it serves the whole pair")
    learnt_from: list[str] = Field(description="those of its memories that the caller may read")


class UsedPair(LanguagePair):
    memories: list[str]


class ServedPairs(Reply):
    models: list[Served] = Field(description="one for each whole pair, then those of particular memories")
    used: list[UsedPair] = Field(description="the pairs of the caller's memories, without their regions")


class Removal(schemas.Query, schemas.PairMessage):
    memory: list[schemas.Name] = Field(default=[], description="only the model that learnt from just these")
    untrained: bool = Field(
        default=False, strict=False, description="only the model that learnt from no memory"
    )


class Sharing(schemas.PairMessage):
    memories: list[schemas.Name] = Field(min_length=1, description="all those that the model learnt from")
    whole_pair: bool


@routes.add("GET", "/models")
def served_pairs(call: Call) -> ServedPairs:
    """List the models that can serve the caller, whether each is loaded, and the pairs of the memories."""
    served = [one for status in call.models.status() if (one := _served(call, status))]
    used: dict[Pair, list[str]] = {}
    for memory in call.store.memories():
        if call.access.allows("read", memory.name):
            for pair in {pair.base for pair in memory.pairs}:
                used.setdefault(pair, []).append(memory.name)
    return ServedPairs(
        models=served,
        used=[
            UsedPair(source_language=pair.source, target_language=pair.target, memories=used[pair])
            for pair in sorted(used)
        ],
    )


@routes.add("PATCH", "/models", pool="store")
def share_model(call: Call, asked: Sharing) -> Done:
    """Let a trained model serve its whole pair, and so every key; or keep it to its memories again."""
    call.access.require_admin()
    call.models.catalogue.share(asked.pair(), asked.memories, asked.whole_pair)
    return Done()


@routes.add("DELETE", "/models", pool="store")
def reset_model(call: Call, asked: Removal) -> Done:
    """Go back to the shipped model for a pair, or remove one model. The user's own are set aside."""
    call.access.require_admin()
    only = asked.memory if asked.memory or asked.untrained else None
    call.models.catalogue.installed.remove(asked.pair(), only)
    call.models.tidy()
    return Done()


def _served(call: Call, status: Status) -> Served | None:
    """None if the model is another client's."""
    pair, listing, scope = status.pair, status.listing, status.scope
    readable = [name for name in scope.names if call.access.allows("read", name)]
    # The right to a name says nothing of a deleted memory that had it.
    if (readable != scope.names and not scope.whole_pair) or (
        status.state == "retired" and not call.access.admin
    ):
        return None
    return Served(
        source_language=pair.source,
        target_language=pair.target,
        model=listing.name if listing else None,
        method=listing.method if listing else None,
        state=status.state,
        message=status.message,
        own=listing.own if listing else bool(call.models.catalogue.installed.folders(pair)),
        memories=[] if scope.whole_pair else readable,
        learnt_from=readable,
    )


# Training as a background job. Only an administrator may see or run one.


# A larger memory takes a while to split, so it is left for the run itself to refuse.
_QUICKLY_SPLIT = 5000


class NewTraining(schemas.PairMessage):
    memories: list[schemas.Name] = Field(min_length=1, max_length=100)
    steps: int | None = Field(default=None, ge=1, le=100_000)


class Promotion(schemas.Query):
    whole_pair: bool = Field(default=False, description="also serve requests that do not name its memories")


class Point(Reply):
    step: int
    value: float


class Verdict(Reply):
    units: int
    new: Figures
    rival: Figures
    raw_match: Figures
    rival_name: str
    better: bool = Field(description="than the rival, in both BLEU and chrF")
    rival_in_use: bool
    promoted: bool = Field(description="whether this job's model is in use now")


class Training(LanguagePair):
    id: int
    memories: list[str]
    started: datetime
    state: State
    activity: str
    step: int
    steps: int | None
    seconds: float
    loss: list[Point]
    bleu: list[Point]
    raw_bleu: float | None
    verdict: Verdict | None
    error: Reworded


class Trainings(Reply):
    trainings: list[Training]


@routes.add("GET", "/trainings")
def trainings(call: Call) -> Trainings:
    """List the training jobs, the newest first."""
    return Trainings(trainings=[_training(call, job) for job in _jobs(call).all()])


@routes.add("POST", "/trainings", 201, pool="store")
def start_training(call: Call, asked: NewTraining) -> Training:
    """Start training on memories in the background. One job runs at a time, and none installs its model."""
    jobs, pair, names = _jobs(call), asked.pair(), [*dict.fromkeys(asked.memories)]
    for name in names:
        call.store.pairs(name, pair)
    if call.models.catalogue.find(pair, names) is None:
        raise UserError(
            "no_model",
            f"There is no model for {pair.base} to start from. The Models page says how to add one.",
        )
    if sum(memory.units for memory in call.store.memories() if memory.name in names) < _QUICKLY_SPLIT:
        require_held_out(split_memory(call.store, name, pair) for name in names)
    order = JobOrder(
        memories=names, source=pair.source, target=pair.target, steps=asked.steps, started=datetime.now(UTC)
    )
    return training(call, jobs.start(order))


@routes.add("GET", "/trainings/{id}")
def training(call: Call, id: int) -> Training:
    """Give a job's state and curves, and at its end how its model compares with the one in use."""
    return _training(call, _jobs(call).get(id))


@routes.add("POST", "/trainings/{id}/stop", pool="store")
def stop_training(call: Call, id: int) -> Training:
    """Ask a job to stop. It finishes its step and saves a checkpoint."""
    _jobs(call).stop(id)
    return training(call, id)


@routes.add("POST", "/trainings/{id}/resume", pool="store")
def resume_training(call: Call, id: int) -> Training:
    """Go on from the last checkpoint of a job that was stopped, was interrupted or failed."""
    _jobs(call).resume(id)
    return training(call, id)


@routes.add("POST", "/trainings/{id}/promote", pool="store")
def promote_training(call: Call, id: int, asked: Promotion) -> Training:
    """Put a finished job's model in use, better or not, for requests that name all its memories."""
    _jobs(call).promote(id, asked.whole_pair)
    return training(call, id)


@routes.add("DELETE", "/trainings/{id}", pool="store")
def discard_training(call: Call, id: int) -> Done:
    """Delete a job that is not running. A model that was promoted from it stays in use."""
    _jobs(call).discard(id)
    return Done()


def _jobs(call: Call) -> Jobs:
    call.access.require_admin()
    return Jobs(call.models.catalogue.settings, call.store)


def _training(call: Call, job: Job) -> Training:
    order, status, verdict = job.order, job.status, None
    if comparison := status.comparison:
        in_use = _digest_in_use(call, job)
        verdict = Verdict(
            **comparison.model_dump(exclude={"digest", "rival_digest"}),
            rival_in_use=in_use == comparison.rival_digest,
            promoted=in_use == comparison.digest,
        )
    return Training(
        id=job.id,
        memories=order.memories,
        source_language=order.source,
        target_language=order.target,
        started=order.started,
        state=status.state,
        activity=status.activity,
        step=status.step,
        steps=status.steps or order.steps,
        seconds=status.seconds,
        loss=[Point(step=step, value=loss) for step, loss in status.loss_curve()],
        bleu=[Point(step=step, value=bleu) for step, bleu in status.bleus.items()],
        raw_bleu=status.raw_bleu,
        verdict=verdict,
        error=status.error,
    )


def _digest_in_use(call: Call, job: Job) -> str:
    try:
        listing = call.models.catalogue.find(job.order.pair, [*job.order.memories, *job.scope.names])
    except REFUSALS:
        return ""
    return digest(listing.folder) if listing else ""


# Measuring what repair gains on a memory.


MAX_SAMPLE = 1000


class NewEvaluation(schemas.PairMessage):
    memory: schemas.Name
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


def _decode(call: Call, memory: str, requests: Sequence[Request], _model: Model) -> Decoded:
    # The server waits for its long jobs before it stops, and this one has nothing to save.
    if any(queue.closed for queue in call.workers.queues):
        raise UserError("shutting_down", "The server is shutting down. Evaluate again when it is back.")
    edits: list[list[Event]] = [[] for _ in requests]
    named = (replace(one, memories=(memory,)) for one in requests)  # The memory chooses the model.
    tickets = [Ticket(call.suggester, one, own.append) for one, own in zip(named, edits, strict=True)]
    call.workers.scheduler.decode(tickets)
    return [(ticket.repair, own) for ticket, own in zip(tickets, edits, strict=True)]
