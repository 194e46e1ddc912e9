"""The words in which a translator may write a small or a round number."""

import re
import unicodedata
from functools import lru_cache

from babel import Locale, localedata

_VALUES = (*map(str, range(21)), "30", "40", "50", "60", "70", "80", "90", "100", "1000")
SMALL = frozenset(_VALUES[:13])
_HAN = re.compile("[〇零一二三四五六七八九十百千万萬亿億]{1,20}")

# For each of the values in turn, the ways in which its words begin: cardinals, ordinals and their like.
_WORDS = {
    "en": r"""
        zero|none|null|no\b one|first|single|once|an?\b|mono
        two|second|twice|doubl|both|half|squar|bidi|pair three|third|tri[dp]|cub four|quart|quad five|fifth
        six seven eight nine|ninth ten(?:th|s)?\b|decade eleven twel|dozen thirteen fourteen
        fifteen|fortnight sixteen seventeen eighteen nineteen twent thirt[iy] fort[iy] fift[iy] sixt[iy]
        seventy eighty ninety hundred|centur thousand
    """,
    "fr": r"""
        z[ée]ro|nul|aucun|vide une?\b|premi|seul|uniq|unit|mono
        deux|second|doubl|demi|moiti|carr|bidi|paire|couple trois|tiers|tri[dp]|cub quat|quart|quad
        cinq|quint six sept huit|octa neu[fv] dix|dizain|décim onz douz treiz quatorz quinz seiz dix-sept
        dix-huit dix-neu vingt trent quarant cinquant soixant soixante-dix|septante quatre-vingt|huitante
        quatre-vingt-dix|nonante cents?\b|centai|centiè mill
    """,
    "de": r"""
        null|kein ein(?:e[mnrs]?|s|mal)?\b|einz|erst(?:e[mnrs]?)?\b zwei|doppel|beide|halb|quadrat|paar
        drei|dritt|kubi vier fünf sechs sieb acht neun zehn|dezi elf zwölf|dutzend dreizehn vierzehn
        fünfzehn sechzehn siebzehn achtzehn neunzehn zwanzig dreißig vierzig fünfzig sechzig siebzig achtzig
        neunzig (?:ein)?hundert (?:ein)?tausend
    """,
    "es": r"""
        cero|nul|ning un[oa]?\b|primer|únic|sol dos|segund|dobl|amb|medi|mitad|cuadrad|bidi
        tres|terc|tri[dp]|cúb cuatr|cuart cinco|quint seis|sext siete|séptim ocho|octav nueve|noven
        diez|décim once doce trece catorce quince dieciséis diecisiete dieciocho diecinueve veinte treinta
        cuarenta cincuenta sesenta setenta ochenta noventa cien mil
    """,
    "it": r"""
        zero|null|nessun un[oa]?\b|prim|singol|unic due|second|doppi|entramb|mezz|metà|quadr|bidi
        tre|terz|tri[dp]|cub quattr|quart cinque|quint sei|sest sett ott nove|non[oa] dieci|decim undic
        dodic tredic quattordic quindic sedic diciassett diciott diciannov vent trent quarant cinquant
        sessant settant ottant novant cent mill
    """,
    "pt": r"""
        zero|nul|nenhum uma?\b|primeir|únic dois|duas|segund|dupl|dobr|amb|mei|metade|quadrad|bidi
        três|terc|terç|tri[dp]|cúb quatr|quart cinco|quint seis|sext sete|sétim oit nove|non dez|décim onze
        doze treze catorze|quatorze quinze dez[ae]sseis dez[ae]ssete dezoito dez[ae]nove vinte trinta
        quarenta cinquenta sessenta setenta oitenta noventa cem|cento mil
    """,
    "nl": r"""
        nul|geen [eé][eé]n|eerst|enkel twee|dubbel|beide|hal[fv]|vierkant drie|derde|kub vier|kwart vijf zes
        zeven acht negen tien elf twaalf dertien veertien vijftien zestien zeventien achttien negentien
        twintig dertig veertig vijftig zestig zeventig tachtig negentig honderd duizend
    """,
}


def has_words(language: str) -> bool:
    return language.partition("-")[0] in _WORDS


def numbers_in_words(text: str, language: str) -> set[str]:
    """The numbers that the text may be saying. A month's name says its number."""
    found = {value for value, words in _patterns(language.partition("-")[0]) if words.search(text)}
    tens, ones = (found.intersection(values) for values in (_VALUES[20:28], _VALUES[1:10]))
    return found | {ten[0] + one for ten in tens for one in ones} | set(map(_han_value, _HAN.findall(text)))


def _han_value(numeral: str) -> str:
    total = group = digits = 0
    for value in (int(unicodedata.numeric(sign)) for sign in numeral):
        if value < 10:
            digits = digits * 10 + value
        elif value < 10_000:
            group, digits = group + (digits or 1) * value, 0
        else:
            total, group, digits = total + (group + digits or 1) * value, 0, 0
    return str(total + group + digits)


@lru_cache(maxsize=64)
def _patterns(language: str) -> list[tuple[str, re.Pattern[str]]]:
    words = [*zip(_VALUES, _WORDS.get(language, "").split(), strict=False)]
    if localedata.exists(language):
        months = Locale(language).months["format"]["wide"]
        words += [(str(number), rf"{re.escape(name)}\b") for number, name in months.items()]
    return [(value, re.compile(rf"\b(?:{pattern})", re.IGNORECASE)) for value, pattern in words]
