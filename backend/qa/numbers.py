"""Whether a target has its source's numbers, however its language spells them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from babel import Locale, localedata

from backend.qa.markup import listed
from tm_store.text.languages import Pair
from tm_store.text.numbers import locale_symbols

# The words in which a translator may write a small or a round number.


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


# Whether a target has its source's numbers, however its language spells them.


_GROUPING = "., \u00a0\u202f\u2009\u2007'’"
# In threes; or as India groups them, in twos before the last three.
_NUMBER = re.compile(
    rf"(?P<whole>[1-9][0-9]{{0,2}}(?P<group>[{_GROUPING}])(?:[0-9]{{2}},){{0,6}}[0-9]{{3}}"
    r"(?:(?P=group)[0-9]{3}){0,8})(?:(?!(?P=group))[.,](?P<fraction>[0-9]++))?(?![.,]?[0-9])"
    r"|[0-9]++(?:[.,][0-9]++)*+"
)
_OTHER_DIGIT = re.compile(r"[^\D0-9]|[²³¹⁰-₉¼-¾⅐-⅞٫٬]|(?<=\d)[．，](?=\d)")
_VERSION = re.compile(r"\bv(?:ersi[oó]ne?)?\.?\s?$", re.IGNORECASE)
_CLOCK = re.compile(r"\b([0-9]{1,2})(?:[:.][0-9]{2}){0,2}\s?([ap])\.?m\b", re.IGNORECASE)
# The minutes of a full hour, a character reference, and an address, which may lead to a translated page.
_NO_NUMBER = re.compile(r"(?<=[0-9])[:h]00\b|&#x?[0-9A-Fa-f]{1,6};|://[^\s<>]++")
_NEGATIVE = re.compile(r"(?:^|(?<=[^\d\s]\s)|(?<=[(=]))[-−][0-9]++(?:[.,][0-9]++)?(?=\s?[°%]|\s\w|[.,)]?$)")
_MINUS = re.compile(r"[-‐-―−－]|(?i:m[eio]{1,2}n[uo]?s?\b|n[eé]gati)")
# A number that is rewritten with another power of ten: 1.5 million is 150万, and 10k is 10 000.
_SCALED = re.compile(r"[0-9]\s?(?:[万萬億亿千百만억]|[kKM]\b|(?:thousand|[mb]illion|milliard|lakh|crore))")


class Number(NamedTuple):
    text: str
    value: str  # without grouping, and with a point for any decimal sign
    runs: tuple[str, ...]  # of digits, for what is no single quantity: a date, a version, a list


def number_faults(source: str, target: str, pair: Pair) -> Iterator[str]:
    source, target = _plain_digits(source), _plain_digits(target)
    wanted, found = _numbers(source, locale_symbols(pair.source)[0]), _numbers(target, "")
    lacking, added = _unmatched(wanted, found), _unmatched(found, wanted)
    if lacking or added:
        if _SCALED.search(source) or _SCALED.search(target):
            lacking, added = _unscaled(lacking, found), _unscaled(added, wanted)
        hours = {*_hours(source), *_hours(target)}
        lacking, added = ([n for n in side if hours.isdisjoint(n.runs)] for side in (lacking, added))
        added = _unsaid(added, source, pair.source, wanted)
        # An article such as "un" does not excuse a 1 that became a 2.
        if not (added and all(number.value in SMALL for number in (*added, *lacking))):
            lacking = _unsaid(lacking, target, pair.target, found)
        if not (added or has_words(pair.target)):
            lacking = [number for number in lacking if number.value not in SMALL]
        # On its own, a small number is too often a word that no table has: "a week", "noon".
        added = [number for number in added if lacking or number.value not in SMALL]
    old, new = (listed([*dict.fromkeys(number.text for number in side)]) for side in (lacking, added))
    if lacking and added:
        yield f"The source has {old}, but the target has {new}."
    elif lacking or added:
        yield f"The target lacks the source's {old}." if lacking else f"The target adds {new}."
    elif _NEGATIVE.search(source) and not _MINUS.search(target):
        yield "The target lacks the minus sign of a number."


def _unsaid(numbers: list[Number], text: str, language: str, figures: list[Number]) -> list[Number]:
    """Those that the other side does not have in words, wholly or, as in "5 March 2026", in part."""
    words = numbers_in_words(text, language) if numbers else set()
    parts = words.union(*(figure.runs for figure in figures))
    return [
        n for n in numbers if words.isdisjoint(n.runs) or not parts.issuperset(n.runs) if n.value not in words
    ]


def _plain_digits(text: str) -> str:
    def plain(found: re.Match[str]) -> str:
        sign = found[0]
        if sign.isdecimal():
            return str(int(sign))
        return {"٫": ".", "٬": ",", "．": ".", "，": ","}.get(
            sign
        ) or f"^{unicodedata.normalize('NFKC', sign)}"

    return _NO_NUMBER.sub("", text if text.isascii() else _OTHER_DIGIT.sub(plain, text))


def _numbers(text: str, decimal: str) -> list[Number]:
    """With no `decimal` sign, 1,500 is taken for thousands; as a fraction, it is matched by its runs."""
    numbers = []
    for found in _NUMBER.finditer(text):
        runs = re.findall("[0-9]+", found[0])
        if found["whole"] and (found["group"] != decimal or len(runs) > 2):
            whole, fraction = re.sub("[^0-9]", "", found["whole"]), found["fraction"] or ""
        elif len(runs) <= 2:
            whole, fraction = runs[0].lstrip("0") or "0", "".join(runs[1:])
        else:
            whole, fraction = ".".join(runs), ""
        # 2.50 is 2.5, but version 3.10 is not 3.1.
        if not _VERSION.search(text, max(found.start() - 10, 0), found.start()):
            fraction = fraction.rstrip("0")
        value = f"{whole}.{fraction}".rstrip(".")
        numbers.append(Number(found[0], value, tuple(run.lstrip("0") or "0" for run in runs)))
    return numbers


def _unmatched(numbers: list[Number], others: list[Number]) -> list[Number]:
    values, own = {other.value for other in others}, {number.value for number in numbers}
    spellings = set(map(_digits_apart, others))
    # 12/25/2026 may become 25.12.2026, and (1,2) may become (1; 2). But 0.5 may not become 0.05 or 5.0.
    loose = [other for other in others if other.text.isdecimal() or other.value not in own]
    runs = Counter(run for other in loose for run in other.runs)
    dated = Counter(run for other in loose if other.value.count(".") != 1 for run in other.runs)
    return [
        number
        for number in numbers
        if number.value not in values
        and _digits_apart(number) not in spellings
        and any(
            (dated if number.value.count(".") == 1 else runs)[run] < count
            for run, count in Counter(number.runs).items()
        )
    ]


def _digits_apart(number: Number) -> str:
    return re.sub("[^0-9]", " ", number.text)


def _unscaled(numbers: list[Number], others: list[Number]) -> list[Number]:
    significant = {other.value.replace(".", "").strip("0") for other in others}
    return [number for number in numbers if number.value.replace(".", "").strip("0") not in significant]


def _hours(text: str) -> Iterator[str]:
    """Each hour of a twelve-hour clock, and the same on a clock of twenty-four."""
    for hour, half in _CLOCK.findall(text):
        yield str(int(hour))
        yield str(int(hour) % 12 + 12 * (half.lower() == "p"))
