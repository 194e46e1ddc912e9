"""Looking a CAT tool's text up: whole, and line by line."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from backend.repair.segmenting import MIN_SIMILARITY
from backend.server.cat.marks import Fit, Text
from tm_store.memory.store import Store
from tm_store.search.scoring import score_units
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment
from tm_store.text.sentences import split_lines
from tm_store.text.tags import retag
from tm_store.text.tokens import normalised_tokens, token_similarity
from tm_store.text.unit import EXACT_SCORE, Match

MAX_LINES = 200

_MARKED_CANDIDATES = 10
_MARKED_SIMILARITY = 0.3
_CUT_SIMILARITY = 0.15  # A unit may be several times as long as what is left of the text.
_CUT_SCORE = 95  # of a unit that begins with all that was sent


@dataclass(frozen=True)
class Hit:
    fit: Fit
    match: Match  # scored against the fitted text

    @property
    def sides(self) -> tuple[Segment, Segment]:
        return retag(self.fit.source, self.match.unit.source, self.match.unit.target)


@dataclass(frozen=True, eq=False)
class Line:
    text: Text
    hits: Sequence[Hit]

    @property
    def score(self) -> int:
        return self.hits[0].match.score if self.hits else 0

    @property
    def settled(self) -> bool:
        """Whether its match needs no model: it is exact, or has the same words as memoQ sent without tags."""
        return any(
            hit.match.exact or hit.fit.source.plain == hit.match.unit.source.text for hit in self.hits[:1]
        )


@dataclass(frozen=True)
class Found:
    whole: Line
    #: How to translate it: as the whole, or as lines and what stands between them, if those match better.
    pieces: Sequence[str | Line]

    @property
    def lines(self) -> list[Line]:
        return [piece for piece in self.pieces if isinstance(piece, Line)]

    @property
    def score(self) -> int:
        length = sum(len(line.text.sent) for line in self.lines)
        return sum(line.score * len(line.text.sent) for line in self.lines) // max(length, 1)


@dataclass(frozen=True)
class Finder:
    """Finds a text's matches in one pair of some memories. Its methods block."""

    store: Store
    memories: Sequence[str]
    pair: Pair
    limit: int

    def find(self, text: Text) -> Found:
        whole = Line(text, self._hits(text, MIN_SIMILARITY))
        as_one = Found(whole, [whole])
        parts = split_lines(text.sent, text.dialect == "html")
        if whole.score >= EXACT_SCORE or parts == [text.sent.strip()] or len(parts) > 2 * MAX_LINES:
            return as_one
        pieces: list[str | Line] = []
        for at, part in enumerate(parts):
            line = Text(part.strip(), text.dialect)
            if at % 2 or not any(map(str.isalpha, line.words)):
                pieces.append(part)
            else:
                before, _, after = part.partition(line.sent)
                pieces += [before, Line(line, self._hits(line, MIN_SIMILARITY)), after]
        by_line = Found(whole, pieces)
        return by_line if by_line.score > whole.score else as_one

    def find_start(self, text: Text) -> list[Hit]:
        """The matches of a text whose end may have been cut off, so that none can be called exact."""
        hits = []
        for hit in self._hits(text, _CUT_SIMILARITY):
            sent = normalised_tokens(hit.fit.source)[:-1]
            alike = token_similarity(sent, normalised_tokens(hit.match.unit.source)[: len(sent)])
            score = min(max(hit.match.score, int(_CUT_SCORE * alike)), EXACT_SCORE - 1)
            hits.append(replace(hit, match=replace(hit.match, score=score)))
        return sorted(hits, key=lambda hit: -hit.match.score)

    def _hits(self, text: Text, min_similarity: float) -> list[Hit]:
        # OmegaT's own memories keep its tags as text.
        spellings = dict.fromkeys([text.segment(), Segment.of(text.sent)])
        limit, reach = self.limit, min_similarity
        if text.codes:  # The index counts `<ref>` as three words, where the tool's mark for it is one.
            limit, reach = max(limit, _MARKED_CANDIDATES), min(reach, _MARKED_SIMILARITY)
        units = {
            match.unit.id: match.unit
            for spelling in spellings
            for match in self.store.nearest(spelling, self.memories, self.pair, limit, reach)
        }
        hits = []
        for unit in units.values():
            fit = Fit(text, unit.source)
            match = score_units(fit.source, [unit])[0]
            padding = text.has_trados_markers and match.penalties == ("spacing",)
            if padding or unit.source.plain == text.sent:
                match = Match(unit, 1.0, EXACT_SCORE)
            if match.variant or match.similarity >= min_similarity:
                hits.append(Hit(fit, match))
        return sorted(hits, key=lambda hit: -hit.match.score)[: self.limit]
