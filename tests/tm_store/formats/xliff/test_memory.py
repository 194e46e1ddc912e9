from datetime import UTC, datetime

import pytest

from tests.tm_store.formats.xliff.samples import EN_FR, MEMOQ, PHRASE, mark, part, root, unit, version_1
from tm_store.errors import BadFileError, NoUnitsError
from tm_store.formats.base import ImportIssue, Record
from tm_store.text.languages import Pair
from tm_store.text.unit import Context, Property

TRANSLATED = unit("Open", "<target>Ouvrir</target>")
JOB = version_1(
    "\n".join(
        [
            unit("Open", "<target>Ouvrir</target><note>A verb</note>", ' resname="open"'),
            unit("Close", '<target state-qualifier="leveraged-mt">Proche</target>'),
            unit("Save", '<target state="new">Save</target>'),
            unit("Acme", "<target>Acme</target>", ' translate="no"'),
        ]
    )
)


def entries(items):
    return [item.entry for item in items if isinstance(item, Record)]


def test_only_finished_translations_are_imported(sample):
    read = []
    record, *remarks = sample(JOB).imported(progress=read.append)
    assert (record.entry.pair, record.entry.target.text) == (EN_FR, "Ouvrir")
    assert record.entry.contexts == (Context("", "Close", "open"),)
    assert record.entry.properties == (Property("note", "A verb", "note"),)
    assert remarks == [
        ImportIssue(2, "The translation is a draft: the file marks it as leveraged-mt."),
        ImportIssue(3, "The segment has no translation."),
        ImportIssue(4, "The segment is locked, or marked as not to be translated."),
    ]
    assert sum(read) == len(JOB)


def test_the_reverse_pair(sample):
    [entry] = entries(sample(JOB).imported(Pair("fr-CA", "en")))
    assert (entry.pair, entry.source.text, entry.target.text) == (Pair("fr-CA", "en"), "Ouvrir", "Open")
    assert entry.contexts == (Context("", "Proche", "open"),)


@pytest.mark.parametrize(
    ("xml", "reason"),
    [
        (JOB, "no units for en-de. Its languages are: en to fr"),
        (version_1(unit("a")), "no finished translations.*en to fr"),
        (version_1(""), "no translation units"),
    ],
)
def test_nothing_to_import(sample, xml, reason):
    with pytest.raises(NoUnitsError, match=reason):
        sample(xml).imported(Pair("en", "de"))


def test_several_pairs(sample):
    parts = [part(TRANSLATED, f'source-language="en" target-language="{tag}"') for tag in ("fr-FR", "fr-CA")]
    file = sample(root("\n".join(parts)))
    with pytest.raises(BadFileError, match="several language pairs"):
        file.imported()
    skipped, record = file.imported(Pair("en", "fr-CA"))
    assert (skipped.reason, record.line) == ("The segment is en to fr-FR, not en to fr-CA.", 2)


def test_a_file_with_no_target_language_needs_one_from_elsewhere(sample):
    file = sample(version_1(TRANSLATED, languages='source-language="en"'))
    with pytest.raises(BadFileError, match="--from and --to"):
        file.imported()
    assumed, record = file.imported(usual_pair=EN_FR)
    assert (assumed.skipped, record.entry.pair) == (False, EN_FR)
    assert entries(file.imported(EN_FR)) == [record.entry]


def trados(values):
    seg = f'<sdl:seg-defs><sdl:seg id="1" conf="Translated">{values}</sdl:seg></sdl:seg-defs>'
    return version_1(
        unit("a", f"<seg-source>{mark(1, 'a')}</seg-source><target>{mark(1, 'x')}</target>{seg}")
    )


@pytest.mark.parametrize(
    "xml",
    [
        trados(
            '<sdl:value key="last_modified_by">Ana</sdl:value>'
            '<sdl:value key="modified_on">03/04/2024 10:00:00</sdl:value>'
            '<sdl:value key="created_on">31/31/2024</sdl:value>'
        ),
        version_1(
            unit(
                "a",
                "<target>x</target>",
                ' mq:lastchanginguser="Ana" mq:lastchangedtimestamp="2024-03-04T10:00Z"',
            ),
            MEMOQ,
        ),
        version_1(
            unit(
                "a", "<target>x</target>", ' m:modified-by="7" m:modified-at="1709546400000" m:created-at="0"'
            ),
            PHRASE,
            header='<header><m:users><m:user id="7" username="Ana"/></m:users></header>',
        ),
        version_1(
            unit("a", '<target phase-name="t">x</target>'),
            header='<header><phase phase-name="t" contact-name="Ana" date="2024-03-04T11+01:00"/></header>',
        ),
    ],
    ids=["Trados", "memoQ", "Phrase", "phase"],
)
def test_authors_and_dates(sample, xml):
    [entry] = entries(sample(xml).imported())
    assert (entry.author, entry.changed, entry.created) == ("Ana", datetime(2024, 3, 4, 10, tzinfo=UTC), None)
