"""Which requests share a batch, and its decoding, a step at a time."""

from collections.abc import Iterator, Sequence

from backend.server.ticket import Ticket
from backend.suggester import steps
from nat_core.decoding.outcome import Outcome

# These bound a batch's memory, and the time of one pass, which nothing can interrupt.
MAX_ROWS = 24
_MAX_TOKENS = 1800  # its rows, times the most tokens that the longest may grow to
# A batch ends with its longest row, so a short request does not join a much longer one.
_MAX_RATIO = 3


def gather(waiting: Sequence[Ticket]) -> list[Ticket]:
    """The first ticket, whatever its size, and those after it that fit."""
    first, *others = waiting
    batch, rows, shortest, longest = [first], len(first.jobs), first.length, first.length
    for ticket in others:
        more, low, high = rows + len(ticket.jobs), min(shortest, ticket.length), max(longest, ticket.length)
        fits = more <= MAX_ROWS and more * high <= _MAX_TOKENS and high <= _MAX_RATIO * low
        if fits and ticket.kind == first.kind:
            batch.append(ticket)
            rows, shortest, longest = more, low, high
    return batch


def decode(batch: Sequence[Ticket]) -> Iterator[None]:
    """Yields after each step, and ends every ticket. A fault ends only the ticket that causes it."""
    try:
        yield from _together(batch)
    except Exception as error:
        if len(batch) == 1:
            batch[0].end(error)
    # A fault in a pass does not tell whose it is, so those that it broke off are tried one by one.
    for ticket in batch:
        try:
            if ticket.open:
                yield from ticket.start_over()
            ticket.end()
        except Exception as error:
            ticket.end(error)


def _together(batch: Sequence[Ticket]) -> Iterator[None]:
    tickets = {ticket.repair: ticket for ticket in batch}
    for repair, part, step in steps([*tickets]):
        ticket = tickets[repair]
        if isinstance(step, Outcome):
            if all(each.outcome for each in repair.parts if each.job):
                ticket.end()
        else:
            try:
                ticket.report(part, step)
            except Exception as error:
                ticket.end(error)
        yield
