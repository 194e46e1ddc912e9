"""The words in which a translator may write a small or a round number."""

import re
from functools import lru_cache

_VALUES = (*map(str, range(21)), "30", "40", "50", "60", "100", "1000")
SMALL = frozenset(_VALUES[:13])

# For each of the values in turn, the ways in which its words begin: cardinals, ordinals and their like.
_WORDS = {
    "en": r"""
        zero|none|null|no\b one|first|single|once|an?\b|uni|mono two|second|twice|doubl|both|half|squar|bi
        three|third|tri|cub four|quart|quad five|fifth six seven eight nine|ninth ten eleven twel|dozen
        thirteen fourteen fifteen|fortnight sixteen seventeen eighteen nineteen twent thirt fort fift sixt
        hundred|centur thousand
    """,
    "fr": r"""
        z[ée]ro|nul|aucun une?\b|premi|seul|uni|mono|simple deux|second|doubl|demi|moiti|carr|bi
        trois|tiers|tri|cub quat|quart|quad cinq six sept huit|oct neu dix|déci onz douz treiz quatorz quinz
        seiz dix-sept dix-huit dix-neu vingt trent quarant cinquant soixant cent mill
    """,
    "de": r"""
        null|kein ein|erst zwei|doppel|beide|halb|quadrat drei|dritt|kubi vier fünf sechs sieb acht neun
        zehn|dezi elf zwölf|dutzend dreizehn vierzehn fünfzehn sechzehn siebzehn achtzehn neunzehn zwanzig
        dreißig vierzig fünfzig sechzig (?:ein)?hundert (?:ein)?tausend
    """,
    "es": r"""
        cero|nul|ning un[oa]?\b|primer|únic|sol dos|segund|dobl|amb|medi|mitad|cuadrad|bi tres|terc|tri|cúb
        cuatr|cuart cinco|quint seis|sext siete|séptim ocho|octav nueve|noven diez|décim once doce trece
        catorce quince dieciséis diecisiete dieciocho diecinueve veinte treinta cuarenta cincuenta sesenta
        cien mil
    """,
    "it": r"""
        zero|null|nessun un[oa]?\b|prim|singol|unic due|second|doppi|entramb|mezz|metà|quadr|bi
        tre|terz|tri|cub quattr|quart cinque|quint sei|sest sett ott nove|non[oa] dieci|decim undic dodic
        tredic quattordic quindic sedic diciassett diciott diciannov vent trent quarant cinquant sessant
        cent mill
    """,
    "pt": r"""
        zero|nul|nenhum uma?\b|primeir|únic dois|duas|segund|dupl|dobr|amb|mei|metade|quadrad|bi
        três|terc|terç|tri|cúb quatr|quart cinco|quint seis|sext sete|sétim oit nove|non dez|décim onze doze
        treze catorze|quatorze quinze dez[ae]sseis dez[ae]ssete dezoito dez[ae]nove vinte trinta quarenta
        cinquenta sessenta cem|cento mil
    """,
    "nl": r"""
        nul|geen [eé][eé]n|eerst|enkel twee|dubbel|beide|hal[fv]|vierkant drie|derde|kub vier|kwart vijf zes
        zeven acht negen tien elf twaalf dertien veertien vijftien zestien zeventien achttien negentien
        twintig dertig veertig vijftig zestig honderd duizend
    """,
}


def spelt_out(value: str, text: str, language: str) -> bool | None:
    """Whether the text has the number as a word. None if the language's words are not known."""
    words = _words(language.partition("-")[0])
    if words is None:
        return None
    return value in words and bool(re.search(rf"\b(?:{words[value]})", text, re.IGNORECASE))


@lru_cache(maxsize=len(_WORDS))
def _words(language: str) -> dict[str, str] | None:
    return dict(zip(_VALUES, _WORDS[language].split(), strict=True)) if language in _WORDS else None
