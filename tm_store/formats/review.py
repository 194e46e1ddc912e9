"""What a review leaves on a row: a decision about its target, and comments."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from hashlib import blake2s
from typing import Literal

from tm_store.text.segment import Code, Segment
from tm_store.text.unit import MAX_NAME_CHARS

MAX_COMMENT_CHARS = 2_000
MAX_COMMENTS = 100  # on one row

Decision = Literal["approved", "rejected"]

_SPELLINGS = {"open": "⟦{}⟧", "close": "⟦/{}⟧", "standalone": "⟦{}/⟧"}
_UNPORTABLE = re.compile("[\x00-\x08\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_NUMBERED = re.compile(r"(?P<noun>Segment|Block) (?P<place>[0-9]{1,6}): (?=\S)")


@dataclass(frozen=True, slots=True)
class Comment:
    text: str
    author: str | None = None
    date: datetime | None = field(default=None, compare=False)  # XLIFF's own notes have none.
    #: Whether the document's file came with it. Such a comment stays in the file.
    in_file: bool = field(default=False, compare=False)

    @classmethod
    def of(cls, text: str, author: str | None, date: datetime | None, in_file: bool = False) -> "Comment":
        """Within the limits, and in characters that every file can hold."""
        name = " ".join(portable(author or "").split())[:MAX_NAME_CHARS]
        return cls(portable(text)[:MAX_COMMENT_CHARS], name or None, date, in_file)

    def repeats(self, other: "Comment") -> bool:
        """Whether it is the other one, back from a tool that may have lost its author or its layout."""
        same_author = self.author == other.author or None in (self.author, other.author)
        return same_author and self.text.split() == other.text.split()


@dataclass(frozen=True, slots=True)
class Review:
    #: It counts only while the row has the text that it was about: see `Row.stage`.
    decision: Decision | None = None
    about: str = ""  # the fingerprint of that text
    comments: tuple[Comment, ...] = ()
    # No file has a place for the rest.
    reviewer: str | None = None
    #: The target as its translator left it, once that has been changed or rejected.
    translated: Segment | None = None
    translator: str | None = None
    #: Fingerprints of targets that the row once had, by which a file that is out of date is known.
    earlier: tuple[str, ...] = ()

    @classmethod
    def of(cls, decision: Decision | None, target: Segment, comments: Sequence[Comment] = ()) -> "Review":
        if not (decision or comments):
            return UNREVIEWED
        about = fingerprint(spelled(target)) if decision else ""
        return cls(decision, about, tuple(comments[:MAX_COMMENTS]))


UNREVIEWED = Review()


def unseen(comments: Iterable[Comment], known: Iterable[Comment]) -> list[Comment]:
    """Those of the comments that say something, and repeat neither a known one nor each other."""
    seen, new = [*known], list[Comment]()
    for comment in comments:
        if comment.text and len(new) < MAX_COMMENTS and not any(map(comment.repeats, seen)):
            seen.append(comment)
            new.append(comment)
    return new


# Several rows may have to share one list of notes.


def numbered(by_row: Sequence[Sequence[Comment]], noun: str) -> list[Comment]:
    """The rows' comments as one list. Where there are several rows, each comment says which is its own."""
    return [
        replace(comment, text=f"{noun} {place}: {comment.text}") if len(by_row) > 1 else comment
        for place, comments in enumerate(by_row, 1)
        for comment in comments
    ]


def distributed(comments: Iterable[Comment], rows: int, noun: str) -> dict[int, list[Comment]]:
    """The reverse of `numbered`, by place from 1. A comment that names no row is the first one's."""
    own: dict[int, list[Comment]] = {}
    for comment in comments:
        found = _NUMBERED.match(comment.text)
        if found and found["noun"] == noun and rows > 1 and 1 <= int(found["place"]) <= rows:
            own.setdefault(int(found["place"]), []).append(replace(comment, text=comment.text[found.end() :]))
        else:
            own.setdefault(1, []).append(comment)
    return own


# A target as plain text, in which it can go to a reviser and be known again.


def spelling(code: Code) -> str:
    return _SPELLINGS[code.kind].format(code.id)


def spelled(segment: Segment) -> str:
    return "".join([part if isinstance(part, str) else spelling(part) for part in segment.parts])


def portable(text: str) -> str:
    """The text as it comes back from any editor."""
    return _UNPORTABLE.sub("", re.sub(r"\r\n?|[\v\f]", "\n", text)).strip()


def fingerprint(text: str) -> str:
    return blake2s(unicodedata.normalize("NFC", portable(text)).encode(), digest_size=6).hexdigest()
