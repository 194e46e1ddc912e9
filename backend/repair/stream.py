"""The steps of a repair's drafts as one edit stream. Token ids are given out here, and nowhere else."""

from collections.abc import Iterator, Sequence
from itertools import count

from backend import schemas
from nat_core.decoding.draft import Cell, Delete, Draft, Fill, Open, Step
from nat_core.model.vocabulary import Token
from tm_store.text.segment import Code


class Stream:
    """Numbers the match's tokens from 0, through all the drafts, and then each slot as it is reported.

    In a draft an inline code carries the space before it. In the stream that space is a token of its own.
    """

    def __init__(self) -> None:
        self.match_length = 0
        self._opened = count()
        self._ids: dict[Cell, list[int]] = {}
        self._starts: dict[Draft, list[int]] = {}  # the first id of each token of the match, and one more
        self._matches: dict[Draft, Sequence[Token]] = {}
        self._cells: dict[Draft, list[Cell]] = {}  # as the client holds them, which may be some steps behind

    def add(self, draft: Draft) -> None:
        """Numbers the next draft of the target, which must not have been edited yet."""
        starts = self._starts[draft] = [self.match_length]
        self._matches[draft], self._cells[draft] = draft.original, [*draft.cells]
        for cell in draft.cells:
            self.match_length += len(_pieces(cell.token))
            self._ids[cell] = [*range(starts[-1], self.match_length)]
            starts.append(self.match_length)

    def id_at(self, draft: Draft, place: int) -> int:
        """The id of the token at a place in the draft's match, or of the one that follows its last."""
        return self._starts[draft][place]

    def pinned(self, draft: Draft, pins: Sequence[schemas.Pin]) -> tuple[tuple[int, int], ...]:
        """The pins that touch the draft, each as a run of places in its match."""
        ids = self._starts[draft]

        def touches(pin: schemas.Pin) -> bool:
            if pin.start == pin.end:
                return ids[0] <= pin.start <= ids[-1]
            return pin.start < ids[-1] and pin.end > ids[0] and len(ids) > 1

        return tuple(
            (max(0, sum(i <= pin.start for i in ids) - 1), min(len(ids) - 1, sum(i < pin.end for i in ids)))
            for pin in pins
            if touches(pin)
        )

    def match_tokens(self) -> list[schemas.Token]:
        return [
            schemas.Token(id=i, text=text, code=code)
            for draft, starts in self._starts.items()
            for start, token in zip(starts, self._matches[draft], strict=False)
            for i, (text, code) in enumerate(_pieces(token), start)
        ]

    def events(self, draft: Draft, step: Step) -> Iterator[schemas.Event]:
        """What the client is told of a step. Each step must come here once, in its order."""
        match step:
            case Delete():
                gone = dict(step.tokens)
                self._cells[draft] = [cell for cell in self._cells[draft] if cell not in gone]
                deleted = [
                    schemas.DeletedToken(id=i, p=round(p, 4))
                    for cell, p in step.tokens
                    for i in self._ids[cell]
                ]
                yield schemas.DeleteEvent(round=step.round, tokens=deleted)
            case Open():
                gaps = [self._open(draft, after, slots) for after, slots in step.gaps]
                yield schemas.OpenEvent(round=step.round, gaps=gaps)
            case Fill():
                if spaced := [self._ids[cell] for cell, token, _ in step.tokens if len(_pieces(token)) > 1]:
                    for ids in spaced:
                        ids.append(self._new_id())
                    gaps = [schemas.Gap(after=space, ids=[code]) for space, code in spaced]
                    yield schemas.OpenEvent(round=step.round, gaps=gaps)
                filled = [
                    schemas.FilledToken(id=i, text=text, code=code, p=round(p, 4))
                    for cell, token, p in step.tokens
                    for i, (text, code) in zip(self._ids[cell], _pieces(token), strict=True)
                ]
                yield schemas.FillEvent(round=step.round, tokens=filled)

    def _open(self, draft: Draft, after: Cell | None, slots: Sequence[Cell]) -> schemas.Gap:
        cells = self._cells[draft]
        at = cells.index(after) + 1 if after else 0
        cells[at:at] = slots
        ids = [self._new_id() for _ in slots]
        self._ids |= {slot: [i] for slot, i in zip(slots, ids, strict=True)}
        before = after or self._last_before(draft)
        return schemas.Gap(after=self._ids[before][-1] if before else None, ids=ids)

    def _last_before(self, draft: Draft) -> Cell | None:
        earlier = [*self._cells.values()][: [*self._cells].index(draft)]
        return next((cells[-1] for cells in reversed(earlier) if cells), None)

    def _new_id(self) -> int:
        return self.match_length + next(self._opened)


def inline_code(token: Token) -> Code | None:
    handle = token.symbol.handle if token.symbol else None
    return handle if isinstance(handle, Code) else None


def _pieces(token: Token) -> list[tuple[str, Code | None]]:
    """The text and the code of each token that the stream makes of a draft's token."""
    code = inline_code(token)
    return [(token.text, None), ("", code)] if code and token.text else [(token.text, code)]
