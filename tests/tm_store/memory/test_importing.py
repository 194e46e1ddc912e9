import pytest
from hypothesis import given

from tests.tm_store.samples import EN_FR, seeded, texts, tmx, tu
from tm_store.db.records import digest, entry_columns, source_hash
from tm_store.errors import StoreError
from tm_store.memory.import_report import MAX_LISTED
from tm_store.memory.importing import import_files
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment
from tm_store.text.unit import Entry

MANY = "en\tfr\n" + "".join(f"Valve {number}\tVanne {number}\n" for number in range(2000))


def test_the_report_counts_every_row_and_says_where_and_why(store, write):
    path = write("a.tsv", f"en\tfr\nOpen\tOuvrir\nOpen\tOuvrir\nOpen\tOuvert\nClose\t\n{'a' * 10_001}\tb\n")
    report = import_files(store, [path], "m", None).to_wire()
    assert (report["added"], report["duplicates"], report["skipped"]) == (2, 1, 2)
    assert report["pairs"] == [{"from": "en", "to": "fr"}]
    empty, long = report["remarks"]
    assert empty == {"file": str(path), "line": 5, "reason": "The target is empty.", "skipped": True}
    assert long["line"] == 6 and "10,000 characters" in long["reason"]


def test_importing_again_adds_nothing_and_progress_reaches_the_size(store, write):
    path, steps = write("a.tsv", MANY * 2), []
    first = import_files(store, [path], "m", EN_FR, steps.append)
    second = import_files(store, [path], "m", Pair("en-US", "fr-FR"))
    assert (first.added, first.duplicates, second.added, second.duplicates) == (2000, 2000, 0, 4000)
    assert len(steps) > 1 and sum(steps) == path.stat().st_size
    assert store.pairs("m") == [EN_FR]


def test_a_bad_file_undoes_the_good_ones_before_it(store, write):
    paths = [write("good.tsv", MANY), write("cut.tmx", tmx(tu("Open", "Ouvrir"))[:-10])]
    with pytest.raises(StoreError, match=r"cut\.tmx"):
        import_files(store, paths, "new", EN_FR)
    assert store.memories() == []


def test_an_interrupted_import_leaves_the_memory_as_it_was(store, write):
    unit = store.confirm("m", EN_FR, Segment.of("Valve"), Segment.of("Vanne"))

    def interrupt(_size):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        import_files(store, [write("a.tsv", MANY)], "m", EN_FR, interrupt)
    assert list(store.units("m", EN_FR)) == [unit]


def test_a_file_without_a_header_takes_the_memorys_pair(store, write):
    store.create_memory("m", EN_FR)
    assert import_files(store, [write("a.tsv", "Open\tOuvrir\n")], "m", None).pairs == {EN_FR}


def test_every_skipped_row_is_counted_though_few_are_listed(store, write):
    report = import_files(store, [write("a.tsv", "Open\tOuvrir\n" + "Close\t\n" * 50)], "m", EN_FR)
    assert (report.reasons, len(report.issues)) == ({"The target is empty.": 50}, MAX_LISTED)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.tsv", "", "is empty"),
        ("a.tsv", "en\tfr\n", "no units"),
        ("a.tsv", "en\tfr\nOpen\t\n", "1 skipped: The target is empty"),
        ("a.docx", "text", r"\.tmx"),
        ("a.csv", b"PK\x03\x04\x00\x00", "not text"),
        ("absent.tsv", None, "cannot be read"),
        ("", None, "nothing to import"),
    ],
)
def test_a_file_with_nothing_to_import_is_an_error(store, write, tmp_path, name, content, cause):
    path = tmp_path / name if content is None else write(name, content)
    with pytest.raises(StoreError, match=cause) as refusal:
        import_files(store, [path], "m", EN_FR)
    assert (refusal.value.code, store.memories()) == ("bad_file", [])


def test_a_file_in_a_folder_may_have_nothing_for_the_pair_but_may_not_be_damaged(store, write, tmp_path):
    (tmp_path / "in").mkdir()
    write("in/de.tmx", tmx(tu("Open", "Öffnen", languages=("en", "de"))))
    with pytest.raises(StoreError, match=r"nothing to import.*de\.tmx: It holds no units for en-fr.*de, en"):
        import_files(store, [tmp_path / "in"], "m", EN_FR)
    write("in/fr.tmx", tmx(tu("Open", "Ouvrir")))
    damaged = write("in/z.tmx", tmx(tu("Close", "Fermer"))[:-10])
    with pytest.raises(StoreError, match=r"z\.tmx"):
        import_files(store, [tmp_path / "in"], "m", EN_FR)
    assert store.memories() == []
    damaged.unlink()
    report = import_files(store, [tmp_path / "in"], "m", EN_FR)
    assert (report.added, report.skipped, [path.name for path, _ in report.passed_over]) == (1, 0, ["de.tmx"])


def test_duplicates_pool_their_contexts_but_leave_a_stored_unit_alone(store, write):
    def keyed(source, key):
        return tu(source, "Ouvrir").replace("<tuv", f'<prop type="id">{key}</prop><tuv', 1)

    stored = store.confirm("m", EN_FR, Segment.of("Opening"), Segment.of("Ouvrir"))
    content = tmx(tu("Open", "Ouvrir"), keyed("Open", "a"), keyed("Opening", "b"), keyed("Open", "c"))
    import_files(store, [write("a.tmx", content)], "m", None)
    old, new = store.units("m")
    assert (old, [context.key for context in new.contexts]) == (stored, ["a", "c"])


def test_the_later_unit_of_a_file_is_the_newer_and_regions_are_told_apart(store, write):
    pairs = [("en", "fr-FR"), ("en", "fr-CA"), ("en", "fr")]
    units = [tu("Open", "Ouvrir", languages=pair) for pair in pairs] + [
        tu("Open", "Ouvrez", languages=pairs[0])
    ]
    report = import_files(store, [write("a.tmx", tmx(*units))], "m", None)
    assert (report.added, report.duplicates, store.pairs("m")) == (3, 1, [Pair(*pair) for pair in pairs[:2]])
    assert store.lookup(Segment.of("Open"), ["m"], EN_FR)[0].unit.target.text == "Ouvrez"


@seeded
@given(source=texts, target=texts)
def test_plain_text_is_hashed_like_any_other_segment(source, target):
    entry = Entry(EN_FR, Segment.of(source), Segment.of(target))
    columns = entry_columns(entry)
    assert (columns["source_hash"], columns["digest"]) == (source_hash(entry.source), digest(entry))
