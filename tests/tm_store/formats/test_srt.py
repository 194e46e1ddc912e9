import pytest

from tests.tm_store.formats.translating import FRENCH, saver, translate
from tm_store.errors import BadFileError
from tm_store.formats.srt import SRT

FILM = (
    "1\n00:00:01,000 --> 00:00:02,500 X1:4\n{\\an8}<i>Stop it,</i>\nnow.\n\n"
    "2\n00:00:03,000 --> 00:00:04,000\n♪\n\n"
    "3\n00:00:05,000 --> 00:00:06,000\nRoom\n101\n"
)


@pytest.fixture
def save(tmp_path):
    return saver(tmp_path / "a.srt")


def texts(path):
    return [row.source.native for row in SRT.read_document(path, FRENCH).rows]


@pytest.mark.parametrize(
    "saved",
    [
        FILM.encode(),
        FILM.replace("\n", "\r\n").encode("utf-8-sig"),
        FILM.encode("utf-16"),
        FILM.replace("\n\n", "\n").encode(),
        FILM.replace("\n\n", "\n \n\n").replace(",000", ".000").encode(),
    ],
    ids=["clean", "windows", "utf-16", "no empty lines", "spare lines and full stops"],
)
def test_each_cue_with_words_is_a_row(save, saved):
    assert texts(save(saved)) == ["<i>Stop it,</i>\nnow.", "Room\n101"]


def test_numbers_timings_and_positions_stay_whatever_is_typed(save):
    path = save(FILM.replace("\n", "\r\n"))
    rows = translate(SRT.read_document(path, FRENCH).rows, "Assez.\n\n00:00:09,000 --> 00:00:10,000")
    wanted = FILM.replace("<i>Stop it,</i>\nnow.", "Assez.\n00:00:09,000 → 00:00:10,000")
    assert SRT.write_document(path, rows, FRENCH).decode() == wanted.replace("\n", "\r\n")


def test_plain_text_is_refused(save):
    with pytest.raises(BadFileError, match="no subtitle"):
        texts(save("Stop it."))
