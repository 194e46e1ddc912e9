"""Translates a series of test sets with each system, and reports by year and original language."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

from backend.errors import UserError
from backend.testbed.directions import mixture
from backend.testbed.report import Report, Table
from backend.testbed.scoring import Score
from backend.testbed.shift.outputs import system_name
from backend.testbed.shift.panel import DAGGER, POOLED, Panel
from backend.testbed.shift.plots import shift_figures
from backend.testbed.shift.series import Series
from backend.testbed.shift.systems import System
from backend.testbed.tables import method, score_plots, score_table
from backend.testbed.testset import ALL, Output

_TITLES = {"origlang": "original language"}
_DIRECTIONS = {"forward": "forward text", "reverse": "reverse text", "third": "text from third languages"}


def study(
    series: Series,
    systems: Sequence[System],
    outputs: Sequence[Output],
    by: Sequence[str] = (),
    back_translated: Sequence[str] = (),
    metrics: Sequence[str] = (),
    with_figures: bool = True,
) -> Report:
    """Every refusal comes before the first translation."""
    test_set = series.test_set
    names = [*(system.name for system in systems), *(output.system for output in outputs)]
    _check_names(names)
    marked = {_named(name, names) for name in back_translated}
    for key in (key.strip() for crossed in by for key in crossed.split(",")):
        series.require(key)
    groups = {key: test_set.slices(key) for key in by or _usual_slices(series)}

    sources = [case.source for case in test_set.cases]
    translated = [Output(system.name, system.translate(sources)) for system in systems]
    panel = Panel(test_set, [*translated, *outputs], metrics, marked)

    parts = {"All": test_set.slices()}
    for key, slices in groups.items():
        title = "By " + " and ".join(_TITLES.get(part.strip(), part.strip()) for part in key.split(","))
        parts[title] = {name: positions for name, positions in slices.items() if name != ALL}
    rows, tables, shown = [], [], []
    for title, slices in parts.items():
        scores = [score for name, found in slices.items() for score in _scores(panel, name, found)]
        intervals = [panel.interval(s.system, slices[s.slice]) for s in scores if series.choice.sample]
        rows += _rows(panel, scores, intervals)
        shown += (labelled := [replace(score, system=panel.label(score.system)) for score in scores])
        tables.append(_table(title, labelled, intervals))

    figures = []
    if with_figures:
        figures = shift_figures(panel, not series.lacking("direction")) or score_plots("BLEU", shown)
    return Report(
        f"Distribution shift: {test_set.name}",
        rows,
        tables,
        figures,
        _findings(panel, series),
        [*series.remarks, *_gaps(series), *mixture(test_set)],
        [*_method(panel, series, systems), *method(shown)],
    )


def _check_names(names: Sequence[str]) -> None:
    if not names:
        raise UserError("bad_request", "There is nothing to score. Give --system or --output.")
    for name in names:
        if names.count(name) > 1 or (name == POOLED and len(names) > 1):
            raise UserError("bad_request", f"Two systems would be named {name}. Rename the file of one.")


def _named(name: str, names: Sequence[str]) -> str:
    for candidate in (name, system_name(Path(name))):
        if candidate in names:
            return candidate
    raise UserError("bad_request", f"--back-translated names {name}, but the systems are {', '.join(names)}.")


def _usual_slices(series: Series) -> list[str]:
    """Those that the metadata allows, and that split the set."""

    def splits(key: str) -> bool:
        return not series.lacking(key) and len({*series.test_set.values(key)}) > 1

    keys = [*filter(splits, ("year", "origlang", "direction"))]
    return [*keys, "year,direction"] if {"year", "direction"} <= {*keys} else keys


def _scores(panel: Panel, name: str, positions: Sequence[int]) -> list[Score]:
    first = panel.systems[0]
    scores = [panel.score(s, name, positions, None if s == first else first) for s in panel.systems]
    return [*scores, panel.score(POOLED, name, positions)] if len(scores) > 1 else scores


def _rows(
    panel: Panel, scores: Sequence[Score], intervals: Sequence[tuple[float, float]]
) -> list[dict[str, Any]]:
    rows = [score.to_wire() | {"back_translated": score.system in panel.back_translated} for score in scores]
    for row, interval in zip(rows, intervals, strict=False):
        row["bleu_interval"] = [round(end, 4) for end in interval]
    return rows


def _table(title: str, scores: Sequence[Score], intervals: Sequence[tuple[float, float]]) -> Table:
    table = score_table(title, scores)
    columns = {"Reference tokens": [f"{score.ref_len:,}" for score in scores]}
    if intervals:
        columns["95% interval of BLEU"] = [f"{low:.1f} to {high:.1f}" for low, high in intervals]
    rows = [[*row, *more] for row, *more in zip(table.rows, *columns.values(), strict=True)]
    return replace(table, columns=[*table.columns, *columns], rows=rows)


def _findings(panel: Panel, series: Series) -> list[str]:
    subject = "Pooled over the systems, BLEU" if panel.whole == POOLED else f"The BLEU of {panel.whole}"
    findings = []
    if len(years := panel.curve(panel.whole, "year")) > 1:
        findings.append(f"{subject} {_trend(years)}.")
        forward = panel.curve(panel.whole, "year", ["forward"])
        if len(forward) > 1 and forward != years:
            findings.append(f"On forward text alone, it {_trend(forward)}.")
    if not series.lacking("direction") and len(found := panel.curve(panel.whole, "direction")) > 1:
        scores = [f"{found[key]:.1f} on {words}" for key, words in _DIRECTIONS.items() if key in found]
        findings.append(f"{subject} is {', '.join(scores[:-1])} and {scores[-1]}.")
        others = [system for system in panel.systems if system not in panel.back_translated]
        if {"forward", "reverse"} <= {*found} and panel.back_translated and others:
            findings.append(
                f"From forward to reverse text, BLEU changes by {_change(panel, [*panel.back_translated])} "
                f"for the systems trained with back-translation, and by {_change(panel, others)} for the "
                "others (means over systems)."
            )
    return findings


def _trend(years: Mapping[str, float]) -> str:
    first, *_, last = years
    low, high = min(years, key=years.__getitem__), max(years, key=years.__getitem__)
    text = f"is {years[first]:.1f} in {first} and {years[last]:.1f} in {last}"
    if {low, high} != {first, last}:
        text += f", and ranges from {years[low]:.1f} ({low}) to {years[high]:.1f} ({high})"
    return text


def _change(panel: Panel, systems: Sequence[str]) -> str:
    curves = [panel.curve(system, "direction") for system in systems]
    return f"{fmean(curve['reverse'] - curve['forward'] for curve in curves):+.1f}"


def _gaps(series: Series) -> list[str]:
    if not (lacking := series.lacking("origlang")):
        return []
    return [f"There are no scores by original language: it is not given throughout {', '.join(lacking)}."]


def _method(panel: Panel, series: Series, systems: Sequence[System]) -> list[str]:
    lines = [f"Test sets: {', '.join(edition.name for edition in series.editions)}."]
    lines += [*series.choice.describe(), *(f"{system.name}: {system.method}." for system in systems)]
    if len(panel.groups("direction")) > 1:
        pair = series.pair()
        lines.append(f"Forward text was first written in {pair.source}, and reverse text in {pair.target}.")
    if panel.whole == POOLED:
        lines.append(f"{POOLED}: the translations of all {len(panel.systems)} systems as one corpus.")
    if panel.back_translated:
        lines.append(f"{DAGGER} Trained with back-translation, as declared by --back-translated.")
    return lines
