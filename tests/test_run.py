"""What run.py asks of pip. `.ci/run` runs it for real."""

import sys
from contextlib import nullcontext

import pytest

import run


@pytest.fixture
def pip(tmp_path, monkeypatch):
    """Stands in for pip and venv: notes each call, and fails those that hold a word in `failing`."""

    def install(*arguments, quiet=False):
        install.calls.append(" ".join(arguments))
        return install.failing.isdisjoint(arguments)

    install.calls, install.failing = [], set()
    (tmp_path / "setup.cfg").write_text("[metadata]")
    monkeypatch.setattr(run, "ROOT", tmp_path)
    monkeypatch.setattr(run, "ENVIRONMENT", tmp_path)
    monkeypatch.setattr(run, "PYTHON", tmp_path / "python")
    monkeypatch.setattr(run.venv, "create", lambda *arguments, **options: run.PYTHON.touch())
    monkeypatch.setattr(run, "pip_install", install)
    return install


def installs(pip):
    return [call.removeprefix("--editable ") for call in pip.calls if call.startswith("--editable")]


def test_it_installs_again_only_for_more_extras_or_new_requirements(pip, tmp_path):
    for extras in ("", "", "[test]", "[test]", ""):
        run.install(extras)
    assert installs(pip) == [".", ".[test]"]
    (tmp_path / "setup.cfg").write_text("[options]")
    run.install("")
    assert installs(pip) == [".", ".[test]", "."]


def test_a_failed_installation_is_tried_again(pip):
    pip.failing.add("--editable")
    with pytest.raises(SystemExit, match="Run this again"):
        run.install("")
    pip.failing.clear()
    run.install("")
    assert installs(pip) == [".", "."]


@pytest.mark.parametrize(
    ("platform", "nvidia", "from_cpu_index"),
    [("linux", None, True), ("linux", "/bin/nvidia-smi", False), ("darwin", None, False)],
)
def test_linux_without_an_nvidia_card_gets_the_cpu_build(pip, monkeypatch, platform, nvidia, from_cpu_index):
    pip.failing.add("--no-index")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        patch.setattr(run.shutil, "which", lambda name: nvidia)
        run.install_torch()
    assert (run.TORCH_CPU_INDEX in pip.calls[-1]) == from_cpu_index


@pytest.mark.parametrize(
    ("version", "system", "machine", "refusal"),
    [
        ((3, 10, 9), "linux", "x86_64", "needs Python 3.11 to 3.14"),
        ((3, 15, 0), "linux", "x86_64", "needs Python 3.11 to 3.14"),
        ((3, 12, 0), "darwin", "x86_64", "Intel Mac"),
        ((3, 14, 2), "darwin", "arm64", None),
        ((3, 11, 0), "win32", "AMD64", None),
    ],
)
def test_a_machine_with_no_wheels_is_refused_before_anything_is_installed(
    pip, monkeypatch, version, system, machine, refusal
):
    expected = pytest.raises(SystemExit, match=refusal) if refusal else nullcontext()
    with monkeypatch.context() as patch, expected:
        patch.setattr(sys, "version_info", version)
        patch.setattr(sys, "platform", system)
        patch.setattr(run.platform, "machine", lambda: machine)
        run.main(["install"])
    assert bool(pip.calls) == (refusal is None)
