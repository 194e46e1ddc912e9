from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from sqlalchemy import event

from tm_store.documents import savings
from tm_store.documents.document import Count, Offer, Translation
from tm_store.documents.editing import LockedRowError, Save, UnknownRowError
from tm_store.documents.store import Documents
from tm_store.errors import (
    BadFileError,
    BadSegmentError,
    ConflictError,
    UnknownDocumentError,
    UnknownGlossaryError,
    UnknownMemoryError,
)
from tm_store.formats.base import Row
from tm_store.formats.registry import open_file
from tm_store.memory.store import Store
from tm_store.text.languages import Pair
from tm_store.text.segment import Code, Segment
from tm_store.text.unit import Context

PAIR = Pair("en", "fr")
text = Segment.of
OPEN, OUVREZ = text("Open it."), text("Ouvrez-le.")


@pytest.fixture
def documents(store):
    return Documents(store)


def add(documents, *rows):
    rows = [row if isinstance(row, Row) else Row("", text(row)) for row in rows]
    return documents.add_rows("job", rows, PAIR, ["tm"]).id


def bold(code, words):
    return Segment((Code(code, "open", f"<b{code}>"), words, Code(code, "close", f"</b{code}>"), "!"))


def test_a_file_comes_back_with_the_work_done_on_it_even_after_it_is_gone(documents, write):
    path = write("notes.txt", "Open it. Close it now.\r\n")
    document = documents.add(open_file(path, "en", "fr"), ["tm"])
    path.unlink()
    document, _ = documents.save(document.id, [Save(0, 0, OUVREZ)])
    assert documents.written(document) == b"Ouvrez-le. Close it now.\r\n"
    assert (document.total, document.tally["draft"]) == (Count(2, 5), Count(1, 2))
    assert documents.all() == [document]
    assert [stored.position for stored in documents.rows(document.id, since=0)] == [0]
    documents.remove(document.id)
    with pytest.raises(UnknownDocumentError):
        documents.written(document)


def test_a_refused_document_leaves_no_memory_behind(store, documents):
    rows = [Row("", OPEN)]
    with pytest.raises(UnknownMemoryError):
        documents.add_rows("job", rows, PAIR, ["new", "misspelt"])
    with pytest.raises(UnknownGlossaryError):
        documents.add_rows("job", rows, PAIR, ["new"], ["misspelt"])
    with pytest.raises(BadFileError, match="Segment 1 of job holds a NUL"):
        documents.add_rows("job", [Row("", text("a\0"))], PAIR, ["new"])
    assert (store.memories(), documents.all()) == ([], [])


def test_a_stale_save_overwrites_nothing_but_a_retry_succeeds(store, documents):
    job = add(documents, "Open it.", "Close it.", "Open it.")
    first = documents.confirm(job, Save(0, 0, OUVREZ, "Ana"))
    assert documents.confirm(job, Save(0, 0, OUVREZ, "Ana")) == first
    assert documents.save(job, [Save(0, 0, OUVREZ)])[1][0].row.state == "confirmed"
    with pytest.raises(ConflictError, match="Ana changed segment 1"):
        documents.confirm(job, Save(0, 0, text("Ouvre-le."), "Ben"))
    with pytest.raises(ConflictError):
        documents.save(job, [Save(1, 0, text("Fermez-le.")), Save(0, 0, text("Ouvre-le."))])
    assert [stored.row.target.text for stored in documents.rows(job)] == ["Ouvrez-le.", "", "Ouvrez-le."]
    assert [(unit.target, unit.author) for unit in store.units("tm")] == [(OUVREZ, "Ana")]


def test_of_writers_with_their_own_connections_just_one_wins_each_row(url, store, documents):
    job, together = add(documents, *(f"Row {n}" for n in range(6))), Barrier(2)

    def work(name):
        won = []
        with Store(url) as own:
            for position in range(6):
                together.wait(30)
                try:
                    Documents(own).confirm(job, Save(position, 0, text(name)))
                    won.append((position, name))
                except ConflictError:
                    pass
        return won

    with ThreadPoolExecutor(2) as pool:
        winners = sorted(win for won in pool.map(work, ["Ana", "Ben"]) for win in won)
    assert winners == [(stored.position, stored.row.target.text) for stored in documents.rows(job)]
    assert documents.get(job).tally["confirmed"].segments == len([*store.units("tm")]) == 6


def test_only_a_confirm_writes_the_memory_and_it_gives_the_context(store, documents):
    job = add(documents, "First.", Row("", OPEN, key="menu"), "Last.")
    undone = Save(0, 0, text("Premier."), origin="file", was_confirmed=True)
    _, (draft, restored) = documents.save(job, [Save(1, 0, OUVREZ, origin="repaired", score=80), undone])
    assert (draft.row.state, restored.row.state, [*store.units("tm")]) == ("draft", "confirmed", [])
    _, (confirmed,) = documents.confirm(job, Save(1, draft.version, OUVREZ))
    assert (confirmed.origin, confirmed.score) == ("repaired", 80)
    assert [unit.contexts for unit in store.units("tm")] == [(Context("First.", "Last.", "menu"),)]


def test_a_confirm_that_fails_changes_nothing(store, documents, monkeypatch):
    job = add(documents, "Open it.", Row("", OPEN, locked=True))
    before = documents.get(job), documents.rows(job)
    for save, error in [
        (Save(0, 0, text(" ")), BadSegmentError),
        (Save(1, 0, OUVREZ), LockedRowError),
        (Save(2, 0, OUVREZ), UnknownRowError),
    ]:
        with pytest.raises(error):
            documents.confirm(job, save)
    monkeypatch.setattr(savings, "record", lambda *_: 1 / 0)  # It comes after the memory is written.
    with pytest.raises(ZeroDivisionError):
        documents.confirm(job, Save(0, 0, OUVREZ))
    assert (documents.get(job), documents.rows(job), [*store.units("tm")]) == (*before, [])


def test_repetitions_fill_in_with_their_own_codes_but_never_over_anyones_work(documents):
    sources = [bold(str(n), "Stop") for n in range(7)]
    job = add(
        documents,
        *(Row("", source) for source in sources[:4]),
        Row("", sources[4], locked=True),
        Row("", sources[5], text("Fini"), "confirmed"),
        Row("", sources[6], text("Du fichier"), "draft"),
    )
    documents.save(
        job,
        [
            Save(2, 0, text("Tapé"), origin="repaired", offer=Offer(OUVREZ, OPEN, 80)),
            Save(3, 0, text("Réparé"), origin="repaired"),
        ],
    )
    _, changed = documents.confirm(job, Save(0, 0, bold("0", "Halte")))
    document, _ = documents.confirm(job, Save(0, changed[0].version, bold("0", "Arrêt")))
    assert [(stored.position, stored.origin) for stored in changed[1:]] == [
        (1, "propagated"),
        (3, "propagated"),
    ]
    assert [stored.row.target for stored in documents.rows(job)[1:]] == [
        *(bold("1", "Arrêt"), text("Tapé"), bold("3", "Arrêt")),
        *(text(""), text("Fini"), text("Du fichier")),
    ]
    tally = {status: count.segments for status, count in document.tally.items()}
    assert tally == {"empty": 0, "draft": 4, "confirmed": 2, "locked": 1}


def test_a_pretranslation_leaves_a_row_that_was_changed_meanwhile(documents):
    job = add(documents, "Open it.", "Open this.")
    read = documents.rows(job)
    documents.save(job, [Save(0, 0, text("Tapé"))])
    documents.fill(job, [(stored, Translation(OUVREZ, "draft", "repaired")) for stored in read])
    assert [stored.row.target for stored in documents.rows(job)] == [text("Tapé"), OUVREZ]


def test_savings_count_a_row_once_and_outlive_the_document(store, documents):
    job = add(documents, "Open it.", "Open this.")
    offer = Offer(OUVREZ, text("Fermez-le."), 75)
    documents.fill(job, [(documents.row(job, 0), Translation(OUVREZ, "draft", "repaired", 75, offer))])
    _, (confirmed,) = documents.confirm(job, Save(0, 1, OUVREZ))
    # On a second visit, the row's own unit is the match.
    documents.confirm(job, Save(0, confirmed.version, text("Ouvrez-la."), offer=Offer(OUVREZ, OUVREZ, 101)))
    documents.confirm(job, Save(1, 0, text("Ouvrez ceci.")))
    documents.remove(job)
    (only,) = savings.slices(store.database)
    assert (only.memory, only.score, only.saving) == ("tm", 75, savings.Saving(1, 0, 1, 0, 10, 1, 5))


def test_a_confirm_takes_no_more_steps_in_a_long_document(sqlite_url):
    def steps(length):
        with Store(sqlite_url) as store:
            documents, counted = Documents(store), []
            job = add(documents, *(f"Row {n} of {length}" for n in range(length)))
            with store.database.reading() as connection:
                count = lambda: counted.append(1)  # noqa: E731
                event.listen(
                    connection.engine, "checkout", lambda raw, *_: raw.set_progress_handler(count, 1)
                )
            documents.confirm(job, Save(5, 0, OUVREZ))
            documents.rows(job, since=0)
            return len(counted)

    short = steps(10)
    assert 0 < steps(2000) < 1.5 * short
