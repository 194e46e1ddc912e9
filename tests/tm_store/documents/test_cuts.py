"""Splitting and joining rows by hand."""

import random
import re

import pytest

from tests.tm_store.documents.working import Work, xliff
from tests.tm_store.formats.office import word
from tests.tm_store.formats.office.word import BOLD, ITALIC, paragraph, run, save_document
from tests.tm_store.formats.translating import shouted
from tm_store.documents.document import Offer, Translation
from tm_store.documents.editing import Save
from tm_store.documents.savings import slices
from tm_store.errors import ConflictError
from tm_store.formats.cutting import BadCutError, flat
from tm_store.memory.store import Store
from tm_store.text.segment import Segment

TEXT = "Open the lid; lift it. Wait.\n\nDrain it.\n"


@pytest.fixture
def work(store, write):
    return Work(store, write("a.txt", TEXT))


@pytest.fixture
def local(sqlite_url):
    """For what depends on the file, and not on the database."""
    with Store(sqlite_url) as opened:
        yield opened


def test_a_split_is_exported_and_corrections_follow_the_rows_that_moved(work):
    work.confirm(0, "Ouvrez ; levez.")
    offer = Offer(Segment.of("Videz."), Segment.of("Remplissez."), 80)
    work.documents.confirm(work.id, Save(2, 0, Segment.of("Vide."), offer=offer))
    work.split(0, "lift", "levez")
    assert work.sources == ["Open the lid;", "lift it.", "Wait.", "Drain it."]
    assert work.work == [("Ouvrez ;", "draft"), ("levez.", "draft"), ("", "empty"), ("Vide.", "confirmed")]
    work.confirm(3, "Videz.")
    assert work.written().decode() == "Ouvrez ; levez. Wait.\n\nVidez.\n"
    assert work.units == [("Drain it.", "Videz."), ("Open the lid; lift it.", "Ouvrez ; levez.")]
    assert [(each.saving.segments, each.saving.accepted) for each in slices(work.store.database)] == [(1, 1)]


def test_undo_gives_back_the_rows_their_states_and_their_hold_on_the_memory(work):
    work.confirm(0, "Ouvrez.")
    work.draft(1, "Attendez.")
    before = [(stored.id, stored.row, stored.origin) for stored in work.rows]
    work.join(0)
    assert work.work[0] == ("Ouvrez. Attendez.", "draft")
    work.split(0, "lift")
    assert work.work[:2] == [("Ouvrez. Attendez.", "draft"), ("", "empty")]
    work.undo(1)
    work.undo(0)
    assert [(stored.id, stored.row, stored.origin) for stored in work.rows] == before
    with pytest.raises(BadCutError, match="no split or join"):
        work.undo(0)
    work.confirm(0, "Ouvrez-le.")
    assert work.units == [("Open the lid; lift it.", "Ouvrez-le.")]


def test_no_undo_loses_later_work_and_joining_the_halves_keeps_it(work):
    work.confirm(0, "Ouvrez ;")
    work.split(0, "lift")
    work.draft(1, "levez.")
    with pytest.raises(BadCutError, match="Join the halves instead"):
        work.undo(0)
    work.join(0)
    work.confirm(0, work.rows[0].row.target)
    assert work.units == [("Open the lid; lift it.", "Ouvrez ; levez.")]


def test_what_was_meant_for_the_former_rows_reaches_no_other(work):
    work.draft(0, "Ouvrez ; levez.")
    whole, moved = work.save(0, "Ouvrez ; levez."), work.save(2, "Videz.")
    document, rows = work.documents.get(work.id), work.rows
    work.split(0, "lift")
    before = work.rows
    for stale in (
        lambda: work.documents.confirm(work.id, whole),  # The first half has this very text.
        lambda: work.documents.save(work.id, [moved]),
        lambda: work.documents.fill(work.id, [(rows[2], Translation(moved.target, "draft"))], document),
        lambda: work.cuts.join(work.id, 1, rows[1].version),
    ):
        with pytest.raises(ConflictError):
            stale()
    assert (work.rows, work.units) == (before, [])


def test_a_save_that_comes_while_the_file_is_read_is_not_overwritten(work, monkeypatch):
    read = work.cuts._read
    monkeypatch.setattr(work.cuts, "_read", lambda *asked: (read(*asked), work.draft(1, "Attendez."))[0])
    with pytest.raises(ConflictError):
        work.join(0)
    assert work.work[1] == ("Attendez.", "draft")


def test_in_word_the_tags_go_with_their_words(local, tmp_path):
    body = paragraph("Press ", run("Stop", BOLD), " now.", word.BREAK, "Then ", run("Go", BOLD), " again.")
    work = Work(local, save_document(tmp_path / "a.docx", body))
    for at, stored in enumerate(work.rows):
        work.draft(at, shouted(stored.row.source))
    work.join(0)
    (joined,) = work.rows
    assert joined.row.source.native == "Press <b>Stop</b> now.<br/>Then <b>Go</b> again."
    assert joined.row.target == shouted(joined.row.source)
    work.split(0, "now", "NOW")
    assert [stored.row.target for stored in work.rows] == [shouted(stored.row.source) for stored in work.rows]
    assert [row.source.native for row in work.reopened()] == [
        "PRESS <b>STOP</b> NOW.",
        "THEN <b>GO</b> AGAIN.",
    ]


def formatted(segment):
    """With no spaces, and with a pair of tags that a cut has divided as one."""
    return re.sub(r"</(\w+)><\1>", "", segment.native.replace(" ", ""))


@pytest.mark.parametrize("seed", range(4))
def test_however_a_word_paragraph_is_cut_its_export_has_all_of_it(local, tmp_path, seed):
    content = [
        *("One two. Three ", run("four five. Six", BOLD), " ", word.DELETED, word.link("seven eight")),
        *(word.NOTE, " nine ", word.PICTURE, " ten.", word.TAB, run("Eleven twelve", ITALIC), " thirteen."),
    ]
    work, chance = Work(local, save_document(tmp_path / "a.docx", paragraph(*content))), random.Random(seed)
    wanted = [formatted(shouted(stored.row.source)) for stored in work.rows]
    for _ in range(10):
        at = chance.randrange(len(rows := work.rows))
        text = flat(rows[at].row.source)
        places = [p for p in range(1, len(text)) if text[p - 1] == " " and text[:p].strip("\ufffc ")]
        places = [p for p in places if text[p:].strip("\ufffc ")]
        if places and chance.random() < 0.6:
            work.cuts.split(work.id, at, None, chance.choice(places))
        elif at + 1 < len(rows):
            work.join(at)
    for at, stored in enumerate(work.rows):
        work.confirm(at, shouted(stored.row.source))
    assert [formatted(row.source) for row in work.reopened()] == wanted


def test_an_xliff_unit_is_split_in_the_document_and_stays_one_in_the_file(local, write):
    unit = '<source><g id="1">Open it.</g> Close <x id="2"/> it.</source><target state="final">Old.</target>'
    work = Work(local, write("a.xlf", xliff(unit)))
    original = work.written()
    with pytest.raises(BadCutError, match="between the two tags"):
        work.split(0, "it")
    work.split(0, "Close")
    work.draft(0, "")
    assert work.reopened()[0].target.blank
    for at, stored in enumerate(work.rows):
        work.confirm(at, shouted(stored.row.source))
    (row,) = work.reopened()
    assert (row.target, row.state) == (shouted(row.source), "confirmed")
    work.join(0)
    work.confirm(0, "Old.")
    assert work.written() == original


def test_halves_get_the_spacing_of_their_translation(local, write):
    japanese = xliff("<source>開く。閉じる。</source>").replace('"en"', '"ja"')
    work = Work(local, write("a.xlf", japanese), "ja")
    work.split(0, "閉")
    work.draft(0, "Ouvrez.")
    work.draft(1, "Fermez.")
    assert work.reopened()[0].target.text == "Ouvrez. Fermez."


@pytest.mark.parametrize(
    ("name", "content", "cut", "reason"),
    [
        ("a.txt", TEXT, (1,), "of one paragraph"),
        ("a.txt", TEXT, (2,), "is the last"),
        ("a.txt", TEXT, (1, "."), "a word of its own"),
        ("a.txt", "Dear {first_name}, hello.", (0, "name"), "inside a placeholder"),
        ("a.po", 'msgid "Open it"\nmsgstr ""\n', (0, "it"), "PO file cannot"),
        ("a.xlf", xliff("<source>Open.</source>", "<source>Shut.</source>"), (0,), "of one paragraph"),
        ("a.xlf", xliff("<source><![CDATA[<p>Open.</p><p>Shut.</p>]]></source>"), (0,), "of one paragraph"),
        (
            "a.xlf",
            xliff("<source>Open it</source>").replace('id="0"', 'id="0" translate="no"'),
            (0, "it"),
            "locked",
        ),
    ],
)
def test_what_cannot_be_cut_says_why(local, write, name, content, cut, reason):
    work = Work(local, write(name, content))
    before = work.rows
    with pytest.raises(BadCutError, match=reason):
        (work.split if cut[1:] else work.join)(*cut)
    assert work.rows == before
