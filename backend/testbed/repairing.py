"""Puts test segments and their matches through repairers, by the path that serves translators."""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from backend.batch.job import Progress
from backend.errors import UserError
from backend.models import Loaded
from backend.repair.repair import Repair
from backend.suggester import run
from backend.suggestion import Event, Request
from backend.testbed.repair_cache import RepairCache, Repaired
from backend.testbed.repairers import COPY, Repairer
from backend.testbed.testset import Case, Output, TestSet
from tm_store import Match, Pair, Segment

Decoded = list[tuple[Repair, list[Event]]]  # each finished repair, with its edits

_CHUNK = 48  # segments between two reports of progress, and two writes to the cache


@dataclass(frozen=True)
class Problem:
    source: Segment
    reference: str
    matches: Sequence[Match]  # the one to repair comes first
    metadata: Mapping[str, str] = field(default_factory=dict)

    @property
    def match(self) -> str:
        return self.matches[0].unit.target.text if self.matches else ""

    @property
    def key(self) -> str:
        """Equal for problems that a repairer cannot tell apart."""
        matches = [
            (m.unit.source.to_wire(), m.unit.target.to_wire(), m.similarity, m.score) for m in self.matches
        ]
        return hashlib.sha256(json.dumps([self.source.to_wire(), matches]).encode()).hexdigest()[:32]


def _decode_here(requests: Sequence[Request], model: Loaded) -> Decoded:
    repairs = [Repair(request, request.found or (), lambda: model) for request in requests]
    edits = {repair: [*repair.settled_events()] for repair in repairs}
    for repair, edit in run(repairs):
        edits[repair].append(edit)
    return [*edits.items()]


@dataclass(frozen=True)
class Bench:
    """How problems are to be run."""

    pair: Pair
    repairers: Sequence[Repairer]
    without_match: bool = False  # each repairer also translates from scratch
    cache: Path | None = None
    progress: Progress = lambda _done, _total: None
    decode: Callable[[Sequence[Request], Loaded], Decoded] = _decode_here  # a server has its scheduler

    def test_set(self, name: str, problems: Sequence[Problem]) -> TestSet:
        cases = [Case(one.source.text, one.reference, one.metadata, one.match) for one in problems]
        return TestSet(name, cases, self.pair.source, self.pair.target)

    def outputs(self, problems: Sequence[Problem]) -> list[Output]:
        """The raw matches come first. One model is in memory at a time."""
        bare = [replace(problem, matches=()) for problem in problems] if self.without_match else []
        keys = [self._key(problem) for problem in (*problems, *bare)]
        distinct = dict(zip(keys, (*problems, *bare), strict=True))
        outputs = [Output(COPY, [problem.match for problem in problems])]
        for number, repairer in enumerate(self.repairers):
            stored = RepairCache(self.cache, repairer)
            for left in self._fill(stored, distinct, repairer):
                self.progress((number + 1) * len(distinct) - left, len(self.repairers) * len(distinct))
            repairs = [stored.known[key] for key in keys]
            outputs.append(_output(repairer.name, repairs[: len(problems)]))
            if bare:
                outputs.append(_output(unaided(repairer.name), repairs[len(problems) :]))
        return outputs

    def _key(self, problem: Problem) -> str:
        return f"{self.pair} {problem.key}"

    def _fill(
        self, stored: RepairCache, problems: Mapping[str, Problem], repairer: Repairer
    ) -> Iterator[int]:
        """Yields how many are still to do."""
        wanted = [key for key in problems if key not in stored.known]
        wanted.sort(key=lambda key: len(problems[key].source.text))  # Like lengths batch best.
        model = cache(repairer.load)
        yield len(wanted)
        while wanted:
            chunk, wanted = wanted[:_CHUNK], wanted[_CHUNK:]
            repairs = self._repair([problems[key] for key in chunk], repairer, model)
            stored.add(dict(zip(chunk, repairs, strict=True)))
            yield len(wanted)

    def _repair(
        self, problems: Sequence[Problem], repairer: Repairer, model: Callable[[], Loaded]
    ) -> list[Repaired]:
        decoder = repairer.decoder
        requests = [
            Request(one.source, self.pair, decoder=decoder, priority="batch", found=tuple(one.matches))
            for one in problems
        ]
        decoded = self.decode(requests, model())
        if any(repair.decoder != decoder for repair, _ in decoded):
            raise UserError("bad_request", f"{repairer.listing.name} cannot use the {decoder} decoder.")
        return [
            Repaired(repair.suggestion().target.text, max((edit["round"] for edit in edits), default=0))
            for repair, edits in decoded
        ]


def unaided(system: str) -> str:
    return f"{system}, no match"


def _output(system: str, repairs: Sequence[Repaired]) -> Output:
    return Output(system, [repair.text for repair in repairs], [repair.rounds for repair in repairs])
