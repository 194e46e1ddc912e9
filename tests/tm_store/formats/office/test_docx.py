"""What a Word document's sentences look like, and what becomes of their translations."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from tests.tm_store.formats.office.word import (
    BOLD,
    BREAK,
    DELETED,
    ITALIC,
    NOTE,
    PICTURE,
    TAB,
    W,
    bookmark,
    control,
    field,
    field_mark,
    field_start,
    inserted,
    link,
    members,
    paragraph,
    run,
    save_document,
    text_box,
)
from tests.tm_store.formats.translating import FRENCH, into, shouted, translate
from tm_store.formats.office import DOCX
from tm_store.text.segment import Code, Segment

BLUE = '<w:rStyle w:val="Hyperlink"/>'
ARIAL = '<w:rFonts w:ascii="Arial"/>'
HIDDEN, RAISED = "<w:vanish/>", '<w:vertAlign w:val="superscript"/>'
NOT_BOLD, BLACK = '<w:b w:val="0"/>', '<w:color w:val="000000"/>'
JOINED = '<w:pPr><w:rPr><w:del w:id="3" w:author="A"/></w:rPr></w:pPr>'
DROP_CAP = '<w:pPr><w:framePr w:dropCap="drop" w:lines="3"/></w:pPr>'
LARGE = '<w:sz w:val="90"/>'
RUBY = f"<w:r><w:ruby><w:rt>{run('べん')}</w:rt><w:rubyBase>{run('弁')}</w:rubyBase></w:ruby></w:r>"


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("word") / "manual.docx"


def sources(path):
    return [row.source.native for row in DOCX.read_document(path, FRENCH).rows]


def coded(source, target):
    """A target in which each tag is the source's code with that markup."""
    codes = {code.native: code for code in source.codes}
    return Segment(tuple(codes.get(part, part) for part in re.split("(<[^>]+>)", target)))


def write(path, *targets, options=FRENCH):
    """Translate the file in place, and give its main part."""
    rows = DOCX.read_document(path, options).rows
    segments = [coded(r.source, t) if isinstance(t, str) else t for r, t in zip(rows, targets, strict=False)]
    path.write_bytes(DOCX.write_document(path, translate(rows, *segments), options))
    return members(path)["word/document.xml"].decode()


def text_of(xml):
    return "".join(t.text for t in etree.fromstring(xml.encode()).iter(f"{{{W}}}t"))


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ([run("Open it. ", ARIAL), run("Wait.", ARIAL + BOLD)], ["Open it.", "Wait."]),
        (
            [
                "O",
                '<w:proofErr w:type="spellStart"/>',
                run("p", '<w:lang w:val="de"/><w:noProof/>'),
                run("en", '<w:rFonts w:hint="eastAsia"/>'),
            ],
            ["Open"],
        ),
        (
            ["Open ", run("it", BOLD), " ", run("now", '<w:b w:val="1"/><w:bCs/>'), "."],
            ["Open <b>it now</b>."],
        ),
        ([run("Never open the valve", BOLD), " here."], ["<b>Never open the valve</b> here."]),
        ([run("All of this is", ARIAL), run(" ", BOLD), run("Arial", ARIAL)], ["All of this is Arial"]),
        (["Open ", run("it. Close", BOLD), " it."], ["Open <b>it.</b>", "<b>Close</b> it."]),
        (["A ", run("b ", BOLD), run("c", BOLD + ITALIC), run(" d", BOLD)], ["A <b>b <i>c</i> d</b>"]),
        (["5 m", run("2", '<w:vertAlign w:val="superscript"/>')], ["5 m<sup>2</sup>"]),
        (["See ", link(run("the ", BLUE), run("map", BLUE + BOLD)), "."], ["See <a>the <b>map</b></a>."]),
        (["See ", field('HYPERLINK "x"', run("this", BLUE)), "."], ["See <a>this</a>."]),
        (["Page ", field("PAGE", "3")], ["Page <field/>"]),
        (["On ", f'<w:fldSimple w:instr="DATE">{run("1 May")}</w:fldSimple>'], ["On <field/>"]),
        (["See ", field("REF x", "Table ", field("SEQ t", "1"))], ["See <field>Table <field/></field>"]),
        ([field_start("TOC"), link("Care", TAB, field("PAGEREF x", "3"))], ["Care"]),
        (["Dear ", control("client"), ", ", control("☐")], ["Dear <control>client</control>, <control/>"]),
        (
            ["Press ", PICTURE, " once", NOTE, " only.", NOTE, " Wait."],
            ["Press <img/> once<note/> only.", "Wait."],
        ),
        (["Name:", TAB, "Pump", BREAK, "Open the", BREAK, "valve"], ["Name:", "Pump", "Open the<br/>valve"]),
        (["The ", DELETED, inserted("new "), "pump"], ["The <ins>new </ins>pump"]),
        (
            ["Op", bookmark("_GoBack"), "en ", bookmark("x", "it"), " now"],
            ["Open <bookmark/>it<bookmark/> now"],
        ),
        (
            ["<w:r><w:t>X</w:t><w:noBreakHyphen/><w:t>r</w:t><w:softHyphen/><w:t>ay</w:t></w:r>"],
            ["X\u2011ray"],
        ),
        (
            ["Shut ", run("the", BLACK), run(" door ", NOT_BOLD), run("now", BOLD + BLACK)],
            ["Shut the door <b>now</b>"],
        ),
        (
            ["Fell.", run("12, 14", RAISED), " Ames et al.", run("3", RAISED), " agree."],
            ["Fell.", "Ames et al.<sup>3</sup> agree."],
        ),
        (["3.", TAB, "Rinse."], ["Rinse."]),
        ([RUBY, "を開く。"], ["弁を開く。"]),
        (["Open", text_box(paragraph("Hot. Wait.")), " it."], ["Open it.", "Hot.", "Wait."]),
    ],
)
def test_sentences_have_few_codes_and_survive_translation(path, content, rows):
    save_document(path, paragraph(*content))
    assert sources(path) == rows
    targets = [shouted(row.source) for row in DOCX.read_document(path, FRENCH).rows]
    xml = write(path, *targets)
    assert not re.search("[a-z]", text_of(xml).replace("May", ""))
    assert "".join(sources(path)) == "".join(target.native for target in targets).replace("THE<br/>", "THE")


def test_formatting_follows_its_codes_and_an_untranslated_sentence_keeps_its_runs(path):
    rest = run("Wait ", '<w:lang w:val="en-GB"/>') + RUBY
    save_document(path, paragraph("A ", run("red", BOLD), " ", link("valve"), ". ", rest) + paragraph("End"))
    xml = write(path, "Une <a>vanne</a> <b>rouge</b> & 1 < 2.")
    assert sources(path)[0] == "Une <a>vanne</a> <b>rouge</b> & 1 < 2."
    assert run("rouge", BOLD + '<w:lang w:val="fr-FR"/>') in xml
    assert f"{rest}</w:p>{paragraph('End')}" in xml


def test_nothing_is_lost_with_the_codes_that_a_target_lacks(path):
    kept = [PICTURE, NOTE, field("PAGE", "3"), DELETED, field_start("REF x"), '<w:hyperlink w:anchor="top">']
    save_document(path, paragraph("A ", *kept[:4], field("REF x", "table"), " b ", link("c"), " d"))
    xml = write(path, "Rien")
    assert [xml.count(markup) for markup in kept] == [1] * len(kept)
    assert text_of(xml) == "Rien3"


def test_the_ends_of_a_bookmark_cannot_change_places(path):
    save_document(path, paragraph("A ", bookmark("x", "b"), " c"))
    start, end = DOCX.read_document(path, FRENCH).rows[0].source.codes
    assert re.findall(r"bookmark(\w+)", write(path, Segment(("A ", end, "b", start, " c")))) == [
        "Start",
        "End",
    ]


def test_typed_tabs_and_line_ends_become_words_own_and_controls_are_dropped(path):
    xml = write(save_document(path, paragraph("Go")), "a\tb\r\nc\x01")
    assert re.findall("<w:(tab|br)/>", xml) == ["tab", "br"]
    assert text_of(xml) == "abc"


def test_spaces_between_sentences_follow_the_target_language(path):
    save_document(path, paragraph("Open it. Close it."))
    assert text_of(write(path, "打开。", "关闭。", options=into("zh"))) == "打开。关闭。"
    assert text_of(write(path, "Open.", "Close.", options=into("en", "zh"))) == "Open. Close."


def test_a_translation_into_arabic_runs_from_right_to_left(path):
    save_document(path, paragraph('<w:pPr><w:keepNext/><w:jc w:val="both"/></w:pPr>', "Open"))
    xml = write(path, "افتح", options=into("ar"))
    assert '<w:keepNext/><w:bidi w:val="1"/><w:jc' in xml
    assert run("افتح", '<w:rtl/><w:lang w:bidi="ar-EG"/>') in xml


def style(name, properties, kind="paragraph", parent=""):
    based = parent and f'<w:basedOn w:val="{parent}"/>'
    return f'<w:style w:type="{kind}" w:styleId="{name}">{based}<w:rPr>{properties}</w:rPr></w:style>'


def styled(name):
    return f'<w:pPr><w:pStyle w:val="{name}"/></w:pPr>'


def texts_of_paragraphs(xml):
    return ["".join(p.itertext()) for p in etree.fromstring(xml.encode()).iter(f"{{{W}}}p")]


@pytest.mark.parametrize(
    ("properties", "options", "written"),
    [
        (
            BOLD + ITALIC + LARGE,
            into("ar"),
            f'<w:b/><w:bCs/><w:i/><w:iCs/>{LARGE}<w:szCs w:val="90"/><w:rtl/>',
        ),
        (f'<w:bCs/>{LARGE}<w:szCs w:val="20"/>', into("he"), f'{LARGE}<w:szCs w:val="90"/><w:rtl/>'),
        (BOLD, into("th"), "<w:b/><w:bCs/>"),
        (
            '<w:rStyle w:val="Big"/>',
            into("fa"),
            '<w:rStyle w:val="Big"/><w:bCs/><w:szCs w:val="90"/><w:rtl/>',
        ),
        ('<w:szCs w:val="90"/><w:rtl/>', into("en", "ar"), f'{LARGE}<w:szCs w:val="90"/>'),
        (BOLD, FRENCH, BOLD),
    ],
)
def test_bold_italics_and_size_are_set_for_the_script_of_the_translation(path, properties, options, written):
    save_document(path, paragraph(run("Open", properties)), styles=style("Big", BOLD + LARGE, "character"))
    assert re.findall("<w:rPr>(.*?)<w:lang", write(path, "x", options=options)) == [written]


def test_formatting_that_undoes_a_style_keeps_its_tag(path):
    styles = style("Head", f'{BOLD}<w:color w:val="0000FF"/>') + style("Sub", "", parent="Head")
    content = "Shut the ", run("main", BLACK), " ", run("door", NOT_BOLD), run(" at night", BOLD)
    save_document(path, paragraph(styled("Sub"), *content), styles=styles)
    assert sources(path) == ["Shut the <color>main</color> <no-b>door</no-b> at night"]


def test_hidden_text_is_kept_but_not_translated(path):
    remark = run("Ask Tom. ", '<w:rStyle w:val="Remark"/>')
    body = paragraph("Go. ", remark, "Shut ", run("not this ", HIDDEN), "it.") + paragraph(
        run("Draft", HIDDEN)
    )
    save_document(path, body, styles=style("Remark", HIDDEN, "character"))
    assert sources(path) == ["Go.", "Shut <hidden/>it."]
    assert DOCX.read_document(path, FRENCH).notes == (
        "Left untranslated: hidden text (“Ask Tom.”, “not this”, “Draft”).",
    )
    xml = write(path, "Va.", "Ferme<hidden/>-le.")
    assert texts_of_paragraphs(xml) == ["Va. Ask Tom. Fermenot this -le.", "Draft"]
    assert remark in xml and run("not this ", HIDDEN) in xml


@pytest.mark.parametrize(
    ("target", "options", "cap"),
    [("Une fois.", FRENCH, "U"), ("«E\u0301h»", FRENCH, "«E\u0301"), ("مرة", into("ar"), "")],
)
def test_a_drop_cap_is_part_of_its_sentence_and_gets_the_first_letter_of_the_translation(
    path, target, options, cap
):
    save_document(path, paragraph(DROP_CAP, run("O", LARGE)) + paragraph("nce more. Wait."))
    assert sources(path) == ["Once more.", "Wait."]
    xml = write(path, target, options=options)
    assert texts_of_paragraphs(xml) == [cap, f"{target.removeprefix(cap)} Wait."]
    assert xml.count(LARGE) == bool(cap)


@pytest.mark.parametrize("place", [lambda *each: "".join(each), lambda *each: paragraph(text_box(*each))])
@pytest.mark.parametrize(
    ("targets", "written"),
    [
        (["Va.", "Un <b>deux</b>.", "Fin."], ["Va. Un deux.", "", " Fin."]),
        ([None, None, "Fin."], ["Go. One ", "two ", "three. Fin."]),
        (["Va."], ["Va. One ", "two ", "three. End."]),
    ],
)
def test_a_sentence_runs_on_over_paragraph_marks_that_are_tracked_deletions(path, place, targets, written):
    parts = paragraph(JOINED, "Go. One "), paragraph(JOINED, run("two ", BOLD)), paragraph("three. End.")
    save_document(path, place(*parts))
    assert sources(path) == ["Go.", "One <b>two </b>three.", "End."]
    marks = members(path)["word/document.xml"].decode().count(JOINED)
    xml = write(path, *targets)
    assert texts_of_paragraphs(xml)[-3:] == written and xml.count(JOINED) == marks


def test_a_paragraph_is_not_joined_to_a_cell(path):
    table = f"<w:tbl><w:tr><w:tc>{paragraph(JOINED, 'Cell')}</w:tc></w:tr></w:tbl>"
    assert sources(save_document(path, paragraph(JOINED, "Top") + table + paragraph("End"))) == [
        "Top",
        "Cell",
        "End",
    ]


def test_an_ordinal_is_not_taken_for_the_number_of_an_item(path):
    body = paragraph("3. Oktober 2020") + paragraph("2. Auflage") + paragraph("1. Spülen", BREAK, "b) Leeren")
    rows = DOCX.read_document(save_document(path, body), into("en", "de")).rows
    assert [row.source.text for row in rows] == ["3. Oktober 2020", "2. Auflage", "Spülen", "Leeren"]


def test_a_citation_between_chinese_sentences_gets_a_space_after_it(path):
    save_document(path, paragraph("打开。", run("12", RAISED), "关闭。"))
    assert text_of(write(path, "Open.", "Close.", options=into("en", "zh"))) == "Open.12 Close."


def test_the_text_of_charts_and_pictures_is_reported(path):
    picture = '<w:r><w:drawing><v:docPr name="Picture 1" descr="A red pump"/></w:drawing></w:r>'
    chart = "".join(f"<v:v>{text}</v:v>" for text in ("12.5", "North", "South", "East", "West", "North"))
    numbering = '<w:lvl><w:lvlText w:val="%1.%2"/></w:lvl><w:lvl><w:lvlText w:val="o"/></w:lvl>'
    save_document(path, paragraph("See ", picture), chart=chart, numbering=numbering)
    assert DOCX.read_document(path, FRENCH).notes == (
        "Left untranslated: alternative text (“A red pump”).",
        "Left untranslated: charts (“North”, “South”, “East” and 1 more).",
    )


def test_a_translated_control_is_no_longer_filled_from_the_documents_properties(path):
    title, name, date = (f'<w:dataBinding w:xpath="/{each}"/>' for each in ("title", "name", "date"))
    inline = paragraph("By ", control("us", properties=name), ". On ", control("Monday", properties=date))
    xml = write(
        save_document(path, control(paragraph("Manual"), properties=title) + inline),
        "Manuel",
        "Par <control>nous</control>.",
    )
    assert re.findall(r'xpath="/(\w+)', xml) == ["date"]


def test_a_run_that_leaves_its_link_takes_its_namespaces_along(path):
    shape = "<w:r><w:pict><x:rect/></w:pict></w:r>"
    save_document(
        path, paragraph("A ", f'<w:hyperlink xmlns:x="urn:x">{run("b")}{shape}</w:hyperlink>', " c")
    )
    assert text_of(write(path, "<img/>Un <a>b</a>")) == "Un b"


LEAVES = st.sampled_from(
    [
        "Open it",
        ". Then ",
        run("now. And", BOLD),
        run(" so", ITALIC),
        PICTURE,
        NOTE,
        TAB,
        DELETED,
        field("PAGE", "3"),
    ]
)
WRAPPERS = st.sampled_from([link, control, lambda *c: field("REF x", *c), lambda *c: bookmark("x", *c)])
CONTENT = st.recursive(
    LEAVES, lambda inner: st.builds(lambda f, c: f(*c), WRAPPERS, st.lists(inner, max_size=3)), max_leaves=6
)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(CONTENT, max_size=4), st.randoms(use_true_random=False))
def test_no_order_of_codes_corrupts_the_file_or_loses_an_object(path, content, random):
    save_document(path, paragraph("Go ", *content, field_mark("end")))
    before, targets = members(path)["word/document.xml"].decode(), []
    for row in DOCX.read_document(path, FRENCH).rows:
        parts = [*row.source.codes * 2, Code("99", "open", "<u>"), "x", "y"]
        targets.append(Segment(("§", *random.sample(parts, random.randint(0, len(parts))))))
    after = write(path, *targets)
    assert text_of(after).count("§") == len(targets)
    for markup in (
        "<w:pict>",
        "footnoteReference",
        "<w:del ",
        "PAGE",
        "REF x",
        "<w:sdt>",
        '"begin"',
        '"end"',
    ):
        assert after.count(markup) == before.count(markup)
    assert re.findall(r"bookmark\w+", after) == re.findall(r"bookmark\w+", before)
