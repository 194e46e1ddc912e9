"""Phrase's inline codes, which it spells in the text: `{1}`, `{2>bold<2}`, `{b>bold<b}`."""

import re
from collections import defaultdict
from collections.abc import Iterator

from tm_store.formats.xliff.inline import Parts, Tag
from tm_store.formats.xmlspans import Element

_NAME = r"(?:\d{1,5}|[biu_^]{1,4})"
_CODE = re.compile(rf"(\{{(?:\d{{1,5}}|j)\}}|\{{{_NAME}>|<{_NAME}\}})")


def phrase_marks(unit: Element) -> dict[str, str]:
    """The markup that each numbered code stands for."""
    metadata = unit.find("tunit-metadata")
    marks = metadata.find_all("mark") if metadata else []
    return {mark.get("id"): content.text for mark in marks if (content := mark.find("content"))}


def with_phrase_tags(parts: Parts, content: Element, marks: dict[str, str]) -> Iterator[str | Tag]:
    waiting: defaultdict[str, list[Tag]] = defaultdict(list)
    for part in parts:
        if not isinstance(part, str):
            yield part
            continue
        for position, piece in enumerate(_CODE.split(part)):
            name = piece[1:-1]
            if position % 2 == 0:
                yield piece
            elif piece.endswith(">"):
                waiting[name].append(Tag(content, "open", piece, spelling=piece))
                yield waiting[name][-1]
            elif piece.startswith("<"):
                end = Tag(content, "close", piece, spelling=piece)
                if waiting[name]:
                    end.partner = waiting[name].pop()
                    end.partner.partner = end
                yield end
            else:
                yield Tag(content, "standalone", marks.get(name) or piece, spelling=piece)
