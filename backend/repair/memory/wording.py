"""Wordings of new source words: a fragment where the memory has the phrase, or else fragments in a row."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from math import log
from typing import NamedTuple

import numpy as np

from tm_store.alignment.lexicon import Fragment, Lexicon, Phrase
from tm_store.alignment.ngrams import trigrams
from tm_store.alignment.words import Keyed, Words, is_code

LONGEST_PIECE = 5  # source words
_KEPT = 2  # wordings of each phrase that is joined from pieces
_SHORT = 2  # source words in a piece that may change places with the next
# What a joined wording pays, in log-probability.
_PIECE, _SWAP, _COPY, _DROP = -1.0, -1.2, -0.6, -2.0
_SEAM = 0.55  # the weight of how well two pieces meet


class Wording(NamedTuple):
    words: tuple[str, ...]
    score: float
    pieces: int = 1
    copied: int = 0  # source words that stand as they are
    dropped: int = 0  # and those that the memory does not know, which are left out
    share: float = 1.0  # these four are those of its worst fragment
    seen: int = 99
    quality: float = 1.0
    context: float = 9.0
    units: tuple[int, ...] = ()

    @classmethod
    def of(cls, fragment: Fragment) -> "Wording":
        score = _PIECE + 0.6 * log(fragment.share) + 1.5 * log(fragment.quality + 0.05)
        score += 0.15 * fragment.context - 0.4 / fragment.seen
        return cls(fragment.words, score, 1, 0, 0, *fragment[1:])

    def then(self, other: "Wording", score: float) -> "Wording":
        return Wording(
            self.words + other.words,
            score,
            self.pieces + other.pieces,
            self.copied + other.copied,
            self.dropped + other.dropped,
            min(self.share, other.share),
            min(self.seen, other.seen),
            min(self.quality, other.quality),
            min(self.context, other.context),
            self.units[:3] + other.units[:2],
        )


class Wordings:
    """Finds wordings for phrases of one source.

    `whole` are the phrases that only a fragment may translate, and `joined` those that pieces may.
    `localise` writes a copied word as the target does, which matters to numbers.
    `terms` has the words that a glossary gives some phrases.
    """

    def __init__(
        self,
        source: Words,
        whole: Collection[Phrase],
        joined: Collection[Phrase],
        lexicon: Lexicon,
        near: Collection[int],
        localise: Callable[[str], str] = str,
        terms: Mapping[Phrase, tuple[str, ...]] = {},
    ) -> None:
        places = {at for start, end in joined for at in range(start, end)}
        pieces = {
            (start, end)
            for start in places
            for end in range(start + 1, start + LONGEST_PIECE + 1)
            if places.issuperset(range(start, end))
        }
        self.fragments = lexicon.fragments(source, {*whole, *pieces}, near, localise)
        self._whole = {phrase: [*map(Wording.of, some)] for phrase, some in self.fragments.items()}
        for phrase, words in terms.items():
            term = Fragment(words, share=1.0, seen=5, quality=1.0, context=2.0, units=())
            self._whole[phrase] = [Wording.of(term), *self._whole.get(phrase, ())]
        for at in places:
            own = _without_fragment(source, at, (at, at + 1) in self.fragments, localise)
            self._whole[at, at + 1] = sorted(
                [*self._whole.get((at, at + 1), ()), *own], key=lambda w: -w.score
            )
        self._moves: defaultdict[int, list[tuple[int, Wording]]] = defaultdict(list)
        for start, end in sorted(pieces):
            self._moves[start] += ((end, wording) for wording in self._whole.get((start, end), ())[:3])
        self._seams = _Seams(
            [wording.words for moves in self._moves.values() for _, wording in moves], lexicon
        )
        self._add_swaps(places)
        reach: dict[int, int] = {}
        for start, end in joined:
            reach[start] = max(end, reach.get(start, end))
        self._joined = {start: self._paths(start, end) for start, end in reach.items()}
        self._joinable = joined

    def of(self, phrase: Phrase) -> list[Wording]:
        start, end = phrase
        if start == end:
            return [Wording((), 0.0, pieces=0)]
        joined = self._joined[start][end] if phrase in self._joinable else []
        return [*self._whole.get(phrase, ()), *(wording for wording in joined if wording.pieces > 1)]

    def _add_swaps(self, places: set[int]) -> None:
        for start in places:
            for middle in range(start + 1, start + _SHORT + 1):
                for end in range(middle + 1, middle + _SHORT + 1):
                    first, second = self._whole.get((start, middle)), self._whole.get((middle, end))
                    if (
                        first
                        and second
                        and first[0].words
                        and second[0].words
                        and places.issuperset(range(start, end))
                    ):
                        a, b = second[0], first[0]
                        if not any(map(is_code, a.words + b.words)):
                            score = a.score + b.score + _SWAP + self._seams.of(a.words, b.words)
                            self._moves[start].append((end, a.then(b, score)))

    def _paths(self, start: int, stop: int) -> Mapping[int, list[Wording]]:
        """The best wordings from `start` to each place up to `stop`."""
        best = {start: [Wording((), 0.0, pieces=0)]}
        arriving: defaultdict[int, list[tuple[float, Wording, Wording]]] = defaultdict(list)
        for at in range(start, stop):
            for path in best[at]:
                for end, piece in self._moves[at]:
                    if end <= stop:
                        score = path.score + piece.score + self._seams.of(path.words, piece.words)
                        arriving[end].append((score, path, piece))
            different: dict[tuple[str, ...], Wording] = {}
            for score, path, piece in sorted(arriving[at + 1], key=lambda way: -way[0]):
                if (words := path.words + piece.words) not in different:
                    different[words] = path.then(piece, score)
                    if len(different) == _KEPT:
                        break
            best[at + 1] = [*different.values()]
        return best


def _without_fragment(source: Words, at: int, known: bool, localise: Callable[[str], str]) -> list[Wording]:
    """A word may be copied if it is no ordinary word, and left out if nothing translates it."""
    word = source[at]
    body = word.lstrip()
    copy = Wording((localise(word),), _PIECE + _COPY, copied=1)
    if is_code(word) or not body.isalpha():
        return [copy] if is_code(word) or any(map(str.isdigit, body)) or not known else []
    if known:
        return []
    drop = Wording((), _PIECE + _DROP, dropped=1)
    return [copy, drop] if not body.islower() else [drop, copy._replace(score=_PIECE + _DROP - 1)]


class _Seams:
    """How much likelier than chance the first word of one piece is after the last word of another."""

    def __init__(self, pieces: Sequence[Words], lexicon: Lexicon) -> None:
        lasts, firsts = ([*{words[at] for words in pieces if words}] for at in (-1, 0))
        self._rows, self._columns = ({word: at for at, word in enumerate(side)} for side in (lasts, firsts))
        before, after = (Keyed.of(side).cased for side in (lasts, firsts))
        together = lexicon.pair_counts(before, after)
        rows, columns = (lexicon.ngram_counts(trigrams(side))[0] for side in (before, after))
        chance = (columns + 1) / (lexicon.target_words + 1000)
        gain = np.log((together / chance + 8) / (rows[:, None] + 8))
        self._gains = (_SEAM * gain.clip(-3, 2.5)).tolist()

    def of(self, before: Words, after: Words) -> float:
        return self._gains[self._rows[before[-1]]][self._columns[after[0]]] if before and after else 0.0
