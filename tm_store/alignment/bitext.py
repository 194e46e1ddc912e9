"""Aligned units in a few flat arrays, with an index of the phrases in their sources."""

import json
from array import array
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tm_store.alignment.aligner import MAX_WORDS, Floats, Integers, Links, Sentences, Table, align, project
from tm_store.alignment.ngrams import Ngrams, trigrams
from tm_store.alignment.words import EDGE, Keyed, Keys, words_of
from tm_store.text.segment import Segment

_SAMPLES = np.array([[12], [12], [20]])  # places that are tried for a word, for two and for three
_OCCURRENCES = 12  # of a phrase, whose translations are counted
_CONTEXT = 3  # words on each side that make an occurrence count for more
_ARRAYS = "ids", "live", "pairs", "counts", "linked", "weights", "phrases", "places", "ngrams"


@dataclass(frozen=True)
class Side:
    """The sources or the targets, one after another, with two edges between them."""

    forms: list[str]  # every different word
    words: NDArray[np.int32]  # as places in `forms`
    starts: Integers  # of each unit's words, and where another unit's would start
    keyed: Keyed  # of the forms

    def to_arrays(self, name: str) -> dict[str, Any]:
        forms = np.frombuffer(json.dumps(self.forms).encode(), np.uint8)
        arrays = forms, self.words, self.starts, np.array(self.keyed, np.uint32)
        return {f"{name}{number}": values for number, values in enumerate(arrays)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any], name: str) -> "Side":
        forms, words, starts, keys = (arrays[f"{name}{number}"] for number in range(4))
        return cls(json.loads(forms.tobytes()), words, starts, Keyed(*keys.astype(np.uint64)))

    @cached_property
    def lengths(self) -> Integers:
        return np.diff(self.starts) - 2

    def sentences(self) -> Sentences:
        return Sentences(self.keyed.stem.astype(np.uint32)[self.words], self.starts[:-1], self.lengths)

    def spell(self, start: int, end: int) -> list[str]:
        return [self.forms[form] for form in self.words[start:end].tolist()]


class _SideBuilder(dict[str, int]):
    def __init__(self) -> None:
        super().__init__({EDGE: 0})
        self._words, self._starts = array("i", (0, 0)), array("i", (2,))

    def __missing__(self, form: str) -> int:
        number = self[form] = len(self)
        return number

    def add(self, segment: Segment) -> None:
        words = words_of(Segment.of(segment.text.strip()))
        self._words.extend([*map(self.__getitem__, words), 0, 0])
        self._starts.append(len(self._words))

    def side(self) -> Side:
        return Side(
            [*self], np.array(self._words, np.int32), np.array(self._starts, np.int32), Keyed.of(self)
        )


class Occurrences(NamedTuple):
    """Places where phrases of a query stand in the sources, each with the target words that translate it."""

    phrase: Integers  # which of the phrases
    slot: Integers  # of the unit
    at: Integers  # in the sources' words
    start: Integers  # in the targets' words
    end: Integers
    rendering: Keys  # equal for equal translations
    quality: Floats  # from 0 to 1: how clear the alignment is
    context: Floats  # how much the unit is like the query, around the phrase and as a whole


@dataclass(frozen=True)
class Bitext:
    """It takes no more units once it is built, but can lose some. Later units count as newer."""

    ids: Integers
    live: NDArray[np.bool_]
    source: Side
    target: Side
    table: Table
    links: Links
    phrases: Ngrams  # of the sources, whatever their case
    places: NDArray[np.int32]  # of each of those in the sources' words
    ngrams: Ngrams  # of the targets

    @classmethod
    def of(cls, units: Iterable[tuple[int, Segment, Segment]], known: Sequence[Table] = ()) -> "Bitext":
        """Aligns units, each an id, a source and a target. The `known` tables help, and are not copied."""
        ids, builders = array("q"), (_SideBuilder(), _SideBuilder())
        for unit_id, *sides in units:
            ids.append(unit_id)
            for builder, segment in zip(builders, sides, strict=True):
                builder.add(segment)
        source, target = (builder.side() for builder in builders)
        table, links = align(source.sentences(), target.sentences(), known)
        keys = trigrams(source.keyed.folded[source.words])
        places = keys.argsort(kind="stable").astype(np.int32)
        ngrams = Ngrams(np.sort(trigrams(target.keyed.cased[target.words])))
        live = (np.maximum(source.lengths, target.lengths) <= MAX_WORDS) & (target.lengths > 0)
        return cls(np.array(ids), live, source, target, table, links, Ngrams(keys[places]), places, ngrams)

    def to_arrays(self) -> dict[str, Any]:
        table, links = self.table, self.links
        own = (
            self.ids,
            self.live,
            table.keys,
            table.counts,
            *links,
            self.phrases.keys,
            self.places,
            self.ngrams.keys,
        )
        return (
            dict(zip(_ARRAYS, own, strict=True))
            | self.source.to_arrays("source")
            | self.target.to_arrays("target")
        )

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> "Bitext":
        ids, live, pairs, counts, linked, weights, phrases, places, ngrams = map(arrays.__getitem__, _ARRAYS)
        source, target = (Side.from_arrays(arrays, name) for name in ("source", "target"))
        table, links = Table(pairs, counts), Links(linked, weights)
        return cls(ids, live, source, target, table, links, Ngrams(phrases), places, Ngrams(ngrams))

    def remove(self, ids: Collection[int]) -> None:
        """These units give no more fragments. Their words stay in the arrays, and in the counts."""
        if ids:
            self.live[np.isin(self.ids, [*ids])] = False

    def occurrences(self, query: Keyed, phrases: Integers, near: Collection[int]) -> Occurrences | None:
        """The best occurrences of each phrase, a start and an end in the query, which has its edges.

        Units whose ids are in `near` are known to be like the query.
        """
        shifts = self._shifts(query, phrases)
        slots_of, length = self.source.starts.searchsorted, len(query.folded)
        forms = self.source.words.take(shifts[:, None] + np.arange(length), mode="clip")
        sums = np.zeros((2, length + 1, len(shifts)), np.int16)
        equal = self.source.keyed.folded[forms] == query.folded, self.source.keyed.cased[forms] == query.cased
        np.cumsum(np.transpose(equal, (0, 2, 1)), axis=1, out=sums[:, 1:])
        starts, ends = phrases.T
        phrase, row = (sums[0, ends] - sums[0, starts] == (ends - starts)[:, None]).nonzero()
        start, end = starts[phrase], ends[phrase]
        at = shifts[row] + start
        slot = slots_of(at, "right") - 1
        around = (
            sums[0, np.minimum(end + _CONTEXT, length), row] - sums[0, np.maximum(start - _CONTEXT, 0), row]
        )
        same_case = sums[1, end, row] - sums[1, start, row] == end - start
        context = (around - (end - start)) / _CONTEXT + sums[0, -1, row] / length + same_case
        context += (self.ids[slot, None] == np.array([*near])).any(1)
        # Of equals, the newest.
        order = np.lexsort((-at, -context, phrase))
        order = order[self.live[slot[order]]]
        order = order[np.arange(len(order)) - phrase[order].searchsorted(phrase[order]) < _OCCURRENCES]
        if not len(order):
            return None
        slot, at = slot[order], at[order]
        translated = self._translations(slot, at - self.source.starts[slot], (end - start)[order])
        return Occurrences(phrase[order], slot, at, *translated, context[order].astype(np.float32))

    def _shifts(self, query: Keyed, phrases: Integers) -> Integers:
        """Ways to lay the query on the sources so that the first words of a phrase agree."""
        starts, lengths = phrases[:, 0], np.minimum(phrases[:, 1] - phrases[:, 0], 3)
        wanted = np.zeros((3, len(query.folded)), np.bool_)
        wanted[lengths - 1, starts] = True
        firsts, ends = self.phrases.ranges(trigrams(query.folded))
        taken = (np.minimum(ends - firsts, _SAMPLES) * wanted).ravel()
        owner = np.repeat(np.arange(len(taken)), taken)
        turn = np.arange(len(owner)) - (taken.cumsum() - taken)[owner]
        spread = ends.ravel()[owner] - 1 - turn * (ends - firsts).ravel()[owner] // taken[owner]
        return np.unique(self.places[spread] - owner % len(query.folded))

    def _translations(
        self, slot: Integers, first: Integers, length: Integers
    ) -> tuple[Integers, Integers, Keys, Floats]:
        """Projects `length` words from the place `first` of each unit's source."""
        offsets, widths = self.target.starts[slot], self.target.lengths[slot]
        row = np.repeat(np.arange(len(slot)), widths)
        column = np.arange(len(row)) - (widths.cumsum() - widths)[row]
        words = offsets[row] + column
        # A place before the first wraps round to a high one.
        inside = (
            self.links.places.take(words, 0) - first.astype(np.uint8)[row, None]
            < length.astype(np.uint8)[row, None]
        )
        weights = self.links.weights.take(words, 0) * np.float32(1 / 255)
        mine = (weights * inside) @ np.ones(weights.shape[1], np.float32)
        own, foreign = np.zeros((2, len(slot), widths.max()), np.float32)
        own[row, column], foreign[row, column] = mine, weights @ np.ones(weights.shape[1], np.float32) - mine
        start, end, agreement, mass = project(own, foreign)
        quality = agreement * np.sqrt(np.minimum(1, mass / np.maximum(1, 0.4 * (length + end - start))))
        # A word with no links is one that the target leaves out.
        total = own.sum(1)
        silent = (total < 0.25) & (length == 1)
        end, quality = np.where(silent, start, end), np.where(silent, 0.5 - total, quality)
        columns = np.arange(max(1, (end - start).max()))
        forms = self.target.words.take((offsets + start)[:, None] + columns, mode="clip")
        keys = self.target.keyed.folded[forms] * (columns < (end - start)[:, None])
        rendering = keys @ np.cumprod(np.full(len(columns), 0x9E3779B97F4A7C15, np.uint64))
        return offsets + start, offsets + end, rendering, quality.astype(np.float32)
