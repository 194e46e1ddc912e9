"""Divides a segment and its match into passages that are repaired one by one and then rejoined."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from backend.repair.branches import divide_message
from backend.repair.masking import MatchSides
from nat_core.model.example import SLOTS
from nat_core.model.vocabulary import Vocabulary
from tm_store.text.languages import Pair
from tm_store.text.literals import find_literals
from tm_store.text.pairing import pair_nested
from tm_store.text.segment import Code, Segment
from tm_store.text.sentences import sentence_gaps
from tm_store.text.skeleton import skeleton
from tm_store.text.tags import CODE_MARK, Atom, TextTag, mark_tags, retag, same_codes, split_codes
from tm_store.text.tokens import similarity

MIN_SIMILARITY = 0.4  # of a match, or of one of its sentences, that is worth repairing
_LESSER_BREAKS = tuple(map(re.compile, (r"(?<=[;:,])\s+", r"[ \t]+", r"(?<=\ufffc)|(?=\ufffc)", r"")))
MAX_CHARS = 700  # of a source that is translated in one piece; the model was trained on none longer
MAX_CODES = 80  # in a segment. Each that the model leaves out costs it several passes.
_MAX_TOKENS = 200
EMPTY = Segment(())


@dataclass(frozen=True)
class Fixed:
    """A stretch that needs no model: the match has `old` here, and the target is to have `new`."""

    old: Segment
    new: Segment


@dataclass(frozen=True)
class Passage:
    """A stretch of the source that the model can take whole, with its share of the matches."""

    lead: str
    source: Segment
    matches: tuple[MatchSides, ...]
    typed: Segment = EMPTY  # the translator's opening
    finished: bool = False  # and it is the whole of this passage
    in_message: bool = False  # It lies within the frame of an ICU message.


@dataclass(frozen=True)
class Plan:
    pieces: list[Fixed | Passage]
    padded: bool  # it begins with a space that is there only for the model

    @cached_property
    def passages(self) -> list[Passage]:
        return [piece for piece in self.pieces if isinstance(piece, Passage)]


def plan(
    source: Segment, matches: Sequence[MatchSides], prefix: Segment, pair: Pair, vocabulary: Vocabulary | None
) -> Plan | None:
    """Divides the segment for the model that has this vocabulary, or else for the memory.

    None if it is too long for the model.
    """
    if vocabulary and sum(isinstance(part, Atom) for part in split_codes(source)) > MAX_CODES:
        return None
    stretches = divide_message(source, retag(source, *matches[0][:2]) if matches else None, prefix)
    if stretches is None:
        return _plan_text(source, matches, prefix, pair, vocabulary)
    pieces: list[Fixed | Passage] = []
    for _, old, new, words, old_words, typed in stretches:
        if words is None:
            pieces.append(Fixed(old, new))
            continue
        own = []
        if old_words:
            are_variants = skeleton(words, pair.source) == skeleton(old_words, pair.source)
            own = [(old_words, old, _likeness(words, old_words, are_variants))]
        if (
            not own
            or (vocabulary and own[0][2] < MIN_SIMILARITY)
            or not (inner := _plan_text(words, own, typed, pair, vocabulary, False))
        ):
            pieces.append(Fixed(old, EMPTY))
            inner = _plan_text(words, (), typed, pair, vocabulary, False)
        assert inner is not None  # Only a match can be too long.
        pieces += (replace(p, in_message=True) if isinstance(p, Passage) else p for p in inner.pieces)
    return Plan(pieces, padded=False)


def _plan_text(
    source: Segment,
    matches: Sequence[MatchSides],
    prefix: Segment,
    pair: Pair,
    vocabulary: Vocabulary | None,
    may_pad: bool = True,
) -> Plan | None:
    new = peel(source)
    typed = _after(prefix, new.head)
    if typed is None or (new.layers and _closes_more_than_it_opens(mark_tags(typed, source))):
        new, typed = peel(source, 0), prefix
    retagged = [(*retag(source, old_source, old_target), alike) for old_source, old_target, alike in matches]
    olds = [_peel_match(old_source, old_target, new.layers) for old_source, old_target, _ in retagged]
    inner = tuple((s.core, t.core, alike) for (s, t), (_, _, alike) in zip(olds, retagged, strict=True))
    old_source, old_target = olds[0] if olds else (peel(EMPTY), peel(EMPTY))

    lead = old_target.lead if olds and old_source.lead == new.lead else new.lead
    if typed.parts:
        lead, core, after = _trim(typed)
        typed = mark_tags(Segment((*core.parts, after)), source)
    padded = may_pad and vocabulary is not None and not (lead or new.layers)
    if vocabulary is None:
        body = _divide_for_memory(new.core, inner, pair)
    else:
        fits, match_fits = (_window(vocabulary, times * _MAX_TOKENS, times * MAX_CHARS) for times in (1, 2))
        body = _divide(new.core, inner, pair, bool(typed.parts), fits, match_fits)
    if body is None:
        return None
    same_tail = olds and old_source.tail == new.tail and same_codes(new.tail, old_target.tail)
    pieces = [
        Fixed(old_target.head, new.head),
        *_with_typed(_with_lead(body, " " if padded else lead), typed, pair.target),
        Fixed(old_target.tail, old_target.tail if same_tail else new.tail),
    ]
    return Plan(pieces, padded)


def _peel_match(source: Segment, target: Segment, layers: int) -> tuple[Peeled, Peeled]:
    peeled = peel(source, layers)
    return peeled, peel(target, peeled.layers)


def _window(vocabulary: Vocabulary, tokens: int, characters: int) -> Callable[[Segment], bool]:
    def fits(segment: Segment) -> bool:
        if len(segment.text) > characters:
            return False
        atoms = [part for part in split_codes(segment) if isinstance(part, Atom)]
        distinct = {(atom.kind, atom.identity) for atom in atoms}
        roomy = all(sum(kind == pool for kind, _ in distinct) < slots for pool, slots in SLOTS.items())
        room = tokens - len(atoms)
        short = len(segment.text) <= room  # Each token has a character at least.
        return roomy and (short or len(vocabulary.encode((segment.text,), "source")) <= room)

    return fits


def _divide_for_memory(
    source: Segment, matches: tuple[MatchSides, ...], pair: Pair
) -> list[Fixed | Passage] | None:
    """Sentence by sentence if it is long and its match allows that, and otherwise whole."""
    divided = None
    if matches and len(source.text) > MAX_CHARS:
        divided = _by_sentence(source, matches[0], pair, lambda _: True, lambda _: True)
    return divided or [Passage("", source, matches)]


def _divide(
    source: Segment,
    matches: tuple[MatchSides, ...],
    pair: Pair,
    has_prefix: bool,
    fits: Callable[[Segment], bool],
    match_fits: Callable[[Segment], bool],
) -> list[Fixed | Passage] | None:
    if not matches:
        # Given two sentences at once, a translator that was trained on single ones often drops the second.
        whole = has_prefix and fits(source) and "\n" not in source.text
        return [Passage("", source, ())] if whole else [*_scratch(source, pair.source, fits)]
    usable = tuple(match for match in matches if match_fits(match[0]) and match_fits(match[1]))
    whole_fits = fits(source) and usable[:1] == matches[:1]
    # The model reads a line break as a space, so it cannot add or remove one.
    if whole_fits and source.text.count("\n") == matches[0][0].text.count("\n"):
        return [Passage("", source, usable)]
    divided = _by_sentence(source, matches[0], pair, fits, match_fits)
    return divided or ([Passage("", source, usable)] if whole_fits else None)


def _by_sentence(
    source: Segment,
    match: MatchSides,
    pair: Pair,
    fits: Callable[[Segment], bool],
    match_fits: Callable[[Segment], bool],
) -> list[Fixed | Passage] | None:
    """None if the match's sides have different numbers of sentences, or one with a partner does not fit."""
    old_source, old_target, _ = match
    new, old = sentences(source, pair.source), sentences(old_source, pair.source)
    translated = sentences(old_target, pair.target)
    if len(old) != len(translated):
        return None
    partners = _pair_off(
        [sentence.segment for sentence in new], [sentence.segment for sentence in old], pair.source
    )
    pieces: list[Fixed | Passage] = []
    used = 0
    for at, sentence in enumerate(new):
        place, alike = partners.get(at, (-1, 0.0))
        if place >= 0 and not (fits(sentence.segment) and match_fits(translated[place].segment)):
            return None
        if place < 0:
            pieces += (Passage(lead, piece, ()) for lead, piece in _shortened(sentence, fits))
            continue
        pieces += map(_removed, translated[used:place])
        lead = translated[place].lead if old[place].lead == sentence.lead else sentence.lead
        pieces.append(
            Passage(lead, sentence.segment, ((old[place].segment, translated[place].segment, alike),))
        )
        used = place + 1
    return [*pieces, *map(_removed, translated[used:])]


def _removed(sentence: Sentence) -> Fixed:
    return Fixed(Segment((sentence.lead or " ", *sentence.segment.parts)), EMPTY)


def _scratch(source: Segment, language: str, fits: Callable[[Segment], bool]) -> list[Passage]:
    return [
        Passage(lead, piece, ())
        for sentence in sentences(source, language)
        for lead, piece in _shortened(sentence, fits)
    ]


def _with_lead(pieces: list[Fixed | Passage], lead: str) -> list[Fixed | Passage]:
    first = next(piece for piece in pieces if isinstance(piece, Passage))
    return [replace(first, lead=lead) if piece is first else piece for piece in pieces]


def _with_typed(pieces: list[Fixed | Passage], typed: Segment, language: str) -> list[Fixed | Passage]:
    """Deals the typed sentences out to the passages in turn. The last may be unfinished, or not begun."""
    places = [(at, piece) for at, piece in enumerate(pieces) if isinstance(piece, Passage)]
    # The capital makes a space after a full stop count as the end of a sentence.
    *done, last = sentences(Segment((*typed.parts, "X")), language)
    *front, end = last.segment.parts
    dealt = [*done, Sentence(last.lead, Segment((*front, str(end)[:-1])))]
    surplus = [part for lead, segment in dealt[len(places) :] for part in (lead, *segment.parts)]
    del dealt[len(places) :]
    dealt[-1] = Sentence(dealt[-1].lead, Segment((*dealt[-1].segment.parts, *surplus)))
    pieces = [*pieces]
    for turn, ((at, passage), (lead, segment)) in enumerate(zip(places, dealt, strict=False)):
        pieces[at] = replace(
            passage, lead=lead if turn else passage.lead, typed=segment, finished=turn < len(dealt) - 1
        )
    return pieces


def _after(prefix: Segment, head: Segment) -> Segment | None:
    """What was typed after `head`, or None if the translator began with something else."""
    typed, opening = _characters(prefix), _characters(head)
    shared = min(len(typed), len(opening))
    return Segment(tuple(typed[shared:])) if typed[:shared] == opening[:shared] else None


def _characters(segment: Segment) -> list[str | Code]:
    return [item for part in segment.parts for item in ([part] if isinstance(part, Code) else part)]


def _closes_more_than_it_opens(typed: Segment) -> bool:
    kinds = [code.kind for code in typed.codes]
    return kinds.count("close") > len(pair_nested(kinds))


# What surrounds a segment's words: white space, and tags that enclose the whole of it.


class _Trimmed(NamedTuple):
    before: str
    core: Segment
    after: str


def _trim(segment: Segment) -> _Trimmed:
    parts: list[str | Code] = [*segment.parts]
    before = after = ""
    if parts and isinstance(first := parts[0], str):
        parts[0] = first.lstrip()
        before = first[: len(first) - len(first.lstrip())]
    if parts and isinstance(last := parts[-1], str):
        parts[-1] = last.rstrip()
        after = last[len(last.rstrip()) :]
    return _Trimmed(before, Segment(tuple(parts)), after)


class Peeled(NamedTuple):
    head: Segment  # the opening tags, with the white space before each
    lead: str
    core: Segment
    tail: Segment
    layers: int


def peel(segment: Segment, most_layers: int = 8) -> Peeled:
    """Takes off the tags that enclose a segment. It is translated bare, so that they cannot drift."""
    lead, core, after = _trim(segment)
    head: list[str | Code] = []
    tail: list[str | Code] = [after]
    layers = 0
    while layers < most_layers and _is_enclosed(parts := split_codes(core)):
        marked = {code.native: code for code in core.codes if isinstance(code, TextTag)}
        first, *inner, last = (
            p if isinstance(p, str) else p.code or marked.get(p.text, p.text) for p in parts
        )
        head += [lead, first]
        lead, core, after = _trim(Segment(tuple(inner)))
        tail[:0] = [after, last]
        layers += 1
    return Peeled(Segment(tuple(head)), lead, core, Segment(tuple(tail)), layers)


def _is_enclosed(parts: list[str | Atom]) -> bool:
    closes = pair_nested(part.kind if isinstance(part, Atom) else "text" for part in parts)
    return closes.get(0) == len(parts) - 1 and any(isinstance(p, str) and p.strip() for p in parts)


# Sentences, and their partners in the match.


class Sentence(NamedTuple):
    lead: str
    segment: Segment


def sentences(segment: Segment, language: str) -> list[Sentence]:
    """Lines and sentences. The first has no lead, and nothing is cut inside a code or a literal."""
    flat = _Flat(segment)
    return flat.cut(sentence_gaps(flat.text, language))


def _shortened(sentence: Sentence, fits: Callable[[Segment], bool]) -> Iterator[Sentence]:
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
    yield from _shortened(Sentence(sentence.lead, left.segment), fits)
    yield from _shortened(right, fits)


def _likeness(new: Segment, old: Segment, are_variants: bool) -> float:
    """Their similarity. A variant is worth repairing however few of its tokens are the same."""
    return max(similarity(new, old), MIN_SIMILARITY * are_variants)


def _pair_off(new: Sequence[Segment], old: Sequence[Segment], language: str) -> dict[int, tuple[int, float]]:
    """By each new sentence's place: that of its old one, if any, and their similarity. Order is kept."""
    Chain = tuple[float, tuple[tuple[int, int, float], ...]]
    news, olds = ([skeleton(sentence, language) for sentence in side] for side in (new, old))
    previous: list[Chain] = [(0.0, ())] * (len(old) + 1)
    # Far-apart sentences are not compared, which keeps a paragraph of a thousand short lines quick.
    reach = 12 + min(12, abs(len(new) - len(old)))
    for i, sentence in enumerate(new):
        row: list[Chain] = [(0.0, ())]
        for j, candidate in enumerate(old):
            best = max(row[j], previous[j + 1], key=lambda chain: chain[0])
            alike = _likeness(sentence, candidate, news[i] == olds[j]) if abs(i - j) <= reach else 0.0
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
