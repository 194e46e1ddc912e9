"""The memory's say in a model's repair: proposals to put its own wording where the model chose another."""

from collections.abc import Iterator, Sequence
from math import log1p

import numpy as np
from rapidfuzz.distance import Indel

from backend.repair.memory.features import Lexical, Windows, shared_features
from backend.repair.memory.proposals import Proposal, Proposals, capitalised, trimmed
from backend.repair.memory.revision import Revision, differences
from tm_store.alignment.aligner import Floats
from tm_store.alignment.ngrams import Ngrams
from tm_store.alignment.words import Words, is_code, keys_of

_NEAR = 2  # words between two differences that may also be undone as one
_LONGEST = 4  # words on each side of a difference from another match
_FACTS = 13  # that are noted of a proposal's origins


class Corrections:
    """Proposals for the model's `words`.

    They come from the match, the memory's own repair (`recalled`), each fragment and the other matches.
    """

    def __init__(self, revision: Revision, found: Proposals, recalled: Words, words: Words) -> None:
        self._revision, self._found, self._recalled, self._words = revision, found, recalled, words
        self._exact = _exact(words)
        self._proposals: dict[tuple[int, int, tuple[int, ...]], Proposal] = {}
        for origin, other in enumerate((revision.target, recalled)):
            for start, end, new, joined in _ways_to(other, words) if other else ():
                self._add(start, end, new, {origin: 1.0, 2: -joined})
        self._add_fragments()
        self._add_neighbours()
        self.all = [*self._proposals.values()]

    def _add_fragments(self) -> None:
        revision, words = self._revision, self._words
        added = np.concatenate([[0], revision.added.cumsum()]).tolist()
        fragments = {
            (a, b): some for (a, b), some in self._found.wordings.fragments.items() if added[a] < added[b]
        }
        if not fragments:
            return
        for (a, b), site in revision.repaired(words).sites(fragments).items():
            if site.agreement < 0.4:
                continue
            standing = [keys_of(word).folded for word in words[site.start : site.end]]
            known = sum(f.share for f in fragments[a, b] if [keys_of(w).folded for w in f.words] == standing)
            for rank, fragment in enumerate(fragments[a, b][:2]):
                new = fragment.words
                if fragment.share > known and fragment.quality > 0.4 and new:
                    if site.start == 0 and words[0].lstrip()[:1].isupper():
                        new = (capitalised(new[0]), *new[1:])
                    facts = (fragment.share, log1p(fragment.seen), fragment.quality, fragment.context)
                    trust = site.agreement * (fragment.share - known) * fragment.quality
                    noted = (
                        *facts,
                        site.agreement,
                        1 - known,
                        trust * log1p(fragment.seen),
                        b - a,
                        1 - rank,
                    )
                    self._add(site.start, site.end, new, dict(enumerate(noted, 3)), fragment.units)

    def _add_neighbours(self) -> None:
        """Another match's words, where the model has chosen its own."""
        written = {at for s in differences(self._revision.target, self._words) for at in range(s.at, s.to)}
        for other, similarity in self._revision.neighbours if written else ():
            for start, end, at, to in differences(self._words, other):
                new, is_short = other[at:to], end - start <= _LONGEST and 0 < to - at <= _LONGEST
                if is_short and written.intersection(range(start, end)) and not any(map(is_code, new)):
                    self._add(start, end, new, {_FACTS - 1: similarity})

    def _add(
        self, start: int, end: int, words: Words, facts: dict[int, float], units: tuple[int, ...] = ()
    ) -> None:
        start, end, words, keys = trimmed(self._exact, start, end, words)
        if start < end or words:
            proposal = self._proposals.setdefault((start, end, keys), Proposal(start, end, words))
            proposal.units = proposal.units or units
            proposal.ways.append(tuple(facts.get(at, 0.0) for at in range(_FACTS)))

    def features(self, surprises: Sequence[float], gain: float) -> Floats:
        """`surprises` are the model's, at each word, and `gain` is foreseen for the memory's repair."""
        revision, words, proposals = self._revision, self._words, self.all
        windows = Windows(words, proposals)
        lexical = Lexical(revision, windows)
        others = [_exact(revision.target), _exact(self._recalled)]
        distances = [Indel.distance(self._exact, other) for other in others]
        padded = [0.0, *surprises, 0.0]
        rows = []
        for p in proposals:
            result = [*self._exact[: p.start], *_exact(p.words), *self._exact[p.end :]]
            own = surprises[p.start : p.end]
            rows.append(
                (
                    *map(max, zip(*p.ways, strict=True)),
                    len(p.ways),
                    *(
                        Indel.distance(result, other) - was
                        for other, was in zip(others, distances, strict=True)
                    ),
                    sum(own),
                    max(own, default=0.0),
                    sum(own) / max(1, len(own)),
                    sum(own[:1]),
                    padded[p.start],
                    padded[p.end + 1],
                    sum(other.overlaps(p) for other in proposals),
                )
            )
        held = [
            Ngrams.of([other], [1.0]).counts(windows.trigrams) > 0
            for other in (revision.target, self._recalled)
        ]
        made, broken = windows.of_trigrams(np.concatenate(held).T.astype(np.float32))
        whole = [
            gain,
            sum(surprises),
            sum(surprises) / len(words),
            *distances,
            Indel.distance(*others),
            not others[0],
        ]
        columns = [
            np.array(rows, np.float32),
            made - broken,
            made / (windows.sizes + 2)[:, None],
            broken / (windows.ends - windows.starts + 2)[:, None],
            np.tile(np.array(whole, np.float32), (len(rows), 1)),
            *lexical.coverage(np.ones((len(rows), revision.added.sum()), np.bool_)),
            *shared_features(revision, self._found, windows, lexical),
        ]
        return np.column_stack(columns).astype(np.float32)


def _exact(words: Words) -> list[int]:
    return [keys_of(word).exact for word in words]


def _ways_to(other: Words, words: Words) -> Iterator[tuple[int, int, Words, int]]:
    """Edits that bring the words nearer another text, each with the number of differences that it joins."""
    spans = differences(words, other)
    for number, first in enumerate(spans):
        for size, last in enumerate(spans[number : number + 4]):
            if size and last.start - spans[number + size - 1].end > _NEAR:
                break
            yield first.start, last.end, other[first.at : last.to], size
