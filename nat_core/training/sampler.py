"""Which examples each step sees. It is a function of the seed alone, so a resumed run sees the same ones."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import count, islice
from random import Random
from typing import NamedTuple, Protocol

import numpy
from numpy.typing import NDArray

from nat_core.model.encoding import Encoding, Formatter, Mark
from nat_core.model.example import Example, Match, Symbol, Text, symbols
from nat_core.model.vocabulary import Vocabulary
from nat_core.training.augmentation import FrenchMood, Lexicon
from nat_core.training.dataset import MATCHES, Dataset, Index
from nat_core.training.losses import Lesson
from nat_core.training.minimal_pairs import LanguageFacts, MinimalPairs
from nat_core.training.recipe import Recipe

_WINDOW = 1024  # examples that are sorted by length together
_MATCH_ODDS = (0.75, 0.15, 0.1)  # users repair the best match, so it is seen most
_INSTRUCTION_WEIGHT = 4  # one unit in twenty can change its mood, which is too few to learn from
_TWIN_UNDER = 0.6  # a real close match teaches more than a made-up one
_TYPICAL_LENGTH = 90  # characters; longer units come round less often, as each costs more

PairFacts = tuple[LanguageFacts, LanguageFacts]  # of the source language and the target language


class Turn(NamedTuple):
    """One process's part in one step."""

    batches: list[list[Lesson]]
    examples: int  # in all the processes together


class Sampler(Protocol):
    """Draws each step's batches from a dataset."""

    def target_pieces(self) -> set[int]: ...

    def turns(self, batches: int, own: range, start: int) -> Iterator[Turn]:
        """This process's batches from step `start` on. A step has `batches`, and it takes those in `own`."""


class _Variations:
    """Makes lessons of examples, and varies some to show what memories mostly lack."""

    def __init__(
        self,
        examples: Sequence[Example],
        formatter: Formatter,
        recipe: Recipe,
        language: str,
        facts: PairFacts | None = None,
    ) -> None:
        self._formatter, self._recipe = formatter, recipe
        teaches_mood = language == "fr" and recipe.imperative_share > 0
        self.mood = FrenchMood(example.reference for example in examples) if teaches_mood else None
        shares = recipe.term_share, recipe.twin_share, recipe.minimal_pair_share, recipe.capitals_share
        self._lexicon = Lexicon(examples if any(shares) else ())
        self._pairs = (
            MinimalPairs(examples, self._lexicon, *facts) if facts and recipe.minimal_pair_share else None
        )

    def lesson(self, example: Example, random: Random) -> Lesson:
        """The lesson of an example with one match or none."""
        recipe, matches, lot = self._recipe, example.matches, random.random()
        if matches and (pair := self._minimal_pair(random)):
            example = pair
        elif lot < recipe.term_share:
            example = self._lexicon.with_term(example, random)
        elif lot > 1 - recipe.twin_share and matches and matches[0].similarity <= _TWIN_UNDER:
            example = self._lexicon.with_twin(example, random)
        if recipe.capitals_share and random.random() < recipe.capitals_share:
            example = self._lexicon.with_capitals(example, random)
        lot = random.random()
        if lot < recipe.tagged_share:
            example = with_tags(example, random)
        elif self.mood and lot > 1 - recipe.imperative_share:
            example = self.mood.imperative(example)
        return lesson(example, self._formatter, recipe.match_in_source, recipe.match_as_draft)

    def _minimal_pair(self, random: Random) -> Example | None:
        due = self._pairs and random.random() < self._recipe.minimal_pair_share
        return self._pairs.draw(random) if self._pairs and due else None


class Curriculum:
    """The default sampler: small memories and short units come round more often than their share.

    It holds all the examples in memory.
    """

    def __init__(
        self,
        dataset: Dataset,
        formatter: Formatter,
        recipe: Recipe,
        language: str,
        facts: PairFacts | None = None,
    ) -> None:
        self._formatter, self._recipe = formatter, recipe
        self._examples = [*dataset]
        self._variations = _Variations(self._examples, formatter, recipe, language, facts)
        mood = self._variations.mood
        factors = {dataset.label["memories"].index(name): factor for name, factor in recipe.weights.items()}
        weights = [
            factors.get(memory, 1.0)
            * len(places) ** -0.5
            * min(1.0, _TYPICAL_LENGTH / _length(example.reference)) ** 0.7
            * (_INSTRUCTION_WEIGHT if mood and mood.imperative(example) is not example else 1)
            for memory, places in enumerate(dataset.memories())
            for example in self._examples[places.start : places.stop]
        ]
        matched = {True: 0.0, False: 0.0}
        for example, weight in zip(self._examples, weights, strict=True):
            matched[bool(example.matches)] += weight
        # Units with no match supply the from-scratch examples; where there are too few, others drop theirs.
        scratch = min(recipe.scratch_share, matched[False] / sum(weights)) if matched[True] else 1.0
        self._match_dropout = (
            max(0.0, (recipe.scratch_share - scratch) / (1 - scratch)) if matched[True] else 0.0
        )
        window = min(_WINDOW, len(self._examples))
        self._rates = [
            window * weight / matched[bool(example.matches)] * (1 - scratch if example.matches else scratch)
            for example, weight in zip(self._examples, weights, strict=True)
        ]

    def target_pieces(self) -> set[int]:
        return _pieces_of(self._examples, self._formatter.vocabulary)

    def turns(self, batches: int, own: range, start: int) -> Iterator[Turn]:
        for group in islice(self.groups(batches), start, None):
            yield Turn([group[at] for at in own], sum(map(len, group)))

    def groups(self, size: int) -> Iterator[list[list[Lesson]]]:
        """Endless groups of `size` batches, one for each process, alike in length so that none waits long."""
        random = Random(self._recipe.seed)
        phases = [random.random() for _ in self._examples]
        for window in count():
            # Each unit comes round at its own steady rate: none repeats early while another goes unseen.
            lessons = [
                self._lesson(example, random)
                for example, rate, phase in zip(self._examples, self._rates, phases, strict=True)
                for _ in range(int(phase + rate * (window + 1)) - int(phase + rate * window))
            ]
            groups = [*_split(sorted(lessons, key=_cost), size * self._recipe.batch_tokens)]
            random.shuffle(groups)
            for group in groups:
                yield [group[process::size] or group[:1] for process in range(size)]

    def _lesson(self, example: Example, random: Random) -> Lesson:
        if example.matches and random.random() >= self._match_dropout:
            matches = random.choices(example.matches[:3], _MATCH_ODDS[: len(example.matches)])
        else:
            matches = []
        return self._variations.lesson(replace(example, matches=tuple(matches)), random)


def lesson(example: Example, formatter: Formatter, in_source: bool = True, as_draft: bool = True) -> Lesson:
    """An example as token ids. The flags say where the match is to stand."""
    match = example.matches[0] if example.matches else None
    sentence = formatter.vocabulary.sentence
    return Lesson(
        formatter.encoding(example.source, match if in_source else None),
        [token.id for token in sentence(match.target)] if match and as_draft else None,
        [token.id for token in sentence(example.reference)],
    )


def _pieces_of(examples: Iterable[Example], vocabulary: Vocabulary) -> set[int]:
    """The pieces of the references, and those that an added token could be mistaken for."""
    pieces = {token.id for example in examples for token in vocabulary.sentence(example.reference)}
    return pieces | {piece for blend in vocabulary.blends for piece in blend}


def with_tags(example: Example, random: Random) -> Example:
    """Puts a pair of tags round a word and its cognate, in the match too if it has both."""
    texts = [example.source, *(text for match in example.matches for text in (match.source, match.target))]
    if any(symbol.kind == "open" for text in texts for symbol in symbols(text)):
        return example
    source, reference = _stems(example.source), _stems(example.reference)
    shared = sorted(source & reference)
    for slot, stem in enumerate(random.sample(shared, min(len(shared), random.choice((1, 1, 2))))):
        matches = tuple(
            Match(_wrap(match.source, stem, slot), _wrap(match.target, stem, slot), match.similarity)
            if stem in _stems(match.source) & _stems(match.target) and random.random() < 0.7
            else match
            for match in example.matches
        )
        example = Example(_wrap(example.source, stem, slot), matches, _wrap(example.reference, stem, slot))
    return example


def _stems(text: Text) -> set[str]:
    """The first five letters of the words that begin like no other in the text."""
    stems = Counter(s for part in text if isinstance(part, str) for s in re.findall(r"\b([a-zA-Z]{5})", part))
    return {stem for stem, times in stems.items() if times == 1}


def _wrap(text: Text, stem: str, slot: int) -> Text:
    wrapped: list[str | Symbol] = []
    for part in text:
        if isinstance(part, str) and (word := re.search(rf"\b{stem}\w*", part)):
            tagged = (Symbol("open", slot, ""), word[0], Symbol("close", slot, ""))
            wrapped += [part[: word.start()], *tagged, part[word.end() :]]
        else:
            wrapped.append(part)
    return tuple(wrapped)


def _length(text: Text) -> int:
    return max(1, sum(len(part) if isinstance(part, str) else 4 for part in text))


def _cost(lesson: Lesson) -> int:
    return len(lesson.encoding.ids) + len(lesson.reference)


def _split(lessons: Sequence[Lesson], tokens: int) -> Iterator[list[Lesson]]:
    """Splits them into runs of nearly equal cost, so that no step is taken on a small remainder."""
    total = sum(map(_cost, lessons))
    runs = max(1, round(total / tokens))
    groups: list[list[Lesson]] = [[] for _ in range(runs)]
    spent = 0
    for lesson in lessons:
        groups[spent * runs // total].append(lesson)
        spent += _cost(lesson)
    return filter(None, groups)


# A draw is an example's place times WAYS, plus 0 for no match or 1 to 3 for one of its matches.
Draws = NDArray[numpy.int64]
WAYS = 1 + MATCHES
_LEAST_WINDOW = 1024  # draws that are sorted by length together
_SAMPLE = 50_000  # examples that stand for a large dataset where words are counted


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
    """The paper's sampler: shuffled epochs of the units, and of the units with each of their matches.

    It follows a `plan` from the token counts and the seed alone. So every system gets the same batches, each
    process reads only its own, and a resumed run finds its place without reading any text.
    """

    def __init__(
        self,
        dataset: Dataset,
        formatter: Formatter,
        recipe: Recipe,
        language: str,
        facts: PairFacts | None = None,
    ) -> None:
        self._dataset, self._formatter, self._recipe = dataset, formatter, recipe
        self._variations = _Variations(self._sample, formatter, recipe, language, facts)

    @cached_property
    def _sample(self) -> list[Example]:
        dataset = self._dataset
        return [dataset[at] for at in range(0, len(dataset), -(-len(dataset) // _SAMPLE))]

    def target_pieces(self) -> set[int]:
        return _pieces_of(self._sample, self._formatter.vocabulary)

    def turns(self, batches: int, own: range, start: int) -> Iterator[Turn]:
        steps = enumerate(plan(self._dataset.index, self._recipe, batches))
        for step, draws in islice(steps, start, None):
            yield Turn([self._batch(draws[at::batches], f"{step} {at}") for at in own], len(draws))

    def _batch(self, draws: Draws, name: str) -> list[Lesson]:
        random, lessons = Random(f"{self._recipe.seed} batch {name}"), []
        for place, way in (divmod(draw, WAYS) for draw in draws.tolist()):
            example = self._dataset[place]
            example = replace(example, matches=example.matches[way - 1 : way] if way else ())
            lesson = self._variations.lesson(example, random)
            lessons.append(self._tagged(lesson) if self._dataset.index["back_translated"][place] else lesson)
        return lessons

    def _tagged(self, lesson: Lesson) -> Lesson:
        """Marks a machine's source with the placeholder, which is in no other encoder input."""
        ids, marks = lesson.encoding
        tag = self._formatter.vocabulary.placeholder
        return lesson._replace(encoding=Encoding([tag, *ids], [Mark.PLAIN, *marks]))
