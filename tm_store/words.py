"""Where text divides into the words and signs that look-ups count.

In most scripts a word is a run of letters and digits. Marks such as the vowel signs of Hindi belong to
their word. Scripts that are written without spaces count by character, or by written syllable.
"""

import re
import unicodedata
from itertools import chain

_HAN_AND_KANA = (
    "\u3005-\u3007\u3041-\u309f\u30a1-\u30ff\u3105-\u312f\u31f0-\u31ff\u3400-\u4dbf\u4e00-\u9fff"
    "\uf900-\ufaff\uff66-\uff9f\U00020000-\U000323af"
)
# Thai, Lao, Burmese and Khmer, without their digits.
_SOUTHEAST_ASIAN = "\u0e01-\u0e4e\u0e81-\u0ecf\u0edc-\u0edf\u1000-\u103f\u1050-\u108f\u1780-\u17dd"
_UNSPACED = _HAN_AND_KANA + _SOUTHEAST_ASIAN
_VOWELS_BEFORE = "\u0e40-\u0e44\u0ec0-\u0ec4"
_VOWELS_AFTER = "\u0e30\u0e32\u0e33\u0e45\u0eb0\u0eb2\u0eb3"
_STACKERS = "\u1039\u17d2"  # put the next consonant under the last
_JOINERS = "\u200c\u200d"
_ZERO_WIDTH_SPACE = "\u200b"
_MARKS = "".join(
    character
    for character in map(chr, chain(range(0x0590, 0x1D00), range(0x3099, 0x309B), range(0xA800, 0xAC00)))
    if unicodedata.category(character)[0] == "M"
)

_PLAIN_WORD = re.compile(r"\w+|[^\w\s]")
_WORD = re.compile(
    rf"[{_VOWELS_BEFORE}]?(?=\w)[{_UNSPACED}](?:[{_STACKERS}]\w|[{_MARKS}{_VOWELS_AFTER}])*+"
    rf"|[^\W{_UNSPACED}](?:[^\W{_UNSPACED}]|[{_MARKS}{_JOINERS}])*+"
    rf"|(?!(?<=[{_UNSPACED}]){_ZERO_WIDTH_SPACE})[^\w\s]"
)
_SPACED_WORD = re.compile(rf"\s*+(?:{_WORD.pattern}|\S)|\s+")
_SCRIPT_WITH_RULES = re.compile(f"[\u0590-\u1cff\ua800-\uabff{_HAN_AND_KANA}]")


def needs_script_rules(text: str) -> bool:
    return not text.isascii() and bool(_SCRIPT_WITH_RULES.search(text))


def split_words(text: str) -> list[str]:
    return (_WORD if needs_script_rules(text) else _PLAIN_WORD).findall(text)


def spaced_words(text: str) -> list[str]:
    """Each with the white space before it, so that joining them gives the text."""
    return _SPACED_WORD.findall(text)
