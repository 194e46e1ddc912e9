"""The CPU engine, which feeds int8 graphs to ONNX Runtime.

All else here is NumPy. torch takes seconds and hundreds of megabytes to import, and its threads would spin on
the cores that the graphs need.
"""

import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import onnxruntime
import psutil
from numpy.typing import NDArray
from onnxruntime import InferenceSession, OrtAllocatorType, OrtArenaCfg, OrtMemoryInfo, OrtMemType

from nat_core.engines.engine import NEVER, Engine, Floats, Ids
from nat_core.model.encoding import Encoding
from nat_core.model.shortlist import Shortlist
from nat_core.model.vocabulary import Vocabulary

Places = NDArray[np.int64]

_EMBEDDINGS, _TABLES = "embeddings.npy", "tables.npz"
_HIDDEN = np.float32(-1e9)
_WORD_STATES = 48  # scored at once, as the graph makes several copies of each one's scores
_MOST_THREADS = 8  # a pass is too small to share among more
_MOST_LANES = 6  # more would only wait for Python
_ARENA_KEPT = 16 << 20  # bytes

onnxruntime.disable_telemetry_events()
# The graphs that run most often share an arena. Each pass frees all of it but a first region, which is enough
# for a translator's repair.
onnxruntime.create_and_register_allocator(
    OrtMemoryInfo("Cpu", OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, OrtMemType.DEFAULT),
    OrtArenaCfg({"initial_chunk_size_bytes": _ARENA_KEPT}),
)
_SHRINKING = onnxruntime.RunOptions()
_SHRINKING.add_run_config_entry("memory.enable_memory_arena_shrinkage", "cpu:0")


def usable_threads() -> int:
    """One for each core that the process may use, or as many as `OMP_NUM_THREADS` says."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else _MOST_THREADS
    cores = min(psutil.cpu_count(logical=False) or 1, allowed)
    return min((asked.isdecimal() and int(asked)) or cores, _MOST_THREADS)


def open_session(graph: Path | bytes, threads: int = 1, in_arena: bool = False) -> InferenceSession:
    """A session that is set up for many short passes. Outputs that are kept would pin the arena's regions."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.enable_mem_pattern = False  # It plans for a shape that comes again, and few do.
    options.enable_cpu_mem_arena = False  # One of its own would keep the memory of its largest pass for good.
    options.add_session_config_entry("session.use_env_allocators", str(int(in_arena)))
    # The graphs are fused already, and the search for more would take a third of their loading.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 3
    # Each graph has its own threads, which would go on spinning while the next graph runs.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return InferenceSession(
        graph if isinstance(graph, bytes) else str(graph), options, ["CPUExecutionProvider"]
    )


@dataclass(frozen=True)
class Tables:
    """What the graphs take ready-made: embeddings, and the position bias for each distance."""

    embeddings: NDArray[np.float16]  # mapped from its file, so pieces that are never used take no memory
    shortlist: Shortlist
    logit_bias: Floats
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
            width = embedded.shape[1]
            angles = positions[:, None] * 10_000.0 ** (-np.arange(0, width, 2) / width)
            embedded += np.hstack([np.sin(angles), np.cos(angles)]).astype(np.float32)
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


class _WordBias(NamedTuple):
    """Over the pieces that a batch may write: the shortlist, and then some others."""

    ids: Places
    others: Floats  # their embeddings: [width, others]
    values: Floats  # [rows, ids]


class Int8Engine(Engine):
    def __init__(self, folder: Path, vocabulary: Vocabulary, threads: int = 0) -> None:
        self._folder, self._threads = folder, threads or usable_threads()
        self._narrow: Int8Engine | None = None
        self.vocabulary = vocabulary
        self._tables = Tables.read(folder)
        self._encoder, self._decoder, self._heads, self._words = (
            open_session(folder / f"{name}.onnx", self._threads, in_arena=name in ("decoder", "words"))
            for name in ("encoder", "decoder", "heads", "words")
        )
        self._source_names = [output.name for output in self._encoder.get_outputs()]
        pasts = [given for given in self._decoder.get_inputs() if given.name.startswith("past_")]
        self._past_names = [past.name for past in pasts]
        self._no_past = np.zeros((0, pasts[0].shape[1]), np.float32)

    def lanes(self) -> tuple[int, Engine]:
        # The folder is gone if it was only a scratch one, or has been pruned since.
        if self._narrow is None and self._threads > 1 and self._folder.is_dir():
            self._narrow = Int8Engine(self._folder, self.vocabulary, threads=1)
        return (min(self._threads, _MOST_LANES), self._narrow) if self._narrow else (1, self)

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

    def decode_bidirectional(self, drafts: Ids, source: Int8SourceCache) -> Floats:
        framed = [[self.vocabulary.start, *draft, self.vocabulary.end] for draft in drafts]
        return self._decode(framed, source, self.new_cache(), [0] * len(drafts), causal=False)

    def new_cache(self) -> Int8TargetCache:
        return Int8TargetCache([self._no_past] * len(self._past_names), [])

    def decode_causal(
        self, runs: Ids, source: Int8SourceCache, target: Int8TargetCache, offsets: Sequence[int]
    ) -> Floats:
        return self._decode(runs, source, target, offsets, causal=True)

    def heads(self, states: Floats) -> tuple[list[float], list[int]]:
        deletions, gaps = self._heads.run(None, {"pairs": np.hstack([np.roll(states, 1, 0), states])})
        return deletions[:, 0].tolist(), (gaps.cumsum(1) < 0.5).sum(1).tolist()

    def word_bias(self, bias: Floats) -> _WordBias:
        tables = self._tables
        others = np.flatnonzero((bias > NEVER).any(0) & ~tables.shortlist)
        ids = np.concatenate([np.flatnonzero(tables.shortlist), others])
        embeddings = np.ascontiguousarray(tables.embeddings[others].T, np.float32)
        return _WordBias(ids, embeddings, (bias + tables.logit_bias).take(ids, 1))

    def log_probs(self, states: Floats, bias: _WordBias, owners: Sequence[int]) -> Floats:
        rows = np.array(owners, np.int64)
        scores = np.full((len(rows), len(self.vocabulary)), NEVER, np.float32)
        for start in range(0, len(rows), _WORD_STATES):
            some = slice(start, start + _WORD_STATES)
            feed = {"states": states[some], "others": bias.others, "bias": bias.values, "owners": rows[some]}
            for whole, found in zip(scores[some], self._words.run(None, feed, _SHRINKING)[0], strict=True):
                whole[bias.ids] = found  # Row by row, it is three times as fast for a few.
        return scores

    def _decode(
        self, runs: Ids, source: Int8SourceCache, past: Int8TargetCache, offsets: Sequence[int], causal: bool
    ) -> Floats:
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
        states, *held = self._decoder.run(None, feed, _SHRINKING)
        past.arrays = [array.reshape(-1, array.shape[2]) for array in held]
        past.starts = [seat * keys for seat in seats]
        found: Floats = states
        return found


def _padding_bias(lengths: Sequence[int]) -> Floats:
    """[rows, 1, 1, width]"""
    beyond = np.arange(max(lengths)) >= np.array(lengths)[:, None]
    return np.where(beyond, _HIDDEN, np.float32(0))[:, None, None, :]
