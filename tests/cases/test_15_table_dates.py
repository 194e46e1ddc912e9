"""Dates as people and spreadsheets write them are kept, or the report says why not."""

import pytest

from tm_store.formats.base import ImportIssue, ReadOptions
from tm_store.formats.dates import AMBIGUOUS, UNREADABLE
from tm_store.formats.tables.units import read_tsv
from tm_store.formats.tmx import read_tmx


def dates_and_notes(items):
    items = [*items]
    dates = [item.entry.created or item.entry.changed for item in items if not isinstance(item, ImportIssue)]
    notes = [(item.line, item.reason) for item in items if isinstance(item, ImportIssue)]
    return [date and f"{date:%Y-%m-%d %H:%M}".removesuffix(" 00:00") for date in dates], notes


@pytest.fixture
def read(tmp_path):
    def read(*dates, heading="created"):
        rows = "".join(f"Open it.\tOtwórz.\t{date}\n" for date in dates)
        (path := tmp_path / "a.tsv").write_text(f"en\tpl\t{heading}\n{rows}", encoding="utf-8")
        return dates_and_notes(read_tsv(path, ReadOptions()))

    return read


@pytest.mark.parametrize(
    "written",
    [
        *("05.03.2024", "5.3.24", "5. 3. 2024", "2024/03/05", "2024-3-5", "2024. 03. 05.", "2024年3月5日"),
        *("5 March 2024", "Mar 5, 2024", "March 5th, 2024", "05-Mar-24", "5. März 2024", "5 marca 2024"),
        *("mardi 5 mars 2024", "5 de marzo de 2024", "20240305", "45356"),
    ],
)
def test_a_day_is_read(read, written):
    assert read(written) == (["2024-03-05"], [])


@pytest.mark.parametrize(
    "written",
    [
        *("25.03.2024 14:30", "3/25/2024 2:30:00 PM", "25/03/2024, 14h30", "2024/03/25 15:30 +01:00"),
        *("Mon, 25 Mar 2024 14:30:00 GMT", "2024-03-25 14:30:00 UTC", "45376,604167", "1711377000000"),
    ],
)
def test_a_time_is_read(read, written):
    assert read(written) == (["2024-03-25 14:30"], [])


def test_another_row_shows_whether_the_day_comes_first_however_late(read):
    assert read("05/03/2024", "13/04/2024") == (["2024-03-05", "2024-04-13"], [])
    dates, notes = read(*["05/03/2024"] * 300, "04/13/2024")
    assert (dates[0], notes) == ("2024-05-03", [])


def test_a_date_that_is_ambiguous_or_no_date_is_reported_and_its_unit_kept(read):
    dates, notes = read("05/03/2024", "03/03/2024", "31.02.2024", "last spring", "12", "")
    assert dates == [None, "2024-03-03", None, None, None, None]
    assert notes == [(2, AMBIGUOUS), (4, UNREADABLE), (5, UNREADABLE), (6, UNREADABLE)]


@pytest.mark.parametrize("heading", ["Date", "created_at", "Erstellt am", "Modifié le", "LastModified"])
def test_the_column_has_its_usual_names(read, heading):
    assert read("05.03.2024", heading=heading) == (["2024-03-05"], [])


def test_a_tmx_files_dates_are_read_likewise(tmp_path):
    variants = '<tuv xml:lang="en"><seg>Yes</seg></tuv><tuv xml:lang="fr"><seg>Oui</seg></tuv>'
    units = "\n".join(f'<tu creationdate="{date}">{variants}</tu>' for date in ("25.03.2024", "soon"))
    (path := tmp_path / "a.tmx").write_text(f'<tmx><header srclang="en"/><body>{units}</body></tmx>')
    assert dates_and_notes(read_tmx(path, ReadOptions())) == (["2024-03-25", None], [(2, UNREADABLE)])
