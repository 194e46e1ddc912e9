import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.tm_store.formats.translating import FRENCH, into, saver, shouted, translate
from tm_store.errors import BadFileError, NoUnitsError
from tm_store.formats.base import OpenOptions
from tm_store.formats.registry import open_file
from tm_store.formats.text import TEXT

WRAPPED = """\
Care of the pump
================

  The pump must be drained before it is stored for the winter.  Ask
  Dr. Smith if the seals have not been changed since the spring of
  last year.
"""


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    return saver(tmp_path_factory.mktemp("text") / "notes.txt")


def sources(path, options=FRENCH):
    return [row.source.text for row in TEXT.read_document(path, options).rows]


def written(path, *targets, options=FRENCH):
    return TEXT.write_document(path, translate(TEXT.read_document(path, options).rows, *targets), options)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("", "utf-8"), ("", "cp1252"), *(("\ufeff", f"utf-{x}") for x in ("8", "16-le", "16-be", "32-le"))],
)
def test_encoding_line_ends_and_spaces_stay_as_they_were(save, mark, encoding, end):
    def file(first, last):
        return f"{mark}  {first}  Wait.{end}{end}\t{last} ".encode(encoding)

    path = save(file("The café is open.", "Go"))
    assert sources(path) == ["The café is open.", "Wait.", "Go"]
    assert written(path) == path.read_bytes()
    assert written(path, "C’est ouvert.", None, "Va\nlà") == file("C’est ouvert.", f"Va{end}là")


def test_a_translation_that_the_encoding_cannot_hold_makes_it_utf8(save):
    assert written(save("Café.\nTea.".encode("cp1252")), None, "Чай.") == "Café.\nЧай.".encode()


def test_a_code_page_is_that_of_the_source_language_unless_it_is_named(save):
    path = save("Откройте кран.".encode("cp1251"))
    assert sources(path, into("en", "ru")) == ["Откройте кран."]
    assert sources(path, OpenOptions(encoding="cp1251")) == ["Откройте кран."]
    assert open_file(path, "ru", "en").encoding == "cp1251"
    with pytest.raises(BadFileError, match="--encoding"):
        sources(path, into("en", "hi"))


def test_a_wrapped_paragraph_is_read_as_sentences_and_wrapped_again(save):
    path = save(WRAPPED)
    assert sources(path) == [
        "Care of the pump",
        "The pump must be drained before it is stored for the winter.",
        "Ask Dr. Smith if the seals have not been changed since the spring of last year.",
    ]
    assert written(path, "Entretien").decode() == WRAPPED.replace("Care of the pump", "Entretien")
    assert written(path, None, "Vidangez la pompe.").decode().splitlines()[3:] == [
        "  Vidangez la pompe.  Ask Dr. Smith if the seals have not been",
        "  changed since the spring of last year.",
    ]


def test_one_line_past_the_margin_does_not_hide_the_wrapping(save):
    assert len(sources(save(WRAPPED.replace("Ask", "Ask the service engineer or")))) == 3


def test_wrapped_chinese_is_joined_without_spaces(save):
    sentence = "冬季存放之前必须先把水泵里的水全部排空并且检查所有的密封圈是否完好。"
    assert sources(save(f"{sentence[:22]}\n{sentence[22:]}"), into("en", "zh")) == [sentence]


@pytest.mark.parametrize(
    "lines",
    [
        ["Open the valve", "close the valve", "Stop."],
        ["Replacing the seals of the main pump in winter", "Draining the tank before a long period of rest"],
        ["The pump must be drained before it is stored.", "the seals must be changed once in every year."],
        ["Replacing the seals of the main pump in winter", "The seals must be changed once in every year."],
        [
            "could not open the file that was named in the list",
            "the seals must be changed once in every year.",
        ],
    ],
)
def test_a_file_with_one_segment_on_each_line_is_not_joined(save, lines):
    assert sources(save("\n".join(lines))) == lines


def test_bullets_numbers_and_tabs_stay_outside_the_rows(save):
    path = save("- Open it.\n2. Close it.\nName\tValue\n* * *\n")
    assert (
        written(path, "Ouvrez.", "Fermez.", "Nom", "Valeur") == b"- Ouvrez.\n2. Fermez.\nNom\tValeur\n* * *\n"
    )


def test_spaces_between_sentences_follow_the_target_language(save):
    assert written(save("Open it. Close it."), "打开。", "关闭。").decode() == "打开。关闭。"
    assert written(save("打开。关闭。"), "Open.", "Close.", options=into("en", "zh")) == b"Open. Close."


@pytest.mark.parametrize(
    ("content", "error", "message"),
    [
        (b"", NoUnitsError, "no text"),
        (b" \n---\n", NoUnitsError, "no text"),
        (b"x" * 2000 + b"\0", BadFileError, "NUL"),
        ("é é\n".encode() + b"\xff", BadFileError, "line 2"),
    ],
)
def test_a_file_with_nothing_to_read_says_why(save, content, error, message):
    with pytest.raises(error, match=message):
        sources(save(content))


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    st.lists(
        st.sampled_from(["Open it", "and wait for the long hand ", ". ", "\n", "\r\n", "\t", "- ", "字。"])
    )
)
def test_every_word_is_translated_once_and_in_its_place(save, words):
    text = "".join([*words, "End"])
    path = save(text)
    rows = TEXT.read_document(path, FRENCH).rows
    result = TEXT.write_document(path, translate(rows, *(shouted(row.source) for row in rows)), FRENCH)
    assert "".join(result.decode().split()) == "".join(text.upper().split())
