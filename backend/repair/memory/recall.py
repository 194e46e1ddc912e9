"""Repairs a match from the memory alone, or corrects a model's repair of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from backend.repair.memory.features import memory_features
from backend.repair.memory.joining import Corrections
from backend.repair.memory.proposals import Proposal, Proposals
from backend.repair.memory.ranker import ALONE, JOINED, choose, shipped
from backend.repair.memory.revision import Revision
from backend.repair.memory.spacing import edited
from backend.repair.memory.wishes import Wishes
from tm_store.alignment.aligner import Floats
from tm_store.alignment.words import Words


class Made(NamedTuple):
    proposal: Proposal
    worth: float
    chance: float  # that it brings the target nearer what the translator wants


@dataclass(frozen=True)
class Choice:
    """What the ranker made of some proposals."""

    words: Words
    made: Sequence[Made] = ()
    declined: Sequence[Made] = ()

    @property
    def gain(self) -> float:
        return sum(made.worth for made in self.made)


class Recall:
    """The memory's own repair of one revision."""

    def __init__(self, revision: Revision, wishes: Wishes, localise: Callable[[str], str] = str) -> None:
        self.revision = revision
        self.proposals = found = Proposals(revision, localise, wishes.term_phrases(revision.new))
        self.choice = Choice(revision.target)
        if found.all:
            self.choice = _choice(revision.target, found.all, ALONE, memory_features(revision, found), wishes)

    def corrections(self, words: Words) -> Corrections:
        return Corrections(self.revision, self.proposals, self.choice.words, words)

    def correct(self, words: Words, surprises: Sequence[float], wishes: Wishes) -> Choice:
        """A model's words, with the memory's wherever those are likelier to be what the translator wants."""
        found = self.corrections(words)
        if not found.all:
            return Choice(words)
        return _choice(words, found.all, JOINED, found.features(surprises, self.choice.gain), wishes)


def _choice(
    target: Words, proposals: Sequence[Proposal], ranker: str, features: Floats, wishes: Wishes
) -> Choice:
    worths, chances = shipped(ranker).scores(features)
    chosen = choose(proposals, wishes.steer(target, proposals, worths, chances))
    rows = [*map(Made, proposals, worths, chances)]
    made, declined = ([row for row in rows if (row.proposal in chosen) == taken] for taken in (True, False))
    return Choice(edited(target, chosen), made, declined)
