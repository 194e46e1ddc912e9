"""The passes that the edit loop asks for. States are packed: the rows' tokens lie end to end."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol, Self

import torch
from torch import Tensor

from nat_core.model.encoding import Encoding
from nat_core.model.levt import TmLevT
from nat_core.model.vocabulary import Vocabulary

Ids = Sequence[Sequence[int]]


class SourceCache(Protocol):
    """The keys and values of an encoded batch, in an engine's own form."""

    def select(self, rows: Sequence[int]) -> Self: ...


class TargetCache(Protocol):
    """The keys and values of the tokens that causal passes have read."""

    def keep(self, rows: Sequence[int]) -> None: ...


class Engine(ABC):
    vocabulary: Vocabulary
    device: torch.device
    frozen = True  # its weights cannot change, so what it has encoded may be used again

    @property
    @abstractmethod
    def model(self) -> TmLevT:
        """The same model as a torch module."""

    def lanes(self) -> tuple[int, "Engine"]:
        """How many batches are best run at once, and the engine that they share."""
        return 1, self

    @abstractmethod
    def scope(self) -> AbstractContextManager[object]:
        """Every pass runs inside one."""

    @abstractmethod
    def encode(self, encodings: Sequence[Encoding]) -> SourceCache: ...

    @abstractmethod
    def decode_bidirectional(self, drafts: Ids, source: Any) -> Tensor:
        """Non-causal states of each draft between a start and an end token."""

    @abstractmethod
    def new_cache(self) -> TargetCache: ...

    @abstractmethod
    def decode_causal(self, runs: Ids, source: Any, target: Any, offsets: Sequence[int]) -> Tensor:
        """Causal states. Each run goes on from its offset, over whatever the cache holds beyond that."""

    @abstractmethod
    def heads(self, states: Tensor) -> tuple[list[float], list[int]]:
        """For each state: the probability that its token should go, and the size of the gap before it.

        The size is the median, since the likeliest size of a gap that is surely not empty is often zero.
        """

    @abstractmethod
    def log_probs(self, states: Tensor, bias: Tensor, owners: Sequence[int]) -> Tensor:
        """Log-probabilities, each under its owner's row of `bias`. [states, vocabulary]"""
