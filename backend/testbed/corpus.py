"""Evaluates repairers on a corpus folder, by band and by domain."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from backend.errors import UserError
from backend.testbed import paper
from backend.testbed.dev_sets import BANDS, looked_up, read_dev_sets
from backend.testbed.exposure import leak_warning, trained_on
from backend.testbed.findings import comparison
from backend.testbed.repairers import COPY
from backend.testbed.repairing import Bench, unaided
from backend.testbed.report import Report, Table
from backend.testbed.scoring import METRICS, Score, Scorer
from backend.testbed.tables import cell, method, score_plots, score_table
from backend.testbed.testset import Slices, TestSet


def evaluate_corpus(
    folder: Path,
    bench: Bench,
    domains: Sequence[str] = (),
    sample: int | None = None,
    as_published: bool = False,
    metrics: Sequence[str] = METRICS,
) -> Report:
    """`as_published` follows the TM-LevT paper, in place of measuring what a translator would get."""
    problems = read_dev_sets(folder, bench.pair, domains, sample)
    if as_published:
        problems = [problem for problem in problems if problem.metadata["band"] in paper.BANDS]
        bench = replace(bench, repairers=[one.unguarded() for one in bench.repairers], without_match=True)
        if not problems:
            raise UserError("empty_test_set", f"No segment of {folder} has a match, as the paper's all do.")
    else:
        problems = looked_up(folder, bench.pair, problems)
    test_set = bench.test_set(str(folder), problems)
    scorer, bands = Scorer(test_set, bench.outputs(problems), metrics), test_set.slices("band")
    # With no match to copy, a gain over the raw match would mean nothing.
    matched = {name: bands[name] for name in (f"band={band}" for band in paper.BANDS) if name in bands}
    scores = [
        score
        for name in bands
        for score in scorer.scores({name: bands[name]}, COPY if name in matched else None)
    ]
    by_domain = scorer.scores(
        {name: at for name, at in test_set.slices("domain", "band,domain").items() if name not in bands}
    )
    sources = [case.source for case in test_set.cases]
    seen = [(repairer, trained_on(repairer, sources)) for repairer in bench.repairers]
    report = Report(
        f"Repair on the corpus {folder.resolve().name}",
        [score.to_wire() for score in (*scores, *by_domain)],
        [score_table("By band", scores), _domain_table(test_set, by_domain)],
        [
            *score_plots("BLEU by band", scores),
            *score_plots("Unrelated tokens copied from the match", scores, "unrelated"),
        ],
        _findings(scorer, bench, matched),
        [leak_warning(repairer, count, len(sources)) for repairer, count in seen if count],
        [
            paper.PROTOCOL if as_published else "Matches are looked up in each domain's memory.",
            *([f"A sample: at most {sample:,} segments of each band of each domain."] if sample else []),
            *(repairer.description for repairer in bench.repairers),
            *method(scores),
        ],
    )
    return paper.beside_the_paper(report, scorer, scores, matched) if as_published else report


def _domain_table(test_set: TestSet, scores: Sequence[Score]) -> Table:
    domains = sorted(set(test_set.values("domain")))
    cells = {(score.slice, score.system): cell(score, "bleu") for score in scores}
    rows = [
        [band, system, *(cells.get((f"band={band},domain={domain}", system), "-") for domain in domains)]
        for band in BANDS
        if band in test_set.values("band")
        for system in dict.fromkeys(score.system for score in scores)
    ]
    return Table("BLEU by domain", ["Band", "System", *domains], rows, labels=2)


def _findings(scorer: Scorer, bench: Bench, matched: Slices) -> list[str]:
    findings = []
    for band, positions in matched.items():
        for name in (repairer.name for repairer in bench.repairers):
            for baseline in (COPY, unaided(name))[: 1 + bench.without_match]:
                words = comparison(scorer.score(name, band, positions, baseline))
                findings.append(f"On {band.removeprefix('band=')} matches, {words}")
    return findings
