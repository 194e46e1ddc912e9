"""Runs every check on a row, or on all the rows of a document."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Literal

from backend.batch.job import Job, searchable
from backend.batch.quality.figures import number_faults
from backend.batch.quality.markup import Marked, placeholder_faults, tag_faults
from backend.batch.quality.wording import looks_untranslated, spacing_faults
from backend.terminology import Terminology
from tm_store import Store
from tm_store.documents.contents import Row
from tm_store.documents.document import StoredRow
from tm_store.formats.po import PO
from tm_store.formats.po.plurals import plural_rule
from tm_store.unit import EXACT_SCORE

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
