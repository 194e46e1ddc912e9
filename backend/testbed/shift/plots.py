"""The three figures of Liao, Recht and Schmidt's "In a forward direction", for any systems and pair."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from backend.testbed.figures import COLOURS, draw
from backend.testbed.report import Figure
from backend.testbed.shift.panel import DAGGER, POOLED, Panel

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure as Canvas

_MARKERS = "osD^vP*X<>h"
_GREY, *_HUES = COLOURS


def shift_figures(panel: Panel, with_origins: bool) -> list[Figure]:
    """Those for which there is data. `with_origins`: every segment has its original language."""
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
