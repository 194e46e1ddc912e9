"""Finding one source that has several translations, in a document or across those of a project."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import chain

from backend.projects.job import Job
from backend.schemas import Finding
from tm_store.documents.document import StoredRow
from tm_store.formats.po import PO


def inconsistencies(jobs: Sequence[Job]) -> Iterator[tuple[int, Finding]]:
    """Each row that differs from its source's usual translation, with the index of its job."""
    repetitions: defaultdict[Hashable, dict[Hashable, list[tuple[int, StoredRow]]]] = defaultdict(dict)
    for index, job in enumerate(jobs):
        for stored in job.rows:
            row = stored.row
            # A PO file's contexts, and any file's plural forms, are there so that equal sources can differ.
            key = row.key if job.format == PO.name else job.plural_form(row)
            if row.state != "empty":
                repetitions[row.source.shape, key].setdefault(row.target.shape, []).append((index, stored))
    for by_target in repetitions.values():
        # The usual translation comes first, and is not the one to change.
        usual, *others = sorted(
            by_target.values(), key=lambda alike: (not alike[0][1].row.locked, -len(alike))
        )
        firsts = dict(reversed(usual))
        for index, stored in chain.from_iterable(others):
            if not stored.row.locked:
                home, model = (index, firsts[index]) if index in firsts else usual[0]
                where = f"Segment {model.position + 1}" + (f" of {jobs[home].name}" if home != index else "")
                message = f"{where} has the same source, translated as “{model.row.target.text[:80]}”."
                yield index, Finding(position=stored.position, code="inconsistent", message=message)
