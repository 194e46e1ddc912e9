"""The runtime of a pair that has a backbone but no adapter."""

from collections.abc import Sequence

import torch
from torch import Tensor

from nat_core.decoding.runtime import Reading, Runtime, inference
from nat_core.example import Example
from nat_core.folder import ModelConfig
from nat_core.gate import CopyGate, Recollection, recollect
from nat_core.model import TmLevT


class GatedReading(Reading):
    def __init__(self, plain: Reading, gate: CopyGate, memories: dict[int, Recollection]) -> None:
        super().__init__(plain.model, plain.encoded, plain.bias)
        self._gate, self.memories = gate, memories

    def continuations(
        self, states: Tensor, counts: dict[int, int], histories: Sequence[list[int]]
    ) -> list[Tensor]:
        parts = zip(
            counts,
            states.split_with_sizes([*counts.values()]),
            self.words(states, counts),
            histories,
            strict=True,
        )
        return [
            self._gate.mix(self.memories[row], own, scores, history) if row in self.memories else scores
            for row, own, scores, history in parts
        ]


class GatedRuntime(Runtime):
    has_heads = False

    def __init__(self, model: TmLevT, config: ModelConfig, gate: CopyGate) -> None:
        super().__init__(model, config)
        self.gate = gate

    @inference
    def read(self, examples: Sequence[Example]) -> GatedReading:
        # An untrained encoder would translate the match too, so it sees the source alone.
        encoded = self.model.encode([self.formatter.encoding(example.source, None) for example in examples])
        bias = [self.word_bias(e.source, *(match.target for match in e.matches)) for e in examples]
        memories = {row: self._recollect(example) for row, example in enumerate(examples) if example.matches}
        return GatedReading(Reading(self.model, encoded, torch.stack(bias)), self.gate, memories)

    def _recollect(self, example: Example) -> Recollection:
        vocabulary, matches = self.vocabulary, example.matches
        encoded = self.model.encode([self.formatter.encoding(match.source, None) for match in matches])
        runs = [
            [vocabulary.start, *(token.id for token in vocabulary.sentence(match.target))]
            for match in matches
        ]
        states, rows = self.model.proceed(runs, encoded)
        bias = torch.stack([self.word_bias(match.source, match.target) for match in matches])
        scores = Reading(self.model, encoded, bias).words(states, dict(enumerate(rows.lengths)))
        return recollect(example, vocabulary, states.split_with_sizes(rows.lengths), scores)
