"""A gettext catalogue: its grammar, its header, its languages and its plural forms."""

import codecs
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, lru_cache
from gettext import c2py
from pathlib import Path
from typing import NamedTuple

from babel import Locale, localedata
from babel.messages.plurals import DEFAULT_PLURAL, PLURALS

from tm_store.errors import BadFileError, BadLanguageError
from tm_store.formats.base import read_bytes
from tm_store.formats.textfile import TextFile
from tm_store.text.languages import normalise_language, primary_subtag

# The grammar of a PO file. Every part keeps its place in the text, so that it alone can be replaced.


_STRING = r'"((?:[^"\\\r\n]++|\\.|\\\r?\n)*+)"'
_TOKEN = re.compile(
    rf"""[\s\ufeff\x1a]*+(?:
        (?P<comment>\#[^\r\n]*+)
      | (?P<keyword>msgctxt|msgid_plural|msgid|msgstr|domain)(?:\s*+\[\s*+(?P<form>[0-9]{{1,3}})\s*+\])?
        (?P<strings>(?:\s*+{_STRING})++)
      | (?P<stray>\S[^\r\n]{{0,40}})
      | \Z
    )""",
    re.VERBOSE,
)
_STRINGS = re.compile(_STRING)
_OBSOLETE_ID = re.compile(r"#~\s*msgid\b")
_ESCAPE = re.compile(r"\\(?:([0-7]{1,3})|x([0-9A-Fa-f]{1,2})|\r?\n|(.))")
_ESCAPED_BYTES = re.compile("[\udc80-\udcff]+")
_CONTROLS = dict(zip('abfnrtv"\\', '\a\b\f\n\r\t\v"\\', strict=True))
_ESCAPES = {code: f"\\{code:03o}" for code in range(32)} | {ord(c): f"\\{e}" for e, c in _CONTROLS.items()}
_WIDTH = 77  # gettext's 79 columns, less the quotes


class GrammarError(Exception):
    def __init__(self, line: int, reason: str) -> None:
        super().__init__(reason)
        self.line = line


class Piece(NamedTuple):
    """A comment, or the value of a keyword, and where it is in the file, keyword and all."""

    text: str
    start: int = 0
    end: int = 0


@dataclass(slots=True)
class Message:
    line: int = 0  # of the msgid
    start: int = -1  # of the first keyword
    comments: list[Piece] = field(default_factory=list)
    context: str | None = None
    source: str = ""
    plural: str | None = None
    targets: list[Piece] = field(default_factory=list)
    obsolete: bool = False

    @property
    def flags(self) -> list[str]:
        return [flag for line in self.comments if line.text.startswith("#,") for flag in flags_of(line.text)]

    @property
    def is_header(self) -> bool:
        return not self.source and self.context is None and self.plural is None and not self.obsolete


def flags_of(comment: str) -> list[str]:
    return [flag.strip() for flag in comment[2:].split(",") if flag.strip()]


def parse(text: str, encoding: str) -> Iterator[Message]:
    """Each entry. `encoding` is that of the bytes which octal and hexadecimal escapes stand for."""
    line_end = "\n" if "\n" in text else "\r"
    message, line, counted = Message(), 1, 0
    for token in _TOKEN.finditer(text):
        comment, keyword, stray = token.group("comment", "keyword", "stray")
        if not (comment or keyword or stray):
            break
        start = token.start("comment" if comment else "keyword" if keyword else "stray")
        line, counted = line + text.count(line_end, counted, start), start
        if stray:
            raise GrammarError(line, f"{stray!r} is not a comment, or a keyword with a text in quotes.")
        if message.targets and keyword != "msgstr":
            yield message
            message = Message()
        if comment and comment.startswith("#~"):
            message.comments.clear()  # They were the obsolete entry's.
            if _OBSOLETE_ID.match(comment):
                yield Message(line, obsolete=True)
        elif comment:
            message.comments.append(Piece(comment, start, token.end()))
        elif keyword != "domain":
            value = _unescape(token["strings"], encoding, line)
            _add(message, keyword, token["form"], Piece(value, start, token.end()), line)
    if message.targets:
        yield message
    elif message.start >= 0:
        raise GrammarError(line, "The file ends before the last entry's msgstr.")


def _add(message: Message, keyword: str, form: str | None, value: Piece, line: int) -> None:
    if keyword == "msgctxt" and message.start < 0:
        message.context = value.text
    elif keyword == "msgid" and not message.line:
        message.source, message.line = value.text, line
    elif keyword == "msgid_plural" and message.line and message.plural is None:
        message.plural = value.text
    elif keyword == "msgstr" and message.line:
        if int(form or 0) != len(message.targets) or (message.targets and message.plural is None):
            raise GrammarError(line, "This msgstr is repeated, or its plural form is out of order.")
        message.targets.append(value)
    else:
        missing = "msgstr" if message.line else "msgid"
        raise GrammarError(line, f"There is no {missing} before this {keyword}.")
    if message.start < 0:
        message.start = value.start


def _unescape(strings: str, encoding: str, line: int) -> str:
    text = "".join([_ESCAPE.sub(_character, s) if "\\" in s else s for s in _STRINGS.findall(strings)])
    try:
        return _ESCAPED_BYTES.sub(
            lambda run: run[0].encode("ascii", "surrogateescape").decode(encoding), text
        )
    except UnicodeError as error:
        raise GrammarError(line, f"The escaped bytes are not valid {encoding.upper()}.") from error


def _character(escape: re.Match[str]) -> str:
    octal, hexadecimal, letter = escape.groups()
    if octal or hexadecimal:
        byte = int(octal, 8) & 0xFF if octal else int(hexadecimal, 16)
        return chr(byte if byte < 0x80 else 0xDC00 + byte)
    return _CONTROLS.get(letter, letter if letter in "'?" else escape[0]) if letter else ""


def quoted(text: str) -> str:
    return f'"{text.translate(_ESCAPES)}"'


def spell(keyword: str, text: str, wrap: bool) -> list[str]:
    """The lines of a keyword and its value, broken as gettext breaks them."""
    lines = re.findall(r"[^\n]*\n|[^\n]+", text)
    if len(lines) < 2 and (not wrap or len(keyword) + len(quoted(text)) <= _WIDTH + 1):
        return [f"{keyword} {quoted(text)}"]
    if wrap:
        fitting = rf"(?s).{{1,{_WIDTH}}}\Z|.{{1,{_WIDTH - 1}}} |[^ ]+ ?| "
        lines = [piece for line in lines for piece in re.findall(fitting, line)]
    return [f'{keyword} ""', *map(quoted, lines)]


# A PO file decoded and parsed, and the fields of a catalogue's header.


#: By name in lower case.
Header = dict[str, str]

MO_BYTE_ORDERS = {b"\xde\x12\x04\x95": "<", b"\x95\x04\x12\xde": ">"}
_CONTENT_TYPE = re.compile(rb"(?i)(?:\"|\\n|\n|\A)content-type:[^\n]{0,80}?charset *= *([\w.:-]+)")
_DOUBLE_BYTE = ("big5", "cp9", "euc", "gb", "johab", "shift")


@dataclass(frozen=True)
class Catalogue:
    original: bytes
    text: str
    encoding: str
    header_message: Message | None
    header: Header
    messages: list[Message]  # all but the header


def open_catalogue(path: Path, encoding: str | None) -> Catalogue:
    original = read_bytes(path)
    if original[:4] in MO_BYTE_ORDERS:
        raise BadFileError(f"{path} is a compiled catalogue. Name it .mo to import it.")
    file = TextFile(path, encoding or declared_encoding(original))
    text, encoding = file.text(), file.encoding
    try:
        messages = list(parse(text, encoding))
    except GrammarError as error:
        raise file.error(error.line, str(error)) from error
    first = next((message for message in messages if message.is_header), None)
    header = parse_header(first.targets[0].text) if first else {}
    return Catalogue(original, text, encoding, first, header, [m for m in messages if not m.is_header])


def declared_encoding(content: bytes) -> str | None:
    """The header's charset, unless it is a template's placeholder, or left over from before a conversion."""
    found = _CONTENT_TYPE.search(content)
    name = codec_name(found[1].decode()) if found else None
    if name is None or name.startswith(("ascii", "utf-16", "utf-32")):
        return None
    if not content.isascii() and not name.startswith(_DOUBLE_BYTE):
        with suppress(UnicodeError):
            content.decode()  # Text in a code page is as good as never valid UTF-8.
            return "utf-8"
    return name


def codec_name(charset: str) -> str | None:
    """Python's name for a charset in which a PO file can be written."""
    with suppress(LookupError, ValueError):
        if b'msgid "\\n+"'.decode(charset) == 'msgid "\\n+"':
            return codecs.lookup(charset).name
    return None


def parse_header(text: str) -> Header:
    fields = (line.partition(":") for line in reversed(text.split("\n")))
    return {name.strip().lower(): value.strip() for name, _, value in fields}


# Which languages a catalogue is in, from the many ways in which gettext's users say so.


USUAL_SOURCE = "en"

_MODIFIERS = {
    "latin": "Latn",
    "latn": "Latn",
    "iqtelif": "Latn",
    "ijekavianlatin": "Latn",
    "cyrillic": "Cyrl",
    "cyrl": "Cyrl",
    "devanagari": "Deva",
    "arabic": "Arab",
    "shaw": "Shaw",
    "hans": "Hans",
    "hant": "Hant",
}
_TEAM_NAMES = {
    "brazilian portuguese": "pt-BR",
    "portuguese brazil": "pt-BR",
    "castellano": "es",
    "chinese simplified": "zh-Hans",
    "chinese traditional": "zh-Hant",
    "chinese china": "zh-CN",
    "chinese taiwan": "zh-TW",
    "chinese hong kong": "zh-HK",
    "serbian latin": "sr-Latn",
}
# A language's name for itself costs a file to load, so only these are known by it.
_WIDESPREAD = "ar bg ca cs da de el es fi fr he hu it ja ko nl pl pt ro ru sk sv tr uk vi"
_LOCALE = r"[a-z]{2}(?:[_-](?:[A-Z]{2}|[A-Z][a-z]{3}))?(?:@[a-z]+)?"
_NAME_ENDING = re.compile(rf"(?<![._-][a-z]{{2}})[._-]({_LOCALE}|[A-Z]{{2}})$")


def source_language(header: Header) -> str | None:
    return _tag(header.get("x-source-language", ""))


def target_language(header: Header, path: Path, guess: bool) -> str | None:
    """The language of the translations, by the header or the path.

    With `guess`, a name such as `manual-it.po` counts too, which is too weak to contradict the user.
    """
    poedit = header.get("x-poedit-language", "")
    ending = _NAME_ENDING.search(path.stem) if guess else None
    folder = path.absolute().parent
    return (
        _tag(header.get("language", ""))
        or _named(header.get("language", ""))
        or _named(f"{poedit} {header.get('x-poedit-country', '')}")
        or (_known(folder.parent.name) if folder.name == "LC_MESSAGES" else None)
        or (_known(path.stem) if re.fullmatch(_LOCALE, path.stem, re.I) else None)
        or _team_language(header.get("language-team", ""))
        or (_known(ending[1]) if ending else None)
    )


def is_for_another(header: Header, language: str) -> bool:
    """Whether the header names a different language, as a template does that is labelled English."""
    stated = _tag(header.get("language", ""))
    return stated is not None and primary_subtag(stated) != primary_subtag(language)


def gettext_locale(tag: str) -> str:
    """`pt-BR` is `pt_BR`, and `sr-Latn` is `sr@latin`."""
    for script, modifier in (("-Latn", "@latin"), ("-Cyrl", "@cyrillic")):
        if script in tag:
            tag = tag.replace(script, "") + modifier
    return tag.replace("-", "_")


def _tag(locale: str) -> str | None:
    name, _, modifier = locale.partition("@")
    language, *rest = re.split("[_-]", name.partition(".")[0])
    script = _MODIFIERS.get(modifier.lower())
    with suppress(BadLanguageError):
        tag = normalise_language("-".join([language, script, *rest] if script else [language, *rest]))
        return None if language.lower() in ("ll", "und", "xx") else tag
    return None


def _known(locale: str) -> str | None:
    tag = _tag(locale)
    return tag if tag and localedata.exists(primary_subtag(tag)) else None


def _team_language(team: str) -> str | None:
    language = _named(re.split("<|https?:", team)[0])
    # A template's team is often "English", which says nothing of the translations.
    return None if language == USUAL_SOURCE else language


def _named(name: str) -> str | None:
    words = re.findall(r"\w+", name.casefold())
    if not words or words[0] in ("language", "none"):
        return None
    names = _english_names()
    return names.get(" ".join(words)) or names.get(words[0]) or _own_names().get(words[0])


@cache
def _english_names() -> dict[str, str]:
    names = Locale("en").languages.items()
    return {name.casefold(): normalise_language(code) for code, name in names if _known(code)} | _TEAM_NAMES


@cache
def _own_names() -> dict[str, str]:
    return {Locale(code).languages[code].casefold(): code for code in _WIDESPREAD.split()}


# How many plural forms a catalogue has, and which numbers each is for.


MAX_FORMS = 20

_FIELD = re.compile(r"nplurals\s*=\s*([0-9]{1,2})\s*;\s*plural\s*=([^;]+)")
_SHOWN = 6
# msgfmt tries the numbers to 1000, and lets a form leave its number out if it serves fewer than five of them.
_TRIED = range(1001)
_FEW = 5


@dataclass(frozen=True)
class PluralRule:
    field: str  # the value of Plural-Forms
    numbers: Sequence[Sequence[int]]  # by form

    @property
    def count(self) -> int:
        return len(self.numbers)

    def is_singular(self, form: int) -> bool:
        return self.count > 1 and 1 in self.numbers[form]

    def serves_many(self, form: int) -> bool:
        return len(self.numbers[form]) >= _FEW

    def describe(self, form: int) -> str:
        numbers = self.numbers[form]
        if self.count == 1:
            return "The only plural form, for every number."
        shown = ", ".join(map(str, numbers[:_SHOWN])) + ("…" if len(numbers) > _SHOWN else ".")
        served = f"n = {shown}" if numbers else "fractions or very large numbers."
        return f"Plural form {form + 1} of {self.count}, for {served}"


@lru_cache(maxsize=64)
def stated_rule(field: str) -> PluralRule | None:
    """The rule in a value of Plural-Forms, or None if gettext could not use it."""
    found = _FIELD.search(field)
    if found is None or not 0 < int(found[1]) <= MAX_FORMS:
        return None
    numbers: dict[int, list[int]] = {form: [] for form in range(int(found[1]))}
    try:
        form_of = c2py(found[2].strip())  # It accepts only arithmetic on n, of bounded length and depth.
        for number in _TRIED:
            numbers[form_of(number)].append(number)
    except (ValueError, SyntaxError, ArithmeticError, KeyError):
        return None
    return PluralRule(f"nplurals={int(found[1])}; plural={found[2].strip()};", list(numbers.values()))


def plural_rule(header: Header, language: str | None) -> PluralRule:
    """The header's rule, or else the language's, or else English's."""
    field = "" if language and is_for_another(header, language) else header.get("plural-forms", "")
    return stated_rule(field) or _usual_rule(language or "en")


def _usual_rule(language: str) -> PluralRule:
    usual = PLURALS.get(language.replace("-", "_")) or PLURALS.get(primary_subtag(language))
    rule = stated_rule("nplurals={}; plural={};".format(*usual or DEFAULT_PLURAL))
    if rule and rule.count == 3 and not rule.numbers[1]:
        # Unicode gives the Romance languages a form for round millions, which gettext's catalogues lack.
        rule = stated_rule(f"nplurals=2; plural=(n {'>' if 0 in rule.numbers[0] else '!='} 1);")
    assert rule is not None, "Babel's rules are valid."
    return rule
