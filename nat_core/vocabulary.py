"""Lossless tokens: the model sees an id, and the token keeps the exact characters it was cut from.

So a word after a no-break space or a line break has the id it had in pretraining, and a character that
the backbone has never seen still comes back whole.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from nat_core.backbone.architecture import Side, Subwords
from nat_core.example import SLOTS, Symbol, SymbolKind, Text
from nat_core.stand_ins import WORD_START, Blend, StandIns

_WORD = re.compile(r"(\s*)(\S*)")
# Other added signs are too rare to learn, and would come out as their stand-ins: "[" for "{".
_COMMON_SIGNS = "`<~…’«»"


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
        self._alphabet = {piece for piece in subwords.ids if len(piece) == 1} - {WORD_START}

        stand_ins = StandIns(subwords)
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
        self._cut = lru_cache(maxsize=100_000)(self._cut_word)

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
        """The texts of the tokens always join to the text that was given."""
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
                for piece in self._subwords.split(WORD_START * spaced + "".join(characters), side):
                    yield Token(self._subwords.ids.get(piece, self.unknown), piece.replace(WORD_START, ""))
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
