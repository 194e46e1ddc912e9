"""Letters can spell a placeholder ("%" and "s"), or change the one that they touch ("%1" and "5")."""

from itertools import accumulate

from nat_core.decoding.draft import Cell
from nat_core.decoding.job import Job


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
