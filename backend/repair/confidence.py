"""A suggestion's confidence: the chance that the translator confirms it with no edit."""

import json
from collections.abc import Sequence
from functools import cache
from math import log, log1p, prod

from backend.repair.memory.ranker import SHIPPED
from backend.repair.memory.revision import differences
from backend.repair.parts import Part
from nat_core.decoding.confidence import Features, probability

WEIGHTS = SHIPPED / "confidence.json"
BESIDE_A_WARNING = 0.4  # the most that it can be


def confidence(parts: Sequence[Part], warned: bool) -> float | None:
    """None if nothing has been weighed, as in the paper's systems."""
    passages = [part.worked for part in parts if part.worked.account]
    if not passages:
        return None
    chance = prod(probability(_weights()[kind(part)], features(part, warned)) for part in passages)
    return round(min(chance, BESIDE_A_WARNING if warned else 1.0), 3)


@cache
def _weights() -> dict[str, Features]:
    return json.loads(WEIGHTS.read_text(encoding="utf-8"))  # type: ignore[no-any-return]


def kind(part: Part) -> str:
    """Which weights fit it."""
    return "memory" if part.outcome is None else "model" if part.match else "scratch"


def features(part: Part, warned: bool) -> Features:
    rework, account = part.rework, part.account
    assert rework and account
    revision, words = rework.revision, part.words
    made = [one for choice in rework.choices for one in choice.made]
    declined = [one for choice in rework.choices for one in choice.declined]
    untaken = [
        one.chance for one in declined if not any(one.proposal.overlaps(taken.proposal) for taken in made)
    ]
    statuses = [change.status for change in account.open]
    found = {
        "bias": 1.0,
        "warned": float(warned),
        "length": log1p(len(words)),
        "similarity": rework.similarity,
        "changes": log1p(len(revision.changes)),
        "open": log1p(len(statuses)),
        "none_open": float(not statuses),
        "added": log1p(revision.added.sum()),
        "removed": log1p(revision.removed.sum()),
        "unanswered": log1p(statuses.count("unanswered")),
        "unsure": log1p(statuses.count("unsure")),
        "edits": log1p(len(account.edits)),
        "unedited": float(not account.edits),
        "by_rules": float(bool(rework.by_rules)),
        "doubt": log1p(-sum(log(max(one.chance, 0.01)) for one in made)),
        "worst_doubt": 1 - min((one.chance for one in made), default=1.0),
        "untaken": max(untaken, default=0.0),
        "worth": log1p(sum(max(one.worth, 0) for one in made)),
        "length_shift": abs(
            log(
                (1 + len(words))
                / (1 + len(revision.new))
                * (1 + len(revision.old))
                / (1 + len(revision.target))
            )
        ),
    }
    if part.outcome:
        whole = part.outcome.evidence.whole
        found |= {
            name: whole[name] for name in ("surprise", "worst_surprise", "mean_surprise", "unwanted_deletion")
        }
        found["disagreement"] = log1p(len(differences(rework.recalled, words)))
        found["corrected"] = float(any(choice.made for choice in rework.choices))
    return found
