"""What repairs have saved."""

from collections import defaultdict
from dataclasses import asdict
from datetime import date

from backend.server import wire
from backend.server.routes.documents import permitted
from backend.server.routing import Call, Reply, Routes
from tm_store.documents.bands import BANDS, Band, band_of
from tm_store.documents.savings import Saving, Verdict, slices

routes = Routes()


class SavingsScope(wire.Query):
    document: wire.Index | None = None
    memory: wire.Name | None = None


class WireSaving(Reply):
    segments: int  # that were confirmed after a repair was offered
    accepted: int  # confirmed just as repaired
    closer: int  # to the repair than to the raw match
    further: int
    characters: int
    repair_distance: int
    match_distance: int


class BandSaving(WireSaving):
    band: Band


class DaySaving(WireSaving):
    day: date


class Savings(WireSaving):
    verdict: Verdict
    message: str
    bands: list[BandSaving]
    days: list[DaySaving]


@routes.add("GET", "/savings")
def report_savings(call: Call, asked: SavingsScope) -> Savings:
    """Sum the edit distance, in characters, from confirmed targets to their repairs and to their raw matches.

    It covers all that the caller may read, or one `document`, or the documents that write to one `memory`.
    """
    call.access.require("read", [asked.memory] if asked.memory else [])
    if asked.document is not None:
        permitted(call, asked.document, "read")
    by_band: defaultdict[Band, list[Saving]] = defaultdict(list)
    by_day: defaultdict[date, list[Saving]] = defaultdict(list)
    for part in slices(call.store.database, asked.document):
        if asked.memory in (None, part.memory) and call.access.allows("read", part.memory):
            by_band[band_of(part.score)].append(part.saving)
            by_day[part.day].append(part.saving)
    total = Saving.sum(map(Saving.sum, by_day.values()))
    verdict, message = total.verdict()
    return Savings(
        **asdict(total),
        verdict=verdict,
        message=message,
        bands=[
            BandSaving(band=band, **asdict(Saving.sum(by_band[band]))) for band in BANDS if band in by_band
        ],
        days=[DaySaving(day=day, **asdict(Saving.sum(by_day[day]))) for day in sorted(by_day)],
    )
