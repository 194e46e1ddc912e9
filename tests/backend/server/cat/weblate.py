"""Weblate's own client classes. It is GPL, so it is fetched when a test needs it, and kept elsewhere."""

import re
import subprocess
import sys
import zipfile
from contextlib import contextmanager
from importlib import import_module
from types import SimpleNamespace
from unittest.mock import MagicMock, patch

import django.conf
from filelock import FileLock
from platformdirs import user_cache_path

from tests.processes import required

VERSION = "5.14.3"

_REAL = [
    *(f"machinery/{name}" for name in ("base", "types", "tmserver", "apertium", "libretranslate")),
    "utils/requests",
]
_STUBBED = [
    *("checks.utils", "lang.models", "logger", "machinery.forms"),
    *(f"utils.{name}" for name in ("errors", "hash", "similarity", "site", "version")),
]


def _wheel():
    cache = user_cache_path("retouche-tests", ensure_exists=True)
    wheel = cache / f"weblate-{VERSION}-py3-none-any.whl"
    with FileLock(cache / "weblate.lock"):
        if not zipfile.is_zipfile(wheel):
            options = ["--quiet", "--no-deps", "--only-binary=:all:", "--retries=1", f"--dest={cache}"]
            subprocess.run([sys.executable, "-m", "pip", "download", *options, f"weblate=={VERSION}"])
    required(wheel.is_file(), f"Weblate {VERSION}, which pip could not download")
    return wheel


def _highlights(text, _unit, **_options):
    return [(*found.span(), found[0]) for found in re.finditer("%[sd]|</?b>", text)]


@contextmanager
def weblate_clients(folder):
    with zipfile.ZipFile(_wheel()) as wheel:
        wheel.extractall(folder, [f"weblate/{name}.py" for name in _REAL])
    if not django.conf.settings.configured:
        django.conf.settings.configure(USE_I18N=False)
    stubs = {f"weblate.{name}": MagicMock() for name in _STUBBED}
    stubs["weblate.checks.utils"].highlight_string = _highlights
    stubs["weblate.utils.site"].get_site_url = lambda: "https://weblate.example/"
    stubs["weblate.utils.version"].USER_AGENT = f"Weblate/{VERSION}"
    sys.modules.update(stubs)
    with patch.object(sys, "path", [str(folder), *sys.path]):
        classes = SimpleNamespace(
            tmserver=import_module("weblate.machinery.tmserver").TMServerTranslation,
            apertium=import_module("weblate.machinery.apertium").ApertiumAPYTranslation,
            libretranslate=import_module("weblate.machinery.libretranslate").LibreTranslateTranslation,
        )
    with patch.object(
        sys.modules["weblate.machinery.base"].BatchMachineTranslation, "cache_translations", False
    ):
        yield classes


def suggestions(service, text, target="fr_CA"):
    """What Weblate shows for a string: it picks the codes, hides the placeholders and puts them back."""
    languages = service.get_languages(SimpleNamespace(code="en"), SimpleNamespace(code=target))
    return service._translate(*languages, [(text, None)])[text]
