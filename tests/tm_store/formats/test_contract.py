"""What every format promises, on a sample file. Its class inherits the contract of each of its jobs."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from tests.tm_store.formats.translating import FRENCH, shouted, translate
from tests.tm_store.samples import EN_FR, bold
from tm_store.errors import StoreError
from tm_store.formats.base import DocumentFormat, MemoryExport, ReadOptions, Record, TermRecord
from tm_store.formats.gathering import gather
from tm_store.formats.registry import FORMATS, glossary_reader, open_file
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment
from tm_store.text.term import GlossaryTerm
from tm_store.text.unit import Unit

SAMPLES = Path(__file__).parents[2] / "fixtures" / "formats"
PAIRS = [
    ("Drain the pump before winter.", "Vidangez la pompe avant l’hiver."),
    ('Set the "R&D" valve, then wait.', "Réglez la vanne « R&D », puis attendez."),
    ("The seal is the heart of it.", "Le joint en est le cœur."),
]
#: Text to which some format gives a meaning.
AWKWARD = ["=1+1", "007", "<r>a & b</r>", '"a", b; c', "_x0041_x0042_", "'-v", "]]>", "a\\n", "弁 😀"]


def entries(items):
    return [item.entry for item in items if isinstance(item, Record | TermRecord)]


class Contract:
    name: str
    sample: str

    @property
    def format(self):
        return next(each for each in FORMATS if each.name == self.name)

    @property
    def path(self):
        return SAMPLES / self.sample

    @pytest.fixture(params=["empty", "cut short", "binary"])
    def damaged(self, request, write):
        content = {
            "empty": b"",
            "cut short": self.path.read_bytes()[:2],
            "binary": b"%PDF-" + bytes(range(256)),
        }
        return write(self.sample, content[request.param])


class ReadsMemory(Contract):
    def texts(self, pair, progress=None):
        with gather([self.path], pair) as gathered:
            (file,) = gathered.files
            found = entries(file.read(ReadOptions(pair, progress=progress)))
        assert {entry.pair for entry in found} == {pair or EN_FR}
        return [(entry.source.text, entry.target.text) for entry in found]

    @pytest.mark.parametrize("pair", [EN_FR, None])
    def test_the_sample_imports_as_a_memory_and_names_its_languages(self, pair):
        assert self.texts(pair) == PAIRS

    def test_the_memory_imports_in_reverse(self):
        assert self.texts(Pair("fr", "en")) == [(target, source) for source, target in PAIRS]

    def test_other_languages_are_refused_with_those_that_it_has(self):
        with pytest.raises(StoreError, match=r"en, fr|en to fr"):
            self.texts(Pair("en", "de"))

    def test_progress_is_reported_within_the_size_of_the_file(self):
        steps = []
        self.texts(EN_FR, steps.append)
        assert 0 < sum(steps) <= self.path.stat().st_size

    def test_a_damaged_memory_is_refused_by_name(self, damaged):
        with pytest.raises(StoreError, match=self.sample), gather([damaged], EN_FR) as gathered:
            list(gathered.files[0].read(ReadOptions(EN_FR)))


class WritesMemory(ReadsMemory):
    def test_an_exported_memory_reads_back(self, tmp_path):
        segments = [bold("Open ", "it"), *map(Segment.of, [*AWKWARD, " a\r\n\tb ", "_x0041_ \x1b[0m"])]
        units = [Unit(1, "m", EN_FR, segment, shouted(segment)) for segment in segments]
        path = tmp_path / f"out{self.format.extensions[0]}"
        with path.open("wb") as file:
            assert self.format.write_memory(file, MemoryExport(lambda: units, [EN_FR])) == len(units)
        found = entries(self.format.read_memory(path, ReadOptions()))
        assert [(e.pair, e.source, e.target) for e in found] == [(u.pair, u.source, u.target) for u in units]


class ReadsGlossary(Contract):
    def test_the_sample_imports_as_a_glossary(self):
        found = entries(glossary_reader(self.path)(self.path, ReadOptions(EN_FR)))
        assert [(entry.source, entry.target) for entry in found] == PAIRS

    def test_a_damaged_glossary_is_refused_by_name(self, damaged):
        with pytest.raises(StoreError, match=self.sample):
            list(glossary_reader(damaged)(damaged, ReadOptions(EN_FR)))


class WritesGlossary(ReadsGlossary):
    def test_an_exported_glossary_reads_back(self, tmp_path):
        wanted = [(text, text.upper(), bool(at % 2), f"{text}\nSee") for at, text in enumerate(AWKWARD)]
        terms = [
            GlossaryTerm(id=at, glossary="g", pair=EN_FR, source=s, target=t, forbidden=ban, note=note)
            for at, (s, t, ban, note) in enumerate(wanted)
        ]
        path = tmp_path / f"out{self.format.extensions[0]}"
        with path.open("wb") as file:
            assert self.format.write_glossary(file, terms, EN_FR) == len(terms)
        found = entries(self.format.read_glossary(path, ReadOptions()))
        assert [(entry.source, entry.target, entry.forbidden, entry.note) for entry in found] == wanted


class ReadsDocument(Contract):
    @pytest.fixture
    def rows(self):
        return self.format.read_document(self.path, FRENCH).rows

    def test_the_sample_has_a_row_for_each_sentence_under_an_anchor_of_its_own(self, rows):
        assert [row.source.text for row in rows] == [source for source, _ in PAIRS]
        assert len({row.anchor for row in rows}) == len(rows)


class OpensFile(ReadsDocument):
    def translations(self, rows, write):
        """What the file holds once these rows have been written to it."""
        path = write(self.sample, self.format.write_document(self.path, rows, FRENCH))
        reread = self.format.read_document(path, FRENCH).rows
        return [row.target if self.format.bilingual else row.source for row in reread]

    def test_every_extension_opens_in_either_case(self, tmp_path):
        for extension in self.format.extensions:
            copy = shutil.copy(self.path, tmp_path / f"a{extension.upper()}")
            assert open_file(copy, "en", "fr").format is self.format

    def test_an_untouched_document_is_written_back_byte_for_byte(self, rows):
        assert self.format.write_document(self.path, rows, FRENCH) == self.path.read_bytes()

    def test_translations_are_written_with_their_codes(self, rows, write):
        targets = [shouted(row.source) for row in rows]
        written = self.translations(translate(rows, *targets), write)
        assert [target.shape for target in written] == [target.shape for target in targets]

    def test_a_translation_stays_text_and_leaves_the_other_rows_alone(self, rows, write):
        before, target = self.translations(rows, write), Segment.of(" ".join(["Texte", *AWKWARD]))
        assert self.translations([*rows[:-1], replace(rows[-1], target=target)], write) == [
            *before[:-1],
            target,
        ]

    @pytest.mark.parametrize("content", [b"", b"%PDF-" + bytes(range(256))], ids=["empty", "binary"])
    def test_a_damaged_document_is_refused_by_name(self, write, content):
        with pytest.raises(StoreError, match=self.sample):
            open_file(write(self.sample, content), "en", "fr")


class TestTmx(WritesMemory):
    name, sample = "tmx", "pump.tmx"


class TestTbx(WritesGlossary):
    name, sample = "tbx", "pump.tbx"


class TestXliff(ReadsMemory, OpensFile):
    name, sample = "xliff", "pump.xlf"


class TestPo(ReadsMemory, OpensFile):
    name, sample = "po", "pump.po"


class TestMo(ReadsMemory):
    name, sample = "mo", "pump.mo"


class TestTsv(WritesMemory, WritesGlossary):
    name, sample = "tsv", "pump.tsv"


class TestCsv(WritesMemory, WritesGlossary):
    name, sample = "csv", "pump.csv"


class TestXlsx(WritesMemory, WritesGlossary):
    name, sample = "xlsx", "pump.xlsx"


class TestXlsxDocument(OpensFile):
    name, sample = "xlsx", "pump-en.xlsx"


class TestOmegat(ReadsGlossary):
    name, sample = "omegat", "omegat.utf8"


class TestWordfast(ReadsMemory):
    name, sample = "wordfast", "wordfast.txt"


class TestDocx(OpensFile):
    name, sample = "docx", "pump.docx"


class TestPptx(OpensFile):
    name, sample = "pptx", "pump.pptx"


class TestHtml(OpensFile):
    name, sample = "html", "pump.html"


class TestJson(OpensFile):
    name, sample = "json", "pump.json"


class TestSrt(OpensFile):
    name, sample = "srt", "pump.srt"


class TestText(OpensFile):
    name, sample = "text", "pump.txt"


class TestPasted(ReadsDocument):
    name, sample = "pasted", "pasted.json"


@pytest.mark.parametrize("registered", FORMATS, ids=lambda each: each.name)
def test_every_format_inherits_the_contract_of_each_of_its_jobs(registered):
    is_document = isinstance(registered, DocumentFormat)
    jobs = {
        ReadsMemory: registered.read_memory,
        WritesMemory: registered.write_memory,
        ReadsGlossary: registered.read_glossary,
        WritesGlossary: registered.write_glossary,
        ReadsDocument: is_document,
        OpensFile: is_document and registered.extensions,
    }
    classes = [found for name, found in globals().items() if name.startswith("Test")]
    tested = {base for found in classes if found.name == registered.name for base in found.__mro__}
    assert tested
    assert [job for job in jobs if job in tested] == [job for job in jobs if jobs[job]]
