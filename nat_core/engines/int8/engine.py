"""The CPU engine, which feeds int8 graphs to ONNX Runtime.

All else here is NumPy: torch's threads would spin on the cores that the graphs need.
"""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Self

import numpy as np
import onnxruntime
import torch
from numpy.typing import NDArray
from onnxruntime import InferenceSession
from torch import Tensor

from nat_core.engines.engine import Engine, Ids
from nat_core.model.backbone.transformer import bucket, sinusoids
from nat_core.model.encoding import Encoding
from nat_core.model.levt import TmLevT
from nat_core.model.vocabulary import Vocabulary

Floats = NDArray[np.float32]
Places = NDArray[np.int64]

_EMBEDDINGS, _TABLES = "embeddings.npy", "tables.npz"
_HIDDEN = np.float32(-1e9)
_WORD_STATES = 48  # scored at once, as the graph makes several copies of each one's scores
_MOST_THREADS = 8  # a pass is too small to share among more
_MOST_LANES = 6  # more would only wait for Python

onnxruntime.disable_telemetry_events()


def usable_threads() -> int:
    return min(torch.get_num_threads(), _MOST_THREADS)


def open_session(graph: Path | bytes, threads: int = 1) -> InferenceSession:
    """A session that is set up for many short passes."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.enable_mem_pattern = False  # It plans for a shape that comes again, and few do.
    options.enable_cpu_mem_arena = False  # It would keep the memory of its largest pass for good.
    options.log_severity_level = 3
    # Each graph has its own threads, which would go on spinning while the next graph runs.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return InferenceSession(
        graph if isinstance(graph, bytes) else str(graph), options, ["CPUExecutionProvider"]
    )


@cache
def weight_levels() -> int:
    """The largest int8 weight. x86 without VNNI adds pairs of products in 16 bits, which costs a bit."""
    from nat_core.engines.int8.export import Graph

    graph, ones = Graph(127), np.ones((8, 64), np.float32)
    product = graph.product(graph.quantise(graph.input("states", ones.shape)), torch.ones(64, 64))
    (sums,) = open_session(graph.serialise({"sums": product})).run(None, {"states": ones})
    return 127 if np.allclose(sums, 64, rtol=0.01) else 63


@dataclass(frozen=True)
class Tables:
    """What the graphs take ready-made: embeddings, and the position bias for each distance."""

    embeddings: NDArray[np.float16]  # mapped from its file, so pieces that are never used take no memory
    embedding_scale: Floats
    input_marks: Floats
    output_marks: Floats
    looks_ahead: Floats
    has_sinusoids: NDArray[np.bool_]
    # [heads, 2 * reach + 1], by how far the key is ahead of the query. Beyond the reach nothing changes.
    encoder_bias: Floats
    survey_bias: Floats  # of the bidirectional pass; cached tables hold it under this name
    causal_bias: Floats

    @classmethod
    def of(cls, model: TmLevT) -> Self:
        embeddings, encoder, architecture = model.embeddings, model.encoder, model.encoder.architecture
        reach, half = architecture.max_distance, architecture.buckets // 2
        ahead = torch.arange(-reach, reach + 1)
        encoder_bias = torch.zeros(architecture.heads, len(ahead))
        if encoder.distances is not None:
            encoder_bias = encoder.distances[bucket(ahead.abs(), half, reach) + half * (ahead > 0)].T
        tensors = {
            "embeddings": torch.cat([embeddings.table.half(), embeddings.added().half()]),
            "embedding_scale": torch.tensor(architecture.embedding_scale),
            "input_marks": embeddings.spread * model.input_marks,
            "output_marks": model._output_spread * model.output_marks,
            "looks_ahead": embeddings.spread * model.looks_ahead,
            "has_sinusoids": torch.tensor(encoder.distances is None),
            "encoder_bias": encoder_bias,
            "survey_bias": model.decoder._position_bias(ahead[None, None], causal=False)[0, :, 0],
            "causal_bias": model.decoder._position_bias(ahead[None, None], causal=True)[0, :, 0],
        }
        return cls(**{name: tensor.detach().contiguous().numpy() for name, tensor in tensors.items()})

    @classmethod
    def read(cls, folder: Path) -> Self:
        with np.load(folder / _TABLES) as tables:
            return cls(np.asarray(np.load(folder / _EMBEDDINGS, mmap_mode="r")), **tables)

    def write(self, folder: Path) -> None:
        tables = asdict(self)
        np.save(folder / _EMBEDDINGS, tables.pop("embeddings"))
        np.savez(folder / _TABLES, **tables)

    def embed(self, ids: list[int], shift: Floats | float, positions: Places) -> Floats:
        embedded: Floats = (self.embeddings[ids].astype(np.float32) + shift) * self.embedding_scale
        if self.has_sinusoids:
            embedded += sinusoids(torch.from_numpy(positions), embedded.shape[1]).numpy()
        return embedded


def position_bias(table: Floats, offset: int, queries: int, keys: int) -> Floats:
    """For queries that begin at `offset`. A view of one line of the table: [heads, queries, keys]"""
    reach = table.shape[1] // 2
    line = table.take(np.arange(reach - offset - queries + 1, reach - offset + keys), axis=1, mode="clip")
    heads, step = line.strides
    start = line[:, queries - 1 :]
    return np.lib.stride_tricks.as_strided(start, (len(line), queries, keys), (heads, -step, step))


class _Layout:
    """Where packed tokens stand when each row is padded, and put in its seat."""

    def __init__(self, lengths: Sequence[int], seats: Sequence[int]) -> None:
        sizes, self.width = np.array(lengths), max(lengths)
        self.starts = sizes.cumsum() - sizes
        self.columns: Places = np.arange(sum(lengths)) - self.starts.repeat(sizes)
        self.packing: Places = (np.array(seats) * self.width).repeat(sizes) + self.columns
        self.padding = np.zeros((len(sizes), self.width), np.int64)
        self.padding.reshape(-1)[self.packing] = np.arange(len(self.packing))


class _Sources:
    """Each layer's keys and values, [seats, heads, length, head_width], and last the bias for padding."""

    def __init__(self, arrays: list[Floats]) -> None:
        self._arrays = arrays
        self._seated = [*range(len(arrays[0]))]

    def front(self, rows: Sequence[int]) -> tuple[list[Floats], list[int]]:
        """These rows alone, and the seat of each. They change places with the others, to copy little."""
        seated, wanted = self._seated, set(rows)
        if len(wanted) < len(rows):
            return [array[[*map(seated.index, rows)]] for array in self._arrays], [*range(len(rows))]
        free = (seat for seat in range(len(rows)) if seated[seat] not in wanted)
        for back in range(len(rows), len(seated)):
            if seated[back] in wanted:
                seat = next(free)
                seated[seat], seated[back] = seated[back], seated[seat]
                for array in self._arrays:
                    array[[seat, back]] = array[[back, seat]]
        return [array[: len(rows)] for array in self._arrays], [*map(seated.index, rows)]


@dataclass(frozen=True)
class Int8SourceCache:
    sources: _Sources
    rows: Sequence[int]

    def select(self, rows: Sequence[int]) -> "Int8SourceCache":
        return Int8SourceCache(self.sources, [self.rows[row] for row in rows])


@dataclass
class Int8TargetCache:
    arrays: list[Floats]  # each layer's keys and values: [tokens, width]
    starts: list[int]  # where each row's begin

    def keep(self, rows: Sequence[int]) -> None:
        self.starts = [self.starts[row] for row in rows] if self.starts else []


class Int8Engine(Engine):
    device = torch.device("cpu")

    def __init__(
        self, folder: Path, vocabulary: Vocabulary, load_model: Callable[[], TmLevT], threads: int = 0
    ) -> None:
        self._folder, self._threads = folder, threads or usable_threads()
        self._narrow: Int8Engine | None = None
        self.vocabulary, self._load_model = vocabulary, load_model
        self._tables = Tables.read(folder)
        self._encoder, self._decoder, self._heads, self._words = (
            open_session(folder / f"{name}.onnx", self._threads)
            for name in ("encoder", "decoder", "heads", "words")
        )
        self._source_names = [output.name for output in self._encoder.get_outputs()]
        pasts = [given for given in self._decoder.get_inputs() if given.name.startswith("past_")]
        self._past_names = [past.name for past in pasts]
        self._no_past = np.zeros((0, pasts[0].shape[1]), np.float32)

    @cached_property
    def model(self) -> TmLevT:
        return self._load_model()

    def lanes(self) -> tuple[int, Engine]:
        # The folder is gone if it was only a scratch one, or has been pruned since.
        if self._narrow is None and self._threads > 1 and self._folder.is_dir():
            self._narrow = Int8Engine(self._folder, self.vocabulary, self._load_model, threads=1)
        return (min(self._threads, _MOST_LANES), self._narrow) if self._narrow else (1, self)

    def scope(self) -> AbstractContextManager[object]:
        return torch.inference_mode()

    def encode(self, encodings: Sequence[Encoding]) -> Int8SourceCache:
        tables, lengths = self._tables, [len(encoding.ids) for encoding in encodings]
        layout = _Layout(lengths, range(len(lengths)))
        ids = [token for encoding in encodings for token in encoding.ids]
        marks = np.array([mark for encoding in encodings for mark in encoding.marks])
        hidden = _padding_bias(lengths)
        feed = {
            "embedded": tables.embed(ids, tables.input_marks[marks], layout.columns),
            "marks": tables.output_marks[marks],
            "padding": layout.padding,
            "packing": layout.packing,
            "bias": hidden + position_bias(tables.encoder_bias, 0, layout.width, layout.width),
        }
        return Int8SourceCache(_Sources([*self._encoder.run(None, feed), hidden]), range(len(lengths)))

    def decode_bidirectional(self, drafts: Ids, source: Int8SourceCache) -> Tensor:
        framed = [[self.vocabulary.start, *draft, self.vocabulary.end] for draft in drafts]
        return self._decode(framed, source, self.new_cache(), [0] * len(drafts), causal=False)

    def new_cache(self) -> Int8TargetCache:
        return Int8TargetCache([self._no_past] * len(self._past_names), [])

    def decode_causal(
        self, runs: Ids, source: Int8SourceCache, target: Int8TargetCache, offsets: Sequence[int]
    ) -> Tensor:
        return self._decode(runs, source, target, offsets, causal=True)

    def heads(self, states: Tensor) -> tuple[list[float], list[int]]:
        own = states.numpy()
        deletions, gaps = self._heads.run(None, {"pairs": np.hstack([np.roll(own, 1, 0), own])})
        return deletions[:, 0].tolist(), (gaps.cumsum(1) < 0.5).sum(1).tolist()

    def log_probs(self, states: Tensor, bias: Tensor, owners: Sequence[int]) -> Tensor:
        def scored(start: int) -> Floats:
            some = slice(start, start + _WORD_STATES)
            feed = {"states": states.numpy()[some], "bias": bias.numpy(), "owners": rows[some]}
            found: Floats = self._words.run(None, feed)[0]
            return found

        rows = np.array(owners, np.int64)
        if len(rows) <= _WORD_STATES:
            return torch.from_numpy(scored(0))
        scores = np.empty((len(rows), bias.shape[-1]), np.float32)
        for start in range(0, len(rows), _WORD_STATES):
            scores[start : start + _WORD_STATES] = scored(start)
        return torch.from_numpy(scores)

    def _decode(
        self, runs: Ids, source: Int8SourceCache, past: Int8TargetCache, offsets: Sequence[int], causal: bool
    ) -> Tensor:
        tables, lengths = self._tables, [*map(len, runs)]
        (*sources, hidden), seats = source.sources.front(source.rows)
        layout = _Layout(lengths, seats)
        keys = max(offset + length for offset, length in zip(offsets, lengths, strict=True))
        table = tables.causal_bias if causal else tables.survey_bias
        seen = np.zeros((len(runs), keys), np.int64)
        bias = np.empty((len(runs), len(table), layout.width, keys), np.float32)
        for row, (seat, offset, length) in enumerate(zip(seats, offsets, lengths, strict=True)):
            if offset:
                seen[seat, :offset] = past.starts[row] + np.arange(offset)
            seen[seat, offset : offset + length] = len(past.arrays[0]) + layout.padding[seat, :length]
            bias[seat] = position_bias(table, offset, layout.width, keys)
            bias[seat, :, :, offset + length :] = _HIDDEN
        ids = [token for run in runs for token in run]
        positions = layout.columns + np.repeat(offsets, lengths)
        feed = {
            "embedded": tables.embed(ids, 0.0 if causal else tables.looks_ahead, positions),
            "padding": layout.padding,
            "packing": layout.packing,
            "seen": seen,
            "bias": bias,
            "source_bias": hidden.repeat(layout.width, 2),
            **dict(zip(self._source_names, sources, strict=True)),
            **dict(zip(self._past_names, past.arrays, strict=True)),
        }
        states, *held = self._decoder.run(None, feed)
        past.arrays = [array.reshape(-1, array.shape[2]) for array in held]
        past.starts = [seat * keys for seat in seats]
        return torch.from_numpy(states)


def _padding_bias(lengths: Sequence[int]) -> Floats:
    """[rows, 1, 1, width]"""
    beyond = np.arange(max(lengths)) >= np.array(lengths)[:, None]
    return np.where(beyond, _HIDDEN, np.float32(0))[:, None, None, :]
