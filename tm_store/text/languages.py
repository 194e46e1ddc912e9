"""Language tags, and pairs of them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from babel.core import get_global

from tm_store.errors import BadLanguageError

MAX_TAG_CHARS = 35

_TAG = re.compile(r"[a-z]{2,3}(-[a-z0-9]{1,8})*")
_REGION = re.compile(r"[A-Z]{2}|[0-9]{3}")
_SCRIPT = re.compile(r"[A-Z][a-z]{3}")
# Unicode's table keeps `no` apart as the cover term, but files that say it hold Bokmål.
_ALIASES = {"no": "nb", "nor": "nb"}
_RIGHT_TO_LEFT = frozenset(("Arab", "Hebr", "Thaa", "Syrc", "Nkoo", "Adlm"))
_WINDOWS_SCRIPTS = {"chs": "Hans", "cht": "Hant"}


def normalise_language(tag: str) -> str:
    """Spell a tag as BCP 47 does: `EN_us` becomes `en-US`, and `zh-hant` becomes `zh-Hant`."""
    lowered = tag.strip().replace("_", "-").lower()
    if len(lowered) > MAX_TAG_CHARS or not _TAG.fullmatch(lowered):
        raise BadLanguageError(f"{tag[:40]!r} is not a language tag. Use one such as en, fr-CA or zh-Hant.")
    language, *rest = lowered.split("-")
    subtags = [language]
    for position, subtag in enumerate(rest):
        if len(subtag) == 1:  # Extensions and private use follow, and they stay in lower case.
            subtags += rest[position:]
            break
        if len(subtag) == 2:
            subtag = subtag.upper()
        elif len(subtag) == 4 and subtag.isalpha():
            subtag = subtag.title()
        subtags.append(subtag)
    return "-".join(subtags)


def primary_subtag(tag: str) -> str:
    """The language alone, as the tag spells it: `zh` for `zh-Hant-TW`."""
    return tag.partition("-")[0]


@lru_cache(maxsize=1024)
def base_language(tag: str) -> str:
    """The language without its region, and with its script unless that is the usual one.

    `en-US` gives `en`; `zh-CN` and `zh-Hans` give `zh`; `zh-TW` gives `zh-Hant`; `sr-Latn-RS` gives
    `sr-Latn`; `iw` gives `he`. Two tags can stand in for each other when their base languages are equal.
    """
    language, *rest = _current_subtags(tag)
    region = next(filter(_REGION.fullmatch, rest), None)
    usual = _likely_script(language)
    script = next(filter(_SCRIPT.fullmatch, rest), None) or _likely_script(f"{language}_{region}") or usual
    return language if script == usual else f"{language}-{script}"


@lru_cache(maxsize=1024)
def likely_subtags(tag: str) -> tuple[str, str, str]:
    """The language, script and region. The usual ones stand in for those that the tag leaves out."""
    language, *rest = tag.split("-")
    likely = get_global("likely_subtags").get(base_language(tag).replace("-", "_"), "__")
    _, script, region = likely.split("_")[:3]
    return (
        language,
        next((subtag for subtag in rest if len(subtag) == 4), script),
        next((subtag for subtag in rest if len(subtag) == 2), region),
    )


def is_right_to_left(tag: str) -> bool:
    return likely_subtags(tag)[1] in _RIGHT_TO_LEFT


def _current_subtags(tag: str) -> list[str]:
    """The subtags, with today's codes in place of the withdrawn ones that older tools still write."""
    language, *rest = normalise_language(tag).split("-")
    current = _ALIASES.get(language) or get_global("language_aliases").get(language, language)
    language, *implied = current.split("_")
    return [language, *(_WINDOWS_SCRIPTS.get(subtag, subtag) for subtag in rest), *implied]


def _likely_script(locale: str) -> str | None:
    likely: str | None = get_global("likely_subtags").get(locale)
    return likely.split("_")[1] if likely else None


@lru_cache(maxsize=1024)
def _variety(tag: str) -> tuple[str, ...]:
    """What the tag says beyond its base language: the region, and any variant."""
    return tuple(subtag for subtag in _current_subtags(tag)[1:] if not _SCRIPT.fullmatch(subtag))


def _distance(held: str, wanted: str) -> int:
    """0 for the variety that is wanted, 1 for the general language, 2 for its main region, else 3."""
    if _variety(held) == _variety(wanted):
        return 0
    if not _variety(held):
        return 1
    likely = get_global("likely_subtags").get(base_language(held).replace("-", "_"), "")
    return 2 if _variety(held)[0] == likely.split("_")[-1] else 3


def _overlap(one: str, other: str) -> bool:
    """Whether the tags name one variety, or one is the general language of the other."""
    varieties = {_variety(one), _variety(other)} - {()}
    return base_language(one) == base_language(other) and len(varieties) < 2


@dataclass(frozen=True, slots=True, order=True)
class Pair:
    """A direction of translation. Build one from outside input with `Pair.of`."""

    source: str
    target: str

    @classmethod
    def of(cls, source: str, target: str) -> "Pair":
        pair = cls(normalise_language(source), normalise_language(target))
        if pair.source == pair.target:
            raise BadLanguageError(f"The source and target languages are both {pair.source}.")
        return pair

    @property
    def base(self) -> "Pair":
        return Pair(base_language(self.source), base_language(self.target))

    @property
    def opposite(self) -> "Pair":
        return Pair(self.target, self.source)

    def serves(self, wanted: "Pair") -> bool:
        """Whether units stored under this pair answer a look-up for `wanted`."""
        base = wanted.base
        if base.source == base.target:  # Adapting en-US to en-GB: only the regions give the direction.
            return self == wanted
        return self.base == base

    def distance(self, wanted: "Pair") -> tuple[int, int]:
        """Orders the pairs that serve `wanted`, nearest first. The target's region matters most."""
        return _distance(self.target, wanted.target), _distance(self.source, wanted.source)

    def overlaps(self, other: "Pair") -> bool:
        """Whether one unit under both pairs is a duplicate: so for fr and fr-CA, not for fr-FR and fr-CA."""
        return _overlap(self.source, other.source) and _overlap(self.target, other.target)

    def __str__(self) -> str:
        # With regions, "en-US-fr-FR" would hide where one tag ends.
        separator = " to " if "-" in self.source + self.target else "-"
        return f"{self.source}{separator}{self.target}"


def usual_pair(pairs: Sequence[Pair]) -> Pair | None:
    """The first of the pairs, if they are all that one, give or take regions."""
    return pairs[0] if pairs and all(pair.overlaps(pairs[0]) for pair in pairs) else None
