"""The drafts that make up one target: those that the model edits, and those that need no model."""

import re
from dataclasses import dataclass, replace
from functools import partial

from backend.errors import UserError
from backend.repair.masking import Masking, unmask
from backend.repair.request import Request
from backend.repair.rules import propose
from backend.repair.segmenting import Fixed, Passage
from backend.repair.stream import Stream
from nat_core.decoding.confidence import Outcome
from nat_core.decoding.constraints import TermConstraint
from nat_core.decoding.draft import Draft
from nat_core.decoding.job import Job
from nat_core.model.example import Example, Symbol, Text, symbols
from nat_core.model.vocabulary import Token, Vocabulary
from tm_store.text.languages import Language, Pair
from tm_store.text.placeholders import find_placeholders
from tm_store.text.segment import Segment
from tm_store.text.tags import Atom, same_codes, split_codes
from tm_store.text.term_matching import Term


@dataclass(eq=False)
class Part:
    """A stretch of the target. Whatever edits its draft, model or not, makes steps of the same stream."""

    draft: Draft
    job: Job | None = None  # if the model has work to do on the draft
    outcome: Outcome | None = None


def new_job(example: Example, vocabulary: Vocabulary, language: str, lead: str = " ") -> Job:
    """A job with what the decoder cannot know: the language, the placeholders, and what rules propose."""
    return Job(
        example,
        vocabulary,
        lead=lead,
        sign_space=Language.of(language).space_before_punctuation,
        find_codes=_placeholder_spans,
        proposal=propose(example),
    )


def plain_tokens(segment: Segment) -> list[Token]:
    """Words, signs and codes, for text that no model reads."""
    tokens, space = [], ""
    for part in split_codes(segment):
        if isinstance(part, Atom):
            tokens.append(Token(0, space + part.text, Symbol(part.kind, 0, part.text, handle=part.code)))
            space = ""
        else:
            words = re.findall(r"\s*(?:[^\W_]+|\S)", part)
            tokens += (Token(0, word) for word in words)
            space = part[sum(map(len, words)) :]
    return [*tokens, Token(0, space)] if space else tokens


class Builder:
    """Turns the pieces of a plan into parts, and hands each its share of the translator's wishes."""

    def __init__(self, request: Request, finish_words: bool = False, has_match: bool = True) -> None:
        self._request, self._finish_words, self._has_match = request, finish_words, has_match
        self._unplaced = [term for term in request.terms if not term.forbidden]
        self.parts: list[Part] = []
        self.stream = Stream()

    def add_fixed(self, piece: Fixed) -> None:
        part = self._add(Draft(plain_tokens(piece.old)))
        has_codes = any(token.symbol for token in (*part.draft.original, *plain_tokens(piece.new)))
        if has_codes or not any(start < end for start, end in self._pins(part)):
            part.draft.rewrite(plain_tokens(piece.new))

    def add_plain(self, target: Segment) -> None:
        """The match as it is, after whatever the translator has typed."""
        part = self._add(Draft(plain_tokens(target)))
        prefix, draft = self._request.prefix, part.draft
        if prefix and prefix.parts and not starts_with(target, prefix):
            typed = plain_tokens(prefix)
            gap = typed.pop().text if not typed[-1].body and not typed[-1].symbol else None
            draft.type(typed)
            if len(draft.cells) == len(typed):
                draft.splice(len(typed), len(typed), [Token(0, gap)] if gap else [])
            else:
                following = draft.cells[len(typed)].token
                apart = following.space or " " * following.text[:1].isalnum()
                draft.respell(len(typed), (apart if gap is None else gap) + following.body)

    def add_passage(self, passage: Passage, vocabulary: Vocabulary, pair: Pair, is_last: bool) -> None:
        masking = Masking(passage.source, passage.matches, pair, vocabulary.covers)
        job = new_job(masking.example, vocabulary, pair.target, passage.lead)
        job.apostrophes_quote = passage.in_message
        part = self._add(job.draft)
        if passage.finished:
            job.draft.rewrite(plain_tokens(Segment((passage.lead, *passage.typed.parts))))
            return
        pins = self._pins(part) if self._has_match else ()
        if pins and not passage.matches and not any(s.is_code for s in symbols(masking.example.source)):
            return  # The translator has rejected this new sentence.
        terms = (*self._terms(passage, is_last), *self._rejected_words(job))
        prefix = masking.target(_completed(passage.typed, masking.example.source))
        pins = pins if passage.matches else ()
        steered = prefix or pins or terms
        unchanged = [old for source, old, _ in passage.matches[:1] if source == passage.source]
        if not steered and unchanged and same_codes(passage.source, unchanged[0]):
            return
        if not steered and not _has_letters(masking.example.source):
            job.draft.rewrite(plain_tokens(Segment((passage.lead, *unmask(masking.example.source).parts))))
            return
        job.constrain(prefix, pins, [_constraint(term, pair.target) for term in terms], self._finish_words)
        part.job = job

    def check_pins(self) -> None:
        length = self.stream.match_length
        for pin in self._request.pinned:
            if not 0 <= pin.start <= pin.end <= length:
                raise UserError(
                    "bad_pin",
                    f"The pin {pin.start} to {pin.end} is not a run of the match's {length} tokens.",
                )

    def _add(self, draft: Draft) -> Part:
        self.stream.add(draft)
        self.parts.append(Part(draft))
        return self.parts[-1]

    def _pins(self, part: Part) -> tuple[tuple[int, int], ...]:
        return self.stream.pinned(part.draft, self._request.pinned)

    def _terms(self, passage: Passage, is_last: bool) -> list[Term]:
        """A required term goes where its source is, or the match has it, or else into the last passage."""
        match = "".join(old.text for _, old, _ in passage.matches[:1])
        terms = []
        for term in self._request.terms:
            if term.forbidden or term.source.strip():
                belongs = term.applies(passage.source.text, self._request.pair.source)
            else:
                belongs = self._claims(term, match, is_last)
            # A sentence that has not changed, and obeys the term already, is not opened for its sake.
            if belongs and not (_is_settled(passage) and self._has(match, term) != term.forbidden):
                terms.append(term)
        return terms

    def _has(self, target: str, term: Term) -> bool:
        return bool(term.target_spans(target, self._request.pair.target))

    def _claims(self, term: Term, match: str, is_last: bool) -> bool:
        if term in self._unplaced and (is_last or self._has(match, term)):
            self._unplaced.remove(term)
            return True
        return False

    def _rejected_words(self, job: Job) -> list[Term]:
        """Short words, and those that the match has, are needed elsewhere and cannot be kept out."""
        match = "".join(token.text for token in job.draft.original)
        terms = (Term(pin.rejected.strip(), forbidden=True) for pin in self._request.pinned)
        telling = (term for term in terms if sum(map(str.isalpha, term.target)) >= 4)
        return [term for term in telling if not self._has(match, term) and self._pins(self.parts[-1])]


def starts_with(segment: Segment, prefix: Segment) -> bool:
    *whole, last = prefix.parts
    rest = segment.parts[len(whole) :]
    if segment.parts[: len(whole)] != tuple(whole) or not rest:
        return False
    return rest[0].startswith(last) if isinstance(rest[0], str) and isinstance(last, str) else rest[0] == last


def _is_settled(passage: Passage) -> bool:
    return bool(passage.matches) and passage.matches[0][0] == passage.source


def _has_letters(text: Text) -> bool:
    return any(character.isalpha() for part in text if isinstance(part, str) for character in part)


def _constraint(term: Term, language: str) -> TermConstraint:
    in_target = partial(term.target_spans, language=language)
    return TermConstraint(term.target, term.forbidden, in_target, term.source_spans)


def _placeholder_spans(text: str) -> list[tuple[int, int]]:
    return [(placeholder.start, placeholder.end) for placeholder in find_placeholders(text)]


def _completed(typed: Segment, source: Text) -> Segment:
    """The translator may have stopped inside a placeholder, a number or a literal."""
    if not typed.parts or not isinstance(last := typed.parts[-1], str):
        return typed
    texts = [symbol.text for symbol in symbols(source)]
    if any(text and last.endswith(text) for text in texts):
        return typed
    for symbol in symbols(source):
        for length in range(min(len(last), len(symbol.text) - 1), 0, -1):
            begun = symbol.text[:length]
            telling = symbol.kind != "literal" or (length >= 3 and not begun.isalpha())
            apart = symbol.is_code or not last[:-length][-1:].isalnum()
            if (
                last.endswith(begun)
                and telling
                and apart
                and typed.text.count(symbol.text) < texts.count(symbol.text)
            ):
                return replace(typed, parts=(*typed.parts, symbol.text[length:]))
    return typed
