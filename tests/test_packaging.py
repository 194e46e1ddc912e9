"""The main job outside the checkout, installed from a built wheel and from a local git URL.

To stay cheap, the new environment borrows its dependencies from the one that runs the tests.
"""

import ast
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
from configparser import ConfigParser
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

from backend.replay import replay
from tests.backend.server.client import VALVE, Client
from tests.conftest import ROOT
from tests.processes import http, program, running

PACKAGES = ("backend", "nat_core", "tm_store", "ui")
#: Flask-SocketIO serves websockets with it.
NOT_IMPORTED = {"simple-websocket"}


def call(*command, **options):
    ended = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert ended.returncode == 0, ended.stdout + ended.stderr
    return ended.stdout


def canonical(requirement):
    return re.match(r"[\w-]+", requirement)[0].lower().replace("_", "-")


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_every_library_that_is_imported_is_declared_and_none_is_declared_idly():
    config = ConfigParser()
    config.read(ROOT / "setup.cfg", "utf-8")
    required = {*map(canonical, config["options"]["install_requires"].split())}
    extras = config["options.extras_require"]
    optional = {canonical(one) for name in extras.keys() - {"test", "lint"} for one in extras[name].split()}
    paths = (path for package in PACKAGES for path in (ROOT / package).rglob("*.py"))
    modules = {name for path in paths for name in imports_of(path)} - {*sys.stdlib_module_names, *PACKAGES}
    installed = packages_distributions()
    providers = {module: {*map(canonical, installed.get(module, [module]))} for module in modules}

    assert {module for module in modules if not providers[module] & (required | optional)} == set()
    assert required.difference(*providers.values()) == NOT_IMPORTED


def files_of(folder):
    paths = (path for package in PACKAGES for path in (folder / package).rglob("*"))
    return {path.relative_to(folder) for path in paths if path.is_file() and "__pycache__" not in path.parts}


@pytest.fixture
def source(tmp_path):
    """A copy of the project, so that building leaves nothing in the checkout."""
    copy = tmp_path / "source"
    for package in PACKAGES:
        shutil.copytree(
            ROOT / package, copy / package, ignore=shutil.ignore_patterns("__pycache__", ".DS_Store")
        )
    for name in ("setup.cfg", "pyproject.toml", "README.md", ".gitignore", ".gitattributes"):
        shutil.copy(ROOT / name, copy)
    return copy


def built_wheel(source):
    # With no options, `build` makes the wheel from a source archive, and so tests that too.
    call(sys.executable, "-m", "build", "--no-isolation", cwd=source)
    return str(next(source.glob("dist/*.whl")))


def git_url(source):
    git = (
        program("git"),
        "-c",
        "user.name=Test",
        "-c",
        "user.email=test@example.org",
        "-c",
        "commit.gpgsign=false",
    )
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Copy"]):
        call(*git, *arguments, cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("requirement", [built_wheel, git_url])
def test_an_installed_copy_repairs_a_match(requirement, source, tmp_path, home):
    environment = tmp_path / "environment"
    venv.create(environment, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", {"base": environment, "platbase": environment})
    packages, scripts = Path(paths["purelib"]), Path(paths["scripts"])
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    options = ("--no-deps", "--no-build-isolation", "--no-index", "--ignore-installed", "--no-compile")
    call(scripts / "python", "-m", "pip", "install", *options, requirement(source), cwd=tmp_path)

    assert files_of(packages) == files_of(source)
    imported = call(scripts / "python", "-c", "import backend; print(backend.__file__)", cwd=tmp_path)
    assert Path(imported.strip()).is_relative_to(packages)

    start = (scripts / "retouche", "start", "--demo", "--port", "0", "--no-browser")
    with running(*start, home=home, cwd=tmp_path) as process, Client(process.url) as client:
        events = client.ask("valve", VALVE)
        assert "javascript" in http.get(f"{process.url}/editor/main.js").headers["Content-Type"]
    assert {"delete", "fill"} <= {event["type"] for event in events}
    assert replay(events) == events[-1]["target"] != "Fermez la vanne."
