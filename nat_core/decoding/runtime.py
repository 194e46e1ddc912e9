"""The thin layer between the edit loop and the tensors.

Inference mode and autocast belong to a thread, and the loop may resume on any thread, so each call
enters them afresh.
"""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Concatenate, NamedTuple, ParamSpec, Protocol, TypeVar

import torch
from torch import Tensor

from nat_core.backbone.layers import Past
from nat_core.backbone.transformer import Encoded
from nat_core.decoding.word_bias import WordBias
from nat_core.devices import mixed_precision
from nat_core.encoding import Formatter
from nat_core.example import Example
from nat_core.folder import ModelConfig
from nat_core.model import TmLevT


class _OnDevice(Protocol):
    model: TmLevT


Owner = TypeVar("Owner", bound=_OnDevice)
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def inference(
    method: Callable[Concatenate[Owner, Arguments], Result],
) -> Callable[Concatenate[Owner, Arguments], Result]:
    @wraps(method)
    def wrapped(self: Owner, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        with torch.inference_mode(), mixed_precision(self.model.device):
            return method(self, *args, **kwargs)

    return wrapped


class Verdict(NamedTuple):
    deletions: list[float]  # for each token, the probability that it should go
    gaps: list[int]  # slots before each token, and after the last


class Reading:
    """A batch of examples, encoded once. Rows are named by their places in that batch."""

    def __init__(self, model: TmLevT, encoded: Encoded, bias: Tensor) -> None:
        self.model, self.encoded, self.bias = model, encoded, bias
        self._verdicts: dict[int, tuple[list[int], Verdict]] = {}

    @inference
    def judge(self, drafts: dict[int, list[int]]) -> dict[int, Verdict]:
        """Both heads read one pass, so a draft that lost nothing to deletion is not read twice."""
        fresh = {row: ids for row, ids in drafts.items() if self._verdicts.get(row, (None,))[0] != ids}
        if fresh:
            states, rows = self.model.survey([*fresh.values()], self.encoded.select([*fresh]))
            deletions = self.model.delete_head(states)[:, 0].sigmoid().tolist()
            # The median, since the likeliest size of a gap that is surely not empty is often still zero.
            gaps = (self.model.gap_head(states).softmax(1).cumsum(1) < 0.5).sum(1).tolist()
            for (row, ids), start in zip(fresh.items(), rows.starts, strict=True):
                end = start + 1 + len(ids)
                self._verdicts[row] = ids, Verdict(deletions[start + 1 : end], gaps[start + 1 : end + 1])
        return {row: self._verdicts[row][1] for row in drafts}

    @inference
    def slots(self, drafts: dict[int, list[int]], wanted: dict[int, list[int]]) -> list[Tensor]:
        """Log-probabilities for the slots at `wanted`. Per row: [slots, vocabulary]"""
        states, rows = self.model.survey([*drafts.values()], self.encoded.select([*drafts]))
        at = [start + place for row, start in zip(drafts, rows.starts, strict=True) for place in wanted[row]]
        return self.words(states[at], {row: len(wanted[row]) for row in drafts})

    @inference
    def forced(self, row: int, sequences: Sequence[Sequence[int]]) -> list[Tensor]:
        """Causal log-probabilities along each of one row's candidates. Each: [tokens + 1, vocabulary]"""
        runs = [[self.model.vocabulary.start, *ids] for ids in sequences]
        states, rows = self.model.proceed(runs, self.encoded.select([row] * len(runs)))
        return [*self.words(states, {row: len(states)})[0].split_with_sizes(rows.lengths)]

    def scan(self, rows: Sequence[int]) -> "Scan":
        return Scan(self, rows)

    def words(self, states: Tensor, counts: dict[int, int]) -> list[Tensor]:
        logits = self.model.embeddings.logits(states).split_with_sizes([*counts.values()])
        return [(part + self.bias[row]).log_softmax(1) for row, part in zip(counts, logits, strict=True)]

    def continuations(
        self, states: Tensor, counts: dict[int, int], histories: Sequence[list[int]]
    ) -> list[Tensor]:
        """As `words`, for causal states: a row's last state is that of the last token of its history."""
        return self.words(states, counts)


class Scan:
    """Causal decoding with cached keys and values. Rows that have finished leave the batch."""

    def __init__(self, reading: Reading, rows: Sequence[int]) -> None:
        self.model, self._reading, self._rows = reading.model, reading, [*rows]
        self._encoded = reading.encoded.select(rows)
        self._pasts = [Past() for _ in self._encoded.projected]

    @inference
    def advance(self, histories: dict[int, list[int]], offsets: Sequence[int]) -> list[Tensor]:
        """Reads each history from its offset on, and predicts the token after each one that it read."""
        if [*histories] != self._rows:
            staying = [self._rows.index(row) for row in histories]
            self._rows, self._encoded = [*histories], self._encoded.select(staying)
            for past in self._pasts:
                past.keep(torch.tensor(staying, device=self.model.device))
        runs = [history[offset:] for history, offset in zip(histories.values(), offsets, strict=True)]
        states, rows = self.model.proceed(runs, self._encoded, self._pasts, offsets)
        counts = dict(zip(histories, rows.lengths, strict=True))
        return self._reading.continuations(states, counts, [*histories.values()])


class Runtime:
    """A model with a trained adapter."""

    has_heads = True

    def __init__(self, model: TmLevT, config: ModelConfig) -> None:
        self.model, self.config, self.vocabulary = model, config, model.vocabulary
        self.formatter = Formatter(model.vocabulary, config.task, config.source_diff)
        self.word_bias = WordBias(model.vocabulary, model.device, untrained=not self.has_heads)

    @inference
    def read(self, examples: Sequence[Example]) -> Reading:
        encodings = [self.formatter.encoding(e.source, e.matches[0] if e.matches else None) for e in examples]
        bias = [self.word_bias(e.source, *(match.target for match in e.matches[:1])) for e in examples]
        return Reading(self.model, self.model.encode(encodings), torch.stack(bias))
