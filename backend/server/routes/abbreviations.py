"""A memory's own abbreviations."""

from backend import schemas
from backend.server.rest import Call, Routes
from tm_store.memory.abbreviations import Abbreviations

abbreviations_routes = Routes("abbreviations")


@abbreviations_routes.add("GET", "/abbreviations")
def list_abbreviations(call: Call, asked: schemas.AbbreviationsQuery) -> schemas.Abbreviations:
    """List a memory's abbreviations."""
    call.access.require("read", [asked.memory])
    return _listed(call, asked.memory)


@abbreviations_routes.add("POST", "/abbreviations", 201)
def add_abbreviations(call: Call, asked: schemas.NewAbbreviations) -> schemas.Abbreviations:
    """Add abbreviations to a memory, and list all of its own.

    No sentence ends after them in the Word and text files that are opened with it from now on. `language` is
    the memory's source language unless it is given.
    """
    call.access.require("write", [asked.memory])
    Abbreviations(call.store).add(asked.memory, asked.language, asked.texts)
    return _listed(call, asked.memory)


@abbreviations_routes.add("DELETE", "/abbreviations")
def remove_abbreviation(call: Call, asked: schemas.AbbreviationQuery) -> schemas.Abbreviations:
    """Remove an abbreviation from a memory, and list the rest. Stored documents keep their rows."""
    call.access.require("write", [asked.memory])
    Abbreviations(call.store).remove(asked.memory, asked.language, [asked.text])
    return _listed(call, asked.memory)


def _listed(call: Call, memory: str) -> schemas.Abbreviations:
    return schemas.Abbreviations.of(abbreviations=Abbreviations(call.store).all(memory))
