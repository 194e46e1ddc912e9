"""Build retouche-omegat.jar, Retouche's plugin for OmegaT. It needs a JDK, version 11 or later."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
JAR = "retouche-omegat.jar"


class BuildError(Exception):
    pass


def find_omegat(named: Path | None) -> Path:
    """OmegaT.jar, in the place that the user named or in one where its installers put it."""
    if named and named.is_file():
        if not zipfile.is_zipfile(named):
            raise BuildError(f"{named} is not a jar. Name OmegaT.jar, or OmegaT's folder.")
        return named
    parents = [os.environ.get(name) for name in ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")]
    parents += ["/Applications", str(Path.home() / "Applications"), "/opt", "/usr/local/share", "/usr/share"]
    usual = (folder for parent in filter(None, parents) for folder in Path(parent).glob("[Oo]mega[Tt]*"))
    for folder in [named] if named else usual:
        if found := sorted(folder.rglob("OmegaT.jar")):
            return found[-1]
    if named:
        raise BuildError(f"There is no OmegaT.jar at {named}.")
    raise BuildError("OmegaT was not found. Say where it is with --omegat PATH.")


def find_javac() -> str:
    home = os.environ.get("JAVA_HOME")
    found = (home and shutil.which("javac", path=Path(home, "bin"))) or shutil.which("javac")
    if not found:
        raise BuildError("There is no javac in JAVA_HOME or on PATH. Install a JDK, version 11 or later.")
    return found


def plugins_folder() -> Path:
    configuration = {
        "win32": Path(os.environ.get("APPDATA", Path.home()), "OmegaT"),
        "darwin": Path.home() / "Library/Preferences/OmegaT",
    }
    return configuration.get(sys.platform, Path.home() / ".omegat") / "plugins"


def build(omegat: Path, folder: Path) -> Path:
    with tempfile.TemporaryDirectory() as classes:
        options = ["--release", "8", "-Xlint:-options", "-encoding", "UTF-8", "-proc:none"]
        sources = sorted((HERE / "src").rglob("*.java"))
        if subprocess.run([find_javac(), *options, "-cp", omegat, "-d", classes, *sources]).returncode:
            raise BuildError(f"javac could not compile the plugin against {omegat}.")
        folder.mkdir(parents=True, exist_ok=True)
        with zipfile.ZipFile(folder / JAR, "w", zipfile.ZIP_DEFLATED) as jar:
            jar.write(HERE / "MANIFEST.MF", "META-INF/MANIFEST.MF")
            for compiled in sorted(Path(classes).rglob("*.class")):
                jar.write(compiled, compiled.relative_to(classes))
    return folder / JAR


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--omegat", type=Path, metavar="PATH", help="OmegaT.jar, or OmegaT's folder")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--install", action="store_true", help="put the jar in your OmegaT's plugins folder")
    where.add_argument("--output", type=Path, default=HERE / "build", metavar="FOLDER", help="put it there")
    asked = parser.parse_args()
    try:
        print(build(find_omegat(asked.omegat), plugins_folder() if asked.install else asked.output))
    except (BuildError, OSError) as error:
        print(error, file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
