"""Whether a target has its source's tags and placeholders, in a form that a program will accept."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from backend.qa.messages import Side, message_faults
from tm_store.text.icu import Message, parse_message
from tm_store.text.pairing import nests
from tm_store.text.placeholders import Placeholder, find_placeholders, is_date_format
from tm_store.text.printf import c_arguments
from tm_store.text.segment import Code, Segment
from tm_store.text.tags import CODE_MARK, mark_tags
from tm_store.text.variables import NAME_CHARACTER

_INTEGER = re.compile(r"[diu]$|PRI[diu]")
_SAME_TYPE = str.maketrans("iXEFG", "dxefg")
_UNNAMED = {"open": "<{}>", "close": "</{}>", "standalone": "<{}/>"}
_NAMED = 4  # in a message


@dataclass(frozen=True)
class Marked:
    """A segment taken apart, once for all the checks."""

    segment: Segment
    placeholders: list[Placeholder]
    prose: str  # with a mark for each code and placeholder
    text: str  # with a mark for each code

    @classmethod
    def of(cls, segment: Segment) -> "Marked":
        text = "".join([part if isinstance(part, str) else CODE_MARK for part in segment.parts])
        found, runs, done = find_placeholders(text), [], 0
        for placeholder in found:
            runs.append(text[done : placeholder.start])
            done = placeholder.end
        return cls(segment, found, CODE_MARK.join([*runs, text[done:]]), text)

    @property
    def has_tags(self) -> bool:
        return bool(self.segment.codes) or any(p.is_tag for p in self.placeholders)

    @property
    def message(self) -> Message | None:
        return parse_message(self.text)


def tag_faults(source: Marked, target: Marked) -> Iterator[str]:
    """Says which tags are lost or added, or that they no longer nest."""
    if not (source.has_tags or target.has_tags):
        return
    wanted = _tags(source.segment, source.segment)
    found = _tags(target.segment, source.segment)
    names = {
        _identity(code): code.native[:40] or _UNNAMED[code.kind].format(code.id) for code in (*found, *wanted)
    }
    own, other = Counter(map(_identity, wanted)), Counter(map(_identity, found))
    if source.message or target.message:  # Each branch has the tags again, and languages differ in branches.
        own, other = Counter(own.keys()), Counter(other.keys())
    lacking, added = ([names[tag] for tag in tags.elements()] for tags in (own - other, other - own))
    if lacking or added:
        yield _difference(lacking, added)
    elif nests(wanted) and not nests(found):
        yield "The target's tags do not nest: one is closed before it opens, or across another."


def placeholder_faults(source: Marked, target: Marked, language: str, count_optional: bool) -> Iterator[str]:
    """Says which arguments are lost, added or misplaced. With `count_optional`, one number may be."""
    wanted, found = _comparable(source, target)
    message = source.message
    if message.broken_at is None if message else target.message:
        sides = Side(source.text, message, wanted), Side(target.text, target.message, found)
        yield from message_faults(*sides, language)
        return
    if [p.text for p in wanted] == [p.text for p in found] or (is_date_format(wanted) and found):
        return
    if not wanted and "%" in source.prose:  # It is no format string, and its percent sign is prose.
        found = [p for p in found if p.syntax != "printf"]
    own, other = _arguments(wanted), _arguments(found)
    lacking, added = ([a[name] for name in a if name not in b] for a, b in ((own, other), (other, own)))
    if count_optional and len(odd := lacking + added) == 1 and _may_count(odd[0]):
        return
    positional = {taken[-1].key is not None for p in found if (taken := p.arguments)}
    if lacking or added:
        texts = [Counter(p.text for p in side if p.text != "%%") for side in (wanted, found)]
        if texts[0] == texts[1]:
            yield "The target has its placeholders in another order. Number them, as in %2$s, to move them."
        elif True in positional:
            yield _difference(lacking, added)
        else:
            yield _difference((texts[0] - texts[1]).elements(), (texts[1] - texts[0]).elements())
    elif len(positional) > 1:
        yield "The target numbers some of its placeholders and not others."


def _comparable(source: Marked, target: Marked) -> tuple[list[Placeholder], list[Placeholder]]:
    """Each side's placeholders but the tags. Where a variable is in doubt, the source settles it."""
    signs = {p.text[0] for p in source.placeholders if p.syntax == "variable"}
    found = target.placeholders
    if "%" not in signs and "%" in source.text and "%" in target.text:
        found = find_placeholders(target.text, percent_names=False)
    wanted, found = _without_tags(source.placeholders), _without_tags(found)
    own, other = ({p.text for p in side} for side in (wanted, found))
    # A variable is still there when it touches a word, and " :mot" is only a space that is out of place.
    found = [
        p
        for p in found
        if p.syntax != "variable"
        or p.text in own
        or not (_spelling(p.text, source.text) or (p.text[0] == ":" and ":" not in signs))
    ]
    for text in dict.fromkeys(p.text for p in wanted if p.syntax == "variable" and p.text not in other):
        if spelt := _spelling(text, target.text):
            found = [p for p in found if not spelt.start() <= p.start < spelt.end()]
            found.append(Placeholder(*spelt.span(), text, "variable"))
    return wanted, found


def _spelling(variable: str, text: str) -> re.Match[str] | None:
    pattern = rf"{re.escape(variable)}(?!{NAME_CHARACTER}|\.[a-z])"
    return re.search(pattern, text) if variable in text else None


def _without_tags(placeholders: list[Placeholder]) -> list[Placeholder]:
    """A shortcode leaves the placeholders that it holds, as `[url=%s]` does."""
    left: list[Placeholder] = []
    for outer in placeholders:
        if outer.syntax == "shortcode":
            left += (replace(p, start=outer.start) for p in find_placeholders(outer.text[1:]) if not p.is_tag)
        elif not outer.is_tag:
            left.append(outer)
    return left


def _arguments(placeholders: list[Placeholder]) -> dict[tuple[object, str], str]:
    """Each argument that is used, by position or name and by type, with its spelling. Widths may differ."""
    used: dict[tuple[object, str], str] = {}
    last = braces = 0
    for placeholder in placeholders:
        text = placeholder.text
        if taken := placeholder.arguments:
            for position, kind in taken:
                last += position is None
                used[last if position is None else position, kind.translate(_SAME_TYPE)] = text
        elif text.startswith(("{}", "{:", "{!")):
            used[f"{{{braces}{text[1:]}", ""] = text
            braces += 1
        elif text != "%%":
            used[text.replace(" ", "").replace("%L", "%"), ""] = text
    return used


def _may_count(placeholder: str) -> bool:
    return not c_arguments(placeholder) or bool(_INTEGER.search(placeholder))


def _tags(segment: Segment, source: Segment) -> tuple[Code, ...]:
    """Inline codes and tags. A tag of the source's is one in the target, even with its partner lost."""
    return mark_tags(mark_tags(segment, segment), source).codes


def _identity(code: Code) -> tuple[str, str]:
    """What makes two tags one. For HTML it is the name: a title may be translated, and a link local."""
    return code.id, code.kind


def _difference(lacking: Iterable[str], added: Iterable[str]) -> str:
    parts = [
        f"{verb} {listed(names)}" for verb, names in (("lacks", [*lacking]), ("adds", [*added])) if names
    ]
    return f"The target {' and '.join(parts) or 'uses its placeholders in another way'}."


def listed(names: list[str]) -> str:
    """The first few names, for a message."""
    return ", ".join(names[:_NAMED]) + (f" and {len(names) - _NAMED} more" if len(names) > _NAMED else "")
