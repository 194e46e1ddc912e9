"""The paper's order of examples: shuffled epochs of the units, and of the units with each of their matches.

It is planned from a shelf's token counts and the seed alone. So every system gets the same batches, each
process reads only its own, and a resumed run finds its place without reading any text.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import count, islice
from random import Random

import numpy
from numpy.typing import NDArray

from nat_core.encoding import Encoding, Formatter, Mark
from nat_core.example import Example
from nat_core.training.curriculum import Turn, Variations, pieces_of
from nat_core.training.losses import Lesson
from nat_core.training.recipe import Recipe
from nat_core.training.shelf import MATCHES, Index, Shelf

# A draw is an example's place times WAYS, plus 0 for no match or 1 to 3 for one of its matches.
Draws = NDArray[numpy.int64]
WAYS = 1 + MATCHES
_LEAST_WINDOW = 1024  # draws that are sorted by length together
_SAMPLE = 50_000  # examples that stand for a large shelf where words are counted


class _Deck:
    """Deals every card once before any twice."""

    def __init__(self, cards: Draws, seed: list[int]) -> None:
        self._cards, self._random, self._at = cards, numpy.random.default_rng(seed), len(cards)

    def deal(self, wanted: int) -> Iterator[Draws]:
        while wanted:
            if self._at == len(self._cards):
                self._random.shuffle(self._cards)
                self._at = 0
            hand = self._cards[self._at : self._at + wanted].copy()
            self._at, wanted = self._at + len(hand), wanted - len(hand)
            yield hand


def plan(index: Index, recipe: Recipe, batches: int) -> Iterator[Draws]:
    """Each step's draws, for that many batches, from short to long. Endless, unless `examples` is set."""
    matched = numpy.flatnonzero(index["match_tokens"])
    matched += matched // MATCHES + 1
    share = recipe.scratch_share if len(matched) else 1.0
    alone = _Deck(numpy.arange(len(index), dtype=numpy.int64) * WAYS, [recipe.seed, 0])
    paired, random = _Deck(matched, [recipe.seed, 1]), numpy.random.default_rng([recipe.seed, 2])
    tokens = batches * recipe.batch_tokens
    window = max(_LEAST_WINDOW, tokens)
    for start in range(0, recipe.examples, window) if recipe.examples else count(0, window):
        end = min(start + window, recipe.examples or start + window)
        unmatched = int(share * end) - int(share * start)
        draws = numpy.concatenate([*alone.deal(unmatched), *paired.deal(end - start - unmatched)])
        places, ways = numpy.divmod(draws, WAYS)
        costs = index["tokens"][places] + index["match_tokens"][places, ways - 1] * (ways > 0)
        order = costs.argsort(kind="stable")
        spent = costs[order].cumsum(dtype=numpy.int64)
        steps = max(1, round(spent[-1] / tokens))
        groups = numpy.split(draws[order], spent.searchsorted(spent[-1] * numpy.arange(1, steps) / steps))
        yield from (groups[at] for at in random.permutation(steps) if len(groups[at]))


class Epochs:
    def __init__(self, shelf: Shelf, formatter: Formatter, recipe: Recipe, language: str) -> None:
        self._shelf, self._formatter, self._recipe = shelf, formatter, recipe
        self._variations = Variations(self._sample, formatter, recipe, language)

    @cached_property
    def _sample(self) -> list[Example]:
        shelf = self._shelf
        return [shelf[at] for at in range(0, len(shelf), -(-len(shelf) // _SAMPLE))]

    def target_pieces(self) -> set[int]:
        return pieces_of(self._sample, self._formatter.vocabulary)

    def turns(self, batches: int, own: range, start: int) -> Iterator[Turn]:
        steps = enumerate(plan(self._shelf.index, self._recipe, batches))
        for step, draws in islice(steps, start, None):
            yield Turn([self._batch(draws[at::batches], f"{step} {at}") for at in own], len(draws))

    def _batch(self, draws: Draws, name: str) -> list[Lesson]:
        random, lessons = Random(f"{self._recipe.seed} batch {name}"), []
        for place, way in (divmod(draw, WAYS) for draw in draws.tolist()):
            example = self._shelf[place]
            example = replace(example, matches=example.matches[way - 1 : way] if way else ())
            lesson = self._variations.lesson(example, random)
            lessons.append(self._tagged(lesson) if self._shelf.index["back_translated"][place] else lesson)
        return lessons

    def _tagged(self, lesson: Lesson) -> Lesson:
        """The placeholder is in no other encoder input, so it can stand for a machine's source."""
        ids, marks = lesson.encoding
        tag = self._formatter.vocabulary.placeholder
        return lesson._replace(encoding=Encoding([tag, *ids], [Mark.PLAIN, *marks]))
