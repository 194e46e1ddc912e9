"""HTML in a unit's text is a row for each block, and is written back in the same markup."""

from dataclasses import replace
from xml.sax.saxutils import escape

import pytest

from tests.tm_store.formats.translating import FRENCH, shouted, translate
from tests.tm_store.formats.xliff.samples import MEMOQ, mark, segment, spelled, unit, version_1, version_2
from tm_store.formats.base import ReadOptions, RowWarning
from tm_store.formats.xliff import XLIFF
from tm_store.formats.xliff.parsing import read_units
from tm_store.formats.xliff.reading import read_xliff
from tm_store.formats.xmlspans import XmlFile

PAGE = '<h2>Pumps</h2>\n<p class="a">We sell them.</p><img src="en.png">'


def write(file, rows):
    file.path.write_bytes(XLIFF.write_document(file.path, rows, FRENCH))
    return next(read_units(XmlFile.open(file.path, None, 10**6))).slots[0].row


def work(file):
    return [(row.target.text, row.state) for row in file.read().rows]


@pytest.mark.parametrize(
    "wrap",
    [lambda html: version_1(unit(escape(html))), lambda html: version_2(segment(f"<![CDATA[{html}]]>"))],
)
@pytest.mark.parametrize(
    "marked",
    [
        '<!-- wp:p {"a":"b"} -->\n<p>|We <b>sell</b> pumps.|</p>\n<!-- /wp:p -->\n\n<P id="a>b"> |Go.| </P>',
        "<ul><li>|One|</li><li>&nbsp;</li><li>|Two<br>lines|<br/>|Three|</li></ul>",
        "|Intro text|\n\n|More text|\n<h2>|Title|</h2><figure><img alt='x'></figure>|End|",
        "<style>p { color: red }</style><table><tr><td>|Size|</td></tr></table><script>go('<p>')</script>",
        "|Put it between <p> and </p>, or use <div>.|",
        "|Usage: copy <table> <option>|",
        "|One<br>Two\n\nThree|",
        "|<div>{n, plural, one {<p>A pump</p>} other {<p>Pumps</p>}}</div>|",
    ],
)
def test_each_block_is_a_row_and_only_its_text_is_replaced(sample, wrap, marked):
    pieces = marked.split("|")
    file = sample(wrap("".join(pieces)))
    rows, original = file.read().rows, file.path.read_bytes()
    assert [row.source.text for row in rows] == pieces[1::2]
    assert XLIFF.write_document(file.path, rows, FRENCH) == original
    whole = write(file, translate(rows, *(shouted(row.source) for row in rows)))
    assert whole.target.text == "".join(each.upper() if at % 2 else each for at, each in enumerate(pieces))
    assert whole.state == "confirmed"


def test_a_unit_is_a_draft_until_all_its_blocks_are_confirmed(sample):
    file = sample(version_1(unit(escape(PAGE))))
    rows = translate(file.read().rows, None, "Nous en vendons.", state="draft")
    rows[1] = replace(rows[1], warnings=(RowWarning("number", "A number differs."),))
    whole = write(file, rows)
    assert (whole.target.text, whole.state) == (PAGE.replace("We sell them.", "Nous en vendons."), "draft")
    assert [row.work for row in file.read().rows] == [row.work for row in rows]
    assert write(file, translate(file.read().rows, None, "", state="empty")).state == "empty"


def test_a_translated_unit_keeps_its_own_markup_and_is_imported_by_blocks(sample):
    french = '<h2>Pompes</h2><p>Nous en vendons.</p><img src="fr.png">'
    file = sample(version_1(unit(escape(PAGE), f"<target>{escape(french)}</target>")))
    assert work(file) == [("Pompes", "confirmed"), ("Nous en vendons.", "confirmed")]
    entries = [record.entry for record in read_xliff(file.path, ReadOptions())]
    assert [(each.source.text, each.target.text) for each in entries] == [
        ("Pumps", "Pompes"),
        ("We sell them.", "Nous en vendons."),
    ]
    assert write(file, translate(file.read().rows, "Les pompes")).target.text == french.replace(
        "Pompes", "Les pompes"
    )


@pytest.mark.parametrize(
    "xml",
    [
        version_1(unit(escape(PAGE), f"<target>{escape('<p>Pompes. Nous en vendons.</p>')}</target>")),
        version_1(unit(escape(PAGE), f"<seg-source>{mark(1, escape(PAGE))}</seg-source>")),
        version_1(unit(escape(PAGE), attributes=' mq:status="NotStarted"'), MEMOQ),
        version_1(unit(escape(PAGE).replace("Pumps", '<g id="1">Pumps').replace("them.", "them.</g>"))),
    ],
)
def test_a_unit_that_cannot_be_divided_safely_is_one_row(sample, xml):
    assert [row.source.text for row in sample(xml).read().rows] == [PAGE]


def test_inline_codes_stay_in_their_blocks(sample):
    file = sample(version_1(unit('&lt;p>Hi <x id="1"/>&lt;/p><x id="2"/>&lt;p><g id="3">Go</g> on&lt;/p>')))
    rows = file.read().rows
    assert [spelled(row.source) for row in rows] == ["Hi [1]", "[3 Go 3] on"]
    whole = write(file, translate(rows, *(shouted(row.source) for row in rows)))
    assert spelled(whole.target) == "<p>HI [1]</p>[2]<p>[3 GO 3] ON</p>"


def test_the_blocks_share_the_limit_of_their_unit_with_its_markup(sample):
    rows = sample(version_1(unit(escape("<p>One</p><p>Two</p>"), attributes=' maxwidth="30"'))).read().rows
    (limit,) = {limit for row in rows for limit in row.limits}
    assert (limit.most, limit.taken, bool(limit.scope)) == (30, 14, True)
