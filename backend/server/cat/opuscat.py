"""OPUS-CAT, for its plugins for Trados, memoQ and OmegaT, and for Wordfast: one string."""

from collections.abc import Callable

import flask
from flask.typing import ResponseReturnValue as Answer

from backend.errors import REFUSALS, UserError
from backend.server.cat.marks import Text
from backend.server.cat.profiles import bare_language, read_pair
from backend.server.cat.protocol import json_body, parameter, protocol, visit
from backend.server.cat.service import Visit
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
    pairs = visit().served.pairs
    return [*dict.fromkeys(f"{bare_language(pair.source)}-{bare_language(pair.target)}" for pair in pairs)]


@_route("GET", "GetLanguagePairModelTags")
def model_tags() -> Answer:
    """A pair has one model, which needs no tag."""
    return []


@_route("GET", "CheckModelStatus")
def model_status() -> Answer:
    """Plugins show this line in their settings."""
    caller = visit()
    served = caller.served
    if not served.pairs:
        return flask.jsonify(str(served.refusal("any pair")))
    try:
        pairs = [_pair(caller)] if "srcLangCode" in flask.request.args else served.pairs
    except REFUSALS as error:
        return flask.jsonify(str(error))
    return flask.jsonify(f"Retouche serves {', '.join(map(str, pairs))}.")


@_route("POST", "PreOrderBatch")
def pre_order() -> Answer:
    """Only the model is made ready: a repair kept from now would miss what is confirmed meanwhile."""
    segments, caller = json_body(), visit()
    if not (isinstance(segments, list) and segments):
        raise UserError("bad_request", "Send a JSON list of one or more segments.")
    if "srcLangCode" in flask.request.args:
        caller.prepare(_pair(caller))
    return ""


@_route("POST", "Customize")
def customize() -> Answer:
    raise UserError("bad_request", "Retouche is not fine-tuned from a CAT tool. Use `retouche train`.")


def _pair(caller: Visit) -> Pair:
    return caller.served.require(read_pair(parameter("srcLangCode"), parameter("trgLangCode")), bare=True)


def _translation() -> str:
    caller = visit(PATIENCE)
    pair = _pair(caller)
    return caller.translation(caller.find(Text(parameter("input"), "trados"), pair), pair)
