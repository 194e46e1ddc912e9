"""A unit's inline codes as markers in a plain text box, such as ⟦1⟧ and ⟦/1⟧, and back again."""

import re
from collections import Counter, defaultdict

from ui.answers import Code, Segment


class MarkerError(ValueError):
    """The edited text has lost, gained or broken a code."""


def parts_of(segment: Segment) -> list[str | Code]:
    return [segment] if isinstance(segment, str) else segment


def codes_of(segment: Segment) -> list[Code]:
    return [part for part in parts_of(segment) if isinstance(part, Code)]


class Markers:
    """For one unit, so that a code has the same marker in its source and its target."""

    def __init__(self, source: Segment, target: Segment) -> None:
        parts = [*parts_of(source), *parts_of(target)]
        ids = dict.fromkeys(part.code for part in parts if isinstance(part, Code))
        self._numbers = {code: number for number, code in enumerate(ids, 1)}
        # Where the text itself has such brackets, a marker has a sign that the text lacks.
        text = "".join(part for part in parts if isinstance(part, str))
        self._opening = "⟦"
        if "⟦" in text:
            self._opening += "#" * (1 + max(len(signs) for signs in re.findall("⟦(#*)", text)))

    def marker(self, code: Code) -> str:
        before, after = "/" * (code.kind == "close"), "/" * (code.kind == "standalone")
        return f"{self._opening}{before}{self._numbers[code.code]}{after}⟧"

    def write(self, segment: Segment) -> str:
        """With the line ends that a browser's text box gives back."""
        text = "".join(part if isinstance(part, str) else self.marker(part) for part in parts_of(segment))
        return re.sub("\r\n?", "\n", text)

    def read(self, text: str, own: Segment, other: Segment) -> list[str | Code]:
        """The text must hold just the codes that this side had, or just those of the other side."""
        if not self._numbers:
            return [text]
        pieces = re.split(f"({self._opening}/?[0-9]+/?⟧)", text)
        found = Counter(pieces[1::2])
        had, opposite = (Counter(map(self.marker, codes_of(side))) for side in (own, other))
        # A target with no codes may take the source's, but a slip must not strip a side of all its own.
        if found != had and (found != opposite or not found):
            lost, extra = " ".join(had - found), " ".join(found - had)
            raise MarkerError(f"Put back the tag {lost}." if lost else f"Take out the extra tag {extra}.")
        if any(self._opening in piece for piece in pieces[::2]):
            raise MarkerError(f"Take out the broken tag that begins with {self._opening}.")
        codes = defaultdict(list)
        for code in [*codes_of(own), *codes_of(other)][::-1]:
            codes[self.marker(code)].append(code)
        return [codes[piece].pop() if at % 2 else piece for at, piece in enumerate(pieces) if piece]
