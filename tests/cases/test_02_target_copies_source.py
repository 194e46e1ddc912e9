"""A target that only copies its source is no translation, unless something shows that it was meant."""

from dataclasses import replace

import pytest

from tm_store.errors import NoUnitsError
from tm_store.formats.base import ImportIssue, OpenOptions, ReadOptions
from tm_store.formats.copies import COPY
from tm_store.formats.po import PO
from tm_store.formats.tables import TSV
from tm_store.formats.xliff import XLIFF
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment

EN_FR = Pair("en", "fr")
COPIES = [("About us", "About us"), ("Save", "Save"), ("Contact the shop", "Contact the shop")]
TRANSLATED = [("Open", "Ouvrir"), ("OK", "OK"), ("Microsoft Word", "Microsoft Word"), ("%s: 5", "%s: 5")]


def xliff_1(units, pair=EN_FR, state=""):
    body = "".join(
        f'<trans-unit id="{n}"><source>{source}</source><target{state}>{target}</target></trans-unit>\n'
        for n, (source, target) in enumerate(units)
    )
    languages = f'source-language="{pair.source}" target-language="{pair.target}"'
    return f'<xliff version="1.2"><file {languages}><body>{body}</body></file></xliff>'


def xliff_2(units, pair=EN_FR):
    body = "".join(
        f'<unit id="u{n}"><segment><source>{source}</source><target>{target}</target></segment></unit>\n'
        for n, (source, target) in enumerate(units)
    )
    return f'<xliff version="2.0" srcLang="{pair.source}" trgLang="{pair.target}"><file>{body}</file></xliff>'


def catalogue(units, pair=EN_FR):
    header = f'msgid ""\nmsgstr "Language: {pair.target}\\nContent-Type: text/plain; charset=UTF-8\\n"\n'
    return header + "".join(f'\nmsgid "{source}"\nmsgstr "{target}"\n' for source, target in units)


def table(units, pair=EN_FR):
    return "".join(f"{source}\t{target}\n" for source, target in [(pair.source, pair.target), *units])


DOCUMENTS = [(XLIFF, xliff_1), (XLIFF, xliff_2), (PO, catalogue)]


@pytest.fixture
def save(tmp_path):
    def save(text):
        (path := tmp_path / "file").write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return save


def rows(kind, path, pair=EN_FR):
    return [*kind.read_document(path, OpenOptions(pair)).rows]


def states(kind, path, pair=EN_FR):
    return [row.state for row in rows(kind, path, pair)]


@pytest.mark.parametrize(("kind", "written"), DOCUMENTS)
def test_a_file_of_copies_is_empty_and_is_written_back_as_it_was(save, kind, written):
    path = save(written(COPIES))
    assert [(row.state, row.target.text) for row in rows(kind, path)] == [("empty", "")] * 3
    assert kind.write_document(path, rows(kind, path), OpenOptions(EN_FR)) == path.read_bytes()


@pytest.mark.parametrize(("kind", "written"), DOCUMENTS)
def test_the_copies_that_are_left_do_not_pass_for_translations_later(save, kind, written):
    first, *rest = rows(kind, path := save(written(COPIES)))
    first = replace(first, target=Segment.of("À propos"), state="confirmed")
    path = save(kind.write_document(path, [first, *rest], OpenOptions(EN_FR)))
    assert states(kind, path) == ["confirmed", "empty", "empty"]


@pytest.mark.parametrize(("kind", "written"), DOCUMENTS)
def test_a_name_among_translations_is_one_and_a_stub_is_not(save, kind, written):
    path = save(written([*TRANSLATED, ("About us", "__About us")]))
    assert states(kind, path) == ["confirmed"] * 4 + ["empty"]


@pytest.mark.parametrize(("kind", "written"), DOCUMENTS)
def test_copies_between_varieties_of_a_language_are_translations(save, kind, written):
    pair = Pair("en-US", "en-GB")
    assert states(kind, save(written(COPIES, pair)), pair) == ["confirmed"] * 3


@pytest.mark.parametrize("written", [xliff_1, xliff_2])
@pytest.mark.parametrize(
    ("pair", "copy"),
    [(EN_FR, "About us"), (EN_FR, "&lt;p>We sell pumps.&lt;/p>"), (Pair("ja", "en"), "会社概要")],
)
def test_prose_that_is_copied_among_translations_is_empty(save, written, pair, copy):
    path = save(written([*TRANSLATED, (copy, copy)], pair))
    assert states(XLIFF, path, pair) == ["confirmed"] * 4 + ["empty"]


def test_a_copy_that_someone_confirmed_stays_confirmed(save):
    assert states(XLIFF, save(xliff_1(COPIES, state=' state="final"'))) == ["confirmed"] * 3
    path = save(xliff_1(COPIES))
    kept = [replace(row, target=row.source, state="confirmed") for row in rows(XLIFF, path)]
    assert states(XLIFF, save(XLIFF.write_document(path, kept, OpenOptions(EN_FR)))) == ["confirmed"] * 3


@pytest.mark.parametrize(("kind", "written"), [*DOCUMENTS, (TSV, table)])
def test_copies_are_not_imported_and_the_report_says_why(save, kind, written):
    def read(units):
        items = kind.read_memory(save(written(units)), ReadOptions(EN_FR))
        return [item.reason if isinstance(item, ImportIssue) else item.entry.target.text for item in items]

    assert read(TRANSLATED) == [target for _, target in TRANSLATED]
    if kind is XLIFF:
        with pytest.raises(NoUnitsError, match=COPY):
            read(COPIES)
    else:
        assert read(COPIES) == [COPY] * 3
