"""One request on its way from a source and its matches to a suggestion."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING

from backend.repair import checks
from backend.repair.parts import Builder, Part, inline_code, starts_with
from backend.repair.segmenting import EMPTY, MAX_CHARS, Fixed, Passage, plan
from backend.repair.source_diff import SourceDiff
from backend.repair.stream import Stream
from backend.repair.suggestion import (
    DECODERS,
    Edit,
    Event,
    Kind,
    Request,
    Span,
    Suggestion,
    SuggestionWarning,
)
from nat_core.decoding.draft import compare
from nat_core.model.encoding import words
from nat_core.model.vocabulary import Token
from tm_store.text.segment import Segment
from tm_store.text.tags import retag, with_codes_of
from tm_store.text.unit import Match

if TYPE_CHECKING:
    from backend.models.loading import Model


# Reads the finished drafts: which words were kept, inserted or typed, which are in doubt, and the edits.


_DOUBTFUL_EDIT = 0.5
_DOUBTFUL_PIECE = 0.4  # with no match there are no edits to judge, only the model's own probabilities


def read_spans(parts: Sequence[Part], padded: bool, prefix: Segment) -> tuple[Span, ...]:
    spans = [span for part in parts for span in _part_spans(part)]
    if padded and spans:
        spans[0] = replace(spans[0], text=spans[0].text.removeprefix(" "))
    marked = [
        span for span in _mark_typed(spans, len(prefix.text) + len(prefix.codes)) if span.text or span.code
    ]
    merged: list[Span] = []
    for (origin, doubtful, code), run in groupby(
        marked, lambda span: (span.origin, span.doubtful, span.code)
    ):
        alike = [*run]
        merged += alike if code else [Span("".join(span.text for span in alike), origin, doubtful)]
    return tuple(merged)


def read_edits(parts: Sequence[Part]) -> tuple[Edit, ...]:
    """What the translator typed is no edit of the model's."""
    edits = []
    for part in parts:
        draft, ids = part.draft, part.stream_ids
        for span in compare(draft.original, draft.tokens).edits:
            cells = draft.cells[span.at : span.to]
            if not (cells and all(cell.typed for cell in cells)):
                confidence = part.outcome.edit_confidence.get(span) if part.outcome else None
                old, new = (
                    _shown(draft.original[span.start : span.end]),
                    _shown([cell.token for cell in cells]),
                )
                edits.append(
                    Edit(ids[span.start], ids[span.end], old, new, confidence and round(confidence, 3))
                )
    return tuple(edit for edit in edits if edit.deleted or edit.inserted)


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
        span = Span("".join(token.text for token in word), "inserted" if at in inserted else "kept", doubtful)
        yield span
        if code := inline_code(word[0]):
            yield replace(span, text="", code=code)
        at += len(word)


def _mark_typed(spans: Sequence[Span], remaining: int) -> Iterator[Span]:
    for span in spans:
        if remaining > 0:
            yield Span(span.text[:remaining], "typed", code=span.code)
            if span.text[remaining:]:
                yield replace(span, text=span.text[remaining:])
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


# One request on its way from a source and its matches to a suggestion.


_STOPS = {
    "low_confidence": "The repair was too doubtful, so this is the raw match. The words in doubt are marked.",
    "length": "The model did not come to an end, so check this suggestion with care.",
    "max_rounds": "The model was still editing at its last round, so check this suggestion with care.",
}


class Repair:
    """`model` is called only if one is needed: an exact match must not wait for it to load."""

    def __init__(
        self, request: Request, matches: Sequence[Match], model: Callable[[], Model | SuggestionWarning]
    ) -> None:
        self._request, self._prefix = request, request.prefix or EMPTY
        self.matches = matches
        self._match = matches[0] if matches else None
        self._sides = (
            retag(request.source, matches[0].unit.source, matches[0].unit.target) if matches else None
        )
        self._warnings: list[SuggestionWarning] = []
        self._padded = False
        self._kind: Kind = "copied" if matches else "none"
        self._stop = "no_model"
        self.decoder = request.decoder or DECODERS[0]
        self.model: Model | None = None
        self.parts = self._with_model(matches, model) or self._without_model()
        self.stream = Stream(self.parts)

    def start(self) -> Event:
        match = None
        if self._match and self._sides:
            match = self._match.to_wire() | {
                "diff": SourceDiff(self._sides[0], self._request.source).to_wire()
            }
        name = self.model.name if self.model else None
        return {"type": "start", "model": name, "match": match, "tokens": self.stream.start_tokens()}

    def settled_events(self) -> Iterator[Event]:
        """The edits that were made before the model was asked: typed text, outer tags, removed sentences."""
        for part in self.parts:
            for step in part.draft.take_steps():
                yield from self.stream.events(part, step)

    def suggestion(self) -> Suggestion:
        request, outcomes = self._request, [part.outcome for part in self.parts if part.outcome]
        stop = next((outcome.stop for outcome in outcomes if outcome.stop != "done"), self._stop)
        confidences = [outcome.confidence for outcome in outcomes if outcome.confidence is not None]
        edits = read_edits(self.parts) if self.model and self._match else ()
        changed = any(part.draft.tokens != [*part.draft.original] for part in self.parts)
        suggestion = Suggestion(
            kind="repaired" if self._kind == "copied" and self.model and changed else self._kind,
            stop=stop,
            spans=read_spans(self.parts, self._padded, self._prefix),
            confidence=round(min(confidences), 3) if confidences else None,
            edits=edits,
        )
        warnings, target = [*self._warnings], suggestion.target
        warnings += [SuggestionWarning(stop, _STOPS[stop])] if stop in _STOPS else []
        if stop not in _STOPS and any(outcome.doubtful for outcome in outcomes):
            warnings.append(
                SuggestionWarning("low_confidence", "This repair is doubtful. Read it against the source.")
            )
        if suggestion.kind != "none":
            warnings += checks.check_target(request.source, target, self._sides if changed else None)
            warnings += checks.check_terms(request.source, target, request.terms, request.pair.source)
        if self.model:
            warnings += checks.check_length(request.source, target, self._sides)
        if self._sides and suggestion.kind in ("repaired", "copied"):
            warnings += checks.check_answers(request.source, target, self._sides, request.pair)
        return replace(suggestion, warnings=tuple(warnings))

    def _with_model(
        self, matches: Sequence[Match], model: Callable[[], Model | SuggestionWarning]
    ) -> list[Part] | None:
        request = self._request
        if (
            self._match
            and self._match.exact
            and (not self._prefix.parts or starts_with(self._raw(), self._prefix))
        ):
            self._kind = self._stop = "exact"
            return None
        if self.decoder == "copy" or request.source.blank:
            self._stop = "copy" if self.decoder == "copy" else "empty"
            return None
        loaded = model()
        if isinstance(loaded, SuggestionWarning):
            self._warnings.append(loaded)
            return None
        if not matches and self.decoder != "parallel":
            loaded = loaded.for_unmatched(request.source.text)
        vocabulary = loaded.runtime.vocabulary
        earlier = [(match.unit.source, match.unit.target, match.similarity) for match in matches]
        division = plan(request.source, earlier, self._prefix, request.pair, vocabulary)
        if division is None or division.match_dropped:
            outcome = "It is translated afresh." if division else "This is the raw match."
            reason = (
                f"The segment is too long to repair whole (over {MAX_CHARS} characters, or dozens of codes)"
            )
            self._warnings.append(
                SuggestionWarning("too_long", f"{reason}, and its match has other sentences. {outcome}")
            )
        if division is None:
            self._stop = "too_long"
            return None
        if self.decoder == "parallel" and not loaded.runtime.has_heads:
            self.decoder = "sequential"
            self._warnings.append(
                SuggestionWarning(
                    "decoder", "The parallel decoder needs a trained adapter; sequential was used."
                )
            )
        self.model, self._padded, self._stop = loaded, division.padded, "done"
        passages = [piece for piece in division.pieces if isinstance(piece, Passage)]
        self._kind = "copied" if any(passage.matches for passage in passages) else "scratch"
        builder = Builder(request, self.decoder == "sequential", has_match=self._kind != "scratch")
        for piece in division.pieces:
            if isinstance(piece, Fixed):
                builder.add_fixed(piece)
            else:
                builder.add_passage(piece, vocabulary, request.pair, is_last=piece is passages[-1])
        builder.check_pins()
        return builder.parts

    def _without_model(self) -> list[Part]:
        builder = Builder(self._request)
        builder.add_plain(self._request.source if self._request.source.blank else self._raw())
        return builder.parts

    def _raw(self) -> Segment:
        return with_codes_of(self._request.source, self._sides[1]) if self._sides else EMPTY
