"""Translates a series of test sets with each system, and reports by year and original language."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any

import numpy as np

from backend.errors import UserError
from backend.evaluation.report import COLOURS, Figure, Report, Table, draw, method, score_plots, score_table
from backend.evaluation.scoring import Score, Scorer
from backend.evaluation.shift.series import Series, system_name
from backend.evaluation.shift.systems import System
from backend.evaluation.testset import ALL, Output, TestSet, mixture
from nat_core.evaluation.metrics import LEVEL, resample

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure as Canvas


POOLED = "pooled"
DAGGER = "†"


class Panel(Scorer):
    """The systems under study, scored one by one and pooled."""

    def __init__(
        self,
        test_set: TestSet,
        outputs: Sequence[Output],
        metrics: Sequence[str] = (),
        back_translated: Collection[str] = (),
    ) -> None:
        super().__init__(test_set, outputs, metrics)
        self.test_set, self.back_translated = test_set, back_translated
        self.systems = [output.system for output in outputs]
        self.whole = POOLED if len(outputs) > 1 else self.systems[0]
        if len(outputs) > 1:
            # All their translations as one corpus, which is not the mean of their scores.
            each = [*self._statistics.values()]
            self._statistics[POOLED] = {
                metric: replace(first, counts=np.sum([other[metric].counts for other in each], axis=0))
                for metric, first in each[0].items()
            }

    def label(self, system: str) -> str:
        return f"{system} {DAGGER}" if system in self.back_translated else system

    def bleu(self, system: str, positions: Sequence[int]) -> float:
        return self._statistics[system]["bleu"].of(positions).score

    def interval(self, system: str, positions: Sequence[int]) -> tuple[float, float]:
        """The 95% interval of a system's BLEU."""
        scores = resample(self._statistics[system]["bleu"].of(positions))
        low, high = np.quantile(scores, [LEVEL / 2, 1 - LEVEL / 2])
        return float(low), float(high)

    def groups(self, key: str, directions: Collection[str] = ()) -> dict[str, list[int]]:
        """The positions for each value of `key`, of segments in those directions if any are given."""
        groups: dict[str, list[int]] = {}
        for at, case in enumerate(self.test_set.cases):
            if key in case.metadata and (not directions or case.metadata.get("direction") in directions):
                groups.setdefault(case.metadata[key], []).append(at)
        return dict(sorted(groups.items()))

    def curve(self, system: str, key: str, directions: Collection[str] = ()) -> dict[str, float]:
        return {value: self.bleu(system, found) for value, found in self.groups(key, directions).items()}


# The three figures of Liao, Recht and Schmidt's "In a forward direction", for any systems and pair.


_MARKERS = "osD^vP*X<>h"
_GREY, *_HUES = COLOURS


def shift_figures(panel: Panel, with_origins: bool) -> list[Figure]:
    """The figures for which there is data. `with_origins`: every segment has its original language."""
    over_time = len(panel.groups("year")) > 1
    figures = [_over_years(panel, with_origins)] if over_time else []
    if with_origins and len(panel.groups("origlang")) > 1:
        figures.append(_by_origin(panel))
    if with_origins and over_time and panel.groups("year", ["forward"]):
        figures.append(_without_translationese(panel))
    return figures


def _over_years(panel: Panel, with_origins: bool) -> Figure:
    def paint(canvas: Canvas) -> None:
        plots = canvas.subplots(1, 1 + with_origins, sharey=True, squeeze=False)[0]
        _systems(plots[0], panel, "(a) Whole test sets")
        _legend(plots[0])
        if with_origins:
            _parts(plots[1], panel)

    note = "Each system is the same in every year, so what changes is the test set."
    return draw("Figure 1. Fixed systems, year by year", paint, _size(panel), _note(note, panel))


def _parts(axes: Axes, panel: Panel) -> None:
    years, source = panel.groups("year"), panel.test_set.source_language
    parts = {
        "all text": (),
        f"first written in {source}": ["forward"],
        "translationese": ["reverse", "third"],
    }
    for at, (label, directions) in enumerate(parts.items()):
        style = {"color": _HUES[-2 - at], "marker": _MARKERS[-2 - at]}
        _line(axes, [*years], panel.curve(panel.whole, "year", directions), label=label, **style)
    forward = panel.groups("year", ["forward"])
    share = {year: 100 * len(forward.get(year, ())) / len(found) for year, found in years.items()}
    twin = axes.twinx()
    _line(twin, [*years], share, color=_GREY, linestyle=":", label=f"share first written in {source}")
    twin.set(ylim=(0, 104), ylabel=f"% first written in {source}")
    twin.spines["right"].set_visible(True)
    _frame(axes, [*years], "(b) Parts of each set" + (", systems pooled" if panel.whole == POOLED else ""))
    _legend(axes, twin)


def _by_origin(panel: Panel) -> Figure:
    years = panel.groups("year")
    latest = [*years.values()][-1] if years else range(len(panel.test_set.cases))
    systems = sorted(panel.systems, key=lambda system: panel.bleu(system, latest))
    origins = panel.groups("origlang")
    order = sorted(origins, key=lambda origin: -panel.bleu(panel.whole, origins[origin]))
    own = panel.test_set.source_language, panel.test_set.target_language

    def paint(canvas: Canvas) -> None:
        axes = canvas.subplots()
        for at, origin in enumerate(order):
            # Side by side, or languages with like scores would hide each other.
            places = [place + 0.5 * ((at + 0.5) / len(order) - 0.5) for place in range(len(systems))]
            scores = [panel.bleu(system, origins[origin]) for system in systems]
            role = dict(zip(own, (", forward", ", reverse"), strict=True)).get(origin, "")
            label = f"{origin}{role} ({len(origins[origin]):,})"
            axes.plot(places, scores, linestyle="", markersize=7, label=label, **_style(at))
        names = [textwrap.fill(panel.label(system), max(10, 110 // len(systems))) for system in systems]
        axes.set_xticks(range(len(systems)), names)
        axes.set(ylabel="BLEU", xlim=(-0.5, len(systems) - 0.5))
        axes.grid(axis="y")
        canvas.legend(loc="outside right upper", title="Original language (segments)", alignment="left")

    note = "All years together."
    if len(systems) > 1:
        note += f" The systems are in order of their BLEU{f' in {max(years)}' if years else ''}."
    return draw("Figure 2. By the language first written in", paint, (10, 4), _note(note, panel))


def _without_translationese(panel: Panel) -> Figure:
    source, target = panel.test_set.source_language, panel.test_set.target_language

    def paint(canvas: Canvas) -> None:
        left, right = canvas.subplots(1, 2, sharey=True)
        _systems(left, panel, f"(a) First written in {source}", ["forward"])
        _systems(right, panel, f"(b) First written in {source} or {target}", ["forward", "reverse"])
        _legend(left)

    note = f"Text from third languages is left out; (b) adds the text that was translated from {target}."
    return draw("Figure 3. Forward, and forward with reverse", paint, _size(panel), _note(note, panel))


def _systems(axes: Axes, panel: Panel, title: str, directions: Collection[str] = ()) -> None:
    years = [*panel.groups("year")]
    for at, system in enumerate(panel.systems):
        dashes = "--" if system in panel.back_translated else "-"
        curve = panel.curve(system, "year", directions)
        _line(axes, years, curve, label=panel.label(system), linestyle=dashes, **_style(at))
    _frame(axes, years, title)


def _line(axes: Axes, years: Sequence[str], values: Mapping[str, float], **style: Any) -> None:
    """With a gap where a year has no such text."""
    if values:
        axes.plot([*map(int, years)], [values.get(year, math.nan) for year in years], markersize=4, **style)


def _frame(axes: Axes, years: Sequence[str], title: str) -> None:
    axes.set_xticks([*map(int, years)], years, rotation=45 if len(years) > 8 else 0)
    axes.set_title(title, loc="left")
    axes.set_ylabel("BLEU")
    axes.tick_params(labelleft=True)
    axes.grid(axis="y")


def _legend(axes: Axes, *others: Axes) -> None:
    lines = [line for plot in (axes, *others) for line in plot.get_lines()]
    labels = [textwrap.fill(str(line.get_label()), 30) for line in lines]
    axes.legend(lines, labels, loc="upper left", bbox_to_anchor=(0, -0.16), ncols=2, borderaxespad=0)


def _style(at: int) -> dict[str, Any]:
    return {"color": _HUES[at % len(_HUES)], "marker": _MARKERS[at % len(_MARKERS)]}


def _size(panel: Panel) -> tuple[float, float]:
    return 10, 3.8 + 0.1 * max(4, len(panel.systems))


def _note(note: str, panel: Panel) -> str:
    return f"{note} {DAGGER} Trained with back-translation." if panel.back_translated else note


# The report.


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
        [*series.notes, *_gaps(series), *mixture(test_set)],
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
