"""Drafts' warnings as notes in XLIFF, each tool's flavour of it, and PO."""

from dataclasses import replace

import pytest
from lxml import etree

from tests.tm_store.formats.po.catalogues import FILES, TWO_FORMS, header, msgfmt
from tests.tm_store.formats.xliff.samples import MEMOQ, TOOLS, mark, part, root, unit, version_1, version_2
from tm_store.formats.base import RowWarning
from tm_store.formats.registry import open_file
from tm_store.text.segment import Segment

STALE = RowWarning("unanswered", "The target may not follow this change: “<a>” became “b & c”.")
NUMBERS = RowWarning("numbers", "The source has 15.")

SEGMENTS = f"<seg-source>{mark(1, 'A.')} {mark(2, 'B.')}</seg-source>"
DEFINITIONS = '<sdl:seg-defs><sdl:seg id="1"/><sdl:seg id="2"/></sdl:seg-defs>'
TRADOS = unit("A. B.", SEGMENTS + DEFINITIONS)
THEIR_COMMENT = '<mrk mtype="x-sdl-comment" sdl:cid="c">Ancien.</mrk>'
COMMENTED = unit("A. B.", f"{SEGMENTS}<target>{mark(1)} {mark(2, THEIR_COMMENT)}</target>{DEFINITIONS}")
THEIR_DEFINITION = (
    '<cmt-defs><cmt-def id="c"><Comments><Comment>Theirs</Comment></Comments></cmt-def></cmt-defs>'
)
TWO = "<segment><source>A.</source></segment><segment><source>B.</source></segment>"


def doc_info(content):
    return f'<doc-info xmlns="http://sdl.com/FileTypes/SdlXliff/1.0">{content}</doc-info>'


#: Each has two rows. With it goes the path of the element that holds a warning.
FILES_BY_KIND = {
    "1.2": (version_1(unit("A.") + unit("B.", "<target/><note>Theirs</note>")), "trans-unit/note"),
    "1.2 segments": (version_1(unit("A. B.", f"{SEGMENTS}<note>Theirs</note>")), "trans-unit/note"),
    "2.0": (version_2(f'<unit id="1">{TWO}</unit>'), "unit/notes/note"),
    "2.0 notes": (version_2(f'<unit id="1"><notes><note>Theirs</note></notes>{TWO}</unit>'), "notes/note"),
    "memoQ": (
        version_1(
            unit("A.") + unit("B.", "<mq:comments><mq:comment>Theirs</mq:comment></mq:comments>"), MEMOQ
        ),
        "trans-unit/comments/comment",
    ),
    "Trados": (version_1(TRADOS), "doc-info/cmt-defs/cmt-def/Comments/Comment"),
    "Trados info": (
        root(doc_info("<rep-defs/>") + part(TRADOS), TOOLS),
        "doc-info/cmt-defs/cmt-def/Comments/Comment",
    ),
    "Trados comments": (
        root(doc_info(THEIR_DEFINITION) + part(COMMENTED), TOOLS),
        "cmt-def/Comments/Comment",
    ),
    "PO": (header() + 'msgid "A."\nmsgstr ""\n\n# Theirs\n#: b.c:1\nmsgid "B."\nmsgstr ""\n', None),
    "PO plural": (
        header(TWO_FORMS) + FILES.replace("#, c-format\n", "") + 'msgstr[0] ""\nmsgstr[1] ""\n',
        None,
    ),
}


def rewrite(path, *work):
    """Give each row a target, a state and warnings. Returns the rows as they are read back."""
    file = open_file(path, "en", "fr")
    rows = [
        replace(row, target=Segment.of(target), state=state, warnings=warnings)
        for row, (target, state, warnings) in zip(file.rows, work, strict=True)
    ]
    path.write_bytes(file.written(rows))
    return open_file(path, "en", "fr").rows


@pytest.mark.parametrize("kind", FILES_BY_KIND)
def test_warnings_are_written_for_the_tool_read_back_replaced_and_cleared(tmp_path, kind):
    content, holder = FILES_BY_KIND[kind]
    path = tmp_path / ("job.xlf" if holder else "job.po")
    path.write_text(content, "utf-8")
    notes = [row.note for row in open_file(path, "en", "fr").rows]

    def written():
        if not holder:
            msgfmt(path.read_bytes())
            return [line for line in path.read_text("utf-8").splitlines() if line.startswith("# Retouche")]
        found = etree.parse(path).findall(".//" + "/".join(f"{{*}}{name}" for name in holder.split("/")))
        return [element.text for element in found if element.text != "Theirs"]

    rows = rewrite(path, ("Un.", "draft", (NUMBERS,)), ("Deux.", "draft", (STALE, NUMBERS)))
    assert [(row.target.text, row.warnings) for row in rows] == [
        ("Un.", (NUMBERS,)),
        ("Deux.", (STALE, NUMBERS)),
    ]
    assert [note.endswith(STALE.message) for note in written()] == [False, True, False]

    rows = rewrite(path, ("Un.", "confirmed", ()), ("Trois.", "draft", (STALE,)))
    assert ([row.warnings for row in rows], len(written())) == ([(), (STALE,)], 1)

    rows = rewrite(path, ("Un.", "confirmed", ()), ("Trois.", "confirmed", ()))
    assert ([row.note for row in rows], written()) == (notes, [])
    assert not any(left in path.read_text("utf-8") for left in ("Retouche", "<notes></", "<cmt-defs></"))
    assert path.read_text("utf-8").count("x-sdl-comment") == content.count("x-sdl-comment")


def test_a_note_that_outlived_its_draft_is_no_warning_and_no_note(tmp_path):
    path = tmp_path / "job.xlf"
    note = "<note>Retouche warning (numbers): The source has 15.</note>"
    path.write_text(version_1(unit("A.", f'<target state="final">Un.</target>{note}') + unit("B.", note)))
    assert [(row.warnings, row.note) for row in open_file(path).rows] == [((), "")] * 2
    rewrite(path, ("Un.", "confirmed", ()), ("Deux.", "draft", (NUMBERS,)))
    assert path.read_text("utf-8").count("The source has 15.") == 2


def test_a_warning_neither_breaks_a_po_file_nor_changes_its_encoding(tmp_path):
    path = tmp_path / "job.po"
    path.write_bytes(
        (header(charset="ISO-8859-1") + 'msgid "A."\nmsgstr ""\n').replace("\n", "\r\n").encode()
    )
    (row,) = rewrite(path, ("Été.", "draft", (RowWarning("term", '“é”\nmsgid "x"'),)))
    assert row.warnings == (RowWarning("term", '"é" msgid "x"'),)
    assert b'# Retouche warning (term): "\xe9" msgid "x"\r\n#, fuzzy\r\nmsgid "A."' in path.read_bytes()
