"""Telling a file's format by how it starts, where its extension could mean several."""

import re
from itertools import islice

from tm_store.formats.columns import SAMPLE_ROWS, find_header
from tm_store.formats.delimited import sample_rows
from tm_store.languages import Pair

GLOSSARY_ROOTS = ("martif", "tbx", "TBX", "mtf")

_PROLOGUE = re.compile(r"<!--.*?(?:-->|\Z)|<\?.*?(?:\?>|\Z)|<![^<>]*+>?|[\s\]>]++", re.DOTALL)
_ROOT = re.compile(r"<(?:[\w.-]+:)?([\w.-]+)[\s/>]")


def xml_root(head: str) -> str | None:
    """The local name of the first element."""
    position = 0
    while skipped := _PROLOGUE.match(head, position):
        position = skipped.end()
    root = _ROOT.match(head, position)
    return root[1] if root else None


def is_table(head: str, expected: Pair | None) -> bool:
    """Whether the text has columns, as opposed to one segment on each line."""
    lines = list(islice(filter(str.strip, head.split("\n")), SAMPLE_ROWS))
    if 2 * sum("\t" in line.strip() for line in lines) >= len(lines):
        return True
    return any(find_header(sample_rows(lines[:10], delimiter), expected) for delimiter in "\t;,")
