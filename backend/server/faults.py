"""One description of a failed request, for sockets and REST alike."""

import logging
import re
import traceback

from backend.errors import REFUSALS
from backend.server.auth import Access
from tm_store.errors import UnknownMemoryError

log = logging.getLogger(__name__)

# The store and the models advise in the command line's terms, which it prints as they are. Whatever the
# server says passes through `reworded`, and a test finds any flag or command that `_ADVICE` lacks.
_ADVICE = {
    r" with --(?:from and --to|encoding)\b": "",
    r"Choose one \(--to\)": "Give the target language",
    r"Choose one \(--from\)": "Give the source language",
    r"Choose them \(--from and --to\)": "Give the source and the target language",
    r"Give --from and --to": "Give the source and the target language",
    r"Give both `from` and `to`": "Give both the source and the target language",
    r"use --quoting none": "tick “Quotes are text”",
    r"Import it with `retouche glossary import`": "Import it on the Glossaries page",
    r"`retouche models add [^`]{1,200}` adds [^.`]{1,200}": "See the Models page to add one",
    r"For Marian, run `retouche models use`": "The Models page says how to add a Marian model",
    r"`retouche key create` makes one": "Whoever runs the server can make one",
    r", or leave TER out with --metric bleu": "",
    r"; lower --learning-rate": "",
    r"Repeat its command to resume it, or add --restart to discard it": "Discard it, and start another",
    r"Add --restart to discard it": "Discard it, and start another",
    r"Name another --data folder, or delete this one": "Discard this training, and start another",
}


def reworded(message: str) -> str:
    """The message for the pages and other clients of the server, which have no command line."""
    for pattern, words in _ADVICE.items():
        message = re.sub(pattern, words, message)
    return message


_STATUS = {
    "unauthorised": 401,
    "forbidden": 403,
    "conflict": 409,
    "too_many_requests": 429,
    "internal_error": 500,
    "database_error": 503,
    "overloaded": 503,
    "shutting_down": 503,
}


def describe(error: Exception, access: Access | None = None) -> dict[str, str]:
    if isinstance(error, UnknownMemoryError) and not (access and access.admin):
        return {"code": error.code, "message": error.brief}
    if isinstance(error, REFUSALS):
        return {"code": error.code, "message": reworded(str(error))}
    log_fault(error)
    return {"code": "internal_error", "message": "Retouche failed on this request. Its log has the details."}


def log_fault(error: BaseException) -> None:
    """Log an error's kind and place, but not its message, which may quote a segment or a key."""
    chain: list[BaseException] = []
    cause: BaseException | None = error
    while cause is not None and cause not in chain:
        chain.append(cause)
        cause = cause.__cause__ or cause.__context__
    parts = [f"{type(e).__qualname__}\n{''.join(traceback.format_tb(e.__traceback__))}" for e in chain]
    log.error("A request failed with %s", "caused by ".join(parts))


def http_status(code: str) -> int:
    return 404 if code.startswith("unknown_") else _STATUS.get(code, 400)
