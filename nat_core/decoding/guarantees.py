"""What every finished draft is made to satisfy, whichever decoder wrote it and however well it is trained."""

from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest

from rapidfuzz.distance import Indel

from nat_core.decoding.draft import Cell
from nat_core.decoding.false_codes import unspell_codes
from nat_core.decoding.job import Job
from nat_core.decoding.ledger import Key, Ledger
from nat_core.decoding.placing import Placer
from nat_core.decoding.terms import enforce_terms
from nat_core.example import Symbol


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
