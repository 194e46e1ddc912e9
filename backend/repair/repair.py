"""One request on its way from a source and its matches to a suggestion, and the loop that drives it."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from backend.decoders import DECODERS, MEMORY
from backend.models.loading import Model
from backend.repair.accounting import change_warnings
from backend.repair.masking import MatchSides
from backend.repair.parts import Builder, Part, starts_with
from backend.repair.request import Request
from backend.repair.rework import Knowledge, Rework
from backend.repair.segmenting import EMPTY, MAX_CHARS, MIN_SIMILARITY, Fixed, Plan, plan
from backend.repair.source_diff import diff_runs
from backend.repair.spans import read_edits, read_spans
from backend.schemas import DiffedMatch, Event, StartEvent, Suggestion, SuggestionKind, SuggestionWarning
from nat_core.decoding.confidence import Outcome
from nat_core.decoding.draft import Step
from nat_core.decoding.job import Job
from nat_core.model.vocabulary import Vocabulary
from tm_store.alignment.lexicon import Lexicon
from tm_store.glossary.store import Consultation
from tm_store.text.segment import Segment
from tm_store.text.tags import raw_target, retag, same_codes
from tm_store.text.unit import Match

if TYPE_CHECKING:
    from nat_core.decoding.runtime import Runtime

_STOPS = {
    "low_confidence": "The repair was too doubtful, so this is the raw match. The words in doubt are marked.",
    "length": "The model did not come to an end, so check this suggestion with care.",
    "max_rounds": "The model was still editing at its last round, so check this suggestion with care.",
}
_DOUBTFUL = "This repair is doubtful. Read it against the source."
_NO_HEADS = "The parallel decoder needs a trained adapter; sequential was used."
_TOO_LONG = (
    f"The model was not used: the segment has dozens of codes, or over {MAX_CHARS} characters that cannot be "
    "paired with its match sentence by sentence."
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
        knowledge: Knowledge | None = None,
        decoded: Future[None] | None = None,
    ) -> None:
        self.request, self.matches = request, matches
        self._knowledge = knowledge or Knowledge(request.pair, Lexicon(), terms=request.terms)
        #: The source and the target of the match that is repaired, with the request's inline codes.
        self.sides = _sides(request, matches)
        self.decoder: str = request.decoder or DECODERS[0]
        self.model: Model | None = None  # if one has a part in it
        #: Is given each edit, on the thread that makes it. Without one, no events are built.
        self.listener: Callable[[Event], None] | None = None
        self.consulted: Consultation | None = None  # the request's glossaries, for the checks
        self.rounds = 0  # of edits, so far
        # Where the memory stands in for a model that nobody asked for, none is missed.
        missed = isinstance(model, SuggestionWarning) and (
            model.code != "no_model" or request.decoder or not matches
        )
        self._warnings = [model] if missed and isinstance(model, SuggestionWarning) else []
        self._stop = stop_without_repair(request, matches) or ("done" if matches else "no_model")
        self._kind: SuggestionKind = "exact" if self._stop == "exact" else "copied" if matches else "none"
        self._padded = False
        builder = self._with_model(model) if isinstance(model, Model) else None
        if builder is None:
            builder = self._from_memory() if self._stop == "done" else self._unrepaired()
        self.parts, self._stream = builder.parts, builder.stream
        self.jobs = [part.worked.job for part in self.parts if part.worked.job]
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
    def is_repaired(self) -> bool:
        """Whether a model, the rules or the memory had the match to repair."""
        return bool(self.model) or self.decoder == MEMORY

    @property
    def changed(self) -> bool:
        return any(part.draft.tokens != [*part.match] for part in self.parts)

    def start(self) -> StartEvent:
        match = None
        if self.sides:
            diff = diff_runs(self.sides[0], self.request.source)
            match = DiffedMatch.of(self.matches[0], self.matches[0].unit, diff=diff)
        name = self.model.name if self.model else None
        return StartEvent(
            model=name,
            decoder=self.decoder if self.is_repaired else None,
            match=match,
            tokens=self._stream.match_tokens(),
        )

    def settle(self) -> None:
        """Reports the edits that needed no model, and ends the repair if the model has nothing to add."""
        self._record_drafts()
        for part in self.parts:
            if not part.worked.job:
                part.close()
        self._record_drafts()
        self.end_if_done()

    def end_if_done(self) -> None:
        worked = [part.worked for part in self.parts if part.worked.job]
        if all(part.outcome and not (part.account and part.account.wants_model) for part in worked):
            self.end()

    def record(self, part: Part, step: Step | Outcome, shown: bool = True) -> None:
        """Reports a step, or keeps an outcome. The last one may end the repair, and a failed send does."""
        if isinstance(step, Outcome):
            part.worked.finish(step)
            part.close()
            for correction in part.draft.take_steps():
                self.record(part, correction)
            self.end_if_done()
            return
        self.rounds = max(self.rounds, step.round)
        if self.listener and self.open and shown:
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
        again = Repair(self.request, self.matches, self.model, self._knowledge)
        self.decoded.add_done_callback(lambda _: again.decoded.cancel())
        yield from decode([again])
        if self.open:
            for part, finished in zip(self.parts, again.parts, strict=True):
                part.draft.rewrite(finished.draft.tokens)
            self._record_drafts()
            self.parts, self._stream = again.parts, again._stream
            self.end()

    def suggestion(self) -> Suggestion:
        """What the drafts have come to, before `Suggester.suggestion` has checked and rated it."""
        worked = [part.worked for part in self.parts]
        outcomes = [part.outcome for part in worked if part.outcome]
        stop = next((outcome.stop for outcome in outcomes if outcome.stop != "done"), self._stop)
        changes = [change for part in self.parts for change in part.changes()]
        warnings = [
            *self._warnings,
            *(w for part in worked if part.rework for w in part.rework.patched.warnings),
        ]
        warnings += change_warnings(changes)
        if coined := [part.words[at].strip() for part in self.parts for at in part.worked.coined]:
            message = f"The model may have made up {', '.join(f'“{word}”' for word in coined[:3])}."
            warnings.append(SuggestionWarning(code="coined", message=message))
        if stop in _STOPS:
            warnings.append(SuggestionWarning(code=stop, message=_STOPS[stop]))
        elif any(outcome.doubtful for outcome in outcomes):
            warnings.append(SuggestionWarning(code="low_confidence", message=_DOUBTFUL))
        spans = read_spans(self.parts, self._padded, self.request.prefix or EMPTY)
        return Suggestion(
            target=Segment(tuple(span.code or span.text for span in spans)),
            kind="repaired" if self._kind == "copied" and self.is_repaired and self.changed else self._kind,
            stop=stop,
            spans=spans,
            changes=changes,
            edits=read_edits(self.parts, self._stream) if self.is_repaired and self.matches else [],
            warnings=warnings,
        )

    def _record_drafts(self) -> None:
        for part in self.parts:
            for step in part.draft.take_steps():
                self.record(part, step)

    def _with_model(self, model: Model) -> Builder | None:
        """A part for each passage, and for what lies between them. None if the segment is too long."""
        division = self._plan(model.runtime.vocabulary)
        if division is None:
            self._warnings.append(SuggestionWarning(code="too_long", message=_TOO_LONG))
            return None
        if self.decoder == "parallel" and not model.runtime.has_heads:
            self.decoder = "sequential"
            self._warnings.append(SuggestionWarning(code="decoder", message=_NO_HEADS))
        self.model, self._stop = model, "done"
        self._kind = "copied" if any(passage.matches for passage in division.passages) else "scratch"
        return self._build(division, model)

    def _from_memory(self) -> Builder:
        """Parts that rules and fragments have edited already."""
        division = self._plan(None)
        assert division is not None  # Only a model has a limit.
        self.decoder = MEMORY
        too_long = any(warning.code == "too_long" for warning in self._warnings)
        self._stop = (
            "too_long" if too_long else settled_by(self.request, self.matches, self._knowledge) or "done"
        )
        return self._build(division, None)

    def _plan(self, vocabulary: Vocabulary | None) -> Plan | None:
        request = self.request
        return plan(
            request.source, match_sides(self.matches), request.prefix or EMPTY, request.pair, vocabulary
        )

    def _build(self, division: Plan, model: Model | None) -> Builder:
        knowledge = self._knowledge
        request = replace(self.request, terms=knowledge.terms)
        aided = not request.model_only and (model is None or model.runtime.config.system.safeguards)
        builder = Builder(request, knowledge if aided else None, self.decoder, self._kind != "scratch")
        self._padded = division.padded
        for piece in division.pieces:
            if isinstance(piece, Fixed):
                builder.add_fixed(piece)
            elif model:
                builder.add_for_model(piece, model.runtime.vocabulary, is_last=piece is division.passages[-1])
            else:
                builder.add_from_memory(piece, knowledge, is_last=piece is division.passages[-1])
        builder.check_pins()
        return builder

    def _unrepaired(self) -> Builder:
        """One part: the raw match, after whatever the translator has typed."""
        builder, source = Builder(self.request), self.request.source
        builder.add_plain(source if source.blank else _raw_match(source, self.sides))
        if self.sides and self._stop == "copy" and not self.request.model_only:
            builder.parts[0].rework = Rework(source, [(*self.sides, 0.0)], self._knowledge, with_rules=False)
        return builder


def match_sides(matches: Sequence[Match]) -> list[MatchSides]:
    """A variant is near however few of its tokens are the same."""
    return [(m.unit.source, m.unit.target, max(m.similarity, MIN_SIMILARITY * m.variant)) for m in matches]


def stop_without_repair(request: Request, matches: Sequence[Match]) -> str | None:
    """Why the match is offered as it is, if it is. An exact match must not wait for a model to load."""
    if matches and matches[0].exact:
        prefix = request.prefix or EMPTY
        if not prefix.parts or starts_with(_raw_match(request.source, _sides(request, matches)), prefix):
            return "exact"
    if request.decoder == "copy":
        return "copy"
    return "empty" if request.source.blank else None


def settled_by(request: Request, matches: Sequence[Match], knowledge: Knowledge) -> str | None:
    """The rule that accounts for every change in the source, unless the translator has another wish."""
    if not matches or request.model_only:
        return None
    source, terms, prefix = request.source, knowledge.terms, request.prefix
    sides = tuple(retag(source, match.unit.source, match.unit.target) for match in matches)
    result = knowledge.patched(source, sides, for_model=True)
    if result.source != source or sides[0][0] == source or not same_codes(source, result.target):
        return None
    # The pins name tokens of a repair by the rules, which a model would number otherwise.
    if not request.pinned:
        target, pair = result.target.text, request.pair
        asked = (term for term in terms if term.applies(source.text, pair.source))
        if any(bool(term.target_spans(target, pair.target)) == term.forbidden for term in asked):
            return None
        if prefix and prefix.parts and not starts_with(result.target, prefix):
            return None
    return result.stop


def decode(repairs: Sequence[Repair], in_lane: bool = False) -> Iterator[None]:
    """Drives the repairs to their ends, and yields after each step. It goes only as far as it is read.

    Those with the same model and decoder share batches. `in_lane`, they take one core only.
    """
    groups: defaultdict[Hashable, list[tuple[Repair, Part]]] = defaultdict(list)
    for repair in repairs:
        repair.settle()
        groups[repair.batch_key] += ((repair, part) for part in repair.parts if part.worked.job)
    yield
    for group in filter(None, groups.values()):
        from nat_core.decoding.loop import decode_all  # Only now: most commands need no model.

        first, jobs = group[0][0], [part.worked.job for _, part in group if part.worked.job]
        assert first.model is not None
        runtime = first.model.runtime.lanes()[1] if in_lane else first.model.runtime
        for at, step in decode_all(runtime, jobs, first.decoder):
            repair, part = group[at]
            repair.record(part, step, shown=not part.lowered)
            yield
        yield from weigh(runtime, [*dict.fromkeys(repair for repair, _ in group)])


def weigh(runtime: "Runtime", repairs: Sequence[Repair]) -> Iterator[None]:
    """Asks their model about the changes that alignment has left in doubt, and ends the repairs."""
    from nat_core.decoding.likelihood import likelihoods

    parts = [part.worked for repair in repairs if repair.open for part in repair.parts]
    doubted = [part for part in parts if part.job and part.account and part.account.wants_model]
    found = likelihoods(runtime, [part.job for part in doubted if part.job])
    for part, (new, old) in zip(doubted, found, strict=True):
        part.weigh(new, old)
        yield
    for repair in repairs:
        repair.end()


def _sides(request: Request, matches: Sequence[Match]) -> tuple[Segment, Segment] | None:
    return retag(request.source, matches[0].unit.source, matches[0].unit.target) if matches else None


def _raw_match(source: Segment, sides: tuple[Segment, Segment] | None) -> Segment:
    return raw_target(source, *sides) if sides else EMPTY


def _leave_batch(jobs: Sequence[Job], _ended: Future[None]) -> None:
    for job in jobs:
        job.cancelled = True
