"""Which languages a catalogue is in, from the many ways in which gettext's users say so."""

import re
from contextlib import suppress
from functools import cache
from pathlib import Path

from babel import Locale, localedata

from tm_store.errors import BadLanguageError
from tm_store.formats.po.catalogue import Header
from tm_store.languages import normalise_language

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
    """With `guess`, a name such as `manual-it.po` counts too, which is too weak to contradict the user."""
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
    return stated is not None and stated.partition("-")[0] != language.partition("-")[0]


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
    return tag if tag and localedata.exists(tag.partition("-")[0]) else None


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
