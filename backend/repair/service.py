"""The suggestion service: look a segment up, repair its match, and report each edit as it is made."""

import threading
import time
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from concurrent.futures import Future

from cachetools import LRUCache

from backend.decoders import DECODERS, MEMORY
from backend.errors import UserError
from backend.models.loading import Model, Models
from backend.qa.suggestions import as_warning, check_length, check_target
from backend.qa.terms import glossary_faults, term_faults
from backend.repair.confidence import confidence
from backend.repair.lanes import finish
from backend.repair.repair import Repair, decode, settled_by, stop_without_repair
from backend.repair.request import CONSULTED, MATCHES, Request
from backend.repair.rework import Knowledge
from backend.repair.segmenting import MIN_SIMILARITY
from backend.repair.terms import glossary_terms
from backend.schemas import DoneEvent, Event, Suggestion, SuggestionWarning
from tm_store.alignment.lexicon import Lexicon
from tm_store.glossary.store import Glossaries
from tm_store.memory.store import Store
from tm_store.text.placeholders import find_placeholders
from tm_store.text.term_matching import Term
from tm_store.text.unit import Match

MAX_REQUIRED_TERMS = 20  # of those that name no source, and so apply to every segment
_SEGMENTS_KEPT = 40  # whose knowledge is kept: the open one and the next few, of each translator in a team


class Suggester:
    """Does for a repair all that needs the database or the models: before it is decoded, and after."""

    def __init__(self, store: Store, models: Models, patient: bool = True) -> None:
        """Unless it is `patient`, only a batch waits for the memories' lexicons."""
        self._store, self._models, self._patient = store, models, patient
        self._glossaries = Glossaries(store)
        self._recent: LRUCache[Hashable, Knowledge] = LRUCache(_SEGMENTS_KEPT)
        self._lock = threading.Lock()

    def stream(self, request: Request) -> Iterator[Event]:
        """The events of one request, decoded on the caller's thread and only as far as it reads."""
        began, edits = time.monotonic(), deque[Event]()
        repair = self.prepare(request)
        repair.listener = edits.append
        yield repair.start()
        for _ in decode([repair]):
            while edits:
                yield edits.popleft()
        yield self.done(repair, began)

    def suggestions(
        self, requests: Sequence[Request], decode: Callable[[Iterable[Repair]], None] = finish
    ) -> list[Suggestion]:
        """Repairs many requests together. A server has its scheduler `decode` them."""
        repairs: dict[int, Repair] = {}
        longest_first = sorted(range(len(requests)), key=lambda at: -len(requests[at].source.text))
        decode(repairs.setdefault(at, self.prepare(requests[at])) for at in longest_first)
        return [self.suggestion(repairs[at]) for at in range(len(requests))]

    def prepare(self, request: Request, decoded: Future[None] | None = None) -> Repair:
        """Finds the request's matches, its glossaries' terms and its model, which may have to load.

        A caller that gives `decoded` can cancel the repair by it, even before this returns.
        """
        _validate(request)
        matches = self.matches(request)
        best = matches[0] if matches else None
        consulted = self._glossaries.consult(request.glossaries, request.pair)
        terms = glossary_terms(consulted, request, best) if request.glossaries else ()
        knowledge = self._knowledge(request, matches, (*request.terms, *terms))
        model = choose_model(
            request, matches, knowledge, lambda: self._models.get(request.pair, request.memories)
        )
        repair = Repair(request, matches, model, knowledge, decoded)
        repair.consulted = consulted
        return repair

    def _knowledge(self, request: Request, matches: Sequence[Match], terms: tuple[Term, ...]) -> Knowledge:
        """The same for requests that differ only in the typed text, until the memories change."""
        knowledge = Knowledge.of(request.pair, self._lexicon(request, matches), matches, terms)
        if request.priority == "batch" or request.lexicon:
            return knowledge
        units = tuple(match.unit.id for match in matches)
        key = request.source, request.pair, request.pinned, terms, units, knowledge.lexicon.edition
        with self._lock:
            return self._recent.setdefault(key, knowledge)

    def _lexicon(self, request: Request, matches: Sequence[Match]) -> Lexicon:
        if request.lexicon:
            return request.lexicon
        if not request.memories or request.model_only or stop_without_repair(request, matches):
            return Lexicon()
        patient = self._patient or request.priority == "batch"
        return self._store.lexicon(request.memories, request.pair, patient, [match.unit for match in matches])

    def suggestion(self, repair: Repair) -> Suggestion:
        """A decoded repair's suggestion, with what the checks find. It raises the fault that ended one."""
        repair.decoded.result(timeout=0)
        suggestion = repair.suggestion()
        suggestion.warnings += self._check(repair, suggestion)
        if repair.is_repaired:
            warned = any(not warning.about_the_pair for warning in suggestion.warnings)
            suggestion.confidence = confidence(repair.parts, warned)
        return suggestion

    def done(self, repair: Repair, began: float) -> DoneEvent:
        """The event that ends a repair's stream. `began` is on the clock of `time.monotonic`."""
        suggestion = self.suggestion(repair)
        return DoneEvent.of(suggestion, ms=round(1000 * (time.monotonic() - began)))

    def matches(self, request: Request) -> list[Match]:
        """The matches that have a say in the repair. The one to repair comes first."""
        if request.found is not None:
            return [*request.found]
        source, memories, pair = request.source, request.memories, request.pair
        if request.match is not None and not memories:
            raise UserError("bad_request", "To choose a match, name the memories that hold it.")
        if not memories:
            return []
        found = best_first(
            self._store.nearest(source, memories, pair, CONSULTED, MIN_SIMILARITY, context=request.context)
        )
        if request.match is None:
            return [] if source.blank else found
        chosen = self._store.match(source, request.match, memories, pair, request.context)
        return [chosen, *(match for match in found if match.unit.id != request.match)][:CONSULTED]

    def _check(self, repair: Repair, suggestion: Suggestion) -> list[SuggestionWarning]:
        if suggestion.kind == "none":
            return []
        request, sides, target = repair.request, repair.sides, suggestion.target
        source, pair = request.source, request.pair
        warnings = [*check_target(source, target, pair, sides, repair.changed)]
        warnings += map(as_warning, term_faults(request.terms, source, target, pair))
        if repair.model:
            warnings += check_length(source, target, sides)
        if repair.consulted:
            warnings += map(as_warning, glossary_faults(repair.consulted, source, target))
        return [*dict.fromkeys(warnings)]


def best_first(nearest: Sequence[Match]) -> list[Match]:
    """Orders the matches that the editor lists by score, since penalties may put the nearest second."""
    return [*sorted(nearest[:MATCHES], key=lambda match: -match.score), *nearest[MATCHES:]]


def choose_model(
    request: Request,
    matches: Sequence[Match],
    knowledge: Knowledge,
    load: Callable[[], Model | SuggestionWarning | None],
) -> Model | SuggestionWarning | None:
    """The model that is to decode the request, or why there is none. None if it needs none."""
    if (
        request.decoder == MEMORY
        or stop_without_repair(request, matches)
        or settled_by(request, matches, knowledge)
    ):
        return None
    model = load()
    if isinstance(model, Model) and not matches and request.decoder != "parallel":
        return model.for_unmatched(request.source.text)
    return model


def _validate(request: Request) -> None:
    request.source.check()
    if request.prefix:
        request.prefix.check()
    if request.decoder not in (None, *DECODERS):
        raise UserError("bad_request", f"There is no decoder {request.decoder!r}; use {', '.join(DECODERS)}.")
    for term in request.terms:
        if not term.target.strip():
            raise UserError("bad_term", "A term has no target text.")
        if find_placeholders(term.target):
            raise UserError("bad_term", f"The term {term.target!r} holds a placeholder or a tag.")
    required = [term for term in request.terms if not term.forbidden]
    if sum(not term.source for term in required) > MAX_REQUIRED_TERMS:
        raise UserError(
            "bad_term", f"At most {MAX_REQUIRED_TERMS} required terms may come without their source."
        )
    for term in request.terms:
        for other in required if term.forbidden and not term.source else ():
            if term.target_spans(other.target, request.pair.target):
                raise UserError(
                    "bad_term", f"{other.target!r} is required, but {term.target!r} is forbidden."
                )
