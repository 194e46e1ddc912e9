"""Pre-translation: exact matches go in as they are, and fuzzy ones are repaired as drafts."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from backend.projects.checking import Checker
from backend.projects.job import Job, Progress, searchable
from backend.repair.request import Request
from backend.repair.service import Suggester
from backend.schemas import PretranslationOptions, PretranslationSummary, Suggestion, SuggestionWarning
from tm_store.documents.document import Offer, Origin, Translation, carry_over, context_of
from tm_store.formats.base import RowWarning
from tm_store.memory.store import Store
from tm_store.text.segment import Segment
from tm_store.text.tags import raw_target, retag
from tm_store.text.unit import IN_CONTEXT_SCORE, Match, plural_forms

# Enough to sort into full batches of like length, and few enough that drafts are saved as the work goes.
DECODED_TOGETHER = 384

Filled = dict[int, Translation]  # by position


@dataclass(frozen=True)
class _Pending:
    """A segment that waits for the model."""

    request: Request
    match: Match | None
    positions: list[int]  # of the segment and its repetitions


class Pretranslation:
    """Fills in a job's empty rows, and keeps the `summary` of that."""

    def __init__(
        self,
        store: Store,
        suggester: Suggester,
        job: Job,
        options: PretranslationOptions,
        decode: Callable[[Sequence[Request]], list[Suggestion]] | None = None,
    ) -> None:
        """`decode` takes the place of `Suggester.suggestions`, where other work shares the model."""
        self._suggester, self._job, self._options = suggester, job, options
        self._decode = decode or suggester.suggestions
        self._checker = Checker(store, job)
        self._open = [stored.position for stored in job.rows if stored.status == "empty"]
        locked = sum(stored.row.locked for stored in job.rows)
        kept = len(job.rows) - len(self._open) - locked
        self.summary = PretranslationSummary(
            segments=len(job.rows),
            exact=0,
            exact_to_review=0,
            repaired=0,
            copied=0,
            machine=0,
            unmatched=len(self._open),
            kept=kept,
            locked=locked,
            notes=job.notes,
        )

    def count(self, translation: Translation | None) -> None:
        """Moves one segment out of `unmatched`. None is one that someone else translated meanwhile."""
        name: str = translation.origin if translation and translation.origin else "kept"
        if translation and (name, translation.state) == ("exact", "draft"):
            name = "exact_to_review"
        setattr(self.summary, name, getattr(self.summary, name) + 1)
        self.summary.unmatched -= 1

    def batches(self, progress: Progress) -> Iterator[Filled]:
        """Translations as they are ready. The caller must `count` those that it puts in."""
        exact, pending = self._look_up(progress)
        yield exact
        # Segments of like length share a batch of the model's with little padding.
        pending.sort(key=lambda each: len(each.request.source.text))
        left = sum(len(each.positions) for each in pending)
        for start in range(0, len(pending), DECODED_TOGETHER):
            progress(len(self._open) - left, len(self._open))
            batch = pending[start : start + DECODED_TOGETHER]
            suggestions = self._decode([each.request for each in batch])
            yield dict(
                filled for both in zip(batch, suggestions, strict=True) for filled in self._drafts(*both)
            )
            left -= sum(len(each.positions) for each in batch)

    def _look_up(self, progress: Progress) -> tuple[Filled, list[_Pending]]:
        job, options = self._job, self._options
        exact: Filled = {}
        pending: dict[Hashable, _Pending] = {}
        for at in self._open:
            source = job.rows[at].row.source
            if not searchable(source):
                continue
            repeated = source.shape, job.plural_form(job.rows[at].row)
            if repeated in pending:
                pending[repeated].positions.append(at)
                continue
            context = context_of(job.rows, at)
            request = Request(
                source,
                job.pair,
                job.memories,
                options.decoder,
                glossaries=job.glossaries,
                context=context,
                priority="batch",
            )
            matches = self._suggester.matches(request)
            if matches and matches[0].exact:
                exact[at] = self._exact(at, matches)
            elif matches and matches[0].score >= options.floor:
                pending[repeated] = _Pending(replace(request, found=tuple(matches)), matches[0], [at])
            elif options.machine:
                pending[repeated] = _Pending(replace(request, found=()), None, [at])
            progress(len(exact), len(self._open))
        return exact, [*pending.values()]

    def _exact(self, at: int, matches: Sequence[Match]) -> Translation:
        row, best = self._job.rows[at].row, matches[0]
        target = _raw(row.source, best)
        # That the other direction has another source for it casts no doubt on a translation.
        peers = [other for other in matches[1:] if other.exact and other.unit.reversed <= best.unit.reversed]
        form = self._job.plural_form(row)
        if has_form := form in plural_forms(best.unit):
            peers = [other for other in peers if form in plural_forms(other.unit)]
        rivals = any(_raw(row.source, other) != target for other in peers)
        ambiguous = best.score < IN_CONTEXT_SCORE and (
            rivals or (not has_form and self._shares_its_plural(at))
        )
        filled = replace(row, target=target, state="confirmed")
        if not self._checker.breaks(filled):
            return Translation(target, "draft" if ambiguous else "confirmed", "exact", best.score)
        findings = self._checker.row(replace(self._job.rows[at], row=filled))
        warnings = tuple(RowWarning(finding.code, finding.message) for finding in findings)
        return Translation(target, "draft", "exact", best.score, warnings=warnings)

    def _shares_its_plural(self, at: int) -> bool:
        """Whether two plural forms have this source, as in Russian, so that a match could be for either."""
        job = self._job
        forms = [
            near.row for near in job.rows[max(at - 1, 0) : at + 2] if job.plural_form(near.row) is not None
        ]
        return job.rows[at].row in forms and [row.source for row in forms].count(job.rows[at].row.source) > 1

    def _drafts(self, pending: _Pending, suggestion: Suggestion) -> Iterator[tuple[int, Translation]]:
        for warning in suggestion.warnings:
            if warning.about_the_pair and warning.message not in self.summary.notes:
                self.summary.notes.append(warning.message)
        if suggestion.target.blank:
            return
        source = pending.request.source
        draft = as_draft(source, pending.match, suggestion)
        for at in pending.positions:
            yield at, replace(draft, target=carry_over(draft.target, source, self._job.rows[at].row.source))


def as_draft(source: Segment, match: Match | None, suggestion: Suggestion) -> Translation:
    origins: dict[str, Origin] = {"repaired": "repaired", "scratch": "machine"}
    origin = origins.get(suggestion.kind, "copied")
    repaired = origin == "repaired"  # A match that stands as it was says nothing of what repairs save.
    offer = Offer(suggestion.target, _raw(source, match), match.score) if match and repaired else None
    score = match.score if match and origin != "machine" else None
    return Translation(
        suggestion.target, "draft", origin, score, offer, warnings=_for_a_row(suggestion.warnings)
    )


def _for_a_row(warnings: Iterable[SuggestionWarning]) -> tuple[RowWarning, ...]:
    return tuple(RowWarning(each.code, each.message) for each in warnings if not each.about_the_pair)


def _raw(source: Segment, match: Match) -> Segment:
    """The match's target, with this segment's inline codes and no others."""
    return raw_target(source, *retag(source, match.unit.source, match.unit.target))
