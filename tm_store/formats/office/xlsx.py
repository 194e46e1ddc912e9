"""Excel workbooks as documents: each sheet's name and cells, and then what is printed or drawn with them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import NamedTuple
from zipfile import ZipInfo

from tm_store.errors import BadFileError, BadSegmentError
from tm_store.files import scratch_folder
from tm_store.formats.base import MAX_DOCUMENT_BYTES, MAX_ROWS
from tm_store.formats.office.cell_runs import (
    content_of,
    escaped,
    header_of,
    header_strand,
    read_fonts,
    strand_of,
    string_text,
)
from tm_store.formats.office.drawings import graphics, shapes
from tm_store.formats.office.formulas import Formulas, sheets_named
from tm_store.formats.office.package import EXCEL, Relation, open_package
from tm_store.formats.office.paragraphs import Strand
from tm_store.formats.office.runs import Piece
from tm_store.formats.office.texts import (
    Job,
    OfficeFormat,
    Text,
    characters,
    pieces_of,
    plain_run,
    plain_text,
)
from tm_store.formats.tables.xlsx import MAX_COLUMNS, MAX_SHEETS, column_number, unescape
from tm_store.formats.xmlspans import Element, Splice, XmlFile

MAX_TEXT_CELLS = MAX_ROWS

# Excel calls a file damaged if it exceeds one of these.
_CELL_ROOM = 32_767
_HEADER_ROOM = _COLUMN_ROOM = 255
_NAME_ROOM = 31
_MESSAGE_ROOMS = {"promptTitle": 32, "prompt": 255, "errorTitle": 32, "error": 255}

_TRUE = ("1", "true")
_PLACE = re.compile(r"\$?([A-Za-z]{1,3})\$?([0-9]{1,7})")
_NOT_IN_A_NAME = re.compile(r"[\\/?*:\[\]\x00-\x1f]")
_UNNAMED = re.compile(
    r"(?:sheet|chart|feuille|feuil|tabelle|hoja|foglio|folha|planilha|plan|blad|arkusz|ark|list|taul|munka|"
    r"sayfa|лист|аркуш|工作表) ?[0-9]*",
    re.IGNORECASE,
)
_IN_A_SHEET = (
    *("row", "col", "mergeCell", "conditionalFormatting", "dataValidation", "hyperlink", "headerFooter"),
    *("oleObject", "control"),
)
_FORMULAS = ("f", "formula", "formula1", "formula2", "calculatedColumnFormula", "totalsRowFormula")

_Place = tuple[int, int]  # a row from 1, and a column from 0


class _Cell(NamedTuple):
    place: _Place
    text: str
    string: Element
    font: Element | None
    #: For a shared string: where the cell gives its number.
    pointer: Splice | None


class _Caption(NamedTuple):
    """A table's own copy of the text of a header or of a total's label. The two must agree."""

    member: ZipInfo
    xml: XmlFile
    column: Element
    attribute: str
    taken: set[str]  # the names of the table's columns


@dataclass
class _Sheet:
    name: str
    listing: Element
    member: ZipInfo
    xml: XmlFile
    related: list[Relation]
    cells: list[_Cell] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    merged: dict[_Place, _Place] = field(default_factory=dict)
    captions: dict[_Place, _Caption] = field(default_factory=dict)
    validations: list[Element] = field(default_factory=list)
    headers: list[Element] = field(default_factory=list)
    #: The texts that formulas may have copied from other cells, as they were saved, and where they stand.
    results: list[tuple[str, Splice]] = field(default_factory=list)
    #: Only the first cell of an array formula's result has the formula.
    has_arrays: bool = False

    @property
    def hidden(self) -> bool:
        return self.listing.get("state") not in ("", "visible")

    def shows(self, place: _Place) -> bool:
        """A merged cell shows as long as any of it does."""
        (top, left), (bottom, right) = place, self.merged.get(place, place)
        return not (
            self.hidden
            or self.hidden_rows.issuperset(range(top, min(bottom, top + 1000) + 1))
            or self.hidden_columns.issuperset(range(left, min(right, left + 1000) + 1))
        )


class _SharedStrings:
    """Cells share a string until their translations differ, or one of them has none."""

    def __init__(self, job: Job, member: ZipInfo | None) -> None:
        self._job, self._member = job, member
        self._xml = job.package.xml(member) if member else None
        self._strings: list[Element] = []
        self._users: Counter[Element] = Counter()
        self._changes: defaultdict[Element, defaultdict[str, list[tuple[_Sheet, Splice]]]]
        self._changes = defaultdict(lambda: defaultdict(list))
        for element in self._xml.elements(("si",)) if self._xml else ():
            if element.parent is None:
                self._root = element
            else:
                self._strings.append(element)
                _check_count(job, len(self._strings))

    def use(self, index: str) -> Element:
        if (number := _number(index, -1)) not in range(len(self._strings)):
            raise BadFileError(f"{self._job.path} is damaged: a cell refers to text that is not there.")
        self._users[self._strings[number]] += 1
        return self._strings[number]

    def change(self, string: Element, content: str, sheet: _Sheet, pointer: Splice) -> None:
        self._changes[string][content].append((sheet, pointer))

    def finish(self) -> None:
        if not (self._member and self._xml):
            return
        put, count = partial(self._job.put, self._member, self._xml), len(self._strings)
        for string, variants in self._changes.items():
            unchanged = self._users[string] - sum(map(len, variants.values()))
            for at, (content, cells) in enumerate(variants.items()):
                if at == 0 and not unchanged:
                    put(string.with_content(content))
                    continue
                end = self._strings[-1].end
                put(Splice(end, end, string.start_tag + content + string.end_tag))
                for sheet, pointer in cells:
                    self._job.put(sheet.member, sheet.xml, pointer._replace(markup=str(count)))
                count += 1
        if count > len(self._strings) and self._root.get("uniqueCount"):
            put(self._root.with_attribute("uniqueCount", str(count)))


class _Workbook:
    """All sheets are read first, as a formula on the last may rely on a cell of the first."""

    def __init__(self, job: Job) -> None:
        self._job, self._formulas = job, Formulas(job.left)
        self._main = job.package.main()
        self._xml = job.package.xml(self._main)
        *listed, root = self._xml.elements(("sheet", "definedName", "calcPr"))
        if root.name != "workbook":
            raise job.package.mistaken()
        related = {each.id: each for each in job.package.relations(self._main)}
        parts = {each.kind: each.member for each in related.values()}
        self._listings = [each for each in listed if each.name == "sheet"]
        self._check_size([each.member for each in related.values() if each.kind == "worksheet"])
        self._has_macros = "vbaProject" in parts
        self._calculation = next((each for each in listed if each.name == "calcPr"), None)
        self._fonts = read_fonts(job.package.xml(parts["styles"]) if "styles" in parts else None)
        self._strings = _SharedStrings(job, parts.get("sharedStrings"))
        self._text_cells = 0
        self._computes_text = False
        self._translations: defaultdict[str, list[str]] = defaultdict(list)
        self._sheets = [
            self._read_sheet(listing, relation.member)
            for listing in self._listings
            if (relation := related.get(relation_id(listing))) and job.first_visit(relation.member)
        ]
        for name in listed:
            if name.name == "definedName" and not name.get("name").startswith("_xlnm."):
                self._formulas.define(name.get("name"), name.text)
                self._formulas.take(name.text, "")
        for _, kind, member in related.values():
            # A pivot table finds its fields by their headers when it is refreshed.
            for each in (
                job.package.xml(member).elements(("cacheField",)) if kind.startswith("pivotC") else ()
            ):
                self._formulas.compare(unescape(each.get("name")))

    def texts(self) -> Iterator[Text]:
        looked_up = {
            cell.text
            for sheet in self._sheets
            for cell in sheet.cells
            if self._formulas.looks_up(sheet.name, cell.place[1])
        }
        # A text that is looked up must stay equal in all its cells, so they have one row, and one lock.
        fixed = {
            c.text for s in self._sheets for c in s.cells if c.text in looked_up and self._is_fixed(s, c)
        }
        originals: dict[str, Text] = {}
        names = {unescape(listing.get("name")).casefold() for listing in self._listings} | {"history"}
        for sheet in self._sheets:
            if not sheet.hidden:
                yield from self._name(sheet, names)
            for cell in sheet.cells:
                if sheet.shows(cell.place) or self._formulas.looks_up(sheet.name, cell.place[1]):
                    text = self._cell(sheet, cell, cell.text in fixed or self._is_fixed(sheet, cell))
                    if cell.text in looked_up:
                        text.original = originals.get(cell.text)
                        originals.setdefault(cell.text, text)
                    yield text
                else:
                    self._job.left.add("hidden sheets, rows and columns", cell.text)
            if not sheet.hidden:
                yield from self._beside_cells(sheet)
        self._strings.finish()
        if self._translations and self._computes_text:
            self._refresh_results()

    # Reading

    def _check_size(self, sheets: Sequence[ZipInfo]) -> None:
        path, size = self._job.path, sum(member.file_size for member in set(sheets))
        if len(self._listings) > MAX_SHEETS:
            raise BadFileError(f"{path} has {len(self._listings):,} sheets; the limit is {MAX_SHEETS:,}.")
        if size > MAX_DOCUMENT_BYTES:
            raise BadFileError(f"{path} has {size:,} bytes of sheets; the limit is {MAX_DOCUMENT_BYTES:,}.")

    def _read_sheet(self, listing: Element, member: ZipInfo) -> _Sheet:
        package, left = self._job.package, self._job.left
        name = unescape(listing.get("name"))
        sheet = _Sheet(name, listing, member, package.xml(member), [*package.relations(member)])
        self._formulas.define(re.sub(r"\s", "_", name), "")
        row = 0
        for element in sheet.xml.elements(_IN_A_SHEET):
            if element.name == "row":
                row = _number(element.get("r"), row + 1)
                self._read_row(sheet, element, row)
            elif element.name == "col" and element.get("hidden") in _TRUE:
                first, last = (min(_number(element.get(end), 0), MAX_COLUMNS) for end in ("min", "max"))
                sheet.hidden_columns.update(range(first - 1, last))
            elif element.name == "mergeCell" and (corners := _corners(element.get("ref"))):
                sheet.merged[corners[0]] = corners[-1]
            elif element.name in ("conditionalFormatting", "dataValidation"):
                self._read_rule(sheet, element)
            elif element.name == "headerFooter":
                sheet.headers += element.find_all()
            elif element.name == "hyperlink":
                left.add("tips of links", element.get("tooltip"))
            elif element.name in ("oleObject", "control"):
                left.add_unread("embedded files" if element.name == "oleObject" else "form controls")
        for _, kind, table in sheet.related:
            if kind == "table" and self._job.first_visit(table):
                self._read_table(sheet, table)
        return sheet

    def _read_row(self, sheet: _Sheet, element: Element, row: int) -> None:
        if element.get("hidden") in _TRUE:
            sheet.hidden_rows.add(row)
        column = -1
        for cell in element.find_all("c"):
            letters, kind = cell.get("r").rstrip("0123456789"), cell.get("t")
            column = column_number(letters[:4]) if letters else column + 1
            if formula := cell.find("f"):
                self._computes_text |= kind == "str"
                sheet.has_arrays |= formula.get("t") == "array"
                self._formulas.take(formula.text, sheet.name)
                if kind == "str" and '"' not in formula.text and (result := cell.find("v")):
                    sheet.results.append((unescape(result.text), result.with_content("")))
            if formula or (kind == "str" and sheet.has_arrays):
                continue
            holder = cell.find("is" if kind == "inlineStr" else "v")
            if kind not in ("s", "str", "inlineStr") or holder is None or not holder.children:
                continue
            self._text_cells += 1
            _check_count(self._job, self._text_cells)
            holder.parent = None  # Or its whole row would stay in memory.
            string = self._strings.use(holder.text) if kind == "s" else holder
            text = unescape(holder.text) if kind == "str" else string_text(string)
            if any(map(str.isalpha, text)):  # A number that is stored as text may be computed with.
                style = _number(cell.get("s"), 0)
                font = self._fonts[style] if style < len(self._fonts) else None
                pointer = holder.with_content("") if kind == "s" else None
                sheet.cells.append(_Cell((row, column), text, string, font, pointer))

    def _read_rule(self, sheet: _Sheet, rule: Element) -> None:
        area = rule.get("sqref") or " ".join(each.text for each in rule.find_all("sqref"))
        if rule.name == "dataValidation":
            sheet.validations.append(rule)
        for formula in rule.descendants():
            if formula.name in _FORMULAS and not formula.find("f"):
                if rule.get("type") == "list":
                    self._formulas.take_list(formula.text, sheet.name)
                else:
                    self._formulas.take(formula.text, sheet.name, area)

    def _read_table(self, sheet: _Sheet, member: ZipInfo) -> None:
        xml = self._job.package.xml(member)
        *columns, table = xml.elements(("tableColumn",))
        self._formulas.define(table.get("displayName"), table.get("ref"), sheet.name)
        corners = _corners(table.get("ref")) or [(0, 0)]
        (top, left), (bottom, _) = corners[0], corners[-1]
        taken = {unescape(column.get("name")).casefold() for column in columns}
        for at, column in enumerate(columns, left):
            if table.get("headerRowCount") != "0":
                sheet.captions[top, at] = _Caption(member, xml, column, "name", taken)
            if table.get("totalsRowCount") == "1" and column.get("totalsRowLabel"):
                sheet.captions[bottom, at] = _Caption(member, xml, column, "totalsRowLabel", set())
            for formula in column.find_all(*_FORMULAS):
                self._formulas.take(formula.text, sheet.name)

    @cached_property
    def _named_sheets(self) -> set[str]:
        package = self._job.package
        parts = (
            member
            for member in package.members()
            if (name := member.filename.lower()).endswith((".xml", ".rels", ".vml"))
            and not re.search("sharedstrings|docprops", name)
        )
        return {name for member in parts for name in sheets_named(package.read(member))}

    # Texts

    def _is_fixed(self, sheet: _Sheet, cell: _Cell) -> bool:
        if cell.place in sheet.captions and self._formulas.name_column(cell.text):
            return True
        return self._formulas.rely_on(cell.text, sheet.name, cell.place[1])

    def _name(self, sheet: _Sheet, taken: set[str]) -> Iterator[Text]:
        def write(translation: str) -> None:
            name = _NOT_IN_A_NAME.sub("-", translation).strip()[:_NAME_ROOM].strip("' ") or sheet.name
            name = _unique(name, sheet.name, taken, _NAME_ROOM)
            self._job.put(self._main, self._xml, sheet.listing.with_attribute("name", escaped(name)))

        if _UNNAMED.fullmatch(sheet.name):
            return
        if self._has_macros or self._formulas.indirect or sheet.name.casefold() in self._named_sheets:
            self._job.left.add("names of sheets that formulas, links or macros may use", sheet.name)
        else:
            yield replace(plain_text(sheet.name, sheet.listing, "Name of a sheet", write), room=_NAME_ROOM)

    def _cell(self, sheet: _Sheet, cell: _Cell, fixed: bool) -> Text:
        note = f"{sheet.name}, {_letters(cell.place[1])}{cell.place[0]}"
        if cell.string.name == "v":
            strand = Strand([*pieces_of(cell.text, plain_run(cell.string))])
        else:
            strand = strand_of(cell.string, cell.font)
        if fixed:
            self._job.left.add("cells whose text a formula, a list or a pivot table relies on", cell.text)
            note += ". A formula, a list or a pivot table relies on this text."
        return Text(strand, note, partial(self._write_cell, sheet, cell, note), locked=fixed)

    def _write_cell(self, sheet: _Sheet, cell: _Cell, note: str, pieces: Sequence[Piece]) -> None:
        text = _within(characters(pieces), _CELL_ROOM, note)
        if caption := sheet.captions.get(cell.place):
            name = _unique(_within(text, _COLUMN_ROOM, note), cell.text, caption.taken, _COLUMN_ROOM)
            if name != text:
                text, pieces = name, [*pieces_of(name, plain_run(cell.string))]
            spelt = escaped(name).replace("\n", "_x000a_").replace("\t", "_x0009_")
            self._job.put(
                caption.member, caption.xml, caption.column.with_attribute(caption.attribute, spelt)
            )
        self._translations[cell.text].append(text)
        if cell.pointer:
            self._strings.change(cell.string, content_of(cell.string, pieces), sheet, cell.pointer)
        else:
            plain = cell.string.name == "v"
            content = sheet.xml.escape(escaped(text)) if plain else content_of(cell.string, pieces)
            self._job.put(sheet.member, sheet.xml, cell.string.with_content(content))

    def _refresh_results(self) -> None:
        """Have =A1 show the translation. Excel computes it again if asked, and others show what was saved."""
        if self._calculation:
            self._job.put(self._main, self._xml, self._calculation.with_attribute("fullCalcOnLoad", "1"))
        cells = Counter(cell.text for sheet in self._sheets for cell in sheet.cells)
        sure = {
            text: escaped(found[0])
            for text, found in self._translations.items()
            if found == found[:1] * cells[text]
        }
        for sheet in self._sheets:
            for text, result in sheet.results:
                if text in sure:
                    self._job.put(
                        sheet.member, sheet.xml, result._replace(markup=sheet.xml.escape(sure[text]))
                    )

    def _beside_cells(self, sheet: _Sheet) -> Iterator[Text]:
        put = partial(self._job.put, sheet.member, sheet.xml)

        def write_message(rule: Element, attribute: str, translation: str) -> None:
            put(rule.with_attribute(attribute, escaped(translation[: _MESSAGE_ROOMS[attribute]])))

        def write_header(header: Element, note: str, pieces: Sequence[Piece]) -> None:
            put(
                header.with_content(sheet.xml.escape(escaped(_within(header_of(pieces), _HEADER_ROOM, note))))
            )

        for rule in sheet.validations:
            for attribute, room in _MESSAGE_ROOMS.items():
                if message := unescape(rule.get(attribute)):
                    note, write = f"{sheet.name}, message on input", partial(write_message, rule, attribute)
                    yield replace(plain_text(message, rule, note, write), room=room)
        for header in sheet.headers:
            note = f"{sheet.name}, {'footer' if header.name.endswith('Footer') else 'header'}"
            yield Text(header_strand(header), note, partial(write_header, header, note))
        for _, kind, member in sheet.related:
            if kind == "drawing" and self._job.first_visit(member):
                yield from shapes(self._job, member, f"{sheet.name}, text box")
                yield from graphics(self._job, member, sheet.name)
            elif kind in ("comments", "threadedComment") and self._job.first_visit(member):
                yield from self._comments(member, sheet.name)

    def _comments(self, member: ZipInfo, sheet: str) -> Iterator[Text]:
        xml = self._job.package.xml(member)

        def write(body: Element, pieces: Sequence[Piece]) -> None:
            content = content_of(body, pieces) if body.find_all() else xml.escape(characters(pieces))
            self._job.put(member, xml, body.with_content(content))

        authors: list[str] = []
        for element in xml.elements(("author", "comment", "threadedComment")):
            if element.name == "author":
                authors.append(element.text)
            elif body := element.find("text"):
                author = "".join(authors[_number(element.get("authorId"), 0) :][:1])
                note = f"{sheet}, comment on {element.get('ref')}"
                if element.find("mentions"):  # They are offsets in the text.
                    self._job.left.add("comments that mention someone", body.text)
                elif not body.find_all():
                    yield Text(Strand([*pieces_of(body.text, plain_run(body))]), note, partial(write, body))
                elif not author.startswith("tc="):  # Excel writes those again from the threaded comments.
                    yield Text(_signed(strand_of(body), author), note, partial(write, body))


def _signed(comment: Strand, author: str) -> Strand:
    """The name that Excel puts before a comment is not text to translate."""
    if not (comment.pieces and comment.pieces[0].text.strip() == f"{author}:"):
        return comment
    name, *rest = comment.pieces
    return Strand([replace(name, role="mark", text="", markup=name.text, name="author"), *rest])


def relation_id(element: Element) -> str:
    return next((value for name, value in element.attributes.items() if name.endswith(":id")), "")


def _check_count(job: Job, count: int) -> None:
    if count > MAX_TEXT_CELLS:
        raise BadFileError(
            f"{job.path} has more than {MAX_TEXT_CELLS:,} cells with text, which is the limit. Split it."
        )


def _within(text: str, room: int, place: str) -> str:
    if len(text) > room:
        raise BadSegmentError(
            f"The translation of “{place}” has {len(text):,} characters; Excel allows {room:,}. Shorten it."
        )
    return text


def _unique(name: str, own: str, taken: set[str], room: int) -> str:
    """Two sheets, or two columns of a table, cannot have one name."""
    stem, count = name, 1
    while name.casefold() in taken and name.casefold() != own.casefold():
        count += 1
        name = f"{stem[: room - 1 - len(str(count))]} {count}"
    taken.add(name.casefold())
    return name


def _number(digits: str, otherwise: int) -> int:
    return int(digits) if len(digits) < 12 and digits.strip().isdecimal() else otherwise


def _corners(reference: str) -> list[_Place]:
    return [(int(row), column_number(letters)) for letters, row in _PLACE.findall(reference)]


def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def relabel(outer: Job, member: ZipInfo, translations: Mapping[str, str]) -> None:
    """Translate the labels in a chart's own workbook, from which Office takes them when its data is edited.

    One that is not a workbook that can be read stays as it is: the chart shows its translation all the same.
    """
    with scratch_folder() as scratch, suppress(BadFileError):
        path = scratch / "chart.xlsx"
        path.write_bytes(outer.package.read(member))
        with open_package(path, EXCEL) as package:
            job = Job(path, package, outer.pair)
            for text in _Workbook(job).texts():
                pieces = text.strand.pieces
                if not text.locked and not text.room and (label := translations.get(characters(pieces))):
                    text.write([Piece("text", (), pieces[0].run, label, translated=True)])
            outer.replaced[member.filename] = job.result()


WORKBOOK = OfficeFormat(EXCEL, lambda job: _Workbook(job).texts())
