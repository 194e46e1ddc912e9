"""Apertium APy, for OmegaT 5.1 and later, and Weblate: one string."""

from flask.typing import ResponseReturnValue as Answer

from backend.errors import UserError
from backend.server.cat.language_codes import listed_pairs, read_pair
from backend.server.cat.marks import Text
from backend.server.cat.protocol import parameter, protocol, request_context

PATIENCE = 7  # OmegaT waits 10 seconds.


def _reply(data: object, details: str | None = None, status: int = 200) -> dict[str, object]:
    return {"responseData": data, "responseDetails": details, "responseStatus": status}


# For any other HTTP status, OmegaT says only that the server was not found.
blueprint = protocol(
    "apertium", lambda message, status: (_reply({"translatedText": ""}, message, status), 200)
)


@blueprint.get("/translate")
def translate() -> Answer:
    source, bar, target = parameter("langpair").partition("|")
    if not bar:
        raise UserError("bad_language", "Give `langpair` as two codes with a bar between them: en|fr.")
    context = request_context(PATIENCE)
    pair = context.profile.require(read_pair(source, target), bare=True)
    return _reply({"translatedText": context.translation(context.find(Text(parameter("q")), pair), pair)})


@blueprint.get("/listPairs")
def list_pairs() -> Answer:
    profile = request_context().profile
    if not profile.pairs:
        raise profile.refusal("any pair")
    return _reply(
        [
            {"sourceLanguage": pair.source.replace("-", "_"), "targetLanguage": pair.target.replace("-", "_")}
            for pair in listed_pairs(profile.pairs)
        ]
    )
