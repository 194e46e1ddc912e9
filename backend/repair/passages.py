"""Divides a segment and its match into passages that are repaired one by one and then rejoined."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from backend.repair.codes import Atom, code_problem, mark_tags, split_codes
from backend.repair.edges import Peeled, peel, trim
from backend.repair.masking import Earlier
from backend.repair.retagging import retag
from backend.repair.sentences import Sentence, pair_off, sentences, shortened
from nat_core.example import SLOTS
from nat_core.vocabulary import Vocabulary
from tm_store.segment import Code, Segment

MAX_CHARS = 700  # of a source that is translated in one piece; the model was trained on none longer
_MAX_TOKENS = 200
EMPTY = Segment(())


@dataclass(frozen=True)
class Fixed:
    """Needs no model: the match has `old` here, and the target is to have `new`."""

    old: Segment
    new: Segment


@dataclass(frozen=True)
class Passage:
    lead: str
    source: Segment
    matches: tuple[Earlier, ...]
    typed: Segment = EMPTY  # the translator's opening
    finished: bool = False  # and it is the whole of this passage


@dataclass(frozen=True)
class Plan:
    pieces: list[Fixed | Passage]
    padded: bool  # it begins with a space that is there only for the model
    match_dropped: bool = False


def plan(source: Segment, matches: Sequence[Earlier], prefix: Segment, vocabulary: Vocabulary) -> Plan | None:
    """None if the segment is too long to repair, and its raw match would break nothing."""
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
        lead, core, after = trim(typed)
        typed = mark_tags(Segment((*core.parts, after)), source)
    padded = not (lead or new.layers)
    fits = _window(vocabulary, _MAX_TOKENS, MAX_CHARS)
    body = _divide(
        new.core, inner, bool(typed.parts), fits, _window(vocabulary, 2 * _MAX_TOKENS, 2 * MAX_CHARS)
    )
    if dropped := body is None:
        if not (typed.parts or code_problem(source, retagged[0][1])):
            return None
        body = [
            Fixed(Segment((" " * padded + lead, *old_target.core.parts)), EMPTY),
            *_scratch(new.core, fits),
        ]
    same_tail = olds and old_source.tail == new.tail and not code_problem(new.tail, old_target.tail)
    pieces = [
        Fixed(old_target.head, new.head),
        *_with_typed(_with_lead(body, " " if padded else lead), typed),
        Fixed(old_target.tail, old_target.tail if same_tail else new.tail),
    ]
    return Plan(pieces, padded, dropped)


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
        return roomy and len(vocabulary.encode((segment.text,), "source")) + len(atoms) <= tokens

    return fits


def _divide(
    source: Segment,
    matches: tuple[Earlier, ...],
    has_prefix: bool,
    fits: Callable[[Segment], bool],
    match_fits: Callable[[Segment], bool],
) -> list[Fixed | Passage] | None:
    if not matches:
        # Given two sentences at once, a translator that was trained on single ones often drops the second.
        whole = has_prefix and fits(source) and "\n" not in source.text
        return [Passage("", source, ())] if whole else [*_scratch(source, fits)]
    usable = tuple(match for match in matches if match_fits(match[0]) and match_fits(match[1]))
    whole_fits = fits(source) and usable[:1] == matches[:1]
    old_source, old_target, _ = matches[0]
    # The model reads a line break as a space, so it cannot add or remove one.
    if whole_fits and source.text.count("\n") == old_source.text.count("\n"):
        return [Passage("", source, usable)]
    new, old, translated = sentences(source), sentences(old_source), sentences(old_target)
    if len(old) != len(translated):
        return [Passage("", source, usable)] if whole_fits else None
    partners = pair_off([sentence.segment for sentence in new], [sentence.segment for sentence in old])
    pieces: list[Fixed | Passage] = []
    used = 0
    for at, sentence in enumerate(new):
        place, alike = partners.get(at, (-1, 0.0))
        if place < 0 or not (fits(sentence.segment) and match_fits(translated[place].segment)):
            pieces += (Passage(lead, piece, ()) for lead, piece in shortened(sentence, fits))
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


def _scratch(source: Segment, fits: Callable[[Segment], bool]) -> list[Passage]:
    return [
        Passage(lead, piece, ())
        for sentence in sentences(source)
        for lead, piece in shortened(sentence, fits)
    ]


def _with_lead(pieces: list[Fixed | Passage], lead: str) -> list[Fixed | Passage]:
    first = next(piece for piece in pieces if isinstance(piece, Passage))
    return [replace(first, lead=lead) if piece is first else piece for piece in pieces]


def _with_typed(pieces: list[Fixed | Passage], typed: Segment) -> list[Fixed | Passage]:
    """Deals the typed sentences out to the passages in turn. The last may be unfinished, or not begun."""
    places = [(at, piece) for at, piece in enumerate(pieces) if isinstance(piece, Passage)]
    # The capital makes a space after a full stop count as the end of a sentence.
    *done, last = sentences(Segment((*typed.parts, "X")))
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
    steps = ({"open": 1, "close": -1}.get(code.kind, 0) for code in typed.codes)
    return any(depth < 0 for depth in accumulate(steps))
