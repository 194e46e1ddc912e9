"""Small XLIFF files, and a short way to spell a segment: `[1 bold 1] text [2]`."""

import re
from dataclasses import replace

from tm_store.formats.base import OpenOptions, ReadOptions
from tm_store.formats.xliff import XLIFF
from tm_store.formats.xliff.reading import read_xliff
from tm_store.text.languages import Pair
from tm_store.text.segment import Code, Segment

EN_FR = Pair("en", "fr")
TOOLS = 'xmlns:sdl="http://sdl.com/FileTypes/SdlXliff/1.0"'
MEMOQ = 'xmlns:mq="MQXliff"'
PHRASE = 'xmlns:m="http://www.memsource.com/mxlf/2.0" m:level="2"'


def part(units, languages='source-language="en" target-language="fr"', header=""):
    return f'<file original="a" datatype="xml" {languages}>{header}<body>{units}</body></file>'


def root(files, attributes=TOOLS):
    return f'<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2" {attributes}>{files}</xliff>'


def version_1(units, attributes=TOOLS, **options):
    return root(part(units, **options), attributes)


def version_2(units, languages='srcLang="en" trgLang="fr"'):
    start = f'<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" {languages}>'
    return f'{start}<file id="f">{units}</file></xliff>'


def unit(source, rest="", attributes=""):
    return f'<trans-unit id="1"{attributes}><source>{source}</source>{rest}</trans-unit>'


def segment(source, rest="", attributes="", before=""):
    return f'<unit id="1">{before}<segment{attributes}><source>{source}</source>{rest}</segment></unit>'


def mark(mid, text=""):
    return f'<mrk mtype="seg" mid="{mid}">{text}</mrk>'


def spelled(segment):
    forms = {"open": "[{} ", "close": " {}]", "standalone": "[{}]"}
    return "".join(p if isinstance(p, str) else forms[p.kind].format(p.id) for p in segment.parts)


def typed(text, row):
    """With the markup that the row has for each code."""
    known = {(code.id, code.kind): code for code in row.target.codes + row.source.codes}
    parts = re.split(r"(\[\d+\]|\[\d+ | \d+\])", text)
    for position in range(1, len(parts), 2):
        code = parts[position]
        key = code.strip("[ ]"), "open" if code[-1] == " " else "close" if code[0] == " " else "standalone"
        parts[position] = known.get(key, Code(*key, ""))
    return Segment(tuple(parts))


class Sample:
    def __init__(self, path, xml):
        self.path = path
        path.write_bytes(xml.encode() if isinstance(xml, str) else xml)

    def read(self, pair=None):
        return XLIFF.read_document(self.path, OpenOptions(pair))

    @property
    def rows(self):
        return list(self.read().rows)

    def write(self, rows):
        """The file becomes what was written."""
        self.path.write_bytes(XLIFF.write_document(self.path, rows, OpenOptions(EN_FR)))
        return self.path.read_bytes()

    def translate(self, *targets, state="confirmed"):
        """None leaves a row as it is."""
        rows = [
            row if target is None else replace(row, target=typed(target, row), state=state)
            for row, target in zip(self.rows, targets, strict=True)
        ]
        return self.write(rows).decode(errors="replace")

    def imported(self, pair=None, **options):
        return list(read_xliff(self.path, ReadOptions(pair, **options)))
