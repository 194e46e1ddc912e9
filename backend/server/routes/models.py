"""Models: which serve, training them, and measuring what they gain."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

from backend import schemas
from backend.errors import REFUSALS, UserError
from backend.evaluation.memory import evaluate_memory
from backend.evaluation.repairers import Bench, choose_repairers
from backend.evaluation.report import as_html
from backend.evaluation.split import split_memory
from backend.models.loading import Model, Status
from backend.models.opus import listed_model
from backend.repair.repair import Repair
from backend.repair.request import Request
from backend.server.rest import Call, Routes
from backend.training.examples import require_held_out
from backend.training.job_folder import digest
from backend.training.jobs import Job, JobConfig, Jobs
from tm_store.text.languages import Pair

models_routes = Routes("models")


@models_routes.add("GET", "/models")
def served_pairs(call: Call) -> schemas.ModelList:
    """List the models that can serve the caller, whether each is loaded, and the pairs of the memories."""
    served = [one for status in call.models.status() if (one := _model_status(call, status))]
    used: dict[Pair, list[str]] = {}
    for memory in call.store.memories():
        if call.access.allows("read", memory.name):
            for pair in {pair.base for pair in memory.pairs}:
                used.setdefault(pair, []).append(memory.name)
    pairs = [
        schemas.UsedPair.of(pair, memories=used[pair], opus_mt=listed_model(pair)) for pair in sorted(used)
    ]
    return schemas.ModelList(models=served, used=pairs)


@models_routes.add("POST", "/models", 201, pool="long")
def add_model(call: Call, asked: schemas.NewModel) -> schemas.AddedModel:
    """Download a pair's OPUS-MT model, and serve the pair with it. Nothing changes unless it loads."""
    call.access.require_admin()
    pair = asked.pair().base
    if not (backbone := listed_model(pair)):
        raise UserError("unknown_model", f"Retouche knows of no OPUS-MT model for {pair}.")
    return schemas.AddedModel.of(pair, model=call.models.add(pair, backbone).name)


@models_routes.add("PATCH", "/models", pool="store")
def share_model(call: Call, asked: schemas.ModelSharing) -> schemas.Done:
    """Let a trained model serve its whole pair, and so every key; or keep it to its memories again."""
    call.access.require_admin()
    call.models.catalogue.share(asked.pair(), asked.memories, asked.whole_pair)
    return schemas.Done()


@models_routes.add("DELETE", "/models", pool="store")
def reset_model(call: Call, asked: schemas.ModelRemoval) -> schemas.Done:
    """Go back to the shipped model for a pair, or remove one model. The user's own are set aside."""
    call.access.require_admin()
    only = asked.memory if asked.memory or asked.untrained else None
    call.models.catalogue.installed.remove(asked.pair(), only)
    call.models.tidy()
    return schemas.Done()


def _model_status(call: Call, status: Status) -> schemas.ModelStatus | None:
    """None if the model is another client's."""
    pair, info, scope = status.pair, status.info, status.scope
    readable = [name for name in scope.names if call.access.allows("read", name)]
    # The right to a name says nothing of a deleted memory that had it.
    if (readable != scope.names and not scope.whole_pair) or (
        status.state == "retired" and not call.access.admin
    ):
        return None
    return schemas.ModelStatus.of(
        status,
        model=info.name if info else None,
        method=info.method if info else None,
        own=info.own if info else bool(call.models.catalogue.installed.folders(pair)),
        memories=[] if scope.whole_pair else readable,
        learnt_from=readable,
    )


trainings_routes = Routes("trainings")


# A larger memory takes a while to split, so it is left for the run itself to refuse.
_QUICKLY_SPLIT = 5000


@trainings_routes.add("GET", "/trainings")
def trainings(call: Call) -> schemas.Trainings:
    """List the training jobs, the newest first."""
    return schemas.Trainings(trainings=[_training(call, job) for job in _jobs(call).all()])


@trainings_routes.add("POST", "/trainings", 201, pool="store")
def start_training(call: Call, asked: schemas.NewTraining) -> schemas.Training:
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
        require_held_out(sum(len(split_memory(call.store, name, pair).held_out) for name in names))
    config = JobConfig(
        memories=names, source=pair.source, target=pair.target, steps=asked.steps, started=datetime.now(UTC)
    )
    return training(call, jobs.start(config))


@trainings_routes.add("GET", "/trainings/{id}")
def training(call: Call, id: int) -> schemas.Training:
    """Give a job's state and curves, and at its end how its model compares with the one in use."""
    return _training(call, _jobs(call).get(id))


@trainings_routes.add("POST", "/trainings/{id}/stop", pool="store")
def stop_training(call: Call, id: int) -> schemas.Training:
    """Ask a job to stop. It finishes its step and saves a checkpoint."""
    _jobs(call).stop(id)
    return training(call, id)


@trainings_routes.add("POST", "/trainings/{id}/resume", pool="store")
def resume_training(call: Call, id: int) -> schemas.Training:
    """Go on from the last checkpoint of a job that was stopped, was interrupted or failed."""
    _jobs(call).resume(id)
    return training(call, id)


@trainings_routes.add("POST", "/trainings/{id}/promote", pool="store")
def promote_training(call: Call, id: int, asked: schemas.Promotion) -> schemas.Training:
    """Put a finished job's model in use, better or not, for requests that name all its memories."""
    _jobs(call).promote(id, asked.whole_pair)
    return training(call, id)


@trainings_routes.add("DELETE", "/trainings/{id}", pool="store")
def discard_training(call: Call, id: int) -> schemas.Done:
    """Delete a job that is not running. A model that was promoted from it stays in use."""
    _jobs(call).discard(id)
    return schemas.Done()


def _jobs(call: Call) -> Jobs:
    """The training jobs, which only an administrator may see or run."""
    call.access.require_admin()
    return Jobs(call.models.catalogue.settings, call.store)


def _training(call: Call, job: Job) -> schemas.Training:
    config, status, verdict = job.config, job.status, None
    if comparison := status.comparison:
        in_use = _digest_in_use(call, job)
        verdict = schemas.TrainingVerdict.of(
            comparison,
            rival_in_use=in_use == comparison.rival_digest,
            promoted=in_use == comparison.digest,
        )
    return schemas.Training.of(
        status,
        config,
        id=job.id,
        steps=status.steps or config.steps,
        loss=[schemas.Point(step=step, value=loss) for step, loss in status.loss_curve()],
        bleu=[schemas.Point(step=step, value=bleu) for step, bleu in status.bleus.items()],
        verdict=verdict,
    )


def _digest_in_use(call: Call, job: Job) -> str:
    try:
        info = call.models.catalogue.find(job.config.pair, [*job.config.memories, *job.scope.names])
    except REFUSALS:
        return ""
    return digest(info.folder) if info else ""


evaluations_routes = Routes("evaluations")


@evaluations_routes.add("POST", "/evaluations", pool="long")
def evaluate(call: Call, asked: schemas.NewEvaluation) -> schemas.Evaluation:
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
    return schemas.Evaluation(**report.to_wire(), html=as_html(report))


def _decode(call: Call, memory: str, requests: Sequence[Request], _model: Model | None) -> list[Repair]:
    # The server waits for its long jobs before it stops, and this one has nothing to save.
    if any(queue.closed for queue in call.workers.queues):
        raise UserError("shutting_down", "The server is shutting down. Evaluate again when it is back.")
    named = (replace(one, memories=(memory,)) for one in requests)  # The memory chooses the model.
    repairs = [call.suggester.prepare(one) for one in named]
    call.workers.scheduler.finish(repairs)
    return repairs
