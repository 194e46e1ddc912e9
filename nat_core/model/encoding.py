"""The encoder's input: the source as a word diff against the match's source, then the match's target."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from rapidfuzz.distance import Indel

from nat_core.model.example import Match, Text, symbols
from nat_core.model.vocabulary import Token, Vocabulary

WORD = -2  # the id of a token that is a whole word, and that no model reads


class Mark(IntEnum):
    PLAIN = 0  # the task prefix and the end marks
    SAME = 1
    NEW = 2
    REMOVED = 3
    TARGET = 4
    STALE = 5  # a symbol of the match's target that the new source does not have


class Encoding(NamedTuple):
    ids: list[int]
    marks: list[Mark]


class Formatter:
    """`source_diff=False` is the paper's encoder, which never sees the match's source."""

    def __init__(self, vocabulary: Vocabulary, task: str, source_diff: bool = True) -> None:
        self.vocabulary = vocabulary
        if task in vocabulary.languages:
            self._task = [vocabulary.languages[task]]
        else:
            self._task = [token.id for token in vocabulary.sentence((task,) if task else (), "source")]
        self._source_diff = source_diff

    def encoding(self, source: Text, match: Match | None) -> Encoding:
        end = (self.vocabulary.end, Mark.PLAIN)
        tokens = self.vocabulary.sentence(source, "source")
        marked = [(token_id, Mark.PLAIN) for token_id in self._task]
        if match and self._source_diff:
            marked += _diff(self.vocabulary.sentence(match.source, "source"), tokens)
        else:
            marked += [(token.id, Mark.NEW) for token in tokens]
        marked.append(end)
        if match:
            current = {symbol.key for symbol in symbols(source)}
            for token in self.vocabulary.sentence(match.target):
                stale = token.symbol is not None and token.symbol.key not in current
                marked.append((token.id, Mark.STALE if stale else Mark.TARGET))
            marked.append(end)
        return Encoding([token_id for token_id, _ in marked], [mark for _, mark in marked])


def continues_word(previous: Token, token: Token) -> bool:
    if token.space or token.symbol or previous.symbol or token.id == WORD:
        return False
    return not previous.body or (previous.text[-1].isalnum() and token.text[:1].isalnum())


def words(tokens: Sequence[Token]) -> list[list[Token]]:
    grouped: list[list[Token]] = []
    for token in tokens:
        if grouped and continues_word(grouped[-1][-1], token):
            grouped[-1].append(token)
        else:
            grouped.append([token])
    return grouped


def _diff(old: Sequence[Token], new: Sequence[Token]) -> list[tuple[int, Mark]]:
    before, after = ([tuple(token.id for token in word) for word in words(side)] for side in (old, new))
    marked: list[tuple[int, Mark]] = []
    old_at = new_at = 0
    for block in Indel.opcodes(before, after).as_matching_blocks():
        for run, mark in (
            (before[old_at : block.a], Mark.REMOVED),
            (after[new_at : block.b], Mark.NEW),
            (after[block.b : block.b + block.size], Mark.SAME),
        ):
            marked += [(token_id, mark) for word in run for token_id in word]
        old_at, new_at = block.a + block.size, block.b + block.size
    return marked
