"""Rebuild a target from the events of an edit stream. `ui/editor/replay.js` is the same in JavaScript."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

Event = Mapping[str, Any]
WireSegment = str | list[str | dict[str, Any]]


class BrokenStreamError(ValueError):
    """The events break the protocol, so no target can be trusted to come from them."""


@dataclass
class Token:
    id: int
    text: str = ""
    code: dict[str, Any] | None = None
    #: A slot that has been opened and waits to be filled.
    empty: bool = False


class Replay:
    """The target of one request, as it stands after the events applied so far."""

    def __init__(self) -> None:
        self.tokens: list[Token] = []
        self._used_ids: set[int] = set()
        self._applied = 0

    def apply(self, event: Event) -> None:
        # Events straight from the suggester have no `seq` yet: the socket numbers them.
        if event.get("seq", self._applied) != self._applied:
            raise BrokenStreamError(f"expected event {self._applied}, got {event['seq']}")
        self._applied += 1
        match event["type"]:
            case "start":
                self.tokens = [Token(self._claim(t["id"]), t["text"], t.get("code")) for t in event["tokens"]]
            case "delete":
                for token in event["tokens"]:
                    del self.tokens[self._position(token["id"])]
            case "open":
                for gap in event["gaps"]:
                    at = 0 if gap["after"] is None else self._position(gap["after"]) + 1
                    self.tokens[at:at] = [Token(self._claim(slot), empty=True) for slot in gap["ids"]]
            case "fill":
                for token in event["tokens"]:
                    at = self._position(token["id"])
                    if not self.tokens[at].empty:
                        raise BrokenStreamError(f"token {token['id']} is not an empty slot")
                    self.tokens[at] = Token(token["id"], token["text"], token.get("code"))
            case "done":
                if any(token.empty for token in self.tokens):
                    raise BrokenStreamError("a slot was neither filled nor deleted")

    def target(self) -> WireSegment:
        """The tokens joined, without white space at the ends."""
        parts: list[str | dict[str, Any]] = [token.code or token.text for token in self.tokens]
        return trimmed(parts)

    def _claim(self, token_id: int) -> int:
        if token_id in self._used_ids:
            raise BrokenStreamError(f"token id {token_id} is used twice")
        self._used_ids.add(token_id)
        return token_id

    def _position(self, token_id: int) -> int:
        for position, token in enumerate(self.tokens):
            if token.id == token_id:
                return position
        raise BrokenStreamError(f"there is no token {token_id}")


def trimmed(segment: WireSegment) -> WireSegment:
    """One spelling of a wire segment, without white space at its ends, to compare with a replay."""
    if isinstance(segment, str):
        return segment.strip()
    parts: list[Any] = []
    for part in segment:
        if isinstance(part, str) and parts and isinstance(parts[-1], str):
            parts[-1] += part
        else:
            parts.append(part)
    if all(isinstance(part, str) for part in parts):
        return "".join(parts).strip()
    if isinstance(parts[0], str):
        parts[0] = parts[0].lstrip()
    if isinstance(parts[-1], str):
        parts[-1] = parts[-1].rstrip()
    return [part for part in parts if part]


def replay(events: Iterable[Event]) -> WireSegment:
    """The target that a whole stream gives. It equals `trimmed(done["target"])`."""
    state = Replay()
    for event in events:
        state.apply(event)
    return state.target()
