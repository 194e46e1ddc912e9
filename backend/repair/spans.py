"""Reads the finished drafts: which words were kept, inserted or typed, which are in doubt, and the edits."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import groupby

from backend.repair.parts import Part
from backend.repair.stream import Stream, inline_code
from backend.schemas import Edit, Span, SpanOrigin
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
    for (_, _, _, code), run in groupby(
        marked, lambda span: (span.origin, span.doubtful, span.stale, span.code)
    ):
        alike = [*run]
        merged += (
            alike if code else [alike[0].model_copy(update={"text": "".join(span.text for span in alike)})]
        )
    return merged


def read_edits(parts: Sequence[Part], stream: Stream) -> list[Edit]:
    """The changes to the match, each with the ids of the pin that rejects it. Typed text is no edit."""
    edits, earlier = [], 0
    for part in parts:
        draft, account = part.draft, part.worked.account
        starts = [places.start for places in part.word_places()] if account else []
        for span, record in part.edits:
            words = bisect_left(starts, span.at), bisect_left(starts, span.to)
            cells = draft.cells[span.at : span.to]
            if not (cells and all(cell.typed for cell in cells)):
                edits.append(
                    Edit(
                        start=stream.id_at(draft, span.start),
                        end=stream.id_at(draft, span.end),
                        deleted=_shown(part.match[span.start : span.end]),
                        inserted=_shown([cell.token for cell in cells]),
                        confidence=record.confidence and round(record.confidence, 3),
                        origin=record.origin,
                        changes=[earlier + number for number in account.answers(*words)] if account else [],
                        units=[*record.units],
                    )
                )
        earlier += len(account.changes) if account else 0
    return [edit for edit in edits if edit.deleted or edit.inserted]


def _part_spans(part: Part) -> Iterator[Span]:
    draft, edits = part.draft, part.edits
    tokens = draft.tokens
    inserted = {at for span, _ in edits for at in range(span.at, span.to)}
    runs = [
        (s.at, s.to)
        for s, record in edits
        if record.confidence is not None and record.confidence < _DOUBTFUL_EDIT
    ]
    runs += [(span.start, span.end) for span in part.outcome.withdrawn] if part.outcome else []
    # An edit with no words of its own puts the doubt on the word beside it.
    doubted = {at for start, end in runs for at in range(start, end) or [min(start, len(tokens) - 1)]}
    if not part.match:
        doubted = {at for at, cell in enumerate(draft.cells) if cell.p < _DOUBTFUL_PIECE}
    account, coined = part.worked.account, part.worked.coined
    outdated = account.stale if account else set()
    places = part.word_places() if outdated or coined else []
    stale = {at for number in outdated for at in places[number]}
    doubted |= {at for number in coined for at in places[number]} | stale
    at = 0
    for word in words(tokens):
        doubtful, is_stale = (not some.isdisjoint(range(at, at + len(word))) for some in (doubted, stale))
        origin: SpanOrigin = "inserted" if at in inserted else "kept"
        yield Span(
            text="".join(token.text for token in word), origin=origin, doubtful=doubtful, stale=is_stale
        )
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
