"""What every finished draft is made to satisfy, whichever decoder wrote it and however well it is trained."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, zip_longest

from rapidfuzz.distance import Indel

from nat_core.decoding.constraints import PLURAL, Key, Ledger, has_term, term_pattern
from nat_core.decoding.draft import Cell
from nat_core.decoding.job import Job
from nat_core.decoding.variants import Placer
from nat_core.model.encoding import words
from nat_core.model.example import Symbol

# Keeps forbidden terms out of a draft, and required ones in.


def strike_forbidden(job: Job) -> bool:
    """Deletes forbidden terms, and bans the step that began each. Returns whether there was one."""
    job.typography.mend(job.draft, job.typed_spaces)
    cells = job.draft.cells
    doomed: dict[Cell, float] = {}
    for term in job.steering.terms:
        for found in term_pattern(term.target).finditer(job.text) if term.forbidden else ():
            hit = [at for at in _cells_within(job, *found.span()) if not cells[at].token.symbol]
            if not hit or any(cells[at].locked for at in hit):
                continue
            longest = max(
                words([cells[at].token for at in hit]), key=lambda word: len("".join(t.body for t in word))
            )
            first = next((token for token in longest if token.body), longest[0])
            at = next(at for at in hit if cells[at].token is first)
            job.banned_pairs.add((cells[at - 1].token.id if at else job.vocabulary.start, first.id))
            doomed |= {cells[at]: 1.0 for at in hit}
    job.draft.delete(doomed)
    return bool(doomed)


def enforce_terms(job: Job, placer: Placer) -> None:
    while strike_forbidden(job):
        pass
    required = [term for term in job.steering.terms if not term.forbidden]
    for term in required:
        _lock(job, term.target)
    for term in required:
        job.typography.mend(job.draft, job.typed_spaces)
        if not has_term(job.text, term):
            placer.place_term(term.target.strip())


def _lock(job: Job, term: str) -> None:
    """So that nothing is placed over a required term that is there already, or inside it."""
    if found := term_pattern(term, exact_case=True, endings=PLURAL).search(job.text):
        for count, at in enumerate(_cells_within(job, *found.span())):
            job.draft.cells[at].locked = True
            job.draft.cells[at].sealed |= count > 0


def _cells_within(job: Job, start: int, end: int) -> list[int]:
    tokens = job.draft.tokens
    ends = accumulate(len(token.text) for token in tokens)
    return [
        at
        for at, stop in enumerate(ends)
        if stop >= start + bool(tokens[at].body) and stop - len(tokens[at].body) < end
    ]


# Letters can spell a placeholder ("%" and "s"), or change the one that they touch ("%1" and "5").


def unspell_codes(job: Job) -> None:
    """Deletes such letters, or parts them from the real code with a space."""
    draft = job.draft
    parted: set[Cell] = set()
    while job.find_codes:  # With no finder, every real code would seem to be spoilt.
        # An inline code has no text, but it keeps its neighbours apart.
        texts = [
            token.text if token.body or not token.symbol else token.text + "\ufffc" for token in draft.tokens
        ]
        ends = [*accumulate(map(len, texts))]
        real = {
            (end - len(cell.token.body), end): at
            for at, (cell, end) in enumerate(zip(draft.cells, ends, strict=True))
            if cell.token.symbol and cell.token.symbol.is_code and cell.token.body
        }
        found = set(job.find_codes("".join(texts)))
        # A tag whose partner is in another sentence is not found, and is none the worse for it.
        tags = {span for span, at in real.items() if texts[at].endswith(">")}
        faults = sorted((real.keys() ^ found) - tags)
        if not any(_mend_code(job, texts, span, real, parted) for span in faults):
            return


def _mend_code(
    job: Job, texts: list[str], span: tuple[int, int], real: dict[tuple[int, int], int], parted: set[Cell]
) -> bool:
    draft = job.draft
    ends = [*accumulate(map(len, texts))]
    hit = [at for at, end in enumerate(ends) if end > span[0] and end - len(texts[at].lstrip()) < span[1]]
    if not set(hit) & set(real.values()):
        letters = {
            draft.cells[at]: 1.0
            for at in hit
            if not draft.cells[at].typed and not draft.cells[at].token.symbol
        }
        if letters:
            draft.delete(letters)
            return True
    for at in [*hit[1:], hit[0], hit[-1] + 1]:
        cell = draft.cells[at] if 0 < at < len(draft.cells) else None
        if cell and not (cell.typed or cell.token.space or cell in parted):
            parted.add(cell)
            draft.splice(at, at, job.vocabulary.encode((" ",)))
            return True
    return False


# What every finished draft is made to satisfy, whichever decoder wrote it and however well it is trained.


def conform(job: Job, placer: Placer) -> None:
    """Exactly the source's codes, nested and in order; its numbers; the required terms; no forbidden one."""
    job.draft.delete(job.stale())
    enforce_terms(job, placer)
    _drop_misplaced(job)
    _close_tags(job, placer)
    missing = Counter(code.key for code in job.allowance.codes) - Counter(
        s.key for s in _symbols(job.draft.cells)
    )
    for code in job.allowance.codes:
        if code.kind != "close" and missing[code.key] > 0:
            missing[code.key] -= 1
            _place_code(job, placer, code)
    for number in job.allowance.numbers:
        if number.key not in {symbol.key for symbol in _symbols(job.draft.cells)}:
            placer.place_symbol(number)
    _drop_bare_spaces(job)
    job.typography.restore(job.draft, job.typed_spaces)
    unspell_codes(job)
    for at, space in job.typed_spaces.items():
        if at == len(job.draft.cells):
            job.draft.splice(at, at, job.vocabulary.encode((space,)))


def _drop_bare_spaces(job: Job) -> None:
    """A space that SentencePiece cut off a piece is left over if that piece has gone."""
    cells, vocabulary = job.draft.cells, job.vocabulary
    job.draft.delete(
        {
            cell: 1.0
            for cell, following in zip_longest(cells, cells[1:])
            if cell.token.id == vocabulary.space
            and not cell.typed
            and (following is None or vocabulary.is_spaced(following.token.id))
        }
    )


def _drop_misplaced(job: Job) -> None:
    """Deletes surplus symbols, arguments that are out of order, and closes that have nothing to close."""
    allowance = job.allowance
    cells = [cell for cell in job.draft.cells if cell.token.symbol]
    held = dict(zip(cells, _symbols(cells), strict=True))
    ordered = [cell for cell in cells if held[cell].key in allowance.order]
    blocks = Indel.opcodes([held[cell].key for cell in ordered], allowance.order).as_matching_blocks()
    doomed = set(ordered).difference(*(ordered[block.a : block.a + block.size] for block in blocks))
    ledger, unclosed = Ledger(allowance), []
    for cell, symbol in held.items():
        pinned = cell.locked and not symbol.is_code
        if (
            cell in doomed
            or not (ledger.has_room(symbol) or pinned)
            or (symbol.kind == "close" and symbol.slot not in unclosed)
        ):
            doomed.add(cell)
        else:
            ledger.write(symbol)
            if symbol.kind == "open":
                unclosed.append(symbol.slot)
            while symbol.kind == "close" and unclosed.pop() != symbol.slot:
                pass
    job.draft.delete({cell: 1.0 for cell in cells if cell in doomed and not cell.typed})


def _close_tags(job: Job, placer: Placer) -> None:
    """From the right, so that what lies between an open and its new close is already whole."""
    for cell in reversed(_unclosed(job.draft.cells)):
        symbol = cell.token.symbol
        close = job.allowance.symbols.get(("close", symbol.slot)) if symbol else None
        if close is None:
            continue  # The translator typed a tag that the source does not have.
        cells = job.draft.cells
        start, depth, places = cells.index(cell) + 1, 0, []
        for at in range(start, len(cells) + 1):
            if not depth:
                places.append(at)
            kinds = [symbol.kind for symbol in _symbols(cells[at : at + 1])]
            depth += kinds.count("open") - kinds.count("close")
            if depth < 0:
                break
        placer.place_symbol(close, set(places[1:] or places).__contains__)


def _unclosed(cells: Sequence[Cell]) -> list[Cell]:
    orphans, stack = set(), []
    for cell in cells:
        symbol = cell.token.symbol
        if symbol and symbol.kind == "open":
            stack.append((symbol.slot, cell))
        elif symbol and symbol.kind == "close" and symbol.slot in dict(stack):
            while (top := stack.pop())[0] != symbol.slot:
                orphans.add(top[1])
    orphans |= {cell for _, cell in stack}
    return [cell for cell in cells if cell in orphans]


def _place_code(job: Job, placer: Placer, code: Symbol) -> None:
    order = job.allowance.order
    cells = job.draft.cells

    def arguments(run: Sequence[Cell]) -> list[Key]:
        return [symbol.key for symbol in _symbols(run) if symbol.key in order]

    def in_order(at: int) -> bool:
        remaining = iter(order)
        return all(key in remaining for key in [*arguments(cells[:at]), code.key, *arguments(cells[at:])])

    placer.place_symbol(code, in_order if code.key in order else lambda at: True)
    _close_tags(job, placer)


def _symbols(cells: Sequence[Cell]) -> list[Symbol]:
    return [cell.token.symbol for cell in cells if cell.token.symbol]
