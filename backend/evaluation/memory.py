"""Evaluates repair on a user's own memory."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from backend.decoders import DECODERS
from backend.errors import UserError
from backend.evaluation.exposure import leak_warning, learnt_from, trained_memories, trained_on
from backend.evaluation.labels import labelled, slice_label
from backend.evaluation.lexicons import KnownUnits
from backend.evaluation.repairers import COPY, Bench, Problem, Repairer, unaided
from backend.evaluation.report import Report, method, score_plots, score_table
from backend.evaluation.scoring import METRICS, Score, Scorer, counted, gain, verdict
from backend.evaluation.split import Split, fingerprint, lot, split_memory
from backend.evaluation.testset import ALL, direction, mixture, plain_language
from backend.repair.request import CONSULTED
from backend.repair.segmenting import MIN_SIMILARITY
from backend.repair.service import best_first
from backend.schemas import Period
from nat_core.evaluation.metrics import MIN_SEGMENTS
from nat_core.evaluation.scores import band
from tm_store.memory.store import Store
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment
from tm_store.text.unit import Match, Unit, original_language

ENOUGH = 300  # segments with a fuzzy match, at which a test of no given size stops
MAX_TRIED = 3000  # in looking for those
PERIOD_SAMPLE = 100
MAX_PERIODS = 24  # the latest ones
_MOST_FOLDS = 10


def find_matches(
    store: Store, source: Segment, memory: str, pair: Pair, hidden: Collection[int] = ()
) -> list[Match]:
    """The matches that a translator would be offered, if the memory lacked the `hidden` units."""
    return best_first(store.nearest(source, [memory], pair, CONSULTED, MIN_SIMILARITY, hidden))


@dataclass
class Holdout:
    """Draws test problems from a memory, with matches that cannot give the answer away.

    Only units with a fuzzy match are problems: repair has nothing to do for the others.
    """

    store: Store
    split: Split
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
            twins[lot(unit)].add(unit.id)
        unseen = _first((unit for unit in units if lot(unit) not in learnt), sample or MAX_TRIED)
        seen = _first((unit for unit in units if lot(unit) in learnt), sample - len(unseen) if sample else 0)
        for unit in (*unseen, *seen):
            self._add([unit], twins[lot(unit)], {}, KnownUnits())
            if sample is None and len(self.problems) == ENOUGH:
                break
        self.passed_over = sum(drawn in learnt for drawn in twins) - len(seen)
        # Each fold's lexicon lacks its tested units, which are a twentieth of the memory, or else a tenth.
        folds = min(_MOST_FOLDS, 1 + 20 * len(self.problems) // max(1, len(units)))
        for fold in range(folds):
            problems = self.problems[fold::folds]
            tested = {fingerprint(problem.source.text) for problem in problems}
            known = KnownUnits(unit for unit in units if lot(unit) not in tested)
            self.problems[fold::folds] = [replace(problem, known=known) for problem in problems]

    def draw_by(self, period: Period, sample: int | None) -> None:
        """Tests each period's units against those that were last changed in an earlier period."""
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
            known = KnownUnits(unit for unit in units if unit.id not in hidden)
            self._add(_first(tested[name], sample or PERIOD_SAMPLE), hidden, {"period": name}, known)

    def _units(self) -> list[Unit]:
        return [*self.split.training, *self.split.held_out]

    def _add(
        self, units: Sequence[Unit], hidden: Collection[int], metadata: dict[str, str], known: KnownUnits
    ) -> None:
        pair = self.split.pair
        self.tried += len(units)
        for unit in units:
            matches = find_matches(self.store, unit.source, self.split.memory, pair, hidden)
            if any(match.similarity == 1 for match in matches):
                self.repeated += 1
            elif matches:
                original = original_language(unit)
                about = {
                    "band": "close" if matches[0].variant else band(matches[0].similarity),
                    "origlang": plain_language(original),
                    "direction": direction(original, pair.source, pair.target),
                }
                self.problems.append(Problem(unit.source, unit.target.text, matches, about | metadata, known))


def _first(units: Iterable[Unit], count: int) -> list[Unit]:
    """The first in the order of holding out. For each source, its newest forward unit stands for all."""
    by_lot = {lot(unit): unit for unit in sorted(units, key=lambda unit: (not unit.reversed, unit.revision))}
    return [unit for _, unit in sorted(by_lot.items())[:count]]


def _name(date: datetime, period: Period) -> str:
    part = {"year": "", "quarter": f"-Q{(date.month + 2) // 3}", "month": f"-{date.month:02}"}[period]
    return f"{date.year:04}{part}"


def evaluate_memory(
    store: Store,
    memory: str,
    bench: Bench,
    sample: int | None = None,
    period: Period | None = None,
    by: Sequence[str] = (),
    metrics: Sequence[str] = METRICS,
) -> Report:
    """Reports what each repairer gains over the raw match, on a sample of units or period by period."""
    keys = {key.strip() for crossed in by for key in crossed.split(",")}
    period = period or ("year" if "period" in keys else None)
    holdout = Holdout(store, split_memory(store, memory, bench.pair))
    if period:
        holdout.draw_by(period, sample)
    else:
        holdout = _drawn(holdout, sample, bench.repairers)
    title = f"Repair on the memory {memory}, {bench.pair}"
    if not holdout.problems:
        finding = (
            f"There is nothing to measure: of {counted(holdout.tried, 'tested unit')}, none has a fuzzy "
            "match to repair. Evaluate again when the memory has grown."
        )
        return Report(title, [], findings=[finding, *_passed_over(holdout)], verdict="inconclusive")
    test_set = bench.test_set(f"The memory {memory!r}", holdout.problems)
    mixed = mixture(test_set)
    cuts = [*dict.fromkeys(["band", *(["period"] if period else []), *(["direction"] if mixed else []), *by])]
    slices = test_set.slices(*cuts)
    scores = Scorer(test_set, bench.outputs(holdout.problems), metrics).scores(slices, COPY)
    plots = []
    for cut in cuts:
        names = test_set.slices(cut).keys() - ({ALL} if cut != "band" else set())
        drawn = labelled([score for score in scores if score.slice in names], bench.repairers)
        plots += score_plots(f"BLEU by {cut.replace('origlang', 'original language')}", drawn)
    exposures = [_exposure(repairer, holdout, period) for repairer in bench.repairers if repairer.info]
    return Report(
        title,
        [score.to_wire() for score in scores],
        [score_table("Tested units that have a fuzzy match", labelled(scores, bench.repairers))],
        plots,
        [*_findings(scores, bench.repairers), _coverage(holdout), *_passed_over(holdout)],
        [*(words for words, doubtful in exposures if doubtful), *mixed],
        [
            _protocol(period),
            "A close match is over 60% similar to the source, or scores 95 or more; a fair one, 40% to 60%.",
            *map(_maker, bench.repairers),
            *(words for words, doubtful in exposures if not doubtful),
            *method(scores),
        ],
        next((verdict(score) for score in scores if score.differences), "inconclusive"),
    )


def _drawn(holdout: Holdout, sample: int | None, repairers: Sequence[Repairer]) -> Holdout:
    """Leaves out what a model has learnt, unless that leaves too few to tell. `_exposure` then warns."""
    split = holdout.split
    holdout.draw(sample, {known for one in repairers for known in learnt_from(one, split)})
    # A model that the user has trained is judged only on new text, however little there is.
    own = any(one.name not in DECODERS or one.info.own for one in repairers if one.info)
    if sample is None and holdout.passed_over and len(holdout.problems) < MIN_SEGMENTS and not own:
        holdout = Holdout(holdout.store, split)
        holdout.draw(None)
    return holdout


def _findings(scores: Sequence[Score], repairers: Sequence[Repairer]) -> list[str]:
    whole = {score.system: score for score in scores if score.slice == ALL}
    findings = []
    for repairer in repairers:
        name = repairer.name
        findings += gain(whole[name], whole[COPY], "Repair" if len(repairers) == 1 else repairer.title)
        sliced = (score for score in scores if score.system == name and score.slice != ALL)
        if harmed := [slice_label(score.slice) for score in sliced if verdict(score) == "worse"]:
            findings.append(f"It does worse than the raw match on: {'; '.join(harmed)}.")
        if scratch := whole.get(unaided(name)):
            findings.append(f"Given no match, the same model scores {scratch.figures['bleu']:.1f} BLEU.")
    return findings


def _coverage(holdout: Holdout) -> str:
    repeated = f", and {holdout.repeated:,} repeat a source that it had" if holdout.repeated else ""
    return (
        f"Of {counted(holdout.tried, 'tested unit')}, {len(holdout.problems):,} "
        f"({len(holdout.problems) / holdout.tried:.0%}) have a fuzzy match in the memory{repeated}."
    )


def _passed_over(holdout: Holdout) -> list[str]:
    words = f"The test leaves out {counted(holdout.passed_over, 'unit')} that the model was trained on."
    return [words] if holdout.passed_over else []


def _maker(repairer: Repairer) -> str:
    if not repairer.usual or (repairer.info and repairer.info.config.back_translated):
        return repairer.description
    if not repairer.info:
        return "The repairs are by rules and the memory's own fragments, since this pair has no model."
    return f"The repairs are by {'your own' if repairer.info.own else 'the shipped'} model."


def _protocol(period: Period | None) -> str:
    if period:
        return f"Each {period}'s units are matched only against units last changed before that {period}."
    return "Each unit is matched against the rest of the memory, less any unit with the same source."


def _exposure(repairer: Repairer, holdout: Holdout, period: Period | None) -> tuple[str, bool]:
    """What the model knows of the test, and whether that is a reason for doubt."""
    split, sources = holdout.split, [problem.source.text for problem in holdout.problems]
    model, seen = repairer.model_title, trained_on(repairer, sources)
    if seen:
        return leak_warning(repairer, seen, len(sources)), True
    units = trained_memories(repairer).get(split.memory)
    if seen is None and units is not None:
        held_out = {unit.source.text for unit in split.held_out}
        # The trainer holds out fewer sources of a larger memory, so a smaller one may hold out learnt ones.
        if units > len(split.training) or not held_out.issuperset(sources):
            return f"{model} was trained on a memory of this name, and may have learnt these segments.", True
    learnt = period and trained_on(repairer, [unit.source.text for unit in split.training])
    # Any memory shares a few short sources with any model.
    if period and (units is not None or (learnt or 0) > len(split.training) / 2):
        return f"{model} was trained on this memory, so it knows the wording of later periods.", True
    if units is not None:
        return f"{model} was trained on a memory of this name, but not on the test segments.", False
    if seen is None:
        return f"{model} has no record of its training segments; its memories had other names.", False
    return f"{model} has no test segment in the record of its training.", False
