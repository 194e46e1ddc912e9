"""A CAT tool's text, read as runs of words and the marks that must come back as they were sent."""

import html
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from tm_store.placeholders import find_placeholders
from tm_store.segment import Code, CodeKind, Segment

#: Every dialect has Weblate's wildcards and the letter codes of OmegaT and Okapi.
Dialect = Literal["plain", "trados", "html"]

LETTER_CODE = r"</?(?!h[1-6]>)[a-z]{1,2}[0-9]{1,4}/?>"
TAG = r"""</?[A-Za-z](?:[^<>"']|"[^"<]*+"|'[^'<]*+')*+>"""

_COMMON = rf"(?P<wildcard>\[X[0-9]{{1,6}}X\])|(?P<code>{LETTER_CODE})"
_MARKS: dict[Dialect, re.Pattern[str]] = {
    "plain": re.compile(_COMMON),
    "trados": re.compile(rf"{_COMMON}| ?\b(?P<word>PLACEHOLDER|TAGPAIRSTART|TAGPAIREND)\b ?"),
    "html": re.compile(rf"{_COMMON}|(?P<tag>{TAG}|<![^<>]*+>)"),
}
_WORDS: dict[str, CodeKind] = {"PLACEHOLDER": "standalone", "TAGPAIRSTART": "open", "TAGPAIREND": "close"}
_LONE_TAG = re.compile(r"<(?:!|(?:br|hr|img|input|wbr)\b)|.*/>\Z", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True, eq=False)
class Mark:
    """A `wildcard` hides a code of any kind, and a `code` one of its own. The others show what they are."""

    text: str
    kind: CodeKind
    sort: Literal["wildcard", "code", "tag", "placeholder"]
    inline: bool = True  # False if the model knows it as text, as it does `%s`


def tag_kind(tag: str) -> CodeKind:
    return "close" if tag.startswith("</") else "standalone" if _LONE_TAG.match(tag) else "open"


def partners(kinds: Iterable[CodeKind]) -> dict[int, int]:
    """The position of each close that has an open, by the position of that."""
    found, unclosed = {}, []
    for at, kind in enumerate(kinds):
        if kind == "open":
            unclosed.append(at)
        elif kind == "close" and unclosed:
            found[unclosed.pop()] = at
    return found


class Text:
    """Read when first used, which is on a worker's thread and not the server's own."""

    def __init__(self, sent: str, dialect: Dialect = "plain") -> None:
        Segment.of(sent).check()
        self.sent, self.dialect = sent, dialect

    @cached_property
    def parts(self) -> list[str | Mark]:
        return [part for part in self._read() if part]

    @cached_property
    def marks(self) -> list[Mark]:
        return [part for part in self.parts if isinstance(part, Mark)]

    @cached_property
    def words(self) -> str:
        return "".join(part for part in self.parts if isinstance(part, str))

    @property
    def has_trados_markers(self) -> bool:
        return any(mark.text in _WORDS for mark in self.marks)

    @cached_property
    def codes(self) -> dict[Mark, Code]:
        """A code for each inline mark. Ids go by the mark's text, so that a target's agree with these."""
        inline, seen, ids = [mark for mark in self.marks if mark.inline], Counter[str](), []
        for mark in inline:
            seen[mark.text] += 1
            ids.append(f"{mark.text[:40]}{seen[mark.text]}")
        for opening, closing in partners(mark.kind for mark in inline).items():
            ids[closing] = ids[opening]
        return {mark: Code(id, mark.kind, mark.text) for mark, id in zip(inline, ids, strict=True)}

    def segment(self, stand_ins: dict[Mark, str | Code] | None = None) -> Segment:
        known = self.codes | (stand_ins or {})
        return Segment(tuple(p if isinstance(p, str) else known.get(p, p.text) for p in self.parts))

    def write(self, parts: Iterable[str | Mark]) -> str:
        """A target, in this text's dialect."""
        written: list[str] = []
        after_word = False
        for part in filter(None, parts):
            text = part.text if isinstance(part, Mark) else self._escaped(part)
            is_word = isinstance(part, Mark) and text in _WORDS
            # Trados finds its markers as whole words, and would keep any other padding in the target.
            if (is_word or after_word) and written and _joins(written[-1], text):
                written.append(" ")
            written.append(text)
            after_word = is_word
        return "".join(written)

    def _escaped(self, run: str) -> str:
        # A memory may hold either `&` or `&amp;`.
        return html.escape(html.unescape(run), quote=False) if self.dialect == "html" else run

    def _read(self) -> Iterator[str | Mark]:
        done = 0
        for found in _MARKS[self.dialect].finditer(self.sent):
            start, end = found.span()
            if found.lastgroup == "word":
                mark = Mark(found["word"], _WORDS[found["word"]], "code")
                # Between two words, a single space is more likely the text's own than padding.
                start += mark.kind != "close" and self.sent[start - 1 : start].isalnum()
                end -= mark.kind != "open" and self.sent[end : end + 1].isalnum()
            elif found.lastgroup == "wildcard":
                mark = Mark(found[0], "standalone", "wildcard")
            else:
                mark = Mark(found[0], tag_kind(found[0]), "code" if found["code"] else "tag")
            yield from self._run(self.sent[done:start])
            yield mark
            done = end
        yield from self._run(self.sent[done:])

    def _run(self, run: str) -> Iterator[str | Mark]:
        run, done = html.unescape(run) if self.dialect == "html" else run, 0
        for found in find_placeholders(run):
            if found.syntax != "html" or self.dialect != "html":  # There it was escaped, and is text.
                yield run[done : found.start]
                yield Mark(found.text, found.kind, "tag" if found.syntax == "html" else "placeholder", False)
                done = found.end
        yield run[done:]


def _joins(before: str, after: str) -> bool:
    return bool(re.fullmatch(r"\w\w", before[-1:] + after[:1]))
