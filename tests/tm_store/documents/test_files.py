import pytest

from tm_store.documents.savings import Saving
from tm_store.errors import StoreError
from tm_store.formats.registry import open_file
from tm_store.text.languages import Pair
from tm_store.text.segment import Code, Segment
from tm_store.text.tokens import count_words

XLIFF = (
    '<xliff version="1.2"><file original="a" source-language="en-US" {}><body>'
    '<trans-unit id="1"><source>Open it.</source></trans-unit></body></file></xliff>'
)
POT = 'msgid "%d file"\nmsgid_plural "%d files"\nmsgstr[0] ""\nmsgstr[1] ""\n'


@pytest.mark.parametrize("name", ["job.XLF", "job.xml", "job.ttml", "job"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_xliff_is_known_under_any_name(write, name, encoding):
    file = open_file(write(name, XLIFF.format('target-language="fr_FR"').encode(encoding)))
    assert (file.format.name, file.pair, len(file.rows)) == ("xliff", Pair("en-US", "fr-FR"), 1)


def test_one_language_may_come_from_the_file_and_the_other_from_the_user(write):
    assert open_file(write("a.xlf", XLIFF.format("")), target="fr").pair == Pair("en-US", "fr")
    template = open_file(write("a.pot", POT), target="ru")
    assert (template.pair, len(template.rows)) == (Pair("en", "ru"), 3)


@pytest.mark.parametrize(
    ("name", "content", "languages", "message"),
    [
        ("a.xlf", XLIFF.format('target-language="de"'), ("en", "fr"), "target language is de, not fr"),
        ("a.xlf", XLIFF.format(""), ("es", "fr"), "source language is en-US, not es"),
        ("a.xlf", XLIFF.format(""), (), "--to"),
        ("a.txt", "Open it.", (), "--from and --to"),
        ("a.txt", "Open it.", ("en", "French!"), "not a language tag"),
        ("a.xml", "<resources/>", ("en", "fr"), "not a document"),
        ("a.txt", "", ("en", "fr"), "no text"),
    ],
)
def test_what_cannot_be_opened_says_why(write, name, content, languages, message):
    with pytest.raises(StoreError, match=message):
        open_file(write(name, content), *languages)


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        (["Don't over-tighten: 12.5 Nm."], 4),
        (["« Oui\u00a0! » - 10\u202f000 fois"], 3),
        (["one—two"], 2),
        (["<b>Save</b> %s to {path}<br>now"], 3),
        ([Code("1", "open", "<b>"), "W", Code("1", "close", "</b>"), "ord"], 1),
        (["one", Code("1", "standalone", "<a b c/>"), "two"], 2),
        (["打开USB阀门。"], 5),
        (["밸브를 여십시오"], 2),
        (["नमस्ते दुनिया"], 2),
        (["… %d"], 0),
    ],
)
def test_words_are_counted_as_in_a_quote(parts, words):
    assert count_words(Segment(tuple(parts))) == words


@pytest.mark.parametrize(
    ("saving", "verdict", "words"),
    [
        (Saving(), "too_few", "nothing to tell"),
        (Saving(3, 0, 0, 3, 90, 30, 10), "too_few", "did not save work"),
        (Saving(20, 9, 15, 2, 900, 100, 400), "helped", "saved 75%"),
        (Saving(20, 0, 3, 12, 900, 400, 300), "did_not_help", "did not save work"),
        (Saving(20, 1, 1, 19, 900, 100, 400), "did_not_help", "did not save work"),
        (Saving(20, 20, 0, 0, 900, 0, 0), "did_not_help", "did not save work"),
    ],
)
def test_the_verdict_on_repairs_is_plain(saving, verdict, words):
    assert saving.verdict()[0] == verdict
    assert words in saving.verdict()[1]
