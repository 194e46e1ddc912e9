"""The runtime of a pair that has a backbone but no adapter."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from torch import Tensor

from nat_core.decoding.runtime import Reading, Runtime
from nat_core.engines.engine import Engine
from nat_core.example import Example
from nat_core.folder import ModelConfig
from nat_core.gate import CopyGate, Recollection, recollect
from nat_core.model import TmLevT

_RECOLLECTED = 3  # matches, each of which costs a pass of the encoder and one of the decoder


class GatedReading(Reading):
    def __init__(self, plain: Reading, gate: CopyGate, memories: dict[int, Recollection]) -> None:
        super().__init__(plain.engine, plain.encoded, plain.bias)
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

    def __init__(self, model: TmLevT | Engine, config: ModelConfig, gate: CopyGate) -> None:
        super().__init__(model, config)
        self.gate = gate

    def read(self, examples: Sequence[Example]) -> GatedReading:
        return cast(GatedReading, super().read(examples))

    def _read(self, examples: Sequence[Example]) -> GatedReading:
        examples = [replace(example, matches=example.matches[:_RECOLLECTED]) for example in examples]
        # An untrained encoder would translate the match too, so it sees the source alone.
        encoded = self.engine.encode([self.formatter.encoding(example.source, None) for example in examples])
        bias = self.word_bias.rows([(e.source, *(match.target for match in e.matches)) for e in examples])
        memories = {row: self._recollect(example) for row, example in enumerate(examples) if example.matches}
        return GatedReading(Reading(self.engine, encoded, bias), self.gate, memories)

    def _recollect(self, example: Example) -> Recollection:
        engine, vocabulary, matches = self.engine, self.vocabulary, example.matches
        encoded = engine.encode([self.formatter.encoding(match.source, None) for match in matches])
        runs = [
            [vocabulary.start, *(token.id for token in vocabulary.sentence(match.target))]
            for match in matches
        ]
        lengths = [*map(len, runs)]
        states = engine.proceed(runs, encoded, engine.history(), [0] * len(runs))
        bias = self.word_bias.rows([(match.source, match.target) for match in matches])
        scores = Reading(engine, encoded, bias).words(states, dict(enumerate(lengths)))
        return recollect(example, vocabulary, states.split_with_sizes(lengths), scores)
