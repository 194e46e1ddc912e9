"""Evaluates repairers on a folder of DOMAIN.memory.tsv and DOMAIN.dev.tsv, by band and by domain."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from backend.errors import UserError
from backend.evaluation import paper
from backend.evaluation.exposure import leak_warning, trained_on
from backend.evaluation.lexicons import KnownUnits
from backend.evaluation.memory import find_matches
from backend.evaluation.repairers import COPY, Bench, Problem, unaided
from backend.evaluation.report import Report, Table, cell, method, score_plots, score_table
from backend.evaluation.scoring import METRICS, Score, Scorer, comparison
from backend.evaluation.split import fingerprint
from backend.evaluation.testset import Slices, TestSet, read_lines
from tm_store.db.database import sqlite_url
from tm_store.errors import StoreError
from tm_store.files import scratch_folder
from tm_store.memory.importing import import_files
from tm_store.memory.store import Store
from tm_store.search.scoring import score_units
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment
from tm_store.text.unit import Unit

BANDS = ("close", "fair", "none")
_DEV, _MEMORY = ".dev.tsv", ".memory.tsv"
_COLUMNS = "source, reference, band, similarity, match source, match target"


def pair_of(folder: Path) -> Pair:
    try:
        return Pair.of(*folder.resolve().name.split("-"))
    except (TypeError, StoreError) as error:
        raise UserError(
            "bad_language", f"{folder} is not named after a pair, as en-fr is. Give --from and --to."
        ) from error


def read_dev_sets(folder: Path, pair: Pair, domains: Sequence[str], sample: int | None) -> list[Problem]:
    """The problems, each with the match that its file names. `sample` limits each band of each domain."""
    found = sorted(path.name.removesuffix(_DEV) for path in folder.glob(f"*{_DEV}"))
    if not found:
        raise UserError("bad_file", f"{folder} is not a folder with files named DOMAIN{_DEV}.")
    if unknown := [domain for domain in domains if domain not in found]:
        raise UserError("bad_request", f"{folder} has no domain {unknown[0]!r}. It has {', '.join(found)}.")
    problems = []
    for domain in (domain for domain in found if domain in (domains or found)):
        rows = [*_read(folder / f"{domain}{_DEV}", domain, pair)]
        if not rows:
            raise UserError("bad_file", f"{folder / domain}{_DEV} has no rows of {_COLUMNS}, between tabs.")
        rows.sort(key=lambda row: fingerprint(row.source.text))  # So that the first are a fair sample.
        for name in BANDS:
            problems += [row for row in rows if row.metadata["band"] == name][:sample]
    return problems


def looked_up(folder: Path, pair: Pair, problems: Sequence[Problem]) -> list[Problem]:
    """The problems with the matches that Retouche itself finds in each domain's memory."""
    with scratch_folder() as scratch, Store(sqlite_url(scratch / "corpus.db")) as store:
        domains, known = [problem.metadata["domain"] for problem in problems], {}
        for domain in dict.fromkeys(domains):
            import_files(store, [folder / f"{domain}{_MEMORY}"], domain, pair)
            known[domain] = KnownUnits(store.units(domain, pair))
        return [
            replace(one, matches=find_matches(store, one.source, domain, pair), known=known[domain])
            for one, domain in zip(problems, domains, strict=True)
        ]


def _read(path: Path, domain: str, pair: Pair) -> Iterator[Problem]:
    """The rows of a dev file. A title and a header may come first, and empty lines anywhere."""
    begun = False
    for number, line in enumerate(read_lines(path), 1):
        source, reference, named, _, match_source, match_target = [*line.split("\t"), *[""] * 5][:6]
        named = named.strip().lower()
        if not line.strip() or (not begun and named not in BANDS and not reference):
            continue
        if not begun and named == "band":
            begun = True
            continue
        where = f"{path}, line {number}"
        if named not in BANDS or not source.strip():
            raise UserError(
                "bad_file",
                f"{where}: a row has, between tabs: {_COLUMNS}; and a band is close, fair or none.",
            )
        if named != "none" and not match_target:
            raise UserError("bad_file", f"{where}: the band is {named}, but the row has no match.")
        begun = True
        unit = Unit(0, domain, pair, Segment.of(match_source), Segment.of(match_target))
        try:
            for segment in (Segment.of(source), unit.source, unit.target):
                segment.check()
        except StoreError as error:
            raise UserError("bad_file", f"{where}: {error}") from error
        matches = score_units(Segment.of(source), [unit]) if match_target else []
        yield Problem(Segment.of(source), reference, matches, {"domain": domain, "band": named})


def evaluate_corpus(
    folder: Path,
    bench: Bench,
    domains: Sequence[str] = (),
    sample: int | None = None,
    as_published: bool = False,
    metrics: Sequence[str] = METRICS,
) -> Report:
    """Reports what a translator would get, or with `as_published`, follows the TM-LevT paper."""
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
