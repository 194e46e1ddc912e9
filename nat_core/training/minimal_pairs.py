"""Minimal pairs: a unit, with a match that differs from it by one small change that alters the meaning.

Memories hold few of them, and a model that has seen few leaves the old word standing. The reference is the
translator's and the match is made up, except that half of the changed negations and modal verbs go the other
way. But for a modal verb, a change is made only if the words that it brings together meet in the memories.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, pairwise, permutations, starmap
from math import prod
from random import Random
from typing import NamedTuple, Protocol

from rapidfuzz.distance import Levenshtein, Postfix

from nat_core.model.example import Example, Match, Symbol, Text, spell
from nat_core.training.augmentation import Lexicon

_TOKEN = re.compile(r"(\w+['’](?=\w)|\w+(?:-\w+)*|\S|^)(\s*)")
_LONGEST = 45  # tokens; a longer unit teaches the same at more cost
_TRIES = 20
# A kind with fewer places to start from is drawn less often, so as not to be learnt by heart.
_FULL_POOL = 1000
_ENDING = 3  # letters
_EDGE = ""  # what a sentence's ends, its punctuation and its symbols count as, beside a word

Rewrites = Sequence[tuple[str, str]]


class _Contrasts(Protocol):
    @property
    def affirmations(self) -> Rewrites: ...
    @property
    def modals(self) -> str: ...
    @property
    def opposites(self) -> str: ...
    @property
    def parties(self) -> str: ...
    @property
    def negative_prefixes(self) -> str: ...
    @property
    def plural_endings(self) -> Rewrites: ...


class LanguageFacts(Protocol):
    """What minimal pairs need from a language's record."""

    @property
    def determiners(self) -> str: ...
    @property
    def negations(self) -> str: ...
    @property
    def contrasts(self) -> _Contrasts: ...


class _Token(NamedTuple):
    body: str | Symbol
    space: str
    word: str  # as it is counted and looked up


def _token(body: str, space: str) -> _Token:
    return _Token(body, space, body.lower().replace("’", "'") if body[:1].isalpha() else _EDGE)


_Tokens = list[_Token]


class _Unit(NamedTuple):
    source: _Tokens
    target: _Tokens


def _tokens(text: Text) -> _Tokens:
    tokens: _Tokens = []
    for part in text:
        tokens += (
            starmap(_token, _TOKEN.findall(part)) if isinstance(part, str) else [_Token(part, "", _EDGE)]
        )
    return tokens


def _text(tokens: _Tokens) -> Text:
    parts: list[str | Symbol] = []
    for part in (part for token in tokens for part in (token.body, token.space) if part):
        if isinstance(part, str) and parts and isinstance(parts[-1], str):
            parts[-1] += part
        else:
            parts.append(part)
    return tuple(parts)


def _words(tokens: _Tokens) -> list[str]:
    return [token.word for token in tokens]


def _pairs(tokens: _Tokens) -> Iterator[tuple[str, str]]:
    return pairwise([_EDGE, *_words(tokens), _EDGE])


def _written(word: str, old: _Token) -> _Token:
    """The word in another's place, with its capitals."""
    body = str(old.body)
    word = word.upper() if body[1:].isupper() else word.capitalize() if body[0].isupper() else word
    if word.endswith("'") == old.word.endswith("'"):
        return _token(word.replace("'", body[-1]), old.space)
    return _token(word, "" if word.endswith("'") else " ")


class _Side:
    """One language of the memories: which words stand together, and how to change one."""

    def __init__(self, sentences: Sequence[_Tokens], facts: LanguageFacts) -> None:
        self._facts = facts
        self._pairs = Counter(pair for sentence in sentences for pair in _pairs(sentence))
        self.counts = Counter(token.word for sentence in sentences for token in sentence)
        self.determiners = [word for word in self.counts if word and re.fullmatch(facts.determiners, word)]
        self._modals = [row.split("/") for row in facts.contrasts.modals.split()]
        self._forces = {word: force for row in self._modals for force, word in enumerate(row)}
        self._negation = re.compile(rf"\b(?:{facts.negations})\b", re.IGNORECASE)

    def fluency(self, new: _Tokens, old: _Tokens) -> float:
        """How likely the words that meet anew are to do so; 0 if some never do in the memories."""
        fresh = sorted({*_pairs(new)} - {*_pairs(old)})
        return prod(self._pairs[pair] / max(1, self.counts[pair[1]]) ** 0.5 for pair in fresh)

    def replaced(self, tokens: _Tokens, at: int, forms: Mapping[str, float], agree: bool) -> _Tokens | None:
        """The sentence with the form that fits best at a place. With `agree`, its determiner may change."""
        old, choices = tokens[at], []
        for form, odds in forms.items():
            changed = [*tokens[:at], _written(form, old), *tokens[at + 1 :]]
            ending = min(Postfix.similarity(form, old.word), _ENDING)
            choices.append((odds * 4**ending, changed))
        fits = any(self.fluency(changed, tokens) for _, changed in choices)
        if agree and not fits and at and tokens[at - 1].word in self.determiners:
            choices = [
                (odds, [*changed[: at - 1], _written(determiner, changed[at - 1]), *changed[at:]])
                for odds, changed in choices
                for determiner in self.determiners
            ]
        scored = [(odds * self.fluency(changed, tokens), changed) for odds, changed in choices]
        score, best = max(scored, key=lambda choice: choice[0], default=(0, None))
        return best if score else None

    def forces(self, tokens: _Tokens) -> list[int]:
        """For each modal verb, whether it permits (0), obliges (1) or advises (2)."""
        return [self._forces[word] for word in _words(tokens) if word in self._forces]

    def with_force(self, tokens: _Tokens, force: int, random: Random) -> _Tokens:
        """The sentence with its modal verbs changed to another force, in the same person and number."""

        def changed(token: _Token) -> _Token:
            rows = [row for row in self._modals if token.word in row]
            return _written(random.choice(rows)[force], token) if rows else token

        return [*map(changed, tokens)]

    def negates(self, text: Text) -> bool:
        return bool(self._facts.negations and self._negation.search(spell(text)))

    def affirmed(self, tokens: _Tokens) -> _Tokens | None:
        """The sentence without its negation, if it has just one and a rule takes that out."""
        text = _text(tokens)
        for pattern, replacement in self._facts.contrasts.affirmations:
            for at, part in enumerate(text):
                if isinstance(part, str) and (found := re.search(pattern, part, re.IGNORECASE)):
                    rest = found.expand(replacement) + part[found.end() :]
                    rest = rest[:1].upper() + rest[1:] if found[0][0].isupper() else rest
                    changed = (*text[:at], part[: found.start()] + rest, *text[at + 1 :])
                    if not self.negates(changed) and self.fluency(_tokens(changed), tokens):
                        return _tokens(changed)
        return None


class _Kind(NamedTuple):
    places: Callable[[_Unit], list[int]]  # of the source words that it can start from
    example: Callable[[_Unit, int, Random], Example | None]


class MinimalPairs:
    """Draws examples whose match differs by a negation, a modal, an opposite, a number, or who does what."""

    def __init__(
        self, examples: Sequence[Example], lexicon: Lexicon, source: LanguageFacts, target: LanguageFacts
    ) -> None:
        units = [_Unit(_tokens(example.source), _tokens(example.reference)) for example in examples]
        self._forms = forms = lexicon.forms
        self._source = _Side([unit.source for unit in units], source)
        self._target = _Side([unit.target for unit in units], target)
        contrasts = source.contrasts
        self._parties = contrasts.parties.split()
        groups = [self._parties, *(group.split("/") for group in contrasts.opposites.split())]
        groups += ([word, prefix + word] for word in forms for prefix in contrasts.negative_prefixes.split())
        self._opposites = _rivals(groups, forms)
        plurals = (
            [word, word.removesuffix(singular) + plural]
            for word in forms
            for singular, plural in contrasts.plural_endings
            if word.endswith(singular)
        )
        self._plurals = _rivals(plurals, forms)
        self._kinds = {
            "negation": _Kind(self._negated, self._negation),
            "modal": _Kind(self._with_modal, self._modal),
            "opposite": _Kind(lambda unit: self._places(unit, self._opposites), self._opposite),
            "parties": _Kind(self._two_parties, self._swap),
            "number": _Kind(lambda unit: self._nouns(unit, self._plurals), self._number),
        }
        short = [unit for unit in units if 3 <= len(unit.source) <= _LONGEST]
        self._pools: dict[str, tuple[list[tuple[_Unit, int]], list[float]]] = {}
        for name, kind in self._kinds.items():
            if pool := [(unit, at) for unit in short for at in kind.places(unit)]:
                # Rare words come round more often than their share, or a few common ones would be all.
                words = [unit.source[at].word for unit, at in pool]
                counts = Counter(words)
                self._pools[name] = pool, [*accumulate(counts[word] ** -0.5 for word in words)]

    def draw(self, random: Random) -> Example | None:
        """An example of any kind, or None if the memories give none."""
        odds = [min(len(pool), _FULL_POOL) for pool, _ in self._pools.values()]
        return self.of_kind(random.choices([*self._pools], odds)[0], random) if odds else None

    def of_kind(self, name: str, random: Random) -> Example | None:
        """An example of one kind, or None if several units in a row give none."""
        if name not in self._pools:
            return None
        pool, weights = self._pools[name]
        tries = random.choices(pool, cum_weights=weights, k=_TRIES)
        return next(filter(None, (self._kinds[name].example(unit, at, random) for unit, at in tries)), None)

    def _negated(self, unit: _Unit) -> list[int]:
        return [0] if self._source.negates(_text(unit.source)) and self._source.affirmed(unit.source) else []

    def _negation(self, unit: _Unit, _: int, random: Random) -> Example | None:
        source, target = self._source.affirmed(unit.source), self._target.affirmed(unit.target)
        if not (source and target):
            return None
        forces, translated = self._source.forces(source), self._target.forces(target)
        if forces and translated and forces != translated:
            if len(forces) > 1 or len(translated) > 1:
                return None
            # "Must not" is "darf nicht", but "must" is "muss".
            target = self._target.with_force(target, forces[0], random)
        return _either_way(unit, _Unit(source, target), random)

    def _with_modal(self, unit: _Unit) -> list[int]:
        forces = self._source.forces(unit.source)
        alike = len(forces) == 1 and forces == self._target.forces(unit.target)
        # "Must not" and "may not" mean the same, and have one translation in many languages.
        return [0] if alike and not self._source.negates(_text(unit.source)) else []

    def _modal(self, unit: _Unit, _: int, random: Random) -> Example | None:
        force = random.choice(
            [force for force in (0, 0, 1, 1, 2) if force not in self._source.forces(unit.source)]
        )
        source = self._source.with_force(unit.source, force, random)
        return _either_way(unit, _Unit(source, self._target.with_force(unit.target, force, random)), random)

    def _opposite(self, unit: _Unit, at: int, random: Random) -> Example | None:
        other = random.choice(self._opposites[unit.source[at].word])
        return _example(unit, self._substituted(unit, at, other))

    def _number(self, unit: _Unit, at: int, random: Random) -> Example | None:
        place, other = self._translation(unit, at), random.choice(self._plurals[unit.source[at].word])
        match = self._substituted(unit, at, other)
        if not match or place is None:
            return None
        old, new = match.target[place].word, unit.target[place].word
        # A translation that differs by more than an ending is a compound, or another word.
        return _example(unit, match) if old[0] == new[0] and abs(len(old) - len(new)) <= _ENDING else None

    def _two_parties(self, unit: _Unit) -> list[int]:
        return [at for at in self._nouns(unit, self._parties) if self._partners(unit, at)]

    def _partners(self, unit: _Unit, at: int) -> list[int]:
        """The nouns that a party can change places with: other parties, if there are any."""
        determiner = unit.source[at - 1].word
        nouns = [
            n for n in self._nouns(unit, self._forms) if n != at and unit.source[n - 1].word == determiner
        ]
        return [noun for noun in nouns if unit.source[noun].word in self._parties] or nouns

    def _swap(self, unit: _Unit, at: int, random: Random) -> Example | None:
        other, source, target = random.choice(self._partners(unit, at)), [*unit.source], [*unit.target]
        for here, there in ((at, other), (other, at)):
            place, origin = self._translation(unit, here), self._translation(unit, there)
            if not place or not origin or place == origin:
                return None
            # A party seldom meets another's next word in the memories, so only what precedes it is checked.
            head = self._target.replaced(
                target[: place + 1], place, {unit.target[origin].word: 1}, agree=True
            )
            if not head:
                return None
            source[here] = unit.source[there]._replace(space=source[here].space)
            noun = str(unit.target[origin].body)
            target[: place + 1] = [*head[:-1], _token(noun, target[place].space)]
        return _example(unit, _Unit(source, target))

    def _places(self, unit: _Unit, wanted: Container[str]) -> list[int]:
        """Where the source has one of these words, with a translation that is not in doubt."""
        places = (at for at, word in enumerate(_words(unit.source)) if word in wanted)
        return [at for at in places if self._translation(unit, at) is not None]

    def _nouns(self, unit: _Unit, wanted: Container[str]) -> list[int]:
        places = self._places(unit, wanted)
        return [at for at in places if at and unit.source[at - 1].word in self._source.determiners]

    def _translation(self, unit: _Unit, at: int) -> int | None:
        """The place in the target of a source word's translation, if there is no doubt of it."""
        word = unit.source[at].word
        forms = self._forms.get(word, {})
        places = [place for place, token in enumerate(unit.target) if token.word in forms]
        return places[0] if len(places) == 1 and _words(unit.source).count(word) == 1 else None

    def _substituted(self, unit: _Unit, at: int, other: str) -> _Unit | None:
        """The unit with another word at a place in its source, and that word's translation in its target."""
        place = self._translation(unit, at)
        old, new = self._forms[unit.source[at].word], self._forms[other]
        forms = {form: dice for form, dice in new.items() if dice > old.get(form, 0)}
        if place is None or unit.target[place].word in forms or other in _words(unit.source):
            return None
        source = self._source.replaced(unit.source, at, {other: 1}, agree=False)
        target = source and self._target.replaced(unit.target, place, forms, agree=True)
        return _Unit(source, target) if source and target else None


def _rivals(groups: Iterable[Sequence[str]], known: Container[str]) -> dict[str, list[str]]:
    """For each known word, the other known words of its groups."""
    rivals = defaultdict(list)
    for group in groups:
        for word, other in permutations((word for word in group if word in known), 2):
            rivals[word].append(other)
    return dict(rivals)


def _either_way(unit: _Unit, other: _Unit, random: Random) -> Example | None:
    return _example(*random.sample((unit, other), 2))


def _example(unit: _Unit, match: _Unit | None) -> Example | None:
    if not match:
        return None
    similarity = Levenshtein.normalized_similarity(_words(unit.source), _words(match.source))
    made = Match(_text(match.source), _text(match.target), similarity)
    return Example(_text(unit.source), (made,), _text(unit.target))
