import json

import pytest

from tests.tm_store.formats.translating import FRENCH, saver, shouted, translate
from tm_store.errors import BadFileError
from tm_store.formats.json_catalogue import JSON, MAX_DEPTH


@pytest.fixture
def save(tmp_path):
    return saver(tmp_path / "a.json")


def rows(path):
    return [(row.key, row.source.text, row.note) for row in JSON.read_document(path, FRENCH).rows]


def shout(path):
    found = JSON.read_document(path, FRENCH).rows
    return JSON.write_document(
        path, translate(found, *(shouted(row.source) for row in found)), FRENCH
    ).decode()


def test_only_values_change_and_the_layout_stays(save):
    text = '{ "save" : "Save",\r\n\t"menu": {"items": ["Open", 1.50, null, "Cut"]}, "url": "https://a.example/b"}'
    assert rows(save(text)) == [
        ("save", "Save", ""),
        ("menu.items.0", "Open", ""),
        ("menu.items.3", "Cut", ""),
    ]
    assert shout(save(text)) == text.replace("Save", "SAVE").replace("Open", "OPEN").replace("Cut", "CUT")


def test_descriptions_are_notes_in_chromes_and_flutters_catalogues(save):
    chrome = {
        "hi": {"message": "Hello", "description": "A greeting", "placeholders": {"a": {"content": "x"}}}
    }
    assert rows(save(json.dumps(chrome))) == [("hi", "Hello", "A greeting")]
    flutter = {"@@locale": "en", "hi": "Hello", "@hi": {"description": "A greeting"}}
    assert rows(save(json.dumps(flutter))) == [("hi", "Hello", "A greeting")]
    assert json.loads(shout(save(json.dumps(flutter)))) == flutter | {"@@locale": "fr", "hi": "HELLO"}


def test_message_is_an_ordinary_key_elsewhere(save):
    path = save('{"error": {"title": "Oops", "message": "It failed"}}')
    assert [text for _, text, _ in rows(path)] == ["Oops", "It failed"]


def test_a_file_that_escapes_its_letters_goes_on_doing_so(save):
    assert shout(save(r'{"a": "caf\u00e9"}')) == r'{"a": "CAF\u00c9"}'


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n"a": "b",\n}', "line 3"),
        ("[" * (MAX_DEPTH + 1) + "]" * (MAX_DEPTH + 1), "nested"),
        ("[" * 100_000, "nested"),
        ('{"a": 1}', "no text"),
    ],
    ids=["comma", "deep", "endless", "numbers"],
)
def test_bad_files_are_refused_with_their_cause(save, text, cause):
    with pytest.raises(BadFileError, match=cause):
        rows(save(text))
