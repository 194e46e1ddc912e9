"""What the four protocols share: one caller's look-ups, repairs and writes, in the tool's own text."""

import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Literal, TypeVar

import gevent
from gevent.pool import Pool

from backend.errors import REFUSALS, UserError
from backend.models.loading import Models
from backend.repair.request import MATCHES, Request
from backend.repair.service import Suggester
from backend.schemas import DoneEvent, Suggestion
from backend.server.auth import Access
from backend.server.cat.lookup import Finder, Found, Hit, Line
from backend.server.cat.marks import Fit, Text
from backend.server.cat.profiles import HOW_TO_CHOOSE, ActiveProfile, resolve
from backend.server.cat.staleness import doubts, is_stale
from backend.server.faults import log, log_fault
from backend.server.workers import Workers
from tm_store.db.cat_profiles import CatProfile, read_profile
from tm_store.db.sections import refuse_deleted
from tm_store.memory.importing import import_files, index_after_import
from tm_store.memory.store import Store
from tm_store.memory.writer import check_entry
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment
from tm_store.text.unit import EXACT_SCORE, Context, Entry

# Repairs for tools that will not wait long: each comes by its deadline, or not at all.


_POLL_SECONDS = 0.05


class Repairs:
    """Repairs by a deadline, for gevent's thread. Deadlines are on the clock of `time.monotonic`."""

    def __init__(self, suggester: Suggester, models: Models, workers: Workers) -> None:
        self._suggester, self._models, self._workers = suggester, models, workers
        self._loading: dict[tuple[Pair, tuple[str, ...]], threading.Thread] = {}
        self._unloads = models.unloads

    def load(self, pair: Pair, memories: Sequence[str] = ()) -> threading.Thread:
        """Load a model on its own thread: requests that waited for it would fill the editors' pools."""
        if self._unloads != self._models.unloads:  # Any of them may have to be loaded again.
            self._unloads = self._models.unloads
            self._loading = {key: thread for key, thread in self._loading.items() if thread.is_alive()}
        key = pair.base, tuple(memories)
        if key not in self._loading:
            thread = threading.Thread(target=self._models.get, args=key, name="loading", daemon=True)
            self._loading[key] = thread
            thread.start()
        return self._loading[key]

    def suggestion(self, request: Request, deadline: float) -> Suggestion | None:
        """The suggestion, unless the model is loading, the queue full or the time up."""
        loading = self.load(request.pair, request.memories)
        while loading.is_alive() and time.monotonic() < deadline:
            gevent.sleep(_POLL_SECONDS)
        if time.monotonic() >= deadline:
            return None
        events = self._workers.repair(self._suggester, request, edits=False)
        done = None
        try:
            with gevent.Timeout(max(0, deadline - time.monotonic()), False), closing(events):
                _, done = events
        except Exception as error:
            if not isinstance(error, REFUSALS):
                log_fault(error)
        return done if isinstance(done, DoneEvent) else None


# One request of a tool.


_MIN_RAW_SCORE = 60  # of a line's match, to stand unrepaired in a scored offer for several lines
_STOPS_WITH_THE_RAW_MATCH = ("no_model", "too_long", "low_confidence")
_REMINDER_SECONDS = 60
_LINES_AT_ONCE = 8  # enough to share a batch, and few enough that the first are ready by the deadline

#: `reversed` is a unit of the opposite pair; `joined`, the matches of several lines, not all repaired.
Origin = Literal["memory", "reversed", "repair", "joined"]
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Offer:
    source: str
    target: str
    score: int
    origin: Origin = "memory"
    doubts: tuple[str, ...] = ()  # about a repair


@dataclass(frozen=True)
class Confirmed:
    source: str
    target: str
    key: str = ""


class Service:
    """What requests share. For callers without a key, `keyless` replaces the stored profile."""

    def __init__(self, store: Store, workers: Workers, repairs: Repairs, keyless: CatProfile | None) -> None:
        self.store, self.workers, self.repairs, self._keyless = store, workers, repairs, keyless
        self._next_reminder = 0.0

    def profile(self, access: Access) -> ActiveProfile:
        """The caller's profile, read afresh so that a change or a lost right counts at once. It blocks."""
        stored = (access.key_id is None and self._keyless) or read_profile(self.store.database, access.key_id)
        profile = resolve(self.store, access, stored)
        if not profile.sections and time.monotonic() >= self._next_reminder:
            self._next_reminder = time.monotonic() + _REMINDER_SECONDS
            log.warning(HOW_TO_CHOOSE)
        return profile


class RequestContext:
    """One request of a tool. Repairs that are not ready by `deadline` give way to the raw matches."""

    def __init__(self, service: Service, access: Access, deadline: float) -> None:
        self._service, self._access, self._deadline = service, access, deadline
        self._store, self._workers = service.store, service.workers

    @cached_property
    def profile(self) -> ActiveProfile:
        return self._workers.store(partial(self._service.profile, self._access))

    def find(self, text: Text, pair: Pair, limit: int = MATCHES) -> Found:
        return self._workers.store(partial(self._finder(pair, limit).find, text))

    def offers(self, text: Text, pair: Pair, limit: int, min_score: int) -> list[Offer]:
        """The raw matches, best first, after what could be made of them."""
        found = self.find(text, pair, limit)
        offers = _raw_offers(found.whole.hits)
        if found.whole.score >= EXACT_SCORE or found.score < max(min_score, 1):
            return offers
        suggestions = _by_line(found, lambda line: self._suggestion(_best(line), line, pair))
        repairs = {
            line: s for line, s in suggestions.items() if s and s.stop not in _STOPS_WITH_THE_RAW_MATCH
        }
        origin: Origin = "repair" if repairs and len(repairs) == len(suggestions) else "joined"
        targets = {line: _raw(line) for line in suggestions if line.score >= _MIN_RAW_SCORE}
        targets |= {line: _fit(_best(line), line).completed(s.target) for line, s in repairs.items()}
        target = _joined(found, targets) if origin == "repair" or found.pieces != [found.whole] else None
        if not target or target in [offer.target for offer in offers[:1]]:
            return offers
        # One point above its match: of equal scores, Weblate would take the last.
        score = min(found.score + 1, EXACT_SCORE - 1)
        source = "".join(p if isinstance(p, str) else _matched_source(p) for p in found.pieces)
        lowered = (replace(offer, score=min(offer.score, score - 1)) for offer in offers)
        doubted = dict.fromkeys(doubt for repair in repairs.values() for doubt in doubts(repair))
        return [Offer(source, target, score, origin, tuple(doubted)), *lowered]

    def offers_for_start(self, text: Text, pair: Pair, limit: int) -> list[Offer]:
        """The raw matches of a text that may have been cut. A repair would drop the rest of the target."""
        return _raw_offers(self._workers.store(partial(self._finder(pair, limit).find_start, text)))

    def translation(self, found: Found, pair: Pair) -> str:
        """The one best string, or an empty one. With no score beside it, it must not be a stale match."""
        if not (found.score or self.profile.machine):
            return ""
        joined = _joined(found, _by_line(found, lambda line: self._translation(line, pair)))
        return joined or (_raw(found.whole) if found.whole.settled else "")

    def prepare(self, pair: Pair) -> None:
        self._service.repairs.load(pair, self.profile.memories)

    def confirm(self, pair: Pair, translations: Sequence[Confirmed]) -> None:
        """Store all of the translations, or none."""
        memory = self.writable()

        def write() -> None:
            entries = [_entry(pair, one, self._access.name) for one in translations]
            with self._store.writing(memory) as writer:
                for entry in entries:
                    writer.confirm(entry)

        self._workers.write(write)

    def import_file(self, path: Path, pair: Pair) -> int:
        memory = self.writable()

        def work() -> int:
            with self._store.database.reading() as connection:
                refuse_deleted(connection, memory)
            report = import_files(self._store, [path], memory, pair, author=self._access.name)
            index_after_import(self._store, memory)
            return report.added

        return self._workers.long(work, "import from a CAT tool", self._access.key_id)

    def writable(self) -> str:
        if memory := self.profile.write_to:
            return memory
        raise UserError(
            "forbidden",
            "Nothing was saved: this CAT tool has no memory to write to. "
            "`retouche cat use --write-to NAME` chooses one, which its key must have the right to write.",
        )

    def _finder(self, pair: Pair, limit: int) -> Finder:
        return Finder(self._store, self.profile.memories, pair, limit)

    def _translation(self, line: Line, pair: Pair) -> str | None:
        """The line's repair if that can be trusted, or else the model's own translation."""
        if best := _best(line):
            if not (repair := self._suggestion(best, line, pair)):
                return None
            if not is_stale(repair, best.fit.source, best.match.unit.source):
                return best.fit.completed(repair.target)
        fresh = self._suggestion(None, line, pair)
        if not fresh or fresh.kind != "scratch" or fresh.target.blank:
            return None
        return _fit(None, line).completed(fresh.target)

    def _suggestion(self, hit: Hit | None, line: Line, pair: Pair) -> Suggestion | None:
        """The repair of a match, or with none a fresh translation, if it came in time."""
        profile = self.profile
        request = Request(_fit(hit, line).source, pair, profile.memories, glossaries=profile.glossaries)
        request = replace(request, match=hit.match.unit.id) if hit else replace(request, found=())
        return self._service.repairs.suggestion(request, self._deadline)


def _best(line: Line) -> Hit | None:
    return next(iter(line.hits), None)


def _fit(hit: Hit | None, line: Line) -> Fit:
    return hit.fit if hit else Fit(line.text, Segment(()))


def _by_line(found: Found, work: Callable[[Line], _Result]) -> dict[Line, _Result]:
    """Does the work for each line whose match cannot be taken as it is."""
    lines = [line for line in found.lines if not line.settled]
    return dict(zip(lines, Pool(_LINES_AT_ONCE).map(work, lines), strict=True))


def _joined(found: Found, targets: Mapping[Line, str | None]) -> str | None:
    """The lines' translations as one text. None if a line has neither a target nor a settled match."""
    written = {line: _raw(line) if line.settled else targets.get(line) for line in found.lines}
    if not all(written.values()):
        return None
    return "".join(p if isinstance(p, str) else written[p] or "" for p in found.pieces)


def _raw_offers(hits: Sequence[Hit]) -> list[Offer]:
    offers: dict[tuple[str, str], Offer] = {}
    for hit in hits:
        source, target = map(hit.fit.shown, hit.sides)
        origin: Origin = "reversed" if hit.match.unit.reversed else "memory"
        offers.setdefault((source, target), Offer(source, target, hit.match.score, origin))
    return [*offers.values()]


def _raw(line: Line) -> str:
    hit = line.hits[0]
    # A translator may have left a tag out, but Trados empties a tagged segment that comes back with none.
    as_stored = hit.match.exact and not line.text.has_trados_markers
    return (hit.fit.shown if as_stored else hit.fit.completed)(hit.sides[1])


def _matched_source(line: Line) -> str:
    return _raw_offers(line.hits[:1])[0].source if line.hits else line.text.sent


def _entry(pair: Pair, sent: Confirmed, author: str | None) -> Entry:
    Segment.of(sent.key).check()
    contexts = (Context(key=sent.key),) if sent.key else ()
    entry = Entry(pair, Text(sent.source).segment(), Text(sent.target).segment(), author, contexts=contexts)
    check_entry(entry)
    return entry
