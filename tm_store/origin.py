"""The language that a unit was first written in, which need not be the source of its pair."""

from dataclasses import replace

from tm_store.languages import base_language
from tm_store.unit import Entry, Property, Unit

#: As a property, it is stored and exported with the others. A unit without it is taken as it stands.
ORIGINAL_LANGUAGE = "x-origlang"


def original_language(unit: Unit) -> str:
    return _stated(unit) or unit.pair.source


def first_written_in(language: str, entry: Entry) -> Entry:
    """Notes the language if it is not the source's, unless the entry has one from an earlier import."""
    if base_language(language) == base_language(entry.pair.source) or _stated(entry):
        return entry
    return replace(entry, properties=(*entry.properties, Property(ORIGINAL_LANGUAGE, language)))


def _stated(unit: Unit | Entry) -> str:
    return next((one.value.strip() for one in unit.properties if one.name == ORIGINAL_LANGUAGE), "")
