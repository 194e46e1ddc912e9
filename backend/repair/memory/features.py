"""What the ranker is told of each proposal. Nothing here knows a language."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from backend.repair.memory.proposals import Proposal, Proposals
from backend.repair.memory.revision import Revision
from tm_store.alignment.aligner import Counts, Floats, Integers
from tm_store.alignment.ngrams import Ngrams, trigrams
from tm_store.alignment.words import CODE, NUMBER, Keyed, Words, edged


class Windows:
    """A target, and then each proposal's words with two of the target's on either side, in one row."""

    def __init__(self, target: Words, proposals: Sequence[Proposal]) -> None:
        padded = edged(target)
        self.words = [*padded]
        for p in proposals:
            self.words += (*padded[p.start : p.start + 2], *p.words, *padded[p.end + 2 : p.end + 4])
        self.starts, self.ends, self.sizes = np.array([(p.start, p.end, len(p.words)) for p in proposals]).T
        self.firsts = len(padded) + (self.sizes + 4).cumsum() - self.sizes - 4
        numbers = {word: at for at, word in enumerate(dict.fromkeys(self.words))}
        self.vocabulary, self.ids = [*numbers], np.array([*map(numbers.__getitem__, self.words)])
        self.keyed = Keyed.of(self.vocabulary)
        self.trigrams = trigrams(self.keyed.cased[self.ids])
        self.length = len(target)

    def of_words(self, values: Floats) -> tuple[Floats, Floats]:
        """Sums a row of values for each place, over the words that each proposal inserts and deletes."""
        sums = _running(values)
        return sums[self.firsts + 2 + self.sizes] - sums[self.firsts + 2], sums[self.ends + 2] - sums[
            self.starts + 2
        ]

    def of_trigrams(self, values: Floats) -> tuple[Floats, Floats]:
        """Likewise, over the trigrams that each proposal makes and breaks."""
        sums = _running(values)
        return sums[self.firsts + 2 + self.sizes] - sums[self.firsts], sums[self.ends + 2] - sums[self.starts]


def _running(values: Floats) -> Floats:
    sums = np.zeros((len(values) + 1, values.shape[1]), np.float32)
    np.cumsum(values, axis=0, out=sums[1:])
    return sums


def memory_features(revision: Revision, found: Proposals) -> Floats:
    """The features of the memory's proposals for the match's target: [proposals, features]"""
    proposals = found.all
    windows = Windows(revision.target, proposals)
    ways = np.array([*chain.from_iterable(p.ways for p in proposals)], np.float32)
    counts = np.array([len(p.ways) for p in proposals])
    firsts = counts.cumsum() - counts
    first, stop = np.array([(p.changes.start, p.changes.stop) for p in proposals]).T
    by_change = [
        (c.end - c.start, c.to - c.at, 1, a) for c, a in zip(revision.changes, found.answered, strict=True)
    ]
    sums = _running(np.array(by_change, np.float32))
    # How each proposal's support compares with that of the others for its change.
    support = np.add.reduceat(ways[:, :2], firsts)
    rivals = (first[:, None] < stop) & (first < stop[:, None])
    numbers = np.repeat(np.arange(len(by_change)), [c.to - c.at for c in revision.changes])
    old_numbers = np.repeat(np.arange(len(by_change)), [c.end - c.start for c in revision.changes])
    own_added, own_removed = ((first[:, None] <= n) & (n < stop[:, None]) for n in (numbers, old_numbers))
    lexical = Lexical(revision, windows)
    columns = [
        np.maximum.reduceat(ways, firsts),
        support,
        support / (rivals @ support + 0.1),
        counts,
        rivals.sum(1),
        sums[stop] - sums[first],
        *lexical.coverage(own_added),
        *lexical.links(own_removed),
        *shared_features(revision, found, windows, lexical),
    ]
    return np.column_stack(columns).astype(np.float32)


def shared_features(
    revision: Revision, found: Proposals, windows: Windows, lexical: "Lexical"
) -> list[Floats]:
    """The features that hold for proposals of any origin, on any target."""
    inserted, deleted = windows.of_words(lexical.word_features())
    made, broken = windows.of_trigrams(_trigram_features(revision, found, windows))
    whole = [
        windows.length,
        windows.length / len(revision.new),
        revision.added.mean(),
        revision.removed.sum() / max(1, len(revision.old)),
        len(revision.changes),
        revision.links.sum() / max(1, len(revision.old)),
        revision.links.max(0, initial=0).sum() / max(1, len(revision.target)),
        np.log1p(revision.lexicon.target_words) / 10,
        sum(neighbour.similarity for neighbour in revision.neighbours),
    ]
    return [
        inserted,
        deleted,
        inserted - deleted,
        made / (windows.sizes + 2)[:, None],
        made - broken,
        np.column_stack(
            [
                windows.starts == 0,
                windows.ends == windows.length,
                windows.sizes == 0,
                windows.starts == windows.ends,
            ]
        ),
        np.tile(np.array(whole, np.float32), (len(made), 1)),
    ]


def _trigram_features(revision: Revision, found: Proposals, windows: Windows) -> Floats:
    """How well each trigram reads, and whether the other matches, the fragments and the target have it."""
    lexicon, keys = revision.lexicon, windows.trigrams
    unique, places = np.unique(keys, return_inverse=True)
    counts = lexicon.ngram_counts(unique)[:, places]
    # Each word is predicted from the two that follow it, as that is how the counts are kept.
    following = np.roll(counts, -1, axis=1)
    alone = (counts[0] + 0.5) / (lexicon.target_words + 1000)
    two = (counts[1] + 4 * alone) / (following[0] + 4)
    three = (counts[2] + 4 * two) / (following[1] + 4)
    expected = counts[0] * following[0] / (lexicon.target_words + 1000)
    neighbours = Ngrams.of(
        [n.target for n in revision.neighbours], [n.similarity**2 for n in revision.neighbours]
    )
    best = [some[0] for some in found.wordings.fragments.values()]
    fragments = Ngrams.of([f.words for f in best], [f.share * f.quality for f in best])
    own = Ngrams(np.sort(keys[: windows.length + 2])).counts(unique)[:, places]
    words = windows.keyed.folded[windows.ids]
    rows = [
        np.log(three) / 4,
        np.log(three / alone) / 4,
        np.log(two / alone) / 4,
        *(counts > 0),
        *(np.log1p(counts[1:]) / 3),
        np.log1p(expected) * (counts[1] == 0),
        *np.minimum(neighbours.counts(unique), 1)[:, places],
        *np.minimum(fragments.counts(unique), 1)[:, places],
        *(own > 0),
        *((words == np.roll(words, -far)) & (words > 0) for far in (1, 2)),
    ]
    return np.array(rows, np.float32).T


class Lexical:
    """How the words of the proposals and of the target translate those of the two sources."""

    def __init__(self, revision: Revision, windows: Windows) -> None:
        self._revision, self._windows = revision, windows
        gone = [word for word, removed in zip(revision.old, revision.removed, strict=True) if removed]
        self._counts = counts = revision.lexicon.counts([*revision.new, *gone], windows.vocabulary)
        self._ties = ties(counts)
        self._new = len(revision.new)
        #: How far each source word is one that gets translated, and not one that may go without.
        self._weights = np.minimum(1, (counts.source_links + 0.8) / (counts.source_seen + 1))[: self._new]

    def word_features(self) -> Floats:
        windows, counts, new, added = self._windows, self._counts, self._new, self._revision.added
        rates = counts.links / (counts.source_seen + 1)[:, None]
        folded = windows.keyed.folded
        in_target = (folded[:, None] == folded[windows.ids[2 : 2 + windows.length]]).sum(1)
        bodies = [word.strip() for word in windows.vocabulary]
        of_added, of_kept, of_removed = (
            some.max(0, initial=0)
            for some in (self._ties[:new][added], self._ties[:new][~added], self._ties[new:])
        )
        exact = windows.keyed.exact[:, None] == Keyed.of(self._revision.new).exact
        slot = (folded == NUMBER) | (folded == CODE)
        owed = exact.sum(1) - (
            windows.keyed.exact[:, None] == windows.keyed.exact[windows.ids[2 : 2 + windows.length]]
        ).sum(1)
        rarity = 1 / (1 + np.log1p(counts.target_seen))
        rows = [
            np.ones(len(bodies)),
            np.array([min(len(body), 14) for body in bodies]) / 6,
            np.array([body[:1].isalnum() for body in bodies]),
            np.array([body[:1].isupper() for body in bodies]),
            slot,
            slot * np.sign(owed),
            exact.any(1) & ~slot,
            rarity,
            counts.target_seen == 0,
            of_added,
            of_kept,
            of_removed,
            np.maximum(of_removed - np.maximum(of_added, of_kept), 0),
            np.maximum(of_added, of_kept) < 0.05,
            (np.maximum(of_added, of_kept) < 0.05) * rarity,
            np.minimum(1, rates[:new][added].sum(0)),
            (rates[:new].sum(0) - in_target).clip(-1, 1),
            (in_target > 0) * rarity,
        ]
        return np.array(rows, np.float32).T.take(windows.ids, 0)

    def ties_to_source(self) -> tuple[Floats, Floats]:
        """How far the words that each proposal inserts, and deletes, translate each word of the source."""
        inserted, deleted = self._windows.of_words(self._ties[: self._new].T[self._windows.ids])
        return inserted * self._weights, deleted * self._weights

    def coverage(self, own: NDArray[Any]) -> list[Floats]:
        """How far each proposal translates its changes' new words, which `own` marks among all new words."""
        added, windows = self._revision.added, self._windows
        inserted, deleted = self.ties_to_source()
        standing = self._ties[: self._new, windows.ids[2 : 2 + windows.length]].max(1) * self._weights
        cover, wanted = np.minimum(inserted[:, added], 0.7), self._weights[added]
        unknown = self._counts.source_seen[: self._new][added] == 0
        return [
            (cover * own).sum(1),
            (cover * ~own).sum(1),
            ((cover < 0.1) * own) @ wanted,
            own @ wanted,
            own @ standing[added],
            own @ unknown.astype(np.float32),
            np.minimum(deleted[:, added], 0.7).sum(1),
            (inserted - deleted)[:, ~added].clip(0, 1).sum(1),
            (deleted - inserted)[:, ~added].clip(0, 1).sum(1),
        ]

    def links(self, own: Integers) -> list[Floats]:
        """The links of the match's words that each proposal deletes, and those of its changes that stay."""
        revision, windows = self._revision, self._windows
        sums = _running(revision.links.T)
        cut, removed = sums[windows.ends] - sums[windows.starts], revision.removed
        left = (sums[-1] - cut)[:, removed] * own
        stale = np.concatenate([[0], revision.links[removed].sum(0), [0]])
        loose = np.concatenate([[0], 1 - revision.links.sum(0).clip(0, 1), [0]])
        return [
            (cut[:, removed] * own).sum(1),
            (cut[:, removed] * ~own).sum(1),
            cut[:, ~removed].sum(1),
            left.sum(1),
            *(beside[at] for beside in (stale, loose) for at in (windows.starts, windows.ends + 1)),
        ]


def ties(counts: Counts) -> Floats:
    """From 0 to 1, how far each source word and each target word are each other's translation."""
    both = (counts.source_links + 1)[:, None] * (counts.target_links + 1)
    return np.minimum(1, counts.links / np.sqrt(both))  # type: ignore[no-any-return]
