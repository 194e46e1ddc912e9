"""Proposals: for each change in the source, edits of the target that might answer it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby, product
from math import log1p
from typing import NamedTuple

from backend.repair.memory.revision import Revision, Site
from backend.repair.memory.wording import Wording, Wordings
from tm_store.alignment.lexicon import Phrase
from tm_store.alignment.words import Words, keys_of, space_of

_CONTEXTS = tuple(product(range(3), repeat=2))  # unchanged words that are taken along, before and after
_MOST_CHANGES = 3  # that one proposal answers
_NEAR = 2  # unchanged words between changes that may be joined from pieces as one


@dataclass(slots=True, eq=False)
class Proposal:
    """`words` in place of the target's words `start:end`."""

    start: int
    end: int
    words: tuple[str, ...]
    changes: range = range(0)  # that it answers. No two proposals are taken for one change.
    units: tuple[int, ...] = ()  # that its wording comes from
    ways: list[tuple[float, ...]] = field(default_factory=list)  # what speaks for each way to reach it

    def overlaps(self, other: "Proposal") -> bool:
        return (self.start < other.end and other.start < self.end) or self.start == other.start


class _Stretch(NamedTuple):
    """One or more changes with the words around them."""

    changes: range
    old: Phrase
    new: Phrase
    before: int
    after: int
    between: int  # unchanged words inside it


class Proposals:
    """All the proposals for a revision, and what was learnt on the way."""

    def __init__(
        self,
        revision: Revision,
        localise: Callable[[str], str] = str,
        terms: Mapping[Phrase, tuple[str, ...]] = {},
    ) -> None:
        self._revision, self._exact = revision, [keys_of(word).exact for word in revision.target]
        stretches = [*_stretches(revision)]
        joined = {
            s.new for s in stretches if s.before + s.after < 2 and s.between <= _NEAR and s.new[0] < s.new[1]
        }
        whole = {s.new for s in stretches if s.new[0] < s.new[1]}
        self.wordings = Wordings(
            revision.new, whole, joined, revision.lexicon, revision.near, localise, terms
        )
        #: For each change, the evidence that the target answers it as it stands.
        self.answered = [0.0] * len(revision.changes)
        self._found: dict[tuple[int, int, tuple[int, ...]], Proposal] = {}
        if revision.old and revision.target and stretches:
            self._propose(stretches)
        self.all = [*self._found.values()]

    def _propose(self, stretches: Sequence[_Stretch]) -> None:
        revision = self._revision
        beside = [(at, at + 1) for at in range(len(revision.old))]
        self._sites = revision.sites({*beside, *(stretch.old for stretch in stretches)})
        self._opening = revision.lexicon.lowered(revision.target[:1])[revision.target[0]]
        for stretch in stretches:
            if wordings := self.wordings.of(stretch.new):
                for kind, site in self._places(stretch):
                    for rank, wording in enumerate(wordings):
                        self._add(stretch, kind, site, rank, wording)
        self._add_deletions()

    def _places(self, stretch: _Stretch) -> Iterator[tuple[int, Site]]:
        """Where the stretch's wording may go: over the old words' translation, or beside a neighbour's."""
        site, (start, end) = self._sites[stretch.old], stretch.old
        if site.start < site.end:
            yield 0, site
        if stretch.before or stretch.after or stretch.between or site.agreement > 0.75:
            return
        if stretch.new[0] == stretch.new[1]:
            return
        linked = [at for at in range(len(self._revision.old)) if self._sites[at, at + 1].mass > 0.3]
        length = len(self._exact)
        left = next((self._sites[at, at + 1] for at in reversed(linked) if at < start), Site(0, 0, 1, 1))
        right = next((self._sites[at, at + 1] for at in linked if at >= end), Site(length, length, 1, 1))
        if 0 < right.start - left.end <= 2 * (end - start) + 1:
            yield 1, Site(left.end, right.start, left.agreement * right.agreement, site.mass)
        for kind, beside, at in (
            (2, left, left.end),
            (3, right, right.start),
            (4, right, right.end),
            (5, left, left.start),
        ):
            if kind < 4 or stretch.new[1] - stretch.new[0] <= 3:
                yield kind, beside._replace(start=at, end=at)

    def _add(self, stretch: _Stretch, kind: int, site: Site, rank: int, wording: Wording) -> None:
        start, end, words = self._cased(stretch, site, wording.words)
        start, end, words, keys = trimmed(self._exact, start, end, words)
        trust = site.agreement * wording.share * wording.quality / wording.pieces if wording.pieces else 0.5
        if start == end and not words:
            for change in stretch.changes if not wording.dropped else ():
                self.answered[change] = max(self.answered[change], trust)
            return
        proposal = self._found.get((start, end, keys))
        if proposal is None:
            proposal = self._found[start, end, keys] = Proposal(
                start, end, words, stretch.changes, wording.units
            )
        length = stretch.new[1] - stretch.new[0]
        whole = wording.pieces == 1 and not (wording.copied or wording.dropped)
        known = wording.seen < 99
        proposal.ways.append(
            (
                trust,
                trust * whole * (1 + stretch.before + stretch.after),
                whole * stretch.before,
                whole * stretch.after,
                whole * min(stretch.before, stretch.after),
                -stretch.before - stretch.after,
                site.agreement,
                site.mass / max(1, site.end - site.start),
                *_KINDS[kind],
                -rank,
                wording.score / max(1, length),
                -wording.pieces,
                -wording.copied,
                -wording.dropped,
                known * wording.share,
                known * log1p(wording.seen),
                known * wording.quality,
                known * wording.context,
                whole * wording.share * wording.quality * log1p(wording.seen),
            )
        )

    def _cased(
        self, stretch: _Stretch, site: Site, words: tuple[str, ...]
    ) -> tuple[int, int, tuple[str, ...]]:
        """The edit, with a capital where the source and the words that it replaces have one."""
        revision, (start, end) = self._revision, site[:2]
        if start == 0 and _is_capital(revision.target[0]) and not revision.new[0][:1].islower():
            if not words:
                words, end = tuple(revision.target[end : end + 1]), min(end + 1, len(revision.target))
            elif end == 0:
                words, end = (*words, " " + self._opening.lstrip()), 1
        elif not (words and start < end and _is_capital(revision.target[start])) or not (
            _is_capital(revision.new[stretch.new[0]])
            and _is_capital(revision.old[stretch.old[0] % len(revision.old)])
        ):
            return start, end, words
        return start, end, (*map(capitalised, words[:1]), *words[1:])

    def _add_deletions(self) -> None:
        """Runs that translate only removed words, wherever they are: a verb may have two parts, far apart."""
        revision, start = self._revision, 0
        stale = revision.links[revision.removed].sum(0) - revision.links[~revision.removed].sum(0)
        for is_stale, run in groupby((stale > 0.3).tolist()):
            end = start + len([*run])
            if is_stale and start and (start, end, ()) not in self._found:
                self._found[start, end, ()] = Proposal(start, end, (), ways=[_NO_WAY])
            start = end


_KINDS = [tuple(float(kind == other) for other in range(6)) for kind in range(6)]
_NO_WAY = (0.0,) * 24


def _stretches(revision: Revision) -> Iterator[_Stretch]:
    """The single changes come first, so that an edit is said to answer no more than it must."""
    changes = revision.changes
    for size in range(1, _MOST_CHANGES + 1):
        for number in range(len(changes) - size + 1):
            first, last = changes[number], changes[number + size - 1]
            room_before = first.at - (changes[number - 1].to if number else 0)
            room_after = (
                changes[number + size].at if number + size < len(changes) else len(revision.new)
            ) - last.to
            between = last.to - first.at - sum(c.to - c.at for c in changes[number : number + size])
            for before, after in _CONTEXTS:
                if before <= room_before and after <= room_after and (size == 1 or max(before, after) < 2):
                    old, new = (first.start - before, last.end + after), (first.at - before, last.to + after)
                    yield _Stretch(range(number, number + size), old, new, before, after, between)


def trimmed(
    target: Sequence[int], start: int, end: int, words: Words
) -> tuple[int, int, tuple[str, ...], tuple[int, ...]]:
    """An edit without the words at its ends that it would not change, and the keys of its words."""
    keys = [keys_of(word).exact for word in words]
    first, last = 0, len(keys)
    while first < last and start < end and keys[first] == target[start]:
        first, start = first + 1, start + 1
    while first < last and start < end and keys[last - 1] == target[end - 1]:
        last, end = last - 1, end - 1
    return start, end, tuple(words[first:last]), tuple(keys[first:last])


def _is_capital(word: str) -> bool:
    return word.lstrip()[:1].isupper()


def capitalised(word: str) -> str:
    body = word.lstrip()
    return space_of(word) + body[:1].upper() + body[1:] if body.islower() else word
