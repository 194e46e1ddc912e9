"""The file that an outside reviser gets of any document, and what is read from it when it comes back.

Each segment has a mark: its row's id, and fingerprints of its source and of the target that went out.
"""

import io
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal
from xml.sax.saxutils import escape, quoteattr
from zipfile import ZIP_DEFLATED, ZipFile

from tm_store.errors import BadFileError
from tm_store.files import scratch_folder
from tm_store.formats.base import (
    MAX_DOCUMENT_BYTES,
    OpenOptions,
    Row,
    check_row_count,
    parse_date,
    shared_decision,
)
from tm_store.formats.office.package import open_package
from tm_store.formats.office.runs import ancestors
from tm_store.formats.review import Comment, Decision, fingerprint, spelled
from tm_store.formats.xliff import XLIFF
from tm_store.formats.xliff.parsing import read_units
from tm_store.formats.xmlspans import Element, XmlFile
from tm_store.formats.xmlstream import ILLEGAL_IN_XML
from tm_store.text.languages import Pair, is_right_to_left
from tm_store.text.segment import Code, Segment

ReviserFormat = Literal["docx", "xliff"]
EXTENSIONS: dict[ReviserFormat, str] = {"docx": ".docx", "xliff": ".xlf"}

_MARK = re.compile(r"r(?P<id>[0-9]{1,9})-(?P<source>[0-9a-f]{6})-(?P<target>[0-9a-f]{12})")


@dataclass(frozen=True)
class Returned:
    """A segment as it has come back. Its texts are `spelled`."""

    number: int  # in the file
    row_id: int
    source: str  # the start of its fingerprint
    sent: str  # the fingerprint of the target that went out
    target: str
    comments: Sequence[Comment] = ()
    decision: Decision | None = None


def source_mark(row: Row) -> str:
    return fingerprint(spelled(row.source))[:6]


def _mark(row_id: int, row: Row) -> str:
    return f"r{row_id}-{source_mark(row)}-{fingerprint(spelled(row.target))}"


def _returned(number: int, mark: re.Match[str], target: str, comments: Sequence[Comment]) -> Returned:
    return Returned(number, int(mark["id"]), mark["source"], mark["target"], target, comments)


def _text(text: str) -> str:
    return escape(ILLEGAL_IN_XML.sub("", text))


def write_for_reviser(rows: Mapping[int, Row], name: str, pair: Pair, kind: ReviserFormat) -> bytes:
    """`rows` are in order, by their ids."""
    return _write_table(rows, name, pair) if kind == "docx" else _write_xliff(rows, name, pair)


def read_returned(path: Path) -> list[Returned]:
    """The marked segments of a file that `write_for_reviser` wrote. Another has none."""
    if path.suffix.lower() == ".docx":
        return [*_read_table(path)]
    if path.suffix.lower() in (*XLIFF.extensions, ".xml"):
        return [*_read_xliff(path)]
    raise BadFileError(f"{path} is neither a Word file (.docx) nor XLIFF, as a reviser's file is.")


# A table in Word.


_WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
_OPC = "http://schemas.openxmlformats.org/package/2006"
_PARTS = {
    "[Content_Types].xml": f'<Types xmlns="{_OPC}/content-types">'
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    '<Override PartName="/word/document.xml" '
    'ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>',
    "_rels/.rels": f'<Relationships xmlns="{_OPC}/relationships">'
    '<Relationship Id="r1" Target="word/document.xml" '
    'Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"/>'
    "</Relationships>",
}
_WIDTHS = (1500, 6450, 6450)  # in twentieths of a point, across a sheet of A4
_ADVICE = (
    "Correct the target column, with tracked changes or without, and add comments as you do in Word. "
    "Keep each tag, such as ⟦1⟧, and leave the other columns as they are."
)
_GREY = '<w:color w:val="767676"/>'
_SIGNS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "\u2011", "softHyphen": "\u00ad"}


def _paragraph(text: str, look: str = "", language: str = "") -> str:
    backward = bool(language) and is_right_to_left(language)
    look += "<w:rtl/>" * backward + (f"<w:lang w:val={quoteattr(language)}/>" if language else "")
    content = "".join(
        {"\n": "<w:br/>", "\t": "<w:tab/>"}.get(run) or f'<w:t xml:space="preserve">{_text(run)}</w:t>'
        for run in re.split(r"([\n\t])", re.sub(r"\r\n?|[\v\f]", "\n", text))
    )
    return f"<w:p><w:pPr>{'<w:bidi/>' * backward}</w:pPr><w:r><w:rPr>{look}</w:rPr>{content}</w:r></w:p>"


def _table_row(cells: Sequence[str], properties: str = "") -> str:
    each = (
        f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/></w:tcPr>{cell}</w:tc>'
        for width, cell in zip(_WIDTHS, cells, strict=True)
    )
    return f"<w:tr><w:trPr>{properties}</w:trPr>{''.join(each)}</w:tr>"


def _write_table(rows: Mapping[int, Row], name: str, pair: Pair) -> bytes:
    headings = ("No.", f"Source ({pair.source})", f"Target ({pair.target})")
    lines = [_table_row([_paragraph(heading, "<w:b/>") for heading in headings], "<w:tblHeader/>")]
    for number, (row_id, row) in enumerate(rows.items(), 1):
        mark = _paragraph(_mark(row_id, row), f'<w:noProof/>{_GREY}<w:sz w:val="8"/>')
        remarks = ["Locked"] * row.locked + [
            ": ".join(filter(None, (c.author, c.text))) for c in row.review.comments
        ]
        source = _paragraph(spelled(row.source), "", pair.source)
        source += "".join(_paragraph(remark, f'<w:i/>{_GREY}<w:sz w:val="16"/>') for remark in remarks)
        lines.append(
            _table_row(
                [_paragraph(str(number)) + mark, source, _paragraph(spelled(row.target), "", pair.target)]
            )
        )
    sides = ("top", "left", "bottom", "right", "insideH", "insideV")
    borders = "".join(f'<w:{side} w:val="single" w:sz="4" w:color="BBBBBB"/>' for side in sides)
    margins = "".join(f'<w:{side} w:w="70" w:type="dxa"/>' for side in sides[:4])
    grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in _WIDTHS)
    body = (
        f"{_paragraph(name, '<w:b/>')}{_paragraph(_ADVICE)}<w:p/><w:tbl><w:tblPr>"
        f"<w:tblBorders>{borders}</w:tblBorders>"
        f'<w:tblLayout w:type="fixed"/><w:tblCellMar>{margins}</w:tblCellMar></w:tblPr>'
        f"<w:tblGrid>{grid}</w:tblGrid>{''.join(lines)}</w:tbl><w:p/>"
        '<w:sectPr><w:pgSz w:w="16838" w:h="11906" w:orient="landscape"/></w:sectPr>'
    )
    document = f'<w:document xmlns:w="{_WORD}"><w:body>{body}</w:body></w:document>'
    packed = io.BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
        for member, markup in (_PARTS | {"word/document.xml": document}).items():
            archive.writestr(member, f'<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n{markup}')
    return packed.getvalue()


def _read_table(path: Path) -> Iterator[Returned]:
    with open_package(path) as package:
        comments = {
            _attribute(each, "id"): Comment.of(
                _typed(each), _attribute(each, "author"), parse_date(_attribute(each, "date"))
            )
            for _, xml in package.related(["comments"])
            for each in xml.elements(("comment",))
            if each.name == "comment"
        }
        for count, line in enumerate(package.xml(package.main()).elements(("tr",))):
            check_row_count(path, count)
            cells = line.find_all("tc")
            if len(cells) == len(_WIDTHS) and (mark := _MARK.search(label := _typed(cells[0]))):
                named = (
                    _attribute(each, "id") for each in line.descendants() if each.name == "commentReference"
                )
                number = label.split()[0]
                yield _returned(
                    int(number) if number.isdecimal() and len(number) < 10 else count,
                    mark,
                    _typed(cells[2]),
                    [comments[name] for name in named if name in comments],
                )


def _attribute(element: Element, name: str) -> str:
    return element.get(element.prefix + name)


def _typed(holder: Element) -> str:
    """Its text, with any tracked changes accepted."""
    paragraphs = (
        "".join(
            each.text if each.name == "t" else _SIGNS.get(each.name, "")
            for each in paragraph.descendants()
            if each.parent and each.parent.name == "r"
            if not any(outer.name in ("del", "moveFrom") for outer in ancestors(each))
        )
        for paragraph in holder.find_all("p")
    )
    return "\n".join(paragraphs)


# XLIFF, whose own writer and reader see to states and comments.


_ELEMENTS = {"open": "bx", "close": "ex", "standalone": "x"}


def _inline(part: str | Code) -> str:
    if isinstance(part, str):
        return _text(part)
    pairing = f" rid={quoteattr(part.id)}" * (part.kind != "standalone")
    name = f"/{part.id}" if part.kind == "close" else part.id
    return f"<{_ELEMENTS[part.kind]} id={quoteattr(name)}{pairing}/>"


def _slots(path: Path) -> Iterator[list[Row]]:
    """The rows of each unit. A CAT tool may have cut one into several."""
    for count, unit in enumerate(read_units(XmlFile.open(path, None, MAX_DOCUMENT_BYTES))):
        check_row_count(path, count)
        yield [slot.row for slot in unit.slots]


def _write_xliff(rows: Mapping[int, Row], name: str, pair: Pair) -> bytes:
    units = (
        f'<trans-unit id="{number}" resname="{_mark(row_id, row)}" xml:space="preserve" '
        f'translate="{"no" if row.locked else "yes"}">'
        f"<source>{''.join(map(_inline, row.source.parts))}</source></trans-unit>\n"
        for number, (row_id, row) in enumerate(rows.items(), 1)
    )
    languages = f"source-language={quoteattr(pair.source)} target-language={quoteattr(pair.target)}"
    skeleton = (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">\n'
        f'<file original={quoteattr(ILLEGAL_IN_XML.sub("", name))} datatype="plaintext" {languages}><body>\n'
        f"{''.join(units)}</body></file></xliff>\n"
    )
    by_mark = {_mark(row_id, row): row for row_id, row in rows.items()}
    with scratch_folder() as folder:
        (path := folder / "skeleton.xlf").write_text(skeleton, encoding="utf-8")
        filled = [
            replace(by_mark[slot.key], anchor=slot.anchor, source=slot.source)
            for slots in _slots(path)
            for slot in slots
        ]
        return XLIFF.write_document(path, filled, OpenOptions(pair))


def _read_xliff(path: Path) -> Iterator[Returned]:
    for number, rows in enumerate(_slots(path), 1):
        if rows and (mark := _MARK.fullmatch(rows[0].key)):
            target = " ".join(spelled(row.target) for row in rows)
            comments = [comment for row in rows for comment in row.review.comments]
            yield replace(_returned(number, mark, target, comments), decision=shared_decision(rows))


def unspelled(text: str, known: Sequence[Code]) -> Segment | None:
    """The segment that is `spelled` so. None if it has a tag that is not among the codes."""
    codes = {spelled(Segment((code,))): code for code in known}
    parts = re.split("(⟦[^⟦⟧]*⟧)", text)
    if any(part not in codes for part in parts[1::2]) or any(
        "⟦" in part or "⟧" in part for part in parts[::2]
    ):
        return None
    return Segment(tuple(codes[part] if at % 2 else part for at, part in enumerate(parts)))
