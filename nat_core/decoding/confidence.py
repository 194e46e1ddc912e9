"""The evidence about a finished draft, and the logistic models that turn it into probabilities."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import exp, log, log1p

from nat_core.decoding.draft import Span, compare
from nat_core.decoding.job import Job
from nat_core.model.config import Calibration
from nat_core.model.vocabulary import Token

Features = dict[str, float]


@dataclass(frozen=True)
class Evidence:
    tokens: list[Token]  # the repair that it is about
    whole: Features
    edits: list[tuple[Span, Features]]


@dataclass(frozen=True)
class Outcome:
    """What is known about a draft once the last edit is made."""

    stop: str
    evidence: Evidence
    confidence: float | None = None
    edit_confidence: dict[Span, float] = field(default_factory=dict)
    doubtful: bool = False  # its confidence is under the threshold
    withdrawn: tuple[Span, ...] = ()  # edits that were taken back, as too doubtful


def assess(job: Job, calibration: Calibration | None, may_withdraw: bool) -> Outcome:
    """The outcome of a finished job.

    Its edits are taken back if the repair is doubtful or ran away, and the raw match would break nothing.
    """
    facts = _evidence(job)
    outcome = Outcome(job.stop, facts)
    if calibration:
        if job.example.matches:
            confidence = probability(calibration.repair, facts.whole)
            by_edit = {span: probability(calibration.edit, features) for span, features in facts.edits}
            outcome = Outcome(job.stop, facts, confidence, by_edit, confidence < calibration.threshold)
        else:
            outcome = Outcome(job.stop, facts, probability(calibration.scratch, facts.whole))
    suspect = outcome.doubtful or job.stop == "length"
    if not (may_withdraw and suspect and facts.edits and not job.steered and job.match_is_harmless):
        return outcome
    job.draft.rewrite(job.draft.original)
    stop = "length" if job.stop == "length" else "low_confidence"
    return replace(outcome, stop=stop, edit_confidence={}, withdrawn=tuple(span for span, _ in facts.edits))


def probability(weights: Mapping[str, float], features: Features) -> float:
    logit = sum(weights.get(name, 0.0) * value for name, value in features.items())
    return 1 / (1 + exp(-max(-30.0, min(30.0, logit))))


def _evidence(job: Job) -> Evidence:
    draft, example = job.draft, job.example
    tokens = draft.tokens
    spans = compare(draft.original, tokens).edits
    surprises = [surprise(cell.p) for cell in draft.cells]
    source = job.vocabulary.sentence(example.source, "source")
    old_source = job.vocabulary.sentence(example.matches[0].source, "source") if example.matches else []
    changes = compare(old_source, source).edits
    removed, added = _sizes(changes)
    deleted, inserted = _sizes(spans)
    # The delete head's doubt about each token of the match, or else the decoder's.
    wishes = job.first_deletion if len(job.first_deletion) == len(draft.original) else []
    wishes = wishes or [draft.deleted.get(at, 0.0) for at in range(len(draft.original))]
    whole = {
        "bias": 1.0,
        "similarity": example.matches[0].similarity if example.matches else 0.0,
        "length": log1p(len(tokens)),
        "surprise": log1p(sum(surprises)),
        "mean_surprise": sum(surprises) / max(1, len(tokens)),
        "worst_surprise": max(surprises, default=0.0),
        "edits": log1p(len(spans)),
        "unchanged": float(not spans),
        "extra_edits": log((1 + len(spans)) / (1 + len(changes))),
        "deleted_share": deleted / max(1, len(draft.original)),
        "inserted_share": inserted / max(1, len(tokens)),
        "deleted_to_removed": log((1 + deleted) / (1 + removed)),
        "inserted_to_added": log((1 + inserted) / (1 + added)),
        "unwanted_deletion": sum(1 - p for s in spans for p in wishes[s.start : s.end]) / max(1, len(wishes)),
    }
    edits = []
    for span in spans:
        own, wished = surprises[span.at : span.to], wishes[span.start : span.end]
        old, new = draft.original[span.start : span.end], tokens[span.at : span.to]
        features = {
            "surprise": log1p(sum(own)),
            "worst_surprise": max(own, default=0.0),
            "next_surprise": sum(surprises[span.to : span.to + 1]),
            "wish": sum(wished) / max(1, len(wished)),
            "deleted": log1p(len(old)),
            "inserted": log1p(len(new)),
            "only_deletes": float(not new),
            "only_inserts": float(not old),
            "has_symbol": float(_has_symbol(old) or _has_symbol(new)),
            "others_surprise": whole["mean_surprise"],
        }
        edits.append((span, features | {name: whole[name] for name in ("bias", "similarity", "extra_edits")}))
    return Evidence(tokens, whole, edits)


def surprise(p: float) -> float:
    return -log(max(p, 1e-3))


def _sizes(spans: Sequence[Span]) -> tuple[int, int]:
    return sum(span.end - span.start for span in spans), sum(span.to - span.at for span in spans)


def _has_symbol(tokens: Sequence[Token]) -> bool:
    return any(token.symbol for token in tokens)
