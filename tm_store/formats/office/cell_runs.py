"""Excel's strings: a cell's or a comment's runs as pieces, and pieces as markup again."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from xml.sax.saxutils import escape

from tm_store.formats.office.paragraphs import Strand
from tm_store.formats.office.runs import Look, Piece, Run
from tm_store.formats.office.styles import settings_of
from tm_store.formats.office.texts import characters, pieces_of, plain_run
from tm_store.formats.tables.xlsx import unescape
from tm_store.formats.xmlspans import Element, XmlFile, start_tag
from tm_store.formats.xmlstream import ILLEGAL_IN_XML

# A look has Word's names for the properties, so that a tag is called the same in every format.
_PROPERTIES = {
    **{name: name for name in ("b", "i", "u", "strike", "vertAlign", "sz", "color", "outline", "shadow")},
    **dict.fromkeys(("rFont", "name"), "rFonts"),
}
_BLACK = ("", "theme=1", "rgb=FF000000", "rgb=00000000", "indexed=8", "indexed=64", "indexed=81", "auto=1")
_TO_ESCAPE = re.compile(rf"_(?=x[0-9A-Fa-f]{{4}}_)|\r|{ILLEGAL_IN_XML.pattern}")
_HEADER_CODE = re.compile(
    r'(&(?:"[^"]{0,200}+"|[0-9]{1,3}+|K(?:[0-9A-Fa-f]{6}|[0-9]{2}[+-][0-9]{3})|P[+-][0-9]++|[A-Za-z&]))'
)


def escaped(text: str) -> str:
    """With Excel's own spelling, such as `_x000D_`, of what XML cannot hold."""
    return _TO_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def read_fonts(styles: XmlFile | None) -> list[Element | None]:
    """The font of each of the cells' styles."""
    fonts: dict[str, Element] = {}
    found: list[Element | None] = []
    for element in styles.elements(("font", "xf")) if styles else ():
        within = element.parent.name if element.parent else ""
        if within == "fonts":
            fonts[str(len(fonts))] = element
        elif within == "cellXfs":
            found.append(fonts.get(element.get("fontId")))
    return found


def string_text(string: Element) -> str:
    """Without the readings that Japanese Excel adds."""
    return "".join([unescape(holder.text) for holder, _ in _runs(string)])


def strand_of(string: Element, font: Element | None = None) -> Strand:
    """A run that has no properties is in its cell's `font`."""
    pieces: list[Piece] = []
    for holder, own in _runs(string):
        if holder.parent is string and not string.find("r"):
            run = plain_run(string)
        else:
            properties = own.markup if own else _as_properties(font, string.prefix)
            run = Run(own or string, f"<{string.prefix}r>{properties}", _look(own or font), {})
        pieces += pieces_of(unescape(holder.text), run)
    return Strand(pieces)


def content_of(string: Element, pieces: Sequence[Piece]) -> str:
    """The markup within a string that has these pieces."""
    prefix = string.prefix

    def text(group: Sequence[Piece]) -> str:
        return f'<{prefix}t xml:space="preserve">{escape(escaped(characters(group)))}</{prefix}t>'

    if all(piece.run is None or piece.run.element is string for piece in pieces):
        return text(pieces)
    markup: list[str] = []
    for run, group in groupby(pieces, lambda piece: piece.run):
        # As Excel writes it, only the first run leaves its font to the cell.
        own = run and run.start_tag and (markup or run.element is not string)
        markup.append(f"{run.start_tag if run and own else f'<{prefix}r>'}{text([*group])}</{prefix}r>")
    return "".join(markup)


def _runs(string: Element) -> Iterator[tuple[Element, Element | None]]:
    """The element that holds each run's text, and its properties."""
    for child in string.find_all("t", "r"):
        if holder := child if child.name == "t" else child.find("t"):
            yield holder, child.find("rPr")


def _as_properties(font: Element | None, prefix: str) -> str:
    if font is None:
        return ""
    tags = (
        start_tag(prefix + ("rFont" if each.name == "name" else each.name), each.attributes)[:-1] + "/>"
        for each in font.find_all()
    )
    return f"<{prefix}rPr>{''.join(tags)}</{prefix}rPr>"


def _look(font: Element | None) -> Look:
    look = {_PROPERTIES[each.name]: settings_of(each) for each in font.find_all(*_PROPERTIES)} if font else {}
    if look.get("color") in _BLACK:
        del look["color"]
    return frozenset(
        (name, value.removesuffix(".0").replace("val=single", "")) for name, value in look.items()
    )


# A page's header or footer, such as `&LPump&RPage &P of &N`


def header_strand(header: Element) -> Strand:
    run = plain_run(header)
    pieces: list[Piece] = []
    for at, part in enumerate(_HEADER_CODE.split(unescape(header.text))):
        if at % 2 == 0 or part == "&&":
            pieces += pieces_of("&" if at % 2 else part, run)
        elif part[1] in "LCR":
            pieces.append(Piece("gap", (), run, markup=part, name="section", ordered=True))
        elif part[1] in "PNDTFAZG":
            pieces.append(Piece("word", (), run, markup=part, name="field"))
        else:
            pieces.append(Piece("mark", (), run, markup=part, name="font"))
    return Strand(pieces)


def header_of(pieces: Sequence[Piece]) -> str:
    header, after_number = "", False
    for piece in pieces:
        # A digit would be read as part of the font size before it.
        header += " " * (after_number and piece.text[:1].isdigit())
        header += piece.text.replace("&", "&&") or piece.markup
        after_number = piece.markup[1:].isdigit()
    return header
