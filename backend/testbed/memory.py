"""Evaluates repair on a user's own memory."""

from collections.abc import Sequence

from backend.errors import UserError
from backend.learning.examples import split_memory
from backend.suggestion import DECODERS
from backend.testbed.directions import mixture
from backend.testbed.exposure import leak_warning, learnt_from, trained_memories, trained_on
from backend.testbed.findings import counted, gain, verdict
from backend.testbed.holdout import Holdout, Period
from backend.testbed.labels import labelled, slice_label
from backend.testbed.repairers import COPY, Repairer
from backend.testbed.repairing import Bench, unaided
from backend.testbed.report import Report
from backend.testbed.scoring import METRICS, Score, Scorer
from backend.testbed.tables import method, score_plots, score_table
from backend.testbed.testset import ALL
from nat_core.evaluation.significance import MIN_SEGMENTS
from tm_store import Pair, Store


def only_pair(store: Store, memory: str) -> Pair:
    pairs = store.pairs(memory)
    if len({pair.base for pair in pairs}) != 1:
        held = ", ".join(map(str, pairs)) or "no units"
        raise UserError("bad_language", f"The memory {memory!r} holds {held}. Give --from and --to.")
    return pairs[0] if len(pairs) == 1 else pairs[0].base


def evaluate_memory(
    store: Store,
    memory: str,
    bench: Bench,
    sample: int | None = None,
    period: Period | None = None,
    by: Sequence[str] = (),
    metrics: Sequence[str] = METRICS,
) -> Report:
    keys = {key.strip() for crossed in by for key in crossed.split(",")}
    period = period or ("year" if "period" in keys else None)
    holdout = Holdout(store, split_memory(store, memory, bench.pair), bool(keys & {"direction", "origlang"}))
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
    exposures = [_exposure(repairer, holdout, period) for repairer in bench.repairers]
    return Report(
        title,
        [score.to_wire() for score in scores],
        [score_table("Tested units that have a fuzzy match", labelled(scores, bench.repairers))],
        plots,
        [*_findings(scores, bench.repairers), _coverage(holdout), *_passed_over(holdout)],
        [*(words for words, doubtful in exposures if doubtful), *mixed],
        [
            _protocol(period),
            "A close match is over 60% similar to the source, and a fair one 40% to 60%.",
            *map(_maker, bench.repairers),
            *(words for words, doubtful in exposures if not doubtful),
            *method(scores),
        ],
        next((verdict(score) for score in scores if score.differences), "inconclusive"),
    )


def _drawn(holdout: Holdout, sample: int | None, repairers: Sequence[Repairer]) -> Holdout:
    """Leaves out what a model has learnt, unless that leaves too few to tell. `_exposure` then warns."""
    split = holdout.split
    holdout.draw(sample, {lot for one in repairers for lot in learnt_from(one, split)})
    # A model that the user has trained is judged only on new text, however little there is.
    own = any(one.name not in DECODERS or one.listing.own for one in repairers)
    if sample is None and holdout.passed_over and len(holdout.problems) < MIN_SEGMENTS and not own:
        holdout = Holdout(holdout.store, split, holdout.reversed_too)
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
    if not repairer.usual or repairer.listing.config.back_translated:
        return repairer.description
    return f"The repairs are by {'your own' if repairer.listing.own else 'the shipped'} model."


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
