"""The placeholders in texts, for an editor that inserts them and must not damage them."""

from pydantic import Field

from backend.server import wire
from backend.server.routing import Call, Reply, Routes
from tm_store.placeholders import find_placeholders

routes = Routes()


class Texts(wire.Message):
    texts: list[wire.Text] = Field(max_length=1000)


class Placeholders(Reply):
    placeholders: list[list[str]]


@routes.add("POST", "/placeholders", pool="store")
def placeholders(call: Call, asked: Texts) -> Placeholders:
    """List the placeholders of each text, such as `%s`, `{name}` and HTML tags, in reading order."""
    return Placeholders(
        placeholders=[[found.text for found in find_placeholders(text)] for text in asked.texts]
    )
