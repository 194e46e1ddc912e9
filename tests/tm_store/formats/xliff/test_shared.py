"""Files that real tools wrote."""

from collections import Counter
from dataclasses import replace

import pytest
from lxml import etree

from tm_store.errors import NoUnitsError
from tm_store.formats.base import Record
from tm_store.formats.review import Review
from tm_store.text.segment import Segment

# The languages; empty, draft and confirmed rows; locked rows; units imported. There are fewer rows than the
# manifest has units where some hold no text (Passolo's separators, Trados's structure, one of Angular's), and
# more where a unit has several segments.
EXPECTED = {
    "angular__ngExtractedMaster1.v2.xlf": ("de", 39, 0, 0, 0, 0),
    "angular__translatedFile.xlf": ("en de", 0, 0, 38, 0, 38),
    "matecat__Test_stati_sdlxliff.txt_it-IT_en-US.sdlxliff": ("it-IT en-US", 8, 4, 3, 0, 3),
    "matecat__file-with-emoji.xliff": ("en-US es-ES", 1, 0, 0, 0, 0),
    "matecat__piazza.sdlxliff": ("en-US de-DE", 5, 0, 0, 0, 0),
    "matecat__sample-20-segmented.xlf": ("en fr", 0, 0, 4, 0, 4),
    "mozilla__xcode_focus-ios.de.xliff": ("en de", 0, 0, 258, 0, 258),
    "mozilla__xcode_focus-ios.templates.xliff": ("en", 258, 0, 0, 0, 0),
    "oasis__Good-itsm_text-analytics.xlf": ("en fr", 2, 0, 0, 0, 0),
    "oasis__almostEmpty.xlf": ("", 0, 0, 0, 0, 0),
    "oasis__everything-core.xlf": ("en fr", 3, 0, 2, 0, 2),
    "oasis__sourceOnly.xlf": ("en", 1, 0, 0, 0, 0),
    "oasis__testTranslateWithTarget.xlf": ("en fr", 0, 0, 6, 2, 4),
    "oasis__v22_everything-core.xlf": ("en fr", 3, 0, 2, 0, 2),
    "oasis__withCDataSections.xlf": ("en fr", 0, 0, 1, 0, 1),
    "oasis__withCommentAnnotations.xlf": ("en", 1, 0, 0, 0, 0),
    "oasis__withMatches.xlf": ("en fr", 0, 0, 1, 0, 1),
    "oasis__withNotes_complex.xlf": ("en fr", 0, 0, 2, 0, 2),
    "oasis__withXmlSpace.xlf": ("en fr", 0, 0, 1, 0, 1),
    "okapi__JMP-11-Test01.xlf": ("en fr", 0, 0, 9, 0, 9),
    "okapi__Manual-12-AltTrans.xlf": ("en fr", 5, 0, 2, 1, 2),
    "okapi__PAS-10-Test01.xlf": ("en", 137, 0, 0, 0, 0),
    "okapi__SF-12-Test02.xlf": ("en es", 8, 0, 90, 0, 90),
    "okapi__StatusSample.docx.xlf": ("en-US pl-PL", 5, 0, 3, 1, 2),
    "okapi__segmented.xlf": ("en de", 0, 0, 3, 0, 3),
    "okapi__test3_pt_BZ.xlf": ("en-US pt-BR", 1, 1, 2, 4, 2),
    "superv__test_document_memoQ_bilingual.mqxliff": ("nl-NL en-GB", 27, 0, 0, 0, 0),
    "t5__02-memoq-de-en.mqxliff": ("de en-US", 0, 1, 2, 1, 2),
    "t5__11-across-rid-matched.xlf": ("en-US it-IT", 0, 0, 10, 0, 10),
    "t5__TRANSLATE-2282-de-en.mqxliff": ("de en-US", 0, 0, 1, 0, 1),
}
STATE_ATTRIBUTES = {
    "xliff": ["trgLang"],
    "file": ["target-language"],
    "trans-unit": ["approved", "{MQXliff}status"],
    "segment": ["state", "subState"],
    "seg": ["conf", "origin", "origin-system", "percent"],
}


@pytest.fixture(params=EXPECTED)
def name(request):
    return request.param


@pytest.fixture
def job(shared, sample, name):
    return sample((shared / "formats" / "xliff" / name).read_bytes())


def outside_targets(data):
    tree = etree.fromstring(data)
    for element in list(tree.iter("{*}*")):
        for attribute in STATE_ATTRIBUTES.get(etree.QName(element).localname, []):
            element.attrib.pop(attribute, None)
        if etree.QName(element).localname in ("trans-unit", "segment"):
            for child in element:
                child.tail = None
            for target in element.findall("{*}target"):
                element.remove(target)
    return etree.tostring(tree)


def test_the_table_has_every_file(shared):
    assert {path.name for path in (shared / "formats" / "xliff").iterdir()} == set(EXPECTED)


def test_it_is_read(job, name):
    contents = job.read()
    languages = " ".join(filter(None, [contents.source_language, contents.target_language]))
    states = Counter(row.state for row in contents.rows)
    locked = sum(row.locked for row in contents.rows)
    try:
        imported = sum(isinstance(item, Record) for item in job.imported())
    except NoUnitsError:
        imported = 0
    assert (languages, states["empty"], states["draft"], states["confirmed"], locked, imported) == EXPECTED[
        name
    ]


def test_it_is_written_back_changed_only_in_its_targets(job):
    original, rows = job.path.read_bytes(), job.rows
    assert job.write(rows) == original
    for position, row in enumerate(rows):
        if not row.locked:
            target = Segment(("<é> ", *row.source.parts))
            rows[position] = replace(row, target=target, state="confirmed" if position % 2 else "draft")
            rows[position] = replace(rows[position], review=Review(comments=row.review.comments))
    assert outside_targets(job.write(rows)) == outside_targets(original)
    assert job.rows == rows
