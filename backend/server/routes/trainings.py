"""Training as a background job. Only an administrator may see or run one."""

from datetime import UTC, datetime

from pydantic import Field

from backend.errors import REFUSALS, UserError
from backend.learning.examples import require_held_out, split_memory
from backend.learning.job_folder import Figures, digest
from backend.learning.job_status import State
from backend.learning.jobs import Job, JobOrder, Jobs
from backend.server import wire
from backend.server.replies import Done, WirePair
from backend.server.routing import Call, Reply, Routes
from backend.server.wording import Reworded

routes = Routes()

# A larger memory takes a while to split, so it is left for the run itself to refuse.
_QUICKLY_SPLIT = 5000


class NewTraining(wire.PairMessage):
    memories: list[wire.Name] = Field(min_length=1, max_length=100)
    steps: int | None = Field(default=None, ge=1, le=100_000)


class Promotion(wire.Query):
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


class Training(WirePair):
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
