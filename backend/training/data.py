"""The one way from memories to a run's examples.

A `Corpus` streams the memories' units. A `Preparation` finds their matches, and writes the examples to
disk as datasets. `training_data` puts the recipe's sampler on those.
"""

import hashlib
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from backend.errors import UserError
from backend.evaluation.exposure import record_sources
from backend.evaluation.split import Split, hold_out
from backend.models.scopes import Scope, existing_memories, identify, write_scope
from backend.training.config import Start
from backend.training.examples import build_examples
from backend.training.job_folder import digest
from backend.training.progress import Display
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
from tm_store.text.language_records import Language
from tm_store.text.languages import Pair
from tm_store.text.unit import Unit

_CHUNK = 1000  # units; a kill loses no more for each process
_DISTILLED_CHUNK = 2000


class _Survey(NamedTuple):
    """What one pass over a memory finds."""

    split: Split  # with no training units in it
    units: int  # that are not held out
    revisions: int  # their sum, which changes when a unit does
    last_id: int


class Corpus:
    """The units of a run's memories. Only the held-out ones are ever held in memory."""

    def __init__(
        self,
        store: Store,
        memories: Sequence[str],
        pair: Pair,
        back_translated: Sequence[str] = (),
        most: int | None = None,
        most_held_out: int | None = None,
    ) -> None:
        """With `most`, no more than that many units of each memory are trained on, evenly spread.

        With `most_held_out`, no more than that many of each are scored. The others stay out of training.
        """
        self.store, self.pair, self.most, self.most_held_out = store, pair, most, most_held_out
        self.memories, self.back_translated = sorted(set(memories)), sorted(set(back_translated))

    @cached_property
    def _surveys(self) -> dict[str, _Survey]:
        return {memory: self._survey(memory) for memory in (*self.memories, *self.back_translated)}

    @property
    def splits(self) -> list[Split]:
        return [survey.split for survey in self._surveys.values()]

    def sizes(self) -> dict[str, Any]:
        """Counts of the units, which also tell whether a memory has changed."""
        surveys = self._surveys.items()
        return {
            "units": {memory: len(range(0, one.units, self._stride(one))) for memory, one in surveys},
            "revisions": {memory: one.revisions for memory, one in surveys},
            "held_out": sum(len(split.held_out) for split in self.splits),
        }

    def training_units(self, split: Split) -> Iterator[Unit]:
        """Streams a memory's units, less those that are held out or were added after that was decided."""
        survey, units = self._surveys[split.memory], self.store.units(split.memory, self.pair)
        kept = (unit for unit in units if unit.id not in split.excluded and unit.id <= survey.last_id)
        return islice(kept, 0, None, self._stride(survey))

    def all_training_units(self) -> Iterator[Unit]:
        return (unit for split in self.splits for unit in self.training_units(split))

    def held_out(self, vocabulary: Vocabulary, processes: Processes) -> list[Example]:
        """The held-out units as examples. The memories take turns, so any first part is a fair sample."""
        built = []
        for split in self.splits:
            share = split.held_out[processes.rank :: processes.count]
            own = [[*build_examples(self.store, split, [unit], vocabulary.covers)] for unit in share]
            built.append([example for examples in processes.gather(own) for example in examples])
        return [example for turn in zip_longest(*built) for example in turn if example]

    def _survey(self, memory: str) -> _Survey:
        units = revisions = last_id = 0

        def counted() -> Iterator[Unit]:
            nonlocal units, revisions, last_id
            for unit in self.store.units(memory, self.pair):
                units, revisions, last_id = units + 1, revisions + unit.revision, max(last_id, unit.id)
                yield unit

        split = hold_out(memory, self.pair, counted())
        if memory in self.back_translated:
            split = Split(memory, self.pair, [], [], frozenset())  # A machine's source is no fair test.
        split = replace(split, held_out=split.held_out[: self.most_held_out])
        return _Survey(split, units - len(split.excluded), revisions, last_id)

    def _stride(self, survey: _Survey) -> int:
        return max(1, math.ceil(survey.units / self.most)) if self.most else 1


class Preparation:
    """Writes a corpus's examples to a folder, once, with the work shared among the processes."""

    def __init__(
        self, corpus: Corpus, folder: Path, processes: Processes, display: Display, trusted: bool = False
    ) -> None:
        """With `trusted`, a finished folder is read as it is, even if its memories have changed or gone."""
        self._corpus, self.folder, self._processes, self._display = corpus, folder, processes, display
        self._training, self._held_out = folder / "training", folder / "held-out"
        self._trusted = trusted and Dataset.exists(self._training)
        named = [*corpus.memories, *corpus.back_translated]
        self._scope = Scope(identify(named, existing_memories(corpus.store)))
        self._named = {
            "pair": str(corpus.pair),
            "memories": corpus.memories,
            "back-translated memories": corpus.back_translated,
        }

    def held_out_units(self) -> int:
        """How many units are held out, which is known before any match is sought."""
        if not self._trusted:
            return int(self._corpus.sizes()["held_out"])
        held_out = Dataset(self._held_out)
        return int(held_out.label.get("held_out", len(held_out)))

    def write_backbone(self, folder: Path, sizes: blank.Sizes) -> None:
        """Writes an untrained backbone. Its vocabulary is kept with the examples, which fit no other."""
        pieces = self.folder / f"pieces-{_digest([self._named, sizes.vocabulary_size])}.model"
        if self._trusted and not pieces.is_file():
            self._check(self._named | {"vocabulary": None})
        self._processes.wait()
        if self._processes.leads:
            if not pieces.is_file():
                self._require_units()
                self._display.begin("Learning a vocabulary")
                units = self._corpus.all_training_units()
                texts = (side.text for unit in units for side in (unit.source, unit.target))
                write_whole(pieces, blank.learn_pieces(texts, sizes.vocabulary_size))
            blank.write(folder, sizes, pieces.read_bytes())
        self._processes.wait()

    def datasets(self, vocabulary: Vocabulary) -> tuple[Dataset, Dataset]:
        """The examples to train on and those that are held out, which it writes unless they are there."""
        label: dict[str, Any] = self._named | {"vocabulary": _digest(sorted(vocabulary.pieces.items()))}
        label |= {
            "--units-per-memory": self._corpus.most,
            "--held-out-per-memory": self._corpus.most_held_out,
        }
        if self._trusted:
            self._check(label)
        else:
            self._require_units()
            label |= self._corpus.sizes()
        if Dataset.exists(self._training) and not self._differences(label):
            self._display.say(f"Reading the examples that were prepared in {self.folder}.")
        else:
            self._display.begin("Finding each unit's matches")
            self._processes.wait()  # All must have looked before the first one clears the folder.
            self._write(label, vocabulary)
        return Dataset(self._training), Dataset(self._held_out)

    def _require_units(self) -> None:
        if not any(self._corpus.sizes()["units"].values()):
            raise UserError("too_few_units", f"The memories have no {self._corpus.pair} unit to train on.")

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

    def _write(self, label: dict[str, Any], vocabulary: Vocabulary) -> None:
        corpus, processes = self._corpus, self._processes
        # The training dataset loses its label first and gets it last, so it vouches for the whole folder.
        training = DatasetWriter(self._training, label, processes)
        if processes.leads:
            write_scope(self.folder, self._scope)
            record_sources(self.folder, (unit.source.text for unit in corpus.all_training_units()))
        held_out = DatasetWriter(self._held_out, label, processes)
        examples = corpus.held_out(vocabulary, processes)
        if held_out.wants(0):
            held_out.write(0, examples, measure(examples, vocabulary))
        held_out.finish([1])
        chunk, ends = 0, []
        with self._display.bar("Matching", "units", sum(label["units"].values())) as bar:
            for split in corpus.splits:
                units, synthetic = corpus.training_units(split), split.memory in corpus.back_translated
                while some := [*islice(units, _CHUNK)]:
                    if training.wants(chunk):
                        counted = self._display.count(bar, some)
                        examples = [*build_examples(corpus.store, split, counted, vocabulary.covers)]
                        training.write(chunk, examples, measure(examples, vocabulary, synthetic))
                    else:
                        bar.advance(len(some))
                    chunk += 1
                ends.append(chunk)
        training.finish(ends)


def _digest(values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class TrainingData:
    """What a run learns from, and is validated on."""

    sampler: Sampler
    recipe: Recipe  # with its steps counted
    held_out: list[Example]
    units: dict[str, int]  # that were not held out, by memory
    folder: Path  # of the datasets, with the record of their memories and sources


@dataclass(frozen=True)
class Teacher:
    """A model whose translations take the place of people's."""

    folder: Path
    replaces: Distilled
    work: Path  # where its translations are kept


def training_data(
    preparation: Preparation,
    start: Start,
    vocabulary: Vocabulary,
    teacher: Teacher | None,
    processes: Processes,
    display: Display,
) -> TrainingData:
    """Prepares the examples, counts the run's steps, and puts the recipe's sampler on them."""
    dataset, held_out = preparation.datasets(vocabulary)
    if not len(dataset):
        raise UserError("too_few_units", "No unit can be trained on: all are too long or have wrong codes.")
    units, config = dataset.label["units"], start.model_config
    recipe = replace(start.recipe, steps=_steps(dataset, start.recipe, processes))
    if teacher:
        display.begin("Translating the examples with the teacher")
        dataset = _distilled(dataset, teacher, recipe, processes, display)
    formatter = Formatter(vocabulary, config.task, config.source_diff)
    facts = Language.of(config.source), Language.of(config.target)
    sampler = (Epochs if recipe.prepared else Curriculum)(dataset, formatter, recipe, config.target, facts)
    return TrainingData(sampler, recipe, [*held_out], units, preparation.folder)


def _steps(dataset: Dataset, recipe: Recipe, processes: Processes) -> int:
    """The length of the run: as the recipe has it, or else about two passes over a small memory."""
    per_step = processes.count * recipe.accumulate
    if recipe.examples:
        return sum(1 for _ in plan(dataset.index, recipe, per_step))
    batches: int = max(20, min(2500, sum(dataset.label["units"].values()) // 7))
    return recipe.steps or max(1, batches // per_step)


def _distilled(
    dataset: Dataset, teacher: Teacher, recipe: Recipe, processes: Processes, display: Display
) -> Dataset:
    """The dataset in the teacher's words. It keeps people's token counts, and so other systems' batches."""
    steps = plan(dataset.index, recipe, processes.count * recipe.accumulate)
    seen = drawn(islice(steps, recipe.steps), len(dataset))
    label = {"teacher": digest(teacher.folder), "replaces": teacher.replaces, "of": dataset.label}
    label["seen"] = hashlib.sha256(seen.tobytes()).hexdigest()
    if Dataset.exists(teacher.work) and label.items() <= (done := Dataset(teacher.work)).label.items():
        return done
    processes.wait()
    runtime = load_runtime(read_config(teacher.folder), teacher.folder, processes.device)
    writer, starts = DatasetWriter(teacher.work, label, processes), range(0, len(dataset), _DISTILLED_CHUNK)
    with display.bar("Distilling", "chunks", len(starts)) as bar:
        for chunk, first in enumerate(bar.track(starts)):
            if writer.wants(chunk):
                part = slice(first, first + _DISTILLED_CHUNK)
                examples = [dataset[at] for at in range(len(dataset))[part]]
                examples = distil(runtime, examples, seen[part], teacher.replaces != "references")
                writer.write(chunk, examples, dataset.index[part])
    return writer.finish([len(starts)])
