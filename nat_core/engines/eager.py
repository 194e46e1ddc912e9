"""The torch module as it is: for a model in training, for MPS, and as the float32 that the others match."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager

import torch
from torch import Tensor

from nat_core.devices import exclusive, mixed_precision
from nat_core.engines.engine import Engine, Floats, Ids
from nat_core.model.backbone.layers import Past
from nat_core.model.backbone.transformer import Encoded
from nat_core.model.encoding import Encoding
from nat_core.model.levt import TmLevT


class EagerTargetCache:
    def __init__(self, layers: int, device: torch.device) -> None:
        self.layers, self._device = [Past() for _ in range(layers)], device

    def keep(self, rows: Sequence[int]) -> None:
        staying = torch.tensor(rows, device=self._device)
        for past in self.layers:
            past.keep(staying)


class EagerEngine(Engine):
    def __init__(self, model: TmLevT, frozen: bool = False) -> None:
        self._model, self.frozen = model, frozen
        self.vocabulary, self.device = model.vocabulary, model.device

    @property
    def model(self) -> TmLevT:
        return self._model

    def exclusive(self) -> AbstractContextManager[object]:
        return exclusive(self.device)

    def word_bias(self, bias: Floats) -> Tensor:
        return torch.from_numpy(bias).to(self.device)

    @contextmanager
    def scope(self) -> Iterator[None]:
        with torch.inference_mode(), mixed_precision(self.device):
            yield

    def encode(self, encodings: Sequence[Encoding]) -> Encoded:
        return self._model.encode(encodings)

    def decode_bidirectional(self, drafts: Ids, source: Encoded) -> Tensor:
        return self._model.decode_bidirectional(drafts, source)[0]

    def new_cache(self) -> EagerTargetCache:
        return EagerTargetCache(len(self._model.decoder.cross), self.device)

    def decode_causal(
        self, runs: Ids, source: Encoded, target: EagerTargetCache, offsets: Sequence[int]
    ) -> Tensor:
        return self._model.decode_causal(runs, source, target.layers, offsets)[0]

    def heads(self, states: Tensor) -> tuple[list[float], list[int]]:
        deletions = self._model.delete_head(states)[:, 0].sigmoid()
        gaps = (self._model.gap_head(states).softmax(1).cumsum(1) < 0.5).sum(1)
        chances, sizes = torch.stack([deletions, gaps.float()]).tolist()  # one wait for a GPU, not two
        return chances, [*map(int, sizes)]

    def log_probs(self, states: Tensor, bias: Tensor, owners: Sequence[int]) -> Tensor:
        return (self._model.embeddings.logits(states) + bias[list(owners)]).log_softmax(1)
