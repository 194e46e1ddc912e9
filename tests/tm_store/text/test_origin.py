"""A unit keeps the language that it was first written in, whichever way it is imported."""

import pytest

from tm_store.memory.exporting import export_memory
from tm_store.memory.importing import import_files
from tm_store.memory.store import Store
from tm_store.text.languages import Pair
from tm_store.text.unit import original_language

TEXTS = {"en": "Open", "fr": "Ouvrir", "de": "Öffnen"}


def tmx(header, own=""):
    variants = "".join(f'<tuv xml:lang="{tag}"><seg>{text}</seg></tuv>' for tag, text in TEXTS.items())
    return f'<tmx version="1.4"><header srclang="{header}"/><body><tu {own}>{variants}</tu></body></tmx>'


FILES = [
    ("a.tmx", tmx("en-US"), "en"),
    ("a.tmx", tmx("de"), "de"),
    ("a.tmx", tmx("fr", 'srclang="en"'), "en"),
    ("a.tmx", tmx("*all*"), "fr"),
    ("a.tmx", tmx("it"), "fr"),
    ("a.po", 'msgid ""\nmsgstr "Language: fr\\n"\n\nmsgid "Open"\nmsgstr "Ouvrir"\n', "en"),
    ("a.txt", "20200101~120000\tAB\t0\tEN-US\tOpen\tFR-FR\tOuvrir\n", "en"),
    (
        "a.xlf",
        '<xliff version="1.2"><file source-language="en" target-language="fr"><body><trans-unit id="1">'
        '<source>Open</source><target state="final">Ouvrir</target></trans-unit></body></file></xliff>',
        "en",
    ),
]


@pytest.mark.parametrize(("name", "content", "language"), FILES, ids=range(len(FILES)))
def test_it_survives_an_import_backwards_and_an_export(tmp_path, sqlite_url, name, content, language):
    (tmp_path / name).write_text(content, encoding="utf-8")
    with Store(sqlite_url) as store:
        import_files(store, [tmp_path / name], "back", Pair("fr", "en"))
        export_memory(store, "back", tmp_path / "out.tmx", None)
        import_files(store, [tmp_path / "out.tmx"], "again", Pair("en", "fr"))
        found = [original_language(unit)[:2] for memory in ("back", "again") for unit in store.units(memory)]
    assert found == [language] * 2
