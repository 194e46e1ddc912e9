"""How a segment differs from its match's, word by word."""

from collections.abc import Sequence
from itertools import groupby
from typing import Literal

from backend.qa.suggestions import Change
from backend.repair.parts import plain_tokens
from backend.repair.stream import inline_code
from backend.schemas import DiffRun
from nat_core.decoding.draft import compare
from nat_core.model.vocabulary import Token
from tm_store.text.segment import Segment
from tm_store.text.tokens import needs_script_rules, spaced_words


def changes(old: Segment, new: Segment) -> list[Change]:
    """The words that were removed and added at each place, for the checks."""
    before, after = _tokens(old), _tokens(new)
    return [
        Change(
            _words(before[span.start : span.end]),
            _words(after[span.at : span.to]),
            (span.start + span.end) / 2 / max(1, len(before)),
        )
        for span in compare(before, after).edits
    ]


def diff_runs(old: Segment, new: Segment) -> list[DiffRun]:
    """Both sources as one text, in runs that are the same, removed or new."""
    before, after = _tokens(old), _tokens(new)
    runs: list[tuple[Literal["same", "removed", "new"], Sequence[Token]]] = []
    done = 0
    for span in compare(before, after).edits:
        runs += [("same", after[done : span.at]), ("removed", before[span.start : span.end])]
        runs.append(("new", after[span.at : span.to]))
        done = span.to
    runs.append(("same", after[done:]))
    return [DiffRun(op=op, text=text) for op, tokens in runs if (text := "".join(map(_native, tokens)))]


def _tokens(segment: Segment) -> list[Token]:
    """Words, signs and codes. In scripts with no spaces, the words are those that look-ups count."""
    tokens: list[Token] = []
    for is_code, group in groupby(plain_tokens(segment), lambda token: bool(token.symbol)):
        run = list(group)
        text = "".join(token.text for token in run)
        if is_code or not needs_script_rules(text):
            tokens += run
            continue
        for word in spaced_words(text):
            # `compare` joins letters that no space divides, but starts a word at an empty token.
            tokens += [Token(0, word)] if word[0].isspace() else [Token(0, ""), Token(0, word)]
    return tokens


def _words(tokens: Sequence[Token]) -> str:
    return "".join(" " if token.symbol else token.text for token in tokens).strip()


def _native(token: Token) -> str:
    code = inline_code(token)
    return token.text + (code.native if code else "")
