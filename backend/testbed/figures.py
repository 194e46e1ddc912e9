"""Plots as SVG that can stand inside a page, on a light or a dark ground."""

from __future__ import annotations

import io
import threading
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from backend.testbed.report import Figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

# Okabe and Ito's colours, which colour-blind readers tell apart.
COLOURS = ("#999999", "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442")
_INK = "#010203"  # stands in for the page's text colour
_LOCK = threading.Lock()  # matplotlib's settings are global


def draw(
    title: str, paint: Callable[[Canvas], object], size: tuple[float, float] = (8, 3.4), note: str = ""
) -> Figure:
    """`paint` draws on an empty matplotlib figure of `size` inches."""
    import matplotlib
    from cycler import cycler
    from matplotlib.figure import Figure as Canvas

    inked = ("text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color", "grid.color")
    style: Any = dict.fromkeys(inked, _INK) | {
        "svg.fonttype": "none",  # The browser has fonts for every script.
        "svg.hashsalt": title,
        "text.parse_math": False,  # A name with two dollar signs is not a formula.
        "axes.prop_cycle": cycler(color=COLOURS),
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.axisbelow": True,
        "grid.alpha": 0.15,
        "legend.frameon": False,
        "font.size": 9,
    }
    file = io.StringIO()
    with _LOCK, matplotlib.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        canvas = Canvas(figsize=size, layout="constrained")
        paint(canvas)
        unsigned = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        canvas.savefig(file, format="svg", transparent=True, metadata=unsigned)
    svg = file.getvalue()
    return Figure(title, svg[svg.index("<svg") :].replace(_INK, "currentColor"), note)


def bars(title: str, measure: str, series: Mapping[str, Mapping[str, float]], note: str = "") -> Figure:
    """A group of bars for each key of the inner mappings, and a colour for each of `series`."""
    groups: Sequence[str] = [*dict.fromkeys(group for values in series.values() for group in values)]
    height = 0.8 / len(series)

    def paint(canvas: Canvas) -> None:
        axes = canvas.subplots()
        drawn: list[Any] = []  # A legend takes containers too, which its annotations deny.
        for at, values in enumerate(series.values()):
            places = [groups.index(group) - 0.4 + height * (at + 0.5) for group in values]
            hatch = "///" * (at // len(COLOURS) % 2)
            drawn.append(axes.barh(places, [*values.values()], height * 0.9, hatch=hatch))
            axes.bar_label(drawn[-1], fmt="%.1f", padding=3, fontsize=8)
        axes.set_yticks(range(len(groups)), [*map(_short, groups)])
        axes.set(xlabel=measure, ylim=(len(groups) - 0.5, -0.5))
        axes.margins(x=0.08)
        axes.grid(axis="x")
        canvas.legend(drawn, [*map(_short, series)], loc="outside upper left", ncols=2)

    return draw(title, paint, (8, 0.9 + 0.1 * len(series) + len(groups) * (0.12 + 0.17 * len(series))), note)


def _short(label: str) -> str:
    return label if len(label) <= 48 else f"{label[:23]}…{label[-24:]}"
