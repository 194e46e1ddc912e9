"""One request on its way from a source and its matches to a suggestion."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from backend.repair import checks
from backend.repair.parts import Builder, Part, starts_with
from backend.repair.passages import EMPTY, MAX_CHARS, Fixed, Passage, plan
from backend.repair.report import read_edits, read_spans
from backend.repair.retagging import retag, with_codes_of
from backend.repair.source_diff import SourceDiff
from backend.repair.stream import Stream
from backend.suggestion import DECODERS, Caution, Event, Kind, Request, Suggestion
from tm_store.segment import Segment
from tm_store.unit import Match

if TYPE_CHECKING:
    from backend.models import Loaded

_STOPS = {
    "low_confidence": "The repair was too doubtful, so this is the raw match. The words in doubt are marked.",
    "length": "The model did not come to an end, so check this suggestion with care.",
    "max_rounds": "The model was still editing at its last round, so check this suggestion with care.",
}


class Repair:
    """`model` is called only if one is needed: an exact match must not wait for it to load."""

    def __init__(
        self, request: Request, matches: Sequence[Match], model: Callable[[], Loaded | Caution]
    ) -> None:
        self._request, self._prefix = request, request.prefix or EMPTY
        self.matches = matches
        self._match = matches[0] if matches else None
        self._sides = (
            retag(request.source, matches[0].unit.source, matches[0].unit.target) if matches else None
        )
        self._warnings: list[Caution] = []
        self._padded = False
        self._kind: Kind = "copied" if matches else "none"
        self._stop = "no_model"
        self.decoder = request.decoder or DECODERS[0]
        self.model: Loaded | None = None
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
        warnings += [Caution(stop, _STOPS[stop])] if stop in _STOPS else []
        if stop not in _STOPS and any(outcome.doubtful for outcome in outcomes):
            warnings.append(Caution("low_confidence", "This repair is doubtful. Read it against the source."))
        if suggestion.kind != "none":
            warnings += checks.check_target(request.source, target, self._sides if changed else None)
            warnings += checks.check_terms(request.source, target, request.terms, request.pair.source)
        if self.model:
            warnings += checks.check_length(request.source, target, self._sides)
        if self._sides and suggestion.kind in ("repaired", "copied"):
            warnings += checks.check_answers(request.source, target, self._sides, request.pair)
        return replace(suggestion, warnings=tuple(warnings))

    def _with_model(
        self, matches: Sequence[Match], model: Callable[[], Loaded | Caution]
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
        if isinstance(loaded, Caution):
            self._warnings.append(loaded)
            return None
        if not matches and self.decoder != "parallel":
            loaded = loaded.for_unmatched(request.source.text)
        vocabulary = loaded.runtime.vocabulary
        earlier = [(match.unit.source, match.unit.target, match.similarity) for match in matches]
        division = plan(request.source, earlier, self._prefix, vocabulary)
        if division is None or division.match_dropped:
            outcome = "It is translated afresh." if division else "This is the raw match."
            reason = (
                f"The segment is too long to repair whole (over {MAX_CHARS} characters, or dozens of codes)"
            )
            self._warnings.append(
                Caution("too_long", f"{reason}, and its match has other sentences. {outcome}")
            )
        if division is None:
            self._stop = "too_long"
            return None
        if self.decoder == "parallel" and not loaded.runtime.has_heads:
            self.decoder = "sequential"
            self._warnings.append(
                Caution("decoder", "The parallel decoder needs a trained adapter; sequential was used.")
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
