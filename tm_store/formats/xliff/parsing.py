"""The structure of an XLIFF file of either version: its headers, units, rows and language pairs."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from typing import NamedTuple

from tm_store.errors import BadLanguageError
from tm_store.formats.base import MAX_KEY_CHARS, Row, closest_languages, parse_date
from tm_store.formats.copies import is_stub, is_untranslated, may_be_alike, needs_translating
from tm_store.formats.review import Comment, Review, distributed, unseen
from tm_store.formats.warning_notes import is_warning, read_warnings
from tm_store.formats.xliff import states
from tm_store.formats.xliff.inline import (
    Natives,
    Parts,
    has_layout,
    markup_in,
    number_tags,
    phrase_marks,
    read_parts,
    segment_of,
    tags_of,
    with_phrase_tags,
)
from tm_store.formats.xliff.limits import LIMIT_ELEMENTS, Limits
from tm_store.formats.xliff.locks import Locks
from tm_store.formats.xliff.states import MEMOQ, PHRASE, Status, Verdict
from tm_store.formats.xmlspans import Element, XmlFile
from tm_store.text.languages import Pair, base_language, normalise_language
from tm_store.text.segment import CodeKind, Segment

# What a file says outside its units, and they refer to.


#: The elements that `Header.take` wants.
HEADER_ELEMENTS = ("tag", "tool", "phase", "user", "note", "notes", "context-group", *LIMIT_ELEMENTS)
MAX_NOTE_CHARS = 2_000

_TRADOS_KINDS: dict[str, CodeKind] = {"bpt": "open", "ept": "close", "ph": "standalone", "st": "standalone"}


@dataclass(eq=False)
class Header:
    """Of one <file>."""

    file: Element
    root: Element
    #: Trados's comments by id, which all the <file>s share, as they do its locked text.
    comments: dict[str, list[Element]]
    locks: Locks
    natives: dict[tuple[str, CodeKind], str] = field(default_factory=dict)
    phases: dict[str, Element] = field(default_factory=dict)
    users: dict[str, str] = field(default_factory=dict)
    group_notes: dict[Element, str] = field(default_factory=dict)
    group_keys: dict[Element, str] = field(default_factory=dict)
    limits: Limits = field(default_factory=Limits)
    #: Whether a unit's id is the name of a string, and not a running number.
    ids_are_keys: bool = False

    def __post_init__(self) -> None:
        self.memoq, self.phrase = self.file.prefix_of(MEMOQ), self.file.prefix_of(PHRASE)

    def take(self, element: Element, parent: Element) -> None:
        if parent.name == "tag-defs":
            for code in element.find_all(*_TRADOS_KINDS):
                self.natives[element.get("id"), _TRADOS_KINDS[code.name]] = code.text
        elif element.name in LIMIT_ELEMENTS:
            self.limits.take(element, parent)
        elif element.name == "tool":
            self.ids_are_keys |= element.get("tool-id") == "com.apple.dt.xcode"
        elif element.name == "phase":
            self.phases[element.get("phase-name")] = element
        elif element.name == "user":
            self.users[element.get("id")] = element.get("username")
        elif parent.name == "group":
            # Phrase puts each unit in a group, with its key.
            contexts = {context.get("context-type"): context.text for context in element.find_all("context")}
            if "x-key" in contexts:
                self.group_keys[parent] = contexts["x-key"]
            notes = [self.group_notes.get(parent, ""), contexts.get("x-key-note", ""), *note_texts([element])]
            self.group_notes[parent] = one_note(notes)


def note_texts(elements: list[Element]) -> list[str]:
    return [note.text for note in _notes_in(elements)]


def _notes_in(elements: list[Element]) -> list[Element]:
    """Of <note>s, <notes> and memoQ's <comments>, but not Angular's lists of source lines."""
    notes = [note for e in elements for note in ([e] if e.name == "note" else e.find_all("note", "comment"))]
    return [note for note in notes if note.get("category") != "location" and note.get("deleted") != "true"]


def _is_comment(note: Element) -> bool:
    """Whether it is about the translation, as opposed to a developer's note for the translator."""
    return note.name != "note" or "target" in (note.get("annotates"), note.get("appliesTo"))


def _comments(holders: Iterable[Element]) -> list[Comment]:
    """Of notes, annotations and the tools' own comments, each of which names its author in its own way."""
    return [
        Comment.of(
            _said(each),
            next(filter(None, map(each.get, ("from", "user", "creatoruser", states.OWN_AUTHOR))), None),
            parse_date(each.get("date") or each.get("time")),
            in_file=True,
        )
        for each in holders
        if not is_warning(_said(each))
    ]


def _said(holder: Element) -> str:
    if holder.name in ("mrk", "sm"):
        return holder.get("comment") or (holder.get("value") if holder.get("type") == "comment" else "")
    return holder.text


def one_note(notes: list[str]) -> str:
    """What people wrote. A row has its warnings apart."""
    written = (note.strip() for note in notes if not is_warning(note))
    return "\n".join(dict.fromkeys(filter(None, written)))[:MAX_NOTE_CHARS]


@lru_cache(maxsize=256)
def language(attribute: str) -> str | None:
    try:
        return normalise_language(attribute)
    except BadLanguageError:
        return None


# A unit of either version, with each of its segments beside the elements that it was read from.


#: Each <mrk mtype="seg"> by its `mid`, and by how many before it have the same.
Marks = dict[tuple[str, int], Element]


class Languages(NamedTuple):
    source: str | None
    target: str | None

    def __str__(self) -> str:
        return f"{self.source or 'an unnamed language'} to {self.target or 'an unnamed language'}"


@dataclass(slots=True, eq=False)
class Slot:
    """`source` and `target` hold the row's text: they are <source> and <target>, or a <mrk> in each."""

    row: Row
    source: Element
    target: Element | None
    source_parts: Parts
    target_parts: Parts
    verdict: Verdict
    status: Status | None


@dataclass(slots=True)
class Unit:
    element: Element
    header: Header
    version: int  # 1 or 2
    languages: Languages
    slots: list[Slot]


def child(parent: Element, name: str) -> Element | None:
    """XLIFF's own element of that name, and not an extension's."""
    for found in parent.children:
        if isinstance(found, str) or found.name != name:
            continue
        if found.prefix == parent.prefix or found.namespace == parent.namespace:
            return found
    return None


def segment_marks(content: Element | None) -> Marks:
    marks: Marks = {}
    counts: dict[str, int] = {}
    waiting = content.find_all()[::-1] if content else []
    while waiting:
        element = waiting.pop()
        if element.name == "mrk" and element.get("mtype") == "seg":
            mid = element.get("mid")
            counts[mid] = counts.get(mid, -1) + 1
            marks[mid, counts[mid]] = element
        elif element.name in ("g", "mrk"):
            waiting += element.find_all()[::-1]
    return marks


def target_marks(target: Element | None, sources: Marks) -> Marks:
    """Under the `mid`s of the source. If it has as many under other ones, they go by position."""
    marks = segment_marks(target)
    if len(marks) == len(sources) and marks.keys() != sources.keys():
        return dict(zip(sources, marks.values(), strict=True))
    return {mid: mark for mid, mark in marks.items() if mid in sources}


# From a file to its units and their rows.


_NO_TARGET = Segment(())
_UNITS = ("trans-unit", "unit")
_UNIT_PARENTS = ("body", "group", "bin-unit", "file")


def read_units(file: XmlFile, progress: Callable[[int], object] | None = None) -> Iterator[Unit]:
    """Those with something to show a translator. A copy of its source that has no state may be no target."""

    @cache
    def is_all_copies() -> bool:
        rows = (slot.row for unit in _units(file) for slot in unit.slots if slot.row.state != "empty")
        return is_untranslated((row.source, row.target) for row in rows if not row.locked)

    for unit in _units(file, progress):
        for slot in unit.slots:
            row = slot.row
            if slot.verdict != states.UNSTATED or row.locked:
                continue
            is_copy = row.target == row.source and not may_be_alike(*unit.languages)
            if is_stub(row.source, row.target) or (
                is_copy and (needs_translating(row.source, *unit.languages) or is_all_copies())
            ):
                slot.row, slot.verdict = replace(row, target=_NO_TARGET, state="empty"), states.COPIED
        yield unit


def _units(file: XmlFile, progress: Callable[[int], object] | None = None) -> Iterator[Unit]:
    comments: dict[str, list[Element]] = {}
    locks = Locks(file)
    header: Header | None = None
    number = 0
    for element in file.elements((*_UNITS, *HEADER_ELEMENTS, "cmt-def"), progress):
        root, owner = element, None
        while root.parent:
            root, owner = root.parent, root
        if root.name != "xliff":
            raise file.error(root.line, f"The root element is <{root.name[:40]}>, not <xliff>.")
        if element.name == "cmt-def":
            comments[element.get("id")] = [each for each in element.descendants() if each.name == "Comment"]
        elif element.parent and owner and owner.name == "file":
            if not header or header.file is not owner:
                header = Header(owner, root, comments, locks)
            if element.name not in _UNITS:
                header.take(element, element.parent)
            elif element.parent.name in _UNIT_PARENTS:
                number += 1
                if element not in locks and (unit := _UnitReader(element, header, number).read()).slots:
                    yield unit


def as_read_now(row: Row, unit: Unit, slot: Slot) -> Row:
    """A stored row with the slot's codes, if it was opened when Trados's locked text was a code like any."""
    if row.source == slot.row.source:
        return row
    now = [*tags_of(slot.source_parts), *tags_of(slot.target_parts)]
    if not any(tag.locked for tag in now):
        return row
    source, target = (
        read_parts(side, unit.header.natives) if side else () for side in (slot.source, slot.target)
    )
    number_tags(source, target)
    codes = {old.code: new.code for old, new in zip([*tags_of(source), *tags_of(target)], now, strict=True)}
    parts = (part if isinstance(part, str) else codes.get(part, part) for part in row.target.parts)
    return replace(row, target=Segment(tuple(parts)))


class _UnitReader:
    def __init__(self, element: Element, header: Header, number: int) -> None:
        self._element, self._header, self._number = element, header, number
        self._natives: Natives = header.natives
        group = element.parent or element
        is_key = header.ids_are_keys or element.get("id").endswith(":dict/:string")  # of a stringsdict
        other_key = element.get("id") if is_key else header.group_keys.get(group, "")
        self._key = (element.get("resname") or element.get("name") or other_key)[:MAX_KEY_CHARS]
        self._notes = _notes_in(element.find_all("note", "notes", "comments"))
        notes = [note.text for note in self._notes]
        self._warnings = read_warnings(notes)
        self._note = one_note([*notes, header.group_notes.get(group, "")])
        self._phrase_marks = phrase_marks(element) if header.phrase else None
        self._unit = Unit(element, header, 2 if element.name == "unit" else 1, Languages(None, None), [])
        self._monolingual = False

    def read(self) -> Unit:
        if self._unit.version == 2:
            self._read_version_2()
        elif (source := child(self._element, "source")) and (
            self._element.get("restype") != "x-gettext-domain-header"
        ):
            self._read_version_1(source)
        slots = self._unit.slots
        if limits := self._header.limits.of(self._element, len(slots), _between_segments(self._element)):
            for slot in slots:
                slot.row = replace(slot.row, limits=limits)
        if slots and (shared := _comments(filter(_is_comment, self._notes))):
            for place, own in distributed(shared, len(slots), "Segment").items():
                row = slots[place - 1].row
                comments = tuple(unseen([*row.review.comments, *own], ()))
                slots[place - 1].row = replace(row, review=replace(row.review, comments=comments))
        return self._unit

    def _read_version_1(self, source: Element) -> None:
        element, header = self._element, self._header
        target = child(element, "target")
        self._set_languages(
            header.file.get("source-language"), header.file.get("target-language"), source, target
        )
        verdict = states.unit_verdict(element, target)
        status = states.unit_status(element, header.memoq, header.phrase)
        locked = element.inherited("translate") == "no" or (
            target is not None and target.get("state-qualifier") == "x-manual-notrans"  # XTM's lock
        )
        sources = segment_marks(child(element, "seg-source") or source)
        if not sources:
            self._add(0, source, target, verdict, status, locked)
            return
        definitions = element.find("seg-defs")
        trados = (
            {seg.get("id"): states.trados_status(seg) for seg in definitions.find_all()}
            if definitions
            else {}
        )
        targets = target_marks(target, sources)
        if (
            target
            and not targets
            and target.text.strip()
            and not (verdict.stage == "new" and target.text == source.text)
        ):
            # There is no telling which words of the translation go with which segment.
            self._add(0, source, target, verdict, next(iter(trados.values()), status), locked)
            return
        for position, (mid, mark) in enumerate(sources.items()):
            translated = targets.get(mid)
            own = states.own_verdict(translated, verdict) if translated else verdict
            # Trados calls the halves of a split segment "1 a" and "1 b", and a `mid` cannot hold a space.
            seg = trados.get(mid[0].replace("_x0020_", " "))
            self._add(position, mark, translated, own, seg or status, locked)

    def _read_version_2(self) -> None:
        element, root = self._element, self._header.root
        if data := child(element, "originalData"):
            self._natives = {
                (each.get("id"), "standalone"): markup_in(each) for each in data.find_all("data")
            }
        spans = {"": element.inherited("translate") != "no"}
        for position, part in enumerate(element.find_all("segment", "ignorable")):
            if source := child(part, "source"):
                runs = list(_translatable_runs(source, spans))
                locked = not any(runs) if runs else not next(reversed(spans.values()))
                if part.name == "segment":
                    target = child(part, "target")
                    self._set_languages(root.get("srcLang"), root.get("trgLang"), source, target)
                    self._add(position, source, target, states.segment_verdict(part), None, locked)

    def _set_languages(
        self, source_tag: str, target_tag: str, source: Element, target: Element | None
    ) -> None:
        original = language(source_tag) or language(source.get("xml:lang"))
        translated = language(target_tag) or language(target.get("xml:lang") if target else "")
        # Xcode exports the development language as a translation into itself.
        self._monolingual = original is not None and original == translated
        self._unit.languages = Languages(original, None if self._monolingual else translated)

    def _add(
        self,
        position: int,
        source: Element,
        target: Element | None,
        verdict: Verdict,
        status: Status | None,
        locked: bool,
    ) -> None:
        source_parts, target_parts = self._parts(source), self._parts(target) if target else ()
        marked_up = source.find_all() or (target and target.find_all())
        if marked_up or self._phrase_marks is not None:
            number_tags(source_parts, target_parts)
        original, translation = segment_of(source_parts), segment_of(target_parts)
        if status:
            verdict, locked = status.verdict() or verdict, locked or status.locked
        if original.blank or (locked and not original.text.strip()):
            return
        copied = translation == original or is_stub(original, translation)
        if self._monolingual and copied:
            verdict = Verdict("new")
        state = verdict.state(translation.blank, copied)
        annotations = [*self._annotations(source), *self._annotations(target)] if marked_up else []
        comments = [*map(_said, annotations)]
        warnings = read_warnings(comments).get(1) or self._warnings.get(len(self._unit.slots) + 1, ())
        row = Row(
            f"{self._number}.{position}",
            original,
            _NO_TARGET if state == "empty" else translation,
            state,
            locked,
            self._key,
            one_note([self._note, *comments]) if comments else self._note,
            warnings if state == "draft" else (),
            review=Review.of(
                verdict.decision if state != "empty" else None,
                translation,
                unseen(_comments(annotations), ()),
            ),
        )
        self._unit.slots.append(Slot(row, source, target, source_parts, target_parts, verdict, status))

    def _parts(self, content: Element) -> Parts:
        parts = read_parts(content, self._natives)
        self._header.locks.show_in(parts)
        if self._phrase_marks is None:
            return parts
        return with_phrase_tags(parts, content, self._phrase_marks)

    def _annotations(self, content: Element | None) -> Iterator[Element]:
        """The elements that hold the comments on some of its words."""
        for mark in content.descendants() if content else ():
            if mark.name in ("mrk", "sm"):
                yield from [mark] if _said(mark) else self._header.comments.get(mark.get("sdl:cid"), [])


def _between_segments(unit: Element) -> str:
    """The text, mostly spaces, that a unit has outside its segments."""
    if (marked := child(unit, "seg-source")) and segment_marks(marked):
        return "".join([part for part in marked.children if isinstance(part, str) and not has_layout([part])])
    sides = (child(part, "target") or child(part, "source") for part in unit.find_all("ignorable"))
    return "".join([side.text for side in sides if side])


def _translatable_runs(content: Element, spans: dict[str, bool]) -> Iterator[bool]:
    """Whether each run of text is to be translated. `spans` has the annotations that are still open."""
    for part in content.children:
        if isinstance(part, str):
            if not part.isspace():
                yield next(reversed(spans.values()))
            continue
        span = f"#{part.get('startRef') or part.get('id')}"
        if part.name in ("sm", "mrk") and part.get("translate"):
            spans[span] = part.get("translate") != "no"
        yield from _translatable_runs(part, spans)
        if part.name in ("em", "mrk"):
            spans.pop(span, None)


# Choosing among the language pairs of a file, each of whose <file>s can have its own.


def serving(found: Collection[Languages], pair: Pair) -> set[Languages]:
    """Those that stand for the pair: in its own regions if there are such. An unnamed language fits any."""
    near = {
        each
        for each in found
        if (not each.source or closest_languages([each.source], pair.source, pair.target))
        and (not each.target or closest_languages([each.target], pair.target, pair.source))
    }
    if any(each.target == pair.target for each in near):
        return {each for each in near if each.target in (pair.target, None)}
    return near


def only_pair(found: Collection[Languages]) -> Languages | None:
    """None if the languages that are named make more than one pair."""
    sources = _varieties({each.source for each in found if each.source})
    targets = _varieties({each.target for each in found if each.target})
    if len(sources) > 1 or len(targets) > 1:
        return None
    return Languages(next(iter(sources), None), next(iter(targets), None))


def _varieties(tags: set[str]) -> set[str]:
    """Without `en` if `en-US` is there too."""
    return tags - {base_language(tag) for tag in tags if base_language(tag) != tag}


def list_pairs(found: Collection[Languages]) -> str:
    return ", ".join(sorted(map(str, found))[:20])
