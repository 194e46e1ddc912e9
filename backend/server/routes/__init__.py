"""The REST routes, a module for each subject."""

from importlib import import_module
from pkgutil import iter_modules

from backend.server.rest import Route, Routes


def all_routes() -> list[Route]:
    """Every route of these modules. They are found, not listed, so that none misses the test of access."""
    modules = [import_module(f"{__name__}.{module.name}") for module in iter_modules(__path__)]
    subjects = [value for module in modules for value in vars(module).values() if isinstance(value, Routes)]
    return [route for routes in subjects for route in routes]
