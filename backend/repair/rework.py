"""The work on a passage that needs no model: rules, then the memory's fragments, with a record of each edit.

It goes by whole words, where a draft goes by a model's pieces. The two meet by counting characters.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import accumulate
from typing import Any, TypeVar, cast

from backend.repair.masking import MatchSides
from backend.repair.memory.proposals import Proposal
from backend.repair.memory.recall import Choice, Recall
from backend.repair.memory.revision import Neighbour, Revision, differences
from backend.repair.memory.spacing import edited
from backend.repair.memory.wishes import MAX_ALIGNED, Wishes, after_typed, with_codes
from backend.repair.rules import Patched, apply_rules, localise
from backend.schemas import EditOrigin
from tm_store.alignment.lexicon import Fragment, Lexicon, Phrase
from tm_store.alignment.words import Words, is_number, segment_of, space_of, words_of
from tm_store.text.language_records import Language
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment
from tm_store.text.tags import TextTag
from tm_store.text.term_matching import Term
from tm_store.text.unit import Match

_EMPTY = Segment(())
_LINKED = 0.4  # by how much a word's links to some words must outweigh its others
_UNITS = 5  # that are named for an edit

T = TypeVar("T")
Sides = tuple[tuple[Segment, Segment], ...]  # the source and the target of each match


@dataclass(frozen=True)
class Knowledge:
    """What a request's memories and glossaries have to say, beside the matches.

    It keeps what is worked out from that, for the requests that follow while the translator types.
    """

    pair: Pair
    lexicon: Lexicon
    near: Sequence[int] = ()  # the ids of the other matches
    terms: tuple[Term, ...] = ()
    _found: dict[Hashable, Any] = field(default_factory=dict, init=False)

    @classmethod
    def of(
        cls, pair: Pair, lexicon: Lexicon, matches: Sequence[Match], terms: Sequence[Term] = ()
    ) -> "Knowledge":
        return cls(pair, lexicon, [match.unit.id for match in matches[1:]], tuple(terms))

    def patched(self, source: Segment, sides: Sides, for_model: bool) -> Patched:
        """The first match as the rules leave it. They are asked before a model is chosen, and again after."""
        return self.once(
            (Patched, source, sides, for_model),
            lambda: apply_rules(source, sides, self.pair, self.terms, for_model, self.lexicon.copies),
        )

    def once(self, key: Hashable, make: Callable[[], T]) -> T:
        """What `make` gave when it was first asked under this key. Threads share it, and only read it."""
        if key not in self._found:
            self._found[key] = make()
        return cast(T, self._found[key])


@dataclass(frozen=True)
class Record:
    """Where an edit came from."""

    origin: EditOrigin
    deleted: Words = ()
    inserted: Words = ()
    confidence: float | None = None
    units: tuple[int, ...] = ()


class Places:
    """Turns places among some words or tokens into counts of the characters before them, and back."""

    def __init__(self, segments: Iterable[Segment]) -> None:
        sizes = map(_size, segments)
        self.offsets = [0, *accumulate(sizes)]

    @classmethod
    def of(cls, words: Words) -> "Places":
        return cls(segment_of([word]) for word in words)

    def among(self, other: "Places", start: int, end: int) -> Phrase:
        """The run of the other's that holds the run `start:end`."""
        first = bisect_right(other.offsets, self.offsets[start]) - 1
        return first, max(first, min(bisect_left(other.offsets, self.offsets[end]), len(other.offsets) - 1))


def _size(segment: Segment) -> int:
    texts = (
        part if isinstance(part, str) else part.native if isinstance(part, TextTag) else "x"
        for part in segment.parts
    )
    return len("".join("".join(texts).split()))


class Rework:
    """`pins` are runs of the match's target, in words, where the translator has rejected an edit.

    If it is `for_model`, the rules leave alone what the words around may have to agree with.
    """

    def __init__(
        self,
        source: Segment,
        matches: Sequence[MatchSides],
        knowledge: Knowledge,
        pins: Sequence[Phrase] = (),
        for_model: bool = False,
        with_rules: bool = True,
    ) -> None:
        self.knowledge, self._matches = knowledge, matches
        self._sides = tuple((old, target) for old, target, _ in matches)
        self.patched = Patched(*(self._sides[0] if matches else (_EMPTY, _EMPTY)), [], "done")
        if matches and with_rules:
            self.patched = knowledge.patched(source, self._sides, for_model)
        self.source = words_of(source)
        self.match_source, self.match_target = map(words_of, self._sides[0] if matches else (_EMPTY, _EMPTY))
        self.by_rules: list[Record] = []
        self.records: list[Record] = []  # of the edits that come after those, and after a model's
        self.choices: list[Choice] = []  # of the ranker, in turn
        self.similarity = matches[0][2] if matches else 0.0
        self._recall: Recall | None = None
        target, self.held = self._by_rules(pins)
        #: The match as the rules leave it, beside the source.
        self.revision = knowledge.once(
            (Revision, source, *matches, self.patched.source, *target), lambda: self._revised(target)
        )

    @cached_property
    def raw(self) -> Revision:
        """The match as it is stored, beside the source."""
        revision = self.revision
        if (revision.old, revision.target) == (self.match_source, self.match_target):
            return revision
        make = partial(Revision, self.match_source, self.match_target, self.source, revision.lexicon)
        return self.knowledge.once(("raw", revision), make)

    @property
    def recalled(self) -> Words:
        """The memory's own repair, if it has been asked for one."""
        return self._recall.choice.words if self._recall else self.revision.target

    def attested(self) -> Sequence[float]:
        """For each change that the rules have left, the evidence that the match answers it as it stands."""
        return self._recall.proposals.answered if self._recall else [0.0] * len(self.revision.changes)

    def fragments(self) -> Mapping[Phrase, Sequence[Fragment]]:
        """Those that the memory has given for the source's new words."""
        return self._recall.proposals.wordings.fragments if self._recall else {}

    @property
    def matches(self) -> list[MatchSides]:
        """The matches, of which the first is as the rules leave it."""
        if not self._matches:
            return []
        first = self.patched.source, segment_of(self.revision.target), self._matches[0][2]
        return [first, *self._matches[1:]]

    @property
    def is_aligned(self) -> bool:
        """Whether it has words left to answer for, and is short enough for the memory to try."""
        revision = self.revision
        sizes = len(revision.new), len(revision.old), len(revision.target)
        return bool(revision.changes and revision.new) and max(sizes) <= MAX_ALIGNED

    def displaced(self, terms: Sequence[Term]) -> list[Term]:
        """Forbids the match's words for what a term has replaced, or the term might go in beside them."""
        revision, found = self.revision, []
        met = Wishes(self.knowledge.pair, terms).met(revision.target) if terms else []
        unmet = [term for term, is_met in zip(terms, met, strict=True) if not (is_met or term.forbidden)]
        if not (unmet and self._matches and self.is_aligned):
            return []
        target = [word.strip().casefold() for word in revision.target]
        articles = Language.of(self.knowledge.pair.target).determiners
        is_article = [bool(re.fullmatch(articles, word)) for word in target]
        for (first, last), words in Wishes(self.knowledge.pair, unmet).term_phrases(revision.new).items():
            own = "".join(words).casefold()
            for change in revision.changes:
                if first <= change.at < change.to <= last:
                    own_links = revision.links[change.start : change.end].sum(0)
                    # A small memory goes by position, and may link a noun with its translation's article.
                    own_links[1:] += (own_links * is_article)[:-1]
                    lead = 2 * own_links - revision.links.sum(0)
                    found += [
                        Term(word, forbidden=True)
                        for word, weight in zip(target, lead, strict=True)
                        if weight > _LINKED and len(word) > 3 and word.isalpha()
                        if target.count(word) == 1 and word not in own
                    ]
        return found

    def recall(self, terms: Sequence[Term] = ()) -> Recall:
        """The memory's own repair. It is made once, as a passage's terms do not change."""
        if self._recall is None:
            wishes = Wishes(self.knowledge.pair, tuple(terms), tuple(self.held))
            make = partial(Recall, self.revision, wishes, self.localised)
            self._recall = self.knowledge.once((Recall, self.revision, wishes), make)
        return self._recall

    def from_memory(self, terms: Sequence[Term], typed: Segment) -> Segment:
        """The target by rules and fragments, with the terms, the typed opening and the source's codes."""
        knowledge, words = self.knowledge, self.revision.target if self._matches else self.source
        if self._matches and self.is_aligned:
            words = self._note(self.revision.target, self.recall(terms).choice)
        if opening := words_of(typed):
            words = after_typed(opening, words)
        held = [self.revision.target[start:end] for start, end in self.held]
        before = words
        words = Wishes(knowledge.pair, terms).with_terms(
            self.source, words, knowledge.lexicon, len(opening), held
        )
        words = with_codes(self.source, words, knowledge.lexicon, len(opening))
        self._note_differences("rule", before, words)
        return segment_of(words)

    def corrected(
        self, words: Words, surprises: Sequence[float], terms: Sequence[Term], held: Sequence[Phrase]
    ) -> Choice:
        """The memory's choice among corrections of a model's words. Those in the runs `held` stay."""
        choice = self.recall(terms).correct(words, surprises, Wishes(self.knowledge.pair, terms, held))
        if not choice.made:
            self.choices.append(choice)
        return choice

    def units_for(self, words: Words) -> tuple[int, ...]:
        """The units behind those edits of the memory's own repair whose words are all among these."""
        made = self._recall.choice.made if self._recall else ()
        held = (p for p, *_ in made if _shared(p.words, words) == _shared(p.words, p.words) > 0)
        return tuple(unit for proposal in held for unit in proposal.units)

    def accept(self, words: Words, choice: Choice) -> None:
        """Records the edits that the memory has made in the words."""
        recalled = self._recall.choice.made if self._recall else ()
        records = [Record("memory", (), made.proposal.words, None, made.proposal.units) for made in recalled]
        self._note(words, choice, records)

    def _revised(self, target: Words) -> Revision:
        neighbours = [Neighbour(words_of(other), alike) for _, other, alike in self._matches[1:]]
        lexicon, near = self.knowledge.lexicon, self.knowledge.near
        return Revision(words_of(self.patched.source), target, self.source, lexicon, neighbours, near)

    def _by_rules(self, pins: Sequence[Phrase]) -> tuple[list[str], list[Phrase]]:
        """The target with the rules' edits that have not been rejected, and the pins' places in it."""
        raw, target = self.match_target, words_of(self.patched.target)
        edits = [Proposal(s.start, s.end, tuple(target[s.at : s.to])) for s in differences(raw, target)]
        allowed = [edit for edit in edits if Wishes(self.knowledge.pair, held=pins).allows(edit)]
        self.by_rules += (Record("rule", raw[edit.start : edit.end], edit.words) for edit in allowed)
        shifts = [sum(len(e.words) - e.end + e.start for e in allowed if e.end <= start) for start, _ in pins]
        held = [(start + shift, end + shift) for (start, end), shift in zip(pins, shifts, strict=True)]
        return target if len(allowed) == len(edits) else edited(raw, allowed), held

    def _note(self, before: Words, choice: Choice, sources: Sequence[Record] = ()) -> Words:
        self.choices.append(choice)
        for proposal, _, chance in choice.made:
            units = proposal.units or tuple(
                u for r in _touching(sources, (), proposal.words) for u in r.units
            )
            self.records.append(
                Record("memory", before[proposal.start : proposal.end], proposal.words, chance, units)
            )
        return choice.words

    def _note_differences(self, origin: EditOrigin, before: Words, after: Words) -> None:
        spans = differences(before, after)
        self.records += (Record(origin, before[s.start : s.end], after[s.at : s.to]) for s in spans)

    def localised(self, word: str) -> str:
        if not is_number(word) or word.strip().isdecimal():
            return word
        return space_of(word) + localise(word.lstrip(), self._sides, self.knowledge.pair)


def merged(records: Sequence[Record], deleted: Words, inserted: Words) -> Record:
    """The record of an edit as the translator sees it, which may have been made in several steps."""
    found = _touching(records, deleted, inserted)
    confidences = [record.confidence for record in found if record.confidence is not None]
    units = [*dict.fromkeys(unit for record in found for unit in record.units)][:_UNITS]
    return Record(
        found[-1].origin if found else "rule", deleted, inserted, min(confidences, default=None), tuple(units)
    )


def _touching(records: Iterable[Record], deleted: Words, inserted: Words) -> list[Record]:
    """The records that share most with an edit: a long word tells more than an article."""
    scored = [(_shared(r.deleted, deleted) + _shared(r.inserted, inserted), r) for r in records]
    most = max((score for score, _ in scored), default=0)
    return [record for score, record in scored if score and score >= min(most, 4)]


def _shared(some: Words, others: Words) -> int:
    keys = {word.strip().casefold() for word in others}
    return sum(len(word.strip()) for word in some if word.strip().casefold() in keys)
