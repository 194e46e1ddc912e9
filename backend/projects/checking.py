"""Checks a document: the quality checks on each row, and what only its states and repetitions can show."""

from collections.abc import Iterator, Sequence

from backend.projects.consistency import inconsistencies
from backend.projects.job import Job, searchable
from backend.qa.checks import Fault, content_faults, style_faults, visible
from backend.qa.length import Lengths
from backend.qa.markup import Marked
from backend.qa.terms import glossary_faults
from backend.schemas import Finding
from tm_store.documents.document import StoredRow
from tm_store.formats.base import Row
from tm_store.formats.po.catalogue import plural_rule
from tm_store.glossary.store import Glossaries
from tm_store.memory.store import Store
from tm_store.text.unit import EXACT_SCORE

_UNREAD = {
    "repaired": "This repair has not been edited or confirmed.",
    "machine": "This machine translation has not been edited or confirmed.",
    "exact": "This exact match was left for review, and has not been confirmed.",
    "file": "The file marks this translation as a draft.",
}


class Checker:
    """Finds the faults in a job's rows."""

    def __init__(self, store: Store, job: Job) -> None:
        self._job, self._glossaries = job, Glossaries(store).consult(job.glossaries, job.pair)
        self._lengths = Lengths(stored.row for stored in job.rows)

    def all(self, project: Sequence[Job] = ()) -> list[Finding]:
        """Every finding. Repetitions must agree throughout `project`, which has this job among others."""
        jobs = project or [self._job]
        differing = [finding for index, finding in inconsistencies(jobs) if jobs[index] is self._job]
        return sorted([*self.rows(), *differing], key=lambda finding: finding.position)

    def rows(self) -> list[Finding]:
        """What each row shows by itself."""
        return [finding for stored in self._job.rows for finding in self.row(stored)]

    def row(self, stored: StoredRow) -> list[Finding]:
        """The findings of one row. A locked row has none, since nobody could act on them."""
        faults = () if stored.row.locked or stored.row.source.blank else self._faults(stored)
        return [Finding(position=stored.position, code=code, message=message) for code, message in faults]

    def breaks(self, row: Row) -> list[Fault]:
        """What the target gets wrong that is more than a matter of spaces."""
        return [*self._breaches(row, Marked.of(row.source), Marked.of(row.target))]

    def _faults(self, stored: StoredRow) -> Iterator[Fault]:
        row = stored.row
        if row.target.blank or not (row.target.codes or visible(row.target.text).strip()):
            yield Fault("empty", "The target is empty.")
        elif row.state == "empty":
            yield Fault("empty", "The target is only the file's copy of the source.")
        else:
            source, target = Marked.of(row.source), Marked.of(row.target)
            yield from self._breaches(row, source, target)
            yield from style_faults(source, target, self._job.pair)
            if unchanged := _unchanged(stored):
                yield Fault("unchanged", unchanged)

    def _breaches(self, row: Row, source: Marked, target: Marked) -> Iterator[Fault]:
        job = self._job
        yield from content_faults(source, target, job.pair, self._may_spell_its_count(row))
        yield from (Fault("limit", message) for message in self._lengths.faults(row))
        if job.glossaries and searchable(row.source):
            yield from glossary_faults(self._glossaries, row.source, row.target)

    def _may_spell_its_count(self, row: Row) -> bool:
        """Whether it is a plural form for just a few numbers, as the singular and Arabic's dual are."""
        if (form := self._job.plural_form(row)) is None:
            return False
        rule = plural_rule({}, self._job.pair.target)
        return form < rule.count and not rule.serves_many(form)


def _unchanged(stored: StoredRow) -> str | None:
    """Says so if the target is a fuzzy match's as it was, or a draft that nobody has read."""
    score, offer = stored.score, stored.offer
    raw = stored.row.target == offer.match if offer else stored.origin == "copied"
    score = offer.score if offer else score
    if raw and score and score < EXACT_SCORE:
        return f"This is a {score}% match's translation, unchanged, although the sources differ."
    return _UNREAD.get(stored.origin or "") if stored.row.state == "draft" else None
