"""Word's runs and their formatting: a paragraph as a flat list of pieces, and pieces as markup again."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby
from typing import Literal
from xml.sax.saxutils import escape, quoteattr

from tm_store.formats.office.styles import (
    COMPLEX_TWINS,
    OFF,
    Properties,
    Styles,
    changes_nothing,
    setting,
    settings_of,
)
from tm_store.formats.xmlspans import Element, start_tag
from tm_store.formats.xmlstream import ILLEGAL_IN_XML
from tm_store.text.language_records import Language
from tm_store.text.languages import Pair, is_right_to_left, likely_subtags

# A run's formatting: what of it a reader can see, what to call it, and how to mark its language.


#: The visible properties, each as its name and its settings.
Look = frozenset[tuple[str, str]]

# Word splits runs on these, though they change nothing that a translator would keep.
_UNSEEN = frozenset(
    ("lang", "noProof", "webHidden", "rPrChange", "bCs", "iCs", "szCs", "rtl", "cs", "kern", "ligatures")
)
_KERNING = 15  # twips. Converters from PDF nudge single letters by less than this.
_EMPHASIS = {
    "b": "b",
    "i": "i",
    "u": "u",
    "strike": "s",
    "dstrike": "s",
    "vertAlign": "script",
    "caps": "caps",
    "smallCaps": "caps",
    "color": "color",
    "highlight": "mark",
    "shd": "mark",
    "rStyle": "style",
    "vanish": "hidden",
}
_SEEN_ON_A_SPACE = frozenset(("u", "strike", "dstrike", "highlight", "vanish"))
_SWITCH = re.compile(r"(?:val=(\w+))?")
_SCRIPTS = {"val=superscript": "sup", "val=subscript": "sub"}
# The schema fixes the order of properties.
_PROPERTY_NAMES = """
    rStyle rFonts b bCs i iCs caps smallCaps strike dstrike outline shadow emboss imprint noProof snapToGrid
    vanish webHidden color spacing w kern position sz szCs highlight u effect bdr shd fitText vertAlign rtl cs
    em lang eastAsianLayout specVanish oMath
"""
_ORDER = {name: place for place, name in enumerate(_PROPERTY_NAMES.split())}
_COMPLEX_SCRIPT = re.compile("Thai|Laoo|Khmr|Mymr|Deva|Beng|Guru|Gujr|Orya|Taml|Telu|Knda|Mlym|Sinh")


@dataclass(frozen=True, slots=True, eq=False)
class Run:
    element: Element
    start_tag: str
    look: Look
    inherited: Properties

    @property
    def hidden(self) -> bool:
        return self._has("vanish") == ""

    @property
    def raised(self) -> bool:
        return self._has("vertAlign") == "val=superscript"

    def simplified(self) -> "Run":
        """With a look that leaves out what makes no difference, such as black for text that is black."""
        look = frozenset(each for each in self.look if not changes_nothing(*each, self.inherited))
        return self if look == self.look else replace(self, look=look)

    def opening(self, pair: Pair | None) -> str:
        """With a pair, for translated text: Word is told its language, or marks every word as misspelt."""
        properties, prefix = self.element.find("rPr"), self.element.prefix
        if pair is None or not prefix:
            return self.start_tag + (properties.markup if properties else "")
        children = properties.find_all() if properties else []
        own = {child.name: child for child in children if child.prefix == prefix}
        markup = {name: child.markup for name, child in own.items()} | self._twins(own, pair)
        markup |= {"cs": "", "rPrChange": "", "rtl": f"<{prefix}rtl/>" * is_right_to_left(pair.target)}
        markup["lang"] = f"<{prefix}lang {prefix}{_language_setting(pair.target)}/>"
        ordered = [markup[name] for name in sorted(markup, key=lambda name: _ORDER.get(name, len(_ORDER)))]
        ordered += [child.markup for child in children if child.prefix != prefix]
        opening = properties.start_tag if properties else f"<{prefix}rPr>"
        return f"{self.start_tag}{opening}{''.join(ordered)}</{prefix}rPr>"

    def _twins(self, own: Mapping[str, Element], pair: Pair) -> dict[str, str]:
        """The bold, italics and size that the source showed, as the properties that the target goes by."""
        prefix, twins = self.element.prefix, {}
        was_complex = bool(own.keys() & {"rtl", "cs"})
        for name, twin in COMPLEX_TWINS.items() if was_complex != _is_complex(pair.target) else ():
            old, new = (twin, name) if was_complex else (name, twin)
            if old in own:
                twins[new] = start_tag(prefix + new, own[old].attributes)[:-1] + "/>"
            elif not was_complex:
                lacking = new not in self.inherited and _SWITCH.fullmatch(self.inherited.get(old, "-"))
                value = f' {prefix}val="{lacking[1]}"' if lacking and lacking[1] else ""
                twins[new] = f"<{prefix}{new}{value}/>" if lacking else ""
        return twins

    def _has(self, name: str) -> str | None:
        return next((value for own, value in self.look if own == name), self.inherited.get(name))


def _is_complex(language: str) -> bool:
    return is_right_to_left(language) or bool(_COMPLEX_SCRIPT.fullmatch(likely_subtags(language)[1]))


def usual_look(weights: Mapping[Look, int]) -> Look:
    """The commonest, unless that only adds emphasis to another: a long bold phrase is still the bold one."""
    commonest = max(weights, key=lambda look: (weights[look], -len(look)))
    plainer = [w for w in weights if w <= commonest and all(name in _EMPHASIS for name, _ in commonest - w)]
    return min(plainer, key=len)


def shows_on_a_space(look: Look, usual: Look) -> bool:
    return any(name in _SEEN_ON_A_SPACE and value not in OFF for name, value in look ^ usual)


def name_of(look: Look, usual: Look) -> str:
    """What sets it apart, such as `b`, `b+i` or `no-i`. Colours and sizes are left out, so memories match."""
    changed = {name for name, _ in look - usual}
    names = [_name(name, value, value in OFF) for name, value in look - usual]
    names += [_name(name, value, value not in OFF) for name, value in usual - look if name not in changed]
    return "+".join(sorted(set(names), key=lambda name: (len(name), name))[:3])


def _name(name: str, value: str, off: bool) -> str:
    if name not in _EMPHASIS:
        return "size" if name == "sz" else "font"
    return "no-" * off + (_SCRIPTS.get(value) or _EMPHASIS[name])


def _seen(element: Element) -> tuple[str, str] | None:
    if element.name in _UNSEEN:
        return None
    settings = settings_of(element)
    if element.name == "rFonts" and not settings:
        return None
    nudge = setting(element).lstrip("-") if element.name == "spacing" else ""
    return None if nudge.isdecimal() and int(nudge[:9]) <= _KERNING else (element.name, settings)


@lru_cache(maxsize=64)
def _language_setting(language: str) -> str:
    """Word keeps the languages of three kinds of script apart."""
    kind = "bidi" if is_right_to_left(language) else "eastAsia" if Language.of(language).east_asian else "val"
    return f'{kind}="{office_language(language)}"'


@lru_cache(maxsize=64)
def office_language(language: str) -> str:
    """The tag with a region, without which Office does not check spelling."""
    base, _, region = likely_subtags(language)
    return language if "-" in language and base != "zh" else f"{base}-{region}".rstrip("-")


# A paragraph as a flat list of pieces, each of which knows its run and the elements around it.


WORD_NAMESPACES = (
    "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "http://purl.oclc.org/ooxml/wordprocessingml/main",
)

#: What a piece is to a sentence. A "word", such as a page number, is always a code in it. A "mark", such
#: as a footnote's, is a code only between its words, and so is a "gap", which usually ends it. A "silent"
#: piece is kept without being shown. A "hyphen" is a hint that means nothing in a translation.
Role = Literal["text", "word", "mark", "gap", "silent", "hyphen"]

_IN_RUN: dict[str, tuple[Role, str]] = {
    "tab": ("gap", "tab"),
    "ptab": ("gap", "tab"),
    "br": ("gap", "br"),
    "cr": ("gap", "br"),
    "softHyphen": ("hyphen", ""),
    "footnoteReference": ("mark", "note"),
    "endnoteReference": ("mark", "note"),
    "footnoteRef": ("mark", "note"),
    "endnoteRef": ("mark", "note"),
    "commentReference": ("mark", "comment"),
    "annotationRef": ("mark", "comment"),
    "fldChar": ("mark", "field"),
    "instrText": ("mark", "field"),
    "sym": ("word", "symbol"),
    "drawing": ("word", "img"),
    "pict": ("word", "img"),
    "delText": ("silent", ""),
}
_WRAPPERS = {
    "hyperlink": "a",
    "sdt": "control",
    "fldSimple": "field",
    "ins": "ins",
    "moveTo": "ins",
    "smartTag": "span",
    "customXml": "span",
    "dir": "span",
    "bdo": "span",
}
_PROPERTIES = ("pPr", "rPr", "smartTagPr", "customXmlPr", "fldData")
_STALE = ("proofErr", "lastRenderedPageBreak")  # Word works them out again.
_ACCIDENTAL_BOOKMARKS = ("_GoBack", "_Hlk", "_Hlt", "OLE_LINK")
_FLOATING = re.compile(r"position:\s*absolute")
# The result of any other field is computed, and a translation of it would be overwritten.
_WRITTEN_FIELD = re.compile(r"\s*(HYPERLINK|REF|TOC|INDEX|FORMTEXT|BIBLIOGRAPHY)\b", re.I)


@dataclass(frozen=True, slots=True, eq=False)
class Wrapper:
    """What encloses runs: a hyperlink, a content control, a tracked insertion or a field."""

    name: str
    opening: str
    closing: str
    element: Element | None = None
    #: Whether two of it, side by side, mean the same as one.
    divisible: bool = False


@dataclass(frozen=True, slots=True)
class Piece:
    role: Role
    path: tuple[Wrapper, ...]
    run: Run | None = None
    text: str = ""
    markup: str = ""  # Text has it only where it is not a plain <w:t>.
    name: str = ""  # of its code
    #: One end of a range or of a field, which must not change places with the other.
    ordered: bool = False
    element: Element | None = None
    translated: bool = False

    @property
    def length(self) -> int:
        return len(self.text) if self.role == "text" else 1

    @property
    def hidden(self) -> bool:
        return self.role == "text" and self.run is not None and self.run.hidden

    def as_shown(self) -> "Piece":
        """Hidden text is an object, and formatting that cannot be seen does not count."""
        if self.role != "text" or self.run is None:
            return self
        if self.run.hidden:
            markup = self.markup or _text(self.text, self.run.element.prefix)
            return replace(self, role="mark", text="", markup=markup, name="hidden")
        run = self.run.simplified()
        return self if run is self.run else replace(self, run=run)


class Flattener:
    """`markup` gives an element as it is to be written, which for a text box is with its translation.

    `accidental` collects the ids of the bookmarks that Word leaves behind, since their ends have no name.
    """

    def __init__(
        self, markup: Callable[[int, int], str], accidental: set[str], styles: Styles, paragraph: Element
    ) -> None:
        self._markup, self._accidental, self._styles, self._paragraph = markup, accidental, styles, paragraph
        properties = paragraph.find("pPr")
        self._style = setting(properties.find("pStyle")) if properties else ""
        self._in_table = any(each.name == "tc" for each in ancestors(paragraph))

    def pieces(self) -> list[Piece]:
        return list(self._content(self._paragraph, (), {}))

    def _content(
        self, parent: Element, path: tuple[Wrapper, ...], namespaces: Mapping[str, str]
    ) -> Iterator[Piece]:
        for child in parent.find_all():
            if child.name in _PROPERTIES or child.name in _STALE:
                continue
            if child.name == "r" and child.prefix == parent.prefix:
                run = self._run(child, namespaces)
                yield from (self._in_run(each, run, path) for each in child.find_all() if _is_content(each))
            elif child.name in _WRAPPERS:
                yield from self._wrapped(child, path, namespaces)
            else:
                yield self._between_runs(child, path)

    def _run(self, element: Element, namespaces: Mapping[str, str]) -> Run:
        """It takes along the `namespaces` declared around it, so that it can be moved out of them."""
        missing = [f" {n}={quoteattr(uri)}" for n, uri in namespaces.items() if n not in element.attributes]
        properties = element.find("rPr")
        look = frozenset(filter(None, map(_seen, properties.find_all()))) if properties else frozenset()
        style = setting(properties.find("rStyle")) if properties else ""
        inherited = self._styles.inherited(self._style, style, self._in_table)
        return Run(element, element.start_tag[:-1] + "".join(missing) + ">", look, inherited)

    def _in_run(self, element: Element, run: Run, path: tuple[Wrapper, ...]) -> Piece:
        if element.name == "t":
            return Piece("text", path, run, re.sub("[\r\n]", " ", element.text))
        markup = self._whole(element)
        if element.name == "noBreakHyphen":
            return Piece("text", path, run, "\u2011", markup)
        if (base := element.find("rubyBase")) and base.text.strip():
            return Piece(
                "text", path, run, "".join(t.text for t in base.descendants() if t.name == "t"), markup
            )
        role, name = _IN_RUN.get(element.name, ("word", "object"))
        if role == "word" and _floats(element):
            role = "silent"
        return Piece(role, path, run, markup=markup, name=name, ordered=name == "field", element=element)

    def _between_runs(self, element: Element, path: tuple[Wrapper, ...]) -> Piece:
        piece = Piece("silent", path, markup=self._whole(element))
        name, identifier = element.name, setting(element, "id")
        if name == "bookmarkStart" and setting(element, "name").startswith(_ACCIDENTAL_BOOKMARKS):
            self._accidental.add(identifier)
        if name in ("del", "moveFrom"):
            holds_field = any(each.name == "fldChar" for each in element.descendants())
            return replace(piece, role="mark", name="del", ordered=True) if holds_field else piece
        if name.startswith(("move", "customXml")) or ("bookmark" in name and identifier in self._accidental):
            return piece
        if name.endswith(("Start", "End")):
            return replace(
                piece, role="mark", name="comment" if "comment" in name else "bookmark", ordered=True
            )
        return replace(piece, role="word", name="math" if name.startswith("oMath") else "object")

    def _wrapped(
        self, element: Element, path: tuple[Wrapper, ...], namespaces: Mapping[str, str]
    ) -> Iterator[Piece]:
        content = element.find("sdtContent") or element
        properties = content.find_all(*_PROPERTIES)
        start = properties[-1].end if properties else content.content_start
        name, instruction = _WRAPPERS[element.name], setting(element, "instr")
        wrapper = Wrapper(
            field_name(instruction) if name == "field" else name,
            self._markup(element.start, start),
            self._markup(content.content_end, element.end),
            element,
            divisible=name not in ("control", "field"),
        )
        declared = {
            k: v for e in (element, content) for k, v in e.attributes.items() if k.startswith("xmlns")
        }
        inner = list(self._content(content, (*path, wrapper), {**namespaces, **declared}))
        if name == "field":
            whole = is_computed(instruction, inner)
        else:  # A check box is a control whose text is a sign.
            whole = not any(_has_words(piece) if name == "control" else piece.text for piece in inner)
        if not whole:
            yield from inner
            return
        shown = next((piece for piece in inner if piece.role not in ("silent", "hyphen")), None)
        piece = Piece("silent", path, markup=self._whole(element), ordered=any(p.ordered for p in inner))
        if name in ("field", "control"):
            yield replace(piece, role="word", name=name)
        else:
            yield replace(piece, role=shown.role, name=shown.name) if shown else piece

    def _whole(self, element: Element) -> str:
        return self._markup(element.start, element.end)


def ancestors(element: Element) -> Iterator[Element]:
    while element.parent:
        element = element.parent
        yield element


def field_name(instruction: str) -> str:
    return "a" if instruction.lstrip().upper().startswith("HYPERLINK") else "field"


def is_computed(instruction: str, result: Sequence[Piece]) -> bool:
    return not (_WRITTEN_FIELD.match(instruction) and any(map(_has_words, result)))


def _has_words(piece: Piece) -> bool:
    return any(map(str.isalnum, piece.text))


def _is_content(element: Element) -> bool:
    return (
        element.name != "rPr" and element.name not in _STALE and (element.name != "t" or bool(element.text))
    )


def _floats(element: Element) -> bool:
    """A picture or a text box that is placed on the page, not among the words."""
    for each in element.descendants():
        if each.name in ("anchor", "inline", "txbxContent") or _FLOATING.search(each.get("style")):
            return each.name not in ("inline", "txbxContent")
    return False


# Pieces as WordprocessingML again. Whatever their order, every element that is opened is closed.


_ELEMENTS = {
    "\t": "tab",
    "\r\n": "br",
    **dict.fromkeys("\n\r\v\f", "br"),
    "\u2011": "noBreakHyphen",
    "\xad": "softHyphen",
}
_SPECIAL = re.compile(f"({'|'.join(_ELEMENTS)})")


def markup_of(pieces: Iterable[Piece], pair: Pair | None) -> str:
    markup: list[str] = []
    opened: list[Wrapper] = []
    spent: set[Wrapper] = set()
    for (path, run, translated), group in groupby(pieces, lambda p: (p.path, p.run, p.translated)):
        while opened and not set(opened) <= set(path):
            markup.append(opened[-1].closing)
            spent.add(opened.pop())
        for wrapper in path:
            if wrapper not in opened and (wrapper.divisible or wrapper not in spent):
                markup.append(wrapper.opening)
                opened.append(wrapper)
        if run is None:
            markup += [piece.markup for piece in group]
        elif content := "".join([p.markup or _text(p.text, run.element.prefix) for p in group]):
            markup += [run.opening(pair if translated else None), content, run.element.end_tag]
    return "".join([*markup, *(wrapper.closing for wrapper in reversed(opened))])


def _text(text: str, prefix: str) -> str:
    return "".join(
        f"<{prefix}{_ELEMENTS[part]}/>"
        if part in _ELEMENTS
        else f'<{prefix}t xml:space="preserve">{escape(ILLEGAL_IN_XML.sub("", part))}</{prefix}t>'
        for part in _SPECIAL.split(text)
        if part
    )


# Word's fields, which are spelt as loose marks among the runs: begin, instruction, separate, result, end.


#: Word's own limit. Deeper marks stay loose, which keeps the work linear.
_MAX_NESTING = 20


def fold_fields(pieces: Sequence[Piece]) -> list[Piece]:
    """Each whole field becomes one piece, or a wrapper around its result if that is to be translated.

    The marks of a field that runs on into other paragraphs, such as a table of contents, stay as they are.
    """
    folded: list[Piece] = []
    begins: list[int] = []
    for piece in pieces:
        folded.append(piece)
        mark = _mark(piece)
        if mark == "begin":
            begins.append(len(folded) - 1)
        elif mark == "end" and begins:
            begin = begins.pop()
            if len(begins) < _MAX_NESTING and folded[begin].path == piece.path:
                folded[begin:] = _fold(folded[begin:])
    return folded


def _fold(field: Sequence[Piece]) -> list[Piece]:
    path = field[0].path
    depth = len(path)
    split = next((at + 1 for at, piece in enumerate(field) if _mark(piece) == "separate"), len(field))
    head, result = field[:split], field[split:-1]
    instruction = "".join([p.element.text for p in head if p.element and p.element.name == "instrText"])

    def markup(pieces: Sequence[Piece]) -> str:
        return markup_of([replace(piece, path=piece.path[depth:]) for piece in pieces], None)

    if is_computed(instruction, result):
        # An index entry has no result, so it is not a word of the sentence.
        role: Role = "mark" if instruction.split()[:1] in (["XE"], ["TC"], ["TA"]) else "word"
        ordered = any(piece.ordered and piece.name != "field" for piece in field)
        return [Piece(role, path, markup=markup(field), name="field", ordered=ordered)]
    if head[-1].path != path:
        return list(field)
    wrapper = Wrapper(field_name(instruction), markup(head), markup(field[-1:]))
    return [replace(piece, path=(*path, wrapper, *piece.path[depth:])) for piece in result]


def _mark(piece: Piece) -> str:
    return setting(piece.element, "fldCharType") if piece.element else ""
