"""The thin layer between the edit loop and an engine.

Inference mode and autocast belong to a thread, and the loop may resume on any thread, so each call
enters them afresh.
"""

from collections.abc import Callable, Sequence
from functools import wraps
from itertools import accumulate
from typing import Concatenate, NamedTuple, ParamSpec, Protocol, TypeVar

from torch import Tensor

from nat_core.decoding.recent import Recent
from nat_core.decoding.word_bias import WordBias
from nat_core.encoding import Formatter
from nat_core.engines.eager import EagerEngine
from nat_core.engines.engine import Context, Engine
from nat_core.example import Example
from nat_core.folder import ModelConfig
from nat_core.model import TmLevT


class _Driver(Protocol):
    engine: Engine


Owner = TypeVar("Owner", bound=_Driver)
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def inference(
    method: Callable[Concatenate[Owner, Arguments], Result],
) -> Callable[Concatenate[Owner, Arguments], Result]:
    @wraps(method)
    def wrapped(self: Owner, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        with self.engine.scope():
            return method(self, *args, **kwargs)

    return wrapped


class Verdict(NamedTuple):
    deletions: list[float]  # for each token, the probability that it should go
    gaps: list[int]  # slots before each token, and after the last


class Reading:
    """A batch of examples, encoded once. Rows are named by their places in that batch."""

    def __init__(self, model: TmLevT | Engine, encoded: Context, bias: Tensor) -> None:
        self.engine, self.encoded, self.bias = _engine(model), encoded, bias
        self._verdicts: dict[int, tuple[list[int], Verdict]] = {}

    @property
    def model(self) -> TmLevT:
        return self.engine.model

    @inference
    def judge(self, drafts: dict[int, list[int]]) -> dict[int, Verdict]:
        """Both heads read one pass, so a draft that lost nothing to deletion is not read twice."""
        known = self._verdicts.copy()
        fresh = {row: ids for row, ids in drafts.items() if known.get(row, (None,))[0] != ids}
        if fresh:
            states = self.engine.survey([*fresh.values()], self.encoded.select([*fresh]))
            deletions, gaps = self.engine.heads(states)
            for (row, ids), start in zip(fresh.items(), _starts(fresh), strict=True):
                end = start + 1 + len(ids)
                known[row] = ids, Verdict(deletions[start + 1 : end], gaps[start + 1 : end + 1])
            self._verdicts = known
        return {row: known[row][1] for row in drafts}

    @inference
    def slots(self, drafts: dict[int, list[int]], wanted: dict[int, list[int]]) -> list[Tensor]:
        """Log-probabilities for the slots at `wanted`. Per row: [slots, vocabulary]"""
        states = self.engine.survey([*drafts.values()], self.encoded.select([*drafts]))
        at = [
            start + place for row, start in zip(drafts, _starts(drafts), strict=True) for place in wanted[row]
        ]
        return self.words(states[at], {row: len(wanted[row]) for row in drafts})

    @inference
    def forced(self, row: int, sequences: Sequence[Sequence[int]]) -> list[Tensor]:
        """Causal log-probabilities along each of one row's candidates. Each: [tokens + 1, vocabulary]"""
        engine, rows = self.engine, len(sequences)
        runs = [[engine.vocabulary.start, *ids] for ids in sequences]
        states = engine.proceed(runs, self.encoded.select([row] * rows), engine.history(), [0] * rows)
        return [*self.words(states, {row: len(states)})[0].split_with_sizes([*map(len, runs)])]

    def scan(self, rows: Sequence[int]) -> "Scan":
        return Scan(self, rows)

    def words(self, states: Tensor, counts: dict[int, int]) -> list[Tensor]:
        owners = [row for row, count in counts.items() for _ in range(count)]
        return [*self.engine.words(states, self.bias, owners).split_with_sizes([*counts.values()])]

    def continuations(
        self, states: Tensor, counts: dict[int, int], histories: Sequence[list[int]]
    ) -> list[Tensor]:
        """As `words`, for causal states: a row's last state is that of the last token of its history."""
        return self.words(states, counts)


class Scan:
    """Causal decoding with cached keys and values. Rows that have finished leave the batch."""

    def __init__(self, reading: Reading, rows: Sequence[int]) -> None:
        self.engine, self._reading, self._rows = reading.engine, reading, [*rows]
        self._encoded = reading.encoded.select(rows)
        self._history = self.engine.history()

    @inference
    def advance(self, histories: dict[int, list[int]], offsets: Sequence[int]) -> list[Tensor]:
        """Reads each history from its offset on, and predicts the token after each one that it read."""
        if [*histories] != self._rows:
            staying = [self._rows.index(row) for row in histories]
            self._rows, self._encoded = [*histories], self._encoded.select(staying)
            self._history.keep(staying)
        runs = [history[offset:] for history, offset in zip(histories.values(), offsets, strict=True)]
        states = self.engine.proceed(runs, self._encoded, self._history, offsets)
        counts = dict(zip(histories, map(len, runs), strict=True))
        return self._reading.continuations(states, counts, [*histories.values()])


class Runtime:
    """A model with a trained adapter. Given as a torch module, it is run as it is."""

    has_heads = True

    def __init__(self, model: TmLevT | Engine, config: ModelConfig) -> None:
        self.engine, self.config, self.vocabulary = _engine(model), config, model.vocabulary
        self.formatter = Formatter(model.vocabulary, config.task, config.source_diff)
        self.word_bias = WordBias(model.vocabulary, model.device, untrained=not self.has_heads)
        self.recent = Recent[Reading]()

    @property
    def model(self) -> TmLevT:
        return self.engine.model

    @inference
    def read(self, examples: Sequence[Example]) -> Reading:
        """A lone example's reading is kept, as it comes again with each word that the translator types."""
        if len(examples) == 1 and self.engine.frozen:
            return self.recent.get(examples[0], lambda: self._read(examples))
        return self._read(examples)

    def _read(self, examples: Sequence[Example]) -> Reading:
        encodings = [self.formatter.encoding(e.source, e.matches[0] if e.matches else None) for e in examples]
        bias = self.word_bias.rows([(e.source, *(match.target for match in e.matches[:1])) for e in examples])
        return Reading(self.engine, self.engine.encode(encodings), bias)


def _engine(model: TmLevT | Engine) -> Engine:
    return model if isinstance(model, Engine) else EagerEngine(model)


def _starts(drafts: dict[int, list[int]]) -> list[int]:
    """In a survey, where each draft has a start and an end token."""
    return [0, *accumulate(len(ids) + 2 for ids in drafts.values())][:-1]
