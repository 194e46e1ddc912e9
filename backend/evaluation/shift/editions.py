"""One year's test set, from WMT's files or from those that sacreBLEU downloads, with its submissions."""

import difflib
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from http.client import HTTPException
from pathlib import Path
from tarfile import TarError
from typing import Any

from sacrebleu.dataset import DATASETS
from sacrebleu.utils import SACREBLEU_DIR

from backend.errors import UserError
from backend.evaluation.shift.wmt import Line, Text, aligned, is_wmt, is_xml, language_of, read_texts
from backend.evaluation.testset import Case, Output, TestSet, read_lines
from tm_store.text.languages import Pair, primary_subtag

_NO_SYSTEM = re.compile(r"src|ref(:.*)?|docid|genre|origlang|domain")
_SOURCE_NAME = re.compile(r".*src\.(\w+)\.sgml?", re.IGNORECASE)


@dataclass(frozen=True)
class Edition:
    """One test set, with the outputs that come with it."""

    test_set: TestSet
    year: int | None
    lines: Sequence[Line] = ()  # of the source, where it numbers its segments
    submissions: Sequence[Output] = ()  # the outputs that come with the set
    notes: Sequence[str] = ()

    @property
    def name(self) -> str:
        return self.test_set.name

    @property
    def languages(self) -> tuple[str, str]:
        return self.test_set.source_language, self.test_set.target_language


def _case(source: str, reference: str, **metadata: object) -> Case:
    return Case(source, reference, {key: str(value) for key, value in metadata.items() if value})


def read_edition(source_file: Path, reference_file: Path, pair: Pair | None) -> Edition:
    """Reads a set in SGML, XML or plain text. Metadata is the source's: 2008's reference lacks some."""
    name = source_file.name
    source = _only(read_texts(source_file, "src"), "source") if is_wmt(source_file) else None
    sources = [line.text for line in source.lines] if source else read_lines(source_file)
    lines, notes = source.lines if source else (), []
    reference = None
    if is_wmt(reference_file):
        reference, *others = _references(reference_file, pair)
        if others:
            notes.append(f"{name} has {len(others) + 1} references; the scores use {reference.name} alone.")
        if source and is_xml(reference_file) and source_file.samefile(reference_file):
            lines = tuple(line for line, text in zip(lines, aligned(reference, lines), strict=True) if text)
            if left_out := len(sources) - len(lines):
                notes.append(f"{left_out:,} segments of {name} have no reference, and are left out.")
            sources = [line.text for line in lines]
        references = texts_for(reference, lines, len(sources), name)
    else:
        references = read_lines(reference_file)
        check_length(reference_file, len(references), name, len(sources))
    if not sources:
        raise UserError("empty_test_set", f"{source_file} has no segments.")
    year = source.year if source else None
    details = [{"origlang": line.origlang, "domain": line.domain} for line in lines] or [{}] * len(sources)
    cases = [
        _case(one, other, year=year, **detail)
        for one, other, detail in zip(sources, references, details, strict=True)
    ]
    languages = _languages(name, [text.language if text else None for text in (source, reference)], pair)
    submissions = []
    for text in read_texts(source_file, "hyp", required=False) if source and is_xml(source_file) else ():
        if None in (found := aligned(text, lines)):
            notes.append(f"The submission {text.name} in {name} lacks segments, and is left out.")
        else:
            submissions.append(Output(text.name, [segment or "" for segment in found]))
    return Edition(TestSet(name, cases, *languages), year, lines, submissions, notes)


def texts_for(text: Text, lines: Sequence[Line], segments: int, source: str) -> list[str]:
    """A text's segments in the order of the source, which submissions did not have to keep."""
    if not (lines and is_xml(text.path) and len(text.lines) > segments):
        check_length(text.path, len(text.lines), source, segments)
    if not lines:
        return [line.text for line in text.lines]
    found = aligned(text, lines)
    if None in found:
        line = lines[found.index(None)]
        raise UserError(
            "bad_input",
            f"{text.path} lacks segment {line.number} of the document {line.document!r}, which {source} has. "
            "Are they of the same test set?",
        )
    return [segment or "" for segment in found]


def check_length(path: Path, found: int, source: str, expected: int) -> None:
    if found != expected:
        raise UserError(
            "unequal_length",
            f"{path} has {found:,} segments, but {source} has {expected:,}. They must be of equal length.",
        )


def reference_beside(source: Path, pair: Pair | None) -> Path:
    """`NAME-ref.de.sgm` for `NAME-src.en.sgm`. Until 2013, the source in another language could serve."""
    if is_xml(source):
        return source
    if named := re.fullmatch(r"(.*)src\.\w+(\.sgml?)", source.name, re.IGNORECASE):
        start, end = map(re.escape, named.groups())
        middles = (
            [rf"{side}\.{_spellings(pair.target)}" for side in ("ref", "src")] if pair else [r"ref\.\w+"]
        )
        beside = sorted(path for path in source.parent.iterdir() if path != source)
        for middle in middles:
            found = [path for path in beside if re.fullmatch(start + middle + end, path.name, re.IGNORECASE)]
            if len(found) > 1:
                raise UserError("bad_request", f"{source} has several references. Give --from and --to.")
            if found:
                return found[0]
    raise UserError(
        "no_reference",
        f"No reference lies beside {source}, as NAME-ref.de.sgm does beside NAME-src.en.sgm. "
        "Name both files, with --source and --reference.",
    )


def _spellings(language: str) -> str:
    code = primary_subtag(language)
    return "c[sz]" if code == "cs" else code


def _only(texts: Sequence[Text], what: str) -> Text:
    if len(texts) > 1:
        raise UserError("bad_input", f"{texts[0].path} holds a {what} in more than one language.")
    return texts[0]


def _references(path: Path, pair: Pair | None) -> list[Text]:
    """A file's references for the pair, the fullest first."""
    texts = read_texts(path, "ref")
    if len({text.language for text in texts}) > 1:
        if pair is None:
            raise UserError(
                "bad_request", f"{path} has references in several languages. Give --from and --to."
            )
        texts = [text for text in texts if text.language == pair.base.target] or texts
    return sorted(texts, key=lambda text: (-len(text.lines), text.name))


def _languages(name: str, stated: Sequence[str | None], pair: Pair | None) -> list[str]:
    if pair is None:
        return [language or "" for language in stated]
    asked = [pair.base.source, pair.base.target]
    if any(language not in (None, wanted) for language, wanted in zip(stated, asked, strict=True)):
        found = "-".join(language or "?" for language in stated)
        raise UserError("other_pair", f"{name} is a test set for {found}, not for {pair}.")
    return asked


def _read_named(name: str, pair: Pair | None) -> Edition:
    """Reads a set of sacreBLEU's, which it downloads once into a folder of its own."""
    if name not in DATASETS:
        near = difflib.get_close_matches(name, DATASETS, n=3)
        advice = f"Its nearest are {', '.join(near)}." if near else "`sacrebleu --list` names those."
        raise UserError("bad_input", f"{name} is no file, folder or test set of sacreBLEU. {advice}")
    dataset: Any = DATASETS[name]
    if pair is None:
        raise UserError("bad_request", f"Give --from and --to, to choose among the pairs of {name}.")
    pair = pair.base
    if str(pair) not in dataset.langpairs:
        raise UserError("bad_request", f"{name} has no {pair}. It has {', '.join(dataset.langpairs)}.")
    files, references = _fetch(name, dataset, str(pair))
    fields = {field: read_lines(path) for field, path in files.items()}
    sources, targets = fields["src"], read_lines(references[0])
    check_length(references[0], len(targets), name, len(sources))
    year = _year(name)
    lines = _numbered_lines(name, dataset, str(pair), len(sources))
    unknown = [""] * len(sources)
    origlangs = [line.origlang for line in lines] or map(language_of, fields.get("origlang", unknown))
    domains = fields.get("domain") or fields.get("genre", unknown)
    cases = [
        _case(source, target, year=year, origlang=origlang, domain=domain)
        for source, target, origlang, domain in zip(sources, targets, origlangs, domains, strict=True)
    ]
    submissions = [
        Output(field, texts)
        for field, texts in fields.items()
        if not _NO_SYSTEM.fullmatch(field) and len(texts) == len(sources)
    ]
    note = f"{name} has {len(references)} references; the scores use {references[0].name} alone."
    test_set = TestSet(name, cases, pair.source, pair.target)
    return Edition(test_set, year, lines, submissions, [note] if len(references) > 1 else [])


def _fetch(name: str, dataset: Any, pair: str) -> tuple[dict[str, Path], list[Path]]:
    try:
        files = dict(zip(dataset.fieldnames(pair), map(Path, dataset.get_files(pair)), strict=True))
        references = sorted(map(Path, dataset.get_reference_files(pair)))
    except (OSError, HTTPException, TarError, EOFError, SystemExit) as error:
        # sacreBLEU logs a wrong checksum or certificate, and exits.
        reason = "see above" if isinstance(error, SystemExit) else getattr(error, "reason", error)
        raise UserError(
            "set_unavailable",
            f"{name} is not in sacreBLEU's folder {SACREBLEU_DIR}, and could not be downloaded ({reason}). "
            "Connect once, set SACREBLEU to a folder that holds it, or name its SGML or XML files instead.",
        ) from error
    if not references:
        raise UserError("no_reference", f"sacreBLEU has no reference for {pair} in {name}.")
    return files, references


def _numbered_lines(name: str, dataset: Any, pair: str, segments: int) -> tuple[Line, ...]:
    """The source's lines in the SGML, if it is there: sacreBLEU extracts no ids, and for 2008 no origlang."""
    paths = dataset.langpairs[pair]
    if isinstance(paths, list) and paths[0].endswith(".sgm"):
        path = Path(SACREBLEU_DIR, name, "raw", paths[0])
        if path.is_file() and len(lines := read_texts(path, "src")[0].lines) == segments:
            return lines
    return ()


def _year(name: str) -> int | None:
    """`iwslt17/tst2012` is of 2012, and `wmt08` of 2008."""
    if found := re.search(r"20(\d\d)", name) or re.match(r"(?:wmt|iwslt)(\d\d)", name):
        return 2000 + int(found[1])
    return None


def find_editions(names: Sequence[str], pair: Pair | None) -> list[Edition]:
    """Reads each named set: a source in SGML, a file in XML, a folder of those, or one of sacreBLEU's."""
    editions = []
    for name in dict.fromkeys(names):
        path = Path(name)
        if path.is_dir():
            editions += _in_folder(path, pair)
        elif path.exists() or path.suffix.lower() in (".sgm", ".sgml", ".xml"):
            editions.append(read_edition(path, reference_beside(path, pair), pair))
        else:
            editions.append(_read_named(name, pair))
    return editions


def _in_folder(folder: Path, pair: Pair | None) -> list[Edition]:
    """The largest set of each year: 2014 came out both filtered and full."""
    found = []
    for path in sorted(folder.iterdir()):
        if named := _SOURCE_NAME.fullmatch(path.name):
            if pair and language_of(named[1]) != pair.base.source:
                continue
        elif not (path.suffix.lower() == ".xml" and path.is_file() and is_xml(path)):
            continue
        try:
            found.append(read_edition(path, reference_beside(path, pair), pair))
        except UserError as error:
            # WMT's folders hold every pair.
            if pair is None or error.code not in ("other_pair", "no_reference"):
                raise
    if not found:
        raise UserError(
            "bad_input",
            f"{folder} holds no WMT test set{f' for {pair}' if pair else ''}: "
            "neither NAME-src.en.sgm beside NAME-ref.de.sgm, nor an XML file.",
        )
    kept: dict[object, Edition] = {}
    for edition in sorted(found, key=lambda edition: -len(edition.test_set.cases)):
        key = edition.year or edition.name, edition.languages
        if larger := kept.get(key):
            note = f"{edition.name} is left out: {larger.name} stands for {edition.year}."
            edition = replace(larger, notes=[*larger.notes, note])
        kept[key] = edition
    return [*kept.values()]
