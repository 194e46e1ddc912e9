"""How the new source differs from the match's, word by word."""

from collections.abc import Sequence
from typing import NamedTuple

from backend.repair.parts import inline_code, plain_tokens
from backend.suggestion import Event
from nat_core.decoding.edits import compare
from nat_core.vocabulary import Token
from tm_store.segment import Segment


class Change(NamedTuple):
    removed: str
    added: str
    place: float  # of its middle in the match's source, from 0 to 1


class SourceDiff:
    def __init__(self, old: Segment, new: Segment) -> None:
        self._old, self._new = plain_tokens(old), plain_tokens(new)
        self._spans = compare(self._old, self._new).edits

    def changes(self) -> list[Change]:
        return [
            Change(
                _words(self._old[span.start : span.end]),
                _words(self._new[span.at : span.to]),
                (span.start + span.end) / 2 / max(1, len(self._old)),
            )
            for span in self._spans
        ]

    def to_wire(self) -> list[Event]:
        runs: list[tuple[str, Sequence[Token]]] = []
        done = 0
        for span in self._spans:
            runs += [("same", self._new[done : span.at]), ("removed", self._old[span.start : span.end])]
            runs.append(("new", self._new[span.at : span.to]))
            done = span.to
        runs.append(("same", self._new[done:]))
        return [{"op": op, "text": text} for op, tokens in runs if (text := "".join(map(_native, tokens)))]


def _words(tokens: Sequence[Token]) -> str:
    return "".join(" " if token.symbol else token.text for token in tokens).strip()


def _native(token: Token) -> str:
    code = inline_code(token)
    return token.text + (code.native if code else "")
