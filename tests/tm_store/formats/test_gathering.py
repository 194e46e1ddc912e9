import gzip
import tempfile

import pytest

from tests.tm_store.samples import EN_FR, tmx, tu
from tests.tm_store.workbooks import workbook, zipped
from tm_store.errors import StoreError
from tm_store.formats.base import ReadOptions, Record
from tm_store.formats.gathering import gather
from tm_store.text.languages import Pair

EN, FR = "Open\n\nClose, now\n", "Ouvrir\r\n\r\nFermer, là\r\n\r\n"
UNITS = [("Open", "Ouvrir"), ("Close, now", "Fermer, là")]
MIXED = {
    "a.TMX": tmx(tu("tmx", "x")),
    "b/c.xml": '<!-- <tmx> --><xliff version="1.2"><file source-language="en" target-language="fr"><body>'
    '<trans-unit id="1"><source>xliff</source><target>x</target></trans-unit></body></file></xliff>',
    "b/d.po": 'msgid "po"\nmsgstr "x"\n',
    "b/e.txt": "%20200101~000000\t%User\n20200102~030405\tZ\t0\tEN\twordfast\tFR\tx\n".encode("utf-16"),
    "f.txt": "table\tx\n",
    "g.xlsx": workbook([["xlsx", "x"]]),
    "h.tmx.gz": gzip.compress(tmx(tu("gz", "x")).encode()),
    "i.zip": zipped({"j.en": "aligned", "j.fr": "x"}),
    "README.txt": "Read me.\n",
    "empty.tmx": "",
    "logo.png": "png",
    "project.xml": "<project/>",
    "terms.xml": "<martif/>",
    **dict.fromkeys(("__MACOSX/a.tmx", "._a.tmx", ".git/a.tmx", "~$g.xlsx", "b/Thumbs.db"), "litter"),
}


@pytest.fixture
def save(tmp_path):
    def save_all(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return [tmp_path / name for name in files]

    return save_all


def read(paths, pair=EN_FR):
    with gather(paths, pair) as gathered:
        items = [item for file in gathered.files for item in file.read(ReadOptions(pair))]
    units = [(item.entry.source.text, item.entry.target.text) for item in items if isinstance(item, Record)]
    return units, sorted(path.name for path, _ in gathered.passed_over)


@pytest.mark.parametrize("packed", [False, True])
def test_a_folder_or_a_zip_gives_its_memories_and_names_the_rest(save, tmp_path, packed):
    paths = save({"all.zip": zipped(MIXED)}) if packed else save(MIXED) and [tmp_path]
    units, passed_over = read(paths)
    assert sorted(dict(units)) == ["aligned", "gz", "po", "table", "tmx", "wordfast", "xliff", "xlsx"]
    assert passed_over == ["README.txt", "empty.tmx", "logo.png", "project.xml", "terms.xml"]


@pytest.mark.parametrize(
    "names",
    [
        "corpus.en corpus.fr",
        "news.en-fr.en news.en-fr.fr",
        "manual.en.txt manual.fr.txt",
        "my_manual_EN-us.txt my_manual_fr_CA.txt",
        "en.txt fr.txt",
        "en-manual.txt fr-manual.txt",
        "en/a.txt fr/a.txt",
    ],
)
def test_aligned_files_are_paired_by_their_names(save, tmp_path, names):
    paths = save(dict(zip(names.split(), (EN, FR), strict=True)))
    assert read(paths, None) == read(paths[::-1]) == read([tmp_path]) == (UNITS, [])


@pytest.mark.parametrize("names", ["source.txt target.txt", "train.src train.tgt", "one two"])
def test_any_two_files_of_one_column_are_paired_in_order(save, names):
    paths = save(dict(zip(names.split(), (EN, FR), strict=True)))
    assert read(paths) == (UNITS, [])
    with pytest.raises(StoreError, match="--from and --to"):
        read(paths, None)


def test_a_stray_carriage_return_or_tab_does_not_shift_the_lines(save):
    paths = save({"a.en": "a\rb\nc\td\u2028e\n", "a.fr": "f\rg\r", "a.de": "h\n"})
    assert read(paths)[0] == [("a\rb", "f"), ("c\td\u2028e", "g")]


def test_links_are_followed_once(save, tmp_path):
    save({"a/b.tmx": tmx(tu(*UNITS[0]))})
    (tmp_path / "a" / "up").symlink_to(tmp_path)
    (tmp_path / "self.tmx").symlink_to(tmp_path / "self.tmx")
    assert read([tmp_path]) == (UNITS[:1], ["self.tmx"])


def test_no_member_is_written_outside_the_scratch_folder_and_none_stays(save, tmp_path, monkeypatch):
    names = ["../../../out.tmx", f"{tmp_path}/absolute.tmx", "C:\\..\\win.tmx", "é" * 400 + ".tmx"]
    paths = save({"a.zip": zipped({name: tmx(tu(*UNITS[0])) for name in names})})
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert read(paths)[0] == UNITS[:1] * 4
    assert list(tmp_path.iterdir()) == paths


def nested(depth):
    return zipped({"a.zip": nested(depth - 1)} if depth > 1 else {"a.tmx": tmx(tu(*UNITS[0]))})


def test_zips_nest_three_deep(save):
    assert read(save({"a.zip": nested(3)}))[0] == UNITS[:1]
    with pytest.raises(StoreError, match="within 3 archives"):
        read(save({"a.zip": nested(4)}))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: {"a.en": EN, "a.fr": "Ouvrir\n"}, r"a\.en has 3 lines and .*a\.fr has 1,"),
        (lambda: {"a.en": EN, "a.de": FR}, "no units for en-fr. Their languages are: de, en"),
        (lambda: {"a.en": EN}, "no file of its translations"),
        (lambda: {"a.xml": "<martif/>"}, "retouche glossary import"),
        (lambda: {"a.zip": "text"}, "damaged"),
        (lambda: {"a.zip": zipped({"b/c.tmx": "<tmx><body>"})}, r"a\.zip.b.c\.tmx, line 1"),
        (lambda: {"a.tmx.gz": gzip.compress(b"<tmx/>")[:-9]}, "damaged"),
        (lambda: {"a.tmx.gz": gzip.compress(bytes(21_000_000))}, "200 times"),
        (
            lambda: {
                "a.zip": zipped(dict.fromkeys(("a.zip", "b.zip"), zipped({"a.tmx": bytes(11_000_000)})))
            },
            "200",
        ),
    ],
)
def test_refusals_name_the_cause_and_the_users_file(save, make, cause):
    with pytest.raises(StoreError, match=cause) as refusal:
        read(save(make()))
    assert "retouche-" not in str(refusal.value)


def test_aligned_files_in_a_zip_need_a_direction(save):
    paths = save({"a.zip": zipped({"a.en": EN, "a.fr": FR})})
    with pytest.raises(StoreError, match="which is the source"):
        read(paths, None)
    assert read(paths, Pair("fr", "en"))[0][0] == ("Ouvrir", "Open")
