"""What the heading of a column says: a language, the side of a translation, or some detail of it."""

import re
import unicodedata
from functools import cache
from typing import Literal

from babel import Locale, localedata

from tm_store.errors import BadLanguageError
from tm_store.languages import Pair, normalise_language

Side = Literal["source", "target"]
Role = Literal["author", "created", "changed", "note", "forbidden", "status"]

_SIDES: dict[str, Side] = {
    **dict.fromkeys(("source", "src", "original", "msgid", "quelle", "ausgangstext", "origen"), "source"),
    **dict.fromkeys(("target", "tgt", "trg", "translation", "translated", "msgstr"), "target"),
    **dict.fromkeys(("cible", "traduction", "ziel", "zieltext", "ubersetzung", "traduccion"), "target"),
}
_TERM = ("term", "terms", "terme", "termes", "termino", "begriff", "benennung")
_FILLERS = frozenset(("text", "texte", "segment", "sentence", "string", "language", "langue", *_TERM))
_ROLES: dict[Role, re.Pattern[str]] = {
    "author": re.compile(r"author|auteur|autor|(changed|modified|translated) by"),
    "created": re.compile(r"created( on| at)?|creation ?date|date created"),
    "changed": re.compile(r"(last )?(changed|modified)( on| at)?|change ?date|date modified"),
    "forbidden": re.compile(
        r"(.* |is)?(forbidden|prohibited|banned|deprecated|blacklist(ed)?|do not use|don['’]t use|avoid"
        r"|interdite?s?|a eviter|verboten|prohibidos?)( .*|\?)?"
    ),
    "status": re.compile(r"(.* )?(status|statut|estado|usage)"),
    "note": re.compile(
        r"(.* )?(notes?|notas?|comments?|commentaires?|comentarios?|kommentare?|remarks?|remarques?"
        r"|(an|be)merkung(en)?|definitions?|definicion|description|context|contexte|kontext)"
    ),
}
_NAMING_LOCALES = ("en", "fr", "de", "es")
_MAX_HEADING_CHARS = 60


def heading_side(heading: str) -> Side | None:
    """The side that "Source" or "Target text" names."""
    if " ".join(_words(heading)) in _TERM:
        return "source"
    words = [word for word in _words(heading) if word not in _FILLERS]
    return _SIDES.get(words[0]) if len(words) == 1 else None


def heading_role(heading: str) -> Role | None:
    """What a column holds that is neither side, such as "Comments" or "Term status"."""
    words = " ".join(_words(heading))
    return next((role for role, pattern in _ROLES.items() if pattern.fullmatch(words)), None)


def heading_language(heading: str, expected: Pair | None) -> str | None:
    """The tag for "fr_FR", "French", "Français", "French (Canada)" or "Target (fr)"."""
    words = [word for word in _words(heading) if word not in _FILLERS and word not in _SIDES]
    if not words:
        return None
    own = [tag.partition("-")[0] for tag in (expected.source, expected.target)] if expected else []
    for locale in (*_NAMING_LOCALES, *own):
        for split in range(len(words), 0, -1):
            language = _language_names(locale).get(" ".join(words[:split]))
            variety = _variety_names(locale).get(" ".join(words[split:])) if language else None
            if variety is not None:
                return normalise_language(f"{language}{variety}")
    return _tag(words, own)


def tag_language(text: str, expected: Pair | None) -> str | None:
    """The tag for "fr" or "pt_BR" in a file's name, where "French" or "source" would be a stretch."""
    own = [tag.partition("-")[0] for tag in (expected.source, expected.target)] if expected else []
    words = _words(text)
    # "en-fr" is a pair, though FR is a country too.
    if not words or (
        len(words) == 2 and not localedata.exists("_".join(words)) and words[1] in Locale("en").languages
    ):
        return None
    return _tag(words, own)


def _tag(words: list[str], expected: list[str]) -> str | None:
    # Most three-letter words are some language's tag ("non" is Old Norse), so those must be expected.
    known = words[0] in expected or (len(words[0]) == 2 and words[0] in Locale("en").languages)
    if not known or not all(f"-{word}".casefold() in _subtags() for word in words[1:]):
        return None
    try:
        return normalise_language("-".join(words))
    except BadLanguageError:
        return None


def _words(text: str) -> list[str]:
    """Without case or accents, which people type as they please."""
    if len(text) > _MAX_HEADING_CHARS:
        return []
    bare = "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
    return re.findall(r"[^\s_()\[\]:,./#*-]+", bare)


@cache
def _language_names(locale: str) -> dict[str, str]:
    if not localedata.exists(locale):
        return {}
    # Only languages with locale data: the rest have names such as "Even" and "Ga" that are ordinary words.
    known = set(localedata.locale_identifiers())
    names = Locale(locale).languages.items()
    return {" ".join(_words(name)): tag for tag, name in names if tag in known and len(name) > 1}


@cache
def _variety_names(locale: str) -> dict[str, str]:
    """The subtag, with its hyphen, for each name or code of a region or script."""
    names = {"": "", "uk": "-GB"}
    for subtag, name in (*Locale(locale).territories.items(), *Locale(locale).scripts.items()):
        names[subtag.casefold()] = names[" ".join(_words(name)) or subtag] = f"-{subtag}"
    return names


@cache
def _subtags() -> frozenset[str]:
    return frozenset(subtag.casefold() for subtag in _variety_names("en").values())
