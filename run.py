"""Set Retouche up in .venv and run it. This file needs nothing but Python 3.11 to 3.14.

python run.py                start the editor with the demo loaded (`retouche start --demo`)
python run.py test [ARGS]    run the tests; ARGS go to pytest
python run.py install        only install, with the test and lint tools
python run.py COMMAND ...    run any `retouche` command, such as `import` or `--help`
"""

import hashlib
import os
import platform
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
# The release that Retouche is tested with. Installed by other means, it accepts others: see setup.cfg.
TORCH = "torch==2.13.0"
TORCH_CPU_INDEX = "https://download.pytorch.org/whl/cpu"


def say(message: str) -> None:
    print(f"run.py: {message}", file=sys.stderr, flush=True)


def pip_install(*arguments: str, quiet: bool = False) -> bool:
    # Standard output is kept for the results of the command that follows.
    output = subprocess.DEVNULL if quiet else sys.stderr
    command = [str(PYTHON), "-m", "pip", "install", "--disable-pip-version-check", *arguments]
    return subprocess.call(command, cwd=ROOT, stdout=output, stderr=output) == 0


def install_torch() -> None:
    """PyPI's torch for Linux brings gigabytes of CUDA libraries, of no use without an NVIDIA card."""
    if sys.platform == "linux" and not shutil.which("nvidia-smi"):
        # A copy that is installed already, or in a folder that pip is set to look in, needs no download.
        if pip_install("--no-deps", "--no-index", TORCH, quiet=True):
            return
        if pip_install(
            "--no-deps", "--retries", "1", "--timeout", "20", "--index-url", TORCH_CPU_INDEX, TORCH
        ):
            return
        say("PyTorch's own index does not answer, so torch comes from PyPI. That build is much larger.")
    # There is no such release for some platforms; the next step then takes the newest that there is.
    pip_install("--no-deps", TORCH)


def install(extras: str) -> None:
    """Do nothing if these extras were installed from the same setup.cfg, in the same place."""
    wanted = hashlib.sha256(bytes(ROOT) + (ROOT / "setup.cfg").read_bytes()).hexdigest()
    stamp = ENVIRONMENT / "retouche-installed.txt"
    installed = stamp.read_text() if stamp.exists() and PYTHON.exists() else ""
    if installed.startswith(wanted + extras):
        return
    if not installed:
        say(f"making an environment in {ENVIRONMENT}")
        try:
            venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
        except (OSError, subprocess.CalledProcessError) as error:
            sys.exit(f"run.py: cannot make it: {error}\nOn Debian and Ubuntu, install python3-venv first.")
    say("installing; the first time, this takes a few minutes")
    install_torch()
    if not pip_install("--editable", f".{extras}"):
        sys.exit("run.py: the installation failed, for the reason above. Run this again to resume it.")
    stamp.write_text(wanted + extras)


def hand_over(*arguments: str) -> int:
    command = [str(PYTHON), *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)
    # Windows cannot replace a process. Ctrl+C reaches the child too, which needs a moment to stop.
    with subprocess.Popen(command) as child:
        while True:
            try:
                return child.wait()
            except KeyboardInterrupt:
                continue


def refuse_unsupported() -> None:
    """Exit where torch or onnxruntime has no wheel. pip would fail there after minutes, and obscurely."""
    if not (3, 11) <= sys.version_info[:2] <= (3, 14):
        sys.exit(
            f"run.py: Retouche needs Python 3.11 to 3.14, and this is {platform.python_version()}. "
            "Install one of those, and run this again with it."
        )
    if sys.platform == "darwin" and platform.machine() == "x86_64":
        sys.exit(
            "run.py: Retouche cannot run on an Intel Mac, for which torch and onnxruntime are not built. "
            "If this Mac has Apple Silicon, this Python is an Intel build: install one for arm64."
        )


def main(arguments: list[str]) -> int:
    refuse_unsupported()
    command = arguments or ["start", "--demo"]
    install("[test,lint]" if command[0] in ("test", "install") else "")
    if command[0] == "install":
        return 0
    if command[0] == "test":
        os.chdir(ROOT)
        return hand_over("-m", "pytest", *command[1:])
    return hand_over("-P", "-m", "backend", *command)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
