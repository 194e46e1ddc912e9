"""The steps of several drafts as one edit stream, with one set of token ids."""

from collections.abc import Iterator, Sequence
from itertools import count

from backend.repair.parts import Part, inline_code
from backend.repair.suggestion import Event
from nat_core.decoding.draft import Delete, Fill, Open, Step
from nat_core.model.vocabulary import Token


class Stream:
    """In a draft an inline code carries the space before it. On the wire that space is a token of its own."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self._parts = parts
        self._fresh = count(parts[-1].stream_ids[-1] if parts else 0)
        self._ids = {
            (part, cell): [*range(part.stream_ids[cell], part.stream_ids[cell + 1])]
            for part in parts
            for cell in range(len(part.draft.original))
        }
        self._order = {part: [*range(len(part.draft.original))] for part in parts}

    def start_tokens(self) -> list[Event]:
        return [
            wire
            for part in self._parts
            for cell, token in enumerate(part.draft.original)
            for wire in _wire_tokens(self._ids[part, cell], token)
        ]

    def events(self, part: Part, step: Step) -> Iterator[Event]:
        match step:
            case Delete():
                gone = dict(step.tokens)
                self._order[part] = [cell for cell in self._order[part] if cell not in gone]
                tokens = [
                    {"id": i, "p": round(p, 4)} for cell, p in step.tokens for i in self._ids[part, cell]
                ]
                yield {"type": "delete", "round": step.round, "tokens": tokens}
            case Open():
                yield {
                    "type": "open",
                    "round": step.round,
                    "gaps": [self._gap(part, *gap) for gap in step.gaps],
                }
            case Fill():
                spaced = [
                    self._ids[part, cell]
                    for cell, token, _ in step.tokens
                    if inline_code(token) and token.text
                ]
                for ids in spaced:
                    ids.append(next(self._fresh))
                if spaced:
                    gaps = [{"after": space, "ids": [code]} for space, code in spaced]
                    yield {"type": "open", "round": step.round, "gaps": gaps}
                tokens = [
                    wire | {"p": round(p, 4)}
                    for cell, token, p in step.tokens
                    for wire in _wire_tokens(self._ids[part, cell], token)
                ]
                yield {"type": "fill", "round": step.round, "tokens": tokens}

    def _gap(self, part: Part, after: int | None, slots: Sequence[int]) -> Event:
        order = self._order[part]
        at = 0 if after is None else order.index(after) + 1
        order[at:at] = slots
        self._ids |= {(part, slot): [next(self._fresh)] for slot in slots}
        anchor = self._last_before(part) if after is None else self._ids[part, after][-1]
        return {"after": anchor, "ids": [self._ids[part, slot][0] for slot in slots]}

    def _last_before(self, part: Part) -> int | None:
        earlier = (other for other in reversed(self._parts[: self._parts.index(part)]) if self._order[other])
        return next((self._ids[other, self._order[other][-1]][-1] for other in earlier), None)


def _wire_tokens(ids: Sequence[int], token: Token) -> list[Event]:
    code = inline_code(token)
    if code is None:
        return [{"id": ids[0], "text": token.text}]
    space = [{"id": ids[0], "text": token.text}] if token.text else []
    return [*space, {"id": ids[-1], "text": "", "code": code.to_wire()}]
