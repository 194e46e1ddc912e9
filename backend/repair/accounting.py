"""Accounts for each change in the source: which edits answer it, and which words it has left stale.

Alignment speaks first. Where it cannot tell, a model may: see `Account.weigh`.
"""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np

from backend.qa.negation import count_negations
from backend.repair.memory.features import ties
from backend.repair.memory.revision import differences
from backend.repair.memory.wishes import MAX_ALIGNED
from backend.repair.rework import Rework
from backend.schemas import ChangeStatus, SourceChange, SuggestionWarning
from nat_core.decoding.draft import Span
from nat_core.model.example import CLOSE_ABOVE
from tm_store.alignment.aligner import Floats
from tm_store.alignment.words import Words, is_code, keys_of, segment_of
from tm_store.text.language_records import Language
from tm_store.text.tokens import is_unspaced

_SHARED = 0.35  # an edit's affinity to a change that it answers beside its nearest
_LINKED = 0.45  # the weight of a target word's links to removed words, from which it may be stale
_TIED = 0.08  # `ties` from which two words may translate each other
_ATTESTED = 0.25  # the evidence from which the match's own words translate the new ones too
_KNOWN = 4  # occurrences of a word, from which its links say more than its place does
_MOST_WEIGHED = 3  # changes in doubt. With more, a model's word would not spare the translator a reading.
_LONGEST_WEIGHED = 12  # words and signs of a source whose match is not close, for the same reason
# In log-probability: how much likelier a stale word is under the old source, how much likelier an answer is
# under the new one, and how unlikely a word of an answer may be.
_STALE_SHIFT, _ANSWER_SHIFT, _UNLIKELY = 2.5, 2.0, -8.0
_NAMED = 3  # changes in a warning


@dataclass
class Change:
    """The match's source has the words `start:end` of the span where the source has `at:to`."""

    span: Span
    status: ChangeStatus = "answered"
    edits: list[Span] = field(default_factory=list)
    stale: set[int] = field(default_factory=set)  # places among the suggestion's words
    place: float = 0.0  # about where its translation is, among the words of the match's target
    is_certain: bool = False  # No model's opinion can excuse it.


class Account:
    """Of one passage, whose match has become `words`."""

    def __init__(self, rework: Rework, words: Words) -> None:
        self._rework, self._words, self._pair = rework, words, rework.knowledge.pair
        self._raw = raw = rework.raw
        self.changes = [Change(span) for span in raw.changes] if raw.old else []
        self.edits = differences(raw.target, words)
        #: The changes that the rules have left, and that call for an edit.
        self.open = [c for c in self.changes if self._left_by_rules(c.span) and self._matters(c.span)]
        if max(map(len, (raw.old, raw.new, raw.target, words))) > MAX_ALIGNED or not (words and raw.new):
            for change in self.open:
                change.status, change.is_certain = "unsure" if self.edits else "unanswered", True
            return
        if len(self.changes) == 1 and not self.open:
            self.changes[0].edits = self.edits
        elif self.changes:
            self._deal_edits()
        for change in self.open:
            self._judge(change)
        self._check_negation()

    @property
    def stale(self) -> set[int]:
        return {at for change in self.open for at in change.stale}

    @property
    def wants_model(self) -> bool:
        doubted = [change for change in self.open if change.status != "answered"]
        worth_it = self._rework.similarity > CLOSE_ABOVE or len(self._raw.new) <= _LONGEST_WEIGHED
        return worth_it and len(doubted) <= _MOST_WEIGHED and any(map(self._is_arguable, doubted))

    def answers(self, at: int, to: int) -> list[int]:
        """The numbers of the changes that the edit with the suggestion's words `at:to` answers."""
        return [
            number
            for number, change in enumerate(self.changes)
            if any(edit.at <= to and at <= edit.to for edit in change.edits)
        ]

    def weigh(self, new: Sequence[float], old: Sequence[float], guessed: Container[int]) -> None:
        """Takes a model's log-probability of each word, and of the end, under the new source and the old.

        It cannot vouch for the words at the places `guessed`, over which it hesitated when it wrote them.
        """
        shifts = [now - was for now, was in zip(new, old, strict=True)]
        doubted = [change for change in self.open if change.status != "answered"]
        for was, at in self._kept.items():
            if shifts[at] < -_STALE_SHIFT and self._is_content(self._words[at], self._pair.target):
                nearest = min(doubted, key=lambda change: abs(change.place - was))
                nearest.stale.add(at)
                nearest.status = "unanswered"
        for change in doubted:
            written = [at for edit in change.edits for at in range(edit.at, edit.to)]
            reached = {*written, *(edit.to for edit in change.edits)}
            likely = all(
                at not in guessed and new[at] > _UNLIKELY and shifts[at] > -_STALE_SHIFT for at in written
            )
            if change.status == "unsure" and likely and sum(shifts[at] for at in reached) > _ANSWER_SHIFT:
                change.status = "answered"

    def _is_arguable(self, change: Change) -> bool:
        """Whether a model could confirm its answer, or find the stale words that alignment has not."""
        unmarked = not change.stale and bool(self._content(change.span)[0])
        return not change.is_certain and (change.status == "unsure" or unmarked)

    def _left_by_rules(self, span: Span) -> list[int]:
        """The numbers of the changes that remain of this one when the rules have been applied."""
        return [
            n
            for n, left in enumerate(self._rework.revision.changes)
            if left.at <= span.to and span.at <= left.to
        ]

    def _content(self, span: Span) -> tuple[list[int], list[int]]:
        """The places of a change's removed and added words, less those that a target need not show."""
        raw, revision, language = self._raw, self._rework.revision, self._pair.source
        patched = {
            keys_of(word).exact for word, gone in zip(revision.old, revision.removed, strict=True) if gone
        }
        removed = [
            at
            for at in range(span.start, span.end)
            if keys_of(raw.old[at]).exact in patched and self._is_content(raw.old[at], language)
        ]
        added = [
            at
            for at in range(span.at, span.to)
            if revision.added[at] and self._is_content(raw.new[at], language)
        ]
        return removed, added

    def _matters(self, span: Span) -> bool:
        sides = zip((self._raw.old, self._raw.new), self._content(span), strict=True)
        removed, added = ("".join(words[at].strip() for at in places).casefold() for words, places in sides)
        return removed != added

    @staticmethod
    def _is_content(word: str, language: str) -> bool:
        body = word.strip()
        return (
            any(map(str.isalpha, body)) and not is_code(word) and not _small_words(language).fullmatch(body)
        )

    @cached_property
    def _kept(self) -> dict[int, int]:
        """Where each word of the match's target is now, if it has stayed."""
        kept, done, shift = dict[int, int](), 0, 0
        for edit in (*self.edits, Span(len(self._raw.target), 0, 0, 0)):
            kept |= {at: at + shift for at in range(done, edit.start)}
            done, shift = edit.end, edit.to - edit.end
        return kept

    @cached_property
    def _alignment(self) -> tuple[Floats, Floats]:
        """The links and the ties between the source and the suggestion."""
        repaired = self._rework.revision.repaired(self._words)
        return repaired.links, ties(repaired.counts)

    def _deal_edits(self) -> None:
        """Gives each edit to the change that it has most to do with, and to any other that it has much to."""
        before = self._raw.links
        for change in self.changes:
            change.place = _place(before, change.span)
        for edit in self.edits:
            affinities = [
                before[c.span.start : c.span.end, edit.start : edit.end].sum()
                + (
                    self._alignment[0][c.span.at : c.span.to, edit.at : edit.to].sum()
                    if len(self.changes) > 1
                    else 0
                )
                + 0.4 * np.exp(-max(edit.start - c.place, c.place - edit.end, 0) / 3)
                for c in self.changes
            ]
            for change, affinity in zip(self.changes, affinities, strict=True):
                if affinity >= min(_SHARED, max(affinities)):
                    change.edits.append(edit)

    def _judge(self, change: Change) -> None:
        raw, rework = self._raw, self._rework
        removed, added = self._content(change.span)
        attested = rework.attested()
        if min(attested[n] for n in self._left_by_rules(change.span)) > _ATTESTED and not change.edits:
            return
        owed = raw.links[removed].sum(0)
        standing = [at for was, at in self._kept.items() if owed[was] > 0.2 or raw.links[:, was].sum() < 0.3]
        written = [at for edit in change.edits for at in range(edit.at, edit.to)]
        old_stems = {keys_of(raw.old[at]).stem for at in removed}
        translations = {
            at: self._translation(at, written, standing, by_stem=keys_of(raw.new[at]).stem not in old_stems)
            for at in added
        }
        explained = {at for places in translations.values() for at in places or ()}
        links, tied = self._alignment
        # With its source gone, a word is drawn to any neighbour, so a clear link of its own counts for more.
        shared = (links * (tied > _TIED))[~rework.revision.added].sum(0) >= 0.3
        lead = 2 * owed - raw.links.sum(0)
        if removed and raw.counts.source_seen[removed].min() < _KNOWN:
            # Its links go by position alone, and an adjective may stand on the other side of its noun.
            gone = (word for edit in change.edits for word in raw.target[edit.start : edit.end])
            lead, shared = 0 * lead, shared | (sum(map(self._is_telling, gone)) >= len(removed))
        change.stale = {
            at
            for was, at in self._kept.items()
            if owed[was] > _LINKED
            and at not in explained
            and (lead[was] > _LINKED or not shared[at])
            and self._is_telling(self._words[at])
        }
        deleted = sum(edit.end - edit.start for edit in change.edits)
        translated = None not in translations.values()
        cleared = deleted >= len(removed) or all(raw.links[at].sum() > 0.3 for at in removed)
        if not (change.stale or change.edits or removed) and self._has_spare_words():
            change.status, change.is_certain = "unsure", True  # Its words may have gone elsewhere.
        elif change.stale or not change.edits or not (translated or written):
            change.status = "unanswered"
        elif not (translated and cleared):
            change.status = "unsure"

    def _has_spare_words(self) -> bool:
        """Whether the edits for some change have more telling words than it has added."""
        for change in self.open:
            written = (word for edit in change.edits for word in self._words[edit.at : edit.to])
            if sum(map(self._is_telling, written)) > len(self._content(change.span)[1]):
                return True
        return False

    def _translation(
        self, at: int, written: Sequence[int], standing: Sequence[int], by_stem: bool
    ) -> list[int] | None:
        """The places of the words that the memory knows as translating a new word, or None if it knows none.

        Stems cannot tell "employer" from "employee", so some words must go by whole fragments.
        """
        keys = {place: keys_of(self._words[place]).folded for place in (*written, *standing)}
        for fragment in self._rework.fragments().get((at, at + 1), ()):
            wanted = {keys_of(word).folded for word in fragment.words}
            if fragment.share > 0.15 and wanted <= {*keys.values()}:
                return [place for place, key in keys.items() if key in wanted]
        tied = self._alignment[1][at]
        return [place for place in keys if by_stem and tied[place] > _TIED] or None

    def _is_telling(self, word: str) -> bool:
        """Whether a word of the target says more than an article or a preposition does."""
        body = word.strip()
        return self._is_content(word, self._pair.target) and (len(body) > 3 or is_unspaced(body[0]))

    def _check_negation(self) -> None:
        raw, (source, target) = self._raw, (self._pair.source, self._pair.target)
        if not (self.open and Language.of(source).negations and Language.of(target).negations):
            return
        old, new = (count_negations(_text(side), source) for side in (raw.old, raw.new))
        before, after = (count_negations(_text(side), target) for side in (raw.target, self._words))
        shift = new - old
        # An added negation may meet one that the old translator had chosen already, as in "impossible".
        if shift and not (shift * (after - before) > 0 or (shift < 0 and not before and self.edits)):
            sides = (
                raw.new[c.span.at : c.span.to] if shift > 0 else raw.old[c.span.start : c.span.end]
                for c in self.open
            )
            negating = [
                c for c, side in zip(self.open, sides, strict=True) if count_negations(_text(side), source)
            ]
            for change in negating or self.open:
                change.status, change.is_certain = "unanswered", True


def _place(links: Floats, span: Span) -> float:
    """About where the target translates a run of the source, by its links and its neighbours'."""
    own, around = links[span.start : span.end].sum(0), links[max(0, span.start - 1) : span.end + 1].sum(0)
    weights, middles = 3 * own + around, np.arange(links.shape[1]) + 0.5
    proportional = (span.start + span.end) / 2 * links.shape[1] / links.shape[0]
    return float((weights @ middles + 0.2 * proportional) / (weights.sum() + 0.2))


@lru_cache(maxsize=64)
def _small_words(language: str) -> re.Pattern[str]:
    return re.compile(Language.of(language).small_words, re.IGNORECASE)


def _text(words: Words) -> str:
    return segment_of(words).text.strip()


def source_change(change: Change, old: Words, new: Words) -> SourceChange:
    start, end, at, to = change.span
    return SourceChange(removed=_text(old[start:end]), added=_text(new[at:to]), status=change.status)


def change_warnings(changes: Sequence[SourceChange]) -> Iterator[SuggestionWarning]:
    leads = {
        "unanswered": "The target may not follow this change in the source",
        "unsure": "Check the wording for this change in the source",
    }
    for status, lead in leads.items():
        if named := [_describe(change) for change in changes if change.status == status]:
            more = f"; and {len(named) - _NAMED} more" * (len(named) > _NAMED)
            yield SuggestionWarning(code=status, message=f"{lead}: {'; '.join(named[:_NAMED])}{more}.")


def _describe(change: SourceChange) -> str:
    removed, added = (text if len(text) <= 60 else text[:59] + "…" for text in (change.removed, change.added))
    if removed and added:
        return f"“{removed}” became “{added}”"
    return f"“{added}” was added" if added else f"“{removed}” was removed"
