"""The copy gate: lets a frozen translator copy from the matches. Nothing in it depends on the language.

Each match is force-decoded on its own source, and the decoder's states are kept. While the new source is
decoded, a small network scores every token of every match, and adds exp(score) to that token's probability.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from nat_core.model.example import Example
from nat_core.model.vocabulary import Vocabulary

FEATURES = 26
_CONTEXT = 4  # tokens whose agreement is compared
_FLOOR = -20.0


@dataclass(frozen=True)
class Recollection:
    """The tokens of an example's matches, end marks included."""

    ids: Tensor  # [tokens]
    states: Tensor  # [tokens, width], unit length: the state that predicted each
    before: Tensor  # [tokens, _CONTEXT]: the ids before each, nearest first
    occurrence: Tensor  # [tokens]: how many of the same id come earlier in its match
    facts: Tensor  # [tokens, 11]: what does not change during decoding; the first is its log-probability


def recollect(
    example: Example, vocabulary: Vocabulary, states: Sequence[Tensor], scores: Sequence[Tensor]
) -> Recollection:
    """`states` and `scores` come from force-decoding each match on its own source."""
    source = {token.id for token in vocabulary.sentence(example.source, "source")}
    targets = [
        [t.id for t in vocabulary.sentence(match.target)] + [vocabulary.end] for match in example.matches
    ]
    before, occurrence, facts = [], [], []
    for rank, (match, ids, own) in enumerate(zip(example.matches, targets, scores, strict=True)):
        own_source = {token.id for token in vocabulary.sentence(match.source, "source")}
        before.append(_contexts([vocabulary.start, *ids[:-1]], -1))
        forced, top = own[range(len(ids)), ids].clamp(min=_FLOOR).tolist(), own.max(1).values.tolist()
        seen = Counter[int]()
        for at, token in enumerate(ids):
            occurrence.append(seen[token])
            seen[token] += 1
            shared = sum(token in other for other in targets) - 1
            added = token >= vocabulary.first_character
            flags = (token in source, token in own_source, token == vocabulary.end, added)
            word = (vocabulary.is_spaced(token), token in vocabulary.symbol_keys, shared / 2)
            facts.append([forced[at] / 5, top[at], match.similarity, rank / 2, *flags, *word])
    device = states[0].device
    return Recollection(
        torch.tensor([token for ids in targets for token in ids], device=device),
        functional.normalize(torch.cat([*states]).float(), dim=1),
        torch.cat(before).to(device),
        torch.tensor(occurrence, device=device),
        torch.tensor(facts, device=device),
    )


def features(memory: Recollection, states: Tensor, scores: Tensor, history: Sequence[int]) -> Tensor:
    """`states` are those of the last tokens of `history`. [positions, tokens, FEATURES]"""
    positions = len(states)
    written = torch.tensor(history, device=states.device)
    # In bfloat16 a cosine can come to 1.008, and the logarithm of its distance from 1 would be NaN.
    with torch.autocast(states.device.type, enabled=False):
        cosine = functional.normalize(states.float(), dim=1) @ memory.states.T
    now = scores[:, memory.ids].clamp(min=_FLOOR) / 5
    context = _contexts(history, -2)[-positions:].to(states.device)
    agrees = (context[:, None, :] == memory.before[None]).cumprod(2)
    # Coverage: how often each token has been written, and how often after the token that it follows.
    same = written[:, None] == memory.ids
    times = same.cumsum(0)[-positions:]
    paired = same & (written.roll(1)[:, None] == memory.before[:, 0])
    varying = [
        cosine,
        5 * (cosine - cosine.max(1, keepdim=True).values),
        (1.001 - cosine).log(),
        now,
        now - memory.facts[:, 0],
        scores.max(1, keepdim=True).values.expand_as(now),
        cosine.max(1, keepdim=True).values.expand_as(now),
        times > memory.occurrence,
        times == memory.occurrence,
        paired.cumsum(0)[-positions:] > 0,
        agrees[:, :, 1].amax(1, keepdim=True).expand_as(now),
    ]
    stacked = torch.stack([feature.float() for feature in varying], dim=2)
    return torch.cat([stacked, agrees.float(), memory.facts.expand(positions, -1, -1)], dim=2)


def _contexts(history: Sequence[int], padding: int) -> Tensor:
    padded = torch.tensor([padding] * (_CONTEXT - 1) + [*history])
    return padded.unfold(0, _CONTEXT, 1).flip(1)


class CopyGate(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(FEATURES, 48), nn.GELU(), nn.Linear(48, 48), nn.GELU(), nn.Linear(48, 1)
        )

    def forward(self, features: Tensor) -> Tensor:
        """What each match token adds to its id's probability. [..., FEATURES] -> [...]"""
        scores: Tensor = self.layers(features).squeeze(-1).float()
        return (scores - 4).clamp(max=15).exp()

    def mix(self, memory: Recollection, states: Tensor, scores: Tensor, history: Sequence[int]) -> Tensor:
        """The backbone's log-probabilities, with the matches' tokens lifted."""
        lift = self.forward(features(memory, states, scores, history))
        mixed = scores.exp().index_add_(1, memory.ids, lift)
        return mixed.clamp(min=1e-30).log() - lift.sum(1, keepdim=True).log1p()
