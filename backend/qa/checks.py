"""Runs every check on a row, or on all the rows of a document."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Literal

from backend.projects.job import Job, searchable
from backend.qa.markup import Marked, placeholder_faults, tag_faults
from backend.qa.numbers import number_faults
from backend.repair.terms import Terminology
from tm_store.documents.document import StoredRow
from tm_store.formats.base import Row
from tm_store.formats.po import PO
from tm_store.formats.po.catalogue import plural_rule
from tm_store.memory.store import Store
from tm_store.text.literals import find_literals
from tm_store.text.tags import CODE_MARK
from tm_store.text.unit import EXACT_SCORE

# Checks on a target's plain text: its spaces, and whether it was translated at all.


_SPACES = " \u00a0\u202f\u2009"
_DOUBLE = re.compile(rf"(?<=\S)[{_SPACES}]{{2,}}+(?=\S)")
_LAID_OUT = re.compile(rf"[{_SPACES}]{{2}}|\t")
_BEFORE_A_STOP = re.compile(r"(?<=[^\W\d_]{2}) [,.](?=\s|$)")
# French sets these off with a space, even at the very start or end of a segment that is part of a sentence.
_FRENCH_OPENING = re.compile(rf"[{_SPACES}][:;!?%»]")
_FRENCH_ENDING = re.compile(rf"«[{_SPACES}]")
_FULL_WIDTH_SIGN = re.compile("[\u3000-\u303f\uff01-\uff20]")
_PROSE_WORD = re.compile(r"(?<!\S)[^\W\d_]{2,}+(?=[,.;:!?]?(?!\S))")
_NOT_PROSE = re.compile(rf"[=|<>\[\]{{}}\\_$]|(?<!\S)--?\w|\w\(|^[\s{CODE_MARK}]*(?:git|sudo|pip|npm) ")
_MIN_PROSE_WORDS = 3


def spacing_faults(source: str, target: str) -> Iterator[str]:
    """A source that is laid out with spaces, as a table or a usage line is, may be laid out anew."""
    if not _LAID_OUT.search(source) and (double := _DOUBLE.search(target)):
        yield f"The target has a double space after “{target[: double.start()].split()[-1][-30:]}”."
    if not re.search(r"\s[,.]|[,.]['\"`]", source) and (stop := _BEFORE_A_STOP.search(target)):
        yield f"The target has a space before “{stop[0][1]}”."
    for edge, strip, sign, excuse in (
        ("starts", str.lstrip, target[:1], _FRENCH_OPENING.match(target)),
        ("ends", str.rstrip, target[-1:], _FRENCH_ENDING.fullmatch(target[-2:])),
    ):
        wanted, found = (_edge(text, len(text) - len(strip(text)), edge) for text in (source, target))
        if (
            wanted == found
            or (excuse and not wanted)
            or (wanted == "a space" and _FULL_WIDTH_SIGN.match(sign))
        ):
            continue
        if wanted and found:
            yield f"The source {edge} with {wanted}, but the target with {found}."
        else:
            has, lacks = ("source", "target") if wanted else ("target", "source")
            yield f"The {has} {edge} with {wanted or found}, but the {lacks} does not."


def _edge(text: str, width: int, edge: str) -> str:
    space = text[:width] if edge == "starts" else text[len(text) - width :]
    return "a line break" if "\n" in space else "a space" if space else ""


def looks_untranslated(source: str, target: str) -> bool:
    """Names, commands and single words are often the same in two languages. A run of plain words is not."""
    if source.split() != target.split():
        return False
    ends = [0, *(end for literal in find_literals(source) for end in literal.span()), len(source)]
    source = CODE_MARK.join(source[start:end] for start, end in zip(ends[::2], ends[1::2], strict=True))
    words = _PROSE_WORD.findall(source)
    # A capital marks a name, except where it opens the sentence.
    plain = [word for at, word in enumerate(words) if not any(map(str.isupper, word if at else word[1:]))]
    return len(plain) >= _MIN_PROSE_WORDS and not _NOT_PROSE.search(source)


# Runs every check on a row, or on all the rows of a document.


Check = Literal[
    "tags",
    "placeholders",
    "numbers",
    "terms",
    "spacing",
    "empty",
    "unchanged",
    "untranslated",
    "inconsistent",
]

_UNREAD = {
    "repaired": "This repair has not been edited or confirmed.",
    "machine": "This machine translation has not been edited or confirmed.",
    "exact": "This exact match was left for review, and has not been confirmed.",
    "file": "The file marks this translation as a draft.",
}


@dataclass(frozen=True, slots=True)
class Finding:
    position: int
    code: Check
    message: str


class Checker:
    def __init__(self, store: Store, job: Job) -> None:
        self._job, self._terminology = job, Terminology(store)

    def all(self) -> list[Finding]:
        findings = [finding for stored in self._job.rows for finding in self.row(stored)]
        return sorted([*findings, *self._inconsistencies()], key=lambda finding: finding.position)

    def row(self, stored: StoredRow) -> list[Finding]:
        """A locked row has none, since nobody could act on them."""
        row = stored.row
        if row.locked or row.source.blank:
            return []
        if row.target.blank:
            return [Finding(stored.position, "empty", "The target is empty.")]
        if row.state == "empty":
            return [Finding(stored.position, "empty", "The target is only the file's copy of the source.")]
        source, target = Marked.of(row.source), Marked.of(row.target)
        faults = [*self._breaches(row, source, target)]
        faults += (("spacing", fault) for fault in spacing_faults(source.prose, target.prose))
        base = self._job.pair.base
        if base.source != base.target and looks_untranslated(source.prose, target.prose):
            faults.append(("untranslated", "The target is the same as the source."))
        if unchanged := _unchanged(stored):
            faults.append(("unchanged", unchanged))
        return [Finding(stored.position, code, message) for code, message in faults]

    def breaks(self, row: Row) -> bool:
        """Whether the target gets a tag, a placeholder, a number or a term wrong."""
        return any(self._breaches(row, Marked.of(row.source), Marked.of(row.target)))

    def _breaches(self, row: Row, source: Marked, target: Marked) -> Iterator[tuple[Check, str]]:
        job, count_optional = self._job, self._may_spell_its_count(row)
        yield from (("tags", fault) for fault in tag_faults(source, target))
        yield from (("placeholders", fault) for fault in placeholder_faults(source, target, count_optional))
        # "1 file" may be "%d fichier", whose form serves 0 as well.
        counted = re.sub(r"\b1\b", "one", source.prose) if count_optional else source.prose
        yield from (("numbers", fault) for fault in number_faults(counted, target.prose, job.pair))
        if job.glossaries and searchable(row.source):
            cautions = self._terminology.check(row.source, row.target, job.glossaries, job.pair)
            yield from (("terms", caution.message) for caution in cautions)

    def _may_spell_its_count(self, row: Row) -> bool:
        """Whether it is a plural form for just a few numbers, as the singular and Arabic's dual are."""
        if (form := self._job.plural_form(row)) is None:
            return False
        rule = plural_rule({}, self._job.pair.target)
        return form < rule.count and not rule.serves_many(form)

    def _inconsistencies(self) -> Iterator[Finding]:
        repetitions: defaultdict[Hashable, dict[Hashable, list[StoredRow]]] = defaultdict(dict)
        for stored in self._job.rows:
            row = stored.row
            # A PO file's contexts and plural forms are there so that equal sources can differ.
            key = row.key if self._job.format == PO.name else ""
            if row.state != "empty":
                repetitions[row.source.shape, key].setdefault(row.target.shape, []).append(stored)
        for by_target in repetitions.values():
            # The usual translation comes first, and is not the one to change.
            usual, *others = sorted(
                by_target.values(), key=lambda alike: (not alike[0].row.locked, -len(alike))
            )
            wording = usual[0].row.target.text[:80]
            message = f"Segment {usual[0].position + 1} has the same source, translated as “{wording}”."
            for alike in others:
                yield from (Finding(s.position, "inconsistent", message) for s in alike if not s.row.locked)


def _unchanged(stored: StoredRow) -> str | None:
    score, offer = stored.score, stored.offer
    raw = stored.row.target == offer.match if offer else stored.origin == "copied"
    score = offer.score if offer else score
    if raw and score and score < EXACT_SCORE:
        return f"This is a {score}% match's translation, unchanged, although the sources differ."
    return _UNREAD.get(stored.origin or "") if stored.row.state == "draft" else None
