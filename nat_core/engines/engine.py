"""The passes that the edit loop asks for. States are packed: the rows' tokens lie end to end."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from nat_core.model.encoding import Encoding
from nat_core.model.vocabulary import Vocabulary

Ids = Sequence[Sequence[int]]
Floats = NDArray[np.float32]
#: An engine's own kind: NumPy's or torch's. The loop only slices it, so that it needs no torch.
Array = Any
NEVER = -1e4  # the bias of a token that may not be written


class SourceCache(Protocol):
    """The keys and values of an encoded batch, in an engine's own form."""

    def select(self, rows: Sequence[int]) -> Self: ...


class TargetCache(Protocol):
    """The keys and values of the tokens that causal passes have read."""

    def keep(self, rows: Sequence[int]) -> None: ...


class Engine(ABC):
    vocabulary: Vocabulary
    frozen = True  # its weights cannot change, so what it has encoded may be used again

    def lanes(self) -> tuple[int, "Engine"]:
        """How many batches are best run at once, and the engine that they share."""
        return 1, self

    def scope(self) -> AbstractContextManager[object]:
        """Every pass runs inside one."""
        return nullcontext()

    def exclusive(self) -> AbstractContextManager[object]:
        """Keeps other threads off its device, if that cannot be shared."""
        return nullcontext()

    @abstractmethod
    def word_bias(self, bias: Floats) -> Any:
        """A bias on each row's logits, [rows, vocabulary], in the form that `log_probs` takes."""

    @abstractmethod
    def encode(self, encodings: Sequence[Encoding]) -> SourceCache: ...

    @abstractmethod
    def decode_bidirectional(self, drafts: Ids, source: Any) -> Array:
        """Non-causal states of each draft between a start and an end token."""

    @abstractmethod
    def new_cache(self) -> TargetCache: ...

    @abstractmethod
    def decode_causal(self, runs: Ids, source: Any, target: Any, offsets: Sequence[int]) -> Array:
        """Causal states. Each run goes on from its offset, over whatever the cache holds beyond that."""

    @abstractmethod
    def heads(self, states: Array) -> tuple[list[float], list[int]]:
        """For each state: the probability that its token should go, and the size of the gap before it.

        The size is the median, since the likeliest size of a gap that is surely not empty is often zero.
        """

    @abstractmethod
    def log_probs(self, states: Array, bias: Any, owners: Sequence[int]) -> Array:
        """Log-probabilities, each under its owner's row of `bias`. [states, vocabulary]"""
