"""Web pages: a row for each sentence and each attribute that readers see, with inline tags as codes.

Only translated sentences are written again, so scripts, styles and all other markup keep their bytes.
Stored rows rely on the order of the passages and on their offsets, so neither may change.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from html import escape, unescape
from itertools import pairwise
from pathlib import Path

from tm_store.formats.base import (
    Anchor,
    Contents,
    DocumentFormat,
    OpenOptions,
    Passage,
    Row,
    TagRules,
    by_paragraph,
    check_row_count,
    is_translated,
)
from tm_store.formats.omissions import Omissions
from tm_store.formats.text import decoded
from tm_store.text.languages import Pair, is_right_to_left
from tm_store.text.pairing import nests
from tm_store.text.segment import Code, Segment
from tm_store.text.sentences import Span, gap_between, sentence_spans
from tm_store.text.tags import CODE_MARK

MAX_BYTES = 20_000_000

# As in a browser, what is never closed runs to the end of the page. So no text is scanned twice.
_IN_TAG = r"""(?:[^>=]|=\s*+"[^"]*+"?|=\s*+'[^']*+'?|=)*+>?"""
_MARKUP = re.compile(
    rf"""<!--.*?(?:-->|\Z) | <\?.*?(?:\?>|\Z) | <%.*?(?:%>|\Z) | <![^>]*+>?
    | <(?P<raw>script|style|textarea)(?![^\s/>]){_IN_TAG}.*?(?:</(?P=raw)\s*+>|\Z)
    | <(?P<end>/)?(?P<name>[a-z][^\s/>]*+){_IN_TAG}""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_ATTRIBUTE = re.compile(r"""([^\s/>="']++)(?:\s*+=\s*+("[^"]*+"|'[^']*+'|[^\s>]*+))?""")
_CHARACTER = re.compile(r"[ \t\r\n\f]++|&#?\w{1,32};?|.", re.DOTALL)
_CHARSET = re.compile(rb"""<meta[^>]{0,200}?charset\s*=\s*["']?\s*([\w-]{1,30})""", re.IGNORECASE)
_INLINE = re.compile(
    "a|abbr|acronym|b|bd[io]|big|br|cite|code|data|del|dfn|em|font|i|img|input|ins|kbd|mark|nobr|q|r[bpt]|ruby|"
    "s|samp|small|span|strike|strong|su[bp]|time|tt|u|var|wbr|"  # A comment has no name.
)
_SHOWN = ("alt", "title", "placeholder", "aria-label", "label", "summary")
_SHOWN_META = re.compile(r"(og:|twitter:)?(description|keywords|title)", re.IGNORECASE)
_KEPT = {"pre": "preformatted text", "math": "formulas"}


@dataclass(eq=False)
class _Tag:
    start: int
    end: int
    name: str  # empty for a comment or a program
    closes: bool = False
    partner: "_Tag | None" = None
    #: By name, each one's value and where that stands, with its quotes.
    attributes: dict[str, tuple[str, int, int]] = field(default_factory=dict)

    def get(self, name: str) -> str:
        return self.attributes.get(name, ("",))[0]

    @property
    def shown(self) -> list[str]:
        """The attributes that a reader sees."""
        is_button = self.name == "input" and self.get("type").lower() in ("button", "submit", "reset")
        is_summary = self.name == "meta" and _SHOWN_META.fullmatch(self.get("name") or self.get("property"))
        wanted = (*_SHOWN, *["value"] * is_button, *["content"] * bool(is_summary))
        return [name for name in self.attributes if name in wanted and self.name not in ("link", "style")]


class _Text:
    """A block's text as it reads, with a `CODE_MARK` for each tag, or else an attribute's."""

    def __init__(self, note: str = "", attribute: Span | None = None) -> None:
        self.note, self.attribute = note, attribute
        self.text, self._letters = "", list[str]()
        self.starts: list[int] = []  # in the page, of each character and of the end
        self.tags: dict[int, _Tag] = {}

    def add(self, page: str, start: int, end: int) -> None:
        for found in _CHARACTER.finditer(page, start, end):
            letters = " " if found[0][0] in " \t\r\n\f" else unescape(found[0])
            self._letters += letters
            # A reference stands for one character, or else for itself.
            self.starts += [min(found.start() + at, found.end() - 1) for at in range(len(letters))]

    def add_tag(self, tag: _Tag) -> None:
        self.tags[len(self._letters)] = tag
        self._letters.append(CODE_MARK)
        self.starts.append(tag.start)

    def ended(self, end: int) -> "_Text":
        self.text = "".join(self._letters)
        self.starts.append(end)
        return self

    def sentences(self, options: OpenOptions) -> Iterator[Span]:
        """Each with the tags at its edges whose partners are inside it. A line break mostly ends one."""
        text, language = self.text.replace(CODE_MARK, " "), options.pair.source if options.pair else None
        breaks = (at for at, tag in self.tags.items() if tag.name == "br")
        stops = [at for at in breaks if not text[at : at + 40].lstrip()[:1].islower()]
        for offset, limit in pairwise([0, *stops, len(text)]):
            for start, end in sentence_spans(text[offset:limit], language, options.abbreviations):
                start, end = offset + start, offset + end
                inside = {self.tags[at].partner for at in range(start, end) if at in self.tags}
                while start - 1 in self.tags and self.tags[start - 1] in inside:
                    start -= 1
                while end in self.tags and self.tags[end] in inside:
                    end += 1
                if any(map(str.isalnum, text[start:end])):
                    yield start, end

    def codes(self, start: int, end: int) -> dict[_Tag, Code]:
        """A tag whose partner is in another sentence stands alone."""
        tags = [self.tags[at] for at in range(start, end) if at in self.tags]
        codes, here, count = dict[_Tag, Code](), {*tags}, 0
        for tag in tags:
            if tag.partner in codes:
                codes[tag] = Code(codes[tag.partner].id, "close", f"</{tag.name}>")
                continue
            count += 1
            paired, name = tag.partner in here, "/" * tag.closes + tag.name[:30] or "markup"
            codes[tag] = (
                Code(str(count), "open", f"<{name}>")
                if paired
                else Code(str(count), "standalone", f"<{name}/>")
            )
        return codes

    def source(self, start: int, end: int) -> Segment:
        codes = self.codes(start, end)
        return Segment(
            tuple(codes[self.tags[at]] if at in self.tags else self.text[at] for at in range(start, end))
        )


class _Page:
    def __init__(self, path: Path, options: OpenOptions) -> None:
        with path.open("rb") as file:
            declared = _CHARSET.search(file.read(4096))
        # Browsers read these as Windows-1252, and a declaration that is in ASCII cannot be of UTF-16.
        named = (
            re.sub(r"(?i)^(iso-8859-1|latin1|us-ascii)$", "cp1252", declared[1].decode())
            if declared
            else None
        )
        named = None if named and named.lower().startswith("utf") else named
        self.markup, self.file = decoded(path, options, MAX_BYTES, named)
        self.left = Omissions()
        self.tags = self._tags()

    def _tags(self) -> list[_Tag]:
        tags, unclosed = [], defaultdict[str, list[_Tag]](list)
        for found in _MARKUP.finditer(self.markup):
            tag = _Tag(found.start(), found.end(), (found["name"] or "").lower(), bool(found["end"]))
            tags.append(tag)
            if tag.closes and unclosed[tag.name]:
                tag.partner = unclosed[tag.name].pop()
                tag.partner.partner = tag
            elif tag.name and not tag.closes:
                unclosed[tag.name] += [tag] * (not found[0].endswith("/>"))
                for each in _ATTRIBUTE.finditer(self.markup, found.end("name"), tag.end):
                    if each[2]:
                        tag.attributes.setdefault(each[1].lower(), (each[2].strip("\"'"), *each.span(2)))
        return tags

    def texts(self) -> Iterator[_Text]:
        """In reading order, each block before the attributes of the tags in it."""
        block, attributes, done = _Text(), list[_Text](), len(self.file.mark)
        for tag in self.tags:
            if tag.start < done:
                continue
            block.add(self.markup, done, tag.start)
            if kind := self._kept(tag):
                end = (tag.partner or tag).end
                self.left.add(kind, _MARKUP.sub(" ", self.markup[tag.start : end]))
                tag = _Tag(tag.start, end, tag.name)
            attributes += (self._attribute(tag, name) for name in tag.shown)
            done = tag.end
            if _INLINE.fullmatch(tag.name):
                block.add_tag(tag)
            else:
                yield from (block.ended(tag.start), *attributes)
                block, attributes = _Text("Title" if tag.name == "title" and not tag.closes else ""), []
        block.add(self.markup, done, len(self.markup))
        yield from (block.ended(len(self.markup)), *attributes)

    @staticmethod
    def _kept(tag: _Tag) -> str | None:
        """Why an element is left as it is, if it is."""
        if tag.closes or tag.name in (
            "html",
            "body",
        ):  # There it only wards off the browser's own translator.
            return None
        if tag.get("translate").lower() == "no" or "notranslate" in tag.get("class").split():
            return "text that the page marks as not to be translated"
        return _KEPT.get(tag.name)

    def _attribute(self, tag: _Tag, name: str) -> _Text:
        _, start, end = tag.attributes[name]
        text, quoted = _Text(f"{name} of <{tag.name[:30]}>", (start, end)), self.markup[start] in "\"'"
        text.add(self.markup, start + quoted, end - quoted)
        return text.ended(end - quoted)


def _read(path: Path, options: OpenOptions) -> Contents:
    page, rows = _Page(path, options), []
    for number, text in enumerate(page.texts()):
        for start, end in text.sentences(options) if text.text.strip() else ():
            rows.append(Row(str(Anchor(number, start, end)), text.source(start, end), note=text.note))
            check_row_count(path, len(rows))
    if not rows:
        raise page.left.nothing_else(path)
    return Contents(rows, encoding=page.file.detected, notes=page.left.notes())


def _passages(path: Path, options: OpenOptions, names: Collection[str]) -> Iterator[tuple[str, Passage]]:
    for number, text in enumerate(_Page(path, options).texts()):
        if str(number) in names:
            yield str(number), Passage(text.text, text.source)


def _write(path: Path, rows: Sequence[Row], options: OpenOptions) -> bytes:
    if not any(map(is_translated, rows)):
        return path.read_bytes()
    page, work = _Page(path, options), by_paragraph(rows)
    texts = [(text, work[number]) for number, text in enumerate(page.texts()) if number in work]
    texts = [(text, own) for text, own in texts if any(is_translated(row) for _, row in own)]
    # Attributes come first, since their tags may be copied into a translated sentence.
    inner = [*_languages(page, options.pair)]
    for text, own in texts:
        if text.attribute:
            value = (
                text.text[: own[0][0].start]
                + "".join(_translation(text, own, None))
                + text.text[own[-1][0].end :]
            )
            inner.append((*text.attribute, f'"{escape(value)}"'))
    inner.sort()
    pieces, done = list[str](), 0

    def markup(start: int, end: int) -> str:
        found: list[str] = []
        for first, last, new in inner[bisect_left(inner, (start,)) : bisect_left(inner, (end,))]:
            found += page.markup[start:first], new
            start = last
        return "".join([*found, page.markup[start:end]])

    for text, own in texts:
        if not text.attribute:
            pieces += markup(done, text.starts[own[0][0].start]), *_translation(text, own, markup)
            done = text.starts[own[-1][0].end]
    return "".join([*pieces, markup(done, len(page.markup))]).encode(page.file.encoding, "xmlcharrefreplace")


def _translation(
    text: _Text, sentences: Sequence[tuple[Anchor, Row]], markup: Callable[[int, int], str] | None
) -> Iterator[str]:
    """From the first sentence to the last: as markup, or with none as the plain text of an attribute."""

    def unchanged(start: int, end: int) -> str:
        return markup(text.starts[start], text.starts[end]) if markup else text.text[start:end]

    done, before = sentences[0][0].start, ""
    for (_, start, end), row in sentences:
        gap = text.text[done:start]
        yield (
            unchanged(done, start)
            if not before or gap_between(before, gap) == gap
            else gap_between(before, gap)
        )
        done, before = end, row.target.text * is_translated(row)
        if not before:
            yield unchanged(start, end)
        elif markup is None:
            yield before
        else:
            tags = {(code.id, code.kind): tag for tag, code in text.codes(start, end).items()}
            for part in _mended(row):
                tag = None if isinstance(part, str) else tags[part.id, part.kind]
                yield markup(tag.start, tag.end) if tag else escape(str(part), quote=False)


def _mended(row: Row) -> list[str | Code]:
    """The target with the source's single tags once each and in order, and with its pairs well nested."""
    own = {(code.id, code.kind): code for code in row.source.codes}
    singles = [code for code in row.source.codes if code.kind == "standalone"]
    pairs = [part for part in row.target.codes if part.kind != "standalone" and (part.id, part.kind) in own]
    sound = nests(pairs) and 2 * len({code.id for code in pairs}) == len(
        {(c.id, c.kind) for c in pairs}
    ) == len(pairs)
    parts: list[str | Code] = []
    for part in row.target.parts:
        if isinstance(part, str) or (sound and part in pairs):
            parts.append(part)
        elif part.kind == "standalone" and (part.id, part.kind) in own and singles:
            # Pictures may change places, but not the halves of an element that reaches beyond the sentence.
            code = own[part.id, part.kind]
            movable = code in singles and not any(one.native.startswith("</") for one in singles)
            parts.append(singles.pop(singles.index(code) if movable else 0))
    return [*parts, *singles]


def _mended_rows(_path: Path, rows: Sequence[Row], _options: OpenOptions) -> Iterator[Row]:
    return (row for row in rows if Segment(tuple(_mended(row))) != row.target)


def _languages(page: _Page, pair: Pair | None) -> Iterator[tuple[int, int, str]]:
    """The changes that tell browsers the page's new language, and which way it runs."""
    root = next((tag for tag in page.tags if tag.name == "html" and not tag.closes), None)
    if root and pair:
        wanted = {"lang": pair.target} | ({"xml:lang": pair.target} if root.get("xml:lang") else {})
        if is_right_to_left(pair.source) != is_right_to_left(pair.target):
            wanted["dir"] = "rtl" if is_right_to_left(pair.target) else "ltr"
        for name, value in wanted.items():
            if name in root.attributes:
                yield *root.attributes[name][1:], f'"{value}"'
            else:
                yield root.start + len("<html"), root.start + len("<html"), f' {name}="{value}"'


HTML = DocumentFormat(
    name="html",
    extensions=(".html", ".htm", ".xhtml"),
    read_document=_read,
    write_document=_write,
    passages=_passages,
    tag_rules=TagRules(
        _mended_rows,
        "Open each pair before closing it, not across another, and place each single tag once.",
        strict_singles=True,
    ),
)
