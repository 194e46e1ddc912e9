"""What the four protocols share: one caller's look-ups, repairs and writes, in the tool's own text."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Literal

from gevent.pool import Pool

from backend.compat.choosing import HOW_TO_CHOOSE, Served, resolve
from backend.compat.fitting import Fit
from backend.compat.hits import Finder, Found, Hit, Line
from backend.compat.marks import Text
from backend.compat.repairs import Repairs
from backend.errors import UserError
from backend.server.access import Access
from backend.server.faults import log
from backend.server.workers import Workers
from backend.suggestion import MATCHES, Request
from tm_store import Pair, Segment, Store
from tm_store.importing import import_files, index_after_import
from tm_store.served import Choice, read_choice
from tm_store.unit import EXACT_SCORE, Context, Entry
from tm_store.writer import check_entry, refuse_deleted

#: Where a reply has no place for a score, a match that no model has seen is given only from here up.
MIN_RAW_SCORE = 60

_REMINDER_SECONDS = 60
_LINES_AT_ONCE = 8  # enough to share a batch, and few enough that the first are ready by the deadline

#: `joined` is the matches of several lines, not all of which a model has repaired.
Origin = Literal["memory", "repair", "joined"]


@dataclass(frozen=True)
class Offer:
    source: str
    target: str
    score: int
    origin: Origin = "memory"


@dataclass(frozen=True)
class Confirmed:
    source: str
    target: str
    key: str = ""


class Service:
    def __init__(self, store: Store, workers: Workers, repairs: Repairs, keyless: Choice | None) -> None:
        """`keyless` takes the place of the stored choice for callers without a key."""
        self.store, self.workers, self.repairs, self._keyless = store, workers, repairs, keyless
        self._next_reminder = 0.0

    def served(self, access: Access) -> Served:
        """It blocks. Read for each request, so that a new choice or a lost right counts at once."""
        choice = (access.key_id is None and self._keyless) or read_choice(self.store, access.key_id)
        served = resolve(self.store, access, choice)
        if not served.sections and time.monotonic() >= self._next_reminder:
            self._next_reminder = time.monotonic() + _REMINDER_SECONDS
            log.warning(HOW_TO_CHOOSE)
        return served


class Visit:
    """One request of a tool. Repairs that are not ready by `deadline` give way to the raw matches."""

    def __init__(self, service: Service, access: Access, deadline: float) -> None:
        self._service, self._access, self._deadline = service, access, deadline
        self._store, self._workers = service.store, service.workers

    @cached_property
    def served(self) -> Served:
        return self._workers.store(partial(self._service.served, self._access))

    def find(self, text: Text, pair: Pair, limit: int = MATCHES) -> Found:
        return self._workers.store(partial(self._finder(pair, limit).find, text))

    def offers(self, text: Text, pair: Pair, limit: int, min_score: int) -> list[Offer]:
        """The raw matches, best first, after what could be made of them."""
        found = self.find(text, pair, limit)
        offers = raw_offers(found.whole.hits)
        if found.whole.score >= EXACT_SCORE or found.score < max(min_score, 1):
            return offers
        repairs = self._repairs(found, pair)
        origin: Origin = "repair" if repairs and all(repairs.values()) else "joined"
        target = _joined(found, repairs) if origin == "repair" or found.pieces != [found.whole] else None
        if not target or target in [offer.target for offer in offers[:1]]:
            return offers
        # One point above its match: of equal scores, Weblate would take the last.
        score = min(found.score + 1, EXACT_SCORE - 1)
        source = "".join(p if isinstance(p, str) else _matched_source(p) for p in found.pieces)
        lowered = (replace(offer, score=min(offer.score, score - 1)) for offer in offers)
        return [Offer(source, target, score, origin), *lowered]

    def offers_for_start(self, text: Text, pair: Pair, limit: int) -> list[Offer]:
        """For a text that may have been cut. A repair would drop the rest of the translation."""
        return raw_offers(self._workers.store(partial(self._finder(pair, limit).find_start, text)))

    def translation(self, found: Found, pair: Pair) -> str:
        """The one best string, or an empty one."""
        if not (found.score or self.served.choice.machine):
            return ""
        return _joined(found, self._repairs(found, pair)) or _raw(found.whole) or ""

    def prepare(self, pair: Pair) -> None:
        self._service.repairs.load(pair, self.served.choice.memories)

    def confirm(self, pair: Pair, translations: Sequence[Confirmed]) -> None:
        """All of them are stored, or none."""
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
        if memory := self.served.choice.write_to:
            return memory
        raise UserError(
            "forbidden",
            "Nothing was saved: this CAT tool has no memory to write to. "
            "`retouche cat use --write-to NAME` chooses one, which its key must have the right to write.",
        )

    def _finder(self, pair: Pair, limit: int) -> Finder:
        return Finder(self._store, self.served.choice.memories, pair, limit)

    def _repairs(self, found: Found, pair: Pair) -> dict[Line, str | None]:
        """For each line that needs the model, its repair if that came in time."""
        lines = [line for line in found.lines if not line.settled]
        repaired = Pool(_LINES_AT_ONCE).map(lambda line: self._repair(line, pair), lines)
        return dict(zip(lines, repaired, strict=True))

    def _repair(self, line: Line, pair: Pair) -> str | None:
        choice, best = self.served.choice, next(iter(line.hits), None)
        fit = best.fit if best else Fit(line.text, Segment(()))
        request = Request(fit.source, pair, choice.memories, glossaries=choice.glossaries)
        request = replace(request, match=best.match.unit.id) if best else replace(request, found=())
        target = self._service.repairs.target(request, self._deadline)
        return fit.completed(target) if target else None


def _joined(found: Found, repairs: Mapping[Line, str | None]) -> str | None:
    """None if a line has neither a repair nor a good match."""
    written = [p if isinstance(p, str) else repairs.get(p) or _raw(p) for p in found.pieces]
    return None if None in written else "".join(filter(None, written))


def raw_offers(hits: Sequence[Hit]) -> list[Offer]:
    offers: dict[tuple[str, str], Offer] = {}
    for hit in hits:
        source, target = map(hit.fit.shown, hit.sides)
        offers.setdefault((source, target), Offer(source, target, hit.match.score))
    return [*offers.values()]


def _raw(line: Line) -> str | None:
    if line.score < MIN_RAW_SCORE and not line.settled:
        return None
    hit = line.hits[0]
    # A translator may have left a tag out, but Trados empties a tagged segment that comes back with none.
    as_stored = hit.match.exact and not line.text.has_trados_markers
    return (hit.fit.shown if as_stored else hit.fit.completed)(hit.sides[1])


def _matched_source(line: Line) -> str:
    return raw_offers(line.hits[:1])[0].source if line.hits else line.text.sent


def _entry(pair: Pair, sent: Confirmed, author: str | None) -> Entry:
    Segment.of(sent.key).check()
    contexts = (Context(key=sent.key),) if sent.key else ()
    entry = Entry(pair, Text(sent.source).segment(), Text(sent.target).segment(), author, contexts=contexts)
    check_entry(entry)
    return entry
