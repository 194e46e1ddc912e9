"""What every reader of glossaries yields, and how files say that a term is not to be used."""

import re
from dataclasses import dataclass

from tm_store.glossaries.term import TermEntry
from tm_store.languages import Pair

_FORBIDDING = re.compile(
    r"(forbidden|deprecated|superseded|prohibited|banned|blacklist(ed)?|rejected|obsolete|avoid"
    r"|not ?(recommended|allowed|approved)|do ?not ?use|don['’]t use|non ?term"
    r"|interdite?|à éviter|déconseillée?|obsolète|verboten|veraltet|abgelehnt|prohibido|obsoleto)"
    r" ?(term)?( admn sts)?"
)
_YES = frozenset(
    ("yes", "y", "true", "1", "x", "✓", "✔", "oui", "vrai", "ja", "wahr", "sí", "si", "verdadero")
)
_NO = frozenset(("no", "n", "false", "0", "-", "–", "—", "n/a", "non", "faux", "nein", "falsch", "falso", ""))
_ALLOWING = re.compile(r"(preferred|admitted|allowed|approved|ok) ?(term)?( admn sts)?")


@dataclass(frozen=True, slots=True)
class TermRecord:
    """An entry, not yet checked, and where it was found."""

    line: int
    pair: Pair
    entry: TermEntry


def forbids(status: str) -> bool:
    """For "deprecatedTerm-admn-sts", "Do not use" and the like."""
    return bool(_FORBIDDING.fullmatch(_plain(status)))


def prefers(status: str) -> bool:
    return _plain(status).startswith("preferred")


def read_flag(text: str) -> bool | None:
    """The answer to "Forbidden?". None if the text is no answer."""
    word = text.strip().casefold()
    if word in _YES or forbids(word):
        return True
    return False if word in _NO or _ALLOWING.fullmatch(_plain(word)) else None


def _plain(status: str) -> str:
    return " ".join(re.sub("[-_]", " ", status[:100]).casefold().split())
