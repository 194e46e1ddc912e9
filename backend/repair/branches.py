"""Cuts an ICU message and its match into the frame, which no model reads, and the runs of words within it.

The frame is the source's, with the plural categories that the match's translator chose for the language.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from tm_store.text.icu import PLURAL_CATEGORIES, Branch, Choice, parse_message
from tm_store.text.placeholders import find_placeholders
from tm_store.text.segment import Code, Segment
from tm_store.text.tags import CODE_MARK, Atom, TextTag, split_codes

_EMPTY = Segment(())


class Stretch(NamedTuple):
    """The match's target has `old` here. It is to have `new`, or a translation of `words`."""

    kind: Literal["frame", "run", "gone"]
    old: Segment
    new: Segment = _EMPTY
    words: Segment | None = None
    old_words: Segment | None = None  # what `old` translates, if it is of use
    typed: Segment = _EMPTY


class _Text:
    """A segment that is cut by the offsets of its message. Its frame is marked, or `#` would be text."""

    def __init__(self, segment: Segment) -> None:
        self._items: list[str | Code] = [
            item for part in segment.parts for item in ([part] if isinstance(part, Code) else part)
        ]
        self.text = "".join(item if isinstance(item, str) else CODE_MARK for item in self._items)
        self.message = parse_message(self.text)
        for found in find_placeholders(self.text):
            if found.syntax == "icu" and CODE_MARK not in found.text:
                self._items[found.start : found.end] = [_sign(found.text), *[""] * (len(found.text) - 1)]

    @property
    def root(self) -> Branch | None:
        return self.message.root if self.message and self.message.broken_at is None else None

    def cut(self, start: int, end: int) -> Segment:
        return Segment(tuple(self._items[start:end]))


def divide_message(
    source: Segment, match: tuple[Segment, Segment] | None, prefix: Segment
) -> list[Stretch] | None:
    """The stretches of the target, in order. None if the source is no ICU message."""
    if not any("{" in part for part in source.parts if isinstance(part, str)):
        return None
    new = _Text(source)
    if not new.root:
        return None
    old_source, old_target = map(_Text, match or (_EMPTY, _EMPTY))
    stretches = _Divider(new, old_source, old_target).branch(new.root, old_source.root, old_target.root)
    unusable = [Stretch("gone", match[1])] if match and not old_target.root else []
    return [*unusable, *_with_typed([*stretches], _Text(prefix))]


class _Divider:
    """Walks the source, the match's source and the match's target side by side."""

    def __init__(self, new: _Text, old_source: _Text, old_target: _Text) -> None:
        self._new, self._source, self._target = new, old_source, old_target

    def branch(self, new: Branch, source: Branch | None, target: Branch | None) -> Iterator[Stretch]:
        if not (source and target and _is_alike(new, source, target)):
            if target:
                yield Stretch("gone", self._target.cut(target.start, target.end))
            source = target = None
        runs = self._runs(new, source, target)
        yield runs[0]
        for at, choice in enumerate(new.choices):
            olds = (source.choices[at], target.choices[at]) if source and target else None
            yield from self._choice(choice, olds)
            yield runs[at + 1]

    def _runs(self, new: Branch, source: Branch | None, target: Branch | None) -> list[Stretch]:
        words = [self._new.cut(*run) for run in new.runs]
        if not (source and target):
            return [_afresh(_EMPTY, run) for run in words]
        old_words = [self._source.cut(*run) for run in source.runs]
        olds = [self._target.cut(*run) for run in target.runs]
        # A translator may have moved words or arguments to the other side of a choice.
        moved = any(a.blank != b.blank for a, b in zip(old_words, olds, strict=True))
        shifted = any(_codes([a], "") != _codes([b], "") for a, b in zip(old_words, olds, strict=True))
        if (moved or shifted) and words == old_words and _codes(words, "#") == _codes(olds, "#"):
            return [Stretch("run", old, old) for old in olds]
        return [
            _afresh(old, run)
            if moved or run.blank or old.blank
            else Stretch("run", old, words=run, old_words=was)
            for run, was, old in zip(words, old_words, olds, strict=True)
        ]

    def _choice(self, new: Choice, olds: tuple[Choice, Choice] | None) -> Iterator[Stretch]:
        old_head, old_tail = _edges(self._target, olds[1] if olds else None)
        head, tail = _edges(self._new, new)
        yield Stretch("frame", old_head, head)
        # Each inline code must be there once, so the branches that hold them are not added or dropped.
        has_inline = CODE_MARK in self._new.text[new.start : new.end]
        for selector, branch, was, old in _pair_branches(new, olds, new.is_plural and not has_inline):
            if branch:
                (old_opening, old_closing), (opening, closing) = (
                    _edges(self._target, old),
                    _edges(self._new, branch),
                )
                yield Stretch("frame", old_opening, _renamed(opening, branch.selector, selector))
                yield from self.branch(branch, was, old)
                yield Stretch("frame", old_closing, closing)
            elif old:
                yield Stretch("gone", self._target.cut(old.lead, old.end + 1))
        yield Stretch("frame", old_tail, tail)


def _is_alike(new: Branch, source: Branch, target: Branch) -> bool:
    """Whether their choices go together, one for one."""
    kinds = [[choice.is_plural for choice in side.choices] for side in (new, source, target)]
    names = [[choice.name for choice in side.choices] for side in (source, target)]
    return kinds[0] == kinds[1] == kinds[2] and names[0] == names[1]


def _afresh(old: Segment, run: Segment) -> Stretch:
    return Stretch("run", old, run) if run.blank else Stretch("run", old, words=run)


def _codes(runs: Sequence[Segment], but: str) -> Counter[object]:
    atoms = (part for run in runs for part in split_codes(run) if isinstance(part, Atom))
    return Counter(atom.code or atom.text for atom in atoms if atom.code or atom.text != but)


def _edges(text: _Text, inner: Choice | Branch | None) -> tuple[Segment, Segment]:
    """The frame before and after a choice's branches, or a branch's words."""
    if isinstance(inner, Choice):
        return text.cut(inner.start, inner.branches[0].lead), text.cut(inner.branches[-1].end + 1, inner.end)
    return (
        (text.cut(inner.lead, inner.start), text.cut(inner.end, inner.end + 1)) if inner else (_EMPTY, _EMPTY)
    )


def _sign(text: str) -> TextTag:
    return TextTag(text, "standalone", text)


def _renamed(opening: Segment, old: str, new: str) -> Segment:
    if old == new:
        return opening
    space, _, brace = opening.native.partition(old)
    return Segment((space, _sign(new + brace)))


class _Pairing(NamedTuple):
    selector: str
    new: Branch | None  # None if the match's branch is to go
    source: Branch | None = None
    target: Branch | None = None


def _pair_branches(
    new: Choice, olds: tuple[Choice, Choice] | None, follow_categories: bool
) -> list[_Pairing]:
    """The target's branches: the match's in their order, and the source's other ones before `other`."""
    if not olds:
        return [_Pairing(branch.selector, branch) for branch in new.branches]
    own, sources, targets = ({b.selector: b for b in choice.branches} for choice in (new, *olds))
    # A select's keys may have been renamed, as from `male` to `man`.
    gone, come = ([s for s in a if s not in b] for a, b in ((sources, own), (own, sources)))
    renamed = {} if new.is_plural else dict(zip(gone, come, strict=False))
    pairings = []
    for selector, old in targets.items():
        now = renamed.get(selector, selector)
        if now in own:
            pairings.append(_Pairing(now, own[now], sources.get(selector) or sources.get("other"), old))
        elif follow_categories and selector in PLURAL_CATEGORIES and selector not in sources:
            model = "=1" if selector == "one" and "=1" in own else "other"
            pairings.append(_Pairing(selector, own.get(model), sources.get(model), old))
        else:
            pairings.append(_Pairing(selector, None, None, old))
    settled = {pairing.selector for pairing in pairings if pairing.new}
    if follow_categories:
        settled |= sources.keys() & set(PLURAL_CATEGORIES[:-1])  # The translator had no use for them.
    at = next((at for at, pairing in enumerate(pairings) if pairing.selector == "other"), len(pairings))
    pairings[at:at] = (
        _Pairing(selector, branch) for selector, branch in own.items() if selector not in settled
    )
    return pairings


def _with_typed(stretches: list[Stretch], typed: _Text) -> Iterator[Stretch]:
    """Deals the translator's opening out. Nothing is suggested after a frame that was not foreseen."""
    done, length = 0, len(typed.text)
    for at, stretch in enumerate(stretches):
        if done == length or stretch.kind == "gone":
            yield stretch
        elif stretch.kind == "run":
            following = next((later for later in stretches[at + 1 :] if later.kind == "frame"), None)
            end = _end_of_run(typed, done, following)
            own, done = typed.cut(done, end), end
            if end == length and stretch.words:
                yield stretch._replace(typed=own)
            else:
                is_begun = end == length and stretch.new.native.startswith(own.native)
                yield stretch if is_begun else Stretch("run", stretch.old, own)
        elif found := _loosely(stretch.new.native).search(typed.text, done):
            yield stretch._replace(new=typed.cut(done, found.end()))
            done = found.end()
        else:
            rest = _rest_of_frame(stretch, typed.text[done:])
            yield stretch._replace(new=Segment((*typed.cut(done, length).parts, rest or "")))
            done = length
            if rest is None:
                yield from (Stretch("gone", later.old) for later in stretches[at + 1 :])
                return
    if done < length:
        yield Stretch("run", _EMPTY, typed.cut(done, length))


def _end_of_run(typed: _Text, start: int, following: Stretch | None) -> int:
    """Where the typed text leaves a run for the frame, of which it may have only the first letters."""
    if following is None:
        return len(typed.text)
    ends = [at for at, _ in typed.message.frame if at >= start] if typed.message else []
    brace = typed.text.find("{", max(start, typed.text.rfind("}")))
    is_whole = _loosely(following.new.native).match(typed.text, brace)
    if brace >= 0 and (is_whole or _rest_of_frame(following, typed.text[brace:]) is not None):
        ends.append(brace)
    return min(ends, default=len(typed.text))


def _loosely(frame: str) -> re.Pattern[str]:
    """A piece of the frame, however it is spaced."""
    return re.compile(r"\s*+".join(map(re.escape, "".join(frame.split()))))


def _rest_of_frame(frame: Stretch, typed: str) -> str | None:
    """What is still to come of a piece of the frame, or None if `typed` is not its beginning."""
    whole = frame.new.native
    if not typed.strip():
        return whole.lstrip()
    begun = _loosely(typed).match(whole, len(whole) - len(whole.lstrip()))
    rest = whole[begun.end() :] if begun else None
    return rest and (rest.lstrip() if typed[-1].isspace() else rest)
