"""The ranker: a small network that foresees what each proposal gains, and the choice that follows from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from backend.repair.memory.proposals import Proposal
from tm_store.alignment.aligner import Floats

SHIPPED = Path(__file__).with_name("shipped")
ALONE, JOINED = "alone", "joined"  # for the proposals that edit a match, and those that edit a model's repair
# How much the harm that a proposal may do counts against its gain. On held-out units, going from 1 to 6 costs
# the memory under 1 BLEU, and halves its repairs that are worse than the match. A correction gains nothing.
CAUTION = {ALONE: 6.0, JOINED: 1.0}


def compressed(features: Floats) -> Floats:
    return np.sign(features) * np.log1p(np.abs(features))


@dataclass(frozen=True)
class Ranker:
    layers: Sequence[tuple[Floats, Floats]]  # each one's weights and biases
    caution: float = 1.0

    def scores(self, features: Floats) -> tuple[list[float], list[float]]:
        """What each proposal is worth, above 0 if it should be made; and the chance that it helps."""
        values = compressed(features)
        for weights, biases in self.layers[:-1]:
            values = np.maximum(values @ weights + biases, 0)
        weights, biases = self.layers[-1]
        gain, harm, odds = (values @ weights + biases).T
        return (gain - self.caution * np.maximum(harm, 0)).tolist(), (
            1 / (1 + np.exp(-odds.clip(-30, 30)))
        ).tolist()


@cache
def shipped(name: str) -> Ranker:
    arrays = load_file(SHIPPED / f"{name}.safetensors")
    layers = [(arrays[f"{n}.weights"], arrays[f"{n}.biases"]) for n in range(len(arrays) // 2)]
    return Ranker(layers, CAUTION[name])


def choose(proposals: Sequence[Proposal], scores: Sequence[float]) -> list[Proposal]:
    """The proposals that are worth most together, with no two for one change or one place."""
    worthy = sorted(((s, p) for s, p in zip(scores, proposals, strict=True) if s > 0), key=lambda e: -e[0])
    best: list[tuple[float, list[Proposal]]] = [(0.0, [])]  # for the changes up to each
    for stop in range(1, max((p.changes.stop for _, p in worthy), default=0) + 1):
        best.append(best[-1])
        for score, proposal in worthy:
            if proposal.changes.stop == stop:
                total, earlier = best[proposal.changes.start]
                if total + score > best[-1][0] and not any(map(proposal.overlaps, earlier)):
                    best[-1] = total + score, [*earlier, proposal]
    chosen = [*best[-1][1]]
    for _, proposal in worthy:
        if not proposal.changes and not any(map(proposal.overlaps, chosen)):
            chosen.append(proposal)
    return chosen
