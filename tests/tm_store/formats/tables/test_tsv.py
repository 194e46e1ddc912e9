import pytest

from tests.tm_store.samples import EN_FR
from tm_store.errors import StoreError
from tm_store.formats.base import ReadOptions, Record
from tm_store.formats.tables.units import read_tsv
from tm_store.text.languages import Pair

ROWS = [("Open it, now", "Ouvrez-le, là"), ("The heart", "Le cœur")]
BODY = "Open it, now\tOuvrez-le, là\nThe heart\tLe cœur\n"
TABLE = "en\tfr\n" + BODY


@pytest.fixture
def read(write):
    """Each row as its source and target, or as the line that was skipped."""

    def read_content(content, name="a.tsv", pair=EN_FR, **options):
        return [
            (item.entry.source.text, item.entry.target.text) if isinstance(item, Record) else item.line
            for item in read_tsv(write(name, content), ReadOptions(pair, **options))
            if isinstance(item, Record) or item.skipped
        ]

    return read_content


SAVED = {
    "plain.tsv": TABLE,
    "bom.tsv": TABLE.encode("utf-8-sig"),
    "unicode-text.txt": TABLE.replace("\n", "\r\n").encode("utf-16"),
    "no-bom.tsv": TABLE.encode("utf-16-be"),
    "windows.tsv": TABLE.encode("cp1252"),
    "old-mac.tsv": TABLE.replace("\n", "\r"),
    "empty-rows.tsv": "\n\t\n" + TABLE.replace("\n", "\n \n").rstrip(),
    "title.tsv": "Valve manual\t\n\n" + TABLE,
    "no-header.tsv": BODY,
    "joined.tsv": TABLE.replace("The", "en\tfr\nThe"),
    "margin.tsv": "".join(f"\t{line}\t\n" for line in BODY.splitlines()),
    "swapped.tsv": "fr\ten\n" + "".join(f"{target}\t{source}\n" for source, target in ROWS),
    "more-columns.tsv": "ID\ten\tnote\tfr\n" + "".join(f"1\t{s}\tok\t{t}\n" for s, t in ROWS),
    "excel.tsv": 'en\tfr\n"Open it, now"\t"Ouvrez-le, là"\nThe heart\tLe cœur\n',
    "all-quoted.tsv": '"en"\t"fr"\n' + "".join(f'"{source}"\t"{target}"\n' for source, target in ROWS),
    "commas.csv": 'en,fr\n"Open it, now","Ouvrez-le, là"\nThe heart,Le cœur\n',
    "spaces.csv": 'en, fr\n"Open it, now", "Ouvrez-le, là"\nThe heart, Le cœur\n',
    "semicolons.csv": TABLE.replace("\t", ";"),
    "semicolons-no-header.csv": BODY.replace("\t", ";"),
    "excel-hint.csv": "sep=;\n" + TABLE.replace("\t", ";"),
    "semicolons.txt": TABLE.replace("\t", ";"),
    "tabs.CSV": TABLE,
}


@pytest.mark.parametrize("name", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(read, name):
    assert read(SAVED[name], name) == ROWS


@pytest.mark.parametrize(
    ("header", "pair"),
    [
        ("EN\t FR ", "en-fr"),
        ("en_US\tfr-fr", "en-US to fr-FR"),
        ("English\tFrench", "en-fr"),
        ("ANGLAIS\tFrancais", "en-fr"),
        ("English (United Kingdom)\tFrench (CA)", "en-GB to fr-CA"),
        ("Source (en)\tTarget text: fr", "en-fr"),
        ("English\tChinese (Traditional)", "en to zh-Hant"),
    ],
)
def test_a_header_names_the_pair(write, header, pair):
    records = list(read_tsv(write("a.tsv", f"{header}\n{BODY}"), ReadOptions()))
    assert [str(record.entry.pair) for record in records] == [pair, pair]


def test_a_header_may_name_sides(read):
    assert read("No\tID\tTranslation\tSource text\n1\ta\tOuvrir\tOpen\n") == [("Open", "Ouvrir")]


@pytest.mark.parametrize("first", ["No\tNon", "English\tAnglais", "Source\tSource", "Even\tPair", "To\tÀ"])
def test_a_first_row_that_resembles_a_header_is_kept(read, first):
    assert read(f"{first}\n{BODY}") == [tuple(first.split("\t")), *ROWS]


@pytest.mark.parametrize(
    "rows",
    [
        [('"%s" is missing', '"%s" manque')],
        [('"Open"', "« Ouvrir »")],
        [('"It begins', "Cela commence"), ('and ends"', "et finit")],
        [('"Yes, no"', '"Oui, non"'), ('Say "yes"', "Dites oui")],
        [("'-v' is set", " a\\tb ")],
        [("English, French", "Anglais, français"), *ROWS],
    ],
)
def test_text_that_resembles_quoting_or_escaping_is_kept(read, rows):
    assert read("en\tfr\n" + "".join(f"{source}\t{target}\n" for source, target in rows)) == rows


def test_spreadsheet_quoting_is_undone(read):
    content = 'en\tfr\n"Say ""yes"""\t"Dites\noui"\n"Open"\tOuvrir\n'
    assert read(content) == [('Say "yes"', "Dites\noui"), ("Open", "Ouvrir")]


def test_quoting_can_be_stated(read):
    assert read('"Open"\t"Ouvrir"\n', quoting="none") == [('"Open"', '"Ouvrir"')]
    assert read('"Open"\tOuvrir\n', quoting="spreadsheet") == [("Open", "Ouvrir")]


def test_a_row_split_by_a_stray_delimiter_is_skipped(read):
    assert read("en,fr\nOpen,Ouvrir\nYes, please,Oui\n", "a.csv") == [("Open", "Ouvrir"), 3]


@pytest.mark.parametrize(
    ("language", "encoding", "target"),
    [
        ("fr", "cp1252", "L’œil coûte 5 €"),
        ("pl", "cp1250", "Zamknąć zawór ciśnieniowy"),
        ("pl", "cp1250", "\x1b[32mZamknąć źródło\x1b[0m"),
        ("ru", "cp1251", "Откройте кран"),
        ("ja", "cp932", "バルブを開く"),
        ("zh", "gb18030", "打开阀门"),
    ],
)
def test_a_legacy_encoding_is_chosen_by_the_languages_of_the_header(write, language, encoding, target):
    path = write("a.csv", f"en;{language}\nOpen;{target}\n".encode(encoding))
    note, record = read_tsv(path, ReadOptions())
    assert record.entry.target.text == target
    assert (note.skipped, note.reason.startswith("The file is not UTF-8, so it was read as")) == (False, True)


def test_no_encoding_is_guessed_for_languages_that_share_none(read):
    with pytest.raises(StoreError, match="--encoding"):
        read("fr\tpl\nTrès\tBardzo\n".encode("cp1252"), pair=None)


def test_a_legacy_encoding_is_found_however_late_it_shows(read):
    content = ("Open\tOuvrir\n" * 10_000 + "Heart\tCœur\n").encode("cp1252")
    assert read(content)[-1] == ("Heart", "Cœur")


def test_utf8_that_is_thick_with_symbols_is_utf8(read):
    assert read("\x1b[1m©\x1b[0m\t\x1b[1mété\x1b[0m\n") == [("\x1b[1m©\x1b[0m", "\x1b[1mété\x1b[0m")]


def test_an_encoding_that_is_unusual_for_the_languages_must_be_named(read):
    content, pair = "en\tth\nOpen\tเปิด\n".encode("cp874"), Pair("en", "th")
    with pytest.raises(StoreError, match=r"line 2: .*--encoding"):
        read(content, pair=pair)
    assert read(content, pair=pair, encoding="cp874") == [("Open", "เปิด")]


@pytest.mark.parametrize(
    ("content", "name", "pair", "cause"),
    [
        ("en\tde\nOpen\tÖffnen\n", "a.tsv", EN_FR, "no units for en-fr.*de, en"),
        ("en\tfr\tde\na\tb\tc\n", "a.tsv", None, "several languages: de, en, fr"),
        ("en\tfr-FR\tfr-CA\na\tb\tc\n", "a.tsv", EN_FR, "several columns"),
        (BODY, "a.tsv", None, "--from and --to"),
        ("1\tOpen\tOuvrir\n2\tClose\tFermer\n", "a.tsv", EN_FR, "column of numbers"),
        ("Prose, with commas.\nMore, and more.\n", "a.txt", EN_FR, "two columns"),
        ("French\nOuvrir\nOuvrez ; attendez\n", "a.csv", EN_FR, "two columns"),
        ('en,fr\nOpen,Ouvrir\n"Close,Fermer\n', "a.csv", EN_FR, "line 3: .*badly quoted"),
        (TABLE.encode() + b"a\t\xe9\n", "a.tsv", EN_FR, "line 4: .*not valid UTF-8"),
        (TABLE + "a" * 1_000_001, "a.tsv", EN_FR, "line 4: .*longer than"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 45 else "",
)
def test_a_bad_table_is_refused_with_the_cause(read, content, name, pair, cause):
    with pytest.raises(StoreError, match=cause):
        read(content, name, pair)


def test_the_corpus_is_read_to_the_letter(read, shared):
    for name in ("git.memory.tsv", "postgres.dev.tsv"):
        content = (shared / "corpus" / "en-fr" / name).read_bytes().decode()
        assert read(content) == [tuple(line.split("\t")[:2]) for line in content.split("\n")[1:-1]]
