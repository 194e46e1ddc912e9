"""What an index is asked for one source: the units that are identical, its variants, and the most similar."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from zlib import crc32

from tm_store.search.index import FuzzyIndex
from tm_store.text.segment import Segment
from tm_store.text.skeleton import skeleton

_TEXT_BITS = 30

# How a unit's source is related to the query, the nearest first. These are told by hashes, so they may err.
IDENTICAL, VARIANT, SIMILAR = range(3)


def label_of(source: Segment, language: str) -> int:
    """A source's label in an index: a hash of its skeleton, and in the lower bits one of its exact shape."""
    shape = source.plain or repr(source.shape)
    kin = crc32((skeleton(source, language) or shape).encode())
    return kin << _TEXT_BITS | crc32(shape.encode()) >> 32 - _TEXT_BITS


class Candidate(NamedTuple):
    id: int
    kinship: int
    similarity: float

    @property
    def rank(self) -> tuple[bool, bool, float]:
        return rank(self.kinship == IDENTICAL, self.kinship == VARIANT, self.similarity)


def rank(identical: bool, variant: bool, similarity: float) -> tuple[bool, bool, float]:
    """Lower is nearer. A source that has all the same tokens is as near as a variant can be."""
    return not identical, not (variant or similarity == 1), -similarity


@dataclass(frozen=True, slots=True)
class Query:
    tokens: Sequence[str]
    label: int
    limit: int
    min_similarity: float  # of what is no variant
    exclude: Collection[int]

    def identical(self, index: FuzzyIndex, limit: int | None = None) -> list[int]:
        """The ids of the units that have this very source, newest first."""
        return index.newest(range(self.label, self.label + 1), limit, self.exclude)

    def nearest(self, index: FuzzyIndex) -> list[Candidate]:
        """The `limit` nearest, and perhaps some more. Of equals, the newest comes first."""
        tokens, limit, exclude = self.tokens, self.limit, self.exclude
        found = {key: Candidate(key, IDENTICAL, 1.0) for key in self.identical(index, limit)}
        if len(found) < limit:
            first = self.label >> _TEXT_BITS << _TEXT_BITS
            kin = index.search_labelled(tokens, limit, range(first, first + (1 << _TEXT_BITS)), exclude)
            similar = index.search(tokens, limit, 1 if len(kin) == limit else self.min_similarity, exclude)
            for kinship, hits in ((VARIANT, kin), (SIMILAR, similar)):
                for hit in hits:
                    found.setdefault(hit.key, Candidate(hit.key, kinship, hit.similarity))
        return [*found.values()]
