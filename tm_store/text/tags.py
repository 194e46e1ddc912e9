"""A segment's codes, inline and in the text alike: splitting them out, and carrying them over to a match."""

import re
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Literal

from tm_store.text.pairing import pair_nested
from tm_store.text.placeholders import Placeholder, find_placeholders, is_date_format
from tm_store.text.segment import Code, Segment

AtomKind = Literal["code", "open", "close", "literal", "number"]

CODE_MARK = "\ufffc"  # stands for a code in a plain string
_KINDS: dict[str, AtomKind] = {"open": "open", "close": "close", "standalone": "code"}


@dataclass(frozen=True)
class Atom:
    """Something that is moved whole. Atoms of one kind and identity are interchangeable."""

    kind: AtomKind
    identity: Hashable
    text: str
    ordered: bool = False
    code: Code | None = None


class TextTag(Code):
    """A tag or the like in the text, marked so that it is still known when cut off from its surroundings."""


def split_codes(segment: Segment) -> list[str | Atom]:
    """Runs of text, with an atom for each inline code and placeholder. A pair of tags has one identity."""
    text = "".join(part if isinstance(part, str) else CODE_MARK for part in segment.parts)
    ends = accumulate(len(part) if isinstance(part, str) else 1 for part in segment.parts)
    inline = {end - 1: part for end, part in zip(ends, segment.parts, strict=True) if isinstance(part, Code)}
    # Searched as one text, since an HTML tag is known by its partner, which may lie beyond an inline code.
    found = [p for p in find_placeholders(text) if inline.keys().isdisjoint(range(p.start, p.end))]
    is_date = is_date_format(found)
    # By start: the end, the atom, and the name that it shares with its partner.
    atoms: dict[int, tuple[int, Atom, Hashable]] = {}
    for p in found:
        ordered = p.syntax == "icu" or (not is_date and _takes_next_argument(p))
        atoms[p.start] = p.end, Atom(_KINDS[p.kind], p.text, p.text, ordered), p.name
    for at, code in inline.items():
        if isinstance(code, TextTag):
            atoms[at] = at + 1, Atom(_KINDS[code.kind], code.native, code.native), code.id
        else:
            atoms[at] = at + 1, Atom(_KINDS[code.kind], code, "", code=code), ("inline", code.id)
    parts: list[str | Atom] = []
    done = 0
    starts = sorted(atoms)
    for start, atom in zip(starts, _paired([atoms[start][1:] for start in starts]), strict=True):
        parts += [text[done:start], atom]
        done = atoms[start][0]
    return [part for part in (*parts, text[done:]) if part]


def mark_tags(segment: Segment, whole: Segment) -> Segment:
    """Marks the tags in the text of `whole` wherever they stand in `segment`: itself, or a translation."""
    found = (p for p in find_placeholders(whole.text) if p.is_tag)
    tags = {p.text: TextTag(p.name, p.kind, p.text) for p in found}
    if not tags:
        return segment
    pattern = re.compile(f"({'|'.join(map(re.escape, tags))})")
    runs = (pattern.split(part) if isinstance(part, str) else [part] for part in segment.parts)
    return Segment(
        tuple(tags.get(item, item) if isinstance(item, str) else item for run in runs for item in run)
    )


def adopt_tags(parts: list[str | Atom], source: list[str | Atom]) -> list[str | Atom]:
    """Respells the tags of `parts` as the source's atoms.

    A tag can be paired in the source and alone in a typed opening or a match, or the other way round.
    """
    own = [part for part in source if isinstance(part, Atom)]
    adopted: list[str | Atom] = []
    unclosed: list[Hashable] = []
    for part in parts:
        if isinstance(part, Atom):
            likes = [atom for atom in own if (atom.code, atom.text) == (part.code, part.text)]
            if likes and likes[0].kind != part.kind:
                part = next((atom for atom in likes if [atom.identity] == unclosed[-1:]), likes[0])
            if part.kind == "open":
                unclosed.append(part.identity)
            elif part.kind == "close":
                del unclosed[-1:]
        adopted.append(part)
    return adopted


def same_codes(source: Segment, target: Segment) -> bool:
    """Whether the target has exactly the source's codes, nested and in order, as a repair's must."""
    sides = (mark_tags(source, source), mark_tags(target, source))
    wanted, found = ([part for part in split_codes(side) if isinstance(part, Atom)] for side in sides)
    if Counter(a.code or a.text for a in wanted) != Counter(a.code or a.text for a in found):
        return False
    if sum(atom.kind == "open" for atom in found) < sum(atom.kind == "open" for atom in wanted):
        return False
    arguments = {atom.text for atom in wanted if atom.ordered and atom.text.startswith("%")}
    return [a.text for a in wanted if a.text in arguments] == [a.text for a in found if a.text in arguments]


def _takes_next_argument(placeholder: Placeholder) -> bool:
    return {argument.key for argument in placeholder.arguments} == {None}


def _paired(named: list[tuple[Atom, Hashable]]) -> list[Atom]:
    """Gives each pair of tags one identity. Unless all of them nest, all are lone codes in a fixed order."""
    atoms = [atom for atom, _ in named]
    closes = pair_nested(atom.kind for atom in atoms)
    all_paired = 2 * len(closes) == sum(atom.kind != "code" for atom in atoms)
    if not (all_paired and all(named[start][1] == named[end][1] for start, end in closes.items())):
        return [atom if atom.kind == "code" else replace(atom, kind="code", ordered=True) for atom in atoms]
    for pair in closes.items():
        identity = tuple(atoms[at].identity for at in pair)
        for at in pair:
            atoms[at] = replace(atoms[at], identity=identity)
    return atoms


def retag(source: Segment, match_source: Segment, match_target: Segment) -> tuple[Segment, Segment]:
    """Gives a match's two sides the inline codes of `source`, since the memory's ids mean nothing here.

    A code with no counterpart in `source` stays as it was.
    """
    if not (_inline(source) and _inline(match_source)):
        return match_source, match_target
    if source.shape == match_source.shape:
        mapping = dict(zip(_inline(match_source), _inline(source), strict=False))
    else:
        mapping = _counterparts(match_source, source, (_markup, _kind))
    within = _counterparts(match_target, match_source, (_id, _markup, _kind))
    for_target = {code: mapping.get(original, code) for code, original in within.items()}
    return _replaced(match_source, mapping), _replaced(match_target, for_target)


def with_codes_of(source: Segment, target: Segment) -> Segment:
    """A retagged target without the inline codes that `source` lacks, which would break the document."""
    own = set(source.codes)
    return Segment(tuple(part for part in target.parts if isinstance(part, str) or part in own))


def raw_target(source: Segment, match_source: Segment, match_target: Segment) -> Segment:
    """A retagged match's target as it is offered unedited: with no code that `source` lacks.

    At an edge where the sources' spaces differ, it has those of `source`, which join it to its neighbours.
    """
    target = with_codes_of(source, match_target)
    if target.blank:
        return target
    (old_lead, _, old_tail), (lead, core, tail), (new_lead, _, new_tail) = map(
        _edges, (match_source, target, source)
    )
    return Segment(
        (lead if old_lead == new_lead else new_lead, *core, tail if old_tail == new_tail else new_tail)
    )


def _edges(segment: Segment) -> tuple[str, list[str | Code], str]:
    parts, lead, tail = [*segment.parts], "", ""
    if parts and isinstance(first := parts[0], str):
        parts[0] = rest = first.lstrip()
        lead = first.removesuffix(rest)
    if parts and isinstance(last := parts[-1], str):
        parts[-1] = rest = last.rstrip()
        tail = last.removeprefix(rest)
    return lead, parts, tail


def _counterparts(
    old: Segment, new: Segment, likenesses: tuple[Callable[[Code], Hashable], ...]
) -> dict[Code, Code]:
    """Pairs codes off in order, by the strictest likeness first. A close follows its open."""
    mapping: dict[Code, Code] = {}
    free = _inline(new)
    closes = {code.id: code for code in _inline(old) if code.kind == "close"}
    opened = {code.id for code in _inline(old) if code.kind == "open"}
    for likeness in likenesses:
        for code in _inline(old):
            if code in mapping or (code.kind == "close" and code.id in opened):
                continue
            other = next((other for other in free if likeness(other) == likeness(code)), None)
            if other is None:
                continue
            mapping[code] = other
            free.remove(other)
            close = next((c for c in free if c.kind == "close" and c.id == other.id), None)
            if code.kind == "open" and code.id in closes and close:
                mapping[closes[code.id]] = close
                free.remove(close)
    return mapping


def _inline(segment: Segment) -> list[Code]:
    return [code for code in segment.codes if not isinstance(code, TextTag)]


def _id(code: Code) -> Hashable:
    return code.kind, code.id


def _markup(code: Code) -> Hashable:
    return code.kind, code.native


def _kind(code: Code) -> Hashable:
    return code.kind


def _replaced(segment: Segment, mapping: dict[Code, Code]) -> Segment:
    return Segment(
        tuple(part if isinstance(part, str) else mapping.get(part, part) for part in segment.parts)
    )
