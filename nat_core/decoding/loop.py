"""The one edit loop: a batched generator of steps that serves the stream, batch jobs and evaluation."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from nat_core.decoding import parallel, sequential
from nat_core.decoding.batching import BatchLimits, batches
from nat_core.decoding.confidence import Outcome, assess
from nat_core.decoding.draft import Step
from nat_core.decoding.guarantees import enforce, strike_forbidden
from nat_core.decoding.job import Job
from nat_core.decoding.runtime import Runtime
from nat_core.decoding.variants import Rescorer
from nat_core.model.example import Example

_RETRIES = 4  # rounds in which the model may find another word for a forbidden term


def decode_all(runtime: Runtime, jobs: Sequence[Job], decoder: str) -> Iterator[tuple[int, Step | Outcome]]:
    """Decodes any number of jobs, in batches. Yields each job's place with its steps, then its outcome."""
    for batch in batches(jobs, BatchLimits()):
        for row, step in decode(runtime, [jobs[at] for at in batch], decoder):
            yield batch[row], step


def decode(runtime: Runtime, jobs: Sequence[Job], decoder: str) -> Iterator[tuple[int, Step | Outcome]]:
    """Decodes one batch. Yields each job's row with its steps as they are made, then its outcome.

    Nothing is computed ahead of the caller, and a cancelled job has no outcome.
    `decoder` is "sequential" or "parallel". A model that has only one of them uses that one.
    """
    system = runtime.config.system
    decoder = decoder if decoder in system.decoders else system.decoders[0]
    calibration = runtime.config.calibration.get(decoder)
    passes, ended = _passes(runtime, jobs, decoder), object()
    while True:
        # Not held across a yield: the caller may stop for good, or resume on another thread.
        with runtime.engine.exclusive():
            if next(passes, ended) is ended:
                break
        for index, job in enumerate(jobs):
            yield from ((index, step) for step in job.draft.take_steps())
    for index, job in enumerate(jobs):
        if job.cancelled:
            continue
        outcome = assess(job, calibration, system.safeguards)
        yield from ((index, step) for step in job.draft.take_steps())
        yield index, outcome


def _passes(runtime: Runtime, batch: Sequence[Job], decoder: str) -> Iterator[None]:
    """Takes a batch through the model to the guarantees. Yields when there are steps."""
    system, tuning = runtime.config.system, runtime.config.tuning
    jobs = dict(enumerate(job for job in batch if not job.cancelled))
    for job in jobs.values():
        if decoder == "parallel":
            job.keep_typed_word()
        if not system.match_as_draft:
            job.start_empty()
    yield
    if not jobs:
        return
    examples = [job.example for job in jobs.values()]
    encoder_output = runtime.encode(
        examples if system.match_in_source else [replace(e, matches=()) for e in examples]
    )
    unfinished = jobs
    for retry in range(_RETRIES + 1):
        for job in unfinished.values():
            job.draft.round += retry > 0
        if decoder == "parallel":
            yield from parallel.decode(encoder_output, unfinished, tuning, system.causal)
        else:
            yield from sequential.decode(
                encoder_output, unfinished, tuning, runtime.has_heads and system.heads
            )
        for row, job in unfinished.items():
            if tuning.whole_words and system.causal and not job.cancelled:
                Rescorer(encoder_output, row, job).drop_doubles()
        unfinished = {
            row: job
            for row, job in unfinished.items()
            if not job.cancelled and strike_forbidden(job) and job.draft.round < tuning.max_rounds
        }
        if not unfinished:
            break
    for row, job in jobs.items():
        if not job.cancelled:
            enforce(job, Rescorer(encoder_output, row, job))
            _mend_articles(runtime, job)
            yield


def _mend_articles(runtime: Runtime, job: Job) -> None:
    """Chooses the article of each new term. The model is not shown the match, whose article it would copy."""
    terms = [*job.constraints.present_terms(job.draft.tokens, job.constraints.required_terms)]
    if new := [first for first, *_ in terms if job.draft.cells[first].origin is None]:
        rescorer = Rescorer(runtime.encode([Example(job.example.source)]), 0, job)
        for first in new:
            rescorer.mend_article(first - 1)
