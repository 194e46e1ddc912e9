"""Variants of a draft: each replaces one run of cells, and the model says which reads best.

They put in the codes and terms that a decoder left out, drop doubled phrases, and mend what `parallel`
leaves by filling slots that cannot see each other: words that are cut short or misjoined.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from math import exp
from typing import NamedTuple

from nat_core.decoding.draft import Cell, Draft
from nat_core.decoding.job import Job, Jobs
from nat_core.decoding.runtime import EncoderOutput, Scores
from nat_core.engines.engine import Array
from nat_core.model.encoding import continues_word, words
from nat_core.model.example import Symbol, Text
from nat_core.model.vocabulary import Token

_PLACES_TRIED = 4
_ARTICLES_TRIED, _ARTICLE_LETTERS = 8, 5
_AFTERMATH = 10  # tokens after a variant that are scored, since those further on hardly depend on it
_DOUBLES_TRIED = 4  # as each costs a pass
_LONGEST_DOUBLE = 5  # words, of which an apostrophe or a hyphen is one
_DOUBLING_LETTERS = 4  # Grammar doubles only pronouns and articles, as a rule.
_MENDING_PASSES = 12
_MARGIN = 2.0  # in log-probability, by which another piece must beat the one that stands
_LONGEST_SURPLUS = 6  # pieces


class Variant(NamedTuple):
    """The draft with `tokens` in place of the cells `start:end`."""

    start: int
    end: int
    tokens: Sequence[Token] = ()
    p: float = 1.0  # of the edit
    favour: float = 0.0  # in log-probability

    def ids(self, draft: list[int]) -> list[int]:
        return [*draft[: self.start], *(token.id for token in self.tokens), *draft[self.end :]]

    def apply(self, job: Job) -> list[Cell]:
        """Makes the edit, and returns the new cells."""
        previous = job.draft.cells[self.start - 1].token if self.start else None
        first = [job.typography.set(previous, token) for token in self.tokens[:1]]
        return job.draft.splice(self.start, self.end, [*first, *self.tokens[1:]], self.p)


_UNCHANGED = Variant(0, 0)


class _Reading:
    """One causal pass over a draft, as far as the cell `reach`. Its variants go on from the same cache."""

    def __init__(self, encoder_output: EncoderOutput, row: int, job: Job, reach: int) -> None:
        self._row, self._start, self._ids = row, job.vocabulary.start, [*job.ids, job.vocabulary.end]
        self._cache = encoder_output.new_cache([row])
        #: For the token at each place: [places, vocabulary]
        self.scores = self._advance(self._ids[: reach + 1], 0)

    def gains(self, variants: Sequence[Variant]) -> list[float]:
        """How much likelier each makes the draft. It can be asked only once."""
        gains = [variant.favour for variant in variants]
        # From the right, as each overwrites the cache from its own start on.
        for number, variant in sorted(enumerate(variants), key=lambda entry: -entry[1].start):
            if variant is not _UNCHANGED:
                start, old = variant.start, self._ids[: variant.end + _AFTERMATH + 1]
                new = variant.ids(old)
                gains[number] += _total(self._advance(new, start), new[start:])
                gains[number] -= _total(self.scores[start:], old[start:])
        return gains

    def _advance(self, ids: list[int], start: int) -> Array:
        return self._cache.advance({self._row: [self._start, *ids[:-1]]}, [start])[0]


def _total(scores: Array, ids: list[int]) -> float:
    """A piece that the model may not write must not drown the rest."""
    return float(scores[range(len(ids)), ids].clip(-25.0).sum())


class Rescorer:
    """Proposes variants of one row's draft, and applies the likeliest as a translation of its source."""

    def __init__(self, encoder_output: EncoderOutput, row: int, job: Job) -> None:
        self._encoder_output, self._row, self._job = encoder_output, row, job

    def apply_best(self, variants: Sequence[Variant], reading: _Reading | None = None) -> list[Cell]:
        """Scores each variant in its sentence, and applies the best; of equals, the first."""
        reading = reading or self._read(max(variant.end for variant in variants) + _AFTERMATH)
        gains = reading.gains(variants)
        return variants[gains.index(max(gains))].apply(self._job)

    def place_symbol(self, symbol: Symbol, places: Sequence[int] = ()) -> None:
        """Puts a symbol in, before the cell at one of the `places` if any of them is open."""
        self._place(lambda at: _with_symbol(self._job, symbol, at), places)

    def place_term(self, term: str) -> list[Cell]:
        """Puts a term in, perhaps over the words that the model chose for it. Returns its cells."""
        return self._place(lambda at: _with_term(self._job, term, at))

    def mend_article(self, at: int) -> None:
        """Tries other short words in place of one that was chosen for another noun than now follows it."""
        job, pieces = self._job, self._job.vocabulary.pieces
        at -= job.ids[at] == job.vocabulary.space
        cell = job.draft.cells[at]

        def is_short_word(token_id: int) -> bool:
            piece = pieces.get(token_id, "")
            return piece[:1] == " " and piece[1:].isalpha() and len(piece[1:]) <= _ARTICLE_LETTERS

        if at < 0 or cell.locked or not is_short_word(cell.token.id):
            return
        reading = self._read(at + 1 + _AFTERMATH)
        ranked = Scores(reading.scores).ranked(at, _ARTICLES_TRIED)
        others = [i for i in ranked if is_short_word(i) and i != cell.token.id]
        tokens = (Token(i, cell.token.space + pieces[i][1:]) for i in others)
        self.apply_best([_UNCHANGED, *(Variant(at, at + 1, [token]) for token in tokens)], reading)

    def prefer_as_given(self, term: str, places: Sequence[int]) -> None:
        """Takes off the ending that the model gave a term, unless it is sure: it may have made one up."""
        cells = self._job.draft.cells[places[0] : places[-1] + 1]
        written = "".join(cell.token.text for cell in cells)
        space, body = written.removesuffix(written.lstrip()), written.lstrip()
        fresh = cells[-1].origin is None and not any(cell.locked or cell.token.symbol for cell in cells)
        if fresh and len(body) > len(term) and body.casefold().startswith(term.casefold()):
            tokens = self._job.vocabulary.encode((space + body[: len(term)],))
            self.apply_best([_UNCHANGED, Variant(places[0], places[-1] + 1, tokens, favour=_MARGIN)])

    def drop_doubles(self) -> None:
        """Drops a phrase written twice running ("de fin de fin"), unless it reads better so ("vous vous")."""
        draft = self._job.draft
        tried: list[list[Cell]] = []
        for _ in range(_DOUBLES_TRIED):
            untried = (v for v in _without_doubles(draft) if draft.cells[v.start : v.end] not in tried)
            if (variant := next(untried, None)) is None:
                break
            tried.append(draft.cells[variant.start : variant.end])
            self.apply_best([_UNCHANGED, variant])

    def _read(self, reach: int) -> _Reading:
        return _Reading(self._encoder_output, self._row, self._job, reach)

    def _place(self, propose: Callable[[int], list[Variant]], fit: Sequence[int] = ()) -> list[Cell]:
        """Applies the best of the variants at the few places where their first piece is likeliest."""
        draft = self._job.draft
        places = [*range(sum(cell.typed for cell in draft.cells), len(draft.cells) + 1)]
        # Each wish narrows the choice only as far as some place is left.
        for wish in (set(fit).__contains__, draft.is_word_boundary, lambda at: not draft.is_sealed(at)):
            places = [*filter(wish, places)] or places
        reading = self._read(len(draft.cells))

        def first_piece(variant: Variant) -> float:
            return float(reading.scores[variant.start, variant.tokens[0].id])

        by_place = sorted(map(propose, places), key=lambda variants: -max(map(first_piece, variants)))
        tried = [v._replace(p=exp(first_piece(v))) for variants in by_place[:_PLACES_TRIED] for v in variants]
        return self.apply_best(tried, reading)


def _with_symbol(job: Job, symbol: Symbol, at: int) -> list[Variant]:
    cells, encode = job.draft.cells, job.vocabulary.encode
    found = [Variant(at, at, encode((" ", symbol)))]
    if at and not (symbol.kind == "number" and cells[at - 1].token.text[-1:].isalnum()):
        found.append(Variant(at, at, encode((symbol,))))
    end = _end_of_words(job.draft, at, 1)
    if symbol.kind == "open" and end > at and cells[at].token.space:
        # The space moves in front of the tag.
        found[0] = Variant(at, end, encode((" ", symbol, "".join(c.token.body for c in cells[at:end]))))
    return found[-1:] if symbol.kind == "close" else found


def _with_term(job: Job, term: str, at: int) -> list[Variant]:
    cells, vocabulary, count = job.draft.cells, job.vocabulary, len(term.split())
    after_elision = at > 0 and cells[at - 1].token.text in ("'", "’")
    opens = not at and job.text.strip()[:1].isupper()
    text: Text = ("" if after_elision else " ", term[0].upper() + term[1:] if opens else term)
    tokens, found = vocabulary.encode(text), []
    for end in sorted({_end_of_words(job.draft, at, replaced) for replaced in (0, 1, count, count + 1)}):
        following = [cell.token for cell in cells[end : end + 1]]
        glued = any(token.text[:1].isalnum() and not vocabulary.is_spaced(token.id) for token in following)
        found.append(Variant(at, end, tokens + (vocabulary.encode((" ",)) if glued else [])))
    return found


def _end_of_words(draft: Draft, start: int, count: int) -> int:
    """The end of up to `count` plain words that may be replaced."""
    end, length = start, len(draft.cells)
    for _ in range(count):
        stop = next((at for at in range(end + 1, length) if draft.is_word_boundary(at)), length)
        word = draft.cells[end:stop]
        if any(c.locked or c.token.symbol for c in word) or not any(c.token.body.isalpha() for c in word):
            break
        end = stop
    return end


def _without_doubles(draft: Draft) -> list[Variant]:
    """For each double that the match does not have, the draft without the half that may go."""
    cut = words(draft.tokens)
    spelt = ["".join(token.body for token in word).casefold() for word in cut]
    starts, found = [0, *accumulate(map(len, cut))], []
    for size in range(_LONGEST_DOUBLE, 0, -1):
        for at in range(len(cut) - 2 * size + 1):
            middle, end = at + size, at + 2 * size
            if spelt[at:middle] != spelt[middle:end] or not (spelt[at].isalpha() and cut[middle][0].space):
                continue
            first, second = (draft.cells[starts[a] : starts[b]] for a, b in ((at, middle), (middle, end)))
            old_first, old_second = (all(c.origin is not None for c in half) for half in (first, second))
            # The first half may have the capital letter, or no space before it.
            alike = [cell.token for cell in first] == [cell.token for cell in second]
            start, copy = (starts[at], first) if old_second and alike else (starts[middle], second)
            if not (old_first and old_second) and not any(cell.locked or cell.token.symbol for cell in copy):
                is_small = len("".join(spelt[at:middle])) <= _DOUBLING_LETTERS
                found.append(Variant(start, start + len(copy), favour=0.0 if is_small else _MARGIN))
    return found


def mend_words(encoder_output: EncoderOutput, jobs: Jobs) -> Iterator[None]:
    """Changes the ends of new words and drops spare pieces, but adds no word. Yields after each pass.

    One cached pass over all the rows both proposes these variants and scores them, by their first piece.
    A `Rescorer` would need a pass for each.
    """
    checked = {row: 0 for row, job in jobs.items() if not job.cancelled and _reach(job)}
    # It is dropped last, so that it costs no pass of its own.
    surplus: dict[int, dict[Cell, float]] = {row: {} for row in checked}
    cache = encoder_output.new_cache([*checked]) if checked else None
    for _ in range(_MENDING_PASSES):
        if not (cache and checked):
            break
        histories = {
            row: [jobs[row].vocabulary.start, *jobs[row].ids][: _reach(jobs[row])] for row in checked
        }
        passed = zip(checked.items(), cache.advance(histories, [*checked.values()]), strict=True)
        checked = {}
        for (row, start), scores in passed:
            if variant := _first_mended(jobs[row], start, Scores(scores), surplus[row]):
                variant.apply(jobs[row])
                if not jobs[row].cancelled and variant.start < _reach(jobs[row]):
                    checked[row] = variant.start
        yield
    for row, doomed in surplus.items():
        if not jobs[row].cancelled and len(doomed) < len(jobs[row].draft.cells):
            jobs[row].draft.delete(doomed)


def _reach(job: Job) -> int:
    """The place from which on nothing may change, and nothing need be read."""
    return 1 + max({*_open_places(job), *_spare(job)}, default=-1)


def _spare(job: Job) -> set[int]:
    """The places of the pieces that the model put in, and that no guarantee needs."""
    if not job.draft.original:
        return set()  # A draft from scratch is so rough that the model would skip words that it needs.
    return {
        at
        for at, cell in enumerate(job.draft.cells)
        if cell.origin is None and not (cell.locked or cell.token.symbol)
    }


def _open_places(job: Job) -> list[int]:
    """The place after each piece of a word that the match lacks, unless the translator has a say in it."""
    draft, places, start = job.draft, list[int](), 0
    known = {tuple(token.id for token in word) for word in words(draft.original)}
    for word in words(draft.tokens):
        end = start + len(word)
        held = draft.is_sealed(end) or any(cell.locked for cell in draft.cells[start:end])
        if (
            not held
            and word[-1].text[-1:].isalpha()
            and not word[-1].symbol
            and tuple(t.id for t in word) not in known
        ):
            places += range(start + 1, end + 1)
        start = end
    return places


def _first_mended(job: Job, start: int, scores: Scores, surplus: dict[Cell, float]) -> Variant | None:
    """The variant that mends the first half word from the cell `start` on, where `scores` begin.

    Spare pieces that the model would go straight past are added to `surplus`.
    """
    draft, ids = job.draft, [*job.ids, job.vocabulary.end]
    places, spare, settled = {*_open_places(job)}, _spare(job), -1
    for at, best in enumerate(scores.best, start):
        if best == ids[at] or at <= settled:
            continue
        score, ahead = scores.of(at - start, best), ids[at : at + _LONGEST_SURPLUS + 1]
        if best in ahead and spare.issuperset(range(at, end := at + ahead.index(best))):
            surplus |= dict.fromkeys(draft.cells[at:end], exp(score))
            settled = end
            continue
        if at not in places or score - scores.of(at - start, ids[at]) < _MARGIN:
            continue
        previous = draft.cells[at - 1].token
        end = next(end for end in range(at, len(ids)) if draft.is_word_boundary(end))
        token = job.constraints.token(best, previous)
        if token and continues_word(previous, token):
            return Variant(at, end, [token], exp(score))
        if end > at and previous.body:
            return Variant(at, end, (), exp(score))
    return None
