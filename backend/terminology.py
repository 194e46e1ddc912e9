"""Glossaries at work: the terms that a repair is held to, and the check of a target against them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from backend.repair.checks import check_terms
from backend.repair.constraints import MAX_FORBIDDEN, Constraints
from backend.repair.repair import Repair
from backend.suggestion import Caution, Request, Suggestion, Term
from tm_store.glossaries.store import Glossaries
from tm_store.glossaries.wording import Wording
from tm_store.languages import Pair
from tm_store.segment import Segment
from tm_store.store import Store
from tm_store.unit import Match

if TYPE_CHECKING:
    from backend.models import Loaded

_NAMED_TARGETS = 5


class Terminology:
    def __init__(self, store: Store) -> None:
        self._glossaries = Glossaries(store)

    def constraints(self, request: Request, match: Match | None) -> tuple[Term, ...]:
        """Terms that the decoder can meet all at once, and together with the request's own."""
        glossaries, pair, constraints = request.glossaries, request.pair, Constraints(request, match)
        hits = self._glossaries.find(request.source, glossaries, pair)
        banned = self._glossaries.banned_in(constraints.old_target, glossaries, pair)
        return constraints.of(hits, banned + self._glossaries.banned(glossaries, pair, MAX_FORBIDDEN))

    def check(self, source: Segment, target: Segment, glossaries: Sequence[str], pair: Pair) -> list[Caution]:
        """A caution for each term of the source that has none of its targets, and for each forbidden one."""
        if not glossaries:
            return []
        hits, text = self._glossaries.find(source, glossaries, pair), Wording(target, pair.target)
        faults = []
        for hit in hits:
            if hit.allowed and not any(text.has(term.target) for term in hit.allowed):
                targets = " or ".join(f"“{term.target}”" for term in hit.allowed[:_NAMED_TARGETS])
                faults.append(f"The target lacks the term {targets} for “{hit.allowed[0].source}”.")
        # A forbidden word may be part of what another term of this source calls for.
        allowed = {term.target for hit in hits for term in hit.allowed}
        excused = {at for term in allowed for start, end, _ in text.places(term) for at in range(start, end)}
        forbidden = dict.fromkeys(term for hit in hits for term in hit.forbidden)
        for term in (*forbidden, *self._glossaries.banned_in(text, glossaries, pair)):
            if any(not excused.issuperset(range(start, end)) for start, end, _ in text.places(term.target)):
                faults.append(f"The target has the forbidden term “{term.target}”.")
        return [Caution("term", fault) for fault in dict.fromkeys(faults)]


class GlossedRepair(Repair):
    """A repair that is steered by the request's glossaries, and then checked against all that they say."""

    def __init__(
        self,
        request: Request,
        matches: Sequence[Match],
        model: Callable[[], Loaded | Caution],
        terminology: Terminology,
    ) -> None:
        self._terminology = terminology
        self._constraints = terminology.constraints(request, matches[0] if matches else None)
        super().__init__(replace(request, terms=(*request.terms, *self._constraints)), matches, model)

    def suggestion(self) -> Suggestion:
        request, suggestion = self._request, super().suggestion()
        if suggestion.kind == "none":
            return suggestion
        # A constraint is one form of one synonym, so breaking it need not break the glossary.
        narrow = set(check_terms(request.source, suggestion.target, self._constraints, request.pair.source))
        warnings = [warning for warning in suggestion.warnings if warning not in narrow]
        warnings += self._terminology.check(
            request.source, suggestion.target, request.glossaries, request.pair
        )
        return replace(suggestion, warnings=tuple(dict.fromkeys(warnings)))
