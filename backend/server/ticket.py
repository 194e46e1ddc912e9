"""One request on its way through the scheduler."""

import time
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import replace

from backend.repair.parts import Part
from backend.server.wording import reworded
from backend.suggester import Suggester, done_event, steps
from backend.suggestion import Event, Request
from nat_core.decoding.job import Job
from nat_core.steps import Step


class Ticket:
    """Making one looks the segment up, and may wait for a model to load.

    `send` is given each edit, on the thread that makes it. Without it, no events are built.
    """

    def __init__(
        self, suggester: Suggester, request: Request, send: Callable[[Event], None] | None = None
    ) -> None:
        self._began = time.monotonic()
        self._suggester, self._request, self._send = suggester, request, send
        self.repair = suggester.prepare(request)
        self.priority = request.priority
        #: Ends when `repair` has been decoded, has failed or is cancelled.
        self.decoded: Future[None] = Future()
        self.jobs: list[Job] = [part.job for part in self.repair.parts if part.job]
        self.length = max((job.max_length for job in self.jobs), default=0)
        #: Tickets of one kind can share a batch.
        self.kind: Hashable = id(self.repair.model), self.repair.decoder

    @property
    def open(self) -> bool:
        return not self.decoded.done()

    def settle(self) -> None:
        """Reports the edits that needed no model."""
        for part in self.repair.parts:
            for step in part.draft.take_steps():
                self.report(part, step)

    def report(self, part: Part, step: Step) -> None:
        if self._send and self.open:
            for event in self.repair.stream.events(part, step):
                self._send(event)

    def done(self) -> Event:
        """It blocks, if there are glossaries to check against."""
        done = done_event(self.repair, self._began)
        return done | {"warnings": [one | {"message": reworded(one["message"])} for one in done["warnings"]]}

    def cancel(self) -> None:
        """From any thread."""
        self.decoded.cancel()
        self._leave()

    def end(self, error: Exception | None = None) -> None:
        self._leave()
        with suppress(InvalidStateError):  # It was cancelled meanwhile.
            if error:
                self.decoded.set_exception(error)
            else:
                self.decoded.set_result(None)

    def start_over(self) -> Iterator[None]:
        """Decodes it again, alone, after its batch has failed. Yields after each step.

        The client holds the edits made so far, so it is then sent those that lead from there to the result.
        """
        afresh = self._suggester.prepare(replace(self._request, found=tuple(self.repair.matches)))
        self.jobs = [part.job for part in afresh.parts if part.job]
        for _ in steps([afresh]):
            yield
            if not self.open:
                return
        for part, finished in zip(self.repair.parts, afresh.parts, strict=True):
            part.draft.rewrite(finished.draft.tokens)
        self.settle()
        self.repair = afresh

    def _leave(self) -> None:
        for job in self.jobs:
            job.cancelled = True
