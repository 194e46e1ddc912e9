"""The constraints on a target: what may come next in it, and what it still owes.

They come from the source (its codes and numbers) and from the translator (typed text and terms). This
module only answers questions: the decoders and `guarantees` make the edits. It needs no torch.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Indel

from nat_core.decoding.draft import Cell
from nat_core.engines.engine import NEVER
from nat_core.model.encoding import words
from nat_core.model.example import Example, Symbol, Text, spell, symbols
from nat_core.model.shortlist import Shortlist
from nat_core.model.vocabulary import CHARACTER_LOGIT, Token, Vocabulary

# The start and end of each place where a text has something. Syntax and grammar are the caller's business.
Finder = Callable[[str], Sequence[tuple[int, int]]]

_LONGEST_LOOP = 24  # tokens
_CODE_SIGNS = "%{}<#"  # With these the model could spell out a placeholder that the source does not have.


@dataclass(frozen=True)
class TermConstraint:
    """A term that the target must have, or must not have."""

    target: str
    forbidden: bool
    in_target: Finder
    in_source: Finder  # the words that it translates, if any are known


class Constraints:
    """The constraints on one job's target.

    It holds exactly its source's codes, nested and in order. It has the source's numbers. It may have
    literals, but none that only the match's source had. It obeys the terms.
    """

    def __init__(self, example: Example, vocabulary: Vocabulary, find_codes: Finder | None = None) -> None:
        self._example, self._vocabulary, self._find_codes = example, vocabulary, find_codes
        source = symbols(example.source)
        match = example.matches[0] if example.matches else None
        old_source, old_target = (symbols(match.source), symbols(match.target)) if match else ([], [])
        new, old, rendered = (Counter(s.key for s in side) for side in (source, old_source, old_target))
        self._codes = [symbol for symbol in source if symbol.is_code]
        self._order = [symbol.key for symbol in self._codes if symbol.ordered]
        # What the match's translator added may stay. What only the match's source had may not.
        added = [symbol for symbol in old_target if not symbol.is_code and symbol.key not in old]
        self._symbols = {symbol.key: symbol for symbol in reversed([*source, *added])}
        self._limits = {
            key: new[key] + (0 if symbol.is_code else max(0, rendered[key] - old[key]))
            for key, symbol in self._symbols.items()
        }
        # A number that the match's translator spelled out or left out is not forced back in.
        self._numbers = [
            symbol
            for key, symbol in self._symbols.items()
            if symbol.kind == "number" and key in new and (key not in old or key in rendered)
        ]
        self._banned_pairs: set[tuple[int, int]] = set()  # ids that may not follow each other
        self.end = Token(vocabulary.end, "")
        self.terms: Sequence[TermConstraint] = ()
        self.typed_spaces: dict[int, str] = {}  # by cell index
        self.unfinished_word: list[int] = []  # typed pieces, whose letters the next tokens must begin with

    @property
    def required_terms(self) -> list[TermConstraint]:
        return [term for term in self.terms if not term.forbidden]

    def pin(self, cell: Cell) -> None:
        """Locks a cell. To pin an old number is to turn down the new ones."""
        cell.locked = True
        symbol = cell.token.symbol
        if symbol and symbol.kind == "number" and self._is_stale(symbol):
            self._numbers = []

    # What may come next.

    def token(self, token_id: int, previous: Token | None) -> Token | None:
        """The token that an id stands for, or None if it may never follow `previous`."""
        vocabulary = self._vocabulary
        if (previous.id if previous else vocabulary.start, token_id) in self._banned_pairs:
            return None
        if token_id in vocabulary.pieces:
            return Token(token_id, vocabulary.pieces[token_id])
        key = vocabulary.symbol_keys.get(token_id)
        if key is None or key not in self._symbols:
            return None
        symbol = self._symbols[key]
        return Token(token_id, " " * vocabulary.is_spaced(token_id) + symbol.text, symbol)

    def slot_token(self, token_id: int, previous: Token | None, draft: Iterable[Token]) -> Token | None:
        """As `token`, for a slot anywhere in `draft`: a symbol may not be there too often."""
        token = self.token(token_id, previous)
        return None if token and token.symbol and not self._has_room(token.symbol, _held(draft)) else token

    def next_token(self, token_id: int, written: Sequence[Token]) -> Token | None:
        """As `token`, from left to right: codes come in order, nothing loops, and `end` may come."""
        if token_id == self.end.id:
            return self.end if written else None
        if self.typed_spaces.get(len(written)) and not self._vocabulary.is_spaced(token_id):
            return None  # The translator has ended the word.
        token = self.token(token_id, written[-1] if written else None)
        if token is None or (token.symbol and not self._may_follow(token.symbol, _held(written))):
            return None
        return None if self._loops(token_id, written) else token

    def _is_stale(self, symbol: Symbol) -> bool:
        return symbol.key not in self._symbols

    def _has_room(self, symbol: Symbol, held: Sequence[Symbol]) -> bool:
        key = symbol.key
        return sum(other.key == key for other in held) < self._limits.get(key, 0)

    def _may_follow(self, symbol: Symbol, written: Sequence[Symbol]) -> bool:
        if not self._has_room(symbol, written):
            return False
        if symbol.kind == "close":
            return [written[at].slot for at in _nesting(written).open[-1:]] == [symbol.slot]
        if symbol.key not in self._order:
            return True
        at = sum(earlier.key in self._order for earlier in written)
        return self._order[at : at + 1] == [symbol.key]

    def _loops(self, token_id: int, written: Sequence[Token]) -> bool:
        """Whether the token would complete a third copy of a run, where the input has no such repetition."""
        ids = [token.id for token in written[-3 * _LONGEST_LOOP :]] + [token_id]
        for period in range(1, len(ids) // 3 + 1):
            if ids[-1 - period] == token_id and ids[-3 * period :] == ids[-period:] * 3:
                loop = "".join(map(chr, ids[-3 * period :]))
                return not any(loop in text for text in self._inputs)
        return False

    @cached_property
    def _inputs(self) -> list[str]:
        """The source, the required terms and the match's target, with one character for each token."""
        sentence, example = self._vocabulary.sentence, self._example
        sources: list[Text] = [example.source, *((term.target,) for term in self.required_terms)]
        texts = [sentence(source, "source") for source in sources]
        texts += [sentence(match.target) for match in example.matches[:1]]
        return ["".join(chr(token.id) for token in tokens) for tokens in texts]

    # What must go.

    def stale(self, cells: Sequence[Cell]) -> list[Cell]:
        """Symbols that only the match's source had. A pin can keep an old number, but never an old code."""
        return [
            cell
            for cell, symbol in _symbol_cells(cells).items()
            if self._is_stale(symbol) and not (cell.typed or (cell.locked and not symbol.is_code))
        ]

    def misplaced(self, cells: Sequence[Cell]) -> list[Cell]:
        """Surplus symbols, arguments that are out of order, and closes that have nothing to close."""
        held = _symbol_cells(cells)
        ordered = [cell for cell in held if held[cell].key in self._order]
        blocks = Indel.opcodes([held[cell].key for cell in ordered], self._order).as_matching_blocks()
        wrong = set(ordered).difference(*(ordered[block.a : block.a + block.size] for block in blocks))
        kept: list[Symbol] = []
        for cell, symbol in held.items():
            pinned = cell.locked and not symbol.is_code
            if (
                cell in wrong
                or not (pinned or self._has_room(symbol, kept))
                or (
                    symbol.kind == "close" and all(kept[at].slot != symbol.slot for at in _nesting(kept).open)
                )
            ):
                wrong.add(cell)
            else:
                kept.append(symbol)
        return [cell for cell in held if cell in wrong and not cell.typed]

    def ban_forbidden(self, cells: Sequence[Cell]) -> list[Cell]:
        """The cells of forbidden terms. The step that began each is banned, so the model tries another."""
        tokens, found = [cell.token for cell in cells], []
        for term in self.terms:
            for span in term.in_target(_text(tokens)) if term.forbidden else ():
                hit = [at for at in _within(tokens, *span) if not tokens[at].symbol]
                if not hit or any(cells[at].locked for at in hit):
                    continue
                longest = max(words([tokens[at] for at in hit]), key=lambda w: sum(len(t.body) for t in w))
                first = next((token for token in longest if token.body), longest[0])
                at = next(at for at in hit if tokens[at] is first)
                self._banned_pairs.add((tokens[at - 1].id if at else self._vocabulary.start, first.id))
                found += [cells[at] for at in hit]
        return found

    def false_codes(self, tokens: Sequence[Token]) -> list[list[int]]:
        """The places of letters that spell a placeholder ("%", "s"), or change one they touch ("%1", "5")."""
        if not self._find_codes:
            return []
        # An inline code has no text, but it keeps its neighbours apart.
        texts = [token.text if token.body or not token.symbol else token.text + "\ufffc" for token in tokens]
        ends = [*accumulate(map(len, texts))]
        real = {
            (end - len(token.body), end): token
            for token, end in zip(tokens, ends, strict=True)
            if is_placeholder(token)
        }
        # A tag whose partner is in another sentence is not found, nor is a plural's "#" outside its frame.
        unknown = {
            at
            for span, token in real.items()
            if token.text.endswith((">", "]")) or token.body[0] in "#'"
            for at in range(*span)
        }
        return [
            [at for at, end in enumerate(ends) if end > start and end - len(texts[at].lstrip()) < stop]
            for start, stop in sorted(real.keys() ^ set(self._find_codes("".join(texts))))
            if start not in unknown
        ]

    # What is still owed, and where it may go.

    def is_met_by(self, tokens: Sequence[Token]) -> bool:
        """Whether a whole target has the source's codes and numbers, and no stale symbol."""
        held = _held(tokens)
        codes = [symbol for symbol in held if symbol.is_code]
        return (
            len(codes) == len(self._codes)
            and all(self._may_follow(code, codes[:at]) for at, code in enumerate(codes))
            and not any(map(self._is_stale, held))
            and not self.missing_numbers(tokens)
        )

    def missing_codes(self, tokens: Sequence[Token]) -> list[Symbol]:
        """In the source's order, and without closes, which `missing_closes` gives."""
        owed = Counter(code.key for code in self._codes) - Counter(symbol.key for symbol in _held(tokens))
        missing = []
        for code in self._codes:
            if code.kind != "close" and owed[code.key] > 0:
                owed[code.key] -= 1
                missing.append(code)
        return missing

    def missing_numbers(self, tokens: Sequence[Token]) -> list[Symbol]:
        held = {symbol.key for symbol in _held(tokens)}
        return [number for number in self._numbers if number.key not in held]

    def missing_closes(self, cells: Sequence[Cell]) -> list[tuple[Cell, Symbol]]:
        """Each open that is not closed, with its close. A typed tag that the source lacks has none."""
        held = _symbol_cells(cells)
        nesting = _nesting([*held.values()])
        unclosed = {*nesting.open, *nesting.orphans}
        return [
            (cell, close)
            for at, (cell, symbol) in enumerate(held.items())
            if at in unclosed and (close := self._symbols.get(("close", symbol.slot)))
        ]

    def present_terms(self, tokens: Sequence[Token], terms: Sequence[TermConstraint]) -> list[list[int]]:
        """The places of the first use of each term that is there."""
        firsts = (span for term in terms for span in term.in_target(_text(tokens))[:1])
        return [_within(tokens, *span) for span in firsts]

    def code_places(self, code: Symbol, tokens: Sequence[Token]) -> list[int]:
        """The gaps in which a missing code leaves the arguments in order."""
        keys = [token.symbol.key if token.symbol else None for token in tokens]

        def in_order(at: int) -> bool:
            remaining = iter(self._order)
            return all(key in remaining for key in [*keys[:at], code.key, *keys[at:]] if key in self._order)

        return [at for at in range(len(tokens) + 1) if code.key not in self._order or in_order(at)]

    def close_places(self, opened: int, tokens: Sequence[Token]) -> list[int]:
        """The gaps in which the open at `opened` can close: nested rightly and, if it can be, not empty."""
        depth, places = 0, []
        for at in range(opened + 1, len(tokens) + 1):
            if not depth:
                places.append(at)
            kinds = [symbol.kind for symbol in _held(tokens[at : at + 1])]
            depth += kinds.count("open") - kinds.count("close")
            if depth < 0:
                break
        return places[1:] or places


class VocabularyMask:
    """What may never come in an example's target, as a bias on the logits.

    It depends on the texts alone, so it is made and kept with the encoder's output, and not by each job.
    """

    def __init__(self, vocabulary: Vocabulary, untrained: bool, shortlist: Shortlist | None = None) -> None:
        self._vocabulary, self._untrained = vocabulary, untrained
        self._base = np.full(len(vocabulary), NEVER, np.float32)
        self._base[[*vocabulary.pieces, vocabulary.end]] = 0.0
        if shortlist is not None:
            self._base[~shortlist] = NEVER
        signed = {i: piece for i, piece in vocabulary.pieces.items() if not piece.strip().isalpha()}
        self._with_sign = {sign: [i for i, piece in signed.items() if sign in piece] for sign in _CODE_SIGNS}

    def bias(self, source: Text, *targets: Text) -> NDArray[np.float32]:
        """For a source and the targets of its matches. [vocabulary]"""
        vocabulary, bias = self._vocabulary, self._base.copy()
        tokens = vocabulary.sentence(source, "source")
        copied = {token.id for token in tokens if token.id >= vocabulary.first_character}
        tokens += [token for target in targets for token in vocabulary.sentence(target)]
        plain = "".join(token.text for token in tokens if not token.symbol)
        # A word that two languages share may lose its capital in the translation.
        own = (*tokens, *vocabulary.sentence((spell(source).lower(),)))
        bias[[token.id for token in own if token.id in vocabulary.pieces]] = 0.0
        for sign in _CODE_SIGNS:
            if sign not in plain:
                bias[self._with_sign[sign]] = NEVER
        symbol_ids = {i for symbol in _held(tokens) for i in vocabulary.symbol_ids(symbol)}
        bias[[*symbol_ids]] = 0.0
        if self._untrained:
            # Only training teaches an added character its place; without, it is as likely as its stand-in.
            bias[[*copied]] = -CHARACTER_LOGIT + 1.0
        # A symbol's stand-in would split the vote with it.
        rivals = {vocabulary.stand_in(i) for i in symbol_ids}
        bias[[*rivals - {vocabulary.space, *(token.id for token in tokens)}]] = NEVER
        return bias


def is_placeholder(token: Token) -> bool:
    """Whether the token is a code that stands in the text, as "%s" does and an inline code does not."""
    return bool(token.symbol and token.symbol.is_code and token.body)


class _Nesting(NamedTuple):
    """Places among a target's symbols."""

    open: list[int]  # of the tags that are still open at the end, the outermost first
    orphans: list[int]  # of those that were still open when a tag around them closed


def _nesting(held: Sequence[Symbol]) -> _Nesting:
    nesting = _Nesting([], [])
    for at, symbol in enumerate(held):
        if symbol.kind == "open":
            nesting.open.append(at)
        elif symbol.kind == "close" and any(held[opened].slot == symbol.slot for opened in nesting.open):
            while held[top := nesting.open.pop()].slot != symbol.slot:
                nesting.orphans.append(top)
    return nesting


def _held(tokens: Iterable[Token]) -> list[Symbol]:
    return [token.symbol for token in tokens if token.symbol]


def _symbol_cells(cells: Sequence[Cell]) -> dict[Cell, Symbol]:
    return {cell: cell.token.symbol for cell in cells if cell.token.symbol}


def _text(tokens: Sequence[Token]) -> str:
    return "".join(token.text for token in tokens)


def _within(tokens: Sequence[Token], start: int, end: int) -> list[int]:
    """The places of the tokens that a span of their text touches."""
    ends = accumulate(len(token.text) for token in tokens)
    return [
        at
        for at, stop in enumerate(ends)
        if stop >= start + bool(tokens[at].body) and stop - len(tokens[at].body) < end
    ]
