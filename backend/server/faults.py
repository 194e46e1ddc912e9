"""One description of a failed request, for sockets and REST alike."""

import logging

from backend.errors import REFUSALS

log = logging.getLogger(__name__)

_STATUS = {
    "unauthorised": 401,
    "forbidden": 403,
    "conflict": 409,
    "too_many_requests": 429,
    "internal_error": 500,
    "database_error": 503,
}


def describe(error: Exception) -> dict[str, str]:
    if isinstance(error, REFUSALS):
        return {"code": error.code, "message": str(error)}
    log.error("A request failed", exc_info=error)
    return {"code": "internal_error", "message": "Retouche failed on this request. Its log has the details."}


def http_status(code: str) -> int:
    return 404 if code.startswith("unknown_") else _STATUS.get(code, 400)
