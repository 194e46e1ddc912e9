"""Rules for dates, times of day, and months and weekdays that stand alone."""

from backend.repair.rules.pieces import Edit, Piece
from backend.repair.rules.revision import Revision
from tm_store.text.dates import CalendarName, Date, Time


def repair_dates(revision: Revision) -> None:
    for at, old, new in revision.changes("date", "time", "month", "weekday"):
        places = revision.places(at)
        edits = [
            Edit(place.start, place.end, _rewritten(revision, old, new, place)) for place in places.pieces
        ]
        if not edits and isinstance(old.value, Date) and isinstance(new.value, Date):
            edits = _loose_fields(revision, old.value, new.value)
        is_same = old.value and new.value and old.value.value == new.value.value
        done = (edits or is_same) and revision.settle(
            [Edit(old.start, old.end, new.text)], edits, places.doubt
        )
        if not done and revision.accepts(places.doubt):
            revision.flag(old.text, new.text)


def _rewritten(revision: Revision, old: Piece, new: Piece, place: Piece) -> str:
    conventions, was, now, shown = revision.conventions, old.value, new.value, place.value
    before = revision.target[max(place.start - 4, 0) : place.start]
    if isinstance(now, Time) and isinstance(shown, Time):
        return conventions.time_like(now, shown)
    if isinstance(now, CalendarName) and isinstance(shown, CalendarName):
        return conventions.calendar_name(now.value, shown, before, now.abbreviated)
    assert isinstance(was, Date) and isinstance(now, Date) and isinstance(shown, Date)
    # The target may do without a part, or have one more, as long as that part stays the same.
    parts = zip(was.value, now.value, shown.value, strict=True)
    if all(one == other or None not in (other, there) for one, other, there in parts):
        return conventions.date_like(now, shown, before)
    return conventions.date(now)


def _loose_fields(revision: Revision, old: Date, new: Date) -> list[Edit]:
    """Edits for a day or a year that the target has apart from its month, or beside one that is not known."""
    edits = []
    for was, now in zip(old.value, new.value, strict=True):
        if was != now:
            places = revision.with_value(was) if was and now and old.month.value == new.month.value else []
            if len(places) != 1 or not (digits := places[0].text.rstrip("年日년일")).isdecimal():
                return []
            edits.append(Edit(places[0].start, places[0].start + len(digits), str(now)))
    return edits
