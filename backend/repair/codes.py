"""The codes of a segment, inline and in the text alike, paired where they nest."""

import re
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, replace

from nat_core.example import SymbolKind
from tm_store.placeholders import Placeholder, find_placeholders
from tm_store.segment import Code, Segment

_KINDS: dict[str, SymbolKind] = {"open": "open", "close": "close", "standalone": "code"}
_ARGUMENT = re.compile(r"%[^$(]*(?:[diouxXeEfFgGcsp@>]|p[A-Z])")
_DATE_FIELDS = frozenset({"%Y", "%y", "%H", "%M", "%b", "%B", "%A", "%I"})


@dataclass(frozen=True)
class Atom:
    """Something that is moved whole. Atoms of one kind and identity are interchangeable."""

    kind: SymbolKind
    identity: Hashable
    text: str
    ordered: bool = False
    code: Code | None = None


def split_codes(segment: Segment) -> list[str | Atom]:
    parts: list[str | Atom] = []
    partners: dict[int, Hashable] = {}  # what an open and its close have in common, by their places
    for part in segment.parts:
        if isinstance(part, Code):
            partners[len(parts)] = ("inline", part.id)
            parts.append(Atom(_KINDS[part.kind], part, "", code=part))
            continue
        found, done = find_placeholders(part), 0
        is_date = any(placeholder.text in _DATE_FIELDS for placeholder in found)
        for placeholder in found:
            parts.append(part[done : placeholder.start])
            partners[len(parts)] = placeholder.name
            ordered = not is_date and _takes_next_argument(placeholder)
            parts.append(Atom(_KINDS[placeholder.kind], placeholder.text, placeholder.text, ordered))
            done = placeholder.end
        parts.append(part[done:])
    return [part for part in _paired(parts, partners) if part]


def code_problem(source: Segment, target: Segment) -> str | None:
    """How the target's codes differ from the source's, in words, or None if they do not."""
    wanted, found = ([p for p in split_codes(side) if isinstance(p, Atom)] for side in (source, target))
    wanted_counts, found_counts = (Counter(a.code or a.text for a in atoms) for atoms in (wanted, found))
    complaints = [
        f"{verb} {', '.join(map(_name, codes.elements()))}"
        for verb, codes in (("lacks", wanted_counts - found_counts), ("adds", found_counts - wanted_counts))
        if codes
    ]
    if complaints:
        return " and ".join(complaints)
    if sum(atom.kind == "open" for atom in found) < sum(atom.kind == "open" for atom in wanted):
        return "has tags that do not nest"
    arguments = {atom.text for atom in wanted if atom.ordered and atom.text.startswith("%")}
    if [a.text for a in wanted if a.text in arguments] != [a.text for a in found if a.text in arguments]:
        return "has its placeholders in another order"
    return None


def _name(code: Code | str) -> str:
    return code if isinstance(code, str) else code.native[:40] or f"tag {code.id}"


def _takes_next_argument(placeholder: Placeholder) -> bool:
    return placeholder.syntax == "printf" and bool(_ARGUMENT.fullmatch(placeholder.text))


def _paired(parts: list[str | Atom], partners: dict[int, Hashable]) -> list[str | Atom]:
    """If any tag has no partner here, or overlaps another pair, all are lone codes that keep their order."""
    tags = {at: part for at, part in enumerate(parts) if isinstance(part, Atom) and part.kind != "code"}
    paired: dict[int, Atom] = {}
    unclosed: list[int] = []
    for at, tag in tags.items():
        if tag.kind == "open":
            unclosed.append(at)
        elif unclosed and partners[unclosed[-1]] == partners[at]:
            opened = unclosed.pop()
            identity = (tags[opened].identity, tag.identity)
            paired[opened], paired[at] = (
                replace(tags[opened], identity=identity),
                replace(tag, identity=identity),
            )
    if len(paired) < len(tags):
        paired = {at: replace(tag, kind="code", ordered=True) for at, tag in tags.items()}
    return [paired.get(at, part) for at, part in enumerate(parts)]
