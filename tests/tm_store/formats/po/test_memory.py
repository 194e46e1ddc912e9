"""PO and MO files as memories."""

import struct
from datetime import UTC, datetime

import pytest

from tests.tm_store.formats.po.catalogues import FILES, TWO_FORMS, header, msgfmt
from tm_store.errors import BadFileError, NoUnitsError
from tm_store.formats.base import ImportIssue, ReadOptions, Record
from tm_store.formats.po.mo import read_mo
from tm_store.formats.po.reading import read_po
from tm_store.text.languages import Pair
from tm_store.text.unit import Context

OPEN = 'msgid "Open"\nmsgstr "Ouvrir"\n'
CREDITS = ("Last-Translator: Zoé Roy <zoe@example.org>", "PO-Revision-Date: 2024-03-01 12:30+0200")
ENTRIES = f"""\
msgctxt "verb"
{OPEN}
#, fuzzy
msgid "Close"
msgstr "Ferme"

msgid "Stop"
msgstr ""

{FILES}msgstr[0] "Un fichier"
msgstr[1] "%d fichiers"

#~ msgid "Gone"
#~ msgstr "Parti"
"""
SAMPLE = header("Language: fr_FR", TWO_FORMS, *CREDITS) + ENTRIES
UNITS = [("Open", "Ouvrir"), ("One file", "Un fichier"), ("%d files", "%d fichiers")]


@pytest.fixture
def read(tmp_path):
    def read(content, *languages, name="messages.po", **options):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        reader = read_mo if path.suffix == ".mo" else read_po
        return list(reader(path, ReadOptions(Pair(*languages) if languages else None, **options)))

    return read


def entries(items):
    return [item.entry for item in items if isinstance(item, Record)]


def texts(items):
    return [(entry.source.text, entry.target.text) for entry in entries(items)]


def test_only_finished_entries_become_units(read):
    progress = []
    items = read(SAMPLE, progress=progress.append)
    assert texts(items) == UNITS
    assert [item for item in items if isinstance(item, ImportIssue)] == [
        ImportIssue(14, "The entry is marked fuzzy."),
        ImportIssue(17, "The entry has no translation."),
        ImportIssue(26, "The entry is obsolete."),
    ]
    assert sum(progress) == len(SAMPLE.encode())


def test_a_unit_has_its_context_translator_and_date(read):
    first, _, last = entries(read(SAMPLE))
    assert (first.pair, first.author) == (Pair("en", "fr-FR"), "Zoé Roy")
    assert first.changed == datetime(2024, 3, 1, 10, 30, tzinfo=UTC)
    assert first.contexts + last.contexts == (Context("", "Close", "verb"), Context("One file", "", "[1]"))


def test_the_placeholders_of_a_template_are_no_author_or_date(read):
    fields = ("Last-Translator: FULL NAME <EMAIL@ADDRESS>", "PO-Revision-Date: YEAR-MO-DA HO:MI+ZONE")
    (entry,) = entries(read(header(*fields) + OPEN, "en", "fr"))
    assert (entry.author, entry.changed) == (None, None)


@pytest.mark.parametrize(
    ("field", "name", "language"),
    [
        ("Language: pt_BR", "de.po", "pt-BR"),
        ("Language: sr_RS@latin", "a.po", "sr-Latn-RS"),
        ("Language: fr_FR.UTF-8@euro", "a.po", "fr-FR"),
        ("Language: German", "a.po", "de"),
        ("X-Poedit-Language: Portuguese\\nX-Poedit-Country: BRAZIL", "a.po", "pt-BR"),
        ("Language-Team: Chinese (traditional) <team@example.org>", "a.po", "zh-Hant"),
        ("Language-Team: Deutsch", "a.po", "de"),
        ("Language-Team: LANGUAGE <LL@li.org>", "ast/LC_MESSAGES/a.po", "ast"),
        ("Language: ", "zh_CN.po", "zh-CN"),
        ("Language: ", "shop-nl_BE.po", "nl-BE"),
    ],
)
def test_the_language_comes_from_the_header_or_else_the_path(read, field, name, language):
    assert entries(read(header(field) + OPEN, name=name))[0].pair == Pair("en", language)


def test_a_catalogue_that_names_no_language_needs_the_pair(read):
    with pytest.raises(BadFileError, match="--from and --to"):
        read(OPEN)
    assert entries(read(OPEN, "de", "fr", name="do-it.po"))[0].pair == Pair("de", "fr")


@pytest.mark.parametrize("languages", [("en", "de"), ("de", "fr")])
def test_a_catalogue_for_another_pair_names_its_languages(read, languages):
    with pytest.raises(NoUnitsError, match="found: en, fr-FR"):
        read(SAMPLE, *languages)


def test_sources_need_not_be_english(read):
    assert entries(read(header("Language: fr", "X-Source-Language: de") + OPEN))[0].pair == Pair("de", "fr")
    assert texts(read(header("Language: en") + OPEN, "de", "en")) == [("Open", "Ouvrir")]


def test_the_reverse_pair_swaps_the_sides(read):
    assert texts(read(SAMPLE, "fr", "en")) == [(target, source) for source, target in UNITS]


@pytest.mark.parametrize(("order", "charset"), [("little", "UTF-8"), ("big", "ISO-8859-1")])
def test_a_compiled_catalogue_has_the_units_of_its_source(read, order, charset):
    macro = '#, c-format\nmsgid "%<PRIu64> bytes"\nmsgstr "%<PRIu64> octets lus à"\n'
    compiled = msgfmt((SAMPLE.replace("UTF-8", charset) + macro).encode(charset), f"--endianness={order}")
    items = read(compiled, name="a.mo")
    assert sorted(texts(items)) == sorted([*UNITS, ("%<PRIu64> bytes", "%<PRIu64> octets lus à")])
    verb = next(entry for entry in entries(items) if entry.source.text == "Open")
    assert (verb.author, verb.contexts) == ("Zoé Roy", (Context(key="verb"),))


def compiled(count, tables, revision=0):
    return struct.pack("<7I", 0x950412DE, revision, count, 28, 28, 0, 0) + tables


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"msgid", "not a compiled"),
        (compiled(1, b"")[:10], "cut short"),
        (compiled(0xFFFFFFFF, b""), "damaged"),
        (compiled(1, struct.pack("<2I", 5, 1000)), "damaged"),
        (compiled(5000, struct.pack("<2I", 40_000, 0) * 5000), "damaged"),
        (compiled(1, struct.pack("<2I", 1, 36) + b"\xff"), "not valid UTF-8"),
        (compiled(0, b"", revision=2 << 16), "unknown version"),
    ],
    ids=["text", "cut", "count", "offset", "shared strings", "encoding", "version"],
)
def test_a_damaged_compiled_catalogue_is_refused(read, content, message):
    with pytest.raises(BadFileError, match=message):
        read(content, "en", "fr", name="a.mo")
