"""OPUS-CAT, for its plugins for Trados, memoQ and OmegaT, and for Wordfast: one string."""

from collections.abc import Callable

import flask
from flask.typing import ResponseReturnValue as Answer

from backend.errors import REFUSALS, UserError
from backend.server.cat.language_codes import bare_language, read_pair
from backend.server.cat.marks import Text
from backend.server.cat.protocol import json_body, parameter, protocol, request_context
from backend.server.cat.service import RequestContext
from tm_store.text.languages import Pair

PATIENCE = 7

_PREFIXES = ("/MtRestService", "/MTRestService")

# .NET clients read `Message`.
blueprint = protocol("opuscat", lambda message, status: ({"Message": message, "error": message}, status))


def _route(method: str, name: str) -> Callable[[Callable[[], Answer]], Callable[[], Answer]]:
    def register(view: Callable[[], Answer]) -> Callable[[], Answer]:
        for prefix in _PREFIXES:
            blueprint.add_url_rule(f"{prefix}/{name}", view_func=view, methods=[method])
        return view

    return register


@_route("GET", "TranslateJson")
@_route("POST", "TranslatePost")
def translate_json() -> Answer:
    translation = _translation()
    return {
        "translation": translation,
        "Translation": translation,
        "RawTranslation": translation,
        "Segmentation": 0,
        "SegmentedSourceSentence": [],
        "SegmentedTranslation": [],
        "AlignmentString": None,  # Given any string, Trados would place its tags by the alignment.
        "SegmentedAlignmentSourceToTarget": {},
        "SegmentedAlignmentTargetToSource": {},
    }


@_route("GET", "Translate")
def translate() -> Answer:
    return flask.jsonify(_translation())


@_route("GET", "ListSupportedLanguagePairs")
def list_pairs() -> Answer:
    pairs = request_context().profile.pairs
    return [*dict.fromkeys(f"{bare_language(pair.source)}-{bare_language(pair.target)}" for pair in pairs)]


@_route("GET", "GetLanguagePairModelTags")
def model_tags() -> Answer:
    """List no tags: a pair has one model."""
    return []


@_route("GET", "CheckModelStatus")
def model_status() -> Answer:
    """Say what is served, in a line that plugins show in their settings."""
    context = request_context()
    profile = context.profile
    if not profile.pairs:
        return flask.jsonify(str(profile.refusal("any pair")))
    try:
        pairs = [_pair(context)] if "srcLangCode" in flask.request.args else profile.pairs
    except REFUSALS as error:
        return flask.jsonify(str(error))
    return flask.jsonify(f"Retouche serves {', '.join(map(str, pairs))}.")


@_route("POST", "PreOrderBatch")
def pre_order() -> Answer:
    """Load the model, and no more: a repair kept from now would miss what is confirmed meanwhile."""
    segments, context = json_body(), request_context()
    if not (isinstance(segments, list) and segments):
        raise UserError("bad_request", "Send a JSON list of one or more segments.")
    if "srcLangCode" in flask.request.args:
        context.prepare(_pair(context))
    return ""


@_route("POST", "Customize")
def customize() -> Answer:
    raise UserError("bad_request", "Retouche is not fine-tuned from a CAT tool. Use `retouche train`.")


def _pair(context: RequestContext) -> Pair:
    return context.profile.require(read_pair(parameter("srcLangCode"), parameter("trgLangCode")), bare=True)


def _translation() -> str:
    context = request_context(PATIENCE)
    pair = _pair(context)
    return context.translation(context.find(Text(parameter("input"), "trados"), pair), pair)
