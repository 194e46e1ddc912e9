"""Test problems from a user's own memory, whose matches cannot give the answer away."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Literal

from backend.errors import UserError
from backend.learning.examples import Split
from backend.repair.sentences import MIN_SIMILARITY
from backend.suggester import best_first
from backend.suggestion import VOTERS
from backend.testbed.directions import direction, plain_language
from backend.testbed.exposure import fingerprint
from backend.testbed.repairing import Problem
from nat_core.evaluation.scores import band
from tm_store import Match, Pair, Segment, Store, Unit
from tm_store.origin import original_language

Period = Literal["year", "quarter", "month"]

ENOUGH = 300  # segments with a fuzzy match, at which a test of no given size stops
MAX_TRIED = 3000  # in looking for those
PERIOD_SAMPLE = 100
MAX_PERIODS = 24  # the latest ones


def find_matches(
    store: Store, source: Segment, memory: str, pair: Pair, hidden: Collection[int] = ()
) -> list[Match]:
    """As a translator would be offered them, if the memory lacked the `hidden` units."""
    return best_first(store.nearest(source, [memory], pair, VOTERS, MIN_SIMILARITY, hidden))


@dataclass
class Holdout:
    """Only units with a fuzzy match are problems: repair has nothing to do for the others."""

    store: Store
    split: Split
    reversed_too: bool = False  # whether units of the opposite pair are turned round and tested as well
    problems: list[Problem] = field(default_factory=list)
    tried: int = 0
    repeated: int = 0  # of those tried, whose source the memory had already
    passed_over: int = 0  # not tried, since a model was trained on them

    def draw(self, sample: int | None, learnt: Collection[int] = ()) -> None:
        """Tests each source against the rest of the memory, in the trainer's order of holding out.

        Sources whose fingerprints are in `learnt` are tested only to make up a `sample`.
        """
        units, twins = self._units(), defaultdict(set)
        for unit in units:
            twins[_lot(unit)].add(unit.id)
        unseen = _first((unit for unit in units if _lot(unit) not in learnt), sample or MAX_TRIED)
        seen = _first((unit for unit in units if _lot(unit) in learnt), sample - len(unseen) if sample else 0)
        for unit in (*unseen, *seen):
            self._add([unit], twins[_lot(unit)], {})
            if sample is None and len(self.problems) == ENOUGH:
                break
        self.passed_over = sum(lot in learnt for lot in twins) - len(seen)

    def draw_by(self, period: Period, sample: int | None) -> None:
        """A unit is tested in the period of its first date, and is a match only after that of its last."""
        units = self._units()
        tested, complete = defaultdict(list), {}
        for unit in units:
            if dates := sorted(filter(None, (unit.created, unit.changed))):
                tested[_name(dates[0], period)].append(unit)
                # A file that gives only the date of the last change gets that of its import as `created`.
                complete[unit.id] = _name(unit.changed or dates[0], period)
        if len(tested) < 2:
            raise UserError(
                "missing_metadata",
                f"All the units of {self.split.memory!r} date from {next(iter(tested), 'no known time')}, so "
                "there is no earlier period to match them against. Units from a file with no dates have the "
                "date of their import.",
            )
        for name in sorted(tested)[1:][-MAX_PERIODS:]:
            hidden = {unit.id for unit in units if complete.get(unit.id, name) >= name}
            self._add(_first(tested[name], sample or PERIOD_SAMPLE), hidden, {"period": name})

    def _units(self) -> list[Unit]:
        split = self.split
        units, opposite = [*split.training, *split.held_out], Pair(split.pair.target, split.pair.source)
        held = (pair.serves(opposite) for pair in self.store.pairs(split.memory))
        if self.reversed_too and any(held):
            # Its pair stays as it is, since that tells its original language.
            turned = self.store.units(split.memory, opposite)
            units += (replace(unit, source=unit.target, target=unit.source) for unit in turned)
        return units

    def _add(self, units: Sequence[Unit], hidden: Collection[int], metadata: dict[str, str]) -> None:
        pair = self.split.pair
        self.tried += len(units)
        for unit in units:
            matches = find_matches(self.store, unit.source, self.split.memory, pair, hidden)
            if any(match.similarity == 1 for match in matches):
                self.repeated += 1
            elif matches:
                original = original_language(unit)
                about = {
                    "band": band(matches[0].similarity),
                    "origlang": plain_language(original),
                    "direction": direction(original, pair.source, pair.target),
                }
                self.problems.append(Problem(unit.source, unit.target.text, matches, about | metadata))


def _lot(unit: Unit) -> int:
    return fingerprint(unit.source.text)


def _first(units: Iterable[Unit], count: int) -> list[Unit]:
    """In the trainer's order of holding out. Of the units that share a source, the newest stands for all."""
    by_lot = {_lot(unit): unit for unit in sorted(units, key=lambda unit: unit.revision)}
    return [by_lot[lot] for lot in sorted(by_lot)[:count]]


def _name(date: datetime, period: Period) -> str:
    part = {"year": "", "quarter": f"-Q{(date.month + 2) // 3}", "month": f"-{date.month:02}"}[period]
    return f"{date.year:04}{part}"
