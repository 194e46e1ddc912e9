"""Decodes examples whose references are known, and notes what each edit was worth."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rapidfuzz.distance import Indel

from nat_core.decoding.confidence import Features, Outcome
from nat_core.decoding.job import Job
from nat_core.decoding.loop import decode_all
from nat_core.decoding.runtime import Runtime
from nat_core.evaluation.scores import Result, band
from nat_core.model.example import Text, spell
from nat_core.model.oracle import alignment
from nat_core.model.vocabulary import Token


class Deletions(NamedTuple):
    """Counts of the match's tokens."""

    deleted: int  # by the first step
    oracle: int
    both: int
    put_back: int  # deleted by the first step, and in the repair after all


@dataclass(frozen=True)
class Trial:
    """`result` is the model's own repair, even where the threshold would take it back."""

    result: Result
    features: Features
    edits: list[tuple[Features, bool]]  # and whether the edit, made alone, brings the match nearer
    can_withdraw: bool
    deletions: Deletions


def run_trials(runtime: Runtime, jobs: Sequence[Job], decoder: str) -> list[Trial]:
    outcomes = {at: step for at, step in decode_all(runtime, jobs, decoder) if isinstance(step, Outcome)}
    return [judge(job, outcomes[at], job.example.reference) for at, job in enumerate(jobs)]


def judge(job: Job, outcome: Outcome, reference: Text) -> Trial:
    evidence, original, matches = outcome.evidence, job.draft.original, job.example.matches
    wanted = _words(spell(reference))
    distance = Indel.distance(_words(_text(original)), wanted)
    edits = []
    for span, features in evidence.edits if matches else ():
        alone = [*original[: span.start], *evidence.tokens[span.at : span.to], *original[span.end :]]
        edits.append((features, Indel.distance(_words(_text(alone)), wanted) < distance))
    ids = [token.id for token in original]
    oracle = alignment(ids, [token.id for token in job.vocabulary.sentence(reference)])
    survived = alignment(ids, [token.id for token in evidence.tokens])
    deletions = Deletions(
        len(job.first_deleted),
        oracle.count(None) if job.first_deletion else 0,
        sum(oracle[at] is None for at in job.first_deleted),
        sum(survived[at] is not None for at in job.first_deleted),
    )
    similarity = matches[0].similarity if matches else 0.0
    result = Result(band(similarity), _text(evidence.tokens), spell(reference), _text(original))
    return Trial(result, evidence.whole, edits, job.match_is_harmless, deletions)


def deletion_scores(trials: Sequence[Trial]) -> dict[str, float]:
    deleted, oracle, both, put_back = (sum(trial.deletions[at] for trial in trials) for at in range(4))
    return {
        "f1": round(2 * both / max(1, deleted + oracle), 3),
        "put_back": round(put_back / max(1, deleted), 3),
    }


def _text(tokens: Sequence[Token]) -> str:
    return "".join(token.text for token in tokens).strip()


def _words(text: str) -> list[str]:
    return re.findall(r"\w+|[^\w\s]", text.replace("’", "'"))
