"""DrawingML's runs, in slides, text boxes and charts: a paragraph as pieces, and pieces as markup."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from xml.sax.saxutils import escape

from tm_store.formats.office.paragraphs import Strand
from tm_store.formats.office.runs import Look, Piece, Run, Wrapper, office_language
from tm_store.formats.office.styles import settings_of
from tm_store.formats.office.texts import characters, pieces_of
from tm_store.formats.xmlspans import Element, start_tag
from tm_store.formats.xmlstream import ILLEGAL_IN_XML
from tm_store.text.languages import Pair, is_right_to_left

# A look has Word's names for the properties, so that a tag is called the same in every format.
_ATTRIBUTES = {"b": "b", "i": "i", "u": "u", "strike": "strike", "cap": "caps", "sz": "sz", "spc": "spacing"}
_CHILDREN = {
    **dict.fromkeys(("solidFill", "gradFill", "pattFill", "blipFill", "noFill"), "color"),
    "highlight": "highlight",
    "latin": "rFonts",
    "effectLst": "effect",
    "ln": "outline",
}
_SWITCHES = {"1": "", "true": "", "0": "val=0", "false": "val=0"}
_NOTHING = ("none", "noStrike")
_KERNING = 50  # hundredths of a point. Converters from PDF nudge single letters by less than this.
_LINKS = ("hlinkClick", "hlinkMouseOver")
_SPELLING_MARKS = ("err", "dirty", "altLang")
_MIRRORED = {"l": "r", "r": "l"}
_LINE_END = re.compile(r"\r\n|[\n\r\v\f]")


class _DrawingRun(Run):
    def opening(self, pair: Pair | None) -> str:
        return self.start_tag + self.properties(pair)

    def properties(self, pair: Pair | None) -> str:
        """With a pair, for translated text, which is marked with its language."""
        own, tag = self.element.find("rPr"), f"{self.element.prefix}rPr"
        if pair is None:
            return own.markup if own else ""
        kept = {k: v for k, v in own.attributes.items() if k not in _SPELLING_MARKS} if own else {}
        children = [child.markup for child in own.find_all() if child.name != "rtl"] if own else []
        return f"{start_tag(tag, kept | {'lang': office_language(pair.target)})}{''.join(children)}</{tag}>"


def strand_of(paragraph: Element) -> Strand:
    runs = [run for run in paragraph.find_all("r") if run.text.strip()]
    # A run that does not say "not bold" may be bold by its layout, which is not read.
    unknown = {
        name
        for name in ("b", "i")
        if any((own := run.find("rPr")) is None or name not in own.attributes for run in runs)
    }
    return Strand([*_pieces(paragraph, unknown)])


def _pieces(paragraph: Element, unknown: Collection[str]) -> Iterator[Piece]:
    inherited = dict.fromkeys(unknown, "?")
    path: tuple[Wrapper, ...] = ()
    last_link = ""
    for child in paragraph.find_all():
        if child.name == "r":
            own, holder = child.find("rPr"), child.find("t")
            if holder is None or not holder.text:
                continue
            link = " ".join(map(settings_of, own.find_all(*_LINKS))) if own else ""
            if link != last_link:  # A link is a property of its runs, so its wrapper has no markup.
                path, last_link = (Wrapper("a", "", "", divisible=True),) * bool(link), link
            run = _DrawingRun(child, child.start_tag, _look(own), inherited)
            for piece in pieces_of(holder.text, run):
                yield replace(piece, path=path) if path else piece
        elif child.name not in ("pPr", "endParaRPr"):
            path, last_link = (), ""
            name = {"br": "br", "fld": "field"}.get(child.name, "math")
            yield Piece("gap" if name == "br" else "word", (), markup=child.markup, name=name)


def _look(properties: Element | None) -> Look:
    if properties is None:
        return frozenset()
    look = {
        _ATTRIBUTES[name]: _SWITCHES.get(value, f"val={value}")
        for name, value in properties.attributes.items()
        if name in _ATTRIBUTES and value not in _NOTHING
    }
    if abs(_number(properties.get("spc"))) <= _KERNING:
        look.pop("spacing", None)
    if raised := _number(properties.get("baseline")):
        look["vertAlign"] = "val=superscript" if raised > 0 else "val=subscript"
    for child in properties.find_all(*_CHILDREN):
        within = [f"{each.name} {settings_of(each)}" for each in child.descendants()]
        if child.name == "latin":
            look["rFonts"] = child.get("typeface")
        elif child.name == "noFill" or (within and not child.find("noFill")):
            look[_CHILDREN[child.name]] = " ".join(within)
    return frozenset(look.items())


def _number(value: str) -> int:
    found = re.match(r"-?[0-9]{1,9}", value)
    return int(found[0]) if found else 0


def content_of(paragraph: Element, pieces: Sequence[Piece], pair: Pair | None) -> str:
    """The markup within a paragraph that has these pieces."""
    markup = [_properties(paragraph, pair)]
    for (run, translated), group in groupby(pieces, lambda piece: (piece.run, piece.translated)):
        if not isinstance(run, _DrawingRun):
            markup.append(characters(group))
            continue
        prefix, marked = run.element.prefix, pair if translated else None
        for at, line in enumerate(_LINE_END.split(characters(group))):
            if at:
                markup.append(f"<{prefix}br>{run.properties(marked)}</{prefix}br>")
            if text := escape(ILLEGAL_IN_XML.sub("", line)):
                markup.append(f"{run.opening(marked)}<{prefix}t>{text}</{prefix}t>{run.element.end_tag}")
    return "".join([*markup, *(end.markup for end in paragraph.find_all("endParaRPr"))])


def _properties(paragraph: Element, pair: Pair | None) -> str:
    """As they were, unless the translation runs the other way."""
    own, tag = paragraph.find("pPr"), f"{paragraph.prefix}pPr"
    if pair is None or is_right_to_left(pair.source) == is_right_to_left(pair.target):
        return own.markup if own else ""
    attributes = {**(own.attributes if own else {}), "rtl": str(int(is_right_to_left(pair.target)))}
    if attributes.get("algn") in _MIRRORED:
        attributes["algn"] = _MIRRORED[attributes["algn"]]
    children = [child.markup for child in own.find_all()] if own else []
    return f"{start_tag(tag, attributes)}{''.join(children)}</{tag}>"
