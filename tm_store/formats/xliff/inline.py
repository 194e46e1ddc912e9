"""XLIFF's inline elements, read as `Code`s."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from tm_store.formats.xmlspans import Element
from tm_store.text.pairing import pair_tags
from tm_store.text.segment import UNSTORABLE, Code, CodeKind, Segment

#: The markup that the file keeps apart from its codes, by id and kind.
Natives = Mapping[tuple[str, CodeKind], str]

_KINDS: dict[str, CodeKind] = {
    **dict.fromkeys(("bpt", "bx", "sc", "sm"), "open"),
    **dict.fromkeys(("ept", "ex", "ec", "em"), "close"),
    **dict.fromkeys(("ph", "x", "ut", "cp"), "standalone"),
}
_OPENERS = {"ept": "bpt", "ex": "bx", "ec": "sc", "em": "sm"}
_SPANS = ("g", "pc", "mrk")
_COMMENTS = ("comment", "x-sdl-comment", "x-sdl-feedback-comment")
_DELETIONS = ("x-sdl-deleted", "x-sdl-feedback-deleted")
_REVISIONS = ("x-sdl-added", "x-sdl-feedback-added", "x-mq-tc")
_NOT_CODES = (*_COMMENTS, *_REVISIONS, "seg", "x-sdl-location", "x-mq-range")
# By XLIFF 1's `ctype`, and by XLIFF 2's `subType` or `type`.
_TMX_TYPES = {
    **{name: name for name in ("bold", "italic", "link", "image", "lb", "pb")},
    "underlined": "ulined",
    "xlf:b": "bold",
    "xlf:i": "italic",
    "xlf:u": "ulined",
    "xlf:lb": "lb",
    "xlf:pb": "pb",
}
_LAYOUT = re.compile(r"\n(?:  |\t)")
_SPACE = re.compile(r"[ \t\n]+")
_HEX = re.compile(r"0*(?:10|[0-9A-Fa-f])?[0-9A-Fa-f]{1,4}")


@dataclass(slots=True, eq=False)
class Tag:
    """A code and its element. With `spans`, it is only the start or the end of that element."""

    element: Element
    kind: CodeKind
    native: str
    spans: bool = False
    partner: "Tag | None" = None
    id: str = ""
    spelling: str = ""  # of a code that is written in the text of `element`
    locked: bool = False  # whether it stands for Trados's locked text

    @property
    def code(self) -> Code:
        return Code(self.id, self.kind, self.native, _tmx_type(self.element))


Parts = Sequence[str | Tag]


def read_parts(content: Element, natives: Natives) -> Parts:
    """The text and tags of a source, a target or one segment of them, with tracked changes accepted."""
    if not content.children:
        return ()
    first = content.children[0]
    parts: list[str | Tag]
    if isinstance(first, str) and len(content.children) == 1:
        parts = [first]
    else:
        parts = []
        for kind, group in groupby(_flatten(content, natives), type):
            run = list(group)
            parts += ["".join(map(str, run))] if kind is str else run
        _pair_up(tags_of(parts))
    if not has_layout(parts):
        return parts
    # Tools that mark segments keep all the space inside them.
    kept = content.name == "mrk" or content.inherited("xml:space") == "preserve"
    return parts if kept else _without_layout(parts)


def has_layout(parts: Sequence[object]) -> bool:
    """Whether there is a line break before indentation, which as a rule lays out the file and is not text."""
    return any(isinstance(part, str) and _LAYOUT.search(part) for part in parts)


def tags_of(parts: Parts) -> list[Tag]:
    return [part for part in parts if not isinstance(part, str)]


def segment_of(parts: Parts) -> Segment:
    return Segment(tuple([part if isinstance(part, str) else part.code for part in parts]))


def is_comment(element: Element) -> bool:
    return element.name == "mrk" and _mark_type(element) in _COMMENTS


def number_tags(source: Parts, target: Parts) -> None:
    """Number the source's codes in order, and give each code of the target the id of its like."""
    originals, unmatched = _leading(source), _leading(target)
    for number, tag in enumerate(originals, 1):
        _set_id(tag, str(number))
    count = len(originals)
    # Ids come last, because Across and memoQ number the codes of each side on their own.
    for likeness in (_id_and_looks, _looks, _file_id):
        if not unmatched:
            return
        free: defaultdict[Hashable, deque[Tag]] = defaultdict(deque)
        for tag in originals:
            free[tag.kind, likeness(tag)].append(tag)
        for tag in unmatched:
            if (key := likeness(tag)) and (alike := free[tag.kind, key]):
                _set_id(tag, alike.popleft().id)
        taken = {tag.id for tag in unmatched}
        originals = [tag for tag in originals if tag.id not in taken]
        unmatched = [tag for tag in unmatched if not tag.id]
    for number, tag in enumerate(unmatched, count + 1):
        _set_id(tag, str(number))


def markup_in(element: Element) -> str:
    """The original markup that a code holds, with the text of any <sub> in its place."""
    return "".join([c if isinstance(c, str) else _character(c) or markup_in(c) for c in element.children])


def _flatten(parent: Element, natives: Natives) -> Iterator[str | Tag]:
    for child in parent.children:
        if isinstance(child, str):
            yield child
        elif character := _character(child):
            yield character
        elif kind := _kind(child):
            yield Tag(child, kind, markup_in(child) or _native(child, kind, natives))
        elif _is_deletion(child):
            continue
        elif child.name == "mrk" and _mark_type(child) in _NOT_CODES:
            yield from _flatten(child, natives)
        else:
            start = Tag(child, "open", _native(child, "open", natives), spans=True)
            start.partner = Tag(child, "close", _native(child, "close", natives), spans=True, partner=start)
            yield start
            yield from _flatten(child, natives)
            yield start.partner


def _kind(element: Element) -> CodeKind | None:
    """None for an element whose content is text to translate."""
    if element.name == "it":
        return "close" if element.get("pos") in ("close", "end") else "open"
    if element.name == "mrk":
        protected = element.get("mtype") == "protected" or element.get("translate") == "no"
        whole = protected and all(inner.get("translate") != "yes" for inner in element.descendants())
        return "standalone" if whole else None
    return _KINDS.get(element.name) or (None if element.children or element.name in _SPANS else "standalone")


def _native(element: Element, kind: CodeKind, natives: Natives) -> str:
    name, get = element.name, element.get
    if name not in _KINDS and name not in (*_SPANS, "it"):  # Some tools put HTML straight into the text.
        return element.end_tag if kind == "close" else element.start_tag if kind == "open" else element.markup
    if name == "mrk":
        return ""
    side = "" if name != "pc" else "Start" if kind == "open" else "End"
    if reference := get(f"dataRef{side}"):
        return natives.get((reference, "standalone"), "")
    defined = natives.get((get("id"), kind)) if name in ("g", "x", "bx", "ex") else None
    return defined or get(f"disp{side}") or get(f"equiv{side}") or get("equiv-text")


def _tmx_type(element: Element) -> str:
    get = element.get
    if ctype := get("ctype"):
        return ctype if ctype.startswith("x-") else _TMX_TYPES.get(ctype, "")
    return _TMX_TYPES.get(get("subType")) or _TMX_TYPES.get(get("type"), "")


def _character(element: Element) -> str:
    if element.name != "cp" or not _HEX.fullmatch(element.get("hex")):
        return ""
    return UNSTORABLE.sub("", chr(int(element.get("hex"), 16)))


def _mark_type(element: Element) -> str:
    return element.get("mtype") or element.get("type")


def _is_deletion(element: Element) -> bool:
    if _mark_type(element) == "x-mq-tc":
        return any(name.endswith("tctype") and value == "del" for name, value in element.attributes.items())
    return _mark_type(element) in _DELETIONS


def _pair_up(tags: Sequence[Tag]) -> None:
    """Find the partners among codes that are elements of their own, such as <bpt> and <ept>."""
    for link in (_rid_link, _id_link):
        _link([tag for tag in tags if not tag.partner], link)


def _link(tags: Sequence[Tag], name: Callable[[Tag], Hashable]) -> None:
    """Make partners of the opens and closes that have one name. A tag with no name stays alone."""
    named = [(tag, key) for tag in tags if (key := name(tag))]
    for start, end in pair_tags((tag.kind, key) for tag, key in named).items():
        first, last = named[start][0], named[end][0]
        first.partner, last.partner = last, first


def _rid_link(tag: Tag) -> Hashable:
    rid = tag.element.get("rid")
    return (_opener(tag), rid) if rid and _opener(tag) else None


def _id_link(tag: Tag) -> Hashable:
    get = tag.element.get
    reference = get("rid") or get("startRef") if tag.kind == "close" else ""
    return (_opener(tag), reference or get("id")) if _opener(tag) else None


def _opener(tag: Tag) -> str | None:
    """The name of the element that opens the tag's pair."""
    return _OPENERS.get(tag.element.name) if tag.kind == "close" else tag.element.name


def _without_layout(parts: Parts) -> Parts:
    # NUL marks the breaks, since no text holds one.
    marked = [_SPACE.sub(_mark_layout, part) if isinstance(part, str) else part for part in parts]
    if isinstance(marked[0], str):
        marked[0] = marked[0].removeprefix("\0")
    if isinstance(marked[-1], str):
        marked[-1] = marked[-1].removesuffix("\0")
    return [part.replace("\0", " ") if isinstance(part, str) else part for part in marked]


def _mark_layout(space: re.Match[str]) -> str:
    return "\0" if _LAYOUT.search(space[0]) else space[0]


def _leading(parts: Parts) -> list[Tag]:
    """One tag for each code: a pair is known by its start."""
    return [tag for tag in tags_of(parts) if tag.kind != "close" or not tag.partner]


def _set_id(tag: Tag, code: str) -> None:
    tag.id = code
    if tag.partner:
        tag.partner.id = code


def _file_id(tag: Tag) -> str:
    return tag.spelling or tag.element.get("id") or tag.element.get("startRef") or tag.element.get("mid")


def _looks(tag: Tag) -> Hashable:
    """What tells a code from others, but for a running number. None if nothing does."""
    if tag.spelling:
        return tag.spelling
    if tag.locked:  # Trados numbers each one afresh.
        return "locked", tag.native
    attributes = sorted(
        (name, value)
        for name, value in tag.element.attributes.items()
        if name not in ("id", "rid") or not value.isdigit()
    )
    return (tag.native, *attributes) if tag.native or attributes else None


def _id_and_looks(tag: Tag) -> Hashable:
    return _file_id(tag), _looks(tag)


# Phrase's inline codes, which it spells in the text: `{1}`, `{2>bold<2}`, `{b>bold<b}`.


_NAME = r"(?:\d{1,5}|[biu_^]{1,4})"
_CODE = re.compile(rf"(\{{(?:\d{{1,5}}|j)\}}|\{{{_NAME}>|<{_NAME}\}})")


def phrase_marks(unit: Element) -> dict[str, str]:
    """The markup that each numbered code stands for."""
    metadata = unit.find("tunit-metadata")
    marks = metadata.find_all("mark") if metadata else []
    return {mark.get("id"): content.text for mark in marks if (content := mark.find("content"))}


def with_phrase_tags(parts: Parts, content: Element, marks: dict[str, str]) -> Parts:
    """The parts, with a tag for each code that is spelt in their text."""
    found: list[str | Tag] = []
    for part in parts:
        if not isinstance(part, str):
            found.append(part)
            continue
        for position, piece in enumerate(_CODE.split(part)):
            found.append(_phrase_tag(piece, content, marks) if position % 2 else piece)
    _link(tags_of(found), lambda tag: tag.spelling[1:-1])
    return found


def _phrase_tag(spelling: str, content: Element, marks: dict[str, str]) -> Tag:
    if spelling.endswith(">") or spelling.startswith("<"):
        return Tag(content, "open" if spelling.endswith(">") else "close", spelling, spelling=spelling)
    return Tag(content, "standalone", marks.get(spelling[1:-1]) or spelling, spelling=spelling)
