"""Where in a request its key is. Some CAT tools can set only a URL, or only a field of their own."""

from contextlib import suppress

import flask
from werkzeug.exceptions import BadRequest

from backend.server.guard import KEY_IN_PATH

_FIELDS = ("key", "api_key", "tokenCode")


def header_secret() -> str | None:
    request = flask.request
    if given := request.authorization:
        return given.token or given.password or given.username
    secret: str | None = request.environ.get(KEY_IN_PATH)
    return secret


def field_secret() -> str | None:
    """For the CAT tools' routes alone: in Retouche's own, `key` means other things."""
    request = flask.request
    body = None
    # A PUT may be a whole file. Any other body is kept, since JSON is not always labelled as JSON.
    if request.method != "PUT" and request.get_data():
        with suppress(BadRequest, RecursionError):
            body = request.get_json() if request.is_json else request.form
    places = [request.args, body] if isinstance(body, dict) else [request.args]
    found = (place.get(name) for place in places for name in _FIELDS)
    # OPUS-CAT's plugins always send a `tokenCode` of 0.
    return next((secret for secret in found if isinstance(secret, str) and secret not in ("", "0")), None)
