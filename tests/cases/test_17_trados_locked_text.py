"""Trados's locked text, each use of which has a unit of its own."""

from dataclasses import replace

import pytest
from lxml import etree

from backend.cli.main import main
from tests.conftest import ROOT
from tests.processes import open_store
from tests.tm_store.formats.xliff.samples import Sample, mark, spelled, typed, unit, version_1
from tm_store.documents.editing import Save
from tm_store.documents.store import Documents
from tm_store.formats.base import Row
from tm_store.formats.registry import open_file
from tm_store.text.segment import Code, Segment

CASE = ROOT / "tests/fixtures/cases/lock.sdlxliff"


def lock(name, content):
    return f'<trans-unit id="lockTU_{name}" translate="no"><source>{content}</source></trans-unit>'


def x(number, name):
    return f'<x id="locked{number}" xid="lockTU_{name}"/>'


def locked_in_targets(written):
    """The locked words of each target, once it is sure that every lock unit serves just one code."""
    tree = etree.fromstring(written)
    units = [each for each in tree.iter("{*}trans-unit") if each.get("id").startswith("lockTU_")]
    codes = [*tree.iter("{*}x")]
    assert sorted(code.get("xid") for code in codes) == sorted(each.get("id") for each in units)
    assert len({code.get("xid") for code in codes}) == len({code.get("id") for code in codes}) == len(codes)
    words = {each.get("id"): "".join(each.itertext()) for each in units}
    return [[words[code.get("xid")] for code in target.iter("{*}x")] for target in tree.iter("{*}target")]


@pytest.fixture
def documents(home):
    with open_store(home) as store:
        yield Documents(store)


def test_locked_text_is_a_code_that_shows_its_words(home, capsys):
    rows = open_file(CASE).rows
    assert [row.source.native for row in rows] == ["Start ACME Pro now", "Stop ACME Pro now", "Save"]
    assert rows[1].target.codes == rows[1].source.codes
    main(["check", str(CASE)])
    assert [line.split()[1] for line in capsys.readouterr().out.splitlines()] == ["1", "3"]


def test_each_written_target_has_a_unit_of_its_own(documents):
    document = documents.add(open_file(CASE), ["m"])
    for at, text in enumerate(["Avvia [1] ora", "Arresta [1] ora"]):
        documents.confirm(document.id, Save(at, 0, typed(text, documents.row(document.id, at).row)))
    written = documents.written(document)
    assert locked_in_targets(written) == [["ACME Pro"], ["ACME Pro"], []]
    assert b'Arresta <x id="locked4" xid="lockTU_t2"/> ora' in written
    assert written.count(b'translate="no" sdl:locktype="Manual"') == 6


@pytest.mark.parametrize(("target", "words"), [("Ferma", []), ("[1] e [1]", ["ACME Pro"] * 2)])
def test_a_dropped_code_takes_its_unit_along_and_a_repeated_one_gains_another(tmp_path, target, words):
    sample = Sample(tmp_path / "job.sdlxliff", CASE.read_bytes())
    assert locked_in_targets(sample.translate(None, target, None).encode()) == [[], words, []]


def test_locks_are_told_apart_by_their_words_and_copied_wherever_they_stand(tmp_path):
    sentence = mark(1, f"From {x(1, 'b')} to {x(2, 'c')}")
    segments = f"<seg-source>{x(0, 'a')}{sentence}</seg-source>"
    locks = lock("a", "No. 1") + lock("b", "Rome") + lock("c", f"Oslo{x(3, 'd')}") + lock("d", "N")
    sample = Sample(tmp_path / "job.sdlxliff", version_1(unit("From to", segments) + locks))
    assert locked_in_targets(sample.translate("À [2] de [1]").encode()) == [["No. 1", "Oslo", "Rome"]]
    assert [spelled(row.target) for row in sample.rows] == ["À [2] de [1]"]


def test_a_document_that_was_stored_with_rows_for_its_lock_units_still_exports(documents):
    def text(before, code, after):
        return Segment((before, Code(code, "standalone", ""), after))

    rows = [Row(f"{number}.0", Segment.of("ACME Pro"), locked=True) for number in range(1, 9)]
    rows[2] = Row("3.0", text("Start ", "1", " now"))
    rows[6] = Row("7.0", text("Stop ", "1", " now"), text("Ferma ", "2", " ora"), "confirmed")
    rows[7] = Row("8.0", Segment.of("Save"))
    document = documents.add(replace(open_file(CASE), rows=rows), ["m"])
    assert documents.written(document) == CASE.read_bytes()
    documents.confirm(document.id, Save(2, 0, text("Avvia ", "1", " ora")))
    documents.confirm(document.id, Save(6, 0, text("Arresta ", "2", " ora")))
    assert locked_in_targets(documents.written(document)) == [["ACME Pro"], ["ACME Pro"], []]
