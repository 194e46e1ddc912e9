"""Where in a request its key is. Some CAT tools can set only a URL, or only a field of their own."""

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
    try:
        body = request.get_json() if request.is_json and request.content_length else request.form
    except (BadRequest, RecursionError):
        body = None
    places = [request.args, body] if isinstance(body, dict) else [request.args]
    found = (place.get(name) for place in places for name in _FIELDS)
    return next((secret for secret in found if secret and isinstance(secret, str)), None)
