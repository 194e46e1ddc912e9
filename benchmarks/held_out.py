"""Units that are held out of a memory file, each with its matches and the lexicon of the rest."""

import pickle
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import TypeVar

from backend.evaluation.split import fingerprint, hold_out, lot
from backend.models.loading import Model, Models
from backend.repair.parts import Part
from backend.repair.repair import Repair
from backend.repair.request import CONSULTED, Request
from backend.repair.rework import Knowledge
from backend.repair.segmenting import MAX_CHARS, MIN_SIMILARITY
from backend.repair.service import best_first, choose_model
from backend.settings import Settings
from nat_core.decoding.confidence import Outcome
from nat_core.decoding.draft import Cell
from nat_core.decoding.loop import decode_all
from nat_core.evaluation.scores import band
from tm_store.alignment.bitext import Bitext
from tm_store.alignment.lexicon import Lexicon
from tm_store.files import write_whole
from tm_store.memory.importing import import_files
from tm_store.text.languages import Pair
from tm_store.text.unit import Match, Unit

T = TypeVar("T")

HELD_OUT_SHARE = 0.1
MOST = {"close": 220, "fair": 130, "none": 15}  # cases from one memory
SMALL_SHARE = 0.12  # of the cases, which are also tried with a memory of a few units


@dataclass(frozen=True)
class Case:
    unit: Unit
    matches: Sequence[Match]
    lexicon: Lexicon
    unread: bool  # The trainer holds it out too, so no model has read it.
    small: bool = False

    @property
    def request(self) -> Request:
        return Request(self.unit.source, self.unit.pair)

    @property
    def knowledge(self) -> Knowledge:
        return Knowledge.of(self.unit.pair, self.lexicon, self.matches)

    @property
    def kept_out(self) -> bool:
        """Whether it is of the fifth that no ranker is fitted on."""
        return fingerprint(self.unit.source.text) % 5 == 0

    @property
    def band(self) -> str:
        return band(self.matches[0].similarity if self.matches else 0.0)


def cases(path: Path, cache: Path) -> list[Case]:
    """The cases of a memory file, whose folder is named after its pair. They are kept in `cache`."""
    return kept(path, cache / "cases", lambda: [*_cases(path)])


def pair_of(path: Path) -> Pair:
    return Pair.of(*path.resolve().parent.name.split("-"))


def kept(path: Path, folder: Path, make: Callable[[], T]) -> T:
    """What `make` gives for a memory file, from the folder if it has been made before."""
    saved = folder / f"{'-'.join(path.resolve().parts[-3:])}.pickle"
    if not saved.exists():
        write_whole(saved, pickle.dumps(make()))
    return pickle.loads(saved.read_bytes())


def decoded(path: Path, cache: Path, models: Models) -> Iterator[tuple[Case, Repair, Part, Outcome]]:
    """The unread cases that the model takes in one piece, each as its decoder has left it."""
    unread = [case for case in cases(path, cache) if case.unread]
    model = models.get(unread[0].unit.pair, ())
    assert isinstance(model, Model), model

    def repairs() -> dict[int, tuple[Repair, Part]]:
        made = (
            Repair(
                c.request,
                c.matches,
                choose_model(c.request, c.matches, c.knowledge, lambda: model),
                c.knowledge,
            )
            for c in unread
        )
        return {
            at: (r, part)
            for at, r in enumerate(made)
            for part in r.parts
            if [part.job] == r.jobs and part.rework
        }

    def decode() -> dict[int, tuple[list[Cell], Outcome]]:
        found = {}
        whole = repairs()
        for runtime in {repair.model.runtime for repair, _ in whole.values()}:
            jobs = {at: part.job for at, (repair, part) in whole.items() if repair.model.runtime is runtime}
            steps = decode_all(runtime, [*jobs.values()], "sequential")
            ends = (([*jobs][row], step) for row, step in steps if isinstance(step, Outcome))
            found |= {at: (jobs[at].draft.cells, outcome) for at, outcome in ends}
        return found

    found = kept(path, cache / "decoded", decode)
    for at, (repair, part) in repairs().items():
        if at in found:
            part.draft.cells, outcome = found[at]
            yield unread[at], repair, part, outcome


def _cases(path: Path) -> Iterator[Case]:
    pair, random = pair_of(path), Random(path.name)
    with (
        tempfile.TemporaryDirectory() as home,
        Settings(Path(home), f"sqlite:///{home}/m.db").open_store() as store,
    ):
        import_files(store, [path], "memory", pair)
        units = [*store.units("memory", pair)]
        unread = hold_out("memory", pair, units).excluded
        held_out = sorted((unit for unit in units if lot(unit) < HELD_OUT_SHARE * 2**32), key=lot)
        excluded = frozenset(unit.id for unit in held_out)
        rest = [unit for unit in units if unit.id not in excluded]
        lexicon, taken = _lexicon(rest), Counter[str]()
        for unit in held_out:
            matches = best_first(
                store.nearest(unit.source, ["memory"], pair, CONSULTED, MIN_SIMILARITY, excluded)
            )
            case = Case(unit, matches, lexicon, unit.id in unread)
            if taken[case.band] < MOST[case.band] and len(unit.source.text) <= MAX_CHARS:
                taken[case.band] += 1
                yield case
                if matches and random.random() < SMALL_SHARE:
                    few = matches[: random.choice((1, 1, CONSULTED))]
                    others = random.sample(rest, min(len(rest), random.choice((0, 0, 20, 150))))
                    yield Case(
                        unit, few, _lexicon([*(m.unit for m in few), *others]), case.unread, small=True
                    )


def _lexicon(units: Sequence[Unit]) -> Lexicon:
    return Lexicon([Bitext.of((unit.id, unit.source, unit.target) for unit in units)])
