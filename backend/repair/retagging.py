"""Gives a match the inline codes of the segment in hand: the memory's ids mean nothing in this document."""

from collections.abc import Callable, Hashable

from backend.repair.codes import TextTag
from tm_store.segment import Code, Segment


def retag(source: Segment, match_source: Segment, match_target: Segment) -> tuple[Segment, Segment]:
    """The match's two sides. A code with no counterpart in `source` stays as it was."""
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
    """A retagged target. An inline code that `source` lacks would break the document, so it goes."""
    own = set(source.codes)
    return Segment(tuple(part for part in target.parts if isinstance(part, str) or part in own))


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
