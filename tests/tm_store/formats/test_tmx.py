from datetime import UTC, datetime

import pytest

from tests.tm_store.samples import EN_FR, tmx, tu
from tm_store.errors import NoUnitsError, StoreError
from tm_store.formats import textfile, xmlstream
from tm_store.formats import tmx as tmx_module
from tm_store.formats.base import ImportIssue, ReadOptions, Record
from tm_store.formats.tmx import read_tmx
from tm_store.text.languages import Pair
from tm_store.text.segment import Code
from tm_store.text.unit import Context, Property


@pytest.fixture
def read(write):
    def read_content(content, pair=EN_FR, **options):
        items = list(read_tmx(write("a.tmx", content), ReadOptions(pair, **options)))
        return [i.entry for i in items if isinstance(i, Record)], [
            i for i in items if isinstance(i, ImportIssue)
        ]

    return read_content


@pytest.mark.parametrize(
    ("declared", "saved"),
    [
        ("UTF-8", "utf-8-sig"),
        ("UTF-16", "utf-16"),
        ("UTF-16", "utf-16-le"),
        ("UTF-16", "utf-16-be"),
        ("UTF-32", "utf-32"),
        ("windows-1252", "cp1252"),
        ("UTF-8", "utf-16"),
        ("UTF-16", "utf-8"),
    ],
)
def test_any_encoding(read, declared, saved):
    prologue = f'<?xml version="1.0" encoding="{declared}"?><!DOCTYPE tmx SYSTEM "tmx14.dtd">'
    (entry,), remarks = read(tmx(tu("R&amp;D", "cœur d’été"), prologue=prologue).encode(saved))
    assert (entry.source.text, entry.target.text, remarks) == ("R&D", "cœur d’été", [])


def test_old_lang_attributes_and_namespaces(read):
    content = tmx(tu("Open", "Ouvrir", languages=("EN-US", "fr_FR"))).replace("xml:lang", "lang")
    (entry,), _ = read(content.replace("<tmx ", '<tmx xmlns="http://www.lisa.org/tmx14" '), pair=None)
    assert (entry.pair, entry.target.text) == (Pair("en-US", "fr-FR"), "Ouvrir")


def test_inline_elements_become_codes(read):
    source = (
        '<bpt i="5" x="9">&lt;a title="<sub>Hi</sub>"&gt;</bpt>a<ept i="5">&lt;/a&gt;</ept>'
        '<hi>b<ph x="3"/></hi><!-- note --><ut>\\par</ut><it pos="end">}</it>'
    )
    (entry,), _ = read(tmx(tu(source, '<ut>\\par</ut><ph x="3"/><bpt i="1" x="9"/>c<ept i="1"/>')))
    assert entry.source.parts == (
        Code("1", "open", '<a title="Hi">'),
        "a",
        Code("1", "close", "</a>"),
        Code("2", "open", ""),
        "b",
        Code("3", "standalone", ""),
        Code("2", "close", ""),
        Code("4", "standalone", "\\par"),
        Code("5", "close", "}"),
    )
    assert [code.id for code in entry.target.codes] == ["4", "3", "1", "1"]


def test_the_author_is_the_last_editor_and_a_bad_date_is_dropped(read):
    attributes = 'creationid="Ann" changeid="Bob" creationdate="20200102T030405Z" changedate="yesterday"'
    (entry,), _ = read(tmx(tu("Open", "Ouvrir", attributes)))
    assert (entry.author, entry.changed) == ("Bob", None)
    assert entry.created == datetime(2020, 1, 2, 3, 4, 5, tzinfo=UTC)


def test_the_exact_region_is_preferred_and_other_languages_are_reported(read):
    both = tu("Mail", "Mél").replace("</tu>", '<tuv xml:lang="fr-CA"><seg>Courriel</seg></tuv></tu>')
    content = tmx(both, tu("Open", "Öffnen", languages=("en", "de")), tu("Close", "Fermer"))
    entries, remarks = read(content, Pair("en", "fr-CA"))
    assert [entry.target.text for entry in entries] == ["Courriel", "Fermer"]
    assert remarks == [ImportIssue(4, "The unit has no fr-CA text.")]


def test_lines_are_right_far_down_a_file(read):
    _, remarks = read(tmx(tu("a", "b"), "\n" * 70_000, tu("Open", "Öffnen", languages=("en", "de"))))
    assert [remark.line for remark in remarks] == [70_005]


@pytest.mark.parametrize(
    ("srclang", "usual", "expected"),
    [("fr", None, "fr-en"), ("*all*", None, "en-fr"), ("*all*", Pair("fr-FR", "en"), "fr-en")],
)
def test_the_direction_when_none_is_given(read, srclang, usual, expected):
    (entry,), _ = read(tmx(tu("Open", "Ouvrir"), srclang=srclang), pair=None, usual_pair=usual)
    assert str(entry.pair) == expected


@pytest.mark.parametrize("chunk", [*range(1, 20), 1 << 16])
def test_illegal_characters_are_cleaned_wherever_the_file_is_cut(read, monkeypatch, chunk):
    monkeypatch.setattr(textfile, "_CHUNK", chunk)
    entries, remarks = read(
        tmx(tu("&#xD83D;&#xDE00;&#233;", "&#55357;&#56832;"), tu("a\x01b&#x1F;", "c&#11;d"))
    )
    assert [(e.source.text, e.target.text) for e in entries] == [("😀é", "😀"), ("ab", "c d")]
    assert {(remark.line, remark.skipped) for remark in remarks} == {(4, False)}


@pytest.mark.parametrize(
    ("content", "pair", "cause"),
    [
        (tmx(tu("a", "b", languages=("en-US", "de"))), EN_FR, "no units for en-fr.*de, en-US"),
        (tmx(tu("a", "b"), tu("a", "c", languages=("en", "de"))), None, "several languages: de, en, fr"),
        (tmx(), EN_FR, "no translation units"),
        (tmx(tu("a", "b"), tu("c", "d"))[:-30], EN_FR, "line 4: The file is cut short"),
        (tmx(tu("a", "b"), tu("R&D", "d"), tu("e;", "f")), EN_FR, "line 4: .*malformed"),
        (tmx(tu("a", "b"), tu("c&nbsp;", "d")), EN_FR, "line 4: .*nbsp"),
        (tmx(tu("a", "b"), tu("c&nbsp;", "d"), prologue='<!DOCTYPE tmx SYSTEM "x.dtd">'), EN_FR, "nbsp"),
        (tmx(tu("a", "été")).encode("cp1252"), EN_FR, "line 3: .*not valid UTF-8.*--encoding"),
        (tmx(prologue='<?xml version="1.0" encoding="klingon"?>'), EN_FR, "not a known text encoding"),
        ("<xliff/>", EN_FR, "<xliff>, not <tmx>"),
        ("en\tfr\n", EN_FR, "malformed"),
        (tmx(tu("<hi>" * 300 + "a" + "</hi>" * 300, "b")), EN_FR, "depth"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 45 else "",
)
def test_a_bad_file_is_refused_with_the_cause(read, content, pair, cause):
    with pytest.raises(StoreError, match=cause):
        read(content, pair)


def test_an_endless_unit_is_refused(read, monkeypatch):
    monkeypatch.setattr(xmlstream, "MAX_ELEMENT_CHARS", 100_000)
    with pytest.raises(StoreError, match="No <tu> has ended"):
        read(tmx(tu("a" * 300_000, "b")))


def test_a_files_own_entities_are_expanded(read):
    (entry,), _ = read(tmx(tu("&name;", "b"), prologue='<!DOCTYPE tmx [<!ENTITY name "Retouche">]>'))
    assert entry.source.text == "Retouche"


def test_other_files_are_never_read(read, write):
    private = write("private.txt", "private words")
    with pytest.raises(StoreError) as refusal:
        read(tmx(tu("a&x;", "b"), prologue=f'<!DOCTYPE tmx [<!ENTITY x SYSTEM "{private.as_uri()}">]>'))
    assert "private words" not in str(refusal.value)


def test_entities_that_multiply_are_refused(read):
    levels = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(7))
    with pytest.raises(StoreError, match=r"amplification|loop"):
        read(tmx(tu("&e7;", "b"), prologue=f'<!DOCTYPE tmx [<!ENTITY e0 "ha">{levels}]>'))


def test_properties_notes_and_attributes_are_kept_with_their_side(read):
    content = tmx(
        '<tu tuid="7" creationid="Ann" changeid="Bob"><note xml:lang="de">Knopf</note>'
        '<tuv xml:lang="en" creationid="Eve"><prop type="x-file">a.c</prop><seg>Open</seg></tuv>'
        '<tuv xml:lang="fr" changeid="Cy" usagecount="3"><seg>Ouvrir</seg></tuv></tu>'
    )
    (entry,), _ = read(content)
    assert (entry.author, entry.creator) == ("Cy", "Ann")
    assert entry.properties == (
        Property("tuid", "7", "attribute"),
        Property("note", "Knopf", "note", language="de"),
        Property("creationid", "Eve", "attribute", "source"),
        Property("x-file", "a.c", "prop", "source"),
        Property("changeid", "Bob", "attribute"),
        Property("usagecount", "3", "attribute", "target"),
    )


@pytest.mark.parametrize(
    ("properties", "contexts"),
    [
        ([("file", "a.txt"), ("prev", ""), ("next", "Save")], [Context("", "Save")]),
        ([("id", "menu.open")], [Context(key="menu.open")]),
        (
            [
                ("x-context-pre", "&lt;seg>R&amp;amp;D&lt;ph>{}&lt;/ph>&lt;/seg>"),
                ("x-context-pre", "&lt;seg"),
            ],
            [Context("R&D"), Context("<seg")],
        ),
        ([("context_prev", "New"), ("x-context", "k")], [Context("New", None, "k")]),
        ([("x-Context", "0, 0"), ("x-retouche-context", "[1, 2, 3]"), ("x-retouche-property", "{")], []),
    ],
    ids=["OmegaT", "OmegaT key", "memoQ", "Phrase", "not contexts"],
)
def test_other_tools_contexts(read, properties, contexts):
    props = "".join(f'<prop type="{name}">{value}</prop>' for name, value in properties)
    (entry,), _ = read(tmx(tu("Open", "Ouvrir").replace("<seg>", f"{props}<seg>", 1)))
    assert (list(entry.contexts), len(entry.properties)) == (contexts, len(properties))


def test_a_language_that_turns_up_late_is_not_passed_over(read, monkeypatch):
    monkeypatch.setattr(tmx_module, "_SURVEYED_UNITS", 2)
    usual = [tu("Open", "Ouvrir")] * 4
    entries, _ = read(tmx(*usual, tu("Mail", "Courriel", languages=("en", "fr-CA"))), None)
    assert entries[-1].pair == Pair("en", "fr-CA")
    with pytest.raises(StoreError, match="several languages: de, en, es, fr"):
        read(tmx(*usual, *(tu("a", "b", languages=("en", late)) for late in ("de", "es"))), None)


def test_languages_that_are_not_tags_are_named(read):
    with pytest.raises(NoUnitsError, match=r"'French' \(not a language tag\), en"):
        read(tmx(tu("Open", "Ouvrir", languages=("en", "French"))))


def test_a_unit_with_endless_targets_is_skipped(read):
    crowded = tu("a", "b").replace("</tu>", '<tuv lang="fr"><seg>c</seg></tuv>' * 100 + "</tu>")
    entries, remarks = read(tmx(crowded, tu("a", "b")))
    assert (len(entries), remarks) == (1, [ImportIssue(3, "The unit has over 100 targets.")])
