"""Presentations made from snippets of their XML."""

import io
from dataclasses import replace
from zipfile import ZipFile

import openpyxl
import pytest
import xlsxwriter

from tests.tm_store.formats.office.word import RELATIONS, members
from tests.tm_store.formats.translating import FRENCH, into, shouted, translate
from tm_store.errors import BadFileError
from tm_store.formats.office import PPTX
from tm_store.text.segment import Segment

NAMESPACES = (
    f'xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main" xmlns:p="urn:p" xmlns:r="{RELATIONS}"'
)
LINK = '<a:hlinkClick r:id="site" tooltip="Our site"/>'
NUMBER = '<a:fld id="1" type="slidenum"><a:t>1</a:t></a:fld>'


def run(text, attributes="", children=""):
    return f"<a:r><a:rPr {attributes}>{children}</a:rPr><a:t>{text}</a:t></a:r>"


def paragraph(*content):
    return f"<a:p>{''.join(each if each.startswith('<') else run(each) for each in content)}</a:p>"


def shape(*content, placeholder=None):
    kind = "" if placeholder is None else f"<p:ph {placeholder}/>"
    return f"<p:sp><p:nvSpPr>{kind}</p:nvSpPr><p:txBody>{paragraph(*content)}</p:txBody></p:sp>"


def save(path, *slides, links=None, **parts):
    """The slides are stored backwards. `links` gives, for a part, the kind of each part that it refers to."""
    names = [f"slide{number}" for number in range(len(slides), 0, -1)]
    links = {"main": {}, **(links or {})}
    links["main"] = dict.fromkeys(sorted(names), "slide") | links["main"]
    listed = "".join(f'<p:sldId id="256" r:id="{name}"/>' for name in names)
    parts |= {"main": f"<p:sldIdLst>{listed}</p:sldIdLst>", **dict(zip(names, slides, strict=True))}
    with ZipFile(path, "w") as archive:
        for name, related in {"": {"main": "officeDocument"}, **links}.items():
            each = (f'<Relationship Id="{n}" Type="x/{k}" Target="/{n}.xml"/>' for n, k in related.items())
            archive.writestr(f"_rels/{name}{'.xml' * bool(name)}.rels", f"<all>{''.join(each)}</all>")
        for name, content in parts.items():
            root = "p:presentation" if name == "main" else "p:part"
            whole = content if isinstance(content, bytes) else f"<{root} {NAMESPACES}>{content}</{root}>"
            archive.writestr(f"{name}.xml", whole)
    return path


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.pptx"


def read(path):
    return PPTX.read_document(path, FRENCH).rows


def written(path, *targets, options=FRENCH):
    return members(io.BytesIO(PPTX.write_document(path, translate(read(path), *targets), options)))


def test_slides_come_in_their_order_with_titles_notes_and_comments(path):
    table = f"<a:tbl><a:tr><a:tc>{paragraph('Torque')}</a:tc></a:tr></a:tbl>"
    save(
        path,
        f"<p:grpSp>{shape('Open it. Wait.')}</p:grpSp>{table}" + shape("Pump", placeholder='type="title"'),
        shape("The end") + shape(NUMBER) + '<p:pic><p:cNvPr descr="A red pump"/></p:pic><p:oleObj/>',
        links={
            "slide2": {"old": "comments", "new": "comments", "notes": "notesSlide"},
            "main": {"master": "slideMaster"},
            "master": {"layout": "slideLayout"},
            "layout": {"master": "slideMaster"},
        },
        notes=shape("Smile"),
        old="<p:cm><p:text>Too long</p:text></p:cm>",
        new=f"<p:cm><p:txBody>{paragraph('Agreed')}</p:txBody></p:cm>",
        master=shape("Click to edit", placeholder="") + shape("Confidential"),
        layout=shape("Your name", placeholder='hasCustomPrompt="1"')
        + shape("Footer", placeholder='type="ftr"')
        + shape("The end", placeholder='type="ftr"'),
    )
    contents = PPTX.read_document(path, FRENCH)
    assert [(row.source.native, row.note) for row in contents.rows] == [
        ("Pump", "Slide 1"),
        ("Open it.", "Slide 1"),
        ("Wait.", "Slide 1"),
        ("Torque", "Slide 1, table"),
        ("Smile", "Slide 1, notes"),
        ("Too long", "Slide 1, comment"),
        ("Agreed", "Slide 1, comment"),
        ("The end", "Slide 2"),
        ("Confidential", "Slide master"),
        ("The end", "Slide layout"),
    ]
    assert contents.notes == (
        "Left untranslated: alternative text (“A red pump”).",
        "Left untranslated: prompts of layouts (“Your name”).",
        "Left untranslated: any text in embedded files.",
    )
    targets = [shouted(row.source) for row in contents.rows]
    path.write_bytes(PPTX.write_document(path, translate(contents.rows, *targets), FRENCH))
    assert [row.source for row in read(path)] == targets


@pytest.mark.parametrize(
    ("content", "source"),
    [
        ([run("Op", 'lang="en" err="1"'), run("en it", 'baseline="0" spc="-5" u="none"')], "Open it"),
        ([run("Open ", 'b="0"'), run("the red valve", 'b="1"')], "Open <b>the red valve</b>"),
        (["Open the ", run("red", 'b="0"')], "Open the <no-b>red</no-b>"),
        (["10 m", run("2", 'baseline="30000"')], "10 m<sup>2</sup>"),
        (["See ", run("our ", "", LINK), run("own", 'i="1"', LINK)], "See <a>our <i>own</i></a>"),
        ([run("Our site", "", LINK)], "Our site"),
        (["Slide ", NUMBER], "Slide <field/>"),
        (["Open", "<a:br/>", "it\tnow"], "Open<br/>it<tab/>now"),
        (["Open ", run("\uf0e0", "", '<a:sym typeface="Wingdings"/>'), " close"], "Open <symbol/> close"),
    ],
)
def test_only_what_shows_is_a_tag_and_a_translation_keeps_it(path, content, source):
    (row,) = read(save(path, shape(*content)))
    assert row.source.native == source
    target = Segment(
        tuple(part.replace("e", "é") if isinstance(part, str) else part for part in row.source.parts)
    )
    path.write_bytes(PPTX.write_document(path, translate([row], Segment(("Ah ", *target.parts))), FRENCH))
    assert read(path)[0].source.native == f"Ah {target.native}"


def test_only_the_translated_paragraph_changes(path):
    save(
        path,
        shape('<a:pPr lvl="1"/>', run("Open it. Wait.", 'err="1" sz="900"'), "<a:endParaRPr/>"),
        shape("No"),
    )
    before, after = members(path), written(path, "Ouvrez & <b>\nvite.")
    assert [name for name in before if before[name] != after[name]] == ["slide2.xml"]
    french = '<a:rPr sz="900" lang="fr-FR"></a:rPr>'
    assert (
        f'<a:p><a:pPr lvl="1"/><a:r>{french}<a:t>Ouvrez &amp; &lt;b&gt;</a:t></a:r><a:br>{french}</a:br>'
        f"<a:r>{french}<a:t>vite.</a:t></a:r>" + run(" Wait.", 'err="1" sz="900"') + "<a:endParaRPr/></a:p>"
    ) in after["slide2.xml"].decode()


def test_a_translation_that_runs_the_other_way_turns_its_paragraph(path):
    save(path, shape('<a:pPr algn="l"><a:buNone/></a:pPr>', "Open"))
    assert b'<a:pPr algn="r" rtl="1"><a:buNone/>' in written(path, "افتح", options=into("ar"))["slide1.xml"]


def test_a_missing_field_is_told_before_it_is_written(path):
    (row,) = read(save(path, shape("Slide ", NUMBER)))
    lacking, whole = replace(row, target=Segment.of("Diapo")), replace(row, target=shouted(row.source))
    assert [*PPTX.tag_rules.mended_rows(path, [lacking], FRENCH)] == [lacking]
    assert [*PPTX.tag_rules.mended_rows(path, [whole], FRENCH)] == []


def test_the_drawing_of_smart_art_takes_the_translation_of_its_own_node(path):
    nodes = "".join(f'<p:pt modelId="{name}">{paragraph("Open")}</p:pt>' for name in "ab")
    shown = "".join(f'<p:cxn type="presOf" srcId="{name}" destId="{name.upper()}"/>' for name in "ab")
    drawn = "".join(f'<p:sp modelId="{name}">{paragraph("Open")}</p:sp>' for name in "BA")
    links = {"slide1": {"drawn": "diagramDrawing", "model": "diagramData"}}
    assert len(read(save(path, "", links=links, model=nodes + shown, drawn=drawn))) == 2
    drawing = written(path, "Ouvrir", "Ouvert")["drawn.xml"]
    assert drawing.index(b"Ouvert") < drawing.index(b"Ouvrir")


@pytest.mark.parametrize("readable", [True, False])
def test_a_chart_is_translated_with_its_workbook(path, readable):
    data = io.BytesIO()
    with xlsxwriter.Workbook(data) as book:
        book.add_worksheet().write_row(0, 0, ["North", "Other", 3])
    series = "<p:strRef><p:f>Sheet1!A1</p:f><p:pt><p:v>North</p:v></p:pt></p:strRef>"
    save(
        path,
        "",
        links={"slide1": {"chart": "chart"}, "chart": {"data": "package"}},
        chart=paragraph("Sales") + series * 2 + "<p:numRef><p:pt><p:v>1E-3</p:v></p:pt></p:numRef>",
        data=data.getvalue() if readable else b"no workbook",
    )
    assert [row.source.text for row in read(path)] == ["Sales", "North"]
    after = written(path, "Ventes", "Nord")
    assert after["chart.xml"].count(b">Nord<") == 2
    if readable:
        assert [*openpyxl.load_workbook(io.BytesIO(after["data.xml"])).active.values] == [
            ("Nord", "Other", 3)
        ]
    else:
        assert after["data.xml"] == b"no workbook"


def test_other_kinds_of_file_are_named(path):
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet()
    with pytest.raises(BadFileError, match="not a PowerPoint presentation"):
        read(path)
    path.write_bytes(b"\xd0\xcf\x11\xe0")
    with pytest.raises(BadFileError, match=r"old \.ppt format.*save it as \.pptx"):
        read(path)
