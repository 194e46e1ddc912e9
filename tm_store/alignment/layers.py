"""A section's aligned units as a few layers, each of the units that were written between two revisions.

A layer is built once and saved in a file of its own. New units make a new layer, which takes in the small
ones before it, so that there are few.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import ColumnElement, Connection, Row, func, select

from tm_store.alignment import aligner, bitext, ngrams, words
from tm_store.alignment.aligner import Integers
from tm_store.alignment.bitext import Bitext
from tm_store.db import schema
from tm_store.db.database import Database
from tm_store.db.records import unpack_segment
from tm_store.db.sections import SectionKey
from tm_store.search.saved_arrays import code_version, files_named, read_arrays, remove_files, write_arrays
from tm_store.text import placeholders, tags, tokens

MOST_UNITS = 250_000  # of a layer, which bounds the memory that building one takes
_GROWTH = 8  # A layer is taken in when the units after it come to this fraction of it.
_WORTH_SAVING = 100  # units
_PREFIX = "lexicon-"

_units, _removals = schema.units.c, schema.removals.c
_ROWS = select(
    _units.id,
    _units.revision,
    _units.digest,
    _units.source,
    _units.source_codes,
    _units.target,
    _units.target_codes,
)
_Row = Row[*tuple[Any, ...]]


class Extent(NamedTuple):
    """Which units a layer was built from: those past the revision `after`, up to `upto`."""

    section: int
    reversed: int
    after: int
    upto: int
    units: int

    @property
    def file_name(self) -> str:
        return f"{_PREFIX}{'-'.join(map(str, self))}.npz"

    def holds(self) -> tuple[ColumnElement[bool], ...]:
        return _units.section_id == self.section, _units.revision > self.after, _units.revision <= self.upto


@dataclass(eq=False)
class Layer:
    extent: Extent
    bitext: Bitext
    checked: int  # the revision up to which the units that have gone were taken out of it


class LayerFiles:
    def __init__(self, folder: Path | None) -> None:
        self.folder = folder

    def extents(self) -> dict[Extent, Path]:
        paths = files_named(self.folder, f"{_PREFIX}*.npz") if self.folder else ()
        numbers = {path: path.stem.removeprefix(_PREFIX).split("-") for path in paths}
        return {
            Extent(*map(int, found)): path
            for path, found in numbers.items()
            if len(found) == len(Extent._fields) and all(map(str.isdecimal, found))
        }

    def chain(self, key: SectionKey) -> list[Extent]:
        """The saved layers that follow one another from the section's beginning."""
        furthest = {extent.after: extent for extent in sorted(self.extents()) if extent[:2] == key}
        chain: list[Extent] = []
        while following := furthest.pop(_end(chain), None):
            chain.append(following)
        return chain

    def load(self, extent: Extent, database: Database) -> Layer | None:
        """The layer, if it has all that the database has in its extent. If not, its file is removed."""
        assert self.folder
        path = self.folder / extent.file_name
        saved = read_arrays(path, _version(), lambda arrays: (Bitext.from_arrays(arrays), arrays["marks"]))
        with database.snapshot() as connection:
            revision = revision_of(connection, extent.section)
            held = _marks(
                connection.execute(
                    select(_units.id, _units.revision, _units.digest).where(*extent.holds())
                ).all()
            )
        if saved is None or revision < extent.upto or not np.isin(held, saved[1]).all():
            remove_files(path)
            return None
        saved[0].live[~np.isin(saved[1], held)] = False
        return Layer(extent, saved[0], revision)

    def save(self, layer: Layer, marks: Integers, database: Database) -> None:
        """Saves the layer in place of those that it has taken in."""
        new = layer.extent
        if self.folder is None or new.units < _WORTH_SAVING:
            return
        path = self.folder / new.file_name
        write_arrays(path, _version(), layer.bitext.to_arrays() | {"marks": marks})
        inside = (
            p for e, p in self.extents().items() if e[:2] == new[:2] and new.after <= e.after < new.upto
        )
        remove_files(*(other for other in inside if other != path))
        self.scrub(database, {new: path})  # Some may have been erased while it was being built.

    def scrub(self, database: Database, saved: dict[Extent, Path] | None = None) -> None:
        """Removes each file that holds the words of a unit which has been deleted or changed."""
        with database.reading() as connection:
            for extent, path in (saved or self.extents()).items():
                if connection.scalar(select(func.count()).where(*extent.holds())) != extent.units:
                    remove_files(path)


@cache
def _version() -> str:
    return code_version(aligner, bitext, ngrams, words, placeholders, tags, tokens)


def _marks(rows: Sequence[_Row]) -> Integers:
    """A number for each unit's id and text. Revisions cannot tell a database from a copy gone its own way."""
    return np.array([row[0] ^ int.from_bytes(row[2][:7]) for row in rows], np.int64)


def _end(extents: Sequence[Extent]) -> int:
    return extents[-1].upto if extents else 0


def revision_of(connection: Connection, section: int) -> int:
    return connection.scalar(select(schema.sections.c.revision).where(schema.sections.c.id == section)) or 0


def _after(section: int, revision: int) -> tuple[ColumnElement[bool], ...]:
    return _units.section_id == section, _units.revision > revision


def count_after(
    database: Database, key: SectionKey, extents: Sequence[Extent], most: int | None = None
) -> int:
    """How many units these layers lack, up to `most`."""
    lacking = select(_units.revision).where(*_after(key[0], _end(extents))).limit(most)
    with database.reading() as connection:
        return connection.scalar(select(func.count()).select_from(lacking.subquery())) or 0


def staying(extents: Sequence[Extent], new: int, most: int) -> int:
    """How many layers stay as they are when `new` units come, if no layer may grow past `most`."""
    kept = len(extents)
    if not new and kept:
        kept, new = kept - 1, extents[-1].units
    while kept and extents[kept - 1].units <= min(_GROWTH * new, most - new):
        kept, new = kept - 1, new + extents[kept - 1].units
    return kept


def saved_layers(
    database: Database, files: LayerFiles, key: SectionKey, held: Sequence[Layer]
) -> list[Layer]:
    """The saved layers, as far as they are sound, or else those `held` if they are no worse."""
    in_memory, layers = {layer.extent: layer for layer in held}, list[Layer]()
    for extent in files.chain(key):
        if not (layer := in_memory.get(extent) or files.load(extent, database)):
            break
        layers.append(layer)
    end = _end([layer.extent for layer in layers])
    if end == 0 or any(layer.extent.upto == end for layer in held):
        return [*layers, *(layer for layer in held if layer.extent.after >= end)]
    return layers if end > _end([*in_memory]) else [*held]


def built_layers(
    database: Database, key: SectionKey, layers: Sequence[Layer], most: int
) -> Iterator[tuple[list[Layer], Integers]]:
    """Aligns the units that the layers lack. As each is built, yields all layers and its marks."""
    extents = [layer.extent for layer in layers]
    new = count_after(database, key, extents)
    kept = staying(extents, new, most)
    if not new and kept >= len(layers) - 1:
        return
    layers, full = [*layers[:kept]], True
    while full:
        after = _end([layer.extent for layer in layers])
        with database.snapshot() as connection:
            revision = revision_of(connection, key[0])
            rows = connection.execute(
                _ROWS.where(*_after(key[0], after)).order_by(_units.revision).limit(most)
            ).all()
        if not rows:
            return
        extent, full = Extent(key[0], int(key[1]), after, rows[-1].revision, len(rows)), len(rows) == most
        layers = [*layers, Layer(extent, _aligned(rows, key, layers), revision)]
        yield layers, _marks(rows)


def newest(
    connection: Connection, key: SectionKey, layers: Sequence[Layer], most: int
) -> tuple[list[Bitext], int]:
    """Aligns the newest of the units that the layers lack. Says how many they lack, up to `most` + 1."""
    lacking = _ROWS.where(*_after(key[0], _end([layer.extent for layer in layers])))
    rows = connection.execute(lacking.order_by(_units.revision.desc()).limit(most + 1)).all()
    return [_aligned(rows[:most][::-1], key, layers)] if rows else [], len(rows)


def drop_gone(connection: Connection, layers: Collection[Layer], revision: int) -> None:
    """Takes the units that have been deleted or written again out of the layers."""
    for layer in layers:
        if layer.checked < revision:
            section, ids = layer.extent.section, layer.bitext.ids
            removed = select(_removals.unit_id).where(
                _removals.section_id == section, _removals.revision > layer.checked
            )
            rewritten = select(_units.id).where(
                *_after(section, layer.checked), _units.id + 0 <= int(ids.max())
            )
            layer.bitext.remove(connection.scalars(removed.union_all(rewritten)).all())
            layer.checked = revision


def _aligned(rows: Sequence[_Row], key: SectionKey, layers: Sequence[Layer]) -> Bitext:
    source, target = (5, 3) if key[1] else (3, 5)
    units = (
        (r[0], unpack_segment(r[source], r[source + 1]), unpack_segment(r[target], r[target + 1]))
        for r in rows
    )
    return Bitext.of(units, [layer.bitext.table for layer in layers])
