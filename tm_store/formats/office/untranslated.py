"""Finding the text of a Word document that is in no row."""

import re
from itertools import groupby

from tm_store.formats.office.package import Package
from tm_store.formats.office.paragraphs import Stretch
from tm_store.formats.office.styles import setting
from tm_store.formats.omissions import Omissions
from tm_store.formats.xmlspans import Element

#: By an element's name: what its text is called, and the attributes that may hold it.
_IN_ATTRIBUTES = {
    "textpath": ("watermarks and WordArt", "string"),
    "listItem": ("items of drop-down lists", "displayText"),
    "listEntry": ("items of drop-down lists", "val"),
    "docPr": ("alternative text", "descr", "title"),
    "shape": ("alternative text", "alt"),
    "hyperlink": ("tips of links", "tooltip"),
    "lvlText": ("words in automatic numbering", "val"),
}
_IN_FIELDS = {
    "entries of an index or a table of contents": re.compile(r'\s*(?:XE|TC)\s+"([^"]*)'),
    "tips of links": re.compile(r'\s*HYPERLINK\s.*?\\o\s+"([^"]*)'),
}
#: By the ending of a relationship's type.
_IN_PARTS = {"chart": "charts", "chartEx": "charts", "diagramData": "SmartArt"}
_EMBEDDED = ("OLEObject", "altChunk")


class Untranslated(Omissions):
    def search(self, stretch: Stretch) -> None:
        instruction: list[str] = []
        for element in (each for block in stretch.blocks for each in block.descendants()):
            self._take(element)
            if element.name == "instrText":
                instruction.append(element.text)
            elif element.name in ("fldChar", "fldSimple"):
                self._take_field("".join(instruction) + setting(element, "instr"))
                instruction = []
        for paragraph in stretch.paragraphs:
            texts = (piece for piece in paragraph.strand.pieces if piece.text)
            for hidden, pieces in groupby(texts, lambda piece: piece.hidden):
                if hidden:
                    self.add("hidden text", "".join([piece.text for piece in pieces]))

    def search_other_parts(self, package: Package) -> None:
        for kind, xml in package.related(("numbering", *_IN_PARTS)):
            for element in xml.elements(("lvlText", "t", "v")):
                if kind not in _IN_PARTS:
                    self._take(element)
                else:
                    self.add(_IN_PARTS[kind], element.text)

    def _take(self, element: Element) -> None:
        if element.name in _EMBEDDED:
            self.add_unread("embedded files")
        if element.name in _IN_ATTRIBUTES:
            kind, *attributes = _IN_ATTRIBUTES[element.name]
            for attribute in attributes:
                self.add(kind, setting(element, attribute))

    def _take_field(self, instruction: str) -> None:
        for kind, pattern in _IN_FIELDS.items():
            if found := pattern.match(instruction):
                self.add(kind, found[1])
