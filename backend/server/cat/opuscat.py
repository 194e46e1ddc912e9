"""OPUS-CAT, for its plugins for Trados, memoQ and OmegaT, and for Wordfast: one string."""

import re
from collections.abc import Callable
from urllib.parse import unquote_to_bytes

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
# The `memoq_http` plugin puts its text into the address as it is. .NET then escapes what no address may hold,
# such as a space, but leaves `&`, `+`, `=`, and a `%` that looks like an escape.
_MEMOQ_START = "tokenCode=0&input="
_MEMOQ_END = re.compile(r'&srcLangCode=([\w-]{1,35})&trgLangCode=([\w-]{1,35})&modelTag=(?:%22|"){2}\Z')
_ESCAPE = re.compile("%[C-F][0-9A-F](?:%[89AB][0-9A-F])+|%[0-7][0-9A-F]", re.IGNORECASE)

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
    query = flask.request.query_string.decode(errors="replace")
    if query.startswith(_MEMOQ_START) and (end := _MEMOQ_END.search(query)):
        pair = context.profile.require(read_pair(*end.groups()), bare=True)
        texts = _readings(query[len(_MEMOQ_START) : end.start()])
    elif query.startswith(_MEMOQ_START) and "srcLangCode" not in flask.request.values:
        raise UserError(
            "bad_request",
            "The request has no `srcLangCode`. memoQ's plugin cuts it short at a # in the segment.",
        )
    else:
        pair, texts = _pair(context), [parameter("input")]
    found = (context.find(Text(text, "trados"), pair) for text in texts)
    return context.translation(max(found, key=lambda each: each.score), pair)


def _readings(sent: str) -> list[str]:
    """What memoQ's text may be, the likelier first. A later build does encode it, with `+` for a space."""
    encoded = "+" in sent and not any(sign in sent for sign in ("%20", "&", "="))
    spellings = [sent.replace("+", " "), sent] if encoded else [sent]
    return [_ESCAPE.sub(_unescaped, spelling) for spelling in spellings]


def _unescaped(escape: re.Match[str]) -> str:
    """The character, unless no client would have escaped it: then it is text, as in `%02d` or `%30s`."""
    try:
        text = unquote_to_bytes(escape[0]).decode()
    except UnicodeDecodeError:
        return escape[0]
    return escape[0] if re.fullmatch(r"[0-9A-Za-z\x00-\x08\x0e-\x1f]", text) else text
