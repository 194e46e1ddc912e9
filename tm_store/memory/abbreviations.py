"""A memory's own abbreviations, after which no sentence ends in the documents that are opened with it."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, ScalarSelect, delete, func, insert, select

from tm_store.db import schema
from tm_store.db.sections import find_sections, lock_clock
from tm_store.errors import BadLanguageError, StoreError
from tm_store.memory.store import Store
from tm_store.text.languages import base_language

MAX_ABBREVIATIONS = 5_000  # in a memory
MAX_CHARS = 40
MAX_WORDS = 4

_table = schema.abbreviations


class BadAbbreviationError(StoreError):
    code = "bad_abbreviation"


class Abbreviation(NamedTuple):
    language: str  # without its region
    text: str


class Abbreviations:
    """Where a `language` is None, it is the memory's source language."""

    def __init__(self, store: Store) -> None:
        self._database = store.database

    def all(self, memory: str) -> list[Abbreviation]:
        with self._database.reading() as connection:
            find_sections(connection, [memory], None)
            query = select(_table.c.language, _table.c.text).filter_by(memory_id=_id_of(memory))
            found = [Abbreviation(*record) for record in connection.execute(query)]
        return sorted(found, key=lambda each: (each.language, each.text.casefold(), each.text))

    def for_reading(self, memories: Sequence[str], language: str) -> frozenset[str]:
        """Those of any of the memories, which need not exist yet."""
        if not memories:
            return frozenset()
        query = (
            select(_table.c.text)
            .join(schema.memories)
            .where(schema.memories.c.name.in_(memories), _table.c.language == base_language(language))
        )
        with self._database.reading() as connection:
            return frozenset(connection.scalars(query))

    def add(self, memory: str, language: str | None, texts: Sequence[str]) -> None:
        """Add all of them, or none. One that is there already is passed over."""
        wanted = set(map(_spelt, texts))
        with self._database.writing() as connection:
            lock_clock(connection)
            language = _language(connection, memory, language)
            memory_id = connection.scalar(select(_id_of(memory)))
            held = select(_table.c.text).filter_by(memory_id=memory_id)
            new = wanted - set(connection.scalars(held.filter_by(language=language)))
            count = connection.execute(select(func.count()).select_from(held.subquery())).scalar_one()
            if count + len(new) > MAX_ABBREVIATIONS:
                raise BadAbbreviationError(f"A memory may have at most {MAX_ABBREVIATIONS:,} abbreviations.")
            if new:
                records = [{"text": text} for text in new]
                connection.execute(insert(_table).values(memory_id=memory_id, language=language), records)

    def remove(self, memory: str, language: str | None, texts: Sequence[str]) -> None:
        """Remove all of them, or none if one is not there."""
        with self._database.erasing() as connection:
            lock_clock(connection)
            language = _language(connection, memory, language, held_only=False)
            for text in dict.fromkeys(map(_spelt, texts)):
                one = delete(_table).filter_by(memory_id=_id_of(memory), language=language, text=text)
                if not connection.execute(one).rowcount:
                    raise BadAbbreviationError(f"{memory} has no abbreviation “{text}” in {language}.")


def _id_of(memory: str) -> ScalarSelect[int]:
    return select(schema.memories.c.id).filter_by(name=memory).scalar_subquery()


def _language(connection: Connection, memory: str, given: str | None, held_only: bool = True) -> str:
    pairs = [section.pair.base for section in find_sections(connection, [memory], None)]
    sources = sorted({pair.source for pair in pairs})
    if given is None:
        if len(sources) > 1:
            raise BadLanguageError(
                f"{memory} has several source languages: {', '.join(sources)}. Choose one (--from)."
            )
        return sources[0]
    held = sorted({*sources, *(pair.target for pair in pairs)})
    if held_only and base_language(given) not in held:
        raise BadLanguageError(f"{memory} has no text in {given}, only in {', '.join(held)}.")
    return base_language(given)


def _spelt(text: str) -> str:
    """With single spaces, and with its last full stop, which people leave out."""
    words = unicodedata.normalize("NFC", text).split()
    spelt = " ".join(words).removesuffix(".") + "."
    if len(spelt) > MAX_CHARS or len(words) > MAX_WORDS:
        raise BadAbbreviationError(
            f"{spelt[:MAX_CHARS]!r} is too long: an abbreviation has at most {MAX_WORDS} words "
            f"and {MAX_CHARS} characters."
        )
    if not (spelt.isprintable() and any(map(str.isalpha, spelt))) or set(spelt) & set(",;"):
        raise BadAbbreviationError(f"{text!r} is not one abbreviation, such as “approx.” or “op. cit.”.")
    return spelt
