"""The drafts that make up one target: those that the model edits, and those that need no model."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from backend.errors import UserError
from backend.repair.accounting import Account, source_change
from backend.repair.capitals import Capitals
from backend.repair.masking import Masking, unmask
from backend.repair.memory.wishes import MAX_ALIGNED, Wishes
from backend.repair.request import MATCHES, Request
from backend.repair.rework import Knowledge, Places, Record, Rework, merged
from backend.repair.segmenting import EMPTY, Fixed, Passage
from backend.repair.stream import Stream, inline_code
from backend.schemas import SourceChange
from nat_core.decoding.confidence import Outcome, surprise
from nat_core.decoding.constraints import TermConstraint
from nat_core.decoding.draft import Draft, Span, compare
from nat_core.decoding.job import Job
from nat_core.model.encoding import WORD
from nat_core.model.example import CLOSE_ABOVE, Example, Symbol, Text, symbols
from nat_core.model.vocabulary import Token, Vocabulary
from tm_store.alignment.ngrams import trigrams
from tm_store.alignment.words import Keyed, segment_of, words_of
from tm_store.text.language_records import Language
from tm_store.text.languages import Pair
from tm_store.text.placeholders import find_placeholders
from tm_store.text.segment import Code, Segment
from tm_store.text.tags import Atom, TextTag, same_codes, split_codes
from tm_store.text.term_matching import Term
from tm_store.text.tokens import phrase_words

# Under this chance for its first piece, a word is a guess: on held-out units, one in seven is right.
_GUESSED_UNDER = 0.5
# A word's later pieces follow from its first, so the model hesitates over them only if it makes the word up.
# Pieces that are filled in side by side cannot see each other, and are less sure.
_COINED_SURPRISE = {"sequential": 1.2, "parallel": 2.4}
# On held-out units, the model adds nothing to the memory's repair if that answers every change, the match is
# close, and the source has this many words and signs. To shorter ones it adds much, and costs little.
_SPARED_FROM = 20


@dataclass(eq=False)
class Part:
    """A stretch of the target. Whatever edits its draft, model or not, makes steps of the same stream."""

    draft: Draft
    match: tuple[Token, ...]  # as the draft began
    rework: Rework | None = None  # unless it lies between passages, or the model is on its own
    job: Job | None = None  # if the model has work to do on the draft
    decoder: str = "sequential"
    masking: Masking | None = None
    terms: Sequence[Term] = ()
    outcome: Outcome | None = None
    records: list[Record] = field(default_factory=list)  # of the model's edits
    account: Account | None = None  # once the draft is final, if there is a `rework`
    #: For a passage in capitals, the part that works on it in small letters. Its result is copied here.
    lowered: "tuple[Part, Capitals] | None" = None

    @property
    def worked(self) -> "Part":
        """The part on which the rules, the memory and the model do their work. It has as many words."""
        return self.lowered[0] if self.lowered else self

    @property
    def words(self) -> list[str]:
        return _words(self.draft.tokens)

    def surprises(self) -> list[float]:
        """How unlikely the model found each of the `words`."""
        return self._by_word([surprise(cell.p) for cell in self.draft.cells])

    def word_places(self) -> list[range]:
        """The places of each word's tokens in the draft."""
        own, theirs = Places.of(self.words), _places(self.draft.tokens)
        return [range(*own.among(theirs, at, at + 1)) for at in range(len(own.offsets) - 1)]

    def _chances(self) -> list[list[float]]:
        """For each of the `words`, how sure the model was of each piece that is more than a space."""
        cells = self.draft.cells
        return [[cells[at].p for at in places if cells[at].token.body] for places in self.word_places()]

    def _by_word(self, values: Sequence[float]) -> list[float]:
        return [sum(values[at] for at in places) for places in self.word_places()]

    def close(self) -> None:
        """Takes the draft as final, and accounts for the changes in its source."""
        if self.lowered:
            inner, capitals = self.lowered
            assert inner.rework
            inner.close()
            words = capitals.restored(inner.words, inner.rework.knowledge.lexicon)
            self.draft.rewrite(plain_tokens(segment_of(words)))
            self.mark_typed(capitals.typed)
        elif self.rework and not self.account:
            self.account = Account(self.rework, self.words)

    def mark_typed(self, typed: Segment) -> None:
        for cell in self.draft.cells[
            : _places(plain_tokens(typed)).among(_places(self.draft.tokens), 0, -1)[1]
        ]:
            cell.typed = True

    def weigh(self, new: Sequence[float], old: Sequence[float]) -> None:
        """Hands the account the model's `Likelihoods` of the draft."""
        assert self.account
        now, before = ([*self._by_word(side), side[-1]] for side in (new, old))
        guessed = {at for at, pieces in enumerate(self._chances()) if pieces and pieces[0] < _GUESSED_UNDER}
        self.account.weigh(now, before, guessed)

    def changes(self) -> list[SourceChange]:
        rework, account = self.worked.rework, self.worked.account
        if not (rework and account):
            return []
        sides = (
            (self.lowered[1].old, self.lowered[1].source)
            if self.lowered
            else (rework.match_source, rework.source)
        )
        return [source_change(change, *sides) for change in account.changes]

    @cached_property
    def coined(self) -> list[int]:
        """The places of the words that the model seems to have made up, and that the memory does not know."""
        if not (self.rework and self.outcome):
            return []
        words, rework = self.words, self.rework
        known = {word.strip().casefold() for word in (*rework.source, *rework.match_target)}
        suspects = [
            at
            for at, chances in enumerate(self._chances())
            if sum(map(surprise, chances[1:])) > _COINED_SURPRISE[self.decoder]
            and words[at].strip().isalpha()
            and words[at].strip().casefold() not in known
        ]
        forms = [form for at in suspects for form in (words[at], words[at].lower())]
        counts = (
            rework.knowledge.lexicon.ngram_counts(trigrams(Keyed.of(forms).cased))[0].reshape(-1, 2).sum(1)
            if forms
            else ()
        )
        return [at for at, count in zip(suspects, counts, strict=True) if not count]

    def finish(self, outcome: Outcome) -> None:
        """Takes the model's outcome, and lets the memory correct its words."""
        self.outcome, old, new = outcome, self.draft.original, outcome.evidence.tokens
        for span, _ in () if outcome.withdrawn else outcome.evidence.edits:
            deleted, inserted = _words(old[span.start : span.end]), _words(new[span.at : span.to])
            units = self.rework.units_for(inserted) if self.rework else ()
            self.records.append(Record("model", deleted, inserted, outcome.edit_confidence.get(span), units))
        if self.rework and self.rework.is_aligned and self._correct(self.rework) and outcome.withdrawn:
            self.outcome = replace(outcome, stop="done", withdrawn=())

    @cached_property
    def edits(self) -> list[tuple[Span, Record]]:
        """How the final draft differs from the match, and where each difference came from."""
        tokens = self.draft.tokens
        rework = self.worked.rework
        rules, later = (rework.by_rules, rework.records) if rework else ([], [])
        records = [*rules, *self.worked.records, *later]
        return [
            (
                span,
                merged(records, _words(self.match[span.start : span.end]), _words(tokens[span.at : span.to])),
            )
            for span in compare(self.match, tokens).edits
        ]

    def recall(self, job: Job, masking: Masking, typed: Segment) -> bool:
        """Makes the memory's own repair of a close match. Returns whether the model would add nothing to it.

        If not, `sequential` checks a repair that answers every change, and takes another's deletions.
        """
        rework = self.rework
        if not (rework and rework.is_aligned and rework.similarity > CLOSE_ABOVE):
            return False
        wishes = Wishes(rework.knowledge.pair, self.terms)
        # A new term needs the model, for the words that must agree with it.
        if not all(wishes.met(rework.revision.target)):
            return False
        choice = rework.recall(self.terms).choice
        if not (choice.made and choice.words and all(wishes.met(choice.words))):
            return False
        target = _unled(choice.words)
        tokens = job.tokens_of(masking.target(target))
        account = Account(rework, _words(tokens))
        is_whole = all(change.status == "answered" for change in account.changes) and job.accepts(tokens)
        is_followed = not typed.parts or starts_with(target, typed)
        if is_whole and is_followed and len(rework.source) >= _SPARED_FROM:
            self.draft.rewrite(tokens)
            self.mark_typed(typed)
            rework.accept(rework.revision.target, choice)
            self.account = account
            return True
        if self.decoder == "sequential" and is_whole:
            job.start_from(tokens)
        elif self.decoder == "sequential" and not typed.parts:
            job.delete_ahead(tokens)
        return False

    def _correct(self, rework: Rework) -> bool:
        """Makes the memory's corrections, as a round of their own. Returns whether there were any."""
        assert self.job and self.masking
        draft, words = self.draft, self.words
        if not 0 < len(words) <= MAX_ALIGNED:
            return False
        before, places = _places(draft.tokens), Places.of(words)
        typed = sum(cell.typed for cell in draft.cells)
        held = [before.among(places, at, at + 1) for at, cell in enumerate(draft.cells) if cell.locked]
        # What follows a typed word may be corrected, though it touches it.
        held = [(start, end - 1) for start, end in held[:typed]] + held[typed:]
        choice = rework.corrected(words, self.surprises(), self.terms, held)
        if not (choice.made and choice.words):
            return False
        tokens = self.job.tokens_of(self.masking.target(_unled(choice.words)))
        if typed:  # Typed words are cut into other pieces than whole ones are.
            cut = places.offsets[held[typed - 1][1] + 1]
            after = _places(tokens).offsets
            if cut not in before.offsets or cut not in after:
                return False
            tokens = [*draft.tokens[: before.offsets.index(cut)], *tokens[after.index(cut) :]]
        if tokens[:typed] != draft.tokens[:typed] or not self.job.accepts(tokens):
            return False
        draft.round += 1
        draft.rewrite(tokens)
        rework.accept(words, choice)
        return True


def new_job(example: Example, vocabulary: Vocabulary, language: str, lead: str = " ") -> Job:
    """A job with what the decoder cannot know: the language and the placeholders."""
    return Job(
        example,
        vocabulary,
        lead=lead,
        sign_space=Language.of(language).space_before_punctuation,
        find_codes=_placeholder_spans,
    )


def _masked(passage: Passage, pair: Pair, vocabulary: Vocabulary) -> tuple[Masking, Job]:
    """The passage as the model reads it. Later matches have their say through the memory's repair."""
    masking = Masking(passage.source, passage.matches[:MATCHES], pair, vocabulary.covers)
    return masking, new_job(masking.example, vocabulary, pair.target, passage.lead)


def plain_tokens(segment: Segment) -> list[Token]:
    """Words, signs and codes, for text that no model reads."""
    tokens, space = [], ""
    for part in split_codes(segment):
        if isinstance(part, Atom):
            tokens.append(Token(WORD, space + part.text, Symbol(part.kind, 0, part.text, handle=part.code)))
            space = ""
        else:
            words = phrase_words(part)
            space = words.pop() if words[-1].isspace() else ""
            tokens += (Token(WORD, word) for word in words)
    return [*tokens, Token(WORD, space)] if space else tokens


def _segment(tokens: Sequence[Token]) -> Segment:
    return Segment(tuple(part for token in tokens for part in _parts(token) if part))


def _parts(token: Token) -> tuple[str, Code | None]:
    """A code that only its surroundings make one, such as a plural's "#", is marked."""
    symbol = token.symbol
    if symbol and symbol.kind == "code" and token.body and not find_placeholders(token.body):
        return token.space, TextTag(token.body, "standalone", token.body)
    return token.text, inline_code(token)


def _recalled(rework: Rework, terms: Sequence[Term], masking: Masking, vocabulary: Vocabulary) -> list[Token]:
    """The memory's own repair, as the model would read it."""
    words = rework.recall(terms).choice.words
    return vocabulary.sentence(masking.target(_unled(words))) if words else []


def _unled(words: Sequence[str]) -> Segment:
    return segment_of([words[0].lstrip(), *words[1:]])


def _words(tokens: Sequence[Token]) -> list[str]:
    return words_of(_segment(tokens))


def _places(tokens: Sequence[Token]) -> Places:
    return Places(_segment([token]) for token in tokens)


def _with_lead(passage: Passage, target: Segment) -> list[Token]:
    return plain_tokens(Segment((passage.lead, *target.parts))) if target.parts else []


class Builder:
    """Turns the pieces of a plan into parts, and hands each its share of the translator's wishes."""

    def __init__(
        self,
        request: Request,
        knowledge: Knowledge | None = None,
        decoder: str = "sequential",
        has_match: bool = True,
    ) -> None:
        """With no `knowledge`, a model is left on its own."""
        self._knowledge = knowledge
        self._request, self._decoder, self._has_match = request, decoder, has_match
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
                draft.splice(len(typed), len(typed), [Token(WORD, gap)] if gap else [])
            else:
                following = draft.cells[len(typed)].token
                apart = following.space or " " * following.text[:1].isalnum()
                draft.respell(len(typed), (apart if gap is None else gap) + following.body)

    def add_from_memory(self, passage: Passage, knowledge: Knowledge, is_last: bool) -> None:
        part = self._add(Draft(_with_lead(passage, passage.matches[0][1] if passage.matches else EMPTY)))
        target = passage.typed
        if not passage.finished:
            part.rework = self._rework(passage, part, knowledge)
            terms = (*self._terms(passage, is_last), *self._rejected_words(part))
            target = part.rework.from_memory(terms, passage.typed)
        part.draft.rewrite(_with_lead(passage, target))
        part.mark_typed(passage.typed)

    def add_for_model(self, passage: Passage, vocabulary: Vocabulary, is_last: bool) -> None:
        pair, shown = self._request.pair, None
        if self._knowledge and not passage.finished and (capitals := Capitals.of(passage, pair.source)):
            shown = self._add(Draft(_with_lead(passage, passage.matches[0][1] if passage.matches else EMPTY)))
            passage = capitals.lowered
        masking, job = _masked(passage, pair, vocabulary)
        if shown and capitals:
            part = Part(job.draft, job.draft.original)
            shown.lowered = part, capitals
        else:
            part = shown = self._add(job.draft)
        pins = self._pins(shown) if self._has_match else ()
        if pins and shown is not part:
            pins = tuple(_places(shown.match).among(_places(part.match), *pin) for pin in pins)
        if self._knowledge and not passage.finished:
            part.rework = self._rework(passage, shown, self._knowledge, for_model=True)
            if part.rework.matches != [*passage.matches]:
                passage = replace(passage, matches=tuple(part.rework.matches))
                masking, job = _masked(passage, pair, vocabulary)
                places = job.take_over(part.draft)
                pins = tuple((places[start], places[end]) for start, end in pins)
        job.apostrophes_quote = passage.in_message
        if passage.finished:
            job.draft.rewrite(plain_tokens(Segment((passage.lead, *passage.typed.parts))))
            return
        if pins and not passage.matches and not any(s.is_code for s in symbols(masking.example.source)):
            return  # The translator has rejected this new sentence.
        terms = (*self._terms(passage, is_last), *self._rejected_words(shown))
        terms += (*part.rework.displaced(terms),) if part.rework and not pins else ()
        prefix = masking.target(_completed(passage.typed, masking.example.source))
        pins = pins if passage.matches else ()
        steered = prefix or pins or terms
        unchanged = [old for source, old, _ in passage.matches[:1] if source == passage.source]
        if not steered and unchanged and same_codes(passage.source, unchanged[0]):
            return
        if not steered and not _has_letters(masking.example.source):
            job.draft.rewrite(plain_tokens(Segment((passage.lead, *unmask(masking.example.source).parts))))
            return
        part.decoder, part.terms = self._decoder, terms
        if shown is part and not pins and part.recall(job, masking, passage.typed):
            return
        job.constrain(
            prefix, pins, [_constraint(term, pair.target) for term in terms], self._decoder == "sequential"
        )
        part.job, part.masking = job, masking
        if part.rework and part.rework.is_aligned:
            job.foresee = partial(_recalled, part.rework, terms, masking, vocabulary)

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
        self.parts.append(Part(draft, draft.original))
        return self.parts[-1]

    def _rework(self, passage: Passage, part: Part, knowledge: Knowledge, for_model: bool = False) -> Rework:
        pins = self._pins(part) if passage.matches else ()
        if pins:
            tokens, words = _places(part.match), Places.of(words_of(passage.matches[0][1]))
            pins = tuple(tokens.among(words, *pin) for pin in pins)
        return Rework(passage.source, passage.matches, knowledge, pins, for_model)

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

    def _rejected_words(self, part: Part) -> list[Term]:
        """Short words, and those that the match has, are needed elsewhere and cannot be kept out."""
        match = "".join(token.text for token in part.match)
        terms = (Term(pin.rejected.strip(), forbidden=True) for pin in self._request.pinned)
        telling = (term for term in terms if sum(map(str.isalpha, term.target)) >= 4)
        return [term for term in telling if not self._has(match, term) and self._pins(part)]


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
