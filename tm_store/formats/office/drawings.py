"""The texts of what is drawn on a slide or over a sheet: shapes, tables, SmartArt and charts."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from functools import partial
from zipfile import ZipInfo

from tm_store.formats.office.drawing_runs import content_of, strand_of
from tm_store.formats.office.runs import Piece, ancestors
from tm_store.formats.office.texts import Job, Text, plain_text
from tm_store.formats.xmlspans import Element, XmlFile

#: Gives a chart's workbook these translations of its cells.
Relabel = Callable[[Job, ZipInfo, Mapping[str, str]], None]

_NAMESPACES = (
    "http://schemas.openxmlformats.org/drawingml/2006/main",
    "http://purl.oclc.org/ooxml/drawingml/main",
)
_CHARTS = ("chart", "chartEx")
_TITLES = ("title", "ctrTitle")
_MARGINS = ("ftr", "hdr")
_NUMBERS = ("numRef", "numLit", "numDim")
_FROM_CELLS = (*_NUMBERS, "strRef", "multiLvlStrRef", "strDim", "txData", "dlblRangeCache")


def shapes(job: Job, member: ZipInfo, note: str, on_slides: Container[str] | None = None) -> list[Text]:
    """A part's paragraphs, with its title first.

    `on_slides` is given for a master or a layout, whose placeholders are prompts but for a footer in use.
    """
    xml = job.package.xml(member)
    titles: list[Text] = []
    others: list[Text] = []
    originals: dict[str, Text] = {}
    for block in xml.elements(("sp", "p", "cNvPr", "oleObj")):
        within = [block, *block.descendants()]
        _report(job, within)
        placeholder = next((each for each in within if each.name == "ph"), None)
        kind = placeholder.get("type") if placeholder else ""
        said = "".join(each.text for each in within if each.name == "t")
        if on_slides is not None and placeholder and not (kind in _MARGINS and said in on_slides):
            for each in within if placeholder.get("hasCustomPrompt") in ("1", "true") else ():
                job.left.add("prompts of layouts", each.text if each.name == "p" else "")
            continue
        hidden = " (hidden)" * (block.inherited("show") in ("0", "false"))
        for paragraph in filter(_is_paragraph, within):
            around = {each.name for each in ancestors(paragraph)}
            text = _paragraph(job, member, xml, paragraph, note + hidden + ", table" * ("tc" in around))
            if "Choice" in around:
                originals[text.strand.text] = text
            elif "Fallback" in around:  # what is kept for old programs
                text.original = originals.get(text.strand.text)
            (titles if kind in _TITLES and not text.original else others).append(text)
    return [*titles, *others]


def graphics(job: Job, member: ZipInfo, note: str, relabel: Relabel | None = None) -> Iterator[Text]:
    """The SmartArt and the charts of a part. Without `relabel`, charts take their labels from its cells."""
    related = [each for each in job.package.relations(member) if each.kind.startswith(("chart", "diagramD"))]
    parts: defaultdict[str, list[ZipInfo]] = defaultdict(list)
    for _, kind, part in sorted(related, key=lambda each: (len(each.member.filename), each.member.filename)):
        if job.first_visit(part):
            parts["chart" if kind in _CHARTS else kind].append(part)
    yield from _smart_art(job, parts["diagramData"], parts["diagramDrawing"], f"{note}, SmartArt")
    for chart in parts["chart"]:
        yield from _chart(job, chart, f"{note}, chart", relabel)


def _smart_art(job: Job, models: Sequence[ZipInfo], drawings: Sequence[ZipInfo], note: str) -> Iterator[Text]:
    """Office lays a diagram out from its model. Other programs show the drawing that was saved with it."""
    by_words: dict[str, Text] = {}
    by_shape: dict[tuple[str, str], Text] = {}
    for member in models:
        xml = job.package.xml(member)
        nodes: defaultdict[str, list[Text]] = defaultdict(list)
        for element in xml.elements(("p", "cxn")):
            if _is_paragraph(element):
                text = _paragraph(job, member, xml, element, note)
                nodes[element.inherited("modelId")].append(text)
                by_words.setdefault(text.strand.text, text)
                yield text
            elif element.get("type") == "presOf":
                shape = element.get("destId")
                by_shape |= {(shape, text.strand.text): text for text in nodes[element.get("srcId")]}
    for member in drawings:
        xml = job.package.xml(member)
        for element in filter(_is_paragraph, xml.elements(("p",))):
            text = _paragraph(job, member, xml, element, note)
            words = text.strand.text
            text.original = by_shape.get((element.inherited("modelId"), words)) or by_words.get(words)
            yield text


def _chart(job: Job, member: ZipInfo, note: str, relabel: Relabel | None) -> Iterator[Text]:
    """Each series repeats the categories, so equal labels have one row."""
    xml = job.package.xml(member)
    labels: dict[str, Text] = {}
    translations: dict[str, str] = {}

    def write(label: Element, translation: str) -> None:
        translations[label.text] = translation
        job.put(member, xml, label.with_content(xml.escape(translation)))

    for element in xml.elements(("p", "pt", "v")):
        around = {each.name for each in ancestors(element)}
        label = element.find("v") or element
        if _is_paragraph(element):
            yield _paragraph(job, member, xml, element, note)
        elif any(map(str.isalpha, label.text)) and around.isdisjoint(_NUMBERS if relabel else _FROM_CELLS):
            text = plain_text(label.text, label, note, partial(write, label))
            text.original = labels.get(label.text)
            labels.setdefault(label.text, text)
            yield text
    for _, kind, part in job.package.relations(member):
        if kind == "chartUserShapes" and job.first_visit(part):
            yield from shapes(job, part, note)
        elif kind == "package" and relabel and translations and job.first_visit(part):
            relabel(job, part, translations)


def _is_paragraph(element: Element) -> bool:
    return element.name == "p" and element.namespace in _NAMESPACES


def _paragraph(job: Job, member: ZipInfo, xml: XmlFile, paragraph: Element, note: str) -> Text:
    def write(pieces: Sequence[Piece]) -> None:
        job.put(member, xml, paragraph.with_content(content_of(paragraph, pieces, job.pair)))

    return Text(strand_of(paragraph), note, write)


def _report(job: Job, elements: Sequence[Element]) -> None:
    for element in elements:
        if element.name == "cNvPr":
            job.left.add("alternative text", element.get("title"))
            job.left.add("alternative text", element.get("descr"))
        elif element.name == "hlinkClick":
            job.left.add("tips of links", element.get("tooltip"))
        elif element.name == "oleObj":
            job.left.add_unread("embedded files")
