"""What a repair is asked for, whether by a client, a command or a job."""

from dataclasses import dataclass

from backend import schemas
from tm_store.alignment.lexicon import Lexicon
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment
from tm_store.text.term_matching import Term
from tm_store.text.unit import Context, Match

MATCHES = 3  # among which the one to repair is chosen
CONSULTED = 8  # matches that have a say in a repair


@dataclass(frozen=True)
class Request:
    """The fields of `schemas.SuggestRequest`, in the store's own types."""

    source: Segment
    pair: Pair
    memories: tuple[str, ...] = ()
    decoder: str | None = None
    match: int | None = None
    prefix: Segment | None = None
    pinned: tuple[schemas.Pin, ...] = ()
    terms: tuple[Term, ...] = ()
    glossaries: tuple[str, ...] = ()
    context: Context | None = None
    priority: schemas.Priority = "interactive"  # among a server's requests
    found: tuple[Match, ...] | None = None  # its matches, if they have been looked up already
    lexicon: Lexicon | None = None  # in place of the memories' own, which has read a unit under test
    model_only: bool = False  # no rule and no fragment has a part in it, as in the paper

    @classmethod
    def of(cls, asked: schemas.SuggestRequest) -> "Request":
        return cls(
            source=asked.source,
            pair=asked.pair(),
            memories=tuple(asked.memories),
            decoder=asked.decoder,
            match=asked.match,
            prefix=asked.prefix,
            pinned=tuple(asked.pinned),
            terms=tuple(Term(term.target, term.forbidden, term.source) for term in asked.terms),
            glossaries=tuple(asked.glossaries),
            context=asked.context.to_context() if asked.context else None,
            priority=asked.priority,
        )
