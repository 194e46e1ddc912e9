"""Analysing, pre-translating and checking the documents of a project as one job."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from itertools import accumulate

from backend import schemas
from backend.projects.analysis import WEIGHTS, analyse, weighed
from backend.projects.checking import Checker
from backend.projects.consistency import inconsistencies
from backend.projects.job import Job, Progress, project_jobs
from backend.projects.pretranslation import Filled, Pretranslation
from backend.repair.request import Request
from backend.repair.service import Suggester
from tm_store.documents.document import Count, Document, carry_over
from tm_store.documents.store import Documents
from tm_store.formats.projects import PassedOver
from tm_store.memory.store import Store
from tm_store.text.bands import BANDS, Band
from tm_store.text.segment import Segment

Decode = Callable[[Sequence[Request]], list[schemas.Suggestion]]


def analyse_together(
    store: Store,
    jobs: Sequence[Job],
    passed_over: Sequence[PassedOver],
    floor: int,
    weights: Mapping[Band, float],
    progress: Progress,
) -> schemas.ProjectAnalysis:
    """One quote. A text counts in full in the first file that has it, and as a repetition in later ones."""
    inexact: set[Hashable] = set()
    shares = _shares([len(job.rows) for job in jobs], progress)
    each = [
        analyse(store, job, floor, weights, share, inexact) for job, share in zip(jobs, shares, strict=True)
    ]
    bands = [
        weighed(band, _total([one.bands[at] for one in each]), weights.get(band, WEIGHTS[band]))
        for at, band in enumerate(BANDS)
    ]
    return schemas.ProjectAnalysis.of(
        _total(bands),
        each[0],
        weighted_words=round(sum(band.weighted_words for band in bands), 2),
        bands=bands,
        locked=_total([one.locked for one in each]),
        notes=_notes(jobs, [one.notes for one in each]),
        files=[schemas.FileAnalysis.of(job, one) for job, one in zip(jobs, each, strict=True)],
        passed_over=passed_over,
    )


def check_together(store: Store, jobs: Sequence[Job]) -> list[list[schemas.Finding]]:
    """The findings of each job. A source must have one translation in all of them."""
    findings = [Checker(store, job).rows() for job in jobs]
    for index, finding in inconsistencies(jobs):
        findings[index].append(finding)
    return [sorted(each, key=lambda finding: finding.position) for each in findings]


class JointPretranslation:
    """Pre-translates one job after another. A source is repaired once, and has that draft in every file."""

    def __init__(
        self,
        store: Store,
        suggester: Suggester,
        jobs: Sequence[Job],
        options: schemas.PretranslationOptions,
        decode: Decode | None = None,
    ) -> None:
        self._jobs, self._decode = jobs, decode or suggester.suggestions
        self._decoded: dict[Hashable, tuple[Segment, schemas.Suggestion]] = {}
        self.works = [Pretranslation(store, suggester, job, options, self._decode_once) for job in jobs]

    def batches(self, progress: Progress) -> Iterator[tuple[int, Filled]]:
        """Translations as they are ready, with their job's index. Its work must `count` those put in."""
        shares = _shares([work.summary.unmatched for work in self.works], progress)
        for index, (work, share) in enumerate(zip(self.works, shares, strict=True)):
            for batch in work.batches(share):
                yield index, batch

    def summary(self, passed_over: Sequence[PassedOver]) -> schemas.ProjectPretranslation:
        each = [work.summary for work in self.works]
        counts = schemas.PretranslationSummary.model_fields.keys() - {"notes"}
        return schemas.ProjectPretranslation.of(
            **{name: sum(getattr(one, name) for one in each) for name in counts},
            notes=_notes(self._jobs, [one.notes for one in each]),
            files=[schemas.FileSummary.of(job, one) for job, one in zip(self._jobs, each, strict=True)],
            passed_over=passed_over,
        )

    def _decode_once(self, requests: Sequence[Request]) -> list[schemas.Suggestion]:
        new = [request for request in requests if _problem(request) not in self._decoded]
        for request, suggestion in zip(new, self._decode(new) if new else (), strict=True):
            self._decoded[_problem(request)] = request.source, suggestion
        return [*map(self._suggestion, requests)]

    def _suggestion(self, request: Request) -> schemas.Suggestion:
        first, suggestion = self._decoded[_problem(request)]
        return suggestion.model_copy(update={"target": carry_over(suggestion.target, first, request.source)})


def _problem(request: Request) -> Hashable:
    """The plural forms of one source have different matches."""
    return request.source.shape, request.found[0].unit.id if request.found else None


def pretranslate_stored(
    store: Store,
    suggester: Suggester,
    documents: Sequence[Document],
    options: schemas.PretranslationOptions,
    progress: Progress,
    decode: Decode,
) -> JointPretranslation:
    """Saves each batch as it is ready. A row that someone changes meanwhile is left to them."""
    jobs = project_jobs(store, documents)
    joint = JointPretranslation(store, suggester, jobs, options, decode)
    for index, batch in joint.batches(progress):
        fillings = [(jobs[index].rows[at], translation) for at, translation in batch.items()]
        _, filled = Documents(store).fill(documents[index].id, fillings, documents[index])
        positions = {stored.position for stored in filled}
        for at, translation in batch.items():
            joint.works[index].count(translation if at in positions else None)
    return joint


def _shares(sizes: Sequence[int], progress: Progress) -> list[Progress]:
    """For each job, what tells its own progress as that of the whole."""
    *starts, total = accumulate(sizes, initial=0)

    def share(start: int) -> Progress:
        return lambda done, _own_total: progress(start + done, total)

    return [*map(share, starts)]


def _total(counts: Sequence[schemas.Count]) -> Count:
    return Count(sum(count.segments for count in counts), sum(count.words for count in counts))


def _notes(jobs: Sequence[Job], notes: Sequence[Sequence[str]]) -> list[str]:
    """Each note once. One about a file's own text names the file, where there are several."""
    named = (
        f"{job.name}: {note}" if len(jobs) > 1 and note in job.file_notes else note
        for job, own in zip(jobs, notes, strict=True)
        for note in own
    )
    return [*dict.fromkeys(named)]
