"""One request on its way from a source and its matches to a suggestion, and the loop that drives it."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import replace
from functools import partial

from backend.decoders import DECODERS
from backend.models.loading import Model
from backend.repair.parts import Builder, Part, starts_with
from backend.repair.request import Request
from backend.repair.segmenting import EMPTY, MAX_CHARS, Fixed, Passage, plan
from backend.repair.source_diff import diff_runs
from backend.repair.spans import read_edits, read_spans
from backend.schemas import DiffedMatch, Event, StartEvent, Suggestion, SuggestionKind, SuggestionWarning
from nat_core.decoding.confidence import Outcome
from nat_core.decoding.draft import Step
from nat_core.decoding.job import Job
from tm_store.text.segment import Segment
from tm_store.text.tags import retag, with_codes_of
from tm_store.text.term_matching import Term
from tm_store.text.unit import Match

_STOPS = {
    "low_confidence": "The repair was too doubtful, so this is the raw match. The words in doubt are marked.",
    "length": "The model did not come to an end, so check this suggestion with care.",
    "max_rounds": "The model was still editing at its last round, so check this suggestion with care.",
}
_DOUBTFUL = "This repair is doubtful. Read it against the source."
_NO_HEADS = "The parallel decoder needs a trained adapter; sequential was used."
_TOO_LONG = (
    f"The segment is too long to repair whole (over {MAX_CHARS} characters, or dozens of codes), "
    "and its match has other sentences."
)


class Repair:
    """The drafts of one request. It reads no database and loads no model: `Suggester.prepare` has done that.

    `model` is a warning if there is none to be had, and None if none is needed.
    """

    def __init__(
        self,
        request: Request,
        matches: Sequence[Match],
        model: Model | SuggestionWarning | None,
        glossary_terms: Sequence[Term] = (),
        decoded: Future[None] | None = None,
    ) -> None:
        self.request, self.matches, self._glossary_terms = request, matches, glossary_terms
        #: The source and the target of the match that is repaired, with the request's inline codes.
        self.sides = _sides(request, matches)
        self.decoder: str = request.decoder or DECODERS[0]
        self.model: Model | None = None  # if one has a part in it
        #: Is given each edit, on the thread that makes it. Without one, no events are built.
        self.listener: Callable[[Event], None] | None = None
        self.rounds = 0  # of edits, so far
        self._warnings = [model] if isinstance(model, SuggestionWarning) else []
        self._stop = stop_without_model(request, matches) or "no_model"
        self._kind: SuggestionKind = "exact" if self._stop == "exact" else "copied" if matches else "none"
        self._padded = False
        builder = (self._with_model(model) if isinstance(model, Model) else None) or self._without_model()
        self.parts, self._stream = builder.parts, builder.stream
        self.jobs = [part.job for part in self.parts if part.job]
        #: Ends when the repair is decoded or has failed. To cancel it, on any thread, cancels the repair.
        self.decoded: Future[None] = decoded or Future()
        self.decoded.add_done_callback(partial(_leave_batch, self.jobs))

    @property
    def open(self) -> bool:
        return not self.decoded.done()

    @property
    def batch_key(self) -> Hashable:
        """Equal for repairs that can share a batch."""
        return id(self.model), self.decoder

    @property
    def changed(self) -> bool:
        return any(part.draft.tokens != [*part.draft.original] for part in self.parts)

    def start(self) -> StartEvent:
        match = None
        if self.sides:
            diff = diff_runs(self.sides[0], self.request.source)
            match = DiffedMatch.of(self.matches[0], self.matches[0].unit, diff=diff)
        name = self.model.name if self.model else None
        return StartEvent(model=name, match=match, tokens=self._stream.match_tokens())

    def settle(self) -> None:
        """Reports the edits that needed no model, and ends the repair if the model has nothing to add."""
        self._record_drafts()
        if not self.jobs:
            self.end()

    def record(self, part: Part, step: Step | Outcome) -> None:
        """Reports a step, or keeps an outcome. The last one ends the repair, as does a failed send."""
        if isinstance(step, Outcome):
            part.outcome = step
            if all(each.outcome for each in self.parts if each.job):
                self.end()
            return
        self.rounds = max(self.rounds, step.round)
        if self.listener and self.open:
            try:
                for event in self._stream.events(part.draft, step):
                    self.listener(event)
            except Exception as error:
                self.end(error)

    def end(self, error: Exception | None = None) -> None:
        with suppress(InvalidStateError):  # It has ended already, or was cancelled meanwhile.
            if error:
                self.decoded.set_exception(error)
            else:
                self.decoded.set_result(None)

    def start_over(self) -> Iterator[None]:
        """Decodes it again, alone, after its batch has failed. Yields after each step.

        The client holds the edits made so far, so it is then sent those that lead from there to the result.
        """
        again = Repair(self.request, self.matches, self.model, self._glossary_terms)
        self.decoded.add_done_callback(lambda _: again.decoded.cancel())
        yield from decode([again])
        if self.open:
            for part, finished in zip(self.parts, again.parts, strict=True):
                part.draft.rewrite(finished.draft.tokens)
            self._record_drafts()
            self.parts, self._stream = again.parts, again._stream
            self.end()

    def suggestion(self) -> Suggestion:
        """What the drafts have come to, before `Suggester.suggestion` has checked it."""
        outcomes = [part.outcome for part in self.parts if part.outcome]
        stop = next((outcome.stop for outcome in outcomes if outcome.stop != "done"), self._stop)
        confidences = [outcome.confidence for outcome in outcomes if outcome.confidence is not None]
        warnings = [*self._warnings]
        if stop in _STOPS:
            warnings.append(SuggestionWarning(code=stop, message=_STOPS[stop]))
        elif any(outcome.doubtful for outcome in outcomes):
            warnings.append(SuggestionWarning(code="low_confidence", message=_DOUBTFUL))
        spans = read_spans(self.parts, self._padded, self.request.prefix or EMPTY)
        return Suggestion(
            target=Segment(tuple(span.code or span.text for span in spans)),
            kind="repaired" if self._kind == "copied" and self.model and self.changed else self._kind,
            stop=stop,
            spans=spans,
            confidence=round(min(confidences), 3) if confidences else None,
            edits=read_edits(self.parts, self._stream) if self.model and self.matches else [],
            warnings=warnings,
        )

    def _record_drafts(self) -> None:
        for part in self.parts:
            for step in part.draft.take_steps():
                self.record(part, step)

    def _with_model(self, model: Model) -> Builder | None:
        """A part for each passage, and for what lies between them. None if the segment is too long."""
        request = replace(self.request, terms=(*self.request.terms, *self._glossary_terms))
        vocabulary = model.runtime.vocabulary
        matches = [(match.unit.source, match.unit.target, match.similarity) for match in self.matches]
        division = plan(request.source, matches, request.prefix or EMPTY, request.pair, vocabulary)
        if division is None or division.match_dropped:
            outcome = "It is translated afresh." if division else "This is the raw match."
            self._warnings.append(SuggestionWarning(code="too_long", message=f"{_TOO_LONG} {outcome}"))
        if division is None:
            self._stop = "too_long"
            return None
        if self.decoder == "parallel" and not model.runtime.has_heads:
            self.decoder = "sequential"
            self._warnings.append(SuggestionWarning(code="decoder", message=_NO_HEADS))
        self.model, self._padded, self._stop = model, division.padded, "done"
        passages = [piece for piece in division.pieces if isinstance(piece, Passage)]
        self._kind = "copied" if any(passage.matches for passage in passages) else "scratch"
        builder = Builder(request, self.decoder == "sequential", has_match=self._kind != "scratch")
        for piece in division.pieces:
            if isinstance(piece, Fixed):
                builder.add_fixed(piece)
            else:
                builder.add_passage(piece, vocabulary, request.pair, is_last=piece is passages[-1])
        builder.check_pins()
        return builder

    def _without_model(self) -> Builder:
        """One part: the raw match, after whatever the translator has typed."""
        builder, source = Builder(self.request), self.request.source
        builder.add_plain(source if source.blank else _raw_match(source, self.sides))
        return builder


def stop_without_model(request: Request, matches: Sequence[Match]) -> str | None:
    """Why the request needs no model, if it needs none. An exact match must not wait for one to load."""
    if matches and matches[0].exact:
        prefix = request.prefix or EMPTY
        if not prefix.parts or starts_with(_raw_match(request.source, _sides(request, matches)), prefix):
            return "exact"
    if request.decoder == "copy":
        return "copy"
    return "empty" if request.source.blank else None


def decode(repairs: Sequence[Repair], side_by_side: bool = False) -> Iterator[None]:
    """Drives the repairs to their ends, and yields after each step. It goes only as far as it is read.

    Those with the same model and decoder share batches. `side_by_side` is quicker, but holds the steps back.
    """
    groups: defaultdict[Hashable, list[tuple[Repair, Part]]] = defaultdict(list)
    for repair in repairs:
        repair.settle()
        groups[repair.batch_key] += ((repair, part) for part in repair.parts if part.job)
    yield
    for group in filter(None, groups.values()):
        from nat_core.decoding.loop import decode_all  # Only now: it imports torch.

        first, jobs = group[0][0], [part.job for _, part in group if part.job]
        assert first.model is not None
        for at, step in decode_all(first.model.runtime, jobs, first.decoder, side_by_side):
            repair, part = group[at]
            repair.record(part, step)
            yield


def finish(repairs: Sequence[Repair]) -> None:
    """Decodes the repairs with all the cores, for a caller that shares them with nobody."""
    for _ in decode(repairs, side_by_side=True):
        pass


def _sides(request: Request, matches: Sequence[Match]) -> tuple[Segment, Segment] | None:
    return retag(request.source, matches[0].unit.source, matches[0].unit.target) if matches else None


def _raw_match(source: Segment, sides: tuple[Segment, Segment] | None) -> Segment:
    return with_codes_of(source, sides[1]) if sides else EMPTY


def _leave_batch(jobs: Sequence[Job], _ended: Future[None]) -> None:
    for job in jobs:
        job.cancelled = True
