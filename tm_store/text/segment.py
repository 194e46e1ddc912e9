"""A segment: runs of text with the inline codes of its file format between them."""

import re
from dataclasses import dataclass, field
from typing import Literal, get_args

from tm_store.errors import BadSegmentError, SegmentTooLongError

MAX_SEGMENT_CHARS = 10_000
# Counted apart from the text, because one code from a word processor can hold kilobytes of markup.
MAX_MARKUP_CHARS = 100_000

CodeKind = Literal["open", "close", "standalone"]
WireSegment = str | list[str | dict[str, str]]

# UTF-8 cannot encode a lone surrogate, and PostgreSQL cannot store NUL.
UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Code:
    """An inline code. An open and its close share the id; `native` is the markup that it stands for."""

    id: str
    kind: CodeKind
    native: str
    #: TMX's `type`, such as "bold", which is all that some tools say of a code. It is only kept for export.
    type: str = field(default="", compare=False, repr=False)

    def to_wire(self) -> dict[str, str]:
        return {"code": self.id, "kind": self.kind, "native": self.native}

    @classmethod
    def from_wire(cls, value: object) -> "Code":
        if not isinstance(value, dict):
            raise BadSegmentError("Each part of a segment must be a string or a {code, kind, native} object.")
        code, kind, native = value.get("code"), value.get("kind"), value.get("native", "")
        if not isinstance(code, str) or not code:
            raise BadSegmentError("An inline code needs a non-empty string as its 'code'.")
        if kind is None or kind not in get_args(CodeKind):
            raise BadSegmentError("The 'kind' of an inline code must be open, close or standalone.")
        if not isinstance(native, str):
            raise BadSegmentError("The 'native' markup of an inline code must be a string.")
        return cls(code, kind, native)


@dataclass(frozen=True, slots=True)
class Segment:
    """Text runs and codes in reading order. Placeholders such as `%s` are text: see `placeholders`."""

    parts: tuple[str | Code, ...]

    def __post_init__(self) -> None:
        # One spelling for each segment, so that equality and hashing mean what they seem to.
        parts: list[str | Code] = []
        for part in self.parts:
            if isinstance(part, str) and parts and isinstance(parts[-1], str):
                parts[-1] += part
            elif part != "":
                parts.append(part)
        object.__setattr__(self, "parts", tuple(parts))

    @classmethod
    def of(cls, text: str) -> "Segment":
        segment = object.__new__(cls)  # One run needs no joining, and an import makes millions.
        object.__setattr__(segment, "parts", (text,) if text else ())
        return segment

    @property
    def plain(self) -> str | None:
        """The text, if there is some and there are no codes."""
        parts = self.parts
        return parts[0] if len(parts) == 1 and isinstance(parts[0], str) else None

    @property
    def text(self) -> str:
        """The runs, without the codes."""
        return "".join([part for part in self.parts if isinstance(part, str)])

    @property
    def codes(self) -> tuple[Code, ...]:
        return tuple([part for part in self.parts if isinstance(part, Code)])

    @property
    def native(self) -> str:
        """The runs with each code's markup in its place, for output that has no notion of codes."""
        return "".join([part if isinstance(part, str) else part.native for part in self.parts])

    @property
    def shape(self) -> tuple[str | tuple[CodeKind], ...]:
        """What an exact match must share: the text, and the position and kind of each code."""
        return tuple([part if isinstance(part, str) else (part.kind,) for part in self.parts])

    @property
    def blank(self) -> bool:
        """Whether it holds nothing but white space."""
        plain = self.plain
        return plain.isspace() if plain else not self.parts

    def check(self) -> None:
        """Raise `BadSegmentError` unless the segment can be stored and searched."""
        if (plain := self.plain) and len(plain) <= MAX_SEGMENT_CHARS and _storable(plain):
            return
        text, codes = self.text, self.codes
        _check_length(len(text) + len(codes))
        markup = "".join([code.id + code.native for code in codes])
        if len(markup) > MAX_MARKUP_CHARS:
            raise SegmentTooLongError(
                f"The segment's codes hold {len(markup):,} characters; the limit is {MAX_MARKUP_CHARS:,}."
            )
        if found := UNSTORABLE.search(text + markup):
            what = "a NUL character" if found[0] == "\x00" else "half of a surrogate pair"
            raise BadSegmentError(f"The segment holds {what} (U+{ord(found[0]):04X}), which is not text.")

    def to_wire(self) -> WireSegment:
        if not self.codes:
            return self.text
        return [part if isinstance(part, str) else part.to_wire() for part in self.parts]

    @classmethod
    def from_wire(cls, value: object) -> "Segment":
        """Read a segment that came from outside, and check it."""
        if isinstance(value, str):
            segment = cls.of(value)
        elif isinstance(value, list):
            _check_length(len(value))
            segment = cls(tuple(part if isinstance(part, str) else Code.from_wire(part) for part in value))
        else:
            raise BadSegmentError("A segment must be a string, or a list of strings and inline codes.")
        segment.check()
        return segment


def _storable(text: str) -> bool:
    """Several times faster than searching with `UNSTORABLE`."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return "\x00" not in text


def _check_length(length: int) -> None:
    if length > MAX_SEGMENT_CHARS:
        raise SegmentTooLongError(
            f"The segment has {length:,} characters; the limit is {MAX_SEGMENT_CHARS:,}. "
            "Split it into sentences."
        )
