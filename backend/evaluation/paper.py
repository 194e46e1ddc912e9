"""Our scores beside Tables 1 to 5 of Xu, Crego and Yvon, and which of their findings hold."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from backend.decoders import DECODERS
from backend.evaluation.repairers import unaided
from backend.evaluation.report import Report, Table
from backend.evaluation.scoring import Score, Scorer
from backend.evaluation.testset import Slices
from nat_core.evaluation.metrics import Difference

BANDS = ("close", "fair")
PROTOCOL = (
    "As in the paper: only segments with a match, each with the one match that its dev file names, and no "
    "falling back to the raw match when a repair is doubtful. Codes and numbers are still masked and kept."
)

_Row = Sequence[float | None]  # close without and with the match, then fair without and with it
_TM_LEVT = (52.6, 65.9, 45.7, 53.3)
_TABLES: Sequence[tuple[str, str, Mapping[str, _Row]]] = (
    (
        "Table 1: BLEU",
        "bleu",
        {
            "copy": (None, 52.6, None, 34.5),
            "ar": (51.2, 67.1, 46.1, 55.7),
            "levt": (46.5, 60.4, 40.8, 49.3),
            "levt-from-match": (None, 52.8, None, 35.0),
            "tm-levt": _TM_LEVT,
        },
    ),
    (
        "Table 2: unrelated tokens, %",
        "unrelated",
        {"ar": (None, 28.42, None, 17.78), "tm-levt": (None, 26.67, None, 16.56)},
    ),
    (
        "Table 3: BLEU with distillation",
        "bleu",
        {"tm-levt": _TM_LEVT, "kd": (54.3, 57.1, 47.6, 49.3), "kd-tm": (53.8, 56.0, 47.3, 48.5)},
    ),
    (
        "Table 4: BLEU of the ablations",
        "bleu",
        {
            "tm-levt": _TM_LEVT,
            "no-target-match": (46.6, 60.7, 40.7, 49.6),
            "no-source-match": (53.2, 64.3, 45.9, 52.2),
            "no-final-deletion": (38.5, 64.2, 32.7, 50.8),
            "no-self-prediction": (52.6, 65.2, 45.6, 52.7),
        },
    ),
    (
        "Table 5: rounds per segment",
        "rounds",
        {"levt": (2.027, 1.899, 2.544, 2.538), "tm-levt": (1.781, 1.348, 2.260, 1.880)},
    ),
)
SYSTEMS = (*dict.fromkeys(system for _, _, rows in _TABLES for system in rows),)


class _Claim(NamedTuple):
    words: str
    higher: str  # the system whose figure is the higher one in the paper
    lower: str
    metric: str = "bleu"


_CLAIMS = (
    *(_Claim(f"The match helps {name}", name, unaided(name)) for name in ("ar", "levt", "tm-levt")),
    _Claim("tm-levt beats the raw match", "tm-levt", "copy"),
    _Claim("tm-levt beats levt", "tm-levt", "levt"),
    _Claim("tm-levt beats levt from scratch", unaided("tm-levt"), unaided("levt")),
    _Claim("ar stays ahead of tm-levt", "ar", "tm-levt"),
    _Claim("Starting levt from the match harms it", "levt", "levt-from-match"),
    _Claim("ar copies more unrelated tokens than tm-levt", "ar", "tm-levt", "unrelated"),
    _Claim("Distillation helps from scratch", unaided("kd"), unaided("tm-levt")),
    _Claim("Distillation harms repair", "tm-levt", "kd"),
    _Claim("Distilling the matches too harms repair more", "kd", "kd-tm"),
    _Claim("Training on the match as a draft helps", "tm-levt", "no-target-match"),
    _Claim("The match on the source side helps repair", "tm-levt", "no-source-match"),
    _Claim("It harms translation from scratch", unaided("no-source-match"), unaided("tm-levt")),
    _Claim("The final deletion helps repair", "tm-levt", "no-final-deletion"),
    _Claim("The final deletion helps from scratch", unaided("tm-levt"), unaided("no-final-deletion")),
    _Claim("Self-prediction helps repair", "tm-levt", "no-self-prediction"),
    _Claim("levt needs more rounds than tm-levt", "levt", "tm-levt", "rounds"),
    _Claim("tm-levt needs more rounds with no match", unaided("tm-levt"), "tm-levt", "rounds"),
)


def decoder_of(system: str) -> str:
    return "parallel" if system in SYSTEMS and system != "ar" else DECODERS[0]


def beside_the_paper(report: Report, scorer: Scorer, scores: Sequence[Score], bands: Slices) -> Report:
    """The report with the paper's tables, in which a system takes the row of its name."""
    systems = {score.system for score in scores}
    rows = [
        [claim.words, *(_outcome(scorer.difference(*claim[1:], at)) for at in bands.values())]
        for claim in _CLAIMS
        if {claim.higher, claim.lower} <= systems
    ]
    note = "The number is the difference in the direction that the paper found."
    columns = ["Finding", *(name.removeprefix("band=") for name in bands)]
    claims = [Table("The paper's findings, tested here", columns, rows, len(columns), note)] if rows else []
    tables = [_table(*table, scores) for table in _TABLES]
    absent = [system for system in SYSTEMS if system not in systems]
    return replace(
        report,
        tables=[*report.tables, *tables, *claims],
        findings=[_tally(rows)] if rows else report.findings,
        warnings=[*report.warnings, *([f"No system is named {', '.join(absent)}."] if absent else [])],
    )


def _table(title: str, metric: str, published: Mapping[str, _Row], scores: Sequence[Score]) -> Table:
    ours = {(score.system, score.slice): score.figures.get(metric) for score in scores}
    cases = [(band, aided) for band in BANDS for aided in (False, True)]
    shown = [at for at in range(len(cases)) if any(row[at] for row in published.values())]
    digits = 1 if metric == "bleu" else 2
    rows = [[system] for system in published]
    for row, (system, figures) in zip(rows, published.items(), strict=True):
        for at in shown:
            band, aided = cases[at]
            here = ours.get((system if aided else unaided(system), f"band={band}"))
            own = "-" if here is None else f"{here:.{digits}f}"
            row.append("" if figures[at] is None else f"{own} ({figures[at]:.{digits}f})")
    columns = [f"{cases[at][0]}, {'with' if cases[at][1] else 'no'} match" for at in shown]
    return Table(title, ["System", *columns], rows, note="Measured here (and in the paper).")


def _outcome(found: Difference) -> str:
    words = (
        "inconclusive" if found.verdict == "inconclusive" else "holds" if found.difference > 0 else "fails"
    )
    return f"{words} ({found.difference:+.2f}, p={found.p:.3f})"


def _tally(rows: Sequence[Sequence[str]]) -> str:
    outcomes = [cell.split()[0] for row in rows for cell in row[1:]]
    return (
        f"Of {len(outcomes)} tests of the paper's findings, {outcomes.count('holds')} hold here, "
        f"{outcomes.count('fails')} go the other way and {outcomes.count('inconclusive')} are inconclusive."
    )
