import random

import pytest

from tests.tm_store.formats.translating import FRENCH, into, saver, shouted, translate
from tm_store.errors import BadFileError
from tm_store.formats import html
from tm_store.formats.html import HTML
from tm_store.text.segment import Segment

PAGE = """<!DOCTYPE html><html lang="en"><head><title>Pumps &amp; valves</title>
<meta name="description" content="Our range"><style>p::after { content: "Hello." }</style>
<script>if (a < b) alert("<p>Stop.</p>")</script></head>
<body><!-- Not this. --><p>Press <a href="/go" title='Go on'>the <b>red</b> button</a>.
  Wait.<p>Use <span translate="no">Aqua Max</span> daily.<pre>rm -rf it</pre><img src=a.png alt=Seal>
<input type="submit" value="Send"><input type="hidden" value="token"></body></html>"""


@pytest.fixture
def save(tmp_path):
    return saver(tmp_path / "a.html")


def sources(path):
    return [row.source.native for row in HTML.read_document(path, FRENCH).rows]


def shout(path, options=FRENCH):
    rows = HTML.read_document(path, options).rows
    return HTML.write_document(path, translate(rows, *(shouted(row.source) for row in rows)), options)


def test_what_a_reader_sees_is_translated_and_the_rest_is_reported(save):
    assert sources(save(PAGE)) == [
        "Pumps & valves",
        "Our range",
        "Press <a>the <b>red</b> button</a>.",
        "Wait.",
        "Go on",
        "Use <span/> daily.",
        "Seal",
        "Send",
    ]
    notes = " ".join(HTML.read_document(save(PAGE), FRENCH).notes)
    assert "Aqua Max" in notes
    assert "rm -rf it" in notes


def test_scripts_styles_comments_and_addresses_keep_their_bytes(save):
    wanted = PAGE.replace('"en"', '"fr"').replace("'Go on'", '"GO ON"').replace("Seal", '"SEAL"')
    for words in (
        "Pumps ",
        " valves",
        "Our range",
        "Press ",
        "the ",
        "red",
        " button",
        "Wait",
        "Use ",
        "Send",
    ):
        wanted = wanted.replace(words, words.upper())
    assert shout(save(PAGE)).decode() == wanted.replace(" daily", " DAILY")


def test_a_translation_cannot_become_markup(save):
    path = save('<p>Stop.</p><img alt="Seal">')
    rows = translate(HTML.read_document(path, FRENCH).rows, "<script>a & b", '" onerror="x')
    written = HTML.write_document(path, rows, FRENCH).decode()
    assert written == '<p>&lt;script&gt;a &amp; b</p><img alt="&quot; onerror=&quot;x">'


def test_a_page_keeps_its_declared_encoding_and_takes_its_new_direction(save):
    path = save('<html><meta charset="iso-8859-1"><p>Café “x”</p>'.encode("cp1252"))
    assert sources(path) == ["Café “x”"]
    rows = translate(HTML.read_document(path, into("he")).rows, "é ק")
    written = HTML.write_document(path, rows, into("he"))
    assert written.endswith(b"<p>\xe9 &#1511;</p>")
    assert b'dir="rtl"' in written
    assert b'lang="he"' in written


def test_a_target_that_has_lost_its_tags_loses_no_picture(save):
    path = save('<p>See <b>this</b> <img src="a"> now.</p>')
    rows = translate(HTML.read_document(path, FRENCH).rows, Segment.of("Voyez."))
    assert HTML.write_document(path, rows, FRENCH) == b'<p>Voyez.<img src="a"></p>'


@pytest.mark.parametrize("seed", range(20))
def test_any_soup_of_tags_keeps_its_markup(save, seed):
    pieces = ["<b>", "</b>", "<i>", "</i>", "<p>", "</p>", "<br>", "<!--c-->", " ", "Go on. ", "stop", "&lt;"]
    page = "Start " + "".join(random.Random(seed).choices(pieces, k=30))
    assert shout(save(page)).decode().lower().split() == page.lower().split()


def test_a_page_past_the_limit_is_refused(save, monkeypatch):
    monkeypatch.setattr(html, "MAX_BYTES", 10)
    with pytest.raises(BadFileError, match=r"a\.html"):
        sources(save(PAGE))
