"""An exact top-k index for word edit distance.

Two segments cannot be more similar than their shared tokens over the longer length. Postings give that
bound for every segment at once. Candidates are then scored in falling order of it, until it drops under
the k-th best similarity, so the answer is that of a full scan.

Each segment also has a label, a number that the caller chooses, and a search can be held to a range of those.
"""

import json
from array import array
from collections.abc import Collection, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import islice, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

# Token sequences in a few flat arrays. A token is a number, its symbol; a slot is a sequence's place.


Integers = NDArray[np.integer]

# Work on all the tokens goes by this many at a time, so that its scratch arrays stay small.
_TOKENS_AT_ONCE = 1 << 18


@dataclass(frozen=True)
class Sequences:
    keys: Integers
    ages: Integers  # higher is newer
    marks: Integers
    labels: Integers
    lengths: Integers
    symbols: Integers  # of each sequence in turn

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def offsets(self) -> Integers:
        """Where each sequence starts in `symbols`, and where the last one ends."""
        offsets = np.zeros(len(self) + 1, dtype=np.int64)
        np.cumsum(self.lengths, out=offsets[1:])
        return offsets

    def chunks(self) -> Iterator[tuple[int, int]]:
        """Runs of slots that cover them all, each with a moderate number of tokens."""
        cuts = np.searchsorted(self.offsets, np.arange(_TOKENS_AT_ONCE, self.offsets[-1], _TOKENS_AT_ONCE))
        return pairwise(sorted({0, *cuts.tolist(), len(self)}))

    def positions(self, slots: Integers) -> Integers:
        """Where the tokens of these slots are in `symbols`, one slot after another."""
        lengths = self.lengths[slots]
        ends = np.cumsum(lengths)
        shifts: Integers = np.repeat(self.offsets[slots] - ends + lengths, lengths)
        return shifts + np.arange(len(shifts))


def by_length(parts: Sequence[tuple[Sequences, NDArray[np.bool_]]]) -> Sequences:
    """The chosen slots of all the parts together, shortest first."""

    def joined(field: str) -> Integers:
        values: Integers = np.concatenate([getattr(part, field)[chosen] for part, chosen in parts])
        narrow = values.astype(np.int32)
        return narrow if np.array_equal(narrow, values) else values

    order = np.argsort(joined("lengths"), kind="stable")
    keys, ages, marks, lengths = (joined(field)[order] for field in ("keys", "ages", "marks", "lengths"))
    labels = np.concatenate([part.labels[chosen] for part, chosen in parts])[order]
    highest = max(int(part.symbols.max(initial=0)) for part, _ in parts)
    symbols = np.zeros(max(lengths.sum(), 1), dtype=np.min_scalar_type(highest))  # `take` needs one
    result = Sequences(keys, ages, marks, labels, lengths, symbols)
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    done = 0
    for part, chosen in parts:
        for start, end in part.chunks():
            slots = start + np.flatnonzero(chosen[start:end])
            moved = result.positions(places[done : done + len(slots)])
            symbols[moved] = part.symbols[part.positions(slots)]
            done += len(slots)
    return result


# Which slots hold each term, and how many terms each slot shares with a query.
# A term is a token's k-th occurrence, so that counting shared terms intersects multisets. Rare terms have a
# list of slots. Frequent ones have a bit for every slot, and are summed 64 slots at a time.


Bits = NDArray[np.uint64]

ROW = 512  # Slots are counted in whole rows of this many, a multiple of 64.
_FREQUENT = 1 / 80  # of the slots
_OCCURRENCE_BITS = 24


@dataclass(frozen=True)
class Postings:
    rare_terms: Integers  # sorted
    rare_starts: Integers  # of each one's slots, and the end of the last
    rare_slots: Integers
    frequent_terms: Integers  # sorted
    frequent_bits: Bits  # [terms, slots / 64]
    by_label: Integers  # every slot

    @classmethod
    def of(cls, sequences: Sequences) -> "Postings":
        terms, sizes = _census(sequences)
        frequent = sizes > max(_FREQUENT * len(sequences), ROW / 4)
        starts = np.concatenate(([0], np.cumsum(sizes[~frequent])))
        bits = np.zeros((np.count_nonzero(frequent), -(-len(sequences) // ROW) * ROW // 64), dtype=np.uint64)
        slots, by_label = np.empty(starts[-1], dtype=np.int32), np.argsort(sequences.labels)
        postings = cls(terms[~frequent], starts, slots, terms[frequent], bits, by_label)
        postings._fill(sequences)
        return postings

    def _fill(self, sequences: Sequences) -> None:
        free = self.rare_starts[:-1].copy()
        for terms, sizes, slots in _inverted(sequences):
            rows, frequent = find(self.frequent_terms, terms)
            in_bits = np.repeat(frequent, sizes)
            place = np.repeat(rows, sizes[frequent]) * self.frequent_bits.shape[1] * 64 + slots[in_bits]
            values = (1 << (place & 7)).astype(np.uint8)
            np.add.at(self.frequent_bits.reshape(-1).view(np.uint8), place >> 3, values)
            rows, _ = find(self.rare_terms, terms)
            sizes, slots = sizes[~frequent], slots[~in_bits]
            shifts = free[rows] - np.cumsum(sizes) + sizes
            self.rare_slots[np.repeat(shifts, sizes) + np.arange(len(slots))] = slots
            free[rows] += sizes

    def count_shared(self, terms: Integers, first_row: int, end_row: int) -> Integers:
        """How many of the terms each slot of these rows holds. [rows, ROW]"""
        kind = np.min_scalar_type(len(terms) + 1)
        counts = np.zeros(self.frequent_bits.shape[1] * 64, dtype=kind)
        window = counts[first_row * ROW : end_row * ROW]
        bits = self.frequent_bits[:, first_row * ROW // 64 : end_row * ROW // 64]
        for digit in reversed(_binary_sum([bits[row] for row in find(self.frequent_terms, terms)[0]])):
            window += window
            window += np.unpackbits(digit.view(np.uint8), bitorder="little")
        rows, _ = find(self.rare_terms, terms)
        spans = zip(self.rare_starts[rows].tolist(), self.rare_starts[rows + 1].tolist(), strict=True)
        if slots := [self.rare_slots[start:end] for start, end in spans]:
            np.add.at(counts, np.concatenate(slots, dtype=np.intp), kind.type(1))
        return window.reshape(-1, ROW)


def terms_of(symbols: Sequence[int]) -> Integers:
    seen: dict[int, int] = {}
    terms = []
    for symbol in symbols:
        occurrence = seen[symbol] = seen.get(symbol, -1) + 1
        terms.append(symbol << _OCCURRENCE_BITS | occurrence)
    return np.array(terms, dtype=np.int64)


def find(ordered: Integers, values: Integers) -> tuple[Integers, NDArray[np.bool_]]:
    """The places in `ordered` of the values that are there, and which values those are."""
    places = ordered.searchsorted(values)
    there = ordered.searchsorted(values, "right") > places
    return places[there], there


def _binary_sum(addends: list[Bits]) -> list[Bits]:
    """Add up bits position by position, as a circuit of adders does. The lowest digit comes first."""
    digits = []
    while addends:
        total, carries = addends.pop(), []
        while addends:
            other = addends.pop()
            carry, total = total & other, total ^ other
            if addends:
                other = addends.pop()
                carry |= total & other
                total ^= other
            carries.append(carry)
        digits.append(total)
        addends = carries
    return digits


def _census(sequences: Sequences) -> tuple[Integers, Integers]:
    """Every term, in order, and how many slots hold it."""
    terms: Integers = np.empty(0, dtype=np.int64)
    sizes: Integers = np.empty(0, dtype=np.int64)
    for some, their_sizes, _ in _inverted(sequences):
        places, known = find(terms, some)
        sizes[places] += their_sizes[known]
        places = terms.searchsorted(some[~known])
        terms, sizes = np.insert(terms, places, some[~known]), np.insert(sizes, places, their_sizes[~known])
    return terms, sizes


def _inverted(sequences: Sequences) -> Iterator[tuple[Integers, Integers, Integers]]:
    """Chunk by chunk: its terms in order, how many slots hold each, and those slots, term after term."""
    for start, end in sequences.chunks():
        symbols = sequences.symbols[sequences.offsets[start] : sequences.offsets[end]].astype(np.int64)
        pairs = np.sort(symbols << 32 | np.repeat(np.arange(start, end), sequences.lengths[start:end]))
        firsts, repeats = _runs(pairs)
        terms = pairs >> 32 << _OCCURRENCE_BITS | np.arange(len(pairs)) - np.repeat(firsts, repeats)
        order = np.argsort(terms)
        terms = terms[order]
        firsts, sizes = _runs(terms)
        yield terms[firsts], sizes, pairs[order] & 0xFFFFFFFF


def _runs(ordered: Integers) -> tuple[Integers, Integers]:
    """The start and the length of each run of equal values, none of which is negative."""
    firsts = np.flatnonzero(np.diff(ordered, prepend=-1))
    return firsts, np.diff(firsts, append=len(ordered))


# One search: the query, and the best segments found for it so far.


Floats = NDArray[np.float64]


class Hit(NamedTuple):
    key: int
    similarity: float


class Ranking:
    def __init__(
        self, symbols: Sequence[int], vocabulary: int, limit: int, least: float, exclude: Collection[int]
    ) -> None:
        self.length, self.terms, self.limit = len(symbols), terms_of(symbols), limit
        self._exclude = exclude
        self._best: list[tuple[float, int, int]] = []  # (similarity, age, key), best first
        #: A segment gets in if it is more similar than this, or as similar and newer.
        self.floor, self._floor_age = least, -1
        # One byte a token is rapidfuzz's fastest input. Only the query's tokens need letters of their own:
        # 1 stands for all the others, and 0 for none.
        letters = {symbol: letter for letter, symbol in enumerate(dict.fromkeys(symbols), 2)}
        self._alphabet: Integers = np.ones(vocabulary, dtype=np.uint8 if len(letters) < 254 else np.uint32)
        self._alphabet[list(letters)] = list(letters.values())
        self._query = _strings(self._alphabet[np.array([symbols])])

    def hits(self) -> list[Hit]:
        return [Hit(key, similarity) for similarity, _, key in self._best]

    def admits(self, similarities: Floats, ages: Integers) -> NDArray[np.bool_]:
        return np.where(ages > self._floor_age, similarities >= self.floor, similarities > self.floor)

    def score(self, sequences: Sequences, slots: Integers) -> None:
        lengths = sequences.lengths[slots]
        columns = np.arange(max(lengths.max(), 1))
        symbols = sequences.symbols.take(sequences.offsets[slots, None] + columns, mode="clip")
        letters: Integers = self._alphabet.take(symbols) * (columns < lengths[:, None])
        distances = cdist(self._query, _strings(letters), scorer=Levenshtein.distance, dtype=np.int32)[0]
        longer = np.maximum(lengths, self.length)
        similarities, ages = (longer - distances) / longer, sequences.ages[slots]
        good = self.admits(similarities, ages)
        found = zip(
            *(each[good].tolist() for each in (similarities, ages, sequences.keys[slots])), strict=True
        )
        self._best += [entry for entry in found if entry[2] not in self._exclude]
        self._best = sorted(self._best, reverse=True)[: self.limit]
        if len(self._best) == self.limit:
            self.floor, self._floor_age, _ = self._best[-1]


def _strings(letters: Integers) -> list[bytes] | list[str]:
    """Each row, without the zeros at its end."""
    kind = "S" if letters.itemsize == 1 else "U"
    strings: list[bytes] | list[str] = letters.view(f"{kind}{letters.shape[1]}").ravel().tolist()
    return strings


# Sequences in order of length, with their postings. A shard takes no more of them, but can lose some.


# Candidates are drawn at these bounds in turn. Good matches at a high one spare the many at a low one.
_LEVELS = (0.8, 0.65, 0.55, 0.47)
_FIRST_BLOCK = 64
_BLOCK_GROWTH = 4
_TOKENS_A_BLOCK = 1 << 18
_ROUNDING = 1e-6  # Sifting may let too much through, but never too little.
_AGE_WEIGHT = 1e-13


class Shard:
    def __init__(self, sequences: Sequences, postings: Postings, live: NDArray[np.bool_]) -> None:
        self.sequences, self.postings, self.live = sequences, postings, live
        self.size = int(np.count_nonzero(live))
        self._highest_key = int(sequences.keys.max())
        self._shortest = sequences.lengths[::ROW].astype(np.float64)  # of each row

    @classmethod
    def of(cls, sequences: Sequences) -> "Shard":
        return cls(sequences, Postings.of(sequences), np.ones(len(sequences), dtype=np.bool_))

    def remove(self, keys: Integers) -> None:
        # The key of a new unit is beyond them all, which spares the search.
        if len(keys := keys[keys <= self._highest_key]):
            self.live &= ~np.isin(self.sequences.keys, keys)
            self.size = int(np.count_nonzero(self.live))

    def search(self, ranking: Ranking) -> None:
        first, end = self._rows(ranking.length, ranking.floor)
        counts = self.postings.count_shared(ranking.terms, first, end)
        longer = np.maximum(self._shortest[first:end], ranking.length)
        # No slot of a row has a higher bound than this, so most rows need no second look.
        row_bounds = counts.max(axis=1) / longer
        highest, done = row_bounds.max(initial=0), np.inf
        for step in (*_LEVELS, 0):
            level = max(step, ranking.floor)
            if level >= done:
                return
            if level <= highest:
                rows = (row_bounds >= level).nonzero()[0]
                shared = counts[rows]
                needed = np.ceil(longer[rows] * level - _ROUNDING).astype(counts.dtype)
                places = (shared >= needed[:, None]).ravel().nonzero()[0]
                slots = (first + rows[places // ROW]) * ROW + places % ROW
                slots = slots[: slots.searchsorted(len(self.live))]  # The last row is padded.
                lengths = np.maximum(self.sequences.lengths[slots], ranking.length)
                bounds = shared.take(places[: len(slots)]) / lengths
                new = (bounds >= level) & (bounds < done) & self.live[slots]
                self._score(ranking, slots[new], bounds[new])
            done = level

    def labelled(self, labels: range) -> Integers:
        """The live slots whose labels are in this range, in order."""
        order = self.postings.by_label
        start, end = self.sequences.labels.searchsorted((labels.start, labels.stop), sorter=order).tolist()
        slots = order[start:end]
        return np.sort(slots[self.live[slots]]) if start < end else slots

    def search_among(self, ranking: Ranking, slots: Integers) -> None:
        bounds = np.ones(len(slots))
        if len(slots) > 2 * _FIRST_BLOCK:
            first = int(slots[0]) // ROW
            counts = self.postings.count_shared(ranking.terms, first, int(slots[-1]) // ROW + 1)
            bounds = counts.take(slots - first * ROW) / np.maximum(
                self.sequences.lengths[slots], ranking.length
            )
        self._score(ranking, slots, bounds)

    def _rows(self, length: int, similarity: float) -> tuple[int, int]:
        """The rows that hold every sequence of a length that can reach the similarity."""
        longest = length / similarity if similarity > 0 else np.inf
        start, stop = self._shortest.searchsorted([length * similarity - _ROUNDING, longest + _ROUNDING])
        return max(int(start) - 1, 0), int(stop)

    def _score(self, ranking: Ranking, slots: Integers, bounds: Floats) -> None:
        size = max(_FIRST_BLOCK, ranking.limit)
        while len(slots):
            hopeful = ranking.admits(bounds, self.sequences.ages[slots])
            slots, bounds = slots[hopeful], bounds[hopeful]
            if not len(slots):
                return
            size = min(size, _TOKENS_A_BLOCK // int(self.sequences.lengths[slots[-1]] + 1) + 1)
            if len(slots) <= 2 * size:
                ranking.score(self.sequences, slots)
                return
            highest = np.zeros(len(slots), dtype=np.bool_)
            # Of equal bounds the newest come first, which rules the others out if they reach theirs.
            promise = bounds + self.sequences.ages[slots] * _AGE_WEIGHT
            highest[np.argpartition(-promise, size)[:size]] = True
            ranking.score(self.sequences, slots[highest])
            slots, bounds = slots[~highest], bounds[~highest]
            size *= _BLOCK_GROWTH


# The index as its callers see it: inserts, deletes and searches, over a few shards of falling size.


_UNSEEN = 0  # The symbol of every query token that no segment holds.
_REMOVAL = -1  # in place of a mark
EVERY_LABEL = range(2**63 - 1)

# New segments take in the last shard if it is tiny, or not much larger than they are. So there are few
# shards to search, and a large one is seldom rebuilt.
_TINY_SHARD = 512
_SHARD_RATIO = 16


class _Vocabulary(dict[str, int]):
    def __missing__(self, token: str) -> int:
        symbol = self[token] = len(self) + 1
        return symbol


class FuzzyIndex:
    """Token sequences by key. The last one added is the newest. Callers must not share it unlocked."""

    def __init__(self) -> None:
        self._vocabulary = _Vocabulary()
        self._shards: list[Shard] = []
        self._age = 0
        self._clear_changes()

    def _clear_changes(self) -> None:
        # Inserts and removals wait here, in order, until something is asked.
        self._keys, self._marks, self._lengths, self._symbols = array("q"), array("i"), array("i"), array("I")
        self._labels = array("q")

    def __len__(self) -> int:
        self._settle()
        return sum(shard.size for shard in self._shards)

    def add(self, key: int, tokens: Sequence[str], mark: int = 0, label: int = 0) -> None:
        """Insert a segment as the newest, replacing any under the same key. See `checksum` for `mark`."""
        self._symbols.extend(map(self._vocabulary.__getitem__, tokens))
        self._keys.append(key)
        self._marks.append(mark)
        self._labels.append(label)
        self._lengths.append(len(tokens))

    def remove(self, key: int) -> None:
        """Forget a segment, if it is there."""
        self.add(key, (), _REMOVAL)

    def checksum(self) -> int:
        """The sum of the marks, each from 0 to 2**31 - 1, of the segments that are held."""
        self._settle()
        return sum(int(shard.sequences.marks[shard.live].sum(dtype=np.int64)) for shard in self._shards)

    def search(
        self, tokens: Sequence[str], limit: int, min_similarity: float = 0.0, exclude: Collection[int] = ()
    ) -> list[Hit]:
        """The `limit` most similar segments, newest first among ties. An empty query finds nothing."""
        if not tokens or limit <= 0:
            return []
        self._settle()
        ranking = self._ranking(tokens, limit, min_similarity, exclude)
        for shard in self._shards:
            shard.search(ranking)
        return ranking.hits()

    def search_labelled(
        self, tokens: Sequence[str], limit: int, labels: range, exclude: Collection[int] = ()
    ) -> list[Hit]:
        """`search` among the segments that have these labels, however unlike the query they are."""
        self._settle()
        found = [(shard, slots) for shard in self._shards if len(slots := shard.labelled(labels))]
        if not (found and tokens) or limit <= 0:
            return []
        ranking = self._ranking(tokens, limit, 0, exclude)
        for shard, slots in found:
            shard.search_among(ranking, slots)
        return ranking.hits()

    def newest(self, labels: range, limit: int | None = None, exclude: Container[int] = ()) -> list[int]:
        """The keys of the segments that have these labels, newest first."""
        self._settle()
        found = [(shard.sequences, slots) for shard in self._shards if len(slots := shard.labelled(labels))]
        if not found:
            return []
        keys = np.concatenate([sequences.keys[slots] for sequences, slots in found])
        ages = np.concatenate([sequences.ages[slots] for sequences, slots in found])
        ordered = map(int, keys[np.argsort(-ages)])
        return [*islice((key for key in ordered if key not in exclude), limit)]

    def _ranking(self, tokens: Sequence[str], limit: int, least: float, exclude: Collection[int]) -> Ranking:
        symbols = [self._vocabulary.get(token, _UNSEEN) for token in tokens]
        return Ranking(symbols, len(self._vocabulary) + 1, limit, least, exclude)

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        self._settle()
        head = {"vocabulary": self._tokens_held(), "age": self._age, "shards": len(self._shards)}
        arrays = {"head": np.frombuffer(json.dumps(head).encode(), dtype=np.uint8)}
        for number, shard in enumerate(self._shards):
            arrays[f"{number}.live"] = shard.live.view(np.uint8)
            for part in (shard.sequences, shard.postings):
                arrays |= {f"{number}.{field.name}": getattr(part, field.name) for field in fields(part)}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "FuzzyIndex":
        index, head = cls(), json.loads(arrays["head"].tobytes())
        index._vocabulary.update((token, symbol) for symbol, token in enumerate(head["vocabulary"], 1))
        index._age = head["age"]
        for number in range(head["shards"]):
            sequences = Sequences(*(arrays[f"{number}.{field.name}"] for field in fields(Sequences)))
            postings = Postings(*(arrays[f"{number}.{field.name}"] for field in fields(Postings)))
            index._shards.append(Shard(sequences, postings, arrays[f"{number}.live"].view(np.bool_)))
        return index

    def copy(self) -> "FuzzyIndex":
        self._settle()
        index = FuzzyIndex()
        index._vocabulary.update(self._vocabulary)
        index._shards = [Shard(shard.sequences, shard.postings, shard.live.copy()) for shard in self._shards]
        index._age = self._age
        return index

    @classmethod
    def joined(cls, indexes: Sequence["FuzzyIndex"]) -> "FuzzyIndex":
        """One index of all their segments, with those of the last as the newest. No key may be in two."""
        whole, parts = cls(), []
        for index in indexes:
            index._settle()
            symbols = np.array(
                [_UNSEEN, *map(whole._vocabulary.__getitem__, index._vocabulary)], dtype=np.uint32
            )
            for shard in index._shards:
                own = shard.sequences
                ages = own.ages.astype(np.int64) + whole._age
                parts.append((replace(own, ages=ages, symbols=symbols[own.symbols]), shard.live))
            whole._age += index._age
        if any(live.any() for _, live in parts):
            whole._shards.append(Shard.of(by_length(parts)))
        return whole

    def _tokens_held(self) -> list[str]:
        """The vocabulary in order, with a stand-in for each token that only removed segments had."""
        held = np.zeros(len(self._vocabulary) + 1, dtype=np.bool_)
        for shard in self._shards:
            for start, end in shard.sequences.chunks():
                live = start + np.flatnonzero(shard.live[start:end])
                held[shard.sequences.symbols[shard.sequences.positions(live)]] = True
        # No text holds a NUL.
        return [token if held[symbol] else f"\0{symbol}" for token, symbol in self._vocabulary.items()]

    def _settle(self) -> None:
        if self._keys and len(sequences := self._take_changes()):
            self._shards.append(Shard.of(sequences))

    def _take_changes(self) -> Sequences:
        """Apply the removals, and give up the new segments along with the shards that they take in."""
        keys, marks, labels, lengths, symbols = map(
            np.asarray, (self._keys, self._marks, self._labels, self._lengths, self._symbols)
        )
        changes = Sequences(keys, self._age + np.arange(len(keys)), marks, labels, lengths, symbols)
        self._age += len(keys)
        self._clear_changes()
        latest = np.zeros(len(keys), dtype=np.bool_)
        latest[len(keys) - 1 - np.unique(keys[::-1], return_index=True)[1]] = True
        parts = [(changes, latest & (marks != _REMOVAL))]
        for shard in self._shards:
            shard.remove(keys)
        size = int(np.count_nonzero(parts[0][1]))
        # A shard that has lost half its segments is rebuilt too, or every search would go on counting them.
        while self._shards and (
            self._shards[-1].size < max(_TINY_SHARD, _SHARD_RATIO * size)
            or any(2 * shard.size < len(shard.live) for shard in self._shards)
        ):
            shard = self._shards.pop()
            parts.append((shard.sequences, shard.live))
            size += shard.size
        return by_length(parts)
