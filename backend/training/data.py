"""What a run learns from and is judged on: examples that are built in memory, or prepared ones on disk."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

from tqdm import tqdm

from backend.errors import UserError
from backend.evaluation.exposure import record_sources
from backend.evaluation.split import Split, hold_out, split_memory
from backend.models.scopes import Scope, existing_memories, identify, write_scope
from backend.repair.suggestion import MATCHES, VOTERS
from backend.training.config import Start
from backend.training.examples import build_examples
from backend.training.job_folder import digest
from backend.training.progress import Display
from nat_core.decoding.runtime import Runtime
from nat_core.evaluation.trials import Trial, run_trials
from nat_core.loading import load_runtime
from nat_core.model.backbone import blank
from nat_core.model.config import read_config
from nat_core.model.encoding import Formatter
from nat_core.model.example import Example
from nat_core.model.vocabulary import Vocabulary
from nat_core.training.dataset import Dataset, DatasetWriter, measure
from nat_core.training.distillation import distil, drawn
from nat_core.training.processes import Processes
from nat_core.training.recipe import Distilled, Recipe
from nat_core.training.sampler import Curriculum, Epochs, Sampler, plan
from tm_store.files import write_whole
from tm_store.memory.store import Store
from tm_store.text.languages import Pair
from tm_store.text.unit import Unit

# The examples of several memories, built and decoded by all the processes of a run together.


_TRIAL_CHUNK = 256


class Corpus:
    def __init__(
        self,
        store: Store,
        memories: Sequence[str],
        pair: Pair,
        processes: Processes,
        count: Callable[[int, int], None] | None = None,
    ) -> None:
        """`count` is told how many of a memory's units have their matches, of how many."""
        self.store, self.processes, self._count = store, processes, count
        self.memories, self.pair = sorted(set(memories)), pair

    @cached_property
    def splits(self) -> list[Split]:
        """They hold every unit, so a run on prepared examples never asks for them."""
        return [split_memory(self.store, memory, self.pair) for memory in self.memories]

    def training(self, vocabulary: Vocabulary, most: int | None = None) -> dict[str, list[Example]]:
        """By memory; with `most`, from at most that many units of each, evenly spread."""
        return {
            split.memory: self._build(
                split, split.training[:: -(-len(split.training) // most) if most else 1], vocabulary
            )
            for split in self.splits
            if split.training
        }

    def held_out(self, vocabulary: Vocabulary, splits: Sequence[Split] = ()) -> list[Example]:
        """The memories take turns, so that any first part is a fair sample."""
        built = [self._build(split, split.held_out, vocabulary, VOTERS) for split in splits or self.splits]
        return [example for turn in zip_longest(*built) for example in turn if example]

    def trials(self, runtime: Runtime, examples: Sequence[Example], decoder: str) -> list[Trial]:
        processes = self.processes
        share, trials = examples[processes.rank :: processes.count], []
        with tqdm(desc=f"Validating ({decoder})", total=len(share), leave=False, disable=self.quiet) as bar:
            for start in range(0, len(share), _TRIAL_CHUNK):
                trials += run_trials(runtime, share[start : start + _TRIAL_CHUNK], decoder)
                bar.update(len(trials) - bar.n)
        return processes.gather(trials)

    @property
    def quiet(self) -> bool | None:
        """None lets tqdm draw only on a terminal."""
        return None if self.processes.leads else True

    def _build(
        self, split: Split, units: Sequence[Unit], vocabulary: Vocabulary, matches: int = MATCHES
    ) -> list[Example]:
        processes = self.processes
        share = units[processes.rank :: processes.count]
        counted = tqdm(share, desc=f"Matching {split.memory}", unit=" units", leave=False, disable=self.quiet)
        built = []
        for unit in counted:
            built.append([*build_examples(self.store, split, [unit], vocabulary.covers, matches)])
            if self._count:
                self._count(len(built), len(share))
        return [example for examples in processes.gather(built) for example in examples]


# Turns memories into a folder of examples, once, without holding their units in memory.


_CHUNK = 1000  # units; a kill loses no more for each process


class Preparation:
    """With `trusted`, a finished folder is read as it is, even if its memories have changed or are gone."""

    def __init__(
        self, corpus: Corpus, back_translated: Sequence[str], folder: Path, trusted: bool, display: Display
    ) -> None:
        self._corpus, self.folder, self._display = corpus, folder, display
        self._back_translated = sorted(set(back_translated))
        self._training, self._held_out = folder / "training", folder / "held-out"
        self._trusted = trusted and Dataset.exists(self._training)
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

    def shelves(self, vocabulary: Vocabulary) -> tuple[Dataset, Dataset]:
        """The examples to train on, and those that are held out."""
        label: dict[str, Any] = self._named | {"vocabulary": _digest(sorted(vocabulary.pieces.items()))}
        if self._trusted:
            self._check(label)
        else:
            label |= self._survey[1]
        if Dataset.exists(self._training) and not self._differences(label):
            self._display.say(f"Reading the examples that were prepared in {self.folder}.")
        else:
            self._display.begin("Finding each unit's matches")
            self._corpus.processes.wait()  # All must have looked before the first one clears the folder.
            self._write(label, vocabulary)
        return Dataset(self._training), Dataset(self._held_out)

    def _differences(self, label: dict[str, Any]) -> list[str]:
        found = Dataset(self._training).label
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
        training = DatasetWriter(self._training, label, corpus.processes)
        writer = DatasetWriter(self._held_out, label, corpus.processes)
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


# What a run learns from and is judged on: examples that are built in memory, or prepared ones on disk.


_DISTILLED_CHUNK = 2000


@dataclass(frozen=True)
class TrainingData:
    course: Sampler
    recipe: Recipe  # with its steps counted
    held_out: list[Example]
    units: dict[str, int]  # that were not held out, by memory
    record: Callable[[Path], None]  # notes in a model's folder what it was trained on


@dataclass(frozen=True)
class Teacher:
    folder: Path
    replaces: Distilled
    work: Path  # where its translations are kept


def in_memory(corpus: Corpus, start: Start, formatter: Formatter) -> TrainingData:
    examples = {name: built for name, built in corpus.training(formatter.vocabulary).items() if built}
    _require_examples(len(examples))
    units = {split.memory: len(split.training) for split in corpus.splits}
    recipe = _with_steps(start.recipe, units, corpus)

    def record(folder: Path) -> None:
        sources = (unit.source.text for split in corpus.splits for unit in split.training)
        record_sources(folder, sources, start.origin)

    course = Curriculum(examples, formatter, recipe, start.config.target)
    return TrainingData(course, recipe, corpus.held_out(formatter.vocabulary), units, record)


def on_disk(
    corpus: Corpus,
    start: Start,
    formatter: Formatter,
    preparation: Preparation,
    teacher: Teacher | None,
    display: Display,
) -> TrainingData:
    shelf, held_out = preparation.shelves(formatter.vocabulary)
    _require_examples(len(shelf))
    units, recipe = shelf.label["units"], start.recipe
    if recipe.examples:
        steps = plan(shelf.index, recipe, corpus.processes.count * recipe.accumulate)
        recipe = replace(recipe, steps=sum(1 for _ in steps))
    recipe = _with_steps(recipe, units, corpus)
    if teacher:
        display.begin("Translating the examples with the teacher")
        shelf = _distilled(shelf, teacher, recipe, corpus)

    def record(folder: Path) -> None:
        record_sources(folder, (), preparation.folder, start.origin)

    return TrainingData(
        Epochs(shelf, formatter, recipe, start.config.target), recipe, [*held_out], units, record
    )


def _with_steps(recipe: Recipe, units: dict[str, int], corpus: Corpus) -> Recipe:
    """By default, about two passes over a small memory."""
    batches = max(20, min(2500, sum(units.values()) // 7))
    return replace(
        recipe, steps=recipe.steps or max(1, batches // (corpus.processes.count * recipe.accumulate))
    )


def _require_examples(found: int) -> None:
    if not found:
        raise UserError("too_few_units", "No unit can be trained on: all are too long or have wrong codes.")


def _distilled(shelf: Dataset, teacher: Teacher, recipe: Recipe, corpus: Corpus) -> Dataset:
    """It keeps the token counts of people's translations, and so the batches of the other systems."""
    processes = corpus.processes
    steps = plan(shelf.index, recipe, processes.count * recipe.accumulate)
    seen = drawn(islice(steps, recipe.steps), len(shelf))
    label = {"teacher": digest(teacher.folder), "replaces": teacher.replaces, "of": shelf.label}
    label["seen"] = hashlib.sha256(seen.tobytes()).hexdigest()
    if Dataset.exists(teacher.work) and label.items() <= (done := Dataset(teacher.work)).label.items():
        return done
    processes.wait()
    runtime = load_runtime(read_config(teacher.folder), teacher.folder, processes.device)
    writer, starts = DatasetWriter(teacher.work, label, processes), range(0, len(shelf), _DISTILLED_CHUNK)
    for chunk, first in enumerate(tqdm(starts, desc="Distilling", leave=False, disable=corpus.quiet)):
        if writer.wants(chunk):
            part = slice(first, first + _DISTILLED_CHUNK)
            examples = [shelf[at] for at in range(len(shelf))[part]]
            examples = distil(runtime, examples, seen[part], teacher.replaces != "references")
            writer.write(chunk, examples, shelf.index[part])
    return writer.finish(len(starts))
