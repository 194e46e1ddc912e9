"""Whole Word files: their parts, real samples, LibreOffice's verdict, and files that cannot be read."""

import subprocess
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from tests.processes import PATIENCE, program
from tests.tm_store.formats.office.word import (
    BOLD,
    NOTE,
    NOTE_NUMBER,
    PICTURE,
    W,
    control,
    field,
    link,
    members,
    paragraph,
    run,
    save_document,
    text_box,
)
from tests.tm_store.formats.translating import FRENCH, shouted, translate
from tm_store.errors import BadFileError
from tm_store.formats.office import DOCX

STORIES = {
    "comments": f'<w:comment w:id="0" w:author="A">{paragraph("Too long.")}</w:comment>',
    "footer": paragraph("Page ", field("PAGE", "1")),
    "header": paragraph("Pump manual"),
    "endnotes": f'<w:endnote w:id="2">{paragraph("The end.")}</w:endnote>',
    "footnotes": f'<w:footnote w:id="2">{paragraph(NOTE_NUMBER, " When cold.")}</w:footnote>',
}
BODY = (
    paragraph(
        "Open the ",
        run("red", BOLD),
        " ",
        link("valve"),
        NOTE,
        NOTE_NUMBER,
        " at ",
        PICTURE,
        ".",
        text_box(paragraph("Hot")),
    )
    + f"<w:tbl><w:tr><w:tc>{control(paragraph('Torque'))}</w:tc></w:tr></w:tbl><w:p/>"
    + '<w:sectPr><w:headerReference w:type="default" r:id="header"/>'
    + '<w:footerReference w:type="default" r:id="footer"/></w:sectPr>'
)
# The manifest's count of paragraphs, the number of rows, and the first of them.
SHARED = {
    "BoldWorld": (1, 1, "Hello <b>bold</b> world."),
    "TextBoxes": (4, 4, "Doggy"),
    "external_hyperlink": (2, 2, "This contains a <a>h1yperlink</a> and <a>another one</a> to its schema."),
    "special-chars-and-linebreaks": (1, 14, "Geviertstrich"),
}


def translated(path, result):
    rows = DOCX.read_document(path, FRENCH).rows
    result.write_bytes(
        DOCX.write_document(path, translate(rows, *(shouted(row.source) for row in rows)), FRENCH)
    )
    return result


@pytest.mark.parametrize("variety", [{}, {"strict": True}, {"main": "text/Main2.xml"}])
def test_every_part_with_text_is_read_in_order(tmp_path, variety):
    path = save_document(tmp_path / "a.docx", BODY, **variety, **STORIES)
    rows = DOCX.read_document(path, FRENCH).rows
    assert [(row.source.native, row.note) for row in rows] == [
        ("Open the <b>red</b> <a>valve</a><note/> at <img/>.", ""),
        ("Hot", "Text box"),
        ("Torque", "Table"),
        ("When cold.", "Footnote"),
        ("The end.", "Endnote"),
        ("Pump manual", "Header"),
        ("Page <field/>", "Footer"),
        ("Too long.", "Comment"),
    ]
    again = DOCX.read_document(translated(path, tmp_path / "b.docx"), FRENCH).rows
    assert [row.source for row in again] == [shouted(row.source) for row in rows]


def test_parts_with_no_translation_keep_their_bytes(tmp_path):
    path = save_document(tmp_path / "a.docx", BODY, **STORIES)
    before = members(path)
    path.write_bytes(
        DOCX.write_document(path, translate(DOCX.read_document(path, FRENCH).rows, None, "Chaud"), FRENCH)
    )
    after = members(path)
    assert list(after) == list(before)
    assert [name for name in before if before[name] != after[name]] == ["word/document.xml"]
    plain, french = run("Hot"), run("Chaud", '<w:lang w:val="fr-FR"/>')
    assert after["word/document.xml"].decode() == before["word/document.xml"].decode().replace(plain, french)


@pytest.mark.parametrize("name", SHARED)
def test_real_documents_are_read_and_written_back(shared, tmp_path, name):
    path = shared / "formats" / "other" / f"okapi__{name}.docx"
    rows = DOCX.read_document(path, FRENCH).rows
    paragraphs = {row.anchor.partition(":")[0] for row in rows}
    assert (len(paragraphs), len(rows), rows[0].source.native) == SHARED[name]
    assert DOCX.write_document(path, rows, FRENCH) == path.read_bytes()
    again = DOCX.read_document(translated(path, tmp_path / "a.docx"), FRENCH).rows
    assert [row.source for row in again] == [shouted(row.source) for row in rows]


def test_libreoffice_opens_the_translations(shared, tmp_path):
    originals = [*shared.glob("formats/other/*.docx"), save_document(tmp_path / "own.docx", BODY, **STORIES)]
    results = [translated(path, tmp_path / f"fr-{path.name}") for path in originals]
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = [program("soffice"), profile, "--headless", "--convert-to", "odt", "--outdir", tmp_path]
    subprocess.run([*command, *results], check=True, capture_output=True, timeout=PATIENCE)
    assert len(results) == len(SHARED) + 1
    for result in results:
        opened = DOCX.read_document(result, FRENCH).rows
        parts = members(result.with_suffix(".odt"))
        text = (parts["content.xml"] + parts["styles.xml"]).decode()
        # Nothing in the body refers to the endnote or the comment.
        shown = [row.source.parts[0] for row in opened if row.note not in ("Endnote", "Comment")]
        assert [words for words in shown if words.split()[0] not in text] == []


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "protected by a password"),
        (b"\xd0\xcf\x11\xe0" + "WordDocument".encode("utf-16-le"), r"old \.doc format"),
        (b"{\\rtf1 Hello}", "is in RTF"),
        (b"PK\x03\x04 and no more", "damaged"),
    ],
)
def test_other_kinds_of_file_are_named(tmp_path, content, message):
    (tmp_path / "a.docx").write_bytes(content)
    with pytest.raises(BadFileError, match=message):
        DOCX.read_document(tmp_path / "a.docx", FRENCH)


@pytest.mark.parametrize(
    ("main", "message"),
    [
        (None, "not a Word document"),
        ('<workbook xmlns="urn:sheets"/>', "not part of a Word document"),
        (f'<document xmlns="{W}"><p/></document>', "no text"),
        (f'<document xmlns="{W}"><p>', r"document\.xml\), line 1: .*cut short"),
        ('<!DOCTYPE d [<!ENTITY e SYSTEM "secret.txt">]><d>&e;</d>', "DOCTYPE"),
        pytest.param("<sdt>" * 300, "nested more than", id="deep"),
        pytest.param(" " * 21_000_000, "times its size", id="bomb"),
    ],
)
def test_a_package_that_cannot_be_read_says_why(tmp_path, main, message):
    path = save_document(tmp_path / "a.docx", "")
    parts = members(path) | {"word/document.xml": main}
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            if content:
                archive.writestr(name, content)
    with pytest.raises(BadFileError, match=message):
        DOCX.read_document(path, FRENCH)


@pytest.mark.parametrize("damage", [lambda data: data.replace(b"pixels", b"pixies"), lambda data: data[9:]])
def test_damage_outside_the_text_is_found_on_opening(tmp_path, damage):
    path = save_document(tmp_path / "a.docx", paragraph("Open"))
    with ZipFile(path, "a") as archive:
        archive.writestr("word/media/a.png", "pixels")
    path.write_bytes(b"PK" + damage(path.read_bytes())[2:])
    with pytest.raises(BadFileError, match="is damaged"):
        DOCX.read_document(path, FRENCH)
