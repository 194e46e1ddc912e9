"""One row of a batch: an example, its draft and its constraints."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import accumulate

from nat_core.decoding.constraints import Constraints, Finder, TermConstraint
from nat_core.decoding.draft import Cell, Draft, compare
from nat_core.decoding.typography import Typography
from nat_core.model.encoding import words
from nat_core.model.example import Example, Text, spell
from nat_core.model.vocabulary import Token, Vocabulary


class Job:
    """The caller hands in all that depends on a language or a file format.

    `lead` is the white space before the first word, and `sign_space` the space that the language puts before
    high punctuation. `find_codes` finds the placeholders in a text, so that none is spelt by accident.
    """

    def __init__(
        self,
        example: Example,
        vocabulary: Vocabulary,
        *,
        lead: str = " ",
        sign_space: str = " ",
        find_codes: Finder | None = None,
    ) -> None:
        self.example, self.vocabulary, self._lead = example, vocabulary, lead
        self.draft = Draft(self.tokens_of(example.matches[0].target if example.matches else ()))
        self.constraints = Constraints(example, vocabulary, find_codes)
        self.targets = [vocabulary.sentence(match.target) for match in example.matches]
        self.typography = Typography(self.targets, sign_space, lead, vocabulary.is_spaced)
        self.max_length = 16 + max(
            3 * len(vocabulary.sentence(example.source, "source")), len(self.draft.cells)
        )
        #: Gives the memory's own repair, if there is one. It is asked once the first edits are out.
        self.foresee: Callable[[], Sequence[Token]] = tuple
        self.is_drafted = False  # the draft is a whole repair already, so the heads have nothing to find
        self.unjudged: list[Cell] = []  # the match's cells, if some were deleted before the heads read them
        self.steered = False  # the translator has typed, pinned or named a term
        self.apostrophes_quote = False  # as in an ICU message, where l'{name} has no argument
        self._prefix: Sequence[Token] = ()
        self.first_deletion: list[float] = []  # the delete head's probability for each token of the match
        self.first_deleted: set[int] = set()  # and the tokens that the first step deleted
        self.stop = "done"
        self.cancelled = False  # once set, the job leaves its batch before the next pass, and has no outcome

    @property
    def ids(self) -> list[int]:
        return self.ids_of(self.draft.cells)

    @property
    def text(self) -> str:
        return "".join(token.text for token in self.draft.tokens)

    @property
    def match_is_harmless(self) -> bool:
        """Whether the raw match has this source's codes and numbers, and no stale symbol."""
        return bool(self.draft.original) and self.constraints.is_met_by(self.draft.original)

    def constrain(
        self,
        prefix: Text = (),
        pins: Sequence[tuple[int, int]] = (),
        terms: Sequence[TermConstraint] = (),
        finish_words: bool = False,
    ) -> None:
        """Adds what the translator asks: typed text, runs of the match's tokens that stay, and terms.

        With `finish_words`, a last typed word is left for the decoder to cut into pieces and to finish.
        """
        self.steered = bool(prefix or pins or terms)
        self.constraints.terms = terms
        self.max_length += sum(len(term.target) for term in self.constraints.required_terms)
        for start, end in pins:
            self._pin(start, end)
        if prefix:
            self._prefix = self.tokens_of(prefix)
            self._type(self._prefix, finish_words)
        self._hint_terms()

    def start_from(self, repair: Sequence[Token]) -> None:
        """Edits the draft into a whole repair of the match, which `sequential` then has only to check."""
        self.draft.rewrite(repair)
        self.is_drafted = True

    def delete_ahead(self, repair: Sequence[Token]) -> None:
        """Deletes the words that a partial repair lacks, so that the translator need not wait for a pass.

        The heads still read the whole match: on held-out units they judge a partial repair worse.
        """
        cells = self.unjudged = [*self.draft.cells]
        edits = compare(self.draft.tokens, repair).edits
        self.draft.delete({cell: 1.0 for edit in edits for cell in cells[edit.start : edit.end]})

    def take_over(self, draft: Draft) -> list[int]:
        """Goes on with a draft that began as another text, which it first edits into its own match's.

        Returns where each gap of that text now is.
        """
        cells = [*draft.cells]
        draft.rewrite(self.draft.original)
        draft.restart()
        self.draft, places = draft, {cell: at + 1 for at, cell in enumerate(draft.cells)}
        return [*accumulate((places.get(cell, 0) for cell in cells), max, initial=0)]

    def accepts(self, tokens: Sequence[Token]) -> bool:
        """Whether a target that does not come from the decoder meets the constraints as well as the draft."""
        constraints, text = self.constraints, "".join(token.text for token in tokens)
        terms = (
            bool(term.in_target(text)) != term.forbidden or bool(term.in_target(self.text)) == term.forbidden
            for term in constraints.terms
        )
        return (
            bool(tokens)
            and constraints.is_met_by(tokens)
            and not constraints.false_codes(tokens)
            and all(terms)
        )

    def stale(self) -> dict[Cell, float]:
        """The stale cells, in the form that `Draft.delete` takes."""
        return dict.fromkeys(self.constraints.stale(self.draft.cells), 1.0)

    def keep_typed_word(self) -> None:
        """Leaves an unfinished word as it was typed, for a decoder that cannot finish one."""
        if self.constraints.unfinished_word:
            self.constraints.unfinished_word, self.constraints.typed_spaces = [], {}
            self._type(self._prefix, finish_words=False)

    def start_empty(self) -> None:
        """Deletes all of the draft that the translator has not typed or pinned."""
        self.draft.delete({cell: 1.0 for cell in self.draft.cells if not cell.locked})

    def ids_of(self, cells: Sequence[Cell]) -> list[int]:
        return [self.vocabulary.placeholder if cell.is_slot else cell.token.id for cell in cells]

    def tokens_of(self, target: Text) -> list[Token]:
        """The tokens of a target, with the lead before the first."""
        tokens = self.vocabulary.sentence(target)
        return [tokens[0]._replace(text=self._lead + tokens[0].body), *tokens[1:]] if tokens else []

    def _pin(self, start: int, end: int) -> None:
        """Holds a run and its neighbours, or the rejected words would come back beside the old ones."""
        cells = self.draft.cells
        for cell in cells[max(0, start - 1) : end + 1]:
            self.constraints.pin(cell)
        for cell in cells[start : end + 1]:
            cell.sealed = True
        self.draft.end_sealed |= end >= len(cells)

    def _type(self, tokens: Sequence[Token], finish_words: bool) -> None:
        self.max_length += len(tokens)
        last = words(tokens)[-1]
        body = "".join(token.body for token in last)
        is_space = not body and not last[0].symbol
        readable = body.isalpha() and all(token.id in self.vocabulary.pieces for token in last)
        if is_space or (finish_words and readable):
            tokens = tokens[: -len(last)]
            self.constraints.typed_spaces[len(tokens)] = last[0].space
            self.constraints.unfinished_word = [] if is_space else [token.id for token in last]
        self.draft.type(tokens)

    def _hint_terms(self) -> None:
        """Writes each required term that the match lacks into the source, over the words it translates.

        The model copies a foreign word into its right place, and makes the sentence agree with it.
        """
        match = "".join(token.text for token in self.draft.original)
        source = self.example.source
        for term in self.constraints.required_terms:
            if not term.in_target(match):
                source = tuple(_hinted(part, term) if isinstance(part, str) else part for part in source)
        if spell(source) != spell(self.example.source):
            self.example = replace(self.example, source=source)


Jobs = dict[int, Job]  # by row of the encoder's output


def _hinted(source: str, term: TermConstraint) -> str:
    hinted, done = "", 0
    for start, end in term.in_source(source):
        if start >= done:  # Places may overlap.
            hinted, done = hinted + source[done:start] + term.target, end
    return hinted + source[done:]
