"""Who translated a segment and when, which each tool records in its own way."""

from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from tm_store.formats.xliff.units import Slot, Unit, child
from tm_store.unit import MAX_NAME_CHARS


class Authorship(NamedTuple):
    author: str | None = None
    changed: datetime | None = None
    creator: str | None = None
    created: datetime | None = None


_UNKNOWN = Authorship()


def authorship(unit: Unit, slot: Slot) -> Authorship:
    header, get = unit.header, unit.element.get
    if slot.status and slot.status.element.name == "seg":
        values = {value.get("key"): value.text for value in slot.status.element.find_all("value")}
        keys = "last_modified_by", "modified_on", "created_by", "created_on"
        return _authorship(*[values.get(key, "") for key in keys])
    if mq := header.memoq:
        return _authorship(
            get(f"{mq}lastchanginguser") or get(f"{mq}translatorcommitusername"),
            get(f"{mq}lastchangedtimestamp") or get(f"{mq}translatorcommittimestamp"),
        )
    if m := header.phrase:
        author, creator = (header.users.get(get(f"{m}{deed}-by"), "") for deed in ("modified", "created"))
        return _authorship(author, get(f"{m}modified-at"), creator, get(f"{m}created-at"))
    if header.phases and (target := child(unit.element, "target")):
        phase = header.phases.get(target.inherited("phase-name"))
        return _authorship(phase.get("contact-name"), phase.get("date")) if phase else _UNKNOWN
    return _UNKNOWN


def _authorship(author: str, changed: str, creator: str = "", created: str = "") -> Authorship:
    return Authorship(_name(author) or _name(creator), _date(changed), _name(creator), _date(created))


def _name(text: str) -> str | None:
    return " ".join(text[:MAX_NAME_CHARS].split()) or None


def _date(text: str) -> datetime | None:
    with suppress(ValueError, OverflowError, OSError):
        if text.isdigit():  # Phrase counts milliseconds.
            date = datetime.fromtimestamp(int(text) // 1000, UTC)
        elif "/" in text:  # Trados puts the month first in every country.
            date = datetime.strptime(text, "%m/%d/%Y %H:%M:%S")
        else:
            date = datetime.fromisoformat(text)
        if date.year > 1970:  # Tools write the start of their calendar for "never".
            return date.astimezone(UTC) if date.tzinfo else date.replace(tzinfo=UTC)
    return None
