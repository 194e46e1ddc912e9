"""The thin layer between the edit loop and an engine: it encodes a batch, and scores drafts against it.

Inference mode and autocast belong to a thread, and the loop may resume on any thread, so each call
enters them afresh.
"""

import copy
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np
from cachetools import LRUCache

from nat_core.decoding.constraints import VocabularyMask
from nat_core.engines.engine import Array, Engine, Floats, SourceCache
from nat_core.model.config import ModelConfig
from nat_core.model.encoding import Formatter
from nat_core.model.example import Example, Text
from nat_core.model.shortlist import Shortlist

T = TypeVar("T")

# An encoder output takes about 7 kB for each character, so this is some 30 MB, or 20 usual segments.
_ROOM = 4000
_LEAST = 100  # that an example counts for, since each also has a bias over the vocabulary


class EditPrediction(NamedTuple):
    deletions: list[float]  # for each token, the probability that it should go
    gaps: list[int]  # slots before each token, and after the last


class EncoderOutput:
    """A batch of examples, encoded once. Rows are named by their places in that batch."""

    def __init__(self, engine: Engine, encoded: SourceCache, bias: Array) -> None:
        self.engine, self.encoded, self.bias = engine, encoded, bias
        self.written: dict[int, list[int]] = {}  # by row: the last history that a decoder finished
        self._predictions: dict[int, tuple[list[int], EditPrediction]] = {}

    def predict_edits(self, drafts: dict[int, list[int]]) -> dict[int, EditPrediction]:
        """What both heads say of each draft. One that lost nothing to deletion is not read twice."""
        with self.engine.scope():
            known = self._predictions.copy()
            fresh = {row: ids for row, ids in drafts.items() if known.get(row, (None,))[0] != ids}
            if fresh:
                states = self.engine.decode_bidirectional([*fresh.values()], self.encoded.select([*fresh]))
                deletions, gaps = self.engine.heads(states)
                for (row, ids), start in zip(fresh.items(), _starts(fresh), strict=True):
                    end = start + 1 + len(ids)
                    known[row] = ids, EditPrediction(deletions[start + 1 : end], gaps[start + 1 : end + 1])
                self._predictions = known
            return {row: known[row][1] for row in drafts}

    def score_slots(self, drafts: dict[int, list[int]], wanted: dict[int, list[int]]) -> list[Array]:
        """Log-probabilities for the slots at `wanted`. Per row: [slots, vocabulary]"""
        with self.engine.scope():
            states = self.engine.decode_bidirectional([*drafts.values()], self.encoded.select([*drafts]))
            at = [
                start + place
                for row, start in zip(drafts, _starts(drafts), strict=True)
                for place in wanted[row]
            ]
            return self.log_probs(states[at], {row: len(wanted[row]) for row in drafts})

    def force_decode(self, row: int, sequences: Sequence[Sequence[int]]) -> list[Array]:
        """Causal log-probabilities along each of one row's candidates. Each: [tokens + 1, vocabulary]"""
        engine, rows = self.engine, len(sequences)
        runs = [[engine.vocabulary.start, *ids] for ids in sequences]
        with engine.scope():
            states = engine.decode_causal(
                runs, self.encoded.select([row] * rows), engine.new_cache(), [0] * rows
            )
            return split(self.log_probs(states, {row: len(states)})[0], map(len, runs))

    def new_cache(self, rows: Sequence[int]) -> "KeyValueCache":
        return KeyValueCache(self, rows)

    def log_probs(self, states: Array, counts: dict[int, int]) -> list[Array]:
        owners = [row for row, count in counts.items() for _ in range(count)]
        return split(self.engine.log_probs(states, self.bias, owners), counts.values())

    def continuations(
        self, states: Array, counts: dict[int, int], histories: Sequence[list[int]]
    ) -> list[Array]:
        """As `log_probs`, for causal states: a row's last state is that of the last token of its history."""
        return self.log_probs(states, counts)


class KeyValueCache:
    """Causal decoding with cached keys and values. Rows that have finished leave the batch."""

    def __init__(self, encoder_output: EncoderOutput, rows: Sequence[int]) -> None:
        self.engine, self._encoder_output, self._rows = encoder_output.engine, encoder_output, [*rows]
        self._encoded = encoder_output.encoded.select(rows)
        self._target = self.engine.new_cache()

    def advance(self, histories: dict[int, list[int]], offsets: Sequence[int]) -> list[Array]:
        """Reads each history from its offset on, and predicts the token after each one that it read."""
        with self.engine.scope():
            if [*histories] != self._rows:
                staying = [self._rows.index(row) for row in histories]
                self._rows, self._encoded = [*histories], self._encoded.select(staying)
                self._target.keep(staying)
            runs = [history[offset:] for history, offset in zip(histories.values(), offsets, strict=True)]
            states = self.engine.decode_causal(runs, self._encoded, self._target, offsets)
            counts = dict(zip(histories, map(len, runs), strict=True))
            return self._encoder_output.continuations(states, counts, [*histories.values()])


class Scores:
    """One row's log-probabilities, read with as few waits for the device as can be.

    The best token at each place is fetched at once. Mostly it is the expected one, and will do.
    """

    def __init__(self, scores: Array) -> None:
        self._scores = scores
        self._fetched: dict[int, Floats] = {}
        if isinstance(scores, np.ndarray) or scores.is_cpu:
            self._fetched = dict(enumerate(np.asarray(scores)))
            self.best = [int(place.argmax()) for place in self._fetched.values()]
        else:
            top = scores.max(1)
            both = top.values.repeat(2, 1)
            both[0] = top.indices
            ids, self._top = both.tolist()
            self.best = [*map(int, ids)]

    def of(self, at: int, token_id: int) -> float:
        if at not in self._fetched and token_id == self.best[at]:
            return float(self._top[at])
        return float(self.place(at)[token_id])

    def place(self, at: int) -> Floats:
        if at not in self._fetched:
            self._fetched[at] = self._scores[at].cpu().numpy()
        return self._fetched[at]

    def ranked(self, at: int, most: int) -> Iterator[int]:
        """The likeliest ids, best first. The others are sorted only if the first is turned down."""
        yield self.best[at]
        place = self.place(at)
        top = np.argpartition(-place, min(most, len(place)) - 1)[:most]
        yield from (i for i in top[np.argsort(-place[top])].tolist() if i != self.best[at])


class _Recent:
    """What has been worked out for the last few examples."""

    def __init__(self) -> None:
        self._held: LRUCache[Hashable, tuple[Any, int]] = LRUCache(_ROOM, itemgetter(1))
        self._lock = threading.Lock()

    def get(self, example: Example, name: Hashable, make: Callable[[], T]) -> T:
        texts = [
            example.source,
            *(text for match in example.matches for text in (match.source, match.target)),
        ]
        key = tuple(map(_as_seen, texts)), tuple(match.similarity for match in example.matches), name
        with self._lock:
            if entry := self._held.get(key):
                return cast(T, entry[0])
        output, size = make(), max(_LEAST, sum(len(part) for text in key[0][:3] for part in text))
        if size <= _ROOM:
            with self._lock:
                self._held[key] = output, size
        return output


def _as_seen(text: Text) -> tuple[str | tuple[str, int, str], ...]:
    """The text without its symbols' handles, which are the caller's own and may not be hashable."""
    return tuple(part if isinstance(part, str) else (*part.key, part.text) for part in text)


class Runtime:
    """A model with a trained adapter; or without `has_heads`, a bare backbone, for sources with no match."""

    def __init__(
        self, engine: Engine, config: ModelConfig, has_heads: bool = True, shortlist: Shortlist | None = None
    ) -> None:
        self.engine, self.config, self.has_heads = engine, config, has_heads
        self.vocabulary = engine.vocabulary
        self.formatter = Formatter(engine.vocabulary, config.task, config.source_diff)
        self._mask = VocabularyMask(engine.vocabulary, not has_heads, shortlist)
        self._recent = _Recent()

    def with_task(self, task: str) -> "Runtime":
        """The same weights, under another prefix."""
        other = copy.copy(self)
        other.config, other._recent = replace(self.config, task=task), _Recent()
        other.formatter = Formatter(self.vocabulary, task, self.config.source_diff)
        return other

    def lanes(self) -> tuple[int, "Runtime"]:
        """How many batches are best run at once, and the runtime that they share."""
        narrow = copy.copy(self)
        count, narrow.engine = self.engine.lanes()
        return count, narrow

    def encode(self, examples: Sequence[Example]) -> EncoderOutput:
        """Encodes a batch. A lone example's output is kept, as it comes again with each typed word."""
        with self.engine.scope():
            if len(examples) == 1:
                return self.once(examples[0], "encoded", lambda: self._encode(examples))
            return self._encode(examples)

    def once(self, example: Example, name: Hashable, make: Callable[[], T]) -> T:
        """What `make` gives, which is kept for a while under the example and a name."""
        return self._recent.get(example, name, make) if self.engine.frozen else make()

    def _encode(self, examples: Sequence[Example]) -> EncoderOutput:
        encodings = [self.formatter.encoding(e.source, e.matches[0] if e.matches else None) for e in examples]
        bias = self._bias([(e.source, *(match.target for match in e.matches[:1])) for e in examples])
        return EncoderOutput(self.engine, self.engine.encode(encodings), bias)

    def _bias(self, rows: Sequence[Sequence[Text]]) -> Array:
        """Each row is a source, then the targets of its matches. [rows, vocabulary]"""
        return self.engine.word_bias(np.stack([self._mask.bias(*texts) for texts in rows]))


def split(packed: Array, sizes: Iterable[int]) -> list[Array]:
    return [packed[start:end] for start, end in pairwise([0, *accumulate(sizes)])]


def _starts(drafts: dict[int, list[int]]) -> list[int]:
    """Where each draft begins in a bidirectional pass, which adds a start and an end token to it."""
    return [0, *accumulate(len(ids) + 2 for ids in drafts.values())][:-1]
