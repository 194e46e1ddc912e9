"""Lets whoever asked for a repair stop it, at whatever stage it is."""

import threading

from backend.server.ticket import Ticket


class Cancellation:
    """Safe to share between threads. It may be cancelled before the look-up has made its ticket."""

    def __init__(self) -> None:
        self.cancelled = False
        self._ticket: Ticket | None = None
        self._lock = threading.Lock()

    def cover(self, ticket: Ticket) -> None:
        with self._lock:
            self._ticket = ticket
        if self.cancelled:
            self.cancel()

    def cancel(self) -> None:
        with self._lock:
            self.cancelled = True
            ticket, self._ticket = self._ticket, None
        if ticket:
            ticket.cancel()
