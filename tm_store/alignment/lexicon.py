"""What some memories know of words and phrases: their alignment, their translations, and what reads well."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from tm_store.alignment.aligner import Counts, Floats
from tm_store.alignment.bitext import Bitext, Occurrences
from tm_store.alignment.ngrams import trigrams
from tm_store.alignment.words import CODE, NUMBER, Keyed, Keys, Words, edged, keys_of, space_of

Phrase = tuple[int, int]  # the start and the end of a run of words

_RENDERINGS = 3  # of a phrase
_LEAST_SHARE = 0.07
_UNITS = 5  # that are named for a fragment


class Fragment(NamedTuple):
    """A translation of a phrase, with the query's own numbers and codes in it."""

    words: tuple[str, ...]
    share: float  # of the phrase's occurrences, each by its weight
    seen: int  # of the occurrences that were read and have it
    quality: float  # from 0 to 1: how clear its alignment is, at best
    context: float  # how like the query its best unit is
    units: tuple[int, ...]  # the ids of some, best first


class Lexicon:
    """Reads several bitexts as one. With none it knows only what spelling and word order tell."""

    def __init__(self, bitexts: Iterable[Bitext] = ()) -> None:
        self._bitexts = [bitext for bitext in bitexts if len(bitext.ids)]
        self._tables = [bitext.table for bitext in self._bitexts]
        self.target_words = sum(len(bitext.ngrams.keys) for bitext in self._bitexts)
        #: Equal for two lexicons that know the same, as long as one of them is held.
        self.edition = tuple((id(bitext), np.count_nonzero(bitext.live)) for bitext in self._bitexts)

    def counts(self, source: Words, target: Words) -> Counts:
        return Counts.of(self._tables, Keyed.of(source).stem, Keyed.of(target).stem)

    def align(self, source: Words, target: Words) -> Floats:
        """The weight of each link, from 0 to 1: [source words, target words]. The cost is their product."""
        return self.counts(source, target).alignment()

    def ngram_counts(self, keys: Keys) -> Floats:
        """`Ngrams.counts` in the targets."""
        found = (bitext.ngrams.counts(keys) for bitext in self._bitexts)
        return sum(found, np.zeros((3, len(keys)), np.float32))

    def pair_counts(self, firsts: Keys, seconds: Keys) -> Floats:
        """How often each of some words comes just before each of others, in the targets."""
        found = (bitext.ngrams.pair_counts(firsts, seconds) for bitext in self._bitexts)
        return sum(found, np.zeros((len(firsts), len(seconds)), np.float32))

    def copies(self, word: str) -> bool | None:
        """Whether the targets mostly have a source word as it is, like a name. None if no source has it."""
        keyed = Keyed.of([word])
        seen = sum(bitext.phrases.counts(trigrams(keyed.folded))[0, 0] for bitext in self._bitexts)
        return bool(self.ngram_counts(trigrams(keyed.cased))[0, 0] > 0.6 * seen) if seen else None

    def lowered(self, words: Collection[str]) -> dict[str, str]:
        """How words that begin a sentence are written inside one: a name keeps its capital."""
        lower = {word: word.lower() for word in words if word.strip()[1:] == word.strip()[1:].lower()}
        probes = Keyed.of(probe for word in lower for probe in ("", word, lower[word])).cased
        alone, two, _ = self.ngram_counts(trigrams(probes)).reshape(3, -1, 3)
        common = alone[:, 2] > alone[:, 1] - two[:, 0]
        return {word: word for word in words} | {
            w: lower[w] for w, yes in zip(lower, common, strict=True) if yes
        }

    def fragments(
        self,
        source: Words,
        phrases: Collection[Phrase],
        near: Collection[int] = (),
        localise: Callable[[str], str] = str,
    ) -> dict[Phrase, list[Fragment]]:
        """The translations of those phrases of a source that the memories have, best first.

        `near` has the ids of units that are like the source, whose wording counts for more.
        `localise` writes one of the source's numbers as the target would.
        """
        if not phrases:
            return {}
        listed, query = [*phrases], Keyed.of(edged(source))
        asked = np.array(listed) + 2
        found = [(b, some) for b in self._bitexts if (some := b.occurrences(query, asked, near))]
        if not found:
            return {}
        owners = [bitext for bitext, some in found for _ in range(len(some.slot))]
        ids = np.concatenate([bitext.ids[some.slot] for bitext, some in found])
        every = Occurrences(*map(np.concatenate, zip(*(some for _, some in found), strict=True)))
        weights = (every.quality + 0.02) ** 2 * np.exp(0.8 * every.context)
        order = np.lexsort((-weights, every.rendering, every.phrase))
        phrase, rendering = every.phrase[order], every.rendering[order]
        firsts = np.flatnonzero(
            [True, *((phrase[1:] != phrase[:-1]) | (rendering[1:] != rendering[:-1])).tolist()]
        )
        shares = np.add.reduceat(weights[order], firsts) / np.bincount(every.phrase, weights)[phrase[firsts]]
        sizes = np.diff(firsts, append=len(order))
        ranked = np.argsort(-shares)[: np.count_nonzero(shares >= _LEAST_SHARE)]
        best, units = order[firsts[ranked]], ids[order].tolist()
        columns = (every.phrase, every.at, every.start, every.end, every.quality, every.context)
        rows = zip(
            *(
                c.tolist()
                for c in (best, shares[ranked], firsts[ranked], sizes[ranked], *(c[best] for c in columns))
            ),
            strict=True,
        )
        fragments: defaultdict[Phrase, list[Fragment]] = defaultdict(list)
        capitals: list[tuple[Phrase, int]] = []
        for one, share, first, count, number, at, start, end, quality, context in rows:
            (a, b), bitext = listed[number], owners[one]
            if len(fragments[a, b]) == _RENDERINGS:
                continue
            theirs = bitext.source.spell(at, at + b - a)
            words = _adapted(bitext.target.spell(start, end), theirs, source[a:b], localise)
            if words is None:
                continue
            if words and _has_chance_capital(
                words[0], theirs[0], source[a], opens=not bitext.target.words[start - 1]
            ):
                capitals.append(((a, b), len(fragments[a, b])))
            named = tuple(units[first : first + min(count, _UNITS)])
            fragments[a, b].append(Fragment(tuple(words), share, count, quality, context, named))
        lowered = self.lowered({fragments[phrase][rank].words[0] for phrase, rank in capitals})
        for key, rank in capitals:
            first_word, *rest = fragments[key][rank].words
            fragments[key][rank] = fragments[key][rank]._replace(words=(lowered[first_word], *rest))
        return {phrase: some for phrase, some in fragments.items() if some}


def _has_chance_capital(word: str, theirs: str, ours: str, opens: bool) -> bool:
    """Whether a capital may come only from the word's place, or from a capital that the query lacks."""
    if not word.lstrip()[:1].isupper():
        return False
    return opens or (theirs.lstrip()[:1].isupper() and ours.lstrip()[:1].islower())


def _adapted(
    words: list[str], theirs: Words, ours: Words, localise: Callable[[str], str]
) -> list[str] | None:
    """A unit's translation of `theirs`, made fit for `ours`. None unless their numbers and codes pair off."""
    values = {
        keys.stem: our.lstrip()
        for their, our in zip(theirs, ours, strict=True)
        if (keys := keys_of(their)).cased in (NUMBER, CODE)
    }
    slots = [at for at, word in enumerate(words) if keys_of(word).cased in (NUMBER, CODE)]
    if values or slots:
        stems = [keys_of(words[at]).stem for at in slots]
        if len(stems) != sum(keys_of(our).cased in (NUMBER, CODE) for our in ours) or {*stems} != {*values}:
            return None
        # Two equal numbers of theirs may be two different ones of ours.
        if len({*values.values()}) != len(
            {our.lstrip() for our in ours if keys_of(our).cased in (NUMBER, CODE)}
        ):
            return None
        for at, stem in zip(slots, stems, strict=True):
            words[at] = space_of(words[at]) + localise(values[stem])
    if theirs != ours and _shouts(theirs) != _shouts(ours):
        recase = str.upper if _shouts(ours) else str.lower
        return [word if at in slots else recase(word) for at, word in enumerate(words)]
    return words


def _shouts(words: Sequence[str]) -> bool:
    text = "".join(words)
    return text.isupper() and len(text.strip()) > 1
