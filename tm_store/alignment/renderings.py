"""What the alignment shows a translator: where words went in a target, and the fragments of a source."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby
from typing import Literal, NamedTuple

import numpy as np

from tm_store.alignment.aligner import MAX_WORDS, project
from tm_store.alignment.lexicon import Fragment, Lexicon, Phrase
from tm_store.alignment.words import Words, is_code, segment_of, words_of
from tm_store.search.concordance import Occurrence, Run
from tm_store.text.language_records import Language
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment
from tm_store.text.tokens import is_unspaced

_LINKED = 0.3  # the weight from which a link is shown
_CLEAR = 0.45  # the agreement from which a run is shown as a phrase's translation
_LONGEST, _MOST_FRAGMENTS = 10, 9  # words of a fragment; fragments, each of which has a key
_SURE_SHARE, _SURE_QUALITY = 0.3, 0.5


@dataclass(frozen=True)
class Alignment:
    """The words of each side make up its text, without the inline codes."""

    source: list[str]
    target: list[str]
    links: list[tuple[int, int]]


def align_segments(lexicon: Lexicon, source: Segment, target: Segment) -> Alignment:
    """Sides of over `MAX_WORDS` words have no links."""
    sides = words_of(source), words_of(target)
    links = np.argwhere(lexicon.align(*sides) > _LINKED).tolist() if _may_align(*sides) else []
    return Alignment(_texts(sides[0]), _texts(sides[1]), [(a, b) for a, b in links])


def _may_align(*sides: Words) -> bool:
    return all(0 < len(side) <= MAX_WORDS for side in sides)


def _texts(words: Words) -> list[str]:
    return [segment_of([word]).text for word in words]


# The concordance.


class Rendering(NamedTuple):
    text: str
    side: Literal["source", "target"]  # that has it. The phrase is on the other.
    units: int


def with_renderings(
    occurrences: Sequence[Occurrence], lexicon_of: Callable[[Pair], Lexicon]
) -> tuple[list[Occurrence], list[Rendering]]:
    """Marks the translation of each hit on its unit's other side, and counts those, the commonest first."""
    marked, counts = [], Counter[tuple[Literal["source", "target"], str]]()
    spellings = Counter[str]()
    for one in occurrences:
        source, target = words_of(one.unit.source), words_of(one.unit.target)
        if _may_align(source, target):
            links = lexicon_of(one.unit.pair).align(source, target)
            side: Literal["source", "target"] = "target" if any(r.hit for r in one.source_runs) else "source"
            if side == "target":
                spans = _translations(links, source, one.source_runs, target)
                one = replace(one, target_runs=_marked(one.target_runs, spans))
            else:
                spans = _translations(links.T, target, one.target_runs, source)
                one = replace(one, source_runs=_marked(one.source_runs, spans))
            text = (one.unit.target if side == "target" else one.unit.source).text
            found = {text[start:end] for start, end in spans}
            spellings.update(found)
            counts.update(sorted({(side, words.casefold()) for words in found}))
        marked.append(one)
    usual = {text.casefold(): text for text, _ in reversed(spellings.most_common())}
    return marked, [Rendering(usual[key], side, count) for (side, key), count in counts.most_common()]


def _translations(
    links: np.ndarray, words: Words, runs: Sequence[Run], others: Words
) -> list[tuple[int, int]]:
    """The start and the end, in the other side's text, of each hit's translation."""
    ends, texts = np.cumsum([*map(len, _texts(words))]), _texts(others)
    offsets = [0, *accumulate(map(len, texts))]
    cuts = [0, *accumulate(len(run.text) for run in runs)]
    hits = [(cuts[at], cuts[at + 1]) for at, run in enumerate(runs) if run.hit]
    own = np.array([links[ends.searchsorted(a, "right") : ends.searchsorted(b) + 1].sum(0) for a, b in hits])
    if not len(own):
        return []
    starts, stops, agreements, _ = project(own, links.sum(0) - own)
    return [
        (offsets[start + 1] - len(texts[start].lstrip()), offsets[stop])
        for start, stop, agreement in zip(starts.tolist(), stops.tolist(), agreements.tolist(), strict=True)
        if start < stop and agreement > _CLEAR
    ]


def _marked(runs: Sequence[Run], spans: Sequence[tuple[int, int]]) -> tuple[Run, ...]:
    letters = enumerate((letter, run.hit) for run in runs for letter in run.text)
    groups = groupby(letters, lambda each: (each[1][1], any(start <= each[0] < end for start, end in spans)))
    return tuple(Run("".join(letter for _, (letter, _) in some), *marks) for marks, some in groups)


# Fragments.


class Known(NamedTuple):
    """A phrase of a source, and the translation that the memories most often give it."""

    source: str
    target: str
    units: tuple[int, ...]


def known_fragments(lexicon: Lexicon, source: Segment, language: str) -> list[Known]:
    """The longest phrases of a source that have a clear translation, in reading order and with no overlap."""
    words = words_of(source)[:MAX_WORDS]
    sure = {
        phrase: best
        for phrase, (best, *_) in lexicon.fragments(words, [*_phrases(words, language)]).items()
        if best.share >= _SURE_SHARE and best.quality >= _SURE_QUALITY and _is_plain(best.words)
    }

    def worth(phrase: Phrase) -> float:
        return len("".join(words[slice(*phrase)])) * sure[phrase].quality * (1 + sure[phrase].share)

    taken: dict[Phrase, Fragment] = {}
    for start, end in sorted(sure, key=worth, reverse=True):
        if len(taken) < _MOST_FRAGMENTS and not any(start < b and a < end for a, b in taken):
            taken[start, end] = sure[start, end]
    found = (
        Known("".join(words[start:end]).strip(), "".join(fragment.words).strip(), fragment.units)
        for (start, end), fragment in sorted(taken.items())
    )
    return [*{known.source: known for known in found}.values()]


def _phrases(words: Words, language: str) -> Iterator[Phrase]:
    """Those that end in a word that means something, and begin with a word."""
    empty = Language.of(language).function_words
    for start in range(len(words)):
        for end in range(start + 1, min(len(words), start + _LONGEST) + 1):
            first, last = words[start].strip(), words[end - 1].strip()
            telling = last.isalpha() and last.casefold().replace("’", "'") not in empty
            long = len("".join(words[start:end]).strip()) > (1 if is_unspaced(last[-1:]) else 2)
            if first[:1].isalnum() and telling and long and _is_plain(words[start:end]):
                yield start, end


def _is_plain(words: Words) -> bool:
    return bool(words) and not any(map(is_code, words))
