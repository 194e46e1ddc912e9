"""The text of a cell: its escapes, and numbers and dates as a person sees them."""

import re
from datetime import datetime, time

from openpyxl.styles.numbers import is_date_format
from openpyxl.utils.datetime import from_excel

from tm_store.formats.xmlstream import ILLEGAL_IN_XML

_ESCAPES = re.compile(r"(?:_x[0-9A-Fa-f]{4}_)+")
_TO_ESCAPE = re.compile(rf"_(?=x[0-9A-Fa-f]{{4}})|{ILLEGAL_IN_XML.pattern}")
_PLAIN_FORMAT = re.compile(
    r"(?P<thousands>#,##)?(?P<digits>0{1,20})(?:\.(?P<decimals>0{1,20}))?(?P<percent> ?%)?"
)


def escape(text: str) -> str:
    return _TO_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def unescape(text: str) -> str:
    def characters(run: re.Match[str]) -> str:
        return bytes.fromhex(re.sub("[_x]", "", run[0])).decode("utf-16-be", "replace")

    return _ESCAPES.sub(characters, text) if "_x" in text else text


def show_number(value: str, number_format: str, epoch: datetime) -> str:
    """A date comes in ISO 8601, since what Excel shows depends on the reader's locale."""
    try:
        number = float(value)
        if is_date_format(number_format):
            moment = from_excel(number, epoch)
            is_day = isinstance(moment, datetime) and moment.time() == time()
            return str(moment.date() if is_day else moment)
    except (ValueError, OverflowError):
        return value
    plain = _PLAIN_FORMAT.fullmatch(number_format)
    if plain is None:
        return f"{number:.15g}"  # Excel keeps 15 digits, so 0.1 + 0.2 is 0.3.
    decimals, percent = len(plain["decimals"] or ""), plain["percent"] or ""
    width = len(plain["digits"]) + decimals + bool(decimals)
    return f"{number * (100 if percent else 1):0{width}{',' * bool(plain['thousands'])}.{decimals}f}{percent}"
