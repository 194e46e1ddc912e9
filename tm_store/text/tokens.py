"""Tokens: the words and signs that look-ups compare, their similarity, and the words that a quote counts.

In most scripts a word is a run of letters and digits. Marks such as the vowel signs of Hindi belong to
their word. Scripts that are written without spaces count by character, or by written syllable.
Saved indexes hold these tokens, so a change to them needs the indexes rebuilt.
"""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache
from itertools import chain

from rapidfuzz.distance import Levenshtein

from tm_store.text.placeholders import Placeholder, find_placeholders
from tm_store.text.segment import Code, Segment

Token = str | Code | Placeholder

#: What a code or a placeholder is compared as. No text tokenises to this, since it mixes signs and letters.
MASK = "<code>"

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

# The patterns with many ranges of characters take long to compile, and most starts need none of them.
_compiled: Callable[[str], re.Pattern[str]] = cache(re.compile)

_PLAIN_WORD = re.compile(r"\w+|[^\w\s]")
_WORD = (
    rf"[{_VOWELS_BEFORE}]?(?=\w)[{_UNSPACED}](?:[{_STACKERS}]\w|[{_MARKS}{_VOWELS_AFTER}])*+"
    rf"|[^\W{_UNSPACED}](?:[^\W{_UNSPACED}]|[{_MARKS}{_JOINERS}])*+"
    rf"|(?!(?<=[{_UNSPACED}]){_ZERO_WIDTH_SPACE})[^\w\s]"
)
_SPACED_WORD = rf"\s*+(?:{_WORD}|\S)|\s+"
_WHOLE = rf"\d++(?:[.,\u00a0\u202f]\d++)++|[a-zA-Z]{{1,2}}['’](?=[^\W\d_{_UNSPACED}])"
_PLAIN_PHRASE_WORD = re.compile(rf"\s*+(?:{_WHOLE}|\w++|\S)|\s++")
_PHRASE_WORD = rf"\s*+(?:{_WHOLE}|{_WORD}|\S)|\s++"
_UNSPACED_CHARACTER = re.compile(f"[{_UNSPACED}\u3000-\u303f\uff01-\uff65]")
_SCRIPT_WITH_RULES = re.compile(f"[\u0590-\u1cff\ua800-\uabff{_HAN_AND_KANA}]")


def needs_script_rules(text: str) -> bool:
    return not text.isascii() and bool(_SCRIPT_WITH_RULES.search(text))


def is_unspaced(character: str) -> bool:
    """Whether it belongs to a script that has no spaces between its words, or is one of its wide signs."""
    return character > "\u0e00" and bool(_UNSPACED_CHARACTER.match(character))


def split_words(text: str) -> list[str]:
    return (_compiled(_WORD) if needs_script_rules(text) else _PLAIN_WORD).findall(text)


def spaced_words(text: str) -> list[str]:
    """Words and signs, each with the white space before it, so that joining them gives the text."""
    return _compiled(_SPACED_WORD).findall(text)


def phrase_words(text: str) -> list[str]:
    """As `spaced_words`, but "1,250.50" is one word, and "l'" keeps its apostrophe."""
    return (_compiled(_PHRASE_WORD) if needs_script_rules(text) else _PLAIN_PHRASE_WORD).findall(text)


def tokenise(segment: Segment) -> list[Token]:
    """Words and signs as written (in NFC), with each code and placeholder as one token."""
    tokens: list[Token] = []
    for part in segment.parts:
        if isinstance(part, Code):
            tokens.append(part)
            continue
        text = unicodedata.normalize("NFC", part)
        position = 0
        for placeholder in find_placeholders(text):
            tokens += split_words(text[position : placeholder.start])
            tokens.append(placeholder)
            position = placeholder.end
        tokens += split_words(text[position:])
    return tokens


def normalise(tokens: Sequence[Token]) -> list[str]:
    return [token.casefold() if isinstance(token, str) else MASK for token in tokens]


def normalised_tokens(segment: Segment) -> list[str]:
    """The tokens that look-ups compare: case folded, with codes and placeholders masked."""
    return normalise(tokenise(segment))


def normalised_words(text: str) -> list[str]:
    """The normalised tokens of text that has no inline codes. Most such text needs no step but the last."""
    if text.isascii() and not find_placeholders(text):
        return split_words(text.lower())
    return normalised_tokens(Segment.of(text))


def token_similarity(a: Sequence[str], b: Sequence[str]) -> float:
    """The similarity of Xu, Crego and Yvon: 1 - word edit distance / longer length."""
    longer = max(len(a), len(b))
    # One division, so that 2 tokens of 5 compare equal to a threshold of 0.4.
    return (longer - Levenshtein.distance(a, b)) / longer if longer else 1.0


def similarity(a: Segment, b: Segment) -> float:
    return token_similarity(normalised_tokens(a), normalised_tokens(b))


# Thai, Lao, Myanmar, Khmer, kana and Han. Korean has spaces, and is counted by them.
_COUNTED_SINGLY = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff"
    "\uf900-\ufaff\uff66-\uff9f\U00020000-\U000323af"
)
_BREAKS = "—\u3001\u3002\uff01\uff0c\uff1a\uff1b\uff1f"  # signs that take no space
# A word starts at a letter or a digit, so a sign on its own is none. A no-break space groups thousands.
_COUNTED_WORD = (
    rf"(?=[^\W_])(?:[{_COUNTED_SINGLY}]"
    rf"|(?:[^\s{_BREAKS}{_COUNTED_SINGLY}]|(?<=\d)[\u00a0\u202f](?=\d{{3}}))++)"
)


def count_words(segment: Segment) -> int:
    """The words that a quote counts: no tag or placeholder, and each character of an unspaced script."""
    # Formatting may change inside a word; a code on its own, such as a line break, stands between two.
    text = "".join([p if isinstance(p, str) else " " * (p.kind == "standalone") for p in segment.parts])
    pieces, done = [], 0
    for found in find_placeholders(text):
        pieces += [text[done : found.start], " " * (found.kind == "standalone")]
        done = found.end
    return len(_compiled(_COUNTED_WORD).findall("".join([*pieces, text[done:]])))
