"""The runtime of a backbone with no adapter, which the copy gate lets copy from the matches."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import torch

from nat_core.decoding.runtime import EncoderOutput, Runtime, split
from nat_core.engines.engine import Array, Engine
from nat_core.model.config import ModelConfig
from nat_core.model.copy_gate import CopyGate, Recollection, recollect
from nat_core.model.example import Example

_RECOLLECTED = 3  # matches that the gate reads, each of which costs a pass of the encoder and the decoder


class GatedEncoderOutput(EncoderOutput):
    """With what the copy gate recollects of each row's matches."""

    def __init__(self, plain: EncoderOutput, gate: CopyGate, memories: dict[int, Recollection]) -> None:
        super().__init__(plain.engine, plain.encoded, plain.bias)
        self._gate, self.memories = gate, memories

    def continuations(
        self, states: Array, counts: dict[int, int], histories: Sequence[list[int]]
    ) -> list[Array]:
        parts = zip(
            counts,
            split(states, counts.values()),
            self.log_probs(states, counts),
            histories,
            strict=True,
        )
        with torch.inference_mode():
            return [
                self._gate.mix(self.memories[row], torch.as_tensor(own), torch.as_tensor(scores), history)
                if row in self.memories
                else scores
                for row, own, scores, history in parts
            ]


class GatedRuntime(Runtime):
    def __init__(self, engine: Engine, config: ModelConfig, gate: CopyGate) -> None:
        super().__init__(engine, config, has_heads=False)
        self.gate = gate

    def encode(self, examples: Sequence[Example]) -> GatedEncoderOutput:
        return cast(GatedEncoderOutput, super().encode(examples))

    def _encode(self, examples: Sequence[Example]) -> GatedEncoderOutput:
        examples = [replace(example, matches=example.matches[:_RECOLLECTED]) for example in examples]
        # An untrained encoder would translate the match too, so it sees the source alone.
        encoded = self.engine.encode([self.formatter.encoding(example.source, None) for example in examples])
        bias = self._bias([(e.source, *(match.target for match in e.matches)) for e in examples])
        memories = {row: self._recollect(example) for row, example in enumerate(examples) if example.matches}
        return GatedEncoderOutput(EncoderOutput(self.engine, encoded, bias), self.gate, memories)

    def _recollect(self, example: Example) -> Recollection:
        engine, vocabulary, matches = self.engine, self.vocabulary, example.matches
        encoded = engine.encode([self.formatter.encoding(match.source, None) for match in matches])
        runs = [
            [vocabulary.start, *(token.id for token in vocabulary.sentence(match.target))]
            for match in matches
        ]
        lengths = [*map(len, runs)]
        states = engine.decode_causal(runs, encoded, engine.new_cache(), [0] * len(runs))
        bias = self._bias([(match.source, match.target) for match in matches])
        scores = EncoderOutput(engine, encoded, bias).log_probs(states, dict(enumerate(lengths)))
        own = split(torch.as_tensor(states), lengths)
        return recollect(example, vocabulary, own, [*map(torch.as_tensor, scores)])
