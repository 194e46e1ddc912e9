"""Cuts a paragraph into pieces that the model can take, and pairs them with the match's."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from backend.repair.codes import CODE_MARK, Atom, TextTag, mark_tags, split_codes
from backend.repair.literals import find_literals
from tm_store.segment import Code, Segment
from tm_store.similarity import similarity

MIN_SIMILARITY = 0.4
_SENTENCE_END = re.compile(
    r"\s*\n\s*"
    r"|(?<!\b[^\W\d]\.)(?<!\b(?:Mr|Ms|Dr|No|vs|cf|ex)\.)(?<!\b(?:Mrs|Fig|Mme|bzw|Abb)\.)"
    r"(?:(?<=[.!?…])|(?<=[.!?…][\"”»)\ufffc]))[ \t]+(?=[^\sa-zß-ÿ0-9»])"
    r"|(?<=[。！？])(?=\S)"
)
_LESSER_BREAKS = tuple(map(re.compile, (r"(?<=[;:,])\s+", r"[ \t]+", r"(?<=\ufffc)|(?=\ufffc)", r"")))


class Sentence(NamedTuple):
    lead: str
    segment: Segment


def sentences(segment: Segment) -> list[Sentence]:
    """Lines and sentences. The first has no lead, and nothing is cut inside a code or a literal."""
    flat = _Flat(segment)
    return flat.cut([found.span() for found in flat.breaks(_SENTENCE_END)])


def shortened(sentence: Sentence, fits: Callable[[Segment], bool]) -> Iterator[Sentence]:
    """Halves a sentence, at a clause if it can, until every piece fits."""
    flat = _Flat(sentence.segment)
    length = len(flat.text)
    if length < 2 or fits(sentence.segment):
        yield sentence
        return
    central = (
        [found.span() for found in flat.breaks(pattern) if length / 5 <= found.start() <= 4 * length / 5]
        for pattern in _LESSER_BREAKS
    )
    spans = next(filter(None, central), [(length // 2, length // 2)])
    left, right = flat.cut([min(spans, key=lambda span: abs(span[0] - length / 2))])
    yield from shortened(Sentence(sentence.lead, left.segment), fits)
    yield from shortened(right, fits)


def pair_off(new: Sequence[Segment], old: Sequence[Segment]) -> dict[int, tuple[int, float]]:
    """By each new sentence's place: that of its old one, if any, and their similarity. Order is kept."""
    Chain = tuple[float, tuple[tuple[int, int, float], ...]]
    previous: list[Chain] = [(0.0, ())] * (len(old) + 1)
    # Far-apart sentences are not compared, which keeps a paragraph of a thousand short lines quick.
    reach = 12 + min(12, abs(len(new) - len(old)))
    for i, sentence in enumerate(new):
        row: list[Chain] = [(0.0, ())]
        for j, candidate in enumerate(old):
            best = max(row[j], previous[j + 1], key=lambda chain: chain[0])
            alike = similarity(sentence, candidate) if abs(i - j) <= reach else 0.0
            if alike >= MIN_SIMILARITY and previous[j][0] + alike > best[0]:
                best = previous[j][0] + alike, (*previous[j][1], (i, j, alike))
            row.append(best)
        previous = row
    return {i: (j, alike) for i, j, alike in previous[-1][1]}


class _Flat:
    """A segment as one string, in which each code is one character."""

    def __init__(self, segment: Segment) -> None:
        self._items: list[str | Code] = []
        text = []
        marked = mark_tags(segment, segment)
        tags = {code.native: code for code in marked.codes if isinstance(code, TextTag)}
        for part in split_codes(marked):
            self._items += [part.code or tags.get(part.text, part.text)] if isinstance(part, Atom) else part
            text.append(CODE_MARK if isinstance(part, Atom) else part)
        self.text = "".join(text)

    def breaks(self, pattern: re.Pattern[str]) -> list[re.Match[str]]:
        inside = {
            at for literal in find_literals(self.text) for at in range(literal.start() + 1, literal.end())
        }
        found = pattern.finditer(self.text)
        return [f for f in found if f.start() > 0 and f.end() < len(self.text) and f.start() not in inside]

    def cut(self, spans: Sequence[tuple[int, int]]) -> list[Sentence]:
        starts, ends = [(0, 0), *spans], [*(start for start, _ in spans), len(self.text)]
        return [
            Sentence(self.text[lead:start], Segment(tuple(self._items[start:end])))
            for (lead, start), end in zip(starts, ends, strict=True)
        ]
