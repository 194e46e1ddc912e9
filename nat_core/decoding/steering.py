"""What the translator asks of a repair, and how terms are recognised in it."""

import re
from dataclasses import dataclass

from nat_core.example import Text

PLURAL = "s|x|es|e|n|en"


@dataclass(frozen=True)
class Term:
    target: str
    forbidden: bool = False
    source: str = ""  # where it is given, the model reads the target term in its place


@dataclass(frozen=True)
class Steering:
    prefix: Text = ()  # typed text, with no white space before it
    pins: tuple[tuple[int, int], ...] = ()  # runs of the match's tokens that stay as they are
    terms: tuple[Term, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.prefix or self.pins or self.terms)


def term_pattern(term: str, exact_case: bool = False, endings: str = "") -> re.Pattern[str]:
    """The term as whole words, with any kind of space or apostrophe, and perhaps one of the `endings`."""
    first, *rest = [
        r"\s+" if part.isspace() else "['’]" if part in "'’" else re.escape(part)
        for part in re.findall(r"\s+|.", term.strip(), re.DOTALL)
    ]
    # Scripts that are written without spaces have no word boundary to look for.
    letter = r"[^\W_\u0e00-\u0eff\u3000-\u9fff]"
    start = rf"(?<!{letter})" if re.match(letter, term.strip()[0]) else ""
    end = rf"(?:{endings})?(?!{letter})" if re.match(letter, term.strip()[-1]) else ""
    return re.compile(rf"{start}(?i:{first}){''.join(rest)}{end}", 0 if exact_case else re.IGNORECASE)


def has_term(text: str, term: Term) -> bool:
    """A required term may be capitalised or take a plural ending. A forbidden one counts in any case."""
    if term.forbidden:
        return bool(term_pattern(term.target).search(text))
    return bool(term_pattern(term.target, exact_case=True, endings=PLURAL).search(text))
