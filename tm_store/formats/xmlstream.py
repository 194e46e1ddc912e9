"""Streaming XML from an untrusted file, past the illegal characters that CAT tools write.

The parser is given text that has been mended, and not the file's own bytes. It would stop at the first such
character, and its own way to recover also hides a file that is cut short.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache

from lxml import etree

from tm_store.formats.base import ImportIssue
from tm_store.formats.textfile import TextFile

#: Far above any unit. It bounds the tree that is held in memory.
MAX_ELEMENT_CHARS = 10_000_000

_PIECE_CHARS = 1 << 14  # The tree of so little stays in the processor's cache.

_ILLEGAL_RANGES = "\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff"
ILLEGAL_IN_XML = re.compile(f"[{_ILLEGAL_RANGES}]")

_REFERENCE = re.compile(r"&#(?:x([0-9A-Fa-f]{1,8})|([0-9]{1,8}));")
# References come in runs, because Java and .NET tools write an emoji as two surrogates.
_REFERENCES = re.compile(f"{_REFERENCE.pattern}(?:{_REFERENCE.pattern})*+")
_SUSPECT = re.compile(f"[{_ILLEGAL_RANGES}]|{_REFERENCES.pattern}")
_CONTROL_BYTES = bytes(set(range(32)) - set(b"\t\n\r"))
_FIRST_SURROGATE = r"&#(?:x[Dd][89ABab]\w\w|55\d{3}|56[0-2]\d\d|563[01]\d);"
_UNFINISHED_REFERENCES = re.compile(rf"(?:{_FIRST_SURROGATE})?(?:&#?\w*)?\Z")
_PROLOGUE = re.compile(r"<!--.*?(?:-->|\Z)|<\?.*?(?:\?>|\Z)|<![^<>]*+>?|[\s\]>]++", re.DOTALL)
_ROOT = re.compile(r"<(?:[\w.-]+:)?([\w.-]+)[\s/>]")


def stream_elements(
    file: TextFile, root: str, names: Sequence[str], progress: Callable[[int], object] | None = None
) -> Iterator[etree._Element | ImportIssue]:
    """Each element with one of these names, in any namespace. It lasts until the next is asked for."""
    # libxml2 itself refuses entities that expand out of proportion, and nesting deeper than 256.
    parser = etree.XMLPullParser(
        events=("end",),
        tag=[f"{{*}}{name}" for name in names],
        encoding="utf-8",
        resolve_entities="internal",
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
        collect_ids=False,
    )
    line, held = 1, 0
    try:
        for chunk in _whole_references(_pieces(file.chunks(progress))):
            cleaned, issues = _clean(chunk, line)
            yield from issues
            parser.feed(cleaned)
            line += chunk.count("\n")
            held += len(chunk)
            element = None
            for _, element in parser.read_events():
                yield element
            if element is not None:
                held = 0
                _drop_all_before(element)
            if held > MAX_ELEMENT_CHARS:
                raise file.error(line, f"No <{names[-1]}> has ended in {MAX_ELEMENT_CHARS:,} characters.")
    except etree.XMLSyntaxError as error:
        raise file.error(error.lineno or line, f"The XML is malformed: {_cause(error)}.") from error
    try:
        found = local_name(parser.close())
    except etree.XMLSyntaxError as error:
        reason = f"The file is cut short, or its XML is malformed: {_cause(error)}."
        raise file.error(error.lineno or line, reason) from error
    if found != root:
        raise file.error(1, f"The root element is <{found}>, not <{root}>.")


def xml_root(head: str) -> str | None:
    """The local name of the first element in the start of a file, or None if that is not XML."""
    position = 0
    while skipped := _PROLOGUE.match(head, position):
        position = skipped.end()
    root = _ROOT.match(head, position)
    return root[1] if root else None


def local_name(element: etree._Element) -> str:
    return unqualified(element.tag)


@lru_cache(maxsize=256)
def unqualified(tag: str) -> str:
    return str(tag).rpartition("}")[2]


def _drop_all_before(element: etree._Element) -> None:
    while (parent := element.getparent()) is not None:
        del parent[: parent.index(element)]
        element = parent


def _cause(error: etree.XMLSyntaxError) -> str:
    return re.sub(r",? line \d+, column \d+$", "", str(error.msg)).strip(" \n.")


def _pieces(chunks: Iterator[str]) -> Iterator[str]:
    return (chunk[at : at + _PIECE_CHARS] for chunk in chunks for at in range(0, len(chunk), _PIECE_CHARS))


def _whole_references(chunks: Iterator[str]) -> Iterator[str]:
    """The same text, cut so that no character reference is split, and with no space before the XML."""
    carried = next(chunks, "").lstrip()
    for chunk in chunks:
        unfinished = _UNFINISHED_REFERENCES.search(carried, max(len(carried) - 32, 0))
        cut = unfinished.start() if unfinished else len(carried)
        yield carried[:cut]
        carried = carried[cut:] + chunk
    yield carried


def _clean(chunk: str, first_line: int) -> tuple[bytes, list[ImportIssue]]:
    issues: list[ImportIssue] = []
    line, counted = first_line, 0

    def mend(suspect: re.Match[str]) -> str:
        nonlocal line, counted
        points = [int(x, 16) if x else int(decimal) for x, decimal in _REFERENCE.findall(suspect[0])]
        text = "".join(chr(point) if point <= 0x10FFFF else "\x00" for point in points) or suspect[0]
        if not ILLEGAL_IN_XML.search(text):
            return suspect[0]
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
        if ILLEGAL_IN_XML.search(text):
            line += chunk.count("\n", counted, suspect.start())
            counted = suspect.start()
            if not issues or issues[-1].line != line:
                issues.append(
                    ImportIssue(line, "A control character that XML forbids was removed.", skipped=False)
                )
        # Word's line and page breaks stand between words, which must not run together.
        text = ILLEGAL_IN_XML.sub(lambda illegal: " " if illegal[0] in "\v\f" else "", text)
        return "".join(f"&#{ord(character)};" for character in text)

    # Searching for a set of characters takes longer than parsing, so first see whether there is a need.
    with suppress(UnicodeEncodeError):
        data = chunk.encode()
        if len(data.translate(None, _CONTROL_BYTES)) == len(data) and not any(
            c in chunk for c in "\ufffe\uffff"
        ):
            return (_REFERENCES.sub(mend, chunk).encode() if _REFERENCE.search(chunk) else data), issues
    return _SUSPECT.sub(mend, chunk).encode(), issues
