"""A unit's inline codes as markers in a plain text box, such as ⟦1⟧ and ⟦/1⟧, and back again."""

import re
from collections import Counter, defaultdict

from backend.schemas import Code, Segment


class MarkerError(ValueError):
    """The edited text has lost, gained or broken a code."""


class Markers:
    """The markers of one unit, in which a code has the same number in the source and in the target."""

    def __init__(self, source: Segment, target: Segment) -> None:
        ids = dict.fromkeys(code.id for code in (*source.codes, *target.codes))
        self._numbers = {code: number for number, code in enumerate(ids, 1)}
        # Where the text itself has such brackets, a marker has a sign that the text lacks.
        text = source.text + target.text
        self._opening = "⟦"
        if "⟦" in text:
            self._opening += "#" * (1 + max(len(signs) for signs in re.findall("⟦(#*)", text)))

    def marker(self, code: Code) -> str:
        before, after = "/" * (code.kind == "close"), "/" * (code.kind == "standalone")
        return f"{self._opening}{before}{self._numbers[code.id]}{after}⟧"

    def write(self, segment: Segment) -> str:
        """The text with its markers, and with the line ends that a browser's text box gives back."""
        text = "".join(part if isinstance(part, str) else self.marker(part) for part in segment.parts)
        return re.sub("\r\n?", "\n", text)

    def read(self, text: str, own: Segment, other: Segment) -> list[str | Code]:
        """The parts of an edited text, which must hold just this side's codes, or just the other side's."""
        if not self._numbers:
            return [text]
        pieces = re.split(f"({self._opening}/?[0-9]+/?⟧)", text)
        found = Counter(pieces[1::2])
        had, opposite = (Counter(map(self.marker, side.codes)) for side in (own, other))
        # A target with no codes may take the source's, but a slip must not strip a side of all its own.
        if found != had and (found != opposite or not found):
            lost, extra = " ".join(had - found), " ".join(found - had)
            raise MarkerError(f"Put back the tag {lost}." if lost else f"Take out the extra tag {extra}.")
        if any(self._opening in piece for piece in pieces[::2]):
            raise MarkerError(f"Take out the broken tag that begins with {self._opening}.")
        codes = defaultdict(list)
        for code in [*own.codes, *other.codes][::-1]:
            codes[self.marker(code)].append(code)
        return [codes[piece].pop() if at % 2 else piece for at, piece in enumerate(pieces) if piece]
