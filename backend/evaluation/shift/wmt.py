"""WMT's test-set files: SGML until 2020, with a file for each side, and since then one XML file for all."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from xml.sax.saxutils import unescape

from backend.errors import UserError
from tm_store.errors import BadLanguageError
from tm_store.formats.base import ImportIssue
from tm_store.formats.textfile import TextFile, legacy_encodings
from tm_store.formats.xmlstream import stream_elements
from tm_store.text.languages import base_language

Side = Literal["src", "ref", "hyp"]

_SIDES = {"src": "source", "ref": "reference", "hyp": "system output"}
_START = re.compile(r"<(dataset|srcset|refset|tstset|mteval)\b", re.IGNORECASE)
_TAG = re.compile(r"<(/?)(srcset|refset|tstset|doc|seg)\b([^<>]*)>", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""\b(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))""")
_YEAR = re.compile(r"(?<!\d)20\d\d(?!\d)")
_LANGUAGE_IN_NAME = re.compile(r"(?:src|ref)\.([a-z]{2,3})\.sgml?$", re.IGNORECASE)


@dataclass(frozen=True)
class Line:
    text: str
    document: str
    number: str
    origlang: str | None
    domain: str | None


@dataclass(frozen=True)
class Text:
    """The source, one reference or one system's output."""

    path: Path
    name: str  # of the translator or the system, where the file gives one
    language: str | None
    year: int | None
    lines: tuple[Line, ...]


def is_wmt(path: Path) -> bool:
    """By extension, or else by the first tag: submissions were often saved under other names."""
    if path.suffix.lower() in (".sgm", ".sgml", ".xml"):
        return True
    head = _open(path).head().lstrip()
    return bool(_START.match(head) or (head.startswith("<?xml") and _START.search(head)))


def is_xml(path: Path) -> bool:
    """Whether it is the format of 2021 onwards. IWSLT's `.xml` files are SGML in all but name."""
    start = _START.search(_open(path).head())
    return start is not None and start[1].lower() == "dataset"


def year_in(name: str) -> int | None:
    found = _YEAR.search(name)
    return int(found[0]) if found else None


def read_texts(path: Path, side: Side, required: bool = True) -> list[Text]:
    """Every text of that side. An SGML file is taken for the side asked: in 2008 all said `srcset`."""
    file = _open(path)
    start = _START.search(file.head())
    found: defaultdict[tuple[str, str], list[Line]] = defaultdict(list)
    for name, language, line in _xml_lines(file, side) if is_xml(path) else _sgml_lines(file, side):
        found[name, language].append(line)
    if required and not found:
        raise UserError("bad_input", f"{path} holds no {_SIDES[side]} in WMT's SGML or XML.")
    opening = file.head()[start.start() :].partition(">")[0] if start else ""
    # The file's name comes first: the sets of 2008 and 2010 both call themselves 2009.
    year = year_in(path.name) or year_in(opening)
    named = _LANGUAGE_IN_NAME.search(path.name)
    return [
        Text(
            path,
            name,
            language_of(language) or language_of(named[1] if named else None),
            year,
            tuple(lines),
        )
        for (name, language), lines in found.items()
    ]


def aligned(text: Text, lines: Sequence[Line]) -> list[str | None]:
    """The text for each of these source lines, by document and number. None where it lacks the line."""
    held = dict(zip(_keys(text.lines), text.lines, strict=True))
    return [held[key].text if key in held else None for key in _keys(lines)]


def language_of(code: str | None) -> str | None:
    """WMT wrote `cz` for Czech until 2011, and `xx` or `any` where it did not say."""
    code = (code or "").strip().lower()
    try:
        return None if code in ("xx", "any") else base_language("cs" if code == "cz" else code)
    except BadLanguageError:
        return None


def _keys(lines: Sequence[Line]) -> Iterator[tuple[str, str, int]]:
    seen: Counter[tuple[str, str]] = Counter()
    for line in lines:
        seen[line.document, line.number] += 1
        yield line.document, line.number, seen[line.document, line.number]


def _open(path: Path) -> TextFile:
    try:
        return TextFile(path, legacy=legacy_encodings())
    except OSError as error:
        raise UserError("bad_input", f"Cannot read {path}: {error.strerror}.") from error


def _sgml_lines(file: TextFile, side: Side) -> Iterator[tuple[str, str, Line]]:
    """No XML parser reads these files: `&` and `<` stand bare in the text."""
    content = file.text()
    whole: dict[str, str] = {}
    document: dict[str, str] = {}
    opened: re.Match[str] | None = None
    for tag in _TAG.finditer(content):
        closing, kind = bool(tag[1]), tag[2].lower()
        if opened and not (closing and kind == "seg"):
            break
        if kind == "seg" and not closing and not tag[3].endswith("/"):
            opened = tag
        elif kind == "seg" and (opened or not closing):
            text = content[opened.end() : tag.start()] if opened else ""
            line = Line(
                " ".join(unescape(text, {"&quot;": '"', "&apos;": "'"}).split()),
                document.get("docid", ""),
                _attributes(opened or tag).get("id", ""),
                language_of(document.get("origlang")),
                document.get("genre"),
            )
            name = "" if side == "src" else document.get("sysid") or whole.get("sysid", "")
            yield name, whole.get("srclang" if side == "src" else "trglang", ""), line
            opened = None
        elif kind == "doc":
            document = _attributes(tag)
        elif kind != "seg":
            whole = _attributes(tag)
    if opened:
        raise file.error(content.count("\n", 0, opened.start()) + 1, "This <seg> is never closed.")


def _attributes(tag: re.Match[str]) -> dict[str, str]:
    return {name.lower(): "".join(value) for name, *value in _ATTRIBUTE.findall(tag[3])}


def _xml_lines(file: TextFile, side: Side) -> Iterator[tuple[str, str, Line]]:
    for document in stream_elements(file, "dataset", ["doc"]):
        # Test suites were sent out with the test set, but are no part of it.
        if isinstance(document, ImportIssue) or document.get("testsuite") is not None:
            continue
        origlang = language_of(document.get("origlang"))
        for text in document.iterfind(f"{{*}}{side}"):
            name = "" if side == "src" else text.get("translator") or text.get("system") or ""
            for segment in text.iter("{*}seg"):
                words = " ".join("".join(segment.itertext()).split())
                place = document.get("id", ""), segment.get("id", "")
                yield name, text.get("lang", ""), Line(words, *place, origlang, document.get("domain"))
