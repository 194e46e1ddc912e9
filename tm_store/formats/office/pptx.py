"""PowerPoint presentations: each slide with its notes and comments, and then the masters and layouts."""

from collections.abc import Iterator
from functools import partial
from zipfile import ZipInfo

from tm_store.formats.office.drawings import graphics, shapes
from tm_store.formats.office.package import POWERPOINT
from tm_store.formats.office.texts import Job, OfficeFormat, Text, plain_text
from tm_store.formats.office.xlsx import relabel, relation_id
from tm_store.formats.xmlspans import Element

_MASTERS = {"slideMaster": "Slide master", "notesMaster": "Notes master", "handoutMaster": "Handout master"}


def _walk(job: Job) -> Iterator[Text]:
    main = job.package.main()
    *listed, root = job.package.xml(main).elements(("sldIdLst", "section"))
    if root.name != "presentation":
        raise job.package.mistaken()
    related = [*job.package.relations(main)]
    slides = {each.id: each.member for each in related if each.kind == "slide"}
    order = [relation_id(slide) for each in listed for slide in each.find_all("sldId")]
    on_slides = set[str]()
    for number, identifier in enumerate(order, 1):
        if identifier in slides and job.first_visit(slides[identifier]):
            for text in _slide(job, slides[identifier], f"Slide {number}"):
                on_slides.add(text.strand.text)
                yield text
    for _, kind, master in related:
        if kind in _MASTERS:
            yield from _template(job, master, _MASTERS[kind], on_slides)
            for layout in job.package.relations(master):
                if layout.kind == "slideLayout":
                    yield from _template(job, layout.member, "Slide layout", on_slides)
    for section in listed:
        job.left.add("names of sections", section.get("name"))


def _slide(job: Job, slide: ZipInfo, note: str) -> Iterator[Text]:
    yield from shapes(job, slide, note)
    yield from graphics(job, slide, note, relabel)
    related = [*job.package.relations(slide)]
    for _, kind, member in related:
        if kind == "notesSlide" and job.first_visit(member):
            yield from shapes(job, member, f"{note}, notes")
    for _, kind, member in related:
        if kind == "comments" and job.first_visit(member):
            yield from _comments(job, member, f"{note}, comment")


def _comments(job: Job, member: ZipInfo, note: str) -> Iterator[Text]:
    """Older ones are plain text, and newer ones have paragraphs."""
    xml = job.package.xml(member)

    def write(comment: Element, translation: str) -> None:
        job.put(member, xml, comment.with_content(xml.escape(translation)))

    for comment in xml.elements(("text",)):
        if comment.name == "text":
            yield plain_text(comment.text, comment, note, partial(write, comment))
    yield from shapes(job, member, note)


def _template(job: Job, member: ZipInfo, note: str, on_slides: set[str]) -> Iterator[Text]:
    if job.first_visit(member):
        yield from shapes(job, member, note, on_slides)
        yield from graphics(job, member, note, relabel)


PRESENTATION = OfficeFormat(POWERPOINT, _walk)
