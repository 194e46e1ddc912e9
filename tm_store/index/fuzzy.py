"""The index as its callers see it: inserts, deletes and searches, over a few shards of falling size."""

import json
from array import array
from collections.abc import Collection, Mapping, Sequence
from dataclasses import fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tm_store.index.postings import Postings
from tm_store.index.ranking import Hit, Ranking
from tm_store.index.sequences import Sequences, by_length
from tm_store.index.shard import Shard

_UNSEEN = 0  # The symbol of every query token that no segment holds.
_REMOVAL = -1  # in place of a mark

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

    def __len__(self) -> int:
        self._settle()
        return sum(shard.size for shard in self._shards)

    def add(self, key: int, tokens: Sequence[str], mark: int = 0) -> None:
        """Insert a segment as the newest, replacing any under the same key. See `checksum` for `mark`."""
        self._symbols.extend(map(self._vocabulary.__getitem__, tokens))
        self._keys.append(key)
        self._marks.append(mark)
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
        symbols = [self._vocabulary.get(token, _UNSEEN) for token in tokens]
        ranking = Ranking(symbols, len(self._vocabulary) + 1, limit, min_similarity, exclude)
        for shard in self._shards:
            shard.search(ranking)
        return ranking.hits()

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
        keys, marks, lengths, symbols = map(
            np.asarray, (self._keys, self._marks, self._lengths, self._symbols)
        )
        changes = Sequences(keys, self._age + np.arange(len(keys)), marks, lengths, symbols)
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
