"""Pieces as WordprocessingML again. Whatever their order, every element that is opened is closed."""

import re
from collections.abc import Iterable
from itertools import groupby
from xml.sax.saxutils import escape

from tm_store.formats.docx.pieces import Piece, Wrapper
from tm_store.formats.xmlstream import ILLEGAL_IN_XML
from tm_store.languages import Pair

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
