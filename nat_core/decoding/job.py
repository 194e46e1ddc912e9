"""One row of a batch: an example, its draft, and everything that limits what the draft may become."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from nat_core.decoding.constraints import Allowance, Steering, has_term, term_pattern
from nat_core.decoding.draft import Cell, Draft
from nat_core.decoding.typography import Typography
from nat_core.model.encoding import words
from nat_core.model.example import Example, Text, spell
from nat_core.model.vocabulary import Token, Vocabulary

# Where a text has placeholders. Their syntax is the caller's business.
CodeFinder = Callable[[str], Iterable[tuple[int, int]]]


class Job:
    """`lead` is the white space that the first word is to have."""

    def __init__(
        self,
        example: Example,
        vocabulary: Vocabulary,
        language: str,
        lead: str = " ",
        find_codes: CodeFinder | None = None,
    ) -> None:
        self.example, self.vocabulary, self.lead, self.find_codes = example, vocabulary, lead, find_codes
        self.draft = Draft(self.led(example.matches[0].target if example.matches else ()))
        self.allowance = Allowance(example)
        self.targets = [vocabulary.sentence(match.target) for match in example.matches]
        self.typography = Typography(self.targets, language, lead, vocabulary.is_spaced)
        self.steering = Steering()
        self.max_length = 16 + max(
            3 * len(vocabulary.sentence(example.source, "source")), len(self.draft.cells)
        )
        self.banned_pairs: set[tuple[int, int]] = set()  # ids that may not follow each other
        self.typed_spaces: dict[int, str] = {}  # by cell index
        self.unfinished_word: list[int] = []  # typed pieces, whose letters the next tokens must begin with
        self._prefix: Sequence[Token] = ()
        self.first_deletion: list[float] = []  # the delete head's verdict on each token of the match
        self.first_deleted: set[int] = set()  # and the tokens that the first step deleted
        self.stop = "done"
        self.cancelled = False  # once set, the job leaves its batch before the next pass, and has no outcome

    @property
    def ids(self) -> list[int]:
        return [self.vocabulary.placeholder if cell.is_slot else cell.token.id for cell in self.draft.cells]

    @property
    def text(self) -> str:
        return "".join(token.text for token in self.draft.tokens)

    def token(self, token_id: int, previous: Token | None) -> Token | None:
        """What the model's choice reads as, or None if it is nothing that this draft may hold."""
        vocabulary = self.vocabulary
        if (previous.id if previous else vocabulary.start, token_id) in self.banned_pairs:
            return None
        if token_id in vocabulary.pieces:
            return self.typography.set(previous, Token(token_id, vocabulary.pieces[token_id]))
        key = vocabulary.symbol_keys.get(token_id)
        if key is None or key not in self.allowance.symbols:
            return None
        symbol = self.allowance.symbols[key]
        return self.typography.set(
            previous, Token(token_id, " " * vocabulary.is_spaced(token_id) + symbol.text, symbol)
        )

    def stale(self) -> dict[Cell, float]:
        """Symbols that only the match's source had. A pin can keep an old number, but never an old code."""
        return {
            cell: 1.0
            for cell in self.draft.cells
            if (symbol := cell.token.symbol)
            and self.allowance.is_stale(symbol)
            and not (cell.typed or (cell.locked and not symbol.is_code))
        }

    def steer(self, steering: Steering, finish_words: bool) -> None:
        """With `finish_words`, a last typed word is left for the decoder to cut into pieces and to finish."""
        self.steering = steering
        self.max_length += sum(len(term.target) for term in steering.terms if not term.forbidden)
        for start, end in steering.pins:
            self._pin(start, end)
        if steering.prefix:
            self._prefix = self.led(steering.prefix)
            self._type(self._prefix, finish_words)
        self._hint_terms()

    def keep_typed_word(self) -> None:
        """For a decoder that cannot finish a word after all: it stays as it was typed."""
        if self.unfinished_word:
            self.unfinished_word, self.typed_spaces = [], {}
            self._type(self._prefix, finish_words=False)

    def start_empty(self) -> None:
        """Only what the translator has typed or pinned is left of the draft."""
        self.draft.delete({cell: 1.0 for cell in self.draft.cells if not cell.locked})

    def led(self, text: Text) -> list[Token]:
        """The tokens of a target, with the lead before the first."""
        tokens = self.vocabulary.sentence(text)
        return [tokens[0]._replace(text=self.lead + tokens[0].body), *tokens[1:]] if tokens else []

    def _pin(self, start: int, end: int) -> None:
        """The neighbours are held too, or the rejected words would come back beside the old ones."""
        cells = self.draft.cells
        for cell in cells[max(0, start - 1) : end + 1]:
            symbol = cell.token.symbol
            if symbol and symbol.kind == "number" and self.allowance.is_stale(symbol):
                self.allowance.numbers = []  # The translator has turned down the new number.
            cell.locked = True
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
            self.typed_spaces[len(tokens)] = last[0].space
            self.unfinished_word = [] if is_space else [token.id for token in last]
        self.draft.type(tokens)

    def _hint_terms(self) -> None:
        """A translator copies a foreign word into its right place and makes the sentence agree with it."""
        match = "".join(token.text for token in self.draft.original)
        source = self.example.source
        for term in self.steering.terms:
            if term.source and not term.forbidden and not has_term(match, term):
                pattern, literal = term_pattern(term.source), term.target.replace("\\", r"\\")
                source = tuple(
                    pattern.sub(literal, part) if isinstance(part, str) else part for part in source
                )
        if spell(source) != spell(self.example.source):
            self.example = replace(self.example, source=source)
