"""What a run learns from and is judged on: examples that are built in memory, or prepared ones on disk."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from tqdm import tqdm

from backend.errors import UserError
from backend.learning.corpus import Corpus
from backend.learning.job_folder import digest
from backend.learning.order import Start
from backend.learning.preparation import Preparation
from backend.learning.progress import Display
from backend.testbed.exposure import record_sources
from nat_core.encoding import Formatter
from nat_core.example import Example
from nat_core.folder import read_config
from nat_core.loading import load_runtime
from nat_core.training.curriculum import Course, Curriculum
from nat_core.training.distillation import distil, drawn
from nat_core.training.epochs import Epochs, plan
from nat_core.training.presets import Distilled
from nat_core.training.recipe import Recipe
from nat_core.training.shelf import Shelf, ShelfWriter

_DISTILLED_CHUNK = 2000


@dataclass(frozen=True)
class Material:
    course: Course
    recipe: Recipe  # with its steps counted
    held_out: list[Example]
    units: dict[str, int]  # that were not held out, by memory
    record: Callable[[Path], None]  # notes in a model's folder what it was trained on


@dataclass(frozen=True)
class Teacher:
    folder: Path
    replaces: Distilled
    work: Path  # where its translations are kept


def in_memory(corpus: Corpus, start: Start, formatter: Formatter) -> Material:
    examples = {name: built for name, built in corpus.training(formatter.vocabulary).items() if built}
    _require_examples(len(examples))
    units = {split.memory: len(split.training) for split in corpus.splits}
    recipe = _with_steps(start.recipe, units, corpus)

    def record(folder: Path) -> None:
        sources = (unit.source.text for split in corpus.splits for unit in split.training)
        record_sources(folder, sources, start.origin)

    course = Curriculum(examples, formatter, recipe, start.config.target)
    return Material(course, recipe, corpus.held_out(formatter.vocabulary), units, record)


def on_disk(
    corpus: Corpus,
    start: Start,
    formatter: Formatter,
    preparation: Preparation,
    teacher: Teacher | None,
    display: Display,
) -> Material:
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

    return Material(Epochs(shelf, formatter, recipe, start.config.target), recipe, [*held_out], units, record)


def _with_steps(recipe: Recipe, units: dict[str, int], corpus: Corpus) -> Recipe:
    """By default, about two passes over a small memory."""
    batches = max(20, min(2500, sum(units.values()) // 7))
    return replace(
        recipe, steps=recipe.steps or max(1, batches // (corpus.processes.count * recipe.accumulate))
    )


def _require_examples(found: int) -> None:
    if not found:
        raise UserError("too_few_units", "No unit can be trained on: all are too long or have wrong codes.")


def _distilled(shelf: Shelf, teacher: Teacher, recipe: Recipe, corpus: Corpus) -> Shelf:
    """It keeps the token counts of people's translations, and so the batches of the other systems."""
    processes = corpus.processes
    steps = plan(shelf.index, recipe, processes.count * recipe.accumulate)
    seen = drawn(islice(steps, recipe.steps), len(shelf))
    label = {"teacher": digest(teacher.folder), "replaces": teacher.replaces, "of": shelf.label}
    label["seen"] = hashlib.sha256(seen.tobytes()).hexdigest()
    if Shelf.exists(teacher.work) and label.items() <= (done := Shelf(teacher.work)).label.items():
        return done
    processes.wait()
    runtime = load_runtime(read_config(teacher.folder), teacher.folder, processes.device)
    writer, starts = ShelfWriter(teacher.work, label, processes), range(0, len(shelf), _DISTILLED_CHUNK)
    for chunk, first in enumerate(tqdm(starts, desc="Distilling", leave=False, disable=corpus.quiet)):
        if writer.wants(chunk):
            part = slice(first, first + _DISTILLED_CHUNK)
            examples = [shelf[at] for at in range(len(shelf))[part]]
            examples = distil(runtime, examples, seen[part], teacher.replaces != "references")
            writer.write(chunk, examples, shelf.index[part])
    return writer.finish(len(starts))
