"""Rules for tags, placeholders, addresses and leader dots, which a target has just as its source does."""

import re
from collections import Counter
from collections.abc import Callable

from backend.repair.rules.pieces import TAGS, Edit, Kind, edited
from backend.repair.rules.revision import Revision


def replace_codes(revision: Revision) -> None:
    for at, old, new in revision.changes(*TAGS, "placeholder", "literal", "leader"):
        places = revision.places(at).pieces
        if places:
            # A translator who has fitted the dots to the line has seen to them already.
            edits = [Edit(place.start, place.end, new.text) for place in places if place.text == old.text]
            revision.settle([Edit(old.start, old.end, new.text)], edits)


def drop_tags(old: str, target: str, new: str, kinds: dict[str, Kind]) -> tuple[str, str]:
    """The match without the tags that the new source lacks."""
    gone = [mark for mark, kind in kinds.items() if kind in TAGS and mark in old and mark not in new]
    counts = Counter(kinds[character] for character in old if character in gone)
    if not gone or counts["open"] != counts["close"]:
        return old, target

    def gap(found: re.Match[str]) -> str:
        before, after = (
            found.string[found.start() - 1 : found.start()],
            found.string[found.end() : found.end() + 1],
        )
        # A line break parts two words, but formatting may change inside one.
        is_break = any(kinds.get(mark) == "standalone" for mark in found[0])
        parts_words = is_break and before.strip() and after.isalnum() and (before + after).isascii()
        return " " * bool(before and after and (" " in found[0] or parts_words))

    tags = re.compile(f" ?(?:[{''.join(gone)}] ?)+")
    return tags.sub(gap, old), tags.sub(gap, target)


def add_tags(
    old: str, target: str, new: str, kinds: dict[str, Kind], localise: Callable[[str], str]
) -> tuple[str, str]:
    """The match with the new source's tags, where they stand at its edges or around words that it copied."""
    added = "".join(
        mark for mark, kind in kinds.items() if kind in TAGS and mark in new and mark not in old + target
    )
    if not added:
        return old, target
    head = new[: len(new) - len(new.lstrip(added))]
    tail = new[len(new.rstrip(added)) :] if head != new else ""
    if not _nest(head + tail, kinds) or not _nest(new[len(head) : len(new) - len(tail)], kinds):
        head, tail = ("".join(m for m in edge if kinds[m] == "standalone") for edge in (head, tail))
        head, tail = head * new.startswith(head), tail * new.endswith(tail)
    for found in re.finditer(f"([{added}]+)([^{added}]+)([{added}]+)", new[len(head) : len(new) - len(tail)]):
        opening, words, closing = found.groups()
        if kinds[opening[0]] != "open" or not _nest(opening + closing, kinds) or not words.strip():
            continue
        places = [_only_place(text, sought) for text, sought in ((old, words), (target, localise(words)))]
        if places[0] and places[1]:
            old, target = (
                edited(text, [Edit(*place.span(), opening + place[0] + closing)])
                for text, place in ((old, places[0]), (target, places[1]))
            )
    return head + old + tail, head + target + tail


def _nest(text: str, kinds: dict[str, Kind]) -> bool:
    depth = 0
    for character in text:
        depth += {"open": 1, "close": -1}.get(kinds.get(character, "word"), 0)
        if depth < 0:
            return False
    return depth == 0


def _only_place(text: str, words: str) -> re.Match[str] | None:
    pattern = re.escape(words).replace("\u00a0", r"\s").replace("\u202f", r"\s").replace(r"\ ", r"\s")
    found = [*re.finditer(rf"(?<![A-Za-zÀ-ɏ0-9]){pattern}(?![A-Za-zÀ-ɏ0-9])", text)]
    return found[0] if len(found) == 1 else None
