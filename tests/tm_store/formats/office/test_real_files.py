"""Presentations and workbooks that Office saved, and LibreOffice's verdict on their translations."""

import re
import subprocess
from pathlib import Path

import pytest

from tests.processes import PATIENCE, program
from tests.tm_store.formats.translating import translate
from tm_store.formats.registry import open_file
from tm_store.text.segment import Segment

SAMPLES = Path(__file__).parents[3] / "fixtures" / "formats"
# The number of rows, and the last of them.
SHARED = {
    "927-tblpr-rtl-0.pptx": (4, "c11"),
    "Comments.pptx": (2, "This is a comment on a slide body."),
    "Document-with-soft-linebreaks.pptx": (6, "Text mit einem Punkt.<br/>kleinbuchstaben und SLB."),
    "FormattedHyperlink.pptx": (1, "The <a>hyperlink</a>"),
    "include-slides-w-smartart.pptx": (7, "Baz"),
    "slide-with-note-and-baseline.pptx": (2, "This is my first note."),
    "Formattings.xlsx": (4, "This is a hyperlink"),
    "HiddenMergeCells.xlsx": (4, "merge area  D5:F7,   hidden area columns D, F-AJ and  rows 5,6"),
    "hidden_table_with_formula.xlsx": (3, "Column3"),
    "japanese_phonetic_run_property.xlsx": (1, "test"),
    "sample.xlsx": (10, "at"),
    "shared_string_in_two_columns.xlsx": (2, "Danger"),
}


def marked(row):
    return row.source if row.locked else Segment(("Été ", *row.source.parts))


def translated(file, result):
    result.write_bytes(file.written(translate(file.rows, *map(marked, file.rows))))
    return result


@pytest.mark.parametrize("name", SHARED)
def test_real_files_are_read_and_written_back(shared, tmp_path, name):
    file = open_file(shared / "formats" / "jobs" / f"okapi__{name}", "en", "fr")
    assert (len(file.rows), file.rows[-1].source.native) == SHARED[name]
    assert file.written(file.rows) == file.path.read_bytes()
    again = open_file(translated(file, tmp_path / name), "en", "fr")
    assert [row.source for row in again.rows] == [*map(marked, file.rows)]


@pytest.mark.parametrize(("name", "flat"), [("pump.pptx", "fodp"), ("pump-en.xlsx", "fods")])
def test_libreoffice_shows_the_translations_with_their_formatting(tmp_path, name, flat):
    result = translated(open_file(SAMPLES / name, "en", "fr"), tmp_path / name)
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = [program("soffice"), profile, "--headless", "--convert-to", flat, "--outdir", tmp_path, result]
    subprocess.run(command, check=True, capture_output=True, timeout=PATIENCE)
    page = result.with_suffix(f".{flat}").read_text("utf-8")
    assert all(f"Été {opening}" in page for opening in ("Drain the", "Set the", "The seal"))
    (style,) = re.findall(r'style-name="(\w+)">&quot;R&amp;D&quot; valve<', page)
    assert re.search(rf'style:name="{style}"[^>]*>\s*<[^>]*font-weight="bold"', page)
