"""Each section's aligned units: the newest at once, and the rest as a background thread gets to them."""

import logging
import threading
import time
from collections.abc import Sequence
from pathlib import Path

from tm_store.alignment import builder
from tm_store.alignment.bitext import Bitext
from tm_store.alignment.layers import (
    MOST_UNITS,
    Layer,
    LayerFiles,
    built_layers,
    count_after,
    drop_gone,
    newest,
    revision_of,
    saved_layers,
    staying,
)
from tm_store.alignment.lexicon import Lexicon
from tm_store.db.database import Database
from tm_store.db.sections import Section, SectionKey
from tm_store.text.unit import Unit

AT_ONCE = 100  # units that a request aligns itself
IN_THREAD = 30_000  # and that a thread does. More would slow the other threads for too long.
_LOOSE = 24  # units that may stay outside the layers, to be aligned again after each write
_GRACE = 0.25  # seconds, in which a small memory's saved layers are loaded

_log = logging.getLogger(__name__)


class SectionLexicon:
    def __init__(self, key: SectionKey, database: Database, url: str, files: LayerFiles) -> None:
        self._key, self._database, self._url, self._files = key, database, url, files
        self._lock, self._saving = threading.Lock(), threading.Lock()
        self._layers: list[Layer] = []
        self._newest: list[Bitext] = []  # of the units that the layers lack
        self._revision, self._lacking = -1, 0
        self._worker: threading.Thread | None = None
        self._began, self._ready = 0.0, threading.Event()  # The worker has done what is quickly done.
        self._ready.set()
        self._closed = False

    def bitexts(self, section: Section, patient: bool) -> tuple[list[Bitext], bool]:
        """The aligned units, and whether those are all. The `patient` wait for a thread, but no process."""
        with self._lock:
            if self._revision < section.revision:
                extents = [layer.extent for layer in self._layers]
                self._lacking = count_after(self._database, self._key, extents, AT_ONCE + 1)
            if (lacking := self._lacking) > _LOOSE:
                self._start()
            ready, grace = self._ready, self._began + _GRACE - time.monotonic()
        if lacking > AT_ONCE:
            ready.wait(None if patient else max(0, grace))
        with self._lock:
            if self._revision < section.revision:
                with self._database.snapshot() as connection:
                    revision = revision_of(connection, section.id)
                    drop_gone(connection, self._layers, revision)
                    self._newest, self._lacking = newest(connection, self._key, self._layers, AT_ONCE)
                self._revision = revision
            return [*(layer.bitext for layer in self._layers), *self._newest], self._lacking <= AT_ONCE

    def prepare(self) -> None:
        """Returns when a thread has done what it can."""
        with self._lock:
            self._start()
            ready = self._ready
        ready.wait()

    def close(self) -> None:
        """Once this returns, its thread saves nothing."""
        with self._saving:
            self._closed = True

    def _start(self) -> None:
        if self._worker is None and not self._closed:
            self._began, self._ready = time.monotonic(), threading.Event()
            self._worker = threading.Thread(target=self._work, name="lexicon", daemon=True)
            self._worker.start()

    def _work(self) -> None:
        """A worker that fails is not started again, so that a fault is logged once and costs no more."""
        try:
            if self._catch_up() and self._files.folder and not self._closed:
                self._ready.set()
                if status := builder.start(self._url, self._files.folder, self._key).wait():
                    raise ChildProcessError(f"Its process ended with status {status}.")
                self._catch_up(anyway=True)
            ready = self._ready
            with self._lock:
                self._worker = None
            ready.set()
        except Exception:
            self._ready.set()
            if not self._closed:
                _log.exception("A memory's lexicon could not be built.")

    def _catch_up(self, anyway: bool = False) -> bool:
        """Loads and builds layers. Returns whether work is left for a process, unless it is done `anyway`."""
        database, key = self._database, self._key
        self._take(saved_layers(database, self._files, key, self._layers))
        lacking = count_after(database, key, [layer.extent for layer in self._layers])
        if lacking > IN_THREAD and self._files.folder and not anyway:
            return True
        if lacking > _LOOSE:
            most = IN_THREAD + AT_ONCE if lacking <= IN_THREAD else MOST_UNITS
            for layers, marks in built_layers(database, key, self._layers, most):
                self._take(layers)
                with self._saving:
                    if self._closed:
                        return False
                    self._files.save(layers[-1], marks, database)
        extents = [layer.extent for layer in self._layers]
        return sum(extent.units for extent in extents[staying(extents, 0, MOST_UNITS) : -1]) > IN_THREAD

    def _take(self, layers: list[Layer]) -> None:
        with self._lock:
            if layers != self._layers:
                self._layers, self._revision = layers, -1


class SectionLexicons:
    """Holds the aligned units of each section, in each direction that a repair has asked for."""

    def __init__(self, database: Database, url: str, folder: Path | None) -> None:
        self._database, self._url, self._files = database, url, LayerFiles(folder)
        self._held: dict[SectionKey, SectionLexicon] = {}
        self._lock = threading.Lock()

    def lexicon(
        self, sections: Sequence[Section], patient: bool = False, near: Sequence[Unit] = ()
    ) -> Lexicon:
        """What the sections know. While some of their units are not aligned yet, those `near` stand in."""
        found = [self._of(section).bitexts(section, patient) for section in sections]
        bitexts = [bitext for some, _ in found for bitext in some]
        if near and not all(whole for _, whole in found):
            bitexts.append(Bitext.of(((u.id, u.source, u.target) for u in near), [b.table for b in bitexts]))
        return Lexicon(bitexts)

    def prepare(self, sections: Sequence[Section]) -> None:
        """Has a thread load or build the sections' layers, one section after another."""

        def each() -> None:
            for lexicon in lexicons:
                lexicon.prepare()

        lexicons = [*map(self._of, sections)]
        threading.Thread(target=each, name="lexicons", daemon=True).start()

    def leave_to_processes(self, sections: Sequence[Section]) -> None:
        """Starts a process for each section that is too large for a thread. Nobody waits for those."""
        for key in (section.key for section in sections):
            if self._files.folder and count_after(self._database, key, self._files.chain(key)) > IN_THREAD:
                builder.start(self._url, self._files.folder, key)

    def scrub(self) -> None:
        """Removes the words of erased units from the disk."""
        self._files.scrub(self._database)

    def keep_only(self, sections: Sequence[Section]) -> None:
        """Frees the memory of all others."""
        ids = {section.id for section in sections}
        with self._lock:
            gone = [self._held.pop(key) for key in [*self._held] if key[0] not in ids]
        for lexicon in gone:
            lexicon.close()

    def _of(self, section: Section) -> SectionLexicon:
        with self._lock:
            if section.key not in self._held:
                self._held[section.key] = SectionLexicon(section.key, self._database, self._url, self._files)
            return self._held[section.key]
