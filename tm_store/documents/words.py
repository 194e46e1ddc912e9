"""Word counts, as a quote is made from them."""

import re

from tm_store.placeholders import find_placeholders
from tm_store.segment import Segment

# Thai, Lao, Myanmar, Khmer, kana and Han. Korean has spaces, and is counted by them.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff"
    "\uf900-\ufaff\uff66-\uff9f\U00020000-\U000323af"
)
_BREAKS = "—\u3001\u3002\uff01\uff0c\uff1a\uff1b\uff1f"  # signs that take no space
# A word starts at a letter or a digit, so a sign on its own is none. A no-break space groups thousands.
_WORD = re.compile(
    rf"(?=[^\W_])(?:[{_UNSPACED}]|(?:[^\s{_BREAKS}{_UNSPACED}]|(?<=\d)[\u00a0\u202f](?=\d{{3}}))++)"
)


def count_words(segment: Segment) -> int:
    """Tags and placeholders are not words. In a script without spaces, each character is one."""
    # Formatting may change inside a word; a code on its own, such as a line break, stands between two.
    text = "".join([p if isinstance(p, str) else " " * (p.kind == "standalone") for p in segment.parts])
    pieces, done = [], 0
    for found in find_placeholders(text):
        pieces += [text[done : found.start], " " * (found.kind == "standalone")]
        done = found.end
    return len(_WORD.findall("".join([*pieces, text[done:]])))
