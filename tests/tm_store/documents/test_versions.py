"""A new version of a document's source."""

import random

import pytest

from tests.tm_store.documents.working import Work, xliff
from tests.tm_store.formats.office.word import BOLD, paragraph, run, save_document
from tests.tm_store.formats.translating import shouted
from tm_store.documents import versions
from tm_store.errors import BadFileError, ConflictError
from tm_store.formats.registry import open_file
from tm_store.memory.store import Store

FIRST = "Close the main valve.\n\nDrain the tank.\n\nCall the office.\n\nWait."
SECOND = "Wear gloves.\n\nWait.\n\nClose the main valve.\n\nDrain the small tank."


@pytest.fixture
def work(store, write):
    work = Work(store, write("a.txt", FIRST))
    work.confirm(0, "Fermez.")
    for at, target in enumerate(["Videz la cuve.", "Appelez.", "Attendez."], 1):
        work.draft(at, target)
    return work


@pytest.fixture
def local(sqlite_url):
    with Store(sqlite_url) as opened:
        yield opened


def test_unchanged_rows_keep_their_work_and_changed_ones_are_offered_theirs(work):
    before = work.rows
    wanted = [("new", "Wear gloves."), ("changed", "Drain the small tank."), ("removed", "Call the office.")]
    assert (work.update(SECOND, dry_run=True), work.rows) == (wanted, before)
    assert work.update() == wanted
    assert work.work == [
        ("", "empty"),
        ("Attendez.", "draft"),
        ("Fermez.", "confirmed"),
        ("Videz la cuve.", "draft"),
    ]
    assert [stored.id for stored in work.rows[1:3]] == [3, 0]
    (warning,) = work.rows[3].row.warnings
    assert (
        warning.message == "The source has changed. It was “Drain the tank.”, translated as “Videz la cuve.”."
    )
    work.confirm(2, "Fermez-la.")
    assert work.units == [("Close the main valve.", "Fermez-la.")]
    assert work.written().decode() == "Wear gloves.\n\nAttendez.\n\nFermez-la.\n\nVidez la cuve."


def test_the_former_file_brings_all_of_the_work_back(work):
    work.split(0, "main")
    before = [(stored.id, stored.row) for stored in work.rows]
    work.update("Quite another text.")
    work.update(SECOND)
    work.update(FIRST)
    assert [(stored.id, stored.row) for stored in work.rows] == before


def test_work_that_is_saved_during_an_update_is_carried_and_after_it_is_refused(work, monkeypatch):
    changed, stale = versions._changed, work.save(0, "Trop tard.")
    monkeypatch.setattr(versions, "_changed", lambda *rows: (work.draft(3, "Patientez."), changed(*rows))[1])
    work.update(SECOND)
    assert work.work[1] == ("Patientez.", "draft")
    with pytest.raises(ConflictError):
        work.documents.save(work.id, [stale])
    monkeypatch.setattr(versions, "_changed", lambda *rows: (work.split(0, "gloves"), changed(*rows))[1])
    with pytest.raises(ConflictError):
        work.update(FIRST)
    assert work.sources[:2] == ["Wear", "gloves."]


def test_repetitions_keep_their_own_translations(local, write):
    work = Work(local, write("a.txt", "Door\n\nOpen\n\nFile\n\nOpen\n\nEnd"))
    work.draft(1, "Ouverte")
    work.draft(3, "Ouvrir")
    work.update("Start\n\nFile\n\nOpen\n\nEnd\n\nDoor\n\nOpen")
    assert [target for target, _ in work.work] == ["", "", "Ouvrir", "", "", "Ouverte"]


def test_cuts_by_hand_outlast_a_change_in_their_paragraph(local, tmp_path):
    def save(*opening):
        cut = ["Open the ", run("lid", BOLD), "; lift it. Wait. Drain it."]
        return save_document(tmp_path / "a.docx", paragraph(*opening, *cut))

    work = Work(local, save())
    work.split(0, "lift")
    work.join(1)
    for at in (0, 1):
        work.confirm(at, shouted(work.rows[at].row.source))
    before = work.work
    save("Wear ", run("gloves", BOLD), ". ")
    assert work.update() == [("new", "Wear gloves.")]
    assert work.sources[1:] == ["Open the <b>lid</b>;", "lift it. Wait.", "Drain it."]
    assert work.work[1:] == before
    assert (
        "".join(row.source.native for row in work.reopened()[1:])
        == "OPEN THE <b>LID</b>; LIFT IT.WAIT.Drain it."
    )


def test_rows_of_former_rules_stay_only_where_they_hold_work(local, write):
    path = write("a.txt", "Der hydr. Druck steigt.\n\nDas hydr. Ventil klemmt.")
    work = Work(local, path, "de")
    work.draft(1, "monte.")
    file = open_file(path, "de", "fr", abbreviations=lambda _: frozenset(["hydr."]))
    versions.update_source(local, work.id, file)
    assert work.sources == ["Der hydr.", "Druck steigt.", "Das hydr. Ventil klemmt."]


def test_a_bilingual_file_fills_only_what_nobody_has_worked_on(local, write):
    def units(code, target):
        sources = f'Press <x id="{code}"/> now.', "Wait."
        return xliff(*(f"<source>{source}</source>{target}" for source in sources))

    work = Work(local, write("a.xlf", units(1, "")))
    work.confirm(0, shouted(work.rows[0].row.source))
    assert work.update(units(7, '<target state="final">Client.</target>')) == []
    ours, theirs = work.reopened()
    assert (ours.target, ours.state, theirs.target.text) == (shouted(ours.source), "confirmed", "Client.")


def test_a_key_tells_a_changed_row_however_much_it_has_changed(local, write):
    entry = 'msgctxt "{}"\nmsgid "{}"\nmsgstr ""\n\n'.format
    work = Work(local, write("a.po", entry("quit", "Exit") + entry("save", "Save")))
    work.confirm(0, "Quitter")
    work.confirm(1, "Enregistrer")
    assert [change for change, _ in work.update(entry("keep", "Save") + entry("quit", "Leave now"))] == [
        "changed"
    ] * 2
    assert work.work == [("Enregistrer", "draft"), ("Quitter", "draft")]


def test_every_row_finds_its_former_self_among_many_like_it(local, write):
    chance = random.Random(1)
    words = [f"w{number}" for number in range(300)]
    lines = [" ".join(chance.sample(words, 8)) for _ in range(200)]
    work = Work(local, write("a.txt", "\n\n".join(lines)))
    work.documents.save(work.id, [work.save(at, f"t{at}") for at in range(len(lines))])
    staying = [at for at in range(len(lines)) if chance.random() > 0.1]
    work.update("\n\n".join(f"{lines[at]} too" for at in staying))
    assert [target for target, _ in work.work] == [f"t{at}" for at in staying]


def test_a_file_of_another_format_is_refused(local, write):
    work = Work(local, write("a.txt", FIRST))
    work.path = write("a.xlf", xliff("<source>Wait.</source>"))
    with pytest.raises(BadFileError, match=r"is XLIFF, but a\.txt is TEXT"):
        work.update()
