"""ICU messages, such as `{n, plural, one {# file} other {# files}}`: where the frame is, and the words.

pyicumessageformat parses them. Its tree does not say where a branch lies, so this one comes from its tokens.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from pyicumessageformat import Parser

Span = tuple[int, int]

PLURAL_CATEGORIES = ("zero", "one", "two", "few", "many", "other")

# Angular allows a choice without `other`, so it is for the checks to say whether one is missing.
_PARSER = Parser({"require_other": False})
_CHOICE = re.compile(
    r"\{\s{0,40}+[^\s{},]{1,80}+\s{0,40}+,\s{0,40}+(?:plural|selectordinal|select)\s{0,40}+,"
)
_INTERPOLATION = re.compile(r"\{\{[^{}\n]{1,200}+\}\}")
_NO_OFFSET = re.compile(r"offset:\s?0(?=\s)")  # which the library cannot read
_QUOTED_OR_COUNT = re.compile(r"''|(?P<quoted>'[{}#](?:[^']|'')*+'?)|(?P<count>#)")


@dataclass
class Branch:
    """A whole message, or a branch without its braces. The space before its selector begins at `lead`."""

    selector: str
    lead: int
    start: int
    end: int
    choices: list["Choice"] = field(default_factory=list)

    @property
    def runs(self) -> list[Span]:
        """The text before, between and after its choices."""
        edges = [self.start, *(edge for c in self.choices for edge in (c.start, c.end)), self.end]
        return [*zip(edges[::2], edges[1::2], strict=True)]

    def all_choices(self, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], "Choice"]]:
        """Its choices at any depth, each after the selectors that lead to it."""
        for choice in self.choices:
            yield path, choice
            for branch in choice.branches:
                yield from branch.all_choices((*path, branch.selector))


@dataclass
class Choice:
    """A `plural`, `selectordinal` or `select`, with its braces."""

    start: int
    end: int
    name: str = ""
    type: str = ""
    offset: int = 0
    branches: list[Branch] = field(default_factory=list)

    @property
    def is_plural(self) -> bool:
        return self.type in ("plural", "selectordinal")

    def branch(self, selector: str) -> Branch | None:
        return next((branch for branch in self.branches if branch.selector == selector), None)


@dataclass
class Message:
    """A text with at least one choice. If it is malformed, it is read up to the offset `broken_at`."""

    root: Branch
    frame: list[Span] = field(default_factory=list)  # `{n, plural,`, `one {` and each `}`
    counts: dict[int, str] = field(default_factory=dict)  # the argument that each `#` stands for, by offset
    quoted: list[Span] = field(default_factory=list)  # what apostrophes make plain text of, as in '{'
    broken_at: int | None = None


def parse_message(text: str) -> Message | None:
    """The text as an ICU message, or None if it has no choice. The result is shared, so do not change it."""
    return _parse(text) if "{" in text and _CHOICE.search(text) else None


@lru_cache(maxsize=64)
def _parse(text: str) -> Message:
    message = _read(text)
    if message.broken_at is not None and "{{" in text:
        # Angular's `other {{{n}} files}` is no ICU, in which `other {{n}}` is a branch with an argument.
        angular = _read(_INTERPOLATION.sub(lambda found: "_" * len(found[0]), text))
        if angular.broken_at is None or angular.broken_at > message.broken_at:
            return angular
    return message


def _read(text: str) -> Message:
    tokens: list[dict[str, str]] = []
    message = Message(Branch("", 0, 0, len(text)))
    try:
        _PARSER.parse(_NO_OFFSET.sub(lambda found: " " * len(found[0]), text), tokens)
    except (SyntaxError, ValueError):
        message.broken_at = sum(len(token["text"]) for token in tokens)
    branches, arguments, end = [message.root], list[Choice](), 0
    selector: tuple[str, int] | None = None
    for token in tokens:
        kind, word = token["type"], token["text"]
        start, end = end, end + len(word)
        if kind in ("text", "hash"):
            _read_text(message, text, start, end, arguments)
        elif kind in ("name", "type"):
            setattr(arguments[-1], kind, word)
        elif kind == "number" and word[-1:].isdigit():
            arguments[-1].offset = int(word[:20])
        elif kind == "selector":
            selector = word, start
        elif word == "{" and selector:
            choice = arguments[-1]
            lead = choice.start + len(text[choice.start : selector[1]].rstrip())
            if not choice.branches:
                branches[-1].choices.append(choice)
                message.frame.append((choice.start, lead))
            choice.branches.append(Branch(selector[0], lead, end, len(text)))
            branches.append(choice.branches[-1])
            message.frame.append((selector[1], end))
            selector = None
        elif word == "{":
            arguments.append(Choice(start, len(text)))
        elif word == "}" and len(branches) > len(arguments):
            branches.pop().end = start
            message.frame.append((start, end))
        elif word == "}" and (choice := arguments.pop()).branches:
            choice.end = end
            message.frame.append((start, end))
    return message


def _read_text(message: Message, text: str, start: int, end: int, enclosing: list[Choice]) -> None:
    """Notes what is quoted, and each `#`. Some libraries fill one in even in a select inside the plural."""
    plural = next((choice for choice in reversed(enclosing) if choice.is_plural), None)
    for found in _QUOTED_OR_COUNT.finditer(text, start, end):
        if found["quoted"] and (plural or found[0][1] != "#"):
            message.quoted.append(found.span())
        elif found["count"] and plural:
            message.counts[found.start()] = plural.name
