"""Reading and writing a presentation or a workbook, given a walk through its paragraphs, cells and labels.

Stored rows rely on the order of a walk and on the offsets in a `Strand`, so neither may change.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from zipfile import ZipInfo

from tm_store.errors import BadFileError
from tm_store.formats.base import (
    Anchor,
    Contents,
    OpenOptions,
    Passage,
    Row,
    by_paragraph,
    check_row_count,
    is_translated,
)
from tm_store.formats.office.package import Application, Package, open_package
from tm_store.formats.office.paragraphs import Strand
from tm_store.formats.office.runs import Piece, Run
from tm_store.formats.office.sentence import Sentence, as_shown, strand_passage, translated_pieces
from tm_store.formats.omissions import Omissions
from tm_store.formats.xmlspans import Element, Splice, XmlFile
from tm_store.text.languages import Pair
from tm_store.text.limits import Limit
from tm_store.text.sentences import Span

#: Thousands of cells can stand for one long string, so the size of the file does not bound this.
MAX_CHARS = 50_000_000

# Private characters are those of Wingdings and the like.
_NOT_TEXT = re.compile("(\r\n|[\x00-\x1f\uf000-\uf0ff])")


@dataclass(eq=False)
class Text:
    """A paragraph, a cell or a label, which is written again as a whole."""

    strand: Strand
    note: str
    write: Callable[[Sequence[Piece]], object]
    #: An earlier one with the same characters, whose translation this one takes. It has no rows then.
    original: "Text | None" = None
    locked: bool = False
    #: For a label that has room for only so many characters. It is one row.
    room: int | None = None
    number: int = -1

    def spans(self, options: OpenOptions) -> Iterable[Span]:
        text = self.strand.text
        if self.room is None:
            return self.strand.sentences(options)
        return [(len(text) - len(text.lstrip()), len(text.rstrip()))] if any(map(str.isalpha, text)) else []


@dataclass
class Job:
    """One pass through a file, and what it finds and changes on the way."""

    path: Path
    package: Package
    pair: Pair | None
    left: Omissions = field(default_factory=Omissions)
    replaced: dict[str, bytes] = field(default_factory=dict)
    _splices: dict[ZipInfo, tuple[XmlFile, list[Splice]]] = field(default_factory=dict)
    _seen: set[ZipInfo] = field(default_factory=set)

    def first_visit(self, member: ZipInfo) -> bool:
        """Parts refer to each other in circles, and two slides may share a chart."""
        new = member not in self._seen
        self._seen.add(member)
        return new

    def put(self, member: ZipInfo, xml: XmlFile, splice: Splice) -> None:
        self._splices.setdefault(member, (xml, []))[1].append(splice)

    def result(self) -> bytes:
        changed = {member.filename: xml.spliced(each) for member, (xml, each) in self._splices.items()}
        return self.package.repacked(self.replaced | changed)


def pieces_of(text: str, run: Run) -> Iterator[Piece]:
    """A piece that is not text has its character for markup."""
    for at, part in enumerate(_NOT_TEXT.split(text)):
        if at % 2 and part.isspace():
            yield Piece("gap", (), run, markup=part, name="tab" if part == "\t" else "br")
        elif at % 2:
            yield Piece("mark", (), run, markup=part, name="symbol")
        elif part:
            yield Piece("text", (), run, part)


def characters(pieces: Iterable[Piece]) -> str:
    return "".join([piece.text or piece.markup for piece in pieces])


def plain_run(holder: Element) -> Run:
    return Run(holder, "", frozenset(), {})


def plain_text(text: str, holder: Element, note: str, write: Callable[[str], object]) -> Text:
    """One that can have no formatting."""
    strand = Strand([*pieces_of(text, plain_run(holder))])
    return Text(strand, note, lambda pieces: write(characters(pieces)))


@dataclass(frozen=True)
class OfficeFormat:
    application: Application
    #: It may finish its changes after its last text, as each is written before the next is asked for.
    walk: Callable[[Job], Iterator[Text]]

    def read_document(self, path: Path, options: OpenOptions) -> Contents:
        rows: list[Row] = []
        with open_package(path, self.application) as package:
            package.verify()
            job = Job(path, package, options.pair)
            for text in self._texts(job):
                for start, end in () if text.original else text.spans(options):
                    rows.append(_row(text, start, end))
                    check_row_count(path, len(rows))
        if not rows:
            raise job.left.nothing_else(path)
        return Contents(rows, notes=job.left.notes())

    def write_document(self, path: Path, rows: Sequence[Row], options: OpenOptions) -> bytes:
        if not any(map(is_translated, rows)):
            return path.read_bytes()
        work = by_paragraph(rows)
        with open_package(path, self.application) as package:
            job = Job(path, package, options.pair)
            for text in self._texts(job):
                sentences = work.get((text.original or text).number, ())
                if not text.locked and any(is_translated(row) for _, row in sentences):
                    text.write([*translated_pieces(text.strand, sentences, options.pair)])
            return job.result()

    def mended_rows(self, path: Path, rows: Sequence[Row], options: OpenOptions) -> Iterator[Row]:
        """The rows whose codes would be written otherwise than they stand."""
        work = by_paragraph(rows)
        with open_package(path, self.application) as package:
            for text in self._texts(Job(path, package, options.pair)):
                for anchor, row in work.pop(text.number, ()):
                    sentence = Sentence.of_row(text.strand.between(anchor.start, anchor.end), row)
                    if not sentence.keeps_codes(row.target):
                        yield row
                if not work:
                    return

    def passages(
        self, path: Path, options: OpenOptions, names: Collection[str]
    ) -> Iterator[tuple[str, Passage]]:
        with open_package(path, self.application) as package:
            for text in self._texts(Job(path, package, options.pair)):
                if str(text.number) in names:
                    yield str(text.number), strand_passage(text.strand)

    def _texts(self, job: Job) -> Iterator[Text]:
        size = 0
        for number, text in enumerate(self.walk(job)):
            text.number = number
            if (size := size + len(text.strand.text)) > MAX_CHARS:
                raise BadFileError(f"{job.path} has more than {MAX_CHARS:,} characters, which is the limit.")
            yield text


def _row(text: Text, start: int, end: int) -> Row:
    return Row(
        str(Anchor(text.number, start, end)),
        Sentence(as_shown(text.strand.between(start, end))).source,
        locked=text.locked,
        note=text.note,
        limits=(Limit("characters", text.room),) if text.room else (),
    )
