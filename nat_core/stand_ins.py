"""What each added token's embedding starts as: pretrained pieces that the backbone treats the same way.

Random rows would swamp the softmax. With these, even an untrained backbone carries a symbol through a
translation as it would an acronym, a number or a bracket. Adapters depend on the order of these tables.
"""

import string
import unicodedata

from nat_core.backbone.architecture import Subwords
from nat_core.example import SLOTS, SymbolKind

WORD_START = "\u2581"
Blend = dict[int, float]  # weights of pretrained pieces, the main one first

# The ones that t5-small copies most surely come first.
_ACRONYMS = [
    "NU",
    "TR",
    "VI",
    "SH",
    "GA",
    "CH",
    "SW",
    "IV",
    "VR",
    "FM",
    "CL",
    "RAM",
    "UV",
    "VA",
    "BO",
    "PE",
    "WI",
    "SD",
    "ET",
    "NC",
    "NA",
    "EN",
    "FO",
    "LG",
    "PO",
    "GT",
    "BC",
]
_NUMBERS = ["21", "32", "42", "31", "51", "41", "95", "52", "22", "56", "54", "64", "46", "17", "45", "19"]
_CHARACTERS = (
    string.ascii_letters
    + string.digits
    + string.punctuation
    + "".join(map(chr, range(0xC0, 0x100)))
    + "œŒŸĂăȘșȚț…–—‘’“”„«»‹›€™©®°±→▸•²³µ§¡¿"
)
_LOOKALIKES = dict(zip("`<{}\\^~…œŒæÆ×÷‹›→▸±¡¿", '"([]/*-.oOaAx/«»>>+!?', strict=True))


class StandIns:
    def __init__(self, subwords: Subwords) -> None:
        self._ids = subwords.ids
        self._unknown = subwords.unknown
        both = [piece for piece in subwords.ids if WORD_START + piece in subwords.ids]
        # A small vocabulary may have too few acronyms; then its rarest pieces serve.
        rare = sorted(both, key=lambda p: (not (len(p) > 1 and p.isupper()), -self._ids[WORD_START + p]))
        self._acronyms = [*dict.fromkeys([*(p for p in _ACRONYMS if p in rare), *rare])] or ["X"]
        self._numbers = [p for p in _NUMBERS if p in rare] + self._acronyms[::-1]

    def symbol(self, kind: SymbolKind, slot: int) -> tuple[Blend, Blend]:
        """Glued, and after a space."""
        if kind == "number":
            return self._forms(self._numbers[slot % len(self._numbers)])
        if kind in ("code", "literal"):
            return self._forms(self._acronyms[(2 * slot + (kind == "literal")) % len(self._acronyms)])
        # Tags are all brackets, each tinted with an acronym so that attention can tell them apart.
        (tint,) = self._forms(self._acronyms[(SLOTS["code"] + slot) % len(self._acronyms)])[0]
        glued, spaced = self._forms("[" if kind == "open" else "]")
        return glued | {tint: 0.3}, spaced | {tint: 0.3}

    def missing_characters(self) -> list[str]:
        return [character for character in _CHARACTERS if character not in self._ids]

    def character(self, character: str) -> tuple[Blend, Blend]:
        like = _LOOKALIKES.get(character) or unicodedata.normalize("NFKD", character)[0]
        return self._forms(like if like in self._ids else "*")

    def _forms(self, piece: str) -> tuple[Blend, Blend]:
        glued = self._ids.get(piece, self._unknown)
        if WORD_START + piece in self._ids:
            return {glued: 1.0}, {self._ids[WORD_START + piece]: 1.0}
        return {glued: 1.0}, {self._ids.get(WORD_START, self._unknown): 0.5} | {glued: 0.6}
