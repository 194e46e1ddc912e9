"""Fits the copy gate. The backbone is frozen, so each example's features are computed once."""

from collections.abc import Iterable
from random import Random
from typing import NamedTuple

import torch
from torch import Tensor

from nat_core.decoding.gated import GatedRuntime
from nat_core.model.copy_gate import CopyGate, features
from nat_core.model.example import Example

_EPOCHS = 12
_BATCH = 16


class Observation(NamedTuple):
    """One reference, read with teacher forcing."""

    features: Tensor  # [positions, match tokens, features]
    is_right: Tensor  # [positions, match tokens]
    probability: Tensor  # [positions]: the backbone's own, of the right token


def observe(runtime: GatedRuntime, examples: Iterable[Example]) -> list[Observation]:
    engine, vocabulary, observations = runtime.engine, runtime.vocabulary, []
    for example in examples:
        encoder_output = runtime.encode([example])
        ids = [token.id for token in vocabulary.sentence(example.reference)]
        history, right = [vocabulary.start, *ids], [*ids, vocabulary.end]
        with torch.no_grad():
            states = engine.decode_causal([history], encoder_output.encoded, engine.new_cache(), [0])
            (scores,) = encoder_output.log_probs(states, {0: len(history)})
            memory = encoder_output.memories[0]
            observations.append(
                Observation(
                    features(memory, states, scores, history).half().cpu(),
                    torch.tensor(right)[:, None] == memory.ids.cpu(),
                    scores[range(len(right)), right].exp().cpu(),
                )
            )
    return observations


def fit_gate(observations: list[Observation], seed: int) -> tuple[CopyGate, float]:
    """The gate, and its loss per token in the last epoch."""
    torch.manual_seed(seed)
    gate, random = CopyGate(), Random(seed)
    starts = range(0, len(observations), _BATCH)
    optimiser = torch.optim.AdamW(gate.parameters(), weight_decay=0.01)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 2e-2, total_steps=_EPOCHS * len(starts), pct_start=0.1
    )
    for _ in range(_EPOCHS):
        order, total = random.sample(observations, len(observations)), 0.0
        for start in starts:
            loss = torch.cat([_losses(gate, seen) for seen in order[start : start + _BATCH]]).mean()
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            torch.nn.utils.clip_grad_norm_(gate.parameters(), 1.0)
            optimiser.step()
            schedule.step()
            total += loss.item()
    return gate, total / len(starts)


def _losses(gate: CopyGate, seen: Observation) -> Tensor:
    lift = gate.forward(seen.features.float())
    return lift.sum(1).log1p() - (seen.probability + (lift * seen.is_right).sum(1) + 1e-9).log()
