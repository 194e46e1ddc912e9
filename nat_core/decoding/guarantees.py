"""Edits a decoded draft until it meets its constraints, whichever decoder wrote it and however well."""

from collections.abc import Iterable
from itertools import zip_longest

from nat_core.decoding.constraints import is_placeholder
from nat_core.decoding.draft import Cell
from nat_core.decoding.job import Job
from nat_core.decoding.variants import Rescorer


def enforce(job: Job, rescorer: Rescorer) -> None:
    """Deletes what the constraints rule out, places what they say is owed, and sets the spaces."""
    draft, constraints = job.draft, job.constraints
    _delete(job, constraints.stale(draft.cells))
    _enforce_terms(job, rescorer)
    _delete(job, constraints.misplaced(draft.cells))
    _close_tags(job, rescorer)
    for code in constraints.missing_codes(draft.tokens):
        rescorer.place_symbol(code, constraints.code_places(code, draft.tokens))
        _close_tags(job, rescorer)
    for number in constraints.missing_numbers(draft.tokens):
        rescorer.place_symbol(number)
    _drop_bare_spaces(job)
    job.typography.restore(draft, constraints.typed_spaces)
    parted: set[Cell] = set()
    while any(_unspell(job, places, parted) for places in constraints.false_codes(draft.tokens)):
        pass
    if job.apostrophes_quote:
        _disarm_apostrophes(job)
    for at, space in constraints.typed_spaces.items():
        if at == len(draft.cells):
            draft.splice(at, at, job.vocabulary.encode((space,)))


def strike_forbidden(job: Job) -> bool:
    """Deletes forbidden terms, and returns whether there was one."""
    job.typography.mend(job.draft, job.constraints.typed_spaces)
    return _delete(job, job.constraints.ban_forbidden(job.draft.cells))


def _delete(job: Job, cells: Iterable[Cell]) -> bool:
    """Returns whether there was anything to delete."""
    doomed = dict.fromkeys(cells, 1.0)
    job.draft.delete(doomed)
    return bool(doomed)


def _enforce_terms(job: Job, rescorer: Rescorer) -> None:
    draft, constraints = job.draft, job.constraints
    while strike_forbidden(job):
        pass
    for term in constraints.required_terms:
        for places in constraints.present_terms(draft.tokens, [term]):
            rescorer.prefer_as_given(term.target.strip(), places)
    # Nothing may be placed over a required term that is there already, or inside it.
    for places in constraints.present_terms(draft.tokens, constraints.required_terms):
        _lock([draft.cells[at] for at in places])
    for term in constraints.required_terms:
        job.typography.mend(draft, constraints.typed_spaces)
        if not term.in_target(job.text):
            _lock(rescorer.place_term(term.target.strip()))


def _lock(term: list[Cell]) -> None:
    for at, cell in enumerate(term):
        cell.locked = True
        cell.sealed |= at > 0


def _close_tags(job: Job, rescorer: Rescorer) -> None:
    """Places the missing closes from the right, so that what each encloses is already whole."""
    draft, constraints = job.draft, job.constraints
    for opened, close in reversed(constraints.missing_closes(draft.cells)):
        rescorer.place_symbol(close, constraints.close_places(draft.cells.index(opened), draft.tokens))


def _drop_bare_spaces(job: Job) -> None:
    """Deletes each space that SentencePiece cut off a piece that has since gone."""
    cells, vocabulary = job.draft.cells, job.vocabulary
    bare = [
        cell
        for cell, following in zip_longest(cells, cells[1:])
        if cell.token.id == vocabulary.space
        and not cell.typed
        and (following is None or vocabulary.is_spaced(following.token.id))
    ]
    _delete(job, bare)


def _disarm_apostrophes(job: Job) -> None:
    """Respells each apostrophe that would quote the placeholder after it, or the brace after the target."""
    tokens, written = job.draft.tokens, ""
    for at, (token, following) in enumerate(zip_longest(tokens, tokens[1:])):
        written += token.text
        # Angular, whose placeholders have two braces, knows no quoting.
        exposed = following is None or (following.text[:1] in ("{", "#") and following.text[:2] != "{{")
        if (
            exposed
            and (len(written) - len(written.rstrip("'"))) % 2
            and not (token.symbol or job.draft.cells[at].typed)
        ):
            is_elision = written[-2:-1].isalpha()
            job.draft.respell(at, token.text[:-1] + ("’" if is_elision else "''"))


def _unspell(job: Job, places: list[int], parted: set[Cell]) -> bool:
    """Deletes the letters of a false code, or parts them from a real one. Returns whether it could."""
    draft = job.draft
    cells = [draft.cells[at] for at in places]
    letters = [cell for cell in cells if not cell.typed and not cell.token.symbol]
    if not any(is_placeholder(cell.token) for cell in cells) and _delete(job, letters):
        return True
    for at in [*places[1:], places[0], places[-1] + 1]:
        cell = draft.cells[at] if 0 < at < len(draft.cells) else None
        if cell and not (cell.typed or cell.token.space or cell in parted):
            parted.add(cell)
            draft.splice(at, at, job.vocabulary.encode((" ",)))
            return True
    return False
