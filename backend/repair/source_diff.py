"""How a segment differs from its match's, word by word."""

from collections.abc import Sequence
from typing import Literal

from backend.repair.parts import plain_tokens
from backend.repair.stream import inline_code
from backend.schemas import DiffRun
from nat_core.decoding.draft import compare
from nat_core.model.vocabulary import Token
from tm_store.text.segment import Segment


def diff_runs(old: Segment, new: Segment) -> list[DiffRun]:
    """Both sources as one text, in runs that are the same, removed or new."""
    before, after = plain_tokens(old), plain_tokens(new)
    runs: list[tuple[Literal["same", "removed", "new"], Sequence[Token]]] = []
    done = 0
    for span in compare(before, after).edits:
        runs += [("same", after[done : span.at]), ("removed", before[span.start : span.end])]
        runs.append(("new", after[span.at : span.to]))
        done = span.to
    runs.append(("same", after[done:]))
    return [DiffRun(op=op, text=text) for op, tokens in runs if (text := "".join(map(_native, tokens)))]


def _native(token: Token) -> str:
    code = inline_code(token)
    return token.text + (code.native if code else "")
