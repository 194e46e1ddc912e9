"""Word alignment: which words of a source and of its target translate each other.

Both directions are trained at once, and a link counts as far as the two agree on it (Liang, Taskar and
Klein, 2006). The first rounds are IBM model 1 with a pull towards the diagonal. The last are a hidden Markov
model, in which neighbours tend to stay neighbours: that is what places articles and prepositions.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tm_store.alignment.words import Keys

Floats = NDArray[np.float32]
Integers = NDArray[np.integer]

MAX_WORDS = 200  # of a side. Longer units are not aligned, as the cost grows with the square.
LINKS = 2  # that are kept for each target word

_LINKED, _SEEN = np.uint64(0), np.uint64(1)  # in place of a stem: all of a word's links; its occurrences
_CHUNK_CELLS = 9_000_000  # trained on together. With padding, their places must fit in `_PLACE_BITS`.
_PLACE_BITS = 24
_BATCH_CELLS = 200_000
_LEAST_COUNT = 0.08  # of a pair that stays in the table
_UNALIGNED = 0.1  # the chance that a word translates nothing
_SAME, _COGNATE = 1.0, 0.25  # counts that a pair is given for its spelling
_UNSEEN, _DAMPING = 2e-4, 0.3  # added to a pair's count and to a word's


@dataclass(frozen=True)
class Table:
    """How often each pair of stems was linked. Tables add up."""

    keys: Keys  # sorted: a source's stem in the upper half, a target's in the lower
    counts: Floats

    @classmethod
    def summed(cls, keys: Sequence[Keys], counts: Sequence[Floats]) -> "Table":
        unique, places = np.unique(np.concatenate([np.zeros(1, np.uint64), *keys]), return_inverse=True)
        return cls(unique, np.bincount(places, np.concatenate([[0], *counts])).astype(np.float32))

    def get(self, keys: Keys) -> Floats:
        places = self.keys.searchsorted(keys)
        found: Floats = self.counts.take(places, mode="clip") * (self.keys.take(places, mode="clip") == keys)
        return found


def _pairs(source: Keys | np.uint64, target: Keys | np.uint64) -> Keys:
    return np.asarray(source << np.uint64(32) | target)


def _count(tables: Sequence[Table], keys: Keys) -> Floats:
    return sum((table.get(keys) for table in tables), np.zeros(keys.shape, np.float32))


def _spelling(source: Keys, target: Keys) -> Floats:
    difference = source ^ target
    same: Floats = (difference == 0) * np.float32(_SAME - _COGNATE)
    same += (difference < 1 << 16) * np.float32(_COGNATE)
    return same


class Counts(NamedTuple):
    """What the tables hold of some source words and some target words."""

    links: Floats  # [source, target]
    source_links: Floats
    target_links: Floats
    source_seen: Floats
    target_seen: Floats
    words: float  # in all the sources

    @classmethod
    def of(cls, tables: Sequence[Table], source: Keys, target: Keys) -> "Counts":
        rows, columns = (np.concatenate([[_LINKED, _SEEN], side]) for side in (source, target))
        found = _count(tables, _pairs(rows[:, None], columns))
        links = found[2:, 2:] + _spelling(source[:, None], target)
        return cls(links, found[2:, 0], found[0, 2:], found[2:, 1], found[1, 2:], float(found[1, 1]))

    def alignment(self) -> Floats:
        """The weight of each link, if the words are those of a sentence and its translation."""
        if not self.links.size:
            return self.links
        rows = (
            self.source_links[None],
            self.target_links[None],
            self.source_seen[None],
            self.target_seen[None],
        )
        batch = _Batch(np.ones((1, *self.links.shape), np.bool_), self.links[None], *rows, self.words)
        return batch.posteriors(markov=True)[0]  # type: ignore[no-any-return]


class _Batch(NamedTuple):
    """`Counts` for sentence pairs of like length, padded: [pairs, source words, target words]"""

    real: NDArray[np.bool_]
    links: Floats
    source_links: Floats
    target_links: Floats
    source_seen: Floats
    target_seen: Floats
    words: float

    def posteriors(self, markov: bool) -> Floats:
        links = (self.links + np.float32(_UNSEEN)) * self.real
        if not markov:
            links *= _diagonal(self.real)
        forward = links / (self.source_links + np.float32(_DAMPING))[:, :, None]
        backward = links / (self.target_links + np.float32(_DAMPING))[:, None, :]
        # A frequent word is the likeliest to translate nothing.
        spare_source, spare_target = (
            (seen + 1) * np.float32(_UNALIGNED / (self.words + 1000))
            for seen in (self.source_seen, self.target_seen)
        )
        if markov:
            forward = _markov(forward.transpose(2, 0, 1), spare_target.T).transpose(1, 2, 0)
            backward = _markov(backward.transpose(1, 0, 2), spare_source.T).transpose(1, 0, 2)
        else:
            forward /= (forward.sum(1) + spare_target)[:, None, :]
            backward /= (backward.sum(2) + spare_source)[:, :, None]
        agreed: Floats = np.sqrt(forward * backward)
        return agreed


def _diagonal(real: NDArray[np.bool_]) -> Floats:
    rows, columns = (
        (np.arange(side.shape[1], dtype=np.float32) + 0.5) * 3 / side.sum(1, dtype=np.float32)[:, None]
        for side in (real[:, :, 0], real[:, 0, :])
    )
    pull: Floats = np.exp(-np.abs(rows[:, :, None] - columns[:, None, :])) * np.float32(2 / real.shape[1])
    return pull


@cache
def _jumps(length: int) -> Floats:
    """The chance of going from each place to each other. The first row is for a sentence's first word."""
    jump = np.arange(length) - np.arange(-1, length)[:, None]
    weights = 0.06 * np.exp(-np.abs(jump - 1) / 2.5) + 0.004 + 0.45 * (jump == 1) + 0.05 * (jump == 0)
    return (weights / weights.sum(1, keepdims=True)).astype(np.float32)  # type: ignore[no-any-return]


def _markov(emitted: Floats, spare: Floats) -> Floats:
    """Forward and backward over [steps, pairs, places]. A word that translates nothing keeps the place."""
    emitted, spare = np.ascontiguousarray(emitted), spare[:, :, None]
    steps, pairs, places = emitted.shape
    jumps, ones = _jumps(places)[1:], np.ones((places, 1), np.float32)
    linked, scales = np.empty_like(emitted), np.empty((steps, pairs, 1), np.float32)
    at = reached = np.tile(_jumps(places)[0], (pairs, 1))
    for step in range(steps):
        at = np.multiply(reached, emitted[step], out=linked[step]) + at * spare[step]
        at /= np.matmul(at, ones, out=scales[step])
        reached = at @ jumps
    emitted, spare, rest = emitted / scales, spare / scales, np.ones((pairs, places), np.float32)
    for step in reversed(range(steps)):
        linked[step] *= rest
        rest = (rest * emitted[step]) @ jumps.T + rest * spare[step]
    return linked / scales


class Sentences(NamedTuple):
    """One side of many units."""

    stems: NDArray[np.uint32]
    starts: Integers
    lengths: Integers

    def padded(self, units: Integers) -> tuple[Integers, NDArray[np.bool_]]:
        """The places of these units' words, a row for each unit, and which of those are not padding."""
        columns = np.arange(self.lengths[units].max())
        real = columns < self.lengths[units, None]
        return (self.starts[units, None] + columns) * real, real


class Links(NamedTuple):
    """For each target word, the source words of its strongest links: [words, LINKS]"""

    places: NDArray[np.uint8]  # in the unit's source
    weights: NDArray[np.uint8]  # out of 255


def align(source: Sentences, target: Sentences, known: Sequence[Table] = ()) -> tuple[Table, Links]:
    """Learns a table from the units, beside those that are `known`, and links each unit's words."""
    links = Links(*np.zeros((2, len(target.stems), LINKS), np.uint8))
    table = Table.summed([], [])
    cells = source.lengths.astype(np.int64) * target.lengths
    units = np.flatnonzero((cells > 0) & (np.maximum(source.lengths, target.lengths) <= MAX_WORDS))
    chunks = -(-int(cells[units].sum()) // _CHUNK_CELLS)
    for number in range(chunks):
        # Each chunk is a sample of the whole, so the later ones begin with most of their words known.
        rounds = (False, False, False, True, True) if number == 0 else (False, True)
        keys, counts = _Chunk(source, target, units[number::chunks], [*known, table]).train(rounds, links)
        table = Table.summed([table.keys, keys], [table.counts, counts])
    return table, links


class _Side:
    """One side of a chunk, with its stems numbered from 1. Padding is 0."""

    def __init__(self, sentences: Sentences, batches: Sequence[Integers]) -> None:
        self.places, self.real = zip(*map(sentences.padded, batches), strict=True)
        stems = [sentences.stems[places] * real for places, real in zip(self.places, self.real, strict=True)]
        self.stems = np.unique(np.concatenate([[0], *(batch.ravel() for batch in stems)])).astype(np.uint64)
        self.ids = [self.stems.searchsorted(batch.astype(np.uint64)) for batch in stems]
        self.seen = np.bincount(np.concatenate([ids.ravel() for ids in self.ids]), minlength=len(self.stems))
        self.seen[0] = 0


class _Chunk:
    """Units that are trained on together, with a number for each pair of stems that meet in one."""

    def __init__(self, source: Sentences, target: Sentences, units: Integers, known: Sequence[Table]) -> None:
        batches = [*_batches(source, target, units)]
        self._source, self._target, self._known = _Side(source, batches), _Side(target, batches), known
        self._shapes = [
            (*s.shape, t.shape[1]) for s, t in zip(self._source.ids, self._target.ids, strict=True)
        ]
        self._ends = np.cumsum([np.prod(shape) for shape in self._shapes])
        width, bits = len(self._target.stems), max(_PLACE_BITS, int(self._ends[-1]).bit_length())
        # To sort the pairs with their places in the low bits is several times quicker than `np.unique`.
        packed = np.arange(self._ends[-1], dtype=np.int64)
        for cells, s, t in zip(self._split(packed), self._source.ids, self._target.ids, strict=True):
            cells += (s * width << bits)[:, :, None] + (t << bits)[:, None, :]
        packed.sort()
        places = (packed & (1 << bits) - 1).astype(np.int32)
        packed >>= bits
        first = np.concatenate([[True], packed[1:] != packed[:-1]])
        self._rows, self._columns = (side.astype(np.int32) for side in np.divmod(packed[first], width))
        del packed
        self._pairs = np.empty(len(places), np.int32)
        self._pairs[places] = first.cumsum(dtype=np.int32) - 1

    def _split(self, cells: Integers) -> Iterator[Integers]:
        for some, shape in zip(np.split(cells, self._ends[:-1]), self._shapes, strict=True):
            yield some.reshape(shape)

    def train(self, rounds: Sequence[bool], links: Links) -> tuple[Keys, Floats]:
        """Takes the rounds, of which those that are true are Markov's. Returns the entries of a table."""
        source, target, known = self._source, self._target, self._known
        keys = _pairs(source.stems[self._rows], target.stems[self._columns])
        prior = _count(known, keys) + _spelling(source.stems[self._rows], target.stems[self._columns])
        margins = [
            _pairs(source.stems, _LINKED),
            _pairs(_LINKED, target.stems),
            _pairs(source.stems, _SEEN),
            _pairs(_SEEN, target.stems),
            _pairs(_SEEN, np.array([_SEEN])),
        ]
        before = [_count(known, margin) for margin in margins]
        counts = np.full(len(keys), 0.0, np.float32)
        own = self._margins(counts)
        for number, markov in enumerate(rounds):
            pairs = prior + counts + np.float32(0.03 if number == 0 else 0)
            rows, columns, in_source, in_target, words = (a + b for a, b in zip(before, own, strict=True))
            counts = np.zeros(len(keys), np.float32)
            for at, cells in enumerate(self._split(self._pairs)):
                s, t = source.ids[at], target.ids[at]
                real = source.real[at][:, :, None] & target.real[at][:, None, :]
                batch = _Batch(
                    real, pairs.take(cells), rows[s], columns[t], in_source[s], in_target[t], words[0]
                )
                weights = batch.posteriors(markov)
                telling = weights > 0.004
                np.add.at(counts, cells[telling], weights[telling])
                if number == len(rounds) - 1:
                    _keep_links(weights, target.places[at], target.real[at], links)
            own = self._margins(counts)
        kept = counts >= _LEAST_COUNT
        return np.concatenate([keys[kept], *margins]), np.concatenate([counts[kept], *own])

    def _margins(self, counts: Floats) -> list[Floats]:
        source, target = self._source, self._target
        margins = [
            np.bincount(self._rows, counts, len(source.stems)),
            np.bincount(self._columns, counts, len(target.stems)),
            source.seen,
            target.seen,
            source.seen.sum(keepdims=True),
        ]
        return [margin.astype(np.float32) for margin in margins]


def _batches(source: Sentences, target: Sentences, units: Integers) -> Iterator[Integers]:
    """Groups of units whose sources differ in length by under a fifth, as do their targets."""
    rows, columns = ((np.log(side.lengths[units] + 4) / np.log(1.2)).astype(int) for side in (source, target))
    kinds = rows * 100 + columns
    for kind in np.unique(kinds):
        alike = units[kinds == kind]
        cells = len(alike) * int(source.lengths[alike[0]]) * int(target.lengths[alike[0]])
        yield from np.array_split(alike, -(-cells // _BATCH_CELLS))


def _keep_links(weights: Floats, places: Integers, real: NDArray[np.bool_], links: Links) -> None:
    by_word, words = weights.transpose(0, 2, 1)[real], places[real]
    for rank in range(LINKS):
        best = np.arange(len(words)), by_word.argmax(1)
        links.places[words, rank], links.weights[words, rank] = best[1], by_word[best].clip(0, 1) * 255
        by_word[best] = 0


def project(own: Floats, foreign: Floats) -> tuple[Integers, Integers, Floats, Floats]:
    """Finds the run of target words that translates some source words, for each row.

    `own` and `foreign` have each target word's links to those words and to the others. Returns each run's
    start and end, the share of all that weight which agrees with it, and its own weight.
    """
    rows, sums = np.arange(len(own)), np.zeros((3, len(own), own.shape[1] + 1), np.float32)
    np.cumsum([own - foreign - np.float32(0.02), own, foreign], axis=2, out=sums[:, :, 1:])
    ends = (sums[0] - np.minimum.accumulate(sums[0], axis=1)).argmax(1)
    starts = np.where(np.arange(sums.shape[2]) <= ends[:, None], sums[0], np.inf).argmin(1)
    _, inside, intruding = sums[:, rows, ends] - sums[:, rows, starts]
    return starts, ends, inside / (sums[1, :, -1] + intruding + np.float32(0.05)), inside
