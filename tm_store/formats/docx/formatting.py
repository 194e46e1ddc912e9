"""A run's formatting: what of it a reader can see, what to call it, and how to mark its language."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from xml.sax.saxutils import quoteattr

from babel.core import get_global

from tm_store.formats.xmlspans import Element
from tm_store.languages import Pair, base_language

#: The visible properties, each as its name and its settings.
Look = frozenset[tuple[str, str]]

# Word splits runs on these, though they change nothing that a translator would keep.
_UNSEEN = frozenset(
    ("lang", "noProof", "webHidden", "rPrChange", "bCs", "iCs", "szCs", "rtl", "cs", "kern", "ligatures")
)
_UNSEEN_SETTINGS = frozenset(("hint", "cs", "cstheme"))
_KERNING = 15  # twips. Converters from PDF nudge single letters by less than this.
_EMPHASIS = {
    "b": "b",
    "i": "i",
    "u": "u",
    "strike": "s",
    "dstrike": "s",
    "vertAlign": "script",
    "caps": "caps",
    "smallCaps": "caps",
    "color": "color",
    "highlight": "mark",
    "shd": "mark",
    "rStyle": "style",
    "vanish": "hidden",
}
_SEEN_ON_A_SPACE = frozenset(("u", "strike", "dstrike", "highlight", "vanish"))
_SCRIPTS = {"val=superscript": "sup", "val=subscript": "sub"}
_OFF = frozenset(("val=0", "val=false", "val=off", "val=none", "val=baseline"))
# The schema fixes the order of properties. These come after <w:lang>.
_AFTER_LANGUAGE = frozenset(("eastAsianLayout", "specVanish", "oMath"))
_RIGHT_TO_LEFT = frozenset(("Arab", "Hebr", "Thaa", "Syrc", "Nkoo", "Adlm"))


@dataclass(frozen=True, slots=True, eq=False)
class Run:
    element: Element
    start_tag: str
    look: Look

    @classmethod
    def of(cls, element: Element, namespaces: Mapping[str, str]) -> "Run":
        """It takes along the `namespaces` declared around it, so that it can be moved out of them."""
        missing = [f" {n}={quoteattr(uri)}" for n, uri in namespaces.items() if n not in element.attributes]
        properties = element.find("rPr")
        look = frozenset(filter(None, map(_seen, properties.find_all()))) if properties else frozenset()
        return cls(element, element.start_tag[:-1] + "".join(missing) + ">", look)

    def opening(self, pair: Pair | None) -> str:
        """With a pair, for translated text: Word is told its language, or marks every word as misspelt."""
        properties, prefix = self.element.find("rPr"), self.element.prefix
        if pair is None or not prefix:
            return self.start_tag + (properties.markup if properties else "")
        children = properties.find_all() if properties else []
        kept = [child for child in children if child.name not in ("lang", "rtl", "cs", "em", "rPrChange")]
        early = [c for c in kept if c.prefix == prefix and c.name not in _AFTER_LANGUAGE]
        markup = [
            *(child.markup for child in early),
            f"<{prefix}rtl/>" * is_right_to_left(pair.target),
            *(child.markup for child in children if child.name == "em"),
            f"<{prefix}lang {prefix}{_language_setting(pair.target)}/>",
            *(c.markup for c in kept if c.prefix != prefix or c.name in _AFTER_LANGUAGE),
        ]
        opening = properties.start_tag if properties else f"<{prefix}rPr>"
        return f"{self.start_tag}{opening}{''.join(markup)}</{prefix}rPr>"


def usual_look(weights: Mapping[Look, int]) -> Look:
    """The commonest, unless that only adds emphasis to another: a long bold phrase is still the bold one."""
    commonest = max(weights, key=lambda look: (weights[look], -len(look)))
    plainer = [w for w in weights if w <= commonest and all(name in _EMPHASIS for name, _ in commonest - w)]
    return min(plainer, key=len)


def shows_on_a_space(look: Look, usual: Look) -> bool:
    return any(name in _SEEN_ON_A_SPACE and value not in _OFF for name, value in look ^ usual)


def name_of(look: Look, usual: Look) -> str:
    """What sets it apart, such as `b`, `b+i` or `no-i`. Colours and sizes are left out, so memories match."""
    changed = {name for name, _ in look - usual}
    names = [_name(name, value, value in _OFF) for name, value in look - usual]
    names += [_name(name, value, value not in _OFF) for name, value in usual - look if name not in changed]
    return "+".join(sorted(set(names), key=lambda name: (len(name), name))[:3])


def is_right_to_left(language: str) -> bool:
    return _likely(language)[1] in _RIGHT_TO_LEFT


def _name(name: str, value: str, off: bool) -> str:
    if name not in _EMPHASIS:
        return "size" if name == "sz" else "font"
    return "no-" * off + (_SCRIPTS.get(value) or _EMPHASIS[name])


def _seen(element: Element) -> tuple[str, str] | None:
    if element.name in _UNSEEN:
        return None
    named = (
        (key.rpartition(":")[2], v) for key, v in element.attributes.items() if not key.startswith("xmlns")
    )
    settings = {key: value for key, value in named if key not in _UNSEEN_SETTINGS}
    value = settings.get("val", "")
    if element.name == "rFonts" and not settings:
        return None
    if element.name == "spacing" and (nudge := value.lstrip("-")).isdecimal() and int(nudge[:9]) <= _KERNING:
        return None
    if value in ("1", "true", "on") and len(settings) == 1:
        return element.name, ""
    return element.name, " ".join(sorted(f"{key}={value}" for key, value in settings.items()))


@lru_cache(maxsize=64)
def _language_setting(language: str) -> str:
    """Word wants a region, and keeps the languages of three kinds of script apart."""
    base, script, region = _likely(language)
    kind = "bidi" if script in _RIGHT_TO_LEFT else "eastAsia" if base in ("zh", "ja", "ko") else "val"
    tag = language if "-" in language and base != "zh" else f"{base}-{region}".rstrip("-")
    return f'{kind}="{tag}"'


@lru_cache(maxsize=64)
def _likely(language: str) -> Sequence[str]:
    """The language, its script and its region."""
    base, *rest = language.split("-")
    likely = get_global("likely_subtags")
    _, script, region = (likely.get(base_language(language).replace("-", "_")) or f"{base}__").split("_")[:3]
    return (
        base,
        next((subtag for subtag in rest if len(subtag) == 4), script),
        next((subtag for subtag in rest if len(subtag) == 2), region),
    )
