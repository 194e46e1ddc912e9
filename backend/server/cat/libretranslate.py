"""LibreTranslate, for Weblate, libretranslatepy and others: one string, or a list."""

from collections.abc import Mapping, Sequence
from typing import Any

import flask
from babel import Locale
from flask.typing import ResponseReturnValue as Answer

from backend.errors import UserError
from backend.repair.request import MATCHES
from backend.server.cat.language_codes import listed_pairs, read_language, read_pair
from backend.server.cat.lookup import Found
from backend.server.cat.marks import Text
from backend.server.cat.protocol import json_body, protocol, request_context
from backend.server.cat.service import Confirmed, RequestContext
from tm_store.text.languages import Pair, base_language, primary_subtag

PATIENCE = 15  # Weblate waits 20 seconds.
MAX_TEXTS = 500
MAX_ALTERNATIVES = 20

_SAVE_CHECK = ["test"], "en", "de"  # Weblate will not save its settings unless this is answered.
_STATUSES = {401: 403, 403: 403, 429: 429, 500: 500, 502: 500, 503: 500}

blueprint = protocol(
    "libretranslate", lambda message, status: ({"error": message}, _STATUSES.get(status, 400))
)


@blueprint.post("/translate")
def translate() -> Answer:
    fields, context = _fields(), request_context(PATIENCE)
    source, target, texts = _string(fields, "source"), _string(fields, "target"), _texts(fields)
    if (fields["q"], source, target) == _SAVE_CHECK and not context.profile.has(Pair("en", "de")):
        return {"translatedText": [""]}
    pairs = (
        _into(context, target) if source == "auto" else [context.profile.require(read_pair(source, target))]
    )
    alternatives = _alternatives(fields)
    columns: dict[str, list[object]] = {"translatedText": [], "alternatives": [], "detectedLanguage": []}
    for text in texts:
        pair, found = _ranked(context, text, pairs, max(alternatives + 1, MATCHES))[0]
        translation = context.translation(found, pair)
        exact = [hit for hit in found.whole.hits if alternatives and hit.match.exact]
        others = dict.fromkeys(hit.fit.completed(hit.sides[1]) for hit in exact)
        columns["translatedText"].append(translation)
        columns["alternatives"].append([other for other in others if other != translation][:alternatives])
        columns["detectedLanguage"].append(_detected(pair, found))
    wanted = {"translatedText": True, "alternatives": alternatives, "detectedLanguage": source == "auto"}
    many = isinstance(fields["q"], list)
    return {name: column if many else column[0] for name, column in columns.items() if wanted[name]}


@blueprint.get("/languages")
def languages() -> Answer:
    pairs, names = listed_pairs(request_context().profile.pairs), Locale("en").languages
    return [
        {
            "code": code,
            "name": names.get(code.replace("-", "_")) or names.get(primary_subtag(code), code),
            "targets": [pair.target for pair in pairs if pair.source == code],
        }
        for code in dict.fromkeys(code for pair in pairs for code in (pair.source, pair.target))
    ]


@blueprint.post("/detect")
def detect() -> Answer:
    """Rank the source languages that are served, by how well the text matches their memories."""
    context = request_context()
    if not context.profile.pairs:
        raise context.profile.refusal("any pair")
    best: dict[str, object] = {}
    for pair, found in _ranked(context, Text(_string(_fields(), "q")), context.profile.pairs, 1):
        best.setdefault(base_language(pair.source), _detected(pair, found))
    return [*best.values()]


@blueprint.post("/suggest")
def suggest() -> Answer:
    fields = _fields()
    pair = read_pair(_string(fields, "source"), _string(fields, "target"))
    request_context().confirm(pair, [Confirmed(_string(fields, "q"), _string(fields, "s"))])
    return {"success": True}


def _fields() -> Mapping[str, Any]:
    if not flask.request.is_json:
        return flask.request.values
    if isinstance(body := json_body(), dict):
        return body
    raise UserError("bad_request", "The body is not a JSON object.")


def _string(fields: Mapping[str, Any], name: str) -> str:
    if isinstance(value := fields.get(name), str):
        return value
    raise UserError("bad_request", f"The request needs `{name}`, as a string.")


def _texts(fields: Mapping[str, Any]) -> list[Text]:
    sent = fields["q"] if isinstance(fields.get("q"), list) else [_string(fields, "q")]
    if len(sent) > MAX_TEXTS or not all(isinstance(text, str) for text in sent):
        raise UserError("bad_request", f"`q` must be a string, or a list of at most {MAX_TEXTS} strings.")
    form = fields.get("format") or "text"
    if form not in ("text", "html"):
        raise UserError("bad_request", "`format` must be text or html.")
    return [Text(text, "html" if form == "html" else "plain") for text in sent]


def _alternatives(fields: Mapping[str, Any]) -> int:
    try:
        return min(max(int(fields.get("alternatives") or 0), 0), MAX_ALTERNATIVES)
    except (ValueError, TypeError, OverflowError):
        raise UserError("bad_request", "`alternatives` must be a whole number.") from None


def _into(context: RequestContext, target: str) -> list[Pair]:
    target = read_language(target)
    pairs = dict.fromkeys(Pair(held.source, target) for held in context.profile.pairs)
    if held_pairs := [pair for pair in pairs if context.profile.has(pair)]:
        return held_pairs
    raise context.profile.refusal(f"a pair into {target}")


def _ranked(
    context: RequestContext, text: Text, pairs: Sequence[Pair], limit: int
) -> list[tuple[Pair, Found]]:
    return sorted(
        ((pair, context.find(text, pair, limit)) for pair in pairs), key=lambda both: -both[1].score
    )


def _detected(pair: Pair, found: Found) -> dict[str, object]:
    return {"language": base_language(pair.source), "confidence": float(found.score)}
