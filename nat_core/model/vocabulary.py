"""Lossless tokens: the model sees an id, and the token keeps the exact characters it was cut from.

So a word after a no-break space or a line break has the id it had in pretraining, and a character that
the backbone has never seen still comes back whole.
"""

import re
import string
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from nat_core.model.backbone.architecture import Side, Subwords
from nat_core.model.example import SLOTS, Symbol, SymbolKind, Text

WORD_START = "\u2581"
Blend = dict[int, float]  # weights of pretrained pieces, the main one first

# An added character shares its embedding with a common one, and would otherwise tie with it.
CHARACTER_LOGIT = -5.0
_WORD = re.compile(r"(\s*)(\S*)")
# Other added signs are too rare to learn, and would come out as their stand-ins: "[" for "{".
_COMMON_SIGNS = "`<~…’«»"

# Adapters depend on the order of these tables. The acronyms that t5-small copies most surely come first.
_ACRONYMS = "NU TR VI SH GA CH SW IV VR FM CL RAM UV VA BO PE WI SD ET NC NA EN FO LG PO GT BC"
_NUMBERS = ["21", "32", "42", "31", "51", "41", "95", "52", "22", "56", "54", "64", "46", "17", "45", "19"]
_CHARACTERS = (
    string.ascii_letters
    + string.digits
    + string.punctuation
    + "".join(map(chr, range(0xC0, 0x100)))
    + "œŒŸĂăȘșȚț…–—‘’“”„«»‹›€™©®°±→▸•²³µ§¡¿"
)
_LOOKALIKES = dict(zip("`<{}\\^~…œŒæÆ×÷‹›→▸±¡¿", '"([]/*-.oOaAx/«»>>+!?', strict=True))


class _StandIns:
    """What each added token's embedding starts as: pretrained pieces that the backbone treats the same way.

    Random rows would swamp the softmax. With these, even an untrained backbone carries a symbol through a
    translation as it would an acronym, a number or a bracket.
    """

    def __init__(self, subwords: Subwords) -> None:
        self._ids = subwords.ids
        self._unknown = subwords.unknown
        both = [piece for piece in subwords.ids if WORD_START + piece in subwords.ids]
        # A small vocabulary may have too few acronyms; then its rarest pieces serve.
        rare = sorted(both, key=lambda p: (not (len(p) > 1 and p.isupper()), -self._ids[WORD_START + p]))
        self._acronyms = [*dict.fromkeys([*(p for p in _ACRONYMS.split() if p in rare), *rare])] or ["X"]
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


class Token(NamedTuple):
    id: int
    text: str  # with the white space before it
    symbol: Symbol | None = None

    @property
    def space(self) -> str:
        body = self.text.removesuffix(self.symbol.text) if self.symbol else self.text
        return body[: len(body) - len(body.lstrip())]

    @property
    def body(self) -> str:
        return self.text[len(self.space) :]


class Vocabulary:
    """The backbone's pieces, then the placeholder, the symbols and the characters that it lacks.

    Each symbol and added character has two ids in a row: glued to the text before it, and after a space.
    """

    def __init__(self, subwords: Subwords) -> None:
        self._subwords = subwords
        self.start, self.end, self.unknown = subwords.start, subwords.end, subwords.unknown
        self.placeholder = self.pretrained = subwords.size
        self.space = subwords.ids.get(WORD_START, self.unknown)
        self.pieces = {i: piece.replace(WORD_START, " ") for piece, i in subwords.ids.items()}
        self.languages = subwords.languages
        self._alphabet = {piece for piece in subwords.ids if len(piece) == 1} - {WORD_START}
        self._alphabet.update(map(chr, subwords.folded))

        stand_ins = _StandIns(subwords)
        self.blends: list[Blend] = [{self.space: 1.0}]  # what each added embedding starts as
        self.symbol_keys: dict[int, tuple[SymbolKind, int]] = {}
        self._added: dict[tuple[SymbolKind, int] | str, int] = {}
        for kind, slots in SLOTS.items():
            for slot in range(slots):
                glued = self._add((kind, slot), stand_ins.symbol(kind, slot))
                self.symbol_keys[glued] = self.symbol_keys[glued + 1] = kind, slot
        self.first_character = len(self)
        for character in stand_ins.missing_characters():
            glued = self._add(character, stand_ins.character(character))
            self.pieces[glued], self.pieces[glued + 1] = character, " " + character
        self._cut = lru_cache(maxsize=8192)(self._cut_word)

    def __len__(self) -> int:
        return self.pretrained + len(self.blends)

    def covers(self, character: str) -> bool:
        """Whether the model can be trusted to write the character. Others are safer copied as symbols."""
        added = character in self._added and (character.isalpha() or character in _COMMON_SIGNS)
        return added or character in self._alphabet or character.isspace()

    def symbol_ids(self, symbol: Symbol) -> tuple[int, int]:
        glued = self._added[symbol.key]
        return glued, glued + 1

    def is_spaced(self, token_id: int) -> bool:
        if token_id in self.symbol_keys:
            return token_id != self._added[self.symbol_keys[token_id]]
        return self.pieces.get(token_id, "").startswith(" ")

    def stand_in(self, token_id: int) -> int:
        """The pretrained piece that an added token is most like."""
        return next(iter(self.blends[token_id - self.pretrained]))

    def encode(self, text: Text, side: Side = "target") -> list[Token]:
        """Cuts a text into tokens, whose texts always join to it again."""
        tokens: list[Token] = []
        space = ""
        for part in text:
            if isinstance(part, Symbol):
                tokens.append(Token(self.symbol_ids(part)[bool(space)], space + part.text, part))
                space = ""
                continue
            for more_space, word in _WORD.findall(part):
                space += more_space
                if word:
                    first, *rest = self._cut(word, bool(space), side)
                    tokens += [Token(first.id, space + first.text), *rest]
                    space = ""
        return [*tokens, Token(self.space, space)] if space else tokens

    def sentence(self, text: Text, side: Side = "target") -> list[Token]:
        """As `encode`, with the space before the first word that the backbones were trained with."""
        return self.encode((" ", *text), side) if text else []

    def _add(self, key: tuple[SymbolKind, int] | str, blends: tuple[Blend, Blend]) -> int:
        self._added[key] = len(self)
        self.blends += blends
        return self._added[key]

    def _cut_word(self, word: str, spaced: bool, side: Side) -> tuple[Token, ...]:
        return tuple(self._pieces(word, spaced, side))

    def _pieces(self, word: str, spaced: bool, side: Side) -> Iterator[Token]:
        for known, characters in groupby(word, self._alphabet.__contains__):
            if known:
                run, at = "".join(characters), 0
                seen = WORD_START * spaced + run.translate(self._subwords.folded)
                for piece in self._subwords.split(seen, side):
                    start, at = at, at + len(piece.replace(WORD_START, ""))
                    yield Token(self._subwords.ids.get(piece, self.unknown), run[start:at])
                spaced = False
                continue
            for character in characters:
                if character in self._added:
                    yield Token(self._added[character] + spaced, character)
                else:
                    if spaced:
                        yield Token(self.space, "")
                    yield Token(self.unknown, character)
                spaced = False
