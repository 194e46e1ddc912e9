"""Reads the finished drafts: which words were kept, inserted or typed, which are in doubt, and the edits."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from backend.repair.parts import Part
from backend.repair.stream import Stream, inline_code
from backend.schemas import Edit, Span, SpanOrigin
from nat_core.decoding.draft import compare
from nat_core.model.encoding import words
from nat_core.model.vocabulary import Token
from tm_store.text.segment import Segment

_DOUBTFUL_EDIT = 0.5
_DOUBTFUL_PIECE = 0.4  # with no match there are no edits to judge, only the model's own probabilities


def read_spans(parts: Sequence[Part], padded: bool, prefix: Segment) -> list[Span]:
    """The target, in runs of like origin and doubt. If `padded`, its first space was only for the model."""
    spans = [span for part in parts for span in _part_spans(part)]
    if padded and spans:
        spans[0] = spans[0].model_copy(update={"text": spans[0].text.removeprefix(" ")})
    marked = [
        span for span in _mark_typed(spans, len(prefix.text) + len(prefix.codes)) if span.text or span.code
    ]
    merged: list[Span] = []
    for (origin, doubtful, code), run in groupby(
        marked, lambda span: (span.origin, span.doubtful, span.code)
    ):
        alike = [*run]
        merged += (
            alike
            if code
            else [Span(text="".join(span.text for span in alike), origin=origin, doubtful=doubtful)]
        )
    return merged


def read_edits(parts: Sequence[Part], stream: Stream) -> list[Edit]:
    """The changes to the match, each with the ids of the pin that rejects it. Typed text is no edit."""
    edits = []
    for part in parts:
        draft = part.draft
        for span in compare(draft.original, draft.tokens).edits:
            cells = draft.cells[span.at : span.to]
            if not (cells and all(cell.typed for cell in cells)):
                confidence = part.outcome.edit_confidence.get(span) if part.outcome else None
                old, new = (
                    _shown(draft.original[span.start : span.end]),
                    _shown([cell.token for cell in cells]),
                )
                start, end = stream.id_at(draft, span.start), stream.id_at(draft, span.end)
                edits.append(
                    Edit(
                        start=start,
                        end=end,
                        deleted=old,
                        inserted=new,
                        confidence=confidence and round(confidence, 3),
                    )
                )
    return [edit for edit in edits if edit.deleted or edit.inserted]


def _part_spans(part: Part) -> Iterator[Span]:
    draft, outcome = part.draft, part.outcome
    tokens = draft.tokens
    inserted = {at for span in compare(draft.original, tokens).edits for at in range(span.at, span.to)}
    # An edit with no words of its own puts the doubt on the word beside it.
    runs = []
    if outcome:
        runs += [(span.at, span.to) for span, p in outcome.edit_confidence.items() if p < _DOUBTFUL_EDIT]
        runs += [(span.start, span.end) for span in outcome.withdrawn]
    doubted = {at for start, end in runs for at in range(start, end) or [min(start, len(tokens) - 1)]}
    if not draft.original:
        doubted = {at for at, cell in enumerate(draft.cells) if cell.p < _DOUBTFUL_PIECE}
    at = 0
    for word in words(tokens):
        doubtful = not doubted.isdisjoint(range(at, at + len(word)))
        origin: SpanOrigin = "inserted" if at in inserted else "kept"
        yield Span(text="".join(token.text for token in word), origin=origin, doubtful=doubtful)
        if code := inline_code(word[0]):
            yield Span(text="", origin=origin, doubtful=doubtful, code=code)
        at += len(word)


def _mark_typed(spans: Sequence[Span], remaining: int) -> Iterator[Span]:
    for span in spans:
        if remaining > 0:
            yield Span(text=span.text[:remaining], origin="typed", code=span.code)
            if span.text[remaining:]:
                yield span.model_copy(update={"text": span.text[remaining:]})
        else:
            yield span
        remaining -= 1 if span.code else len(span.text)


def _shown(tokens: Sequence[Token]) -> str:
    codes = map(inline_code, tokens)
    texts = (
        token.text + (code.native or f"⟨{code.id}⟩" if code else "")
        for token, code in zip(tokens, codes, strict=True)
    )
    return "".join(texts).strip()
