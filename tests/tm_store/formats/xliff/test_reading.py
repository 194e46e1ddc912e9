import pytest

from tests.tm_store.formats.xliff.samples import (
    MEMOQ,
    PHRASE,
    mark,
    part,
    root,
    segment,
    spelled,
    unit,
    version_1,
    version_2,
)
from tm_store.errors import BadFileError
from tm_store.formats.xliff import reading
from tm_store.text.languages import Pair

DATA = '<originalData><data id="a">&lt;b></data><data id="z">&lt;/b><cp hex="7"/></data></originalData>'


@pytest.mark.parametrize(
    ("source", "expected", "natives"),
    [
        ("R&amp;D <![CDATA[<b>]]>", "R&D <b>", []),
        ('<g id="7">a</g><x id="8" equiv-text="{{n}}"/>', "[1 a 1][2]", ["", "", "{{n}}"]),
        ('<bpt id="1">&lt;b></bpt>a<ept id="1">&lt;/b></ept>', "[1 a 1]", ["<b>", "</b>"]),
        ('<bx id="1"/><bx id="2" rid="1"/>a<ex id="1"/><ex id="3" rid="1"/>', "[1 [2 a 1] 2]", [""] * 4),
        ('<it id="1" pos="close">}</it>a<ph id="2">(<sub>alt</sub>)</ph>', " 1]a[2]", ["}", "(alt)"]),
        ('<mrk mtype="term">a</mrk> <mrk mtype="protected">Acme</mrk>', "[1 a 1] [2]", ["", "", "Acme"]),
        ('<mrk mtype="x-sdl-deleted">a</mrk><mrk mtype="x-sdl-added">b</mrk>', "b", []),
        ('<mrk mtype="x-mq-tc" mq:tctype="del">a</mrk><mrk mtype="x-mq-tc" mq:tctype="ins">b</mrk>', "b", []),
        ('<a href="x">a</a><br/>', "[1 a 1][2]", ['<a href="x">', "</a>", "<br/>"]),
        ("\n    Two\n    lines,  one\ntext\n  ", "Two lines,  one\ntext", []),
    ],
)
def test_inline_elements_of_version_1(sample, source, expected, natives):
    [row] = sample(version_1(unit(source))).rows
    assert (spelled(row.source), [code.native for code in row.source.codes]) == (expected, natives)


@pytest.mark.parametrize(
    ("source", "expected", "natives"),
    [
        ('<pc id="1" dataRefStart="a" dataRefEnd="z">a</pc>', "[1 a 1]", ["<b>", "</b>\a"]),
        (
            '<sc id="1" dataRef="a"/>a<ec startRef="1"/><ph id="2" disp="%s"/>',
            "[1 a 1][2]",
            ["<b>", "", "%s"],
        ),
        ('<sm id="m" type="term"/>a<em startRef="m"/><ec id="9" isolated="yes"/>', "[1 a 1] 2]", [""] * 3),
        ('a<cp hex="001B"/><cp hex="0000"/><cp hex="110000"/>', "a\x1b[1][2]", ["", ""]),
    ],
)
def test_inline_elements_of_version_2(sample, source, expected, natives):
    [row] = sample(version_2(segment(source, before=DATA))).rows
    assert (spelled(row.source), [code.native for code in row.source.codes]) == (expected, natives)


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ('<x id="1"/>a<x id="2"/>', '<x id="2"/>b<x id="1"/><x id="3"/>', "[2]b[1][3]"),
        ('<ph id="1">A</ph><ph id="2">B</ph>', '<ph id="1">B</ph><ph id="2">A</ph>', "[2][1]"),
        ('<ph id="1">/en/</ph>', '<ph id="1">/fr/</ph>', "[1]"),
        ('<x id="NAME"/><x id="NAME"/>', '<x id="NAME"/><x id="OTHER"/>', "[1][3]"),
    ],
)
def test_a_code_of_the_target_has_the_id_of_its_like(sample, source, target, expected):
    assert spelled(sample(version_1(unit(source, f"<target>{target}</target>"))).rows[0].target) == expected


@pytest.mark.parametrize(
    ("of_unit", "of_target", "translated", "copied"),
    [
        ("", "", "confirmed", "confirmed"),
        ("", 'state="new"', "draft", "empty"),
        ("", 'state="needs-translation"', "draft", "empty"),
        ("", 'state="needs-l10n"', "draft", "draft"),
        ("", 'state-qualifier="fuzzy-match"', "draft", "draft"),
        ("", 'state="translated" state-qualifier="fuzzy-match"', "confirmed", "confirmed"),
        ("", 'state="translated" state-qualifier="mt-suggestion"', "draft", "draft"),
        (' approved="no"', "", "draft", "draft"),
        (' approved="no"', 'state="translated"', "confirmed", "confirmed"),
        (' approved="yes"', 'state="needs-review-translation"', "confirmed", "confirmed"),
        (' mq:status="NotStarted"', "", "draft", "empty"),
        (' mq:status="PreTranslated"', 'state="final"', "draft", "draft"),
        (' mq:status="Proofread"', "", "confirmed", "confirmed"),
    ],
)
def test_states(sample, of_unit, of_target, translated, copied):
    units = "".join(unit("a", f"<target {of_target}>{text}</target>", of_unit) for text in ("b", "a", " "))
    rows = sample(version_1(units, MEMOQ if "mq:" in of_unit else "")).rows
    assert [row.state for row in rows] == [translated, copied, "empty"]
    assert all(not row.target.parts for row in rows if row.state == "empty")


def test_translate_is_inherited_and_overridden(sample):
    units = unit("a") + unit("b", attributes=' translate="yes"') + unit('<x id="1"/>') + unit(" ")
    rows = sample(version_1(f'<group translate="no"><group>{units}</group></group>')).rows
    assert [(row.source.text, row.locked) for row in rows] == [("a", True), ("b", False)]


def test_an_annotation_can_lock_the_segments_that_it_spans(sample):
    sources = 'a<sm id="m" translate="no"/>', "b", '<em startRef="m"/>c'
    segments = "".join(f"<segment><source>{source}</source></segment>" for source in sources)
    assert [row.locked for row in sample(version_2(f"<unit>{segments}</unit>")).rows] == [False, True, False]


def test_suggestions_and_ignorables_are_not_the_units_text(sample):
    other = "<source>x</source><target>y</target>"
    first = version_1(unit("a", f"<alt-trans>{other}</alt-trans><sdl:target>z</sdl:target>"))
    before = f"<mtc:matches><mtc:match>{other}</mtc:match></mtc:matches><ignorable>{other}</ignorable>"
    for xml in first, version_2(segment("a", before=before)):
        assert [(row.source.text, row.state) for row in sample(xml).rows] == [("a", "empty")]


def test_keys_and_notes(sample):
    grouped = "<group><note>Menu</note>" + unit("a", "<note> A verb </note>", ' resname="open"') + "</group>"
    [row] = sample(version_1(grouped)).rows
    assert (row.key, row.note) == ("open", "A verb\nMenu")
    notes = '<notes><note category="location">a.html:1</note><note>Short</note></notes>'
    [row] = sample(version_2(segment('<mrk id="m" type="comment" value="Why?">a</mrk>', before=notes))).rows
    assert (spelled(row.source), row.key, row.note) == ("a", "", "Short\nWhy?")
    xcode = '<header><tool tool-id="com.apple.dt.xcode"/></header>'
    assert sample(version_1(unit("a"), header=xcode)).rows[0].key == "1"


def test_trados(sample):
    comments = '<doc-info><cmt-defs><cmt-def id="c"><Comments><Comment>Check</Comment></Comments></cmt-def>'
    header = '<header><tag-defs><tag id="5"><bpt>&lt;i></bpt><ept>&lt;/i></ept></tag></tag-defs></header>'
    source = mark(1, '<g id="5">a</g>') + mark("2_x0020_a", "b") + mark(3, "c")
    target = mark(1, '<mrk mtype="x-sdl-comment" sdl:cid="c">x</mrk>') + mark("2_x0020_a", "y") + mark(3, "c")
    segs = (
        '<sdl:seg id="1" conf="Draft"/><sdl:seg id="2 a" conf="Translated" locked="true"/><sdl:seg id="3"/>'
    )
    rest = f"<seg-source>{source}</seg-source><target>{target}</target><sdl:seg-defs>{segs}</sdl:seg-defs>"
    rows = sample(root(comments + "</cmt-defs></doc-info>" + part(unit("abc", rest), header=header))).rows
    assert [(row.source.native, row.target.native, row.state, row.locked, row.note) for row in rows] == [
        ("<i>a</i>", "x", "draft", False, "Check"),
        ("b", "y", "confirmed", True, ""),
        ("c", "", "empty", False, ""),
    ]


def test_phrase(sample):
    marks = '<m:tunit-metadata><m:mark id="2"><m:content>&lt;br/></m:content></m:mark></m:tunit-metadata>'
    key = '<context-group><context context-type="x-key">title</context></context-group>'
    units = unit("{b>a&lt;b}{2}", f"<target>{{2}}x</target>{marks}", ' m:confirmed="0" m:locked="true"')
    [row] = sample(version_1(f"<group>{key}{units}</group>", PHRASE)).rows
    assert (spelled(row.source), row.target.native) == ("[1 a 1][2]", "<br/>x")
    assert (row.state, row.locked, row.key) == ("draft", True, "title")


def test_a_target_without_the_segments_of_its_source_is_one_row(sample):
    rest = f"<seg-source>{mark(1, 'A.')} {mark(2, 'B.')}</seg-source><target>X et Y.</target>"
    [row] = sample(version_1(unit("A. B.", rest))).rows
    assert (row.source.text, row.target.text) == ("A. B.", "X et Y.")


def test_of_several_pairs_one_is_chosen(sample):
    tags = "fr_fr", "fr-CA", "de"
    file = sample(root("".join(part(unit(t), f'source-language="EN" target-language="{t}"') for t in tags)))
    with pytest.raises(BadFileError, match=r"en to de, en to fr-CA, en to fr-FR\. Give the languages"):
        file.read()
    with pytest.raises(BadFileError, match="no segments for en-it"):
        file.read(Pair("en", "it"))
    contents = file.read(Pair("en-US", "fr-CA"))
    assert ([row.source.text for row in contents.rows], contents.target_language) == (["fr-CA"], "fr-CA")
    assert len(file.read(Pair("en", "fr")).rows) == 2


def test_a_language_and_its_variety_are_one_pair(sample):
    languages = 'source-language="en" target-language="fr"', 'source-language="en-US"'
    contents = sample(root("".join(part(unit("a"), each) for each in languages))).read()
    assert (len(contents.rows), contents.source_language, contents.target_language) == (2, "en-US", "fr")


def test_what_is_refused(sample, monkeypatch):
    with pytest.raises(BadFileError, match="root element is <tmx>, not <xliff>"):
        sample("<tmx/>").read()
    with pytest.raises(BadFileError, match="is empty"):
        sample("").read()
    monkeypatch.setattr(reading, "MAX_ROWS", 2)
    with pytest.raises(BadFileError, match="more than 2 segments"):
        sample(version_1(unit("a") * 3)).read()
    monkeypatch.setattr(reading, "MAX_DOCUMENT_BYTES", 10)
    with pytest.raises(BadFileError, match="the limit is 10"):
        sample(version_1("")).read()
