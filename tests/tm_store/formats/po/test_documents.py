"""PO files as documents."""

from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.tm_store.formats.po.catalogues import FILES, TWO_FORMS, header, msgfmt
from tests.tm_store.formats.translating import FRENCH, into, saver, translate
from tm_store.errors import BadFileError, NoUnitsError
from tm_store.formats.base import OpenOptions
from tm_store.formats.po import PO
from tm_store.formats.po.catalogue import quoted

HEAD = header("Language: fr", TWO_FORMS)
OPEN = 'msgid "Open"\nmsgstr ""\n'
SAMPLE = f"""{HEAD}\
# Short, please.
#. A menu.
#: menu.c:3
#: menu.c:9
#, fuzzy, c-format
#| msgid "Opens"
msgctxt "verb"
msgid   "Op" "en"
msgstr "Ouvre"

#, fuzzy
#~ msgid "Gone"
#~ msgstr "Parti"

msgid "Close"
msgstr ""
"Fer"
"mer"

#: tools.c:1
#| msgid "Stops"
msgid "Stop"
msgstr ""
"""


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    return saver(tmp_path_factory.mktemp("po") / "messages.po")


def rows_of(path, options=FRENCH):
    return PO.read_document(path, options).rows


def written(path, *targets, state="confirmed", options=FRENCH):
    content = PO.write_document(path, translate(rows_of(path, options), *targets, state=state), options)
    msgfmt(content)
    return content


def test_an_entry_is_a_row_with_its_context_comments_and_state(save):
    assert [(r.source.text, r.target.text, r.state, r.key, r.note) for r in rows_of(save(SAMPLE))] == [
        ("Open", "Ouvre", "draft", "verb", "Short, please.\nA menu.\nmenu.c:3 menu.c:9"),
        ("Close", "Fermer", "confirmed", "", ""),
        ("Stop", "", "empty", "", "tools.c:1"),
    ]


@pytest.mark.parametrize(("end", "indent"), [("\n", ""), ("\r\n", ""), ("\n", "\t")])
def test_only_targets_and_flags_are_written(save, end, indent):
    def file(text):
        return "".join(indent + line + end for line in text.splitlines()).encode()

    path = save(file(SAMPLE))
    confirmed = SAMPLE.replace('fuzzy, c-format\n#| msgid "Opens"', "c-format").replace("Ouvre", "Ouvrir")
    drafted = SAMPLE.replace("tools.c:1\n", "tools.c:1\n#, fuzzy\n").removesuffix('""\n') + '"Halte"\n'
    assert written(path) == file(SAMPLE)
    assert written(path, "Ouvrir") == file(confirmed)
    assert written(path, None, None, "Halte", state="draft") == file(drafted)
    reopened = SAMPLE.replace('msgid "Close"', '#, fuzzy\nmsgid "Close"')
    assert written(path, None, "Fermer", state="draft") == file(reopened)


def test_long_targets_are_broken_as_gettext_breaks_them(save):
    lines = written(save(HEAD + OPEN), "mot " * 30 + "\nfin").decode().splitlines()
    assert lines[-4:] == ['msgstr ""', f'"{"mot " * 19}"', f'"{"mot " * 11}\\n"', '"fin"']


def test_a_template_gets_the_header_and_the_plural_forms_of_its_language(save):
    fields = (
        'Project-Id-Version: "\n"pump',
        "Language: ",
        "Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;",
    )
    path = save("#, fuzzy\n" + header(*fields, charset="CHARSET") + FILES + 'msgstr[0] ""\nmsgstr[1] ""\n')
    # The first form is for 21 too, so it needs the number.
    assert [(row.source.text, row.key, row.note) for row in rows_of(path, into("ru"))] == [
        ("%d files", "[0]", "Plural form 1 of 3, for n = 1, 21, 31, 41, 51, 61…"),
        ("%d files", "[1]", "Plural form 2 of 3, for n = 2, 3, 4, 22, 23, 24…"),
        ("%d files", "[2]", "Plural form 3 of 3, for n = 0, 5, 6, 7, 8, 9…"),
    ]
    assert [row.source.text for row in rows_of(path)] == ["One file", "%d files"]
    assert [row.source.text for row in rows_of(path, into("ja"))] == ["%d files"]
    content = written(path, "%d файл", "%d файла", "%d файлов", options=into("ru"))
    assert (
        b'UTF-8\\n"\n"Project-Id-Version: "\n"pump\\n"\n"Language: ru\\n"\n"Plural-Forms: nplurals=3;'
        in content
    )
    assert {row.state for row in rows_of(save(content), OpenOptions())} == {"confirmed"}


def test_a_template_that_is_labelled_english_does_not_impose_english_plurals(save):
    path = save(header("Language: en", TWO_FORMS) + FILES + 'msgstr[0] ""\nmsgstr[1] ""\n')
    contents = PO.read_document(
        save(written(path, "%d a", "%d b", "%d c", options=into("sr-Latn"))), OpenOptions()
    )
    assert (contents.target_language, len(contents.rows)) == ("sr-Latn", 3)


@pytest.mark.parametrize(
    "rule", ["nplurals=2; plural=n;", "nplurals=2; plural=1/n;", "nplurals=2; plural=exit();"]
)
def test_a_plural_rule_that_cannot_work_is_replaced(save, rule):
    path = save(header(f"Plural-Forms: {rule}") + FILES + 'msgstr[0] ""\nmsgstr[1] ""\n')
    assert b"plural=(n > 1)" in written(path, "Un fichier", "%d fichiers")


@pytest.mark.parametrize(
    ("targets", "states"),
    [
        (["Un fichier", "%d fichiers"], ["confirmed", "confirmed"]),
        (["Un fichier", None], ["draft", "empty"]),
        ([None, "%d fichiers"], ["empty", "draft"]),
        (["Un fichier", "Des fichiers"], ["draft", "draft"]),
    ],
)
def test_a_plural_is_fuzzy_until_every_form_is_usable(save, targets, states):
    content = written(save(HEAD + FILES + 'msgstr[0] ""\nmsgstr[1] ""\n'), *targets)
    assert [row.state for row in rows_of(save(content))] == states


def test_an_entry_with_the_wrong_number_of_forms_is_kept_but_made_fuzzy(save):
    forms = 'msgstr[0] "%d a"\nmsgstr[1] "%d b"\nmsgstr[2] "%d c"\n'
    content = written(save(HEAD + OPEN + FILES + forms), "Ouvrir").decode()
    assert content.endswith(FILES.replace("#,", "#, fuzzy,") + forms)


@pytest.mark.parametrize(
    ("syntax", "source", "sound", "broken"),
    [
        ("c", "%s of %d", "%2$i de %1$s", "%d de %s"),
        ("c", "%d%% done", "%d %% faits", "%d % !"),
        ("c", "%<PRIu64> bytes", "%<PRIu64> octets", "%u octets"),
        ("python", "%(a)s, %(b)d", "%(b)d, %(a)s", "%(a)s, %(c)d"),
        ("python-brace", "{name}", "« {name} »", "{nom}"),
        ("java", "The {0}", "L''objet {0}", "L'objet {0}"),
        ("csharp", "{0}", "{{{0}}}", "{0} }"),
        ("php", "%s, %s", "%2$s, %1$s", "%s"),
        ("qt", "%1 of %2", "%2 : %1", "%1"),
        ("sh", "$file", "${file}", "$fichier"),
        ("scheme", "~a of ~d", "~A de ~D", "~d de ~a"),
        ("boost", "%1%", "« %1% »", "%2%"),
    ],
)
def test_a_target_that_would_break_the_program_is_written_as_fuzzy(save, syntax, source, sound, broken):
    entries = [f'#, {syntax}-format\nmsgctxt "{key}"\nmsgid "{source}"\nmsgstr ""\n' for key in "ab"]
    rows = rows_of(save(written(save(HEAD + "".join(entries)), sound, broken)))
    assert [(row.target.text, row.state) for row in rows] == [(sound, "confirmed"), (broken, "draft")]


def test_a_target_begins_and_ends_with_a_line_end_just_where_its_source_does(save):
    content = written(save(HEAD + 'msgid "\\nA\\n"\nmsgstr ""\n' + OPEN), "Un", "\nOuvrir\n")
    assert [row.target.text for row in rows_of(save(content))] == ["\nUn\n", "Ouvrir"]


@pytest.mark.parametrize(("charset", "text"), [("ISO-8859-1", "é"), ("KOI8-R", "я"), ("SHIFT_JIS", "表")])
def test_the_charset_is_kept_while_it_holds_the_translations(save, charset, text):
    original = header(charset=charset) + f'msgid "Old"\nmsgstr "{text}"\n' + OPEN
    path = save(original.encode(charset))
    assert written(path, None, text) == (original.removesuffix('""\n') + f'"{text}"\n').encode(charset)
    assert [row.target.text for row in rows_of(save(written(path, None, "😀")))] == [text, "😀"]


@pytest.mark.parametrize(("charset", "escapes"), [("UTF-8", '\\303" "\\xa9'), ("ISO-8859-1", "\\351")])
def test_escaped_bytes_are_letters_of_the_charset_even_after_it_changes(save, charset, escapes):
    path = save(header(charset=charset) + f'msgid "\\101\\t\\\\351"\nmsgstr "{escapes}"\n' + OPEN)
    first = rows_of(save(written(path, None, "я")))[0]
    assert (first.source.text, first.target.text) == ("A\t\\351", "é")


@pytest.mark.parametrize(
    ("head", "encoding"),
    [(HEAD, "utf-8-sig"), (HEAD, "utf-16"), ("", "utf-8"), (header(charset="latin1"), "utf-8")],
)
def test_a_file_that_gettext_would_misread_is_mended_only_with_a_change(save, head, encoding):
    path = save((head + 'msgid "Tea"\nmsgstr "Thé"\n' + OPEN).encode(encoding))
    assert PO.write_document(path, rows_of(path), FRENCH) == path.read_bytes()
    assert "Thé\0".encode() in msgfmt(written(path, None, "Ouvrir"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'msgid "a"\nmsgstr "b\n', "line 2: 'msgstr \"b' is not"),
        (b'msgid "a"\n\nmsgid "b"\nmsgstr ""', "line 3: There is no msgstr"),
        (b'msgid "a"\n', "ends before"),
        (b'msgid "a"\nmsgid_plural "b"\nmsgstr[1] ""', "line 3: .* out of order"),
        (b'msgid "a"\nmsgstr "\\377"', "line 2: The escaped bytes"),
        (b'msgid "a"\nmsgstr "\xe9"', "line 2: .* --encoding"),
        (b"\xde\x12\x04\x95", "compiled"),
        (b"", "no entries"),
        pytest.param(b'\nmsgid "a"' * 200_002, "200,000 segments", id="too many"),
    ],
)
def test_a_broken_file_is_refused_with_the_cause(save, content, message):
    with pytest.raises(BadFileError, match=message):
        rows_of(save(content))


TEXTS = st.text('ab "\\\t\r\n#é字😀\x07\x1b\u2028', min_size=1, max_size=120).map("<{}>".format)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.tuples(TEXTS, TEXTS), min_size=1, max_size=3), st.sampled_from(["draft", "confirmed"]))
def test_what_is_written_is_read_again(save, pairs, state):
    entries = [f'msgctxt "{n}"\nmsgid {quoted(source)}\nmsgstr ""\n' for n, (source, _) in enumerate(pairs)]
    content = written(save(HEAD + "".join(entries)), *(target for _, target in pairs), state=state)
    rows = rows_of(save(content))
    assert [(row.source.text, row.target.text, row.state) for row in rows] == [(*p, state) for p in pairs]


# The manifest's count of entries, the language, and the rows: confirmed, draft and empty.
SHARED = {
    "okapi__TestMonoLingual_FR": (3, "fr", 3, 0, 0),
    "okapi__Test_DrupalRussianCP1251": (17, "ru", 11, 0, 6),
    "okapi__plurals-2": (1, "ru", 3, 0, 0),
    "omegat__file-POFilter-be": (992, "be", 886, 52, 56),
    "omegat__file-POFilter-match-stat-en-ca": (107, None, 0, 0, 107),
    "polib__test_indented": (2, "es", 3, 0, 0),
    "polib__test_msgctxt": (3, None, 4, 0, 0),
    "polib__test_previous_msgid": (3, None, 0, 0, 3),
    "polib__test_ufeff": (1, None, 1, 0, 0),
    "polib__test_utf8": (733, "es", 751, 0, 1),
    "toolkit__af-pootle": (288, None, 292, 0, 0),
}


@pytest.mark.parametrize("name", SHARED)
def test_real_catalogues_are_read_and_written_back(shared, save, name):
    path = shared / "formats" / "po" / f"{name}.po"
    contents = PO.read_document(path, OpenOptions())
    rows, options = contents.rows, into(contents.target_language or "fr")
    entries = sum(not row.key.endswith(("[1]", "[2]")) for row in rows)
    states = Counter(row.state for row in rows)
    found = (entries, contents.target_language, states["confirmed"], states["draft"], states["empty"])
    assert found == SHARED[name]
    rows = rows_of(path, options)
    assert PO.write_document(path, rows, options) == path.read_bytes()

    rows = translate(
        rows,
        *(row.source.text.replace("e", "€") if "%" not in row.source.text else row.source for row in rows),
    )
    content = PO.write_document(path, rows, options)
    again = rows_of(save(content), options)
    assert [(r.source, r.target, r.state, r.note) for r in again] == [
        (r.source, r.target, r.state, r.note) for r in rows
    ]
    if not name.endswith("en-ca"):  # It defines messages twice, which no translation can mend.
        msgfmt(content)


def test_the_real_catalogue_with_only_a_header_says_so(shared):
    folder = shared / "formats" / "po"
    (name,) = {path.stem for path in folder.iterdir()} - SHARED.keys()
    with pytest.raises(NoUnitsError, match="no entries"):
        rows_of(folder / f"{name}.po")
