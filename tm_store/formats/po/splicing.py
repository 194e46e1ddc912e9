"""Changes to the text of a PO file, in its own line ends and indents."""

import re
from collections.abc import Sequence

from tm_store.formats.po.syntax import Piece, quoted

_LINE_END = re.compile(r"\r\n?|\n")
_INDENT = re.compile(r"(?:\A|[\r\n])([ \t]*)\Z")
_MAX_INDENT = 80
# The strings of a header up to one that ends a field.
_FIELD = re.compile(r'(?:"(?:[^"\\\r\n]|\\.)++(?<!\\n)"\s*+)*+(?:"(?:[^"\\\r\n]|\\.)++")?')


class Splicer:
    """Offsets are those of the original text. Of two changes that overlap, the earlier one is made."""

    def __init__(self, text: str) -> None:
        self._text = text
        first = _LINE_END.search(text)
        self._line_end = first[0] if first else "\n"
        self._changes: list[tuple[int, int, str]] = []

    @property
    def changed(self) -> bool:
        return bool(self._changes)

    def replace(self, start: int, end: int, lines: Sequence[str]) -> None:
        self._changes.append((start, end, (self._line_end + self._indent(start)).join(lines)))

    def prepend(self, lines: Sequence[str]) -> None:
        self._changes.insert(0, (0, 0, self._line_end.join(lines)))

    def remove_line(self, start: int, end: int) -> None:
        line_end = _LINE_END.match(self._text, end)
        self._changes.append((start - len(self._indent(start)), line_end.end() if line_end else end, ""))

    def replace_strings(self, header: Piece, fields: Sequence[str]) -> None:
        """Give a header these fields. One that it has already keeps its lines, however they are broken."""
        written = _FIELD.findall(self._text[header.start : header.end].replace('""', "", 1))
        kept = {re.sub(r'"\s*[\r\n]\s*"', "", strings): strings for strings in written if strings}
        lines = [kept.get(quoted(field), quoted(field)) for field in fields]
        self.replace(header.start, header.end, ['msgstr ""', *lines])

    def result(self) -> str:
        pieces, done = [], 0
        for start, end, text in sorted(self._changes, key=lambda change: change[:2]):
            if start >= done:
                pieces += [self._text[done:start], text]
                done = end
        return "".join([*pieces, self._text[done:]])

    def _indent(self, start: int) -> str:
        found = _INDENT.search(self._text[max(start - _MAX_INDENT, 0) : start])
        return found[1] if found else ""
