"""Turns memories into a folder of examples, once, without holding their units in memory."""

import hashlib
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from tqdm import tqdm

from backend.errors import UserError
from backend.learning.corpus import Corpus
from backend.learning.examples import Split, build_examples, hold_out
from backend.learning.progress import Display
from backend.scopes import Scope, existing_memories, identify, write_scope
from backend.testbed.exposure import record_sources
from nat_core.backbone import blank
from nat_core.folder import write_whole
from nat_core.training.shelf import Shelf, ShelfWriter, measure
from nat_core.vocabulary import Vocabulary
from tm_store.unit import Unit

_CHUNK = 1000  # units; a kill loses no more for each process


class Preparation:
    """With `trusted`, a finished folder is read as it is, even if its memories have changed or are gone."""

    def __init__(
        self, corpus: Corpus, back_translated: Sequence[str], folder: Path, trusted: bool, display: Display
    ) -> None:
        self._corpus, self.folder, self._display = corpus, folder, display
        self._back_translated = sorted(set(back_translated))
        self._training, self._held_out = folder / "training", folder / "held-out"
        self._trusted = trusted and Shelf.exists(self._training)
        memories = identify([*corpus.memories, *back_translated], existing_memories(corpus.store))
        self._scope = Scope(memories)
        self._named = {
            "pair": str(corpus.pair),
            "memories": corpus.memories,
            "back-translated memories": self._back_translated,
        }

    def write_backbone(self, folder: Path, sizes: blank.Sizes) -> None:
        """Its vocabulary stays with the examples, which fit no other."""
        pieces = self.folder / f"pieces-{_digest([self._named, sizes.vocabulary_size])}.model"
        processes = self._corpus.processes
        if self._trusted and not pieces.is_file():
            self._check(self._named | {"vocabulary": None})
        processes.wait()
        if processes.leads:
            if not pieces.is_file():
                self._display.begin("Learning a vocabulary")
                units = (unit for split in self._survey[0] for unit in self._units(split))
                texts = (side.text for unit in units for side in (unit.source, unit.target))
                write_whole(pieces, blank.learn_pieces(texts, sizes.vocabulary_size))
            blank.write(folder, sizes, pieces.read_bytes())
        processes.wait()

    def shelves(self, vocabulary: Vocabulary) -> tuple[Shelf, Shelf]:
        """The examples to train on, and those that are held out."""
        label: dict[str, Any] = self._named | {"vocabulary": _digest(sorted(vocabulary.pieces.items()))}
        if self._trusted:
            self._check(label)
        else:
            label |= self._survey[1]
        if Shelf.exists(self._training) and not self._differences(label):
            self._display.say(f"Reading the examples that were prepared in {self.folder}.")
        else:
            self._display.begin("Finding each unit's matches")
            self._corpus.processes.wait()  # All must have looked before the first one clears the folder.
            self._write(label, vocabulary)
        return Shelf(self._training), Shelf(self._held_out)

    def _differences(self, label: dict[str, Any]) -> list[str]:
        found = Shelf(self._training).label
        return [name for name, value in label.items() if found.get(name) != value]

    def _check(self, label: dict[str, Any]) -> None:
        if differences := self._differences(label):
            raise UserError(
                "other_data",
                f"The examples in {self.folder} have other settings ({', '.join(differences)}). "
                "Name another --data folder, or delete this one.",
            )

    @cached_property
    def _survey(self) -> tuple[list[Split], dict[str, Any]]:
        """The splits, with no training units in them, and what tells whether a memory has changed."""
        corpus, splits = self._corpus, []
        units, revisions = dict[str, int](), dict[str, int]()

        def counted(memory: str) -> Iterator[Unit]:
            units[memory] = revisions[memory] = 0
            for unit in corpus.store.units(memory, corpus.pair):
                units[memory] += 1
                revisions[memory] += unit.revision
                yield unit

        for memory in [*corpus.memories, *self._back_translated]:
            split = hold_out(memory, corpus.pair, counted(memory))
            if memory in self._back_translated:
                split = Split(memory, corpus.pair, [], [], frozenset())  # A machine's source judges nothing.
            units[memory] -= len(split.held_out)
            splits.append(split)
        if not any(units.values()):
            raise UserError("too_few_units", f"The memories have no {corpus.pair} unit to train on.")
        return splits, {"units": units, "revisions": revisions}

    def _units(self, split: Split) -> Iterator[Unit]:
        return (u for u in self._corpus.store.units(split.memory, split.pair) if u.id not in split.excluded)

    def _write(self, label: dict[str, Any], vocabulary: Vocabulary) -> None:
        corpus, splits = self._corpus, self._survey[0]
        # The training shelf loses its label first and gets it last, so it vouches for the whole folder.
        training = ShelfWriter(self._training, label, corpus.processes)
        writer = ShelfWriter(self._held_out, label, corpus.processes)
        held_out = corpus.held_out(vocabulary, splits)
        if writer.wants(0):
            writer.write(0, held_out, measure(held_out, vocabulary))
        writer.finish(1)
        chunk, total = 0, sum(label["units"].values())
        with tqdm(desc="Matching", total=total, unit=" units", leave=False, disable=corpus.quiet) as bar:
            for split in splits:
                units, synthetic = self._units(split), split.memory in self._back_translated
                while some := [*islice(units, _CHUNK)]:
                    if training.wants(chunk):
                        examples = [*build_examples(corpus.store, split, some, vocabulary.covers)]
                        training.write(chunk, examples, measure(examples, vocabulary, synthetic))
                    chunk += 1
                    bar.update(len(some))
        if corpus.processes.leads:
            write_scope(self.folder, self._scope)
            record_sources(self.folder, (unit.source.text for split in splits for unit in self._units(split)))
        training.finish(chunk)


def _digest(values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:16]
