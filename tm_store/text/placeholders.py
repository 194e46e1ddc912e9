"""Placeholders: the parts of a text that a program fills in or interprets, so that a target must keep them.

Every repetition in these patterns is bounded or possessive, which keeps the search linear in the text.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, cast

from tm_store.text import printf
from tm_store.text.icu import parse_message
from tm_store.text.literals import find_literals
from tm_store.text.pairing import pair_tags
from tm_store.text.segment import CodeKind
from tm_store.text.variables import PERCENT_VARIABLE, SHORTCODE, VARIABLE

Syntax = Literal["printf", "qt", "brace", "mustache", "variable", "icu", "html", "shortcode"]


@dataclass(frozen=True, slots=True)
class Placeholder:
    """`text` is the slice from `start` to `end`; `name` is what a tag shares with its partner, else empty."""

    start: int
    end: int
    text: str
    syntax: Syntax
    kind: CodeKind = "standalone"
    name: str = ""

    @property
    def is_tag(self) -> bool:
        return self.syntax in ("html", "shortcode")

    @property
    def arguments(self) -> list[printf.Argument]:
        """The arguments that it takes by position, as only C's printf does."""
        return printf.c_arguments(self.text)


_SYNTAXES = (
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
      | \{\ ?(?:                                                                   # Fluent
            (?:\$|-(?=[a-z]{2})|(?<=\ ))[A-Za-z_][\w.-]{0,80}+
          | (?:[A-Z]{2,20}+|-[a-z][\w-]{1,80}+)\([^{}()\n]{0,200}+\)
        )\ ?\}
    )
  | (?P<html>
        <(?P<slash>/)?(?P<element>[A-Za-z][A-Za-z0-9]{0,9}+)
        (?P<attributes>(?:
            \s{1,20}+[A-Za-z][\w:-]{0,40}+
            (?:\s?=\s?(?:"[^"<]{0,2000}+"|'[^'<]{0,2000}+'|[^\s"'<>]{1,2000}+))?
        ){0,20}+)
        \s{0,20}+(?P<empty>/)?>
    )
    """
)
# By whether `%name` is a variable.
_CANDIDATES = {
    named: re.compile(rf"(?=[%{{<$@:])(?:(?P<variable>{variable})|{_SYNTAXES})", re.VERBOSE)
    for named, variable in ((True, f"{VARIABLE}|{PERCENT_VARIABLE}"), (False, VARIABLE))
}
_SHORTCODE = re.compile(SHORTCODE, re.VERBOSE)
_TRIGGER = re.compile(r"[%{<$@:\[]")
_MAY_BE_DIRECTIVE = re.compile(r"%[sd]\w+")
_ONLY_A_VARIABLE = re.compile(r"`\W\w+`")
_URL = re.compile(r"(?:://|\bwww\.|\bmailto:)\S++")
_PERCENT_ESCAPE = re.compile(r"%(?=[0-9A-Fa-f]{2})")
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


def find_placeholders(text: str, percent_names: bool = True) -> list[Placeholder]:
    """The placeholders of `text`, in order and never overlapping.

    Without `percent_names` it is known to be for printf, to which `%size` is `%s` and the rest of a word.
    """
    if not _TRIGGER.search(text):
        return []
    taken = [*_icu_frame(text), *_shortcodes(text)]
    found: list[Placeholder] = []
    tags: list[re.Match[str]] = []
    previous_end = 0
    for match in _CANDIDATES[percent_names].finditer(_hide_lookalikes(text, taken)):
        (start, end), syntax = match.span(), cast(Syntax, match.lastgroup)
        if syntax == "html":
            tags.append(match)
        elif syntax != "printf" or start == previous_end or not _is_percentage(text, start, end):
            found.append(Placeholder(start, end, text[start:end], syntax))
        previous_end = end
    if variables := [p for p in found if p.syntax == "variable"]:
        ambiguous = percent_names and any(_MAY_BE_DIRECTIVE.fullmatch(p.text) for p in variables)
        if ambiguous and any(p.arguments for p in found):
            return find_placeholders(text, percent_names=False)
        copied = _inside_literals(text)
        found = [p for p in found if p.syntax != "variable" or p.start not in copied]
    return [*_outermost([*found, *taken, *_real_tags(text, tags)])] if tags or taken else found


def is_date_format(placeholders: Iterable[Placeholder]) -> bool:
    """Whether they are the fields of a date, which each language chooses and orders for itself."""
    texts = [placeholder.text for placeholder in placeholders]
    return any(map(_DATE_FIELD.fullmatch, texts)) and "%s" not in texts


def _is_percentage(text: str, start: int, end: int) -> bool:
    """A number's percent sign that runs into a word, as in "50%off" or the German "100%ig"."""
    return text[start - 1].isdigit() and text[end - 1].islower() and text[end : end + 1].isalpha()


def _icu_frame(text: str) -> list[Placeholder]:
    """All of an ICU message's choices but the words of their branches, which are translated."""
    if not (message := parse_message(text)):
        return []
    closed = [(start, end) for start, end in message.quoted if text[end - 1] == "'"]
    spans = [*message.frame, *closed, *((at, at + 1) for at in message.counts)]
    return [Placeholder(start, end, text[start:end], "icu") for start, end in spans]


def _outermost(found: list[Placeholder]) -> Iterator[Placeholder]:
    """In order, and without those that lie inside another, as the `#` of `<a href="#top">` may."""
    end = 0
    for placeholder in sorted(found, key=lambda placeholder: placeholder.start):
        if placeholder.start >= end:
            end = placeholder.end
            yield placeholder


def _hide_lookalikes(text: str, taken: list[Placeholder]) -> str:
    """Blank out what is `taken`, and the signs that only seem to start a placeholder. Offsets do not move."""
    if "%" in text:
        text = _URL.sub(lambda url: _PERCENT_ESCAPE.sub("_", url[0]), text)
    if taken:
        characters = list(text)
        for placeholder in taken:
            characters[placeholder.start : placeholder.end] = " " * len(placeholder.text)
        text = "".join(characters)
    return text


def _inside_literals(text: str) -> set[int]:
    """The offsets within URLs and code spans, which are copied whole with any variable in them."""
    literals = (literal for literal in find_literals(text) if not _ONLY_A_VARIABLE.fullmatch(literal[0]))
    return {at for literal in literals for at in range(*literal.span())}


def _shortcodes(text: str) -> Iterator[Placeholder]:
    """Tell `[b]bold[/b]` and `[gallery id="1"]` from `[sic]`, `[NAME=VALUE]` and a log's `[job pid=%d]`."""
    if "[" not in text:
        return
    codes = [*_SHORTCODE.finditer(text)]
    spelt = [(_spelt_kind(code), code["element"].lower()) for code in codes]
    closed = pair_tags(spelt)
    for at, (code, (kind, name)) in enumerate(zip(codes, spelt, strict=True)):
        if kind != "open" or at in closed:
            yield Placeholder(*code.span(), code[0], "shortcode", kind, f"[{name}]")
        elif code["attributes"] and "%" not in code[0]:
            yield Placeholder(*code.span(), code[0], "shortcode", "standalone", f"[{name}]")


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
