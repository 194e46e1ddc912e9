"""What an evaluation found, as tables and plots, and written as text, JSON or HTML."""

from __future__ import annotations

import io
import json
import re
import textwrap
import threading
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.cells import cell_len

from backend.errors import UserError
from backend.evaluation.scoring import Score
from nat_core.evaluation.metrics import LABELS, LEVEL, MIN_SEGMENTS, RESAMPLES, Difference

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int = 1  # how many of the first columns are words; the rest are aligned as numbers
    note: str = ""


@dataclass(frozen=True)
class Figure:
    title: str
    svg: str  # from `draw`, and put into the page as it is
    note: str = ""


@dataclass(frozen=True)
class Report:
    title: str
    scores: Sequence[dict[str, Any]]  # what `--json` prints
    tables: Sequence[Table] = ()
    figures: Sequence[Figure] = ()
    findings: Sequence[str] = ()  # the conclusion, in plain words
    warnings: Sequence[str] = ()  # reasons to doubt it
    method: Sequence[str] = ()  # the sample, the systems and the signatures
    verdict: str = ""  # better, worse or inconclusive, if the report answers one question

    def to_wire(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name != "figures"}


# Plots as SVG that can stand inside a page, on a light or a dark ground.


# Okabe and Ito's colours, which colour-blind readers tell apart.
COLOURS = ("#999999", "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442")
_INK = "#010203"  # stands in for the page's text colour
_LOCK = threading.Lock()  # matplotlib's settings are global


def draw(
    title: str, paint: Callable[[Canvas], object], size: tuple[float, float] = (8, 3.4), note: str = ""
) -> Figure:
    """The SVG of what `paint` draws on an empty matplotlib figure of `size` inches."""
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


# Scores laid out as tables and plots.


HEADINGS = LABELS | {"unrelated": "Unrelated %", "better": "Better %", "worse": "Worse %", "rounds": "Rounds"}
_MAX_BARS = 120


def score_table(title: str, scores: Sequence[Score]) -> Table:
    """A row for each score, and a column for each figure that any of them has."""
    names = [name for name in HEADINGS if any(name in score.figures for score in scores)]
    columns = ["Slice", "System", "Segments", *(HEADINGS[name] for name in names)]
    baseline = next((score.baseline for score in scores if score.baseline), None)
    rows = []
    for score in scores:
        rows.append(
            [score.slice, score.system, f"{score.segments:,}", *(cell(score, name) for name in names)]
        )
        if baseline:
            rows[-1].append(_gain(score) if score.differences else "")
    if not baseline:
        return Table(title, columns, rows, labels=2)
    return Table(title, [*columns, "BLEU gain"], rows, labels=2, note=f"Gains are over {baseline}.")


def cell(score: Score, name: str) -> str:
    return f"{score.figures[name]:.{4 if name == 'comet' else 2}f}" if name in score.figures else "-"


def verdict(found: Difference) -> str:
    return f"{found.difference:+.2f} {found.verdict} (p={found.p:.3f})"


def _gain(score: Score) -> str:
    found = score.differences["bleu"]
    return (
        verdict(found)
        if score.segments >= MIN_SEGMENTS
        else f"{found.difference:+.2f} inconclusive (too few)"
    )


def score_plots(title: str, scores: Sequence[Score], metric: str = "bleu") -> list[Figure]:
    """One plot, or none if it would be empty or too crowded to read."""
    series: dict[str, dict[str, float]] = {}
    for score in scores:
        if metric in score.figures:
            series.setdefault(score.system, {})[score.slice] = score.figures[metric]
    return [bars(title, HEADINGS[metric], series)] if series and len(scores) <= _MAX_BARS else []


def method(scores: Sequence[Score]) -> list[str]:
    lines = [f"{LABELS[name]}: {signature}" for name, signature in scores[0].signatures.items()]
    if any(score.differences for score in scores):
        lines.append(
            f"Differences: paired bootstrap, {RESAMPLES:,} resamples, two-sided. One with p of {LEVEL} or "
            f"more, with 0 in its 95% interval, or on fewer than {MIN_SEGMENTS} segments, is inconclusive."
        )
    return lines


# A report as text for the terminal, as JSON, and as one HTML file that needs nothing else.


_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_WIDTH = 100


def as_text(report: Report) -> str:
    """The report for a terminal. It ends with the findings, which stay on the screen."""
    blocks = [_prose(report.title), *map(_table, report.tables), "\n".join(map(_prose, report.method))]
    blocks += (_prose(f"Warning: {warning}") for warning in report.warnings)
    return "\n\n".join(filter(None, [*blocks, "\n".join(map(_prose, report.findings))]))


def as_html(report: Report) -> str:
    from jinja2 import Environment

    template = (files("backend.evaluation") / "report.html").read_text(encoding="utf-8")
    return Environment(autoescape=True, trim_blocks=True).from_string(template).render(report=report)


def check_destination(path: Path) -> None:
    """Refuses a path that cannot take a report. Call it before the hours of translating."""
    if path.suffix.lower() not in (".html", ".htm", ".json"):
        raise UserError("bad_request", f"A report is an .html or a .json file, and {path} is neither.")
    if path.is_dir() or not path.parent.is_dir():
        reason = "it is a folder" if path.is_dir() else f"there is no folder {path.parent}"
        raise UserError("cannot_write", f"Cannot write {path}: {reason}.")


def save(report: Report, path: Path) -> None:
    check_destination(path)
    is_json = path.suffix.lower() == ".json"
    text = json.dumps(report.to_wire(), ensure_ascii=False, indent=1) if is_json else as_html(report)
    try:
        path.write_text(text + "\n", encoding="utf-8", errors="replace")
    except OSError as error:
        raise UserError("cannot_write", f"Cannot write {path}: {error.strerror}.") from error


def _prose(text: str) -> str:
    return textwrap.fill(_CONTROLS.sub(" ", text), _WIDTH, break_long_words=False, break_on_hyphens=False)


def _table(table: Table) -> str:
    rows = [[_CONTROLS.sub(" ", cell) for cell in row] for row in (table.columns, *table.rows)]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    lines = [_prose(table.title)]
    for row in rows:
        gaps = (" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        cells = (
            c + g if at < table.labels else g + c for at, (c, g) in enumerate(zip(row, gaps, strict=True))
        )
        lines.append("  ".join(cells).rstrip())
    return "\n".join(filter(None, [*lines, _prose(table.note)]))
