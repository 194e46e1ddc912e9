"""Writing warnings and comments where each tool shows them: as notes, or as Trados's or memoQ's comments.

The warnings of an earlier run are replaced. Comments are only added.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from uuid import uuid4

from tm_store.formats.base import Row
from tm_store.formats.review import Comment, numbered
from tm_store.formats.warning_notes import AUTHOR, is_warning, notes_for
from tm_store.formats.xliff.inline import is_comment, segment_of
from tm_store.formats.xliff.parsing import Slot, Unit, child
from tm_store.formats.xliff.states import OWN_AUTHOR, OWN_NAMESPACE, TRADOS
from tm_store.formats.xmlspans import Element, Splice, XmlFile, start_tag

_COMMENT_ID = re.compile(rb"""\bcid\s*=\s*["']([^"'<>]*)""")

#: The comments that a unit's segments gain.
Added = Mapping[Slot, Sequence[Comment]]


class Notes:
    """The warnings and comments of one file, as it is written."""

    def __init__(self, file: XmlFile) -> None:
        self._file = file
        self._now = datetime.now(UTC)
        # Trados keeps the text of its comments at the top of the file.
        self._definitions: list[str] = []
        self._unmarked = Counter[str]()

    def in_target(self, unit: Unit, slot: Slot, row: Row) -> bool:
        """Whether the row's target must be written again for its comments' sake."""
        return bool(_trados_prefix(slot) and (row.warnings or _own_marks(unit, slot)))

    def commented(self, unit: Unit, slot: Slot, row: Row, markup: str, added: Sequence[Comment]) -> str:
        """A new target's markup, inside the comments of the old one and any that hold new ones."""
        own = _own_marks(unit, slot)
        self._unmarked.update(mark.get("sdl:cid") for mark in own)
        if not markup:
            return ""
        for comments in (_warnings([row]), added):
            if comments and _trados_prefix(slot):
                markup = markup.join(self._trados_mark(slot, comments))
        # A reviewer's comment outlives the words that it was about.
        kept = [mark for mark in _marks(slot) if mark not in own]
        return "".join([*(c.start_tag for c in kept), markup, *(c.end_tag for c in reversed(kept))])

    def around(self, slot: Slot, added: Sequence[Comment], emptied: bool) -> Iterator[Splice]:
        """Trados's mark for comments, around a target that stays as it is, or the source if there is none."""
        if added and _trados_prefix(slot):
            stays = not emptied and not segment_of(slot.target_parts).blank
            marked = slot.target if slot.target and stays else slot.source
            start, end = self._trados_mark(slot, added)
            yield Splice(marked.content_start, marked.content_start, start)
            yield Splice(marked.content_end, marked.content_end, end)

    def of_unit(self, unit: Unit, changed: Mapping[Slot, Row], added: Added) -> Iterator[Splice]:
        """The changes to a unit's notes. They must follow those to its target, which may be new."""
        if any(map(_trados_prefix, unit.slots)):
            return
        warnings = _warnings([changed.get(slot, slot.row) for slot in unit.slots])
        comments = numbered([added.get(slot, ()) for slot in unit.slots], "Segment")
        element, tag = unit.element, f"{unit.element.prefix}note"
        if unit.version == 2:
            new = [self._element(tag, {"category": "warning"}, each.text) for each in warnings]
            new += [self._element(tag, _version_2_attributes(each), each.text) for each in comments]
            following = element.find_all("originalData", "segment", "ignorable")[0]
            yield from _in_list(child(element, "notes"), f"{tag}s", new, following.start)
        elif mq := unit.header.memoq:
            new = [
                self._element(f"{mq}comment", self._memoq_attributes(each), each.text)
                for each in (*warnings, *comments)
            ]
            history = element.find("minorversions")
            place = history.start if history else element.find_all()[-1].end
            yield from _in_list(element.find("comments"), f"{mq}comments", new, place)
        else:
            yield from (note.removal() for note in element.find_all("note") if is_warning(note.text))
            last = element.find_all("source", "seg-source", "target")[-1]
            for each in warnings:
                note = self._element(tag, {"from": AUTHOR}, each.text)
                yield Splice(last.end, last.end, last.indentation + note)
            # After those that they may answer.
            last = [last, *(n for n in element.find_all("note") if not is_warning(n.text))][-1]
            for each in comments:
                note = self._element(tag, {"from": each.author, "annotates": "target"}, each.text)
                yield Splice(last.end, last.end, last.indentation + note)

    def of_file(self) -> Iterator[Splice]:
        """The changes to the texts of Trados's comments, once every unit has been written."""
        if not (self._definitions or self._unmarked):
            return
        first = next(self._file.elements(("doc-info", "trans-unit")))
        new = "".join(self._definitions)
        if first.name != "doc-info":
            while first.parent:
                first = first.parent
            place = first.content_start
            yield Splice(place, place, f'<doc-info xmlns="{TRADOS}"><cmt-defs>{new}</cmt-defs></doc-info>')
            return
        if first.prefix:
            new = new.replace("<cmt-def ", f'<cmt-def xmlns="{TRADOS}" ')
        if listed := first.find("cmt-defs"):
            uses = Counter(name.decode() for name in _COMMENT_ID.findall(self._file.source))
            unused = {name for name, times in self._unmarked.items() if times == uses[name]}
            yield from _replaced(
                listed, [each for each in listed.find_all() if each.get("id") in unused], new
            )
        elif new:
            yield _appended(first, f"<{first.prefix}cmt-defs>{new}</{first.prefix}cmt-defs>", "cmt-meta-defs")

    def _trados_mark(self, slot: Slot, comments: Sequence[Comment]) -> tuple[str, str]:
        """The start and the end of a mark for these comments, whose texts go to the top of the file."""
        name, tag = str(uuid4()), f"{slot.source.prefix}mrk"
        listed = "".join(
            self._element(
                "Comment",
                {"severity": "Medium", "user": each.author or "", "date": self._date(each), "version": "1.0"},
                each.text,
            )
            for each in comments
        )
        self._definitions.append(f'<cmt-def id="{name}"><Comments xmlns="">{listed}</Comments></cmt-def>')
        return f'<{tag} mtype="x-sdl-comment" {_trados_prefix(slot)}cid="{name}">', f"</{tag}>"

    def _date(self, comment: Comment) -> str:
        return (comment.date or self._now).strftime("%Y-%m-%dT%H:%M:%SZ")

    def _memoq_attributes(self, comment: Comment) -> dict[str, str]:
        return {
            "id": str(uuid4()),
            "creatoruser": comment.author or "",
            "time": self._date(comment),
            "deleted": "false",
            "category": "0",
            "appliesto": "Row",
            "origin": "User",
        }

    def _element(self, tag: str, attributes: Mapping[str, str | None], text: str) -> str:
        return f"{start_tag(tag, attributes)}{self._file.escape(text)}</{tag}>"


def _warnings(rows: Sequence[Row]) -> list[Comment]:
    return [Comment(note, AUTHOR) for note in notes_for(rows)]


def _version_2_attributes(comment: Comment) -> dict[str, str | None]:
    signed = {"xmlns:retouche": OWN_NAMESPACE, OWN_AUTHOR: comment.author} if comment.author else {}
    return {"category": "review", "appliesTo": "target", **signed}


def _trados_prefix(slot: Slot) -> str | None:
    return slot.source.prefix_of(TRADOS) if slot.status else None


def _marks(slot: Slot) -> list[Element]:
    return [*filter(is_comment, slot.target.descendants())] if slot.target else []


def _own_marks(unit: Unit, slot: Slot) -> list[Element]:
    """Trados's comments that hold warnings alone. One that someone has answered is theirs too."""
    comments = unit.header.comments
    return [
        mark
        for mark in _marks(slot)
        if (held := comments.get(mark.get("sdl:cid"))) and all(is_warning(each.text) for each in held)
    ]


def _in_list(notes: Element | None, tag: str, new: Sequence[str], place: int) -> Iterator[Splice]:
    """Put new notes in place of the earlier warnings in a list, or else in a new list at `place`."""
    if notes:
        yield from _replaced(
            notes, [note for note in notes.find_all() if is_warning(note.text)], "".join(new)
        )
    elif new:
        yield Splice(place, place, f"<{tag}>{''.join(new)}</{tag}>")


def _replaced(parent: Element, old: Sequence[Element], new: str) -> Iterator[Splice]:
    """Put markup in place of some children. A parent that is left with none goes, as the schemas want."""
    if old and not new and len(old) == len(parent.find_all()):
        yield parent.removal()
        return
    yield from (each.removal() for each in old)
    if new:
        yield _appended(parent, new)


def _appended(parent: Element, markup: str, before: str = "") -> Splice:
    if parent.self_closing:
        return parent.with_content(markup)
    place = following.start if (following := parent.find(before)) else parent.content_end
    return Splice(place, place, markup)
