"""Variants of a draft, rescored by the model."""

from collections.abc import Callable, Sequence
from math import exp

from nat_core.decoding.job import Job
from nat_core.decoding.runtime import EncoderOutput
from nat_core.model.example import Symbol, Text
from nat_core.model.vocabulary import Token

# How well the model thinks that a whole sentence reads, as a translation of its row's source.


# Each token of a pass has scores for the whole vocabulary, which take an eighth of a MB.
_PASS_TOKENS = 200


def most_fluent(encoder_output: EncoderOutput, row: int, sentences: Sequence[list[int]]) -> int:
    """The place of the likeliest sentence; of equals, the first."""
    size = max(1, _PASS_TOKENS // (max(map(len, sentences)) + 1))
    passes = (sentences[at : at + size] for at in range(0, len(sentences), size))
    totals = [total for some in passes for total in _log_probabilities(encoder_output, row, some)]
    return totals.index(max(totals))


def _log_probabilities(
    encoder_output: EncoderOutput, row: int, sentences: Sequence[list[int]]
) -> list[float]:
    end = encoder_output.engine.vocabulary.end
    return [
        # A piece that the model may not write is in every candidate, and must not drown the rest.
        float(scores[range(len(ids) + 1), [*ids, end]].clamp(min=-25.0).sum())
        for ids, scores in zip(sentences, encoder_output.force_decode(row, sentences), strict=True)
    ]


# Finds the place where something that the decoder left out reads best.


_PLACES_TRIED = 4
Option = tuple[int, int, list[Token]]  # cells start:end, and what replaces them


class Placer:
    """Shortlists places by how likely the first piece is there, then compares the whole sentences."""

    def __init__(self, encoder_output: EncoderOutput, row: int, job: Job) -> None:
        self._encoder_output, self._row, self._job = encoder_output, row, job

    def place_symbol(self, symbol: Symbol, fits: Callable[[int], bool] = lambda at: True) -> None:
        """`fits` says whether the codes would be in order with the symbol before the cell at an index."""
        cells, encode = self._job.draft.cells, self._job.vocabulary.encode

        def options(at: int) -> list[Option]:
            found: list[Option] = [(at, at, encode((" ", symbol)))]
            if at and not (symbol.kind == "number" and cells[at - 1].token.text[-1:].isalnum()):
                found.append((at, at, encode((symbol,))))
            word = self._words_from(at, 1)
            if symbol.kind == "open" and word > at and cells[at].token.space:
                # The space moves in front of the tag.
                found[0] = (at, word, encode((" ", symbol, "".join(c.token.body for c in cells[at:word]))))
            return found[::-1][:1] if symbol.kind == "close" else found

        self._place(options, fits, lock=False)

    def place_term(self, term: str) -> None:
        """The term may take the place of the words that the model chose for the same thing."""
        cells, count = self._job.draft.cells, len(term.split())

        def options(at: int) -> list[Option]:
            after_elision = at > 0 and cells[at - 1].token.text in ("'", "’")
            opens = not at and "".join(cell.token.text for cell in cells).strip()[:1].isupper()
            text: Text = ("" if after_elision else " ", term[0].upper() + term[1:] if opens else term)
            tokens = self._job.vocabulary.encode(text)
            ends = sorted({self._words_from(at, words) for words in (0, 1, count, count + 1)})
            return [(at, end, tokens + self._separator(end)) for end in ends]

        self._place(options, lambda at: True, lock=True)

    def _separator(self, at: int) -> list[Token]:
        following = self._job.draft.tokens[at : at + 1]
        glued = any(
            token.text[:1].isalnum() and not self._job.vocabulary.is_spaced(token.id) for token in following
        )
        return self._job.vocabulary.encode((" ",)) if glued else []

    def _words_from(self, start: int, words: int) -> int:
        """The end of up to `words` plain words that may be replaced."""
        draft, end = self._job.draft, start
        for _ in range(words):
            stop = next(
                (at for at in range(end + 1, len(draft.cells)) if draft.is_word_boundary(at)),
                len(draft.cells),
            )
            word = draft.cells[end:stop]
            if any(c.locked or c.token.symbol for c in word) or not any(c.token.body.isalpha() for c in word):
                break
            end = stop
        return end

    def _place(self, options: Callable[[int], list[Option]], fits: Callable[[int], bool], lock: bool) -> None:
        job, draft = self._job, self._job.draft
        places = [*range(sum(cell.typed for cell in draft.cells), len(draft.cells) + 1)]
        # Each wish narrows the choice only as far as some place is left.
        for wish in (fits, draft.is_word_boundary, lambda at: not draft.is_sealed(at)):
            places = [*filter(wish, places)] or places
        ids = job.ids
        (scores,) = self._encoder_output.force_decode(self._row, [ids])
        by_place = {at: options(at) for at in places}
        places.sort(key=lambda at: -max(float(scores[at, tokens[0].id]) for _, _, tokens in by_place[at]))
        tried = [option for at in places[:_PLACES_TRIED] for option in by_place[at]]
        sentences = [
            [*ids[:start], *(token.id for token in tokens), *ids[end:]] for start, end, tokens in tried
        ]
        start, end, tokens = tried[most_fluent(self._encoder_output, self._row, sentences)]
        previous = draft.cells[start - 1].token if start else None
        tokens = [job.typography.set(previous, tokens[0]), *tokens[1:]]
        for cell in draft.splice(start, end, tokens, exp(float(scores[start, tokens[0].id]))):
            cell.locked, cell.sealed = lock, lock and cell is not draft.cells[start]
