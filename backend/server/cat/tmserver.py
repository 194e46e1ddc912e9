"""tmserver and amaGama, for Weblate, Virtaal and Okapi: several matches, with scores."""

import math
import re
from collections.abc import Callable
from contextlib import closing
from itertools import product

import flask
from flask.blueprints import BlueprintSetupState
from flask.typing import ResponseReturnValue as Answer
from werkzeug.exceptions import NotFound
from werkzeug.routing import BaseConverter

from backend.errors import UserError
from backend.server.cat.language_codes import bare_language, listed_pairs, read_pair
from backend.server.cat.marks import Text
from backend.server.cat.protocol import json_body, protocol, request_context
from backend.server.cat.service import Confirmed, Offer
from backend.server.rest import Scratch, receive_file
from tm_store.errors import BadLanguageError
from tm_store.files import safe_file_name
from tm_store.text.languages import Pair

PATIENCE = 4  # Weblate waits 5 seconds.
WEBLATE_CUT = 500
MAX_CANDIDATES = 100
#: Put before the source, which is all that these tools show of where a match comes from.
LABELS = {
    "memory": "",
    "reversed": "[Retouche, reversed] ",
    "repair": "[Retouche repair] ",
    "joined": "[Retouche, line by line] ",
}

# Virtaal's address for amaGama ends in a slash, and it adds another.
_BASES = ("/tmserver", "/tmserver/", "/api/v1", "/api/v1/")
_PAIR = "/<language:source>/<language:target>"
_SAVE_CHECK = Pair("en", "de")  # Weblate looks "test" up in it before it saves its settings.
_HALF_A_WILDCARD = re.compile(r"\[(?:X[0-9]*X?)?\Z")

# After a 503, Weblate would leave the service alone for half an hour.
blueprint = protocol("tmserver", lambda message, status: ({"error": message}, min(status, 500)))


class _Anything(BaseConverter):
    """Any text. Werkzeug's `path` takes neither a line break nor a leading slash."""

    regex = r"[\s\S]+"
    part_isolating = False


class _Language(BaseConverter):
    """A language code. The pattern is narrow, since /api/v1 has Retouche's own routes too."""

    regex = r"[A-Za-z]{2,3}(?:[-_@.][-_@.A-Za-z0-9]{1,40})?"


@blueprint.record_once
def _add_converters(state: BlueprintSetupState) -> None:
    state.app.url_map.converters.update(anything=_Anything, language=_Language)


def _route(methods: list[str], *paths: str) -> Callable[[Callable[..., Answer]], Callable[..., Answer]]:
    def register(view: Callable[..., Answer]) -> Callable[..., Answer]:
        for base, path in product(_BASES, paths):
            blueprint.add_url_rule(
                base + path, view_func=view, methods=methods, merge_slashes=False, strict_slashes=False
            )
        return view

    return register


@_route(["GET"], "/languages/")
def languages() -> Answer:
    pairs = listed_pairs(request_context().profile.pairs)
    sources, targets = ({getattr(pair, side) for pair in pairs} for side in ("source", "target"))
    return {
        name: sorted(tag.lower().replace("-", "_") for tag in tags)
        for name, tags in (("sourceLanguages", sources), ("targetLanguages", targets))
    }


@_route(["GET"], f"{_PAIR}/unit/<anything:text>", f"{_PAIR}/unit/")
def look_up(source: str, target: str, text: str | None = None) -> Answer:
    request = flask.request
    text = text or request.args.get("source")
    if text is None:
        if request.args or not request.path.endswith("/"):
            raise NotFound("Give the text in the path, or as `source`.")
        text = "."  # An HTTP client shortens `unit/.` to `unit/`.
    return _matches(_pair(source, target), text)


@_route(["GET"], f"{_PAIR}/")
def look_up_two_dots(source: str, target: str) -> Answer:
    """Look up two dots: this is what an HTTP client leaves of `unit/..`."""
    return _matches(_pair(source, target), "..")


@_route(["PUT", "POST"], f"{_PAIR}/unit/<anything:text>", f"{_PAIR}/unit/")
def add_unit(source: str, target: str, text: str | None = None) -> Answer:
    sent = _confirmed(json_body(), text or flask.request.args.get("source"))
    request_context().confirm(_pair(source, target), [sent])
    return ""


@_route(["POST"], f"{_PAIR}/store/<anything:name>")
def add_units(source: str, target: str, name: str) -> Answer:
    units = json_body()
    if not isinstance(units, list):
        raise UserError("bad_request", "Send a JSON list of {source, target, context}.")
    translated = [unit for unit in map(_confirmed, units) if unit.source.strip() and unit.target.strip()]
    request_context().confirm(_pair(source, target), translated)
    return _count(len(translated), name)


@_route(["PUT"], f"{_PAIR}/store/<anything:name>")
def add_file(source: str, target: str, name: str) -> Answer:
    """Import a file. The name's extension tells the format."""
    context, pair = request_context(), _pair(source, target)
    context.writable()  # Before gigabytes are read.
    with closing(Scratch()) as scratch, scratch.unmentioned():
        path = receive_file(scratch.folder() / (safe_file_name(name) or "store"))
        return _count(context.import_file(path, pair), name)


def _matches(pair: Pair, text: str) -> Answer:
    context = request_context(PATIENCE)
    min_score, limit = _number("min_similarity", 40), min(_number("max_candidates", 5), MAX_CANDIDATES)
    if not context.profile.has(pair):
        sources = {bare_language(held.source) for held in context.profile.pairs}
        if pair == _SAVE_CHECK or bare_language(pair.source) in sources:
            return []
        raise NotFound(str(context.profile.refusal(str(pair))))
    if len(text) == WEBLATE_CUT:
        offers = context.offers_for_start(Text(_HALF_A_WILDCARD.sub("", text)), pair, limit)
    else:
        offers = context.offers(Text(text), pair, limit, min_score)
    return [_to_wire(offer) for offer in offers if offer.score >= min_score][:limit]


def _to_wire(offer: Offer) -> dict[str, object]:
    return {
        "source": LABELS[offer.origin] + "".join(f"[{doubt}] " for doubt in offer.doubts) + offer.source,
        "target": offer.target,
        "quality": float(offer.score),  # Okapi casts it to a Double, which fails for `87`.
        "rank": float(offer.score),
        "origin": offer.origin,
    }


def _pair(source: str, target: str) -> Pair:
    try:
        return read_pair(source, target)
    except BadLanguageError as error:
        raise NotFound(str(error)) from None


def _number(name: str, default: int) -> int:
    try:
        return max(math.ceil(float(flask.request.args.get(name) or default)), 0)
    except (ValueError, OverflowError):
        raise UserError("bad_request", f"`{name}` must be a number.") from None


def _confirmed(unit: object, source: str | None = None) -> Confirmed:
    if isinstance(unit, dict):
        fields = unit.get("source", source), unit.get("target") or "", unit.get("context") or ""
        if all(isinstance(field, str) for field in fields):
            return Confirmed(*map(str, fields))
    raise UserError("bad_request", "A unit must be a JSON object whose `source` and `target` are strings.")


def _count(units: int, name: str) -> Answer:
    return flask.Response(f"added {units} units from {name}", mimetype="text/plain")
