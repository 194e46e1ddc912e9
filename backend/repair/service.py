"""The suggestion service: look a segment up, repair its match, and report each edit as it is made."""

import time
from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from typing import TYPE_CHECKING

from backend.errors import UserError
from backend.models.loading import Models
from backend.repair.parts import Part
from backend.repair.repair import Repair
from backend.repair.segmenting import MIN_SIMILARITY
from backend.repair.suggestion import DECODERS, MATCHES, VOTERS, Event, Request, Suggestion
from backend.repair.terms import GlossedRepair, Terminology
from nat_core.decoding.confidence import Outcome
from nat_core.decoding.constraints import has_term
from nat_core.decoding.draft import Step
from tm_store.memory.store import Store
from tm_store.text.placeholders import find_placeholders
from tm_store.text.unit import Match

if TYPE_CHECKING:
    from nat_core.decoding.runtime import Runtime

MAX_REQUIRED_TERMS = 20  # of those that name no source, and so apply to every segment


class Suggester:
    def __init__(self, store: Store, models: Models) -> None:
        self._store, self._models = store, models
        self._terminology = Terminology(store)

    def stream(self, request: Request) -> Generator[Event, None, None]:
        """The events of one request. Decoding goes only as far as the caller reads; closing cancels it."""
        began = time.monotonic()
        repair = self.prepare(request)
        yield repair.start()
        yield from repair.settled_events()
        for _, event in run([repair]):
            yield event
        yield done_event(repair, began)

    def suggest(self, request: Request) -> Event:
        """The `done` event, with the `model` and the `match` of the `start` event."""
        start, *_, done = self.stream(request)
        return {key: value for key, value in (start | done).items() if key not in ("type", "tokens")}

    def suggestions(self, requests: Sequence[Request]) -> list[Suggestion]:
        """Decodes the requests together, on the caller's thread."""
        return finish([self.prepare(request) for request in requests])

    def prepare(self, request: Request) -> Repair:
        _check(request)
        matches, model = self.matches(request), lambda: self._models.get(request.pair, request.memories)
        if request.glossaries:
            return GlossedRepair(request, matches, model, self._terminology)
        return Repair(request, matches, model)

    def matches(self, request: Request) -> list[Match]:
        """The one to repair comes first."""
        if request.found is not None:
            return [*request.found]
        source, memories, pair = request.source, request.memories, request.pair
        if request.match is not None and not memories:
            raise UserError("bad_request", "To choose a match, name the memories that hold it.")
        if not memories:
            return []
        found = best_first(
            self._store.nearest(source, memories, pair, VOTERS, MIN_SIMILARITY, context=request.context)
        )
        if request.match is None:
            return [] if source.blank else found
        chosen = self._store.match(source, request.match, memories, pair, request.context)
        return [chosen, *(match for match in found if match.unit.id != request.match)][:VOTERS]


def best_first(nearest: Sequence[Match]) -> list[Match]:
    """Penalties may put the nearest match second. Only those that the editor lists can come first."""
    return [*sorted(nearest[:MATCHES], key=lambda match: -match.score), *nearest[MATCHES:]]


def done_event(repair: Repair, began: float) -> Event:
    """`began` is on the clock of `time.monotonic`."""
    return {"type": "done", **repair.suggestion().to_wire(), "ms": round(1000 * (time.monotonic() - began))}


def finish(repairs: Sequence[Repair]) -> list[Suggestion]:
    """Decodes many prepared requests together, for a caller that wants only the results."""
    for runtime, decoder, group in _groups(repairs):
        from nat_core.decoding.loop import decode_all  # Only now: it imports torch.

        for at, outcome in decode_all(runtime, [part.job for _, part in group if part.job], decoder).items():
            group[at][1].outcome = outcome
    return [repair.suggestion() for repair in repairs]


def run(repairs: Sequence[Repair]) -> Iterator[tuple[Repair, Event]]:
    """The `steps`, as events of each repair's stream."""
    for repair, part, step in steps(repairs):
        if not isinstance(step, Outcome):
            yield from ((repair, event) for event in repair.stream.events(part, step))


def steps(repairs: Sequence[Repair]) -> Iterator[tuple[Repair, Part, Step | Outcome]]:
    """Puts the passages that share a model and a decoder through the edit loop, in batches of like length."""
    for runtime, decoder, group in _groups(repairs):
        from nat_core.decoding.loop import batches, decode  # Only now: it imports torch.

        jobs = [part.job for _, part in group if part.job]
        for batch in batches(jobs):
            for index, step in decode(runtime, [jobs[at] for at in batch], decoder):
                repair, part = group[batch[index]]
                if isinstance(step, Outcome):
                    part.outcome = step
                yield repair, part, step


def _groups(repairs: Sequence[Repair]) -> Iterator[tuple["Runtime", str, list[tuple[Repair, Part]]]]:
    groups: defaultdict[tuple[int, str], list[tuple[Repair, Part]]] = defaultdict(list)
    for repair in repairs:
        groups[id(repair.model), repair.decoder] += ((repair, part) for part in repair.parts if part.job)
    for group in filter(None, groups.values()):
        first, _ = group[0]
        assert first.model is not None
        yield first.model.runtime, first.decoder, group


def _check(request: Request) -> None:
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
            if has_term(other.target, term):
                raise UserError(
                    "bad_term", f"{other.target!r} is required, but {term.target!r} is forbidden."
                )
