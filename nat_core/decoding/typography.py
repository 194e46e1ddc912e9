"""Which space, apostrophe and width of sign. The model decides where one goes; the match, its kind."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from nat_core.decoding.draft import Draft, compare
from nat_core.model.vocabulary import Token

# The signs whose space may be of a special kind. Which kind is for the matches to say, or else the caller.
_HIGH_PUNCTUATION = frozenset(":;!?»%")
# Marian reads and writes both widths of these signs as the narrow one.
_FULL_WIDTH = dict(zip(",:;!?()", "，：；！？（）", strict=True))
_HAN_OR_KANA = r"[\u3041-\u30ff\u3400-\u9fff]"
_SIGN_AFTER_HAN = re.compile(rf"(?<={_HAN_OR_KANA})[,:;!?]")


class Typography:
    """Spaces, apostrophes and the width of signs as the targets of the `matches` have them.

    The others settle only what the first leaves open, and `sign_space` what they all do.
    """

    def __init__(
        self, matches: Sequence[Sequence[Token]], sign_space: str, lead: str, is_spaced: Callable[[int], bool]
    ) -> None:
        self._lead, self._is_spaced, self._default = lead, is_spaced, sign_space
        self._between: dict[tuple[str, str], str] = {}
        self._at_sign: dict[str, str] = {}
        self._apostrophe: str | None = None
        for previous, token in (pair for match in matches for pair in pairwise(_lettered(match))):
            if token.space and "\n" not in token.space and (sign := _sign(previous, token)):
                self._at_sign.setdefault(sign, token.space)
            if _is_elision(previous, token):
                self._apostrophe = self._apostrophe or token.text
        for previous, token in pairwise(_lettered(matches[0] if matches else ())):
            if token.space and "\n" not in token.space:
                self._between.setdefault((previous.body, token.body), token.space)
        written = "".join(token.text for match in matches for token in match if not token.symbol)
        self._always_wide = {
            ord(sign): wide for sign, wide in _FULL_WIDTH.items() if wide in written and sign not in written
        }
        self._wide_after_han = not _SIGN_AFTER_HAN.search(written)

    def set(self, previous: Token | None, token: Token) -> Token:
        """An inserted token, as it is to read after `previous`."""
        if not token.symbol:
            token = token._replace(text=self._widened(previous.text[-1:] if previous else "", token.text))
        if previous is None:
            return token._replace(text=self._lead + token.body)
        if token.space:
            return token._replace(text=self._space(previous, token) + token.body)
        if self._apostrophe and _is_elision(previous, token):
            return token._replace(text=self._apostrophe)
        return token

    def mend(self, draft: Draft, typed_spaces: dict[int, str]) -> None:
        """Gives each token the space that its id implies, and whichever is now first the lead."""
        for at, cell in enumerate(draft.cells[:]):
            space = cell.token.space
            if at in typed_spaces:
                space = typed_spaces[at]
            elif not at:
                space = self._lead
            elif not cell.typed:
                space = (space or " ") if self._is_spaced(cell.token.id) else ""
            draft.respell(at, space + cell.token.body)

    def restore(self, draft: Draft, typed_spaces: dict[int, str]) -> None:
        """Gives untouched words their exact characters back, and a new word the space of the old."""
        self.mend(draft, typed_spaces)
        original, tokens = draft.original, draft.tokens
        kept, edits = compare(original, tokens)
        bodies = {w.at: original[w.start].body for w in kept if w.end - w.start == w.to - w.at == 1}
        heirs = {word.at: word.start for word in kept}
        for edit in edits:
            if edit.start < edit.end and (edit.at < edit.to or "\n" in original[edit.start].space):
                heirs[edit.at] = edit.start
        for at, token in enumerate(tokens):
            space = token.space
            if at and space and at in heirs and at not in typed_spaces:
                start, neighbours = heirs[at], _with_neighbour(tokens, at)
                old = original[start].space if start else ""
                fits = old and _sign(*_with_neighbour(original, start)) == _sign(*neighbours)
                space = old if fits or "\n" in old else self._space(*neighbours)
            if not draft.cells[at].typed:
                draft.respell(at, space + bodies.get(at, token.body))

    def _widened(self, before: str, text: str) -> str:
        if self._wide_after_han:
            text = _SIGN_AFTER_HAN.sub(lambda sign: _FULL_WIDTH[sign[0]], before + text)[len(before) :]
        return text.translate(self._always_wide)

    def _space(self, previous: Token, token: Token) -> str:
        if known := self._between.get((previous.body, token.body)):
            return known
        if sign := _sign(previous, token):
            return self._at_sign.get(sign) or next(iter(self._at_sign.values()), self._default)
        return " "


def _sign(previous: Token, token: Token) -> str:
    """The punctuation mark that governs the space between two tokens, if one does."""
    if previous.body.endswith("«"):
        return "»"
    return token.body[0] if not token.symbol and token.body[:1] in _HIGH_PUNCTUATION else ""


def _is_elision(previous: Token, token: Token) -> bool:
    return token.text in ("'", "’") and not previous.symbol and previous.text[-1:].isalpha()


def _with_neighbour(tokens: Sequence[Token], at: int) -> tuple[Token, Token]:
    """The token before `at`, and the one at it; a bare space is read together with the piece after it."""
    return tokens[at - 1], _lettered(tokens[at : at + 2])[0]


def _lettered(tokens: Sequence[Token]) -> list[Token]:
    """Joins each bare space to the sign after it, from which SentencePiece often cuts it."""
    joined: list[Token] = []
    for token in tokens:
        if joined and not joined[-1].body and not joined[-1].symbol:
            token = token._replace(text=joined.pop().text + token.text)
        joined.append(token)
    return joined
