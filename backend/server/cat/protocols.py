"""The four protocols, for the server and for the relay."""

from backend.server.cat import apertium, libretranslate, opuscat, tmserver

BLUEPRINTS = (tmserver.blueprint, apertium.blueprint, opuscat.blueprint, libretranslate.blueprint)
