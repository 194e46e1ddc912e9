"""One year's test set, put together from its source, its reference and the outputs that answer it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from backend.errors import UserError
from backend.testbed.plain import read_lines
from backend.testbed.shift.wmt import Line, Text, aligned, is_wmt, is_xml, read_texts
from backend.testbed.testset import Case, Output, TestSet
from tm_store.languages import Pair


@dataclass(frozen=True)
class Edition:
    test_set: TestSet
    year: int | None
    lines: Sequence[Line] = ()  # of the source, where it numbers its segments
    submissions: Sequence[Output] = ()  # the outputs that come with the set
    remarks: Sequence[str] = ()

    @property
    def name(self) -> str:
        return self.test_set.name


def case(source: str, reference: str, **metadata: object) -> Case:
    return Case(source, reference, {key: str(value) for key, value in metadata.items() if value})


def read_edition(source_file: Path, reference_file: Path, pair: Pair | None) -> Edition:
    """Each file is SGML, XML or plain text. Metadata is the source's: the reference of 2008 lacks some."""
    name = source_file.name
    source = _only(read_texts(source_file, "src"), "source") if is_wmt(source_file) else None
    sources = [line.text for line in source.lines] if source else read_lines(source_file)
    lines, remarks = source.lines if source else (), []
    reference = None
    if is_wmt(reference_file):
        reference, *others = _references(reference_file, pair)
        if others:
            remarks.append(f"{name} has {len(others) + 1} references; the scores use {reference.name} alone.")
        if source and is_xml(reference_file) and source_file.samefile(reference_file):
            lines = tuple(line for line, text in zip(lines, aligned(reference, lines), strict=True) if text)
            if left_out := len(sources) - len(lines):
                remarks.append(f"{left_out:,} segments of {name} have no reference, and are left out.")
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
        case(one, other, year=year, **detail)
        for one, other, detail in zip(sources, references, details, strict=True)
    ]
    languages = _languages(name, [text.language if text else None for text in (source, reference)], pair)
    submissions = []
    for text in read_texts(source_file, "hyp", required=False) if source and is_xml(source_file) else ():
        if None in (found := aligned(text, lines)):
            remarks.append(f"The submission {text.name} in {name} lacks segments, and is left out.")
        else:
            submissions.append(Output(text.name, [segment or "" for segment in found]))
    return Edition(TestSet(name, cases, *languages), year, lines, submissions, remarks)


def texts_for(text: Text, lines: Sequence[Line], segments: int, source: str) -> list[str]:
    """In the order of the source, for submissions did not have to keep the order of the documents."""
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
    code = language.partition("-")[0]
    return "c[sz]" if code == "cs" else code


def _only(texts: Sequence[Text], what: str) -> Text:
    if len(texts) > 1:
        raise UserError("bad_input", f"{texts[0].path} holds a {what} in more than one language.")
    return texts[0]


def _references(path: Path, pair: Pair | None) -> list[Text]:
    """The fullest first."""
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
