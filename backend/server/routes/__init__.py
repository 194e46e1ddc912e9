"""The REST routes, a module for each subject."""

from importlib import import_module
from pkgutil import iter_modules

from backend.server.routing import Route


def all_routes() -> list[Route]:
    """Found, not listed, so that no route can miss the OpenAPI document or the test of access."""
    modules = [import_module(f"{__name__}.{module.name}") for module in iter_modules(__path__)]
    return [route for module in modules for route in module.routes]
