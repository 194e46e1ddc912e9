"""Plain text with one segment on each line."""

from pathlib import Path

from backend.errors import UserError
from tm_store.formats.textfile import MAX_LINE_CHARS, TextFile


def read_lines(path: Path) -> list[str]:
    """An empty line is an empty segment. A lone CR ends a line only in a file with no LF, as in `wc -l`."""
    try:
        file = TextFile(path)
        file.fall_back_to_windows()
        text = "".join(file.lines())
    except OSError as error:
        raise UserError("bad_file", f"Cannot read {path}: {error.strerror}.") from error
    lines = text.split("\n" if "\n" in text else "\r")
    if max(map(len, lines)) > MAX_LINE_CHARS:
        raise UserError("bad_file", f"{path} has a line of more than {MAX_LINE_CHARS:,} characters.")
    return [line.rstrip() for line in (lines if lines[-1] else lines[:-1])]
