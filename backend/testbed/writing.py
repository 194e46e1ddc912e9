"""A report as text for the terminal, as JSON, and as one HTML file that needs nothing else."""

import json
import re
import textwrap
from importlib.resources import files
from pathlib import Path

from rich.cells import cell_len

from backend.errors import UserError
from backend.testbed.report import Report, Table

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_WIDTH = 100


def as_text(report: Report) -> str:
    """Ends with the findings, which is what stays on the screen."""
    blocks = [_prose(report.title), *map(_table, report.tables), "\n".join(map(_prose, report.method))]
    blocks += (_prose(f"Warning: {warning}") for warning in report.warnings)
    return "\n\n".join(filter(None, [*blocks, "\n".join(map(_prose, report.findings))]))


def as_html(report: Report) -> str:
    from jinja2 import Environment

    template = (files("backend.testbed") / "report.html").read_text(encoding="utf-8")
    return Environment(autoescape=True, trim_blocks=True).from_string(template).render(report=report)


def check_destination(path: Path) -> None:
    """To be called before the hours of translating, not after."""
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
