"""What tells that sentences translate each other: their lengths, their places and marks, and their words.

Each kind of evidence is the logarithm of a ratio: how much likelier the text is as a translation than as
unrelated text of these documents. So the kinds add up, and a sentence that stays unpaired counts as 0.
"""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tm_store.alignment import aligner
from tm_store.alignment.lexicon import Lexicon
from tm_store.alignment.words import is_code, is_number, keys_of, words_of
from tm_store.documents.aligning.lattice import LONGEST, Bead, Logs, Shape
from tm_store.formats.base import Row
from tm_store.text.segment import Segment
from tm_store.text.sentences import UNSPACED

Places = NDArray[np.intp]

_SIZES = range(1, LONGEST + 1)
_UNSPACED_LETTERS = 2.5  # that a Chinese or Japanese character counts as
_ENDINGS = (".。।", "?؟", "!", ":", ";,、")  # after NFKC
_CLOSERS = re.compile(r"[\s\"'”’“»«)\]」』]+$")


class Text:
    """One document's sentences, as the evidence reads them."""

    def __init__(self, rows: Sequence[Row]) -> None:
        texts = [unicodedata.normalize("NFKC", row.source.text).strip() for row in rows]
        self.count = len(rows)
        lengths = np.array([len(t) + (_UNSPACED_LETTERS - 1) * len(UNSPACED.findall(t)) + 2 for t in texts])
        #: By a run's size, the logarithm of the length of the run that ends before each sentence.
        self.lengths = {size: np.log(_runs(lengths, size).clip(1)) for size in _SIZES}
        paragraphs = [row.anchor.rsplit(":", 2)[0] for row in rows]
        self.opens = np.array([one != other for one, other in pairwise([None, *paragraphs])], np.intp)
        self.endings = np.array([*map(_ending, texts)])
        words = [_words(text, row) for text, row in zip(texts, rows, strict=True)]
        flat = [word for sentence in words for word in sentence]
        stems = np.array([keys_of(word).stem for word in flat], np.uint32)
        #: Every different stem; and the text, as places among those.
        self.stems, firsts, self.words = np.unique(stems, return_index=True, return_inverse=True)
        self.forms = [flat[first] for first in firsts]
        self.starts = np.cumsum([0, *map(len, words)])
        self.shares = np.bincount(self.words) / (len(self.words) + 200)
        self.copied = np.array([is_number(form) or is_code(form) for form in self.forms])

    def sentences(self, runs: Sequence[range]) -> aligner.Sentences:
        starts, stops = self.starts[[run.start for run in runs]], self.starts[[run.stop for run in runs]]
        return aligner.Sentences(self.stems[self.words], starts, stops - starts)


def _words(text: str, row: Row) -> list[str]:
    """A key and formatting are words too, since a translation keeps them."""
    kinds = sorted({f"\ufffc{code.kind}" for code in row.source.codes if code.kind != "close"})
    key = [f"\ufffc{row.key}"] if row.key else []
    return [*key, *kinds, *words_of(Segment.of(text))][: aligner.MAX_WORDS] or ["."]


def _ending(text: str) -> int:
    last = _CLOSERS.sub("", text[-8:])[-1:]
    return next((kind for kind, marks in enumerate(_ENDINGS) if last and last in marks), len(_ENDINGS))


def _runs(values: NDArray[np.integer | np.floating], size: int) -> Logs:
    """The sums of the `size` rows before each row, and before the end. The first few are short."""
    sums = np.zeros((len(values) + 1, *values.shape[1:]))
    for back in range(1, size + 1):
        sums[back:] += values[: max(0, len(values) + 1 - back)]
    return sums


# Lengths, paragraphs and final marks


_TAILS = 5  # the degrees of freedom of the lengths' Student distribution
_SPREAD, _SHORT = (
    0.12,
    60,
)  # of the logarithm of a long sentence's ratio; the length at which its square doubles
_PRIOR_PAIRS = 10  # that the usual figures weigh, beside those of the documents
_CROSSING = 0.1  # the odds of a bead's going on into another paragraph, against its staying in one


class Form:
    """The evidence that needs no words. What is usual in these documents is learnt from earlier `beads`."""

    def __init__(self, source: Text, target: Text, beads: Sequence[Bead]) -> None:
        self._source, self._target = source, target
        single = [bead for bead in beads if len(bead.source) == len(bead.target) == 1]
        rows = np.array([bead.source.start for bead in single], np.intp)
        columns = np.array([bead.target.start for bead in single], np.intp)
        weights = np.array([bead.chance for bead in single])
        own, other = source.lengths[1][rows + 1], target.lengths[1][columns + 1]
        usual = target.lengths[1][1:].mean() - source.lengths[1][1:].mean()
        trust = min(source.count, target.count) / (min(source.count, target.count) + 3)
        total = weights.sum() + _PRIOR_PAIRS
        self._ratio = (weights @ (other - own) + _PRIOR_PAIRS * trust * usual) / total
        misses = np.abs(other - own - self._ratio) / np.sqrt(1 + _SHORT * np.exp(-own))
        self._spread = (weights @ misses.clip(max=0.5) * 1.15 + _PRIOR_PAIRS * _SPREAD) / total
        self._opens = _agreement(source.opens, target.opens, rows, columns, weights)
        self._endings = _agreement(source.endings, target.endings, rows, columns, weights)
        self._alone = [{size: _alone(text, size) for size in _SIZES} for text in (source, target)]

    def __call__(self, shapes: Sequence[Shape], rows: range, columns: range) -> Logs:
        ends = np.array(rows)[:, None], np.arange(columns.start, columns.stop)
        source, target = self._source, self._target
        endings = self._endings[source.endings[ends[0] - 1], target.endings[ends[1] - 1]]
        found = np.empty((len(shapes), len(rows), len(columns)))
        for at, (down, across) in enumerate(shapes):
            own, other = source.lengths[down][ends[0]], target.lengths[across][ends[1]]
            spread = self._spread * np.sqrt(1 + _SHORT * np.exp(-own))
            firsts = (ends[0] - down).clip(0), (ends[1] - across).clip(0)
            found[at] = _student(other - own - self._ratio, spread) + endings
            found[at] += self._opens[source.opens[firsts[0]], target.opens[firsts[1]]]
            found[at] += self._alone[0][down][ends[0]] + self._alone[1][across][ends[1]]
        return found


def _student(miss: Logs, spread: Logs | float) -> Logs:
    logs: Logs = -np.log(spread) - (_TAILS + 1) / 2 * np.log1p((miss / spread) ** 2 / _TAILS)
    return logs


def _alone(text: Text, size: int) -> Logs:
    """What one side of a bead adds: how rare its length is, and whether it keeps within a paragraph."""
    lengths = text.lengths[size]
    whole = lengths[min(size, text.count) :]
    spread = np.sqrt((whole.var() * len(whole) + _PRIOR_PAIRS * 0.5 / size) / (len(whole) + _PRIOR_PAIRS))
    opening, crossings = text.opens.mean(), _runs(text.opens, size - 1)
    paragraphs = crossings * np.log(_CROSSING) - (size - 1) * np.log(_CROSSING * opening + 1 - opening)
    logs: Logs = paragraphs - _student(lengths - whole.mean(), 0.85 * spread) / 2
    return logs


def _agreement(source: Places, target: Places, rows: Places, columns: Places, weights: Logs) -> Logs:
    """For each kind of source sentence and each kind of target sentence, what their meeting tells."""
    kinds = len(_ENDINGS) + 1
    own, other = (
        (np.bincount(side, minlength=kinds) + 0.1) / (len(side) + 0.1 * kinds) for side in (source, target)
    )
    met = _PRIOR_PAIRS * (0.8 * np.diag(np.minimum(own, other)) + 0.2 * np.outer(own, other))
    np.add.at(met, (source[rows], target[columns]), weights)
    met += np.outer(own, other) / np.sqrt(np.outer(own, other))  # A rare kind must not veto a pair.
    logs: Logs = np.log(met * met.sum() / np.outer(met.sum(1), met.sum(0)))
    return logs


_LANDMARK, _LANDMARK_TIMES = 3.0, 3


class Landmarks:
    """The evidence of rare numbers and names that both documents have equally often. It costs very little."""

    def __init__(self, source: Text, target: Text) -> None:
        self._columns: defaultdict[int, set[int]] = defaultdict(set)
        own, other = map(_rare_stems, (source, target))
        for stem in own.keys() & other.keys():
            if len(own[stem]) == len(other[stem]):
                for row, column in zip(own[stem], other[stem], strict=True):
                    self._columns[row + 1].add(column + 1)

    def __call__(self, shapes: Sequence[Shape], rows: range, columns: range) -> Logs:
        found = np.zeros((len(shapes), len(rows), len(columns)))
        for at, row in enumerate(rows):
            found[:, at, [columns.index(column) for column in self._columns[row] if column in columns]] = (
                _LANDMARK
            )
        return found


def _rare_stems(text: Text) -> dict[int, list[int]]:
    places = np.flatnonzero(np.bincount(text.words)[text.words] <= _LANDMARK_TIMES)
    found = defaultdict(list)
    sentences = text.starts.searchsorted(places, "right") - 1
    for stem, sentence in zip(text.stems[text.words[places]].tolist(), sentences.tolist(), strict=True):
        found[stem].append(sentence)
    return found


# Words


_WEIGHT = 0.5  # of each direction
_BACK_OFF = 1.0  # links that a word is given to any word at all
_DOUBT = 1.0  # occurrences with no link that a word is given
_MOST_EXPECTED = 0.9  # the chance that a word is explained by the other side, at most
_NEARBY = 0.2  # the share of a word's frequency that is taken from the sentences nearby


class _Window(NamedTuple):
    """The sentences that the beads which end in some rows, or columns, can hold."""

    sentences: range
    stems: Places  # the different ones, as places in the text's
    words: Places  # as places in `stems`
    starts: Places  # of each sentence in `words`, and of the end
    ends: slice  # those rows or columns, counted from the first sentence

    @classmethod
    def of(cls, text: Text, ends: range) -> "_Window":
        sentences = range(max(0, ends.start - LONGEST), ends[-1])
        starts = text.starts[sentences.start : sentences.stop + 1]
        stems, words = np.unique(text.words[starts[0] : starts[-1]], return_inverse=True)
        own = slice(ends.start - sentences.start, None)
        return cls(sentences, stems, words, starts - starts[0], own)


class _Tally(NamedTuple):
    """Stems of one text, each with a weight, in the order of the beads that they come from."""

    stems: Places
    weights: Logs
    starts: Places  # of each bead's
    totals: Logs  # by stem

    @classmethod
    def of(cls, text: Text, stems: Places, weights: Logs, starts: Places) -> "_Tally":
        return cls(stems, weights, starts, np.bincount(stems, weights, len(text.stems)).astype(float))

    def within(self, beads: slice, window: _Window) -> tuple[Places, Logs]:
        """Those of some beads, as places in a window. One that it lacks has no weight."""
        cut = slice(self.starts[beads.start], self.starts[beads.stop])
        places = window.stems.searchsorted(self.stems[cut]).clip(max=len(window.stems) - 1)
        return places, self.weights[cut] * (window.stems[places] == self.stems[cut])

    def without(self, beads: slice, window: _Window) -> Logs:
        left: Logs = self.totals[window.stems] - np.bincount(*self.within(beads, window), len(window.stems))
        return left.clip(0)


class Wording:
    """The evidence of words: those spelt alike, those that a memory links, and those that earlier `beads` do.

    The beads nearby are left out of the last. A wrong one would teach that its words belong together.
    """

    def __init__(self, source: Text, target: Text, beads: Sequence[Bead], memory: Lexicon) -> None:
        self._texts, self._beads, self._memory = (source, target), beads, memory
        sides = source.sentences([b.source for b in beads]), target.sentences([b.target for b in beads])
        chances = np.array([bead.chance for bead in beads])
        self._seen = []
        for text, side in zip(self._texts, sides, strict=True):
            starts = np.cumsum([0, *side.lengths])
            owners = np.repeat(np.arange(len(beads)), side.lengths)
            places = np.arange(len(owners)) + (side.starts - starts[:-1])[owners]
            self._seen.append(_Tally.of(text, text.words[places], chances[owners], starts))
        _, links = aligner.align(*sides)
        weights = (links.weights[places] * chances[owners, None] / 255).ravel()
        linked = source.words[sides[0].starts[owners, None] + links.places[places]].ravel()
        stems = linked, target.words[places].repeat(aligner.LINKS)
        self._linked = [
            _Tally.of(text, own, weights, starts * aligner.LINKS)
            for text, own in zip(self._texts, stems, strict=True)
        ]
        self._table = aligner.Table.summed([_keys(*stems)], [weights.astype(np.float32)])

    def __call__(self, shapes: Sequence[Shape], rows: range, columns: range) -> Logs:
        source, target = self._texts
        windows = _Window.of(source, rows), _Window.of(target, columns)
        near = self._near(*windows)
        known = self._memory.counts(
            *([t.forms[stem] for stem in w.stems] for t, w in zip(self._texts, windows, strict=True))
        )
        links = self._table.get(_keys(windows[0].stems[:, None], windows[1].stems)).astype(float)
        (own, weights), (other, present) = (
            t.within(near, w) for t, w in zip(self._linked, windows, strict=True)
        )
        np.subtract.at(links, (own, other), np.minimum(weights, present))
        links = links.clip(0) + known.links
        totals, expected, shares = [], [], []
        margins = (known.source_links, known.source_seen), (known.target_links, known.target_seen)
        for side, (text, window, (linked, seen)) in enumerate(
            zip(self._texts, windows, margins, strict=True)
        ):
            # Spelling gives links that no margin counts, and a number is all but sure to be copied.
            copies = 3.0 * text.copied[window.stems]
            if side == 0:
                links += copies[:, None] * (
                    source.stems[window.stems, None] == target.stems[windows[1].stems]
                )
            total = np.maximum(
                linked + self._linked[side].without(near, window) + copies, links.sum(1 - side)
            )
            seen = np.maximum(seen + self._seen[side].without(near, window) + copies, total)
            totals.append(total)
            expected.append(np.minimum(total / (seen + _DOUBT), _MOST_EXPECTED))
            nearby = np.bincount(window.words) / (len(window.words) + 200)
            shares.append((1 - _NEARBY) * text.shares[window.stems] + _NEARBY * nearby)
        forward = _explained(links, totals[0], shares[1], expected[1], *windows)
        backward = _explained(links.T, totals[1], shares[0], expected[0], *windows[::-1])
        return _WEIGHT * np.array(
            [
                _runs(forward[down], across)[windows[1].ends].T
                + _runs(backward[across], down)[windows[0].ends]
                for down, across in shapes
            ]
        )

    def _near(self, source: _Window, target: _Window) -> slice:
        """The beads that have a sentence in either window."""
        beads, rows, columns = self._beads, source.sentences, target.sentences
        first = min(
            bisect_right(beads, rows.start, key=lambda bead: bead.source.stop),
            bisect_right(beads, columns.start, key=lambda bead: bead.target.stop),
        )
        stop = max(
            bisect_left(beads, rows.stop, key=lambda bead: bead.source.start),
            bisect_left(beads, columns.stop, key=lambda bead: bead.target.start),
        )
        return slice(first, stop)


def _keys(source: Places, target: Places) -> NDArray[np.uint64]:
    return np.asarray((source.astype(np.int64) + 1) << 32 | target, np.uint64)


def _explained(
    links: Logs, totals: Logs, shares: Logs, expected: Logs, given: _Window, other: _Window
) -> dict[int, Logs]:
    """IBM model 1, against the words' own frequencies. By the size of a given run: [other sentences, ends]"""
    ratios = (links / shares + _BACK_OFF) / (totals[:, None] + _BACK_OFF)
    sums, counts = np.add.reduceat(ratios[given.words], given.starts[:-1]), np.diff(given.starts)
    found = {}
    for size in _SIZES:
        means = _runs(sums, size)[given.ends] / _runs(counts, size)[given.ends, None].clip(1)
        logs = np.log1p(expected * (means - 1)).T
        found[size] = np.add.reduceat(logs[other.words], other.starts[:-1])
    return found
