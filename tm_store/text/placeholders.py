"""Placeholders: the parts of a text that a program fills in or interprets, so that a target must keep them.

Every repetition in these patterns is bounded or possessive, which keeps the search linear in the text.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from tm_store.text import printf
from tm_store.text.pairing import pair_tags
from tm_store.text.segment import CodeKind

Syntax = Literal["printf", "qt", "brace", "mustache", "html"]


@dataclass(frozen=True, slots=True)
class Placeholder:
    """`text` is the slice from `start` to `end`; `name` is an HTML tag's name in lower case, else empty."""

    start: int
    end: int
    text: str
    syntax: Syntax
    kind: CodeKind = "standalone"
    name: str = ""

    @property
    def arguments(self) -> list[printf.Argument]:
        """The arguments that it takes by position, as only C's printf does."""
        return printf.c_arguments(self.text)


_CANDIDATE = re.compile(
    r"""
    (?P<printf>
        %%
      | %[A-Z][A-Z_]{2,40}+[0-9]{0,2}+(?:%(?![\w%]))?      # LibreOffice: %PRODUCTNAME, %NAME%
      | (?!%L[1-9]|%[1-9](?:[A-Za-z]{2}(?<!l[diux])|x%|[^\W_0-9cdfilosuxX]))   # Qt: %L1, %1px, %1x%2
        (?!%-[a-z]{3})                                     # prose: "%-formatting"
    """
    + printf.IN_TEXT.pattern
    + r"""
    )
  | (?P<qt>%L?[1-9][0-9]?+(?![0-9]))
  | (?P<mustache>\{\{\{[^{}\n]{1,200}+\}\}\}|\{\{[^{}\n]{1,200}+\}\})
  | (?P<brace>
        \$?\{
        (?:\w{1,80}+(?:[.-]\w{1,80}+|\[\w{1,80}+\]){0,8}+)?
        (?:![rsa])?
        (?:
            :(?:[^{}\s]|\{\w{0,40}+\}){0,40}+                                      # format specification
          | ,\ ?(?:number|date|time|duration|ordinal|spellout)(?:,[^{}]{1,60}+)?   # simple ICU argument
        )?
        \}
    )
  | (?P<html>
        <(?P<slash>/)?(?P<element>[A-Za-z][A-Za-z0-9]{0,9}+)
        (?P<attributes>(?:
            \s{1,20}+[A-Za-z][\w:-]{0,40}+
            (?:\s?=\s?(?:"[^"<]{0,2000}+"|'[^'<]{0,2000}+'|[^\s"'<>]{1,2000}+))?
        ){0,20}+)
        \s{0,20}+(?P<empty>/)?>
    )
    """,
    re.VERBOSE,
)
_TRIGGER = re.compile(r"[%{<]")
_URL = re.compile(r"(?:://|\bwww\.|\bmailto:)\S++")
_PERCENT_ESCAPE = re.compile(r"%(?=[0-9A-Fa-f]{2})")
_BRACE = re.compile(r"(?P<choice>\{\s{0,20}+\w{1,80}+\s?,\s{0,20}+(?:plural|select|selectordinal)\s?,)|[{}]")
# Letters that only strftime has.
_DATE_FIELD = re.compile(r"%[-_^0]?[YyHIMSbBaAkl]")

#: The tags of OmegaT and Okapi, such as `<g1>` and `<x2/>`.
LETTER_CODE = r"</?(?!h[1-6]>)[a-z]{1,2}[0-9]{1,4}/?>"
ANY_TAG = r"""</?[A-Za-z](?:[^<>"']|"[^"<]*+"|'[^'<]*+')*+>"""
#: What other tools hide although it may be prose: any XML, an entity, and Ruby, shell and reST syntax.
POSSIBLE_PLACEHOLDER = re.compile(
    rf"(?P<code>{LETTER_CODE})|(?P<tag>{ANY_TAG})|&#?\w{{1,30}};|%\{{\w{{1,80}}\}}|%<\w{{1,80}}>[a-z]"
    r"|\$[A-Za-z_]\w{0,80}|:[a-z:]{1,30}:`[^`]{1,200}`"
)

_VOID_TAG = re.compile("area|base|br|col|embed|hr|img|input|link|meta|param|source|track|wbr")
# Nobody names a command's argument after these, so they are tags even with no partner or attribute.
_UNMISTAKABLE_TAG = re.compile(
    "blockquote|br|dd|div|dl|dt|em|h[1-6]|hr|html|img|li|nobr|ol|p|qt|span|strong|tbody|td|tfoot|th|thead|"
    "tr|tt|ul|wbr"
)
_TAG = re.compile(
    f"{_VOID_TAG.pattern}|{_UNMISTAKABLE_TAG.pattern}|"
    "a|abbr|address|article|aside|audio|b|bdi|bdo|big|body|button|caption|center|cite|code|colgroup|del|"
    "details|dfn|fieldset|figcaption|figure|font|footer|form|head|header|i|iframe|ins|kbd|label|legend|main|"
    "mark|markup|nav|noscript|object|optgroup|option|pre|q|rp|rt|ruby|s|samp|script|section|select|small|"
    "strike|style|sub|summary|sup|table|textarea|time|title|u|var|video"
)


def find_placeholders(text: str) -> list[Placeholder]:
    """The placeholders of `text`, in order and never overlapping."""
    if not _TRIGGER.search(text):
        return []
    found: list[Placeholder] = []
    tags: list[re.Match[str]] = []
    previous_end = 0
    for match in _CANDIDATE.finditer(_hide_lookalikes(text)):
        start, end = match.span()
        if match["html"]:
            tags.append(match)
        elif not match["printf"]:
            syntax: Syntax = "mustache" if match["mustache"] else "brace" if match["brace"] else "qt"
            found.append(Placeholder(start, end, text[start:end], syntax))
        elif start == previous_end or not _is_percentage(text, start, end):
            found.append(Placeholder(start, end, text[start:end], "printf"))
        previous_end = end
    if tags:
        found.extend(_real_tags(text, tags))
        found.sort(key=lambda placeholder: placeholder.start)
    return found


def is_date_format(placeholders: Iterable[Placeholder]) -> bool:
    """Whether they are the fields of a date, which each language chooses and orders for itself."""
    texts = [placeholder.text for placeholder in placeholders]
    return any(map(_DATE_FIELD.fullmatch, texts)) and "%s" not in texts


def _is_percentage(text: str, start: int, end: int) -> bool:
    """A number's percent sign that runs into a word, as in "50%off" or the German "100%ig"."""
    return text[start - 1].isdigit() and text[end - 1].islower() and text[end : end + 1].isalpha()


def _hide_lookalikes(text: str) -> str:
    """Blank out the signs that only seem to start a placeholder. Offsets do not move."""
    if "%" in text:
        text = _URL.sub(lambda url: _PERCENT_ESCAPE.sub("_", url[0]), text)
    if "plural" in text or "select" in text:
        characters = list(text)
        for offset in _branch_braces(text):
            characters[offset] = " "
        text = "".join(characters)
    return text


def _branch_braces(text: str) -> Iterator[int]:
    """Offsets of the braces of ICU plurals and selects and of their branches, whose text is translated."""
    nesting: list[Literal["choice", "branch", "argument"]] = []
    for brace in _BRACE.finditer(text):
        if brace[0] == "}":
            if nesting and nesting.pop() != "argument":
                yield brace.start()
        elif nesting and nesting[-1] == "choice":
            nesting.append("branch")
            yield brace.start()
        else:
            nesting.append("choice" if brace["choice"] else "argument")


def _real_tags(text: str, candidates: list[re.Match[str]]) -> Iterator[Placeholder]:
    """Tell markup from `<option>` in a usage line or the target in :ref:`label <table>`."""
    tags = [tag for tag in candidates if _TAG.fullmatch(tag["element"].lower())]
    spelt = [(_spelt_kind(tag), tag["element"].lower()) for tag in tags]
    closed = pair_tags(spelt)
    for at, (tag, (kind, name)) in enumerate(zip(tags, spelt, strict=True)):
        if kind != "open" or at in closed or "=" in tag["attributes"] or _is_tag_by_itself(name, tag):
            start, end = tag.span()
            kind = "standalone" if _VOID_TAG.fullmatch(name) else kind
            yield Placeholder(start, end, text[start:end], "html", kind, name)


def _spelt_kind(tag: re.Match[str]) -> CodeKind:
    return "close" if tag["slash"] else "standalone" if tag["empty"] else "open"


def _is_tag_by_itself(name: str, tag: re.Match[str]) -> bool:
    following = tag.string[tag.end() : tag.end() + 1]
    if tag["attributes"] or (following == "`" and tag.string[tag.start() - 1 : tag.start()].isspace()):
        return False
    # "<b>Note" opens bold text that a later segment closes; "<a> <b>" are two arguments.
    return bool(_UNMISTAKABLE_TAG.fullmatch(name)) or (name in ("b", "i", "u") and following.isalnum())
