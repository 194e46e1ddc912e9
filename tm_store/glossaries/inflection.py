"""The dictionary forms that a word may be a regular inflection of.

A stemmer would take "university" for "universe" and "operator" for "operate", which are other terms. These
rules undo only endings for number, case, gender and tense.
"""

import re
from functools import cache, lru_cache

#: Every inflection leaves this many letters at the start of a word as they are.
STEM_LETTERS = 2
_SHORTEST_BASE = 3

# A short stem doubles its last consonant: "cared" is not from "car".
_NO_SHORT_STEM = r"(?!^[^aeiou]*[aeiou][^aeiouwxy](?:ed|ing)$)"
_RUSSIAN_ADJECTIVE = "ая|яя|ое|ее|ые|ие|ого|его|ому|ему|ым|им|ом|ем|ой|ей|ую|юю|ых|их|ыми|ими"

#: For each language, the endings of an inflected word, and those that its dictionary form may have instead.
#: Both are separated by bars. A third item is a condition on the whole word.
_ENDINGS: dict[str, list[tuple[str, ...]]] = {
    "en": [
        ("s", "", r"(?!(?:news|does|its|.*ss)$)"),
        ("es", "", r"(?=.*(?:[sxzo]|[cs]h)es$)"),
        ("ies|ied", "y"),
        ("ves", "f|fe", r"(?!(?:saves|serves|leaves)$)"),
        ("ses", "sis", r"(?=.{7})"),
        ("ices", "ex|ix"),
        ("ed|ing", "", rf"{_NO_SHORT_STEM}(?=.*[aeiouy].*(?:ed|ing)$)(?!.*eed$)"),
        ("ed|ing", "e", r"(?=.*[aeiouy].*(?:ed|ing)$)(?!.?.eed$)"),
        *((f"{c}{c}ed|{c}{c}ing", c) for c in "bdglmnprt"),
    ],
    "fr": [
        ("s", ""),
        ("x", "", r"(?=.*ux$)"),
        ("e|es", "", r"(?=.{6}|.*é)"),
        ("aux", "al|ail"),
        *((f"{c}{c}e|{c}{c}es", c) for c in "lnt"),
        ("ive|ives", "if"),
        ("euse|euses", "eux|eur"),
        ("ère|ères", "er"),
        ("e|es|ez|ons|ent|é|ée|és|ées|ant|ait|aient|era|erez|eront", "er", r"(?=.{5})"),
        ("ez|ons|ent|is|it|ie|ies|i|issez|issons|issent|ira|iront", "ir", r"(?=.{5})"),
        ("ez|ons|ent|u|ue|us|ues", "re", r"(?=.{5})"),
    ],
    "de": [("e|en|n|er|ern|es|em|s|nen|se|sen", ""), ("e|t|et|st|te|ten", "en"), ("en", "um|a")],
    "nl": [("s|en|e|n|eren", ""), ("t|de|te|den|ten", "en"), *((f"{c}{c}en", c) for c in "gklmnpst")],
    "es": [
        ("s", ""),
        ("es", "", r"(?=.*[^aeo]es$)"),
        ("ces", "z"),
        ("ones", "ón"),
        ("a|as", "o", r"(?=.{6})"),
        ("a|an|e|en|ado|ada|ados|adas|ando", "ar", r"(?=.{5})"),
        ("a|an|e|en|ido|ida|idos|idas|iendo", "er|ir"),
    ],
    "pt": [
        ("s", ""),
        ("es", "", r"(?=.*[rsz]es$)"),
        ("ões|ães", "ão"),
        ("ns", "m"),
        ("is", "l"),
        ("a|as", "o", r"(?=.{6})"),
        ("a|am|e|em|ado|ada|ados|adas|ando", "ar", r"(?=.{5})"),
        ("a|am|e|em|ido|ida|idos|idas", "er|ir"),
    ],
    "it": [
        ("i|hi", "o|e|io"),
        ("e|he", "a"),
        ("a|e", "o", r"(?=.{6})"),
        ("a|ano|ate|ato|ata|ati|ando", "are", r"(?=.{5})"),
        ("ono|ete|ite|uto|ito|ita|iti|endo", "ere|ire"),
    ],
    "ro": [("ul|ului|i|ii|ilor|e|ele|elor|uri|urile|urilor|le|a", ""), ("a|e|ei|ele|elor|i|ii|ile", "ă|e")],
    "sv": [("s|n|t|r|a|en|et|ar|er|na|ens|ets|arna|erna", ""), ("or|orna", "a"), ("ar|arna", "e")],
    "da": [("s|n|t|r|e|a|en|et|er|ne|ene|rne|ens|ets|erne", "")],
    "pl": [
        ("a|u|y|i|e|ę|ą|em|ie|ze|owi|ów|om|ami|ach", "|a|o|e"),
        ("a|e|ą|ego|emu|ej|ym|im|ych|ich|ymi|imi", "y|i"),
    ],
    "cs": [
        ("a|u|y|i|e|ě|ou|em|ů|ům|ám|ech|ách|ami|ovi", "|a|o|e"),
        ("á|é|í|ou|ého|ému|ém|ým|ých|ými|ího|ím|ích|ími", "ý|í"),
    ],
    "ru": [
        ("а|я|у|ю|ы|и|е|ом|ем|ой|ей|ью|ов|ев|ам|ям|ами|ями|ах|ях", "|а|я|о|е|ь|й"),
        (_RUSSIAN_ADJECTIVE, "ый|ий|ой|ая|яя|ое|ее"),
    ],
    "uk": [
        ("а|я|у|ю|и|і|ї|ом|ем|ою|ею|ів|ам|ям|ами|ями|ах|ях", "|а|я|о|е|ь"),
        ("а|е|і|у|ого|ому|им|ої|ій|ою|их|ими", "ий|ій|а|е"),
    ],
}
_RELATIVES = {"no": "da", "nb": "da", "nn": "da", "sk": "cs", "gl": "pt", "ca": "es", "af": "nl"}


@lru_cache(maxsize=50_000)
def base_forms(word: str, language: str) -> frozenset[str]:
    """The word, which is in lower case, and whatever it may be inflected from."""
    if not word[:1].isalpha() or any(map(str.isdigit, word)):
        return frozenset((word,))
    rules = _rules(_RELATIVES.get(language, language))
    if rules:
        bases = {
            word.removesuffix(ending) + base
            for endings, replacements, condition in rules
            if word.endswith(endings) and condition.match(word)
            for ending in endings
            if word.endswith(ending) and len(word) - len(ending) >= STEM_LETTERS
            for base in replacements
        }
    else:
        # With no rules to go by, only a stem of some length makes a chance hit unlikely.
        bases = {word[:-cut] for cut in (1, 2, 3) if len(word) - cut >= 4}
    return frozenset((word, *(base for base in bases if len(base) >= _SHORTEST_BASE)))


def may_inflect(word: str, base: str, language: str) -> bool:
    """Whether `word`, which is `base` with more letters, may be a form of it. With no rules, any may be."""
    return not _rules(_RELATIVES.get(language, language)) or base in base_forms(word, language)


@cache
def _rules(language: str) -> list[tuple[tuple[str, ...], list[str], re.Pattern[str]]]:
    return [
        (tuple(endings.split("|")), bases.split("|"), re.compile("".join(condition)))
        for endings, bases, *condition in _ENDINGS.get(language, ())
    ]
