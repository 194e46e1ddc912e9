"""One description of a failed request, for sockets and REST alike."""

import logging
import traceback

from backend.errors import REFUSALS
from backend.server.access import Access
from backend.server.wording import reworded
from tm_store.errors import UnknownMemoryError

log = logging.getLogger(__name__)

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
    """Its kind and its place, but not its message, which may quote a segment or a key."""
    chain: list[BaseException] = []
    cause: BaseException | None = error
    while cause is not None and cause not in chain:
        chain.append(cause)
        cause = cause.__cause__ or cause.__context__
    parts = [f"{type(e).__qualname__}\n{''.join(traceback.format_tb(e.__traceback__))}" for e in chain]
    log.error("A request failed with %s", "caused by ".join(parts))


def http_status(code: str) -> int:
    return 404 if code.startswith("unknown_") else _STATUS.get(code, 400)
